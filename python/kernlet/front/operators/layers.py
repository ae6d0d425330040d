"""Products, normalisation layers, dropout and nearest neighbours."""

from collections.abc import Sequence
from math import prod
from typing import Any

import torch

from ...builder import Builder
from ...errors import CompileError
from ...ir import ONE, Domain, Kind, Value, fixed
from ..tensors import Tensor, last, lift, numbered
from .elementwise import add, mul, power, sub
from .reductions import reduced, variance
from .registry import lowers


def matrix_of(b: Builder, x: Any) -> Value:
    """A fixed tensor, with a row for each step along its first axis."""
    if isinstance(x, torch.Tensor):
        return b.constant(x.flatten(1))
    return x.by_rows(0).matrices()[0]


def row_of(b: Builder, x: Any) -> Value | None:
    if x is None or isinstance(x, torch.Tensor):
        return x if x is None else b.constant(x.flatten())
    return x.flat().matrices()[0]


def unsqueezed(b: Builder, x: Any, dim: int) -> Any:
    return x.unsqueeze(dim) if isinstance(x, torch.Tensor) else x.viewed(lambda t: t.unsqueeze(dim))


@lowers("matmul mm bmm mv dot")
def matmul(b: Builder, lhs: Any, rhs: Any) -> Tensor:
    if rhs.ndim == 1:
        return matmul(b, lhs, unsqueezed(b, rhs, -1)).viewed(lambda at: at.squeeze(-1))
    if lhs.ndim == 1:
        return matmul(b, unsqueezed(b, lhs, 0), rhs).viewed(lambda at: at.squeeze(-2))
    if rhs.ndim > 2 or not all(isinstance(length, int) for length in rhs.shape):
        return reduced("sum", b, mul(b, unsqueezed(b, lhs, -1), unsqueezed(b, rhs, -3)), -2)
    x = lift(b, lhs)
    x = last(x.by_rows(0) if x.axis is None and x.ndim == 2 else x, [x.ndim - 1])
    parts = [b.linear(matrix, matrix_of(b, rhs), None) for matrix in x.matrices()]
    return x.holding(parts, [*x.columns.shape[:-1], rhs.shape[1]])


@lowers("linear")
def linear(b: Builder, x: Any, weight: Any, bias: Any = None) -> Any:
    weights = weight.t() if isinstance(weight, torch.Tensor) else weight.viewed(torch.t)
    return matmul(b, x, weights) if bias is None else add(b, matmul(b, x, weights), bias)


@lowers("addmm")
def addmm(b: Builder, bias: Any, lhs: Any, rhs: Any, beta: float = 1, alpha: float = 1) -> Any:
    return add(b, mul(b, matmul(b, lhs, rhs), alpha), bias, beta)


@lowers("dropout feature_dropout alpha_dropout")
def dropout(b: Builder, x: Tensor, chance: float, is_training: bool) -> Tensor:
    if is_training and chance > 0:
        raise CompileError("it drops values even in eval mode; pass training=self.training")
    return x


def per_channel(x: Tensor, row: torch.Tensor | None, default: float) -> Any:
    return default if row is None else row.double().view(-1, *[1] * (x.ndim - 2))


@lowers("_native_batch_norm_legit")
def batch_norm_without_statistics(
    b: Builder, x: Tensor, weight: Any, bias: Any, *options: Any
) -> list[Any]:
    dims, epsilon = [0, *range(2, x.ndim)], options[-1]
    scale = power(b, add(b, variance(b, x, dims, 0, True), epsilon), -0.5)
    normal = mul(b, sub(b, x, reduced("mean", b, x, dims, True)), scale)
    return [add(b, mul(b, normal, per_channel(x, weight, 1)), per_channel(x, bias, 0))]


@lowers("layer_norm")
def layer_norm(
    b: Builder,
    x: Tensor,
    shape: Sequence[int],
    weight: Any = None,
    bias: Any = None,
    epsilon: float = 1e-5,
    *_: Any,
) -> Tensor:
    x = last(x, range(x.ndim - len(shape), x.ndim))
    rows, width = [row_of(b, weight), row_of(b, bias)], x.columns.numel()
    fold = width // prod(shape)
    return x.holding(
        [b.folded("layer_norm", m, rows, fold, width, epsilon=epsilon) for m in x.matrices()]
    )


@lowers("knn_graph")
def knn_graph(b: Builder, x: Tensor, k: int) -> Tensor | torch.Tensor:
    points, *others = x.by_rows(0).matrices()
    nodes, most = points.rows, min(k, points.rows.most - 1)
    if others or nodes in b.selections:
        raise CompileError("its points are not all the nodes or all the edges")
    if nodes.is_fixed:
        each, edges = fixed(most), fixed(nodes.most * most)
    else:
        each = b.once((nodes, k), Domain("neighbours", most, fewer_than=nodes))
        edges = b.once(each, Domain("knn_edges", nodes.most * most, factors=(nodes, each)))
    if nodes is ONE:
        return torch.empty(2, 0, dtype=torch.long)
    ends = [b.make("knn", [points], edges, 1, Kind.INDEX, k=each), b.count_up(edges, each)]
    return Tensor(b, (b.concat([b.floats(end) for end in ends]),), numbered([2, 1]), 1)
