"""The layers of PyG and torch.nn. By default this takes every thirtieth, and with KERNLET_ALL=1
all."""

from contextlib import ExitStack

import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils
from torch_geometric.data import HeteroData

import kernlet
import layers
from firmware.tools import IS_ALL
from kernlet.front.arguments import tensors_in
from models import IN, Model, graph, mlp
from support import assert_matches

ALWAYS = "HGTConv TopKPooling DenseSAGEConv DynamicEdgeConv PPFConv nn.AdaptiveAvgPool2d".split()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", dict.fromkeys([*layers.LAYERS][:: 1 if IS_ALL else 60] + ALWAYS))
def test_a_layer_is_right_or_refused(name):
    with ExitStack() as stack, torch.no_grad():
        [stack.enter_context(each) for each in layers.with_searches()]
        torch.manual_seed(0)
        model = layers.LAYERS[name]()
        example, other = (layers.inputs(model.inputs, *size) for size in [(12, 29, 0), (17, 40, 1)])
        limits = {"max_nodes": 20, "max_edges": 50} if {"x", "pos", "kinds"} & set(example) else {}
        limits = {"max_rows": layers.HETERO_LIMITS} if "x_dict" in example else limits
        if name in layers.REFUSED:
            stack.enter_context(pytest.raises(kernlet.CompileError, match=layers.REFUSED[name]))
        net = kernlet.compile(model, example, **limits)
        assert_matches(net(**other), [x for _, x in tensors_in(model(**other))])


def test_the_docs_list_them():
    assert layers.PAGE.read_text() == layers.listing()


def test_pyg_is_left_as_it_was():
    def parts():
        return utils.to_dense_batch, gnn.HeteroLinear.forward, vars(torch.ops.pyg).get("knn")

    before = parts()
    with pytest.raises(kernlet.CompileError):
        kernlet.compile(Model(lambda x: x if x.sum() else -x), graph(["x"], 5, 0), max_nodes=9)
    assert parts() == before


def test_two_sets_of_rows(tmp_path):
    def case(nodes, hubs, links):
        ends = torch.stack([torch.randint(max(n, 1), (links,)) for n in (nodes, hubs)])
        return {"x": torch.randn(nodes, IN), "hubs": torch.randn(hubs, 3), "edge_index": ends}

    model = Model(lambda f, x, hubs, edge_index: f((x, hubs), edge_index), gnn.SAGEConv((IN, 3), 2))
    net = kernlet.compile(model, case(9, 4, 14), max_nodes=28, max_edges=66, max_rows={"hubs": 10})
    for other in (case(28, 10, 66), case(2, 7, 5), case(0, 3, 0)):
        assert_matches(net(**other), model(**other))
    header = net.write(tmp_path)[0].read_text()
    assert "num_hubs" in header and "MODEL_MAX_HUBS 10" in header
    with pytest.raises(ValueError, match="index is out of range"):
        net(**case(9, 4, 1) | {"edge_index": torch.tensor([[0], [4]])})


def test_hetero_data():
    class Typed(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = gnn.HeteroConv({kind: gnn.GraphConv(IN, 2) for kind in layers.KINDS})

        def forward(self, data):
            return self.conv(data.x_dict, data.edge_index_dict)["atom"]

    def data(*size):
        made, given = HeteroData(), layers.inputs(["x_dict", "edge_index_dict"], *size)
        for name, values in given.items():
            made.set_value_dict(name.removesuffix("_dict"), values)
        return made

    net = kernlet.compile(model := Typed(), data(12, 29, 0), max_rows=layers.HETERO_LIMITS)
    assert_matches(net(other := data(17, 40, 1)), model(other))


def test_edges_under_any_name():
    x, edges = graph(["x", "edge_index"], 9, 20).values()
    model = Model(lambda f, x, edges: f(x, edges), gnn.GCNConv(IN, 2))
    net = kernlet.compile(model, {"x": x, "edges": edges}, max_nodes=9, max_edges=30)
    assert_matches(net(x=x, edges=edges[:, :7]), model(x=x, edges=edges[:, :7]))
    model = Model(lambda x, tails, heads: torch.zeros_like(x).index_add(0, heads, x[tails]))
    ends, rows = dict(zip(["tails", "heads"], edges)), {"tails": "edges", "heads": "edges"}
    net = kernlet.compile(model, {"x": x, **ends}, max_nodes=9, max_edges=30, rows=rows)
    fewer = {name: each[:7] for name, each in ends.items()}
    assert_matches(net(x=x, **fewer), model(x=x, **fewer))


def test_a_set_may_be_empty_where_the_model_has_an_answer():
    summed = Model(lambda f, x: f(x).sum(0) + 1, mlp(IN, 4, 2))
    example, nothing = graph(["x"], 3, 0), torch.zeros(0, IN)
    assert kernlet.compile(summed, example, max_nodes=5)(x=nothing).tolist() == [1, 1]
    with pytest.raises(ValueError, match="refused"):
        kernlet.compile(Model(lambda x: x.mean(0)), example, max_nodes=5)(x=nothing)


def checked(model, x, **options):
    net, other = kernlet.compile(model, {"x": x}, **options), torch.randn_like(x)
    assert_matches(net(x=other), model(x=other, **options.get("constants", {})))
    return net


def test_shapes_take_no_tables():
    adjacency = torch.randn(62, 62)
    net = checked(Model(lambda x: adjacency @ x), torch.randn(1, 62, 32))
    assert net.weight_bytes < 16_000 and net.arena_bytes < 9000
    net = checked(Model(lambda x: nn.functional.pad(x, (1, 1, 1, 1))), torch.randn(1, 64, 25, 5))
    assert net.weight_bytes == 0


def test_a_constant_graph_is_made_dense_ahead():
    model = Model(lambda x, edge_index: utils.to_dense_adj(edge_index)[0] @ x)
    edges = torch.tensor([[0, 1, 2, 4], [1, 2, 4, 0]])
    assert checked(model, torch.randn(5, 3), constants={"edge_index": edges}).arena_bytes < 200


def by_hand(cell, x):
    h = torch.zeros(1, 32)
    for step in x.unbind(1):
        h = cell(step, h)
    return h


@pytest.mark.parametrize(
    "model",
    [
        Model(lambda f, x: f(x)[1], nn.GRU(6, 32, batch_first=True)),
        Model(by_hand, nn.GRUCell(6, 32)),
    ],
)
def test_steps_become_a_loop(model, tmp_path):
    source = checked(model, torch.randn(1, 16, 6)).write(tmp_path)[1].read_text()
    assert source.count("product_blocks(") == 3 and "step < 16" in source


def test_a_stack_of_convolutions_takes_rings():
    convs = nn.Sequential(*(nn.Conv1d(8, 8, 3, padding=1) for _ in range(4)))
    net = checked(Model(lambda f, x: f(x).amax(2), convs), torch.randn(1, 8, 500))
    assert net.arena_bytes < 1000
