"""Proves that the loops touch no memory but their own, for any input that passes their checks.

It runs the statements on ranges in place of numbers, at every size up to the limits, and shares
nothing with the planner. It shows that

- each access lies within its buffer, and within the caller's count of rows for an array;
- each buffer lies within the arena, and no other has been declared over it before its last use;
- no input is refused once an output has been written.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ..errors import CompileError
from ..graph.domains import Domain, Pairs
from . import ir
from .ir import Buffer, Code, Expr, Kind, Operator


class ProofError(CompileError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"kernlet has a fault, and made loops that it cannot prove safe: {cause}")


@dataclass(frozen=True)
class Range:
    low: int
    high: int
    # The domains whose counts it is below, and the one whose count it is.
    below: frozenset[Domain] = frozenset()
    counts: Domain | None = None

    @classmethod
    def of(cls, kind: Kind) -> "Range":
        return cls(kind.range.low, kind.range.high)

    def __or__(self, other: "Range") -> "Range":
        # Whatever is below a count shows that 0 is too.
        below = self.below & other.below if self.high and other.high else self.below | other.below
        return Range(min(self.low, other.low), max(self.high, other.high), below)

    def is_below(self, rows: Domain) -> bool:
        return self.low >= 0 and (rows in self.below or self.high < rows.least)


ARITHMETIC: dict[Operator, Callable[..., int]] = {
    Operator.ADD: int.__add__,
    Operator.SUB: int.__sub__,
    Operator.MUL: int.__mul__,
    Operator.NEG: int.__neg__,
    Operator.MIN: min,
    Operator.MAX: max,
}


class Prover:
    def __init__(self, code: Code) -> None:
        self.code, self.has_written, self.live = code, False, set[Buffer]()
        self.known: dict[Any, Range] = {
            code.counts[rows]: Range(rows.least, rows.most, counts=rows) for rows in code.given
        }
        self.loops: list[ir.For] = []
        # What the running outermost loop will have shown of whole inputs, once it ends.
        self.pending: dict[Buffer, Range] = {}

    def block(self, block: ir.Block) -> None:
        for statement in block:
            self.statement(statement)

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Let(var, value):
                self.known[var] = (
                    replace(self.range(value), counts=var.counts)
                    if var.counts
                    else self.range(value)
                )
            case ir.Assign(var, value):
                self.known[var] |= self.range(value)
            case ir.Declare(buffer):
                self.declare(buffer)
            case ir.Point(pointer, index):
                assert pointer.buffer
                self.access(pointer.buffer, index, pointer.length)
            case ir.Store(span, index, value):
                self.write(self.access(span, index), self.range(value))
            case ir.If(condition, body):
                self.range(condition)
                self.block(body)
            case ir.For():
                self.loop(statement)
            case ir.Require():
                self.require(statement)
            case ir.Call(call):
                self.range(call)

    def declare(self, buffer: Buffer) -> None:
        def end(x: Buffer) -> int:
            return x.offset + x.length * x.kind.size

        if (
            buffer.offset < 0
            or end(buffer) > self.code.arena_bytes
            or buffer.offset % buffer.kind.size
        ):
            raise ProofError(f"{buffer.name} is not an aligned part of the arena")
        self.live = {x for x in self.live if end(x) <= buffer.offset or end(buffer) <= x.offset} | {
            buffer
        }
        self.known.pop(buffer, None)

    def write(self, buffer: Buffer, value: Range) -> None:
        if not buffer.is_written:
            raise ProofError(f"{buffer.name} is written, and is a constant or an input")
        if buffer.is_in_arena:
            self.known[buffer] = self.known.get(buffer, value) | value
        self.has_written |= not buffer.is_in_arena

    def loop(self, loop: ir.For) -> None:
        start, stop = self.range(loop.start), self.range(loop.stop)
        below = frozenset([stop.counts] if stop.counts else [])
        self.loops.append(loop)
        # The second trip meets what the first has left. What still grows then may be anything.
        for trip in range(2):
            before = dict(self.known)
            self.known[loop.var] = Range(
                0 if loop.links else max(start.low, 0), max(stop.high - 1, 0), below
            )
            self.block(loop.body)
            if loop.links:
                self.access(loop.links, loop.var)
            grown = [
                x
                for x, old in before.items()
                if self.known.get(x, old) != old and x not in self.locals(loop)
            ]
            if trip and grown:
                self.known |= {x: Range.of(x.kind) for x in grown}
                self.loops.pop()
                return self.loop(loop)
            if not grown and not self.may_clobber(loop):
                break
        self.loops.pop()
        if not self.loops:
            self.known, self.pending = self.known | self.pending, {}

    def locals(self, loop: ir.For) -> set[Any]:
        if not hasattr(loop, "declared"):
            made = (x for x in ir.walk(loop) if isinstance(x, ir.Let | ir.For | ir.Declare))
            loop.declared = {x.buffer if isinstance(x, ir.Declare) else x.var for x in made}  # type: ignore[attr-defined]
        return loop.declared  # type: ignore[attr-defined]

    def may_clobber(self, loop: ir.For) -> bool:
        return self.has_written or any(isinstance(x, Buffer) for x in self.locals(loop))

    def require(self, check: ir.Require) -> None:
        if self.has_written:
            raise ProofError("an input may be refused after an output has been written")
        found = self.known[check.value]
        if check.low is not None:
            found = replace(found, low=max(found.low, check.low))
        if check.stop is not None:
            stop = self.range(check.stop)
            below = found.below | ({stop.counts} if stop.counts else set())
            found = Range(found.low, max(min(found.high, stop.high - 1), found.low), below)
        self.known[check.value] = found
        # A loop that checks each element of an input has shown it for all.
        array = getattr(check.source and check.source.span, "array", None)
        if check.source and array and array.width == 1 and len(self.loops) == 1:
            [loop] = self.loops
            is_whole = loop.start == ir.size(0) and loop.stop == self.code.counts[array.rows]
            if is_whole and check.source.index is loop.var and any(x is check for x in loop.body):
                self.pending[check.source.span] = found  # type: ignore[index]

    def access(self, span: ir.Span, index: Expr, length: int = 1) -> Buffer:
        buffer = span.buffer if isinstance(span, ir.Pointer) else span
        assert isinstance(buffer, Buffer)
        if buffer.is_in_arena and buffer not in self.live:
            raise ProofError(f"{buffer.name} is used after another buffer has taken its place")
        found, array = self.range(index), buffer.array
        is_within = found.low >= 0 and found.high + length <= span.length
        if array and span is buffer and not array.rows.is_fixed:
            terms, constant = ir.Sum.parts(index)
            rows = [
                x
                for x, n in terms.items()
                if n == array.width and self.range(x).is_below(array.rows)
            ]
            rest = self.range(index - rows[0] * array.width) if rows else found
            is_within = rest.low >= 0 and rest.high + length <= array.width * (
                1 if rows else array.rows.least
            )
        if not is_within:
            raise ProofError(
                f"{span.name} has {span.length} elements, and {length} are "
                f"used from {found.low} to {found.high}"
            )
        return buffer

    def range(self, x: Expr) -> Range:
        found = self.unwrapped(x)
        whole = Range.of(x.kind)
        is_exact = x.kind is not Kind.F32 and whole.low <= found.low and found.high <= whole.high
        return found if is_exact else whole

    def unwrapped(self, x: Expr) -> Range:
        match x:
            case ir.Literal(value=number) if x.kind is not Kind.F32:
                return Range(number, number)
            case ir.Var():
                return self.known[x]
            case ir.Sum(terms=terms, constant=constant):
                ends = [
                    sorted([n * each.low, n * each.high])
                    for each, n in ((self.range(t), n) for t, n in terms)
                ]
                return Range(
                    constant + sum(low for low, _ in ends), constant + sum(high for _, high in ends)
                )
            case ir.Cast(x=source):
                found = self.range(source)
                return Range.of(x.kind) if source.kind is Kind.F32 else found
            case ir.Load(span=span, index=index):
                buffer = self.access(span, index)
                if (
                    buffer.data is not None
                    and not buffer.may_change
                    and buffer.kind is not Kind.F32
                    and buffer not in self.known
                ):
                    self.known[buffer] = Range(int(buffer.data.min()), int(buffer.data.max()))
                return self.known.get(buffer) or Range.of(x.kind)
            case ir.Apply(routine=routine, args=args):
                for param, arg in zip(routine.params, args):
                    if isinstance(arg, ir.Region):
                        buffer = self.access(arg.span, arg.index, arg.length)
                        if isinstance(param, ir.Pointer) and param.is_written:
                            self.write(buffer, Range.of(buffer.kind))
                    else:
                        self.range(arg)
                if "depthwise" in routine.name:
                    self.taps_within(*args)
                if routine.symbol == "sort" and self.range(args[1]).high > args[0].length:  # type: ignore[arg-type,union-attr]
                    raise ProofError("a sort may have more entries than room")
            case ir.Op(operator=operator, args=args):
                ranges = [self.range(each) for each in args]
                if args[-1].kind is not Kind.F32 and (result := self.operation(operator, ranges)):
                    return result
        return Range.of(x.kind)

    def taps_within(self, x: Any, starts: Any, _weights: Any, y: Any, _shape: Any) -> None:
        if self.range(starts.span[0]).high + y.length > x.length:
            raise ProofError(f"a tap may lie outside of {x.span.name}")

    def operation(self, operator: Operator, args: list[Range]) -> Range | None:
        lhs, rhs = args[0], args[-1]
        if operator in ARITHMETIC:
            ends = [
                ARITHMETIC[operator](*each) for each in product(*((x.low, x.high) for x in args))
            ]  # type: ignore[operator]
            return Range(
                min(ends),
                max(ends),
                lhs.below | rhs.below if operator is Operator.MIN else frozenset(),
            )
        if operator is Operator.SELECT:
            either = args[1] | args[2]
            return replace(either, below=args[1].below & args[2].below)
        if operator is Operator.ABS:
            return Range(0, max(-lhs.low, lhs.high))
        if operator is Operator.SHR and rhs.low >= 0:
            ends = [
                n >> min(places, 64) for n in (lhs.low, lhs.high) for places in (rhs.low, rhs.high)
            ]
            return Range(min(ends), max(ends))
        if operator is Operator.AND and max(lhs.low, rhs.low) >= 0:
            return Range(0, min(x.high for x in args if x.low >= 0))
        if min(lhs.low, rhs.low) < 0:
            return None
        if operator in (Operator.OR, Operator.XOR):
            return Range(0, (1 << max(lhs.high, rhs.high).bit_length()) - 1)
        if operator is Operator.SHL:
            return Range(0, lhs.high << min(rhs.high, 64))
        # A row of pairs exists, so neither count is 0.
        whole = [
            x
            for x in lhs.below
            if isinstance(x, Pairs)
            and (x.second is rhs.counts or x.second.least == x.second.most == rhs.low == rhs.high)
        ]
        if operator is Operator.DIV and whole:
            return Range(0, whole[0].first.most - 1, frozenset([whole[0].first]))
        if operator is Operator.DIV:
            return Range(0, lhs.high // max(rhs.low, 1))
        if operator is Operator.REM and (whole or rhs.low > 0):
            return Range(
                0, min(lhs.high, rhs.high - 1), frozenset([rhs.counts] if rhs.counts else [])
            )
        return None


def prove(code: Code) -> None:
    Prover(code).block([*code.prologue, *code.body])
