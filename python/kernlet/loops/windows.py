"""The row of a `Patch`, and the products that take each of its channels on its own."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, reduce
from typing import TYPE_CHECKING

import torch

from ..graph.builder import identity
from ..graph.fixed_point import IntegerContract
from ..graph.ops import Contract
from ..graph.windows import Patch
from . import ir
from .fixed_point import flag
from .ir import (
    Buffer,
    Expr,
    Kind,
    Operator,
    Pointer,
    Region,
    Routine,
    Var,
    Writer,
    divided,
    literal,
    op,
    select,
    size,
)
from .rows import Memory, Row, Strided

if TYPE_CHECKING:
    from .lower import Lowering

# The channels that the depthwise microkernels take at a time.
CHANNELS = 8
# So many taps along an axis are unrolled.
FEW_TAPS = 3
I32, U32 = Kind.I32, Kind.U32


@dataclass(eq=False)
class Taps(Row):
    """Rows of a buffer, side by side."""

    buffer: Buffer
    # Where each starts.
    starts: Buffer
    channels: int

    def __post_init__(self) -> None:
        self.kind, self.width = self.buffer.kind, self.starts.length * self.channels

    def at(self, column: Expr) -> Expr:
        tap, channel = divided(column, self.channels)
        return self.buffer[size(self.starts[tap]) + channel]

    def periods(self) -> set[int]:
        return {self.channels}


def patch_row(w: "Lowering", value: Patch, number: Expr, name: str) -> Taps:
    source, channels = value.x, value.x.width
    length, starts = w.length_of(source), w.scratch(f"{name} starts", U32, value.taps)
    firsts: list[Expr] = []
    for at, sweep in reversed([*enumerate(value.sweeps)]):
        number, own = divided(number, sweep.results) if at else (number, number)
        firsts.insert(0, w.let("first", (own * sweep.stride).to(I32) - sweep.before))

    def fill_in(axis: int, tap: Expr, row: Expr, tests: list[Expr]) -> None:
        if axis == len(value.sweeps):
            place = op(
                Operator.REM if source in w.rings else Operator.MIN,
                row,
                length - (source not in w.rings),
            )
            if tests:
                spare = length + [*w.fills[source]].index(identity(value.fill))
                place = select(reduce(Expr.__and__, tests), place, spare)
            return w.store(starts, tap, place * channels)
        sweep = value.sweeps[axis]
        is_unrolled = sweep.taps == 1 or (sweep.taps <= FEW_TAPS and value.taps <= FEW_TAPS**2)
        with ExitStack() as loop:
            for step in (
                map(size, range(sweep.taps))
                if is_unrolled
                else [loop.enter_context(w.loop("tap", sweep.taps))]
            ):
                # Before the first row, it wraps around to a vast number.
                own = w.let("at", size(firsts[axis] + (step * sweep.dilation).to(I32)))
                more = [own < sweep.length] * sweep.is_padded
                inner = (
                    w.let("row", op(Operator.MIN, own, sweep.length - 1)) if axis or more else own
                )
                fill_in(axis + 1, tap * sweep.taps + step, row * sweep.length + inner, tests + more)

    fill_in(0, size(0), size(0), [])
    return Taps(w.buffers[source], starts, channels)


@cache
def depthwise_kernel(kind: Kind, rectifies: bool) -> Routine:
    """`shape` is the taps, with the channels in its upper half."""
    is_float = kind is Kind.F32
    x, starts = Pointer("x", kind, 0), Pointer("starts", U32, 0)
    weights, y = (
        Pointer("weights", kind if is_float else I32, 0),
        Pointer("y", kind, 0, is_written=True),
    )
    shape, w = Var(U32, "shape"), Writer()
    header, each = (CHANNELS, CHANNELS) if is_float else (2 * CHANNELS, CHANNELS // 2)
    taps, excess = w.let("taps", size(shape & 0xFFFF)), w.variable("excess", literal(0, U32))
    with w.loop("block", w.let("blocks", size(shape >> 19))) as block:
        own = w.point(weights, op(Operator.MUL, block, taps * each + header), 0, "own")
        sums = [w.variable("sum", own[at]) for at in range(CHANNELS)]
        with w.loop("tap", taps) as tap:
            row = w.point(x, size(starts[tap]) + block * CHANNELS, 0, "row")
            for at, total in enumerate(sums):
                weight = own[tap * each + header + at * each // CHANNELS]
                weight = weight if is_float else weight >> 16 if at % 2 else weight.to(kind).to(I32)
                w.assign(total, total + row[at].to(weight.kind) * weight)
        for at, total in enumerate(sums):
            result: Expr = total if is_float else total >> (own[CHANNELS + at] & 31)
            result = w.let("result", op(Operator.MAX, result, 0) if rectifies else result)
            if not is_float:
                w.assign(excess, excess | result.to(U32) + (1 << 15))
            w.store(y, block * CHANNELS + at, result)
    name, params = f"{'relu_' * rectifies}depthwise_{kind.rust}", [x, starts, weights, y, shape]
    body = [*w.block, ir.Return(excess)]
    return Routine(name, params, U32, body, name, ("depthwise", rectifies))  # type: ignore[arg-type]


def is_depthwise(value: Contract | IntegerContract) -> bool:
    """Whether the microkernels take it."""
    channels, taps, outputs = value.weights.shape
    patch, is_whole = getattr(value.x, "x", None), value.width == channels
    if not isinstance(patch, Patch) or outputs > 1 or channels % CHANNELS or not is_whole:
        return False
    if isinstance(value, IntegerContract):
        if (
            Kind.holding(patch.x.type) is not Kind.I16
            or min(value.weight_bits, value.result_bits) < 16
        ):
            return False
    return (
        getattr(value.x, "axes", None) == ((channels, 1), (taps, channels)) and channels < 1 << 16
    )


def multiply_channels(
    w: "Lowering", value: Contract | IntegerContract, x: Row, home: Memory | None, name: str
) -> Memory:
    assert isinstance(x, Strided) and isinstance(taps := x.base, Taps)
    weights = value.weights.view(-1, CHANNELS, taps.starts.length).transpose(1, 2).flatten(1)
    parts = [value.bias.view(-1, CHANNELS), weights]
    if isinstance(value, IntegerContract):
        pairs = weights.short().flatten().view(torch.int32).view(len(weights), -1)
        parts = [parts[0].int(), value.shifts.view(-1, CHANNELS).int(), pairs]
    packed = w.constant(
        value, "weights", torch.cat(parts, 1), Kind.F32 if value.type.is_float else I32
    )
    y = home or Memory(w.scratch(name, taps.kind, value.width), size(0), value.width)
    whole = (Region(span, size(0), span.length) for span in (taps.buffer, taps.starts, packed))
    shape = literal(value.width << 16 | taps.starts.length, U32)
    call = depthwise_kernel(taps.kind, value.rectifies)(*whole, y.region, shape)
    w.block.append(ir.Call(call)) if value.type.is_float else flag(w, call)
    return y
