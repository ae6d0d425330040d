"""Trains a model that tells three gestures apart, from an accelerometer. The samples are made up.

Usage: train.py WEIGHTS [EARLIER]. With EARLIER, it trains those weights further.
"""

import sys

import torch
from torch import Tensor, nn


def gestures() -> nn.Module:
    return nn.Sequential(
        *(nn.Conv1d(3, 8, 5, padding=2), nn.ReLU(), nn.MaxPool1d(2)),
        *(nn.Conv1d(8, 16, 5, padding=2), nn.ReLU(), nn.AdaptiveAvgPool1d(1)),
        *(nn.Flatten(), nn.Linear(16, 3)),
    )


def recorded(count: int) -> tuple[Tensor, Tensor]:
    """Windows of 32 samples on three axes. Each gesture shakes at its own pace."""
    labels = torch.randint(3, (count,))
    phases = 0.4 * (labels + 1).view(-1, 1, 1) * torch.arange(32) + 6 * torch.rand(count, 3, 1)
    return phases.sin() + 0.2 * torch.randn(count, 3, 32), labels


if __name__ == "__main__":
    torch.manual_seed(len(sys.argv))
    model, is_further = gestures(), len(sys.argv) > 2
    if is_further:
        model.load_state_dict(torch.load(sys.argv[2]))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001 if is_further else 0.01)
    for _ in range(100):
        x, labels = recorded(32)
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        optimiser.step()
    torch.save(model.state_dict(), sys.argv[1])
