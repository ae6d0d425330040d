"""Operators that make tensors, or only move their elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.strides import numbered
from ..tensors import FIX_THE_ROWS, SOME_ROWS, Frame, Size, Tensor, lift, promoted
from .elementwise import add, apply, mul, where
from .indexing import index_select
from .reductions import places_along
from .registry import LOWERINGS, lowers

aten = torch.ops.aten
Lengths = Sequence[int | Size]
SOME_OF_THE_ROWS = "it takes some of the rows, whose number is not fixed"


def check_lengths(lengths: Sequence[Any]) -> None:
    if any(isinstance(length, Tensor) for length in lengths):
        raise Unsupported("a length is computed from the data or the number of rows", FIX_THE_ROWS)


def standing_in(x: Tensor, shape: Lengths) -> list[int]:
    """The shape, for the rows that `Tensor.viewed` gives `x`."""
    check_lengths(shape)
    own = [set(n.domains) for n in x.shape if isinstance(n, Size)]
    if any(isinstance(n, Size) and set(n.domains) not in own for n in shape):
        raise Unsupported("it gives the rows of one thing the count of another", FIX_THE_ROWS)
    return [
        SOME_ROWS * n.factor * len(n.domains) // len(x.parts) if isinstance(n, Size) else n
        for n in shape
    ]


@lowers("alias clone contiguous detach lift_fresh_copy")
def same(b: Builder, x: Any, **_: Any) -> Any:
    return x


@lowers("view reshape _unsafe_view")
def view(b: Builder, x: Tensor, shape: Lengths) -> Tensor:
    return x.viewed(lambda at: at.reshape(standing_in(x, shape)))


def move(op: Any, b: Builder, x: Any, *args: Any) -> Any:
    return op(x, *args) if isinstance(x, torch.Tensor) else x.viewed(lambda at: op(at, *args))


for name in ["permute", "transpose", "t", "squeeze", "unsqueeze", "flip", "unfold", "diagonal"]:
    LOWERINGS[name] = partial(move, getattr(aten, name))


@lowers("expand")
def expand(b: Builder, x: Any, shape: Lengths, **_: Any) -> Tensor:
    check_lengths(shape)
    x = lift(b, x).padded(len(shape))
    wanted = [own if n == -1 or isinstance(own, Size) else n for n, own in zip(shape, x.shape)]
    growing = {at: n for at, n in enumerate(wanted) if isinstance(n, Size) and at not in x.axes}
    if growing:
        frame = Frame.of([x]).resized({at: Size(n.domains) for at, n in growing.items()})
        outer = tuple(sorted([*x.axes, *growing]))
        if len(outer) > 2:
            raise Unsupported("it makes a tensor with three axes that grow", FIX_THE_ROWS)
        frame = replace(frame, outer=outer)
        x = frame.tensor(frame.values(x))
    lengths = [n.factor if isinstance(n, Size) else n for n in wanted]
    return replace(x, positions=x.positions.expand(lengths))


@lowers("expand_as")
def expand_as(b: Builder, x: Any, other: Any) -> Any:
    if isinstance(x, torch.Tensor) and all(isinstance(n, int) for n in other.shape):
        return x.expand(other.shape)
    return expand(b, x, list(other.shape))


@lowers("repeat")
def repeat(b: Builder, x: Any, times: Lengths) -> Tensor:
    check_lengths(times)
    counts = [1 if isinstance(n, Size) else n for n in times]
    tiled = lift(b, x).viewed(lambda at: at.repeat(counts))
    if any(isinstance(n, Size) and own != 1 for n, own in zip(times, tiled.shape)):
        raise Unsupported("it repeats several rows for each node or edge", FIX_THE_ROWS)
    return expand(b, tiled, [n if isinstance(n, Size) else -1 for n in times])


@lowers("slice")
def slice_(
    b: Builder, x: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Any:
    if not start and step == 1 and end in (None, 2**63 - 1, x.size(dim)):
        return x
    if isinstance(x.size(dim), Size) or not all(isinstance(n, int | None) for n in (start, end)):
        raise Unsupported(SOME_OF_THE_ROWS, FIX_THE_ROWS)
    return move(aten.slice, b, x, dim, start, end, step)


@lowers("select")
def select(b: Builder, x: Any, dim: int, index: Any) -> Any:
    if isinstance(x.shape[dim], Size) or not isinstance(index, int):
        return index_select(b, x, dim, lift(b, index), wraps=True)
    return move(aten.select, b, x, dim, index)


@lowers("split_with_sizes")
def split(b: Builder, x: Tensor, sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    if not all(isinstance(size, int) for size in sizes):
        raise Unsupported(SOME_OF_THE_ROWS, FIX_THE_ROWS)
    return [slice_(b, x, dim, sum(sizes[:at]), sum(sizes[: at + 1])) for at in range(len(sizes))]


@lowers("cat")
def cat(b: Builder, operands: Sequence[Any], dim: int = 0) -> Tensor:
    tensors = promoted(b, [x for x in operands if 0 not in list(x.shape)])
    if len(tensors) == 1:
        return tensors[0]
    dim %= tensors[0].ndim
    if any(isinstance(x.size(dim), Size) for x in tensors):
        frames = [Frame.along(x, dim) for x in tensors]
        if len({frame.extents[dim] for frame in frames}) > 1:
            raise Unsupported("it joins rows that were flattened in different ways")
        parts = [part for frame, x in zip(frames, tensors) for part in frame.values(x)]
        size = Size(tuple(part.rows for part in parts), frames[0].extents[dim])
        return frames[0].resized({dim: size}).tensor(parts)
    lengths = [x.positions.shape[dim] for x in tensors]
    thin = [replace(x, positions=x.positions.narrow(dim, 0, 1)) for x in tensors]
    frame = Frame.of(thin, within=[dim]).moving(first=[dim])
    pieces = [frame.resized({dim: n}).values(x) for x, n in zip(tensors, lengths)]
    return frame.resized({dim: sum(lengths)}).tensor([b.concat(each) for each in zip(*pieces)])


@lowers("stack")
def stack(b: Builder, operands: Sequence[Any], dim: int = 0) -> Tensor:
    return cat(b, [move(aten.unsqueeze, b, x, dim) for x in operands], dim)


@lowers("slice_scatter")
def slice_scatter(
    b: Builder, x: Any, piece: Any, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Any:
    if list(piece.shape) == list(x.shape):
        return piece
    if isinstance(length := x.shape[dim], Size):
        raise Unsupported(SOME_OF_THE_ROWS, FIX_THE_ROWS)
    chosen = range(length)[start:end:step]
    if step == 1:
        before, after = (
            move(aten.slice, b, x, dim, *ends) if ends[0] < ends[1] else torch.empty(0)
            for ends in [(0, chosen.start), (chosen.stop, length)]
        )
        return cat(b, [before, piece, after], dim)
    order = torch.arange(length)
    order[list(chosen)] = torch.arange(len(chosen)) + length
    return index_select(b, cat(b, [x, piece], dim), dim, order)


@lowers("select_scatter")
def select_scatter(b: Builder, x: Any, piece: Any, dim: int, index: int) -> Any:
    piece = move(aten.unsqueeze, b, lift(b, piece), dim)
    if isinstance(size := x.shape[dim], Size):
        place = index if index >= 0 else apply(fn.ADD, b, size, index)
        # The row must exist.
        b.checks += select(b, x, dim, index).parts
        return where(b, apply(fn.EQUAL, b, places_along(b, x, dim), place), piece, x)
    return slice_scatter(b, x, piece, dim, index, index + 1 or None)


@lowers("full")
def full(b: Builder, shape: Lengths, number: Any, dtype: torch.dtype | None = None) -> Any:
    if isinstance(number, int | float):
        number = torch.tensor(number, dtype=dtype)
        if all(isinstance(n, int) for n in shape):
            return number.expand(shape)
    return expand(b, number, shape)


@lowers("full_like")
def full_like(b: Builder, x: Tensor, number: Any, **options: Any) -> Any:
    return full(b, x.shape, number, **options)


@lowers("empty")
def empty(b: Builder, shape: Lengths, **options: Any) -> Any:
    return full(b, shape, 0, **options)


@lowers("scalar_tensor")
def scalar_tensor(b: Builder, number: Any, **_: Any) -> Tensor:
    return lift(b, number)


@lowers("arange")
def arange(b: Builder, *bounds: Any, **_: Any) -> Tensor:
    start, end, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    rows = end.domains[0] if isinstance(end, Size) else None
    if rows is None or step != 1 or start != 0 or end != Size((rows.whole,)):
        if isinstance(start, int) and start > 0 and rows and end == add(b, Size((rows,)), start):
            return add(b, arange(b, Size((rows,))), start)
        raise Unsupported("it counts something other than all the rows of one set", FIX_THE_ROWS)
    return Tensor(b, (b.coordinate(rows, rows),), numbered(1), (0,))


@lowers("eye")
def eye(b: Builder, rows: Any, columns: Any = None, **_: Any) -> Tensor:
    down, across = (
        arange(b, n) if isinstance(n, Size) else torch.arange(n) for n in (rows, columns or rows)
    )
    return apply(fn.EQUAL, b, move(aten.unsqueeze, b, down, 1), across)


@lowers("sym_size")
def size(b: Builder, x: Tensor, dim: int) -> int | Size:
    return x.size(dim)


@lowers("sym_numel")
def numel(b: Builder, x: Tensor) -> Any:
    count = x.positions.numel()
    for axis in x.axes:
        count = mul(b, Size(x.size(axis).domains), count)  # type: ignore[union-attr]
    return count


@lowers("_local_scalar_dense item")
def item(b: Builder, x: Tensor) -> Tensor:
    return view(b, x, [])
