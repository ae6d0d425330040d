"""A graph of nearest neighbours, as one torch operator that the compiler knows."""

import torch


def nearest(points: torch.Tensor, k: int) -> torch.Tensor:
    """The k others nearest to each point, best first. Ties go to the lower index."""
    points = points.detach().contiguous()
    # The other mode multiplies matrices, which cancels far from the origin.
    distances = torch.cdist(points, points, compute_mode="donot_use_mm_for_euclid_dist")
    return distances.fill_diagonal_(-1).argsort(dim=1, stable=True)[:, 1 : k + 1]


@torch.library.custom_op("kernlet::knn_graph", mutates_args=())
def _knn_graph(x: torch.Tensor, k: int) -> torch.Tensor:
    sources = nearest(x, k)
    centres = torch.arange(len(x), device=x.device).repeat_interleave(sources.shape[1])
    return torch.stack([sources.flatten(), centres])


@_knn_graph.register_fake
def _(x: torch.Tensor, k: int) -> torch.Tensor:
    return x.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.long)


def knn_graph(x: torch.Tensor, k: int, batch: torch.Tensor | None = None) -> torch.Tensor:
    """An `edge_index` with an edge into each row of `x` from each of the `k` others nearest to it.

    With `k` points or fewer, it joins each to all the others. For training, `batch` gives each
    point's graph, as in PyG.
    """
    if k < 1 or x.dim() not in (1, 2):
        raise ValueError("knn_graph takes a (points, width) tensor and a k of at least 1")
    points = x.detach() if x.dim() == 2 else x.detach().unsqueeze(1)
    if batch is None or not batch.any():
        return _knn_graph(points, k)
    graphs = ((batch == graph).nonzero().flatten() for graph in batch.unique())
    return torch.cat([members[_knn_graph(points[members], k)] for members in graphs], dim=1)
