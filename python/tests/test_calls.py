"""A call, its state and its arguments are compiled as they are, or refused."""

import copy
import warnings

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric import utils
from torch_geometric.data import Batch, Data

import kernlet
from kernlet import CompileError
from models import IN, OUT, Model, graph, make
from support import assert_matches, compiled

X, EDGES = graph(["x", "edge_index"], 7, 12).values()
LIMITS = {"max_nodes": 20, "max_edges": 40}


class Remembering(nn.Module):
    def __init__(self, finish, keep):
        super().__init__()
        self.conv, self.gru = gnn.GCNConv(IN, OUT), nn.GRUCell(OUT, OUT)
        self.finish, self.keep, self.h, self.memory = finish, keep, torch.zeros(7, OUT), {}
        self.register_buffer("stored", torch.zeros(7, OUT))

    def forward(self, x, edge_index):
        return self.finish(self.keep(self, lambda h: self.gru(self.conv(x, edge_index), h)))


def in_an_attribute(model, step):
    model.h = step(model.h)
    return model.h


def in_a_buffer(model, step):
    return model.stored.copy_(step(model.stored)) + 0


def in_a_dict(model, step):
    model.memory["h"] = step(model.memory.get("h"))
    return model.memory["h"]


@pytest.mark.parametrize("keep", [in_an_attribute, in_a_buffer, in_a_dict])
@pytest.mark.parametrize(
    "finish",
    [lambda h: h, lambda h: h * 1e-6, lambda h: h.masked_fill(torch.arange(OUT) == 0, -1e9)],
)
def test_state_in_the_module_is_refused(finish, keep):
    with pytest.raises(CompileError, match="state.*argument"):
        kernlet.compile(Remembering(finish, keep), {"x": X}, constants={"edge_index": EDGES})


def test_state_in_an_argument_is_kept(tmp_path):
    model, h = Model(lambda x, h: h.mul_(0.5).add_(x) * 2), torch.ones(7, IN)
    net = kernlet.compile(model, {"x": X, "h": h}, max_nodes=7)
    assert (h == 1).all()
    wanted = h.clone()
    for _ in range(2):
        assert_matches((net(x=X, h=h), h), (model(x=X, h=wanted), wanted))
    assert "    float *h;" in net.write(tmp_path)[0].read_text()


def test_a_branch_on_a_count_is_refused():
    model = Model(lambda x, edge_index: x.mean(0) if edge_index.size(1) == 0 else x.sum(0))
    with pytest.raises(CompileError, match="0 edges|some numbers"):
        compiled(model)


@pytest.mark.parametrize(("baked", "other"), [(0.1, 0.2), ("sum", "mean"), (None, 2.0)])
def test_a_baked_argument_cannot_change(baked, other):
    model = Model(lambda x, dt: x * dt if isinstance(dt, float) else x + 1)
    net = kernlet.compile(model, {"x": X, "dt": baked}, max_nodes=7)
    assert_matches(net(x=X, dt=baked), model(x=X, dt=baked))
    with pytest.raises(ValueError, match="dt"):
        net(x=X, dt=other)


def test_a_numpy_array_is_an_input_or_cannot_change():
    first, second = np.ones(IN, "f4"), np.full(IN, 2, "f4")
    net = kernlet.compile(
        Model(lambda x, k: x * torch.as_tensor(k)), {"x": X, "k": first}, max_nodes=7
    )
    assert_matches(net(x=X, k=second), 2 * X)
    net = kernlet.compile(
        Model(lambda x, k: x * torch.from_numpy(k)), {"x": X, "k": first}, max_nodes=7
    )
    with pytest.raises(ValueError, match="k was compiled in"):
        net(x=X, k=second)


def test_an_argument_that_would_be_ignored_is_refused():
    conv = gnn.GCNConv(IN, OUT)
    net = kernlet.compile(conv, {"x": X}, constants={"edge_index": EDGES})
    assert_matches(net(x=X, edge_index=EDGES.clone()), conv(X, EDGES))
    with pytest.raises(ValueError, match="without edge_weight"):
        net(x=X, edge_weight=torch.rand(12))
    with pytest.raises(ValueError, match="edge_index was compiled in"):
        net(x=X, edge_index=EDGES.flip(0))


def test_several_graphs_are_never_merged():
    model, x = (
        Model(lambda x, batch: gnn.global_add_pool(x, batch)),
        torch.tensor([[1.0], [2], [10]]),
    )
    one, two = torch.tensor([0, 0, 0]), torch.tensor([0, 0, 1])
    net = kernlet.compile(model, {"x": x, "batch": one}, max_nodes=3)
    assert net(x=x, batch=one).tolist() == [[13]]
    with pytest.raises(ValueError, match="2 graphs"):
        net(x=x, batch=two)
    with pytest.raises(CompileError, match="2 graphs"):
        kernlet.compile(model, {"x": x, "batch": two}, max_nodes=3)


@pytest.mark.parametrize(
    "forward",
    [
        lambda x, u, batch: utils.scatter(x, batch) + u,
        lambda x, u, batch: x + u[batch],
        lambda x, u, batch: gnn.MeanAggregation()(x, batch) * u,
        lambda x, u, batch: utils.softmax(x, batch) * u,
    ],
)
def test_batch_may_be_used_as_a_tensor(forward):
    def case(nodes):
        return {
            "x": torch.randn(nodes, IN),
            "u": torch.randn(1, IN),
            "batch": torch.zeros(nodes).long(),
        }

    net, other = kernlet.compile(Model(forward), case(7), max_nodes=20), case(11)
    assert_matches(net(**other), forward(**other))


def test_a_batch_of_one_graph():
    class Whole(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = gnn.SAGEConv(IN, OUT)

        def forward(self, batch):
            return gnn.global_mean_pool(self.conv(batch.x, batch.edge_index), batch.batch)

    model, data = Whole(), Data(x=X, edge_index=EDGES)
    net = kernlet.compile(model, one := Batch.from_data_list([data]), **LIMITS)
    assert_matches(net(one), model(one))
    with pytest.raises(ValueError, match="2 graphs"):
        net(Batch.from_data_list([data, data]))


def test_batch_size_keeps_its_value():
    model = Model(lambda x, batch_size: x * (batch_size or 7))
    assert_matches(kernlet.compile(model, {"x": X, "batch_size": 1}, max_nodes=7)(x=X), X)


def test_a_negative_integer():
    model, minus = Model(lambda x: x.float() / 2), torch.tensor([-4, 1])
    with pytest.raises(ValueError, match="negative"):
        kernlet.compile(model, {"x": minus.abs()}, max_nodes=2)(x=minus)
    assert kernlet.compile(model, {"x": minus}, max_nodes=2)(x=minus).tolist() == [-2, 0.5]


def test_wider_and_narrower_floats_are_refused():
    times = 1.7e9 + torch.arange(4, dtype=torch.float64).view(2, 2)
    difference = Model(lambda x: (x[:, 1] - x[:, 0]).float())
    with pytest.raises(CompileError, match="float64"):
        kernlet.compile(difference, {"x": times}, max_nodes=2)
    with pytest.raises(ValueError, match="float64"):
        kernlet.compile(difference, {"x": times.float()}, max_nodes=2)(x=times)
    with pytest.raises(CompileError, match="bfloat16"):
        kernlet.compile(nn.Linear(IN, 2).bfloat16(), {"input": X.bfloat16()}, max_nodes=7)


@pytest.mark.parametrize(
    "model",
    [
        Model(lambda f, x: f(x).squeeze(), nn.Linear(IN, 1)),
        Model(lambda f, pos: f(pos, kernlet.knn_graph(pos, 3)), gnn.ChebConv(3, 4, K=2)),
        Model(
            lambda x, edge_index: utils.scatter(x[edge_index[0]], edge_index[1], 0, len(x), "add")
        ),
    ],
)
def test_ordinary_models_compile(model):
    case = graph(model.inputs, 9, 20)
    assert_matches(compiled(model)(**case), model(**case))


def test_whatever_goes_wrong_is_a_compile_error():
    layer, example = nn.Linear(IN, 2), {"input": X}
    for model, options, message in [
        (torch.jit.trace(layer, X), {}, "TorchScript"),
        (layer, {"int8": True}, "examples"),
        (nn.Linear(IN, 512), {"max_nodes": 2**24 - 1}, "2 GiB"),
        (layer, {"rows": 7}, "compiling failed"),
    ]:
        with pytest.raises(CompileError, match=message):
            kernlet.compile(model, example, **{"max_nodes": 7} | options)


def test_ordinary_forms():
    conv = gnn.GCNConv(IN, OUT)
    arrays = {"x": X.numpy(), "edge_index": EDGES.numpy()}
    net = kernlet.compile(conv, arrays, max_nodes=np.int64(40), max_edges=np.int32(40))
    assert_matches(net(**arrays), conv(X, EDGES))
    assert_matches(kernlet.compile(conv, (X, EDGES), **LIMITS)(X, EDGES), conv(X, EDGES))
    data = Data(x=X, edge_index=EDGES)
    assert_matches(kernlet.compile(nn.DataParallel(conv), data, **LIMITS)(data), conv(X, EDGES))


def test_a_layer_behind_a_lambda_is_not_changed():
    norm = nn.BatchNorm1d(IN)
    before = copy.deepcopy(norm.state_dict())
    net = compiled(Model(lambda x: norm(x)))
    torch.testing.assert_close(norm.state_dict(), before, rtol=0, atol=0)
    assert norm.training
    assert_matches(net(x=X), norm.eval()(X))


def test_every_unsupported_operator_is_listed_with_its_line():
    def forward(x):
        first = torch.lgamma(x)
        return first + torch.special.i0(x)

    with pytest.raises(CompileError) as refusal:
        compiled(Model(forward))
    for part in ("aten.lgamma", "torch.lgamma(x)", "aten.i0", "torch.special.i0(x)", "Write"):
        assert part in str(refusal.value)


def test_a_warning_of_the_model_is_shown():
    def forward(x):
        warnings.warn("mind the units", stacklevel=1)
        return x + 1

    with pytest.warns(UserWarning, match="mind the units"):
        compiled(Model(forward))


def test_a_size_that_cannot_be_checked_is_named():
    with pytest.warns(UserWarning, match="could not be checked on a graph of 1 nodes"):
        compiled(Model(lambda x: nn.functional.batch_norm(x, None, None, training=True)))


def test_the_check_sees_one_small_column(monkeypatch):
    lowerings = kernlet.front.operators.LOWERINGS
    monkeypatch.setitem(lowerings, "tanh", lowerings["sigmoid"])
    with pytest.raises(CompileError, match="column 6 of out would differ"):
        compiled(Model(lambda x: torch.cat([1e9 * x, 1e-6 * x[:, :1].tanh()], 1)))


def test_too_many_nodes_are_called_that():
    with pytest.raises(ValueError, match="33 of at most 32 nodes.*past its limit"):
        compiled(make("gcn"), max_nodes=32)(**graph(["x", "edge_index"], 33, 5))
