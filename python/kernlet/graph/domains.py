"""What a value has a row for, and the types of its elements."""

from dataclasses import dataclass, field
from functools import cache
from math import prod

import torch


@dataclass(frozen=True, eq=False)
class Domain:
    """A set of rows, whose count is from `least` to `most`."""

    name: str
    most: int
    least: int = 0

    @property
    def is_fixed(self) -> bool:
        return isinstance(self, Fixed)

    @property
    def whole(self) -> "Domain":
        """The domain that numbers its rows."""
        return self


class Fixed(Domain):
    """Its count is known when the model is compiled."""


class Given(Domain):
    """The caller counts it, as with nodes and edges."""


class Counted(Domain):
    """The program computes its count."""


@dataclass(frozen=True, eq=False)
class Selection(Domain):
    """The rows of `parent` for which a mask is true. They keep their numbers, so no list is
    made."""

    parent: Domain = field(kw_only=True)

    @property
    def whole(self) -> Domain:
        return self.parent.whole


@dataclass(frozen=True, eq=False)
class Pairs(Domain):
    """Each member of `first` with each of `second`, in row-major order."""

    first: Domain = field(kw_only=True)
    second: Domain = field(kw_only=True)


@cache
def fixed(count: int) -> Domain:
    return Fixed(str(count), count, count)


ONE = fixed(1)


@cache
def pairs(first: Domain, second: Domain) -> Domain:
    if first.is_fixed and second.is_fixed:
        return fixed(first.most * second.most)
    if ONE in (first, second):
        return first if second is ONE else second
    name, least = f"{first.name}_by_{second.name}", first.least * second.least
    return Pairs(name, first.most * second.most, least, first=first, second=second)


@dataclass(frozen=True)
class Type:
    """`FLOAT`, or the integers from `low` to `high`. A bool is 0 or 1."""

    low: int = 0
    high: int = 0
    # The domain of which it names a row.
    into: Domain | None = None
    is_float: bool = False

    @property
    def dtype(self) -> torch.dtype:
        """What the evaluator holds it in."""
        return torch.float32 if self.is_float else torch.int64

    def holds(self, other: "Type") -> bool:
        if self.into is not None and not self.into.is_fixed and self.into is not other.into:
            return other.low >= 0 and other.high < self.into.least
        return self.low <= other.low and other.high <= self.high

    def union(self, other: "Type") -> "Type":
        if self.is_float:
            return self
        into = self.into if self.into is other.into else None
        return Type(min(self.low, other.low), max(self.high, other.high), into)


FLOAT = Type(is_float=True)
BOOL = Type(0, 1)
INT16 = Type(-(1 << 15), (1 << 15) - 1)
INT32 = Type(-(1 << 31), (1 << 31) - 1)
UINT32 = Type(0, (1 << 32) - 1)
NATURAL = Type(0, INT32.high)


def index_into(rows: Domain) -> Type:
    return Type(0, max(rows.most - 1, 0), rows)


@dataclass(frozen=True, eq=False)
class Array:
    """An input or an output of the compiled model. An argument that it updates is both."""

    name: str
    type: Type
    rows: Domain
    width: int
    # In PyTorch, with a domain for the length of an axis that is not fixed.
    shape: tuple[int | Domain, ...]
    dtype: torch.dtype
    # For a list of edges' ends, which row it is of the argument `source`.
    end: int | None = None
    # The argument of `forward`, or the place among its results, as in "logits" or "[0].x".
    source: str = ""
    # Of one that is not in the model's `io`: what it holds while the model is checked.
    initial: torch.Tensor | None = None

    @property
    def row_length(self) -> int:
        """The elements of one step along its first axis, or all of a list of fixed length."""
        if not self.rows.is_fixed:
            return self.width
        return prod(self.shape[len(self.shape) > 1 :])  # type: ignore[arg-type,return-value]

    def may_be(self, other: "Array") -> bool:
        """Whether the caller may pass one buffer for both."""
        if self.initial is not None or other.initial is not None:
            return False
        if self.rows.is_fixed and other.rows.is_fixed:
            is_alike = self.rows.most * self.width == other.rows.most * other.width
        else:
            is_alike = (self.rows, self.width) == (other.rows, other.width)
        return is_alike and self.type == other.type
