"""Arithmetic, comparisons and activations. A bool is 0 or 1, and an integer is a whole float."""

import math
from functools import partial
from typing import Any

import torch

from ...builder import Builder
from ...errors import CompileError
from ...ir import fixed
from ..tensors import Size, Tensor, elementwise
from .registry import LOWERINGS, lowers


def pair(op: str, b: Builder, lhs: Any, rhs: Any) -> Tensor:
    return elementwise(b, partial(b.pair, op), lhs, rhs)


def apply(family: str, function: str, b: Builder, x: Any, *parameters: float) -> Tensor:
    return elementwise(b, lambda value: b.map(family, function, value, *parameters), x)


def swapped(op: str, b: Builder, lhs: Any, rhs: Any) -> Tensor:
    return pair(op, b, rhs, lhs)


for names, op in {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "at_most",
    "maximum": "max",
    "minimum": "min",
}.items():
    lowers(names)(partial(pair, op))
LOWERINGS.update(gt=partial(swapped, "less"), ge=partial(swapped, "at_most"))
for name in ["relu", "sigmoid", "tanh", "silu"]:
    LOWERINGS[name] = partial(apply, "activate", name)
for name in ["exp", "log", "sqrt", "rsqrt", "abs"]:
    LOWERINGS[name] = partial(apply, "unary", name)


@lowers("add")
def add(b: Builder, lhs: Any, rhs: Any, alpha: float = 1) -> Tensor | Size:
    if isinstance(lhs, Size) and isinstance(rhs, Size) and lhs.factor == rhs.factor:
        return Size(lhs.domains + rhs.domains, lhs.factor)
    for size, more in [(lhs, rhs), (rhs, lhs)] if alpha == 1 else []:
        if isinstance(size, Size) and size.factor == 1 and isinstance(more, int) and more > 0:
            return Size((*size.domains, fixed(more)))
    return pair("add", b, lhs, rhs if alpha == 1 else mul(b, rhs, alpha))


@lowers("sub")
def sub(b: Builder, lhs: Any, rhs: Any, alpha: float = 1) -> Tensor:
    return pair("sub", b, lhs, rhs if alpha == 1 else mul(b, rhs, alpha))


@lowers("mul")
def mul(b: Builder, lhs: Any, rhs: Any) -> Any:
    for size, factor in [(lhs, rhs), (rhs, lhs)]:
        if isinstance(size, Size) and isinstance(factor, int) and factor > 0:
            return Size(size.domains, size.factor * factor)
    return pair("mul", b, lhs, rhs)


@lowers("div truediv")
def div(b: Builder, lhs: Any, rhs: Any, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode:
        raise CompileError("it rounds a quotient")
    return pair("div", b, lhs, rhs)


@lowers("neg")
def neg(b: Builder, x: Any) -> Tensor:
    return pair("mul", b, x, -1)


@lowers("reciprocal")
def reciprocal(b: Builder, x: Any) -> Tensor:
    return div(b, 1, x)


@lowers("pow")
def power(b: Builder, x: Any, exponent: Any) -> Any:
    if isinstance(exponent, torch.Tensor) and exponent.dim() == 0:
        exponent = exponent.item()
    if isinstance(x, int | float) and x > 0:
        return apply("unary", "exp", b, mul(b, exponent, math.log(x)))
    if not isinstance(exponent, int | float) or exponent == 0:
        raise CompileError("its exponent is not one constant other than 0")
    if abs(exponent) == 0.5:
        return apply("unary", "sqrt" if exponent > 0 else "rsqrt", b, x)
    if exponent != int(exponent):
        return apply("unary", "exp", b, mul(b, apply("unary", "log", b, x), exponent))
    if exponent < 0:
        return div(b, 1, power(b, x, -exponent))
    if exponent == 1:
        return x
    return pair("mul", b, power(b, x, exponent // 2), power(b, x, exponent - exponent // 2))


@lowers("sym_sqrt _sym_sqrt")
def square_root(b: Builder, x: Any) -> Tensor:
    return power(b, x, 0.5)


@lowers("log1p")
def log1p(b: Builder, x: Any) -> Tensor:
    # The quotient undoes the rounding of the sum.
    total = add(b, x, 1)
    added = sub(b, total, 1)
    corrected = mul(b, apply("unary", "log", b, total), div(b, x, added))
    return where(b, pair("equal", b, added, 0), x, corrected)


@lowers("expm1")
def expm1(b: Builder, x: Any) -> Tensor:
    grown = sub(b, apply("unary", "exp", b, x), 1)
    return where(b, pair("less", b, x, 0), elu(b, x), grown)


@lowers("clamp")
def clamp(b: Builder, x: Any, min: Any = None, max: Any = None) -> Tensor:
    if isinstance(min, int | float) and isinstance(max, int | float) and min <= max:
        return apply("unary", "clamp", b, x, min, max)
    x = x if min is None else pair("max", b, x, min)
    return x if max is None else pair("min", b, x, max)


@lowers("hardtanh")
def hardtanh(b: Builder, x: Any, low: float = -1, high: float = 1) -> Tensor:
    return clamp(b, x, low, high)


@lowers("leaky_relu")
def leaky_relu(b: Builder, x: Any, slope: float = 0.01) -> Tensor:
    return apply("activate", "leaky_relu", b, x, slope) if slope >= 0 else prelu(b, x, slope)


@lowers("_prelu_kernel")
def prelu(b: Builder, x: Any, slopes: Any) -> Any:
    return add(b, pair("max", b, x, 0), mul(b, pair("min", b, x, 0), slopes))


@lowers("elu")
def elu(b: Builder, x: Any, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Tensor:
    if alpha < 0 or input_scale <= 0:
        raise CompileError("its alpha is negative")
    curved = apply("activate", "elu", b, mul(b, x, input_scale), alpha * input_scale)
    return mul(b, curved, scale / input_scale)


@lowers("gelu")
def gelu(b: Builder, x: Any, approximate: str = "none") -> Tensor:
    return apply("activate", "gelu" if approximate == "none" else "gelu_tanh", b, x)


@lowers("softplus")
def softplus(b: Builder, x: Any, beta: float = 1, threshold: float = 20) -> Tensor:
    scaled = mul(b, x, beta)
    smooth = div(b, apply("activate", "softplus", b, scaled), beta)
    # Past the usual threshold, the two agree to the last bit.
    return smooth if threshold >= 20 else where(b, pair("less", b, threshold, scaled), x, smooth)


@lowers("sign")
def sign(b: Builder, x: Any) -> Tensor:
    return sub(b, pair("less", b, 0, x), pair("less", b, x, 0))


@lowers("isnan")
def isnan(b: Builder, x: Any) -> Tensor:
    return pair("not_equal", b, x, x)


@lowers("isinf")
def isinf(b: Builder, x: Any) -> Tensor:
    return pair("equal", b, apply("unary", "abs", b, x), math.inf)


def truth(b: Builder, x: Any) -> Tensor:
    return pair("not_equal", b, x, 0)


@lowers("logical_not bitwise_not")
def negation(b: Builder, x: Any) -> Tensor:
    return pair("equal", b, x, 0)


for name, op in {"and": "min", "or": "max", "xor": "not_equal"}.items():
    LOWERINGS[f"bitwise_{name}"] = partial(pair, op)
    LOWERINGS[f"logical_{name}"] = lambda b, x, y, op=op: pair(op, b, truth(b, x), truth(b, y))


@lowers("where")
def where(b: Builder, condition: Any, chosen: Any, other: Any) -> Any:
    return add(
        b, pair("mask", b, chosen, condition), pair("mask", b, other, negation(b, condition))
    )
