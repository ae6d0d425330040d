"""Message passing, beside DGL, PyG, PyTorch and the sparse matrix libraries."""

import ctypes
import itertools
import os
from collections.abc import Callable, Iterator
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any

import dgl
import numpy as np
import scipy.sparse
import torch
import torch_geometric.utils

import ours
from libraries import NATIVE
from ours import address, in_kernlet, random, zeros
from race import OURS, Calls, Case, Work
from sparse import Matrix

CORA = Path(os.environ["KERNLET_CORA"])
SMALLER = ["Cora", "skewed"] if CORA.is_dir() else ["skewed"]
BOTH_ORDERS = [name + order for name in SMALLER for order in ("", " unsorted")]
WIDTHS = [8, 16, 64, 100, 256]
# The nodes and edges of the random graphs.
SIZES = {
    "trivial": (2, 2),
    "thin": (3327, 9228),
    "middle": (12_000, 150_000),
    "skewed": (20_000, 90_000),
    "large": (100_000, 1_000_000),
}
TRAFFIC = "a bare visit of its rows"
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
    """Every contender gets the edges in the given order, and prepares its own form untimed."""

    def __init__(self, nodes: int, edges: np.ndarray) -> None:
        src, dst = edges.astype("i8")
        self.nodes, self.edges, self.raw = nodes, len(src), ours.graph(nodes, nodes, src, dst)
        self.src, self.dst = torch.from_numpy(src), torch.from_numpy(dst)
        self.matrix, self.transpose = (
            Matrix((nodes, nodes), dst, src),
            Matrix((nodes, nodes), src, dst),
        )
        whole = dgl.graph((self.src, self.dst), num_nodes=nodes)
        self.forms = {"DGL/int32": whole.int(), "DGL/int64": whole.long()}
        for form in self.forms.values():
            form.create_formats_()

    def traffic(self, sources: np.ndarray, destinations: np.ndarray, writes: bool) -> Calls:
        """Only for wide rows, which wait for memory rather than for branches."""
        if not self.matrix.is_sorted or sources[0].size < 64:
            return {}
        ends = torch.stack([self.src, self.dst], 1).int().numpy()
        edges, width = map(ctypes.c_size_t, (self.edges, sources[0].size))
        arguments = (address(ends), edges, address(sources), address(destinations), width, writes)
        return {TRAFFIC: lambda: (NATIVE.visit_rows(*arguments), ends)}

    def in_dgl(self, function: Callable[..., Any], *arrays: np.ndarray) -> Calls:
        tensors = [*map(torch.from_numpy, arrays)]
        return {name: partial(function, form, *tensors) for name, form in self.forms.items()}

    def gradients_in_dgl(
        self, function: Callable[..., Any], upstream: np.ndarray, *arrays: np.ndarray
    ) -> Calls:
        return {
            name: gradients(partial(function, form), upstream, *arrays)
            for name, form in self.forms.items()
        }


def gradients(function: Callable[..., Any], upstream: np.ndarray, *arrays: np.ndarray) -> Any:
    leaves = [torch.from_numpy(array).requires_grad_() for array in arrays]
    out = function(*leaves)
    grad = torch.from_numpy(upstream).view_as(out)
    return partial(torch.autograd.grad, out, leaves, grad, retain_graph=True)


def joined(first: Calls, second: Calls) -> Calls:
    """Both results, from each contender that has both."""

    def both(name: str) -> Callable[[], Any]:
        return lambda: [first[name](), second[name]()]

    return {name: both(name) for name in first if name in second}


def aligned(array: np.ndarray, axes: int) -> torch.Tensor:
    """With ones after its first axis, so that PyTorch broadcasts the features as DGL does."""
    return torch.from_numpy(array).view(len(array), *[1] * (axes - array.ndim), *array.shape[1:])


@cache
def edges_of(name: str) -> tuple[int, np.ndarray]:
    rng = np.random.default_rng(2)
    if name == "Cora":
        return 2708, np.load(CORA / "edges.npy")
    nodes, edges = SIZES[name]
    # The skewed graph's degrees follow a power law. Each node has an in-edge, since DGL's max of
    # none is not ours.
    ends = rng.permutation(nodes)[
        (nodes * rng.random((2, edges)) ** (3 if name == "skewed" else 1)).astype(int)
    ]
    ends[1, :nodes] = np.arange(nodes)
    return nodes, ends


@cache
def graph(name: str, is_sorted: bool) -> Graph:
    nodes, edges = edges_of(name)
    order = np.lexsort(edges)
    if not is_sorted:
        order = order[::-1] if name == "trivial" else np.random.default_rng(3).permutation(order)
    return Graph(nodes, edges[:, order])


def case(name: str, label: str, make: Callable[..., Calls], *arguments: Any) -> Case:
    name, _, unsorted = name.partition(" ")
    return Case(
        " ".join(filter(None, [name, unsorted, label])).replace(", ", ","),
        lambda is_trivial: make(graph("trivial" if is_trivial else name, not unsorted), *arguments),
        yardsticks=(TRAFFIC,),
    )


def copy(g: Graph, reduce: int, width: int) -> Calls:
    x, out = random(g.nodes, width), zeros(g.nodes, width)
    calls = in_kernlet("gspmm_f32", out, g.raw, ours.COPY_LHS, reduce, x, None, out, None)
    calls |= g.traffic(x, out, True)
    if reduce == ours.SUM:
        return calls | g.in_dgl(dgl.ops.copy_u_sum, x) | g.matrix.products(None, x, out)
    sparse = partial(torch.sparse.mm, g.matrix.tensor(g.matrix.ones()), torch.from_numpy(x), "amax")
    return calls | g.in_dgl(dgl.ops.copy_u_max, x) | {"torch.sparse": sparse}


def weighted(g: Graph, lhs: Shape, rhs: Shape) -> Calls:
    x, w = random(g.nodes, *lhs), random(g.edges, *rhs)
    out = zeros(g.nodes, *np.broadcast_shapes(lhs, rhs))
    calls = in_kernlet("gspmm_f32", out, g.raw, ours.MUL, ours.SUM, x, w, out, None)
    calls |= g.in_dgl(dgl.ops.u_mul_e_sum, x, w)
    if w.size == g.edges:
        return calls | g.matrix.products(w, x, out) | g.traffic(x, out, True)
    features, weights, sums = (aligned(array, out.ndim) for array in (x, w, out))
    return calls | {
        "PyTorch": lambda: sums.zero_().index_add_(
            0, g.dst, features.index_select(0, g.src) * weights
        )
    }


def per_edge(g: Graph, op: int, lhs: Shape, rhs: Shape) -> Calls:
    u, v, shape = random(g.nodes, *lhs), random(g.nodes, *rhs), np.broadcast_shapes(lhs, rhs)
    out = zeros(g.edges, *((*shape[:-1], 1) if op == ours.DOT and shape else shape))
    calls = in_kernlet("gsddmm_f32", out, g.raw, op, ours.ON_SRC, u, ours.ON_DST, v, out)
    calls |= g.in_dgl(dgl.ops.u_dot_v if op == ours.DOT else dgl.ops.u_mul_v, u, v)
    if out.size == g.edges:
        return calls | {"torch.sparse": g.matrix.dots(v, u)} | g.traffic(u, v, False)
    at_src, at_dst = aligned(u, out.ndim), aligned(v, out.ndim)
    combine = torch.linalg.vecdot if op == ours.DOT else torch.mul
    return calls | {
        "PyTorch": lambda: combine(at_src.index_select(0, g.src), at_dst.index_select(0, g.dst))
    }


def softmax(g: Graph, heads: int, is_backward: bool) -> Calls:
    x, y, upstream, grad = (random(g.edges, heads, 1) for _ in range(4))
    in_pyg = {"PyG/index": partial(torch_geometric.utils.softmax, index=g.dst, num_nodes=g.nodes)}
    if g.matrix.is_sorted:
        ends = torch.from_numpy(g.matrix.indptr).long()
        in_pyg["PyG/rows"] = partial(torch_geometric.utils.softmax, ptr=ends)
    forward = in_kernlet("edge_softmax_f32", y, g.raw, x, y)
    if not is_backward:
        forward |= {name: partial(call, torch.from_numpy(x)) for name, call in in_pyg.items()}
        return forward | g.in_dgl(dgl.ops.edge_softmax, x)
    forward[OURS]()
    calls = in_kernlet("edge_softmax_backward_f32", [grad], g.raw, y, upstream, grad)
    calls |= {name: gradients(call, upstream, x) for name, call in in_pyg.items()}
    return calls | g.gradients_in_dgl(dgl.ops.edge_softmax, upstream, x)


def gspmm_gradients(g: Graph, op: int, reduce: int, width: int) -> Calls:
    x, w, upstream = random(g.nodes, width), random(g.edges, 1), random(g.nodes, width)
    used, arg = (
        [x, w] if op == ours.MUL else [x],
        zeros(g.nodes, width, dtype="u4") if reduce == ours.MAX else None,
    )
    grads = [zeros(*operand.shape) for operand in used]
    ours.step("gspmm_f32", g.raw, op, reduce, x, w, grads[0], arg)()
    outputs = (ours.OVERWRITE, grads[0], ours.OVERWRITE, [*grads, None][1])
    calls = in_kernlet(
        "gspmm_backward_f32", grads, g.raw, op, reduce, x, w, arg, upstream, *outputs
    )
    if op == ours.MUL:
        by_source, dots = g.transpose.products(w, upstream, grads[0]), g.matrix.dots(upstream, x)
        calls |= joined(by_source, dict.fromkeys(by_source, dots))
        return calls | g.gradients_in_dgl(dgl.ops.u_mul_e_sum, upstream, x, w)
    if arg is not None:
        ones = g.matrix.tensor(g.matrix.ones())
        calls["torch.sparse"] = gradients(lambda x: torch.sparse.mm(ones, x, "amax"), upstream, x)
        return calls | g.gradients_in_dgl(dgl.ops.copy_u_max, upstream, x)
    for name, call in g.transpose.products(None, upstream, grads[0]).items():
        calls[name] = partial(lambda call: [call()], call)
    return calls | g.gradients_in_dgl(dgl.ops.copy_u_sum, upstream, x)


def gsddmm_gradients(g: Graph, op: int, width: int) -> Calls:
    u, v, *grads = (random(g.nodes, width) for _ in range(4))
    upstream = random(g.edges, 1 if op == ours.DOT else width)
    operands = (op, ours.ON_SRC, u, ours.ON_DST, v)
    outputs = (ours.OVERWRITE, grads[0], ours.OVERWRITE, grads[1])
    calls = in_kernlet("gsddmm_backward_f32", grads, g.raw, *operands, upstream, *outputs)
    if op == ours.DOT:
        sides = [
            g.transpose.products(upstream, v, grads[0]),
            g.matrix.products(upstream, u, grads[1]),
        ]
        return calls | joined(*sides) | g.gradients_in_dgl(dgl.ops.u_dot_v, upstream, u, v)
    # Sums of edge rows are products with a matrix of which node has which edge.
    ends = [Matrix((g.nodes, g.edges), end.numpy(), np.arange(g.edges)) for end in (g.src, g.dst)]
    sides = [matrix.products(None, upstream, grad) for matrix, grad in zip(ends, grads)]
    return calls | joined(*sides) | g.gradients_in_dgl(dgl.ops.u_add_v, upstream, u, v)


def unaligned(g: Graph, make: Callable[[Graph, int], Calls], width: int) -> Calls:
    context = copy_context()
    context.run(ours.OFFSET.set, 16)
    return context.run(make, g, width)


def by_width(make: Callable[[Graph, int], Calls]) -> Iterator[Case]:
    for name in [*SMALLER, "large"]:
        for order, widths in [("", WIDTHS), (" unsorted", [16, 64])]:
            yield from (case(name + order, f"w{width}", make, width) for width in widths)
    for name, width in itertools.product(["thin", "middle"], [12, 48, 128]):
        yield case(name, f"w{width}", make, width)
        yield case(name, f"w{width} unaligned", unaligned, make, width)


def broadcasts() -> Iterator[Case]:
    for name, (lhs, for_gspmm, rhs) in itertools.product(BOTH_ORDERS[:2], BROADCASTS):
        yield case(name, f"gspmm mul {lhs}∘{for_gspmm}", weighted, lhs, for_gspmm)
        lhs = (1, 3, 3) if lhs == (1, 3, 1) else lhs
        if lhs or not rhs:
            yield case(name, f"gsddmm mul {lhs}∘{rhs}", per_edge, ours.MUL, lhs, rhs)
        if lhs[-1:] == rhs[-1:]:
            yield case(name, f"gsddmm dot {lhs}∘{rhs}", per_edge, ours.DOT, lhs, rhs)


def softmaxes() -> Iterator[Case]:
    return (
        case(name, f"{heads} heads", softmax, heads, False)
        for name in BOTH_ORDERS
        for heads in (1, 8)
    )


def backward() -> Iterator[Case]:
    for name in BOTH_ORDERS:
        for width in (16, 64):
            yield case(name, f"copy sum w{width}", gspmm_gradients, ours.COPY_LHS, ours.SUM, width)
            yield case(name, f"copy max w{width}", gspmm_gradients, ours.COPY_LHS, ours.MAX, width)
            yield case(name, f"weighted sum w{width}", gspmm_gradients, ours.MUL, ours.SUM, width)
            yield case(name, f"dot w{width}", gsddmm_gradients, ours.DOT, width)
        yield case(name, "add w8", gsddmm_gradients, ours.ADD, 8)
        yield case(name, "edge_softmax 8 heads", softmax, 8, True)


def built(g: Graph, is_reversal: bool) -> Calls:
    """Rows with each edge's other end and its id. SciPy's values carry the ids."""
    src, dst = (end.numpy().astype("i4") for end in (g.src, g.dst))
    raw, storage = ours.words(*[0] * 12), zeros(g.nodes + 1 + 2 * g.edges, dtype="u4")
    room, indptr = (address(storage), storage.size), storage[: g.nodes + 1]
    entries = scipy.sparse.coo_array((np.arange(g.edges, dtype="i4"), (dst, src)), (g.nodes,) * 2)
    # It then looks for no duplicates.
    entries.has_canonical_format = True
    if is_reversal:
        rows = entries.tocsr()
        calls = in_kernlet("graph_reversed", indptr, raw, g.raw, *room)
        return calls | {"SciPy": lambda: rows.tocsc().indptr}
    lists = (g.nodes, g.nodes, g.edges, address(src), address(dst))
    calls = in_kernlet("graph_from_coo", indptr, raw, *lists, *room)
    return calls | {"SciPy": lambda: entries.tocsr().indptr}


def builds(order: str, is_reversal: bool) -> Iterator[Case]:
    return (case(name + order, "", built, is_reversal) for name in [*SMALLER, "middle", "large"])


WORKS = [
    Work("gspmm copy sum", partial(by_width, lambda g, width: copy(g, ours.SUM, width))),
    Work("gspmm copy max", partial(by_width, lambda g, width: copy(g, ours.MAX, width))),
    Work("gspmm weighted sum", partial(by_width, lambda g, width: weighted(g, (width,), (1,)))),
    Work("gsddmm dot", partial(by_width, lambda g, width: per_edge(g, ours.DOT, *[(width,)] * 2))),
    Work("broadcasts", broadcasts),
    Work("edge_softmax", softmaxes),
    Work("backward kernels", backward),
    Work("from_coo, unsorted", partial(builds, " unsorted", False)),
    Work("from_coo, sorted", partial(builds, "", False)),
    Work("reversed, unsorted", partial(builds, " unsorted", True)),
    Work("reversed, sorted", partial(builds, "", True)),
]
