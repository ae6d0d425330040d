"""The gradient of each function of single elements. At a kink it is the one that PyTorch takes."""

from collections.abc import Callable
from functools import partial
from math import pi, sqrt

import torch

from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.ops import Constant, Map, Value

# In `0 * x` it stands for an infinity, whose branch of a `where` was not taken.
GREATEST = torch.finfo(torch.float32).max


def gated(b: Builder, gradient: Value, gate: Value) -> Value:
    """The gradient of a ReLU's input."""
    return b.map(fn.WHERE, b.map(fn.AT_MOST, gate, 0), 0, gradient)


def through_map(b: Builder, y: Map, g: Value, at: int) -> Value:
    """From the gradient of a map, that of its operand of this number."""
    add, sub, mul, div, neg, where, less, equal = (
        partial(b.map, each)
        for each in (fn.ADD, fn.SUB, fn.MUL, fn.DIV, fn.NEG, fn.WHERE, fn.LESS, fn.EQUAL)
    )
    x, z = y.args[0], y.args[-1]
    own, other = (z, x) if at else (x, z)

    def at_pole(gradient: Value) -> Value:
        """Nothing flows through a steep place that the loss does not depend on."""
        return where(equal(g, 0), 0, gradient)

    def extreme() -> Value:
        # A clamp passes all at its bound. Two operands that tie share it.
        share = g if isinstance(other, Constant) else where(equal(x, z), mul(g, 0.5), g)
        return where(less(own, other) if y.function is fn.MAX else less(other, own), 0, share)

    def power() -> Value:
        if at:
            return where(equal(x, 0), 0, mul(g, mul(y, b.map(fn.LOG, x))))
        return at_pole(where(equal(z, 0), 0, mul(g, mul(z, b.map(fn.POW, x, sub(z, 1))))))

    slopes: dict[fn.Function, Callable[[], Value]] = {
        fn.COPY: lambda: g,
        fn.ADD: lambda: g,
        fn.SUB: lambda: neg(g) if at else g,
        fn.MUL: lambda: mul(g, other),
        fn.DIV: lambda: neg(mul(div(g, z), y)) if at else div(g, z),
        fn.NEG: lambda: neg(g),
        fn.ABS: lambda: where(less(x, 0), neg(g), where(equal(x, 0), 0, g)),
        fn.MAX: extreme,
        fn.MIN: extreme,
        fn.RELU: lambda: gated(b, g, x),
        fn.WHERE: lambda: where(x, g, 0) if at == 1 else where(x, 0, g),
        # As for the norm of a vector of zeros.
        fn.SQRT: lambda: where(equal(y, 0), 0, div(mul(g, 0.5), y)),
        fn.EXP: lambda: mul(g, y),
        fn.EXPM1: lambda: mul(g, b.map(fn.MIN, add(y, 1), GREATEST)),
        fn.LOG: lambda: at_pole(div(g, x)),
        fn.LOG1P: lambda: at_pole(div(g, add(x, 1))),
        fn.SIGMOID: lambda: mul(g, mul(y, sub(1, y))),
        fn.TANH: lambda: mul(g, sub(1, mul(y, y))),
        fn.ERF: lambda: mul(mul(g, 2 / sqrt(pi)), b.map(fn.EXP, neg(mul(x, x)))),
        fn.SOFTPLUS: lambda: mul(g, b.map(fn.SIGMOID, x)),
        fn.POW: power,
        fn.SIN: lambda: mul(g, b.map(fn.COS, x)),
        fn.COS: lambda: neg(mul(g, b.map(fn.SIN, x))),
        fn.ATAN2: lambda: div(mul(g, neg(x) if at else z), add(mul(x, x), mul(z, z))),
        fn.FMOD: lambda: mul(g, b.map(fn.ROUND, div(sub(y, x), z))) if at else g,
    }
    return slopes[y.function]()
