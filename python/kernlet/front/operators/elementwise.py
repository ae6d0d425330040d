"""Arithmetic, comparisons and activations."""

import math
from functools import partial
from typing import Any

import torch

from ...errors import Unsupported
from ...graph import functions as fn
from ...graph.builder import Builder
from ...graph.domains import INT32, NATURAL, Type, fixed
from ...graph.ops import Contract, Reduce, Scatter, Status, Value
from ..tensors import Size, Tensor, elementwise, lift, promoted, to_float
from .registry import LOWERINGS, lowers


def apply(function: fn.Function, b: Builder, *operands: Any) -> Tensor:
    tensors = promoted(b, operands) if function.typed else [to_float(b, x) for x in operands]
    return elementwise(b, partial(b.map, function), *tensors)


def swapped(function: fn.Function, b: Builder, lhs: Any, rhs: Any) -> Tensor:
    return apply(function, b, rhs, lhs)


DIRECT = [fn.RELU, fn.SIGMOID, fn.TANH, fn.EXP, fn.EXPM1, fn.LOG, fn.LOG1P, fn.SQRT, fn.ABS, fn.NEG]
DIRECT += [fn.ERF, fn.SIN, fn.COS]
RENAMED = {"eq": fn.EQUAL, "ne": fn.UNEQUAL, "lt": fn.LESS, "le": fn.AT_MOST}
RENAMED |= {"maximum": fn.MAX, "minimum": fn.MIN, "sym_max": fn.MAX, "sym_min": fn.MIN}
RENAMED |= {"bitwise_and": fn.AND, "bitwise_or": fn.OR, "bitwise_xor": fn.XOR}
RENAMED |= {"sym_sqrt": fn.SQRT, "_sym_sqrt": fn.SQRT}
for name, function in ({each.name: each for each in DIRECT} | RENAMED).items():
    LOWERINGS[name] = partial(apply, function)
LOWERINGS.update(gt=partial(swapped, fn.LESS), ge=partial(swapped, fn.AT_MOST))


def fitted(b: Builder, x: Tensor, within: Type = INT32) -> Tensor:
    """An integer that falls outside gets a status."""
    return x if x.is_float else x.each_part(lambda part: b.check(part, within))


@lowers("add")
def add(b: Builder, lhs: Any, rhs: Any, alpha: float = 1) -> Any:
    if isinstance(lhs, Size) and isinstance(rhs, Size) and lhs.factor == rhs.factor:
        return Size(lhs.domains + rhs.domains, lhs.factor)
    for size, more in [(lhs, rhs), (rhs, lhs)] if alpha == 1 else []:
        if isinstance(size, Size) and size.factor == 1 and isinstance(more, int) and more >= 0:
            return Size((*size.domains, fixed(more))) if more else size
    return apply(fn.ADD, b, lhs, rhs if alpha == 1 else mul(b, rhs, alpha))


@lowers("sub")
def sub(b: Builder, lhs: Any, rhs: Any, alpha: float = 1) -> Tensor:
    return apply(fn.SUB, b, lhs, rhs if alpha == 1 else mul(b, rhs, alpha))


@lowers("mul")
def mul(b: Builder, lhs: Any, rhs: Any) -> Any:
    for size, factor in [(lhs, rhs), (rhs, lhs)]:
        if isinstance(size, Size) and isinstance(factor, int) and factor > 0:
            return Size(size.domains, size.factor * factor)
    return apply(fn.MUL, b, lhs, rhs)


@lowers("atan2")
def angle(b: Builder, y: Any, x: Any) -> Tensor:
    """PyTorch's sum of zeros is +0 whatever their signs, and that decides between 0 and pi."""
    if any(isinstance(part, Reduce | Scatter | Contract) for part in lift(b, x).parts):
        x = where(b, apply(fn.EQUAL, b, x, 0), 0.0, x)
    return apply(fn.ATAN2, b, y, x)


@lowers("where")
def where(b: Builder, condition: Any, chosen: Any, other: Any) -> Tensor:
    return elementwise(b, partial(b.map, fn.WHERE), condition, *promoted(b, [chosen, other]))


def whole_quotient(b: Builder, lhs: Value, rhs: Value) -> Value:
    """Towards zero. PyTorch refuses a divisor of 0, and so does this."""
    size = b.check(b.map(fn.ABS, rhs), Type(1, 1 << 31), Status.OUT_OF_DOMAIN)
    quotient = b.map(fn.QUOTIENT, lhs, size)
    return b.map(fn.WHERE, b.map(fn.LESS, rhs, 0), b.map(fn.NEG, quotient), quotient)


@lowers("fmod")
def fmod(b: Builder, lhs: Any, rhs: Any) -> Tensor:
    x, y = promoted(b, [lhs, rhs])
    if x.is_float:
        return apply(fn.FMOD, b, x, y)
    rest = sub(b, x, mul(b, elementwise(b, partial(whole_quotient, b), x, y), y))
    return fitted(b, rest)


def has_other_sign(b: Builder, rest: Tensor, divisor: Any) -> Tensor:
    signs = apply(fn.UNEQUAL, b, apply(fn.LESS, b, rest, 0), apply(fn.LESS, b, divisor, 0))
    return apply(fn.AND, b, truth(b, rest), signs)


@lowers("remainder mod")
def remainder(b: Builder, lhs: Any, rhs: Any) -> Tensor:
    rest = fmod(b, lhs, rhs)
    return where(b, has_other_sign(b, rest, rhs), add(b, rest, rhs), rest)


@lowers("div truediv")
def div(b: Builder, lhs: Any, rhs: Any, rounding_mode: str | None = None) -> Tensor:
    x, y = promoted(b, [lhs, rhs])
    if rounding_mode is None:
        return apply(fn.DIV, b, x, y)
    if rounding_mode == "trunc":
        if x.is_float:
            return trunc(b, div(b, x, y))
        return elementwise(b, partial(whole_quotient, b), x, y)
    rest = fmod(b, x, y)
    whole = apply(fn.ROUND, b, div(b, sub(b, x, rest), y)) if x.is_float else div(b, x, y, "trunc")
    floored = sub(b, whole, has_other_sign(b, rest, y))
    return where(b, truth(b, y), floored, div(b, x, y)) if x.is_float else floored


@lowers("floor_divide floordiv")
def floor_divide(b: Builder, lhs: Any, rhs: Any) -> Any:
    if isinstance(lhs, Size) and isinstance(rhs, int) and rhs > 0 and lhs.factor % rhs == 0:
        return Size(lhs.domains, lhs.factor // rhs)
    return div(b, lhs, rhs, "floor")


@lowers("round")
def rounded(b: Builder, x: Any, decimals: int = 0) -> Any:
    if not lift(b, x).is_float:
        return x
    return div(b, apply(fn.ROUND, b, mul(b, x, 10.0**decimals)), 10.0**decimals)


@lowers("floor")
def floor(b: Builder, x: Any) -> Tensor:
    near = rounded(b, x)
    return sub(b, near, apply(fn.LESS, b, x, near))


@lowers("ceil")
def ceil(b: Builder, x: Any) -> Tensor:
    near = rounded(b, x)
    return add(b, near, apply(fn.LESS, b, near, x))


@lowers("trunc")
def trunc(b: Builder, x: Any) -> Tensor:
    return where(b, apply(fn.LESS, b, x, 0), ceil(b, x), floor(b, x))


def to_integer(b: Builder, x: Any) -> Tensor:
    tensor = lift(b, x)
    if not tensor.is_float:
        return tensor
    return fitted(b, apply(fn.TRUNCATE, b, tensor), Type(INT32.low + 1, INT32.high))


@lowers("reciprocal")
def reciprocal(b: Builder, x: Any) -> Tensor:
    return div(b, 1, x)


@lowers("rsqrt")
def rsqrt(b: Builder, x: Any) -> Tensor:
    return div(b, 1, apply(fn.SQRT, b, x))


@lowers("pow")
def power(b: Builder, x: Any, exponent: Any) -> Any:
    base, raised = promoted(b, [x, exponent])
    if isinstance(exponent, torch.Tensor) and exponent.dim() == 0:
        exponent = exponent.item()
    if not isinstance(exponent, int | float):
        return apply(fn.POW, b, base, raised) if base.is_float else whole_power(b, base, raised)
    if abs(exponent) == 0.5:
        return apply(fn.SQRT, b, base) if exponent > 0 else rsqrt(b, base)
    if base.is_float and not (abs(exponent) <= 8 and exponent == int(exponent) != 0):
        return apply(fn.POW, b, base, exponent)
    if exponent < 0:
        return div(b, 1, power(b, base, -exponent))
    if exponent <= 1:
        return base if exponent else add(b, mul(b, base, 0), 1)
    half = exponent // 2
    return fitted(b, mul(b, power(b, base, half), power(b, base, exponent - half)))


def whole_power(b: Builder, base: Tensor, exponent: Tensor) -> Tensor:
    """By the five bits of the exponent, from the highest."""
    exponent, result = fitted(b, exponent, Type(0, 31)), lift(b, 1)
    for bit in reversed(range(5)):
        factor = where(b, truth(b, apply(fn.AND, b, exponent, 1 << bit)), base, 1)
        result = fitted(b, mul(b, fitted(b, mul(b, result, result)), factor))
    return result


for name, function in {"left": fn.SHIFT_LEFT, "right": fn.SHIFT_RIGHT}.items():

    @lowers(f"bitwise_{name}_shift __{name[0]}shift__")
    def shifted(b: Builder, x: Any, places: Any, function: fn.Function = function) -> Tensor:
        return apply(function, b, x, fitted(b, lift(b, places), Type(0, 31)))


for name, factor in {"log2": 1 / math.log(2), "log10": 1 / math.log(10)}.items():
    LOWERINGS[name] = lambda b, x, factor=factor: mul(b, apply(fn.LOG, b, x), factor)
LOWERINGS["exp2"] = lambda b, x: apply(fn.POW, b, 2, x)
LOWERINGS["tan"] = lambda b, x: div(b, apply(fn.SIN, b, x), apply(fn.COS, b, x))
LOWERINGS["atan"] = lambda b, x: apply(fn.ATAN2, b, x, 1)


def cosine_of(b: Builder, sine: Any) -> Tensor:
    return apply(fn.SQRT, b, mul(b, sub(b, 1, sine), add(b, sine, 1)))


LOWERINGS["asin"] = lambda b, x: apply(fn.ATAN2, b, x, cosine_of(b, x))
LOWERINGS["acos"] = lambda b, x: apply(fn.ATAN2, b, cosine_of(b, x), x)


@lowers("clamp")
def clamp(b: Builder, x: Any, min: Any = None, max: Any = None) -> Tensor:
    if isinstance(min, int | float) and min == 0:
        x = apply(fn.RELU, b, promoted(b, [x, min])[0])
    elif min is not None:
        x = apply(fn.MAX, b, x, min)
    return x if max is None else apply(fn.MIN, b, x, max)


@lowers("hardtanh")
def hardtanh(b: Builder, x: Any, low: float = -1, high: float = 1) -> Tensor:
    return clamp(b, x, low, high)


@lowers("leaky_relu _prelu_kernel")
def leaky_relu(b: Builder, x: Any, slope: Any = 0.01) -> Tensor:
    return where(b, apply(fn.AT_MOST if b.has_gradients else fn.LESS, b, x, 0), mul(b, x, slope), x)


@lowers("elu")
def elu(b: Builder, x: Any, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Tensor:
    curved = mul(b, apply(fn.EXPM1, b, mul(b, x, input_scale)), alpha)
    return mul(b, where(b, apply(fn.LESS, b, x, 0), curved, x), scale)


@lowers("silu")
def silu(b: Builder, x: Any) -> Tensor:
    return mul(b, x, apply(fn.SIGMOID, b, x))


@lowers("gelu")
def gelu(b: Builder, x: Any, approximate: str = "none") -> Tensor:
    if approximate == "none":
        return mul(b, mul(b, x, add(b, apply(fn.ERF, b, mul(b, x, 0.5**0.5)), 1)), 0.5)
    slope = 2 * math.sqrt(2 / math.pi)
    cubic = mul(b, x, add(b, mul(b, mul(b, x, x), 0.044715 * slope), slope))
    return mul(b, x, apply(fn.SIGMOID, b, cubic))


@lowers("softplus")
def softplus(b: Builder, x: Any, beta: float = 1, threshold: float = 20) -> Tensor:
    scaled = mul(b, x, beta)
    smooth = div(b, apply(fn.SOFTPLUS, b, scaled), beta)
    # Past the usual threshold, the two agree to the last bit.
    return smooth if threshold >= 20 else where(b, apply(fn.LESS, b, threshold, scaled), x, smooth)


@lowers("log_sigmoid")
def log_sigmoid(b: Builder, x: Any) -> Tensor:
    """PyTorch's own form has two kinks at 0, whose gradients would have to cancel."""
    return apply(fn.NEG, b, apply(fn.SOFTPLUS, b, apply(fn.NEG, b, x)))


@lowers("stop")
def stop(b: Builder, x: Tensor) -> Tensor:
    return x.each_part(b.stopped)


@lowers("sign sgn")
def sign(b: Builder, x: Any) -> Tensor:
    return sub(b, apply(fn.LESS, b, 0, x), apply(fn.LESS, b, x, 0))


@lowers("isnan")
def isnan(b: Builder, x: Any) -> Tensor:
    return apply(fn.UNEQUAL, b, x, x)


@lowers("isinf")
def isinf(b: Builder, x: Any) -> Tensor:
    return apply(fn.EQUAL, b, apply(fn.ABS, b, x), math.inf)


def truth(b: Builder, x: Any) -> Tensor:
    return apply(fn.UNEQUAL, b, x, 0)


@lowers("logical_not")
def negation(b: Builder, x: Any) -> Tensor:
    return apply(fn.EQUAL, b, x, 0)


@lowers("bitwise_not")
def complement(b: Builder, x: Any) -> Tensor:
    """Of integers. The importer sends bools to `logical_not`."""
    return sub(b, -1, x)


for function in [fn.AND, fn.OR, fn.XOR]:
    LOWERINGS[f"logical_{function.name}"] = lambda b, x, y, function=function: apply(
        function, b, truth(b, x), truth(b, y)
    )


def converted(b: Builder, x: Any, dtype: torch.dtype) -> Tensor:
    """As PyTorch converts to `dtype`, but that an integer past 32 bits gets a status."""
    if dtype.is_floating_point:
        if dtype != torch.float32:
            raise Unsupported(f"it computes in {dtype}", "Use float32, as with model.float()")
        return to_float(b, x)
    if dtype == torch.bool:
        return truth(b, x)
    whole, limits = to_integer(b, x), torch.iinfo(dtype)
    if limits.bits >= 32:
        return fitted(b, whole, INT32 if dtype.is_signed else NATURAL)
    if all(Type(limits.min, limits.max).holds(part.type) for part in whole.parts):
        return whole
    wrapped = apply(fn.AND, b, sub(b, whole, limits.min), limits.max - limits.min)
    return add(b, wrapped, limits.min)
