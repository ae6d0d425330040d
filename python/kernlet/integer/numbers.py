"""Arithmetic on fixed-point rows, with a step and an offset for each column.

A number has 16 bits where it is stored or multiplied, and up to 31 between. Each column's bound is
known, so nothing overflows unseen: a number only loses high bits through `narrow`, which sets the
model's flag if they were needed.
"""

from dataclasses import dataclass, replace

import torch

from ..graph import fixed_point as fx
from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import INT16, Type
from ..graph.ops import Constant, Map, Value
from ..graph.rewrite import operands_of

Row = torch.Tensor
WIDE = float(fx.WIDE.high)
# How far past the examples a 16-bit number can go, at the least; and a byte.
HEADROOM = {16: 6.0, 8: 1.75}
# A constant of this size is a mask, which only needs to lose to everything else.
MASK = 1e8


def places(ratio: Row) -> Row:
    """The bits by which it is over 1, rounded up."""
    return (ratio.clamp(min=1e-300).log2() - 1e-9).ceil()


def is_whole(x: Row) -> bool:
    return bool(((x - x.round()).abs() <= 1e-9 * x.abs()).all())


@dataclass
class Span:
    """What the examples show of each column."""

    low: Row
    high: Row
    mean: Row
    # Some of the rows themselves, of what goes into a product.
    rows: torch.Tensor | None = None

    def reach(self, offset: Row) -> Row:
        return torch.maximum(self.high - offset, offset - self.low).clamp(min=0)

    @staticmethod
    def over(spans: "list[Span]") -> "Span":
        low, high, mean = (
            torch.stack([getattr(x, end) for x in spans]) for end in ("low", "high", "mean")
        )
        rows = [x.rows for x in spans if x.rows is not None]
        return Span(low.amin(0), high.amax(0), mean.mean(0), torch.cat(rows) if rows else None)

    @property
    def centre(self) -> Row:
        """0, unless that lies far outside."""
        middle = (self.low + self.high) / 2
        return torch.where(middle.abs() > 2 * (self.high - self.low), middle, 0)


@dataclass(frozen=True)
class Fixed:
    """Stands for `q * step + offset`. A step may be negative."""

    q: Value
    step: Row
    offset: Row
    # Of the size of `q`, whatever the input.
    most: Row
    # Whether it may range further than 16 bits can follow, as a sum over a hub does.
    stays_wide: bool = False

    @property
    def is_narrow(self) -> bool:
        return INT16.holds(self.q.type)

    @property
    def is_constant(self) -> bool:
        """Whether it is its offset in every row."""
        return not self.most.any()

    def columns(self, q: Value, picked: torch.Tensor) -> "Fixed":
        return Fixed(q, self.step[picked], self.offset[picked], self.most[picked], self.stays_wide)

    def real(self, q: torch.Tensor) -> torch.Tensor:
        return q * self.step + self.offset


class Arithmetic:
    def __init__(self, b: Builder) -> None:
        self.b = b

    def row(self, like: Value, numbers: Row | float) -> Value:
        return self.b.constant(
            torch.as_tensor(numbers).long().reshape(1, -1), like.rows, like.width
        )

    def learnt(self, like: Value, numbers: Row) -> Value:
        """A row that follows from the weights."""
        self.b.learnt.add(row := self.row(like, numbers))
        return row

    def map(self, function: fn.Function, most: Row, x: Value, *others: Value | Row | int) -> Value:
        """The type rule has one range for all columns, and `most` may know better."""
        value = self.b.map(
            function,
            x,
            *(each if isinstance(each, Value) else self.row(x, each) for each in others),
        )
        bound, own = int(most.max()), value.type
        if isinstance(value, Map) and max(-own.low, own.high) > bound:
            known = Type(max(own.low, -bound), min(own.high, bound))
            return self.b.make(Map, value.rows, value.width, value.function, value.args, known)
        return value

    def exact(self, q: Value, step: float = 1) -> Fixed:
        ones = torch.ones(q.width, dtype=torch.double)
        return Fixed(q, ones * step, 0 * ones, ones * fn.size_of(q.type))

    def constant(self, value: Constant) -> Fixed:
        data, ones = (
            value.data.double().expand(-1, value.width),
            torch.ones(value.width, dtype=torch.double),
        )
        if len(data) == 1:
            return Fixed(self.row(value, 0), ones, data[0], 0 * ones)
        sizes = data.abs().nan_to_num(0, 0).amax(0)
        step = 2 ** places(torch.where(sizes > 0, sizes, 1) / INT16.high)
        q = (data / step).nan_to_num(0, 0, 0).round()
        return Fixed(
            self.b.constant(q.long(), value.rows, value.width), step, 0 * ones, q.abs().amax(0)
        )

    def shifted(self, x: Fixed, right: Row, rounds: bool = True) -> Fixed:
        """A negative count goes to the left."""
        left, right = (-right).clamp(0, 30), right.clamp(0, 62 if x.most.max() > 2 * WIDE else 31)
        if (raised := operands_of(x.q, fx.HIGH_PRODUCT)) and not left.any():
            # Its factor was shifted to the left first, and that can be left out instead.
            factor, by = operands_of(raised[0], fn.SHIFT_LEFT) or (None, None)
            if factor and isinstance(by, Constant) and (by.data >= right).all() and right.any():
                factor = self.map(fn.SHIFT_LEFT, 0 * right + WIDE, factor, by.data[0] - right)
                most = (x.most / 2**right).ceil()
                return replace(
                    x,
                    q=self.map(fx.HIGH_PRODUCT, most, factor, raised[1]),
                    step=x.step * 2**right,
                    most=most,
                )
        half, most = (2**right / 2).floor() * rounds, x.most * 2**left
        q = self.map(fn.SHIFT_LEFT, most, x.q, left)
        q = self.map(fn.ADD, most + half, q, half)
        most = ((most + (half if rounds else 2**right - 1)) / 2**right).floor()
        return replace(
            x,
            q=self.map(fn.SHIFT_RIGHT, most, q, right),
            step=x.step * 2 ** (right - left),
            most=most,
        )

    def rescaled(self, x: Fixed, step: Row, is_summed: bool = False) -> Fixed:
        """The result must stay within `WIDE`. Columns that are summed need only the greatest's
        digits."""
        ratio = x.step / step
        if x.is_constant:
            return replace(x, step=step)
        if (ratio > 0).all() and is_whole(ratio.log2()) and ratio.min() >= 2.0**-31:
            return self.shifted(x, -ratio.log2().round(), rounds=not is_summed)
        sizes = ratio.abs()
        if is_whole(ratio) or (sizes.max() if is_summed else sizes.min()) >= 1 << 12:
            most = x.most * sizes.round()
            return replace(
                x,
                q=self.map(fn.MUL, most, x.q, self.learnt(x.q, ratio.round())),
                step=step,
                most=most,
            )
        exponent = places(sizes / INT16.high)
        factor = (ratio / 2**exponent).round()
        own = Fixed(self.learnt(x.q, factor), 1 / factor, 0 * factor, factor.abs())
        product = self.product(replace(x, offset=0 * x.offset), own)
        right = (step / product.step).abs().log2().round()
        return replace(
            self.shifted(product, right), step=step, offset=x.offset, stays_wide=x.stays_wide
        )

    def positive(self, x: Fixed) -> Fixed:
        return self.rescaled(x, x.step.abs())

    def product(self, x: Fixed, y: Fixed) -> Fixed:
        """Neither has an offset, and `y` is narrow."""
        if (x.most * y.most).max() <= WIDE:
            most = x.most * y.most
            return Fixed(self.map(fn.MUL, most, x.q, y.q), x.step * y.step, x.offset, most)
        # One shift for all columns needs no table.
        sizes = (
            x.most.clamp(min=1) if 4 * x.most.min() < x.most.max() else 0 * x.most + x.most.max()
        )
        x = self.shifted(x, places(sizes / WIDE).clamp(max=0))
        most = (x.most * y.most / 65536).ceil()
        return Fixed(
            self.map(fx.HIGH_PRODUCT, most, x.q, y.q), x.step * y.step * 65536, x.offset, most
        )

    def moved(self, x: Fixed, offset: Row) -> Fixed:
        """With that offset. What was above it by any amount still is."""
        gap = x.offset - offset
        if not gap.any():
            return x
        if x.is_constant:
            step = torch.where(gap != 0, gap.abs(), 1)
            return Fixed(self.row(x.q, gap.sign()), step, offset, gap.sign().abs())
        x = self.positive(x)
        total = x.most + (gap / x.step).abs()
        room = places(total / (WIDE / 2))
        is_coarse = not is_whole(gap / x.step) and x.most.max() < 1 << 12
        x = self.shifted(
            x, (room + 8).clamp(max=0).maximum(room) if is_coarse else room.clamp(min=0)
        )
        steps = away_from_zero(gap / x.step)
        most = x.most + steps.abs()
        return replace(
            x, q=self.map(fn.ADD, most, x.q, self.learnt(x.q, steps)), offset=offset, most=most
        )

    def uncentred(self, x: Fixed) -> Fixed:
        return self.moved(x, 0 * x.offset)

    def common_step(self, x: Fixed, y: Fixed) -> Row:
        """The finer of the two, unless their sum would then outgrow its bits."""
        fine = torch.minimum(x.step.abs(), y.step.abs())
        total = x.most * x.step.abs() + y.most * y.step.abs()
        return fine * 2 ** places(total / fine / (WIDE - 4)).clamp(min=0)

    def sum(self, x: Fixed, y: Fixed) -> Fixed:
        if x.is_constant or y.is_constant:
            return replace(y if x.is_constant else x, offset=x.offset + y.offset)
        step = self.common_step(x, y)
        if (y.step < 0).all():
            x, y, function = self.rescaled(x, step), self.rescaled(y, -step), fn.SUB
        else:
            x, y, function = self.rescaled(x, step), self.rescaled(y, step), fn.ADD
        most = x.most + y.most
        return Fixed(
            self.map(function, most, x.q, y.q),
            step,
            x.offset + y.offset,
            most,
            x.stays_wide or y.stays_wide,
        )

    def times(self, x: Fixed, factor: Row) -> Fixed:
        """Only a factor of 0 takes any work."""
        if not factor.all():
            x = replace(x, q=self.b.map(fn.MUL, x.q, self.row(x.q, factor != 0)))
        return replace(
            x, step=x.step * torch.where(factor != 0, factor, 1), offset=x.offset * factor
        )

    def alike(self, x: Fixed, y: Fixed) -> tuple[Fixed, Fixed]:
        """With one positive step and one offset, so that their integers can be compared."""
        if x.is_constant and not y.is_constant:
            return self.alike(y, x)[::-1]
        if not y.is_constant:
            offset = torch.where((x.offset - y.offset).abs() <= x.most * x.step.abs(), x.offset, 0)
            x, y = self.moved(x, offset), self.moved(y, offset)
            step = self.common_step(x, y)
            return self.rescaled(x, step), self.rescaled(y, step)
        is_mask = ~(y.offset.abs() < MASK)
        if x.is_constant:
            x = replace(
                x,
                step=torch.where(is_mask | (x.offset == y.offset), 1, (y.offset - x.offset).abs()),
            )
        gap, x = torch.where(is_mask, 0, y.offset - x.offset), self.positive(x)
        room = places(torch.maximum(x.most * (1 + 7 * is_mask), (gap / x.step).abs()) / (WIDE / 2))
        is_coarse = not is_whole(gap / x.step) and x.most.max() < 1 << 12
        x = self.shifted(
            x, (room + 8).clamp(max=0).maximum(room) if is_coarse else room.clamp(min=0)
        )
        steps = torch.where(is_mask, y.offset.sign() * WIDE / 2, away_from_zero(gap / x.step))
        return x, Fixed(self.learnt(y.q, steps), x.step, x.offset, steps.abs())

    def chosen(self, function: fn.Function, x: Fixed, y: Fixed, *condition: Value) -> Fixed:
        """By a function that gives one of the two."""
        x, y = self.alike(x, y)
        q = self.b.map(function, *condition, x.q, y.q)
        most = torch.maximum(x.most, y.most).clamp(max=fn.size_of(q.type))
        return Fixed(q, x.step, x.offset, most, x.stays_wide or y.stays_wide)

    def uniform(self, x: Fixed, groups: torch.Tensor) -> Fixed:
        """The columns in each row of `groups` get one step and one offset."""

        def spread(each: Row) -> Row:
            return torch.empty_like(x.step).index_put((groups,), each.unsqueeze(1))

        offsets = x.offset[groups]
        x = self.moved(x, spread(torch.where((offsets == offsets[:, :1]).all(1), offsets[:, 0], 0)))
        if (x.step == spread(x.step.abs()[groups].amax(1))).all():
            return x
        x = self.shifted(x, places(x.most.max().clamp(min=1) / (1 << 14)).clamp(max=0) + 0 * x.most)
        return self.rescaled(x, spread(x.step.abs()[groups].amax(1)))

    def tightened(self, x: Fixed, reach: Row) -> Fixed:
        """Bounds multiply, and a loose one would cost the next step its low bits."""
        size = (reach / x.step.abs()).max().clamp(min=1 << 10)
        if x.most.max() <= 512 * size:
            return x
        bits = int(places(64 * size)) + 1
        return replace(x, q=self.b.map(fx.NARROW[bits], x.q), most=x.most.clamp(max=1 << bits - 1))

    def square(self, x: Fixed) -> Fixed:
        """With all the digits that 31 bits can keep, by halves."""
        x = self.shifted(x, places(x.most / (1 << 28)))
        high, low = self.b.map(fn.SHIFT_RIGHT, x.q, 14), self.b.map(fn.AND, x.q, (1 << 14) - 1)
        cross = self.b.map(fn.SHIFT_RIGHT, self.b.map(fn.MUL, high, low), 13)
        q = self.b.map(fn.ADD, self.b.map(fn.MUL, high, high), cross)
        return replace(self.exact(q), step=x.step.square() * 2**28)

    def clamped(self, x: Fixed, low: Row, high: Row) -> Fixed:
        """Its distance from its offset. The step must be positive."""
        low, high = (
            end.clamp(-WIDE, WIDE) for end in ((low / x.step).floor(), (high / x.step).ceil())
        )
        q = x.q if (low <= -x.most).all() else self.b.map(fn.MAX, x.q, self.row(x.q, low))
        q = q if (high >= x.most).all() else self.b.map(fn.MIN, q, self.row(q, high))
        return replace(x, q=q, most=x.most.minimum(torch.maximum(low.abs(), high.abs())))

    def standard(self, x: Fixed, reach: Row) -> Fixed:
        """In 16 bits, with steps that follow from `reach` alone."""
        reach = reach.clamp(min=float(reach.median() / 2 if reach.median() else reach.max()) or 1)
        step, x = 2 ** places(HEADROOM[16] * reach / INT16.high), self.uncentred(x)
        x = self.positive(x)
        # Within its bits, what is too large needs no clamp to be noticed.
        is_vast = (x.most * x.step / step).max() > WIDE / 4
        x = self.rescaled(self.clamped(x, -65536 * step, 65536 * step) if is_vast else x, step)
        q = x.q if x.is_narrow else self.b.map(fx.NARROW[16], x.q)
        return Fixed(q, step, x.offset, 0 * step - INT16.low)

    def narrow(self, x: Fixed, reach: Row, bits: int = 16) -> Fixed:
        """`reach` is how far the examples go from the offset."""
        top = (1 << bits - 1) - 1
        if Type(-top - 1, top).holds(x.q.type):
            return x
        sizes = reach / x.step.abs()
        # A column that the examples leave small may wake up.
        sizes = sizes.clamp(
            min=float(sizes.median() if sizes.median() > 0 else sizes.max())
            / (8 if bits == 16 else 2)
        )
        safe, usual = (
            places((x.most + 1) / (top + 0.5)).clamp(min=0),
            places(HEADROOM[bits] * sizes / top).clamp(min=0),
        )
        if (safe <= usual + (bits == 16)).all() or not sizes.any():
            return replace(self.shifted(x, safe), stays_wide=False)
        x = self.shifted(x, torch.minimum(safe, usual))
        return Fixed(self.b.map(fx.NARROW[bits], x.q), x.step, x.offset, x.most.clamp(max=top + 1))


def away_from_zero(steps: Row) -> Row:
    """Rounded, but an epsilon stays one step."""
    return torch.where(steps.abs() < 0.5, steps.sign(), steps.round())
