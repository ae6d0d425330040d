"""The code of the functions of integer models. None needs float arithmetic, and each gives the same
bits on every core."""

from functools import cache
from typing import TYPE_CHECKING

import torch

from ..graph import fixed_point as fx
from ..graph.domains import Type
from ..graph.functions import Function
from .elements import F32, I32, return_if, routine
from .ir import (
    HAS_FPU,
    HAS_LONG_PRODUCT,
    Buffer,
    Expr,
    Kind,
    Operator,
    Routine,
    Writer,
    literal,
    op,
    select,
    size,
)

if TYPE_CHECKING:
    from .lower import Lowering

U32 = Kind.U32


def clamped(x: Expr, low: int, high: int) -> Expr:
    return op(Operator.MIN, op(Operator.MAX, x, low), high)


@routine(F32, I32)
def to_fixed(w: Writer, x: Expr, places: Expr) -> Expr:
    bits = w.let("bits", op(Operator.BITS, x))
    shift = w.let("shift", clamped(156 - places - (bits >> 23 & 255), 1, 31))
    digits = w.let("digits", (bits & 0x7FFFFF | 0x800000) << 6)
    half = (literal(1, I32) << shift - 1) - 1 + (digits >> shift & 1)
    magnitude = w.let("magnitude", digits + half >> shift)
    return select(bits < 0, -magnitude, magnitude)


@routine(F32, I32)
def to_short(w: Writer, x: Expr, places: Expr) -> Expr:
    """As `to_fixed` below 2^22. The sum has no bits left for a fraction, and its lowest are the
    result."""
    rounder = w.let("rounder", (150 - places << 23) + (1 << 22))
    return_if(
        w, HAS_FPU, op(Operator.BITS, x + op(Operator.FROM_BITS, rounder)).to(U32) - rounder.to(U32)
    )
    return to_fixed(x, places).to(U32)


@routine(I32, I32)
def to_float(w: Writer, x: Expr, places: Expr) -> Expr:
    """Both ways round to the nearest, and halves to the even one."""
    return_if(w, HAS_FPU, x.to(F32) * op(Operator.FROM_BITS, 127 - places << 23))
    return_if(w, x.equals(0), 0)
    top = w.let("top", op(Operator.LOG2, op(Operator.ABS, x)))
    digits = w.let("digits", op(Operator.ABS, x).to(U32) << (30 - top).to(U32))
    rounded = (digits + 63 + (digits >> 7 & 1) >> 7).to(I32)
    return op(Operator.FROM_BITS, (top + 126 - places << 23) + rounded | x & -(1 << 31))


@routine(I32, I32)
def high_product(w: Writer, x: Expr, factor: Expr) -> Expr:
    return_if(w, HAS_LONG_PRODUCT, (x.to(Kind.I64) * (factor << 16).to(Kind.I64) >> 32).to(I32))
    return (x >> 16) * factor + ((x & 0xFFFF) * factor >> 16)


@routine(I32, I32)
def shifted(w: Writer, x: Expr, places: Expr) -> Expr:
    """What would outgrow 30 bits gets the 31st."""
    return_if(w, places >= 0, x >> op(Operator.MIN, places, 31))
    left = w.let("left", op(Operator.MIN, -places, 31))
    return select(op(Operator.ABS, x) > literal(1 << 30, I32) >> left, (1 << 30) + 1, x << left)


@cache
def lookup(table: fx.Table) -> Routine:
    kind = Kind.holding(Type(min(table.entries), max(table.entries)))
    entries = Buffer(
        f"{table.name} table", kind, len(table.entries), data=torch.tensor(table.entries)
    )
    fraction = table.fraction

    def body(w: Writer, x: Expr) -> Expr:
        last = ((entries.length - bool(fraction)) << fraction) - 1
        at = w.let(
            "at",
            op(Operator.MIN, op(Operator.ABS, x), last) if table.is_odd else clamped(x, 0, last),
        )
        if not fraction:
            return entries[at].to(I32)
        place = w.let("place", size(at >> fraction))
        first = w.let("first", entries[place].to(I32))
        rise = (entries[place + 1].to(I32) - first) * (at & (1 << fraction) - 1)
        found = w.let("found", first + (rise + (1 << fraction - 1) >> fraction))
        return select(x < 0, -found, found) if table.is_odd else found

    made = routine(I32)(body)
    made.name = f"{table.name} of"
    return made


def flag(w: "Lowering", bits: Expr) -> None:
    w.assign(w.overflow, w.overflow | bits)


def narrowed(w: "Lowering", wide: Expr, bits: int) -> Expr:
    """What has not fit is never used, but must not overflow a later step."""
    x = w.let("wide", wide)
    biased = x.to(U32) + (1 << bits - 1)
    if bits == 8:
        w.assign(w.byte_overflow, w.byte_overflow | biased)
        return x.to(Kind.I8)
    flag(w, biased >> bits - 16 if bits > 16 else biased)
    return (x << 32 - bits) >> 32 - bits if bits > 16 else x.to(Kind.I16)


def apply_fixed(w: "Lowering", function: Function, args: list[Expr]) -> Expr | None:
    """None for a function that float models have too."""
    ints = [x if x.kind is F32 else x.to(I32) for x in args]
    if isinstance(function, fx.Table):
        return lookup(function)(*ints)
    if function is fx.LOG2:
        return op(Operator.LOG2, *ints)
    for bits, fix in fx.FIX_SHORT.items():
        if function is fix:
            x = to_short(*ints[:2])
            return narrowed(w, x if ints[2] == literal(0, I32) else x - ints[2].to(U32), bits)
    if function is fx.SHIFT:
        result = w.let("shifted", shifted(*ints))
        with w.branch(result > 1 << 30, is_rare=True):
            flag(w, literal(1 << 16, U32))
        return op(Operator.MIN, result, 1 << 30)
    for bits, narrow in fx.NARROW.items():
        if function is narrow:
            return narrowed(w, ints[0], bits)
    routines = {fx.FIX: to_fixed, fx.UNFIX: to_float, fx.HIGH_PRODUCT: high_product}
    return routines[function](*ints) if function in routines else None
