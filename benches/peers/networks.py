"""The models of the cora example, beside the same in DGL. Both get sparse input features."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dgl
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphs import CORA
from race import OURS, Calls, Case, Work

Weights = dict[str, Tensor]
Project = Callable[[Tensor], Tensor]


def load(name: str) -> Tensor:
    array = np.load(CORA / f"{name}.npy")
    return torch.from_numpy(array.astype("i8") if array.dtype.kind == "u" else array)


class Data:
    """Cora, or its first few nodes. It calls DGL's operators directly, which beats its modules."""

    def __init__(self, nodes: int) -> None:
        edges, words, train = load("edges"), load("words"), load("train_nodes")
        paper, word = words[:, words[0] < nodes]
        self.graph = dgl.graph(tuple(edges[:, edges.amax(0) < nodes]), num_nodes=nodes).int()
        self.looped = self.graph.add_self_loop()
        self.norm = self.looped.in_degrees().float().rsqrt()[:, None]
        self.words = dgl.heterograph(
            {("word", "in", "paper"): (word, paper)}, {"word": 1433, "paper": nodes}
        ).int()
        self.values = 1 / torch.bincount(paper)[paper]
        self.pattern = (torch.searchsorted(paper, torch.arange(nodes + 1)).int(), word.int())
        self.train = train[train < nodes]
        self.labels = load("labels")[self.train]

    def by_torch(self, values: Tensor) -> Project:
        return torch.sparse_csr_tensor(
            *self.pattern, values, (len(self.norm), 1433), check_invariants=False
        ).matmul

    def by_dgl(self, values: Tensor) -> Project:
        return lambda weight: dgl.ops.u_mul_e_sum(self.words, weight, values[:, None])

    def gcn(self, w: Weights, project: Project) -> Tensor:
        return (
            dgl.ops.copy_u_sum(self.looped, project(w["weight"]) * self.norm) * self.norm
            + w["bias"]
        )

    def sage(self, w: Weights, project: Project) -> Tensor:
        neighbours = dgl.ops.copy_u_mean(self.graph, project(w["fc_neigh.weight"]))
        return project(w["fc_self.weight"]) + w["fc_self.bias"] + neighbours

    def gat(self, w: Weights, project: Project) -> Tensor:
        z = project(w["fc.weight"]).view(-1, *w["attn_l"].shape[1:])
        halves = [(z * w[side]).sum(-1, keepdim=True) for side in ("attn_l", "attn_r")]
        attention = dgl.ops.edge_softmax(
            self.looped, F.leaky_relu(dgl.ops.u_add_v(self.looped, *halves), 0.2)
        )
        return dgl.ops.u_mul_e_sum(self.looped, z, attention).flatten(1) + w["bias"]


def weights(model: str, layer: int) -> Weights:
    saved = {
        path.stem[7:]: load(f"{model}/{path.stem}")
        for path in (CORA / model).glob(f"layer{layer}.*")
    }
    return {
        name: value.T.contiguous() if name.endswith(".weight") else value
        for name, value in saved.items()
    }


def inference(model: str, is_trivial: bool) -> Calls:
    data, first, second = Data(2 if is_trivial else 2708), weights(model, 0), weights(model, 1)
    layer, between = getattr(data, model), F.elu if model == "gat" else F.relu

    def run(project: Project) -> Tensor:
        return layer(second, between(layer(first, project)).matmul)

    logits = load(f"{model}/logits")
    calls = {
        f"DGL/{sparse.__name__}": partial(run, sparse(data.values))
        for sparse in (data.by_torch, data.by_dgl)
    }
    np.testing.assert_allclose(
        logits if is_trivial else run(data.by_torch(data.values)), logits, 0, 1e-4
    )
    return {**calls}


def epoch(is_trivial: bool) -> Calls:
    data, first, second = Data(2 if is_trivial else 2708), weights("gcn", 0), weights("gcn", 1)
    leaves = [value.requires_grad_() for layer in (first, second) for value in layer.values()]
    optimizer = torch.optim.Adam(leaves, 0.01, weight_decay=5e-4, fused=True)

    def run(sparse: Callable[[Tensor], Project]) -> float:
        optimizer.zero_grad()
        hidden = F.dropout(data.gcn(first, sparse(F.dropout(data.values))).relu())
        loss = F.cross_entropy(data.gcn(second, hidden.matmul)[data.train], data.labels)
        loss.backward()
        optimizer.step()
        return loss.item()

    return {
        f"DGL/{sparse.__name__}": partial(run, sparse) for sparse in (data.by_torch, data.by_dgl)
    }


def example(pattern: str, *flags: str) -> dict[str, Callable[[], float]]:
    """The example checks its own results, and prints its best time."""

    def run() -> Any:
        printed = subprocess.check_output(
            [os.environ["KERNLET_CORA_EXAMPLE"], CORA, *flags], text=True
        )
        return re.findall(pattern + r" ([\d.]+) ms on (\w+)", printed)[0]

    return {OURS + run()[1]: lambda: float(run()[0]) / 1000}


def has_learnt(loss: Any, _: Any) -> None:
    assert loss < 1


def cases() -> Iterator[Case]:
    for model in ("gcn", "sage", "gat"):
        yield Case(
            f"{model} inference",
            partial(inference, model),
            self_timed=example(f"{model}: .* inference"),
        )
    yield Case("gcn epoch", epoch, check=has_learnt, self_timed=example("; epoch", "--train"))


WORKS = [Work("Cora models", 5, cases)] if CORA.is_dir() else []
