"""Measures integer models against their float forms.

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


def compare(
    label: str, model: nn.Module, calibration: Sequence[Graph], held: Sequence[Graph]
) -> None:
    exact = compiled(model, held[0])
    wanted = torch.cat([exact(**graph) for graph in held])
    for numbers in ("int16", "int8"):
        net = compiled(model, held[0], **{numbers: calibration})
        actual = torch.cat([net(**graph) for graph in held])
        decibels = 10 * (wanted.var(0) / (actual - wanted).square().mean(0)).min().log10()
        same = (actual.argmax(1) == wanted.argmax(1)).float().mean()
        weights, arena = net.weight_bytes / exact.weight_bytes, net.arena_bytes / exact.arena_bytes
        shares = f"{same:.1%} | {weights:.0%} | {arena:.0%}"
        print(f"| {label} | {numbers} | {decibels:.0f} dB | {shares} |", flush=True)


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
    torch.set_num_threads(1)
    print("| Model | | Worst logit | Classes kept | Weights | Arena |\n|---|---|--:|--:|--:|--:|")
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


if __name__ == "__main__":
    main()
