"""Steps that repeat, as a recurrent cell does.

The body of a scan is all that depends on its `Time`. It is ordinary values, so the rules that
simplify a program need not know of it. Only `Final` and `Trace` lead out of it.
"""

from collections import defaultdict
from typing import TYPE_CHECKING

import torch

from .domains import Domain, Type, index_into
from .ops import Value, operator

if TYPE_CHECKING:
    from .program import Evaluation


@operator
class Time(Value):
    """The number of the step."""

    steps: Domain
    # Tells scans of one length apart.
    number: int

    def clocks(self) -> set[Value]:
        return {self}

    def typed(self) -> Type:
        return index_into(self.steps)


@operator
class Carry(Value):
    """What the step before has left."""

    time: Time
    slot: int
    own_type: Type

    def typed(self) -> Type:
        return self.own_type


class Leaving(Value):
    def clocks(self) -> set[Value]:
        return set()


@operator
class Scan(Leaving):
    """Runs the steps. Afterwards, a value of the body evaluates to its rows of them all."""

    time: Time
    carries: tuple[Value, ...]
    starts: tuple[Value, ...]
    nexts: tuple[Value, ...]

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        body = [x for x in run.values if x.clock is self.time]
        state, history = [run[x] for x in self.starts], defaultdict(list)
        for step in range(self.time.steps.most):
            run.known |= {self.time: torch.tensor([[step]]), **dict(zip(self.carries, state))}
            for value in body:
                history[value].append(run[value])
            state = [run[x] for x in self.nexts]
            for value in body:
                del run.known[value]
        run.known |= {value: torch.cat(rows) for value, rows in history.items()}
        return torch.empty(1, 0)


@operator
class Trace(Leaving):
    """Each row of `x` at all the steps, side by side."""

    scan: Scan
    x: Value

    def typed(self) -> Type:
        return self.x.type

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return by_step(run, self.scan, self.x).transpose(0, 1).flatten(1)


@operator
class Final(Leaving):
    """What the last step leaves for a `Carry`."""

    scan: Scan
    slot: int

    def typed(self) -> Type:
        return self.scan.carries[self.slot].type

    def evaluate(self, run: "Evaluation") -> torch.Tensor:
        return by_step(run, self.scan, self.scan.nexts[self.slot])[-1]


def by_step(run: "Evaluation", scan: Scan, x: Value) -> torch.Tensor:
    run[scan]
    steps = scan.time.steps.most
    return run[x].unflatten(0, (steps, -1)) if x.clock else run[x].expand(steps, -1, -1)
