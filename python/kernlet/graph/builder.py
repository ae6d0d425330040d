"""Makes values. It shares those that compute the same, and simplifies where that always pays."""

from collections.abc import Hashable, Sequence
from hashlib import blake2b
from typing import Any, TypeVar

import torch

from . import functions as fn
from .domains import ONE, Counted, Domain, Pairs, Selection, Type, fixed, index_into
from .ops import (
    Check,
    Columns,
    Concat,
    Constant,
    Contract,
    Coordinate,
    Count,
    Gather,
    Map,
    Pick,
    Reduce,
    Scatter,
    Status,
    Value,
    Window,
    neutral,
)
from .program import Evaluation, Program, in_order
from .scans import Final, Time, Trace
from .strides import axes_of, narrowed, numbered

Op = TypeVar("Op", bound=Value)
# Columns in more runs than this, which no strides reach, are picked by a table.
MOST_RUNS = 8
# The right operand that leaves the left one as it is.
IDENTITY = {fn.ADD: 0, fn.SUB: 0, fn.MUL: 1, fn.DIV: 1, fn.SHIFT_LEFT: 0, fn.SHIFT_RIGHT: 0}
OPPOSITE = {fn.EQUAL: fn.UNEQUAL, fn.UNEQUAL: fn.EQUAL}


class Builder:
    def __init__(self, has_gradients: bool = False) -> None:
        self.has_gradients = has_gradients
        # The layer that new values are named after.
        self.layer = ""
        self.checks: list[Value] = []
        self.definitions: dict[Domain, Value] = {}
        # The integer constants that stand for weights.
        self.learnt: set[Value] = set()
        self._values: dict[Hashable, Any] = {}

    def make(self, op: type[Op], *arguments: Any) -> Op:
        value = op(*arguments)
        known = self._values.setdefault((op, *map(identity, value.arguments())), value)
        if known is value:
            vars(value)["layer"] = self.layer
        return known

    def remake(self, old: Value, new: dict[Value, Value]) -> Value:
        """The same operator on the operands that `new` gives for its own."""
        if all(new[x] is x for x in old.operands):
            return old
        self.layer = old.layer
        changed = type(old)(*old.arguments_with(new.__getitem__))
        match changed:
            case Map(known=None):
                return self.map(changed.function, *changed.args)
            case Columns():
                return self.take(changed.x, changed.positions)
            case Concat():
                return self.concat(changed.pieces)
            case Gather():
                return self.gather(changed.x, changed.index)
        return self.make(type(old), *changed.arguments())

    # ---- Constants

    def constant(self, data: torch.Tensor | float, rows: Domain = ONE, width: int = 0) -> Constant:
        """`data` broadcasts to the rows and the width, which are its own unless they are given."""
        matrix = torch.atleast_2d(torch.as_tensor(data)).detach()
        matrix = matrix.float() if matrix.is_floating_point() else matrix.long()
        rows, width = fixed(len(matrix)) if rows is ONE else rows, width or matrix.shape[1]
        return self.make(Constant, rows, width, narrowed(matrix).contiguous())

    def like(self, x: Value, data: torch.Tensor | float) -> Constant:
        """A constant of the shape of `x`, and a float if that is."""
        return self.constant(torch.as_tensor(data).to(x.type.dtype), x.rows, x.width)

    def folded(self, value: Value) -> Value:
        """Computes ahead what follows from constants."""
        needed = [value.rows, *(x.rows for x in value.operands)]
        if all(rows.is_fixed for rows in needed) and all(map(is_known, value.operands)):
            return self.constant(Evaluation(Program([], {}), {})[value], value.rows)
        return value

    # ---- Views

    def take(self, x: Value, columns: torch.Tensor) -> Value:
        """The columns with these numbers."""
        count, first, last = len(columns), int(columns.min()), int(columns.max())
        axes = axes_of(columns)
        if count == x.width and first == 0 and axes in ((), ((count, 1),)):
            return x
        match x:
            case Columns():
                return self.take(x.x, x.positions[columns])
            case Window() if axes is not None:
                return self.arrange(x.x, x.positions[:, columns])
            case Constant() if x.data.shape[1] == 1:
                return self.constant(x.data, x.rows, count)
            case Constant() if axes is None or count <= max(x.width, 16):
                return self.constant(x.data[:, columns], x.rows)
            case Trace() if x.x in x.scan.nexts and first >= x.width - x.x.width:
                slot = x.scan.nexts.index(x.x)
                final = self.make(Final, x.rows, x.x.width, x.scan, slot)
                return self.take(final, columns - (x.width - x.x.width))
            case Gather() if count <= x.width:
                return self.gather(self.take(x.x, columns), x.index)
            case Concat():
                start, spans = 0, []
                for piece in x.pieces:
                    if start <= last and first < start + piece.width:
                        spans.append((piece, start))
                    start += piece.width
                if len(spans) == 1:
                    return self.take(spans[0][0], columns - spans[0][1])
                if axes == ((count, 1),):
                    ends = [(p, max(first - at, 0), min(last + 1 - at, p.width)) for p, at in spans]
                    return self.concat([self.slice(p, low, high - low) for p, low, high in ends])
                if count <= MOST_RUNS:
                    return self.concat([self.slice(x, at, 1) for at in columns.tolist()])
        if axes is not None:
            return self.make(Columns, x.rows, count, x, axes, int(columns[0]))
        starts = [0, *((columns.diff() != 1).nonzero().flatten() + 1).tolist()]
        if len(starts) > MOST_RUNS:
            return self.pick(x, self.constant(columns, x.rows))
        runs = zip(starts, [*starts[1:], count])
        return self.concat([self.slice(x, int(columns[at]), end - at) for at, end in runs])

    def slice(self, x: Value, start: int, width: int) -> Value:
        return self.take(x, numbered(width) + start)

    def spread(self, x: Value, width: int) -> Value:
        """Repeats each column over its share of the width."""
        return self.take(x, numbered(width) // (width // x.width))

    def repeat(self, x: Value, rows: Domain) -> Value:
        """Gives a value of one row that many."""
        return x if x.rows is rows else self.gather(x, self.origin(rows))

    def arrange(self, x: Value, positions: torch.Tensor) -> Value:
        """The matrix of those elements of `x`, whose rows are fixed."""
        rows, width = fixed(len(positions)), positions.shape[1]
        if isinstance(x, Window):
            return self.arrange(x.x, x.positions.flatten()[positions])
        if isinstance(x, Constant):
            few = narrowed(positions)
            if few.numel() <= max(x.data.numel(), 16) or x.data.numel() == 1:
                whole = x.data.expand(x.rows.most, x.width)
                return self.constant(whole[few // x.width, few % x.width], rows, width)
        starts, columns = positions[:, 0].contiguous(), positions[0] - positions[0, 0]
        if not (positions == starts.unsqueeze(1) + columns).all():
            return self.by_table(x, positions)
        sources, own = starts // x.width, positions[0] - positions[0, 0] // x.width * x.width
        if (starts % x.width == own[0]).all() and 0 <= own.min() and own.max() < x.width:
            index = self.index_of(sources, x.rows)
            if not isinstance(index, Constant) or rows is ONE or axes_of(sources) is None:
                return self.take(self.gather(x, index), own)
        row_axes, axes = axes_of(starts), axes_of(columns)
        if row_axes is None or axes is None:
            return self.by_table(x, positions)
        if rows is not ONE and not any(stride for _, stride in row_axes):
            return self.repeat(self.arrange(x, positions[:1]), rows)
        return self.make(Window, rows, width, x, row_axes, axes, int(starts[0]))

    def by_table(self, x: Value, positions: torch.Tensor) -> Value:
        rows, whole = fixed(len(positions)), x.rows.most * x.width
        flat = self.make(Window, ONE, whole, x, (), ((whole, 1),), 0) if x.rows is not ONE else x
        return self.pick(self.repeat(flat, rows), self.constant(positions, rows))

    def concat(self, pieces: Sequence[Value]) -> Value:
        flat = [x for piece in pieces for x in getattr(piece, "pieces", [piece])]
        if len(flat) == 1:
            return flat[0]
        rows, width = flat[0].rows, sum(piece.width for piece in flat)
        views = [x for x in flat if isinstance(x, Columns)]
        if views == flat and len({x.x for x in views}) == 1:
            columns = torch.cat([x.positions for x in views])
            if axes_of(columns) is not None:
                return self.take(views[0].x, columns)
        if all(isinstance(x, Constant) and len(x.data) == 1 for x in flat):
            return self.constant(torch.cat([x.data.expand(1, x.width) for x in flat], 1), rows)
        return self.make(Concat, rows, width, tuple(flat))

    def pick(self, x: Value, columns: Value) -> Value:
        return self.make(Pick, x.rows, columns.width, x, self.index(columns, fixed(x.width)))

    # ---- Row by row

    def map(self, function: fn.Function, *operands: Value | float) -> Value:
        """The operands have the same rows. A narrower one is spread, and a number fills."""
        lead = max((x for x in operands if isinstance(x, Value)), key=lambda x: x.width)
        numbers = [x for x in operands[function is fn.WHERE :] if isinstance(x, Value)]
        args = [
            self.spread(x, lead.width)
            if isinstance(x, Value)
            else self.constant(
                float(x) if numbers and numbers[0].type.is_float else x, lead.rows, lead.width
            )
            for x in operands
        ]
        if function in (fn.ADD, fn.MUL) and isinstance(args[0], Constant):
            args.reverse()
        if len(known := [x.data for x in args if isinstance(x, Constant)]) == len(args):
            return self.constant(function.evaluate(*known), lead.rows, lead.width)
        if (simpler := self.simplified(function, args)) is not None:
            return simpler
        # What is the same in every row, or in neighbouring columns, is computed once.
        if lead.rows is not ONE and all(shared := [self.shared_row(x) for x in args]):
            return self.repeat(self.map(function, *filter(None, shared)), lead.rows)
        heads = max(unspread(x).width for x in args)
        if heads < lead.width and all(heads % unspread(x).width == 0 for x in args):
            every = numbered(heads) * (lead.width // heads)
            return self.spread(self.map(function, *(self.take(x, every) for x in args)), lead.width)
        return self.make(Map, lead.rows, lead.width, function, tuple(args))

    def stopped(self, x: Value) -> Value:
        return self.map(fn.STOP, x) if self.has_gradients and x.type.is_float else x

    def shared_row(self, x: Value) -> Value | None:
        """The one row that `x` repeats."""
        match x:
            case Constant() if len(x.data) == 1:
                return self.constant(x.data, ONE, x.width)
            case Gather() if x.x.rows is ONE:
                return x.x
            case Columns() if row := self.shared_row(x.x):
                return self.take(row, x.positions)
        return None

    def simplified(self, function: fn.Function, args: list[Value]) -> Value | None:
        lhs, rhs = args[0], args[-1]
        if function is fn.WHERE:
            if args[1] is args[2] or filling(lhs) is not None:
                return args[1] if filling(lhs) else args[2]
            return None
        if function in IDENTITY and filling(rhs) == IDENTITY[function]:
            return lhs
        if function is fn.RELU and (is_map(lhs, fn.RELU) or lhs.type.low > 0):
            return lhs
        if lhs.type.is_float:
            return None
        if function is fn.MUL and filling(rhs) == 0:
            return rhs
        if function in (fn.MAX, fn.MIN):
            for low, high in [(lhs, rhs), (rhs, lhs)]:
                if low.type.high <= high.type.low:
                    return high if function is fn.MAX else low
        if function in (fn.LESS, fn.AT_MOST):
            gap = int(function is fn.LESS)
            if lhs.type.high + gap <= rhs.type.low or lhs.type.low + gap > rhs.type.high:
                return self.like(lhs, lhs.type.high + gap <= rhs.type.low)
        if function in OPPOSITE:
            if (same := self.are_equal(lhs, rhs)) is not None:
                return self.like(lhs, same == (function is fn.EQUAL))
            if filling(rhs) == 0 and (lhs.type.low, lhs.type.high) == (0, 1):
                if function is fn.UNEQUAL:
                    return lhs
                if isinstance(lhs, Map) and lhs.function in OPPOSITE:
                    return self.map(OPPOSITE[lhs.function], *lhs.args)
        return None

    def are_equal(self, lhs: Value, rhs: Value) -> bool | None:
        """Whether two integers are known to agree in all rows, or in none.

        This is what finds that a graph whose self-loops were removed has none.
        """
        if lhs is rhs or lhs.type.high < rhs.type.low or rhs.type.high < lhs.type.low:
            return lhs is rhs
        mask = self.definitions.get(lhs.rows)
        if isinstance(lhs.rows, Selection) and isinstance(mask, Map) and is_map(mask, fn.UNEQUAL):
            kept = {self.gather(x, self.coordinate(lhs.rows, mask.rows)) for x in mask.args}
            return False if kept == {lhs, rhs} else None
        return None

    def reduce(self, reducer: fn.Function, x: Value, terms: int, inner: int = 1) -> Value:
        if terms == 1:
            return x
        return self.folded(self.make(Reduce, x.rows, x.width // terms, reducer, x, terms, inner))

    def contract(self, x: Value, weights: torch.Tensor, bias: torch.Tensor | None = None) -> Value:
        """The weights may lack their axis of groups."""
        weights = weights.float().reshape(-1, *weights.shape[-2:]).contiguous()
        groups, inputs, outputs = weights.shape
        bias = torch.zeros(groups, outputs) if bias is None else bias.float().reshape(groups, -1)
        return self.make(Contract, x.rows, x.width // inputs * outputs, x, weights, bias)

    # ---- Indices

    def coordinate(self, rows: Domain, into: Domain, step: Domain = ONE) -> Value:
        return self.make(Coordinate, rows, 1, into, ONE if into is ONE else step)

    def origin(self, rows: Domain) -> Value:
        """The index that leads every row to the single one."""
        return self.coordinate(rows, ONE)

    def index_of(self, numbers: torch.Tensor, into: Domain) -> Value:
        """A list of constant rows of a fixed domain, as a coordinate if it is one."""
        rows = fixed(len(numbers))
        step = int((numbers != 0).int().argmax()) or len(numbers)
        is_regular = len(numbers) % (step * into.most) == 0
        if is_regular and torch.equal(numbers.int(), numbered(len(numbers)) // step % into.most):
            return self.coordinate(rows, into, fixed(step))
        return self.constant(numbers.reshape(-1, 1), rows)

    def check(self, x: Value, within: Type, status: Status = Status.RANGE) -> Value:
        """Has the model refuse an input that takes `x` out of the type, if one can."""
        if within.holds(x.type) and (within.into is None or not counts_terms(x)):
            return x
        if isinstance(x, Check) and x.within.into is None and x.within.holds(within):
            x = x.x
        return self.make(Check, x.rows, x.width, x, within, status)

    def index(self, x: Value, into: Domain) -> Value:
        checked = self.check(x, index_into(into), Status.INDEX_OUT_OF_RANGE)
        if into is ONE and x.width == 1:
            self.checks += [checked] * (checked is not x)
            return self.origin(x.rows)
        if isinstance(checked, Constant) and x.width == 1 and x.rows.is_fixed and into.is_fixed:
            return self.index_of(checked.data.expand(x.rows.most, 1).flatten(), into)
        return checked

    def select(self, mask: Value, name: str) -> Value:
        """The places of the rows where `mask` is true, which make a new domain."""
        if filling(mask) == 1:
            return self.coordinate(mask.rows, mask.rows)
        rows = Selection(name, mask.rows.most, parent=mask.rows)
        return self.coordinate(self.define(rows, mask), mask.rows)

    def counted(self, count: Value, name: str) -> Domain:
        if count.type.low == count.type.high:
            return fixed(count.type.low)
        return self.define(Counted(name, count.type.high, count.type.low), count)

    def define(self, rows: Domain, value: Value) -> Domain:
        known = self._values.setdefault((type(rows).__name__, value), rows)
        self.definitions[known] = value
        return known

    def count(self, rows: Domain) -> Value:
        if rows.is_fixed:
            return self.constant(rows.most)
        if isinstance(rows, Pairs):
            return self.map(fn.MUL, self.count(rows.first), self.count(rows.second))
        if isinstance(rows, Selection):
            return self.scatter(fn.ADD, self.constant(1, rows), self.origin(rows), ONE)
        return self.definitions.get(rows) or self.make(Count, ONE, 1, rows)

    def time(self, steps: int) -> Time:
        return self.make(Time, ONE, 1, fixed(steps), len(self._values))

    # ---- Between rows

    def gather(self, x: Value, index: Value) -> Value:
        """`index` has been through `self.index`."""
        rows = index.rows
        if is_identity(index, x.rows):
            return x
        if is_identity(x, x.rows) and (index.type.into is x.rows or x.rows.is_fixed):
            return index
        match x:
            case Constant() if len(x.data) == 1:
                return self.constant(x.data, rows, x.width)
            case Constant() if isinstance(index, Constant) and x.data.shape[1] <= 4:
                return self.constant(x.data[index.data.flatten()], rows, x.width)
            case Gather() if x.x.rows is ONE:
                return self.repeat(x.x, rows)
            case Gather():
                return self.gather(x.x, self.gather(x.index, index))
            case Columns() if x.width > x.x.width:
                return self.take(self.gather(x.x, index), x.positions)
            case Concat() if not x.type.is_float:
                return self.concat([self.gather(piece, index) for piece in x.pieces])
        index = self.origin(rows) if x.rows is ONE else index
        return self.make(Gather, rows, x.width, x, index)

    def scatter(
        self, reducer: fn.Function, x: Value, index: Value, rows: Domain, start: Value | None = None
    ) -> Value:
        if start is not None and filling(start) == neutral(reducer, x.type):
            start = None
        if is_identity(index, rows):
            return x if start is None else self.map(reducer, start, x)
        if rows is ONE and isinstance(x.rows, Selection):
            parent = x.rows.parent
            x = self.scatter(reducer, x, self.coordinate(x.rows, parent), parent)
            index = self.origin(parent)
        if reducer is fn.ADD and filling(x) is not None and isinstance(index, Coordinate):
            if rows is ONE or (index.is_leading and index.step is not ONE):
                terms = self.count(x.rows if rows is ONE else index.step)
                terms = self.map(fn.TO_FLOAT, terms) if x.type.is_float else terms
                total = self.map(fn.MUL, self.repeat(terms, rows), filling(x))
                total = self.spread(total, x.width)
                return total if start is None else self.map(fn.ADD, total, start)
        return self.folded(self.make(Scatter, rows, x.width, reducer, x, index, start))


def identity(item: Any) -> Hashable:
    if not isinstance(item, torch.Tensor):
        return item
    return item.shape, item.dtype, blake2b(item.contiguous().numpy().tobytes()).digest()


def is_known(x: Value) -> bool:
    return isinstance(x, Constant | Coordinate)


def filling(x: Value) -> Any:
    """The one number that every element is, or None."""
    return x.data.item() if isinstance(x, Constant) and x.data.numel() == 1 else None


def is_map(x: Value, *functions: fn.Function) -> bool:
    return isinstance(x, Map) and x.function in functions


def is_identity(index: Value, rows: Domain) -> bool:
    return isinstance(index, Coordinate) and index.rows is index.into is rows


def unspread(x: Value) -> Value:
    """A value of as many columns as `x` has runs of equal ones."""
    if isinstance(x, Constant) and x.data.shape[1] == 1:
        return Constant(x.rows, 1, x.data)
    if isinstance(x, Columns) and x.axes and x.axes[-1][1] == 0:
        heads = x.width // x.axes[-1][0]
        is_whole = heads == x.x.width and x.axes[:-1] in ((), ((heads, 1),))
        return x.x if is_whole else Columns(x.rows, heads, x.x, x.axes[:-1], x.offset)
    return x


def counts_terms(x: Value) -> bool:
    """Whether its range rests on the length of a sum, which the proof of the loops cannot
    follow."""

    def integers(value: Value) -> list[Value]:
        is_settled = isinstance(value, Check) or value.type.is_float
        return [] if is_settled else list(value.operands)

    sums = (each for each in in_order([x], integers) if isinstance(each, Scatter | Reduce))
    return any(each.reducer is fn.ADD and not each.type.is_float for each in sums)
