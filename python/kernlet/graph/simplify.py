"""The order of the rules."""

from . import sums, weights
from .builder import Builder
from .program import Program
from .rewrite import rewritten

FOLDING = [weights.fold_after_product, weights.fold_before_product, sums.fold_across_sums]


def simplified(b: Builder, program: Program) -> Program:
    """What pays in any type of number."""
    program = rewritten(b, program, [sums.select_first, sums.sort_constant_edges], is_exact=True)
    for rules in [
        [*FOLDING, weights.unpermute, weights.fold_dots, sums.rise_after_extremes],
        [sums.multiply_earlier, sums.multiply_before_gather],
        [sums.multiply_later],
        [sums.factor_sums],
        FOLDING,
        [weights.merge_sums],
        [weights.merge_siblings],
    ]:
        program = rewritten(b, program, rules)
    return program


def for_floats(b: Builder, program: Program) -> Program:
    program = rewritten(
        b, program, [weights.inline_small_products, sums.multiply_by_reciprocal, sums.start_sums]
    )
    return rewritten(b, program, [weights.skip_zeros], is_exact=True)
