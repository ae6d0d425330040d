"""Gives each float value of a program its fixed-point form, as its users ask for it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from ..errors import CompileError
from ..graph import fixed_point as fx
from ..graph import functions as fn
from ..graph.builder import Builder, filling, identity, is_map, unspread
from ..graph.domains import INT16, ONE, Type
from ..graph.ops import (
    Columns,
    Concat,
    Constant,
    Contract,
    Gather,
    Input,
    Map,
    Pick,
    Reduce,
    Scatter,
    Value,
    Window,
)
from ..graph.program import Program
from ..graph.rewrite import constant_row, operands_of
from ..graph.scans import Carry, Final, Scan, Trace
from ..graph.strides import narrowed, numbered
from ..graph.windows import Patch
from ..loops.ir import Kind
from .curves import ERF, INFINITE, TANH, Curves, Floating
from .numbers import HEADROOM, MASK, WIDE, Fixed, Row, Span, is_whole, places
from .products import Precision, Product

# A function of a count with at most so many values is one table.
MOST_ENTRIES = 256
# Past so many terms, a sum's small weights need more than 16 bits.
MANY_TERMS = 256


class Quantiser(Curves):
    def __init__(
        self,
        b: Builder,
        program: Program,
        spans: Mapping[Value, Span],
        precisions: Mapping[Value, Precision],
        choices: Mapping[Any, Row] | None = None,
    ) -> None:
        super().__init__(b)
        self.program, self.spans, self.precisions = program, spans, precisions
        self.users: dict[Value, list[Value]] = defaultdict(list)
        # The uses of each layer. They get the same scales, so that it is stored once.
        self.twins: dict[Value, list[Contract]] = {}
        layers: dict[Any, list[Contract]] = defaultdict(list)
        for value in program.values():
            if isinstance(value, Contract):
                self.twins[value] = layers[
                    identity(value.weights), identity(value.bias), value.width
                ]
                self.twins[value].append(value)
            for each in set(value.operands):
                self.users[each].append(value)
        for value in program.results.values():
            self.users[value].append(value)
        # By the most bits that it was asked for in: 8, 16 or 32.
        self.forms: dict[tuple[Value, int], Any] = {}
        # Those that depend on the weights, by the place of their value. New weights keep them.
        self.choices = dict(choices or {})
        self.places = {value: at for at, value in enumerate(program.values())}
        self.exacts: dict[Value, Value] = {}
        self.leaves: dict[Value, set[Value]] = {}

    def run(self) -> Program:
        program, new = self.program, {}
        for value in [*program.checks, *program.results.values(), *program.definitions.values()]:
            if value in self.users or value in program.checks or value in program.values():
                new[value] = self.floats(value) if value.type.is_float else self.integers(value)
        return program.mapped(new)

    def decided(self, value: Value, what: Any, row: Row) -> Row:
        return (
            self.choices.setdefault((self.places.get(value), what), row)
            if value in self.places
            else row
        )

    # ---- The forms of a value

    def integers(self, value: Value) -> Value:
        """One that is an integer in the model too."""
        if value not in self.exacts:
            args = value.operands
            if not isinstance(value, Map) or not args[0].type.is_float:
                new = self.b.remake(value, {x: self.integers(x) for x in args})
            elif (
                isinstance(first := self.form(args[0]), Floating)
                and value.function is fn.EQUAL
                and filling(args[1]) == torch.inf
            ):
                new = self.b.map(fn.EQUAL, first.mantissa, INFINITE)
            elif value.function in (fn.BITS, fn.ORDER):
                new = self.positive(self.key(args[0])).q
            elif value.function is fn.TRUNCATE:
                new = self.b.map(fn.TRUNCATE, self.floats(args[0]))
            else:
                new = self.b.map(value.function, *(x.q for x in self.alike(*map(self.wide, args))))
            self.exacts[value] = new
        return self.exacts[value]

    def key(self, value: Value) -> Fixed:
        """What is sorted by. Distances between inputs keep all their digits, as near ties are
        common."""
        match value:
            case _ if is_input(value):
                return self.from_floats(value, self.spans[value], 28)
            case Gather():
                return replace(
                    x := self.key(value.x), q=self.b.gather(x.q, self.integers(value.index))
                )
            case Map(function=fn.SUB, args=(lhs, rhs)):
                return self.sum(self.key(lhs), self.times(y := self.key(rhs), 0 * y.step - 1))
            case Map(function=fn.MUL, args=(lhs, rhs)) if lhs is rhs:
                return self.square(self.uncentred(self.key(lhs)))
            case Reduce(reducer=fn.ADD):
                return self.reduced(value, self.key(value.x))
        return self.wide(value)

    def floats(self, value: Value) -> Value:
        if isinstance(value, Constant):
            return value
        x = self.wide(value)
        self.b.layer = value.layer
        if not is_whole(x.step.abs().log2()) and not x.is_constant:
            x = self.rescaled(
                x,
                2
                ** torch.maximum(
                    places(x.step.abs()) - 6 * x.is_narrow, places(x.most * x.step.abs() / WIDE)
                ),
            )
        if x.is_constant:
            return self.b.like(value, x.offset)
        x = self.positive(self.uncentred(x))
        return self.b.map(fx.UNFIX, x.q, self.row(x.q, exponents(x.step)))

    def form(self, value: Value, bits: int = 32) -> Fixed | Floating:
        is_gathered = any(isinstance(x, Gather | Patch) and x.x is value for x in self.users[value])
        if bits == 32 and is_gathered and value.rows is not ONE and not self.is_sensitive(value):
            bits = 16
        for known in (bits, *[16] * (bits == 32)):
            if (value, known) in self.forms and not (known < bits and self.is_sensitive(value)):
                return self.forms[value, known]
        layer, self.b.layer = self.b.layer, value.layer
        found = self.converted(value, bits)
        if (
            bits == 32
            and isinstance(found, Fixed)
            and is_map(value, fn.MUL, fn.DIV)
            and self.feeds_sums(value)
        ):
            found = self.tightened(found, self.spans[value].reach(found.offset))
        if bits < 32:
            found = self.settled(value, found)
            if bits == 8:
                found = self.narrow(found, self.spans[value].reach(found.offset))
            found = self.narrow(
                found, self.levelled(value, bits, self.spans[value].reach(found.offset)), bits
            )
        self.forms[value, bits], self.b.layer = found, layer
        return found

    def settled(self, value: Value, x: Fixed | Floating) -> Fixed:
        if isinstance(x, Fixed):
            return x
        one = self.exact(self.row(value, 1 << 15), 2.0**-15)
        return replace(self.scaled(one, x, self.spans[value].reach(one.offset)), stays_wide=True)

    def wide(self, value: Value) -> Fixed:
        return self.settled(value, self.form(value))

    def plain(self, value: Value) -> Fixed:
        """In 16 bits and without an offset, as a factor must be."""
        if (
            (value, 16) not in self.forms
            and isinstance(self.form(value), Fixed)
            and self.wide(value).offset.any()
        ):
            x = self.uncentred(self.wide(value))
        else:
            x = self.uncentred(self.settled(value, self.form(value, 16)))
        return self.narrow(x, self.spans[value].reach(x.offset))

    def is_sensitive(self, value: Value) -> bool:
        """Whether 16 bits would lose what a later step needs: a softmax's scores, or a hub's
        weights."""
        return isinstance(value, Scatter) or (value.width <= 2 and not isinstance(value, Contract))

    def feeds_sums(self, value: Value) -> bool:
        """Or products. Anything else narrows it by itself."""
        return any(
            isinstance(x, Scatter | Reduce | Columns) or is_map(x, fn.MUL, fn.WHERE)
            for x in self.users[value]
        )

    def converted(self, value: Value, bits: int) -> Fixed | Floating:
        if is_input(value):
            is_weight = bits == 32 and value.width <= 2 and value.rows.most > MANY_TERMS
            return self.from_floats(value, self.spans[value], 28 if is_weight else min(bits, 16))
        match value:
            case Constant():
                return self.constant(value)
            case Columns() | Gather() | Window() | Pick():
                return self.viewed(value, bits)
            case Patch():
                return self.patched(value, min(bits, 16))
            case Final() | Trace() | Carry():
                return self.scanned(value)
            case Concat():
                pieces = [self.settled(x, self.form(x, bits)) for x in value.pieces]
                step, offset, most = (
                    torch.cat([getattr(x, key) for x in pieces])
                    for key in ("step", "offset", "most")
                )
                q = self.b.concat([x.q for x in pieces])
                return Fixed(q, step, offset, most, any(x.stays_wide for x in pieces))
            case Contract():
                return self.multiplied(value, value, bits)
            case Map(function=fn.RELU, args=(Contract() as layer,)) if len(self.users[layer]) == 1:
                return self.multiplied(layer, value, bits)
            case _ if bits < 32 and self.is_sensitive(value):
                return self.form(value)
            case Reduce(reducer=fn.ADD | fn.MAX | fn.MIN):
                return self.reduced(value, self.wide(value.x))
            case Scatter(reducer=fn.ADD | fn.MAX | fn.MIN):
                return self.scattered(value)
            case Map() if found := self.tabulated(value) or self.mapped(value):
                return found
        in_floats = self.b.remake(
            value,
            {x: self.floats(x) if x.type.is_float else self.integers(x) for x in value.operands},
        )
        return self.from_floats(in_floats, self.spans[value], 16)

    def from_floats(self, source: Value, span: Span, bits: int) -> Fixed:
        centre = (span.low + span.high) / 2 if bits == 8 else span.centre
        reach = span.reach(centre)
        # Of a column that never varies, the examples tell only the size, or nothing.
        usual = reach[reach > 0].median() if reach.any() else 1.0
        reach = torch.where(reach > 0, reach, torch.where(centre != 0, centre.abs() / 16, usual))
        reach = self.levelled(source, bits, reach)
        step = 2 ** torch.maximum(
            places(HEADROOM[min(bits, 16)] * reach / 2 ** (bits - 1)), places(centre.abs() / 2**26)
        )
        steps, exponent = (centre / step).round(), self.row(source, exponents(step))
        if bits <= 16 and steps.abs().max() < 1 << 21:
            q = self.b.map(fx.FIX_SHORT[bits], source, exponent, self.row(source, steps))
        else:
            q = self.b.map(fx.FIX, source, exponent)
            q = self.b.map(fx.NARROW[bits], self.b.map(fn.SUB, q, self.row(q, steps)))
        return Fixed(q, step, steps * step, 0 * step + 2 ** (bits - 1), bits > 16)

    def viewed(self, value: Columns | Gather | Window | Pick, bits: int) -> Fixed | Floating:
        source = value.x
        is_stored = (
            not isinstance(value, Columns)
            and source.rows is not ONE
            and not self.is_sensitive(source)
        )
        x = self.form(source, min(bits, 16) if is_stored else bits)

        def view(q: Value) -> Value:
            return self.b.remake(
                value,
                {each: q if each is source else self.integers(each) for each in value.operands},
            )

        picked = numbered(value.width).long() if isinstance(value, Gather) else None
        if isinstance(value, Columns | Window):
            columns = value.positions.long().reshape(-1, value.width) % source.width
            picked = columns[0] if (columns == columns[0]).all() else None
        if picked is not None and isinstance(x, Floating):
            return Floating(view(x.mantissa), view(x.shift), x.step[picked])
        x = self.settled(source, x)
        if picked is None:
            x = self.uniform(x, numbered(1, source.width).long())
            x, picked = (
                replace(x, most=x.most.max().expand_as(x.most)),
                torch.zeros(value.width, dtype=torch.long),
            )
        return x.columns(view(x.q), picked)

    def patched(self, value: Patch, bits: int) -> Fixed:
        x, fill = self.settled(value.x, self.form(value.x, bits)), value.fill
        if fill is not None:
            x, top = self.positive(x), 1 << bits - 1
            if fill.isfinite().all() and ((fill - x.offset) / x.step).abs().max() > top:
                reach = self.spans[value.x].reach(0 * x.offset).clamp(min=float(fill.abs().max()))
                x = self.narrow(self.uncentred(x), reach, bits)
            fill = narrowed(((fill - x.offset) / x.step).round().clamp(-top, top - 1).long())
            own = x.q.type.union(Type(int(fill.min()), int(fill.max())))
            # The fill goes into the same buffer.
            if Kind.holding(own) is not Kind.holding(x.q.type):
                x = replace(x, q=self.b.make(Map, x.q.rows, x.q.width, fn.COPY, (x.q,), own))
            x = replace(x, most=torch.maximum(x.most, fill[0].abs()))
        q = self.b.make(Patch, value.rows, value.width, x.q, value.sweeps, fill)
        return x.columns(q, numbered(value.width).long() % value.x.width)

    def scanned(self, value: Carry | Final | Trace) -> Fixed:
        """A scan's state has the same steps before and after each of its own."""
        b, time = self.b, value.time if isinstance(value, Carry) else value.scan.time
        scan = next(x for x in self.users[time] if isinstance(x, Scan))
        every = zip(scan.carries, scan.nexts)
        reaches = [
            Span.over([self.spans[x] for x in each if x in self.spans]).reach(torch.zeros(1))
            for each in every
        ]
        starts = [self.standard(self.wide(x), reach) for x, reach in zip(scan.starts, reaches)]
        carries = [
            b.make(Carry, x.rows, x.width, time, at, INT16) for at, x in enumerate(scan.carries)
        ]
        if isinstance(value, Carry):
            return replace(starts[value.slot], q=carries[value.slot])
        nexts = [self.standard(self.wide(x), reach) for x, reach in zip(scan.nexts, reaches)]
        ends = (tuple(x.q for x in each) for each in (starts, nexts))
        new = b.make(Scan, ONE, 0, time, tuple(carries), *ends)
        if isinstance(value, Final):
            return replace(
                nexts[value.slot], q=b.make(Final, value.rows, value.width, new, value.slot)
            )
        x = dict(zip(scan.nexts, nexts)).get(value.x) or self.settled(
            value.x, self.form(value.x, 16)
        )
        q = b.make(Trace, value.rows, value.width, new, x.q)
        return x.columns(q, numbered(value.width).long() % value.x.width)

    # ---- Element by element

    def tabulated(self, value: Map) -> Fixed | None:
        """Such as the inverse root of a degree."""

        def leaves(x: Value) -> set[Value]:
            if x not in self.leaves:
                inner = (
                    {leaf for each in x.args for leaf in leaves(each)}
                    if isinstance(x, Map)
                    else {x}
                )
                self.leaves[x] = set() if filling(x) is not None else inner
            return self.leaves[x]

        def at(x: Value, numbers: torch.Tensor) -> torch.Tensor:
            if isinstance(x, Map):
                return x.function.evaluate(*(at(each, numbers) for each in x.args)).to(x.type.dtype)
            return x.data.flatten() if isinstance(x, Constant) else numbers.to(x.type.dtype)

        if (
            value.width > 1
            or len(leaves(value)) != 1
            or value.function in (fn.ADD, fn.SUB, fn.MAX, fn.TO_FLOAT)
        ):
            return None
        [leaf] = leaves(value)
        x = self.form(leaf) if leaf.type.is_float else self.exact(self.integers(leaf))
        if not isinstance(x, Fixed) or x.q.type.high - x.q.type.low >= MOST_ENTRIES:
            return None
        results = at(value, x.real(torch.arange(x.q.type.low, x.q.type.high + 1))).double()
        if not results.isfinite().all() or not results.any():
            return None
        step = float(2 ** places(results.abs().max() / (1 << 15)))
        entries = (results / step).round().clamp(INT16.low, INT16.high).long()
        lookup = fx.Table.of(
            f"{value.layer} {value.function.name}".strip(), tuple(entries.tolist())
        )
        return self.exact(self.b.map(lookup, self.b.map(fn.SUB, x.q, x.q.type.low)), step)

    def mapped(self, value: Map) -> Fixed | Floating | None:
        """None for a function that stays in floats."""
        args, span = value.args, self.spans[value]
        first, ones = args[0], torch.ones(value.width, dtype=torch.double)
        match value.function:
            case fn.TO_FLOAT:
                x = self.exact(self.integers(first))
                return self.shifted(x, places(x.most / WIDE).clamp(min=0))
            case fn.COPY:
                return self.form(first)
            case fn.ADD | fn.SUB:
                sign = ones if value.function is fn.ADD else -ones
                return self.added(self.wide(first), args[1], sign)
            case fn.NEG:
                return self.times(self.wide(first), -ones)
            case fn.MUL:
                return self.multiplied_elements(value, *args)
            case fn.DIV:
                return self.divided(value, *args)
            case fn.SQRT:
                x = self.rectified(self.wide(first))
                root = self.reciprocal(replace(x, q=self.b.map(fn.MAX, x.q, 1)), of_root=True)
                return self.scaled(x, root, span.reach(0 * ones))
            case fn.MAX | fn.MIN:
                return self.chosen(value.function, self.wide(first), self.wide(args[1]))
            case fn.WHERE:
                return self.selected(value)
            case fn.RELU:
                return self.rectified(self.wide(first))
            case fn.ABS:
                return self.absolute(self.wide(first))
            case fn.TANH | fn.ERF:
                return self.levelling(TANH if value.function is fn.TANH else ERF, self.wide(first))
            case fn.SIGMOID:
                return self.sigmoid(self.wide(first))
            case fn.SOFTPLUS:
                return self.softplus(self.wide(first))
            case fn.EXP | fn.EXPM1:
                x, high = self.wide(first), self.spans[first].high
                if self.is_for_negatives(value, first):
                    x, high = self.chosen(fn.MIN, x, self.constant(self.b.like(value, 0))), 0 * high
                powers = self.exponential(x, high)
                powers = replace(powers, stays_wide=value.rows.most > MANY_TERMS)
                return powers if value.function is fn.EXP else replace(powers, offset=-ones)
            case fn.LOG | fn.LOG1P:
                x = self.wide(first)
                return self.logarithm(
                    x if value.function is fn.LOG else replace(x, offset=x.offset + 1)
                )
        return None

    def added(self, x: Fixed, other: Value, sign: Row) -> Fixed:
        data = getattr(other, "data", None)
        if data is None or (data.abs() < MASK).all():
            return self.sum(x, self.times(self.wide(other), sign))
        # An additive mask.
        is_kept = self.b.constant((data.abs() < MASK).long(), other.rows, other.width)
        rest = self.sum(
            x,
            self.times(
                self.constant(self.b.like(other, torch.where(data.abs() < MASK, data, 0))), sign
            ),
        )
        extreme = self.b.like(other, float(data.flatten()[data.abs().argmax()] * sign[0]))
        return self.chosen(fn.WHERE, rest, self.constant(extreme), is_kept)

    def is_for_negatives(self, value: Value, x: Value) -> bool:
        """As in ELU, whose exponential of a positive number is never chosen."""
        while (
            len(self.users[value]) == 1
            and is_map(user := self.users[value][0], fn.MUL)
            and user is not value
        ):
            value = user
        [user, *others] = self.users[value]
        choice = operands_of(user, fn.WHERE) if not others else ()
        test = operands_of(choice[0], fn.LESS) if choice and choice[1] is value else ()
        return bool(test) and filling(test[1]) == 0 and test[0] in (x, *operands_of(x, fn.MUL)[:1])

    def selected(self, value: Map) -> Fixed | Floating:
        condition, forms = self.integers(value.args[0]), [self.form(x) for x in value.args[1:]]
        for at, x in enumerate(forms):
            if isinstance(x, Floating) and filling(value.args[2 - at]) == 0:
                choices = [x.mantissa, self.row(value, 0)][:: 1 - 2 * at]
                return replace(x, mantissa=self.b.map(fn.WHERE, condition, *choices))
        return self.chosen(fn.WHERE, self.wide(value.args[1]), self.wide(value.args[2]), condition)

    def multiplied_elements(self, value: Value, lhs: Value, rhs: Value) -> Fixed | Floating:
        if (row := constant_row(rhs)) is not None:
            x = self.form(lhs)
            return (
                replace(x, step=x.step * row)
                if isinstance(x, Floating) and row.all()
                else self.times(self.wide(lhs), row)
            )
        forms = [self.form(lhs), self.form(rhs)]
        if isinstance(forms[0], Floating) and isinstance(forms[1], Floating):
            product = self.shifted(self.product(*map(self.finite, forms)), 15 + 0 * forms[0].step)  # type: ignore[arg-type]
            return Floating(
                product.q, self.b.map(fn.ADD, forms[0].shift, forms[1].shift), product.step
            )
        for own, other in [(lhs, rhs), (rhs, lhs)]:
            if isinstance(factor := self.form(other), Floating):
                return self.scaled(
                    self.uncentred(self.wide(own)), factor, self.spans[value].reach(torch.zeros(1))
                )
        for own, other in [(lhs, rhs), (rhs, lhs)]:
            is_weight = unspread(own).width < unspread(other).width or own.width == 1
            if (
                self.wide(own).stays_wide or (is_weight and value.rows.most > MANY_TERMS)
            ) and own is not other:
                return self.product(self.uncentred(self.wide(own)), self.plain(other))
        return self.product(self.plain(lhs), self.plain(rhs))

    def divided(self, value: Value, lhs: Value, rhs: Value) -> Fixed | Floating:
        root = operands_of(rhs, fn.SQRT)
        factor = self.reciprocal(self.wide(root[0] if root else rhs), of_root=bool(root))
        if (row := constant_row(lhs)) is not None and row.all():
            return replace(factor, step=factor.step * row)
        return self.scaled(
            self.uncentred(self.wide(lhs)), factor, self.spans[value].reach(torch.zeros(1))
        )

    # ---- Sums

    def reduced(self, value: Reduce, x: Fixed) -> Fixed:
        groups = (
            numbered(value.width // value.inner, value.terms, value.inner)
            .transpose(1, 2)
            .flatten(0, 1)
            .long()
        )
        if value.reducer is not fn.ADD:
            x = self.uniform(x, groups)
            q = self.b.reduce(value.reducer, x.q, value.terms, value.inner)
            return Fixed(
                q,
                x.step[groups[:, 0]],
                x.offset[groups[:, 0]],
                x.most[groups].amax(1),
                x.stays_wide,
            )
        factors = operands_of(value.x, fn.MUL)
        if factors and x.most.max() > 1 << 16 and (row := constant_row(factors[1])) is not None:
            x = self.times(self.settled(factors[0], self.form(factors[0], 16)), row)
        sizes, steps = (x.most * x.step.abs())[groups], x.step.abs()[groups]
        finest = steps.amin(1)
        step = finest * 2 ** places(
            sizes.amax(1) * value.terms / finest / (WIDE - value.terms)
        ).clamp(min=0)
        if not is_whole((steps / finest.unsqueeze(1)).log2()):
            step = 2 ** places(sizes.amax(1) * value.terms / (WIDE - (value.terms << 16)))
        offset = x.offset[groups].sum(1)
        x = self.rescaled(
            x, torch.empty_like(x.step).index_put((groups,), step.unsqueeze(1)), is_summed=True
        )
        return Fixed(
            self.b.reduce(fn.ADD, x.q, value.terms, value.inner),
            step,
            offset,
            x.most[groups].sum(1),
        )

    def scattered(self, value: Scatter) -> Fixed:
        b, index, terms = self.b, self.integers(value.index), value.most_terms
        x = self.wide(value.x)
        if value.reducer is not fn.ADD:
            x, start = (
                self.alike(x, self.wide(value.start))
                if value.start
                else (self.positive(self.uncentred(x) if x.is_constant else x), None)
            )
            most = x.most if start is None else torch.maximum(x.most, start.most)
            return replace(
                x,
                q=b.scatter(value.reducer, x.q, index, value.rows, start.q if start else None),
                most=most,
            )
        # A sum of sums would keep no digits within its bound.
        x = (
            self.plain(value.x)
            if x.stays_wide and isinstance(getattr(value.x, "x", None), Scatter)
            else self.uncentred(x)
        )
        start = self.uncentred(self.wide(value.start)) if value.start else None
        total = x.most * terms + (start.most * (start.step / x.step).abs() if start else 0)
        right = places(total / (WIDE - 2 * terms - 2)).clamp(min=0)
        if start and not is_whole(start.step / x.step) and x.most.max() < 1 << 12:
            right = places(total / (WIDE / 256)).minimum(right)
        # Very many terms are added whole, in 64 bits.
        is_long = terms > 16 * MANY_TERMS
        x = x if is_long else self.shifted(x, right, rounds=terms > MANY_TERMS)
        first = self.rescaled(start, x.step) if start and not is_long else None
        most = x.most * terms + (first.most if first else 0)
        sums = Fixed(
            b.scatter(fn.ADD, x.q, index, value.rows, first.q if first else None),
            x.step,
            x.offset,
            most,
            True,
        )
        if is_long:
            sums = self.shifted(sums, right)
            return self.sum(sums, start) if start else sums
        return sums

    # ---- Products

    def multiplied(self, layer: Contract, result: Value, bits: int) -> Fixed:
        """`result` is the product, or its ReLU."""
        self.b.layer = layer.layer
        twins, rectifies = self.twins[layer], result is not layer
        precision, is_shared = self.precisions.get(twins[0], Precision.HALVES), len(twins) > 1
        own, seen = (
            Span.over([self.spans[x] for x in each]) for each in (twins, [x.x for x in twins])
        )
        is_byte = (
            bits == 8
            and not is_shared
            and precision > Precision.HALVES
            and all(map(self.takes_bytes, self.users[result]))
        )
        if not is_byte and bits != 16:
            return self.settled(result, self.form(result, 16))
        x = self.settled(layer.x, self.form(layer.x, 8 if self.takes_bytes(layer) else 16))
        users = self.users[result]
        feeds_products = not is_shared and all(isinstance(user, Contract) for user in users)
        product = Product(
            layer,
            seen,
            own,
            precision,
            rectifies,
            is_byte,
            is_shared,
            feeds_products,
            partial(self.levelled, result, bits),
            partial(lambda what, row: self.decided(result, (what, bits), row)),
        )
        return product.of(self, x)

    def levelled(self, value: Value, bits: int, reach: Row, needed: Row | None = None) -> Row:
        """A weight takes in the step of its input. If it has 8 bits, those of an input with fine
        steps would have few left, so each gets the range for the same effect."""
        layers = [
            x for x in self.users[value] if isinstance(x, Contract) and self.precisions.get(x)
        ]
        if not layers and (patches := [x for x in self.users[value] if isinstance(x, Patch)]):
            layers = [
                x
                for x in self.users[patches[0]]
                if isinstance(x, Contract) and self.precisions.get(x)
            ]
        if not layers or len(layers[0].weights) > 1 or layers[0].weights.shape[1] % len(reach):
            return reach
        if len(self.twins[layers[0]]) > 1:
            return reach
        weights = layers[0].weights[0].double().abs()
        strength = (weights / weights.square().mean(0).sqrt()).nan_to_num(0).amax(1).clamp(min=1e-9)
        strength = strength.view(-1, len(reach)).amax(0)
        needed = reach if needed is None or not needed.any() else needed
        effects = (needed * strength)[needed > 0]
        level = effects.max() if bits > 8 else effects.quantile(0.75)
        return self.decided(
            value, bits, (level / strength).clamp(needed, reach * (16 if bits > 8 else 4))
        )

    def takes_bytes(self, user: Value) -> bool:
        if isinstance(user, Columns | Window | Gather | Patch) and user not in self.users[user]:
            return all(map(self.takes_bytes, self.users[user]))
        return self.precisions.get(user) is Precision.BYTES and len(self.twins[user]) == 1


def is_input(value: Value) -> bool:
    """A view that repeats nothing is taken before the conversion, since its columns are the ones
    that have a range of their own."""
    if isinstance(value, Columns | Window):
        return is_input(value.x) and len(value.positions.unique()) == value.positions.numel()
    return isinstance(value, Input)


def exponents(step: Row) -> Row:
    found = -step.log2().round()
    if found.min() < -90 or found.max() > 120:
        raise CompileError(
            "the model has numbers that are too large or too small for integers; scale its inputs"
        )
    return found
