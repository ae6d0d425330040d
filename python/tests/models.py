"""The models that must compile. Each is a function of its layers and a few named inputs."""

import inspect
from functools import partial

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils

import kernlet

IN, OUT, EDGE = 6, 8, 3
MAX_NODES, MAX_EDGES = 37, 150


class Model(nn.Module):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)
        self.inputs = list(inspect.signature(function).parameters)[len(layers) :]
        # Fresh layers hide faults behind zeros and ones.
        for name, tensor in self.state_dict().items():
            if tensor.is_floating_point():
                tensor.add_(
                    torch.rand_like(tensor) * 0.5
                    if "var" in name
                    else torch.randn_like(tensor) * 0.2
                )
        self.eval()

    def forward(self, **inputs):
        return self.function(*self.layers, **inputs)


def graph(names, nodes, edges, hub=False, seed=0):
    """Directed, with self-loops, doubled edges and isolated nodes."""
    torch.manual_seed(seed)
    ends = torch.randint(max(nodes - 2, 1), (2, edges))
    if edges > 5:
        ends[0, :2], ends[:, 2], ends[:, 3] = ends[1, :2], ends[:, 4], ends[:, 0]
    if hub:
        ends[1] = 0
    everything = {
        "x": torch.randn(nodes, IN),
        "pos": torch.randn(nodes, 3),
        "h": torch.randn(nodes, OUT),
        "c": torch.randn(nodes, OUT),
        "kinds": torch.randint(5, (nodes,)),
        "atoms": torch.randint(5, (nodes, 2)),
        "alive": torch.rand(nodes) > 0.3,
        "u": torch.randn(4),
        "edge_index": ends,
        "edge_weight": torch.rand(edges) + 0.1,
        "edge_attr": torch.randn(edges, EDGE),
        "frames": torch.randn(1, IN, 16, 5),
    }
    return {name: everything[name] for name in names}


SIZES = [(11, 23), (1, 0), (1, 3), (5, 0), (2, 1), (MAX_NODES, MAX_EDGES), (9, MAX_EDGES, True)]


def examples_for(model):
    return [graph(model.inputs, 5 + seed, 10 + 3 * seed, seed=seed) for seed in range(24)]


def mlp(*widths, act=nn.ReLU):
    layers = [each for pair in zip(widths, widths[1:]) for each in (nn.Linear(*pair), act())]
    return nn.Sequential(*layers[:-1])


def plain(make, *args, **options):
    return lambda: Model(lambda f, x, edge_index: f(x, edge_index), make(*args, **options))


def weighted(make, *args, **options):
    return lambda: Model(
        lambda f, x, edge_index, edge_weight: f(x, edge_index, edge_weight), make(*args, **options)
    )


def featured(make, *args, **options):
    return lambda: Model(
        lambda f, x, edge_index, edge_attr: f(x, edge_index, edge_attr), make(*args, **options)
    )


def of(function, *makers):
    return lambda: Model(function, *(make() for make in makers))


class Interaction(gnn.MessagePassing):
    """A layer of a user's own, with an MLP on each edge."""

    def __init__(self, aggr, **options):
        super().__init__(aggr=aggr, **options)
        self.on_edges, self.on_nodes = mlp(2 * IN + EDGE, 16, OUT, act=nn.SiLU), mlp(IN + OUT, OUT)

    def forward(self, x, edge_index, edge_attr):
        return self.on_nodes(
            torch.cat([x, self.propagate(edge_index, x=x, edge_attr=edge_attr)], 1)
        )

    def message(self, x_i, x_j, edge_attr):
        return self.on_edges(torch.cat([x_i, x_j, edge_attr], -1))


def tracker(first, nodes, last, x, edge_index, edge_attr):
    src, dst = edge_index
    edges = first(torch.cat([x[src], x[dst], edge_attr], 1)).relu()
    h = nodes(torch.cat([x, utils.scatter(edges, dst, 0, x.size(0))], 1))
    return last(torch.cat([h[src], h[dst], edges], 1)).sigmoid().squeeze(-1)


def equivariant(f, pos, edge_index):
    (src, dst), _ = utils.remove_self_loops(edge_index)
    offsets = pos[src] - pos[dst]
    lengths = offsets.norm(dim=1, keepdim=True)
    return pos + utils.scatter(offsets / lengths * f(lengths**2), dst, 0, pos.size(0), "mean")


def dgcnn(first, second, head, pos):
    h = first(pos, kernlet.knn_graph(pos, 4))
    g = second(h, kernlet.knn_graph(h, 4))
    return gnn.global_max_pool(head(torch.cat([h, g], 1)), None)


def activations(x):
    functions = [
        F.relu,
        F.relu6,
        F.elu,
        F.selu,
        F.celu,
        F.gelu,
        F.silu,
        F.softplus,
        F.mish,
        F.hardswish,
    ]
    functions += [
        F.hardsigmoid,
        F.hardtanh,
        F.softsign,
        F.logsigmoid,
        F.leaky_relu,
        F.normalize,
        F.glu,
    ]
    functions += [
        torch.tanh,
        torch.sigmoid,
        partial(F.gelu, approximate="tanh"),
        partial(F.softplus, beta=2, threshold=1),
    ]
    return torch.cat([function(x) for function in functions], 1)


def arithmetic(x):
    size = x.abs() + 0.5
    terms = [
        size.log(),
        size.sqrt(),
        size.rsqrt(),
        size**1.5,
        x**3,
        size**-2,
        2**x,
        x.exp(),
        1 - x,
        2 / size,
    ]
    terms += [
        size.log1p(),
        x.expm1(),
        x.sign(),
        x.clamp(-0.5, 0.25),
        x.clamp(max=0),
        torch.maximum(x, -size),
    ]
    terms += [
        torch.where(x > 0.2, x, -size),
        x.masked_fill((x < 0) & (size > 1), 3),
        x / x.size(0),
        -x.square(),
    ]
    return torch.stack(terms, 1)


def shapes(x):
    cube = x.view(-1, 2, 3)
    left, right = x.chunk(2, 1)
    pieces = [
        cube.transpose(1, 2),
        cube[:, 1],
        cube[..., ::2],
        cube.mean(1),
        cube.amax(2),
        cube.softmax(1),
    ]
    pieces += [
        left * right,
        x[:, [4, 0, 0]],
        x.flip(1),
        F.pad(left, (1, 2)),
        cube @ cube.mT,
        x.t().t(),
    ]
    pieces += [
        x.var(1),
        x.std(1, keepdim=True),
        x.logsumexp(1),
        x.view(-1, 3).log_softmax(1).view(-1, IN),
        x - x[0],
    ]
    return torch.cat([piece.reshape(x.size(0), -1) for piece in pieces], 1)


def assignments(x):
    y = x.clone()
    y[:, 1:3] = x[:, 4:] * 2
    y[:, 0] += 1
    y[x[:, 5] > 0] = 0
    return y


def scatters(x, edge_index):
    src, dst = edge_index
    index = dst.unsqueeze(1).expand(-1, IN)
    kinds = [(how, own) for how in ("sum", "mean", "amin", "amax") for own in (True, False)]
    reduced = [x.scatter_reduce(0, index, x[src] - 1, how, include_self=own) for how, own in kinds]
    return torch.cat([*reduced, x.index_add(0, dst, x.gather(0, index))], 1)


def both_ways(f, x, edge_index):
    return f(x, torch.cat([edge_index, edge_index.flip(0)], 1))


def skeleton(spread, depth, rnn, frames):
    bones = torch.eye(5) + torch.eye(5).roll(1, 0) * torch.tensor([0.5, 0, 0, 0.25, 0])
    h = depth(torch.einsum("nctv,vw->nctw", spread(frames), bones).relu()).relu()
    steps, (last, _) = rnn(F.max_pool2d(h, (2, 5))[..., 0].transpose(1, 2))
    return steps.mean(1), last


def looped(conv, cell, x, h, edge_index):
    seen = []
    for step in range(IN):
        h = cell(conv(torch.cat([x[:, step, None], h], 1), edge_index), h)
        seen.append(h[:, 0])
    return h, torch.stack(seen, 1)


BACK = {"flow": "target_to_source"}
MODELS = {
    "gcn": plain(gnn.GCNConv, IN, OUT),
    "gcn_weighted": weighted(gnn.GCNConv, IN, 4),
    "gcn_improved": weighted(gnn.GCNConv, IN, OUT, improved=True, bias=False, **BACK),
    "gcn_no_loops": weighted(gnn.GCNConv, IN, OUT, add_self_loops=False),
    "gcn_raw": plain(gnn.GCNConv, IN, OUT, normalize=False),
    "sage": plain(gnn.SAGEConv, IN, 4, normalize=True),
    "sage_max": plain(gnn.SAGEConv, IN, OUT, aggr="max", project=True, **BACK),
    "sage_several": plain(gnn.SAGEConv, IN, OUT, aggr=["min", "sum", "softmax"], root_weight=False),
    "gat": plain(gnn.GATConv, IN, 4, heads=3),
    "gat_edges": featured(
        gnn.GATConv, IN, 4, heads=2, concat=False, edge_dim=EDGE, residual=True, **BACK
    ),
    "gat_no_loops": plain(gnn.GATConv, IN, OUT, add_self_loops=False, bias=False),
    "gatv2": plain(gnn.GATv2Conv, IN, 4, heads=2),
    "gatv2_edges": featured(
        gnn.GATv2Conv, IN, 4, heads=10, concat=False, edge_dim=EDGE, share_weights=True
    ),
    "transformer": plain(gnn.TransformerConv, IN, 4, heads=2, beta=True),
    "transformer_edges": featured(
        gnn.TransformerConv, IN, 4, heads=2, concat=False, edge_dim=EDGE, **BACK
    ),
    "gin": plain(lambda: gnn.GINConv(gnn.MLP([IN, OUT, OUT]), train_eps=True)),
    "gine": featured(lambda: gnn.GINEConv(mlp(IN, OUT, 4), edge_dim=EDGE, **BACK)),
    "graph_conv": weighted(gnn.GraphConv, IN, 4, aggr="mean"),
    "graph_conv_max": weighted(gnn.GraphConv, IN, 4, aggr="max", **BACK),
    "sg": weighted(gnn.SGConv, IN, 2, K=3),
    "appnp": plain(gnn.APPNP, K=4, alpha=0.2, **BACK),
    "cheb": weighted(gnn.ChebConv, IN, 4, K=3),
    "cheb_random_walk": plain(gnn.ChebConv, IN, OUT, K=2, normalization="rw", **BACK),
    "tag": plain(gnn.TAGConv, IN, 1, K=3),
    "edge_conv": plain(lambda: gnn.EdgeConv(gnn.MLP([2 * IN, OUT, OUT]))),
    "edge_conv_mean": plain(lambda: gnn.EdgeConv(mlp(2 * IN, OUT, 4), aggr="mean", **BACK)),
    "point_net": of(
        lambda f, x, pos, edge_index: f(x, pos, edge_index),
        lambda: gnn.PointNetConv(mlp(IN + 3, OUT, OUT), mlp(OUT, 4)),
    ),
    "gated": weighted(gnn.GatedGraphConv, OUT, 2),
    "nn_conv": featured(lambda: gnn.NNConv(IN, 4, mlp(EDGE, IN * 4), aggr="mean")),
    "gen": plain(gnn.GENConv, IN, OUT),
    "pna": plain(
        gnn.PNAConv,
        IN,
        OUT,
        ["mean", "max"],
        ["identity", "attenuation"],
        torch.tensor([1, 4, 2]),
        towers=2,
    ),
    "own_sum": featured(Interaction, "sum"),
    "own_max": featured(Interaction, "max", **BACK),
    "tracker": of(
        tracker,
        lambda: mlp(2 * IN + EDGE, OUT, OUT),
        lambda: mlp(IN + OUT, OUT),
        lambda: mlp(3 * OUT, OUT, 1),
    ),
    "equivariant": of(equivariant, lambda: mlp(1, OUT, 1)),
    "dgcnn": of(
        dgcnn,
        lambda: gnn.EdgeConv(mlp(6, OUT, OUT, act=nn.Tanh)),
        lambda: gnn.EdgeConv(gnn.MLP([2 * OUT, OUT, OUT])),
        lambda: mlp(2 * OUT, 40),
    ),
    "stock": plain(gnn.GCN, IN, OUT, 3, 2, norm="batch_norm", jk="cat", dropout=0.5),
    "both_ways": of(both_ways, lambda: gnn.SAGEConv(IN, OUT, aggr="max")),
    "embedding": of(
        lambda f, g, kinds, atoms: f(kinds) + g(atoms).sum(1) + f(atoms[:, 1]),
        *[lambda: nn.Embedding(5, OUT)] * 2,
    ),
    "norms": of(
        lambda f, g, k, m, x: f(x) + g(x) + k(x) + m(x),
        *(
            partial(make, IN)
            for make in (nn.LayerNorm, gnn.LayerNorm, gnn.GraphNorm, gnn.BatchNorm)
        ),
    ),
    "gru": of(
        lambda f, g, x, h, edge_index: g(f(x, edge_index), h),
        lambda: gnn.GCNConv(IN, OUT),
        lambda: nn.GRUCell(OUT, OUT),
    ),
    "lstm": of(lambda f, x, h, c: f(x, (h, c)), lambda: nn.LSTMCell(IN, OUT)),
    "swapped_state": of(
        lambda f, h, c, edge_index: (f(c, edge_index), h), lambda: gnn.GraphConv(OUT, OUT)
    ),
    "pools": of(
        lambda f, x, u: torch.cat(
            [
                pool(f(x), None)
                for pool in (gnn.global_add_pool, gnn.global_mean_pool, gnn.global_max_pool)
            ]
            + [u[None]],
            1,
        ),
        lambda: nn.Sequential(nn.Linear(IN, OUT), nn.PReLU(OUT)),
    ),
    "attention_pool": of(
        lambda f, x, u: (f(torch.cat([x, u.expand(x.size(0), -1)], 1)).softmax(0) * x).sum(0),
        lambda: mlp(IN + 4, 1),
    ),
    "integers": of(
        lambda x, kinds, alive: (
            x.argmax(1),
            (x[:, 0] > 0) & alive,
            kinds + 2,
            x[alive].sum(0),
            F.one_hot(kinds, 5).float(),
        )
    ),
    "wide": of(lambda f, x: f(x), lambda: mlp(IN, 43, 64, 40, 17, 3)),
    "waves": of(lambda x: torch.cat([(3 * x).sin(), x.cos(), torch.atan2(x, x.roll(1, 1) + 9)], 1)),
    "skeleton": of(
        skeleton,
        lambda: nn.Conv2d(IN, 16, (3, 1), padding=(1, 0)),
        lambda: nn.Conv2d(16, 16, 3, padding=1, groups=16),
        lambda: nn.LSTM(16, 5, batch_first=True, bidirectional=True),
    ),
    "looped": of(looped, lambda: gnn.SAGEConv(1 + OUT, 4), lambda: nn.GRUCell(4, OUT)),
    "attention": of(
        lambda f, frames: f(frames[:, :, :, 0].transpose(1, 2)).cumsum(1)[0],
        lambda: nn.TransformerEncoderLayer(IN, 2, 12, batch_first=True),
    ),
    "sorts": of(lambda x: (x.sort(0).values, x[:, 1].argsort(descending=True), x.median(0).values)),
    "activations": of(activations),
    "arithmetic": of(arithmetic),
    "shapes": of(shapes),
    "assignments": of(assignments),
    "scatters": of(scatters),
}


def make(name):
    torch.manual_seed(1)
    return MODELS[name]()
