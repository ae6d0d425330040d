"""The program between the model and the generated code: a graph of row-major matrices.

Nearly every operator is a kernel of `kernels.py`, and makes each row from the same row of its
arguments. The others are these:

    input, constant   an array of the caller's, or one in flash
    count             the number of rows in a domain, as a float
    slice, reshape    other views of the same memory
    concat            its arguments side by side
    accumulate        a pool that takes its rows a tile at a time
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import Any

import torch

DTYPES = {"f32": torch.float32, "u32": torch.int32, "i8": torch.int8, "i32": torch.int32}


class Kind(Enum):
    """The type of an element. The value is its name in Rust and in kernlet's C symbols."""

    FLOAT = "f32"
    INDEX = "u32"
    BYTE = "i8"
    SUM = "i32"

    @property
    def dtype(self) -> torch.dtype:
        return DTYPES[self.value]

    @property
    def size(self) -> int:
        return self.dtype.itemsize


@dataclass(frozen=True, eq=False)
class Domain:
    """What a matrix has a row for. Unless it is fixed, their count is known only on the device."""

    name: str
    most: int
    is_fixed: bool = False
    # The count is the least of `most` and one fewer than that domain's.
    fewer_than: "Domain | None" = None
    # The count is the product of theirs.
    factors: "tuple[Domain, ...]" = ()


@cache
def fixed(count: int) -> Domain:
    return Domain(str(count), count, is_fixed=True)


ONE = fixed(1)
# Integers are computed as floats, which hold them exactly below this.
EXACT_INTEGERS = fixed(1 << 24)


# The names of the two rows of `edge_index`, and what the generated code calls them.
ENDS = {"edge_index[0]": "src", "edge_index[1]": "dst"}


@dataclass(frozen=True, eq=False)
class Array:
    """An input or an output of the compiled model."""

    name: str
    kind: Kind
    rows: Domain
    width: int
    # In PyTorch. The length of an axis of rows that are not fixed is -1.
    shape: tuple[int, ...]
    dtype: torch.dtype

    @property
    def is_end(self) -> bool:
        """Whether it is a row of `edge_index`."""
        return self.name in ENDS

    def may_be(self, other: "Array") -> bool:
        """Whether the caller may pass one buffer for both."""
        return (self.kind, self.rows, self.width) == (other.kind, other.rows, other.width)


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """Only `Builder` makes these, so two that compute the same are one object."""

    op: str
    args: "tuple[Value | None, ...]"
    rows: Domain
    width: int
    kind: Kind
    attrs: dict[str, Any]
    layer: str

    @property
    def operands(self) -> "list[Value]":
        return [arg for arg in self.args if arg is not None]

    @property
    def data(self) -> torch.Tensor | None:
        """The elements of a constant."""
        return self.attrs.get("data")

    @property
    def form(self) -> Any:
        """The scale and zero point of a value in 8 bits, or None."""
        return self.attrs.get("form")

    @property
    def filling(self) -> float | None:
        """The one number that every element is, if that is known."""
        source = self.operands[0] if self.op == "copy" else self
        return float(source.data) if source.data is not None and source.data.numel() == 1 else None

    def is_a(self, op: str, /, **attrs: Any) -> bool:
        return self.op == op and all(self.attrs.get(key) == attrs[key] for key in attrs)


@dataclass
class Program:
    inputs: list[Array]
    outputs: list[Array]
    results: list[Value]
    # The "nodes" and the "edges", where the model has those.
    limits: dict[str, Domain]
    # Calls that may refuse the input. They run before anything is written to an output.
    checks: list[Value] = field(default_factory=list)
    # What finds the count of each selection of rows.
    selections: dict[Domain, Value] = field(default_factory=dict)

    @property
    def nodes(self) -> Domain | None:
        return self.limits.get("nodes")

    def values(self) -> list[Value]:
        """All that is needed, each after its arguments."""
        order: dict[Value, None] = {}
        waiting = [*self.checks, *self.results][::-1]
        while waiting:
            value = waiting[-1]
            if missing := [arg for arg in self._needs(value) if arg not in order]:
                waiting += missing[::-1]
            else:
                order[waiting.pop()] = None
        return list(order)

    def _needs(self, value: Value) -> Iterable[Value]:
        yield from value.operands
        for rows in (value.rows, value.attrs.get("of")):
            if (selection := self.selections.get(rows or ONE, value)) is not value:
                yield selection

    def uses(self) -> Counter[Value]:
        return Counter([*self.results, *(arg for user in self.values() for arg in user.operands)])

    def __str__(self) -> str:
        numbers = {value: number for number, value in enumerate(self.values())}
        return "\n".join(
            f"%{number} = {value.op}({', '.join(f'%{numbers[arg]}' for arg in value.operands)})"
            f" {value.rows.name} x {value.width} {value.kind.value}"
            f" {[item for item in value.attrs.values() if isinstance(item, str | int | float)]}"
            for value, number in numbers.items()
        )
