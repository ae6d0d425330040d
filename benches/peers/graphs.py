"""Message passing, beside DGL, torch.sparse and SciPy."""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import dgl
import numpy as np
import scipy.sparse
import torch

import ours
from ours import on_each_backend, random, zeros
from race import Calls, Case, Work

CORA = Path(os.environ["KERNLET_CORA"])
SMALLER = ["Cora", "skewed"] if CORA.is_dir() else ["skewed"]
WIDTHS = [8, 16, 64, 100, 256]
Shape = tuple[int, ...]
# The left features, and the right ones for gspmm and for gsddmm.
BROADCASTS: list[tuple[Shape, Shape, Shape]] = [
    ((1, 2, 1, 3, 1), (4, 1, 3, 1, 1), (4, 1, 3, 1, 1)),
    ((5, 3, 1, 7), (1, 3, 7, 1), (1, 3, 7, 7)),
    ((1, 3, 1), (4, 1, 3), (4, 1, 3)),
    ((3, 3), (1, 3), (1, 3)),
    ((), (3,), (3,)),
    ((3,), (), (3,)),
    ((), (), ()),
    ((8, 8), (8, 1), (8, 1)),
]


class Graph:
    """Its edges are in row order, as a sparse matrix's are, for every contender."""

    def __init__(self, nodes: int, edges: np.ndarray) -> None:
        src, dst = edges[:, np.lexsort(edges)].astype("i4")
        self.nodes, self.edges, self.src = nodes, len(src), np.ascontiguousarray(src)
        self.indptr = np.searchsorted(dst, np.arange(nodes + 1)).astype("i4")
        self.raw = ours.words(*[0] * 12)
        arrays = map(ours.address, (self.indptr, self.src))
        ours.bind(
            ours.NATIVE,
            "kl_graph_from_csr",
            None,
            self.raw,
            nodes,
            nodes,
            self.edges,
            *arrays,
            None,
            None,
            0,
        )()
        whole = dgl.graph((self.src.copy(), dst.copy()), num_nodes=nodes)
        self.forms = {"DGL/int32": whole.int(), "DGL/int64": whole.long()}
        for form in self.forms.values():
            form.create_formats_()

    def in_dgl(self, function: Callable[..., Any], *arrays: np.ndarray) -> Calls:
        tensors = [*map(torch.from_numpy, arrays)]
        return {name: partial(function, form, *tensors) for name, form in self.forms.items()}

    def gradients_in_dgl(
        self, function: Callable[..., Any], upstream: np.ndarray, *arrays: np.ndarray
    ) -> Calls:
        leaves, grad = (
            [torch.from_numpy(array).requires_grad_() for array in arrays],
            torch.from_numpy(upstream),
        )
        outs = {name: function(form, *leaves) for name, form in self.forms.items()}
        return {
            name: partial(torch.autograd.grad, out, leaves, grad.view_as(out), retain_graph=True)
            for name, out in outs.items()
        }


@cache
def graph(name: str) -> Graph:
    rng = np.random.default_rng(2)
    if name == "Cora":
        return Graph(2708, np.load(CORA / "edges.npy"))
    nodes, edges = {"trivial": (2, 2), "skewed": (20_000, 90_000), "large": (100_000, 1_000_000)}[
        name
    ]
    # The skewed graph's degrees follow a power law. Each node has an in-edge, since DGL's max of
    # none is not ours.
    ends = rng.permutation(nodes)[
        (nodes * rng.random((2, edges)) ** (3 if name == "skewed" else 1)).astype(int)
    ]
    ends[1, :nodes] = np.arange(nodes)
    return Graph(nodes, ends)


def case(name: str, label: str, make: Callable[..., Calls], *arguments: Any) -> Case:
    return Case(
        f"{name} {label}".replace(", ", ","),
        lambda is_trivial: make(graph("trivial" if is_trivial else name), *arguments),
    )


def copy(g: Graph, reduce: int, width: int) -> Calls:
    x, out = random(g.nodes, width), zeros(g.nodes, width)
    function = dgl.ops.copy_u_sum if reduce == ours.SUM else dgl.ops.copy_u_max
    return on_each_backend(
        "gspmm_f32", out, g.raw, ours.COPY_LHS, reduce, x, None, out, None
    ) | g.in_dgl(function, x)


def weighted(g: Graph, lhs: Shape, rhs: Shape, is_matrix: bool) -> Calls:
    x, w, out = (
        random(g.nodes, *lhs),
        random(g.edges, *rhs),
        zeros(g.nodes, *np.broadcast_shapes(lhs, rhs)),
    )
    calls = on_each_backend(
        "gspmm_f32", out, g.raw, ours.MUL, ours.SUM, x, w, out, None
    ) | g.in_dgl(dgl.ops.u_mul_e_sum, x, w)
    if is_matrix:
        matrix = scipy.sparse.csr_array((w.ravel(), g.src, g.indptr), (g.nodes, g.nodes))
        indptr, src, values, dense, result = map(
            torch.from_numpy, (g.indptr, g.src, w.ravel(), x, out)
        )
        sparse = torch.sparse_csr_tensor(indptr, src, values, matrix.shape, check_invariants=False)
        calls["SciPy"] = lambda: matrix @ x
        calls["torch.sparse"] = lambda: result.addmm_(sparse, dense, beta=0)
    return calls


def per_edge(g: Graph, op: int, lhs: Shape, rhs: Shape) -> Calls:
    u, v, shape = random(g.nodes, *lhs), random(g.nodes, *rhs), np.broadcast_shapes(lhs, rhs)
    out = zeros(g.edges, *((*shape[:-1], 1) if op == ours.DOT and shape else shape))
    function = dgl.ops.u_dot_v if op == ours.DOT else dgl.ops.u_mul_v
    return on_each_backend(
        "gsddmm_f32", out, g.raw, op, ours.ON_SRC, u, ours.ON_DST, v, out
    ) | g.in_dgl(function, u, v)


def softmax(g: Graph, heads: int, is_backward: bool) -> Calls:
    x, y, upstream, grad = (random(g.edges, heads, 1) for _ in range(4))
    forward = on_each_backend("edge_softmax_f32", y, g.raw, x, y)
    if not is_backward:
        return forward | g.in_dgl(dgl.ops.edge_softmax, x)
    next(iter(forward.values()))()
    return on_each_backend(
        "edge_softmax_backward_f32", [grad], g.raw, y, upstream, grad
    ) | g.gradients_in_dgl(dgl.ops.edge_softmax, upstream, x)


def gspmm_gradients(g: Graph, op: int, reduce: int, width: int) -> Calls:
    x, w, upstream = random(g.nodes, width), random(g.edges, 1), random(g.nodes, width)
    used, arg = (
        [x, w] if op == ours.MUL else [x],
        zeros(g.nodes, width, dtype="u4") if reduce == ours.MAX else None,
    )
    grads = [zeros(*operand.shape) for operand in used]
    ours.bind(ours.NATIVE, "kl_gspmm_f32", None, g.raw, op, reduce, x, w, grads[0], arg)()
    outputs = (ours.OVERWRITE, grads[0], ours.OVERWRITE, [*grads, None][1])
    function = (
        dgl.ops.u_mul_e_sum
        if op == ours.MUL
        else dgl.ops.copy_u_sum
        if arg is None
        else dgl.ops.copy_u_max
    )
    return on_each_backend(
        "gspmm_backward_f32", grads, g.raw, op, reduce, x, w, arg, upstream, *outputs
    ) | g.gradients_in_dgl(function, upstream, *used)


def gsddmm_gradients(g: Graph, op: int, width: int) -> Calls:
    u, v, *grads = (random(g.nodes, width) for _ in range(4))
    upstream, outputs = (
        random(g.edges, 1 if op == ours.DOT else width),
        (ours.OVERWRITE, grads[0], ours.OVERWRITE, grads[1]),
    )
    function = dgl.ops.u_dot_v if op == ours.DOT else dgl.ops.u_add_v
    return on_each_backend(
        "gsddmm_backward_f32", grads, g.raw, op, ours.ON_SRC, u, ours.ON_DST, v, upstream, *outputs
    ) | g.gradients_in_dgl(function, upstream, u, v)


def by_width(make: Callable[[Graph, int], Calls]) -> Callable[[], Iterator[Case]]:
    return lambda: (
        case(name, f"w{width}", make, width) for name in [*SMALLER, "large"] for width in WIDTHS
    )


def broadcasts() -> Iterator[Case]:
    for lhs, for_gspmm, rhs in BROADCASTS:
        yield case(SMALLER[0], f"gspmm mul {lhs}∘{for_gspmm}", weighted, lhs, for_gspmm, False)
        lhs = (1, 3, 3) if lhs == (1, 3, 1) else lhs
        if lhs or not rhs:
            yield case(SMALLER[0], f"gsddmm mul {lhs}∘{rhs}", per_edge, ours.MUL, lhs, rhs)
        if lhs[-1:] == rhs[-1:]:
            yield case(SMALLER[0], f"gsddmm dot {lhs}∘{rhs}", per_edge, ours.DOT, lhs, rhs)


def softmaxes() -> Iterator[Case]:
    return (
        case(name, f"{heads} heads", softmax, heads, False) for name in SMALLER for heads in (1, 8)
    )


def backward() -> Iterator[Case]:
    for name in SMALLER:
        for width in (16, 64):
            yield case(name, f"copy sum w{width}", gspmm_gradients, ours.COPY_LHS, ours.SUM, width)
            yield case(name, f"copy max w{width}", gspmm_gradients, ours.COPY_LHS, ours.MAX, width)
            yield case(name, f"weighted sum w{width}", gspmm_gradients, ours.MUL, ours.SUM, width)
            yield case(name, f"dot w{width}", gsddmm_gradients, ours.DOT, width)
        yield case(name, "add w8", gsddmm_gradients, ours.ADD, 8)
        yield case(name, "edge_softmax 8 heads", softmax, 8, True)


WORKS = [
    Work("gspmm copy sum", 1.5, by_width(lambda g, width: copy(g, ours.SUM, width))),
    Work("gspmm copy max", 1.5, by_width(lambda g, width: copy(g, ours.MAX, width))),
    Work("gspmm weighted sum", 2, by_width(lambda g, width: weighted(g, (width,), (1,), True))),
    Work("gsddmm dot", 5, by_width(lambda g, width: per_edge(g, ours.DOT, (width,), (width,)))),
    Work("broadcasts", 5, broadcasts),
    Work("edge_softmax", 3, softmaxes),
    Work("backward kernels", 3, backward),
]
