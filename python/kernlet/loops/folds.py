"""What a loop reduces into: sums and extremes, within a row or over rows, and the best few."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, reduce

from ..graph import functions as fn
from ..graph.domains import INT32, ONE
from ..graph.ops import Best, Coordinate, Reduce, Scatter, neutral
from . import ir
from .elements import combined, computing_kind
from .ir import (
    Expr,
    Kind,
    Operator,
    Pointer,
    Region,
    Routine,
    Var,
    Writer,
    divided,
    literal,
    op,
    select,
    size,
)
from .learned import Products, add_products
from .rows import HEAVY, MOST_REGISTERS, NARROW, Formula, Memory, Row, RowWriter, Scalar

# A sum of more terms than twice this carries its rounding error on after so many.
CHAIN = 128


@dataclass(eq=False)
class Reduction(Row):
    """The columns of one trip share the loop over their terms."""

    writer: RowWriter
    value: Reduce
    x: Row
    name: str

    def __post_init__(self) -> None:
        self.width, self.kind = self.value.width, computing_kind(self.value.type)
        self.cost = self.value.terms * (1 + self.x.cost)

    def periods(self) -> set[int]:
        terms, inner = self.value.terms, self.value.inner
        own = {
            n if n <= inner else n // terms
            for n in self.x.periods()
            if n <= inner or n % terms == 0
        }
        return own | {inner}

    def group(self) -> int:
        if self.x.cost > HEAVY:
            return 1
        return NARROW if self.value.inner > 1 else max(2 * NARROW // self.value.terms, 2)

    def at(self, column: Expr) -> Expr:
        return self.many([column])[0]

    def many(self, columns: Sequence[Expr]) -> list[Expr]:
        w, value = self.writer, self.value
        terms, inner = value.terms, value.inner
        firsts = [
            outer * (terms * inner) + rest for outer, rest in (divided(x, inner) for x in columns)
        ]

        def folded(start: list[Expr], first: Expr, steps: Sequence[Expr]) -> Expr:
            elements = [self.x.at(first + step * inner).to(self.kind) for step in steps]
            return reduce(lambda total, x: combined(value.reducer, total, x), start + elements)

        most = 1 if self.x.cost > HEAVY else max(min(2 * NARROW // len(columns), NARROW), 1)
        if terms <= max(most, 2):
            return [folded([], first, [size(step) for step in range(terms)]) for first in firsts]
        start = literal(neutral(value.reducer, value.x.type), self.kind)
        sums = [w.variable(self.name, start) for _ in columns]
        periods = [n // inner for n in self.x.periods() if n > inner and n % inner == 0]
        for steps in w.groups(terms, periods, most, "k"):
            for total, first in zip(sums, firsts):
                w.assign(total, folded([total], first, steps))
        return list(sums)


class InRegisters:
    def __init__(self, w: RowWriter, value: Scatter, start: Row, name: str) -> None:
        self.w, self.value, self.name, self.kind = w, value, name, computing_kind(value.type)
        self.sums = [w.variable(name, x.to(self.kind)) for x in self.elements(start)]
        # The extreme of all rows soon stops changing.
        self.is_settling = (
            value.reducer in (fn.MAX, fn.MIN) and value.rows is ONE and self.kind is Kind.F32
        )

    def elements(self, row: Row) -> list[Expr]:
        if row.cost > HEAVY and row.width > 2:
            row = self.w.in_memory(row, self.name, self.kind)
        return row.many([size(column) for column in range(row.width)])

    def add(self, row: Row, place: Expr, own: Expr) -> None:
        for total, element in zip(self.sums, self.elements(row)):
            if self.is_settling:
                new = self.w.let("v", element)
                beats = new <= total if self.value.reducer is fn.MAX else total <= new
                with self.w.branch(~beats, is_rare=True):
                    self.w.assign(total, select(total.equals(total), new, total))
            else:
                self.w.assign(total, combined(self.value.reducer, total, element.to(self.kind)))

    def result(self) -> Row:
        return self.w.scalars(self.sums, Kind.holding(self.value.type), self.name)


class InMemory:
    def __init__(self, w: RowWriter, value: Scatter, start: Row, name: str) -> None:
        self.w, self.value, self.kind = w, value, computing_kind(value.type)
        self.sums = self.filled(start, name)

    def filled(self, row: Row, name: str) -> Memory:
        self.w.copy(
            row, sums := Memory(self.w.scratch(name, self.kind, row.width), size(0), row.width)
        )
        return sums

    def add(self, row: Row, place: Expr, own: Expr) -> None:
        if isinstance(row, Products):
            return add_products(self.w, [(row, self.sums)])

        def total(column: Expr) -> Expr:
            return combined(self.value.reducer, self.sums.at(column), row.at(column).to(self.kind))

        self.w.copy(Formula(total, [row], row.width, self.kind, self.value.reducer.cost), self.sums)

    def result(self) -> Row:
        return self.sums


class Carried(InMemory):
    """A long sum of floats. What the total loses of each chain starts the next one."""

    def __init__(self, w: RowWriter, value: Scatter, start: Row, name: str) -> None:
        super().__init__(w, value, Scalar(literal(0, Kind.F32), value.width), f"{name} chain")
        self.totals = self.filled(start, name)

    def add(self, row: Row, place: Expr, own: Expr) -> None:
        super().add(row, place, own)
        w = self.w
        with (
            w.branch((place & (CHAIN - 1)).equals(CHAIN - 1), is_rare=True),
            w.loop("c", row.width) as c,
        ):
            old, chain = w.let("old", self.totals.at(c)), w.let("chain", self.sums.at(c))
            new = w.let("new", old + chain)
            w.store(self.totals.span, c, new)
            is_finite = op(Operator.ABS, new) < float("inf")
            w.store(self.sums.span, c, select(is_finite, chain - (new - old), 0))

    def result(self) -> Row:
        return Formula(
            lambda at: self.totals.at(at) + self.sums.at(at), [], self.sums.width, Kind.F32, 1
        )


class Leaders:
    """The best members so far, in order. Most candidates lose to the last of them at once."""

    def __init__(self, w: RowWriter, value: Best, name: str) -> None:
        self.w, self.value, count = w, value, value.width
        self.keys = w.scratch(f"{name} keys", Kind.I32, count)
        self.places = Memory(w.scratch(name, Kind.holding(value.type), count), size(0), count)
        w.copy(Scalar(literal(INT32.high, Kind.I32), count), Memory(self.keys, size(0), count))
        w.copy(Scalar(size(0), count), self.places)
        self.worst = w.variable("worst", literal(INT32.high, Kind.I32))

    def add(self, row: Row, place: Expr, own: Expr) -> None:
        w, keys, places, last = self.w, self.keys, self.places.span, self.value.width - 1
        key = w.let("key", row.at(size(0)).to(Kind.I32))
        wins = key < self.worst
        with w.branch(wins & place.differs(own) if self.value.skips_own else wins, is_rare=True):
            slot = w.variable("slot", size(last))
            with ExitStack() as nested:
                is_unrolled = last < NARROW
                steps = (
                    map(size, range(last))
                    if is_unrolled
                    else [nested.enter_context(w.loop("k", last))]
                )
                for step in steps:
                    before = w.let("before", keys[(last - 1) - step])
                    if is_unrolled:
                        nested.enter_context(w.branch(key < before))
                    else:
                        with w.branch(before <= key):
                            w.block.append(ir.Break())
                    w.store(keys, last - step, before)
                    w.store(places, last - step, places[(last - 1) - step])
                    w.assign(slot, (last - 1) - step)
            w.store(keys, slot, key)
            w.store(places, slot, place)
            w.assign(self.worst, keys[last])

    def result(self) -> Row:
        return self.places


@cache
def sort_kernel() -> Routine:
    """The library has an introsort. Portable code takes Shell's, which needs no stack."""
    entries, count = Pointer("entries", Kind.I64, 0, is_written=True), Var(Kind.SIZE, "count")
    w = Writer()
    gap = w.variable("gap", count)
    with w.loop("pass", 32):
        w.assign(gap, gap / 3 | 1)
        with w.loop("i", count, gap) as i:
            entry, hole = w.let("entry", entries[i]), w.variable("hole", i)
            with w.loop("k", count):
                with w.branch((hole < gap) | (entries[hole - gap] < entry)):
                    w.block.append(ir.Break())
                w.store(entries, hole, entries[hole - gap])
                w.assign(hole, hole - gap)
            w.store(entries, hole, entry)
        with w.branch(gap.equals(1)):
            w.block.append(ir.Break())
    return Routine("sort", [entries, count], None, w.block, "sort")


class Sorted:
    """Most of the members in order. Each is an entry as the library ranks them: a key above a
    place, so that no two tie."""

    def __init__(self, w: RowWriter, value: Best, name: str) -> None:
        self.w, self.value, self.name = w, value, name
        self.entries = w.scratch(f"{name} entries", Kind.I64, max(value.members.most, value.width))
        self.count, self.last = w.variable("count", size(0)), w.variable("last", size(0))

    def add(self, row: Row, place: Expr, own: Expr) -> None:
        key = row.at(size(0)).to(Kind.I32)
        key = select(place.equals(own), INT32.high, key) if self.value.skips_own else key
        entry = (key.to(Kind.I64) - INT32.low) << 31 | place.to(Kind.I64)
        self.w.store(self.entries, place, entry)
        self.w.assign(self.last, place)
        self.w.assign(self.count, place + 1)

    def result(self) -> Row:
        def place(at: Expr) -> Expr:
            return op(Operator.MIN, size(self.entries[at] & INT32.high), self.last)

        whole = Region(self.entries, size(0), self.entries.length)
        self.w.block.append(ir.Call(sort_kernel()(whole, self.count)))
        places = Formula(place, [], self.value.width, Kind.holding(self.value.type))
        return self.w.in_memory(places, self.name)


def fold_for(
    w: RowWriter, value: Scatter | Best, start: Row | None, name: str
) -> InRegisters | InMemory | Leaders | Sorted:
    if isinstance(value, Best):
        is_few = value.width <= MOST_REGISTERS or 8 * value.width < value.members.most
        return (Leaders if is_few else Sorted)(w, value, name)
    start = start or Scalar(
        literal(neutral(value.reducer, value.x.type), computing_kind(value.type)), value.width
    )
    is_long = isinstance(value.index, Coordinate) and value.most_terms > 2 * CHAIN
    if is_long and value.reducer is fn.ADD and value.type.is_float:
        return Carried(w, value, start, name)
    return (InRegisters if value.width <= MOST_REGISTERS else InMemory)(w, value, start, name)
