"""Gathers, scatters and masks: what moves rows between nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import torch

from ...builder import Builder, is_identity
from ...errors import CompileError
from ...ir import Domain, Kind, Value
from ...kernels import COMBINE, NEUTRAL
from ..tensors import Size, Tensor, lift, narrowed, numbered
from .elementwise import where
from .registry import LOWERINGS, lowers


@dataclass(frozen=True)
class Mask:
    """A tensor of bools that is used as an index."""

    tensor: Tensor


def single(x: Tensor) -> Value:
    if len(x.parts) > 1:
        raise CompileError("it indexes rows that were concatenated")
    return x.matrices()[0]


def constant_index(b: Builder, index: torch.Tensor, rows: Domain) -> Value:
    if rows.is_fixed:
        index = torch.where(index < 0, index + rows.most, index)
    if index.min() < 0:
        raise CompileError("it counts rows from the end, and their number is not fixed")
    return b.constant(index.reshape(-1, 1), Kind.INDEX)


def index_lists(b: Builder, index: Any, dim: int, rows: Domain) -> list[Value]:
    """For each part, the one index that a row has in all of its columns."""
    few = narrowed(index if isinstance(index, torch.Tensor) else index.by_rows(dim).columns)
    if few.numel() != few.shape[dim]:
        raise CompileError("its index differs from column to column")
    if isinstance(index, torch.Tensor):
        return [constant_index(b, few.flatten().expand(index.shape[dim]), rows)]
    return [b.indices(b.take(part, few.flatten())) for part in index.by_rows(dim).parts]


def selected(b: Builder, mask: Mask, x: Tensor) -> list[tuple[int, Value]]:
    """The parts of `x` of which the mask may keep rows, by number, with the positions of those."""
    if mask.tensor.ndim != 1:
        raise CompileError("its mask has more than one axis")
    flags = mask.tensor.by_rows(0)
    if flags.domains != x.domains:
        raise CompileError("its mask has other rows than the tensor")
    return [
        (at, b.select(part, "kept"))
        for at, part in enumerate(flags.matrices())
        if part.filling != 0
    ]


@lowers("index_select")
def index_select(b: Builder, x: Any, dim: int, index: Any) -> Tensor:
    x = lift(b, x)
    dim %= x.ndim
    if isinstance(index, torch.Tensor):
        is_rows = dim == x.axis or (x.axis is None and dim == 0 and x.ndim < 3)
        if not is_rows or index.dim() != 1:
            if dim == x.axis and not x.is_fixed:
                raise CompileError("its index has more than one axis")
            return x.viewed(lambda at: at[(*[slice(None)] * dim, index)])
    x = x.by_rows(dim)
    if isinstance(index, Mask):
        kept = selected(b, index, x) or [(0, b.select(b.fill(0, x.domains[0], 1), "kept"))]
        return x.holding([b.gather(x.matrices()[at], positions) for at, positions in kept])
    source = single(x)
    if isinstance(index, torch.Tensor):
        return x.holding([b.gather(source, constant_index(b, index, source.rows))])
    index = index.by_rows(0) if index.axis is None and index.ndim else index
    lists = [[b.indices(b.slice(m, at, 1)) for at in range(m.width)] for m in index.matrices()]
    parts = tuple(b.concat([b.gather(source, each) for each in part]) for part in lists)
    # The axes of the index come first in the matrix, and belong at `dim`.
    others, count = numbered(x.columns.shape).squeeze(dim).shape, index.ndim
    columns = numbered([*index.columns.shape, *others])
    columns = columns.movedim(tuple(range(count)), tuple(range(dim, dim + count)))
    return Tensor(b, parts, columns, None if index.axis is None else dim + index.axis)


def only_index(indices: Sequence[Any]) -> tuple[int, Any]:
    given = [(dim, index) for dim, index in enumerate(indices) if index is not None]
    if len(given) > 1:
        raise CompileError("it indexes several axes at once")
    [(dim, index)] = given
    if isinstance(index, torch.Tensor) and index.dtype == torch.bool:
        if index.dim() > 1:
            raise CompileError("its mask has more than one axis")
        index = index.nonzero().flatten()
    return dim, index


@lowers("index")
def index(b: Builder, x: Any, indices: Sequence[Any]) -> Any:
    dim, picks = only_index(indices)
    return index_select(b, x, dim, picks)


@lowers("embedding")
def embedding(b: Builder, table: Any, index: Any, *_: Any) -> Tensor:
    return index_select(b, table, 0, index)


@lowers("gather")
def gather(b: Builder, x: Any, dim: int, index: Any, **_: Any) -> Tensor:
    dim %= x.ndim
    if any(at != dim and own != x.shape[at] for at, own in enumerate(index.shape)):
        raise CompileError("its index is smaller than its input")
    x = lift(b, x).by_rows(dim)
    source = single(x)
    return x.holding([b.gather(source, each) for each in index_lists(b, index, dim, source.rows)])


def messages(
    b: Builder, source: Any, dim: int, lists: Sequence[Value], like: Tensor
) -> list[Value]:
    """For each list of indices, the rows that go to `like`."""
    x, domains = lift(b, source).padded(like.ndim), tuple(each.rows for each in lists)
    x = x.flat().over(domains, dim) if x.size(dim) == 1 else x.by_rows(dim)
    x = x if x.domains == domains else x.over(domains, dim)
    return replace(x, columns=x.columns.expand(like.columns.shape)).matrices()


def scattered(
    b: Builder, how: str, x: Any, dim: int, index: Any, source: Any, include_self: bool = True
) -> Any:
    """`index` has the axes of `source`, and `how` is a reducer or "put"."""
    if 0 in list(index.shape):
        return x
    target = lift(b, x).by_rows(dim)
    dim, old = dim % target.ndim, single(target)
    rows, lists = old.rows, index_lists(b, index, dim, old.rows)
    arrivals = list(zip(messages(b, source, dim, lists, target), lists))

    def count() -> Value:
        return reduce(partial(b.pair, "add"), (b.degrees(each, rows) for each in lists))

    if how == "put":
        for rows_in, each in arrivals:
            old = b.make("put", [rows_in, each, old], rows, old.width)
        return target.holding([old])
    if how in ("sum", "mean"):
        sums = [b.scatter("sum", rows_in, each, rows) for rows_in, each in arrivals]
        new = reduce(partial(b.pair, "add"), [*sums, old] if include_self else sums)
        if how == "mean":
            op = "add" if include_self else "max"
            new = b.pair("div", new, b.pair(op, count(), b.constant(1.0)))
    else:
        # What has a row for every target goes first, so that no row stays empty.
        full = [old] * include_self + [m for m, each in arrivals if is_identity(each, rows)]
        others = [arrival for arrival in arrivals if not is_identity(arrival[1], rows)]
        start = reduce(partial(b.pair, COMBINE[how]), full) if full else None
        if start is None and len(others) > 1:
            start = b.fill(NEUTRAL[how], rows, old.width)
        for rows_in, each in others:
            start = b.scatter(how, rows_in, each, rows, start)
        assert start is not None
        new = b.pair("mask", start, count()) if not full and len(others) > 1 else start
    if not include_self and old.filling != 0:
        new = b.pair("add", new, b.pair("mask", old, b.pair("equal", count(), b.constant(0.0))))
    return target.holding([new])


def check_shapes(index: Any, source: Any) -> None:
    def lengths(x: Any) -> list[int | None]:
        return [None if isinstance(length, Size) else length for length in x.shape]

    if hasattr(source, "shape") and lengths(index) != lengths(source):
        raise CompileError("its index is smaller than its source")


@lowers("scatter_reduce")
def scatter_reduce(
    b: Builder, x: Any, dim: int, index: Any, source: Any, reduce: str, include_self: bool = True
) -> Any:
    check_shapes(index, source)
    if reduce == "prod":
        raise CompileError("it reduces by a product")
    return scattered(b, reduce.removeprefix("a"), x, dim, index, source, include_self)


LOWERINGS["scatter_add"] = partial(scatter_reduce, reduce="sum")
LOWERINGS["scatter"] = partial(scatter_reduce, reduce="put")


def along(index: Any, dim: int, ndim: int) -> Any:
    """A list of indices, with `ndim` axes."""
    if index.ndim != 1:
        raise CompileError("its index has more than one axis")
    place = (*[None] * (dim % ndim), slice(None), *[None] * (ndim - 1 - dim % ndim))
    return index[place] if isinstance(index, torch.Tensor) else index.viewed(lambda at: at[place])


@lowers("index_add")
def index_add(b: Builder, x: Any, dim: int, index: Any, source: Any, alpha: float = 1) -> Any:
    scaled = LOWERINGS["mul"](b, source, alpha) if 0 not in list(index.shape) else source
    return scattered(b, "sum", x, dim, along(index, dim, x.ndim), scaled)


@lowers("index_reduce")
def index_reduce(
    b: Builder, x: Any, dim: int, index: Any, source: Any, *how: str, **own: bool
) -> Any:
    spread = LOWERINGS["expand_as"](b, along(index, dim, x.ndim), lift(b, source))
    return scatter_reduce(b, x, dim, spread, source, *how, **own)


@lowers("index_put")
def index_put(
    b: Builder, x: Any, indices: Sequence[Any], new: Any, accumulate: bool = False
) -> Any:
    dim, picks = only_index(indices)
    if (
        isinstance(picks, torch.Tensor)
        and isinstance(x, Tensor)
        and not x.is_fixed
        and dim != x.axis
    ):
        raise CompileError("it assigns to a list of columns; use a slice")
    if not isinstance(picks, Mask):
        return scattered(b, "sum" if accumulate else "put", x, dim, along(picks, dim, x.ndim), new)
    if accumulate:
        raise CompileError("it accumulates under a mask")
    if new.ndim == 0:
        trailing = [None] * (x.ndim - dim - picks.tensor.ndim)
        flags = picks.tensor.viewed(lambda at: at[(..., *trailing)])
        return where(b, flags, new, x)
    target = lift(b, x).by_rows(dim)
    parts, kept = target.matrices(), selected(b, picks, target)
    arriving = messages(b, new, dim, [positions for _, positions in kept], target) if kept else []
    for (at, positions), rows_in in zip(kept, arriving):
        old = parts[at]
        is_all = is_identity(positions, old.rows)
        parts[at] = (
            rows_in if is_all else b.make("put", [rows_in, positions, old], old.rows, old.width)
        )
    return target.holding(parts)
