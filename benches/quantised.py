"""Measures int8 models against their float forms.

scripts/python benches/quantised.py [CORA]
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from compiled import Graph, Molecules, compiled, cora, random_graph
from torch import nn
from torch_geometric import nn as gnn

from firmware.boards import M4F, M55, prepare
from firmware.models import footprint


def compare(
    label: str, model: nn.Module, calibration: Sequence[Graph], held: Sequence[Graph]
) -> None:
    exact, rough = compiled(model, held[0]), compiled(model, held[0], int8=calibration)
    wanted, actual = (torch.cat([net(**graph) for graph in held]) for net in (exact, rough))
    decibels = 10 * (wanted.square().sum() / (actual - wanted).square().sum()).log10()
    same = (actual.argmax(1) == wanted.argmax(1)).float().mean()
    weights, arena = rough.weight_bytes / exact.weight_bytes, rough.arena_bytes / exact.arena_bytes
    print(f"| {label} | {decibels:.1f} dB | {same:.1%} | {weights:.0%} | {arena:.0%} |", flush=True)


def trained(
    model: nn.Module, batches: Sequence[tuple[Graph, torch.Tensor]], rate: float
) -> nn.Module:
    """A label of -100 is left out."""
    optimiser = torch.optim.Adam(model.parameters(), lr=rate, weight_decay=5e-4)
    for graph, labels in batches:
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(**graph), labels).backward()
        optimiser.step()
    return model.eval()


def main() -> None:
    torch.manual_seed(0)
    print("| Model | Logits | Classes unchanged | Weights | Arena |\n|---|--:|--:|--:|--:|")
    for folder in map(Path, sys.argv[1:]):
        graph, (labels, known) = (
            cora(folder),
            (np.load(folder / f"{x}.npy").astype("i8") for x in ("labels", "train_nodes")),
        )
        targets = torch.full([len(labels)], -100).index_put(
            (torch.tensor(known),), torch.tensor(labels[known])
        )
        for name, hidden, options in [
            ("GCN", 16, {}),
            ("GraphSAGE", 16, {}),
            ("GAT", 64, {"heads": 8}),
        ]:
            model = getattr(gnn, name)(1433, hidden, 2, 7, dropout=0.5, **options)
            compare(
                f"{name} on Cora", trained(model, [(graph, targets)] * 150, 0.01), [graph], [graph]
            )
    # The class of a made-up molecule is which of two features it has more of.
    graphs = [random_graph(28, 62, 7) for _ in range(2000)]
    batches = [(x, x["x"][:, :2].sum(0, keepdim=True).argmax(1)) for x in graphs[:1500]]
    gin = trained(Molecules().eval(), batches, 0.001)
    compare("GIN", gin, graphs[:200], graphs[1500:])

    prepare([M4F, M55])
    rows = {"input": torch.randn(32, 64)}
    layers = nn.Sequential(*(each for _ in range(4) for each in (nn.Linear(64, 64), nn.ReLU())))
    nets = {
        "four int8 layers": (compiled(layers[:-1], rows, int8=[rows]), rows),
        "f32 GIN": (compiled(gin, graphs[0]), graphs[0]),
        "int8 GIN": (compiled(gin, graphs[0], int8=graphs[:200]), graphs[0]),
    }
    for label, (net, case) in nets.items():
        for board in (M4F, M55):
            print(f"{label} on {board.name} (emulated): {footprint(board, net, case)}")


if __name__ == "__main__":
    main()
