"""What puts things in order, or picks the best few: sorts, medians and nearest neighbours."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import INT32, NATURAL, ONE, Domain, Type, fixed, pairs
from ...graph.ops import Best, Status, Value
from ..tensors import Frame, Size, Tensor, lift, scalar
from .elementwise import add, isnan, where
from .indexing import gather, index_select
from .reductions import any_, winner
from .registry import lowers
from .shapes import aten, move


def members(b: Builder, first: Domain, second: Domain) -> tuple[Value, Value]:
    """For each pair, its member of either."""
    rows = pairs(first, second)
    return b.coordinate(rows, first, second), b.coordinate(rows, second)


def whole(rows: Domain) -> Domain:
    if rows.whole is not rows:
        raise Unsupported("its rows were chosen by a mask", "Use where in place of the mask")
    return rows


def as_keys(b: Builder, x: Value, is_descending: bool) -> Value:
    keys = (
        b.map(fn.ORDER, x) if x.type.is_float else b.check(x, Type(1 - INT32.high, INT32.high - 1))
    )
    return b.map(fn.NEG, keys) if is_descending else keys


def size_of(rows: Domain) -> int | Size:
    return rows.most if rows.is_fixed else Size((rows,))


def listed(b: Builder, best: Value, kept: Domain) -> Value:
    """A row for each of the first places of each row."""
    own, places = members(b, best.rows, kept)
    return b.pick(b.gather(best, own), places)


def best_places(b: Builder, x: Tensor, dim: int, kept: Domain, is_descending: bool) -> Tensor:
    """Along that axis, of as many elements as `kept` has rows. Ties go to the first."""
    dim %= x.ndim
    others = [at for at in x.axes or range(x.ndim) if at != dim]
    if dim in x.axes or not x.axes:
        frame = Frame.along(x, *others, dim)
        lanes = Frame(b, frame.resized({dim: 1}).shape, tuple(others), frame.order).domains[0]
        [among], keys = Frame(b, (x.size(dim),), (0,), (0,)).domains, frame.value(x)
        if frame.extents[dim] > 1:
            raise Unsupported("it sorts rows that were flattened with their columns")
        lists = [b.slice(keys, at, 1) for at in range(keys.width)]
    else:
        frame = Frame.along(x, *others).moving(last=[dim])
        among, keys = fixed(x.positions.shape[dim]), frame.value(x)
        lanes = whole(keys.rows)
        own, places = members(b, lanes, among)
        starts = range(0, keys.width, among.most)
        lists = [b.pick(b.gather(b.slice(keys, at, among.most), own), places) for at in starts]
    if kept is not whole(among):
        spare = b.map(fn.SUB, b.count(among), b.count(kept))
        b.checks += [b.check(spare, NATURAL, Status.OUT_OF_DOMAIN)] * kept.is_fixed
    index = members(b, lanes, among)[0]
    found = [
        b.make(Best, lanes, kept.most, as_keys(b, each, is_descending), index, among, False)
        for each in lists
    ]
    if not kept.is_fixed:
        return frame.resized({dim: size_of(kept)}).tensor(
            [b.concat([listed(b, each, kept) for each in found])]
        )
    return (
        replace(frame.resized({dim: kept.most}), outer=tuple(others))
        .moving(last=[dim])
        .tensor([b.concat(found)])
    )


def ranked(b: Builder, x: Tensor, dim: int, kept: int | Size, is_descending: bool) -> list[Any]:
    """The values, and their places."""
    if isinstance(kept, Size) and (len(kept.domains) > 1 or kept.factor > 1):
        raise Unsupported("it sorts rows that were concatenated or flattened")
    places = best_places(
        b, x, dim, kept.domains[0] if isinstance(kept, Size) else fixed(kept), is_descending
    )
    return [partial(gather, b, x, dim, places), places]


@lowers("topk")
def top_k(b: Builder, x: Tensor, k: Any, dim: int = -1, largest: bool = True, *_: Any) -> list[Any]:
    if isinstance(k, Tensor):
        k = size_of(b.counted(b.check(Frame.along(k).value(k), NATURAL), "best"))
    return ranked(b, x, dim, k, largest)


@lowers("best")
def best(b: Builder, x: Tensor, ratio: float) -> Tensor:
    count = Frame.along(own := lift(b, x.size(0))).value(own)
    if ratio >= 1:
        kept = b.map(fn.MIN, count, int(ratio))
    else:
        share = b.map(fn.MUL, b.map(fn.TO_FLOAT, count), ratio)
        below = b.map(fn.TRUNCATE, share)
        kept = b.map(fn.ADD, below, b.map(fn.LESS, b.map(fn.TO_FLOAT, below), share))
        least, most = (
            ceil(ratio * torch.tensor(float(n))) for n in (count.type.low, count.type.high)
        )
        kept = b.map(fn.MIN, b.map(fn.MAX, kept, least), most)
    return best_places(b, x, 0, b.counted(kept, "best"), True)


@lowers("sort")
def sort(b: Builder, x: Tensor, dim: int = -1, descending: bool = False, **_: Any) -> list[Any]:
    return ranked(b, x, dim, x.size(dim), descending)


@lowers("argsort")
def argsort(b: Builder, x: Tensor, dim: int = -1, descending: bool = False, **_: Any) -> Tensor:
    return sort(b, x, dim, descending)[1]


@lowers("kthvalue")
def kth(b: Builder, x: Tensor, k: Any, dim: int = -1, keepdim: bool = False) -> list[Any]:
    order = best_places(b, x, dim, fixed(k), False)
    return at_places(b, x, dim, move(aten.narrow, b, order, dim, k - 1, 1), keepdim)


def at_places(b: Builder, x: Tensor, dim: int, places: Tensor, keepdim: bool) -> list[Any]:
    both = [gather(b, x, dim, places), places]
    return both if keepdim else [move(aten.squeeze, b, each, dim) for each in both]


@lowers("median")
def median(b: Builder, x: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The lower of two in the middle, or the first NaN."""
    if dim is None:
        return median(b, x.viewed(torch.flatten), 0)[0]
    dim %= x.ndim
    count = Frame.along(own := lift(b, x.size(dim))).value(own)
    middle = scalar(b, b.map(fn.SHIFT_RIGHT, b.map(fn.RELU, b.map(fn.SUB, count, 1)), 1))
    order = best_places(
        b,
        x,
        dim,
        fixed(middle.parts[0].type.high + 1)
        if own.known() is not None
        else Frame(b, (x.size(dim),), (0,), (0,)).domains[0],
        False,
    )
    known = middle.known()
    places = move(
        aten.unsqueeze, b, index_select(b, order, dim, middle if known is None else known), dim
    )
    if x.is_float:
        is_nan = isnan(b, x)
        places = where(
            b, any_(b, is_nan, dim, True), winner(fn.MAX, b, add(b, is_nan, 0), dim, True), places
        )
    return at_places(b, x, dim, places, keepdim)


def squared_distances(b: Builder, points: Value, centres: Value) -> Value:
    """For each centre, to each point."""
    own, other = members(b, whole(centres.rows), whole(points.rows))
    offsets = b.map(fn.SUB, b.gather(points, other), b.gather(centres, own))
    return b.reduce(fn.ADD, b.map(fn.MUL, offsets, offsets), points.width)


def as_edges(b: Builder, sources: Value, targets: Value) -> Tensor:
    return Frame(b, (2, size_of(sources.rows)), (1,), (0, 1)).tensor([b.concat([sources, targets])])


@lowers("nearest")
def nearest(b: Builder, x: Any, y: Any, k: int, skips_own: bool) -> Tensor | torch.Tensor:
    points, centres = (Frame.along(each, 0).value(each) for each in (lift(b, x), lift(b, y)))
    if points.rows.most <= skips_own:
        return torch.empty(2, 0, dtype=torch.long)
    # The bits of floats that are not negative are in their order, with NaN last.
    keys = b.map(fn.AND, b.map(fn.BITS, squared_distances(b, points, centres)), INT32.high - 1)
    others = b.map(fn.RELU, b.map(fn.SUB, b.count(points.rows), int(skips_own)))
    each = b.counted(b.map(fn.MIN, others, k), "neighbours")
    index = members(b, centres.rows, points.rows)[0]
    best = b.make(Best, centres.rows, each.most, keys, index, points.rows, skips_own)
    return as_edges(b, listed(b, best, each), members(b, centres.rows, each)[0])


@lowers("within")
def within(b: Builder, x: Any, y: Any, radius: float, most: int, skips_own: bool) -> Tensor:
    points, centres = (Frame.along(each, 0).value(each) for each in (lift(b, x), lift(b, y)))
    own, other = members(b, centres.rows, points.rows)
    is_near = b.map(fn.LESS, squared_distances(b, points, centres), radius * radius)
    is_near = b.map(fn.AND, is_near, b.map(fn.UNEQUAL, own, other)) if skips_own else is_near
    if most < points.rows.most - skips_own:
        # A centre with too many keeps the first.
        numbers = b.map(fn.WHERE, is_near, other, points.rows.most)
        first = b.make(Best, centres.rows, most, numbers, own, points.rows, False)
        last = b.gather(b.reduce(fn.MAX, first, most), own)
        is_near = b.map(fn.AND, is_near, b.map(fn.AT_MOST, other, last))
    kept = b.select(is_near, "near")
    return as_edges(b, b.gather(other, kept), b.gather(own, kept))


@lowers("nonzero")
def nonzero(b: Builder, x: Tensor) -> Tensor:
    frame = Frame.along(x, *range(x.ndim))
    if any(n > 1 for n in frame.extents) or x.ndim > 2:
        raise Unsupported("it has rows and columns, or three axes", "Use where or masked_fill")
    flags = frame.value(x)
    kept = b.select(b.map(fn.UNEQUAL, flags, 0), "kept")
    sets = [Frame(b, (n,), (0,), (0,)).domains[0] for n in x.shape]
    places = members(b, *sets) if x.ndim == 2 else members(b, whole(sets[0]), ONE)[:1]
    columns = b.concat([b.gather(each, kept) for each in places])
    return Frame(b, (size_of(kept.rows), x.ndim), (0,), (0, 1)).tensor([columns])
