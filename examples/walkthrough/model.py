"""The trained model, compiled. Run on new weights, this writes a blob of them for the firmware."""

import sys
from pathlib import Path

import torch
from train import gestures, recorded

import kernlet

torch.manual_seed(0)
model, examples = gestures(), [(x[None],) for x in recorded(64)[0]]
model.load_state_dict(torch.load("gestures.pt"))


def in_floats() -> kernlet.Network:
    return kernlet.compile(model, examples[0], name="gestures")


def net() -> kernlet.Network:
    return kernlet.compile(model, examples[0], name="gestures", int16=examples, updatable=True)


if __name__ == "__main__":
    shipped = net()
    print(shipped)
    model.load_state_dict(torch.load(sys.argv[1]))
    Path("weights.bin").write_bytes(shipped.weights(model))
