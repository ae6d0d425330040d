"""Every product: of matrices, batched, by `einsum`, and attention's."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod
from string import ascii_letters
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import ONE, fixed
from ...graph.learned import Product, is_parameter
from ...graph.windows import Tiled
from ..tensors import Frame, Tensor, aligned, promoted, to_float
from .elementwise import add, apply, mul, where
from .reductions import across_rows, norm, places_along, softmax, total, within_rows
from .registry import lowers
from .shapes import aten, move

# A constant with no more than this share of other elements than 0 is taken as a graph's edges.
SPARSE = 0.3


def contracted(b: Builder, x: Any, y: Any, dims: Sequence[int]) -> Any:
    """The sums of their products along `dims`, which stay as axes. They have as many axes, and
    broadcast along the others."""
    if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor):
        return (x * y).sum(tuple(dims), keepdim=True) if dims else x * y
    x, y = (y, x) if isinstance(x, torch.Tensor) else (x, y)
    if not dims:
        return mul(b, x, y)
    if isinstance(y, torch.Tensor) and y.is_floating_point():
        return times_constant(b, to_float(b, x), y.float(), dims)
    x, y = promoted(b, [x, y])
    for rows, weights in [(x, y), (y, x)] if b.has_gradients else []:
        if is_parameter(weights.parts[0]) and (found := times_learned(b, rows, weights, dims)):
            return found
    columns = [at for at in range(x.ndim) if x.size(at) == 1 != y.size(at)]
    # The innermost axis is the one along which the right operand's elements adjoin.
    by_dots = any(y.strides()[at] == 1 for at in dims) or not columns
    frame = Frame.of([x, y]).moving(last=[*columns, *dims] if by_dots else [*dims, *columns])
    terms = [b.map(fn.MUL, *each) for each in zip(frame.values(x), frame.values(y))]
    sums = within_rows(fn.ADD, frame, frame.tensor(terms), dims)
    over = [at for at in dims if at in frame.outer]
    return across_rows(fn.ADD, replace(frame, shape=sums.shape), sums, over) if over else sums


def times_constant(b: Builder, x: Tensor, weights: torch.Tensor, dims: Sequence[int]) -> Tensor:
    strides = x.strides()
    dims = sorted(dims, key=lambda at: -abs(strides[at]))
    own = [at for at, length in enumerate(weights.shape) if length > 1 and at not in dims]
    groups, outputs = (
        [at for at in own if (x.size(at) == 1) == is_new] for is_new in (False, True)
    )
    within = [*groups, *dims, *outputs]
    others = [at for at in range(x.ndim) if at not in within]
    lengths: dict[int, Any] = dict.fromkeys(dims, 1) | {at: weights.shape[at] for at in outputs}
    shape = [prod(weights.shape[at] for at in each) for each in (groups, dims, outputs)]
    matrix = weights.permute(*others, *within).reshape(shape)
    mixes_rows = not x.axes and not groups and set(dims) & set(x.row_axes())
    if mixes_rows and 0 < matrix.count_nonzero() <= SPARSE * matrix.numel():
        return over_edges(b, x, matrix[0], dims, outputs, lengths)
    frame = Frame.of([x], within=within).moving(last=within)
    if frame.is_fixed and (not frame.outer or mixes_rows):
        frame = replace(
            frame, outer=(*frame.outer, *(at for at in others if at not in frame.outer))
        )
    return frame.resized(lengths).tensor([b.contract(part, matrix) for part in frame.values(x)])


def times_learned(b: Builder, x: Tensor, weights: Tensor, dims: Sequence[int]) -> Tensor | None:
    """If it is one matrix, times whole rows."""
    strides, lengths = x.strides(), weights.positions.shape
    dims = sorted(dims, key=lambda at: -abs(strides[at]))
    outputs = [at for at, length in enumerate(lengths) if length > 1 and at not in dims]
    within = [*dims, *outputs]
    others = [at for at in range(x.ndim) if at not in within]
    if any(x.size(at) != 1 for at in outputs) or any(x.size(at) != lengths[at] for at in dims):
        return None
    frame = Frame.of([x], within=within).moving(last=within)
    if frame.is_fixed:
        frame = replace(frame, outer=(*frame.outer, *(x for x in others if x not in frame.outer)))
    if any(frame.extents[at] > 1 for at in others):
        return None
    matrix = b.arrange(weights.parts[0], weights.positions.permute(*others, *within).reshape(1, -1))
    width = prod(lengths[at] for at in outputs)
    zeros = b.constant(0.0, ONE, width)
    parts = [b.make(Product, part.rows, width, part, matrix, zeros) for part in frame.values(x)]
    after: dict[int, Any] = dict.fromkeys(dims, 1) | {at: lengths[at] for at in outputs}
    return frame.resized(after).tensor(parts)


def over_edges(
    b: Builder,
    x: Tensor,
    matrix: torch.Tensor,
    dims: list[int],
    outputs: list[int],
    lengths: dict[int, Any],
) -> Tensor:
    """As with a skeleton's adjacency, which mixes the joints of each frame."""
    tiles = [at for at in x.row_axes() if at not in dims]
    frame = replace(Frame.of([x]), outer=(*tiles, *dims))
    after = replace(frame.resized(lengths), outer=(*tiles, *outputs))
    source, [rows], (dst, src) = frame.value(x), after.domains, matrix.T.nonzero().T
    edges = fixed(len(src) * source.rows.most // len(matrix))
    ends = [
        b.make(Tiled, edges, 1, end.contiguous(), into)
        for end, into in [(src, source.rows), (dst, rows)]
    ]
    weights = b.constant(matrix[src, dst].unsqueeze(1))
    terms = b.map(
        fn.MUL, b.gather(source, ends[0]), b.gather(weights, b.coordinate(edges, weights.rows))
    )
    return after.tensor([b.scatter(fn.ADD, terms, ends[1], rows)])


def with_axes(b: Builder, x: Any, ndim: int) -> Any:
    return x[(None,) * (ndim - x.ndim)] if isinstance(x, torch.Tensor) else x.padded(ndim)


@lowers("matmul mm bmm mv dot")
def matmul(b: Builder, lhs: Any, rhs: Any) -> Tensor:
    if rhs.ndim == 1:
        return matmul(b, lhs, move(aten.unsqueeze, b, rhs, -1)).viewed(lambda at: at.squeeze(-1))
    if lhs.ndim == 1:
        return matmul(b, move(aten.unsqueeze, b, lhs, 0), rhs).viewed(lambda at: at.squeeze(-2))
    ndim = max(lhs.ndim, rhs.ndim) + 1
    x, y = (with_axes(b, move(aten.unsqueeze, b, *each), ndim) for each in [(lhs, -1), (rhs, -3)])
    return contracted(b, x, y, [ndim - 2]).viewed(lambda at: at.squeeze(-2))


@lowers("linear")
def linear(b: Builder, x: Any, weight: Any, bias: Any = None) -> Any:
    if isinstance(x, torch.Tensor) and isinstance(weight, torch.Tensor):
        product = x @ weight.T
    else:
        product = matmul(b, x, move(aten.t, b, weight))
    return product if bias is None else add(b, product, bias)


@lowers("addmm baddbmm addmv")
def addmm(b: Builder, bias: Any, lhs: Any, rhs: Any, beta: float = 1, alpha: float = 1) -> Any:
    are_known = isinstance(lhs, torch.Tensor) and isinstance(rhs, torch.Tensor)
    product = mul(b, lhs @ rhs if are_known else matmul(b, lhs, rhs), alpha)
    return add(b, product, bias, beta) if beta else product


@lowers("bilinear")
def bilinear(b: Builder, x: Any, y: Any, weight: Any, bias: Any = None) -> Any:
    product = einsum(b, "...i,oij,...j->...o", [x, weight, y])
    return product if bias is None else add(b, product, bias)


@lowers("einsum")
def einsum(b: Builder, equation: str, operands: Sequence[Any], path: Any = None) -> Any:
    given, arrow, result = equation.replace(" ", "").partition("->")
    terms, spare = given.split(","), [x for x in ascii_letters if x not in equation]
    counts = [x.ndim - len(term.replace("...", "")) for x, term in zip(operands, terms)]
    terms = [term.replace("...", "".join(spare[:n][::-1])) for term, n in zip(terms, counts)]
    if not arrow:
        result = "..." + "".join(sorted(x for x in given if x.isalpha() and given.count(x) == 1))
    result = result.replace("...", "".join(spare[: max(counts)][::-1]))
    letters = list(dict.fromkeys(result + "".join(terms)))

    def spread(x: Any, term: str) -> Any:
        for letter in [each for each in dict.fromkeys(term) if term.count(each) == 2]:
            x = move(aten.diagonal, b, x, 0, term.index(letter), term.rindex(letter))
            term = term.replace(letter, "") + letter
        order = [*(each for each in letters if each not in term), *term]
        return move(aten.permute, b, with_axes(b, x, len(letters)), [*map(order.index, letters)])

    product = spread(operands[0], terms[0])
    for at, each in enumerate(map(spread, operands[1:], terms[1:]), 1):
        later = result + "".join(terms[at + 1 :])
        dims = [
            n
            for n, x in enumerate(letters)
            if x not in later and product.shape[n] != 1 != each.shape[n]
        ]
        product = contracted(b, product, each, dims)
    summed = list(range(len(result), len(letters)))
    return total(b, product, summed) if summed else product


@lowers("scaled_dot_product_attention")
def attention(
    b: Builder,
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    if dropout_p:
        raise Unsupported("it drops values even in eval mode", "Pass dropout_p=0 unless training")
    if enable_gqa:
        each = torch.arange(query.shape[-3]) * key.shape[-3] // query.shape[-3]
        key, value = (x.viewed(lambda at: at[..., each, :, :]) for x in aligned(b, [key, value]))
    scaled = mul(b, query, query.shape[-1] ** -0.5 if scale is None else scale)
    scores = matmul(b, scaled, move(aten.transpose, b, key, -1, -2))
    if is_causal:
        attn_mask = apply(fn.AT_MOST, b, places_along(b, scores, -1), places_along(b, scores, -2))
    if attn_mask is None:
        return matmul(b, softmax(b, scores, -1), value)
    [mask] = aligned(b, [attn_mask])
    scores = add(b, scores, mask) if mask.is_float else where(b, mask, scores, -inf)
    # Where all is masked, PyTorch gives 0.
    is_seen = total(b, apply(fn.UNEQUAL, b, mask, -inf if mask.is_float else 0), -1, True)
    return where(b, apply(fn.UNEQUAL, b, is_seen, 0), matmul(b, softmax(b, scores, -1), value), 0.0)


@lowers("_cdist_forward cdist")
def distances(b: Builder, x: Any, y: Any, order: float = 2, *_: Any, **__: Any) -> Any:
    offsets = apply(fn.SUB, b, move(aten.unsqueeze, b, x, -2), move(aten.unsqueeze, b, y, -3))
    return norm(b, offsets, order, -1)
