"""Trains a hand-sign classifier, compiles it with its skeleton in flash, and runs it in QEMU, in
floats and in integers.

    scripts/python examples/python/hands.py DIR

DIR has joints.npy, labels.npy and edges.npy. docs/graph-networks.md says where they come from.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GraphConv

import kernlet
from kernlet.emulation.boards import M0, M4F, prepare
from kernlet.emulation.runs import Build, Job, footprint

JOINTS, HIDDEN, SIGNS = 21, 32, 4
# Neighbouring rows are near copies, so whole blocks are held out: every fifth.
BLOCK = 100


class Hands(NamedTuple):
    joints: Tensor
    labels: Tensor
    bones: Tensor
    is_held: Tensor

    @classmethod
    def load(cls, folder: Path) -> "Hands":
        kinds = {"joints": "f4", "labels": "i8", "edges": "i8"}
        joints, labels, bones = (
            torch.from_numpy(np.load(folder / f"{name}.npy").astype(x)) for name, x in kinds.items()
        )
        return cls(joints, labels, bones, torch.arange(len(joints)) // BLOCK % 5 == 2)


class Signs(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = GraphConv(2, HIDDEN), GraphConv(HIDDEN, HIDDEN)
        self.narrow, self.head = nn.Linear(HIDDEN, 8), nn.Linear(JOINTS * 8, SIGNS)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        h = self.second(self.first(x, edge_index).relu(), edge_index).relu()
        return self.head(self.narrow(h).relu().flatten(-2))


def train(joints: Tensor, labels: Tensor, bones: Tensor) -> Signs:
    torch.manual_seed(0)
    model = Signs()
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.005)
    for _ in range(12):
        for batch in torch.randperm(len(joints)).split(64):
            optimiser.zero_grad()
            logits = model(joints[batch], bones)
            nn.functional.cross_entropy(logits, labels[batch], label_smoothing=0.05).backward()
            optimiser.step()
    return model.requires_grad_(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    joints, labels, bones, is_held = Hands.load(parser.parse_args().folder)
    model = train(joints[~is_held], labels[~is_held], bones)
    hands, signs = [{"x": hand} for hand in joints[is_held]], labels[is_held]
    expected = model(joints[is_held], bones)
    print(f"PyG: {(expected.argmax(1) == signs).sum()} of {len(hands)} held-out hands")

    calibration = [{"x": hand} for hand in joints[~is_held][::8]]
    prepare([M4F, M0])
    for label, board in [("f32", M4F), ("int16", M0), ("int8", M0)]:
        options: Any = {label: calibration} if label != "f32" else {}
        net = kernlet.compile(
            model, hands[0], name="signs", constants={"edge_index": bones}, **options
        )
        [results] = Build(board).run([Job(net, hands)])
        logits = torch.stack([out[0] if out else torch.full([SIGNS], torch.nan) for out in results])
        classes, noise = logits.argmax(1), (logits - expected).square().mean(0)
        print(
            f"{label} on {board.name} (emulated): {(classes == signs).sum()} of {len(hands)}; "
            f"{(classes == expected.argmax(1)).sum()} are PyG's classes, and the worst logit keeps "
            f"{10 * (expected.var(0) / noise).min().log10():.0f} dB"
        )
        for each in (M4F, M0):
            print(f"  {each.name}: {footprint(Build(each), net, hands[0])}")


if __name__ == "__main__":
    main()
