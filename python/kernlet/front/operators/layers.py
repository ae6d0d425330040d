"""Products, normalisation layers and dropout."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ..tensors import Frame, Tensor, aligned, promoted
from .elementwise import add, mul, rsqrt, sub
from .reductions import across_rows, mean, variance, within_rows
from .registry import lowers
from .shapes import aten, move


def times_weights(b: Builder, x: Tensor, weights: torch.Tensor) -> Tensor:
    """Of (..., inputs) and (inputs, outputs)."""
    last = x.ndim - 1
    frame = Frame.of([x], within=[last]).moving(last=[last])
    if frame.is_fixed and not frame.outer:
        frame = replace(frame, outer=tuple(range(last)))
    parts = [b.contract(part, weights) for part in frame.values(x)]
    return frame.resized({last: weights.shape[1]}).tensor(parts)


@lowers("matmul mm bmm mv dot")
def matmul(b: Builder, lhs: Any, rhs: Any) -> Tensor:
    if rhs.ndim == 1:
        return matmul(b, lhs, move(aten.unsqueeze, b, rhs, -1)).viewed(lambda at: at.squeeze(-1))
    if lhs.ndim == 1:
        return matmul(b, move(aten.unsqueeze, b, lhs, 0), rhs).viewed(lambda at: at.squeeze(-2))
    ndim = max(lhs.ndim, rhs.ndim)
    if (weights := one_matrix(rhs)) is not None:
        return times_weights(b, lhs, weights).padded(ndim)
    if (weights := one_matrix(lhs)) is not None:
        flipped = times_weights(b, move(aten.transpose, b, rhs, -1, -2), weights.T)
        return move(aten.transpose, b, flipped, -1, -2).padded(ndim)
    x, y = promoted(b, [move(aten.unsqueeze, b, lhs, -1), move(aten.unsqueeze, b, rhs, -3)])
    depth, columns = ndim - 1, ndim
    # The innermost axis is the one along which the right operand's elements adjoin.
    by_dots = y.strides()[depth] == 1 or y.size(columns) == 1
    frame = Frame.of([x, y]).moving(last=[columns, depth] if by_dots else [depth, columns])
    products = frame.tensor(
        [b.map(fn.MUL, *each) for each in zip(frame.values(x), frame.values(y))]
    )
    sums = within_rows(fn.ADD, frame, products, [depth])
    if depth in frame.outer:
        sums = across_rows(fn.ADD, replace(frame, shape=sums.shape), sums, [depth])
    return sums.viewed(lambda at: at.squeeze(depth))


def one_matrix(x: Any) -> torch.Tensor | None:
    """A constant that has no batch."""
    if isinstance(x, torch.Tensor) and x.is_floating_point() and x.shape[:-2].numel() == 1:
        return x.reshape(x.shape[-2:])
    return None


@lowers("linear")
def linear(b: Builder, x: Any, weight: Any, bias: Any = None) -> Any:
    product = matmul(b, x, move(aten.t, b, weight))
    return product if bias is None else add(b, product, bias)


@lowers("addmm baddbmm addmv")
def addmm(b: Builder, bias: Any, lhs: Any, rhs: Any, beta: float = 1, alpha: float = 1) -> Any:
    product = mul(b, matmul(b, lhs, rhs), alpha)
    return add(b, product, bias, beta) if beta else product


@lowers("dropout feature_dropout alpha_dropout feature_alpha_dropout")
def dropout(b: Builder, x: Any, chance: float, is_training: bool) -> Any:
    if is_training and chance > 0:
        raise Unsupported("it drops values even in eval mode", "Pass training=self.training")
    return x


def normalised(
    b: Builder, x: Tensor, dims: Sequence[int], epsilon: float, weight: Any, bias: Any
) -> Any:
    scale = rsqrt(b, add(b, variance(b, x, dims, 0, True), epsilon))
    normal = mul(b, sub(b, x, mean(b, x, dims, True)), scale)
    scaled = normal if weight is None else mul(b, normal, weight)
    return scaled if bias is None else add(b, scaled, bias)


def per_channel(b: Builder, x: Tensor, row: Any) -> Any:
    if row is None:
        return None
    return aligned(b, [row])[0].viewed(lambda at: at.view(-1, *[1] * (x.ndim - 2)))


@lowers("_native_batch_norm_legit")
def batch_norm_without_statistics(
    b: Builder, x: Tensor, weight: Any, bias: Any, *options: Any
) -> list[Any]:
    rows = [per_channel(b, x, each) for each in (weight, bias)]
    return [normalised(b, x, [0, *range(2, x.ndim)], options[-1], *rows)]


@lowers("layer_norm")
def layer_norm(
    b: Builder,
    x: Tensor,
    shape: Sequence[int],
    weight: Any = None,
    bias: Any = None,
    epsilon: float = 1e-5,
    *_: Any,
) -> Any:
    return normalised(b, x, range(x.ndim - len(shape), x.ndim), epsilon, weight, bias)
