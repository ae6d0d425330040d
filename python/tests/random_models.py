"""Composes models at random, from layers and from single operators."""

import random

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils

from models import EDGE, IN, Model, mlp


def convolution(rng, width, out):
    flow = {"flow": rng.choice(["source_to_target", "target_to_source"])}
    aggr = {"aggr": rng.choice(["sum", "mean", "max", "min"]), **flow}
    return rng.choice(
        [
            lambda: gnn.GCNConv(width, out, bias=rng.random() < 0.5, **flow),
            lambda: gnn.SAGEConv(width, out, **aggr),
            lambda: gnn.GraphConv(width, out, **aggr),
            lambda: gnn.GATConv(width, out, heads=rng.randint(1, 3), concat=False, **flow),
            lambda: gnn.GINConv(gnn.MLP([width, 5, out]), train_eps=True, **aggr),
            lambda: gnn.EdgeConv(mlp(2 * width, 7, out), **aggr),
            lambda: gnn.TAGConv(width, out, K=2, **flow),
        ]
    )()


def random_step(rng, values):
    """Returns the rows and width of a new value, its layer, and how it follows from earlier
    ones."""
    i = rng.choice([len(values) - 1, rng.randrange(len(values))])
    (on, width), out, end = values[i], rng.choice([1, 2, 5, 8, 17]), rng.randrange(2)
    j = rng.choice([at for at, (other, _) in enumerate(values) if other == on])
    k = rng.choice(
        [
            at
            for at, (other, size) in enumerate(values)
            if other in (on, "graph") and size in (1, width)
        ]
    )
    start, how = rng.randrange(width), rng.choice(["sum", "mean", "max", "min"])
    unary = rng.choice([F.relu, torch.tanh, F.elu, F.silu, torch.abs, torch.neg])
    binary = rng.choice([torch.add, torch.sub, torch.mul, torch.maximum])
    reduce = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax, "min": torch.amin}[how]
    none = nn.Identity
    steps = [
        (on, out, lambda: nn.Linear(width, out), lambda f, v, e: f(v[i])),
        (on, width, lambda: nn.BatchNorm1d(width), lambda f, v, e: f(v[i])),
        (on, width, none, lambda f, v, e: unary(v[i])),
        (on, width, none, lambda f, v, e: v[i].softmax(1)),
        (on, width, none, lambda f, v, e: binary(v[i], v[k])),
        (on, width, none, lambda f, v, e: binary(v[k], v[i])),
        (on, width + values[j][1], none, lambda f, v, e: torch.cat([v[i], v[j]], 1)),
        (on, width - start, none, lambda f, v, e: v[i][:, start:]),
        (on, 1, none, lambda f, v, e: reduce(v[i], 1, True)),
    ]
    if on == "nodes":
        steps += 3 * [
            ("nodes", out, lambda: convolution(rng, width, out), lambda f, v, e: f(v[i], e)),
            ("edges", width, none, lambda f, v, e: v[i][e[end]]),
        ]
        steps.append(("graph", width, none, lambda f, v, e: reduce(v[i], 0, True)))
    if on == "edges":
        steps += 3 * [
            (
                "nodes",
                width,
                none,
                lambda f, v, e: utils.scatter(v[i], e[end], 0, v[0].size(0), how),
            )
        ]
        steps.append(
            (
                "edges",
                width,
                none,
                lambda f, v, e: utils.softmax(v[i], e[end], num_nodes=v[0].size(0)),
            )
        )
    rows, size, layer, function = rng.choice(steps)
    return (rows, size), layer(), function


def random_model(seed):
    rng, values, layers, functions = random.Random(seed), [("nodes", IN), ("edges", EDGE)], [], []
    torch.manual_seed(seed)
    for _ in range(rng.randint(6, 20)):
        for listed, item in zip([values, layers, functions], random_step(rng, values)):
            listed.append(item)
    returned = [len(values) - 1, *rng.sample(range(len(values)), 3)]

    def forward(own, x, edge_attr, edge_index):
        made = [x, edge_attr]
        for layer, function in zip(own, functions):
            made.append(function(layer, made, edge_index))
        return tuple(made[at] for at in returned)

    return Model(forward, nn.ModuleList(layers))


def window_step(rng, channels):
    """On (batch, channels, height, width). Returns a layer, and the channels of its result."""
    out, taps = rng.choice([1, 3, 8, 16, 20]), (rng.randint(1, 4), rng.randint(1, 3))
    reach = {
        "padding": tuple(rng.randint(0, n // 2) for n in taps),
        "stride": rng.choice([1, 1, 2]),
    }
    return rng.choice(
        [
            (nn.Conv2d(channels, out, taps, dilation=(rng.randint(1, 2), 1), **reach), out),
            (nn.Conv2d(channels, channels, taps, groups=channels, **reach), channels),
            (nn.Sequential(nn.Conv2d(channels, out, 1), nn.BatchNorm2d(out), nn.ReLU()), out),
            (nn.ConvTranspose2d(channels, out, taps, **reach), out),
            (rng.choice([nn.MaxPool2d, nn.AvgPool2d])(taps, **reach), channels),
            (nn.ConstantPad2d((0, 1, 2, rng.randint(-1, 1)), rng.choice([0, 0.5])), channels),
            (rng.choice([nn.ReLU(), nn.Tanh(), nn.GroupNorm(1, channels)]), channels),
            (Skipped(nn.Conv2d(channels, channels, (3, 1), padding=(1, 0)), nn.ReLU()), channels),
            (Skipped(*(nn.Conv2d(channels, channels, 3, padding=1) for _ in "ab")), channels),
        ]
    )


class Skipped(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def random_windows(seed):
    rng, layers, channels = random.Random(seed), [], IN
    torch.manual_seed(seed)
    while len(layers) < 3 + seed % 4:
        layer, out = window_step(rng, channels)
        try:
            area = nn.Sequential(*layers, layer)(torch.zeros(1, IN, 16, 5)).shape[2:].numel()
        except RuntimeError:
            continue
        if 8 <= area <= 200:
            layers, channels = [*layers, layer], out
    ending = rng.choice([lambda x: x, lambda x: x.mean((2, 3)), lambda x: x[:, :, -1].flatten(1)])
    return Model(lambda f, frames: ending(f(frames)), nn.Sequential(*layers))
