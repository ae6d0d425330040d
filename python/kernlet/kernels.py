"""The calls that generated code may make: how each is written in C and Rust, and what it computes.

In a template, `{x}` is an operand as a matrix, `{x:list}` as a plain array, and `{x:rows}` and
`{x:width}` are its lengths. `{op:KL_OP_}` is a constant of an enum, with its prefix.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .neighbours import nearest


@dataclass(frozen=True)
class Kernel:
    # In the order of a value's arguments. A * marks those of which each row needs all rows.
    signature: str
    c: str
    rust: str
    # Takes the operands, `out` and the attributes by name. It returns the results, or writes them.
    evaluate: Callable[..., Any]
    # Whether an operand may be `out` itself.
    works_in_place: bool = False

    @property
    def operands(self) -> list[str]:
        return self.signature.replace("*", "").split()

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.evaluate).parameters)

    def reads_whole(self, position: int) -> bool:
        return self.signature.split()[position].endswith("*")


KERNELS: dict[str, Kernel] = {}
Function = Callable[..., Any]


def kernel(
    signature: str, c: str, rust: str, works_in_place: bool = False
) -> Callable[[Function], Function]:
    def register(evaluate: Function) -> Function:
        KERNELS[evaluate.__name__] = Kernel(signature, c, rust, evaluate, works_in_place)
        return evaluate

    return register


PAIRWISE: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": torch.add,
    "sub": torch.sub,
    "mul": torch.mul,
    "div": torch.div,
    "min": torch.minimum,
    "max": torch.maximum,
    "equal": torch.eq,
    "not_equal": torch.ne,
    "less": torch.lt,
    "at_most": torch.le,
    "mask": lambda x, condition: torch.where(condition != 0, x, 0),
}
REDUCERS: dict[str, Callable[..., Tensor]] = {
    "sum": torch.sum,
    "mean": torch.mean,
    "min": torch.amin,
    "max": torch.amax,
}
# What a reduction starts from, and the pairwise function that continues it.
NEUTRAL = {"sum": 0.0, "min": math.inf, "max": -math.inf}
COMBINE = {"sum": "add", "min": "min", "max": "max"}


@kernel(
    "x weights* bias*",
    "linear_f32({loops}, {x}, {weights:list}, {bias:list}, {relu}, {out})",
    "linear({loops}, {x}, {weights:list}, {bias:list?}, {relu:Relu}, {out})",
)
def linear(x: Tensor, weights: Tensor, bias: Tensor | None, relu: bool, out: Tensor) -> Tensor:
    y = x @ weights if bias is None else x @ weights + bias
    return y.relu() if relu else y


def pairwise(lhs: Tensor, rhs: Tensor, op: str, out: Tensor) -> Tensor:
    return PAIRWISE[op](lhs, rhs)


for name, prefix, family in [
    ("binary", "KL_OP_", "Arithmetic"),
    ("extremum", "KL_REDUCE_", "Extremum"),
    ("logic", "KL_", "Logic"),
]:
    KERNELS[name] = Kernel(
        "lhs rhs",
        f"{name}_f32({{loops}}, {{op:{prefix}}}, {{lhs}}, {{rhs}}, {{out}})",
        f"{name}({{loops}}, {{op:{family}}}, {{lhs:?}}, {{rhs:?}}, {{out}})",
        pairwise,
        works_in_place=True,
    )


@kernel(
    "x",
    "activate_f32({loops}, {function:KL_}, {parameters:1}, {x}, {out})",
    "activate({loops}, {function:Activation}{parameters}, {x:?}, {out})",
    works_in_place=True,
)
def activate(x: Tensor, function: str, parameters: tuple[float, ...], out: Tensor) -> Tensor:
    if function == "gelu_tanh":
        return F.gelu(x, approximate="tanh")
    return getattr(F, function)(x, *parameters)


@kernel(
    "x",
    "unary_f32({loops}, {function:KL_}, {parameters:2}, {x}, {out})",
    "unary({loops}, {function:Unary}{parameters}, {x:?}, {out})",
    works_in_place=True,
)
def unary(x: Tensor, function: str, parameters: tuple[float, ...], out: Tensor) -> Tensor:
    return getattr(torch, function)(x, *parameters)


@kernel("x", "softmax_f32({loops}, {x}, {out})", "softmax({loops}, {x:?}, {out})", True)
def softmax(x: Tensor, out: Tensor) -> Tensor:
    return x.softmax(1)


@kernel("x", "log_softmax_f32({loops}, {x}, {out})", "log_softmax({loops}, {x:?}, {out})", True)
def log_softmax(x: Tensor, out: Tensor) -> Tensor:
    return x.log_softmax(1)


@kernel(
    "x weight* bias*",
    "layer_norm_f32({loops}, {x}, {weight:list}, {bias:list}, {epsilon}, {out})",
    "layer_norm({loops}, {x:?}, {weight:list?}, {bias:list?}, {epsilon}, {out})",
    works_in_place=True,
)
def layer_norm(
    x: Tensor, weight: Tensor | None, bias: Tensor | None, epsilon: float, out: Tensor
) -> Tensor:
    weight, bias = (None if row is None else row[0] for row in (weight, bias))
    return F.layer_norm(x, x.shape[1:], weight, bias, epsilon)


@kernel(
    "x",
    "reduce_features_f32({loops}, {reduce:KL_REDUCE_}, {x}, {out})",
    "reduce_features({loops}, {reduce:Reduce}, {x}, {out})",
)
def reduce_features(x: Tensor, reduce: str, out: Tensor) -> Tensor:
    return REDUCERS[reduce](x.unflatten(1, (out.shape[1], -1)), 2)


@kernel(
    "x*",
    "pool_f32({loops}, {reduce:KL_REDUCE_}, {x}, {out})",
    "pool({loops}, {reduce:Reduce}, {x}, {out})",
)
def pool(x: Tensor, reduce: str, out: Tensor) -> Tensor:
    return REDUCERS[reduce](x, 0) if len(x) else torch.zeros(())


@kernel("x", "copy_f32({x}, {out})", "copy({loops}, {x}, {out})")
def copy(x: Tensor, out: Tensor) -> Tensor:
    return x


@kernel(
    "x columns*",
    "gather_columns_f32({x}, {columns:list}, {out})",
    "gather_columns({x}, {columns:list}, {out})",
)
def gather_columns(x: Tensor, columns: Tensor, out: Tensor) -> Tensor:
    return x[:, columns[0]]


@kernel(
    "x* index", "gather_f32({x}, {index:list}, {out})", "gather({loops}, {x}, {index:list}, {out})"
)
def gather(x: Tensor, index: Tensor, out: Tensor) -> Tensor:
    return x[index[:, 0]]


KERNELS["gather_indices"] = Kernel(
    "x* index",
    "gather_indices({x:rows}, {x:list}, {out:rows}, {index:list}, {out:list})",
    "gather_indices({x:list}, {index:list}, {out:list})",
    gather,
)


@kernel(
    "x index start*",
    "scatter_f32({loops}, {reduce:KL_REDUCE_}, {x}, {index:list}, {counts:list}, {out})",
    "scatter({loops}, {reduce:Reduce}, {x}, {index:list}, {counts:list?}, {out})",
)
def scatter(x: Tensor, index: Tensor, counts: Tensor | None, reduce: str, out: Tensor) -> None:
    if counts is not None:
        out[index[counts[index[:, 0], 0] == 0, 0]] = NEUTRAL[reduce]
        counts.index_add_(0, index[:, 0], torch.ones_like(index))
    out.scatter_reduce_(0, index.long().expand_as(x), x, REDUCERS[reduce].__name__)


@kernel(
    "counts*",
    "finish_scatter_f32({reduce:KL_REDUCE_}, {counts:list}, {out})",
    "finish_scatter({reduce:Reduce}, {counts:list}, {out})",
)
def finish_scatter(counts: Tensor, reduce: str, out: Tensor) -> Tensor:
    return out.masked_fill(counts == 0, 0)


@kernel(
    "x index start*", "put_f32({x}, {index:list}, {out})", "put({loops}, {x}, {index:list}, {out})"
)
def put(x: Tensor, index: Tensor, out: Tensor) -> None:
    for row, target in zip(x, index[:, 0].tolist()):
        out[target] = row


@kernel(
    "x* src* dst* weights*",
    "sum_edges_f32({loops}, {src:rows}, {src:list}, {dst:list}, {weights:list}, {weights:width}, "
    "{own}, {x}, {out})",
    "sum_edges({loops}, {src:list}, {dst:list}, {weights:?}, {own}, {x}, {out})",
)
def sum_edges(
    x: Tensor, src: Tensor, dst: Tensor, weights: Tensor | None, own: float, out: Tensor
) -> Tensor:
    messages = x[src[:, 0]]
    if weights is not None:
        messages = messages * weights.repeat_interleave(x.shape[1] // weights.shape[1], 1)
    return (own * x if own else torch.zeros(out.shape)).index_add(0, dst[:, 0], messages)


@kernel(
    "x*",
    "knn_f32({loops}, {x}, NULL, {out:list}, KL_ROWS_MUT(f32, {distances:list}, {x:rows}, {k}))",
    "knn({loops}, {x}, None, {out:list}, RowsMut::new({distances:list}, {x:rows}, {k})?)",
)
def knn(x: Tensor, k: int, distances: Tensor, out: Tensor) -> Tensor:
    return nearest(x, k).reshape(-1, 1)


@kernel(
    "x*",
    "nonzero_f32({x:rows}, {x:list}, {out:list}, &{out:rows})",
    "nonzero({x:list}, {out:room})",
)
def nonzero(x: Tensor, out: Tensor) -> Tensor:
    return x.nonzero()[:, :1]


@kernel(
    "",
    "count_up({first}, {repeats}, {out:rows}, {out:list})",
    "count_up({first}, {repeats}, {out:list})",
)
def count_up(first: int, repeats: int, out: Tensor) -> Tensor:
    return torch.arange(first, first + len(out)).unsqueeze(1) // repeats


@kernel("x", "from_indices_f32({x:list}, {out})", "from_indices({x:list}, {out})")
def from_indices(x: Tensor, out: Tensor) -> Tensor:
    return x.long() % (1 << 32)


@kernel("x", "to_indices_f32({x}, {out:list})", "to_indices({x}, {out:list})")
def to_indices(x: Tensor, out: Tensor) -> Tensor:
    return torch.where((x > -1) & (x < 1 << 32), x, -1).long()


@kernel(
    "x*",
    "check_indices({x:len}, {x:list}, {of})",
    "check_indices({x:list}, {of})",
)
def check_indices(x: Tensor, of: int) -> None:
    if ((x < 0) | (x >= of)).any():
        raise IndexError(f"an integer that must be from 0 to {of - 1} is not")


@kernel("", "memset({out:list}, 0, {out:rows} * sizeof(uint32_t));", "({out:list}).fill(0);")
def clear_counts(out: Tensor) -> Tensor:
    return torch.zeros(())
