"""The gradients of views: each element goes back to where it was taken from, and adds up there."""

from functools import reduce
from math import gcd, prod

import torch

from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import fixed
from ..graph.ops import Value
from ..graph.strides import axes_of, numbered, positions_of

# A gradient, and for each of its columns that of the source.
Piece = tuple[Value, torch.Tensor]


def total(b: Builder, terms: list[Value]) -> Value:
    return reduce(lambda lhs, rhs: b.map(fn.ADD, lhs, rhs), terms)


def without_repeats(b: Builder, gradient: Value, columns: torch.Tensor) -> Piece:
    """Sums along the axes on which the view broadcasts."""
    axes = axes_of(columns) or ()
    for at, (length, stride) in enumerate(axes):
        if not stride:
            summed = b.reduce(fn.ADD, gradient, length, prod(n for n, _ in axes[at + 1 :]))
            return without_repeats(
                b, summed, positions_of(axes[:at] + axes[at + 1 :], int(columns[0]))
            )
    return gradient, columns


def to_columns(b: Builder, pieces: list[Piece], width: int) -> Value:
    """Pieces that do not meet, such as a cell's gates, are put side by side."""
    pieces = [without_repeats(b, *piece) for piece in pieces]
    whole, columns = b.concat([x for x, _ in pieces]), torch.cat([x for _, x in pieces]).long()
    left, terms = torch.arange(len(columns)), []
    while len(left):
        firsts = torch.full([width], len(columns)).scatter_reduce(0, columns[left], left, "amin")
        left, is_missed = left[firsts[columns[left]] != left], firsts == len(columns)
        zeros = [b.constant(0.0, whole.rows, int(is_missed.sum()))] if is_missed.any() else []
        firsts += is_missed * (is_missed.cumsum(0) - 1)
        terms.append(b.take(b.concat([whole, *zeros]), firsts.int()))
    return total(b, terms)


def to_elements(b: Builder, gradient: Value, positions: torch.Tensor, source: Value) -> Value:
    """Of fixed rows. `positions` has each element's place in the source, or a negative number."""
    flat, own = positions.flatten().long(), numbered(source.rows.most, source.width)
    if torch.equal(flat.sort().values, own.flatten().long()):
        return b.arrange(gradient, flat.argsort().int().view(own.shape))
    # The longest runs that stay together become rows, so the table has an entry for each run.
    breaks = (flat.diff() != 1).nonzero().flatten() + 1
    run = gcd(source.width, gradient.width, *breaks.tolist(), *flat[breaks].tolist(), int(flat[0]))
    count = own.numel() // run
    rows, places = fixed(count + bool((flat < 0).any())), flat[::run] // run
    runs = b.arrange(gradient, numbered(len(places), run))
    index = b.index_of(places.where(places >= 0, count), rows)
    return b.arrange(b.scatter(fn.ADD, runs, index, rows), own)
