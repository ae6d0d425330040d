"""The backward pass, as more values of the same graph.

It goes through the program from the loss, and only where a learned parameter lies further back.
Gathers and scatters are each other's gradients, so the pass is scheduled and fused like any model.
"""

from collections import defaultdict
from collections.abc import Callable

from ..errors import CompileError
from ..front.tracing import place_in
from ..graph import functions as fn
from ..graph.builder import Builder, filling
from ..graph.domains import ONE
from ..graph.learned import Outer, Product, is_learned
from ..graph.ops import (
    Columns,
    Concat,
    Constant,
    Contract,
    Gather,
    Input,
    Map,
    Pick,
    Reduce,
    Scatter,
    Value,
    Window,
)
from ..graph.program import Program, in_order
from ..graph.rewrite import operands_of
from ..graph.scans import Final, Scan, Trace
from ..graph.strides import numbered
from ..graph.windows import Patch
from .scans import through_scan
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
                through_scan(self, value)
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


def no_gradient(value: Value, what: str) -> CompileError:
    place = place_in(getattr(value.layer, "stack", ""))
    return CompileError(
        f"{what} has no gradient here, and comes after a parameter that learns. Write it with "
        f"other operators, or let only later layers learn{place}"
    )
