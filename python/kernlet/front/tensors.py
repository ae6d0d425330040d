"""Tensors of any shape, as views of the graph's matrices.

A `Tensor` knows where each of its elements lies, so a view, a slice or a transpose is applied to
those positions and moves no data. An operator picks a `Frame`, which says what axes count rows, and
asks for its operands as matrices of that frame. The builder then finds the strides.

Tensors that are joined along an axis that is not fixed stay apart, as `parts`. That is how PyG's
added self-loops come to cost no list of edges: they are a part whose rows are the nodes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import torch

from ..errors import Unsupported
from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import ONE, Domain, Pairs, fixed, pairs
from ..graph.ops import Constant, Contract, Value
from ..graph.strides import narrowed, numbered

# Stands in for a count that is not fixed, to find what a view does to the rows.
SOME_ROWS = 3
MIXES_ROWS = "it mixes rows, whose number is not fixed"
FIX_THE_ROWS = "If their number never changes, pass the graph in constants=, or say so with rows="


@dataclass(frozen=True)
class Size:
    """The length of an axis that is not fixed: `factor` for each row of each domain."""

    domains: tuple[Domain, ...]
    factor: int = 1


Shape = tuple[int | Size, ...]


@dataclass(frozen=True, eq=False)
class Tensor:
    b: Builder
    parts: tuple[Value, ...]
    # In a fixed tensor, each element's place in the whole matrix. In another, its column, with one
    # row's worth along each of `axes`.
    positions: torch.Tensor
    # Those that are not fixed. Two make the rows a `Pairs`, in this order.
    axes: tuple[int, ...] = ()

    @property
    def ndim(self) -> int:
        return self.positions.dim()

    @property
    def is_float(self) -> bool:
        return self.parts[0].type.is_float

    @property
    def shape(self) -> Shape:
        return tuple(self.size(dim) for dim in range(self.ndim))

    def size(self, dim: int) -> int | Size:
        length, rows = self.positions.shape[dim], self.parts[0].rows
        if dim % self.ndim not in self.axes:
            return length
        if len(self.axes) == 1:
            return Size(tuple(part.rows for part in self.parts), length)
        assert isinstance(rows, Pairs)
        return Size((rows.first if dim % self.ndim == self.axes[0] else rows.second,), length)

    def padded(self, ndim: int) -> "Tensor":
        extra = ndim - self.ndim
        axes = tuple(axis + extra for axis in self.axes)
        return replace(self, positions=self.positions[(None,) * extra], axes=axes)

    def each_part(self, change: Callable[[Value], Value]) -> "Tensor":
        return replace(self, parts=tuple(map(change, self.parts)))

    def known(self) -> torch.Tensor | None:
        """Its elements, if they turn out not to depend on the input."""
        value = self.parts[0]
        if not self.axes and not self.is_float and value.type.low == value.type.high:
            return torch.full(self.positions.shape, value.type.low)
        if self.axes or not isinstance(value, Constant):
            return None
        whole = value.data.expand(value.rows.most, value.width)
        return whole[self.positions // value.width, self.positions % value.width]

    def _standing_in(self) -> torch.Tensor:
        """The positions in a matrix that has SOME_ROWS for each axis that is not fixed."""
        positions, step = self.positions, self.parts[0].width
        for axis in reversed(self.axes):
            starts = numbered(SOME_ROWS, *[1] * (self.ndim - axis)) * step
            positions = (positions.unsqueeze(axis) + starts).flatten(axis, axis + 1)
            step *= SOME_ROWS
        return positions

    def viewed(self, view: Callable[[torch.Tensor], torch.Tensor]) -> "Tensor":
        """Applies a function that only moves elements. Rows that are not fixed count SOME_ROWS."""
        moved = view(self._standing_in())
        columns, axes, width = moved, [], self.parts[0].width
        for later in reversed(range(len(self.axes))):
            varies = narrowed(moved // (width * SOME_ROWS**later) % SOME_ROWS).shape
            axes += [axis for axis, length in enumerate(varies) if length > 1]
        for axis in axes:
            columns = columns.narrow(axis, 0, columns.shape[axis] // SOME_ROWS)
        found = Tensor(self.b, self.parts, columns, tuple(axes))
        if self.axes and not (
            len(set(axes)) == len(axes) == len(self.axes)
            and (columns < width).all()
            and torch.equal(found._standing_in(), moved)
        ):
            raise Unsupported(MIXES_ROWS, FIX_THE_ROWS)
        return found

    def strides(self) -> list[int]:
        """The first step along each axis."""
        return [int(line[-1] - line[0]) for line in map(self._line, range(self.ndim))]

    def _line(self, axis: int, length: int = 2) -> torch.Tensor:
        return self.positions[tuple(slice(length) if at == axis else 0 for at in range(self.ndim))]

    def row_axes(self) -> list[int]:
        """The axes along which its matrix changes its row and keeps its column, slowest first."""
        if self.axes or isinstance(self.parts[0], Constant):
            return list(self.axes)
        width, strides = self.parts[0].width, self.strides()
        found = [
            axis
            for axis, length in enumerate(self.positions.shape)
            if strides[axis] and not (self._line(axis, length).diff() % width).any()
        ]
        return sorted(found, key=lambda axis: -abs(strides[axis]))


def lift(b: Builder, x: Any) -> Tensor:
    """Makes a `Tensor` of a constant, a number or a size."""
    if isinstance(x, Tensor):
        return x
    if isinstance(x, Size):
        total: Value = b.constant(0)
        for rows in x.domains:
            total = b.map(fn.ADD, total, b.count(rows))
        return Tensor(b, (b.map(fn.MUL, total, x.factor),), numbered())
    if not isinstance(x, torch.Tensor | int | float) or torch.as_tensor(x).is_complex():
        raise Unsupported(f"it has an operand that is no real tensor, but a {type(x).__name__}")
    whole = torch.as_tensor(x)
    few = narrowed(whole)
    return Tensor(b, (b.constant(few.flatten()),), numbered(*few.shape).expand(whole.shape))


def broadcast_shape(tensors: Sequence[Tensor]) -> Shape:
    def length(axis: int) -> int | Size:
        # A fill knows how many rows it has, but not in which order their parts come.
        by_rank = sorted(tensors, key=lambda x: all(map(x.b.shared_row, x.parts)))
        sizes = [x.size(axis) for x in by_rank]
        return next((n for n in sizes if isinstance(n, Size)), None) or max(sizes)  # type: ignore[type-var]

    return tuple(map(length, range(tensors[0].ndim)))


@dataclass(frozen=True)
class Frame:
    """A way to hold tensors of one shape as matrices."""

    b: Builder
    shape: Shape
    # The axes that count rows, slowest first. They are all that are not fixed, if any is not.
    outer: tuple[int, ...]
    # All axes, in their order within a row.
    order: tuple[int, ...]

    @classmethod
    def of(cls, tensors: Sequence[Tensor], within: Sequence[int] = ()) -> "Frame":
        """The one that moves the least data. The axes `within` do not count rows."""
        shape = broadcast_shape(tensors)
        varying = [axis for axis, length in enumerate(shape) if isinstance(length, Size)]
        if set(varying) & set(within):
            raise Unsupported(MIXES_ROWS, FIX_THE_ROWS)
        if len(varying) > 2:
            raise Unsupported("it makes a tensor with three axes that grow", FIX_THE_ROWS)
        choices = [[axis for axis in x.row_axes() if axis not in within] for x in tensors]
        if varying:
            outer = next((axes for axes in choices if sorted(axes) == varying), varying)
        else:
            # Rows of one element each would take a trip of a loop for every number. A product's
            # are in a loop anyway.
            choices = [
                axes
                for axes, x in zip(choices, tensors)
                if any(n != 1 for at, n in enumerate(shape) if at not in axes)
                or isinstance(x.parts[0], Contract)
            ] or choices
            outer = max(choices, key=lambda axes: prod(shape[axis] for axis in axes))  # type: ignore[arg-type,return-value,misc]
        order = list(range(len(shape)))
        for x in tensors:
            strides = x.strides()
            long = [axis for axis in order if shape[axis] != 1 and axis not in outer]
            if not isinstance(x.parts[0], Constant) and all(strides[axis] for axis in long):
                ranked = iter(sorted(long, key=lambda axis: -abs(strides[axis])))
                order = [next(ranked) if axis in long else axis for axis in order]
                break
        return cls(tensors[0].b, shape, tuple(outer), tuple(order))

    @classmethod
    def along(cls, x: Tensor, *outer: int) -> "Frame":
        """With these axes of rows, and the others in their own order."""
        if x.axes and sorted(outer) != sorted(x.axes):
            raise Unsupported(MIXES_ROWS, FIX_THE_ROWS)
        return cls(x.b, x.shape, outer, tuple(range(x.ndim)))

    def moving(self, first: Sequence[int] = (), last: Sequence[int] = ()) -> "Frame":
        rest = [axis for axis in self.order if axis not in (*first, *last)]
        return replace(self, order=(*first, *rest, *last))

    def resized(self, lengths: dict[int, int | Size]) -> "Frame":
        return replace(self, shape=tuple(lengths.get(at, n) for at, n in enumerate(self.shape)))

    @property
    def is_fixed(self) -> bool:
        return all(isinstance(length, int) for length in self.shape)

    @property
    def extents(self) -> list[int]:
        """The shape of one row."""
        return [
            n.factor if isinstance(n, Size) else 1 if axis in self.outer else n
            for axis, n in enumerate(self.shape)
        ]

    @property
    def domains(self) -> tuple[Domain, ...]:
        sizes: list[Any] = [self.shape[axis] for axis in self.outer]
        if self.is_fixed:
            return (fixed(prod(sizes)),)
        if len(sizes) == 1:
            return sizes[0].domains
        if any(len(n.domains) > 1 or n.domains[0].whole is not n.domains[0] for n in sizes):
            raise Unsupported("it pairs all rows of a tensor that was masked or concatenated")
        return (pairs(sizes[0].domains[0], sizes[1].domains[0]),)

    def values(self, operand: Any) -> list[Value]:
        """For each part, the matrix of a tensor that broadcasts to the shape."""
        b, x = self.b, lift(self.b, operand).padded(len(self.shape))
        if not x.axes:
            return [self._from_fixed(x, rows) for rows in self.domains]
        columns = x.positions.expand(self.extents).permute(self.order).flatten()
        parts, own = x.parts, tuple(part.rows for part in x.parts)
        if (x.axes, own) != (self.outer, self.domains):
            parts = tuple(self._moved(x, rows) for rows in self.domains)
        return [b.take(part, columns) for part in parts]

    def value(self, operand: Any) -> Value:
        [value, *others] = self.values(operand)
        if others:
            raise Unsupported("it needs in one piece rows that were concatenated")
        return value

    def _from_fixed(self, x: Tensor, rows: Domain) -> Value:
        b, [source], positions = self.b, x.parts, x.positions
        if not self.is_fixed or all(
            positions.stride(at) == 0 or x.size(at) == 1 for at in self.outer
        ):
            first = positions[tuple(slice(1 if at in self.outer else None) for at in range(x.ndim))]
            row = first.expand(self.extents).permute(self.order).reshape(1, -1)
            return b.repeat(b.arrange(source, row), rows)
        inner = [axis for axis in self.order if axis not in self.outer]
        whole = positions.expand(self.shape).permute([*self.outer, *inner])  # type: ignore[arg-type]
        return b.arrange(source, whole.reshape(rows.most, -1))

    def _moved(self, x: Tensor, rows: Domain) -> Value:
        """A tensor with other rows than the frame's: a fill, or one member of each pair."""
        b, source = self.b, x.parts[0]
        if len(shared := set(map(b.shared_row, x.parts))) == 1 and (row := shared.pop()):
            return b.repeat(row, rows)
        if len(self.outer) == 2 and all(x.size(axis) == self.shape[axis] for axis in x.axes):
            assert isinstance(rows, Pairs)
            ends = dict(zip(self.outer, members_of(b, rows)))
            index = ends[x.axes[0]]
            if len(x.axes) == 2:
                across = b.map(fn.MUL, index, b.repeat(b.count(rows.first), rows))
                index = b.index(b.map(fn.ADD, across, ends[x.axes[1]]), source.rows)
            return b.gather(source, index)
        raise Unsupported(
            "it pairs rows of different things, such as nodes with edges",
            "Check the shapes, or say what each argument has a row for with rows=",
        )

    def tensor(self, parts: Sequence[Value]) -> Tensor:
        """The tensor whose `values` these are."""
        outer = self.outer if self.is_fixed else ()
        order = [*outer, *(axis for axis in self.order if axis not in outer)]
        lengths: Any = self.shape if self.is_fixed else self.extents
        positions = numbered(*(lengths[axis] for axis in order))
        positions = positions.permute([order.index(axis) for axis in range(len(order))])
        return Tensor(self.b, tuple(parts), positions, () if self.is_fixed else self.outer)


def members_of(b: Builder, rows: Pairs) -> tuple[Value, Value]:
    return b.coordinate(rows, rows.first, rows.second), b.coordinate(rows, rows.second)


def aligned(b: Builder, operands: Sequence[Any]) -> list[Tensor]:
    tensors = [lift(b, x) for x in operands]
    return [x.padded(max(each.ndim for each in tensors)) for x in tensors]


def to_float(b: Builder, x: Any) -> Tensor:
    tensor = lift(b, x)
    return tensor if tensor.is_float else tensor.each_part(lambda part: b.map(fn.TO_FLOAT, part))


def promoted(b: Builder, operands: Sequence[Any]) -> list[Tensor]:
    """All as floats, if any is one."""
    tensors = aligned(b, operands)
    return [to_float(b, x) for x in tensors] if any(x.is_float for x in tensors) else tensors


def elementwise(b: Builder, function: Callable[..., Value], *operands: Any) -> Tensor:
    tensors = aligned(b, operands)
    shape = [x.factor if isinstance(x, Size) else x for x in broadcast_shape(tensors)]
    # An axis along which every operand repeats is left out, and added to the result.
    for axis in range(len(shape)):
        if all(x.positions.stride(axis) == 0 or x.positions.shape[axis] == 1 for x in tensors):
            tensors = [replace(x, positions=x.positions.narrow(axis, 0, 1)) for x in tensors]
    frame = Frame.of(tensors)
    result = frame.tensor([function(*each) for each in zip(*map(frame.values, tensors))])
    return replace(result, positions=result.positions.expand(shape))


def scalar(b: Builder, value: Value) -> Tensor:
    assert value.rows is ONE
    return Tensor(b, (value,), numbered())
