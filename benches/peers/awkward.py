"""Awkward shapes, strides and orders, beside NumPy and PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

import ours
from libraries import KERNLET
from ours import address, in_kernlet, random, zeros
from race import Calls, Case, Work

Shape = tuple[int, int]
MILLION = 1_000_000
tensor = torch.from_numpy


def laid_out(shape: Shape, layout: str, dtype: str = "f4") -> np.ndarray:
    rows, columns = shape
    if layout == "transposed":
        return random(columns, rows, dtype=dtype).T
    step = 2 if layout == "strided" else 1
    return random(rows, columns * step, dtype=dtype)[:, ::step]


def case(label: str, make: Callable[..., Calls], sizes: tuple[int, ...], *others: Any) -> Case:
    return Case(label, lambda is_trivial: make((2,) * len(sizes) if is_trivial else sizes, *others))


def linear(sizes: tuple[int, int, int]) -> Calls:
    m, k, n = sizes
    x, weight, bias, y = random(m, k), random(n, k), random(n), zeros(m, n)
    return in_kernlet("linear_f32", y, x, weight, bias, y) | {
        "PyTorch": partial(functional.linear, *map(tensor, (x, weight, bias))),
        "NumPy": lambda: np.add(np.matmul(x, weight.T, out=y), bias, out=y),
    }


def product(sizes: tuple[int, int, int], layouts: list[str], dtype: str) -> Calls:
    m, k, n = sizes
    a, b, c = (laid_out(*pair, dtype) for pair in zip([(m, k), (k, n), (m, n)], layouts))
    name, (one, zero) = f"matmul_f{a.itemsize * 8}", map(np.ctypeslib.as_ctypes_type(dtype), (1, 0))
    return in_kernlet(name, c, one, a, b, zero, c) | {
        "PyTorch": partial(torch.mm, tensor(a), tensor(b), out=tensor(c)),
        "NumPy": partial(np.matmul, a, b, out=c),
    }


def few_rows() -> Iterator[Case]:
    return (case(f"linear of {m}×1024 to 1024", linear, (m, 1024, 1024)) for m in (2, 8, 32))


def products() -> Iterator[Case]:
    for label, layouts, dtype in [
        ("A·B", ["plain"] * 3, "f4"),
        ("Aᵀ·Bᵀ", ["transposed", "transposed", "plain"], "f4"),
        ("Aᵀ·B f64", ["transposed", "plain", "plain"], "f8"),
        ("into c[:, ::2]", ["plain", "plain", "strided"], "f4"),
    ]:
        for side in (256, 1024):
            yield case(f"{label}, {side}³", product, (side,) * 3, layouts, dtype)


def rows_of(shape: Shape, name: str, layout: str) -> Calls:
    x, out = laid_out(shape, layout), zeros(*shape)
    given, result = tensor(x), tensor(out)
    if name == "tanh":
        return in_kernlet("activate_f32", out, ours.TANH, 0.0, x, out) | {
            "PyTorch": partial(torch.tanh, given, out=result),
            "NumPy": partial(np.tanh, x, out=out),
        }
    if name == "add":
        other = random(*shape)
        return in_kernlet("binary_f32", out, ours.ADD, x, other, out) | {
            "PyTorch": partial(torch.add, given, tensor(other), out=result),
            "NumPy": partial(np.add, x, other, out=out),
        }
    if name == "copy":

        def in_numpy() -> np.ndarray:
            np.copyto(out, x)
            return out

        peers: Calls = {"PyTorch": partial(result.copy_, given), "NumPy": in_numpy}
        return in_kernlet("copy_f32", out, x, out) | peers
    if name == "softmax":
        peer = partial(torch.softmax, given, 1, out=result)
        return in_kernlet("softmax_f32", out, x, 1, out) | {"PyTorch": peer}
    labels, loss = ours.rng.integers(0, shape[1], shape[0]).astype("u4"), zeros(1)
    arguments = (x, address(labels), labels.size, address(loss), None)
    return in_kernlet("cross_entropy_f32", loss, *arguments) | {
        "PyTorch": partial(functional.cross_entropy, given, tensor(labels.astype("i8")))
    }


def strided() -> Iterator[Case]:
    for name in ("tanh", "add", "copy", "softmax", "loss"):
        for layout in ("strided", "transposed"):
            for shape in ((2048, 2048), (2000, 100)):
                yield case(
                    f"{name} of {shape[0]}×{shape[1]} {layout}", rows_of, shape, name, layout
                )


def along_axis(shape: Shape, axis: int, wants_index: bool) -> Calls:
    x, out = random(*shape), zeros(shape[1 - axis], dtype="u4" if wants_index else "f4")
    if wants_index:
        return in_kernlet("argmax_f32", out, x, axis, out) | {
            "PyTorch": partial(torch.argmax, tensor(x), axis),
            "NumPy": partial(np.argmax, x, axis),
        }
    return in_kernlet("reduce_axis_f32", out, x, axis, ours.MAX, out) | {
        "PyTorch": partial(torch.amax, tensor(x), axis, out=tensor(out)),
        "NumPy": partial(np.maximum.reduce, x, axis, out=out),
    }


def one_segment(shape: Shape) -> Calls:
    x, out, indptr = random(*shape), zeros(1, shape[1]), np.array([0, shape[0]], "u4")
    return in_kernlet("segment_reduce_f32", out, address(indptr), 1, ours.MAX, x, out, None) | {
        "PyTorch": partial(torch.amax, tensor(x), 0),
        "NumPy": partial(np.maximum.reduce, x, 0),
    }


def extremes() -> Iterator[Case]:
    for shape, axis in [((2048, 2048), 0), ((2048, 2048), 1), ((2 * MILLION, 2), 1)]:
        for name in ("max", "argmax"):
            label = f"{name} over axis {axis} of {shape[0]}×{shape[1]}"
            yield case(label, along_axis, shape, axis, name == "argmax")
    for shape in ((MILLION, 1), (100_000, 16)):
        yield case(f"max of one segment of {shape[0]}×{shape[1]}", one_segment, shape)


def segment_gradient(sizes: tuple[int, int], width: int, reduce: int) -> Calls:
    count, length = sizes
    lengths = ours.rng.integers(length // 2, length * 3 // 2 + 1, count)
    indptr = np.concatenate([[0], lengths.cumsum()]).astype("u4")
    upstream, grad = random(count, width), zeros(int(indptr[-1]), width)
    winners = indptr[:-1, None] + ours.rng.integers(0, lengths[:, None], upstream.shape)
    arg = winners.astype("u4") if reduce == ours.MAX else None
    arguments = (address(indptr), count, reduce, arg, upstream, grad)
    calls = in_kernlet("segment_reduce_backward_f32", grad, *arguments)
    given, result = tensor(upstream), tensor(grad)
    if reduce == ours.MAX:
        return calls | {"PyTorch": lambda: result.zero_().scatter_(0, tensor(winners), given)}
    counts, index = lengths.astype("f4")[:, None], tensor(np.repeat(np.arange(count), lengths))
    return calls | {
        "PyTorch": lambda: torch.index_select(given / tensor(counts), 0, index, out=result),
        "NumPy": lambda: np.repeat(upstream / counts, lengths, 0),
    }


def copy_gradient(sizes: tuple[int, int], width: int, reduce: int, hub: str) -> Calls:
    """Of gspmm's copy of the sources. A hub is the source, or the destination, of every edge."""
    nodes, edges = sizes
    src, dst = ours.rng.integers(0, nodes, (2, edges))
    dst[:nodes] = np.arange(nodes)
    src, dst = src * (hub != "source"), np.sort(dst) * (hub != "destination")
    graph, x, upstream = ours.graph(nodes, nodes, src, dst), *random(2, nodes, width)
    grad, arg = zeros(nodes, width), zeros(nodes, width, dtype="u4") if reduce == ours.MAX else None
    first = (graph, ours.COPY_LHS, reduce, x, None)
    ours.step("gspmm_f32", *first, grad, arg)()
    outputs = (ours.OVERWRITE, grad, ours.OVERWRITE, None)
    calls = in_kernlet("gspmm_backward_f32", grad, *first, arg, upstream, *outputs)
    given, result = (tensor(array).squeeze(1) for array in (upstream, grad))
    if arg is not None:
        winners = tensor(arg.astype("i8")).squeeze(1)
        return calls | {
            "PyTorch": lambda: result.zero_().scatter_add_(0, tensor(src).take(winners), given)
        }
    return calls | {
        "PyTorch": lambda: result.zero_().index_add_(
            0, tensor(src), given.index_select(0, tensor(dst))
        )
    }


def hub_gradient(shape: Shape) -> Calls:
    """Of gsddmm's sum, by the destination of every edge."""
    graph = ours.graph(shape[0], 1, np.arange(shape[0]), np.zeros(shape[0]))
    x, upstream, grad = random(*shape), random(*shape), zeros(1, shape[1])
    operands = (ours.ADD, ours.ON_SRC, x, ours.ON_DST, random(1, shape[1]))
    outputs = (ours.OVERWRITE, None, ours.OVERWRITE, grad)
    return in_kernlet("gsddmm_backward_f32", grad, graph, *operands, upstream, *outputs) | {
        "PyTorch": partial(torch.sum, tensor(upstream), 0),
        "NumPy": partial(np.add.reduce, upstream, 0),
    }


def gradients() -> Iterator[Case]:
    for name, reduce in [("mean", ours.MEAN), ("max", ours.MAX)]:
        for sizes, width in [((1000, 1000), 1), ((100_000, 10), 1), ((1000, 100), 16)]:
            label = f"segment {name}, {sizes[0]} of about {sizes[1]}, w{width}"
            yield case(label, segment_gradient, sizes, width, reduce)
    for name, reduce in [("sum", ours.SUM), ("max", ours.MAX)]:
        yield case(f"copy {name}, w1", copy_gradient, (100_000, MILLION), 1, reduce, "")
    for hub in ("source", "destination"):
        for width in (1, 16):
            label = f"copy sum on a star round one {hub}, w{width}"
            yield case(label, copy_gradient, (100_000, 100_000), width, ours.SUM, hub)
    for width in (1, 16):
        yield case(f"u + v on a star, by its hub, w{width}", hub_gradient, (100_000, width))


def argsort(sizes: tuple[int], step: int) -> Calls:
    x, out = np.arange(sizes[0])[::step].copy(), zeros(sizes[0], dtype="u4")
    scratch = zeros(KERNLET.kl_rank_fast_scratch_len(x.size), dtype="u8")
    return in_kernlet("argsort_i64", out, x, 0, 0, out, address(scratch), scratch.size) | {
        "PyTorch": partial(torch.argsort, tensor(x), stable=True),
        "NumPy": partial(np.argsort, x, stable=True),
    }


def sorted_input() -> Iterator[Case]:
    for name, step in [("rising", 1), ("falling", -1)]:
        yield case(f"argsort of a million {name} i64", argsort, (MILLION,), step)


WORKS = [
    Work("few rows", few_rows),
    Work("large or transposed products", products),
    Work("strided or transposed input", strided),
    Work("min and max", extremes),
    Work("gradients of scalars and hubs", gradients),
    Work("sorted input", sorted_input),
]
