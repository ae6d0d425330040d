"""Costs an emulator's trace in modelled Cortex-M4 cycles. docs/performance.md has the model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from .boards import M4F
from .tools import run

LOAD = re.compile(r"ldr(?!d)|vldr\S* s")
# The first that matches counts.
COSTS = [
    (r"ldrd|strd|v(ldr|str)\S* d", 3),
    (r"ldr|vldr|vstr|tb[bh]", 2),
    (r"vn?ml[as]|vfn?m[as]", 3),
    (r"vdiv|vsqrt", 14),
    (r"[su]div", 7),
    (r"vmov\S* \w+, \w+, \w+", 2),
    (r"", 1),
]
COMPUTES = re.compile(r"v(add|sub|n?mul|n?ml[as]|fn?m[as]|div|sqrt|cvt|neg|abs)\S* (s\d+)")
# Those of the FPU whose first operand is read.
READS_FIRST = re.compile(r"v(n?ml[as]|fn?m[as]|cmp|st|push)")


@dataclass(frozen=True)
class Instruction:
    size: int
    cycles: int
    is_load: bool
    # The single-precision register that it computes, and those that it reads.
    result: str | None
    inputs: frozenset[str]


@dataclass
class Cost:
    instructions: int = 0
    cycles: int = 0


def registers(operands: str) -> Iterator[str]:
    """Each word that the operands name, with a double register as its two halves."""
    named = r"\b([rsd])(\d+)(?:-[rsd](\d+))?|\b(?:sb|sl|fp|ip|sp|lr|pc)\b"
    for found in re.finditer(named, operands):
        kind, first, last = found.groups()
        if not kind:
            yield found[0]
            continue
        halves = 2 if kind == "d" else 1
        numbers = range(int(first) * halves, (int(last or first) + 1) * halves)
        yield from (f"{kind.replace('d', 's')}{number}" for number in numbers)


def decode(size: int, text: str) -> Instruction:
    operands = text.partition(" ")[2]
    if re.match(r"v?(ldm|stm|push|pop)", text):
        cycles = 1 + len([*registers(operands[operands.index("{") :])])
    else:
        cycles = next(cycles for pattern, cycles in COSTS if re.match(pattern, text))
    read = operands if READS_FIRST.match(text) else operands.partition(",")[2]
    is_fpu_reader = text.startswith("v") and not re.match("vld|vpop", text)
    inputs = frozenset(registers(read) if is_fpu_reader else ())
    computed = COMPUTES.match(text)
    return Instruction(size, cycles, bool(LOAD.match(text)), computed and computed[2], inputs)


def listing(program: Path) -> dict[int, Instruction]:
    lines = run(M4F.tool("objdump"), "--disassemble", program)
    rows = re.findall(r"(?m)^ *(\w+):\t((?:\w{4} )+) *\t([^@;<\n]*)", lines)
    return {
        int(address, 16): decode(2 * len(code.split()), " ".join(text.split()))
        for address, code, text in rows
    }


def stretches(trace: Iterable[int], code: dict[int, Instruction], mark: int) -> Iterator[Cost]:
    """The cost from each visit of `mark` to the next."""
    cost, before = None, code[mark]
    for address, following in pairwise(trace):
        if address == mark:
            if cost:
                yield cost
            cost = Cost()
        if cost:
            this = code[address]
            cost.instructions += 1
            cost.cycles += 1 if this.is_load and before.is_load else this.cycles
            cost.cycles += (before.result in this.inputs) + 2 * (following != address + this.size)
            before = this


def measure(program: Path) -> tuple[str, list[Cost]]:
    """What a program prints, and the costs between its calls of `mark`. The first two calls must
    follow each other, and what they take is subtracted from the others."""
    log, emulator = program.with_suffix(".trace"), M4F.qemu.partition(" -icount")[0]
    is_old = "-singlestep" in run(emulator.split()[0], "-help")
    stepping = "-singlestep" if is_old else "-accel tcg,one-insn-per-tb=on"
    printed = replace(M4F, qemu=f"{emulator} {stepping} -d exec,nochain").execute(
        program, "-D", log
    )
    symbols = run(M4F.tool("nm"), program)
    (mark,) = re.findall(r"(?m)^(\w+) . mark$", symbols)
    with log.open() as lines:
        trace = (int(line.split("/")[1], 16) for line in lines if line.startswith("Trace"))
        empty, *costs = stretches(trace, listing(program), int(mark, 16))
    log.unlink()
    return printed, [
        Cost(cost.instructions - empty.instructions, cost.cycles - empty.cycles) for cost in costs
    ]
