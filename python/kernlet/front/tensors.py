"""Tensors of any shape, as the columns of matrices.

A `Tensor` has at most one axis of rows. For each of its other elements, `columns` names the column
of the matrix that holds it. So a view, slice or transpose moves no data: it is applied to
`columns`.

Tensors joined along their rows stay apart, as `parts`. That is how PyG's added self-loops come to
cost no list of edges: they are a part whose rows are the nodes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import torch

from ..builder import Builder, unspread
from ..errors import CompileError
from ..ir import EXACT_INTEGERS, ONE, Domain, Value, fixed

# Stands in for a count that is not fixed, to find what a view does to the rows.
SOME_ROWS = 3


@dataclass(frozen=True)
class Size:
    """The length of an axis that is not fixed: `factor` for each row of each domain."""

    domains: tuple[Domain, ...]
    factor: int = 1


def numbered(shape: Sequence[int], first: int = 0) -> torch.Tensor:
    return torch.arange(first, first + prod(shape), dtype=torch.int32).view(tuple(shape))


def narrowed(x: torch.Tensor) -> torch.Tensor:
    """Cuts each axis along which nothing changes to one element."""
    for axis in sorted(range(x.dim()), key=x.stride):
        if x.shape[axis] > 1 and (x.stride(axis) == 0 or (x == x.narrow(axis, 0, 1)).all()):
            x = x.narrow(axis, 0, 1)
    return x


@dataclass(frozen=True, eq=False)
class Tensor:
    b: Builder
    parts: tuple[Value, ...]
    # Of the tensor's shape, but with only one row's worth along `axis`.
    columns: torch.Tensor
    # Without it, the whole tensor is one row.
    axis: int | None = None

    @property
    def ndim(self) -> int:
        return self.columns.dim()

    @property
    def domains(self) -> tuple[Domain, ...]:
        return tuple(part.rows for part in self.parts)

    @property
    def is_fixed(self) -> bool:
        return all(rows.is_fixed for rows in self.domains)

    @property
    def shape(self) -> list[int | Size]:
        return [self.size(dim) for dim in range(self.ndim)]

    def size(self, dim: int) -> int | Size:
        length = self.columns.shape[dim]
        if dim % self.ndim != self.axis:
            return length
        return self.parts[0].rows.most if self.is_fixed else Size(self.domains, length)

    def matrices(self) -> list[Value]:
        """For each part, the elements of a row in their order."""
        return [self.b.take(part, self.columns.flatten()) for part in self.parts]

    def holding(self, parts: Sequence[Value], shape: Sequence[int] | None = None) -> "Tensor":
        """A tensor with the same axis of rows, whose `matrices` are these."""
        columns = numbered(self.columns.shape if shape is None else shape)
        return Tensor(self.b, tuple(parts), columns, self.axis)

    def padded(self, ndim: int) -> "Tensor":
        extra = ndim - self.ndim
        axis = None if self.axis is None else self.axis + extra
        return replace(self, columns=self.columns[(None,) * extra], axis=axis)

    def _positions(self, count: int) -> torch.Tensor:
        """Where each element is in the matrix, if that has `count` rows."""
        assert self.axis is not None
        starts = numbered([count] + [1] * (self.ndim - self.axis)) * self.parts[0].width
        return (self.columns.unsqueeze(self.axis) + starts).flatten(self.axis, self.axis + 1)

    def flat(self) -> "Tensor":
        """The same in one row."""
        if self.axis is None:
            return self
        if not self.is_fixed:
            raise CompileError("it mixes rows, whose number is not fixed")
        whole = self.parts[0]
        return Tensor(self.b, (self.b.reshape(whole, 1),), self._positions(whole.rows.most))

    def by_rows(self, axis: int) -> "Tensor":
        """The same with one row for each step along `axis`."""
        axis %= self.ndim
        if self.axis == axis and self.columns.shape[axis] == 1:
            return self
        b, flat = self.b, self.flat()
        count, first = flat.columns.shape[axis], flat.columns.narrow(axis, 0, 1)
        if (flat.columns == first).all():
            return Tensor(
                b, (b.spread(flat.parts[0], fixed(count), flat.parts[0].width),), first, axis
            )
        row = narrowed(first)
        cut = flat.columns[
            tuple(slice(n if at != axis else None) for at, n in enumerate(row.shape))
        ]
        if not (cut == flat.columns).all():
            row, cut = first, flat.columns
        matrix = b.reshape(b.take(flat.parts[0], cut.movedim(axis, 0).flatten()), count)
        return Tensor(b, (matrix,), numbered(row.shape).expand(first.shape), axis)

    def viewed(self, view: Callable[[torch.Tensor], torch.Tensor]) -> "Tensor":
        """Applies a function that only moves elements. Rows that are not fixed count SOME_ROWS."""
        if self.axis is None or self.domains == (ONE,):
            return Tensor(self.b, self.parts, view(self.columns))
        if len({part.width for part in self.parts}) > 1:
            return self.holding(self.matrices()).viewed(view)
        count = self.parts[0].rows.most if self.is_fixed else SOME_ROWS
        moved = view(self._positions(count))
        for axis, length in enumerate(moved.shape):
            if length and length % count == 0 and (length == count or not self.is_fixed):
                found = replace(self, columns=moved.narrow(axis, 0, length // count), axis=axis)
                is_one_row = (found.columns < self.parts[0].width).all()
                if is_one_row and torch.equal(found._positions(count), moved):
                    return replace(found, columns=found.columns.clone())
        return replace(self.flat(), columns=moved)

    def over(self, domains: tuple[Domain, ...], axis: int) -> "Tensor":
        """A tensor that is the same all along `axis`, with its rows in these domains."""
        rows = {unspread(part) for part in self.parts}
        row = self.parts[0] if self.axis is None else rows.pop()
        if self.axis is not None and (rows or row.rows is not ONE or self.axis != axis):
            raise CompileError("it pairs rows of different things, such as nodes with edges")
        parts = tuple(self.b.spread(row, rows, self.parts[0].width) for rows in domains)
        return Tensor(self.b, parts, self.columns.narrow(axis, 0, 1), axis)


def lift(b: Builder, x: Any) -> Tensor:
    """Makes a `Tensor` of a constant, a number or a size."""
    if isinstance(x, Tensor):
        return x
    if isinstance(x, Size):
        total = b.constant(0.0)
        for rows in x.domains:
            total = b.pair("add", total, b.count(rows))
        return Tensor(b, (b.pair("mul", total, b.constant(x.factor)),), numbered([]))
    if not isinstance(x, torch.Tensor | int | float):
        raise CompileError(f"it has an operand of type {type(x).__name__}")
    whole = torch.as_tensor(x)
    few = narrowed(whole)
    if whole.is_complex() or not whole.is_floating_point() and few.max() > EXACT_INTEGERS.most:
        raise CompileError("it has a complex number, or an integer past 2^24")
    return Tensor(b, (b.constant(few.flatten()),), numbered(few.shape).expand(whole.shape))


def aligned(tensors: Sequence[Tensor], apart: int | None = None) -> list[Tensor]:
    """Gives tensors one number of axes and the same rows, which fixed ones do not have along
    `apart`.

    One that is broadcast along the rows stays a single row.
    """
    ndim = max(x.ndim for x in tensors)
    tensors = [x.padded(ndim) for x in tensors]
    varying = [x for x in tensors if not x.is_fixed]
    if varying:
        # A fill knows how many rows it has, but not in which order their parts come.
        lead = max(varying, key=lambda x: any(unspread(p).rows is not ONE for p in x.parts))
        assert lead.axis is not None
        return [
            x.flat()
            if x.is_fixed
            else x
            if (x.axis, x.domains) == (lead.axis, lead.domains)
            else x.over(lead.domains, lead.axis)
            for x in tensors
        ]
    axes = (x.axis for x in tensors if x.domains != (ONE,) and x.axis != apart)
    axis = next(axes, None)
    return [x.flat() if axis is None or x.size(axis) == 1 else x.by_rows(axis) for x in tensors]


def leader(tensors: Sequence[Tensor]) -> Tensor:
    """One of aligned tensors that has their rows."""
    return next((x for x in tensors if x.axis is not None), tensors[0])


def elementwise(b: Builder, function: Callable[..., Value], *operands: Any) -> Tensor:
    """Broadcasts the operands, and gives `function` matrices as `Builder.pair` takes them."""
    tensors = aligned([lift(b, x) for x in operands])
    lead, few = leader(tensors), [narrowed(x.columns) for x in tensors]
    shape = torch.broadcast_shapes(*(columns.shape for columns in few))

    def matrix(x: Tensor, columns: torch.Tensor, part: int) -> Value:
        value = x.parts[part if x.axis is not None else 0]
        varies = max((at + 1 for at, length in enumerate(columns.shape) if length > 1), default=0)
        # Repeats along the last axes are left to the kernel, unless flash can hold them as well.
        end = len(shape) if varies and value.rows is ONE and value.data is not None else varies
        return b.take(value, columns.expand([*shape[:end], *columns.shape[end:]]).flatten())

    parts = []
    for part, rows in enumerate(lead.domains):
        matrices = [matrix(x, columns, part) for x, columns in zip(tensors, few)]
        if all(each.width < prod(shape) for each in matrices):
            matrices[0] = matrix(tensors[0], few[0].expand(shape), part)
        parts.append(b.spread(function(*matrices), rows, prod(shape)))
    whole = torch.broadcast_shapes(*(x.columns.shape for x in tensors))
    return Tensor(b, tuple(parts), numbered(shape).expand(whole), lead.axis)


def merged(
    b: Builder, operands: Sequence[Any], dim: int | None, merge: Callable[..., torch.Tensor]
) -> Tensor:
    """Applies a function that only moves elements of several tensors, along a `dim` without
    rows."""
    tensors = aligned([lift(b, x) for x in operands], apart=dim)
    lead = leader(tensors)
    if dim is not None and lead.axis == dim:
        raise CompileError("it mixes rows, whose number is not fixed")
    if lead.axis is not None:
        tensors = [x.over(lead.domains, lead.axis) if x.axis is None else x for x in tensors]
    firsts = [sum(x.columns.numel() for x in tensors[:at]) for at in range(len(tensors))]
    columns = merge(*(numbered(x.columns.shape, first) for x, first in zip(tensors, firsts)))
    parts = (b.concat(pieces) for pieces in zip(*(x.matrices() for x in tensors)))
    return Tensor(b, tuple(parts), columns, lead.axis)


def last(x: Tensor, dims: Sequence[int]) -> Tensor:
    """Moves axes without rows to the end."""
    ends = tuple(range(-len(dims), 0))
    return (x.flat() if x.axis in dims else x).viewed(lambda at: at.movedim(tuple(dims), ends))
