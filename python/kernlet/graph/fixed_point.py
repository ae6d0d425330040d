"""The functions and the product of integer models. `loops/fixed_point.py` has their code.

Some may meet a number that outgrows its bits. The generated code then sets a flag, and returns a
status before it writes an output.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from .domains import FLOAT, INT16, Type
from .functions import Function, at_corners
from .ops import Refusal, Value, operator

if TYPE_CHECKING:
    from .program import Evaluation

INT8 = Type(-128, 127)
# What a number between two steps keeps to, so that two can be added.
WIDE = Type(-(1 << 30), 1 << 30)


def within(x: torch.Tensor, type: Type) -> torch.Tensor:
    if x.numel() and (x.min() < type.low or x.max() > type.high):
        raise Refusal("a number outgrows its bits")
    return x


def narrowing(bits: int) -> Function:
    type = Type(-(1 << bits - 1), (1 << bits - 1) - 1)

    def typed(x: Type) -> Type:
        return Type(max(x.low, type.low), min(x.high, type.high))

    return Function(f"narrow{bits}", lambda x: within(x, type), typed, cost=2, saturates=True)


NARROW = {bits: narrowing(bits) for bits in (8, *range(16, 31))}


def fix(x: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    exact = x.double() * 2.0 ** places.double()
    return exact.nan_to_num(WIDE.high).clamp(WIDE.low, WIDE.high).round().long()


def fixing(bits: int) -> Function:
    type = Type(-(1 << bits - 1), (1 << bits - 1) - 1)

    def evaluate(x: torch.Tensor, places: torch.Tensor, centre: torch.Tensor) -> torch.Tensor:
        return within(fix(x, places) - centre, type)

    return Function("fixed", evaluate, lambda *_: type, cost=9, saturates=True)


def shift(x: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    return within((x << (-places).clamp(0, 31)) >> places.clamp(0, 31), WIDE)


# A float times 2 to the second operand, rounded. From 2^28 on, and for NaN, it only stays that
# large.
FIX = Function("fixed", fix, lambda *_: WIDE, cost=14)
# The same less a third operand, which is under 2^21, in 8 or 16 bits. An FPU does that in one sum.
FIX_SHORT = {bits: fixing(bits) for bits in (8, 16)}
UNFIX = Function(
    "float", lambda x, places: x.float() * 2.0 ** -places.float(), lambda *_: FLOAT, cost=5
)
# The product with a 16-bit factor, less its lowest 16 bits.
HIGH_PRODUCT = Function(
    "scaled", lambda x, y: x * y >> 16, at_corners(lambda x, y: x * y >> 16), cost=2
)
# The place of the highest bit of a positive number.
LOG2 = Function(
    "log2",
    lambda x: torch.frexp(x.double()).exponent - 1,
    at_corners(lambda x: max(x, 1).bit_length() - 1),
)
# To the right, or by a negative count to the left.
SHIFT = Function("shifted", shift, lambda *_: WIDE, cost=4, saturates=True)


@dataclass(frozen=True, eq=False)
class Table(Function):
    """Interpolates between its entries, which are 2^`fraction` apart. The operand stays within
    them."""

    entries: tuple[int, ...] = ()
    fraction: int = 0
    # Whether a negative operand gives minus the result for its size.
    is_odd: bool = False

    @classmethod
    def of(
        cls, name: str, entries: tuple[int, ...], fraction: int = 0, is_odd: bool = False
    ) -> "Table":
        data, most = torch.tensor([*entries, entries[-1]]), max(entries)

        def evaluate(x: torch.Tensor) -> torch.Tensor:
            size = (x.abs() if is_odd else x).clamp(
                0, ((len(entries) - bool(fraction)) << fraction) - 1
            )
            first, rest = data[size >> fraction], size & (1 << fraction) - 1
            found = first + (
                (data[(size >> fraction) + 1] - first) * rest + (1 << fraction >> 1) >> fraction
            )
            return torch.where(x < 0, -found, found) if is_odd else found

        type = Type(-most if is_odd else min(entries), most)
        return cls(
            name,
            evaluate,
            lambda _: type,
            17 if fraction else 4,
            False,
            False,
            entries,
            fraction,
            is_odd,
        )


@operator
class IntegerContract(Value):
    """As `Contract`. Each sum is shifted to the right, and goes through any ReLU."""

    x: Value
    weights: torch.Tensor
    bias: torch.Tensor
    shifts: torch.Tensor
    weight_bits: int
    result_bits: int
    # A byte then counts from -128.
    rectifies: bool

    saturates = True

    def typed(self) -> Type:
        return INT8 if self.result_bits == 8 else Type(0, INT16.high) if self.rectifies else INT16

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x = run[self.x]
        grouped = x.reshape(-1, *self.weights.shape[:2]).transpose(0, 1)
        sums = (grouped.double() @ self.weights.double()).long().transpose(
            0, 1
        ) + self.bias >> self.shifts
        if self.rectifies:
            sums = sums.relu() - 128 * (self.result_bits == 8)
        return within(sums.reshape(len(x), self.width), self.type)
