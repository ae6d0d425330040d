"""The code of each function of single elements.

The usual ones are written out here, so that a model links no libm and has the same bits on every
core. Their polynomials are minimax fits, and each is within a few units of the last place.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import factorial, inf, log, nan, pi
from typing import Any

import torch

from ..graph import functions as fn
from ..graph.domains import INT32, Type
from ..graph.ops import Map
from .ir import (
    HAS_FPU,
    Break,
    Buffer,
    Expr,
    Kind,
    Literal,
    Operator,
    Return,
    Routine,
    Var,
    Writer,
    literal,
    op,
    select,
    size,
)

F32, I32 = Kind.F32, Kind.I32
LOG2_E = 1 / log(2)
# ln 2 as a part whose small multiples are exact, and the rest.
LN2_HIGH, LN2_LOW = 0.693359375, log(2) - 0.693359375


def computing_kind(type: Type) -> Kind:
    return F32 if type.is_float else I32 if INT32.holds(type) else Kind.I64


def routine(*kinds: Kind) -> Callable[[Callable[..., Expr]], Routine]:
    """Makes a routine of a function that takes a writer and its parameters."""

    def made(body: Callable[..., Expr]) -> Routine:
        params: Any = [Var(kind, name) for kind, name in zip(kinds, body.__code__.co_varnames[1:])]
        result = body(w := Writer(), *params)
        return Routine(body.__name__, params, result.kind, [*w.block, Return(result)])

    return made


def size_of(x: Expr) -> Expr:
    return op(Operator.ABS, x)


def return_if(w: Writer, condition: Expr, value: Expr | float, is_rare: bool = False) -> None:
    with w.branch(condition, is_rare):
        w.block.append(Return(value if isinstance(value, Expr) else literal(value, F32)))


def polynomial(x: Expr, square: Expr, coefficients: Sequence[float]) -> Expr:
    """By pairs of terms, which an FPU need not wait between. The constant comes first."""
    first, *rest = coefficients
    pair = x * rest[0] + first if rest else literal(first, F32)
    return pair + square * polynomial(x, square, rest[1:]) if rest[1:] else pair


def power_of_two(w: Writer, exponent: Expr) -> tuple[Expr, Expr]:
    """The whole number nearest to an exponent from -126 to 127, and 2 to that."""
    # The sum has no bits left for a fraction, and its lowest are then the biased exponent.
    rounder = 1.5 * 2**23 + 127
    rounded = w.let("rounded", exponent + rounder)
    scale = op(Operator.FROM_BITS, op(Operator.BITS, rounded) << 23)
    return w.let("whole", rounded - rounder), w.let("scale", scale)


def split_exp(w: Writer, x: Expr) -> tuple[Expr, Expr]:
    """`scale` and `rest`, for which e^x is `scale * (1 + rest)`."""
    whole, scale = power_of_two(w, x * LOG2_E)
    r = w.let("r", x - whole * LN2_HIGH - whole * LN2_LOW)
    square = w.let("square", r * r)
    return scale, r + square * polynomial(
        r, square, [0.499993995, 0.166668318, 0.041873109, 0.008338092]
    )


@routine(F32)
def exp_far(w: Writer, x: Expr) -> Expr:
    """Where the result is near or past the ends of the floats."""
    return_if(w, ~(size_of(x) < 170), select(x < 0, literal(0, F32), x * inf))
    scale, rest = split_exp(w, w.let("half", x * 0.5))
    root = w.let("root", scale * (rest + 1))
    return root * root


@routine(F32)
def exponential(w: Writer, x: Expr) -> Expr:
    return_if(w, ~(size_of(x) < 87), exp_far(x), is_rare=True)
    scale, rest = split_exp(w, x)
    return scale * (rest + 1)


@routine(F32)
def exp_less_one(w: Writer, x: Expr) -> Expr:
    return_if(w, ~(size_of(x) < 87), select(x < 0, literal(-1, F32), exp_far(x)), is_rare=True)
    scale, rest = split_exp(w, x)
    return scale * rest + (scale - 1)


def as_quotient(w: Writer, exponent: Expr) -> tuple[Expr, Expr, Expr]:
    """For which 2^exponent is `scale * (even + odd) / (even - odd)`: Padé's form of degree 3."""
    t = w.let("t", exponent)
    whole, scale = power_of_two(w, t)
    f = w.let("f", t - whole)
    square = w.let("square", f * f)
    even = w.let("even", square + 10 * LOG2_E**2)
    return scale, even, w.let("odd", f * (square * (log(2) / 12) + 5 * LOG2_E))


@routine(F32)
def logistic(w: Writer, x: Expr) -> Expr:
    return_if(w, ~(size_of(x) < 80), select(x > 0, literal(1, F32), exp_far(x)), is_rare=True)
    scale, even, odd = as_quotient(w, x * -LOG2_E)
    below = w.let("below", even - odd)
    return below / (below + scale * (even + odd))


@routine(F32)
def hyperbolic_tangent(w: Writer, x: Expr) -> Expr:
    return_if(
        w, ~(size_of(x) < 10), select(x > 0, literal(1, F32), select(x < 0, -1, x)), is_rare=True
    )
    scale, even, odd = as_quotient(w, x * (2 * LOG2_E))
    less, more = w.let("less", scale - 1), w.let("more", scale + 1)
    return (even * less + odd * more) / (even * more + odd * less)


@routine(F32)
def logarithm(w: Writer, x: Expr) -> Expr:
    bits, bias = w.variable("bits", op(Operator.BITS, x)), w.variable("bias", literal(127, I32))
    with w.branch((bits < 0x00800000) | (bits >= 0x7F800000), is_rare=True):
        return_if(w, x.equals(0), -inf)
        return_if(w, ~((x > 0) & (x < inf)), select(x < 0, nan, x))
        w.assign(bits, op(Operator.BITS, x * 2.0**24))
        w.assign(bias, literal(127 + 24, I32))
    # The mantissa goes from the root of a half to that of 2.
    moved = w.let("moved", bits + (0x3F800000 - 0x3F3504F3))
    whole = w.let("whole", ((moved >> 23) - bias).to(F32))
    f = w.let("f", op(Operator.FROM_BITS, (moved & 0x7FFFFF) + 0x3F3504F3) - 1)
    s = w.let("s", f / (f + 2))
    square = w.let("square", s * s)
    series = square * polynomial(
        square, w.let("fourth", square * square), [2 / 3, 2 / 5, 2 / 7, 2 / 9]
    )
    return whole * LN2_HIGH + (f + (s * (series - f) + whole * LN2_LOW))


@routine(F32)
def log_of_one_plus(w: Writer, x: Expr) -> Expr:
    total = w.let("total", x + 1)
    return_if(w, total.equals(1) | total.equals(inf), x)
    # The quotient undoes the rounding of the sum.
    return logarithm(total) * (x / (total - 1))


@routine(F32)
def softplus(w: Writer, x: Expr) -> Expr:
    return select(x > 20, x, log_of_one_plus(exponential(x)))


@routine(F32)
def error_function(w: Writer, x: Expr) -> Expr:
    return_if(w, size_of(x) > 3.92, select(x < 0, literal(-1, F32), 1), is_rare=True)
    square = w.let("square", x * x)
    fourth = w.let("fourth", square * square)
    above = [1.12837915, 0.19040941, 0.0527490671, 0.0037657318, 0.00028488327, 2.05003684e-06]
    below = [1, 0.502078686, 0.114110287, 0.0149694469, 0.00116255966, 3.80912238e-05]
    return x * polynomial(square, fourth, above) / polynomial(square, fourth, below)


# The bits of 1 / 2π, after a word of zeros.
TURNS = [0, 0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770, 0x36D8A566, 0x4F10E410]


@routine(F32)
def phase_of(w: Writer, x: Expr) -> Expr:
    """How far a size of 1,024 or more is into its last turn, in 2^-32: a term for each of its
    bits."""
    table = Buffer("turns", Kind.U32, len(TURNS), data=torch.tensor(TURNS))
    bits, phase = w.let("bits", op(Operator.BITS, x)), w.variable("phase", literal(0, Kind.U32))
    with w.loop("k", 24) as k, w.branch(((bits | 1 << 23) >> k.to(I32)) & 1):
        place = w.let("place", ((bits >> 23 & 255) - 118 + k.to(I32)).to(Kind.U32))
        word, shift = w.let("word", size(place >> 5)), w.let("shift", place & 31)
        w.assign(phase, phase + (table[word] << shift | table[word + 1] >> 1 >> 31 - shift))
    return phase


@routine(F32, I32)
def wave(w: Writer, x: Expr, quarters: Expr) -> Expr:
    """The sine of a size, after so many more quarter turns."""
    r, turned = w.variable("r", x), w.variable("turned", quarters)
    with w.branch(x < 1024):
        whole = w.let("whole", (x * (2 / pi) + 0.5).to(I32))
        w.assign(turned, turned + whole)
        for part in (1.5703125, 4.837512969970703e-4, pi / 2 - 1.5703125 - 4.837512969970703e-4):
            w.assign(r, r - whole.to(F32) * part)
    with w.branch(~(x < 1024), is_rare=True):
        return_if(w, ~(x < inf), nan)
        phase = w.let("phase", phase_of(x) + (1 << 29))
        w.assign(turned, turned + (phase >> 30).to(I32))
        w.assign(r, ((phase & (1 << 30) - 1).to(I32) - (1 << 29)).to(F32) * (pi / 2**31))
    square = w.let("square", r * r)
    fourth = w.let("fourth", square * square)
    odd = r + r * square * polynomial(
        square, fourth, [(-1) ** n / factorial(2 * n + 1) for n in range(1, 5)]
    )
    even = (
        square * polynomial(square, fourth, [(-1) ** n / factorial(2 * n) for n in range(1, 5)]) + 1
    )
    value = w.let("value", select(turned & 1, even, odd))
    return select(turned & 2, -value, value)


@routine(F32)
def sine(w: Writer, x: Expr) -> Expr:
    return select(x < 0, -wave(-x, literal(0, I32)), wave(x, literal(0, I32)))


@routine(F32)
def cosine(w: Writer, x: Expr) -> Expr:
    return wave(size_of(x), literal(1, I32))


@routine(F32, F32)
def angle(w: Writer, y: Expr, x: Expr) -> Expr:
    """From the ratio of the lesser size to the greater, which is turned to within 22.5 degrees of
    0."""
    across, up = w.let("across", size_of(x)), w.let("up", size_of(y))
    is_steep = w.let("is steep", across < up)
    ratio = select(is_steep, across, up) / select(is_steep, up, across)
    ratio = w.let("ratio", select(across.equals(up), select(up > 0, literal(1, F32), 0), ratio))
    t = w.let("t", select(ratio > 0.41421356, (ratio - 1) / (ratio + 1), ratio))
    square = w.let("square", t * t)
    series = polynomial(
        square, w.let("fourth", square * square), [(-1) ** n / (2 * n + 1) for n in range(1, 9)]
    )
    part = w.let(
        "part", t + t * square * series + select(ratio > 0.41421356, literal(pi / 4, F32), 0)
    )
    quarter = w.let("quarter", select(is_steep, pi / 2 - part, part))
    half = w.let("half", select(op(Operator.BITS, x) < 0, pi - quarter, quarter))
    return select(op(Operator.BITS, y) < 0, -half, half)


@routine(F32)
def nearest_whole(w: Writer, x: Expr) -> Expr:
    return_if(w, ~(size_of(x) < 2.0**23), x)
    whole = w.let("whole", x.to(I32))
    rest = w.let("rest", size_of(x - whole.to(F32)))
    goes_on = (rest > 0.5) | (rest.equals(0.5) & (whole & 1).differs(0))
    return select(goes_on, whole + select(x < 0, literal(-1, I32), 1), whole).to(F32)


@routine(F32, F32)
def left_over(w: Writer, x: Expr, y: Expr) -> Expr:
    """Long division, in which every difference is exact. No float has more doublings in it."""
    unit = w.let("unit", size_of(y))
    return_if(w, ~((size_of(x) < inf) & (unit > 0)), nan, is_rare=True)
    rest, part = w.variable("rest", size_of(x)), w.variable("part", unit)
    with w.loop("k", 280):
        with w.branch(rest < part * 2):
            w.block.append(Break())
        w.assign(part, part * 2)
    with w.loop("k", 280):
        w.assign(rest, select(part <= rest, rest - part, rest))
        with w.branch(part <= unit):
            w.block.append(Break())
        w.assign(part, part * 0.5)
    return select(x < 0, -rest, rest)


@routine(F32)
def truncated(w: Writer, x: Expr) -> Expr:
    return select(size_of(x) < 2.0**31, x.to(I32), INT32.low)


@routine(F32)
def rectified(w: Writer, x: Expr) -> Expr:
    """Without an FPU, comparing floats is a call. The bits of a negative NaN lie above these."""
    return select(select(HAS_FPU, x < 0, op(Operator.BITS, x) <= -0x800000), 0, x)


@routine(F32)
def order_of(w: Writer, x: Expr) -> Expr:
    bits = w.let("bits", op(Operator.BITS, x))
    magnitude = w.let("magnitude", op(Operator.MIN, bits & INT32.high, 0x7F800001))
    return select((bits < 0) & (magnitude <= 0x7F800000), -magnitude, magnitude)


# In these a NaN stays. The second test is made only for a new extreme.
@routine(F32, F32)
def greater(w: Writer, a: Expr, b: Expr) -> Expr:
    return select(~(b <= a) & a.equals(a), b, a)


@routine(F32, F32)
def lesser(w: Writer, a: Expr, b: Expr) -> Expr:
    return select(~(a <= b) & a.equals(a), b, a)


@cache
def external(name: str, operands: int = 1) -> Routine:
    return Routine(name, [Var(F32, "xy"[at]) for at in range(operands)], F32, symbol=name)


ROUTINES = {
    fn.EXP: exponential,
    fn.EXPM1: exp_less_one,
    fn.SIGMOID: logistic,
    fn.TANH: hyperbolic_tangent,
    fn.LOG: logarithm,
    fn.LOG1P: log_of_one_plus,
    fn.SOFTPLUS: softplus,
    fn.ERF: error_function,
    fn.ROUND: nearest_whole,
    fn.TRUNCATE: truncated,
    fn.ORDER: order_of,
    fn.RELU: rectified,
    fn.MAX: greater,
    fn.MIN: lesser,
    fn.SIN: sine,
    fn.COS: cosine,
    fn.SQRT: external("sqrt"),
    fn.POW: external("pow", 2),
    fn.ATAN2: angle,
    fn.FMOD: left_over,
}
OPERATORS = {
    fn.ADD: Operator.ADD,
    fn.SUB: Operator.SUB,
    fn.MUL: Operator.MUL,
    fn.DIV: Operator.DIV,
    fn.QUOTIENT: Operator.DIV,
    fn.NEG: Operator.NEG,
    fn.ABS: Operator.ABS,
    fn.MAX: Operator.MAX,
    fn.MIN: Operator.MIN,
    fn.AND: Operator.AND,
    fn.OR: Operator.OR,
    fn.XOR: Operator.XOR,
    fn.SHIFT_LEFT: Operator.SHL,
    fn.SHIFT_RIGHT: Operator.SHR,
    fn.BITS: Operator.BITS,
}
COMPARISONS = {
    fn.LESS: Operator.LT,
    fn.AT_MOST: Operator.LE,
    fn.EQUAL: Operator.EQ,
    fn.UNEQUAL: Operator.NE,
}


def combined(function: fn.Function, *args: Expr) -> Expr:
    """Of operands of one kind."""
    if function in ROUTINES and args[0].kind is F32:
        return ROUTINES[function](*args)
    if function is fn.RELU:
        return op(Operator.MAX, args[0], 0)
    if function in (fn.SHIFT_LEFT, fn.SHIFT_RIGHT, fn.ADD) and args[1] == literal(0, I32):
        return args[0]
    return op(OPERATORS[function], *args)


def apply(value: Map, args: list[Expr]) -> Expr:
    function = value.function
    if function is fn.COPY:
        return args[0]
    if function is fn.TO_FLOAT:
        return args[0].to(computing_kind(value.args[0].type)).to(F32)
    if function is fn.WHERE:
        return select(args[0], *(x.to(computing_kind(value.type)) for x in args[1:]))
    kinds = [computing_kind(x.type) for x in [*value.args, value]]
    kind = F32 if kinds[0] is F32 else Kind.I64 if Kind.I64 in kinds else I32
    own = {x.kind for x in args if not isinstance(x, Literal) or x.value < 0}
    if function in COMPARISONS:
        is_unsigned = own in ({Kind.SIZE}, {Kind.U32}) and (
            own == {Kind.U32} or value.args[1].type.high < 1 << 16
        )
        kind = own.pop() if is_unsigned and function in (fn.EQUAL, fn.UNEQUAL) else kind
        return op(COMPARISONS[function], *(x.to(kind) for x in args))
    return combined(function, *(x.to(kind) for x in args))
