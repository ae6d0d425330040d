"""The models of the cora example, beside the same in DGL and over torch.sparse. All get sparse
input features."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dgl
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphs import CORA
from models import Arrays, Program, copied
from race import OURS, Calls, Case, Work
from sparse import Matrix

Weights = dict[str, Tensor]
Project = Callable[[Tensor], Tensor]


def load(name: str) -> Tensor:
    array = np.load(CORA / f"{name}.npy")
    return torch.from_numpy(array.astype("i8") if array.dtype.kind == "u" else array)


class Product(torch.autograd.Function):
    """A sparse product whose gradient uses a transpose made beforehand, as MKL likes it."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, transpose: Tensor, x: Tensor) -> Tensor:
        context.transpose = transpose
        return x.new_empty(len(matrix), x.shape[1]).addmm_(matrix, x, beta=0)

    @staticmethod
    def backward(context: Any, *grads: Tensor) -> tuple[None, None, Tensor]:
        return None, None, Product.forward(context, context.transpose, context.transpose, grads[0])


def multiplier(matrices: list[Matrix], values: Tensor) -> Project:
    """`matrices` are one and its transpose."""
    ordered = [values if m.is_sorted else values.index_select(0, m.order) for m in matrices]
    return partial(Product.apply, *(m.tensor(v.numpy()) for m, v in zip(matrices, ordered)))


def both_ways(shape: tuple[int, int], rows: Tensor, columns: Tensor) -> list[Matrix]:
    ends = rows.numpy(), columns.numpy()
    return [Matrix(shape, *ends), Matrix((shape[1], shape[0]), ends[1], ends[0])]


class Data:
    """Cora, or its first few nodes. It calls DGL's operators directly, which beats its modules."""

    def __init__(self, nodes: int) -> None:
        edges, words, train = load("edges"), load("words"), load("train_nodes")
        edges, words = edges[:, edges.amax(0) < nodes], words[:, words[0] < nodes]
        paper, word = words
        self.graph = dgl.graph(tuple(edges), num_nodes=nodes).int()
        self.looped = self.graph.add_self_loop()
        self.norm = self.looped.in_degrees().float().rsqrt()[:, None]
        self.words = dgl.heterograph(
            {("word", "in", "paper"): (word, paper)}, {"word": 1433, "paper": nodes}
        ).int()
        self.values = 1 / torch.bincount(paper)[paper]
        self.train = train[train < nodes]
        self.labels = load("labels")[self.train]
        self.program = Program(nodes, edges.numpy(), words.numpy(), self.values.numpy())

        src, dst = (end.long() for end in self.looped.edges())
        self.by_words = partial(multiplier, both_ways((nodes, 1433), paper, word))
        weights = (self.norm[src] * self.norm[dst])[:, 0]
        self.convolve = multiplier(both_ways((nodes, nodes), dst, src), weights)
        shares = 1 / self.graph.in_degrees()[edges[1]].float()
        self.average = multiplier(both_ways((nodes, nodes), edges[1], edges[0]), shares)

    def project(self, in_dgl: bool, values: Tensor) -> Project:
        if in_dgl:
            return lambda weight: dgl.ops.u_mul_e_sum(self.words, weight, values[:, None])
        return self.by_words(values)

    def gcn(self, in_dgl: bool, w: Weights, project: Project) -> Tensor:
        x = project(w["weight"])
        x = (
            dgl.ops.copy_u_sum(self.looped, x * self.norm) * self.norm
            if in_dgl
            else self.convolve(x)
        )
        return x + w["bias"]

    def sage(self, in_dgl: bool, w: Weights, project: Project) -> Tensor:
        average = partial(dgl.ops.copy_u_mean, self.graph) if in_dgl else self.average
        return (
            project(w["fc_self.weight"])
            + w["fc_self.bias"]
            + average(project(w["fc_neigh.weight"]))
        )

    def gat(self, _: bool, w: Weights, project: Project) -> Tensor:
        """Only DGL has kernels for its attention."""
        z = project(w["fc.weight"]).view(-1, *w["attn_l"].shape[1:])
        halves = [(z * w[side]).sum(-1, keepdim=True) for side in ("attn_l", "attn_r")]
        attention = dgl.ops.edge_softmax(
            self.looped, F.leaky_relu(dgl.ops.u_add_v(self.looped, *halves), 0.2)
        )
        return dgl.ops.u_mul_e_sum(self.looped, z, attention).flatten(1) + w["bias"]


PEERS = {"DGL": True, "torch.sparse": False}


def weights(model: str, layer: int) -> Weights:
    saved = {
        path.stem[7:]: load(f"{model}/{path.stem}")
        for path in (CORA / model).glob(f"layer{layer}.*")
    }
    return {
        name: value.T.contiguous() if name.endswith(".weight") else value
        for name, value in saved.items()
    }


def arrays(layer: Weights) -> Arrays:
    return {name: copied(value.numpy()) for name, value in layer.items()}


def inference(model: str, is_trivial: bool) -> Calls:
    data, first, second = Data(2 if is_trivial else 2708), weights(model, 0), weights(model, 1)
    layer, between = getattr(data, model), F.elu if model == "gat" else F.relu

    def run(in_dgl: bool, project: Project) -> Tensor:
        return layer(in_dgl, second, between(layer(in_dgl, first, project)).matmul)

    calls = {OURS: data.program.inference(model, arrays(first), arrays(second))}
    if not is_trivial:
        np.testing.assert_allclose(calls[OURS](), load(f"{model}/logits"), 0, 1e-4)
    return calls | {
        name: partial(run, in_dgl, data.project(in_dgl, data.values))
        for name, in_dgl in PEERS.items()
    }


def epoch(is_trivial: bool) -> Calls:
    data, first, second = Data(2 if is_trivial else 2708), weights("gcn", 0), weights("gcn", 1)
    labels = np.full(len(data.norm), 2**32 - 1, "u4")
    labels[data.train] = data.labels
    calls = {OURS: data.program.epoch(arrays(first), arrays(second), labels)}
    leaves = [value.requires_grad_() for layer in (first, second) for value in layer.values()]
    optimizer = torch.optim.Adam(leaves, 0.01, weight_decay=5e-4, fused=True)

    def run(in_dgl: bool) -> float:
        optimizer.zero_grad()
        project = data.project(in_dgl, F.dropout(data.values))
        hidden = F.dropout(data.gcn(in_dgl, first, project).relu())
        loss = F.cross_entropy(data.gcn(in_dgl, second, hidden.matmul)[data.train], data.labels)
        loss.backward()
        optimizer.step()
        return loss.item()

    return calls | {name: partial(run, in_dgl) for name, in_dgl in PEERS.items()}


def has_learnt(loss: Any, _: Any) -> None:
    assert loss < 1


def cases() -> Iterator[Case]:
    for model in ("gcn", "sage", "gat"):
        yield Case(f"{model} inference", partial(inference, model))
    yield Case("gcn epoch", epoch, check=has_learnt)


WORKS = [Work("Cora models", cases)] if CORA.is_dir() else []
