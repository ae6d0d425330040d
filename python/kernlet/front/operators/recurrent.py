"""GRU, LSTM and plain RNN layers, and running sums. Each is one scan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import FLOAT, INT32, ONE
from ...graph.scans import Carry, Final, Scan, Time, Trace
from ...graph.strides import numbered
from ..tensors import FIX_THE_ROWS, Frame, Size, Tensor, lift, scalar, to_float
from .elementwise import add, apply, fitted, mul, sub, where
from .indexing import index_select
from .products import linear
from .reductions import places_along, reduced
from .registry import LOWERINGS
from .shapes import aten, cat, expand, move, slice_


@dataclass
class Scanner:
    """Makes a scan: `carried` for each part of its state, then its body, and then `close`."""

    b: Builder
    steps: int

    def __post_init__(self) -> None:
        self.time: Time = self.b.time(self.steps)
        self.frames: list[Frame] = []
        self.starts: list[Any] = []
        self.carries: list[Carry] = []

    @property
    def step(self) -> Tensor:
        return scalar(self.b, self.time)

    def carried(self, start: Any) -> Tensor:
        x = lift(self.b, start)
        frame = Frame.of([x]) if x.row_axes() else Frame.along(x, *range(x.ndim - 1))
        value = frame.value(x)
        if value.clock:
            raise Unsupported("it is in one recurrent loop within another")
        own = FLOAT if x.is_float else INT32
        carry = self.b.make(Carry, value.rows, value.width, self.time, len(self.carries), own)
        self.frames.append(frame), self.starts.append(value), self.carries.append(carry)  # type: ignore[func-returns-value]
        return frame.tensor([carry])

    def close(self, nexts: Sequence[Any]) -> list[Tensor]:
        """Returns the state that the last step leaves."""
        b, self.nexts = self.b, dict(zip(map(id, nexts), self.frames))
        values = tuple(frame.value(x) for frame, x in zip(self.frames, nexts))
        self.scan = b.make(Scan, ONE, 0, self.time, tuple(self.carries), tuple(self.starts), values)
        finals = (b.make(Final, x.rows, x.width, self.scan, x.slot) for x in self.carries)
        return [frame.tensor([x]) for frame, x in zip(self.frames, finals)]

    def stacked(self, x: Any) -> Tensor:
        """Its values at all the steps, along a new first axis."""
        frame = self.nexts.get(id(x)) or Frame.of([lift(self.b, x)])
        value = frame.value(x)
        one, width = frame.tensor([value]), value.width
        trace = self.b.make(Trace, value.rows, self.steps * width, self.scan, value)
        places = one.positions // width * trace.width + one.positions % width
        positions = numbered(self.steps, *[1] * one.ndim) * width + places
        return Tensor(self.b, (trace,), positions, tuple(axis + 1 for axis in one.axes))


def gates(b: Builder, x: Tensor, count: int) -> list[Tensor]:
    width = x.positions.shape[-1] // count
    return [slice_(b, x, x.ndim - 1, at * width, (at + 1) * width) for at in range(count)]


def gru_cell(b: Builder, fresh: Tensor, old: Tensor, state: list[Tensor]) -> list[Tensor]:
    (x_reset, x_update, x_new), (reset, update, new) = gates(b, fresh, 3), gates(b, old, 3)
    reset, update = (
        apply(fn.SIGMOID, b, add(b, *each)) for each in [(x_reset, reset), (x_update, update)]
    )
    new = apply(fn.TANH, b, add(b, x_new, mul(b, reset, new)))
    return [add(b, new, mul(b, update, sub(b, state[0], new)))]


def lstm_cell(b: Builder, fresh: Tensor, old: Tensor, state: list[Tensor]) -> list[Tensor]:
    curves = [fn.SIGMOID, fn.SIGMOID, fn.TANH, fn.SIGMOID]
    admit, forget, new, show = (
        apply(f, b, x) for f, x in zip(curves, gates(b, add(b, fresh, old), 4))
    )
    cell = add(b, mul(b, forget, state[1]), mul(b, admit, new))
    return [mul(b, show, apply(fn.TANH, b, cell)), cell]


def plain_cell(
    curve: fn.Function, b: Builder, fresh: Tensor, old: Tensor, _: list[Tensor]
) -> list[Tensor]:
    return [apply(curve, b, add(b, fresh, old))]


def recurrent(
    cell: Callable[..., list[Tensor]],
    b: Builder,
    x: Any,
    starts: Any,
    parameters: Sequence[Any],
    has_biases: bool,
    layers: int,
    dropout: float,
    is_training: bool,
    is_bidirectional: bool,
    batch_first: bool,
) -> list[Any]:
    if not isinstance(has_biases, bool):
        raise Unsupported("its sequences are packed", "Pad them to one length")
    x = move(aten.transpose, b, to_float(b, x), 0, int(batch_first))
    if isinstance(steps := x.size(0), Size):
        raise Unsupported("its number of steps is not fixed", FIX_THE_ROWS)
    starts, ways = starts if isinstance(starts, list | tuple) else [starts], 1 + is_bidirectional
    each, finals = len(parameters) // (layers * ways), []
    for layer in range(layers):
        traces = []
        for is_backwards in range(ways):
            at, scanner = layer * ways + is_backwards, Scanner(b, steps)
            weights = list(parameters[at * each : (at + 1) * each])
            biases = weights[2:4] if has_biases else [None, None]
            state = [scanner.carried(move(aten.select, b, start, 0, at)) for start in starts]
            now = sub(b, steps - 1, scanner.step) if is_backwards else scanner.step
            fresh = linear(b, index_select(b, x, 0, now), weights[0], biases[0])
            state = cell(b, fresh, linear(b, state[0], weights[1], biases[1]), state)
            if each % 2:
                state[0] = linear(b, state[0], weights[-1])
            finals.append(scanner.close(state))
            traces.append(move(aten.flip, b, scanner.stacked(state[0]), [0] * is_backwards))
        x = cat(b, traces, 2) if is_bidirectional else traces[0]
    stacks = (cat(b, [own.padded(3) for own in part], 0) for part in zip(*finals))
    return [move(aten.transpose, b, x, 0, int(batch_first)), *stacks]


LOWERINGS.update(gru=partial(recurrent, gru_cell), lstm=partial(recurrent, lstm_cell))
for name, curve in [("rnn_tanh", fn.TANH), ("rnn_relu", fn.RELU)]:
    LOWERINGS[name] = partial(recurrent, partial(plain_cell, curve))


def running(reducer: fn.Function, b: Builder, x: Tensor, dim: int, dtype: Any = None) -> Tensor:
    x = to_float(b, x) if dtype and dtype.is_floating_point else x
    if not x.ndim:
        return x
    dim %= x.ndim
    if isinstance(steps := x.size(dim), Size):
        # Each row takes in those up to itself.
        terms, places = move(aten.unsqueeze, b, x, dim), places_along(b, x, dim)
        is_before = apply(
            fn.AT_MOST,
            b,
            places.padded(terms.ndim),
            move(aten.unsqueeze, b, places.padded(x.ndim), dim + 1),
        )
        return reduced(reducer, b, where(b, is_before, terms, int(reducer is fn.MUL)), dim + 1)
    scanner = Scanner(b, steps)
    term = index_select(b, x, dim, scanner.step)
    start = expand(
        b,
        torch.tensor(reducer is fn.MUL).to(torch.float32 if x.is_float else torch.long),
        term.shape,
    )
    scanner.close([new := fitted(b, apply(reducer, b, scanner.carried(start), term))])
    return scanner.stacked(new).viewed(lambda at: at.movedim(0, dim))


LOWERINGS.update(cumsum=partial(running, fn.ADD), cumprod=partial(running, fn.MUL))
