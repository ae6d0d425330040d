"""Lets a loop make its rows as a later one comes to need them, so that a ring holds them.

    for each row of the last layer:
        for each row of the layer before that is now due:       a feed, which has feeds of its own
            ring[row % length] = ...
        read the window from the ring

A stack of convolutions then takes a few rows for each layer. All the shapes are fixed, so what each
trip reads is simply computed here.
"""

from dataclasses import dataclass

import torch

from ..graph.domains import ONE
from ..graph.ops import Best, Count, Gather, Input, Scatter, Value, Window
from ..graph.program import Evaluation, Program, in_order
from ..graph.windows import Patch
from .tree import Each, Feed, Keep, Loop, Step, is_write

# For each row of a reader, the first and the last row of a stored value that it reads.
Reach = torch.Tensor
NOTHING = 1 << 40


def nothing(rows: int) -> Reach:
    return torch.tensor([NOTHING, -1]).repeat(rows, 1)


def widest(reaches: Reach, dim: int) -> Reach:
    return torch.stack([reaches[..., 0].amin(dim), reaches[..., 1].amax(dim)], -1)


def known(index: Value) -> torch.Tensor | None:
    steps = in_order([index], lambda x: x.operands)
    if index.clock or any(isinstance(x, Input | Count) or not x.rows.is_fixed for x in steps):
        return None
    return Evaluation(Program([], {}), {})[index].flatten()


class Reader:
    """What one step of the outermost loop reads of the stored values."""

    def __init__(self, step: Step, stored: set[Value]) -> None:
        self.stored = stored - (step.keeps if isinstance(step, Loop) else set())
        self.found: dict[Value, dict[Value, Reach | None]] = {}
        # For each of those, the windows that must not wrap around its ring.
        self.windows: list[tuple[Value, Reach]] = []
        if isinstance(step, Loop):
            self.reads = self.joined([self.of(item.operands[0]) for item in step.items])
        else:
            inner = [step] if isinstance(step, Value) else step.values()
            self.reads = {x: None for each in inner for y in each.operands for x in self.of(y)}

    @staticmethod
    def joined(parts: list[dict[Value, Reach | None]]) -> dict[Value, Reach | None]:
        """None is any row."""
        whole: dict[Value, Reach | None] = {}
        for x, reach in (item for part in parts for item in part.items()):
            old = whole.get(x, reach)
            whole[x] = (
                None if old is None or reach is None else widest(torch.stack([old, reach]), 0)
            )
        return whole

    def of(self, value: Value) -> dict[Value, Reach | None]:
        if value in self.stored:
            return {
                value: torch.arange(value.rows.most).repeat(2, 1).T if value.rows.is_fixed else None
            }
        if value.rows is ONE:
            return {}
        if value not in self.found:
            parts = [self.of(x) for x in value.operands]
            crosses = isinstance(value, Gather | Patch | Window | Scatter | Best | Each)
            for at, x in enumerate(value.operands):
                if (crosses and not at) or x.rows is not value.rows:
                    parts[at] = {y: self.moved(value, y, own) for y, own in parts[at].items()}
            self.found[value] = self.joined(parts)
        return self.found[value]

    def moved(self, value: Value, stored: Value, reach: Reach | None) -> Reach | None:
        """From the rows of its operand to its own."""
        if reach is None or not value.rows.is_fixed:
            return None
        if isinstance(value, Patch):
            return widest(torch.cat([reach, nothing(1)])[value.sources], 1)
        if isinstance(value, Window):
            ends = torch.stack(value.positions.aminmax(dim=1), 1).long() // value.x.width
            self.windows.append((stored, ends))
            return ends
        if not isinstance(value, Gather | Scatter) or (index := known(value.index)) is None:
            return None
        if isinstance(value, Gather):
            return reach[index]
        low, high = nothing(value.rows.most).T
        both = [(low, reach[:, 0], "amin"), (high, reach[:, 1], "amax")]
        return torch.stack([x.scatter_reduce(0, index, own, how) for x, own, how in both], 1)


@dataclass
class Streams:
    stored: set[Value]
    # Whether a loop that writes an output may be fed. Its feeds then run after that has begun.
    may_feed_writes: bool

    def __post_init__(self) -> None:
        self.rings: dict[Value, int] = {}
        self.hosts: dict[Loop, tuple[Loop, Feed]] = {}

    def run(self, top: Loop) -> dict[Value, int]:
        """Moves loops into their readers, and returns the rows of each ring."""
        producers = [x for x in top.steps if isinstance(x, Loop) and only_stores(x)]
        readers = {step: Reader(step, self.stored) for step in top.steps if producers}
        for loop in reversed(producers):
            own = {step: x for step, x in readers.items() if loop.keeps & set(x.reads)}
            if self.stream(loop, own):
                top.steps.remove(loop)
        return self.rings

    def ancestry(self, loop: Loop) -> list[Loop]:
        return [loop, *self.ancestry(self.hosts[loop][0])] if loop in self.hosts else [loop]

    def made_by(self, loop: Loop, host: Loop) -> torch.Tensor:
        """The rows that a loop has made by the end of each trip of one that it is within."""
        if loop is host:
            return torch.arange(host.rows.most) + 1
        parent, feed = self.hosts[loop]
        return torch.cat([torch.zeros(1).long(), feed.dues(parent.rows.most)])[
            self.made_by(parent, host)
        ]

    def stream(self, loop: Loop, readers: dict[Step, Reader]) -> bool:
        loops = [x for x in readers if isinstance(x, Loop) and x.rows.is_fixed]
        lines = [self.ancestry(x) for x in loops]
        if len(loops) < len(readers) or len({line[-1] for line in lines}) != 1:
            return False
        if is_write(lines[0][-1].items[0]) and not self.may_feed_writes:
            return False
        host, rows = next(x for x in lines[0] if all(x in line for line in lines)), loop.rows.most
        reaches: dict[Value, Reach] = dict.fromkeys(loop.keeps, nothing(host.rows.most))
        for reader in loops:
            made = self.made_by(reader, host)
            for value in loop.keeps & set(readers[reader].reads):
                if (reach := readers[reader].reads[value]) is None:
                    return False
                reaches[value] = widest(torch.stack([reaches[value], during(reach, made)]), 0)
        feed = fitted(loop, widest(torch.stack([*reaches.values()]), 0)[:, 1] + 1)
        rings = {}
        for value, reach in reaches.items():
            least = int((feed.dues(len(reach)) - reach[:, 0]).max().clamp(1, rows))
            spans = [own for each in readers.values() for x, own in each.windows if x is value]
            rings[value] = next(n for n in range(least, rows + 1) if none_wraps(spans, n))
        if 4 * max(rings.values()) > 3 * rows:
            return False
        self.rings |= rings
        self.hosts[loop] = host, feed
        host.feeds.insert(0, feed)
        return True


def only_stores(loop: Loop) -> bool:
    keeps = all(isinstance(x, Each) and isinstance(x.x, Keep) for x in loop.items)
    return keeps and loop.rows.is_fixed and not any(x.type.into for x in loop.keeps)


def during(reach: Reach, made: torch.Tensor) -> Reach:
    """For each trip of the host: the first row that is still to be read, and the last so far."""
    firsts = torch.cat([reach[:, 0].flip(0).cummin(0).values.flip(0), torch.tensor([NOTHING])])
    lasts = torch.cat([torch.tensor([-1]), reach[:, 1].cummax(0).values])
    return torch.stack([firsts[torch.cat([made.new_zeros(1), made[:-1]])], lasts[made]], 1)


def none_wraps(windows: list[Reach], ring: int) -> bool:
    return all((ends[:, 0] // ring == ends[:, 1] // ring).all() for ends in windows)


def fitted(loop: Loop, needed: torch.Tensor) -> Feed:
    """The feed that runs the least ahead of what each trip needs."""
    trips, feeds = len(needed), []
    for every in (n for n in range(1, trips + 1) if trips % n == 0):
        rises = needed[every - 1 :: every].diff()
        for rise in {0, *rises.unique()[-3:].tolist()}:
            first = int((needed - torch.arange(trips) // every * rise).max().clamp(min=0))
            feeds.append(Feed(loop, first, rise, every, int(needed.max().clamp(min=0))))
    return min(feeds, key=lambda feed: int(feed.dues(trips).sum()))
