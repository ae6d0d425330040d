"""Decides which values share a loop, and which are stored.

Every loop belongs to an index, and visits the rows that this leads to the enclosing loop's row: a
node's in-edges, its neighbours, or at the top all the nodes. A scatter is such a loop, with its
sums in registers.

    for each node:                       the index that leads all nodes to the single row
        for each edge into it:           dst
            sum += x[src]                a gather by another index: x must be stored
        h = relu(linear(sum))            a row that lives only in this trip
        total += h                       a pool: the sum of the outer loop

A value is computed in the loop that needs it. It is stored if it is read at other rows than the
loop's own, or if two loops need it and it is worth the memory. Loops of one index are merged as
soon as what they need is ready.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import CompileError
from ..graph import functions as fn
from ..graph.builder import Builder, is_map
from ..graph.domains import ONE, Array, Domain, Given, Pairs, Selection
from ..graph.fixed_point import UNFIX, IntegerContract
from ..graph.learned import Outer, Product
from ..graph.ops import (
    Best,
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
    Value,
    Window,
)
from ..graph.program import Program, in_order
from ..graph.scans import Carry, Final, Scan, Trace
from ..graph.windows import Patch, Tiled
from .ir import Kind
from .streams import Streams
from .tree import Chain, Each, Effect, Keep, Link, Loop, Looping, Repeat, Step, Write

# These only find elements, and so can do it at any row.
IN_MEMORY = (Input, Constant, Carry, Final, Trace)
VIEWS = (*IN_MEMORY, Count, Coordinate, Tiled, Columns, Window, Patch, Concat, Gather, Pick)
PRODUCTS = (Contract, IntegerContract, Product)
# About the cycles that storing an element and loading it again are worth, with its memory.
STORE_COST = 8
# Wider rows of edges are rather computed twice, if that takes one product at most.
MOST_EDGE_WIDTH = 8


class Need(NamedTuple):
    value: Value
    # How many loops enclose it.
    depth: int
    # Whether it is a loop that may be the same as that of its user.
    may_merge: bool = False


def body_of(item: Looping) -> Value:
    return item.keys if isinstance(item, Best) else item.x


def is_checked_input(value: Value) -> bool:
    """Once it has passed, such a value is read from the input itself."""
    return (
        isinstance(value, Check)
        and isinstance(value.x, Input)
        and (value.width == 1 or not value.within.into)
    )


def may_refuse(value: Value) -> bool:
    return isinstance(value, Check) or getattr(
        getattr(value, "function", value), "saturates", False
    )


class Scheduler:
    def __init__(self, b: Builder, program: Program) -> None:
        self.b, self.program = b, program
        self.stored = {x for x in program.values() if is_checked_input(x) and x.rows is not ONE}
        self.escaping: dict[tuple[Value, Chain, bool], dict[Need, None]] = {}
        self.fetched: dict[Value, list[Value]] = {}
        self.rings: dict[Value, int] = {}
        self.traces: dict[Value, list[Trace]] = defaultdict(list)
        for value in program.values():
            if isinstance(value, Trace):
                self.traces[value.scan].append(value)
            # What a scan's steps share is computed before them.
            shared = (x for x in value.operands if value.clock and not x.clock)
            self.stored.update(x for x in shared if x.rows is not ONE and cost_of(x))

    def run(self) -> Loop:
        while True:
            known = len(self.stored)
            self.escaping, self.fetched = {}, {}
            top = self.top()
            if len(self.stored) == known and not (self.store_repeated(top) or self.guard_outputs()):
                break
        top.steps, program = with_scans(top.steps), self.program
        has_twins = any(x.may_be(y) for x in program.inputs for y in program.results)
        is_safe = not has_twins and not any(map(may_refuse, program.values()))
        self.rings = Streams(self.stored, may_feed_writes=is_safe).run(top)
        return top

    def copied(self, value: Value) -> Value:
        """What the next step starts from must outlast the change of what it is made from."""
        return self.b.make(Map, value.rows, value.width, fn.COPY, (value,))

    def top(self) -> Loop:
        results = self.program.results
        writes = [
            self.each(self.b.make(Write, x.rows, 0, x, array)) for array, x in results.items()
        ]
        checks = [
            self.keeping(x) if x in self.stored else self.each(self.b.make(Effect, x.rows, 0, x))
            for x in self.program.checks
        ]
        return self.loop((), [], [*self.output_counts(), *checks], writes)

    def output_counts(self) -> list[Value]:
        counts = [x for array in self.program.results for x in self.program.defining(array.rows)]
        if any(isinstance(x, Input | Scatter) for x in in_order(counts, self.program.needs)):
            raise CompileError("the length of an output depends on the data; pad it to a fixed one")
        return counts

    def each(self, effect: Value) -> Value:
        """The loops that give an effect all of its rows."""
        while (rows := effect.rows) is not ONE:
            parent = rows.parent if isinstance(rows, Selection) else ONE
            effect = self.b.make(Each, parent, 0, effect, self.b.coordinate(rows, parent))
        return effect

    def keeping(self, value: Value) -> Value:
        return self.each(self.b.make(Keep, value.rows, 0, value))

    # ---- What a value needs, and where

    def needs(self, value: Value, chain: Chain) -> list[tuple[Value, Chain]]:
        counts = [x for rows in value.domains() for x in self.counting(rows)]
        if isinstance(value, Looping):
            index = value.index
            counts += [x for rows in index.domains() for x in self.counting(rows)]
            own = [value.start] if isinstance(value, Scatter) and value.start else []
            if isinstance(index.rows, Selection) and index is self.b.coordinate(
                index.rows, index.rows.parent
            ):
                own.append(self.program.definitions[index.rows])
            elif is_listed(index):
                counts.append(self.each(self.b.make(Link, index.rows, 0, index, value.rows)))
            found = [*((x, chain) for x in own), (body_of(value), (*chain, index))]
        elif isinstance(value, Gather) and value.x.rows is ONE:
            found = [(value.x, ())]
        elif isinstance(value, Gather) and chain and value.index is chain[-1]:
            found = [(value.x, chain[:-1])]
        elif isinstance(value, Scan):
            traced = (x.x for x in self.traces[value])
            parts = [value.time, *value.starts, *map(self.copied, value.nexts), *traced]
            found = [(x, ()) for part in parts for x in self.fetching(part)]
        elif isinstance(value, Carry | Final | Trace):
            found = [(value.operands[0], ())]
        elif isinstance(value, Product):
            found = [(value.x, chain), (value.matrix, ()), (value.bias, ())]
        elif isinstance(value, Gather | Window | Patch):
            self.lay_out(value)
            counts += self.fetching(value.x)
            found = [(x, chain) for x in value.operands[1:]]
        else:
            found = [(x, chain) for x in value.operands]
        return [*((x, ()) for x in counts), *found]

    def lay_out(self, value: Value) -> None:
        """A window needs its source in memory, and a patch in a buffer with room for its fill."""
        if isinstance(value, Window) and value.x.rows is not ONE:
            self.stored.update([value.x] * (not isinstance(value.x, IN_MEMORY)))
        elif isinstance(value, Patch):
            self.stored.add(value.x)

    def counting(self, rows: Domain) -> list[Value]:
        return list(self.program.defining(rows.whole))

    def fetching(self, value: Value) -> list[Value]:
        """What must be complete, so that the value can be read at any row."""
        if value.rows is ONE:
            return [value]
        if value not in self.fetched:
            self.lay_out(value)
            if not isinstance(value, VIEWS):
                self.stored.add(value)
            if value in self.stored:
                self.fetched[value] = [self.keeping(value)]
            else:
                counts = [x for rows in value.domains() for x in self.counting(rows)]
                operands = value.operands[:1] if isinstance(value, Trace) else value.operands
                self.fetched[value] = counts + [x for y in operands for x in self.fetching(y)]
        return self.fetched[value]

    def escapes(self, value: Value, chain: Chain, is_computed: bool = False) -> dict[Need, None]:
        """All that the value needs from outside of its loop."""
        if value in self.stored and not is_computed:
            return {
                Need(
                    self.keeping(value),
                    0,
                    chain == (self.b.origin(value.rows),) and value.rows.whole is value.rows,
                ): None
            }
        if (key := (value, chain, is_computed)) not in self.escaping:
            found: dict[Need, None] = {}
            for need in self.direct(value, chain):
                found |= (
                    self.escapes(need.value, chain, isinstance(value, Keep))
                    if need.depth == len(chain)
                    else {need: None}
                )
            self.escaping[key] = found
        return self.escaping[key]

    def direct(self, value: Value, chain: Chain) -> Iterator[Need]:
        """What it needs in its own loop or further out, for itself or for an inner loop."""
        for each, where in self.needs(value, chain):
            yield from (
                self.escapes(each, where) if len(where) > len(chain) else [Need(each, len(where))]
            )

    # ---- The tree of loops

    def loop(
        self, chain: Chain, items: list[Looping], roots: Sequence[Value], last: Sequence[Value] = ()
    ) -> Loop:
        """What `last` needs comes before any of those."""
        loop = Loop(chain, items, keeps={x.x for x in roots if isinstance(x, Keep)})
        local: dict[Value, list[Need]] = {}

        def needs(value: Value) -> list[Value]:
            if value not in local:
                is_loaded = value in self.stored and value not in loop.keeps
                found = () if is_loaded else self.direct(value, chain)
                local[value] = [need for need in found if need.depth == len(chain)]
            return [need.value for need in local[value]]

        def is_looping(value: Value) -> bool:
            return isinstance(value, Looping) and (value not in self.stored or value in loop.keeps)

        # How many inner loops must end before the value is ready.
        rank: dict[Value, int] = {}
        groups: dict[tuple[Value, int, Value | None], list[Looping]] = defaultdict(list)
        for value in in_order([*roots, *last], needs):
            loops = is_looping(value)
            rank[value] = max(
                (rank[x.value] + (loops and not x.may_merge) for x in local[value]), default=loops
            )
            if isinstance(value, Looping) and loops:
                clock = None if chain else value.clock
                groups[value.index, -1 if value in last else rank[value], clock].append(value)
        inner: dict[Value, Any] = {item: group for group in groups.values() for item in group}

        def needs_of_group(value: Value) -> list[Value]:
            group = inner.get(value, [value])
            return [inner.get(x, [x])[0] for item in group for x in needs(item) if x not in group]

        ahead = [x for value in last for x in needs(value)]
        for value in in_order(
            [inner.get(x, [x])[0] for x in [*roots, *ahead, *last]], needs_of_group
        ):
            step: Value | Loop = value
            if group := inner.get(value):
                step = self.loop((*chain, group[0].index), group, [body_of(x) for x in group])
            loop.steps.append(step)
            for item in group or [value]:
                for each in needs(item):
                    is_start = (
                        isinstance(item, Scatter)
                        and each is item.start
                        and needs(item).count(each) == 1
                    )
                    loop.users[each].append(item if is_start else step)
        for item in items:
            loop.users[body_of(item)].append(item)
        return loop

    # ---- What else to store

    def store_repeated(self, top: Loop) -> bool:
        """Of the values that several loops compute, the last that are worth it."""
        places: dict[Value, int] = defaultdict(int)
        for loop in top.loops():
            for step in loop.steps:
                assert not isinstance(step, Repeat)
                for value in step.items if isinstance(step, Loop) else [step]:
                    places[value] += value not in self.stored
        values, known, covered = self.program.values(), len(self.stored), set[Value]()
        edges = {x.index.rows for x in values if isinstance(x, Scatter) and x.rows is not ONE}
        for value in reversed(values):
            if (
                places[value] > 1
                and value not in covered
                and not isinstance(value, (*VIEWS, Outer))
            ):
                steps = self.closure(value)
                if is_worth_storing(value, steps, value.rows in edges or value.rows.whole in edges):
                    self.stored.add(value)
                    covered.update(self.closure(value, across=True))
        return len(self.stored) > known

    def closure(self, value: Value, across: bool = False) -> list[Value]:
        """What is computed for one row of it, and `across` gathers for those of other domains."""

        def computed(x: Value) -> list[Value]:
            if isinstance(x, IN_MEMORY) or (isinstance(x, Gather) and not across):
                return []
            return [each for each in x.operands if each not in self.stored and each.rows is not ONE]

        return in_order([value], computed)

    def guard_outputs(self) -> bool:
        """Nothing may refuse the input once an output is written. And since an output may be an
        input, the loops that write read only their own row of such an input."""
        results, known = self.program.results, len(self.stored)
        twins = [(x, out) for x in self.program.inputs for out in results if out.may_be(x)]
        is_changed = False
        for array, value in results.items():
            steps = (
                []
                if value in self.stored or value.rows is ONE
                else self.closure(value, across=True)
            )
            refusing = [x for x in steps if may_refuse(x) and x not in self.stored]
            # Storing the integers that become the output covers them all.
            whole = value.operands[:1] if is_map(value, UNFIX) and refusing else refusing
            self.stored.update(min(refusing, whole, key=bytes_for))
            reads = set(self.inputs_read(value, is_own=value.rows is not ONE))
            is_unsafe = any(
                (x, False) in reads or ((x, True) in reads and out.rows is not array.rows)
                for x, out in twins
            )
            if is_unsafe:
                self.b.layer, is_changed = value.layer, True
                copy = self.b.make(Map, value.rows, value.width, fn.COPY, (value,))
                self.stored.update([copy] * (value.rows is not ONE))
                self.program = replace(self.program, results=self.program.results | {array: copy})
        return is_changed or len(self.stored) > known

    def inputs_read(self, result: Value, is_own: bool) -> Iterator[tuple[Array, bool]]:
        """While the result is written, with whether that is at its own row."""
        seen, waiting = set[tuple[Value, bool]](), [(result, is_own)]
        while waiting:
            value, is_own = item = waiting.pop()
            is_ready = value in self.stored or (value.rows is ONE and not isinstance(value, VIEWS))
            if item not in seen and (not is_ready or is_checked_input(value)):
                seen.add(item)
                if isinstance(value, Input):
                    yield value.array, is_own
                crosses = isinstance(value, Gather | Window | Patch)
                waiting += [
                    (
                        x,
                        is_own
                        and x.rows is value.rows
                        and not (crosses and x is value.operands[0]),
                    )
                    for x in value.operands
                ]


def with_scans(steps: list[Step]) -> list[Step]:
    """Each scan's steps move down to its end, past what they do not need."""
    bodies: dict[Value | None, list[Step]] = defaultdict(list)
    for step in steps:
        if isinstance(step, Scan):
            bodies[None].append(Repeat(step, bodies[step.time]))
        elif not isinstance(step, Repeat):
            bodies[(step.items[0] if isinstance(step, Loop) else step).clock].append(step)
    return bodies[None]


def is_listed(index: Value) -> bool:
    """Whether the rows that it leads to each place must be found on the device."""
    if isinstance(index, Constant | Tiled):
        return not index.rows.is_fixed
    if not isinstance(index, Coordinate):
        return True
    return not (index.into is ONE or index.is_leading or index.step is ONE)


def bytes_for(values: Sequence[Value]) -> int:
    return sum(x.rows.most * x.width * Kind.holding(x.type).size for x in values)


def cost_of(value: Value) -> int:
    """About the cycles of one row."""
    match value:
        case Map():
            return value.function.cost * value.width
        case Contract() | IntegerContract():
            return 50 + 3 * value.weights.shape[1] * value.width
        case Product():
            return 50 + 3 * value.matrix.width
        case Scatter() | Best():
            return 20 + 4 * STORE_COST * value.width
        case Reduce():
            return value.x.width
    return 0


def is_worth_storing(value: Value, steps: list[Value], is_on_edges: bool) -> bool:
    rows = value.rows
    if isinstance(rows, Pairs) and isinstance(rows.second, Given):
        return False
    if is_on_edges and value.width > MOST_EDGE_WIDTH:
        if sum(isinstance(x, (*PRODUCTS, Scatter)) for x in steps) <= 1:
            return False
    return sum(map(cost_of, steps)) > STORE_COST * value.width
