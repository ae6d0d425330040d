"""Costs an emulator's trace in modelled Cortex-M4 cycles. docs/performance.md has the model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from .boards import M4F, Board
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


Block = tuple[int, ...]


def thumb_starts(lines: list[str]) -> Block:
    """The emulator lists a Helium instruction as two halves, so this goes by the encodings."""
    address, starts = int(lines[0][:10], 16), []
    halves = iter(half for line in lines for half in line[13:22].split())
    for half in halves:
        starts.append(address)
        address += 4 if int(half, 16) >= 0xE800 and next(halves, True) else 2
    return tuple(starts)


def blocks(log: Iterable[str], is_thumb: bool) -> Iterator[Block]:
    """The addresses of each straight run of code that the emulator has entered. It lists those of a
    run just before it first does."""
    known: dict[str, Block] = {}
    listed: list[str] = []
    for line in log:
        if line.startswith("Trace"):
            if listed:
                addresses = (int(each.partition(":")[0], 16) for each in listed)
                known[line], listed = thumb_starts(listed) if is_thumb else tuple(addresses), []
            yield known[line]
        elif line.startswith("0x"):
            listed.append(line)


def cycles(code: dict[int, Instruction], before: int, block: Block, after: int) -> int:
    total = 0
    for (previous, address), following in zip(pairwise([before, *block]), [*block[1:], after]):
        this = code[address]
        total += 1 if this.is_load and code[previous].is_load else this.cycles
        total += (code[previous].result in this.inputs) + 2 * (following != address + this.size)
    return total


def stretches(trace: Iterable[Block], code: dict[int, Instruction] | None, mark: int) -> list[Cost]:
    """The cost from each odd visit of `mark` to the next. Without `code`, it has no cycles."""
    costs, before, is_inside = [], mark, False
    visits: Counter[tuple[int, Block, int]] = Counter()
    for block, following in pairwise(trace):
        if block[0] == mark:
            if is_inside:
                instructions = sum(len(key[1]) * count for key, count in visits.items())
                modelled = sum(cycles(code, *key) * n for key, n in visits.items()) if code else 0
                costs.append(Cost(instructions, modelled))
            is_inside, visits = not is_inside, Counter()
        if is_inside:
            visits[before, block, following[0]] += 1
        before = block[-1]
    return costs


def measure(board: Board, program: Path) -> tuple[str, list[Cost]]:
    """What a program prints, and the cost between each pair of its calls of `mark`. The first pair
    must have nothing between, and what it takes is subtracted from the others."""
    log, emulator = program.with_suffix(".trace"), board.qemu.partition(" -icount")[0]
    printed = replace(board, qemu=f"{emulator} -d in_asm,exec,nochain").execute(program, "-D", log)
    (mark,) = re.findall(r"(?m)^(\w+) . mark$", run(board.tool("nm"), program))
    code = listing(program) if board.qemu == M4F.qemu else None
    with log.open() as lines:
        empty, *costs = stretches(blocks(lines, "arm" in board.triple), code, int(mark, 16))
    log.unlink()
    return printed, [
        Cost(cost.instructions - empty.instructions, cost.cycles - empty.cycles) for cost in costs
    ]
