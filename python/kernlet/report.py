"""Whether a model will fit a core, by building it and running it there in QEMU."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from .emulation.boards import M4F, M55, ROOMY_M0, RV32, SOFTFP
from .emulation.cycles import Cost
from .emulation.runs import Build, Footprint, costs_by_step, footprint

if TYPE_CHECKING:
    from .network import Network

BOARDS = {board.name: board for board in (ROOMY_M0, M4F, SOFTFP, M55, RV32)}


@dataclass
class Report:
    """Measured at -O2. Cycles are modelled, for a Cortex-M4F without wait states."""

    name: str
    core: str
    # The model's own, and all that it takes from kernlet and libgcc.
    code_bytes: int
    constant_bytes: int
    arena_bytes: int
    stack_bytes: int
    # On the example. Cycles are None on a core that has no model of them.
    instructions: int
    cycles: int | None
    # At the largest sizes, with no zero skipped.
    instructions_at_limits: int
    cycles_at_limits: int | None
    # The greatest against PyTorch, as a share of that output's greatest size.
    error: float
    # Each step's layers, and its cost on the example and at the limits.
    steps: list[tuple[str, Cost, Cost]]
    # Of a model that learns: one step on the example, with all the code that this takes.
    learning: Footprint | None = None

    def __str__(self) -> str:
        unit = "instructions" if self.cycles is None else "cycles"

        def row(title: str, usual: Cost, worst: Cost) -> str:
            return f"  {title[:40]:<40}{getattr(usual, unit):>15,}{getattr(worst, unit):>15,}"

        whole = sum(getattr(usual, unit) for _, usual, _ in self.steps)
        heading = "Modelled cycles" if self.cycles else "Instructions"
        lines = [
            f"{self.name} on an emulated {self.core}",
            f"  Flash: {self.code_bytes:,} bytes of code and {self.constant_bytes:,} of constants",
            f"  RAM: {self.arena_bytes:,} bytes of arena and {self.stack_bytes:,} of stack",
            f"  Error against PyTorch: {self.error:.0e} of the greatest output",
            f"  {heading:<40}{'Example':>15}{'At the limits':>15}",
        ]
        for at, (title, usual, worst) in enumerate(self.steps):
            lines.append(
                f"{row(f'{at} {title}', usual, worst)}{getattr(usual, unit) / whole:>6.0%}"
            )
        usual = Cost(self.instructions, self.cycles or 0)
        worst = Cost(self.instructions_at_limits, self.cycles_at_limits or 0)
        lines.append(row("The whole call", usual, worst))
        if step := self.learning:
            lines.append(
                f"  A step of learning: {getattr(step.cost, unit):,} {unit}; {step.code:,} bytes "
                f"of code, {len(step.learned):,} learned and {step.stack:,} of stack"
            )
        return "\n".join(lines)

    __repr__ = __str__


def report(net: "Network", core: str) -> Report:
    if core not in BOARDS:
        raise ValueError(f"QEMU runs {', '.join(BOARDS)}, and not {core!r}. Take the nearest")
    BOARDS[core].check_tools()
    samples = net._samples
    example, largest = samples.example.tensors, samples.with_rows(1 << 24)
    with tempfile.TemporaryDirectory() as folder:
        usual = Build(replace(BOARDS[core], folder=Path(folder)))
        slowest = replace(usual, skips_zeros=False)
        found, worst = footprint(usual, net, example), footprint(slowest, net, largest).cost
        steps = [costs_by_step(*each) for each in [(usual, net, example), (slowest, net, largest)]]
        step = footprint(usual, net, example, rate=net._learner.rate) if net._learner else None
    errors = [
        (x.double() - wanted).nan_to_num(0).abs().max()
        / wanted.double().nan_to_num(0, 0, 0).abs().max()
        for x, wanted in zip(found.outputs, (x.double() for x in samples.results))
        if x.numel()
    ]
    sizes = found.code, found.constants, found.arena, found.stack
    costs = (
        found.cost.instructions,
        found.cost.cycles or None,
        worst.instructions,
        worst.cycles or None,
    )
    # An integer model may refuse its example.
    error = float(torch.stack(errors).nan_to_num(0).max()) if found.outputs else torch.inf
    return Report(net.name, core, *sizes, *costs, error, [*zip(net._code.steps, *steps)], step)
