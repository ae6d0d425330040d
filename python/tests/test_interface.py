"""The arguments of `compile`, its errors, and the contract of the generated C."""

import copy
import math
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils
from torch_geometric.data import Data

import kernlet
from kernlet import CompileError
from kernlet.emulation.boards import HOST
from models import IN, OUT, Model, graph, make
from support import assert_matches, compiled


class OnData(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = gnn.GCNConv(IN, OUT, cached=True), nn.BatchNorm1d(OUT)

    def forward(self, data):
        h = F.dropout(
            self.norm(self.conv(data.x, data.edge_index, data.edge_weight)), 0.5, self.training
        )
        return gnn.global_mean_pool(h, data.batch) + data.num_nodes


def test_data_a_stale_cache_and_training_mode():
    model, names = OnData(), ["x", "edge_index", "edge_weight"]
    example = Data(**graph(names, 11, 20), y=torch.tensor([-1]), title="first")
    model(example)
    before, cache = copy.deepcopy(model.state_dict()), model.conv._cached_edge_index
    net = kernlet.compile(model, example, max_nodes=37, max_edges=50)
    assert model.training and model.conv._cached_edge_index is cache
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    model.conv.cached, model.conv._cached_edge_index = False, None
    for size in [(37, 50), (1, 0), (4, 0)]:
        data = Data(**graph(names, *size))
        assert_matches(net(data), model.eval()(data))
    with pytest.raises(ValueError, match="38 of at most 37 nodes"):
        net(**graph(names, 38, 2))
    with pytest.raises(ValueError, match="index is out of range"):
        net(**graph(names, 3, 1) | {"edge_index": torch.tensor([[0], [1 << 32]])})
    with pytest.raises(ValueError, match="edge_weight has the shape"):
        net(**graph(names, 3, 1) | {"edge_weight": torch.ones(2)})
    with pytest.raises(TypeError, match="needs the argument edge_index"):
        net(x=example.x)


def test_reducers_do_not_start_at_zero():
    def forward(x, edge_index):
        messages, dst = x[edge_index[0]], edge_index[1]
        return torch.cat(
            [utils.scatter(messages, dst, 0, x.size(0), how) for how in ("sum", "mean", "max")], 1
        )

    case = {"x": torch.tensor([[-2.0], [-5], [1]]), "edge_index": torch.tensor([[0, 1], [2, 2]])}
    assert kernlet.compile(Model(forward), case, max_nodes=3, max_edges=2)(**case)[2].tolist() == [
        -7,
        -3.5,
        -2,
    ]


def test_the_reset_gate_of_a_gru():
    model = Model(lambda cell, x, h: cell(x, h), cell := nn.GRUCell(1, 1))
    with torch.no_grad():
        [tensor.zero_() for tensor in cell.parameters()]
        cell.weight_hh[2], cell.bias_hh[2], cell.bias_ih[1] = 1, 1, math.log(3)
    x, h = torch.zeros(1, 1), torch.ones(1, 1)
    net = kernlet.compile(model, {"x": x, "h": h}, max_nodes=1, rows={"h": "nodes"})
    first = net(x=x, h=h)
    assert [float(first), float(net(x=x, h=first))] == pytest.approx([0.9404, 0.8925], abs=1e-4)


def test_a_fixed_graph_may_be_flattened_and_have_a_parameter_for_each_node(tmp_path):
    def forward(conv, table, head, x, edge_index):
        h = conv(x + table.weight, edge_index)
        return head(h.flatten()), h[3:5].t(), torch.ones(2, 12) @ h

    model = Model(forward, gnn.GCNConv(IN, 4), nn.Embedding(12, IN), nn.Linear(48, 3))
    case = graph(model.inputs, 12, 20)
    net = kernlet.compile(model, {"x": case["x"]}, constants={"edge_index": case["edge_index"]})
    assert_matches(net(x=-case["x"]), model(**case | {"x": -case["x"]}))
    header = net.write(tmp_path)[0].read_text()
    assert not any(member in header for member in ("num_nodes", "num_edges", "*src"))
    assert "nonzero" not in str(net) and "rsqrt" not in str(net)


def test_fixed_nodes_may_have_edges_that_change():
    model = Model(lambda f, pos: f(pos, kernlet.knn_graph(pos, 3)), gnn.GCNConv(3, 4))
    case = graph(model.inputs, 12, 0)
    assert_matches(compiled(model, rows={"pos": "fixed"})(**case), model(**case))


def test_far_from_the_origin_a_difference_comes_before_its_product():
    def forward(f, x, edge_index):
        return f(x[edge_index[0]] - x[edge_index[1]])

    model = Model(forward, nn.Linear(IN, 4))
    case = graph(model.inputs, 9, 30)
    case["x"] += 1e5
    assert_matches(compiled(model)(**case), model(**case))


def test_knn_graph_joins_few_points_fully_and_keeps_graphs_apart():
    points = torch.tensor([0.0, 1, 3, 100, 102]) + 1e6
    assert kernlet.knn_graph(points[:3], 5).tolist() == [[1, 2, 0, 2, 1, 0], [0, 0, 1, 1, 2, 2]]
    batch = torch.tensor([0, 0, 1, 1, 1])
    assert kernlet.knn_graph(points.requires_grad_(), 1, batch)[0].tolist() == [1, 0, 3, 4, 3]


def with_lgamma(x):
    return x.lgamma()


@pytest.mark.parametrize(
    ("forward", "message"),
    [
        (with_lgamma, r"aten.lgamma.*\n.*\.py:\d+"),
        (lambda x: x.digamma(), "aten.digamma"),
        (lambda x: x.flip(0), "mixes rows"),
        (lambda x: x[1:], "rows|numbers of nodes"),
        (lambda x: x[x[:, 0] > 0], "a row for each node or edge"),
        (lambda x: F.dropout(x), "random|drops"),
        (lambda x: x + torch.randn(IN), "random"),
        (lambda x: x if x.sum() > 0 else -x, "depends on the data"),
        (lambda x: x if x.size(0) < 20 else -x, "only for some numbers"),
        (lambda x: x if x.size(0) != 30 else -x, "only for some numbers"),
        (lambda x: x if x.size(0) % 2 else -x, "only for some numbers"),
        (lambda x: x if x.size(0) > 1 else -x, "1 nodes"),
        (
            lambda x, edge_index: x if x.size(0) != edge_index.size(1) + 3 else -x,
            "only for some numbers",
        ),
        (lambda x, edge_index: x + 1 if edge_index.numel() else x, "0 edges"),
        (lambda kinds: (kinds + 9) << 30, "would refuse the example"),
    ],
)
def test_what_cannot_be_compiled_is_refused(forward, message):
    with pytest.raises(CompileError, match=message):
        compiled(Model(forward))


def test_examples_that_leave_something_open():
    model, limits = make("gcn_weighted"), {"max_nodes": 9, "max_edges": 9}
    square = graph(model.inputs, 7, 7)
    with pytest.raises(CompileError, match="edge_weight has 7 rows.*rows="):
        kernlet.compile(model, square, **limits)
    kernlet.compile(model, square, rows={"edge_weight": "edges"}, **limits)
    kernlet.compile(model, graph(model.inputs, 1, 0), **limits)
    for options, message in [
        ({"max_edges": None}, "max_edges"),
        ({"max_nodes": 3}, "more than"),
        ({"name": "a b"}, "name"),
    ]:
        with pytest.raises(CompileError, match=message):
            compiled(model, **options)


def test_the_c_refuses_bad_calls(tmp_path):
    def forward(table, conv, cell, kinds, h, edge_index):
        state = cell(conv(h, edge_index), h)
        return state, table((state[:, 0] * 0 + kinds).long())

    model = Model(forward, nn.Embedding(5, 2), gnn.GCNConv(OUT, OUT), nn.GRUCell(OUT, OUT))
    source = compiled(model).write(tmp_path, core="portable")[1]
    inputs = [f"-I{tmp_path}", Path(__file__).with_name("refusals.c"), source]
    assert HOST.execute(HOST.link("refusals", inputs, has_library=False)) == "refused\n"


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CC", "no-such-cc")
    with pytest.raises(RuntimeError, match="no-such-cc is missing"):
        compiled(Model(lambda x: x + 1))(x=torch.zeros(1, IN))
