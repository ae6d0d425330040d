"""Builds and runs the programs of tests/firmware. harness.h describes what they print."""

from dataclasses import dataclass
from pathlib import Path

from kernlet.emulation.boards import Board

from .elements import ELEMENTS, FLOATS, INTEGERS
from .tools import ROOT, fail, in_parallel

# Each source file, and the element types to compile it for.
PROGRAMS = {
    "boundary": ["f32"],
    "compact": ["f32"],
    "vectors": ["f32"],
    "int8": ["f32"],
    "floats": [*FLOATS],
    "network": [*FLOATS],
    "long_sums": [*FLOATS],
    "layers": [*FLOATS],
    "tuned": ["f32"],
    "numbers": [*ELEMENTS],
}


@dataclass
class Report:
    # The words of each `exact` and `close` line, after the program's name.
    results: list[list[str]]
    # The most bytes that each symbol used.
    stacks: dict[str, int]


def run_suite(board: Board, *options: str) -> Report:
    def run_one(program: tuple[str, str]) -> list[list[str]]:
        source, suffix = program
        defines = [
            f"-DTYPE={suffix}",
            f"-DELEMENT={ELEMENTS[suffix]}",
            f"-DIS_INTEGER={suffix in INTEGERS:d}",
        ]
        name = f"{source}_{suffix}"
        linked = board.link(name, [*defines, *options, ROOT / f"tests/firmware/{source}.c"])
        if board.qemu and any("malloc" in symbol for symbol in board.symbols(linked)):
            fail(f"{name} for {board.name} links malloc")
        return [[name, *line.split()] for line in board.execute(linked).splitlines()]

    programs = [(source, suffix) for source, suffixes in PROGRAMS.items() for suffix in suffixes]
    report = Report([], {})
    for lines in in_parallel(run_one, programs):
        for words in lines:
            if words[1] == "stack":
                report.stacks[words[2]] = max(report.stacks.get(words[2], 0), int(words[3]))
            else:
                report.results.append(words)
    return report


def check_sensor_mesh(board: Board, program: Path) -> None:
    printed = board.execute(program)
    if "3 reads 35.5, its neighbours 20.75" not in printed or "ranks 6.0 of 6" not in printed:
        fail(f"the sensor mesh on {board.name} printed:\n{printed}")
