"""Gathers, scatters and masks: what moves rows between nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import prod
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder, filling, is_identity
from ...graph.domains import Domain, Pairs, Selection
from ...graph.ops import Value
from ...graph.strides import axes_of, narrowed, numbered
from ..tensors import Frame, Size, Tensor, aligned, lift, promoted, to_float
from .elementwise import add, apply, div, mul, truth, where
from .reductions import places_along, reduced, total
from .registry import LOWERINGS, lowers

REDUCERS = {"sum": fn.ADD, "mean": fn.ADD, "prod": fn.MUL, "amax": fn.MAX, "amin": fn.MIN}


@dataclass(frozen=True)
class Mask:
    """A tensor of bools that is used as an index."""

    tensor: Tensor


def checked(b: Builder, index: Value, rows: Domain) -> Value:
    if isinstance(rows, Selection):
        raise Unsupported(
            "it indexes rows that a mask has chosen",
            "Index first, or use where in place of the mask",
        )
    return b.index(index, rows)


def wrapped(b: Builder, index: Any, size: int | Size) -> Any:
    """With a negative index counted from the end."""
    if isinstance(index, torch.Tensor) and isinstance(size, int):
        return torch.where(index < 0, index + size, index)
    if all(part.type.low >= 0 for part in lift(b, index).parts):
        return index
    return where(b, apply(fn.LESS, b, index, 0), apply(fn.ADD, b, index, size), index)


def selected(b: Builder, mask: Mask, frame: Frame) -> list[tuple[int, Value]]:
    """The parts of which the mask may keep rows, by number, with the places of those rows."""
    if mask.tensor.ndim != 1:
        raise Unsupported("its mask has more than one axis", "Use where or masked_fill")
    flags = Frame.along(mask.tensor, 0).values(mask.tensor)
    if tuple(part.rows for part in flags) != frame.domains or flags[0].width > 1:
        raise Unsupported("its mask has other rows than the tensor")
    return [(at, b.select(part, "kept")) for at, part in enumerate(flags) if filling(part) != 0]


def with_rows(frame: Frame, parts: Sequence[Value]) -> Tensor:
    """The frame has one axis of rows, which become those of the parts."""
    rows = tuple(part.rows for part in parts)
    size = rows[0].most if len(rows) == 1 and rows[0].is_fixed else Size(rows)
    return frame.resized({frame.outer[0]: size}).tensor(parts)


@lowers("index_select")
def index_select(b: Builder, x: Any, dim: int, index: Any, wraps: bool = False) -> Tensor:
    x = lift(b, x)
    dim %= x.ndim
    if isinstance(index, Mask):
        frame = Frame.along(x, dim)
        parts, none = frame.values(x), b.constant(0, frame.domains[0])
        kept = selected(b, index, frame) or [(0, b.select(none, "kept"))]
        return with_rows(frame, [b.gather(parts[at], places) for at, places in kept])
    index = wrapped(b, index, x.size(dim)) if wraps else index
    if isinstance(index, torch.Tensor) and dim not in x.axes:
        counts_rows = dim in x.row_axes() or (not x.axes and dim == 0 and x.ndim < 3)
        if not counts_rows or axes_of(index.flatten().int()) is not None:
            return x.viewed(lambda at: at[(*[slice(None)] * dim, index)])
    index = lift(b, index)
    if x.axes and dim not in x.axes:
        flat = index.viewed(lambda at: at.flatten()[(..., *[None] * (x.ndim - 1 - dim))])
        picked = take_along(b, x, dim, flat)
        return picked.viewed(
            lambda at: at.unflatten(dim, index.shape or [1]).squeeze([dim] * (not index.ndim))
        )  # type: ignore[arg-type]
    own = Frame.along(x, dim)
    if own.extents[dim] > 1:
        raise Unsupported("it indexes rows that were flattened with their columns")
    source, lists = own.value(x), Frame.along(index, *(index.axes or range(index.ndim)))
    parts = [
        b.concat(
            [
                b.gather(source, checked(b, b.slice(part, at, 1), source.rows))
                for at in range(part.width)
            ]
        )
        for part in lists.values(index)
    ]
    shape = (*x.shape[:dim], *index.shape, *x.shape[dim + 1 :])
    frame = Frame(b, shape, tuple(dim + axis for axis in lists.outer), tuple(range(len(shape))))
    return frame.moving(first=range(dim, dim + index.ndim)).tensor(parts)


def take_along(b: Builder, x: Tensor, dim: int, index: Any) -> Tensor:
    """Each element picks its own place along a fixed axis. The other axes broadcast."""
    x, index = aligned(b, [x, index])
    length, count = x.positions.shape[dim], index.positions.shape[dim]
    thin = [replace(each, positions=each.positions.narrow(dim, 0, 1)) for each in (x, index)]
    frame = Frame.of(thin, within=[dim]).moving(last=[dim])
    results = frame.resized({dim: count})
    starts = numbered(prod(results.extents)) // count * length
    parts = []
    for part, places in zip(frame.resized({dim: length}).values(x), results.values(index)):
        places = b.index(places, b.counted(b.constant(length), "columns"))
        parts.append(b.pick(part, b.map(fn.ADD, places, b.like(places, starts))))
    return results.tensor(parts)


def joined(b: Builder, x: Any, indices: Sequence[Any]) -> tuple[Any, int, Any]:
    """One index along one axis that does the work of all, with the tensor that it is for."""
    given = [(dim, index) for dim, index in enumerate(indices) if index is not None]
    dim, index = given[0]
    if len(given) == 1 and isinstance(index, torch.Tensor) and index.dtype == torch.bool:
        return joined(b, x, [*indices[:dim], *index.nonzero(as_tuple=True)])
    while (
        len(given) == 1
        and not dim
        and isinstance(index, Mask)
        and index.tensor.ndim > 1
        and index.tensor.size(0) == 1
    ):
        index = Mask(index.tensor.viewed(lambda at: at.squeeze(0)))
        x = lift(b, x).viewed(lambda at: at.squeeze(dim))
    if len(given) == 1:
        return x, dim, index if isinstance(index, Mask) else wrapped(b, index, x.shape[dim])
    sizes = [x.shape[at] for at, _ in given]
    if given[-1][0] - dim >= len(given) or any(isinstance(each, Mask) for _, each in given):
        raise Unsupported(
            "it indexes axes that lie apart, or by several masks", "Index one at a time"
        )
    if not all(isinstance(size, int) for size in sizes):
        raise Unsupported(
            "it indexes several axes, of which one grows", "Use gather along one axis"
        )
    flat: Any = 0
    for (_, each), size in zip(given, sizes):
        each = wrapped(b, each, size)
        if isinstance(each, torch.Tensor) and not isinstance(flat, Tensor):
            flat = flat * size + each
            continue
        within = b.counted(b.constant(size), "columns")
        flat = add(b, mul(b, flat, size), lift(b, each).each_part(partial(b.index, into=within)))
    return lift(b, x).viewed(lambda at: at.flatten(dim, given[-1][0])), dim, flat


@lowers("index _unsafe_index")
def index(b: Builder, x: Any, indices: Sequence[Any]) -> Any:
    return index_select(b, *joined(b, x, indices))


@lowers("embedding")
def embedding(b: Builder, table: Any, index: Any, *_: Any) -> Tensor:
    return index_select(b, table, 0, index)


def as_list(b: Builder, index: Any, dim: int) -> Tensor | None:
    """The one index that each step along `dim` has in all of its columns, if it has one."""
    x = lift(b, index)
    if set(x.axes) - {dim}:
        return None
    few = narrowed(x.positions.movedim(dim, 0))
    if few.numel() > len(few):
        return None
    return x.viewed(lambda at: at[tuple(slice(None) if n == dim else 0 for n in range(x.ndim))])


@lowers("gather")
def gather(b: Builder, x: Any, dim: int, index: Any, **_: Any) -> Tensor:
    dim, x = dim % x.ndim, lift(b, x)
    for axis, length in enumerate(index.shape):
        if axis != dim and length != x.size(axis):
            x = LOWERINGS["slice"](b, x, axis, 0, length)
    if (listed := as_list(b, index, dim)) is not None and (not x.axes or x.axes == (dim,)):
        return index_select(b, x, dim, listed)
    if isinstance(x.size(dim), int):
        return take_along(b, x, dim, index)
    # Each column has its own row.
    own, lists = Frame.along(x, dim), Frame.along(lift(b, index), dim)
    source, each = own.value(x), range(prod(own.extents))
    pieces = [
        [
            b.gather(b.slice(source, at, 1), checked(b, b.slice(part, at, 1), source.rows))
            for at in each
        ]
        for part in lists.values(index)
    ]
    return lists.tensor([b.concat(columns) for columns in pieces])


def scattered(
    b: Builder, how: str, x: Any, dim: int, index: Any, source: Any, include_self: bool = True
) -> Any:
    """`index` is a list, and `how` is one of REDUCERS, or "put"."""
    if 0 in list(index.shape):
        return x
    target, source = promoted(b, [x, source])
    dim, index = dim % target.ndim, lift(b, index)
    if how == "prod" and not target.is_float:
        raise Unsupported("it multiplies a list of integers", "Convert them with float()")
    if target.axes and dim not in target.axes:
        spread = index.viewed(lambda at: at[(..., *[None] * (target.ndim - 1 - dim))])
        return scattered_within_rows(b, how, target, dim, spread, source, include_self)
    frame = Frame.along(target, dim)
    old = frame.value(target)
    rows, lists = old.rows, [checked(b, x, old.rows) for x in Frame.along(index, 0).values(index)]
    arrivals = list(zip(frame.resized({dim: index.size(0)}).values(source), lists))
    if how == "put":
        for arriving, each in arrivals:
            old = put(b, old, arriving, each)
        return frame.tensor([old])

    def fold(reducer: fn.Function, terms: list[tuple[Value, Value]], start: Value | None) -> Value:
        # What has a row for every target goes first, and so starts the others' loops.
        for each, where_to in sorted(terms, key=lambda term: not is_identity(term[1], rows)):
            start = b.scatter(reducer, each, where_to, rows, start)
        assert start is not None
        return start

    # As floats, where they are exact, the counts need no conversion.
    one = 1.0 if target.is_float and sum(each.rows.most for each in lists) < 1 << 24 else 1
    counts = fold(fn.ADD, [(b.constant(one, each.rows), each) for each in lists], None)
    new = frame.tensor([fold(REDUCERS[how], arrivals, old if include_self else None)])
    terms = frame.resized({at: 1 for at in range(target.ndim) if at != dim}).tensor([counts])
    if how == "mean":
        divisor = add(b, terms, 1) if include_self else apply(fn.MAX, b, terms, 1)
        new = div(b, new, divisor, None if new.is_float else "floor")
    is_full = include_self or any(is_identity(each, rows) for each in lists)
    if is_full or (REDUCERS[how] is fn.ADD and filling(old) == 0):
        return new
    return where(b, truth(b, terms), new, target)


def put(b: Builder, old: Value, arriving: Value, index: Value) -> Value:
    """Of the rows that name one place, the last stays."""
    rows, own = old.rows, arriving.rows
    if is_identity(index, rows):
        return arriving
    counts = b.scatter(fn.ADD, b.constant(1, own), index, rows)
    is_last: Value = b.constant(1, own)
    if not (isinstance(own, Selection) and index is b.coordinate(own, own.parent)):
        numbers = b.coordinate(own.whole, own.whole)
        for parent in reversed([*selections_of(own)]):
            numbers = b.gather(numbers, b.coordinate(parent, parent.parent))
        latest = b.scatter(fn.MAX, numbers, index, rows)
        is_last = b.map(fn.EQUAL, numbers, b.gather(latest, index))
    new = b.scatter(fn.ADD, b.map(fn.WHERE, is_last, arriving, 0), index, rows)
    if not new.type.is_float:
        new = b.check(new, arriving.type.union(b.constant(0).type))
    return b.map(fn.WHERE, b.map(fn.UNEQUAL, counts, 0), new, old)


def selections_of(rows: Domain) -> list[Selection]:
    return [rows, *selections_of(rows.parent)] if isinstance(rows, Selection) else []


def scattered_within_rows(
    b: Builder, how: str, x: Tensor, dim: int, index: Any, source: Any, include_self: bool = True
) -> Any:
    """Along a fixed axis, with an index for each element: each is compared with every place."""
    x, index, source = aligned(b, [x, index, source])
    length = x.size(dim)
    if isinstance(length, Size):
        raise Unsupported("its index differs from column to column", "Scatter one column at a time")
    within = b.counted(b.constant(length), "columns")
    index = index.viewed(lambda at: at.unsqueeze(dim))
    own = Frame.of([index])
    index = own.tensor([b.index(part, within) for part in own.values(index)])
    source = source.viewed(lambda at: at.unsqueeze(dim))
    wide = x.viewed(lambda at: at.unsqueeze(dim + 1))
    hits = apply(fn.EQUAL, b, index, places_along(b, wide, dim))
    terms = total(b, hits, dim + 1)
    if how == "put":
        order = places_along(b, hits, dim + 1)
        latest = reduced(fn.MAX, b, where(b, hits, order, 0), dim + 1, True)
        hits, include_self = apply(fn.AND, b, hits, apply(fn.EQUAL, b, order, latest)), False
    reducer = REDUCERS.get(how, fn.ADD)
    ends = reduce(type(source.parts[0].type).union, (part.type for part in source.parts))
    low, high = (-torch.inf, torch.inf) if source.is_float else (ends.low, ends.high)
    nothing = {fn.ADD: 0, fn.MUL: 1, fn.MAX: low, fn.MIN: high}[reducer]
    new = reduced(reducer, b, where(b, hits, source, nothing), dim + 1)
    if include_self:
        new = apply(reducer, b, new, x)
    if how == "mean":
        divisor = apply(fn.MAX, b, add(b, terms, int(include_self)), 1)
        new = div(b, new, divisor, None if new.is_float else "floor")
    return where(b, truth(b, terms), new, x)


@lowers("scatter_reduce")
def scatter_reduce(
    b: Builder, x: Any, dim: int, index: Any, source: Any, reduce: str, include_self: bool = True
) -> Any:
    if 0 in list(index.shape):
        return x
    dim, lengths = dim % x.ndim, list(index.shape)
    if any(at != dim and n != x.shape[at] for at, n in enumerate(lengths)):
        raise Unsupported("its index is smaller than its target", "Expand the index")
    for axis, length in enumerate(lengths if hasattr(source, "shape") else []):
        if isinstance(length, int) and length != source.shape[axis]:
            source = LOWERINGS["slice"](b, lift(b, source), axis, 0, length)
    if (listed := as_list(b, index, dim)) is not None:
        return scattered(b, reduce, x, dim, listed, source, include_self)
    target, source = promoted(b, [x, source])
    return scattered_within_rows(b, reduce, target, dim, index, source, include_self)


LOWERINGS["scatter_add"] = partial(scatter_reduce, reduce="sum")


@lowers("scatter")
def scatter(b: Builder, x: Any, dim: int, index: Any, source: Any, reduce: str = "put") -> Any:
    how = {"add": "sum", "multiply": "prod"}.get(reduce, reduce)
    return scatter_reduce(b, x, dim, index, source, how)


@lowers("index_add")
def index_add(b: Builder, x: Any, dim: int, index: Any, source: Any, alpha: float = 1) -> Any:
    return (
        x if 0 in list(index.shape) else scattered(b, "sum", x, dim, index, mul(b, source, alpha))
    )


@lowers("index_reduce")
def index_reduce(
    b: Builder, x: Any, dim: int, index: Any, source: Any, how: str, include_self: bool = True
) -> Any:
    return scattered(b, how, x, dim, index, source, include_self)


def put_pairs(b: Builder, x: Tensor, indices: Sequence[Any], new: Any, accumulate: bool) -> Tensor:
    """Into a matrix whose two axes both grow, as an adjacency's do."""
    frame, lists = Frame.along(x, 0, 1), Frame.along(indices[0], 0)
    old = frame.value(x)
    assert isinstance(rows := old.rows, Pairs)
    first, second = (
        b.index(lists.value(each), own) for each, own in zip(indices, (rows.first, rows.second))
    )
    starts = b.map(fn.MUL, first, b.repeat(b.count(rows.second), first.rows))
    index = b.index(b.map(fn.ADD, starts, second), rows)
    source = Frame(b, (lists.shape[0], *x.shape[2:]), (0,), tuple(range(x.ndim - 1))).value(
        to_float(b, new) if x.is_float else new
    )
    return frame.tensor(
        [b.scatter(fn.ADD, source, index, rows, old) if accumulate else put(b, old, source, index)]
    )


@lowers("index_put _unsafe_index_put")
def index_put(
    b: Builder, x: Any, indices: Sequence[Any], new: Any, accumulate: bool = False
) -> Any:
    if len(indices) == 2 and getattr(x, "axes", ()) == (0, 1) and None not in indices:
        return put_pairs(b, x, indices, new, accumulate)
    if (
        len(indices) == 3
        and indices[0] is None
        and getattr(x, "axes", ()) == (1, 2)
        and x.size(0) == 1
    ):
        return put_pairs(b, x.viewed(lambda at: at[0]), indices[1:], new, accumulate).padded(x.ndim)
    flat, dim, picks = joined(b, x, indices)
    if not isinstance(picks, Mask):
        if picks.ndim != 1:
            shape = [*flat.shape[:dim], *picks.shape, *flat.shape[dim + 1 :]]
            ends, new = (dim, dim + picks.ndim - 1), LOWERINGS["expand"](b, new, shape)
            new = new.viewed(lambda at: at.flatten(*ends) if picks.ndim else at.unsqueeze(dim))
            picks = lift(b, picks).viewed(torch.flatten)
        result = scattered(b, "sum" if accumulate else "put", flat, dim, picks, new)
        return result if flat is x else LOWERINGS["view"](b, lift(b, result), list(x.shape))
    if flat is not x:
        return lift(b, index_put(b, flat, [picks], new, accumulate)).padded(x.ndim)
    if new.ndim <= x.ndim - dim - picks.tensor.ndim:
        trailing = [None] * (x.ndim - dim - picks.tensor.ndim)
        flags = picks.tensor.viewed(lambda at: at[(..., *trailing)])
        return where(b, flags, add(b, x, new) if accumulate else new, x)
    target, new = promoted(b, [x, new])
    frame = Frame.along(target, dim)
    parts, kept = frame.values(target), selected(b, picks, frame)
    chosen = frame.resized({dim: Size(tuple(places.rows for _, places in kept))})
    for (at, places), arriving in zip(kept, chosen.values(new) if kept else []):
        if accumulate:
            parts[at] = b.scatter(fn.ADD, arriving, places, parts[at].rows, parts[at])
        else:
            parts[at] = put(b, parts[at], arriving, places)
    return frame.tensor(parts)
