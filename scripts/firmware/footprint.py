"""Links the exports for Cortex-M0 and M4F, and checks what they pull in, their flash and stack."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from kernlet.emulation.boards import M0, M4F, Board, library

from .budgets import BUDGETS, MOST_STACK, USUAL_BUDGET
from .tools import ROOT, fail, run

BOARDS = [M4F, M0]
# No allocator or libm is linked, so a call to one is an undefined symbol. The firmware's own
# memcpy and memset are left out of the sizes; libgcc's arithmetic is counted.
FROM_LIBC = ["memcpy", "memmove", "memset"]
FORBIDDEN = re.compile(r"panic|unwind|alloc|fmt")
F64_ROUTINE = re.compile(r"__aeabi_(c?d|\w*2d$)|^__\w*df\w*$")
DETAIL = re.compile("Detail")


@dataclass
class Linked:
    flash: int
    ram: int
    symbols: set[str]


def link_alone(board: Board, names: Sequence[str], archive: Path | None = None) -> Linked:
    program = board.path(f"alone_{names[0]}_{len(names)}")
    options = ["--gc-sections", f"--entry={names[0]}"]
    options += [f"--require-defined={name}" for name in names]
    options += [f"--defsym={name}={names[0]}" for name in FROM_LIBC]
    run(
        board.tool("gcc"),
        *board.cpu_flags.split(),
        "-nostdlib",
        "-Wl," + ",".join(options),
        archive or library(board),
        "-lgcc",
        "-o",
        program,
    )
    return Linked(*board.sizes(program), board.symbols(program))


def faults(linked: Linked, is_wide: bool, is_detailed: bool) -> list[str]:
    patterns = [FORBIDDEN] + [F64_ROUTINE] * (not is_wide) + [DETAIL] * (not is_detailed)
    found = [name for name in linked.symbols if any(each.search(name) for each in patterns)]
    return found + ([f"{linked.ram} bytes of static RAM"] if linked.ram else [])


def check_exports(board: Board) -> None:
    """What none of a group's functions reaches together, none reaches alone."""
    names = sorted(board.symbols(library(board), "--extern-only"))
    for is_wide, is_detailed in product([False, True], repeat=2):
        group = [
            n for n in names if ("f64" in n, n.endswith("_detailed")) == (is_wide, is_detailed)
        ]
        if found := faults(link_alone(board, group), is_wide, is_detailed):
            alone = (n for n in group if faults(link_alone(board, [n]), is_wide, is_detailed))
            fail(f"on {board.name}, {next(alone)} or others pull in {sorted(found)}")

    planted = board.path("planted.a")
    options = f"--edition=2024 --crate-type=staticlib -O -Clto --target={board.rust_target}"
    run("rustc", *options.split(), ROOT / "tests/c/planted_panic.rs", "-o", planted)
    for linked, kind in [
        (link_alone(board, ["kl_planted"], planted), "panic"),
        (link_alone(board, ["kl_mv_f64"]), "__aeabi_d"),
        (link_alone(board, ["kl_mv_f32_detailed"]), "Detail"),
    ]:
        if not any(kind in fault for fault in faults(linked, False, False)):
            fail(f"on {board.name}, the search misses {kind} where it is")
    print(f"{board.name}: none of {len(names)} exports reaches a panic, an allocator, formatting,")
    print("  static RAM, an f64 routine unless it is for f64, or detail unless it is _detailed")


def rows(functions: Iterable[str]) -> dict[str, tuple[str, int, int]]:
    """The budgets, and the usual one for each f32 or compact operator that they do not name."""
    named = {name for row in BUDGETS.values() for name in row[0].split()}
    named |= {re.sub(r"_[fiu]\d+$", "_f32", name) for name in named if "compact" not in name}
    operators = {
        name[3:] for name in functions if re.fullmatch(r"kl_[a-z_]+_f32|kl_compact_\w+", name)
    }
    others = sorted(
        name for name in operators - named if not re.search("_(shape|len|in_place)_", name)
    )
    return BUDGETS | {name.removesuffix("_f32"): (name, *USUAL_BUDGET) for name in others}


def check_footprint(stacks: Sequence[dict[str, int]]) -> None:
    """Prints the table, and fails past a budget. `stacks` are those of the suite on `BOARDS`."""
    for board in BOARDS:
        check_exports(board)

    over = []
    print(
        "\n| Functions (f32) | M4F flash | M4F stack | M0 flash | M0 stack |\n|---|--:|--:|--:|--:|"
    )
    for label, (functions, most_flash, most_stack) in rows(stacks[0]).items():
        names = [f"kl_{name}" for name in functions.split()]
        flash = [link_alone(board, names).flash for board in BOARDS]
        stack = [max(used[name] for name in names) for used in stacks]
        print(f"| {label} | {flash[0]} | {stack[0]} | {flash[1]} | {stack[1]} |")
        if flash[0] > most_flash:
            over.append(f"{label} takes {flash[0]} bytes of flash on M4F, over {most_flash}")
        if stack[0] > most_stack:
            over.append(f"{label} takes {stack[0]} bytes of stack on M4F, over {most_stack}")
    for board, used in zip(BOARDS, stacks):
        for is_wide, most in enumerate(MOST_STACK[board.name]):
            depth, name = max((n, name) for name, n in used.items() if ("64" in name) == is_wide)
            print(
                f"deepest on {board.name}, {('up to 32', 'with 64')[is_wide]} bits: {name}, {depth}"
            )
            if depth > most:
                over.append(f"{name} takes {depth} bytes of stack on {board.name}, over {most}")
    if over:
        fail("\n".join(over))
