"""Reciprocals, roots, exponentials and the other curves of integer models, by small tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch

from ..graph import fixed_point as fx
from ..graph import functions as fn
from ..graph.domains import INT16
from ..graph.ops import Value
from .numbers import WIDE, Arithmetic, Fixed, Row, places

# The mantissa of the reciprocal of 0.
INFINITE = 1 << 16


def table(
    name: str, curve: Callable[[float], float], segments: int, unit: int, is_odd: bool = False
) -> fx.Table:
    """Of a curve from 0 to 1, which its operand crosses in 2^16 steps."""
    entries = tuple(min(round(curve(at / segments) * unit), unit - 1) for at in range(segments + 1))
    return fx.Table.of(name, entries, 16 - int(math.log2(segments)), is_odd)


RECIPROCAL = table("reciprocal", lambda t: 1 / (1 + t), 64, 1 << 15)
INVERSE_ROOT = table("inverse root", lambda t: max(4 * t, 1) ** -0.5, 128, 1 << 15)
POWER = table("power", lambda t: 2 ** (t - 1), 32, 1 << 16)
LOGARITHM = table("logarithm", lambda t: math.log2(1 + t), 64, 1 << 16)
# Each with the size at which it has levelled out.
TANH = table("tanh", lambda t: math.tanh(8 * t), 256, 1 << 15, is_odd=True), 8
ERF = table("erf", lambda t: math.erf(4 * t), 128, 1 << 15, is_odd=True), 4
SOFTPLUS_EXCESS = table("softplus", lambda t: math.log1p(math.exp(-16 * t)), 128, 1 << 15), 16


@dataclass(frozen=True)
class Floating:
    """Stands for `mantissa * step / 2^shift`. A reciprocal ranges too far for a fixed point."""

    mantissa: Value
    shift: Value
    step: Row


class Curves(Arithmetic):
    def levelling(self, curve: tuple[fx.Table, int], x: Fixed) -> Fixed:
        lookup, end = curve
        x, step = self.positive(self.uncentred(x)), torch.full_like(x.step, end / 65536)
        if (x.most * x.step / step).max() > WIDE / 4:
            x = self.clamped(x, -65536 * step, 65536 * step)
        return self.exact(self.b.map(lookup, self.rescaled(x, step).q), 2.0**-15)

    def sigmoid(self, x: Fixed) -> Fixed:
        half = torch.full_like(x.step, 0.5)
        return replace(self.times(self.levelling(TANH, self.times(x, half)), half), offset=half)

    def absolute(self, x: Fixed) -> Fixed:
        x = self.uncentred(x)
        return replace(x, q=self.b.map(fn.ABS, x.q), step=x.step.abs())

    def rectified(self, x: Fixed) -> Fixed:
        x = self.positive(self.uncentred(x))
        return replace(x, q=self.b.map(fn.RELU, x.q))

    def softplus(self, x: Fixed) -> Fixed:
        return self.sum(self.rectified(x), self.levelling(SOFTPLUS_EXCESS, self.absolute(x)))

    def exponential(self, x: Fixed, high: Row) -> Fixed:
        """`high` is the greatest operand of the examples. One of 0 is taken for a softmax's."""
        b, top = (
            self.b,
            torch.where(high <= 0, high.clamp(min=-0.0), high + (0.3 * high).clamp(min=1.5)),
        )
        top = torch.where(high < -3, 0.5 * high, top)
        x = self.positive(self.moved(x, top))
        x = self.clamped(x, 0 * top - 23, 0 * top + 2)
        halvings = self.rescaled(x, torch.full_like(top, math.log(2) / 65536)).q
        mantissa = b.map(fn.SHIFT_LEFT, b.map(POWER, b.map(fn.AND, halvings, 0xFFFF)), 14)
        q = b.map(fx.SHIFT, mantissa, b.map(fn.NEG, b.map(fn.SHIFT_RIGHT, halvings, 16)))
        return Fixed(q, top.exp() / 2**29, 0 * top, 0 * top + WIDE)

    def normalised(self, size: Value, by_pairs: bool = False) -> tuple[Value, Value]:
        """The place of a positive integer's top bit, or of its top two, and its 16 bits from
        there."""
        b = self.b
        top = b.map(fx.LOG2, size)
        top = b.map(fn.AND, top, 30) if by_pairs else top
        raised = b.map(
            fn.SHIFT_LEFT,
            size,
            b.map(fn.SUB, 29 if by_pairs else 30, b.map(fn.MIN, top, 28 if by_pairs else 30)),
        )
        bits = (
            self.map(fn.SHIFT_LEFT, torch.tensor(2 * WIDE - 1), *raised.operands)
            if raised.operands[1:]
            else raised
        )
        return top, b.map(fn.AND, b.map(fn.SHIFT_RIGHT, bits, 15 if by_pairs else 14), 0xFFFF)

    def reciprocal(self, x: Fixed, of_root: bool = False) -> Floating:
        b, x = self.b, self.positive(self.uncentred(x))
        x = self.shifted(x, places(x.most / (WIDE - 1)).clamp(min=0))
        size = b.map(fn.ABS, x.q) if x.q.type.low < 0 and not of_root else x.q
        top, bits = self.normalised(b.map(fn.MAX, size, 1), of_root)
        mantissa = b.map(INVERSE_ROOT if of_root else RECIPROCAL, bits)
        if not of_root:
            mantissa = b.map(fn.WHERE, b.map(fn.LESS, x.q, 0), b.map(fn.NEG, mantissa), mantissa)
        mantissa = b.map(fn.WHERE, b.map(fn.LESS, size, 1), INFINITE, mantissa)
        step = (x.step.sqrt() if of_root else x.step).reciprocal() / 2**15
        return Floating(mantissa, b.map(fn.SHIFT_RIGHT, top, int(of_root)), step)

    def finite(self, x: Floating) -> Fixed:
        """Its mantissa. An infinite one sets the flag."""
        q = x.mantissa if INT16.holds(x.mantissa.type) else self.b.map(fx.NARROW[16], x.mantissa)
        return Fixed(q, x.step, 0 * x.step, 0 * x.step + INT16.high)

    def scaled(self, x: Fixed, factor: Floating, reach: Row) -> Fixed:
        """`x` has no offset, and `reach` is how far the examples' products go."""
        b, product = self.b, self.product(x, self.finite(factor))
        least, sizes = factor.shift.type.low, float((reach / product.step.abs()).max())
        if sizes * 2**least >= 1 << 13 or not sizes:
            right = b.map(fn.MIN, b.map(fn.SUB, factor.shift, least), 31)
            return replace(
                product,
                q=self.map(fn.SHIFT_RIGHT, product.most, product.q, right),
                step=product.step / 2**least,
            )
        base = 22 - math.ceil(math.log2(sizes))
        q = b.map(fx.SHIFT, product.q, b.map(fn.SUB, factor.shift, base))
        return Fixed(q, product.step / 2**base, product.offset, 0 * product.most + WIDE)

    def logarithm(self, x: Fixed) -> Fixed:
        b, x = self.b, self.positive(self.uncentred(x))
        top, bits = self.normalised(b.map(fn.MAX, x.q, 1))
        # What is not positive sets the flag.
        top = b.map(fx.NARROW[16], b.map(fn.WHERE, b.map(fn.LESS, x.q, 1), INFINITE, top))
        q = b.map(fn.ADD, b.map(fn.SHIFT_LEFT, b.map(fn.AND, top, 31), 16), b.map(LOGARITHM, bits))
        return replace(self.exact(q, math.log(2) / 65536), offset=x.step.log())
