"""Drops the variables, pointers and buffers that nothing needs, which C compilers warn of."""

from collections import Counter
from typing import Any

from . import ir


def subject(statement: Any) -> ir.Var | ir.Span | None:
    """What a statement only makes or updates."""
    match statement:
        case ir.Let(var=made) | ir.Assign(var=made):
            return made
        case ir.Point(pointer=span) | ir.Declare(buffer=span):
            return span
    return None


def needs(node: Any) -> Counter[ir.Var | ir.Span]:
    """All that it names. A counter's own updates are no reason to keep it."""
    if isinstance(node, list | ir.For | ir.If):
        total: Counter[ir.Var | ir.Span] = Counter()
        for child in ir.children(node):
            total.update(needs(child))
        return total
    own = subject(node)
    return Counter(x for x in ir.walk(node) if isinstance(x, ir.Var | ir.Span) and x is not own)


def drop_unused(code: ir.Code) -> None:
    needed = needs([code.body, code.prologue, *code.counts.values()])

    def sweep(block: ir.Block) -> bool:
        has_dropped = False
        for at, statement in reversed([*enumerate(block)]):
            if isinstance(statement, ir.For | ir.If):
                has_dropped |= sweep(statement.body)
            elif (own := subject(statement)) is not None and not needed[own]:
                needed.subtract(needs(block.pop(at)))
                has_dropped = True
        return has_dropped

    while sweep(code.body) | sweep(code.prologue):
        pass
