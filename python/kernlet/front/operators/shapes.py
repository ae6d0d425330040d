"""Operators that make tensors, or only move their elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from ...builder import Builder
from ...errors import CompileError
from ..tensors import SOME_ROWS, Size, Tensor, lift, merged, numbered
from .indexing import index_select
from .registry import LOWERINGS, lowers

aten = torch.ops.aten
Shape = Sequence[int | Size]


def shape_of(x: Tensor | torch.Tensor) -> list[int | Size]:
    return list(x.shape)


def check_lengths(lengths: Sequence[Any]) -> None:
    if any(isinstance(length, Tensor) for length in lengths):
        raise CompileError("a length is computed from the data, or from the number of rows")


def standing_in(x: Tensor, shape: Shape) -> list[int]:
    """The shape, for the rows that `Tensor.viewed` gives `x`."""
    check_lengths(shape)
    if any(isinstance(n, Size) and set(n.domains) != set(x.domains) for n in shape):
        raise CompileError("it gives the rows of one thing the count of another")
    return [
        SOME_ROWS * n.factor * len(n.domains) // len(x.parts) if isinstance(n, Size) else n
        for n in shape
    ]


@lowers("alias clone contiguous detach lift_fresh_copy")
def same(b: Builder, x: Any, **_: Any) -> Any:
    return x


@lowers("view reshape _unsafe_view")
def view(b: Builder, x: Tensor, shape: Shape) -> Tensor:
    return x.viewed(lambda at: at.reshape(standing_in(x, shape)))


def move(op: Any, b: Builder, x: Tensor, *args: Any) -> Tensor:
    return x.viewed(lambda at: op(at, *args))


for name in ["permute", "transpose", "t", "squeeze", "unsqueeze", "flip"]:
    LOWERINGS[name] = partial(move, getattr(aten, name))


@lowers("expand")
def expand(b: Builder, x: Any, shape: Shape, **_: Any) -> Tensor:
    check_lengths(shape)
    x = lift(b, x)
    sizes = [(axis, n) for axis, n in enumerate(shape) if isinstance(n, Size)]
    if len(sizes) > 1:
        raise CompileError("it makes a tensor with two axes that grow with the graph")
    if not sizes or not x.is_fixed:
        return x.viewed(lambda at: at.expand(standing_in(x, shape)))
    [(axis, size)] = sizes
    row = x.flat().viewed(lambda at: at.expand([1 if n is size else n for n in shape]))
    rows = row.over(size.domains, axis)
    lengths = [size.factor if at == axis else -1 for at in range(len(shape))]
    return replace(rows, columns=rows.columns.expand(lengths))


@lowers("expand_as")
def expand_as(b: Builder, x: Any, other: Any) -> Any:
    if isinstance(x, torch.Tensor) and all(isinstance(n, int) for n in other.shape):
        return x.expand(other.shape)
    return expand(b, x, shape_of(other))


@lowers("repeat")
def repeat(b: Builder, x: Any, times: Shape) -> Tensor:
    check_lengths(times)
    counts = [1 if isinstance(n, Size) else n for n in times]
    tiled = lift(b, x).viewed(lambda at: at.repeat(counts))
    if any(isinstance(n, Size) and own != 1 for n, own in zip(times, tiled.shape)):
        raise CompileError("it repeats several rows for each node or edge")
    return expand(b, tiled, [n if isinstance(n, Size) else -1 for n in times])


@lowers("slice")
def slice_(
    b: Builder, x: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Tensor:
    if not start and step == 1 and end in (None, 2**63 - 1, x.size(dim)):
        return x
    if isinstance(x.size(dim), Size) or not all(isinstance(n, int | None) for n in (start, end)):
        raise CompileError("it takes some of the rows, whose number is not fixed")
    return move(aten.slice, b, x, dim, start, end, step)


@lowers("select")
def select(b: Builder, x: Tensor, dim: int, index: int) -> Tensor:
    if isinstance(x.size(dim), Size):
        x, index = index_select(b, x, dim, torch.tensor([index])), 0
    return move(aten.select, b, x, dim, index)


@lowers("split_with_sizes")
def split(b: Builder, x: Tensor, sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    if not all(isinstance(size, int) for size in sizes):
        raise CompileError("it takes some of the rows, whose number is not fixed")
    return [slice_(b, x, dim, sum(sizes[:at]), sum(sizes[: at + 1])) for at in range(len(sizes))]


@lowers("cat")
def cat(b: Builder, operands: Sequence[Any], dim: int = 0) -> Tensor:
    tensors = [lift(b, x) for x in operands if 0 not in shape_of(x)]
    dim %= tensors[0].ndim
    if not any(isinstance(x.size(dim), Size) for x in tensors):
        return merged(b, tensors, dim, lambda *pieces: torch.cat(pieces, dim))
    tensors = [x.by_rows(dim) for x in tensors]
    return tensors[0].holding([matrix for x in tensors for matrix in x.matrices()])


@lowers("slice_scatter")
def slice_scatter(b: Builder, x: Any, piece: Any, dim: int = 0, *bounds: Any) -> Any:
    if shape_of(piece) == shape_of(x):
        return piece
    dim %= x.ndim
    return merged(b, [x, piece], dim, lambda *both: aten.slice_scatter(*both, dim, *bounds))


@lowers("select_scatter")
def select_scatter(b: Builder, x: Any, piece: Any, dim: int, index: int) -> Any:
    piece = move(aten.unsqueeze, b, lift(b, piece), dim)
    return slice_scatter(b, x, piece, dim, index, index + 1 or None)


@lowers("full")
def full(b: Builder, shape: Shape, number: Any, dtype: torch.dtype | None = None) -> Any:
    if all(isinstance(n, int) for n in shape) and isinstance(number, int | float):
        return torch.full(shape, number, dtype=dtype)  # type: ignore[arg-type]
    return expand(b, number, shape)


@lowers("full_like")
def full_like(b: Builder, x: Tensor, number: Any, **options: Any) -> Any:
    return full(b, x.shape, number, **options)


@lowers("empty")
def empty(b: Builder, shape: Shape, **options: Any) -> Any:
    return full(b, shape, 0, **options)


@lowers("scalar_tensor")
def scalar_tensor(b: Builder, number: Any, **_: Any) -> Tensor:
    return lift(b, number)


@lowers("constant_pad_nd")
def pad(b: Builder, x: Tensor, widths: Sequence[int], number: float = 0) -> Tensor:
    for dim, before, after in zip(range(x.ndim - 1, -1, -1), widths[::2], widths[1::2]):
        if min(before, after) < 0:
            raise CompileError("its padding is negative")
        sides = [[*x.shape[:dim], n, *x.shape[dim + 1 :]] for n in (before, after)]
        left, right = (torch.empty(0) if 0 in side else full(b, side, number) for side in sides)
        x = cat(b, [left, x, right], dim)
    return x


@lowers("arange")
def arange(b: Builder, *bounds: Any, **_: Any) -> Tensor:
    start, end, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if (start, step) != (0, 1) or not isinstance(end, Size) or end != Size(end.domains[:1]):
        raise CompileError("it counts something other than all nodes or all edges from 0")
    return Tensor(b, (b.floats(b.count_up(end.domains[0])),), numbered([1]), 0)


@lowers("sym_size")
def size(b: Builder, x: Tensor, dim: int) -> int | Size:
    return x.size(dim)


@lowers("sym_numel")
def numel(b: Builder, x: Tensor) -> int | Size:
    each = x.columns.numel()
    return each * x.parts[0].rows.most if x.is_fixed else Size(x.domains, each)


@lowers("_local_scalar_dense item")
def item(b: Builder, x: Tensor) -> Tensor:
    return view(b, x, [])
