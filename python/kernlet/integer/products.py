"""Turns a layer's weights into integers. They take in the steps and offsets of its input, and give
each output column a step of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import torch

from ..errors import CompileError
from ..graph.domains import INT16
from ..graph.fixed_point import INT8, IntegerContract
from ..graph.ops import Contract
from ..graph.strides import numbered
from .numbers import HEADROOM, Arithmetic, Fixed, Row, Span, places

MOST_SHIFT = 24
# Balancing takes time with the cube of the inputs.
MOST_BALANCED = 2048


class Precision(IntEnum):
    """Of a product."""

    HALVES, BYTE_WEIGHTS, BYTES = range(3)


@dataclass
class Product:
    layer: Contract
    inputs: Span
    results: Span
    precision: Precision
    rectifies: bool
    gives_bytes: bool
    # Then nothing about its weights may depend on the use.
    is_shared: bool
    # Then any step is free, since their weights take it in.
    feeds_products: bool
    # Widens the results' reach to suit the next layer.
    levelled: Callable[[Row, Row], Row]
    # Gives a choice that an earlier model has made, or else the one that it is given.
    decided: Callable[[str, Row], Row]

    def of(self, a: Arithmetic, x: Fixed) -> Fixed:
        layer, seen, real = self.layer, self.inputs, self.layer.weights.double()
        if not real.isfinite().all():
            raise CompileError(f"the weights of {layer.layer or 'a layer'} are not finite")
        groups, inputs, _ = real.shape
        x = a.standard(x, seen.reach(0 * x.offset)) if self.is_shared else x
        folds = numbered(layer.x.width // (groups * inputs), groups * inputs).T.long()
        if len(folds.T) > 1:
            x = a.uniform(x, folds)
            x = a.narrow(x, seen.reach(x.offset))

        def per_input(row: Row) -> Row:
            return row[folds].mean(1).view(groups, inputs, 1)

        # Where the examples happen to cancel, or leave an input still, others may not.
        swings = torch.where(seen.high > seen.low, seen.high - seen.low, x.most * x.step.abs() / 32)
        centre, reach = self.extent((real * per_input(swings)).square().sum(1).sqrt() / 8)
        weights, centre = real * per_input(x.step), self.decided("centre", centre)
        bias = layer.bias + (real * per_input(x.offset)).sum(1) - centre
        most_weight, most_x = (INT8 if self.precision else INT16).high, float(x.most.max())
        # The least unit in which no weight and no sum overflows.
        sums = (weights.abs().sum(1) * most_x + bias.abs()) / (0.99 * 2**31 - 4 * inputs * most_x)
        least = torch.maximum(weights.abs().amax(1) / most_weight, sums).clamp(min=1e-36)
        step, shifts = self.steps(reach, least)
        if (kept := self.decided("step", step)) is not step:
            step, shifts = kept, (kept / least).log2().floor().clamp(max=MOST_SHIFT)
            if shifts.min() < 0:
                raise CompileError(
                    f"the weights of {layer.layer or 'a layer'} have outgrown its scales"
                )
        unit = step / 2**shifts
        exact = weights / unit.unsqueeze(1)
        whole = exact.round()
        if self.precision and seen.rows is not None and groups == 1 and inputs <= MOST_BALANCED:
            whole = balanced(exact[0], (seen.rows / x.step).reshape(-1, inputs)).unsqueeze(0)
        # On average, the rounding of the weights then cancels.
        usual = per_input((seen.mean - x.offset) / x.step).clamp(-most_x, most_x)
        start = bias / unit + ((exact - whole) * usual).sum(1) + 2**shifts / 2
        numbers = whole.long(), start.floor().long(), shifts.long()
        bits = 8 if self.precision else 16, 8 if self.gives_bytes else 16
        q = a.b.make(IntegerContract, layer.rows, layer.width, x.q, *numbers, *bits, self.rectifies)
        offset = centre + 128 * step * (self.gives_bytes and self.rectifies)
        step, offset = (row.flatten().repeat(layer.width // row.numel()) for row in (step, offset))
        return Fixed(q, step, offset, 0 * step + (1 << bits[1] - 1))

    def extent(self, least: Row) -> tuple[Row, Row]:
        """The centre of each output's results, and how far they go from it."""
        low, high = (x.view(-1, *least.shape) for x in (self.results.low, self.results.high))
        span = Span(low.amin(0), high.amax(0), self.results.mean)
        centre = 0 * least if self.rectifies or self.is_shared else span.centre
        needed = reach = span.reach(centre)
        if self.rectifies and not self.is_shared:
            # A column that the examples leave at 0 may wake up.
            needed, reach = span.high.clamp(min=0), torch.maximum(span.high, reach / 2)
        reach = torch.maximum(reach, least)
        if not self.is_shared:
            reach = self.levelled(reach.flatten(), needed.flatten()).view_as(reach)
        return centre, reach

    def steps(self, reach: Row, least_unit: Row) -> tuple[Row, Row]:
        """Of the results, and the shifts that lead there from the sums."""
        top = INT8.high + 128 * self.rectifies if self.gives_bytes else INT16.high
        wanted = HEADROOM[8 if self.gives_bytes else 16] * reach / top
        wanted = wanted.clamp(least_unit, least_unit * 2**MOST_SHIFT)
        if self.precision and self.feeds_products and not self.gives_bytes:
            # Weights of 8 bits have none to spare, and results of 16 do.
            shifts = places(wanted / least_unit)
            return least_unit * 2**shifts, shifts
        step = wanted if self.gives_bytes else 2 ** places(wanted)
        return step, (step / least_unit).log2().floor().clamp(max=MOST_SHIFT)


def balanced(weights: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """Rounds to bytes input by input. Those still to come make up for each error, as far as they
    move with that input in the rows. This is the method of GPTQ, by Frantar and others."""
    centred = (rows - rows.mean(0)).nan_to_num(0, 0, 0)
    spread = centred.T @ centred
    # Other inputs will move in other ways.
    spread += torch.diag(0.02 * (spread.diagonal() + spread.diagonal().mean()) + 1e-9)
    shares = torch.linalg.cholesky(
        torch.cholesky_inverse(torch.linalg.cholesky(spread)), upper=True
    )
    rest, whole = weights.clone(), weights.round()
    for at, share in enumerate(shares):
        # The bound on the sums allows each weight to move so far.
        whole[at] = rest[at].round().clamp(whole[at] - 1, whole[at] + 1).clamp(-127, 127)
        rest[at:] -= (share[at:] / share[at]).outer(rest[at] - whole[at])
    return whole
