"""Turns the tree of loops into statements."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from math import inf
from typing import Any

import torch

from ..graph import functions as fn
from ..graph.builder import Builder, filling, identity
from ..graph.domains import BOOL, ONE, Domain, Pairs, Selection, Type
from ..graph.fixed_point import IntegerContract
from ..graph.learned import Learned, Outer, Product
from ..graph.ops import (
    Check,
    Columns,
    Concat,
    Constant,
    Contract,
    Coordinate,
    Count,
    Gather,
    Input,
    Map,
    Pick,
    Reduce,
    Scatter,
    Status,
    Value,
    Window,
)
from ..graph.program import Program
from ..graph.scans import Carry, Final, Scan, Time, Trace
from ..graph.windows import Patch, Tiled
from . import ir
from .elements import apply, computing_kind
from .fixed_point import apply_fixed
from .folds import Carried, InMemory, Reduction, fold_for
from .ir import Buffer, Code, Expr, Kind, Operator, divided, literal, op, size
from .learned import Products, add_products, dots, is_computed_at_its_gate, multiply_learned, update
from .optimisers import Optimiser, Rule
from .products import multiply, multiply_integers
from .rows import Formula, Joined, Memory, Row, RowWriter, Scalar, Shared, strided, view
from .schedule import PRODUCTS, Scheduler, is_checked_input, is_listed
from .tree import Each, Effect, Feed, Keep, Link, Loop, Repeat, Step, Write, is_write
from .unused import drop_unused
from .windows import is_depthwise, multiply_channels, patch_row


@dataclass
class Scope:
    """One trip of a loop."""

    loop: Loop
    parent: "Scope | None"
    # The number of its row.
    number: Expr
    rows: dict[Value, Row] = field(default_factory=dict)
    # What the loop reduces into.
    folds: dict[Value, Any] = field(default_factory=dict)
    # Rows of other numbers, and the indices that have been read.
    fetched: dict[tuple[Value, Expr], Row] = field(default_factory=dict)
    numbers: dict[tuple[Value, Expr], Expr] = field(default_factory=dict)


def title(value: Value) -> str:
    """What its variables and buffers are named after."""
    if isinstance(source := value.operands[0] if is_checked_input(value) else value, Input):
        return source.array.name
    step = getattr(value, "function", None) or getattr(value, "reducer", None)
    word = "product" if isinstance(value, PRODUCTS) else step.name if step else type(value).__name__
    return f"{value.layer} {'sum' if step is fn.ADD else word}".strip().lower()


class Lowering(RowWriter):
    def __init__(self, scheduler: Scheduler, is_updatable: bool, other: Code | None) -> None:
        super().__init__()
        self.is_updatable, self.marks = is_updatable, 0
        self.b, self.program, self.stored = scheduler.b, scheduler.program, scheduler.stored
        read = [x.array for x in self.program.values() if isinstance(x, Input)]
        moments = [x for each in self.program.results for x in getattr(each, "moments", ())]
        written = [*self.program.results, *moments]
        self.arrays = {
            x: Buffer(
                x.name, Kind.holding(x.type), x.rows.most * x.width, x, is_written=x in written
            )
            for x in [*self.program.inputs, *read, *written]
        }
        # The copies of learned matrices, and the rate and the rule of each optimiser.
        self.packed: dict[tuple[Value, Value], Buffer] = {}
        self.rules: dict[Optimiser, tuple[Expr, Rule]] = {}
        self.counts: dict[Domain, Expr] = {
            rows: ir.Var(Kind.SIZE, rows.name, counts=rows) for rows in self.program.given
        }
        self.scheduler, self.rings = scheduler, scheduler.rings
        self.buffers: dict[Value, Buffer] = {}
        # The rows that follow a buffer's own, for the patches that reach past its edges.
        self.fills: dict[Value, dict[object, torch.Tensor]] = defaultdict(dict)
        for value in self.program.values():
            if isinstance(value, Patch) and value.fill is not None:
                self.fills[value.x][identity(value.fill)] = value.fill
        # Of the scans: their state, and what they leave.
        self.held: dict[Value, Buffer] = {}
        # How far each feed has come.
        self.progress: dict[Feed, ir.Var] = {}
        self.lists: dict[tuple[Value, Domain], tuple[Buffer, Buffer]] = {}
        self.constants: dict[object, Buffer] = {
            (identity(x.data), x.kind, x.may_change): x for x in (other.constants if other else [])
        }
        self.indices = {
            x.operands[1] for x in self.program.values() if isinstance(x, Gather | Scatter | Pick)
        }
        self.body = self.block
        # Has a bit above the lowest 16 once an integer model's number has outgrown those.
        self.overflow = self.variable("overflow", literal(0, Kind.U32))
        self.byte_overflow = self.variable("byte overflow", literal(0, Kind.U32))

    def run(self, loop: Loop, early: list[Value]) -> Code:
        self.top = Scope(loop, None, size(0))
        first = 1 + max((loop.steps.index(x) for x in early), default=-1)
        self.steps(self.top, loop.steps[:first])
        counts = {x.rows: self.count(x.rows) for x in self.arrays}
        prologue = self.body[:]
        writes: list[Step] = [x for x in loop.steps if isinstance(x, Write)]
        writes = [
            x for x in loop.steps if x in writes or isinstance(x, Loop) and is_write(x.items[0])
        ]
        for step in (x for x in loop.steps[first:] if x not in writes):
            self.steps(self.top, [step])
            if not isinstance(step, Value) or isinstance(step, PRODUCTS):
                self.mark([step])
        for flag, bits in [(self.overflow, 16), (self.byte_overflow, 8)]:
            if any(isinstance(x, ir.Assign) and x.var is flag for x in ir.walk(self.body)):
                stop = literal(1 << bits, Kind.U32)
                self.block.append(ir.Require(flag, None, stop, Status.RANGE))
        self.steps(self.top, writes)
        self.mark(writes)
        inputs, outputs = (
            [self.arrays[x] for x in each if x.initial is None]
            for each in (self.program.inputs, self.program.results)
        )
        return Code(
            inputs,
            outputs,
            [x for array, x in self.arrays.items() if array.initial is not None],
            counts,
            self.program.given,
            [x.chain[-1].rows for x in loop.loops() if x.chain],
            prologue,
            self.body[len(prologue) :],
        )

    # ---- Counts and constants

    def count(self, rows: Domain) -> Expr:
        """Of the numbers that its rows may have."""
        rows = rows.whole
        if rows.is_fixed:
            return size(rows.most)
        if rows not in self.counts:
            if isinstance(rows, Pairs):
                count = op(Operator.MUL, self.count(rows.first), self.count(rows.second))
            else:
                count = size(self.top.rows[self.program.definitions[rows]].at(size(0)))
            with self.within(self.body):
                self.counts[rows] = self.let(rows.name, count, counts=rows)
        return self.counts[rows]

    def constant(
        self, owner: Value, word: str, data: torch.Tensor, kind: Kind | None = None
    ) -> Buffer:
        """Equal ones are stored once."""
        flat, name = data.flatten(), f"{owner.layer} {word}".strip()
        may_change = self.may_change(owner)
        if kind is None and may_change and not data.is_floating_point():
            kind = Kind.I32
        if kind is None:
            kind = (
                Kind.F32
                if data.is_floating_point()
                else Kind.holding(Type(int(flat.min()), int(flat.max())))
            )
        buffer = Buffer(
            name, kind, len(flat), data=flat, layer=owner.layer, is_index=owner in self.indices
        )
        buffer.may_change = may_change
        return self.constants.setdefault((identity(flat), kind, may_change), buffer)

    def may_change(self, value: Value) -> bool:
        if isinstance(value, Constant) and value.type.is_float:
            return self.is_updatable and filling(value) not in (0, 1, inf, -inf)
        return self.is_updatable and (
            isinstance(value, Contract | IntegerContract) or value in self.b.learnt
        )

    # ---- Loops

    def steps(self, scope: Scope, steps: list[Step]) -> None:
        writes = [x for x in steps if isinstance(x, Write)]
        for step in steps:
            if isinstance(step, Loop):
                self.inner_loop(scope, step)
            elif isinstance(step, Repeat):
                self.repeat(step)
            elif isinstance(step, Link):
                first, links = self.lists[step.x, step.into]
                place = self.number(scope, step.x, scope.number)
                self.store(links, scope.number, first[place])
                self.store(first, place, scope.number)
            elif not isinstance(step, Effect | Time):
                self.finish(scope, step, *self.compute(scope, step))
        self.write(scope, writes)

    def write(self, scope: Scope, writes: list[Write]) -> None:
        """An output may be an input, so all that is computed from those is, before one changes."""
        rows = {x.array: scope.rows[x.x] for x in writes}
        twins = [array for array in rows if any(map(array.may_be, self.program.inputs))]
        for array in twins:
            rows[array] = self.settled(rows[array], self.arrays[array].kind, f"new {array.name}")
        for array in sorted(rows, key=twins.__contains__):
            if isinstance(array, Learned) and array.optimiser:
                update(self, array, rows[array])
                continue
            self.copy(
                rows[array],
                self.row_of(self.arrays[array], scope.number, array.width, f"{array.name} row"),
            )

    def inner_loop(self, scope: Scope, loop: Loop) -> None:
        if scope is self.top:
            self.announce(loop)
            self.prepare_feeds(loop)
        folds: dict[Value, Any] = {}
        for item in loop.items:
            if isinstance(item, Each):
                self.prepare(item, scope is self.top)
            elif outer := self.continued(scope, item):
                folds[item] = scope.folds[outer]
            else:
                start = getattr(item, "start", None)
                folds[item] = fold_for(self, item, start and scope.rows[start], title(item))
        with self.visiting(scope, loop) as (inner, place):
            inner.folds = folds
            self.feed(inner)
            self.steps(inner, loop.steps)
            gated = defaultdict(list)
            for value, fold in folds.items():
                row = inner.rows.get(value.operands[0])
                if isinstance(row, Products) and row.gate and type(fold) is InMemory:
                    gated[row.gate].append((row, fold.sums))
                elif row:
                    fold.add(row, place, scope.number)
            for terms in gated.values():
                add_products(self, terms)
        for value, fold in folds.items():
            if not self.continued(scope, value):
                self.finish(scope, value, fold.result(), False)

    def prepare_feeds(self, host: Loop) -> None:
        for feed in host.feeds:
            self.prepare_feeds(feed.loop)
            for item in feed.loop.items:
                self.prepare(item, is_outermost=True)
            self.progress[feed] = self.variable(
                f"{title(feed.loop.items[0].operands[0].operands[0])} rows", size(0)
            )

    def feed(self, host: Scope) -> None:
        for feed in host.loop.feeds:
            due = divided(host.number, feed.every)[0] * feed.rise + feed.first
            due = self.let("due", op(Operator.MIN, due, feed.most))
            with self.loop("i", due, self.progress[feed], most=feed.most - 1) as number:
                scope = Scope(feed.loop, self.top, number)
                self.feed(scope)
                self.announce(Loop((), [], feed.loop.steps))
                self.steps(scope, feed.loop.steps)
            self.assign(self.progress[feed], due)

    def repeat(self, body: Repeat) -> None:
        scan, traces = body.scan, self.scheduler.traces[body.scan]
        self.announce(next(body.loops()))
        for slot, (carry, start) in enumerate(zip(scan.carries, scan.starts)):
            final = self.b.make(Final, carry.rows, carry.width, scan, slot)
            self.held[carry] = self.held[final] = self.room_for(carry, carry.rows.most)
            self.put(start, self.held[carry], carry.width, size(0))
        self.held |= {trace: self.room_for(trace, trace.rows.most) for trace in traces}
        with self.loop("step", scan.time.steps.most) as step:
            self.top.rows[scan.time] = Scalar(step)
            outside = self.top.fetched, self.top.numbers
            self.top.fetched, self.top.numbers = dict(outside[0]), dict(outside[1])
            self.steps(self.top, body.steps)
            self.top.fetched, self.top.numbers = outside
            for trace in traces:
                self.put(trace.x, self.held[trace], trace.width, step * trace.x.width)
            for carry, value in zip(scan.carries, scan.nexts):
                self.put(self.scheduler.copied(value), self.held[carry], carry.width, size(0))

    def put(self, value: Value, to: Buffer, stride: int, start: Expr) -> None:
        """Copies all its rows."""
        is_one = value.rows is ONE
        with nullcontext(size(0)) if is_one else self.loop("i", self.count(value.rows)) as number:
            row = self.fetch(Scope(self.top.loop, self.top, number), value, number)
            self.copy(row, Memory(to, number * stride + start, value.width))

    def room_for(self, value: Value, rows: int) -> Buffer:
        kind = stored_kind(value)
        return self.scratch(title(value), kind, rows * value.width)

    def length_of(self, value: Value) -> int:
        """The rows that its buffer has for it."""
        return self.rings.get(value, value.rows.most)

    def home_of(self, value: Value, number: Expr, name: str) -> Memory:
        number = divided(number, self.rings[value])[1] if value in self.rings else number
        return self.row_of(self.buffers[value], number, value.width, name)

    def continued(self, scope: Scope, item: Value) -> Value | None:
        """The enclosing loop's fold, if all that it does is to fold this one's results in its
        way."""
        user, *others = scope.loop.users[item] or [item]
        if (
            not isinstance(item, Scatter)
            or not isinstance(user, Scatter)
            or others
            or item in self.stored
        ):
            return None
        is_same = user in scope.folds and user.reducer is item.reducer and item.start is None
        return user if is_same and not isinstance(scope.folds[user], Carried) else None

    def mark(self, steps: list[Step]) -> None:
        self.block.append(ir.Mark(self.marks, self.layers_of(Loop((), [], steps))))
        self.marks += 1

    def announce(self, loop: Loop) -> None:
        self.block.append(ir.Comment(self.layers_of(loop)))

    def layers_of(self, loop: Loop) -> str:
        values = loop.values()
        work = [x for x in values if isinstance(x, (*PRODUCTS, Reduce)) or hasattr(x, "reducer")]
        layers = dict.fromkeys(
            x.layer for x in work or values if x.layer and not isinstance(x, Effect)
        )
        layers = {x: None for x in layers if not any(x.startswith(f"{other}.") for other in layers)}
        is_entry = any(
            isinstance(x, Link) or isinstance(x, Keep) and is_checked_input(x.x) for x in values
        )
        return ", ".join(["the input"] * is_entry + [*layers]) or "forward"

    def prepare(self, effect: Value, is_outermost: bool) -> None:
        """What an effect writes to outlasts its loops."""
        while isinstance(effect, Each):
            effect = effect.x
        if is_outermost and isinstance(effect, Keep):
            value = effect.x
            if isinstance(value, Check) and is_checked_input(value):
                self.buffers[value] = self.arrays[value.x.array]  # type: ignore[attr-defined]
            else:
                rows, fills = self.length_of(value), self.fills[value].values()
                buffer = self.buffers[value] = self.room_for(value, rows + len(fills))
                for at, fill in enumerate(fills, rows):
                    row = self.viewed(
                        self.top, self.b.constant(fill, ONE, value.width), size(0), False
                    )
                    self.copy(row, Memory(buffer, size(at * value.width), value.width))
        elif is_outermost and isinstance(effect, Link):
            most = effect.rows.most
            kind, name = Kind.holding(Type(0, most)), effect.rows.whole.name.removesuffix("s")
            first = self.scratch(f"first {name}", kind, effect.into.most)
            self.lists[effect.x, effect.into] = first, self.scratch(f"next {name}", kind, most)
            with self.loop("i", self.count(effect.into)) as place:
                self.store(first, place, size(most))

    @contextmanager
    def visiting(self, scope: Scope, loop: Loop) -> Iterator[tuple[Scope, Expr]]:
        """The rows that the loop's index leads to the scope's row, each with its place among
        those."""
        index, own, into = loop.chain[-1], scope.number, loop.items[0].rows
        rows, name = index.rows, index.rows.whole.name
        name = (
            name.removesuffix("s")
            if name.isalpha() and name.endswith("s")
            else "j"
            if scope.parent
            else "i"
        )

        def entered(number: Expr, others: dict[Value, Expr] | None = None) -> Scope:
            known = {index: own} | (others or {})
            return Scope(loop, scope, number, numbers={(x, number): n for x, n in known.items()})

        number: Expr
        if is_listed(index):
            first, links = self.lists[index, into]
            with self.loop(name, self.count(rows), first[own], links) as number:
                yield entered(number), number
        elif isinstance(index, Tiled):
            ends = torch.nn.functional.pad(
                index.table.bincount(minlength=index.share).cumsum(0), (1, 0)
            )
            starts, edges = self.constant(index, "first edge", ends), len(index.table)
            tile, node = (
                self.let(*each) for each in zip(("tile", "node"), divided(own, index.share))
            )
            end = self.let("end", size(starts[node + 1]))
            with self.loop("edge", end, starts[node], most=edges - 1) as place:
                yield entered(tile * edges + self.edge_at(index, index.table, place)), place
        elif isinstance(index, Constant):
            places = index.data.expand(rows.most, 1).flatten()
            ends = torch.nn.functional.pad(places.bincount(minlength=into.most).cumsum(0), (1, 0))
            starts = self.constant(index, "first edge", ends)
            with self.loop("edge", self.let("end", size(starts[own + 1])), starts[own]) as place:
                yield entered(self.edge_at(index, places, place)), place
        elif isinstance(rows, Selection):
            with self.branch(scope.rows[self.program.definitions[rows]].at(size(0))):
                yield entered(own), size(0)
        elif into is ONE:
            with self.loop(name, rows.most if rows.is_fixed else self.count(rows)) as number:
                yield entered(number), number
        else:
            assert isinstance(index, Coordinate)
            if isinstance(rows, Pairs):
                others = rows.second if index.is_leading else rows.first
                with self.loop(
                    "j", others.most if others.is_fixed else self.count(others)
                ) as place:
                    pair = (own, place) if index.is_leading else (place, own)
                    number = self.let(
                        "pair", op(Operator.MUL, pair[0], self.count(rows.second)) + pair[1]
                    )
                    members = [
                        self.b.coordinate(rows, rows.first, rows.second),
                        self.b.coordinate(rows, rows.second),
                    ]
                    yield entered(number, dict(zip(members, pair))), place
            else:
                each = rows.most // into.most
                with self.loop("j", each) as place:
                    yield (
                        entered(
                            own * each + place if index.is_leading else place * into.most + own
                        ),
                        place,
                    )

    def edge_at(self, index: Value, table: torch.Tensor, place: Expr) -> Expr:
        """Of constant edges, the one at that place when they are sorted by their ends."""
        if (table.diff() >= 0).all():
            return place
        order = self.constant(index, "edge order", table.argsort(stable=True))
        return self.let("edge", size(order[place]))

    # ---- Values

    def finish(self, scope: Scope, value: Value, row: Row, is_in_place: bool) -> None:
        """Stores the row, or computes it now, or leaves it to the one loop that will read it."""
        name, kind = title(value), Kind.holding(value.type)
        if value in scope.loop.keeps and not is_in_place and not is_checked_input(value):
            is_used = len(scope.loop.users[value]) > 1
            row = (
                self.settled(row, kind, name) if row.cost and is_used and value.width <= 2 else row
            )
            self.copy(row, home := self.home_of(value, scope.number, name))
            is_multiplied = any(isinstance(x, PRODUCTS) for x in scope.loop.users[value])
            row = home if row.cost or isinstance(row, Memory) or is_multiplied else row
        elif row.cost and (isinstance(value, Reduce) or not is_inlined(scope.loop, value)):
            row = self.settled(row, kind, name)
        elif row.cost and len(scope.loop.users[value]) > 1:
            row = Shared(self, row, name)
        # An inner loop that stores anything would have to load these on each trip.
        is_for_loop = scope.parent and any(isinstance(x, Loop) for x in scope.loop.users[value])
        if is_for_loop and isinstance(row, Memory) and row.width <= 4:
            row = self.settled(row, kind, name)
        scope.rows[value] = row

    def compute(self, scope: Scope, value: Value) -> tuple[Row, bool]:
        """Its row, and whether that has been written to where the value is stored."""
        if value in self.stored and value not in scope.loop.keeps:
            return self.fetch(scope, value, scope.number), False
        match value:
            case Map():
                return self.formula(value, [scope.rows[x] for x in value.args]), False
            case Check():
                return self.checked(value, scope.rows[value.x]), False
            case Reduce():
                return Reduction(self, value, scope.rows[value.x], title(value)), False
            case Outer():
                gate = scope.rows[value.gate] if value.gate else None
                return Products(scope.rows[value.lhs], scope.rows[value.rhs], gate), False
            case Product() if is_computed_at_its_gate(value, scope.loop.users[value]):
                return dots(self, value, scope.rows[value.x]), False
            case Contract() | IntegerContract() | Product():
                is_kept = value in scope.loop.keeps
                home = self.home_of(value, scope.number, title(value)) if is_kept else None
                method: Any = multiply if isinstance(value, Contract) else multiply_integers
                if isinstance(value, Product):
                    method = multiply_learned
                elif is_depthwise(value):
                    method = multiply_channels
                return method(self, value, scope.rows[value.x], home, title(value)), is_kept
            case Gather() if (
                scope.parent and value.index is scope.loop.chain[-1] and value.x.rows is not ONE
            ):
                return scope.parent.rows[value.x], False
        return self.viewed(scope, value, scope.number, is_own=True), False

    def fetch(self, scope: Scope, value: Value, number: Expr) -> Row:
        """The row of any number, of what is stored or only a view."""
        if value.rows is ONE:
            return self.top.rows[value]
        if (value, number) not in scope.fetched:
            if value in self.stored:
                row: Row = self.home_of(value, number, f"{title(value)} row")
            else:
                row = self.viewed(scope, value, number, is_own=False)
            scope.fetched[value, number] = row
        return scope.fetched[value, number]

    def viewed(self, scope: Scope, value: Value, number: Expr, is_own: bool) -> Row:
        def operand(x: Value) -> Row:
            return scope.rows[x] if is_own else self.fetch(scope, x, number)

        match value:
            case Input():
                return self.row_of(
                    self.arrays[value.array], number, value.width, f"{title(value)} row"
                )
            case Constant():
                rows, width = value.data.shape
                if rows * width == 1 and not self.may_change(value):
                    return Scalar(
                        literal(value.data.item(), computing_kind(value.type)), value.width
                    )
                buffer = self.constant(value, "constant", value.data)
                row = self.row_of(buffer, number if rows > 1 else size(0), width, "constants")
                return (
                    row if width == value.width else view(row, ((value.width, 0),), 0, value.width)
                )
            case Carry() | Final() | Trace():
                return self.row_of(self.held[value], number, value.width, f"{title(value)} row")
            case Patch():
                return patch_row(self, value, number, title(value))
            case Tiled():
                tile, place = divided(number, len(value.table))
                table = self.constant(value, "edges", value.table)
                return Scalar(tile * value.share + size(table[place]))
            case Count():
                return Scalar(self.count(value.of))
            case Coordinate():
                return Scalar(scope.numbers.get((value, number)) or self.coordinate(value, number))
            case Columns():
                return view(operand(value.x), value.axes, value.offset, value.width)
            case Concat():
                return Joined(
                    self, [operand(x) for x in value.pieces], Kind.holding(value.type), title(value)
                )
            case Pick():
                whole, columns = operand(value.x), operand(value.columns)
                return Formula(
                    lambda at: whole.at(size(columns.at(at))), [columns], value.width, whole.kind
                )
            case Gather() if value.x.rows is ONE:
                return self.top.rows[value.x]
            case Gather():
                return self.fetch(scope, value.x, self.number(scope, value.index, number, is_own))
        assert isinstance(value, Window)
        return self.window(scope, value, number)

    def window(self, scope: Scope, value: Window, number: Expr) -> Row:
        source, start = value.x, strided(number, value.row_axes) + value.offset
        reach = [(length - 1) * stride for length, stride in value.axes]
        low, high = sum(n for n in reach if n < 0), sum(n for n in reach if n > 0)
        buffer = self.arrays[source.array] if isinstance(source, Input) else None
        buffer = self.buffers.get(source) or self.held.get(source) or buffer
        if source in self.rings:
            start = divided(start + low, self.rings[source] * source.width)[1] - low
            start = (
                op(Operator.MIN, start + low, self.rings[source] * source.width - (high - low + 1))
                - low
            )
        if isinstance(source, Constant):
            buffer = self.constant(
                source, "constant", source.data.expand(source.rows.most, source.width)
            )
        if source.rows is ONE and buffer is None:
            whole = self.top.rows[source]
            base: Row = Formula(
                lambda at: whole.at(start + low + at), [], high - low + 1, whole.kind
            )
            if isinstance(whole, Memory):
                base = Memory(whole.span, whole.start + start + low, high - low + 1)
        elif isinstance(start, ir.Literal):
            assert buffer
            base = Memory(buffer, start + low, high - low + 1)
        else:
            assert buffer
            base = Memory(
                self.point(buffer, start + low, high - low + 1, "window"), size(0), high - low + 1
            )
        return view(base, value.axes, -low, value.width)

    def number(self, scope: Scope, index: Value, number: Expr, is_own: bool = True) -> Expr:
        """The row that an index names at that row."""
        if (index, number) not in scope.numbers:
            row = scope.rows[index] if is_own else self.fetch(scope, index, number)
            named = index.x if isinstance(index, Gather) else index
            found = size(row.at(size(0)))
            scope.numbers[index, number] = (
                found if isinstance(found, ir.Sum) else self.let(title(named), found)
            )
        return scope.numbers[index, number]

    def coordinate(self, value: Coordinate, number: Expr) -> Expr:
        if value.into is ONE:
            return size(0)
        if value.step.is_fixed:
            number = divided(number, value.step.most)[0]
        else:
            number = op(Operator.DIV, number, self.count(value.step))
        if value.is_leading:
            return number
        return (
            divided(number, value.into.most)[1]
            if value.into.is_fixed
            else op(Operator.REM, number, self.count(value.into))
        )

    def formula(self, value: Map, args: list[Row]) -> Row:
        def element(column: Expr) -> Expr:
            operands = [x.at(column) for x in args]
            return apply_fixed(self, value.function, operands) or apply(value, operands)

        return Formula(element, args, value.width, Kind.holding(value.type), value.function.cost)

    def checked(self, value: Check, row: Row) -> Row:
        own, wanted, name = value.x.type, value.within, title(value)
        if value.width > 1:
            row = self.settled(row, Kind.holding(own), name) if row.cost else row
        for [column] in self.groups(value.width, row.periods(), 1):
            element = row.at(column)
            kind = element.kind if element.kind is Kind.U32 else computing_kind(own)
            tested = self.let(name, element.to(kind), is_mutable=False)
            assert isinstance(tested, ir.Var)
            stop = None if own.high <= wanted.high else literal(wanted.high + 1, kind)
            stop = self.count(wanted.into).to(kind) if wanted.into else stop
            low = (
                wanted.low
                if own.low < wanted.low or (wanted.into and kind is not Kind.U32)
                else None
            )
            source = element if isinstance(element, ir.Load) else None
            self.block.append(ir.Require(tested, low, stop, value.status, source))
        if value.width == 1:
            return Scalar(tested)
        # Its elements are read again, and the proof does not know that they have passed.
        return (
            Formula(lambda at: self.clamped(row.at(at), wanted), [row], value.width, row.kind)
            if wanted.into
            else row
        )

    def clamped(self, element: Expr, within: Type) -> Expr:
        return op(Operator.MIN, size(element), within.high)


def stored_kind(value: Value) -> Kind:
    if isinstance(value, IntegerContract):
        return Kind.I8 if value.result_bits == 8 else Kind.I16
    return Kind.holding(value.type)


def reads_once(user: "Value | Loop", value: Value) -> bool:
    """Whether it reads no element of the value twice."""
    if isinstance(user, Columns):
        return len(user.positions.unique()) == user.width
    if isinstance(user, Write):
        return user.rows is not ONE
    return not isinstance(user, Loop | Pick | Window | Scan | Outer | Product) and user is not value


def is_inlined(loop: Loop, value: Value) -> bool:
    """Whether one pass over the columns does all that uses it."""
    users = loop.users[value]
    if (
        not users
        or not all(reads_once(user, value) for user in users)
        or (not loop.chain and not value.type.is_float and (value.width == 1 or value.type != BOOL))
    ):
        return False
    maps = [x for x in users if isinstance(x, Map)]
    return len(users) == 1 or (maps == users and len({last_map(loop, x) for x in maps}) == 1)


def last_map(loop: Loop, value: Value) -> Value:
    """The one into whose formula it goes."""
    if value not in loop.last_maps:
        users = loop.users[value]
        goes_on = value not in loop.keeps and is_inlined(loop, value) and isinstance(users[0], Map)
        loop.last_maps[value] = last_map(loop, users[0]) if goes_on else value  # type: ignore[arg-type]
    return loop.last_maps[value]


def lower(
    b: Builder, program: Program, is_updatable: bool = False, other: Code | None = None
) -> Code:
    """It shares its constants with the `other` code of the same model."""
    scheduler = Scheduler(b, program)
    top = scheduler.run()
    code = Lowering(scheduler, is_updatable, other).run(top, scheduler.output_counts())
    drop_unused(code)
    return code
