"""Parameters that learn on the device, and the products that they are in.

Such a parameter is an `Input`, so no rule folds it, or takes it for an equal constant.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import torch

from . import functions as fn
from .domains import FLOAT, ONE, UINT32, Array, Type
from .ops import Constant, Input, Value, operator
from .program import Evaluation, in_order

if TYPE_CHECKING:
    from ..loops.optimisers import Optimiser


@dataclass(frozen=True, eq=False)
class Learned(Array):
    """A member of the model's `learned`. A parameter's result is its gradient."""

    optimiser: "Optimiser | None" = None
    moments: "tuple[Learned, ...]" = field(default=())

    @classmethod
    def of(cls, name: str, initial: torch.Tensor, *more: object) -> "Learned":
        type = FLOAT if initial.is_floating_point() else UINT32
        layout = ONE, initial.numel(), tuple(initial.shape), initial.dtype
        return cls(name, type, *layout, None, name, initial.detach().cpu().clone(), *more)  # type: ignore[arg-type]


# The arguments of a step that are not in its `io`.
RATE = Array("rate", FLOAT, ONE, 1, (), torch.float32, initial=torch.zeros(()))
LOSS = Array("loss", FLOAT, ONE, 1, (), torch.float32, initial=torch.zeros(()))


def is_learned(value: Value) -> bool:
    return isinstance(value, Input) and isinstance(value.array, Learned)


def is_parameter(value: Value) -> bool:
    """Whether it follows from learned parameters alone."""
    if value.clock or not value.rows.is_fixed:
        return False
    sources = [x for x in in_order([value], lambda x: x.operands) if isinstance(x, Input)]
    return bool(sources) and all(map(is_learned, sources))


@operator
class Product(Value):
    """Each row of `x` times a matrix. That and the bias have one row, which all rows share."""

    x: Value
    # (inputs, outputs).
    matrix: Value
    bias: Value
    # Whether `x` goes through a ReLU first, whose zeros are then skipped.
    rectifies: bool = False

    @property
    def has_bias(self) -> bool:
        return not isinstance(self.bias, Constant)

    def evaluate(self, run: Evaluation) -> torch.Tensor:
        x = run[self.x].relu() if self.rectifies else run[self.x]
        return torch.addmm(run[self.bias], x, run[self.matrix].reshape(-1, self.width))


@operator
class Outer(Value):
    """In each row, every element of `lhs` times all of `rhs`. Summed over the rows, it is the
    gradient of a `Product`'s matrix."""

    lhs: Value
    rhs: Value
    # The input of a ReLU. Where that gives 0, so does `lhs`.
    gate: Value | None = None

    def typed(self) -> Type:
        return FLOAT

    def evaluate(self, run: Evaluation) -> torch.Tensor:
        lhs = run[self.lhs]
        lhs = fn.WHERE.evaluate(run[self.gate] <= 0, 0, lhs) if self.gate else lhs
        return (lhs.unsqueeze(2) * run[self.rhs].unsqueeze(1)).flatten(1)
