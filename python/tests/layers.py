"""A small instance of each layer of torch_geometric.nn, and of each common one of torch.nn.

Left out are those that need a GPU, torch-sparse or pyg-lib's splines. Run this file to write
docs/layers.md.
"""

from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
import torch.nn.functional as F
import torch_geometric
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils

from kernlet.neighbours import nearest, within
from models import EDGE, IN, Model, graph, mlp

PAGE = Path(__file__).parents[2] / "docs/layers.md"
KINDS = [("atom", "bonds", "atom"), ("ring", "holds", "atom"), ("atom", "lies_in", "ring")]
METADATA = ["atom", "ring"], KINDS
HETERO_LIMITS = {"atom": 20, "ring": 12, **dict.fromkeys(KINDS, 50)}


def with_searches():
    """pyg-lib, which has PyG's searches for neighbours, is not on PyPI. These take its place."""

    def knn(x, y, _x_ends, _y_ends, k, *_):
        return nearest(x.detach(), y.detach(), k, False).flip(0)

    def radius(x, y, _x_ends, _y_ends, r, most, _, skips_own):
        return within(x, y, r, most, skips_own).flip(0)

    return [
        patch.multiple(torch_geometric.typing, WITH_KNN=True, WITH_RADIUS=True),
        patch.multiple(torch.ops.pyg, create=True, knn=knn, radius=radius),
    ]


def inputs(names, nodes, edges, seed):
    plain = graph("x pos edge_index edge_attr kinds".split(), nodes, edges, seed=seed)
    counts = {"atom": nodes, "ring": nodes // 2}
    ends = {
        kind: torch.stack([torch.randint(counts[end], (edges + at,)) for end in kind[::2]])
        for at, kind in enumerate(KINDS)
    }
    more = {
        "normal": F.normalize(torch.randn(nodes, 3)),
        "edge_type": torch.randint(3, (edges,)),
        "batch": torch.zeros(nodes, dtype=torch.long),
        "x_dict": {key: torch.randn(n, IN) for key, n in counts.items()},
        "edge_index_dict": ends,
        "signal": torch.randn(1, 8, 21),
        "signals": torch.randn(nodes, 4, 7),
        "image": torch.randn(1, 8, 9, 6),
        "volume": torch.randn(1, 2, 4, 5, 4),
        "steps": torch.randn(2, 9, 8),
    }
    return {name: (plain | more)[name] for name in names}


def calling(arguments, kind, *settings, **options):
    """Its arguments are expressions of the inputs above."""
    forward = eval(f"lambda f, **given: f({arguments})", {})
    names = [x for x in forward.__code__.co_names if x in NAMES]
    forward = eval(f"lambda f, {', '.join(names)}: f({arguments})", globals())

    def made():
        fresh = [x() if isinstance(x, partial) else x for x in settings]
        return Model(forward, kind(*fresh, **options))

    return kind.__name__, made


def function(name, forward):
    return name, lambda: Model(forward)


NAMES = """x pos normal edge_index edge_attr edge_type kinds batch x_dict edge_index_dict signal
    signals image volume steps""".split()
plain, featured = partial(calling, "x, edge_index"), partial(calling, "x, edge_index, edge_attr")
typed, readout = partial(calling, "x, edge_index, edge_type"), partial(calling, "x, batch")
dense = partial(calling, "x, utils.to_dense_adj(edge_index, batch)")
hetero = partial(calling, "x_dict, edge_index_dict")
on_rows, on_signal, on_image, on_steps = (
    partial(calling, x) for x in ("x", "signal", "image", "steps")
)
net, DEGREES = partial(partial, mlp), torch.tensor([1, 4, 2])


class Pooled(nn.Module):
    """A pooling's nodes are no output, since their number varies."""

    def __init__(self, pool):
        super().__init__()
        self.pool, self.conv = pool, gnn.GraphConv(IN, 4)

    def forward(self, x, edge_index, batch):
        x, edge_index, *_ = self.pool(x, edge_index, batch=batch)
        return self.conv(x, edge_index).sum(0)


def pooling(kind, *settings):
    return kind.__name__, calling("x, edge_index, batch", Pooled, partial(kind, *settings))[1]


def searching(name, *settings):
    search = getattr(gnn, name)
    return name, lambda: Model(
        lambda f, pos, batch: f(pos, search(pos, *settings, batch)), gnn.SAGEConv(3, 4)
    )


IN_OUT = """GCNConv SAGEConv GraphConv ResGatedGraphConv GATConv GATv2Conv TransformerConv TAGConv
    ARMAConv SGConv MFConv FeaStConv LEConv ClusterGCNConv GENConv FiLMConv SuperGATConv GeneralConv
    MixHopConv""".split()
CONVOLUTIONS = [
    *(plain(getattr(gnn, name), IN, 4) for name in IN_OUT),
    *(plain(getattr(gnn, name)) for name in "SimpleConv AGNNConv LGConv WLConvContinuous".split()),
    *(typed(getattr(gnn, name), IN, 4, 3) for name in ("RGCNConv", "FastRGCNConv", "RGATConv")),
    plain(gnn.ChebConv, IN, 4, 3),
    plain(gnn.GatedGraphConv, 8, 5),
    plain(gnn.GINConv, net(IN, 4)),
    plain(gnn.SSGConv, IN, 4, 0.1),
    plain(gnn.APPNP, 10, 0.1),
    plain(gnn.EdgeConv, net(2 * IN, 4)),
    plain(gnn.PNAConv, IN, 4, ["mean", "std"], ["amplification"], DEGREES),
    plain(gnn.EGConv, IN, 8),
    plain(gnn.AntiSymmetricConv, IN),
    plain(gnn.DirGNNConv, partial(gnn.SAGEConv, IN, 4)),
    featured(gnn.GINEConv, net(IN, 4), edge_dim=EDGE),
    featured(gnn.GMMConv, IN, 4, EDGE, 2),
    featured(gnn.NNConv, IN, 2, net(EDGE, 2 * IN)),
    featured(gnn.CGConv, IN, EDGE),
    featured(gnn.PDNConv, IN, 4, EDGE, 5),
    calling("x, edge_index, edge_index.flip(0)", gnn.SignedConv, IN, 4, True),
    calling("x.view(-1, 2, 3), edge_index", gnn.DNAConv, 3),
    calling("x, x.tanh(), edge_index", gnn.GCN2Conv, IN, 0.1),
    calling("x, x.tanh(), edge_index", gnn.FAConv, IN),
    calling("x, edge_index, num_edges=x.size(0)", gnn.HypergraphConv, IN, 4),
    calling("kinds, edge_index", gnn.WLConv),
    calling("x, pos, edge_index", gnn.PointNetConv, net(IN + 3, 4)),
    calling("x, pos, edge_index", gnn.PointTransformerConv, IN, 4),
    calling("x, pos, edge_index", gnn.PointGNNConv, net(IN, 3), net(IN + 3, IN), net(IN, IN)),
    calling("x, pos, normal, edge_index", gnn.PPFConv, net(IN + 4, 4)),
    calling("x, edge_index, kinds, edge_type, edge_attr", gnn.HEATConv, IN, 4, 5, 3, 2, EDGE, 2),
    calling("x, edge_index, batch", gnn.GPSConv, IN, partial(gnn.SAGEConv, IN, IN), 2),
    readout(gnn.DynamicEdgeConv, net(2 * IN, 4), 3),
    readout(gnn.GravNetConv, IN, 4, 2, 3, 3),
    calling("x, pos", gnn.XConv, IN, 4, 3, 2, 4),
    hetero(gnn.HGTConv, IN, IN, METADATA, 2),
    hetero(gnn.HANConv, IN, 4, METADATA),
    hetero(gnn.HeteroConv, partial(lambda: {kind: gnn.SAGEConv(IN, 4) for kind in KINDS})),
    *(dense(getattr(gnn, f"Dense{name}Conv"), IN, 4) for name in ("GCN", "Graph", "SAGE", "GAT")),
    dense(gnn.DenseGINConv, net(IN, 4)),
]
SIMPLE = "Sum Mean Max Min Mul Var Std Softmax PowerMean Median VariancePreserving".split()
READOUTS = [
    *(readout(getattr(gnn.aggr, f"{name}Aggregation")) for name in SIMPLE),
    *(readout(getattr(gnn.aggr, f"{name}Aggregation"), IN, 4) for name in ("LSTM", "GRU", "LCM")),
    readout(gnn.MultiAggregation, ["mean", "max"]),
    readout(gnn.QuantileAggregation, 0.3),
    readout(gnn.Set2Set, IN, 3),
    readout(gnn.DegreeScalerAggregation, "mean", "amplification", DEGREES),
    readout(gnn.SortAggregation, 4),
    readout(gnn.GraphMultisetTransformer, IN, 2),
    readout(gnn.SetTransformerAggregation, IN),
    readout(gnn.AttentionalAggregation, net(IN, 1)),
    readout(gnn.MLPAggregation, IN, 4, 12, num_layers=1),
    readout(gnn.DeepSetsAggregation, net(IN, 4), net(4, 2)),
    readout(gnn.EquilibriumAggregation, IN, 2, [4]),
    *(pooling(getattr(gnn, f"{name}Pooling"), IN) for name in ("TopK", "SAG", "ASA", "Edge")),
    calling("x, batch", gnn.MemPooling, IN, 4, 2, 2),
    dense(gnn.DMoNPooling, IN, 2),
    function(
        "dense_diff_pool",
        lambda x, edge_index, batch: gnn.dense_diff_pool(
            x, utils.to_dense_adj(edge_index, batch), x[:, :2]
        ),
    ),
    function(
        "dense_mincut_pool",
        lambda x, edge_index, batch: gnn.dense_mincut_pool(
            x, utils.to_dense_adj(edge_index, batch), x[:, :2]
        ),
    ),
    searching("knn_graph", 3),
    searching("radius_graph", 1.5),
]
NORMS = "BatchNorm InstanceNorm LayerNorm GraphNorm".split()
OTHERS = [
    *(on_rows(getattr(gnn, name), IN) for name in NORMS),
    *(readout(getattr(gnn, name)) for name in ("GraphSizeNorm", "PairNorm", "MeanSubtractionNorm")),
    *(calling("x, kinds", getattr(gnn, f"Hetero{name}Norm"), IN, 5) for name in ("Batch", "Layer")),
    calling("x, x.tanh()", gnn.MessageNorm),
    on_rows(gnn.DiffGroupNorm, IN, 2),
    calling("x, kinds", gnn.HeteroLinear, IN, 4, 5),
    on_rows(gnn.MLP, [IN, 5, 4]),
    *(plain(getattr(gnn, name), IN, 4, 2) for name in "GCN GraphSAGE GIN GAT EdgeCNN".split()),
    calling("[x, x.tanh(), -x]", gnn.JumpingKnowledge, "lstm", IN, 3),
    calling("x, edge_index, edge_attr, batch", gnn.AttentiveFP, IN, 4, 2, EDGE, 2, 2),
    calling("x, edge_index, batch", gnn.NeuralFingerprint, IN, 4, 2, 2),
    calling("kinds + 1, pos, batch", gnn.SchNet, 8, 8, 2, 5, 2.0),
    plain(gnn.InnerProductDecoder),
    plain(gnn.PMLP, IN, 4, 2, 2),
    plain(gnn.RECT_L, IN, 4),
    plain(gnn.GraphUNet, IN, 4, 2, 1),
]
ACTIVATIONS = """ReLU ReLU6 LeakyReLU PReLU ELU SELU CELU GELU SiLU Mish Sigmoid Tanh Softplus
    Softsign Hardtanh Hardswish Hardsigmoid Hardshrink Softshrink Tanhshrink LogSigmoid GLU Dropout
    Flatten""".split()
TORCH = [
    *(on_rows(getattr(nn, name)) for name in ACTIVATIONS),
    *(on_rows(kind, 1) for kind in (nn.Softmax, nn.LogSoftmax)),
    *(on_rows(kind, IN) for kind in (nn.LayerNorm, nn.RMSNorm, nn.BatchNorm1d)),
    *(on_rows(kind, IN, 4) for kind in (nn.Linear, nn.RNNCell, nn.GRUCell, nn.LSTMCell)),
    calling("x, pos", nn.Bilinear, IN, 3, 2),
    calling("x, x.tanh() + 1", nn.CosineSimilarity),
    calling("kinds", nn.Embedding, 5, 4),
    on_signal(nn.Conv1d, 8, 6, 3, stride=2, padding=3, dilation=2, groups=2),
    on_signal(nn.ConvTranspose1d, 8, 6, 5, stride=3, padding=1, output_padding=1, groups=2),
    on_image(nn.Conv2d, 8, 8, (3, 2), padding="same", groups=8),
    on_image(nn.ConvTranspose2d, 8, 3, 3, stride=2, padding=1),
    calling("volume", nn.Conv3d, 2, 3, 2, padding=1),
    on_signal(nn.MaxPool1d, 3, 2, 1, ceil_mode=True),
    on_image(nn.MaxPool2d, 2),
    on_signal(nn.AvgPool1d, 4, 3, 2, ceil_mode=True, count_include_pad=False),
    on_image(nn.AvgPool2d, 3, 2, 1),
    *(on_signal(kind, 4) for kind in (nn.AdaptiveAvgPool1d, nn.AdaptiveMaxPool1d)),
    *(on_image(kind, (3, 1)) for kind in (nn.AdaptiveAvgPool2d, nn.AdaptiveMaxPool2d)),
    *(
        on_signal(getattr(nn, f"{how}Pad1d"), (2, 3))
        for how in ("Reflection", "Replication", "Circular")
    ),
    on_image(nn.ZeroPad2d, (1, 0, 2, -1)),
    on_image(nn.Unfold, 2, padding=1),
    on_image(nn.GroupNorm, 2, 8),
    on_image(nn.BatchNorm2d, 8),
    on_signal(nn.InstanceNorm1d, 8, affine=True),
    on_image(nn.Upsample, scale_factor=2),
    on_image(nn.UpsamplingBilinear2d, (5, 9)),
    on_image(nn.PixelShuffle, 2),
    on_steps(nn.RNN, 8, 5),
    on_steps(nn.GRU, 8, 5, 2, batch_first=True, bidirectional=True),
    on_steps(nn.LSTM, 8, 5, batch_first=True, proj_size=3),
    calling("steps, steps, steps", nn.MultiheadAttention, 8, 2, batch_first=True),
    on_steps(nn.TransformerEncoderLayer, 8, 2, 12, batch_first=True),
    calling("steps, steps[:, :4]", nn.TransformerDecoderLayer, 8, 2, 12, batch_first=True),
]
FUNCTIONS = [
    function("sort", lambda x: (*x.sort(1), *x.sort(0, descending=True))),
    function("argsort", lambda signal: signal.argsort(1)),
    function("topk", lambda x, signal: (*x.topk(2), *signal.topk(3, largest=False))),
    function("median", lambda x: (x.median(0).values, *x.median(1))),
    function("kthvalue", lambda x: x.kthvalue(2, 1)),
    function("cumsum", lambda x, kinds, signal: (x.cumsum(1), kinds.cumsum(0), signal.cumsum(2))),
    function("cumprod", lambda x: x.cumprod(1)),
    function("prod", lambda x: x.prod(1)),
    function(
        "meshgrid", lambda x: torch.stack(torch.meshgrid(x[:, 0], x[:, 1], indexing="ij")).sum(1).T
    ),
    function("einsum", lambda steps, x: torch.einsum("btc,bsc,nk->ntsk", steps, steps, x[:, :2])),
    function("cdist", lambda pos: pos[(torch.cdist(pos, pos) < 1.5).nonzero()[:, 1]].sum(0)),
    function("unfold", lambda signal: signal.unfold(2, 4, 3).amax(-1)),
    function("to_dense_batch", lambda x, batch: utils.to_dense_batch(x, batch, max_num_nodes=10)),
    function(
        "to_dense_adj", lambda x, edge_index, batch: (utils.to_dense_adj(edge_index, batch)[0], x)
    ),
    function(
        "remainder", lambda x: torch.cat([x % 0.7, x.fmod(0.7), x.floor(), x.ceil(), x.round()], 1)
    ),
    function(
        "scaled_dot_product_attention",
        lambda steps: F.scaled_dot_product_attention(steps, steps, steps, is_causal=True),
    ),
]
GROUPS = {
    "PyG's convolutions": CONVOLUTIONS,
    "PyG's readouts, poolings and searches": READOUTS,
    "PyG's norms and models": OTHERS,
    "torch.nn": TORCH,
    "Functions": FUNCTIONS,
}
LAYERS = {
    f"{'nn.' * (group is TORCH)}{name}": made for group in GROUPS.values() for name, made in group
}
# With a part of the message.
REFUSED = {
    "WLConv": "depends on the data",
    "XConv": "cannot compile",
    **{f"{name}Aggregation": "some numbers" for name in "Median Quantile LSTM GRU LCM".split()},
    "EquilibriumAggregation": "cannot trace",
    "ASAPooling": "depends on the data",
    "EdgePooling": "depends on the data",
    "MemPooling": "not fixed",
    # Which comes first depends on the version of PyTorch.
    "GraphUNet": "cannot trace|some numbers",
}


def listing():
    def names(group, is_refused):
        own = sorted({name for name, _ in group if (name in REFUSED) == is_refused}, key=str.lower)
        return ", ".join(own)

    rows = (f"| {title} | {names(x, False)} | {names(x, True)} |\n" for title, x in GROUPS.items())
    return (
        "# What compiles\n\nThe tests compile a small instance of "
        f"each of these {len(LAYERS)}, with the "
        f"numbers of nodes and edges left open. {len(LAYERS) - len(REFUSED)} "
        "compile,\nand agree with "
        "PyTorch on another input. The others get a `CompileError`. "
        "PyG's searches for neighbours are "
        "tested\nagainst a stand-in for pyg-lib. `python/tests/layers.py` writes this page.\n\n"
        f"| | Compile | Refused |\n|---|---|---|\n{''.join(rows)}"
    )


if __name__ == "__main__":
    PAGE.write_text(listing())
