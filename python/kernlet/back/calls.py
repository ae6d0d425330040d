"""Turns planned steps into calls of kernels. The emitters and the interpreter take only these."""

from dataclasses import dataclass, field, replace
from typing import Any

import torch

from ..ir import ONE, Array, Domain, Kind, Program, Value
from ..kernels import COMBINE, KERNELS, NEUTRAL
from .arena import SCRATCH, Buffer, Plan
from .schedule import SINKS, Read, Step


@dataclass(frozen=True)
class Operand:
    """`width` columns from `column` on, of rows that are `stride` apart from `offset` on."""

    buffer: Buffer
    rows: Domain
    width: int
    stride: int
    offset: int = 0
    column: int = 0
    # Whether it is only the loop's current tile.
    is_tiled: bool = False
    # The call takes each row, which has no gaps, as so many.
    fold: int = 1
    # Of one in 8 bits, its scale and zero point.
    form: Any = None

    @property
    def moves(self) -> bool:
        """Whether each tile starts further on in the buffer."""
        return self.is_tiled and not self.buffer.loop

    def columns(self, start: int, width: int) -> "Operand":
        return replace(self, column=self.column + start, width=width)


@dataclass
class Call:
    kernel: str
    operands: dict[str, Operand | None]
    attrs: dict[str, Any]
    # What it makes, or helps to make.
    value: Value

    @property
    def used(self) -> list[Operand]:
        return [operand for operand in self.operands.values() if operand]


@dataclass
class Block:
    """Calls that run for each tile of `rows`, or without those once."""

    rows: Domain | None
    tile: int = 0
    calls: list[Call] = field(default_factory=list)

    @property
    def is_loop(self) -> bool:
        return self.rows is not None and self.tile < self.rows.most


@dataclass
class Code:
    inputs: list[Array]
    outputs: list[Array]
    limits: dict[str, Domain]
    blocks: list[Block]
    arena_bytes: int

    @property
    def is_int8(self) -> bool:
        return any(operand.form for call in self.calls for operand in call.used)

    @property
    def nodes(self) -> Domain | None:
        return self.limits.get("nodes")

    @property
    def counted(self) -> list[Domain]:
        """The domains whose counts the caller gives."""
        return [rows for rows in self.limits.values() if not rows.is_fixed]

    @property
    def calls(self) -> list[Call]:
        return [call for block in self.blocks for call in block.calls]

    @property
    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(operand.buffer for call in self.calls for operand in call.used))


def whole(buffer: Buffer) -> Operand:
    return Operand(buffer, buffer.rows, buffer.width, buffer.width)


def viewed(operand: Operand, view: Value) -> Operand:
    if view.op == "slice":
        return viewed(operand, view.operands[0]).columns(view.attrs["start"], view.width)
    if view.op == "reshape":
        inner = viewed(operand, view.operands[0])
        return Operand(inner.buffer, view.rows, view.width, view.width, inner.offset + inner.column)
    return operand


class Lowering:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.numbers: dict[tuple[float, Kind], Buffer] = {}

    def result(self, step: Step) -> Operand:
        buffer, column = self.plan.homes[step]
        return replace(whole(buffer).columns(column, step.value.width), form=step.value.form)

    def operand(self, read: Read, fold: int) -> Operand:
        seen = viewed(self.result(read.source), read.view)
        is_scalar = read.view.rows is ONE and read.view.width == 1
        return replace(
            seen,
            form=read.view.form,
            is_tiled=read.is_tiled,
            fold=fold if read.is_tiled and not is_scalar else 1,
        )

    def fill(self, number: float, out: Operand, value: Value) -> Call:
        data = torch.tensor([[number]], dtype=value.kind.dtype)
        buffer = self.numbers.setdefault(
            (number, value.kind), Buffer(value.kind, ONE, 1, data=data)
        )
        return Call("copy", {"x": whole(buffer), "out": out}, {}, value)

    def calls(self, step: Step) -> tuple[list[Call], list[Call], list[Call]]:
        """Those before the step's loop, in it, and after it."""
        value, scratch = step.value, self.plan.scratch.get(step)
        attrs = {
            key: item for key, item in value.attrs.items() if key not in ("fold", "early", "output")
        }
        fold, own = value.attrs.get("fold", 1), whole(scratch) if scratch else None
        args = [self.operand(read, fold) if read else None for read in step.reads]
        out = replace(self.result(step), is_tiled=step.is_row_wise, fold=fold)

        def call(kernel: str, attrs: dict[str, Any], **operands: Operand | None) -> Call:
            return Call(kernel, operands, attrs, value)

        def copies(x: Operand | None, to: Operand) -> list[Call]:
            return [] if x == to else [call("copy_i8" if to.form else "copy", {}, x=x, out=to)]

        if value.op == "concat":
            starts = [sum(x.width for x in value.operands[:at]) for at in range(len(args))]
            places = [out.columns(start, x.width) for start, x in zip(starts, value.operands)]
            return [], [each for x, to in zip(args, places) for each in copies(x, to)], []
        if value.op == "copy":
            return [], copies(args[0], out), []
        if value.op == "accumulate":
            how = attrs["reduce"]
            combine = call(
                "binary" if how == "sum" else "extremum",
                {"op": COMBINE[how]},
                lhs=out,
                rhs=own,
                out=out,
            )
            return (
                [self.fill(NEUTRAL[how], out, value)],
                [call("pool", attrs, x=args[0], out=own), combine],
                [],
            )
        operands = dict(zip(KERNELS[value.op].operands, args))
        before, after = [], []
        if value.op in SINKS:
            start = operands.pop("start")
            if own:
                before, after = (
                    [call("clear_counts", {}, out=own)],
                    [call("finish_scatter", attrs, counts=own, out=out)],
                )
            else:
                before = copies(start, out) if start else [self.fill(0.0, out, value)]
        operands |= {key: own for key in SCRATCH if key in KERNELS[value.op].parameters}
        return (
            before,
            [call(value.op, attrs, **operands, **({"out": out} if value.width else {}))],
            after,
        )


def lower(program: Program, plan: Plan) -> Code:
    lowering, blocks = Lowering(plan), []
    for stage in plan.stages:
        three = [Block(None), Block(stage.rows, stage.tile), Block(None)]
        for step in stage.steps:
            for block, calls in zip(three, lowering.calls(step)):
                block.calls += calls
        blocks += [block for block in three if block.calls]
    return Code(program.inputs, program.outputs, program.limits, blocks, plan.arena_bytes)
