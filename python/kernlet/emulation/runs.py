"""Runs compiled models from C on a board, or from Rust, and reads their results back."""

import re
import shutil
import struct
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from ..graph.domains import Array, Domain
from ..host import laid_out
from ..native import ROOT
from ..render.names import members
from .boards import WARNINGS, Board, library
from .cycles import Cost, measure
from .tools import in_parallel, run

if TYPE_CHECKING:
    from ..network import Network

Case = Mapping[str, torch.Tensor]
Call = tuple[dict[Domain, int], dict[Array, torch.Tensor]]
# For each case its outputs, or None if it was refused.
Results = list[list[torch.Tensor] | None]
HARNESS = Path(__file__).with_name("harness.h")


def words(x: torch.Tensor) -> str:
    return ",".join(str(word & 0xFFFFFFFF) for word in x.flatten().view(torch.int32).tolist())


@dataclass
class Job:
    net: "Network"
    cases: Sequence[Case]
    # New ones, for a model that takes them.
    weights: bytes | None = None
    # For a model that learns, before the cases: arguments of `Network.learn`, and for each step the
    # number of its lesson and its rate.
    lessons: Sequence[Mapping[str, Any]] = ()
    steps: Sequence[tuple[int, float]] = ()

    def __post_init__(self) -> None:
        program = self.net._program
        self.inputs, self.outputs = program.inputs, list(program.results)
        self.members = members(self.net._code, self.net.name)
        self.calls = [laid_out(program, case) for case in self.cases]
        self.taught = [self.net._learning.laid_out(self.net.name, x) for x in self.lessons]
        self.layout = self.net._code.layout
        # Once it has run: each step's loss, or None if it was refused, and what they have left.
        self.losses: list[float | None] = []
        self.learned = b""

    @property
    def ram(self) -> int:
        outputs = sum(4 * x.rows.most * x.width for x in self.outputs)
        return self.net.arena_bytes + outputs + (self.layout.size if self.layout else 0)

    @property
    def weight_words(self) -> str:
        return words(torch.frombuffer(bytearray(self.weights or b""), dtype=torch.int32))

    def filled(self, label: str, call: Call, arrays: Sequence[Array]) -> tuple[str, str]:
        """The constants of a call's inputs, and the initialiser of its `io`."""
        (counts, held), name = call, self.net.name
        data = {x: f"{name}_{label}_{self.members[x]}" for x in arrays if held[x].numel()}
        fields = [f".num_{each.name} = {counts[each]}" for each in self.net._code.given]
        fields += [f".{self.members[x]} = (void *){own}" for x, own in data.items()]
        fields += [f".learned = &{name}_so_far"] * bool(self.layout)
        lines = (
            f"static const uint32_t {own}[] = {{{words(held[x])}}};" for x, own in data.items()
        )
        return "\n".join(lines), f"{{{', '.join(fields)}}}"

    def teaching_in_c(self) -> Iterator[str]:
        name, arrays = self.net.name, self.net._learning.program.inputs
        parts = [self.filled(f"lesson_{at}", x, arrays) for at, x in enumerate(self.taught)]
        yield from (data for data, _ in parts)
        yield f"static void teach_{name}(void) {{"
        yield f"    CHECK({name}_reset(&{name}_so_far) == KL_OK);"
        if self.steps:
            steps = ", ".join(f"{{{at}, {float(rate).hex()}}}" for at, rate in self.steps)
            yield f"    static const {name}_io lessons[] = {{{', '.join(io for _, io in parts)}}};"
            yield f"    static const step steps[] = {{{steps}}};"
            yield f"    TEACH({name}_learn, {name}_so_far, {name.upper()}_ARENA_BYTES);"
        yield f"    show(&{name}_so_far, sizeof {name}_so_far / 4);\n}}"

    def in_c(self) -> Iterator[str]:
        """Its data, and the functions that teach the model and run the cases."""
        name = self.net.name
        yield f'#include "{name}.h"'
        if self.layout:
            yield f"static {name}_learned {name}_so_far;"
            yield from self.teaching_in_c()
        if self.cases:
            yield from self.running_in_c()

    def main_in_c(self) -> str:
        name = self.net.name
        runs = f"for (size_t at = 0; at < {len(self.cases)}; at++) run_{name}(at);"
        return f"teach_{name}();" * bool(self.layout) + runs * bool(self.cases)

    def running_in_c(self) -> Iterator[str]:
        name, rows = self.net.name, []
        for at, call in enumerate(self.calls):
            data, io = self.filled(str(at), call, self.inputs)
            yield data
            rows.append(f"{{{io}, {{{', '.join(str(call[1][x].numel()) for x in self.outputs)}}}}}")
        kind = f"struct {{ {name}_io io; size_t lens[{len(self.outputs)}]; }}"
        yield f"static const {kind} {name}_cases[] = {{{', '.join(rows)}}};"
        yield f"static void run_{name}(size_t at) {{"
        yield f"    {name}_io io = {name}_cases[at].io;"
        yield f"    const size_t *lens = {name}_cases[at].lens, bytes = {name.upper()}_ARENA_BYTES;"
        if self.weights:
            yield f"    static const uint32_t weights[] = {{{self.weight_words}}};"
            yield f"    CHECK({name}_check_weights(weights, sizeof weights) == KL_OK);"
            yield "    io.weights = weights;"
        yield "    void *arena = take(bytes / 4);\n    kl_status status;"
        places = {x: f"io.{self.members[x]}, lens[{k}]" for k, x in enumerate(self.outputs)}
        for k, array in enumerate(self.outputs):
            room = f"take(lens[{k}])"
            room = f"copied({room}, {places[array]})" if array in self.inputs else room
            yield f"    io.{self.members[array]} = {room};"
        yield f'    RUN({name}_run(&io, arena, bytes));\n    printf("status %d\\n", (int)status);'
        for array, place in places.items():
            yield f"    show({place});"
            if array not in self.inputs:
                yield f"    CHECK(status == KL_OK || is_untouched({place}));"
        if not set(self.inputs) & set(self.outputs):
            yield from self.again_in_place()
        yield "    release();"
        yield f"    SELF_TEST({name}_self_test, {name.upper()}_SELF_TEST_BYTES);\n}}"

    def again_in_place(self) -> Iterator[str]:
        """With every output in the place of an input that has its shape."""
        free, checks = [x for x in self.inputs if x.type.is_float], []
        for k, array in enumerate(self.outputs):
            if twin := next((x for x in free if x.may_be(array)), None):
                free.remove(twin)
                out, given = (f"io.{self.members[x]}" for x in (array, twin))
                yield f"    const uint32_t digest{k} = digest({out}, lens[{k}]);"
                yield f"    {given} = copied({out}, {given}, lens[{k}]);"
                checks.append(f"    CHECK(status || digest{k} == digest({out}, lens[{k}]));")
        if checks:
            yield from [f"    CHECK({self.net.name}_run(&io, arena, bytes) == status);", *checks]

    def in_rust(self) -> Iterator[str]:
        """Each output is one element longer than it needs to be."""
        name, member = f"models::{self.net.name}", self.members
        yield f"{name}::self_test(arena).unwrap();"
        given = ", weights: None" * (self.net._code.plan_hash is not None)
        if self.weights:
            yield f"let weights = [{self.weight_words}];\n{name}::check_weights(&weights).unwrap();"
            yield f"assert!({name}::check_weights(&weights[1..]).is_err());"
            given = ", weights: Some(&weights)"
        read = [x for x in self.inputs if x not in self.outputs]
        if self.layout:
            yield from self.teaching_in_rust(read)
        for _, held in self.calls:
            inputs = ", ".join(f"{member[x]}: &of(&[{words(held[x])}])" for x in read)
            for k, x in enumerate(self.outputs):
                own = f"{words(held[x])}, 7" if x in self.inputs else f"7; {held[x].numel() + 1}"
                yield f"let mut out{k} = of(&[{own}]);"
            outputs = ", ".join(f"{member[x]}: &mut out{k}" for k, x in enumerate(self.outputs))
            yield f"let inputs = {name}::Inputs {{ {inputs}{given} }};"
            rest = "&learned, " * bool(self.layout) + "arena"
            yield f"status({name}::run(&inputs, {name}::Outputs {{ {outputs} }}, {rest}));"
            yield from (f"show(&out{k});" for k in range(len(self.outputs)))

    def teaching_in_rust(self, read: list[Array]) -> Iterator[str]:
        """What it has learnt goes through its bytes."""
        name = f"models::{self.net.name}"
        others = [x for x in self.net._learning.program.inputs if x not in read]
        yield f"let mut taught = {name}::Learned::COMPILED;"
        for at, rate in self.steps:
            inputs, targets = (
                ", ".join(
                    f"{self.members[x]}: &of(&[{words(self.taught[at][1][x])}])" for x in each
                )
                for each in (read, others)
            )
            structs = f"&{name}::Inputs {{ {inputs} }}, &{name}::Targets {{ {targets} }}"
            yield f"let loss = {name}::learn({structs}, &mut taught, {rate}f32, arena);"
            yield "status(loss.map(drop));\nshow(&[loss.unwrap_or(0.0), f32::from_bits(7)]);"
        yield f"let mut bytes = [0; {name}::LEARNED_BYTES];"
        yield f"let mut learned = {name}::Learned::COMPILED;"
        yield "taught.store(&mut bytes);\nassert!(learned.load(&bytes[4..]).is_err());"
        yield "learned.load(&bytes).unwrap();\nshow_bytes(&bytes);"

    def read(self, lines: Iterator[str]) -> Results:
        def shown() -> bytes:
            return np.frombuffer(bytes.fromhex(next(lines)[3:]), ">u4").astype("<u4").tobytes()

        def one(array: Array, room: torch.Tensor) -> torch.Tensor:
            found = torch.from_numpy(np.frombuffer(shown(), "<i4").astype("i4"))
            return found.view(room.dtype).view(room.shape).to(array.dtype)

        steps = [(next(lines), struct.unpack("<f", shown())[0]) for _ in self.steps]
        self.losses = [loss if status == "status 0" else None for status, loss in steps]
        self.learned = shown() if self.layout else b""
        results: Results = []
        for _, held in self.calls:
            status, outputs = next(lines), [one(x, held[x]) for x in self.outputs]
            results.append(outputs if status == "status 0" else None)
        return results


def results_in(printed: str, jobs: Sequence[Job]) -> list[Results]:
    lines = (line for line in printed.splitlines() if line.startswith(("out", "status")))
    return [job.read(lines) for job in jobs]


@dataclass(frozen=True)
class Build:
    """How a model's source is compiled."""

    board: Board
    is_portable: bool = False
    options: tuple[str, ...] = ()
    uses_clang: bool = False
    # Without, each product after a ReLU is given ones. Only its time is then of use.
    skips_zeros: bool = True

    def path(self, name: str) -> Path:
        """Builds that differ can run side by side."""
        kind = f"{'portable' * self.is_portable}{'clang' * self.uses_clang}{len(self.options)}"
        return self.board.path(f"{name}_{kind}")

    def object_of(self, source: Path) -> Path:
        board, made = self.board, source.with_suffix(".o")
        if not self.skips_zeros:
            calls = r"(?m)^( +\w+relu_product_(?:blocks|\d+)\()([^,]+),\s+(\d+)"
            text, ones = source.read_text(), r"\1((void)(\2), all_ones), \3"
            depth = max((int(x[3]) for x in re.finditer(calls, text)), default=0)
            start = f"static const float all_ones[] = {{{'1,' * depth}}};\n" * bool(depth)
            source.write_text(start + re.sub(calls, ones, text))
        compiler = board.clang() if self.uses_clang else [board.tool("gcc"), *board.flags()]
        options = ["-O2", "-ffunction-sections", *WARNINGS, "-Wconversion", *self.options]
        headers = [f"-I{ROOT / 'include'}"] * (not self.is_portable)
        run(*compiler, *options, *headers, "-c", source, "-o", made)
        return made

    def link(self, jobs: Sequence[Job], *more: str, rival: Path | None = None) -> tuple[Path, Path]:
        """The program, and the first model's object. A rival's object stands in for that."""
        folder = self.path(f"{jobs[0].net.name}_source")
        shutil.rmtree(folder, ignore_errors=True)
        core = "portable" if self.is_portable else None
        sources = [job.net.write(folder, core=core)[1] for job in jobs]
        objects = [rival] if rival else in_parallel(self.object_of, sources)
        calls = (job.main_in_c() for job in jobs)
        lines = [f"#define RAM_BYTES {max(job.ram for job in jobs)}", f'#include "{HARNESS}"']
        lines += [*(line for job in jobs for line in job.in_c()), "int main(void) {", *calls]
        (folder / "main.c").write_text("\n".join([*lines, "return 0;\n}\n"]))
        inputs: list[str | Path] = [*self.options, *more, folder / "main.c", *objects]
        name = self.path(jobs[0].net.name).name
        return self.board.link(name, inputs, not self.is_portable), objects[0]

    def run(self, jobs: Sequence[Job]) -> list[Results]:
        """In a folder of its own, as models of one name may run side by side."""
        with tempfile.TemporaryDirectory() as folder:
            apart = replace(self, board=replace(self.board, folder=Path(folder)))
            return results_in(self.board.execute(apart.link(jobs)[0]), jobs)


@dataclass
class Footprint:
    cost: Cost
    # In bytes. The code is the model's and all that it takes from kernlet, libm and libgcc.
    code: int
    constants: int
    stack: int
    # The arena, or a rival's static arrays.
    arena: int
    outputs: list[torch.Tensor]
    learned: bytes

    def __str__(self) -> str:
        cycles = f"{self.cost.cycles:,} modelled cycles, " * bool(self.cost.cycles)
        return (
            f"{cycles}{self.cost.instructions:,} instructions; flash {self.code:,} B of code and "
            f"{self.constants:,} B of constants; RAM {self.arena:,} B of "
            f"arena and {self.stack:,} B of stack"
        )


def footprint(
    build: Build, net: "Network", case: Case, rival: Path | None = None, rate: float | None = None
) -> Footprint:
    """Of a call, or with a rate of one step of learning."""
    board, entry = build.board, "run" if rate is None else "learn"
    job = Job(net, [case]) if rate is None else Job(net, [], lessons=[case], steps=[(0, rate)])
    program, own = build.link([job], "-DMEASURED", rival=rival)
    printed, [cost] = measure(board, program)
    [outputs] = results_in(printed, [job])[0] or [None]
    needs = [
        "--specs=picolibc.specs",
        "-Wl,--defsym=__flash_size=64M,--defsym=__ram_size=64M",
        "-lc",
    ] + [library(board)] * (not build.is_portable)
    flash = board.size_alone(f"{net.name}_{entry}", own, *needs)
    sections = [line.split() for line in run(board.tool("size"), "-A", own).splitlines()]
    constants = sum(
        int(row[1])
        for row in sections
        if row and re.match(r"\.s?rodata(?!.*self_test|.*reset|.*str1)", row[0])
    )
    stack = int(printed.split("stack")[1].split()[0])
    # Plain C has static arrays in place of an arena.
    arena = board.sizes(own)[1] if rival and rival.stem == "plain" else net.arena_bytes
    return Footprint(cost, flash - constants, constants, stack, arena, outputs or [], job.learned)


def costs_by_step(build: Build, net: "Network", case: Case) -> list[Cost]:
    """The hook changes the code around it, so these add up to about the whole."""
    hook = f"-D{net.name.upper()}_AFTER_STEP(step)={{ extern void mark(void); mark(); mark(); }}"
    program, _ = replace(build, options=(*build.options, hook)).link(
        [Job(net, [case])], "-DMEASURED"
    )
    return measure(build.board, program)[1][: len(net._code.steps)]
