"""The loops of learning: products with matrices in RAM, their gradients, and the updates.

A matrix that serves several rows is copied into the order of the library's microkernels, once a
call. One that serves a single row is read where it lies, in PyTorch's layout.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

from ..graph.learned import RATE, Learned, Outer, Product
from ..graph.ops import Value
from .ir import Expr, Kind, Span, divided, select, size
from .optimisers import Sgd
from .products import BLOCK, call_kernels
from .rows import NARROW, Formula, Memory, Row, RowWriter, view

if TYPE_CHECKING:
    from .lower import Lowering

# From so many rows on, the microkernels make up for the copy.
FEWEST_ROWS_TO_PACK = 4


def in_blocks(w: RowWriter, width: int, one_block: Callable[[Expr, int], None]) -> None:
    """Calls it with the first column of each block, and their number."""
    blocks, rest = divmod(width, BLOCK)
    if blocks:
        with w.loop("block", blocks) if blocks > 1 else nullcontext(size(0)) as block:
            one_block(block * BLOCK, BLOCK)
    if rest:
        one_block(size(blocks * BLOCK), rest)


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

    in_blocks(w, outputs, one_block)
    return y


@dataclass(eq=False)
class Products(Row):
    """The row of an `Outer`."""

    lhs: Row
    rhs: Row
    gate: Row | None

    def __post_init__(self) -> None:
        self.width, self.kind = self.lhs.width * self.rhs.width, Kind.F32

    def at(self, column: Expr) -> Expr:
        down, across = divided(column, self.rhs.width)
        factor = self.lhs.at(down)
        factor = select(self.gate.at(down) <= 0, 0, factor) if self.gate else factor
        return factor * self.rhs.at(across)

    def periods(self) -> set[int]:
        return {self.rhs.width}


def add_products(w: RowWriter, terms: list[tuple[Products, Memory]], scale: Expr | None = None) -> None:
    """Adds each to its sums, with the right factors in registers. Several have one gate, whose test
    they share. With a scale, the zeros of the left factor are skipped."""
    (lead, _), widths = terms[0], [x.rhs.width for x, _ in terms]

    def one_block(first: Expr, counts: list[int]) -> None:
        rights = [[x.rhs.at(first + at) for at in range(n)] for (x, _), n in zip(terms, counts)]
        rights = [[w.let("v", x * scale if scale else x) for x in each] for each in rights]
        for places in w.groups(lead.lhs.width, (), 2 if sum(counts) <= NARROW else 1, "k"):
            for k in places:
                is_live = ~(lead.gate.at(k) <= 0) if lead.gate else scale and lead.lhs.at(k).differs(0)
                with w.branch(is_live) if is_live else nullcontext():
                    new, factors = [], [w.let("factor", x.lhs.at(k)) for x, _ in terms]
                    for (x, sums), right, factor in zip(terms, rights, factors):
                        places = [k * x.rhs.width + first + at for at in range(len(right))]
                        olds = [w.let("old", sums.at(at)) for at in places]
                        new += [(sums, *each) for each in zip(places, olds, (factor * v for v in right))]
                    for sums, at, old, change in [(s, at, old, w.let("v", x)) for s, at, old, x in new]:
                        w.store(sums.span, sums.start + at, old + change)

    if sum(widths) <= BLOCK:
        return one_block(size(0), widths)
    if len(terms) > 1:
        for term in terms:
            add_products(w, [term])
        return
    in_blocks(w, widths[0], lambda first, count: one_block(first, [count]))


def is_computed_at_its_gate(value: Value, users: list[Any]) -> bool:
    """Whether it is a short product of which a ReLU lets about half through to a gradient."""
    [user, *others] = users or [None]
    if not isinstance(value, Product) or not isinstance(user, Outer) or others or not user.gate:
        return False
    is_short = value.x.width <= NARROW and user.rhs.width <= BLOCK and not value.rectifies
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
        return add_products(w, [(gradient, Memory(state[0], size(0), array.width))], -rate)
    for columns in w.groups(array.width, gradient.periods(), 4 if is_light else 1):
        new = [rule(gradient.at(at), *(w.let("old", x[at]) for x in state)) for at in columns]
        for at, values in zip(columns, new):
            for buffer, value in zip(state, values):
                w.store(buffer, at, value)
