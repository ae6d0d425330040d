"""Forecasts next week's chickenpox cases with a GCN and a GRU, whose state the firmware keeps.

    scripts/python examples/python/chickenpox.py DIR

DIR has cases.npy and edges.npy. docs/graph-networks.md says where they come from.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

import kernlet
from kernlet.emulation.boards import M4F, prepare
from kernlet.emulation.runs import Build, footprint

HIDDEN, TRAINING_WEEKS, WINDOW = 16, 416, 16
Step = Callable[..., tuple[Tensor, Tensor]]


class Forecast(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv, self.cell = GCNConv(1, 4, cached=True), nn.GRUCell(5, HIDDEN)
        self.head = nn.Linear(HIDDEN, 1)

    def forward(self, x: Tensor, h: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor]:
        h = self.cell(torch.cat([x, self.conv(x, edge_index)], 1), h)
        return self.head(h), h


def forecasts(step: Step, weeks: Tensor, edges: Tensor) -> Tensor:
    """For each week after the first."""
    h, made = torch.zeros(weeks.shape[1], HIDDEN), []
    for week in weeks[:-1]:
        forecast, h = step(x=week, h=h, edge_index=edges)
        made.append(forecast)
    return torch.stack(made)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    weeks = torch.from_numpy(np.load(folder / "cases.npy").astype("f4")).unsqueeze(2)
    edges = torch.from_numpy(np.load(folder / "edges.npy").astype("i8"))
    torch.manual_seed(0)
    model = Forecast()
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for first in torch.randint(TRAINING_WEEKS - WINDOW, [200]).tolist():
        window = weeks[first : first + WINDOW]
        optimiser.zero_grad()
        nn.functional.mse_loss(forecasts(model, window, edges), window[1:]).backward()
        optimiser.step()

    example = {"x": weeks[0], "h": torch.zeros(weeks.shape[1], HIDDEN)}
    net = kernlet.compile(model, example, name="forecast", constants={"edge_index": edges})
    held = weeks[TRAINING_WEEKS:]
    print(
        f"mean squared error over {len(held)} held-out weeks; forecasting "
        f"0 gives {held.square().mean():.4f}"
    )
    known = [{"x": week, "h": example["h"]} for week in weeks[:TRAINING_WEEKS]]
    in_integers = kernlet.compile(
        model, example, name="forecast", constants={"edge_index": edges}, int16=known
    )
    steps: dict[str, Step] = {"PyG": model.requires_grad_(False), "the generated C": net}
    steps["the same in 16 bits"] = in_integers
    found = {name: forecasts(step, weeks, edges)[-len(held) :] for name, step in steps.items()}
    for name, forecast in found.items():
        print(f"{name}: {(forecast - held).square().mean():.4f}")
    exact, _, rough = found.values()
    print(f"16 bits keep {10 * (exact.var() / (rough - exact).square().mean()).log10():.0f} dB")
    prepare([M4F])
    for label, each in [("f32", net), ("int16", in_integers)]:
        print(f"a week in {label} on {M4F.name} (emulated): {footprint(Build(M4F), each, example)}")


if __name__ == "__main__":
    main()
