"""Small models of the kinds that go on microcontrollers. plain/ has the C that an engineer would
write for each."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric import nn as gnn
from torch_geometric.nn.conv.gcn_conv import gcn_norm

import kernlet

Tensors = dict[str, Tensor]


def mlp(*widths: int) -> nn.Sequential:
    pairs = zip(widths, widths[1:])
    return nn.Sequential(*[x for pair in pairs for x in (nn.Linear(*pair), nn.ReLU())][:-1])


def graph(nodes: int, edges: int) -> Tensor:
    """Unsorted, and without self-loops."""
    src = torch.randint(nodes, (edges,))
    return torch.stack([src, (src + torch.randint(1, nodes, (edges,))) % nodes])


def weights_of(**layers: Any) -> Tensors:
    """Named w and b after each key, with their numbers in an MLP."""
    found: Tensors = {}
    for name, layer in layers.items():
        is_mlp = isinstance(layer, nn.Sequential)
        parts: Any = enumerate(layer[::2]) if is_mlp else [("", layer)]
        for at, part in parts:
            found |= {f"{name}w{at}": part.weight, f"{name}b{at}": part.bias}
    return found


class Entry(nn.Module):
    options: dict[str, Any] = {"max_nodes": 30, "max_edges": 100}
    constants: Tensors = {}

    def case(self) -> Tensors:
        return {"x": torch.randn(30, 6), "edge_index": graph(30, 100)}

    def for_plain_c(self) -> Tensors:
        raise NotImplementedError


class Gcn(Entry):
    def __init__(self) -> None:
        super().__init__()
        self.a, self.b = gnn.GCNConv(6, 16), gnn.GCNConv(16, 4)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.b(self.a(x, edge_index).relu(), edge_index)

    def for_plain_c(self) -> Tensors:
        return dict(w0=self.a.lin.weight, b0=self.a.bias, w1=self.b.lin.weight, b1=self.b.bias)


class Sage(Gcn):
    def __init__(self) -> None:
        super().__init__()
        self.a, self.b = gnn.SAGEConv(6, 16), gnn.SAGEConv(16, 4)

    def for_plain_c(self) -> Tensors:
        layers = enumerate((self.a, self.b))
        return {f"{key}{k}": x for k, conv in layers for key, x in zip("lbr", conv.parameters())}


class Gat(Entry):
    def __init__(self) -> None:
        super().__init__()
        self.a, self.b = gnn.GATConv(6, 8, heads=2), gnn.GATConv(16, 4)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.b(F.elu(self.a(x, edge_index)), edge_index)

    def for_plain_c(self) -> Tensors:
        layers = enumerate((self.a, self.b))
        return {f"{key}{k}": x for k, conv in layers for key, x in zip("sdbw", conv.parameters())}


class Tracker(Entry):
    """An interaction network, which scores the edges between a particle detector's hits."""

    options = {"max_nodes": 30, "max_edges": 60}

    def __init__(self) -> None:
        super().__init__()
        self.edge, self.node, self.score = mlp(10, 8, 8, 4), mlp(7, 8, 8, 3), mlp(10, 8, 8, 1)

    def case(self) -> Tensors:
        return dict(x=torch.randn(30, 3), edge_index=graph(30, 60), edge_attr=torch.randn(60, 4))

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        src, dst = edge_index[0], edge_index[1]
        effect = self.edge(torch.cat([x[dst], x[src], edge_attr], 1))
        x = self.node(torch.cat([x, x.new_zeros(x.shape[0], 4).index_add(0, dst, effect)], 1))
        return self.score(torch.cat([x[dst], x[src], effect], 1)).sigmoid()

    def for_plain_c(self) -> Tensors:
        return weights_of(e=self.edge, n=self.node, s=self.score)


class Swarm(Entry):
    """A drone's policy: a deep set over its neighbours."""

    options = {"max_nodes": 5, "rows": {"own": "fixed"}}

    def __init__(self) -> None:
        super().__init__()
        self.phi, self.rho = mlp(6, 16, 16), mlp(34, 32, 4)

    def case(self) -> Tensors:
        return dict(x=torch.randn(5, 6), own=torch.randn(1, 18))

    def forward(self, x: Tensor, own: Tensor) -> Tensor:
        return self.rho(torch.cat([own, self.phi(x).relu().mean(0, keepdim=True)], 1)).tanh()

    def for_plain_c(self) -> Tensors:
        return weights_of(p=self.phi, r=self.rho)


class EdgeConv(Entry):
    options = {"max_nodes": 32}

    def __init__(self) -> None:
        super().__init__()
        self.conv, self.head = gnn.EdgeConv(mlp(6, 16, 16)), nn.Linear(16, 4)

    def case(self) -> Tensors:
        return dict(x=torch.randn(32, 3))

    def forward(self, x: Tensor) -> Tensor:
        return self.head(gnn.global_max_pool(self.conv(x, kernlet.knn_graph(x, 4)).relu(), None))

    def for_plain_c(self) -> Tensors:
        return weights_of(e=self.conv.nn, h=self.head)


class Gru(Entry):
    """A forecaster on a fixed graph."""

    options = {}

    def __init__(self) -> None:
        super().__init__()
        self.conv, self.cell, self.head = gnn.GCNConv(4, 16), nn.GRUCell(16, 16), nn.Linear(16, 1)
        self.constants = dict(edge_index=graph(20, 60))

    def case(self) -> Tensors:
        return dict(x=torch.randn(20, 4), state=torch.randn(20, 16).tanh())

    def forward(self, x: Tensor, state: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor]:
        state = self.cell(self.conv(x, edge_index).relu(), state)
        return self.head(state), state

    def for_plain_c(self) -> Tensors:
        (src, dst), weight = gcn_norm(self.constants["edge_index"], None, 20)
        order, first = dst.argsort(stable=True), F.pad(dst.bincount().cumsum(0), (1, 0))
        found = dict(first=first, from_=src[order], weight=weight[order])
        found |= dict(zip(("wi", "wh", "bi", "bh"), self.cell.parameters()))
        return found | dict(w=self.conv.lin.weight, b=self.conv.bias) | weights_of(h=self.head)


class Mlp(Entry):
    options = {"rows": {"x": "fixed"}}

    def __init__(self) -> None:
        super().__init__()
        self.net = mlp(32, 64, 32, 4)

    def case(self) -> Tensors:
        return dict(x=torch.randn(1, 32))

    def forward(self, x: Tensor) -> Tensor:
        return self.net(x)

    def for_plain_c(self) -> Tensors:
        return weights_of(m=self.net)


class Gin(Entry):
    """Classifies molecules, as examples/c/gin.c does."""

    options = {"max_nodes": 28, "max_edges": 62}

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(gnn.GINConv(mlp(n, 32, 32), eps=0.1) for n in (7, 32, 32))
        self.head = nn.Linear(32, 2)

    def case(self) -> Tensors:
        return dict(x=torch.randn(28, 7), edge_index=graph(28, 62))

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for block in self.blocks:
            x = block(x, edge_index).relu()
        return self.head(gnn.global_add_pool(x, None))

    def for_plain_c(self) -> Tensors:
        return weights_of(h=self.head, **{key: x.nn for key, x in zip("abc", self.blocks)})


class MaxConv(Entry):
    options = {"max_nodes": 24, "max_edges": 70}

    def __init__(self) -> None:
        super().__init__()
        self.conv, self.head = gnn.GraphConv(5, 20, aggr="max"), nn.Linear(20, 3)

    def case(self) -> Tensors:
        return dict(x=torch.randn(24, 5), edge_index=graph(24, 70))

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.head(gnn.global_mean_pool(self.conv(x, edge_index).relu(), None))

    def for_plain_c(self) -> Tensors:
        return dict(zip(("rel", "bias", "root"), self.conv.parameters())) | weights_of(h=self.head)


class Gine(Entry):
    options = {"max_nodes": 20, "max_edges": 44}

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.conv = nn.Linear(4, 12), gnn.GINEConv(mlp(12, 12, 2), edge_dim=2)

    def case(self) -> Tensors:
        return dict(x=torch.randn(20, 4), edge_index=graph(20, 44), edge_attr=torch.randn(44, 2))

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        return self.conv(self.embed(x).relu(), edge_index, edge_attr)

    def for_plain_c(self) -> Tensors:
        return weights_of(i=self.embed, e=self.conv.lin, m=self.conv.nn)


class Lstm(Entry):
    options = {}

    def __init__(self) -> None:
        super().__init__()
        self.cell, self.norm, self.head = nn.LSTMCell(9, 24), nn.LayerNorm(24), nn.Linear(24, 5)

    def case(self) -> Tensors:
        return dict(x=torch.randn(1, 9), h=torch.randn(1, 24).tanh(), c=torch.randn(1, 24))

    def forward(self, x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        h, c = self.cell(x, (h, c))
        return self.head(self.norm(h)), h, c

    def for_plain_c(self) -> Tensors:
        names = "wi wh bi bh gain shift hw hb".split()
        return dict(zip(names, self.parameters()))
