"""The tree of loops that the scheduler makes, and the effects at its leaves."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch

from ..graph.domains import Array, Domain
from ..graph.ops import Best, Scatter, Value, operator
from ..graph.scans import Scan


@operator
class Effect(Value):
    """Something to do with each row of `x`. On its own, that is only to compute it."""

    x: Value


@operator
class Keep(Effect):
    """Stores it."""


@operator
class Link(Effect):
    """`x` is an index. This threads the row onto the list of the one that it names."""

    into: Domain


@operator
class Write(Effect):
    array: Array


@operator
class Each(Effect):
    """The loop that has the effect `x`."""

    index: Value


Looping = Each | Scatter | Best
# The indices of the enclosing loops, from the outermost.
Chain = tuple[Value, ...]


@dataclass(eq=False)
class Loop:
    chain: Chain
    # What it reduces into, or has an effect for.
    items: list[Looping]
    steps: "list[Step]" = field(default_factory=list)
    # For each of its values, what uses that. An inner loop stands for all that is in it.
    users: "dict[Value, list[Value | Loop]]" = field(default_factory=lambda: defaultdict(list))
    # The stored values that it computes. It loads the others.
    keeps: set[Value] = field(default_factory=set)
    feeds: "list[Feed]" = field(default_factory=list)
    # For the lowering: the map into whose formula each one goes.
    last_maps: dict[Value, Value] = field(default_factory=dict)

    @property
    def rows(self) -> Domain:
        return self.chain[-1].rows

    def loops(self) -> "Iterator[Loop]":
        yield self
        for step in [*(feed.loop for feed in self.feeds), *self.steps]:
            yield from () if isinstance(step, Value) else step.loops()

    def values(self) -> list[Value]:
        parts = (x for loop in self.loops() for x in [*loop.steps, *loop.items])
        return [x for x in parts if isinstance(x, Value)]


@dataclass(eq=False)
class Feed:
    """At the start of each trip of its host, the loop goes on until so many rows are made."""

    loop: Loop
    first: int
    rise: int
    every: int
    most: int

    def dues(self, trips: int) -> torch.Tensor:
        return (self.first + torch.arange(trips) // self.every * self.rise).clamp(max=self.most)


@dataclass(eq=False)
class Repeat:
    """The steps of the outermost loop that are the body of a scan."""

    scan: Scan
    steps: "list[Step]"

    def loops(self) -> Iterator[Loop]:
        yield Loop((), [], self.steps)
        yield from (x for step in self.steps if isinstance(step, Loop) for x in step.loops())

    def values(self) -> list[Value]:
        return [self.scan, *next(self.loops()).values()]


Step = Value | Loop | Repeat


def is_write(step: Value) -> bool:
    return isinstance(step, Write) or (isinstance(step, Each) and is_write(step.x))
