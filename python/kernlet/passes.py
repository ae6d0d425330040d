"""Rewrites that save cycles or memory. A rule may return a better way to make one value."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, reduce

import torch

from .builder import Builder, unspread
from .ir import ONE, Program, Value

Uses = Counter[Value]
Rule = Callable[[Builder, Value, Uses], Value | None]
# A larger shift, folded into the product after it, would cancel digits that the model keeps.
MOST_FOLDED_SHIFT = 16


def optimise(b: Builder, program: Program, last: list[Rule]) -> Program:
    """The `last` rules suit the type that the model will compute in."""
    for rules in [*PASSES, [*last, fuse_relu]]:
        while (better := rewrite(b, program, rules)) is not None:
            program = better
    return program


def rewrite(b: Builder, program: Program, rules: list[Rule]) -> Program | None:
    uses, changes, stale = program.uses(), {}, dict[Value, int]()
    for value in program.values():
        # A rule looks at the uses of nearby values, which a change just before it has outdated.
        stale[value] = max((stale[arg] - 1 for arg in value.operands), default=0)
        b.layer = value.layer
        for rule in rules if stale[value] <= 0 else []:
            if (new := rule(b, value, uses)) not in (None, value):
                changes[value], stale[value] = new, 4
                break
    return substitute(b, program, changes) if changes else None  # type: ignore[arg-type]


def substitute(b: Builder, program: Program, changes: dict[Value, Value]) -> Program:
    """Each change is written with the old values before it."""
    new: dict[Value, Value] = {}

    def renew(value: Value) -> Value:
        if value not in new:
            args = [arg and renew(arg) for arg in value.args]
            b.layer = value.layer
            new[value] = b.remake(value, args)
        return new[value]

    for value in program.values():
        new[value] = renew(changes.get(value, value))
    return replace(
        program,
        results=[new[value] for value in program.results],
        checks=[new[value] for value in program.checks],
        selections={rows: new[value] for rows, value in program.selections.items() if value in new},
    )


def parameters(value: Value) -> tuple[Value, torch.Tensor, torch.Tensor] | None:
    """The input, weights and bias of a plain product with constants."""
    if not value.is_a("linear", relu=False, fold=1):
        return None
    x, weights, bias = value.args
    assert x and weights
    shift = torch.zeros(1, value.width) if bias is None else bias.data
    return (
        None
        if weights.data is None or shift is None
        else (x, weights.data.double(), shift.double())
    )


def product(b: Builder, x: Value, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Value:
    has_bias = bias is not None and bias.any()
    return b.linear(
        x, b.constant(weights), b.constant(bias) if bias is not None and has_bias else None
    )


def affine(value: Value) -> tuple[Value, torch.Tensor, torch.Tensor] | None:
    """`x`, `scale` and `shift`, if the value is `x * scale + shift` with constant rows."""
    if not value.is_a("binary", fold=1):
        return None
    x, row = value.operands
    if row.data is None or row.rows is not ONE or x.width != value.width:
        return None
    given, one = row.data.double().expand(1, x.width), torch.ones(1, x.width).double()
    scale, shift = {
        "add": (one, given),
        "sub": (one, -given),
        "mul": (given, 0 * one),
        "div": (1 / given, 0 * one),
    }[value.attrs["op"]]
    return (x, scale, shift) if (scale + shift).isfinite().all() else None


def fold_into_weights(b: Builder, value: Value, uses: Uses) -> Value | None:
    """BatchNorm, biases and other constants, after a product or before it."""
    if (after := affine(value)) and uses[after[0]] == 1 and (inner := parameters(after[0])):
        (_, scale, shift), (x, weights, bias) = after, inner
        b.layer = after[0].layer
        return product(b, x, weights * scale, bias * scale + shift)
    if not (outer := parameters(value)) or uses[outer[0]] > 1:
        return None
    source, weights, bias = outer
    if (before := affine(source)) and before[2].abs().max() <= MOST_FOLDED_SHIFT:
        x, scale, shift = before
        return product(b, x, scale.T * weights, shift @ weights + bias)
    if (inner := parameters(source)) and inner[0].width * value.width <= inner[
        1
    ].numel() + weights.numel():
        return product(b, inner[0], inner[1] @ weights, inner[2] @ weights + bias)
    return None


def fuse_aggregation(b: Builder, value: Value, uses: Uses) -> Value | None:
    """A gather, a weight for each edge or head, and a sum make one call."""
    if not value.is_a("scatter", reduce="sum"):
        return None
    message, dst = value.operands
    ways: list[tuple[Value, Value | None]] = [(message, None)]
    if message.is_a("binary", op="mul"):
        lhs, rhs = map(unspread, message.operands)
        ways = [(lhs, rhs), (rhs, lhs)]
    for picked, weights in ways:
        if picked.op != "gather" or picked.width != value.width:
            continue
        if weights is None or (
            weights.rows is message.rows and weights.width < max(value.width, 2)
        ):
            args = [*picked.args, dst, weights and b.dense(weights)]
            return b.make("sum_edges", args, value.rows, value.width, own=0.0)
    return None


def mixed(value: Value) -> list[Value]:
    """The matrices of which the value adds up whole rows, each times a number."""
    if value.op == "sum_edges" and (value.args[3] is None or value.args[3].width == 1):
        return value.operands[:1]
    if not value.is_a("binary", fold=1) or value.width == 1:
        return []
    wide = [x for x in value.operands if (x.rows, x.width) == (value.rows, value.width)]
    if value.attrs["op"] in ("add", "sub"):
        return wide if len(wide) == 2 else []
    scales = min(x.width for x in value.operands) == 1
    return wide if scales and (value.attrs["op"] == "mul" or wide == value.operands[:1]) else []


@lru_cache(maxsize=512)
def mixture(value: Value) -> tuple[Value, frozenset[Value]]:
    """The one matrix whose rows the value mixes, and the steps from there. A product commutes with
    those."""
    found = [mixture(x) for x in mixed(value)]
    if len({source for source, _ in found}) != 1:
        return value, frozenset()
    return found[0][0], frozenset([value]).union(*(steps for _, steps in found))


def remix(b: Builder, value: Value, source: Value) -> Value:
    """The same steps from another source."""
    old, steps = mixture(value)

    @cache
    def again(step: Value) -> Value:
        if step not in steps:
            return source if step is old else step
        args = [again(arg) if arg in mixed(step) else arg for arg in step.args]
        b.layer = step.layer
        return b.make(step.op, args, step.rows, source.width, **step.attrs)

    return again(value)


def is_private(inner: set[Value], steps: frozenset[Value], uses: Uses) -> bool:
    """Whether only the steps use these values."""
    within = Counter(arg for step in steps for arg in step.operands)
    return all(uses[value] == within[value] for value in inner)


def fold_across_sums(b: Builder, value: Value, uses: Uses) -> Value | None:
    """BatchNorm after a convolution goes into its weights and its bias."""
    if not (outer := affine(value)) or uses[outer[0]] > 1:
        return None
    x, scale, shift = outer
    if (inner := affine(x)) and x.attrs["op"] == "add" and uses[inner[0]] == 1:
        x, shift = inner[0], inner[2] * scale + shift
    source, steps = mixture(x)
    if (
        not (layer := parameters(source))
        or not steps
        or not is_private({source, *steps} - {x}, steps, uses)
    ):
        return None
    if (scale != 1).any():
        b.layer = source.layer
        x = remix(b, x, product(b, layer[0], layer[1] * scale, layer[2] * scale))
    elif x is outer[0]:
        return None
    return b.pair("add", x, b.constant(shift)) if shift.any() else x


def aggregate_narrower_side(b: Builder, value: Value, uses: Uses) -> Value | None:
    """Moves a product across the sums over edges before or after it."""
    if (after := parameters(value)) and value.width < after[0].width:
        x, weights, bias = after
        source, steps = mixture(x)
        pays = is_private(set(steps), steps | {value}, uses) or 4 * value.width <= x.width
        if pays and any(step.op == "sum_edges" for step in steps):
            mix = remix(b, x, product(b, source, weights))
            return b.pair("add", mix, b.constant(bias)) if bias.any() else mix
    source, steps = mixture(value)
    if (before := parameters(source)) and 1 < before[0].width < value.width and not before[2].any():
        is_movable = is_private({source, *steps} - {value}, steps, uses)
        if is_movable and any(step.op == "sum_edges" for step in steps):
            mix = remix(b, value, before[0])
            b.layer = source.layer
            return product(b, mix, before[1])
    return None


def multiply_after_sum(b: Builder, value: Value, uses: Uses) -> Value | None:
    """The last product before a sum or a mean runs on the fewer rows after it."""
    if value.op not in ("scatter", "pool") or value.attrs["reduce"] not in ("sum", "mean"):
        return None
    source, *index = value.operands
    inner = parameters(source)
    if (
        not inner
        or uses[source] > 1
        or source.rows.most <= value.rows.most
        or inner[0].width > 2 * value.width
    ):
        return None
    x, weights, bias = inner
    total = b.make(value.op, [x, *value.args[1:]], value.rows, x.width, **value.attrs)
    b.layer = source.layer
    if value.attrs["reduce"] == "mean" or not bias.any():
        return product(b, total, weights, bias)
    terms = b.degrees(index[0], value.rows) if index else b.count(x.rows)
    return product(b, b.concat([total, terms]), torch.cat([weights, bias]))


def multiply_before_gather(b: Builder, value: Value, uses: Uses) -> Value | None:
    """The first layer of an MLP on edges runs on the nodes, where those are fewer."""
    if not (layer := parameters(value)):
        return None
    x, weights, bias = layer
    pieces = x.operands if x.op == "concat" else [x]

    def pays(piece: Value) -> bool:
        return (
            piece.op == "gather"
            and piece.operands[0].rows.most < piece.rows.most
            and piece.width > 4
        )

    picked: dict[Value, torch.Tensor] = {}
    rest: list[tuple[Value, torch.Tensor]] = []
    for piece, rows in zip(pieces, weights.split([piece.width for piece in pieces])):
        terms = [(piece, rows)]
        # Far from the origin a difference of products cancels, unless one of them counts anyway.
        if piece.is_a("binary", op="sub") and set(piece.operands) & set(pieces):
            terms = list(zip(piece.operands, [rows, -rows]))
        if all(pays(term) and term.width == piece.width for term, _ in terms):
            for term, share in terms:
                picked[term] = picked.get(term, 0) + share
        else:
            rest.append((piece, rows))
    # Each product becomes a whole buffer, which must not dwarf the one that it is made from.
    if not picked or value.width > 4 * sum(term.width for term in picked):
        return None
    biases = iter([bias, *[None] * len(picked)])
    sums = [
        b.gather(product(b, term.operands[0], share, next(biases)), term.operands[1])
        for term, share in picked.items()
    ]
    if rest:
        sums.append(
            product(
                b, b.concat([piece for piece, _ in rest]), torch.cat([rows for _, rows in rest])
            )
        )
    return reduce(lambda lhs, rhs: b.pair("add", lhs, rhs), sums)


def fuse_own_row(b: Builder, value: Value, uses: Uses) -> Value | None:
    """GIN's sum of a node and its neighbours."""
    for total, own in (
        [value.operands, value.operands[::-1]] if value.is_a("binary", op="add") else []
    ):
        factor: float | None = 1.0
        if total.is_a("sum_edges", own=0.0) and uses[total] == 1:
            if own is not total.args[0] and own.is_a("binary", op="mul"):
                own, factor = own.operands[0], own.operands[1].filling
            if (
                own is total.args[0]
                and factor
                and (own.rows, own.width) == (total.rows, value.width)
            ):
                return b.remake(total, total.args, own=factor)
    return None


def fuse_relu(b: Builder, value: Value, uses: Uses) -> Value | None:
    if value.is_a("activate", function="relu") and value.operands[0].op == "linear":
        [layer] = value.operands
        b.layer = layer.layer
        return b.remake(layer, layer.args, relu=True) if uses[layer] == 1 else None
    return None


def accumulate_wide_pools(b: Builder, program: Program, element_bytes: int) -> Program:
    """A pool of a whole buffer takes the least flash, so it stays if the arena has that room
    anyway."""
    values = program.values()
    room = max(
        (
            x.rows.most * x.width
            for x in values
            if x.op in ("scatter", "sum_edges") and x.rows is program.nodes
        ),
        default=0,
    )
    changes = {}
    for value in values:
        if value.op == "pool" and (x := value.operands[0]).op != "input":
            if x.rows.most * x.width * element_bytes > 4 * room or x.rows is not program.nodes:
                b.layer, is_mean = value.layer, value.attrs["reduce"] == "mean"
                total = b.make(
                    "accumulate",
                    [x],
                    ONE,
                    x.width,
                    reduce="sum" if is_mean else value.attrs["reduce"],
                )
                changes[value] = b.pair("div", total, b.count(x.rows)) if is_mean else total
    return substitute(b, program, changes)


PASSES: list[list[Rule]] = [
    [fold_into_weights, fuse_aggregation, fold_across_sums],
    [fold_into_weights, multiply_before_gather, multiply_after_sum, aggregate_narrower_side],
]
