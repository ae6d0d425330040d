"""The operators. Each is a matrix with a row for each member of `rows`, and knows its own type and
how PyTorch evaluates it.

Only `Builder` makes them, so two that compute the same are one object.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from enum import Enum
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

import torch

from ..errors import Unsupported
from . import functions as fn
from .domains import FLOAT, INT32, ONE, Array, Domain, Selection, Type, index_into
from .strides import Axes, length_of, positions_of

if TYPE_CHECKING:
    from .program import Evaluation

if TYPE_CHECKING:
    from dataclasses import dataclass as operator
else:
    operator = dataclass(frozen=True, eq=False, repr=False)


class Status(Enum):
    """Why a model refuses an input. Each is one of the library's statuses."""

    INDEX_OUT_OF_RANGE = 18
    OUT_OF_DOMAIN = 24
    RANGE = 26


class Refusal(Exception):
    """What the evaluator raises where the generated code returns a status."""


class Layer(str):
    """The path of a module, with the stack of the call that made a value."""

    stack = ""


@operator
class Value:
    rows: Domain
    width: int

    # The path of the module that it comes from. The builder sets it.
    layer = ""

    @cached_property
    def type(self) -> Type:
        return self.typed()

    def typed(self) -> Type:
        return self.operands[0].type

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        raise NotImplementedError

    @cached_property
    def operands(self) -> "tuple[Value, ...]":
        return tuple(value for item in self.arguments() for value in values_in(item))

    @cached_property
    def clock(self) -> "Value | None":
        """The `Time` of the scan whose body it is in."""
        found = self.clocks()
        if len(found) > 1:
            raise Unsupported("it is in one recurrent loop within another")
        return found.pop() if found else None

    def clocks(self) -> "set[Value]":
        return {x.clock for x in self.operands if x.clock}

    def arguments(self) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self)]

    def arguments_with(self, change: "Callable[[Value], Value]") -> list[Any]:
        def changed(item: Any) -> Any:
            if isinstance(item, tuple):
                return tuple(map(changed, item))
            return change(item) if isinstance(item, Value) else item

        return [changed(item) for item in self.arguments()]

    def domains(self) -> list[Domain]:
        """Those whose counts it needs."""
        return [item for item in self.arguments() if isinstance(item, Domain)]


def values_in(item: Any) -> Iterator[Value]:
    for each in item if isinstance(item, tuple) else [item]:
        if isinstance(each, Value):
            yield each


@operator
class Input(Value):
    array: Array

    def typed(self) -> Type:
        return self.array.type

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        given = run.inputs[self.array] if self.array.initial is None else self.array.initial
        return given.reshape(run.count(self.rows), self.width).to(self.type.dtype)


@operator
class Constant(Value):
    # It has one row or all of them, and one column or all of them.
    data: torch.Tensor

    def typed(self) -> Type:
        if self.data.is_floating_point():
            return FLOAT
        return Type(int(self.data.min()), int(self.data.max()))

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return self.data.expand(run.count(self.rows), self.width)


@operator
class Count(Value):
    of: Domain

    def typed(self) -> Type:
        return Type(self.of.least, self.of.most)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return torch.tensor([[run.count(self.of)]])


@operator
class Coordinate(Value):
    """Each row's number, divided by the count of `step`, modulo that of `into`.

    That is a row's own number, its place in a selection's parent, either member of a pair, or 0.
    """

    into: Domain
    step: Domain

    @property
    def is_leading(self) -> bool:
        """Whether it needs no modulo, so that the rows of each result are neighbours."""
        if self.step is ONE:
            return self.into is self.rows or self.into.whole is self.rows.whole
        return not self.rows.is_fixed or self.rows.most <= self.into.most * self.step.most

    def typed(self) -> Type:
        return index_into(self.into)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        if isinstance(self.rows, Selection) and self.into is self.rows.parent:
            return run.definition(self.rows).flatten().nonzero()
        numbers = torch.arange(run.count(self.rows)).unsqueeze(1)
        return numbers // max(run.count(self.step), 1) % max(run.count(self.into), 1)


@operator
class Check(Value):
    """`x` with a narrower type. An input that makes it fall outside of that is refused."""

    x: Value
    within: Type
    status: Status

    def typed(self) -> Type:
        own, wanted = self.x.type, self.within
        low, high = (min(max(end, wanted.low), wanted.high) for end in (own.low, own.high))
        return Type(low, high, wanted.into)

    def domains(self) -> list[Domain]:
        return [self.rows, self.within.into or ONE]

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x, into = run[self.x], self.within.into
        high = run.count(into) - 1 if into else self.within.high
        if (outside := x[(x < self.within.low) | (x > high)]).numel():
            raise Refusal(f"{int(outside[0])} is not from {self.within.low} to {high}")
        return x


@operator
class Map(Value):
    function: fn.Function
    args: tuple[Value, ...]
    # Tighter than what follows from the operands' types, which have one range for all columns.
    known: Type | None = None

    def typed(self) -> Type:
        rule = self.function.typed
        return self.known or (rule(*(x.type for x in self.args)) if rule else FLOAT)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return self.function.evaluate(*(run[x] for x in self.args)).to(self.type.dtype)


@operator
class Columns(Value):
    """A strided view of each row of `x`."""

    x: Value
    axes: Axes
    offset: int

    @property
    def positions(self) -> torch.Tensor:
        return positions_of(self.axes, self.offset)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return run[self.x].index_select(1, self.positions)


@operator
class Window(Value):
    """A strided view of all the elements of `x`, whose rows are fixed. Its own may overlap."""

    x: Value
    row_axes: Axes
    axes: Axes
    offset: int

    @property
    def positions(self) -> torch.Tensor:
        whole = positions_of(self.row_axes + self.axes, self.offset)
        return whole.view(length_of(self.row_axes), self.width)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return run[self.x].flatten()[self.positions]


@operator
class Concat(Value):
    pieces: tuple[Value, ...]

    def typed(self) -> Type:
        total = self.pieces[0].type
        for piece in self.pieces:
            total = total.union(piece.type)
        return total

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return torch.cat([run[piece] for piece in self.pieces], 1)


@operator
class Pick(Value):
    """From each row of `x`, the columns that the same row of `columns` names."""

    x: Value
    columns: Value

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return run[self.x].gather(1, run[self.columns])


@operator
class Gather(Value):
    """The row of `x` that each element of `index` names."""

    x: Value
    index: Value

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return run[self.x].index_select(0, run[self.index].flatten())


def neutral(reducer: fn.Function, type: Type) -> float:
    """What a reduction of nothing gives. For integers, it is an end of their type."""
    if reducer in (fn.ADD, fn.MUL):
        return int(reducer is fn.MUL)
    low, high = (-inf, inf) if type.is_float else (type.low, type.high)
    return low if reducer is fn.MAX else high


def reduced_type(reducer: fn.Function, x: Type, terms: int) -> Type:
    if x.is_float or reducer is not fn.ADD:
        return x
    return Type(min(x.low * terms, 0), max(x.high * terms, 0))


REDUCERS = {fn.ADD: "sum", fn.MUL: "prod", fn.MAX: "amax", fn.MIN: "amin"}


@operator
class Scatter(Value):
    """Reduces into each row the rows of `x` whose `index` names it. With `ONE` row, it is a
    pool."""

    reducer: fn.Function
    x: Value
    index: Value
    start: Value | None

    @property
    def most_terms(self) -> int:
        index = self.index
        if isinstance(index, Constant):
            return int(index.data.expand(index.rows.most, 1).flatten().bincount().max())
        if (table := getattr(index, "table", None)) is not None:
            return int(table.bincount().max())
        if isinstance(index, Coordinate) and index.into is not ONE:
            return index.step.most if index.is_leading else index.rows.most // index.into.most
        return index.rows.most

    def typed(self) -> Type:
        total = reduced_type(self.reducer, self.x.type, self.most_terms)
        if self.start is None or total.is_float:
            return total
        return (fn.ADD.typed if self.reducer is fn.ADD else Type.union)(total, self.start.type)  # type: ignore[misc]

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x, index, how = run[self.x], run[self.index], REDUCERS[self.reducer]
        shape = (run.count(self.rows), self.width)
        if self.start is None:
            start = torch.full(shape, neutral(self.reducer, self.x.type), dtype=x.dtype)
        else:
            start = run[self.start]
        if self.reducer is not fn.ADD:
            return start.scatter_reduce(0, index.expand_as(x), x, how)
        if self.rows is ONE:
            return start + x.sum(0, keepdim=True)
        return start.index_add(0, index.flatten(), x)


@operator
class Reduce(Value):
    """Takes each row of `x` as (outer, `terms`, `inner`), and reduces the middle axis."""

    reducer: fn.Function
    x: Value
    terms: int
    inner: int

    def typed(self) -> Type:
        return reduced_type(self.reducer, self.x.type, self.terms)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x = run[self.x].reshape(-1, self.width // self.inner, self.terms, self.inner)
        return getattr(torch, REDUCERS[self.reducer])(x, 2).flatten(1)


@operator
class Contract(Value):
    """Takes each row of `x` as (folds, groups, inputs), and gives (folds, groups, outputs)."""

    x: Value
    # (groups, inputs, outputs), and (groups, outputs).
    weights: torch.Tensor
    bias: torch.Tensor
    # Whether `x` goes through a ReLU first, whose zeros are then skipped.
    rectifies: bool = False

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        x = run[self.x].relu() if self.rectifies else run[self.x]
        grouped = x.reshape(-1, *self.weights.shape[:2]).transpose(0, 1)
        sums = torch.baddbmm(self.bias.unsqueeze(1), grouped, self.weights)
        return sums.transpose(0, 1).reshape(len(x), self.width)


@operator
class Best(Value):
    """Of the rows of `keys` that `index` leads to each row, the places of the `width` least.

    `index` is a leading coordinate, and a place counts within `members`. Ties go to the first. No
    key is the greatest `int32_t`, and with too few members the last places hold nothing of use.
    """

    keys: Value
    index: Value
    members: Domain
    # Whether the member with the row's own number is left out.
    skips_own: bool

    def typed(self) -> Type:
        return index_into(self.members)

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        keys = run[self.keys].reshape(run.count(self.rows), run.count(self.members)).clone()
        if self.skips_own:
            keys.fill_diagonal_(INT32.high)
        order = keys.argsort(dim=1, stable=True)[:, : self.width]
        return torch.nn.functional.pad(order, (0, self.width - order.shape[1]))
