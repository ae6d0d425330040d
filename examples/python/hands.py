"""Trains a hand-sign classifier, compiles it with its skeleton in flash, and runs it in QEMU, in
floats and in 8 bits.

    scripts/python examples/python/hands.py DIR

DIR has joints.npy, labels.npy and edges.npy. docs/graph-networks.md says where they come from.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GraphConv

import kernlet
from firmware.boards import M0, M4F, prepare
from firmware.models import Job, footprint, run_in_c

JOINTS, HIDDEN, SIGNS = 21, 32, 4
# Neighbouring rows are near copies, so whole blocks are held out: every fifth.
BLOCK = 100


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
    folder = parser.parse_args().folder
    joints = torch.from_numpy(np.load(folder / "joints.npy").astype("f4"))
    labels, bones = (
        torch.from_numpy(np.load(folder / f"{x}.npy").astype("i8")) for x in ("labels", "edges")
    )
    is_held = torch.arange(len(joints)) // BLOCK % 5 == 2
    model = train(joints[~is_held], labels[~is_held], bones)
    hands, signs = [{"x": hand} for hand in joints[is_held]], labels[is_held]
    expected = model(joints[is_held], bones)
    print(f"PyG: {(expected.argmax(1) == signs).sum()} of {len(hands)} held-out hands")

    calibration = [{"x": hand} for hand in joints[~is_held][::8]]
    prepare([M4F, M0])
    for label, examples, board in [("f32", None, M4F), ("int8", calibration, M0)]:
        net = kernlet.compile(
            model, hands[0], name="signs", constants={"edge_index": bones}, int8=examples
        )
        logits = torch.stack([out for [out] in run_in_c(board, [Job(net, hands)])[0]])
        classes, noise = logits.argmax(1), (logits - expected).square().sum()
        print(
            f"{label} on {board.name} (emulated): {(classes == signs).sum()} of {len(hands)}; "
            f"{(classes == expected.argmax(1)).sum()} are PyG's classes, and the logits are at "
            f"{10 * (expected.square().sum() / noise).log10():.0f} dB"
        )
        for each in (M4F, M0):
            print(f"  {each.name}: {footprint(each, net, hands[0])}")


if __name__ == "__main__":
    main()
