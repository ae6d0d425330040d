"""While a model is traced, these replace the parts of PyG whose lengths depend on the data.

Each does the same for one graph. The compiled model is checked against PyG's own, which is back in
place by then.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from math import sqrt
from typing import Any
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor

from ..neighbours import as_points, nearest, within


@torch.library.custom_op("kernlet::best", mutates_args=())
def best(x: Tensor, ratio: float) -> Tensor:
    """The places of the greatest: a share of them all, or from 1 on at most so many."""
    count = int(ratio if ratio >= 1 else (ratio * torch.tensor(float(len(x)))).ceil())
    return x.argsort(descending=True, stable=True)[:count].clone()


@best.register_fake
def _(x: Tensor, ratio: float) -> Tensor:
    count = torch.library.get_ctx().new_dynamic_size(min=2)
    return x.new_empty(count, dtype=torch.long)


def topk(
    own: Any, x: Tensor, ratio: Any, batch: Tensor, min_score: Any = None, tol: float = 1e-7
) -> Tensor:
    return (
        best(x.view(-1), float(ratio))
        if min_score is None
        else own(x, ratio, batch, min_score, tol)
    )


def is_one_graph(batch: Tensor | None, batch_size: Any) -> bool:
    count = int(batch.max()) + 1 if batch is not None and batch_size is None else batch_size
    return count is None or (isinstance(count, int) and count == 1)


def to_dense_batch(
    own: Any,
    x: Tensor,
    batch: Any = None,
    fill_value: Any = 0.0,
    max_num_nodes: Any = None,
    batch_size: Any = None,
) -> tuple[Tensor, Tensor]:
    if not is_one_graph(batch, batch_size):
        return own(x, batch, fill_value, max_num_nodes, batch_size)
    if max_num_nodes is None:
        return own(x)
    places = torch.arange(max_num_nodes)
    mask, rows = places < x.shape[0], x[places.clamp(max=x.shape[0] - 1)]
    return torch.where(mask.view(-1, *[1] * (x.dim() - 1)), rows, fill_value)[None], mask[None]


def to_dense_adj(
    own: Any,
    edge_index: Tensor,
    batch: Any = None,
    edge_attr: Any = None,
    max_num_nodes: Any = None,
    batch_size: Any = None,
) -> Tensor:
    if not is_one_graph(batch, batch_size):
        return own(edge_index, batch, edge_attr, max_num_nodes, batch_size)
    src, dst = edge_index[0], edge_index[1]
    values = torch.ones(src.shape[0]) if edge_attr is None else edge_attr
    nodes = max_num_nodes
    if nodes is None:
        nodes = int(edge_index.max()) + 1 if batch is None else batch.shape[0]
    elif isinstance(nodes, int):
        is_within = ((src < nodes) & (dst < nodes)).view(-1, *[1] * (values.dim() - 1))
        src, dst, values = src.clamp(max=nodes - 1), dst.clamp(max=nodes - 1), values * is_within
    return values.new_zeros(nodes, nodes, *values.shape[1:]).index_put((src, dst), values, True)[
        None
    ]


def sorted_rows(
    own: Any,
    layer: Any,
    x: Tensor,
    index: Any = None,
    ptr: Any = None,
    dim_size: Any = None,
    **more: Any,
) -> Tensor:
    if not is_one_graph(index, dim_size):
        return own(layer, x, index, ptr, dim_size, **more)
    rows = x[best(x[:, -1], float(layer.k))]
    return to_dense_batch(own, rows, max_num_nodes=layer.k)[0].flatten(1)


def typed_linear(own: Any, layer: Any, x: Tensor, type_vec: Tensor) -> Tensor:
    out = (x.unsqueeze(1) @ layer.weight[type_vec]).squeeze(1)
    return out if layer.bias is None else out + layer.bias[type_vec]


def typed_transformer(own: Any, layer: Any, x_dict: Any, edge_index_dict: Any) -> dict[str, Tensor]:
    """Each type of node takes one softmax over its edges of all types."""
    from torch_geometric.utils import scatter, softmax

    heads, width = layer.heads, layer.out_channels // layer.heads
    parts = {key: x.unflatten(1, (3, heads, width)) for key, x in layer.kqv_lin(x_dict).items()}
    results = {}
    for target in (key for key in parts if key in layer.dst_node_types):
        scores, values, ends, count = [], [], [], parts[target].shape[0]
        for kind, edges in ((kind, x) for kind, x in edge_index_dict.items() if kind[-1] == target):
            each = torch.arange(heads) * len(layer.edge_types) + layer.edge_types_map[kind]
            keys, own_values = (
                torch.einsum("nhi,hio->nho", parts[kind[0]][:, at], relation.weight[each])[edges[0]]
                for at, relation in [(0, layer.k_rel), (2, layer.v_rel)]
            )
            dots = (parts[target][:, 1][edges[1]] * keys).sum(-1)
            scores.append(dots * layer.p_rel["__".join(kind)] / sqrt(width))
            values.append(own_values)
            ends.append(edges[1])
        total = torch.zeros_like(parts[target][:, 0])
        if ends:
            shares = softmax(torch.cat(scores), torch.cat(ends), num_nodes=count)
            total = scatter(torch.cat(values) * shares.unsqueeze(-1), torch.cat(ends), 0, count)
        out = layer.out_lin({target: F.gelu(total.flatten(1))})[target]
        if out.shape[-1] == x_dict[target].shape[-1]:
            share = layer.skip[target].sigmoid()
            out = share * out + (1 - share) * x_dict[target]
        results[target] = out
    return results


def knn(x: Tensor, y: Tensor, _x_ends: Any, _y_ends: Any, k: int, cosine: bool, *_: Any) -> Tensor:
    x, y = (F.normalize(as_points(each)) if cosine else as_points(each) for each in (x, y))
    return nearest(x, y, k, False).flip(0)


def radius(
    x: Tensor, y: Tensor, _x_ends: Any, _y_ends: Any, r: float, most: int, _: int, skips_own: bool
) -> Tensor:
    return within(as_points(x), as_points(y), r, most, skips_own).flip(0)


def once(results: dict[Any, Any], own: Any, *listed: Any, **named: Any) -> Any:
    """Tracing a normalisation is slow, and a recurrent model repeats it at each step."""
    given = [*listed, *named.values()]
    key = (
        own,
        *named,
        *(
            (id(x), getattr(x, "_version", 0))
            if isinstance(x, Tensor | torch.nn.Module)
            else repr(x)
            for x in given
        ),
    )
    if key not in results:
        results[key] = own(*listed, **named), given
    return results[key][0]


# By their places in torch_geometric. Each takes what it replaces as its first argument.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "utils:to_dense_batch": to_dense_batch,
    "utils:to_dense_adj": to_dense_adj,
    "nn.pool.select.topk:topk": topk,
}
LAYERS: dict[str, Callable[..., Any]] = {
    "SortAggregation": sorted_rows,
    "HeteroLinear": typed_linear,
    "HGTConv": typed_transformer,
}
# What only tells the searches for neighbours where each graph starts.
GRAPH_STARTS = [
    "nn.pool:_batch_to_ptr",
    "nn.conv.edge_conv:index2ptr",
    "nn.conv.gravnet_conv:index2ptr",
]


def found(place: str) -> tuple[Any, str]:
    module, _, name = place.partition(":")
    return sys.modules.get(f"torch_geometric.{module}"), name


@contextmanager
def standing_in(model: torch.nn.Module) -> Iterator[None]:
    """A model's file may have imported a function under any name."""
    pyg = sys.modules.get("torch_geometric")
    with ExitStack() as stack:

        def replace(owner: Any, name: str, new: Any) -> None:
            stack.enter_context(patch.object(owner, name, new, create=True))

        if pyg:
            remembering = partial(once, {})
            functions = FUNCTIONS | {"nn.conv.gcn_conv:gcn_norm": remembering}
            cheb = pyg.nn.ChebConv
            replace(cheb, "__norm__", as_method(partial(remembering, cheb.__norm__)))
            originals = ((getattr(*found(place), None), new) for place, new in functions.items())
            swaps = {id(old): partial(new, old) for old, new in originals if old}
            scopes = [
                vars(x)
                for name, x in [*sys.modules.items()]
                if name.startswith("torch_geometric") and x
            ]
            methods = (
                x for layer in model.modules() for x in [layer.forward, *vars(layer).values()]
            )
            scopes += [x.__globals__ for x in methods if hasattr(x, "__globals__")]
            for scope in {id(scope): scope for scope in scopes}.values():
                for name, old in [item for item in scope.items() if id(item[1]) in swaps]:
                    stack.callback(scope.__setitem__, name, old)
                    scope[name] = swaps[id(old)]
            for name, new in LAYERS.items():
                layer = getattr(pyg.nn, name)
                replace(layer, "forward", as_method(partial(new, layer.forward)))
            for place in GRAPH_STARTS:
                replace(*found(place), lambda *_: None)
            replace(pyg.nn.aggr.Aggregation, "assert_sorted_index", lambda *_: None)
            replace(torch.ops.pyg, "knn", knn)
            replace(torch.ops.pyg, "radius", radius)
            replace(pyg.backend, "use_segment_matmul", False)
        yield


def as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *listed, **named: function(*listed, **named)
