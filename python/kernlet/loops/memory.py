"""Gives each buffer of the arena its place.

A buffer lives from its declaration to its last use, and to the end of any loop that it is used in
but was declared outside of. Buffers whose lives meet must lie apart. That is the packing of
rectangles in a strip, so a few orders are tried, each with the lowest gap that fits.
"""

from itertools import count

from . import ir
from .ir import Buffer, Code

ARENA_ALIGNMENT = 8
# The products of integers load whole words.
LEAST_ALIGNMENT = 4


def lifetimes(body: ir.Block) -> dict[Buffer, range]:
    clock, first, last = count(), dict[Buffer, int](), dict[Buffer, int]()

    def visit(block: ir.Block) -> set[Buffer]:
        used: set[Buffer] = set()
        for statement in block:
            now, parts = next(clock), ir.children(statement)
            if isinstance(statement, ir.Declare):
                first[statement.buffer] = now
            own = set[Buffer]()
            if isinstance(statement, ir.For | ir.If):
                parts = [x for x in parts if x is not statement.body]
                own = {x for x in visit(statement.body) if first[x] < now}
                now = next(clock)
            own.update(x for x in ir.walk(parts) if isinstance(x, Buffer) and x.is_in_arena)
            last.update(dict.fromkeys(own, now))
            used |= own
        return used

    visit(body)
    return {buffer: range(start, last[buffer] + 1) for buffer, start in first.items()}


def bytes_of(buffer: Buffer) -> int:
    return rounded_up(buffer.length * buffer.kind.size, LEAST_ALIGNMENT)


def rounded_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def packed(order: list[Buffer], lives: dict[Buffer, range]) -> dict[Buffer, int]:
    offsets: dict[Buffer, int] = {}
    for buffer in order:
        life, offset = lives[buffer], 0
        others = [x for x in offsets if lives[x].start < life.stop and life.start < lives[x].stop]
        for other in sorted(others, key=offsets.__getitem__):
            if offset + bytes_of(buffer) <= offsets[other]:
                break
            offset = max(offset, rounded_up(offsets[other] + bytes_of(other), buffer.kind.size))
        offsets[buffer] = offset
    return offsets


def plan_memory(code: Code) -> None:
    lives = lifetimes(code.body)

    def top(offsets: dict[Buffer, int]) -> int:
        return max((offset + bytes_of(x) for x, offset in offsets.items()), default=0)

    keys = [
        lambda x: -bytes_of(x),
        lambda x: -len(lives[x]),
        lambda x: -bytes_of(x) * len(lives[x]),
    ]
    offsets = min((packed(sorted(lives, key=key), lives) for key in keys), key=top)
    # Upside down, the small buffers of inner loops lie first, where short offsets reach them.
    code.arena_bytes = rounded_up(max(top(offsets), 1), ARENA_ALIGNMENT)
    is_symmetric = all(x.kind.size <= LEAST_ALIGNMENT for x in lives)
    for buffer, offset in offsets.items():
        buffer.offset = top(offsets) - offset - bytes_of(buffer) if is_symmetric else offset
