"""Reductions over features, and over all rows."""

from collections.abc import Sequence
from functools import partial, reduce
from math import inf, prod
from typing import Any

import torch

from ...builder import Builder
from ...errors import CompileError
from ...ir import ONE, Value
from ...kernels import COMBINE
from ..tensors import Size, Tensor, last, lift, numbered
from .elementwise import apply, div, mul, pair, power, sub
from .registry import LOWERINGS, lowers

Dims = int | Sequence[int] | None
# So many heads are combined as slices, which needs no transposed copy.
MOST_SLICES = 8


def axes(x: Tensor, dims: Dims) -> list[int]:
    listed = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return sorted({dim % x.ndim for dim in listed}) if x.ndim else []


def count(b: Builder, x: Tensor, dims: Sequence[int]) -> Any:
    return reduce(
        lambda n, m: n * m if type(n) is type(m) is int else mul(b, n, m), map(x.size, dims), 1
    )


def within_rows(how: str, b: Builder, part: Value, groups: torch.Tensor) -> Value:
    """Each row of `groups` names the columns that make one result."""
    results, members = groups.shape
    if members == 1:
        return b.take(part, groups.flatten())
    if results > 1 and members <= MOST_SLICES and (groups.diff(dim=0) == 1).all():
        slices = [b.take(part, columns) for columns in groups.T]
        total = reduce(partial(b.pair, COMBINE.get(how, "add")), slices)
        return b.pair("div", total, b.constant(members)) if how == "mean" else total
    return b.make(
        "reduce_features", [b.take(part, groups.flatten())], part.rows, results, reduce=how
    )


def across_rows(how: str, b: Builder, parts: Sequence[Value]) -> Value:
    def pool(part: Value) -> Value:
        if part.rows is ONE:
            return part
        # Among several parts one may be empty, and `accumulate` starts from the neutral element.
        op = "accumulate" if len(parts) > 1 and how != "sum" else "pool"
        return b.make(op, [part], ONE, part.width, reduce=how)

    return reduce(lambda lhs, rhs: b.pair(COMBINE[how], lhs, rhs), map(pool, parts))


def reduced(
    how: str, b: Builder, x: Tensor, dim: Dims = None, keepdim: bool = False, **_: Any
) -> Tensor:
    dims = axes(x, dim)
    if how == "mean" and x.axis in dims and len(x.parts) > 1:
        return div(b, reduced("sum", b, x, dims, keepdim), count(b, x, dims))
    shape = [1 if at in dims else length for at, length in enumerate(x.columns.shape)]
    groups = x.columns.movedim(tuple(dims), tuple(range(-len(dims), 0))).reshape(prod(shape), -1)
    parts = [within_rows(how, b, part, groups) for part in x.parts]
    if x.axis in dims:
        kept = Tensor(b, (across_rows(how, b, parts),), numbered(shape))
    else:
        kept = x.holding(parts, shape)
    return kept if keepdim else kept.viewed(lambda at: at.squeeze(tuple(dims)))


for name, how in {"sum": "sum", "mean": "mean", "amax": "max", "amin": "min"}.items():
    LOWERINGS[name] = partial(reduced, how)


@lowers("any")
def any_(b: Builder, x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    return reduced("max", b, pair("not_equal", b, x, 0), dim, keepdim)


def winner(
    how: str, b: Builder, x: Tensor, dim: int | None = None, keepdim: bool = False
) -> Tensor:
    """The position of the first least or greatest element."""
    if dim is None:
        x, dim = x.viewed(torch.flatten), 0
    size, best = x.size(dim), reduced(how, b, x, dim, True)
    if isinstance(size, Size):
        places = LOWERINGS["arange"](b, size)
    else:
        places = lift(b, torch.arange(size))
    places = places.viewed(lambda at: at[(..., *[None] * (x.ndim - 1 - dim % x.ndim))])
    loses = pair("less", b, *((x, best) if how == "max" else (best, x)))
    return reduced("min", b, pair("max", b, places, mul(b, loses, float(1 << 24))), dim, keepdim)


def extreme(how: str, b: Builder, x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    if dim is None:
        return reduced(how, b, x)
    if not isinstance(dim, int):
        return pair(how, b, x, dim)
    return reduced(how, b, x, dim, keepdim), partial(winner, how, b, x, dim, keepdim)


for how in ["min", "max"]:
    LOWERINGS[how], LOWERINGS[f"arg{how}"] = partial(extreme, how), partial(winner, how)


@lowers("var")
def variance(
    b: Builder, x: Tensor, dim: Any = None, correction: Any = None, keepdim: bool = False
) -> Tensor:
    if isinstance(dim, bool):
        dim, correction = None, dim
    centred = sub(b, x, reduced("mean", b, x, dim, True))
    free = sub(b, count(b, x, axes(x, dim)), 1.0 if correction is None else float(correction))
    return div(b, reduced("sum", b, mul(b, centred, centred), dim, keepdim), free)


@lowers("std")
def deviation(b: Builder, *args: Any, **options: Any) -> Tensor:
    return power(b, variance(b, *args, **options), 0.5)


@lowers("linalg_vector_norm")
def norm(
    b: Builder, x: Tensor, order: float = 2, dim: Dims = None, keepdim: bool = False, **_: Any
) -> Tensor:
    if order == 0:
        raise CompileError("its order is 0")
    sizes = x if order == 2 else apply("unary", "abs", b, x)
    if abs(order) == inf:
        return reduced("max" if order > 0 else "min", b, sizes, dim, keepdim)
    return power(b, reduced("sum", b, power(b, sizes, order), dim, keepdim), 1 / order)


def normalised(op: str, b: Builder, x: Tensor, dim: int, *_: Any) -> Tensor:
    dim %= x.ndim
    if dim != x.axis:
        moved = last(x, [dim])
        width = moved.columns.numel()
        fold = width // moved.columns.shape[-1]
        parts = [b.folded(op, matrix, [], fold, width) for matrix in moved.matrices()]
        return moved.holding(parts).viewed(lambda at: at.movedim(-1, dim))
    shifted = sub(b, x, reduced("max", b, x, dim, True))
    powers = apply("unary", "exp", b, shifted)
    total = reduced("sum", b, powers, dim, True)
    if op == "softmax":
        return div(b, powers, total)
    return sub(b, shifted, apply("unary", "log", b, total))


for name in ["softmax", "log_softmax"]:
    lowers(f"{name} _{name}")(partial(normalised, name))
