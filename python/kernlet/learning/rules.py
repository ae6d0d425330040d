"""Rules for the products whose matrices learn. `graph/weights.py` has those for constant ones."""

from ..graph import functions as fn
from ..graph.builder import is_map
from ..graph.learned import Product, is_parameter
from ..graph.ops import Scatter, Value
from ..graph.rewrite import Context, operands_of
from ..graph.sums import Mixture


def drop_stops(c: Context, value: Value) -> Value | None:
    return value.operands[0] if is_map(value, fn.STOP) else None


def take_bias(c: Context, value: Value) -> Value | None:
    args = operands_of(value, fn.ADD)
    for product, other in [args, args[::-1]] if args else []:
        if isinstance(product, Product) and not product.has_bias and c.is_private(product):
            bias = other if is_parameter(other) and other.rows.most == 1 else c.b.shared_row(other)
            if bias and is_parameter(bias):
                c.b.layer = product.layer
                return c.b.make(Product, value.rows, value.width, product.x, product.matrix, bias)
    return None


def multiply_later(c: Context, value: Value) -> Value | None:
    """Narrow inputs are summed over the edges first. The gradient of the matrix then crosses no
    edge."""
    mixture = Mixture.of(c, value)
    source, steps = mixture.source, list(mixture.steps)
    if not isinstance(source, Product) or source.has_bias or source.x.width > source.width:
        return None
    is_summed = any(isinstance(x, Scatter) for x in steps)
    if mixture.heads or not steps or not (is_summed or value.rows is source.rows):
        return None
    if not mixture.is_private(c, [source, *steps[:-1]]):
        return None
    mixed = mixture.of_other(c, source.x)
    c.b.layer = source.layer
    return c.b.make(Product, value.rows, value.width, mixed, source.matrix, source.bias)


def skip_zeros(c: Context, value: Value) -> Value | None:
    if not isinstance(value, Product) or not (raw := operands_of(value.x, fn.RELU)):
        return None
    return c.b.make(Product, value.rows, value.width, raw[0], value.matrix, value.bias, True)
