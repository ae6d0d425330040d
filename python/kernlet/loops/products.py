"""A row times constant weights: the one step that the library's microkernels take.

A microkernel keeps up to 16 sums in registers. Its weights stream past in the order that it needs
them: the bias, and then a row for each input. Each is defined here too, for portable code.
"""

from functools import cache
from typing import TYPE_CHECKING

import torch
import torch.nn.functional as F

from ..graph.fixed_point import INT8, IntegerContract
from ..graph.ops import Contract
from . import ir
from .fixed_point import flag
from .ir import Kind, Operator, Pointer, Region, Routine, Span, Var, Writer, literal, op, size
from .memory import rounded_up
from .rows import Memory, Row

if TYPE_CHECKING:
    from .lower import Lowering

BLOCK = 16
# A row of integer weights starts with two words: the bias and the shift. Up to `SHORT` inputs stay
# in registers, and longer rows are padded.
HEADER, SHORT = 2, 16
I32, U32 = Kind.I32, Kind.U32


@cache
def float_kernel(outputs: int, has_blocks: bool, rectifies: bool) -> Routine:
    x, weights = Pointer("x", Kind.F32, 0), Pointer("weights", Kind.F32, 0)
    y = Pointer("y", Kind.F32, 0, is_written=True)
    depth, blocks, w = Var(Kind.SIZE, "depth"), Var(Kind.SIZE, "blocks"), Writer()

    def one_block(number: ir.Expr) -> None:
        start = ir.op(ir.Operator.MUL, number, depth + 1) * outputs if has_blocks else size(0)
        bias = w.point(weights, start, outputs, "bias")
        sums = [w.variable("sum", bias[at]) for at in range(outputs)]
        with w.loop("k", depth) as k:
            factor, row = w.let("factor", x[k]), w.point(bias, (k + 1) * outputs, outputs, "row")
            with w.branch(~(factor <= 0)) if rectifies else w.within(w.block):
                for at, total in enumerate(sums):
                    w.assign(total, total + factor * row[at])
        for at, total in enumerate(sums):
            w.store(y, number * outputs + at, total)

    if has_blocks:
        with w.loop("block", blocks) as number:
            one_block(number)
    else:
        one_block(size(0))
    name = f"{'relu_' * rectifies}product_{'blocks' if has_blocks else outputs}"
    params = [x, depth, weights, y, *[blocks] * has_blocks]
    return Routine(name, params, None, w.block, name, ("product", outputs, rectifies))  # type: ignore[arg-type]


def multiply(w: "Lowering", value: Contract, x: Row, home: Memory | None, name: str) -> Memory:
    groups, depth, outputs = value.weights.shape
    x = w.in_memory(x, f"{value.layer} input".strip())
    y = home or Memory(w.scratch(name, Kind.F32, value.width), size(0), value.width)
    blocks = torch.cat([value.bias.unsqueeze(1), value.weights], 1).split(BLOCK, 2)
    packed = w.constant(value, "weights", torch.cat([each.flatten(1) for each in blocks], 1))
    call_kernels(w, x, packed, y, (groups, depth, outputs), value.rectifies)
    return y


def call_kernels(
    w: "Lowering", x: Memory, packed: Span, y: Memory, shape: tuple[int, int, int], rectifies: bool
) -> None:
    groups, depth, outputs = shape
    whole = outputs - outputs % BLOCK
    for [number] in w.groups(y.width // outputs, [groups], 1, "part"):
        source = Region(x.span, x.start + number * depth, depth)
        start = (ir.divided(number, groups)[1] if groups > 1 else size(0)) * ((depth + 1) * outputs)
        for first, count in [(0, whole), (whole, outputs - whole)]:
            if count:
                weights = Region(packed, start + first * (depth + 1), count * (depth + 1))
                target = Region(y.span, y.start + number * outputs + first, count)
                more = [size(count // BLOCK)] * (count > BLOCK)
                kernel = float_kernel(min(count, BLOCK), count > BLOCK, rectifies)
                w.block.append(ir.Call(kernel(source, size(depth), weights, target, *more)))


@cache
def integer_kernel(
    x_kind: Kind, weight_kind: Kind, y_kind: Kind, pairs: int, rectifies: bool
) -> Routine:
    """With `pairs`, it is the one for so many pairs of inputs, and takes the number of outputs.
    The other takes the depth, with that number in its upper half."""
    x, weights = Pointer("x", x_kind, 0), Pointer("weights", I32, 0)
    y, shape, w = (
        Pointer("y", y_kind, 0, is_written=True),
        Var(Kind.SIZE if pairs else U32, "shape"),
        Writer(),
    )
    each, bits = 4 // weight_kind.size, 8 * weight_kind.size
    words = size(pairs) if pairs else w.let("words", size((shape & 0xFFFF) / each))
    excess = w.variable("excess", literal(0, U32))
    with w.loop("output", shape if pairs else w.let("outputs", size(shape >> 16))) as output:
        row = w.point(
            weights,
            output * (pairs + HEADER) if pairs else op(Operator.MUL, output, words + HEADER),
            0,
            "row",
        )
        total = w.variable("sum", row[0])

        def add(at: ir.Expr) -> None:
            word = w.let("word", row[at + HEADER])
            for lane in range(each):
                weight = word >> bits * lane if lane else word
                weight = weight if lane == each - 1 else weight.to(weight_kind).to(I32)
                w.assign(total, total + x[at * each + lane].to(I32) * weight)

        for at in range(pairs):
            add(size(at))
        if not pairs:
            with w.loop("k", words) as k:
                add(k)
        result, half = total >> (row[1] & 31), 1 << 8 * y_kind.size - 1
        result = op(Operator.MAX, result, 0) if rectifies else result
        result = w.let("result", result - half if rectifies and y_kind is Kind.I8 else result)
        biased = result.to(U32) + half
        w.assign(excess, excess | (biased if y_kind is Kind.I16 else (biased > 255).to(U32) << 16))
        w.store(y, output, result)
    kinds = f"product_{x_kind.rust}_{weight_kind.rust}_{y_kind.rust}"
    name = "relu_" * rectifies + (f"pairs_{pairs}" if pairs else kinds)
    generics = ("integer_product", weight_kind.rust, pairs, rectifies, "_")
    return Routine(name, [x, weights, y, shape], U32, [*w.block, ir.Return(excess)], name, generics)


def multiply_integers(
    w: "Lowering", value: IntegerContract, x: Row, home: Memory | None, name: str
) -> Memory:
    groups, inputs, outputs = value.weights.shape
    x_kind = Kind.I8 if value.weight_bits == 8 and INT8.holds(value.x.type) else Kind.I16
    weight_kind, y_kind = (
        Kind.I8 if bits == 8 else Kind.I16 for bits in (value.weight_bits, value.result_bits)
    )
    is_short = inputs <= SHORT and weight_kind is y_kind is Kind.I16
    depth, height = (
        rounded_up(inputs, 2 if is_short else 8),
        rounded_up(outputs, 1 if is_short else 4),
    )
    padding = (0, depth - inputs, 0, height - outputs)
    rows = F.pad(value.weights.transpose(1, 2), padding).to(
        getattr(torch, f"int{value.weight_bits}")
    )
    header = F.pad(torch.stack([value.bias, value.shifts], 2), (0, 0, *padding[2:])).int()
    words = torch.cat([header, rows.flatten().view(torch.int32).view(groups, height, -1)], 2)
    packed = w.constant(value, "weights", words, I32)
    parts = value.width // outputs
    if not is_aligned(x, x_kind, inputs, depth):
        source = Memory(
            w.scratch(f"{value.layer} input".strip(), x_kind, x.width + depth - inputs),
            size(0),
            x.width,
        )
        w.copy(x, source)
        # What lies beyond the inputs meets weights of 0, but must have a value.
        for at in range(x.width, source.span.length):
            w.store(source.span, at, literal(0, x_kind))
        x = source
    assert isinstance(x, Memory)
    y = home if home and height == outputs else None
    y = y or Memory(w.scratch(name, y_kind, value.width + height - outputs), size(0), value.width)
    kernel = integer_kernel(x_kind, weight_kind, y_kind, depth // 2 * is_short, value.rectifies)
    shape = size(height) if is_short else literal(height << 16 | depth, U32)
    for [number] in w.groups(parts, [groups], 1, "part"):
        part = Memory(x.span, x.start + number * inputs, inputs)
        if parts > 1 and inputs * x_kind.size % 4:
            aligned = Memory(
                w.scratch(f"{value.layer} part".strip(), x_kind, depth), size(0), depth
            )
            w.copy(Memory(part.span, part.start, depth), aligned)
            part = aligned
        length = words[0].numel()
        weights = Region(
            packed, (ir.divided(number, groups)[1] if groups > 1 else size(0)) * length, length
        )
        target = Region(y.span, y.start + number * outputs, height)
        flag(w, kernel(Region(part.span, part.start, depth), weights, target, shape))
    if home and y is not home:
        w.copy(y, home)
    return y


def is_aligned(x: Row, kind: Kind, inputs: int, depth: int) -> bool:
    """Whether the kernel can load its words from where the row lies."""
    if not isinstance(x, Memory) or x.kind is not kind or inputs != depth:
        return False
    span, start = x.span, x.start
    while isinstance(span, Pointer) and span.buffer:
        start, span = start + span.start, span.buffer
    terms, constant = ir.Sum.parts(start)
    return getattr(span, "is_in_arena", False) and all(
        n * kind.size % 4 == 0 for n in [*terms.values(), constant]
    )
