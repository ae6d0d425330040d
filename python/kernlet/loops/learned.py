"""The loops of learning: products with matrices in RAM, their gradients, and the updates.

A matrix that serves several rows is copied into the order of the library's microkernels, once a
call. One that serves a single row is read where it lies, in PyTorch's layout.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

from ..graph.learned import RATE, Learned, Outer, Product
from ..graph.ops import Value
from .ir import (
    Call,
    Expr,
    Kind,
    Operator,
    Pointer,
    Routine,
    Span,
    Var,
    Writer,
    divided,
    op,
    select,
    size,
)
from .optimisers import Sgd
from .products import BLOCK, call_kernels
from .rows import NARROW, Formula, Memory, Row, RowWriter, view

if TYPE_CHECKING:
    from .lower import Lowering

# From so many rows on, the microkernels make up for the copy.
FEWEST_ROWS_TO_PACK = 4


def packed(w: "Lowering", value: Product, name: str) -> Span:
    if (key := (value.matrix, value.bias)) not in w.packed:
        depth, outputs = value.x.width, value.width
        matrix, bias = (w.top.rows[x] for x in key)
        # This goes ahead of the outermost loop, which has not yet joined the body.
        with w.within(w.body):
            to = w.packed[key] = w.scratch(f"{name} weights", Kind.F32, (depth + 1) * outputs)
            for first in range(0, outputs, BLOCK):
                count, start = min(BLOCK, outputs - first), size(first * (depth + 1))
                w.copy(view(bias, ((count, 1),), first, count), Memory(to, start, count))
                block = view(matrix, ((depth, outputs), (count, 1)), first, depth * count)
                w.copy(block, Memory(to, start + count, block.width))
    return w.packed[key]


def multiply_learned(
    w: "Lowering", value: Product, x: Row, home: Memory | None, name: str
) -> Memory:
    x, outputs = w.in_memory(x, f"{value.layer} input".strip()), value.width
    y = home or Memory(w.scratch(name, Kind.F32, outputs), size(0), outputs)
    if value.clock or value.rows.most >= FEWEST_ROWS_TO_PACK:
        call_kernels(w, x, packed(w, value, name), y, (1, x.width, outputs), value.rectifies)
        return y
    matrix, bias = w.top.rows[value.matrix], w.top.rows[value.bias]

    def one_block(first: Expr, count: int) -> None:
        sums = [w.variable("sum", bias.at(first + at)) for at in range(count)]
        with w.loop("k", x.width) as k:
            factor = w.let("factor", x.at(k))
            with w.branch(~(factor <= 0) if value.rectifies else factor.differs(0)):
                row = [w.let("weight", matrix.at(k * outputs + first + at)) for at in range(count)]
                for total, weight in zip(sums, row):
                    w.assign(total, total + factor * weight)
        for at, total in enumerate(sums):
            w.store(y.span, y.start + first + at, total)

    blocks, rest = divmod(outputs, BLOCK)
    if blocks:
        with w.loop("block", blocks) if blocks > 1 else nullcontext(size(0)) as block:
            one_block(block * BLOCK, BLOCK)
    if rest:
        one_block(size(blocks * BLOCK), rest)
    return y


@dataclass(eq=False)
class Products(Row):
    """The row of an `Outer`."""

    lhs: Row
    rhs: Row
    gate: Row | None

    def __post_init__(self) -> None:
        self.width, self.kind = self.lhs.width * self.rhs.width, Kind.F32

    @property
    def factors(self) -> Row:
        """`lhs`, behind the gate."""
        lhs, gate = self.lhs, self.gate
        if gate is None:
            return lhs
        return Formula(
            lambda at: select(gate.at(at) <= 0, 0, lhs.at(at)), [lhs], lhs.width, Kind.F32
        )

    def at(self, column: Expr) -> Expr:
        down, across = divided(column, self.rhs.width)
        return self.factors.at(down) * self.rhs.at(across)

    def periods(self) -> set[int]:
        return {self.rhs.width}


@cache
def outer_kernel() -> Routine:
    """It takes the whole blocks of columns."""
    factors, x, sums = (Pointer(name, Kind.F32, 0) for name in ("factors", "x", "sums"))
    rows, width, w, sums.is_written = (
        Var(Kind.SIZE, "rows"),
        Var(Kind.SIZE, "width"),
        Writer(),
        True,
    )
    with w.loop("k", rows) as k:
        factor = w.let("factor", factors[k])
        with w.branch(factor.differs(0)), w.loop("block", width / BLOCK) as block:
            row = w.point(sums, op(Operator.MUL, k, width) + block * BLOCK, BLOCK, "row")
            new = [w.let("v", row[at] + factor * x[block * BLOCK + at]) for at in range(BLOCK)]
            for at, total in enumerate(new):
                w.store(row, at, total)
    return Routine("outer", [factors, rows, x, sums, width], None, w.block, "outer", ("outer",))


def add_products(w: RowWriter, terms: list[tuple[Products, Memory]]) -> None:
    """Adds each to its sums. Several have one gate, and narrow ones then share its test."""
    if sum(x.rhs.width for x, _ in terms) < BLOCK:
        return add_columns(w, terms, 0)
    for own, sums in terms:
        whole = own.rhs.width - own.rhs.width % BLOCK
        if whole:
            own = Products(
                w.in_memory(own.factors, "factors"), w.in_memory(own.rhs, "inputs"), None
            )
            sizes = size(own.lhs.width), size(own.rhs.width)
            regions = own.lhs.region, sizes[0], own.rhs.region, sums.region, sizes[1]  # type: ignore[attr-defined]
            w.block.append(Call(outer_kernel()(*regions)))
        if whole < own.rhs.width:
            add_columns(w, [(own, sums)], whole)


def add_columns(w: RowWriter, terms: list[tuple[Products, Memory]], first: int) -> None:
    """From that one on. The right factors stay in registers, and all loads precede the stores."""
    lead, columns = terms[0][0], [range(first, x.rhs.width) for x, _ in terms]
    rights = [[w.let("v", x.rhs.at(size(c))) for c in own] for (x, _), own in zip(terms, columns)]
    for places in w.groups(lead.lhs.width, (), 2 if sum(map(len, columns)) <= NARROW else 1, "k"):
        for k in places:
            with w.branch(~(lead.gate.at(k) <= 0)) if lead.gate else nullcontext():
                stores = []
                for (x, sums), own, right in zip(terms, columns, rights):
                    factor, row = w.let("factor", x.lhs.at(k)), sums.start + k * x.rhs.width
                    stores += [(sums.span, row + c, factor * v) for c, v in zip(own, right)]
                for span, at, total in [(s, at, w.let("v", s[at] + x)) for s, at, x in stores]:
                    w.store(span, at, total)


def is_computed_at_its_gate(value: Value, users: list[Any]) -> bool:
    """Whether it is a short product of which a ReLU lets about half through to a gradient."""
    [user, *others] = users or [None]
    if not isinstance(value, Product) or not isinstance(user, Outer) or others or not user.gate:
        return False
    is_short = value.x.width <= NARROW and user.rhs.width < BLOCK and not value.rectifies
    return is_short and value not in (user.rhs, user.gate)


def dots(w: "Lowering", value: Product, x: Row) -> Row:
    matrix, bias = w.top.rows[value.matrix], w.top.rows[value.bias]
    factors = [w.let("v", x.at(size(k))) for k in range(x.width)]

    def dot(at: Expr) -> Expr:
        weights = [w.let("weight", matrix.at(at + k * value.width)) for k in range(x.width)]
        terms = [factor * weight for factor, weight in zip(factors, weights)]
        return reduce(Expr.__add__, terms + [bias.at(at)] * value.has_bias)

    return Formula(dot, [], value.width, Kind.F32)


def update(w: "Lowering", array: Learned, gradient: Row) -> None:
    """In place. Each element reads only its own state."""
    optimiser = array.optimiser
    assert optimiser
    state = [w.arrays[x] for x in (array, *array.moments)]
    if optimiser not in w.rules:
        rate = w.arrays[RATE][0]
        rate = w.let("step size", rate if optimiser.share == 1 else rate * optimiser.share)
        [steps] = (x for x in w.arrays if isinstance(x, Learned) and not x.type.is_float)
        w.rules[optimiser] = rate, optimiser.rule(w, rate, w.arrays[steps][0])
    rate, rule = w.rules[optimiser]
    is_light = isinstance(optimiser, Sgd)
    if isinstance(optimiser, Sgd) and optimiser.is_plain and isinstance(gradient, Products):
        factors = gradient.factors
        moves = Formula(lambda at: factors.at(at) * -rate, [factors], factors.width, Kind.F32)
        whole = Memory(state[0], size(0), array.width)
        return add_products(w, [(Products(moves, gradient.rhs, None), whole)])
    for columns in w.groups(array.width, gradient.periods(), 4 if is_light else 2):
        new = [rule(gradient.at(at), *(w.let("old", x[at]) for x in state)) for at in columns]
        for at, values in zip(columns, new):
            for buffer, value in zip(state, values):
                w.store(buffer, at, value)
