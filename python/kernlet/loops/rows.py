"""One row of a value while its loop is lowered: in memory, in variables, or still a formula."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ..graph.strides import Axes
from .ir import Block, Buffer, Expr, Kind, Literal, Region, Span, Writer, divided, literal, size

# So many elements are unrolled, and kept in variables.
NARROW = 8
# So many sums fit the registers of an FPU, beside what is added to them.
MOST_REGISTERS = 16
# A formula of more cycles gains nothing from unrolling.
HEAVY = 16


class Row:
    width: int
    kind: Kind
    # About the cycles that an element takes beyond its loads.
    cost = 0
    # Whether a loop over it would have to copy some of it to memory first.
    is_in_variables = False

    def at(self, column: Expr) -> Expr:
        raise NotImplementedError

    def many(self, columns: Sequence[Expr]) -> list[Expr]:
        return [self.at(column) for column in columns]

    def periods(self) -> set[int]:
        """Loops over it need no division if they are split at these lengths."""
        return set()

    def group(self) -> int:
        """How many columns one trip of a loop should take."""
        return 1 if self.cost > HEAVY else MOST_REGISTERS if self.is_in_variables else NARROW


@dataclass(eq=False)
class Memory(Row):
    span: Span
    start: Expr
    width: int

    def __post_init__(self) -> None:
        self.kind = self.span.kind

    def at(self, column: Expr) -> Expr:
        index, data = self.start + column, getattr(self.span, "data", None)
        data = None if getattr(self.span, "may_change", False) else data
        if data is not None and self.kind is not Kind.F32 and isinstance(index, Literal):
            return literal(int(data[index.value]), self.kind)
        return self.span[index]

    @property
    def region(self) -> Region:
        return Region(self.span, self.start, self.width)


@dataclass(eq=False)
class Scalar(Row):
    """The same in every column."""

    value: Expr
    width: int = 1

    def __post_init__(self) -> None:
        self.kind = self.value.kind

    def at(self, column: Expr) -> Expr:
        return self.value


@dataclass(eq=False)
class Joined(Row):
    """Rows side by side. A loop can only index it once it has been copied to memory."""

    writer: "RowWriter"
    pieces: Sequence[Row]
    kind: Kind
    name: str
    copy: Memory | None = None

    def __post_init__(self) -> None:
        self.starts = [0, *accumulate(piece.width for piece in self.pieces)]
        self.width, self.block = self.starts[-1], self.writer.block
        self.cost = max(piece.cost for piece in self.pieces)
        self.is_in_variables = NARROW < len(self.pieces) == self.width <= MOST_REGISTERS

    def at(self, column: Expr) -> Expr:
        if not isinstance(column, Literal):
            return self.in_memory().at(column)
        start, piece = next(
            (start, piece)
            for (start, end), piece in zip(pairwise(self.starts), self.pieces)
            if column.value < end
        )
        return piece.at(column - start)

    def in_memory(self) -> Memory:
        if self.copy is None:
            with self.writer.within(self.block):
                copy = Memory(
                    self.writer.scratch(self.name, self.kind, self.width), size(0), self.width
                )
                self.writer.copy(self, copy)
            self.copy = copy
        return self.copy


@dataclass(eq=False)
class Strided(Row):
    base: Row
    axes: Axes
    offset: int
    width: int

    def __post_init__(self) -> None:
        self.kind, self.cost = self.base.kind, self.base.cost

    def at(self, column: Expr) -> Expr:
        return self.base.at(strided(column, self.axes) + self.offset)

    def periods(self) -> set[int]:
        found, inner = set(), 1
        for length, stride in reversed(self.axes):
            own = [n // stride for n in self.base.periods() if stride > 0 and n % stride == 0]
            found |= {inner * n for n in own if length % n == 0}
            found.add(inner := inner * length)
        return found


@dataclass(eq=False)
class Formula(Row):
    """Computes each element where it is asked for."""

    function: Callable[[Expr], Expr]
    operands: Sequence[Row]
    width: int
    kind: Kind
    cost: int = 0

    def __post_init__(self) -> None:
        self.cost += sum(x.cost for x in set(self.operands))
        self.is_in_variables = any(x.is_in_variables for x in self.operands) and self.cost <= NARROW

    def at(self, column: Expr) -> Expr:
        return self.function(column)

    def periods(self) -> set[int]:
        return {n for x in self.operands for n in x.periods()}


@dataclass(eq=False)
class Shared(Row):
    """A formula whose elements are asked for several times in a row."""

    writer: Writer
    base: Row
    name: str
    known: dict[Expr, tuple[Block, Expr]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.width, self.kind, self.cost = self.base.width, self.base.kind, self.base.cost

    def at(self, column: Expr) -> Expr:
        if column not in self.known or self.known[column][0] is not self.writer.block:
            self.known[column] = self.writer.block, self.writer.let(self.name, self.base.at(column))
        return self.known[column][1]

    def periods(self) -> set[int]:
        return self.base.periods()


def strided(number: Expr, axes: Axes) -> Expr:
    """The position of an element, from its number along the axes."""
    position = size(0)
    for length, stride in reversed(axes[1:]):
        number, digit = divided(number, length)
        position += digit * stride
    return position + number * axes[0][1] if axes else position


def view(row: Row, axes: Axes, offset: int, width: int) -> Row:
    if isinstance(row, Memory) and axes in ((), ((width, 1),)):
        return Memory(row.span, row.start + offset, width)
    return Strided(row, axes, offset, width)


class RowWriter(Writer):
    def groups(
        self, width: int, periods: Iterable[int], most: int, name: str = "c"
    ) -> Iterator[list[Expr]]:
        """Opens loops over the columns, and yields those of one trip, which are at most `most`."""
        cuts = [1]
        for period in [*sorted(periods), width]:
            if period > cuts[-1] and period % cuts[-1] == 0 and width % period == 0:
                cuts.append(period)
        group = max(n for n in cuts if n <= most)
        if group < width:
            longer = min(n for n in cuts if n > group) // group
            fits = [n for n in (8, 6, 5, 4, 3, 2) if longer % n == 0 and n * group <= most]
            if not fits and group == 1 and len(cuts) == 2 and most > 1 and width > 4:
                whole = width - width % 4
                yield from self.groups(whole, (), min(most, 4), name)
                yield [size(column) for column in range(whole, width)]
                return
            group *= next(
                (n for n in fits if n * group <= 4 or longer >= 4 * n), fits[-1] if fits else 1
            )
        with ExitStack() as loops:
            first = size(0)
            for outer, inner in pairwise(reversed([group, *(n for n in cuts if n > group)])):
                first += loops.enter_context(self.loop(name, outer // inner)) * inner
            yield [first + column for column in range(group)]

    def copy(self, row: Row, to: Memory) -> None:
        """Each trip computes all its elements before it stores any, which leaves a C compiler free
        to order the loads."""
        if isinstance(row, Joined) and (row.width > NARROW or row.cost):
            for start, piece in zip(row.starts, row.pieces):
                self.copy(piece, Memory(to.span, to.start + start, piece.width))
            return
        for columns in self.groups(row.width, row.periods(), row.group()):
            values = row.many(columns)
            values = [self.let("v", x) for x in values] if len(values) > 1 else values
            for column, value in zip(columns, values):
                self.store(to.span, to.start + column, value)

    def in_memory(self, row: Row, name: str, kind: Kind | None = None) -> Memory:
        kind = kind or row.kind
        if isinstance(row, Memory) and row.kind is kind:
            return row
        if isinstance(row, Joined) and row.kind is kind:
            return row.in_memory()
        self.copy(row, to := Memory(self.scratch(name, kind, row.width), size(0), row.width))
        return to

    def scalars(self, values: Sequence[Expr], kind: Kind, name: str) -> Row:
        if len(values) == 1:
            return Scalar(values[0])
        return Joined(self, [Scalar(x) for x in values], kind, name)

    def settled(self, row: Row, kind: Kind, name: str) -> Row:
        """Computed once and for all. `kind` holds its elements."""
        if row.width > (NARROW if row.group() > 2 else 2):
            return self.in_memory(
                Strided(row, ((row.width, 1),), 0, row.width) if isinstance(row, Memory) else row,
                name,
                kind,
            )
        values = row.many([size(column) for column in range(row.width)])
        return self.scalars([self.let(name, x) for x in values], kind, name)

    def row_of(self, buffer: Buffer, number: Expr, width: int, name: str) -> Memory:
        start = number * width
        if width == 1 or isinstance(start, Literal):
            return Memory(buffer, start, width)
        return Memory(self.point(buffer, start, width, name), size(0), width)
