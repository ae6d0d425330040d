"""The gradient of a scan.

A second scan runs from the last step to the first. It computes each step again, from the state that
the first has traced, and carries the gradients of that state and of what all the steps share.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import torch

from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import FLOAT, ONE, fixed
from ..graph.ops import Count, Gather, Input, Map, Pick, Value
from ..graph.program import Evaluation, Program, in_order
from ..graph.scans import Carry, Final, Scan, Trace
from ..graph.strides import numbered
from .views import to_elements

if TYPE_CHECKING:
    from .backward import Backward


def through_scan(outer: "Backward", scan: Scan) -> None:
    b, steps = outer.b, scan.time.steps.most
    finals = [
        outer.of(b.make(Final, x.rows, x.width, scan, at)) for at, x in enumerate(scan.carries)
    ]
    traced = {x.x: gradient for x in outer.traces[scan] if (gradient := outer.of(x))}
    if not any(finals) and not traced:
        return
    time = b.time(steps)
    now = b.map(fn.SUB, steps - 1, time)
    body = [x for x in in_order([scan, *traced], needed_by_body(scan)) if x.clock is scan.time]
    new = {x: x for each in [scan, *body] for x in each.operands} | {x: x for x in traced}
    new[scan.time] = now
    for carry in scan.carries:
        history = b.make(Trace, carry.rows, steps * carry.width, scan, carry)
        new[carry] = b.make(
            Map, carry.rows, carry.width, fn.COPY, (at_step(b, history, now, steps),)
        )
    for value in (x for x in body if x is not scan.time and x not in scan.carries):
        new[value] = b.remake(value, new)

    state = {new[x]: outer.learns(x) for x in scan.carries}
    inner = type(outer)(b, outer.program, outer.learning | state)
    carries: list[Value] = []

    def carried(like: Value) -> Value:
        carries.append(b.make(Carry, like.rows, like.width, time, len(carries), FLOAT))
        return carries[-1]

    slots = [at for at, x in enumerate(scan.carries) if outer.learns(x)]
    for at in slots:
        arriving = carried(scan.carries[at])
        inner.add(new[scan.nexts[at]], lambda x=arriving: x)  # type: ignore[misc]
    for x, gradient in traced.items():
        inner.add(new[x], lambda x=gradient: at_step(b, x, now, steps))  # type: ignore[misc]

    def is_leaf(x: Value) -> bool:
        return not x.clock or x in state or is_read_by_step(b, x)

    roots = [new[x] for x in [*scan.nexts, *traced]]
    order = in_order(roots, lambda x: [] if is_leaf(x) else inner.sources(x))
    inner.go_through([x for x in order if not is_leaf(x)])
    arrived = {x: g for x in order if is_leaf(x) and (g := inner.of(x))}
    shared = [x for x in arrived if not x.clock]
    starts = [finals[at] or b.like(scan.carries[at], 0) for at in slots]
    nexts = [arrived.get(new[scan.carries[at]]) or b.like(scan.carries[at], 0) for at in slots]
    starts += [b.like(x, 0) for x in shared]
    nexts += [b.map(fn.ADD, carried(x), arrived[x]) for x in shared]
    back = b.make(Scan, ONE, 0, time, tuple(carries), tuple(starts), tuple(nexts))
    for at, x in enumerate([*(scan.starts[at] for at in slots), *shared]):
        outer.add(x, lambda x=x, at=at: b.make(Final, x.rows, x.width, back, at))  # type: ignore[misc]
    for x in (x for x in arrived if x.clock and x not in state):
        every = b.make(Trace, x.rows, steps * x.width, back, arrived[x])
        source, places = x.operands[0], torch.cat([*places_by_step(b, x, steps)])
        if isinstance(x, Pick):
            outer.pieces[source].append((every, places.int()))
        else:
            positions = places.unsqueeze(1) * x.width + numbered(x.width)
            outer.terms[source].append(to_elements(b, every, positions, source))


def needed_by_body(scan: Scan) -> Callable[[Value], tuple[Value, ...]]:
    return lambda x: x.operands if x is scan or x.clock else ()


def at_step(b: Builder, whole: Value, now: Value, steps: int) -> Value:
    """Of the steps that lie side by side in each row."""
    width = whole.width // steps
    if whole.rows is ONE:
        return b.gather(b.arrange(whole, numbered(steps, width)), b.index(now, fixed(steps)))
    columns = b.map(fn.ADD, b.map(fn.MUL, now, width), b.constant(numbered(width)))
    return b.pick(whole, b.repeat(columns, whole.rows))


def step_index(b: Builder, value: Value) -> Value | None:
    if isinstance(value, Pick) or (isinstance(value, Gather) and value.rows is ONE):
        index = value.operands[1]
        return index if index.rows is ONE else b.shared_row(index)
    return None


def is_read_by_step(b: Builder, value: Value) -> bool:
    """Whether it is the part of a sequence that each step takes. Its gradients are then traced,
    where adding each to that of the whole sequence would take the square of the length."""
    index = step_index(b, value)
    if not index or value.operands[0].clock:
        return False
    parts = in_order([index], lambda x: x.operands)
    is_known = not any(isinstance(x, Input | Carry | Count) for x in parts)
    return is_known and (isinstance(value, Pick) or value.operands[0].rows.is_fixed)


def places_by_step(b: Builder, value: Value, steps: int) -> Iterator[torch.Tensor]:
    index = step_index(b, value)
    assert index and index.clock
    for step in range(steps):
        run = Evaluation(Program([], {}), {})
        run.known[index.clock] = torch.tensor([[step]])
        yield run[index].flatten()
