"""Normalisation layers, dropout, and the loss that PyTorch does not break up well."""

from collections.abc import Sequence
from typing import Any

from ...errors import Unsupported
from ...graph.builder import Builder
from ..tensors import Tensor, aligned
from .elementwise import add, log_sigmoid, mul, rsqrt, sub
from .reductions import mean, total, variance
from .registry import lowers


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


@lowers("group_norm")
def group_norm(
    b: Builder,
    x: Tensor,
    groups: int,
    weight: Any = None,
    bias: Any = None,
    epsilon: float = 1e-5,
    *_: Any,
) -> Any:
    split = x.viewed(lambda at: at.unflatten(1, (groups, -1)))
    normal = normalised(b, split, range(2, split.ndim), epsilon, None, None)
    scaled = normal.viewed(lambda at: at.flatten(1, 2))
    scaled = scaled if weight is None else mul(b, scaled, per_channel(b, x, weight))
    return scaled if bias is None else add(b, scaled, per_channel(b, x, bias))


@lowers("binary_cross_entropy_with_logits")
def binary_cross_entropy(
    b: Builder, x: Any, target: Any, weight: Any = None, pos_weight: Any = None, reduction: int = 1
) -> Any:
    scale = 1 if pos_weight is None else add(b, mul(b, sub(b, pos_weight, 1), target), 1)
    loss = sub(b, mul(b, sub(b, 1, target), x), mul(b, log_sigmoid(b, x), scale))
    loss = loss if weight is None else mul(b, loss, weight)
    return mean(b, loss) if reduction == 1 else total(b, loss) if reduction else loss
