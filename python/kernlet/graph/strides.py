"""Finds the strides in a list of positions, so that no such list needs to be stored."""

from math import prod

import torch

# The length and the stride of each axis, slowest first.
Axes = tuple[tuple[int, int], ...]


def numbered(*shape: int) -> torch.Tensor:
    return torch.arange(prod(shape), dtype=torch.int32).view(shape)


def positions_of(axes: Axes, offset: int = 0) -> torch.Tensor:
    positions = torch.tensor([offset], dtype=torch.int32)
    for length, stride in axes:
        positions = (positions.unsqueeze(1) + numbered(length) * stride).flatten()
    return positions


def axes_of(positions: torch.Tensor) -> Axes | None:
    """The fewest axes that visit a list of positions from its first, if any do."""
    axes: Axes = ()
    while len(positions) > 1:
        steps = positions.diff()
        breaks = (steps != steps[0]).nonzero()
        length = int(breaks[0]) + 1 if len(breaks) else len(positions)
        if len(positions) % length or (positions.view(-1, length).diff() != steps[0]).any():
            return None
        axes, positions = ((length, int(steps[0])), *axes), positions[::length].contiguous()
    return axes


def length_of(axes: Axes) -> int:
    return prod(length for length, _ in axes)


def narrowed(x: torch.Tensor) -> torch.Tensor:
    """Cuts each axis along which nothing changes to one element."""
    for axis in sorted(range(x.dim()), key=x.stride):
        if x.shape[axis] > 1:
            first = x.narrow(axis, 0, 1)
            # The second element settles most cases without reading the rest.
            if x.stride(axis) == 0 or (is_same(x.narrow(axis, 1, 1), first) and is_same(x, first)):
                x = first
    return x


def is_same(x: torch.Tensor, y: torch.Tensor) -> bool:
    """Where `y` broadcasts to `x`. The two zeros differ."""
    if x.dtype == torch.float32:
        x, y = x.view(torch.int32), y.view(torch.int32)
    return bool((x == y).all())
