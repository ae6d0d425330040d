"""An integer model keeps its floor, or says that it cannot. test_models.py checks its bits."""

import re

import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

import kernlet
from kernlet import CompileError
from models import IN, Model, examples_for, graph, make, mlp
from support import compiled, decibels

FLOOR = 30
either = pytest.mark.parametrize("numbers", ["int16", "int8"])


def kept(model, draw, numbers, tried=None, **options):
    """The decibels on inputs that the compiler has not seen."""
    torch.manual_seed(2)
    examples = [draw() for _ in range(40)]
    net = kernlet.compile(model, examples[0], **{numbers: examples}, **options)
    return on(net, model, [(tried or draw)() for _ in range(20)])


def on(net, model, cases):
    return decibels(*(torch.cat([f(**case) for case in cases]) for f in (net, model)))


def barometer():
    return {"x": torch.stack([101325 + 8 * torch.randn(9), 0.01 * torch.randint(2, (9,))], 1)}


def random_graph(nodes=12, edges=30):
    return {"x": torch.randn(nodes, IN), "edge_index": torch.randint(nodes, (2, edges))}


@either
def test_inputs_that_the_model_standardises(numbers):
    mean, deviation = torch.tensor([101325, 0.005]), torch.tensor([8, 0.01])
    model = Model(lambda f, x: f((x - mean) / deviation), mlp(2, 32, 3))
    assert kept(model, barometer, numbers, max_nodes=9) > FLOOR
    model = Model(lambda norm, f, x: f(norm(x)), norm := nn.BatchNorm1d(2, 1e-9), mlp(2, 32, 3))
    norm.running_mean, norm.running_var = mean, deviation**2
    assert kept(model, barometer, numbers, max_nodes=9) > FLOOR


@either
def test_targets_of_different_sizes(numbers):
    def forward(first, last, x, edge_index):
        return last(first(x, edge_index).relu(), edge_index) * torch.tensor([500, 0.1])

    model = Model(forward, gnn.GCNConv(IN, 32), gnn.GCNConv(32, 2))
    assert kept(model, random_graph, numbers, max_nodes=12, max_edges=30) > FLOOR


@either
def test_a_flag_beside_a_large_constant_and_tiny_inputs(numbers):
    layer, x = nn.Linear(2, 1, bias=False), torch.tensor([[101325.0, 0], [101325, 1]])
    layer.weight.data = torch.tensor([[0.0, 1]])
    net = kernlet.compile(layer, (x,), max_nodes=2, **{numbers: [(x,)]})
    assert net(x).flatten().tolist() == pytest.approx([0, 1], abs=1e-3)
    model = Model(lambda f, x: f(x), nn.Linear(IN, 4, bias=False))
    assert kept(model, lambda: {"x": 1e-13 * torch.randn(9, IN)}, numbers, max_nodes=9) > FLOOR


@either
def test_state_that_is_zero_in_every_example(numbers):
    model = Model(lambda cell, x, h: cell(x, h), nn.GRUCell(IN, 16))
    examples = [{"x": torch.randn(9, IN), "h": torch.zeros(9, 16)} for _ in range(16)]
    net = kernlet.compile(model, examples[0], max_nodes=9, **{numbers: examples})
    own = wanted = examples[0]["h"]
    for x in torch.randn(30, 9, IN):
        own, wanted = net(x=x, h=own), model(x=x, h=wanted)
    assert decibels(own, wanted) > FLOOR


@either
def test_one_faulty_reading(numbers):
    model, examples = make("wide"), [{"x": torch.randn(4, IN)} for _ in range(120)]
    examples[17]["x"][2, 1] = -9999
    net = kernlet.compile(model, examples[0], max_nodes=4, **{numbers: examples[:100]})
    assert on(net, model, examples[100:]) > FLOOR and "examples 17" in str(net)


def star(leaves):
    return torch.stack([torch.arange(1, leaves + 1), torch.zeros(leaves).long()])


@either
def test_attention_at_a_hub(numbers):
    conv = gnn.GATConv(1, 1, bias=False, add_self_loops=False)
    conv.lin.weight.data.fill_(1), conv.att_src.data.fill_(20), conv.att_dst.data.fill_(0)
    case = {"x": (torch.arange(1001) == 7).float().view(-1, 1), "edge_index": star(1000)}
    net = kernlet.compile(conv, case, max_nodes=1001, max_edges=1000, **{numbers: [case]})
    assert float(net(**case)[0]) == pytest.approx(1, abs=2e-3)


@either
def test_weights_of_one_over_the_degree_at_a_hub(numbers):
    edges = torch.cat([star(1000), star(1000).flip(0)], 1)
    weights = 1 / edges[1].bincount()[edges[1]]
    conv = gnn.GCNConv(2, 2, normalize=False, bias=False)
    cases = [
        {"x": torch.randn(1001, 2) + torch.randn(2), "edge_index": edges, "edge_weight": weights}
        for _ in range(24)
    ]
    net = kernlet.compile(conv, cases[0], max_nodes=1001, max_edges=2000, **{numbers: cases[:12]})
    hubs = (torch.stack([f(**case)[0] for case in cases[12:]]) for f in (net, conv))
    assert decibels(*hubs) > FLOOR


@either
def test_a_sum_pool_grows_with_the_graph(numbers):
    model = Model(lambda f, x: f(gnn.global_add_pool(x, None)), nn.Linear(1, 1, bias=False))
    model.layers[0].weight.data.fill_(1)
    examples = [{"x": 0.5 + torch.rand(10, 1)} for _ in range(16)]
    net = kernlet.compile(model, examples[0], max_nodes=100, **{numbers: examples})
    assert float(net(x=torch.ones(100, 1))) == pytest.approx(100, rel=1e-3)


@either
def test_a_loaders_batches_count_as_their_graphs(numbers):
    def forward(conv, x, edge_index, batch):
        return gnn.global_mean_pool(conv(x, edge_index).relu(), batch)

    model, graphs = Model(forward, gnn.GCNConv(IN, 4)), [Data(**random_graph()) for _ in range(36)]
    example, limits = random_graph() | {"batch": None}, {"max_nodes": 12, "max_edges": 30}
    one, other = (
        kernlet.compile(model, example, **limits, **{numbers: examples})
        for examples in (DataLoader(graphs, 12), graphs)
    )
    assert str(one) == str(other) and torch.equal(one(**example), other(**example))


@either
@pytest.mark.parametrize("name", ["gin", "gat", "wide", "sage_max", "pools"])
def test_larger_inputs_are_right_or_refused(name, numbers):
    model = make(name)
    examples = [graph(model.inputs, 12, 29, seed=seed) for seed in range(32)]
    net, fresh = (
        compiled(model, **{numbers: examples}),
        [graph(model.inputs, 12, 29, seed=99 + seed) for seed in range(12)],
    )

    def is_taken(case):
        try:
            return net(**case) is not None
        except ValueError as error:
            assert "range" in str(error)
            return False

    for scale in (1.15, 2, 3, 6, 12, 100, 1e6, 1e30):
        cases = [case | {"x": scale * case["x"]} for case in fresh]
        taken = list(filter(is_taken, cases))
        assert len(taken) == len(cases) or scale > 1.15
        assert not taken or scale < 100
        assert len(taken) < 4 or on(net, model, taken) > FLOOR - 10
    for bad in (torch.nan, -torch.nan, torch.inf):
        fresh[0]["x"][3, 2] = bad
        assert not is_taken(fresh[0])


@either
def test_a_shared_layer_is_stored_once(numbers):
    def forward(f, x):
        for _ in range(8):
            x = f(x).relu()
        return x

    layer, examples = nn.Linear(64, 64), [{"x": torch.randn(4, 64)} for _ in range(40)]
    model = Model(forward, layer)
    layer.weight.data, layer.bias.data = (
        torch.eye(64) + 0.02 * torch.randn(64, 64),
        torch.full((64,), 0.3),
    )
    net = kernlet.compile(model, examples[0], max_nodes=4, min_db=20, **{numbers: examples})
    assert net.weight_bytes < 1.3 * 64 * 64 * 2


def test_int8_narrows_as_far_as_the_floor_allows():
    model = make("wide")
    halves, some, most = (
        compiled(model, **{numbers: examples_for(model)}, min_db=floor)
        for numbers, floor in [("int16", 30), ("int8", 42), ("int8", 15)]
    )
    assert most.weight_bytes < some.weight_bytes <= halves.weight_bytes
    assert "int8 x int8" in str(most) and "int8" not in str(halves)


def test_the_report():
    model, edges = make("stock"), graph(["edge_index"], 12, 29)
    examples = [{"x": torch.randn(12, IN)} for _ in range(16)]
    text = str(kernlet.compile(model, examples[0], constants=edges, int16=examples))
    assert re.search(r"bytes of weights, \d+ bytes of index tables", text)
    assert re.search(r"convs\.0.* int16 x int16", text)
    assert re.search(
        r"4 examples that did not set.*\n  out: \d\d, \d\d dB; 100.0% of the classes", text
    )


def test_a_model_under_the_floor_is_refused_with_its_column_and_step():
    def forward(f, g, x):
        return torch.cat([x[:, :1], (f(x).tanh() - g(x).tanh())[:, :1]], 1)

    model = Model(forward, first := nn.Linear(IN, 8), second := nn.Linear(IN, 8))
    second.load_state_dict({name: x * 1.00001 for name, x in first.state_dict().items()})
    with pytest.raises(
        CompileError, match=r"column 1 of out keeps .* min_db=30. It is lost at the sub"
    ):
        compiled(model, int16=examples_for(model))


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "no examples"),
        ([{"x": torch.full((2, IN), torch.nan)}], "x is not finite"),
        ([{"x": torch.full((2, IN), 3e38)}, {"x": torch.full((2, IN), -3e38)}], "not finite"),
        ([{"y": torch.zeros(2, IN)}], "needs the argument x"),
        ([{"x": torch.zeros(2, 1)}], "wrong shape"),
    ],
)
def test_bad_calibration_data(examples, message):
    with pytest.raises(CompileError, match=message):
        compiled(Model(lambda f, x: f(x * x), mlp(IN, 4, 2)), int8=iter(examples))
