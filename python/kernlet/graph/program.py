"""A whole model in the graph IR, and its one evaluator."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from .domains import Array, Domain, Given, Pairs, Selection
from .ops import Value
from .scans import Scan


@dataclass
class Program:
    inputs: list[Array]
    results: dict[Array, Value]
    # Values that may refuse an input, and are computed even if no result needs them.
    checks: list[Value] = field(default_factory=list)
    # The mask of each `Selection`, and the count of each `Counted`.
    definitions: dict[Domain, Value] = field(default_factory=dict)

    @property
    def given(self) -> list[Domain]:
        """The domains that the caller counts, with the nodes and then the edges first."""
        found = dict.fromkeys(x.rows for x in self.inputs if isinstance(x.rows, Given))
        return sorted(found, key=lambda rows: (rows.name != "nodes", rows.name != "edges"))

    def defining(self, rows: Domain) -> Iterator[Value]:
        if isinstance(rows, Pairs):
            yield from (*self.defining(rows.first), *self.defining(rows.second))
        elif rows in self.definitions:
            yield self.definitions[rows]

    def needs(self, value: Value) -> list[Value]:
        return [*value.operands, *(x for rows in value.domains() for x in self.defining(rows))]

    def values(self) -> list[Value]:
        """All that is needed, each after what it needs."""
        return in_order([*self.checks, *self.results.values()], self.needs)

    def uses(self) -> Counter[Value]:
        values = self.values()
        held = [*self.results.values(), *self.checks, *self.definitions.values()]
        return Counter([*held, *(x for user in values for x in set(user.operands))])

    def mapped(self, new: Mapping[Value, Value]) -> "Program":
        return replace(
            self,
            results={array: new[value] for array, value in self.results.items()},
            checks=[new[value] for value in self.checks],
            definitions={rows: new[x] for rows, x in self.definitions.items() if x in new},
        )

    def __str__(self) -> str:
        numbers = {value: f"%{at}" for at, value in enumerate(self.values())}

        def shown(item: object) -> str:
            if isinstance(item, tuple):
                return f"({', '.join(map(shown, item))})"
            if isinstance(item, torch.Tensor):
                return str(item.item() if item.numel() == 1 else list(item.shape))
            return numbers[item] if isinstance(item, Value) else str(getattr(item, "name", item))

        return "\n".join(
            f"{name} = {type(value).__name__}{shown(tuple(value.arguments()))}"
            for value, name in numbers.items()
        )


def in_order(roots: Iterable[Value], needs: Callable[[Value], Iterable[Value]]) -> list[Value]:
    order: dict[Value, None] = {}
    waiting = [(value, False) for value in roots][::-1]
    while waiting:
        value, is_ready = waiting.pop()
        if is_ready:
            order[value] = None
        elif value not in order:
            waiting += [(value, True), *[(x, False) for x in needs(value)][::-1]]
    return list(order)


class Evaluation:
    """Computes values in PyTorch as they are asked for. It serves folding, calibration and the
    check against the model."""

    def __init__(self, program: Program, inputs: Mapping[Array, torch.Tensor]) -> None:
        self.program, self.inputs = program, inputs
        self.known: dict[Value, torch.Tensor] = {}
        self.counts: dict[Domain, int] = {
            x.rows: len(inputs[x]) for x in inputs if isinstance(x.rows, Given)
        }

    @cached_property
    def values(self) -> list[Value]:
        return self.program.values()

    def __getitem__(self, value: Value) -> torch.Tensor:
        if value not in self.known and value.clock and value.clock not in self.known:
            self[next(x for x in self.values if isinstance(x, Scan) and x.time is value.clock)]
        if value not in self.known:
            self.known[value] = value.evaluate(self)
        return self.known[value]

    def definition(self, rows: Domain) -> torch.Tensor:
        return self[self.program.definitions[rows]]

    def count(self, rows: Domain) -> int:
        if rows.is_fixed:
            return rows.most
        if isinstance(rows, Pairs):
            return self.count(rows.first) * self.count(rows.second)
        if rows not in self.counts:
            defined = self.definition(rows)
            self.counts[rows] = int(defined.sum() if isinstance(rows, Selection) else defined)
        return self.counts[rows]

    def results(self) -> list[torch.Tensor]:
        """In their arrays' shapes and types."""
        for value in self.values:
            if not value.clock:
                self[value]
        return [
            self[value].reshape(self.shape_of(array)).to(array.dtype)
            for array, value in self.program.results.items()
        ]

    def shape_of(self, array: Array) -> list[int]:
        return [self.count(n) if isinstance(n, Domain) else n for n in array.shape]
