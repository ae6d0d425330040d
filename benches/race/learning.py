"""Races one step of learning with hand-written plain C, on an emulated Cortex-M4F.

    scripts/python benches/race/learning.py [MODEL ...]

The loss is the cross-entropy of each row. Both sides must leave PyTorch's parameters.
"""

import copy
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

import kernlet
from firmware.tools import fail
from kernlet.emulation.boards import M4F, prepare
from kernlet.emulation.runs import Build, Footprint, footprint
from main import Race

# For each model, its last layer and the optimisers that a rival has.
STEPS = {"gcn": ("b", ["SGD"]), "mlp": ("net.4", ["SGD", "Adam"])}
RATE = 0.01


@dataclass
class Step:
    race: Race
    optimiser: str
    layer: str = ""

    def __post_init__(self) -> None:
        race, self.twin = self.race, copy.deepcopy(self.race.model.requires_grad_())
        logits = self.twin(**race.case)
        self.lesson = race.case | {"target": torch.arange(len(logits)) % logits.shape[1]}
        own, theirs = (
            getattr(torch.optim, self.optimiser)(x.get_submodule(self.layer).parameters(), RATE)
            for x in (race.model, self.twin)
        )
        options: Any = {"loss": F.cross_entropy, "target": self.lesson["target"], "optimizer": own}
        self.net: kernlet.Network = race.compiled(**options)
        F.cross_entropy(logits, self.lesson["target"]).backward()
        theirs.step()

    def measured(self, is_plain: bool = False) -> Footprint:
        start = {"compiled": torch.from_numpy(np.frombuffer(self.net.learned, "<u4").astype("i8"))}
        name, define = f"{self.race.name}_step", f"-D{self.optimiser.upper()}"
        rival = self.race.rival(name, self.net, start, define) if is_plain else None
        found = footprint(Build(M4F), self.net, self.lesson, rival, RATE)
        before, self.net.learned = self.net.learned, found.learned
        for key, x in self.twin.state_dict().items():
            if not (self.net.state_dict()[key] - x).abs().max() < 0.01 * RATE:
                fail(f"after a step of {self.race.name}, {key} differs from PyTorch's")
        self.net.learned = before
        return found


def main() -> None:
    torch.set_num_threads(1)
    prepare([M4F])
    print(
        "| Step | Cycles | Beside | Its cycles | Times as fast | Code | Arena and stack | Learned |"
    )
    print("|---|--:|---|--:|--:|--:|--:|--:|")

    def row(label: str, ours: Footprint, other: str, theirs: Footprint) -> None:
        ratio = theirs.cost.cycles / ours.cost.cycles
        print(
            f"| {label} | {ours.cost.cycles:,} | {other} | {theirs.cost.cycles:,} | {ratio:.2f} "
            f"| {ours.code:,} | {ours.arena + ours.stack:,} | {len(ours.learned):,} |",
            flush=True,
        )

    for name in sys.argv[1:] or STEPS:
        race, (last, optimisers) = Race(name, M4F), STEPS[name]
        inference = race.ours("f32")
        for optimiser in optimisers:
            step = Step(race, optimiser)
            row(f"{name}, {optimiser}", step.measured(), "plain C", step.measured(is_plain=True))
        row(f"{name}, SGD, last layer", Step(race, "SGD", last).measured(), "inference", inference)


if __name__ == "__main__":
    main()
