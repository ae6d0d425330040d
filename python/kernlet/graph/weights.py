"""Rules that fold constants into weights, and merge products."""

import torch

from . import functions as fn
from .builder import is_map
from .ops import Columns, Concat, Constant, Contract, Gather, Map, Reduce, Scatter, Value, Window
from .rewrite import Context, constant_row, operands_of
from .windows import Patch

# About the cycles of a Cortex-M4F: for a microkernel's call, a product, one after a ReLU, and any
# light step on an element.
CALL, PRODUCT, SKIPPING_PRODUCT, STEP = 50, 3.3, 2.1, 4
TINY = torch.finfo(torch.float32).tiny


def is_plain(value: Value) -> bool:
    """Whether it is one product of the whole row."""
    return (
        isinstance(value, Contract)
        and value.weights.shape[::2] == (1, value.width)
        and not value.rectifies
    )


def is_rounded(value: Value) -> bool:
    """Whether it is a sum of floats, whose last digits no order of steps keeps.

    An input has all its digits, and a shift may cancel most of them. So a shift is never folded
    into the product after it.
    """
    if isinstance(value, Contract | Scatter | Reduce):
        return getattr(value, "reducer", fn.ADD) is fn.ADD or is_rounded(value.x)
    if isinstance(value, Concat):
        return all(map(is_rounded, value.pieces))
    return any(map(is_rounded, value.operands[:2]))


def is_sparse(value: Value) -> bool:
    """Whether it comes from a ReLU, so that about half of it is 0 and none negative."""
    match value:
        case Map(function=fn.WHERE):
            return all(is_sparse(x) or is_zero(x) for x in value.args[1:])
        case Map(function=fn.MIN):
            return (
                is_sparse(value.args[0])
                and (row := constant_row(value.args[1])) is not None
                and bool((row >= 0).all())
            )
        case Map(function=fn.ADD):
            return all(is_sparse(x) for x in value.args)
        case Patch():
            return is_sparse(value.x) and (value.fill is None or not value.fill.any())
        case Columns() | Window() | Gather():
            return is_sparse(value.x)
        case Concat():
            return all(is_sparse(x) or is_zero(x) for x in value.pieces)
    return is_map(value, fn.RELU)


def takes_rows(value: Window) -> bool:
    """Whether each of its rows is a whole one of its source."""
    width, starts = value.x.width, [value.offset, *(stride for _, stride in value.row_axes)]
    return (
        value.width == width
        and value.axes in ((), ((width, 1),))
        and not any(n % width for n in starts)
    )


def is_zero(value: Value) -> bool:
    return isinstance(value, Constant) and not value.data.any()


def cost_of_product(x: Value, inputs: int, outputs: int) -> float:
    """For one row."""
    return CALL + inputs * outputs * (SKIPPING_PRODUCT if is_sparse(x) else PRODUCT)


def product(
    c: Context, like: Value, x: Value, weights: torch.Tensor, bias: torch.Tensor | None = None
) -> Value | None:
    """None if the weights have left the range of floats."""
    sizes = weights.abs()
    if not (sizes < 1 / TINY).all() or (sizes.amax() < TINY**0.5 and sizes.any()):
        return None
    c.b.layer = like.layer
    return c.b.contract(x, weights, bias)


def per_output(value: Contract, row: torch.Tensor) -> torch.Tensor | None:
    """The row as (groups, outputs), if it is the same for each fold."""
    folds = row.view(-1, *value.bias.shape)
    return folds[0] if (folds == folds[0]).all() else None


def scaled(c: Context, value: Value, scale: torch.Tensor) -> Value | None:
    """The value times a row, if constants that it is made from can take that."""
    if (row := constant_row(value)) is not None:
        return c.b.like(value, row * scale)
    match value:
        case _ if not c.is_private(value):
            return None
        case Contract() if (own := per_output(value, scale)) is not None and not value.rectifies:
            return product(c, value, value.x, value.weights * own.unsqueeze(1), value.bias * own)
        case Window() if takes_rows(value):
            return (new := scaled(c, value.x, scale)) and c.b.remake(value, {value.x: new})
        case Map(function=fn.ADD | fn.SUB):
            lhs, rhs = (scaled(c, x, scale) for x in value.args)
            return lhs and rhs and c.b.map(value.function, lhs, rhs)
        case Map(function=fn.MUL | fn.DIV):
            for at in range(1 + (value.function is fn.MUL)):
                if new := scaled(c, value.args[at], scale):
                    return c.b.map(
                        value.function, *(new if n == at else x for n, x in enumerate(value.args))
                    )
    return None


def shifted(c: Context, value: Value, shift: torch.Tensor) -> Value | None:
    """The value plus a row, if a bias can take that."""
    match value:
        case _ if not c.is_private(value):
            return None
        case Contract() if (own := per_output(value, shift)) is not None and not value.rectifies:
            return product(c, value, value.x, value.weights, value.bias + own)
        case Window() if takes_rows(value):
            return (new := shifted(c, value.x, shift)) and c.b.remake(value, {value.x: new})
        case Map(function=fn.ADD, args=(lhs, rhs)):
            if (row := constant_row(rhs)) is not None and is_rounded(lhs):
                return c.b.map(fn.ADD, lhs, c.b.like(value, row + shift))
            for term, other in [(lhs, rhs), (rhs, lhs)]:
                if new := shifted(c, term, shift):
                    return c.b.map(fn.ADD, new, other)
    return None


def fold_after_product(c: Context, value: Value) -> Value | None:
    """Biases, BatchNorm and other constants."""
    if not (args := operands_of(value, fn.ADD, fn.SUB, fn.MUL, fn.DIV)):
        return None
    assert isinstance(value, Map)
    if (row := constant_row(args[1])) is None:
        for own, other in [args, args[::-1]] if value.function is fn.ADD else []:
            inner = operands_of(own, fn.ADD)
            if inner and c.is_private(own) and (row := constant_row(inner[1])) is not None:
                return (new := shifted(c, other, row)) and c.b.map(fn.ADD, inner[0], new)
        return None
    if value.function in (fn.ADD, fn.SUB):
        shift = row if value.function is fn.ADD else -row
        new = shifted(c, args[0], shift)
        return new or (
            c.b.map(fn.ADD, args[0], c.b.like(value, shift)) if value.function is fn.SUB else None
        )
    scale = row if value.function is fn.MUL else 1 / row
    return scaled(c, args[0], scale) if scale.isfinite().all() and is_rounded(args[0]) else None


def fold_before_product(c: Context, value: Value) -> Value | None:
    """A scale, or another product."""
    if not isinstance(value, Contract) or not is_plain(value):
        return None
    x, weights = value.x, value.weights[0].double()
    if (args := operands_of(x, fn.MUL, fn.DIV)) and (row := constant_row(args[1])) is not None:
        scale = row if is_map(x, fn.MUL) else 1 / row
        return product(c, value, args[0], scale.unsqueeze(1) * weights, value.bias)
    if isinstance(x, Contract) and is_plain(x):
        inputs = x.x.width
        if inputs * value.width <= weights.numel() + c.is_private(x) * inputs * x.width:
            return product(
                c,
                value,
                x.x,
                x.weights[0].double() @ weights,
                x.bias.double() @ weights + value.bias,
            )
    return None


def fold_dots(c: Context, value: Value) -> Value | None:
    """Attention's vectors go into the weights of the product that they are applied to."""
    if (
        not isinstance(value, Reduce)
        or value.reducer is not fn.ADD
        or not (args := operands_of(value.x, fn.MUL))
    ):
        return None
    source, row = args[0], constant_row(args[1])
    if row is None or not isinstance(source, Contract) or not is_plain(source):
        return None
    if source.x.width * value.width > source.width:
        return None
    both = torch.cat([source.weights[0], source.bias]).double() * row
    dots = both.view(len(both), -1, value.terms, value.inner).sum(2).flatten(1)
    return product(c, value, source.x, dots[:-1], dots[-1])


def unpermute(c: Context, value: Value) -> Value | None:
    """The weights change their order in place of the inputs, as after `flatten` of channels."""
    if (
        not isinstance(value, Contract)
        or not is_plain(value)
        or not isinstance(value.x, Columns | Window)
    ):
        return None
    columns = value.x.positions.reshape(-1, value.x.width)[0]
    if (columns.diff() >= 0).all() or not (columns.sort().values.diff() == 1).all():
        return None
    order = columns.argsort()
    return product(c, value, c.b.take(value.x, order), value.weights[:, order], value.bias)


def merge_sums(c: Context, value: Value) -> Value | None:
    """The sum of two products is one product of their inputs side by side."""
    args = operands_of(value, fn.ADD)
    if not args or not all(is_plain(x) and c.is_private(x) for x in args):
        return None
    lhs, rhs = args
    assert isinstance(lhs, Contract) and isinstance(rhs, Contract)
    if (
        is_sparse(lhs.x)
        or is_sparse(rhs.x)
        or STEP * (lhs.x.width + rhs.x.width) > 2 * (CALL + STEP * value.width)
    ):
        return None
    weights = torch.cat([lhs.weights, rhs.weights], 1)
    return product(c, lhs, c.b.concat([lhs.x, rhs.x]), weights, lhs.bias + rhs.bias)


def merge_siblings(c: Context, value: Value) -> Value | None:
    """Products of one input share a pass over it, if their results are no wider than that."""
    if not isinstance(value, Contract) or not is_plain(value):
        return None
    siblings = [x for x in c.users[value.x] if isinstance(x, Contract) and is_plain(x)]
    places = [
        at
        for at, x in enumerate(siblings)
        if x.weights is value.weights
        or torch.equal(x.weights, value.weights)
        and torch.equal(x.bias, value.bias)
    ]
    if len(siblings) < 2 or not places or sum(x.width for x in siblings) > max(16, value.x.width):
        return None
    weights, bias = (
        torch.cat([getattr(x, key) for x in siblings], -1) for key in ("weights", "bias")
    )
    merged = product(c, siblings[0], value.x, weights, bias)
    return merged and c.b.slice(merged, sum(x.width for x in siblings[: places[0]]), value.width)


def skip_zeros(c: Context, value: Value) -> Value | None:
    """The microkernel's test for a zero then does the ReLU's work too."""
    if not isinstance(value, Contract) or value.rectifies or not is_sparse(value.x):
        return None
    x = value.x
    if value.weights.shape[2] == 1 < len(value.weights):
        return None
    if isinstance(x, Patch) and is_map(x.x, fn.RELU) and c.is_private(x) and c.is_private(x.x):
        x = c.b.remake(x, {x.x: x.x.operands[0]})
    elif is_map(x, fn.RELU) and c.uses[x] <= sum(isinstance(user, Contract) for user in c.users[x]):
        x = x.operands[0]
    is_finite = value.weights.isfinite().all()
    return (
        c.b.make(Contract, value.rows, value.width, x, value.weights, value.bias, True)
        if is_finite
        else None
    )


def inline_small_products(c: Context, value: Value) -> Value | None:
    """Where a call would cost more than it saves."""
    if not isinstance(value, Contract) or not is_plain(value):
        return None
    b, inputs = c.b, value.x.width
    if value.width > 1 and value.weights.numel() > 8:
        return None
    tiled = b.take(value.x, torch.arange(inputs, dtype=torch.int32).repeat(value.width))
    terms = b.map(fn.MUL, tiled, b.like(tiled, value.weights[0].T.flatten()))
    return b.map(fn.ADD, b.reduce(fn.ADD, terms, inputs), b.like(value, value.bias))
