"""Races compiled models with hand-written plain C, on an emulated core.

    scripts/python benches/race/main.py [--core CORE] [--form FORM ...] [--chart SVG] [MODEL ...]

Both sides get their counts at run time, and are checked against PyTorch. Plain C checks no input,
and has the flags that suit it best. On a Cortex-M4F the cost is modelled cycles, and elsewhere it
is instructions.
"""

import argparse
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import torch
import windows

import graphs
import kernlet
from firmware import crates
from firmware.tools import ROOT, fail, run
from graphs import Entry, Tensors
from kernlet.emulation.boards import M4F, WARNINGS, Board, prepare
from kernlet.emulation.runs import Build, Footprint, Job, footprint
from kernlet.report import BOARDS

# Each group has its mean. The others show that the gain carries over.
GROUPS: dict[str, list[type[Entry]]] = {
    "graphs": [
        graphs.Gcn,
        graphs.Sage,
        graphs.Gat,
        graphs.Tracker,
        graphs.Swarm,
        graphs.EdgeConv,
        graphs.Gru,
        graphs.Mlp,
    ],
    "windows": [windows.Imu, windows.Skeleton, windows.Attention, windows.Tcn],
    "others": [graphs.Gin, graphs.MaxConv, graphs.Gine, graphs.Lstm, windows.Image],
}
ENTRIES = {kind.__name__.lower(): kind for kinds in GROUPS.values() for kind in kinds}
FORMS = ["f32", "int16", "int8", "portable", "rust", "clang", "Os", "no-skips"]
PLAIN_FLAGS = "-O3 -funroll-loops -fno-tree-loop-distribute-patterns -ffp-contract=off"


def in_c(arrays: Tensors) -> str:
    def array(name: str, x: torch.Tensor) -> str:
        numbers = x.flatten().tolist()
        if x.is_floating_point():
            return f"static const float {name}[] = {{{','.join(n.hex() + 'f' for n in numbers)}}};"
        kind = "uint8_t" if x.dtype == torch.uint8 else "uint32_t"
        return f"static const {kind} {name}[] = {{{','.join(map(str, numbers))}}};"

    return "\n".join(["#include <stdint.h>", *(array(*each) for each in arrays.items()), ""])


@dataclass
class Race:
    name: str
    board: Board

    def __post_init__(self) -> None:
        torch.manual_seed(0)
        self.model: Entry = ENTRIES[self.name]().eval().requires_grad_(False)
        # A fresh layer's biases are 0.
        for parameter in self.model.parameters():
            parameter.add_(0.05 * torch.randn_like(parameter))
        self.case = self.model.case()
        self.examples = [self.model.case() for _ in range(40)]

    def compiled(self, **options: Any) -> kernlet.Network:
        options |= self.model.options | {"constants": self.model.constants}
        return kernlet.compile(self.model, self.case, name="net", **options)

    @cached_property
    def in_floats(self) -> kernlet.Network:
        return self.compiled()

    def checked(self, found: Footprint, tolerance: float = 1e-4) -> Footprint:
        wanted = self.model(**self.case, **self.model.constants)
        for actual, exact in zip(found.outputs, wanted if isinstance(wanted, tuple) else [wanted]):
            if not (actual - exact).abs().max() <= tolerance * exact.abs().max():
                fail(f"{self.name} differs from PyTorch: {actual} for {exact}")
        return found

    def rival(self, name: str, net: kernlet.Network, constants: Tensors, *more: str) -> Path:
        """The object of that file of plain/, which has the interface of `net`."""
        board, folder = self.board, self.board.path("plain_source")
        net.write(folder)
        (folder / "constants.h").write_text(in_c(constants))
        source, made = Path(__file__).with_name("plain") / f"{name}.c", folder / "plain.o"
        flags = [*board.flags(), *WARNINGS, *PLAIN_FLAGS.split(), "-fno-math-errno", *more]
        headers = [f"-I{folder}", f"-I{ROOT / 'include'}"]
        run(board.tool("gcc"), *flags, *headers, "-c", source, "-o", made)
        return made

    def plain(self) -> Footprint:
        made = self.rival(self.name, self.in_floats, self.model.for_plain_c())
        return self.checked(footprint(Build(self.board), self.in_floats, self.case, made))

    def ours(self, form: str) -> Footprint:
        build = Build(self.board, form == "portable", ("-Os",) * (form == "Os"), form == "clang")
        if form in ("int16", "int8"):
            net = self.compiled(**{form: self.examples})
            return self.checked(footprint(build, net, self.case), 0.01 if form == "int16" else 0.1)
        unskipped = patch("kernlet.graph.weights.skip_zeros", lambda *_: None)
        with unskipped if form == "no-skips" else nullcontext():
            net = self.compiled() if form == "no-skips" else self.in_floats
        rust = crates.object_of(self.board, [Job(net, [])]) if form == "rust" else None
        return self.checked(footprint(build, net, self.case, rust))


def chart(title: str, ratios: dict[str, float]) -> str:
    """SVG of a bar for each model, and a line where plain C is."""
    left, width, bottom = 90, 400 / max(1, *ratios.values()), 30 + 18 * len(ratios)
    parts = [f'<rect width="100%" height="100%" fill="white"/><text x="8" y="18">{title}</text>']
    for at, (name, ratio) in enumerate(ratios.items()):
        y, length = 30 + 18 * at, round(ratio * width)
        colour = "steelblue" if ratio >= 1 else "indianred"
        parts += [
            f'<text x="8" y="{y + 11}">{name}</text>',
            f'<rect x="{left}" y="{y}" width="{length}" height="14" fill="{colour}"/>',
            f'<text x="500" y="{y + 11}">{ratio:.2f}</text>',
        ]
    parts.append(f'<path d="M{left + round(width)} 26V{bottom}" stroke="black"/>')
    frame = f'width="540" height="{bottom + 6}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", choices=BOARDS, default=M4F.name)
    parser.add_argument("--form", choices=FORMS, action="append")
    parser.add_argument("--chart", type=Path, help="draws the first form's ratios")
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join([*GROUPS, *ENTRIES]))
    given = parser.parse_args()
    if unknown := set(given.models) - {*GROUPS, *ENTRIES}:
        parser.error(f"there is no model {unknown.pop()}")
    board, forms = BOARDS[given.core], given.form or ["f32"]
    torch.set_num_threads(1)
    prepare([board])
    unit = "cycles" if board == M4F else "instructions"
    print(f"| Model | Form | {unit.title()} | Times plain C | Code | Constants | RAM |")
    print("|---|---|--:|--:|--:|--:|--:|")
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    groups = {kind.__name__.lower(): group for group, kinds in GROUPS.items() for kind in kinds}
    for name in [x for x in ENTRIES if not given.models or {x, groups[x]} & set(given.models)]:
        race = Race(name, board)
        plain = race.plain()
        for form in ["plain C", *forms]:
            try:
                found = race.ours(form) if form in forms else plain
            except kernlet.CompileError as refusal:
                print(f"| {name} | {form} | Refused: {refusal} | | | | |")
                continue
            cost = getattr(found.cost, unit)
            ratio = getattr(plain.cost, unit) / cost
            if form in forms:
                ratios[f"{groups[name]}, {form}"][name] = ratio
            sizes = f"{found.code:,} | {found.constants:,} | {found.arena + found.stack:,}"
            print(f"| {name} | {form} | {cost:,} | {ratio:.2f} | {sizes} |", flush=True)
    for form, own in ratios.items():
        worst, mean = min(own, key=own.__getitem__), geometric_mean(own.values())
        print(f"{form}: a geometric mean of {mean:.2f}, and at worst {own[worst]:.2f}, for {worst}")
    if given.chart:
        first = [own for form, own in ratios.items() if form.endswith(f", {forms[0]}")]
        title = f"Times as fast as plain C, in {forms[0]}, on an emulated {board.name}"
        given.chart.write_text(chart(title, {k: x for own in first for k, x in own.items()}))


if __name__ == "__main__":
    main()
