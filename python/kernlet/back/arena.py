"""Gives each step a buffer, each buffer a place in the arena, and each loop its tile."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import torch

from ..ir import ONE, Array, Domain, Kind, Value, fixed
from ..kernels import KERNELS
from .schedule import SINKS, Read, Stage, Step

# Fewer rows would spend their cycles on the calls' checks, and more would gain nothing.
LEAST_TILE, MOST_TILE = 8, 128
# Tiles past the least take what the arena has free anyway, and up to this share of it more.
TILE_SHARE = 1 / 16
WORD = 4
# The operands that a kernel writes beside its result.
SCRATCH = ("counts", "distances", "spare")


@dataclass(eq=False)
class Buffer:
    """It is an `array` of the caller's, constant `data`, the count `of` some rows, or in the
    arena."""

    kind: Kind
    rows: Domain
    width: int
    name: str = ""
    array: Array | None = None
    data: torch.Tensor | None = None
    of: Domain | None = None
    # The loop of which it holds one tile. Otherwise it holds all rows.
    loop: Stage | None = None
    # The first and the last step that use it, by their numbers. In bytes, where it starts.
    first: int = 0
    last: int = 0
    offset: int = 0

    @property
    def is_in_arena(self) -> bool:
        return self.array is None and self.data is None and self.of is None

    @property
    def size(self) -> int:
        rows = self.loop.tile if self.loop else self.rows.most
        return -(-rows * self.width * self.kind.size // WORD) * WORD


@dataclass
class Plan:
    stages: list[Stage]
    # The buffer of each step, and the column where its result starts.
    homes: dict[Step, tuple[Buffer, int]]
    scratch: dict[Step, Buffer]
    arena_bytes: int


def scratch_for(value: Value) -> Buffer | None:
    if value.op == "scatter" and value.attrs["reduce"] != "sum" and value.args[2] is None:
        return Buffer(Kind.INDEX, value.rows, 1, "counts")
    if value.op in ("edge_order", "edge_offsets"):
        other = (
            value.operands[0].rows
            if value.op == "edge_offsets"
            else fixed(value.attrs["of"].most + 1)
        )
        return Buffer(Kind.INDEX, other, 1, "spare")
    if value.op == "knn":
        return Buffer(Kind.FLOAT, value.rows, 1, "distances")
    return Buffer(value.kind, ONE, value.width, "partial") if value.op == "accumulate" else None


def label(value: Value) -> str:
    does = (value.attrs.get(key) for key in ("function", "op", "reduce"))
    return f"{value.layer} {next(filter(None, does), value.op)}"


class Planner:
    def __init__(self, stages: list[Stage]) -> None:
        self.stages = stages
        self.steps = [step for stage in stages for step in stage.steps]
        self.numbers = {step: number for number, step in enumerate(self.steps)}
        self.readers: dict[Step, list[tuple[Step, Read]]] = defaultdict(list)
        for step in self.steps:
            for read in filter(None, step.reads):
                self.readers[read.source].append((step, read))
        self.homes: dict[Step, tuple[Buffer, int]] = {}
        self.scratch: dict[Step, Buffer] = {}
        # The step whose result each buffer of the arena holds so far.
        self.holds: dict[Buffer, Step] = {}

    def span(self, step: Step) -> tuple[int, int]:
        assert step.stage
        return self.numbers[step.stage.steps[0]], self.numbers[step.stage.steps[-1]]

    def is_tile(self, step: Step) -> bool:
        local = (user.stage is step.stage and read.keeps_pace for user, read in self.readers[step])
        return step.is_row_wise and all(local)

    def is_done_with(self, source: Step, writer: Step) -> bool:
        """Whether `writer` may overwrite the result of `source`, of its own shape."""
        kernel = KERNELS.get(writer.value.op)
        for user, read in self.readers[source]:
            if user is writer:
                is_start = (
                    writer.value.op in SINKS and read is writer.reads[-1] and not read.is_tiled
                )
                is_same = kernel and kernel.works_in_place and read.keeps_pace
                if read.view is not source.value or not (is_same or is_start):
                    return False
            elif self.numbers[user] > self.numbers[writer]:
                return False
            elif user.stage is writer.stage and not (read.keeps_pace and writer.is_row_wise):
                return False
        return writer.is_row_wise or source.stage is not writer.stage

    def write_outputs_directly(self) -> None:
        """Drops the copy to an output, where no input that may share its memory is still needed."""
        checks = [self.numbers[step] for step in self.steps if step.value.op == "check_indices"]
        for copy in [step for step in self.steps if step.output]:
            [read], array = copy.reads, copy.output
            assert read and array and copy.stage
            maker = read.source
            is_free = maker.stage and not maker.output and read.view is maker.value
            is_checked = self.numbers.get(maker, 0) > max(checks, default=-1)
            if (
                copy.value.op == "copy"
                and is_free
                and is_checked
                and self.spares_inputs(maker, array)
            ):
                maker.output, copy.output = array, None
                self.homes[copy] = self.home(maker)

    def spares_inputs(self, maker: Step, output: Array) -> bool:
        inputs = [x for x in self.readers if x.value.op == "input"]
        rivals = [x for x in inputs if x.value.attrs["array"].may_be(output)]
        # These write before their own place in a loop.
        is_early = maker.value.op in ("concat", *SINKS)
        in_loop = any(user.stage is maker.stage for x in rivals for user, _ in self.readers[x])
        return not (is_early and in_loop) and all(self.is_done_with(x, maker) for x in rivals)

    def host(self, step: Step) -> tuple[Step, int] | None:
        """The concatenation into which the step can write its columns itself."""
        if (
            len(self.readers[step]) != 1
            or step.value.attrs.get("fold", 1) > 1
            or not self.is_tile(step)
        ):
            return None
        [(user, read)] = self.readers[step]
        if (
            user.value.op != "concat"
            or read.view is not step.value
            or user.value.form != step.value.form
        ):
            return None
        return user, sum(x.width for x in user.value.operands[: user.reads.index(read)])

    def home(self, step: Step, first: Step | None = None) -> tuple[Buffer, int]:
        """`first` writes to it before the step itself does."""
        if step in self.homes:
            return self.homes[step]
        value, column = step.value, 0
        buffer = Buffer(value.kind, value.rows, value.width, label(value))
        if step.stage is None or step.output:
            buffer.array = step.output or value.attrs.get("array")
            if step.stage is None:
                buffer.data, buffer.of = value.data, value.attrs.get("of")
        elif found := self.host(step):
            (buffer, _), column = self.home(found[0], step), found[1]
        else:
            buffer.loop = step.stage if self.is_tile(step) else None
            buffer.first = self.numbers[first or step] if buffer.loop else self.span(step)[0]
            buffer = (None if first else self.spare(step, buffer)) or buffer
            self.holds[buffer] = step
            ends = (
                self.numbers[user] if buffer.loop else self.span(user)[1]
                for user in [step, *(user for user, _ in self.readers[step])]
            )
            buffer.last = max(buffer.last, *ends)
        self.homes[step] = buffer, column
        return buffer, column

    def spare(self, step: Step, wanted: Buffer) -> Buffer | None:
        """A buffer of the same shape that this stage is done with."""
        for buffer, holder in self.holds.items():
            is_alike = all(
                getattr(buffer, key) == getattr(wanted, key)
                for key in ("kind", "rows", "width", "loop")
            )
            if is_alike and buffer.last >= wanted.first and self.is_done_with(holder, step):
                is_read = any(user is step for user, _ in self.readers[holder])
                if is_read or (
                    step.is_row_wise
                    and not buffer.loop
                    and (holder.stage is not step.stage or holder.is_row_wise)
                ):
                    return buffer
        return None

    def run(self) -> Plan:
        self.write_outputs_directly()
        for step in self.steps:
            for each in [*(read.source for read in step.reads if read), step]:
                self.home(each)
            if scratch := scratch_for(step.value):
                scratch.name = f"{step.value.layer} {scratch.name}"
                scratch.first, scratch.last = self.span(step)
                self.scratch[step] = scratch
        buffers = [buffer for buffer in [*self.holds, *self.scratch.values()] if buffer.width]
        whole = [buffer for buffer in buffers if not buffer.loop]
        least = pack(whole)
        loops = {
            stage: [x for x in buffers if x.loop is stage] for stage in self.stages if stage.rows
        }
        size = max([least, *(self.fit(stage, tiles, whole, 0) for stage, tiles in loops.items())])
        room = max(size, int(least * (1 + TILE_SHARE)))
        size = max(
            [8, least, *(self.fit(stage, tiles, whole, room) for stage, tiles in loops.items())]
        )
        return Plan(self.stages, self.homes, self.scratch, -(-size // 8) * 8)

    def fit(self, stage: Stage, tiles: list[Buffer], whole: list[Buffer], room: int) -> int:
        """Takes the largest tile that ends within `room`, or else the least. Returns that end."""
        assert stage.rows
        most, (first, last) = stage.rows.most, self.span(stage.steps[0])
        others = [x for x in whole if x.first <= last and first <= x.last]
        sizes = [most] if most <= MOST_TILE or not tiles else []
        for stage.tile in sizes + [n for n in range(MOST_TILE, LEAST_TILE - 1, -4) if n < most]:
            if (end := pack(tiles, others)) <= room:
                break
        return end


def pack(buffers: list[Buffer], others: Iterable[Buffer] = ()) -> int:
    """Places the largest first, each as low as it fits. Returns the end of the highest."""
    placed = list(others)
    for buffer in sorted(buffers, key=lambda each: -each.size):
        rivals = (x for x in placed if x.first <= buffer.last and buffer.first <= x.last)
        buffer.offset = 0
        for rival in sorted(rivals, key=lambda each: each.offset):
            if rival.offset < buffer.offset + buffer.size:
                buffer.offset = max(buffer.offset, rival.offset + rival.size)
        placed.append(buffer)
    return max((buffer.offset + buffer.size for buffer in buffers), default=0)
