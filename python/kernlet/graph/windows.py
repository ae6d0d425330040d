"""The operators of convolutions, poolings and constant graphs. All their rows are fixed."""

from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING

import torch

from .domains import Domain, Type, index_into
from .ops import Value, operator

if TYPE_CHECKING:
    from .program import Evaluation


@dataclass(frozen=True)
class Sweep:
    """How a window slides along one axis of the rows."""

    length: int
    results: int
    taps: int = 1
    stride: int = 1
    dilation: int = 1
    # The padding. That at the other end follows from `results`.
    before: int = 0

    @property
    def after(self) -> int:
        last = (self.results - 1) * self.stride + (self.taps - 1) * self.dilation
        return last + 1 - self.before - self.length

    @property
    def is_padded(self) -> bool:
        return max(self.before, self.after) > 0


@operator
class Patch(Value):
    """The rows of `x` that a window covers at each of its places, side by side."""

    x: Value
    sweeps: tuple[Sweep, ...]
    # The row that lies beyond the edges, if the window goes there.
    fill: torch.Tensor | None

    @property
    def taps(self) -> int:
        return prod(sweep.taps for sweep in self.sweeps)

    @property
    def sources(self) -> torch.Tensor:
        """For each row and tap, the row of `x`, or -1."""
        found = torch.zeros(1, 1, dtype=torch.long)
        for sweep in self.sweeps:
            starts = torch.arange(sweep.results).view(-1, 1, 1) * sweep.stride - sweep.before
            own, outer = starts + torch.arange(sweep.taps) * sweep.dilation, found[:, None, :, None]
            is_inside = (outer >= 0) & (own >= 0) & (own < sweep.length)
            found = torch.where(is_inside, outer * sweep.length + own, -1).flatten(2).flatten(0, 1)
        return found

    def typed(self) -> Type:
        if self.fill is None or self.x.type.is_float:
            return self.x.type
        return self.x.type.union(Type(int(self.fill.min()), int(self.fill.max())))

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x = run[self.x]
        x = x if self.fill is None else torch.cat([x, self.fill.expand(1, self.x.width)])
        return x[self.sources].flatten(1)


@operator
class Tiled(Value):
    """An index that repeats a table, each time into the next share of `into`."""

    table: torch.Tensor
    into: Domain

    @property
    def share(self) -> int:
        return self.into.most * len(self.table) // self.rows.most

    def typed(self) -> Type:
        return index_into(self.into)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return (torch.arange(0, self.into.most, self.share).unsqueeze(1) + self.table).view(-1, 1)
