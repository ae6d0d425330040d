"""Runs compiled models from C on a board, or from Rust, and reads their results back."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from kernlet import Network
from kernlet.back.interpreter import as_stored, count_of, shaped, with_ends
from kernlet.back.names import Names
from kernlet.ir import Array, Domain

from .boards import Board, library
from .cycles import Cost, measure
from .tools import ROOT, run

Case = Mapping[str, torch.Tensor]
Results = list[list[torch.Tensor]]
HARNESS = ROOT / "tests/firmware/model.h"


@dataclass
class Job:
    net: Network
    cases: Sequence[Case]

    def __post_init__(self) -> None:
        self.code = self.net._code
        self.members = Names(self.code, self.net.name).arrays

    def counts(self, case: Case) -> dict[Domain, int]:
        given = with_ends(case)
        return {x.rows: len(given[x.name]) for x in self.code.inputs if not x.rows.is_fixed}

    def length(self, array: Array, case: Case) -> int:
        return count_of(array.rows, self.counts(case)) * array.width

    def words(self, array: Array, case: Case) -> str:
        stored = as_stored(array, with_ends(case)[array.name]).view(torch.int32)
        return ",".join(str(word & 0xFFFFFFFF) for word in stored.tolist())

    @property
    def ram(self) -> int:
        return self.net.arena_bytes + sum(4 * x.rows.most * x.width for x in self.code.outputs)

    def in_c(self) -> Iterator[str]:
        """A table of the cases, and a function that runs them."""
        name, code = self.net.name, self.code
        yield f'#include "{name}.h"'
        rows = []
        for at, case in enumerate(self.cases):
            fields = [f".num_{rows.name} = {n}" for rows, n in self.counts(case).items()]
            for array in code.inputs:
                if words := self.words(array, case):
                    data = f"{name}_{at}_{self.members[array]}"
                    yield f"static const uint32_t {data}[] = {{{words}}};"
                    fields.append(f".{self.members[array]} = (const void *){data}")
            lengths = ", ".join(str(self.length(x, case)) for x in code.outputs)
            rows.append(f"{{{{{', '.join(fields)}}}, {{{lengths}}}}}")
        kind = f"struct {{ {name}_io io; size_t lens[{len(code.outputs)}]; }}"
        yield f"static const {kind} {name}_cases[] = {{{', '.join(rows)}}};"
        yield f"static void run_{name}(size_t at) {{"
        yield f"    {name}_io io = {name}_cases[at].io;"
        yield f"    const size_t *lens = {name}_cases[at].lens, bytes = {name.upper()}_ARENA_BYTES;"
        yield "    void *arena = take(bytes / 4);"
        outputs = list(enumerate(code.outputs))
        yield from (f"    io.{x.name} = take(lens[{k}]);" for k, x in outputs)
        yield f"    RUN({name}_run(&io, arena, bytes));"
        yield from (f"    show(io.{x.name}, lens[{k}]);" for k, x in outputs)
        # Again, with every output in the place of an input that has its shape.
        free = [x for x in code.inputs if x.dtype.is_floating_point]
        pairs = []
        for k, out in outputs:
            if twin := next((x for x in free if x.may_be(out)), None):
                free.remove(twin)
                pairs.append((k, out.name, self.members[twin]))
        for k, out_name, twin_name in pairs:
            yield f"    const uint32_t digest{k} = digest(io.{out_name}, lens[{k}]);"
            yield f"    io.{twin_name} = copied(io.{out_name}, io.{twin_name}, lens[{k}]);"
        yield from [f"    CHECK({name}_run(&io, arena, bytes) == KL_OK);"] * bool(pairs)
        yield from (f"    CHECK(digest{k} == digest(io.{x}, lens[{k}]));" for k, x, _ in pairs)
        yield "    release();\n}"

    def in_rust(self) -> Iterator[str]:
        name = f"models::{self.net.name}"
        for case in self.cases:
            inputs = (f"{self.members[x]}: &of(&[{self.words(x, case)}])" for x in self.code.inputs)
            outputs = self.code.outputs
            yield from (
                f"let mut {x.name} = of(&[u32::MAX; {self.length(x, case)}]);" for x in outputs
            )
            written = ", ".join(f"{x.name}: &mut {x.name}" for x in outputs)
            yield (
                f"{name}::run(&{name}::Inputs {{ {', '.join(inputs)} }}, "
                f"{name}::Outputs {{ {written} }}, &mut {name}::Arena::new()).unwrap();"
            )
            yield from (f"show(&{x.name});" for x in outputs)

    def read(self, lines: Iterator[str]) -> Results:
        def one(array: Array, case: Case) -> torch.Tensor:
            data = bytes.fromhex(next(lines).removeprefix("out"))
            words = torch.tensor(struct.unpack(f">{len(data) // 4}i", data), dtype=torch.int32)
            return shaped(
                array, words.view(array.kind.dtype), count_of(array.rows, self.counts(case))
            )

        return [[one(array, case) for array in self.code.outputs] for case in self.cases]


def results_in(printed: str, jobs: Sequence[Job]) -> list[Results]:
    lines = (line for line in printed.splitlines() if line.startswith("out"))
    return [job.read(lines) for job in jobs]


def link(board: Board, jobs: Sequence[Job], *options: str) -> Path:
    name = f"models_{jobs[0].net.name}"
    folder = board.path(f"{name}_source")
    sources = [job.net.write(folder)[1] for job in jobs]
    calls = (
        f"for (size_t at = 0; at < {len(job.cases)}; at++) run_{job.net.name}(at);" for job in jobs
    )
    lines = [f"#define RAM_BYTES {max(job.ram for job in jobs)}", f'#include "{HARNESS}"']
    lines += [line for job in jobs for line in job.in_c()]
    (folder / "main.c").write_text(
        "\n".join([*lines, "int main(void) {", *calls, "return 0;\n}\n"])
    )
    return board.link(name, [*options, folder / "main.c", *sources])


def run_in_c(board: Board, jobs: Sequence[Job], *options: str) -> list[Results]:
    return results_in(board.execute(link(board, jobs, *options)), jobs)


@dataclass
class Footprint:
    cost: Cost
    # In bytes. The code is the model's and all that it takes from kernlet and libgcc.
    code: int
    stack: int
    weights: int
    arena: int

    def __str__(self) -> str:
        cycles = f"{self.cost.cycles:,} modelled cycles, " * bool(self.cost.cycles)
        return (
            f"{cycles}{self.cost.instructions:,} instructions; flash {self.code:,} B of code and "
            f"{self.weights:,} B of weights; RAM {self.arena:,} B of "
            f"arena and {self.stack:,} B of stack"
        )


def footprint(board: Board, net: Network, case: Case) -> Footprint:
    program = link(board, [Job(net, [case])], "-DMEASURED")
    printed, [cost] = measure(board, program)
    source, alone = net.write(board.path(f"{net.name}_alone"))[1], board.path(f"{net.name}.o")
    run(board.tool("gcc"), *board.flags(), f"-I{ROOT / 'include'}", "-c", source, "-o", alone)
    flash = board.size_alone(f"{net.name}_run", alone, library(board))
    stack = int(printed.split("stack")[1].split()[0])
    return Footprint(cost, flash - net.weight_bytes, stack, net.weight_bytes, net.arena_bytes)
