"""Rules that move work across the sums over edges, to the side where there is less of it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce

import torch

from . import functions as fn
from .builder import filling, is_map, unspread
from .domains import ONE, Selection
from .ops import (
    Columns,
    Concat,
    Constant,
    Contract,
    Coordinate,
    Gather,
    Map,
    Pick,
    Reduce,
    Scatter,
    Value,
)
from .rewrite import Context, constant_row, operands_of
from .strides import numbered
from .weights import STEP, TINY, cost_of_product, is_plain, is_rounded, is_sparse, product, scaled
from .windows import Patch

# A move must save this share, so that none is undone by the next.
MARGIN = 0.95


def mixed(value: Value) -> list[Value]:
    """The matrices of which the value adds up whole rows, each times a number for each head."""
    match value:
        case _ if not value.type.is_float:
            return []
        case Gather():
            return [value.x]
        case Scatter(reducer=fn.ADD):
            return [value.x, *[value.start] * (value.start is not None)]  # type: ignore[list-item]
        case Map(function=fn.ADD):
            return list(value.args)
        # Far from the origin, a difference of inputs has digits that one of their products lacks.
        case Map(function=fn.SUB) if is_rounded(value):
            return list(value.args)
        case Map(function=fn.MUL | fn.DIV):
            wide = [x for x in value.args if unspread(x).width == value.width]
            return (
                wide
                if len(wide) == 1 and (value.function is fn.MUL or wide[0] is value.args[0])
                else []
            )
    return []


@dataclass
class Mixture:
    """The one matrix whose rows a value mixes, and the steps from there. A product commutes with
    those."""

    source: Value
    steps: dict[Value, None] = field(default_factory=dict)

    @classmethod
    def of(cls, c: Context, value: Value) -> "Mixture":
        if value not in c.mixtures:
            found = [cls.of(c, x) for x in mixed(value)]
            sources = {each.source for each in found}
            steps = {step: None for each in found for step in each.steps} | {value: None}
            c.mixtures[value] = cls(found[0].source, steps) if len(sources) == 1 else cls(value)
        return c.mixtures[value]

    @property
    def heads(self) -> set[int]:
        maps = (step for step in self.steps if isinstance(step, Map))
        return {unspread(x).width for step in maps for x in step.args if x not in mixed(step)} - {1}

    def is_private(self, c: Context, values: list[Value]) -> bool:
        """Whether only the steps use these."""
        within = Counter(x for step in self.steps for x in set(step.operands))
        return all(c.uses[x] <= within[x] for x in values)

    def cost(self, width: int) -> float:
        rows = (step.operands[0].rows.most for step in self.steps if not isinstance(step, Gather))
        return sum(rows) * width * STEP * 0.6

    def of_other(self, c: Context, source: Value) -> Value:
        """The same steps from another source."""
        new, b = {self.source: source}, c.b
        for step in self.steps:
            b.layer = step.layer
            match step:
                case Gather():
                    new[step] = b.gather(new[step.x], step.index)
                case Scatter():
                    new[step] = b.scatter(
                        fn.ADD, new[step.x], step.index, step.rows, step.start and new[step.start]
                    )
                case Map():
                    new[step] = b.map(
                        step.function,
                        *(new[x] if x in mixed(step) else c.narrow(x) for x in step.args),
                    )
        return new[next(reversed(self.steps))]


def multiply_earlier(c: Context, value: Value) -> Value | None:
    if not isinstance(value, Contract) or not is_plain(value):
        return None
    mixture, inputs = Mixture.of(c, value.x), value.x.width
    source, steps = mixture.source, list(mixture.steps)
    if not steps or mixture.heads:
        return None
    is_private = c.is_private(value.x) and mixture.is_private(c, steps[:-1])
    now = value.rows.most * cost_of_product(
        value.x, inputs, value.width
    ) + is_private * mixture.cost(inputs)
    now += is_sparse(source) * source.rows.most * inputs * STEP
    then = source.rows.most * cost_of_product(source, inputs, value.width) + mixture.cost(
        value.width
    )
    # Its result becomes a whole buffer, which must not dwarf the one that it is made from.
    if (
        then > MARGIN * now
        or value.width > 4 * inputs
        or not (early := product(c, value, source, value.weights))
    ):
        return None
    return c.b.map(fn.ADD, mixture.of_other(c, early), c.b.like(value, value.bias))


def multiply_later(c: Context, value: Value) -> Value | None:
    """With several heads, each mixes the inputs in its own way and has its own product."""
    mixture = Mixture.of(c, value)
    source, steps, heads = mixture.source, list(mixture.steps), max(mixture.heads, default=1)
    if not isinstance(source, Contract) or not is_plain(source) or len(mixture.heads) > 1:
        return None
    if not any(isinstance(x, Scatter) for x in steps) or not mixture.is_private(
        c, [source, *steps[:-1]]
    ):
        return None
    b, x, has_bias = c.b, source.x, bool(source.bias.any())
    inputs, outputs = x.width + has_bias, source.width // heads
    now = source.rows.most * cost_of_product(x, x.width, source.width) + mixture.cost(source.width)
    then = value.rows.most * heads * cost_of_product(value, inputs, outputs) + mixture.cost(
        heads * inputs
    )
    then += is_sparse(x) * x.rows.most * x.width * STEP
    # An input needs no buffer, as its product does.
    then -= (not is_rounded(x)) * source.rows.most * source.width * STEP
    if then > MARGIN * now or (has_bias and heads > 1):
        return None
    terms = mixture.of_other(c, b.take(x, numbered(x.width).repeat(heads)))
    weights = source.weights[0]
    if has_bias:
        terms = b.concat([terms, mixture.of_other(c, b.constant(1.0, x.rows))])
        weights = torch.cat([weights, source.bias])
    return product(c, source, terms, weights.view(inputs, heads, outputs).transpose(0, 1))


def fold_across_sums(c: Context, value: Value) -> Value | None:
    """BatchNorm after a convolution goes into the weights before its sum."""
    args = operands_of(value, fn.MUL)
    if not args or (scale := constant_row(args[1])) is None or not c.is_private(args[0]):
        return None
    x, shift = args[0], torch.zeros(1)
    if (inner := operands_of(x, fn.ADD)) and (row := constant_row(inner[1])) is not None:
        x, shift = inner[0], row
    mixture = Mixture.of(c, x)
    source = mixture.source
    if (
        not isinstance(source, Contract)
        or not mixture.steps
        or not mixture.is_private(c, [source, *mixture.steps][:-1])
    ):
        return None
    uses, c.uses[source] = c.uses[source], 1
    new, c.uses[source] = scaled(c, source, scale), uses
    return new and c.b.map(fn.ADD, mixture.of_other(c, new), c.b.like(value, shift * scale))


def multiply_before_gather(c: Context, value: Value) -> Value | None:
    """The first layer of an MLP on edges runs on the nodes, for each piece of its input where that
    pays."""
    if not isinstance(value, Contract) or not is_plain(value) or not isinstance(value.x, Concat):
        return None
    b, pieces, outputs = c.b, value.x.pieces, value.width
    picked: dict[Value, torch.Tensor] = {}
    rest: list[tuple[Value, torch.Tensor]] = []
    for piece, rows in zip(pieces, value.weights[0].split([piece.width for piece in pieces])):
        is_difference = operands_of(piece, fn.SUB) and is_rounded(piece)
        terms = list(zip(piece.operands, [rows, -rows])) if is_difference else [(piece, rows)]
        saving = piece.rows.most * (
            cost_of_product(piece, piece.width, outputs) - cost_of_product(piece, 0, 0)
        )
        costs = [
            x.x.rows.most * cost_of_product(x, x.width, outputs)
            + 2 * x.rows.most * outputs * STEP * (x not in picked)
            for x, _ in terms
            if isinstance(x, Gather)
        ]
        if len(costs) == len(terms) and sum(costs) < 0.8 * saving and outputs <= 8 * piece.width:
            for term, share in terms:
                picked[term] = picked.get(term, 0) + share
        else:
            rest.append((piece, rows))
    if not picked:
        return None
    biases = iter([value.bias, *[None] * len(picked)])
    sums = [
        b.gather(b.contract(x.operands[0], share, next(biases)), x.operands[1])
        for x, share in picked.items()
    ]
    if rest:
        sums.append(
            b.contract(b.concat([x for x, _ in rest]), torch.cat([rows for _, rows in rest]))
        )
    return reduce(lambda lhs, rhs: b.map(fn.ADD, lhs, rhs), sums)


# A value without its repeated columns, and whether it divides.
Factor = tuple[Value, bool]


def factors(c: Context, value: Value, width: int, divides: bool = False) -> list[Factor]:
    value = c.narrow(value)
    if (args := operands_of(value, fn.MUL, fn.DIV)) and (
        c.is_private(value) or value.width < max(width, 2)
    ):
        return factors(c, args[0], width, divides) + factors(
            c, args[1], width, divides != is_map(value, fn.DIV)
        )
    return [(value, divides)]


def multiplied(c: Context, terms: list[Factor]) -> Value:
    """The narrow ones come first."""
    (total, divides), *others = sorted(terms, key=lambda term: (term[0].width, term[1]))
    total = c.b.map(fn.DIV, 1, total) if divides else total
    for value, divides in others:
        total = c.b.map(fn.DIV, total, value) if divides else c.b.map(fn.MUL, value, total)
    return total


def factor_sums(c: Context, value: Value) -> Value | None:
    """What all edges into a node share is applied to their sum. What all edges out of one share is
    applied to that node."""
    if not isinstance(value, Scatter) or value.reducer is not fn.ADD or not value.type.is_float:
        return None
    b, index, terms = c.b, value.index, factors(c, value.x, value.width)
    widths = sorted({x.width for x, _ in terms})
    if len(terms) < 2 or any(wide % narrow for narrow, wide in zip(widths, widths[1:])):
        return None
    inside = [
        (x, divides) for x, divides in terms if not (isinstance(x, Gather) and x.index is index)
    ]
    outside = [(x.operands[0], divides) for x, divides in terms if (x, divides) not in inside]
    sources = {x.operands[1] if isinstance(x, Gather) else None for x, _ in inside}
    if not inside:
        return None
    if len(inside) > 1 and len(sources) == 1 and (source := sources.pop()):
        on_nodes = [(x.operands[0], divides) for x, divides in inside]
        if len({x.rows for x, _ in on_nodes}) == 1 and on_nodes[0][0].rows.most < index.rows.most:
            inside = [(b.gather(multiplied(c, on_nodes), source), False)]
    start = Counter(factors(c, value.start, value.width) if value.start else [])
    is_shared = bool(outside) and not Counter(outside) - start and start != Counter(outside)
    if len(inside) + len(outside) == len(terms) and not (
        is_shared or any(divides for _, divides in outside) or (outside and len(inside) == 1)
    ):
        return None

    def total(start: Value | None) -> Value:
        return b.scatter(
            fn.ADD, b.spread(multiplied(c, inside), value.width), index, value.rows, start
        )

    if not outside:
        return total(value.start)
    if is_shared:
        own = b.spread(multiplied(c, [*(start - Counter(outside)).elements()]), value.width)
        return b.map(fn.MUL, total(own), multiplied(c, outside))
    # Where no edge arrives, the factor was never used and may be infinite.
    arrivals = b.scatter(fn.ADD, b.constant(1, index.rows), index, value.rows)
    factor = b.map(fn.WHERE, b.map(fn.UNEQUAL, arrivals, 0), multiplied(c, outside), 0)
    new = b.map(fn.MUL, total(None), factor)
    return b.map(fn.ADD, new, value.start) if value.start else new


def rise_after_extremes(c: Context, value: Value) -> Value | None:
    """A ReLU, or a choice that is the same for all rows, is applied to the one extreme."""
    if (
        isinstance(value, Reduce)
        and value.reducer is fn.MAX
        and isinstance(patch := value.x, Patch)
    ):
        if is_map(patch.x, fn.RELU) and c.is_private(patch) and c.is_private(patch.x):
            if patch.fill is None or (patch.fill <= 0).all() and (patch.sources.amax(1) >= 0).all():
                raw = c.b.remake(patch, {patch.x: patch.x.operands[0]})
                return c.b.map(fn.RELU, c.b.remake(value, {patch: raw}))
    if not isinstance(value, Scatter) or value.reducer not in (fn.MAX, fn.MIN) or value.start:
        return None
    b, x, index = c.b, value.x, value.index
    is_full = isinstance(index, Coordinate) and index.rows.least > 0
    if not is_full or not c.is_private(x) or not isinstance(x, Map):
        return None

    def extreme(of: Value) -> Value:
        inner = b.scatter(value.reducer, of, index, value.rows)
        return rise_after_extremes(c, inner) or inner

    if x.function is fn.RELU:
        return b.map(fn.RELU, extreme(x.args[0]))
    if (
        x.function is fn.WHERE
        and (choice := b.shared_row(x.args[0]))
        and (other := b.shared_row(x.args[2]))
    ):
        return b.map(
            fn.WHERE, b.repeat(choice, value.rows), extreme(x.args[1]), b.repeat(other, value.rows)
        )
    return None


def start_sums(c: Context, value: Value) -> Value | None:
    """GIN's own row, or a bias, is what the sum starts from."""
    args = operands_of(value, fn.ADD)
    for total, other in [args, args[::-1]] if args else []:
        if (
            isinstance(total, Scatter)
            and total.reducer is fn.ADD
            and c.is_private(total)
            and total.rows is not ONE
        ):
            if not total.start and not isinstance(other, Scatter | Contract):
                return c.b.scatter(fn.ADD, total.x, total.index, total.rows, other)
    return None


def multiply_by_reciprocal(c: Context, value: Value) -> Value | None:
    """For a divisor that serves several elements."""
    if not (args := operands_of(value, fn.DIV)) or filling(args[0]) == 1:
        return None
    row = constant_row(args[1])
    if row is not None and not (row.abs().clamp(TINY, 1 / TINY) == row.abs()).all():
        return None
    is_shared = unspread(args[1]).width < value.width or (
        value.rows is not ONE and c.b.shared_row(args[1])
    )
    return (
        c.b.map(fn.MUL, args[0], c.b.map(fn.DIV, 1, args[1]))
        if is_shared or row is not None
        else None
    )


def at_rows(
    c: Context, value: Value, index: Value, is_all: bool, known: dict[Value, Value]
) -> Value:
    """Computes just those rows, where a gather would store them all."""
    if value not in known:
        is_local = isinstance(value, Map | Columns | Concat | Contract | Reduce | Pick)
        if is_local and (is_all or c.is_private(value)):
            arguments = value.arguments_with(lambda x: at_rows(c, x, index, is_all, known))
            c.b.layer = value.layer
            known[value] = c.b.make(type(value), index.rows, *arguments[1:])
        else:
            known[value] = c.b.gather(value, index)
    return known[value]


def select_first(c: Context, value: Value) -> Value | None:
    if (
        isinstance(value, Gather)
        and isinstance(value.rows, Selection)
        and isinstance(value.index, Coordinate)
    ):
        return at_rows(c, value.x, value.index, False, {}) if value.x.rows is not ONE else None
    return None


def sort_constant_edges(c: Context, value: Value) -> Value | None:
    """The edges into a node are then neighbours, and need no list."""
    if (
        not isinstance(value, Scatter)
        or not isinstance(index := value.index, Constant)
        or not index.rows.is_fixed
    ):
        return None
    places = index.data.flatten()
    if (places.diff() >= 0).all():
        return None
    order = c.b.constant(places.argsort(stable=True).unsqueeze(1))
    return c.b.scatter(
        value.reducer,
        at_rows(c, value.x, order, True, {}),
        c.b.gather(index, order),
        value.rows,
        value.start,
    )
