"""Reductions within rows and over them, and what is built from those."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from math import inf, prod
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import INT32, NATURAL, ONE, Pairs, Type, fixed
from ...graph.ops import Status, Value
from ..tensors import Frame, Size, Tensor, lift, members_of, to_float
from .elementwise import apply, converted, div, isnan, mul, power, sub, truth, where
from .registry import LOWERINGS, lowers

Dims = int | Sequence[int] | None
# A longer sum of floats goes over rows, where it carries its rounding error.
MOST_PLAIN_TERMS = 256


def axes(x: Tensor, dims: Dims) -> list[int]:
    listed = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return sorted({dim % x.ndim for dim in listed}) if x.ndim else []


def count(b: Builder, x: Tensor, dims: Sequence[int]) -> Any:
    return reduce(
        lambda n, m: n * m if type(n) is type(m) is int else mul(b, n, m), map(x.size, dims), 1
    )


def within_rows(reducer: fn.Function, frame: Frame, x: Any, dims: Sequence[int]) -> Tensor:
    """Reduces what a row has of those axes."""
    long = [axis for axis in frame.order if frame.extents[axis] > 1]
    places = [at for at, axis in enumerate(long) if axis in dims]
    if places and places[-1] - places[0] >= len(places):
        return within_rows(reducer, frame.moving(last=dims), x, dims)
    terms = prod(frame.extents[axis] for axis in dims)
    inner = prod(frame.extents[axis] for axis in long[max(places, default=0) + 1 :])
    parts = [frame.b.reduce(reducer, part, terms, inner) for part in frame.values(x)]
    lengths: dict[int, Any] = {axis: frame.shape[axis] for axis in dims}
    for axis, n in lengths.items():
        lengths[axis] = Size(n.domains) if isinstance(n, Size) else n if axis in frame.outer else 1
    return frame.resized(lengths).tensor(parts)


def across_rows(reducer: fn.Function, frame: Frame, x: Tensor, dims: Sequence[int]) -> Tensor:
    b, kept = frame.b, tuple(axis for axis in frame.outer if axis not in dims)
    after = replace(frame.resized(dict.fromkeys(dims, 1)), outer=kept)
    [rows] = after.domains
    if frame.is_fixed:
        frame = replace(frame, outer=(*kept, *(axis for axis in frame.outer if axis in dims)))
    elif reducer in (fn.MAX, fn.MIN):
        # PyTorch has no answer for the greatest of nothing.
        [terms] = lift(b, count(b, x, dims)).parts
        b.checks.append(b.check(terms, Type(1, NATURAL.high**2), Status.OUT_OF_DOMAIN))
    total: Value | None = None
    for part in frame.values(x):
        if frame.is_fixed or rows is ONE:
            index = b.coordinate(part.rows, rows, fixed(part.rows.most // rows.most))
        else:
            assert isinstance(part.rows, Pairs)
            index = members_of(b, part.rows)[frame.outer.index(kept[0])]
        total = b.scatter(reducer, part, index, rows, total)
    assert total is not None
    return after.tensor([total])


def reduced(
    reducer: fn.Function,
    b: Builder,
    x: Any,
    dim: Dims = None,
    keepdim: bool = False,
    dtype: torch.dtype | None = None,
) -> Tensor:
    x = converted(b, x, dtype) if dtype else lift(b, x)
    dims, frame = axes(x, dim), Frame.of([x])
    if reducer is fn.MUL and not x.is_float:
        raise Unsupported("it multiplies a list of integers", "Convert them with float()")
    terms = prod(frame.extents[axis] for axis in dims)
    if reducer is fn.ADD and frame.is_fixed and terms > MOST_PLAIN_TERMS and x.is_float:
        frame = replace(frame, outer=(*frame.outer, *(at for at in dims if at not in frame.outer)))
    x = within_rows(reducer, frame, x, dims)
    if over := [axis for axis in dims if axis in frame.outer]:
        x = across_rows(reducer, replace(frame, shape=x.shape), x, over)
    return x if keepdim else x.viewed(lambda at: at.squeeze(tuple(dims)))


total = partial(reduced, fn.ADD)
LOWERINGS.update(sum=total, prod=partial(reduced, fn.MUL))
LOWERINGS.update(amax=partial(reduced, fn.MAX), amin=partial(reduced, fn.MIN))


@lowers("mean")
def mean(b: Builder, x: Tensor, dim: Dims = None, keepdim: bool = False, **options: Any) -> Tensor:
    return div(b, total(b, to_float(b, x), dim, keepdim, **options), count(b, x, axes(x, dim)))


@lowers("any")
def any_(b: Builder, x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    return truth(b, total(b, truth(b, x), dim, keepdim))


def places_along(b: Builder, x: Tensor, dim: int) -> Tensor:
    """0, 1, 2 and so on along that axis, to broadcast with `x`."""
    size = x.size(dim)
    places = LOWERINGS["arange"](b, size) if isinstance(size, Size) else lift(b, torch.arange(size))
    return places.viewed(lambda at: at[(..., *[None] * (x.ndim - 1 - dim % x.ndim))])


def winner(
    reducer: fn.Function, b: Builder, x: Tensor, dim: int | None = None, keepdim: bool = False
) -> Tensor:
    """The place of the first least or greatest element, or of the first NaN."""
    if dim is None or not x.ndim:
        found = winner(reducer, b, x.viewed(torch.flatten), 0)
        return found.padded(x.ndim) if keepdim else found
    wins = apply(fn.OR, b, apply(fn.EQUAL, b, x, reduced(reducer, b, x, dim, True)), isnan(b, x))
    places = places_along(b, x, dim)
    last = min(max(part.type.high for part in places.parts), INT32.high)
    return reduced(fn.MIN, b, where(b, wins, places, last), dim, keepdim)


def extreme(
    reducer: fn.Function, b: Builder, x: Tensor, dim: Any = None, keepdim: bool = False
) -> Any:
    if dim is None:
        return reduced(reducer, b, x)
    if not isinstance(dim, int):
        return apply(reducer, b, x, dim)
    return reduced(reducer, b, x, dim, keepdim), partial(winner, reducer, b, x, dim, keepdim)


for reducer in [fn.MIN, fn.MAX]:
    LOWERINGS[reducer.name] = partial(extreme, reducer)
    LOWERINGS[f"arg{reducer.name}"] = partial(winner, reducer)


@lowers("var")
def variance(
    b: Builder, x: Tensor, dim: Any = None, correction: Any = None, keepdim: bool = False
) -> Tensor:
    if isinstance(dim, bool):
        dim, correction = None, dim
    centred = sub(b, x, mean(b, x, dim, True))
    free = sub(b, count(b, x, axes(x, dim)), 1 if correction is None else correction)
    return div(b, total(b, mul(b, centred, centred), dim, keepdim), apply(fn.RELU, b, free))


@lowers("std")
def deviation(b: Builder, *args: Any, **options: Any) -> Tensor:
    return apply(fn.SQRT, b, variance(b, *args, **options))


@lowers("linalg_vector_norm")
def norm(
    b: Builder, x: Tensor, order: float = 2, dim: Dims = None, keepdim: bool = False, **_: Any
) -> Tensor:
    if order == 0:
        return total(b, truth(b, x), dim, keepdim)
    sizes = x if order == 2 else apply(fn.ABS, b, x)
    if abs(order) == inf:
        return reduced(fn.MAX if order > 0 else fn.MIN, b, sizes, dim, keepdim)
    return power(b, total(b, power(b, sizes, order), dim, keepdim), 1 / order)


def shifted_powers(b: Builder, x: Tensor, dim: int) -> tuple[Tensor, Tensor, Tensor]:
    """`x` less its greatest, the exponentials of that, and their sum."""
    # Over no rows there is nothing to normalise, so this maximum refuses nothing.
    checks = len(b.checks)
    shifted = sub(b, x, reduced(fn.MAX, b, x, dim, True).each_part(b.stopped))
    del b.checks[checks:]
    powers = apply(fn.EXP, b, shifted)
    return shifted, powers, total(b, powers, dim, True)


@lowers("softmax _softmax")
def softmax(b: Builder, x: Tensor, dim: int, *_: Any) -> Tensor:
    _shifted, powers, sums = shifted_powers(b, x, dim)
    return div(b, powers, sums)


@lowers("log_softmax _log_softmax")
def log_softmax(b: Builder, x: Tensor, dim: int, *_: Any) -> Tensor:
    shifted, _powers, sums = shifted_powers(b, x, dim)
    return sub(b, shifted, apply(fn.LOG, b, sums))
