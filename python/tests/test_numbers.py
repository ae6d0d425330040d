"""Integers are exact, and floats keep PyTorch's digits."""

from math import inf, nan

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn

import kernlet
from models import Model, graph, mlp
from support import assert_matches


def result(forward, values, dtype=None):
    """Compiled on other numbers than those that it is then called with."""
    x = torch.tensor(values, dtype=dtype)
    example = torch.ones_like(x) if not x.is_floating_point() else torch.rand_like(x)
    return kernlet.compile(Model(forward), {"x": example}, max_nodes=len(x))(x=x).flatten().tolist()


def clock(x):
    return (x[:, 0] * 1000 + x[:, 1]) - (x[:, 2] * 1000 + x[:, 3])


def mean_of_integers(x):
    return x.new_zeros(1).scatter_reduce(0, x * 0, x, "mean", include_self=False)


@pytest.mark.parametrize(
    ("forward", "values", "dtype", "wanted"),
    [
        (lambda x: 3**x, [9, 0], None, [19683, 1]),
        (lambda x: 2**x, [15, 30], None, [32768, 1 << 30]),
        (clock, [[86000, 5, 86000, 2]] * 2, None, [3, 3]),
        (lambda x: x - x[0], [(1 << 25) + 1, (1 << 25) + 4], None, [0, 3]),
        (lambda x: x.sum(dtype=torch.long), [0.6, 0.6], None, [0]),
        (lambda x: x + 100, [200, 1], torch.uint8, [44, 101]),
        (lambda x: x.new_zeros(1).index_put((x.long() * 0,), x, True), [1, 1], torch.bool, [1]),
        (mean_of_integers, [0, 1, 1], None, [0]),
        (lambda x: (x - 7) // 2 + (x - 7) % 3 + 9, [0, 8], None, [7, 10]),
        (lambda x: x.log1p(), [inf, -1], None, [inf, -inf]),
        (lambda x: x.expm1(), [1e-8, -inf], None, [pytest.approx(1e-8, rel=1e-6), -1]),
        (lambda x: x.argmax(), [0, 1, nan], None, [2]),
        (lambda x: x.argmax(1), [[0, nan, 1, nan], [3, 3, 0, 0]], None, [1, 0]),
        (lambda x: x.var(0, correction=3), [[1.0], [2]], None, [inf]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*degrees of freedom")
def test_known_values(forward, values, dtype, wanted):
    assert result(forward, values, dtype) == wanted


@pytest.mark.parametrize(
    ("forward", "values"),
    [
        (lambda x: 3**x, [40, 1]),
        (lambda x: x * x * x, [1 << 20, 1]),
        (lambda x: x.long(), [1e12, 1]),
    ],
)
def test_an_integer_past_32_bits_gets_a_status(forward, values):
    with pytest.raises(ValueError, match="range"):
        result(forward, values)


@pytest.mark.parametrize("sign", [1, -1])
def test_nan_passes_through_relu(sign):
    x = torch.tensor([[1.0] * 20, [nan] * 20]).copysign(torch.tensor(sign))
    for model in (nn.ReLU(), nn.Sequential(nn.ReLU(), nn.Linear(20, 20))):
        found = kernlet.compile(model, (torch.randn(2, 20),), max_nodes=2)(x)
        assert found.isnan().sum(1).tolist() == [0, 20]


def test_an_edge_conv_of_differences_far_from_the_origin():
    conv = gnn.EdgeConv(mlp(6, 16, 4))
    conv.nn[0].weight.data[:, :3] = 0
    x, edges = graph(["pos", "edge_index"], 20, 60).values()
    net = kernlet.compile(conv, (x, edges), max_nodes=20, max_edges=60)
    assert_matches(net(x + 1e5, edges), conv(x + 1e5, edges))


def test_an_offset_is_taken_before_the_product():
    model = Model(lambda f, x: f((x - 12.97) * 1e5), nn.Linear(4, 3))
    x = 12.97 + 1e-5 * torch.randn(9, 4)
    assert_matches(kernlet.compile(model, {"x": torch.randn(9, 4)}, max_nodes=9)(x=x), model(x=x))


def test_a_long_mean():
    net = kernlet.compile(Model(lambda x: x.mean(0)), {"x": torch.rand(5, 2)}, max_nodes=100_000)
    assert net(x=torch.full((100_000, 2), 0.1)).tolist() == pytest.approx([0.1, 0.1], rel=4e-6)


@pytest.mark.parametrize(
    "function",
    [
        torch.exp,
        torch.expm1,
        torch.log,
        torch.log1p,
        torch.tanh,
        torch.sigmoid,
        torch.erf,
        F.softplus,
        torch.sin,
        torch.cos,
        torch.round,
    ],
)
def test_a_curve_over_all_floats(function):
    sizes = torch.cat([torch.logspace(-44, 38.5, 5000), torch.linspace(0, 110, 5000)])
    x = torch.cat([sizes, -sizes, torch.tensor([inf, -inf, nan])])
    net = kernlet.compile(Model(lambda x: function(x)), {"x": torch.rand(5)}, max_nodes=len(x))
    near_zeros = 2e-7 if function in (torch.sin, torch.cos) else 1e-37
    # The logistic function's tail has the error of its exponent.
    share = 1e-5 if function is torch.sigmoid else 1e-6
    wanted = function(x.double()).float()
    torch.testing.assert_close(net(x=x), wanted, rtol=share, atol=near_zeros, equal_nan=True)


@pytest.mark.parametrize("function", [torch.atan2, torch.fmod])
def test_a_function_of_two_floats(function):
    sizes = torch.cat([torch.logspace(-18, 18, 60), torch.rand(60), torch.tensor([0, inf, nan])])
    x = torch.cartesian_prod(*[torch.cat([sizes, -sizes])] * 2)
    model = Model(lambda x: function(x[:, 0], x[:, 1]))
    net = kernlet.compile(model, {"x": torch.rand(5, 2)}, max_nodes=len(x))
    torch.testing.assert_close(
        net(x=x), model(x=x.double()).float(), rtol=1e-6, atol=0, equal_nan=True
    )
