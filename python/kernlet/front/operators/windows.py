"""Convolutions, poolings and padding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf, prod
from typing import Any

import torch
import torch.nn.functional as F

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import fixed
from ...graph.strides import narrowed, numbered
from ...graph.windows import Patch, Sweep
from ..tensors import FIX_THE_ROWS, Frame, Size, Tensor, to_float
from .elementwise import add, mul
from .layers import per_channel
from .products import contracted, matmul
from .reductions import mean, reduced, total
from .registry import LOWERINGS, lowers
from .shapes import aten, cat, full, move, slice_

Ints = Sequence[int]


def per_axis(setting: int | Ints, axes: int) -> list[int]:
    listed = [setting] if isinstance(setting, int) else list(setting)
    return listed * (axes // len(listed))


def lengths_of(x: Tensor, axes: int) -> list[int]:
    found = [n for n in x.shape[x.ndim - axes :] if isinstance(n, int)]
    if len(found) < axes:
        raise Unsupported("its window slides over rows whose number is not fixed", FIX_THE_ROWS)
    return found


def patches(b: Builder, x: Tensor, sweeps: dict[int, Sweep], fill: float) -> Tensor:
    """Each of those axes counts the window's places, and gets a new last one for its taps."""
    if not sweeps:
        return x
    outer = x.row_axes()
    if not set(sweeps) & set(outer) or any(
        at not in outer for at, each in sweeps.items() if each.length > 1
    ):
        # The channels go last.
        outer = [0] * (0 < min(sweeps) - 1) + list(sweeps)
    outer += [at for at in sweeps if at not in outer]
    is_plain = all(each.taps == 1 and not each.is_padded for each in sweeps.values())
    if x.axes or is_plain or prod(each.length for each in sweeps.values()) == 1:
        return unfolded(b, x, sweeps, fill)
    frame = replace(Frame.of([x]), outer=tuple(outer))
    source, extents = frame.value(x), frame.extents
    every = tuple(sweeps.get(at) or Sweep(*[x.positions.shape[at]] * 2) for at in outer)
    is_padded = any(each.is_padded for each in every)
    beyond = torch.tensor([[fill]]).to(source.type.dtype) if is_padded else None
    rows, taps = fixed(prod(each.results for each in every)), prod(each.taps for each in every)
    patch = b.make(Patch, rows, taps * source.width, source, every, beyond)
    inner = [at for at in frame.order if at not in outer]
    order = [*outer, *(x.ndim + [*sweeps].index(at) for at in outer if at in sweeps), *inner]
    shape = [*(each.results for each in every), *(sweeps[at].taps for at in outer if at in sweeps)]
    positions = numbered(*shape, *(extents[at] for at in inner))
    return Tensor(b, (patch,), positions.permute([*map(order.index, range(len(order)))]))


def unfolded(b: Builder, x: Tensor, sweeps: dict[int, Sweep], fill: float) -> Tensor:
    """The same within each row."""
    for dim, sweep in sweeps.items():
        filler = float(fill) if x.is_float else int(fill)
        left, right = (
            full(b, [*x.shape[:dim], n, *x.shape[dim + 1 :]], filler) if n > 0 else torch.empty(0)
            for n in (sweep.before, sweep.after)
        )
        x = cat(b, [left, x, right], dim) if sweep.is_padded else x
        x = slice_(b, x, dim, max(-sweep.before, 0), None)
        x = move(aten.unfold, b, x, dim, (sweep.taps - 1) * sweep.dilation + 1, sweep.stride)
        x = slice_(b, slice_(b, x, dim, 0, sweep.results), x.ndim - 1, 0, None, sweep.dilation)
    return x


def sliding(
    x: Tensor, taps: Ints, stride: Any, padding: Any, dilation: Any, rounds_up: bool = False
) -> dict[int, Sweep]:
    """Over the last axes."""
    axes, sweeps = len(taps), {}
    steps, gaps = per_axis(stride or taps, axes), per_axis(dilation, axes)
    for at, length in enumerate(lengths_of(x, axes)):
        span, step = (taps[at] - 1) * gaps[at], steps[at]
        if isinstance(padding, str):
            both = span * (padding == "same")
        else:
            both = 2 * per_axis(padding, axes)[at]
        results = (length + both - span - 1 + (step - 1) * rounds_up) // step + 1
        results -= rounds_up and (results - 1) * step >= length + both // 2
        sweeps[x.ndim - axes + at] = Sweep(length, results, taps[at], step, gaps[at], both // 2)
    return sweeps


@lowers("conv1d conv2d conv3d")
def convolve(
    b: Builder,
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    x, axes = to_float(b, x), weight.ndim - 2
    if x.ndim == axes + 1:
        batched = convolve(b, x.padded(x.ndim + 1), weight, bias, stride, padding, dilation, groups)
        return move(aten.squeeze, b, batched, 0)
    seen = patches(b, x, sliding(x, weight.shape[2:], stride, padding, dilation), 0)
    # Both become (batch, groups, outputs, inputs, places..., taps...).
    seen = seen.viewed(lambda at: at.unflatten(1, (groups, 1, -1)))
    shape = [1, groups, weight.shape[0] // groups, weight.shape[1], *[1] * axes, *weight.shape[2:]]
    sums = contracted(
        b, seen, move(aten.reshape, b, weight, shape), [3, *range(4 + axes, 4 + 2 * axes)]
    )
    sums = sums.viewed(lambda at: at[(..., *[0] * axes)].flatten(1, 3))
    return sums if bias is None else add(b, sums, per_channel(b, sums, bias))


@lowers("conv_transpose1d conv_transpose2d conv_transpose3d")
def convolve_transposed(
    b: Builder,
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Any:
    """Each place of the input makes a whole stride of the result, so no zeros are multiplied."""
    axes, stored = weight.ndim - 2, None
    steps, cuts, extras, gaps = (
        per_axis(each, axes) for each in (stride, padding, output_padding, dilation)
    )
    lengths, taps = lengths_of(x, axes), list(weight.shape[2:])
    if isinstance(weight, Tensor):
        # Their numbers from 1 stand in for weights that are not constant, with a 0 before them.
        stored = cat(b, [torch.zeros(1), weight.viewed(torch.flatten)])
        weight = numbered(*weight.positions.shape) + 1
    weight = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1).unsqueeze(1)
    for at, (step, gap) in enumerate(zip(steps, gaps)):
        span = (taps[at] - 1) * gap + extras[at] + 1
        spread = weight.new_zeros(
            *weight.shape[: 3 + at], -(-span // step) * step, *weight.shape[4 + at :]
        )
        spread.index_copy_(3 + at, torch.arange(taps[at]) * gap, weight)
        weight = spread.unflatten(3 + at, (-1, step)).flip(3 + at).movedim(4 + at, 2).flatten(1, 2)
    is_batched, margins = x.ndim > axes + 1, [n - 1 for n in weight.shape[3:]]
    # The phases come before the channels, as they do in the result's rows.
    order = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 2)
    kernel = stored.viewed(lambda at: at[order]) if stored else order
    found = convolve(b, x.padded(axes + 2), kernel, None, 1, margins, 1, groups)

    def interleaved(at: torch.Tensor) -> torch.Tensor:
        at = at.unflatten(1, (groups, *steps, -1)).movedim(2 + axes, 2).flatten(1, 2)
        for axis, step in enumerate(steps):
            at = at.movedim(2, 2 + axes).flatten(1 + axes, 2 + axes)
            whole = (lengths[axis] - 1) * step + (taps[axis] - 1) * gaps[axis] + 1 + extras[axis]
            at = at.narrow(1 + axes, cuts[axis], whole - 2 * cuts[axis])
        return at

    found = found.viewed(interleaved)
    found = found if bias is None else add(b, found, per_channel(b, found, bias))
    return found if is_batched else move(aten.squeeze, b, found, 0)


@lowers("convolution")
def convolution(
    b: Builder,
    x: Any,
    weight: Any,
    bias: Any,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    is_transposed: bool,
    output_padding: Ints,
    groups: int,
) -> Any:
    if is_transposed:
        return convolve_transposed(
            b, x, weight, bias, stride, padding, output_padding, groups, dilation
        )
    return convolve(b, x, weight, bias, stride, padding, dilation, groups)


def max_pool(
    axes: int,
    b: Builder,
    x: Tensor,
    taps: Any,
    stride: Any = (),
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Tensor:
    sweeps = sliding(x, per_axis(taps, axes), stride, padding, dilation, ceil_mode)
    return reduced(
        fn.MAX, b, patches(b, to_float(b, x), sweeps, -inf), range(x.ndim, x.ndim + axes)
    )


def average_pool(
    axes: int,
    b: Builder,
    x: Tensor,
    taps: Any,
    stride: Any = (),
    padding: Any = 0,
    ceil_mode: bool = False,
    *more: Any,
) -> Tensor:
    sweeps = sliding(x, per_axis(taps, axes), stride, padding, 1, ceil_mode)
    # PyTorch itself shows what it divides each sum by.
    ones = torch.ones(1, 1, *lengths_of(x, axes))
    shares = getattr(aten, f"avg_pool{axes}d")(
        ones, per_axis(taps, axes), stride, padding, ceil_mode, *more
    )
    terms = torch.ones(())
    for sweep in sweeps.values():
        starts = torch.arange(sweep.results) * sweep.stride - sweep.before
        terms = terms.unsqueeze(-1) * (
            (starts + sweep.taps).clamp(max=sweep.length) - starts.clamp(min=0)
        )
    sums = total(b, patches(b, x, sweeps, 0), range(x.ndim, x.ndim + axes))
    return mul(b, sums, narrowed(1 / (terms / shares[0, 0]).round()))


def adaptive_pool(is_mean: bool, axes: int, b: Builder, x: Tensor, sizes: Any) -> Any:
    pool = mean if is_mean else partial(reduced, fn.MAX)
    wanted, first = per_axis(sizes, axes), x.ndim - axes
    if prod(wanted) == 1:
        x = pool(b, x, range(first, x.ndim), True)
    for dim, (length, count) in enumerate(zip(lengths_of(x, axes), wanted), first):
        if length % count == 0:
            sweep = Sweep(length, count, length // count, length // count)
            x = pool(b, patches(b, x, {dim: sweep}, 0), -1)
        else:
            ends = ((at * length // count, -(-(at + 1) * length // count)) for at in range(count))
            x = cat(b, [pool(b, slice_(b, x, dim, *each), dim, True) for each in ends], dim)
    return x if is_mean else [x]


for axes in (1, 2, 3):
    LOWERINGS[f"max_pool{axes}d"] = partial(max_pool, axes)
    LOWERINGS[f"avg_pool{axes}d"] = partial(average_pool, axes)
    LOWERINGS[f"adaptive_avg_pool{axes}d"] = partial(adaptive_pool, True, axes)
    LOWERINGS[f"adaptive_max_pool{axes}d"] = partial(adaptive_pool, False, axes)


@lowers("constant_pad_nd")
def pad(b: Builder, x: Tensor, widths: Ints, number: float = 0) -> Any:
    sweeps = {}
    for dim, before, after in zip(range(x.ndim - 1, -1, -1), widths[::2], widths[1::2]):
        if isinstance(length := x.size(dim), Size) and (before or after):
            raise Unsupported("it pads rows whose number is not fixed", FIX_THE_ROWS)
        if isinstance(length, int) and (before or after):
            sweeps[dim] = Sweep(length, length + before + after, before=before)
    is_small = x.positions.numel() <= 64 and not set(sweeps) & set(x.row_axes())
    padded = (unfolded if is_small else patches)(b, x, dict(sorted(sweeps.items())), number)
    return padded.viewed(lambda at: at.flatten(x.ndim - 1))


@lowers("im2col")
def columns(
    b: Builder, x: Tensor, taps: Ints, dilation: Ints, padding: Ints, stride: Ints
) -> Tensor:
    seen = patches(b, x, sliding(x, taps, stride, padding, dilation), 0)
    return seen.viewed(lambda at: at.flatten(-4, -3).movedim(-3, -1).flatten(-4, -2))


@lowers("upsample_nearest1d upsample_nearest2d")
def repeated(b: Builder, x: Tensor, size: Any, factors: Any) -> Tensor:
    return x.viewed(lambda at: F.interpolate(at.double(), size, factors).int())


@lowers("upsample_linear1d upsample_bilinear2d")
def interpolated(b: Builder, x: Tensor, size: Any, align_corners: bool, factors: Any) -> Tensor:
    for at, length in enumerate(lengths_of(x, x.ndim - 2)):
        settings = (each and each[at] for each in (size, factors))
        shares = F.interpolate(torch.eye(length)[None], *settings, "linear", align_corners)[0]  # type: ignore[call-arg,misc]
        x = move(
            aten.transpose, b, matmul(b, move(aten.transpose, b, x, 2 + at, -1), shares), 2 + at, -1
        )
    return x
