"""Decides which steps of a program compute in 8 bits.

Products and aggregations always do, and want their inputs so. Any other step does if it has an int8
form, its inputs come in 8 bits anyway, and its result is wanted so. The rest stay in floats, and
take the whole sums of a product or aggregation before them where nothing needs those rounded.
"""

from typing import NamedTuple

from ..builder import Builder
from ..ir import Program, Value
from ..passes import Uses

# With more, a sum could overflow.
MOST_WEIGHTED_EDGES, MOST_EDGES, MOST_INPUTS = 33_025, 8_421_504, 20_000
MOVES = ("slice", "reshape", "gather", "concat")


def divide_after_summing(b: Builder, value: Value, uses: Uses) -> Value | None:
    """Attention's shares are too small for 8 bits at a node with many edges, but its exponentials
    fit."""
    weights = value.args[3] if value.is_a("sum_edges", own=0.0) else None
    if not weights or not weights.is_a("binary", op="div"):
        return None
    powers, totals = weights.operands
    if (
        totals.op != "gather"
        or totals.args[1] is not value.args[2]
        or (powers.rows, powers.width) != (weights.rows, weights.width)
    ):
        return None
    total = totals.operands[0]
    # A node without edges has nothing to divide.
    divisor = b.pair("add", total, b.pair("equal", total, b.constant(0.0)))
    return (
        b.pair("div", b.remake(value, [*value.args[:3], b.dense(powers)]), divisor)
        if total.rows is value.rows
        else None
    )


class Aggregation(NamedTuple):
    reduce: str
    x: Value
    src: Value
    dst: Value
    weights: Value | None = None


def aggregation(b: Builder, value: Value) -> Aggregation | None:
    args = value.operands
    if value.is_a("sum_edges", own=0.0) and value.width > 1:
        most = MOST_WEIGHTED_EDGES if value.args[3] else MOST_EDGES
        return Aggregation("sum", *args) if args[1].rows.most <= most else None
    if (
        value.op == "scatter"
        and value.attrs["reduce"] != "sum"
        and len(args) == 2
        and args[0].op == "gather"
    ):
        return Aggregation(value.attrs["reduce"], *args[0].operands, args[1])  # type: ignore[call-arg]
    if (
        value.is_a("binary", op="div")
        and (total := aggregation(b, args[0]))
        and total.reduce == "sum"
        and not total.weights
    ):
        if total.dst.data is not None and args[1].data is not None:
            counts = total.dst.data[:, 0].bincount(minlength=value.rows.most).clamp(min=1)
            is_mean = bool((args[1].data == counts.unsqueeze(1)).all())
        else:
            is_mean = args[1] is b.pair("max", b.degrees(total.dst, value.rows), b.constant(1.0))
        return total._replace(reduce="mean") if is_mean else None
    return None


def is_product(value: Value) -> bool:
    constants = value.operands[1:]
    return (
        value.op == "linear"
        and all(x.data is not None and x.data.isfinite().all() for x in constants)
        and constants[0].rows.most <= MOST_INPUTS
    )


def is_function(value: Value) -> bool:
    """Of each element of its first argument alone."""
    is_pair = value.op in ("binary", "extremum") and value.operands[1].filling is not None
    return value.op in ("activate", "unary") or is_pair


def terms(value: Value) -> tuple[Value, float, Value] | None:
    """`lhs`, `factor` and `rhs` of a sum, a difference or a product that int8 has a form for."""
    if not value.is_a("binary", fold=1) or value.attrs["op"] == "div":
        return None
    for lhs, rhs in [value.operands, value.operands[::-1]][
        : 1 if value.attrs["op"] == "sub" else 2
    ]:
        if (lhs.rows, lhs.width) == (value.rows, value.width) and (
            rhs.width == value.width or rhs.data is not None
        ):
            factor = -1.0 if value.attrs["op"] == "sub" else 1.0
            if (
                value.attrs["op"] != "mul"
                and rhs.is_a("binary", op="mul")
                and (scale := rhs.operands[1].filling)
            ):
                return lhs, factor * scale, rhs.operands[0]
            return lhs, factor, rhs
    return None


class Survey:
    def __init__(self, b: Builder, program: Program) -> None:
        self.b, self.uses = b, program.uses()
        # For each value with an int8 form, the values that this takes in 8 bits.
        self.inputs: dict[Value, list[Value]] = {}
        # The products and aggregations, and all values that come in 8 bits without a conversion.
        self.anchors: set[Value] = set()
        self.native: set[Value] = set()
        # Those that something takes in 8 bits, and as they are.
        self.wanted: set[Value] = set()
        self.live = {*program.results, *program.checks, *program.selections.values()}
        # A value may be rounded for the range of its only user: a ReLU, or a concatenation.
        self.range_of: dict[Value, Value] = {}
        for value in program.values():
            self.offer(value)
        for value in reversed(program.values()):
            self.demand(value)

    def offer(self, value: Value) -> None:
        if (found := aggregation(self.b, value)) or is_product(value):
            inputs = [found.x] if found else value.operands[:1]
            self.anchors.add(value)
        elif is_function(value) or value.op in ("pool", *MOVES):
            inputs = value.operands if value.op == "concat" else value.operands[:1]
        elif pair := terms(value):
            inputs = [pair[0], pair[2]]
        else:
            return
        # An anchor's own input is in 8 bits anyway, as in GIN's sum of a node and its neighbours.
        given = {x for each in inputs if each in self.anchors for x in self.inputs[each]}
        lacking = [x for x in inputs if x not in self.native and x not in given and x.data is None]
        if value in self.anchors or not lacking:
            self.native.add(value)
        if value in self.native or value.op in MOVES:
            self.inputs[value] = inputs

    def demand(self, value: Value) -> None:
        if value not in self.wanted and value not in self.live:
            return
        if value not in self.inputs or (value not in self.wanted and value not in self.anchors):
            self.live.update(value.operands)
            return
        self.wanted.update(self.inputs[value])
        if value.op == "concat" or value.is_a("activate", function="relu"):
            own = (x for x in self.inputs[value] if self.uses[x] == 1 and x.op not in MOVES)
            self.range_of |= dict.fromkeys(own, self.range_of.get(value, value))
        if found := aggregation(self.b, value):
            self.live.update(filter(None, [found.src, found.dst, found.weights]))
        elif value in self.live and value not in self.native:
            self.live.update(value.operands)
        elif value.op == "gather":
            self.live.add(value.operands[1])

    def is_clipped(self, value: Value) -> bool:
        """Whether its 8 bits hold only what a ReLU leaves of it."""
        return value in self.range_of and self.range_of[value].op == "activate"
