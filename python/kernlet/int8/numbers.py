"""The library's int8 arithmetic and its packed layers, as docs/int8.md defines them."""

import math
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

FORMAT, HEADER = 0x4B4C0001, 6
# An output's step may be this fine beside its inputs', with a margin under the library's limit.
FINEST = 1 / 4000


class Form(NamedTuple):
    """`q` stands for `scale * (q - zero_point)`."""

    scale: float
    zero_point: int

    @classmethod
    def covering(cls, low: float, high: float, least_scale: float = 0) -> "Form":
        low, high = min(low, 0), max(high, 0)
        scale = single(max((high - low) / 255, least_scale, 1e-12))
        return cls(scale, round(-low / scale) - 128)

    def quantize(self, x: Tensor) -> Tensor:
        steps = (x.float() * single(1 / self.scale)).nan_to_num(0).round()
        return (steps + self.zero_point).clamp(-128, 127).to(torch.int8)

    def steps(self, q: Tensor) -> Tensor:
        return q.long() - self.zero_point

    def dequantize(self, q: Tensor) -> Tensor:
        return self.steps(q).float() * self.scale

    def saturate(self, steps: Tensor) -> Tensor:
        return (steps + self.zero_point).clamp(-128, 127)


def single(number: float) -> float:
    return float(np.float32(number))


def ratio(number: float | Tensor) -> tuple[Tensor, Tensor]:
    """A multiplier of 14 bits, and its shift."""
    fraction, exponent = torch.as_tensor(number, dtype=torch.float32).frexp()
    size, shift = (fraction.double().abs() * (1 << 14) + 0.5).long(), 14 - exponent.long()
    is_zero = (shift > 62) | (fraction == 0)
    return torch.where(is_zero, 0, size * fraction.sign().long()), torch.where(is_zero, 62, shift)


def shifted(x: Tensor, shift: Tensor) -> Tensor:
    return ((x >> (shift - 1)) + 1) >> 1


def rescaled(x: Tensor, number: float | Tensor) -> Tensor:
    multiplier, shift = ratio(number)
    return shifted(x * multiplier, shift)


def pack(weights: Tensor, bias: Tensor, scales: Tensor, x: Form, out: Form, low: int) -> Tensor:
    """`weights` is (outputs, inputs), and like `bias` holds integers."""
    outputs, inputs = weights.shape
    multipliers, exponents = [], []
    for scale in scales.tolist():
        fraction, exponent = math.frexp(x.scale * scale / out.scale)
        multiplier = math.floor(fraction * (1 << 31) + 0.5)
        multiplier, exponent = (
            (1 << 30, exponent + 1) if multiplier >> 31 else (multiplier, exponent)
        )
        multipliers.append(multiplier * (exponent >= -31))
        exponents.append(exponent * (exponent >= -31))

    def words(array: Tensor, dtype: torch.dtype) -> Tensor:
        return F.pad(array, (0, -array.shape[-1] % 4)).to(dtype).flatten().view(torch.int32)

    arrays = [
        torch.tensor([FORMAT, inputs, outputs], dtype=torch.int32),
        torch.tensor([x.scale, out.scale]).float().view(torch.int32),
        words(torch.tensor([x.zero_point, out.zero_point, low, 127]), torch.int8),
        words(F.pad(weights, (0, 0, 0, -outputs % 4)), torch.int8),
        words(bias - x.zero_point * weights.sum(1), torch.int32),
        words(torch.tensor(multipliers), torch.int32),
        words(torch.tensor(exponents), torch.int8),
    ]
    return torch.cat(arrays)


def run_packed(x: Tensor, packed: Tensor) -> tuple[Tensor, Tensor]:
    """A layer's whole sums, and its results."""
    inputs, outputs = packed[1:3].tolist()
    stride, padded = inputs + -inputs % 4, outputs + -outputs % 4
    lengths = [stride * padded // 4, padded, padded, padded // 4]
    weights, bias, multipliers, exponents = packed[HEADER:].split(lengths)
    _, zero_point, low, high = packed[HEADER - 1 : HEADER].view(torch.int8).tolist()
    matrix = weights.view(torch.int8).view(padded, stride)[:outputs, :inputs]
    sums, exponents = (
        (x.double() @ matrix.double().T).long() + bias[:outputs],
        exponents.view(torch.int8)[:outputs].long(),
    )
    raised = torch.where(
        exponents >= 0, sums.clamp(-(1 << 15), (1 << 15) - 1) << exponents.clamp(min=0), sums
    )
    upper, right = (raised * multipliers[:outputs] + (1 << 30)) >> 31, (-exponents).clamp(min=0)
    rounded = upper.sign() * ((upper.abs() + ((1 << right) >> 1)) >> right)
    return sums, (rounded + zero_point).clamp(low, high)
