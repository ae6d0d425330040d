"""The functions of single elements. `loops/elements.py` has the code for each."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from operator import add, mul, sub

import torch
import torch.nn.functional as F

from .domains import BOOL, FLOAT, INT32, Type


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    evaluate: Callable[..., torch.Tensor]
    # The result's type, from those of the operands. Without it, all are floats.
    typed: Callable[..., Type] | None = None
    # About so many cycles of a Cortex-M4F.
    cost: int = 1
    # Whether a change in an operand's last bit can change the result by a whole step.
    jumps: bool = False
    # Whether it sets an integer model's flag for a result that does not fit.
    saturates: bool = False


def at_corners(function: Callable[..., int]) -> Callable[..., Type]:
    """For a function whose extremes lie at those of its operands."""

    def typed(*types: Type) -> Type:
        if types[0].is_float:
            return FLOAT
        results = [function(*each) for each in product(*((x.low, x.high) for x in types))]
        return Type(min(results), max(results))

    return typed


def size_of(x: Type) -> int:
    return max(-x.low, x.high)


def bitwise(lhs: Type, rhs: Type) -> Type:
    span = 1 << max(max(~x.low, x.high).bit_length() for x in (lhs, rhs))
    return Type(-span if min(lhs.low, rhs.low) < 0 else 0, span - 1)


def masked(lhs: Type, rhs: Type) -> Type:
    highs = [x.high for x in (lhs, rhs) if x.low >= 0]
    return Type(0, min(highs)) if highs else bitwise(lhs, rhs)


def divided(lhs: Type, rhs: Type) -> Type:
    most = size_of(lhs) // max(rhs.low, 1)
    return Type(0 if min(lhs.low, rhs.low) >= 0 else -most, most)


def truncate(x: torch.Tensor) -> torch.Tensor:
    return torch.where(x.abs() < 2.0**31, x, float(INT32.low)).long()


def order(x: torch.Tensor) -> torch.Tensor:
    size = x.abs().contiguous().view(torch.int32).long()
    return torch.where(x < 0, -size, size.clamp(max=0x7F800001))


def compare(name: str, function: Callable[..., torch.Tensor]) -> Function:
    return Function(name, function, lambda *_: BOOL, cost=3)


ADD = Function("add", torch.add, at_corners(add))
SUB = Function("sub", torch.sub, at_corners(sub))
MUL = Function("mul", torch.mul, at_corners(mul))
NEG = Function("neg", torch.neg, at_corners(int.__neg__))
ABS = Function("abs", torch.abs, lambda x: FLOAT if x.is_float else Type(0, size_of(x)))
# NaN wins.
MAX = Function("max", torch.maximum, at_corners(max), cost=5)
MIN = Function("min", torch.minimum, at_corners(min), cost=5)
RELU = Function("relu", torch.relu, at_corners(lambda x: max(x, 0)), cost=4)
LESS, AT_MOST = compare("less", torch.lt), compare("at_most", torch.le)
EQUAL, UNEQUAL = compare("equal", torch.eq), compare("unequal", torch.ne)
WHERE = Function("where", lambda c, x, y: torch.where(c != 0, x, y), lambda _, x, y: x.union(y))
COPY = Function("copy", torch.clone, lambda x: x)
# No gradient passes it. It is gone before any loop is made.
STOP = Function("stop", torch.clone, lambda x: x)

DIV = Function("div", torch.div, cost=14)
SQRT = Function("sqrt", torch.sqrt, cost=20)
EXP = Function("exp", torch.exp, cost=45)
EXPM1 = Function("expm1", torch.expm1, cost=45)
LOG = Function("log", torch.log, cost=55)
LOG1P = Function("log1p", torch.log1p, cost=75)
SIGMOID = Function("sigmoid", torch.sigmoid, cost=45)
TANH = Function("tanh", torch.tanh, cost=45)
ERF = Function("erf", torch.erf, cost=50)
SOFTPLUS = Function("softplus", F.softplus, cost=120)
POW = Function("pow", torch.pow, cost=300)
SIN = Function("sin", torch.sin, cost=300)
COS = Function("cos", torch.cos, cost=300)
ATAN2 = Function("atan2", torch.atan2, cost=300)
FMOD = Function("fmod", torch.fmod, cost=100, jumps=True)
# To the nearest whole number, and halves to the even one.
ROUND = Function("round", torch.round, cost=8, jumps=True)

AND = Function("and", torch.bitwise_and, masked)
OR = Function("or", torch.bitwise_or, bitwise)
XOR = Function("xor", torch.bitwise_xor, bitwise)
# By from 0 to 31 places. To the right rounds down.
SHIFT_LEFT = Function("shift_left", torch.bitwise_left_shift, at_corners(int.__lshift__))
SHIFT_RIGHT = Function("shift_right", torch.bitwise_right_shift, at_corners(int.__rshift__))
# Towards zero, by a divisor that is not 0.
QUOTIENT = Function("quotient", lambda x, y: x.div(y, rounding_mode="trunc"), divided, cost=8)

TO_FLOAT = Function("float", torch.Tensor.float, lambda _: FLOAT, cost=2)
# Towards zero. NaN, and all that is too large, gives the least `int32_t`.
TRUNCATE = Function("truncate", truncate, lambda _: INT32, cost=6, jumps=True)
# An integer that rises with a float. Both zeros are 0, and NaN comes last.
ORDER = Function("order", order, lambda _: Type(-0x7F800000, 0x7F800001), cost=6)
BITS = Function("bits", lambda x: x.contiguous().view(torch.int32).long(), lambda _: INT32)
