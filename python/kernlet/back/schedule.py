"""Orders a program into stages, each a loop that takes a tile of rows through a chain of steps.

Values that must exist whole are scheduled in the program's order. Each pulls in the row-by-row
steps that it needs, which therefore run as late as they can, in its own loop. A loop ends where a
step needs all rows of something made in it.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from ..builder import Builder
from ..ir import Array, Domain, Kind, Program, Value
from ..kernels import KERNELS

STORED = ("input", "constant", "count")
VIEWS = ("slice", "reshape")
# These take tiles of their first argument's rows, and are complete when that loop ends.
SINKS = ("scatter", "put", "accumulate")
# These run once, on whole buffers.
BARRIERS = (
    "pool",
    "sum_edges",
    "knn",
    "nonzero",
    "check_indices",
    "pool_i8",
    "edge_order",
    "edge_offsets",
)


@dataclass(eq=False)
class Stage:
    # What its loop runs over. A barrier has none.
    rows: Domain | None
    steps: "list[Step]" = field(default_factory=list)
    tile: int = 0


@dataclass(eq=False)
class Step:
    value: Value
    stage: Stage | None
    reads: "list[Read | None]" = field(default_factory=list)
    # The output that it writes.
    output: Array | None = None

    @property
    def is_row_wise(self) -> bool:
        return self.value.op not in STORED + SINKS + BARRIERS


@dataclass(eq=False)
class Read:
    source: Step
    # The source's value, or a view of it.
    view: Value
    # Whether the reader takes it a tile at a time.
    is_tiled: bool

    @property
    def keeps_pace(self) -> bool:
        """Whether each tile needs only the same tile of the source."""
        return self.is_tiled and not is_reshaped(self.view)


def base(value: Value) -> Value:
    return base(value.operands[0]) if value.op in VIEWS else value


def is_reshaped(view: Value) -> bool:
    return view.op == "reshape" or (view.op == "slice" and is_reshaped(view.operands[0]))


def loop_of(value: Value) -> Domain | None:
    return (
        None
        if value.op in BARRIERS
        else value.operands[0].rows
        if value.op in SINKS
        else value.rows
    )


def is_tiled(value: Value, position: int) -> bool:
    arg, kernel = value.args[position], KERNELS.get(value.op)
    return (
        arg is not None
        and arg.rows is loop_of(value)
        and not (kernel and kernel.reads_whole(position))
    )


def in_step(value: Value) -> list[Value]:
    """The values whose tiles it takes as they are made."""
    tiled = [arg for at, arg in enumerate(value.args) if arg and is_tiled(value, at)]
    return [base(arg) for arg in tiled if not is_reshaped(arg)]


def is_cheaper_again(value: Value) -> bool:
    """Whether each loop that needs it should make its own tiles, rather than one keep them all."""
    if value.op == "quantize":
        return value.width > 32 and base(value.operands[0]).op == "input"
    if value.op == "linear":
        x = base(value.operands[0])
        return 2 * x.width <= value.width and x.op in ("input", "concat", "gather")
    return value.op in ("gather", "gather_i8", "copy", "from_indices", "count_up")


class Scheduler:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.stages: list[Stage] = []
        self.steps: dict[Value, Step] = {}
        # Those that exist whole, or will if a later stage reads them.
        self.kept: set[Value] = set()
        self.reads_left: Counter[Value] = Counter()

    def run(self, copies: list[Value]) -> list[Stage]:
        values = [value for value in self.program.values() if value.op not in VIEWS]
        whole = {base(value) for value in self.program.results}
        for value in values:
            self.reads_left.update(map(base, value.operands))
            whole |= {
                base(arg)
                for at, arg in enumerate(value.args)
                if arg and (is_reshaped(arg) or not is_tiled(value, at))
            }
        self.reads_left.update(map(base, self.program.results))
        for value in values:
            if value.op in STORED:
                self.steps[value] = Step(value, None)
                self.kept.add(value)
            elif value in whole or value.op in SINKS + BARRIERS or self.frees_memory(value):
                self.place(value)
                self.kept.add(value)
        # An output may be an input, which a loop must then be done with, but for its own tile.
        for stage in self.stages[-1:]:
            reads = [read for step in stage.steps for read in step.reads if read]
            if any(self.may_be_output(read.source.value) and not read.keeps_pace for read in reads):
                self.stages.append(Stage(None))
        for array, copy in zip(self.program.outputs, copies):
            self.place(copy).output = array
        return [stage for stage in self.stages if stage.steps]

    def may_be_output(self, value: Value) -> bool:
        return value.op == "input" and any(map(value.attrs["array"].may_be, self.program.outputs))

    def pending(self, root: Value, stage: Stage | None = None) -> list[Value]:
        """The steps that `root` still needs in its loop, and itself, each after its arguments."""
        order: dict[Value, None] = {}
        waiting = [root]
        while waiting:
            missing = [
                x for x in in_step(waiting[-1]) if x not in order and not self.is_ready(x, stage)
            ]
            if missing:
                waiting += missing[::-1]
            else:
                order[waiting.pop()] = None
        return list(order)

    def is_ready(self, value: Value, stage: Stage | None) -> bool:
        return value in self.kept or (value in self.steps and self.steps[value].stage is stage)

    def frees_memory(self, value: Value) -> bool:
        """Whether making it now ends the life of more buffers than it takes, as in a running
        sum."""
        if self.is_repeated(value):
            return False
        chain = self.pending(value)
        reads = Counter(base(arg) for step in chain for arg in step.operands)
        freed = [
            x
            for x in reads
            if x in self.kept
            and x.op not in STORED
            and x.rows is value.rows
            and reads[x] == self.reads_left[x]
        ]
        is_closed = all(reads[x] == self.reads_left[x] or self.is_repeated(x) for x in chain[:-1])
        return is_closed and sum(x.width for x in freed) > value.width

    def is_repeated(self, value: Value) -> bool:
        # On nodes a product is dear, and its buffer small.
        return is_cheaper_again(value) and (
            value.op != "linear" or value.rows is not self.program.nodes
        )

    def place(self, root: Value) -> Step:
        rows, last = loop_of(root), self.stages[-1] if self.stages else None
        if not (last and rows and last.rows is rows and self.fits(root, last)):
            self.stages.append(last := Stage(rows))
        for value in self.pending(root, last):
            if value not in self.steps:
                self.reads_left.subtract(map(base, value.operands))
            self.steps[value] = Step(value, last, self.reads(value))
            last.steps.append(self.steps[value])
            if not self.is_repeated(value):
                self.kept.add(value)
        return self.steps[root]

    def reads(self, value: Value) -> list[Read | None]:
        return [
            Read(self.steps[base(arg)], arg, is_tiled(value, at)) if arg else None
            for at, arg in enumerate(value.args)
        ]

    def fits(self, root: Value, stage: Stage) -> bool:
        for value in self.pending(root, stage):
            for at, arg in enumerate(value.args):
                step = self.steps.get(base(arg)) if arg else None
                if arg and step and step.stage is stage:
                    if not (step.is_row_wise and Read(step, arg, is_tiled(value, at)).keeps_pace):
                        return False
        return True


def schedule(b: Builder, program: Program) -> list[Stage]:
    program = replace(program, results=list(program.results))
    scheduler, copies = Scheduler(program), []
    for at, (array, value) in enumerate(zip(program.outputs, program.results)):
        b.layer = value.layer
        if scheduler.may_be_output(base(value)):
            value = program.results[at] = b.make(
                "copy", [value], value.rows, value.width, early=True
            )
        op = "copy" if array.kind == Kind.FLOAT else "to_indices"
        copies.append(b.make(op, [value], value.rows, value.width, array.kind, output=array))
    return scheduler.run(copies)
