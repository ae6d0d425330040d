"""Loops, branches, stores and calls over scalar expressions. The renderers print only this."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cached_property
from math import gcd
from typing import TYPE_CHECKING, Any

import torch

from ..graph.domains import Array, Domain, Type
from ..graph.ops import Status

if TYPE_CHECKING:
    from ..learning.stored import Layout


class Kind(Enum):
    """A machine type: its name in C and in Rust, and how NumPy spells it."""

    F32 = "float", "f32", "f4"
    U8 = "uint8_t", "u8", "u1"
    I8 = "int8_t", "i8", "i1"
    U16 = "uint16_t", "u16", "u2"
    I16 = "int16_t", "i16", "i2"
    I32 = "int32_t", "i32", "i4"
    U32 = "uint32_t", "u32", "u4"
    I64 = "int64_t", "i64", "i8"
    SIZE = "size_t", "usize", "u4"
    BOOL = "int", "bool", "u1"

    def __init__(self, c: str, rust: str, numpy: str) -> None:
        self.c, self.rust, self.numpy, self.size = c, rust, numpy, int(numpy[1])

    @property
    def range(self) -> Type:
        bits, is_signed = 1 if self is Kind.BOOL else 8 * self.size, self.numpy[0] == "i"
        return Type(-is_signed << bits - 1, (1 << bits - is_signed) - 1)

    @classmethod
    def holding(cls, type: Type) -> "Kind":
        """The narrowest."""
        if type.is_float:
            return cls.F32
        order = [cls.U8, cls.I8, cls.I16, cls.U16, cls.I32, cls.U32, cls.I64]
        return next(kind for kind in order if kind.range.holds(type))


class Operator(Enum):
    """The value is how C and Rust both write it, where they agree."""

    ADD, SUB, MUL, DIV, REM = "+", "-", "*", "/", "%"
    AND, OR, XOR, SHL, SHR = "&", "|", "^", "<<", ">>"
    LT, LE, EQ, NE = "<", "<=", "==", "!="
    BOTH, EITHER = "&&", "||"
    NOT, NEG, SELECT, ABS, BITS, FROM_BITS, MIN, MAX, LOG2 = range(9)


COMPARISONS = (Operator.LT, Operator.LE, Operator.EQ, Operator.NE)


@dataclass(frozen=True, eq=False)
class Expr:
    kind: Kind

    def __add__(self, other: "Operand") -> "Expr":
        return Sum.of(self, other) if self.kind is Kind.SIZE else op(Operator.ADD, self, other)

    def __mul__(self, other: "Operand") -> "Expr":
        if self.kind is Kind.SIZE and isinstance(other, int):
            terms, constant = Sum.parts(self)
            return Sum.made({x: factor * other for x, factor in terms.items()}, constant * other)
        return op(Operator.MUL, self, other)

    def __sub__(self, other: "Operand") -> "Expr":
        return self + other * -1 if self.kind is Kind.SIZE else op(Operator.SUB, self, other)

    def __rsub__(self, other: float) -> "Expr":
        return literal(other, self.kind) - self

    def __truediv__(self, other: "Operand") -> "Expr":
        return op(Operator.DIV, self, other)

    def __neg__(self) -> "Expr":
        return op(Operator.NEG, self)

    def __and__(self, other: "Operand") -> "Expr":
        return op(Operator.BOTH if self.kind is Kind.BOOL else Operator.AND, self, other)

    def __or__(self, other: "Operand") -> "Expr":
        return op(Operator.EITHER if self.kind is Kind.BOOL else Operator.OR, self, other)

    def __invert__(self) -> "Expr":
        return op(Operator.NOT, self)

    def __lshift__(self, other: "Operand") -> "Expr":
        return op(Operator.SHL, self, other)

    def __rshift__(self, other: "Operand") -> "Expr":
        return op(Operator.SHR, self, other)

    def __lt__(self, other: "Operand") -> "Expr":
        return op(Operator.LT, self, other)

    def __le__(self, other: "Operand") -> "Expr":
        return op(Operator.LE, self, other)

    def __gt__(self, other: "Operand") -> "Expr":
        return op(Operator.LT, other, self)

    def __ge__(self, other: "Operand") -> "Expr":
        return op(Operator.LE, other, self)

    def equals(self, other: "Operand") -> "Expr":
        return op(Operator.EQ, self, other)

    def differs(self, other: "Operand") -> "Expr":
        return op(Operator.NE, self, other)

    def to(self, kind: Kind) -> "Expr":
        if kind is self.kind:
            return self
        if kind is Kind.BOOL:
            return self.differs(0)
        if isinstance(self, Literal) and (
            kind is Kind.F32 or kind.range.low <= self.value <= kind.range.high
        ):
            return literal(self.value, kind)
        return Cast(kind, self)


Operand = Expr | float


@dataclass(frozen=True)
class Literal(Expr):
    value: Any


@dataclass(frozen=True, eq=False)
class Var(Expr):
    name: str
    is_mutable: bool = False
    # For a loop's counter, the greatest value. It only helps to simplify indices.
    most: int | None = None
    # The domain whose count it is.
    counts: Domain | None = None


@dataclass(frozen=True)
class Feature(Expr):
    """Whether the core has something. Code that asks gives the same results either way."""

    name: str


HAS_FPU, HAS_LONG_PRODUCT = Feature(Kind.BOOL, "HAS_FPU"), Feature(Kind.BOOL, "HAS_LONG_PRODUCT")


@dataclass(frozen=True)
class Sum(Expr):
    """An index, as a constant and multiples of other expressions."""

    terms: tuple[tuple[Expr, int], ...]
    constant: int

    @staticmethod
    def parts(x: Operand) -> tuple[dict[Expr, int], int]:
        if isinstance(x, Sum):
            return dict(x.terms), x.constant
        if isinstance(x, Literal) or not isinstance(x, Expr):
            return {}, int(getattr(x, "value", x))  # type: ignore[arg-type]
        return {x: 1}, 0

    @staticmethod
    def made(terms: dict[Expr, int], constant: int) -> Expr:
        kept = tuple((x, factor) for x, factor in terms.items() if factor)
        if len(kept) == 1 and kept[0][1] == 1 and not constant:
            return kept[0][0]
        return Sum(Kind.SIZE, kept, constant) if kept else size(constant)

    @staticmethod
    def of(lhs: Operand, rhs: Operand) -> Expr:
        (terms, first), (more, second) = Sum.parts(lhs), Sum.parts(rhs)
        return Sum.made(terms | {x: terms.get(x, 0) + n for x, n in more.items()}, first + second)


@dataclass(frozen=True)
class Op(Expr):
    operator: Operator
    args: tuple[Expr, ...]


@dataclass(frozen=True)
class Cast(Expr):
    x: Expr


@dataclass(eq=False)
class Span:
    """Elements in memory."""

    name: str
    kind: Kind
    length: int

    def __getitem__(self, index: Expr | int) -> Expr:
        return Load(self.kind, self, size(index))


@dataclass(eq=False)
class Buffer(Span):
    """One of the caller's arrays, a constant, or else a part of the arena."""

    array: Array | None = None
    data: torch.Tensor | None = None
    is_written: bool = False
    # In bytes, from the start of the arena.
    offset: int = 0
    # Of a constant: the layer that it belongs to, and whether it holds indices rather than weights.
    layer: str = ""
    is_index: bool = False
    # Whether new weights may replace it.
    may_change: bool = False

    @property
    def is_in_arena(self) -> bool:
        return self.array is None and self.data is None


@dataclass(eq=False)
class Pointer(Span):
    """A part of a buffer, or without one a parameter of a routine."""

    buffer: "Buffer | Pointer | None" = None
    is_written: bool = False
    start: Expr = field(default_factory=lambda: size(0))


@dataclass(frozen=True)
class Load(Expr):
    span: Span
    index: Expr


@dataclass(frozen=True)
class Region:
    """An argument of a kernel, which may touch no other elements."""

    span: Span
    index: Expr
    length: int


@dataclass(eq=False)
class Routine:
    """A function in the loop IR."""

    name: str
    params: list[Var | Pointer]
    result: Kind | None = None
    body: "Block" = field(default_factory=list)
    # Its name in the library, which has it too. Portable code then takes the body, or else the
    # C library's function of that name.
    symbol: str | None = None
    # For Rust, the function of the library and its first const arguments.
    generics: tuple[Any, ...] = ()

    def __call__(self, *args: "Expr | Region") -> Expr:
        return Apply(self.result or Kind.BOOL, self, args)


@dataclass(frozen=True)
class Apply(Expr):
    routine: Routine
    args: tuple[Expr | Region, ...]


def literal(value: float, kind: Kind) -> Expr:
    return Literal(kind, float(value) if kind is Kind.F32 else int(value))


def size(x: Expr | int) -> Expr:
    return x.to(Kind.SIZE) if isinstance(x, Expr) else literal(x, Kind.SIZE)


def op(operator: Operator, *args: Operand) -> Expr:
    kind = next(x.kind for x in args if isinstance(x, Expr))
    operands = tuple(x if isinstance(x, Expr) else literal(x, kind) for x in args)
    kinds = {Operator.BITS: Kind.I32, Operator.FROM_BITS: Kind.F32}
    return Op(
        Kind.BOOL if operator in COMPARISONS else kinds.get(operator, kind), operator, operands
    )


def select(condition: Expr, chosen: Operand, other: Operand) -> Expr:
    both = op(Operator.SELECT, chosen, other)
    assert isinstance(both, Op)
    return Op(both.kind, Operator.SELECT, (condition.to(Kind.BOOL), *both.args))


def divided(index: Expr, by: int) -> tuple[Expr, Expr]:
    """The quotient and the remainder, without a division where the terms show them."""
    terms, constant = Sum.parts(index)
    rest = {x: factor for x, factor in terms.items() if factor % by}
    whole = Sum.made({x: n // by for x, n in terms.items() if x not in rest}, constant // by)
    reaches = [
        n * x.most for x, n in rest.items() if isinstance(x, Var) and x.most is not None and n > 0
    ]
    if len(reaches) == len(rest) and sum(reaches) + constant % by < by:
        return whole, Sum.made(rest, constant % by)
    # A common factor comes out of the remainder, which shows how it is aligned.
    if (unit := gcd(by, constant, *terms.values())) > 1:
        reduced = Sum.made({x: n // unit for x, n in terms.items()}, constant // unit)
        quotient, remainder = divided(reduced, by // unit)
        return quotient, remainder * unit
    return op(Operator.DIV, index, by), op(Operator.REM, index, by)


# ---- Statements


@dataclass
class Let:
    var: Var
    value: Expr


@dataclass
class Assign:
    var: Var
    value: Expr


@dataclass
class Declare:
    """From here on, the buffer owns its part of the arena."""

    buffer: Buffer


@dataclass
class Point:
    pointer: Pointer
    index: Expr


@dataclass
class Store:
    span: Span
    index: Expr
    value: Expr


@dataclass
class For:
    """Counts up, or follows a linked list: the next value is then `links[var]`."""

    var: Var
    start: Expr
    stop: Expr
    body: "Block"
    links: Buffer | None = None


@dataclass
class If:
    condition: Expr
    body: "Block"
    is_rare: bool = False


@dataclass
class Require:
    """Returns the status unless `low <= value < stop`. An end that is None is not tested."""

    value: Var
    low: int | None
    stop: Expr | None
    status: Status
    # The input that the value was read from, and where.
    source: Load | None = None


@dataclass
class Call:
    call: Expr


@dataclass
class Return:
    value: Expr


@dataclass
class Break:
    pass


@dataclass
class Mark:
    """The end of one of the model's steps."""

    number: int
    layers: str


@dataclass
class Comment:
    text: str


Statement = (
    Let
    | Assign
    | Declare
    | Point
    | Store
    | For
    | If
    | Require
    | Call
    | Return
    | Break
    | Mark
    | Comment
)
Block = list[Statement]


def children(node: Any) -> list[Any]:
    """The statements, expressions and spans that a node names. A routine's own are not among
    them."""
    if isinstance(node, list | tuple):
        return list(node)
    if isinstance(node, Pointer):
        return [node.buffer]
    if isinstance(node, Statement | Region | Sum | Op | Cast | Load | Apply):
        return [getattr(node, each.name) for each in fields(node)]
    return []


def walk(node: Any) -> Iterator[Any]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += children(node)[::-1]


class Writer:
    """Appends statements to the block that is open."""

    def __init__(self) -> None:
        self.block: Block = []

    def let(self, name: str, value: Expr, **options: Any) -> Expr:
        if not options and (
            isinstance(value, Literal) or (isinstance(value, Var) and not value.is_mutable)
        ):
            return value
        self.block.append(Let(var := Var(value.kind, name, **options), value))
        return var

    def variable(self, name: str, value: Expr) -> Var:
        self.block.append(Let(var := Var(value.kind, name, is_mutable=True), value))
        return var

    def assign(self, var: Var, value: Expr) -> None:
        self.block.append(Assign(var, value))

    def store(self, span: Span, index: Expr | int, value: Expr) -> None:
        self.block.append(Store(span, size(index), value.to(span.kind)))

    def scratch(self, name: str, kind: Kind, length: int) -> Buffer:
        self.block.append(Declare(buffer := Buffer(name, kind, length, is_written=True)))
        return buffer

    def point(self, buffer: "Buffer | Pointer", index: Expr, length: int, name: str) -> Pointer:
        pointer = Pointer(name, buffer.kind, length, buffer, buffer.is_written, index)
        self.block.append(Point(pointer, index))
        return pointer

    @contextmanager
    def within(self, block: Block) -> Iterator[None]:
        outer, self.block = self.block, block
        yield
        self.block = outer

    @contextmanager
    def loop(
        self,
        name: str,
        stop: Expr | int,
        start: Expr | int = 0,
        links: Buffer | None = None,
        most: int | None = None,
    ) -> Iterator[Var]:
        """It joins its block at its end, so that its body can still add to what comes before it."""
        var, body = Var(Kind.SIZE, name, most=stop - 1 if isinstance(stop, int) else most), Block()
        with self.within(body):
            yield var
        self.block.append(For(var, size(start), size(stop), body, links))

    @contextmanager
    def branch(self, condition: Expr, is_rare: bool = False) -> Iterator[None]:
        with self.within(body := Block()):
            yield
        self.block.append(If(condition.to(Kind.BOOL), body, is_rare))


@dataclass
class Code:
    """A whole model."""

    inputs: list[Buffer]
    outputs: list[Buffer]
    # The arrays that are not in its `io`: what it has learnt, and a step's rate and loss.
    others: list[Buffer]
    # Of the domains that the caller counts, and of those of the outputs.
    counts: dict[Domain, Expr]
    given: list[Domain]
    # All that it has a loop over.
    domains: list[Domain]
    # Computes the outputs' counts, which the checks on entry need.
    prologue: Block
    body: Block
    arena_bytes: int = 0
    # Of a model whose weights can be replaced: of all else.
    plan_hash: int | None = None
    # Of a model that learns: the code of one step, and the members of its `learned`.
    learning: "Code | None" = None
    layout: "Layout | None" = None

    @property
    def targets(self) -> list[Buffer]:
        own = {x.array for x in self.inputs}
        return [x for x in (self.learning or self).inputs if x.array not in own]

    @property
    def in_io(self) -> list[Buffer]:
        """The arrays of its struct, with one that is an input and an output among the first."""
        return [*dict.fromkeys([*self.inputs, *self.outputs]), *self.targets]

    @property
    def bodies(self) -> list[Block]:
        return [self.body, *(self.learning.bodies if self.learning else [])]

    @property
    def steps(self) -> list[str]:
        return [x.layers for x in self.body if isinstance(x, Mark)]

    def routines(self, has_library: bool) -> list[Routine]:
        """Each after those that it calls."""
        found: dict[Routine, None] = {}

        def visit(block: Block) -> None:
            for node in walk(block):
                if isinstance(node, Apply) and node.routine not in found:
                    visit([] if has_library and node.routine.symbol else node.routine.body)
                    found[node.routine] = None

        visit([x for body in self.bodies for x in body])
        return list(found)

    @cached_property
    def constants(self) -> list[Buffer]:
        blocks = [*self.bodies, *(routine.body for routine in self.routines(has_library=True))]
        return list(
            dict.fromkeys(x for x in walk(blocks) if isinstance(x, Buffer) and x.data is not None)
        )
