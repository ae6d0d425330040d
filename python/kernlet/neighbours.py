"""Edges between near points, as torch operators that the compiler knows."""

import torch
from torch import Tensor


def distances(x: Tensor, y: Tensor, skips_own: bool) -> Tensor:
    """From each of `y` to each of `x`. A point that is skipped is first, at -1."""
    # The other mode multiplies matrices, which cancels far from the origin.
    found = torch.cdist(y.contiguous(), x.contiguous(), compute_mode="donot_use_mm_for_euclid_dist")
    return found.fill_diagonal_(-1) if skips_own else found


@torch.library.custom_op("kernlet::nearest", mutates_args=())
def nearest(x: Tensor, y: Tensor, k: int, skips_own: bool) -> Tensor:
    """Into each of `y`, from the `k` of `x` nearest to it. Ties go to the lower index."""
    order = distances(x, y, skips_own).argsort(dim=1, stable=True)
    sources = order[:, skips_own : k + skips_own]
    centres = torch.arange(len(y), device=x.device).repeat_interleave(sources.shape[1])
    return torch.stack([sources.flatten(), centres])


@torch.library.custom_op("kernlet::within", mutates_args=())
def within(x: Tensor, y: Tensor, radius: float, most: int, skips_own: bool) -> Tensor:
    """Into each of `y`, from the first `most` of `x` that are nearer than the radius."""
    found = distances(x, y, skips_own)
    is_near = (found >= 0) & (found < radius)
    return (is_near & (is_near.cumsum(1) <= most)).nonzero().T.flip(0).contiguous()


def some_edges(x: Tensor, *_: object) -> Tensor:
    return x.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.long)


nearest.register_fake(some_edges)
within.register_fake(some_edges)


def as_points(x: Tensor) -> Tensor:
    return x.detach() if x.dim() == 2 else x.detach().unsqueeze(1)


def knn_graph(x: Tensor, k: int, batch: Tensor | None = None) -> Tensor:
    """An `edge_index` with an edge into each row of `x` from each of the `k` others nearest to it.

    With `k` points or fewer, it joins each to all the others. For training, `batch` gives each
    point's graph, as in PyG.
    """
    if k < 1 or x.dim() not in (1, 2):
        raise ValueError("knn_graph takes a (points, width) tensor and a k of at least 1")
    points = as_points(x)
    if batch is None or not batch.any():
        return nearest(points, points, k, True)
    graphs = ((batch == graph).nonzero().flatten() for graph in batch.unique())
    return torch.cat([own[nearest(points[own], points[own], k, True)] for own in graphs], dim=1)
