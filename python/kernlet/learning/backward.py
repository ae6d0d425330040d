"""The backward pass, as more values of the same graph.

It goes through the program from the loss, and only where a learned parameter lies further back.
Gathers and scatters are each other's gradients, so the pass is scheduled and fused like any model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

import torch

from ..errors import CompileError
from ..front.tracing import place_in
from ..graph import functions as fn
from ..graph.builder import Builder, filling
from ..graph.domains import FLOAT, ONE, fixed
from ..graph.learned import Outer, Product, is_learned
from ..graph.ops import (
    Columns,
    Concat,
    Constant,
    Contract,
    Count,
    Gather,
    Input,
    Map,
    Pick,
    Reduce,
    Scatter,
    Value,
    Window,
)
from ..graph.program import Evaluation, Program, in_order
from ..graph.rewrite import operands_of
from ..graph.scans import Carry, Final, Scan, Trace
from ..graph.strides import numbered
from ..graph.windows import Patch
from .slopes import through_map
from .views import Piece, to_columns, to_elements, total


class Backward:
    """The gradients so far: of the whole program, or of one step of a scan."""

    def __init__(self, b: Builder, program: Program, known: dict[Value, bool]) -> None:
        self.b, self.program, self.learning = b, program, known
        self.terms: dict[Value, list[Value]] = defaultdict(list)
        self.pieces: dict[Value, list[Piece]] = defaultdict(list)
        self.traces: dict[Value, list[Trace]] = defaultdict(list)

    def sources(self, value: Value) -> list[Value]:
        """What a gradient can flow to."""
        if isinstance(value, Scan):
            return [*value.starts, *value.nexts, *(x.x for x in self.traces[value])]
        if not value.type.is_float or operands_of(value, fn.STOP, fn.ROUND):
            return []
        return list(value.operands)

    def learns(self, value: Value) -> bool:
        if value not in self.learning:
            self.learning[value] = is_learned(value) or any(map(self.learns, self.sources(value)))
        return self.learning[value]

    def add(self, value: Value, gradient: Callable[[], Value]) -> None:
        if self.learns(value):
            self.terms[value].append(gradient())

    def of(self, value: Value) -> Value | None:
        """Its whole gradient, once all its users have been through."""
        if pieces := self.pieces.pop(value, None):
            self.terms[value].append(to_columns(self.b, pieces, value.width))
        terms = self.terms[value]
        return total(self.b, terms) if terms else None

    def run(self, loss: Value) -> dict[Input, Value]:
        values = self.program.values()
        for trace in (x for x in values if isinstance(x, Trace)):
            self.traces[trace.scan].append(trace)
        for scan in (x for x in values if isinstance(x, Scan)):
            # Its state learns if anything in it does, which is found without the state.
            before = dict(self.learning)
            state = dict.fromkeys(scan.carries, self.learns(scan))
            self.learning = before | {x: does and x.type.is_float for x, does in state.items()}
        self.add(loss, lambda: self.b.like(loss, 1))
        order = in_order([loss], self.sources)
        self.go_through([x for x in order if not x.clock])
        found = {x: self.of(x) for x in order if isinstance(x, Input)}
        return {x: gradient for x, gradient in found.items() if gradient}

    def go_through(self, values: list[Value]) -> None:
        for value in reversed(values):
            self.b.layer = value.layer
            if isinstance(value, Scan):
                self.through_scan(value)
            elif not isinstance(value, Input | Final | Trace) and (gradient := self.of(value)):
                self.through(value, gradient)

    def through(self, y: Value, g: Value) -> None:
        b = self.b
        match y:
            case Map():
                for at, x in enumerate(y.args):
                    self.add(x, lambda at=at: through_map(b, y, g, at))  # type: ignore[misc]
            case Columns():
                self.pieces[y.x].append((g, y.positions))
            case Concat():
                for at, piece in enumerate(y.pieces):
                    start = sum(x.width for x in y.pieces[:at])
                    self.add(piece, lambda x=piece, start=start: b.slice(g, start, x.width))  # type: ignore[misc]
            case Window():
                self.add(y.x, lambda: to_elements(b, g, y.positions, y.x))
            case Patch():
                positions = y.sources.unsqueeze(2) * y.x.width + numbered(y.x.width)
                self.add(y.x, lambda: to_elements(b, g, positions, y.x))
            case Pick():
                self.through_pick(y, g)
            case Gather() if y.rows is ONE:
                is_taken = b.map(
                    fn.EQUAL, b.coordinate(y.x.rows, y.x.rows), b.repeat(y.index, y.x.rows)
                )
                self.add(y.x, lambda: b.map(fn.WHERE, is_taken, b.repeat(g, y.x.rows), 0))
            case Gather():
                self.add(y.x, lambda: b.scatter(fn.ADD, g, y.index, y.x.rows))
            case Scatter() | Reduce():
                self.through_reduction(y, g)
            case Contract():
                self.add(y.x, lambda: b.contract(g, y.weights.transpose(1, 2)))
            case Product():
                self.through_product(y, g)
            case _:
                raise no_gradient(y, type(y).__name__)

    def through_pick(self, y: Pick, g: Value) -> None:
        b, shared = self.b, self.b.shared_row(y.x)
        if isinstance(y.columns, Constant) and len(y.columns.data) == 1:
            self.pieces[y.x].append((g, y.columns.data.expand(1, y.width)[0].int()))
        elif isinstance(y.columns, Constant) and shared:
            positions = y.columns.data.expand(-1, y.width)
            self.add(shared, lambda: to_elements(b, g, positions, shared))
        else:
            # Every column of the source asks each of the result whether it came from there.
            tiled = numbered(y.width).repeat(y.x.width)
            places = b.spread(b.constant(numbered(y.x.width), y.rows), len(tiled))
            hits = b.map(fn.EQUAL, b.take(y.columns, tiled), places)
            terms = b.map(fn.WHERE, hits, b.take(g, tiled), 0)
            self.add(y.x, lambda: b.reduce(fn.ADD, terms, y.width))

    def through_reduction(self, y: Scatter | Reduce, g: Value) -> None:
        b, start = self.b, getattr(y, "start", None)

        def to_terms(x: Value) -> Value:
            if isinstance(y, Scatter):
                return b.gather(x, y.index)
            columns = numbered(y.width // y.inner, 1, y.inner).expand(-1, y.terms, -1)
            return b.take(x, columns.flatten())

        if y.reducer is fn.MUL:
            raise no_gradient(y, "a product of many factors")
        if y.reducer is fn.ADD:
            self.add(y.x, lambda: to_terms(g))
            self.add(start, lambda: g) if start else None
            return
        # The terms that tie for an extreme share its gradient.
        hits = b.map(fn.EQUAL, y.x, to_terms(y))
        stays = start and b.map(fn.EQUAL, start, y)
        if isinstance(y, Scatter):
            ties = b.scatter(fn.ADD, hits, y.index, y.rows, stays)
        else:
            ties = b.reduce(fn.ADD, hits, y.terms, y.inner)
        share = b.map(fn.DIV, g, b.map(fn.TO_FLOAT, b.map(fn.MAX, ties, 1)))
        self.add(y.x, lambda: b.map(fn.WHERE, hits, to_terms(share), 0))
        self.add(start, lambda: b.map(fn.WHERE, stays, share, 0)) if start and stays else None

    def through_product(self, y: Product, g: Value) -> None:
        b, x, inputs = self.b, y.x, y.x.width
        across = b.take(y.matrix, numbered(inputs, y.width).T.flatten())
        zeros = b.constant(0.0, ONE, inputs)
        self.add(x, lambda: b.make(Product, y.rows, inputs, g, across, zeros))

        def summed(lhs: Value, rhs: Value, gate: Value | None = None) -> Value:
            outer = b.make(Outer, y.rows, lhs.width * rhs.width, lhs, rhs, gate)
            return b.scatter(fn.ADD, outer, b.origin(y.rows), ONE)

        choice = operands_of(g, fn.WHERE)
        test = operands_of(choice[0], fn.AT_MOST) if choice and filling(choice[1]) == 0 else ()
        if y.rows is not ONE and test and filling(test[1]) == 0 and test[0].type.is_float:
            # What a ReLU has stopped is skipped, for the bias too.
            ones = [b.constant(1.0, y.rows)] * y.has_bias
            both = summed(choice[2], b.concat([x, *ones]), test[0])
            places = numbered(y.width, inputs + y.has_bias).T
            self.add(y.matrix, lambda: b.take(both, places[:inputs].flatten()))
            self.add(y.bias, lambda: b.take(both, places[-1]))
            return
        self.add(y.bias, lambda: b.scatter(fn.ADD, g, b.origin(y.rows), ONE))
        if y.rows is not ONE and (raw := operands_of(x, fn.RELU)):
            self.add(y.matrix, lambda: summed(raw[0], g, raw[0]))
        elif isinstance(y.matrix, Columns) if y.rows is ONE else inputs > y.width:
            # One row's goes straight into the parameter, so it has the order of that.
            self.add(y.matrix, lambda: b.take(summed(g, x), numbered(y.width, inputs).T.flatten()))
        else:
            self.add(y.matrix, lambda: summed(x, g))

    def through_scan(self, scan: Scan) -> None:
        """A second scan runs from the last step to the first. It computes each step again, from the
        state that the first has traced, and carries the gradients of that state."""
        b, steps = self.b, scan.time.steps.most
        finals = [self.of(b.make(Final, x.rows, x.width, scan, at)) for at, x in enumerate(scan.carries)]
        traced = {x.x: gradient for x in self.traces[scan] if (gradient := self.of(x))}
        if not any(finals) and not traced:
            return
        time = b.time(steps)
        now = b.map(fn.SUB, steps - 1, time)
        body = [x for x in in_order([scan, *traced], needed_by_body(scan)) if x.clock is scan.time]
        new = {x: x for each in [scan, *body] for x in each.operands} | {x: x for x in traced}
        new[scan.time] = now
        for carry in scan.carries:
            history = b.make(Trace, carry.rows, steps * carry.width, scan, carry)
            new[carry] = b.make(Map, carry.rows, carry.width, fn.COPY, (at_step(b, history, now, steps),))
        for value in (x for x in body if x is not scan.time and x not in scan.carries):
            new[value] = b.remake(value, new)

        state = {new[x]: self.learns(x) for x in scan.carries}
        inner = Backward(b, self.program, self.learning | state)
        carries: list[Value] = []

        def carried(like: Value) -> Value:
            carries.append(b.make(Carry, like.rows, like.width, time, len(carries), FLOAT))
            return carries[-1]

        slots = [at for at, x in enumerate(scan.carries) if self.learns(x)]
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
            self.add(x, lambda x=x, at=at: b.make(Final, x.rows, x.width, back, at))  # type: ignore[misc]
        for x in (x for x in arrived if x.clock and x not in state):
            every = b.make(Trace, x.rows, steps * x.width, back, arrived[x])
            source, places = x.operands[0], torch.cat([*places_by_step(b, x, steps)])
            if isinstance(x, Pick):
                self.pieces[source].append((every, places.int()))
            else:
                positions = places.unsqueeze(1) * x.width + numbered(x.width)
                self.terms[source].append(to_elements(b, every, positions, source))


def no_gradient(value: Value, what: str) -> CompileError:
    return CompileError(
        f"{what} has no gradient here, and comes after a parameter that learns. Write it with other "
        f"operators, or let only later layers learn{place_in(getattr(value.layer, 'stack', ''))}"
    )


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
