"""Neighbours, top-k, layer norm, element-wise functions and samplers, beside their peers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.spatial
import scipy.stats
import torch
from torch.nn import functional

import ours
from ours import address, in_kernlet, random, zeros
from race import Calls, Case, Work

K, DRAWS = 16, 65_536
ROWS = [(2708, 7), (128, 64), (256, 768)]


def knn(count: int, width: int, is_trivial: bool) -> Calls:
    count, k = (2, 1) if is_trivial else (count, K)
    x, squares = random(count, width), zeros(count, k)
    points = torch.from_numpy(x)
    return in_kernlet("knn_f32", squares, x, None, zeros(count, k, dtype="u4"), squares) | {
        "PyTorch": lambda: torch.cdist(points, points).topk(k + 1, largest=False)[0][:, 1:],
        "SciPy": lambda: scipy.spatial.cKDTree(x).query(x, k + 1)[0][:, 1:],
    }


def searches() -> Iterator[Case]:
    def have_same_lengths(actual: Any, squares: Any) -> None:
        errors = (np.abs(np.asarray(actual) ** power - squares).max() for power in (1, 2))
        assert min(errors) < 1e-3

    for count, width in [(n, d) for n in (128, 512, 2048) for d in (3, 32)]:
        yield Case(
            f"{count} points of {width}", partial(knn, count, width), check=have_same_lengths
        )


def top_k(shape: tuple[int, int], k: int, is_trivial: bool) -> Calls:
    shape, k = ((1, 1), 1) if is_trivial else (shape, k)
    x, values = random(*shape), zeros(shape[0], k)
    tensor, indices = torch.from_numpy(x), zeros(shape[0], k, dtype="u4")

    def by_partition() -> Any:
        best = np.argpartition(x, -k)[:, -k:]
        order = np.argsort(np.take_along_axis(x, best, 1))[:, ::-1]
        return np.take_along_axis(x, np.take_along_axis(best, order, 1), 1)

    peers: Calls = {"PyTorch": lambda: tensor.topk(k)[0], "NumPy": by_partition}
    return in_kernlet("top_k_f32", values, x, 1, 1, values, indices) | peers


def selections() -> Iterator[Case]:
    for shape, k in [((1000, 10), 3), ((128, 128), 16), ((64, 1000), 5), ((1, 100_000), 100)]:
        yield Case(f"{k} of {shape[0]}×{shape[1]}", partial(top_k, shape, k))


def layer_norm(shape: tuple[int, int], is_trivial: bool) -> Calls:
    shape = (1, 2) if is_trivial else shape
    x, weight, bias, out = random(*shape), random(shape[1]), random(shape[1]), zeros(*shape)
    tensors = [*map(torch.from_numpy, (x, weight, bias))]
    return in_kernlet("layer_norm_f32", out, x, weight, bias, 1e-5, out) | {
        "PyTorch": lambda: functional.layer_norm(tensors[0], shape[1:], tensors[1], tensors[2])
    }


def log_softmax(shape: tuple[int, int], is_trivial: bool) -> Calls:
    x, out = (make(*((1, 2) if is_trivial else shape)) for make in (random, zeros))
    peer = partial(torch.log_softmax, torch.from_numpy(x), 1, out=torch.from_numpy(out))
    return in_kernlet("log_softmax_f32", out, x, 1, out) | {"PyTorch": peer}


def over_rows(make: Callable[[tuple[int, int], bool], Calls]) -> Iterator[Case]:
    return (Case(f"{shape[0]}×{shape[1]}", partial(make, shape)) for shape in ROWS)


# kernlet's function and its first arguments, and the same in PyTorch and NumPy.
FUNCTIONS: dict[str, tuple[str, list[Any], Any, Any]] = {
    "exp": ("unary", [0xB00, 0.0, 0.0], torch.exp, np.exp),
    "log": ("unary", [0xB01, 0.0, 0.0], torch.log, np.log),
    "sqrt": ("unary", [0xB02, 0.0, 0.0], torch.sqrt, np.sqrt),
    "rsqrt": ("unary", [0xB03, 0.0, 0.0], torch.rsqrt, None),
    "abs": ("unary", [0xB04, 0.0, 0.0], torch.abs, np.abs),
    "clamp": ("unary", [0xB05, 0.5, 1.0], partial(torch.clamp, min=0.5, max=1), None),
    "max": ("extremum", [ours.MAX], torch.maximum, np.maximum),
    "GELU": ("activate", [0x905, 0.0], functional.gelu, None),
    "GELU by tanh": ("activate", [0x906, 0.0], partial(functional.gelu, approximate="tanh"), None),
    "SiLU": ("activate", [0x907, 0.0], torch.ops.aten.silu.out, None),
    "softplus": ("activate", [0x908, 0.0], functional.softplus, None),
}


def element_wise(label: str, is_trivial: bool) -> Calls:
    (name, first, in_torch, in_numpy), out = FUNCTIONS[label], zeros(1 if is_trivial else 65_536)
    inputs = [random(out.size) for _ in range(1 + (name == "extremum"))]
    if name == "unary":
        np.abs(inputs[0], out=inputs[0])
    calls = in_kernlet(f"{name}_f32", out, *first, *inputs, out)
    calls["PyTorch"] = partial(in_torch, *map(torch.from_numpy, inputs), out=torch.from_numpy(out))
    return calls | ({"NumPy": partial(in_numpy, *inputs, out=out)} if in_numpy else {})


def sampler(name: str, values: list[float], is_trivial: bool) -> Calls:
    """Each element has its own parameters."""
    out = zeros(1 if is_trivial else DRAWS, dtype="u4" if name == "poisson" else "f4")
    parameters = [value * np.linspace(1, 1.5, out.size) for value in values]
    singles = [parameter.astype("f4") for parameter in parameters]
    calls = in_kernlet(f"{name}_f32", out, ours.words(1, 1), *singles, out)
    for bits in (np.random.PCG64, np.random.SFC64):
        numpy = np.random.Generator(bits(1))
        calls[f"NumPy/{bits}"] = partial(getattr(numpy, name), *parameters)
        if name == "exponential":
            draw = partial(numpy.standard_exponential, dtype="f4", out=out)
            calls[f"NumPy/{bits} f32"] = partial(scaled, draw, singles[0])
    return calls


def scaled(draw: Callable[[], Any], scale: np.ndarray) -> Any:
    values = draw()
    return np.multiply(values, scale, out=values)


def categorical(is_trivial: bool) -> Calls:
    out, weights = (
        zeros(1 if is_trivial else DRAWS, dtype="u4"),
        np.linspace(0, 1, 2 if is_trivial else 1000),
    )
    scratch, numpy = zeros(weights.size, dtype="u8"), np.random.Generator(np.random.SFC64(1))
    arguments = [ours.words(1, 1), weights.astype("f4"), out, address(scratch), scratch.size]
    peer = partial(numpy.choice, weights.size, out.size, p=weights / weights.sum())
    return in_kernlet("categorical_f32", out, *arguments) | {"NumPy": peer}


def draws() -> Iterator[Case]:
    def are_alike(actual: Any, expected: Any) -> None:
        assert scipy.stats.ks_2samp(actual, expected).statistic < 0.015

    for name, values in [
        ("exponential", [2.0]),
        ("gamma", [0.5, 1.0]),
        ("gamma", [5.0, 1.0]),
        ("beta", [0.5, 0.5]),
        ("beta", [3.0, 40.0]),
        ("poisson", [3.0]),
        ("poisson", [1000.0]),
    ]:
        yield Case(f"{name} {values}", partial(sampler, name, values), check=are_alike)
    yield Case("categorical of 1000", categorical, check=are_alike)


WORKS = [
    Work("knn", searches),
    Work("top_k", selections),
    Work("layer_norm", partial(over_rows, layer_norm)),
    Work("log_softmax", partial(over_rows, log_softmax)),
    Work("functions", lambda: (Case(name, partial(element_wise, name)) for name in FUNCTIONS)),
    Work("samplers", draws),
]
