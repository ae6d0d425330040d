"""What picks the best few: nearest neighbours."""

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import INT32, Domain, pairs
from ...graph.ops import Best, Value
from ..tensors import Frame, Size, Tensor
from .registry import lowers


def members(b: Builder, first: Domain, second: Domain) -> tuple[Value, Value]:
    """For each pair, its member of either."""
    rows = pairs(first, second)
    return b.coordinate(rows, first, second), b.coordinate(rows, second)


@lowers("knn_graph")
def knn_graph(b: Builder, x: Tensor, k: int) -> Tensor | torch.Tensor:
    points = Frame.along(x, 0).value(x)
    nodes = points.rows
    if nodes.whole is not nodes:
        raise Unsupported("its points were chosen by a mask", "Search among all the points")
    if nodes.most == 1:
        return torch.empty(2, 0, dtype=torch.long)
    own, other = members(b, nodes, nodes)
    offsets = b.map(fn.SUB, b.gather(points, other), b.gather(points, own))
    squares = b.reduce(fn.ADD, b.map(fn.MUL, offsets, offsets), points.width)
    # The bits of floats that are not negative are in their order, with NaN last.
    keys = b.map(fn.AND, b.map(fn.BITS, squares), INT32.high - 1)
    others = b.map(fn.RELU, b.map(fn.SUB, b.count(nodes), 1))
    each = b.counted(b.map(fn.MIN, others, k), "neighbours")
    nearest = b.make(Best, nodes, each.most, keys, own, nodes, True)
    centres, places = members(b, nodes, each)
    ends = b.concat([b.pick(b.gather(nearest, centres), places), centres])
    size = ends.rows.most if ends.rows.is_fixed else Size((ends.rows,))
    return Frame(b, (2, size), (1,), (0, 1)).tensor([ends])
