"""Applies rules to a program until none changes it. A rule may return a better way to make a
value."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from . import functions as fn
from .builder import Builder, unspread
from .ops import Constant, Map, Value
from .program import Program, in_order
from .strides import numbered

MOST_SWEEPS = 8


@dataclass
class Context:
    b: Builder
    # Of the values so far. What a rule has made on the way counts as used once.
    uses: Counter[Value]
    # As they were when the sweep began, by the new form of what they use.
    users: dict[Value, list[Value]]
    mixtures: dict[Value, Any] = field(default_factory=dict)

    def is_private(self, value: Value) -> bool:
        return self.uses[value] <= 1

    def narrow(self, value: Value) -> Value:
        """Without its repeated columns."""
        heads = unspread(value).width
        return self.b.take(value, numbered(heads) * (value.width // heads))


Rule = Callable[[Context, Value], Value | None]


def rewritten(
    b: Builder, program: Program, rules: Sequence[Rule], is_exact: bool = False
) -> Program:
    """Rules that round in another way are kept from what is then rounded to a whole number."""
    for _ in range(MOST_SWEEPS):
        values, uses = program.values(), program.uses()
        jumps = [x for x in values if isinstance(x, Map) and x.function.jumps and not is_exact]
        frozen = set(in_order(jumps, lambda x: x.operands))
        users: dict[Value, list[Value]] = defaultdict(list)
        for value in values:
            for each in dict.fromkeys(value.operands):
                users[each].append(value)
        context, new = Context(b, Counter(), defaultdict(list)), dict[Value, Value]()
        for old in values:
            value = b.remake(old, new)
            for rule in rules if old not in frozen else []:
                b.layer = value.layer
                value = rule(context, value) or value
            new[old] = value
            context.uses[value] += uses[old]
            context.users[value] += users[old]
        if all(value is old for old, value in new.items()):
            break
        program = program.mapped(new)
        b.definitions.update(program.definitions)
    return program


def constant_row(value: Value) -> torch.Tensor | None:
    """The finite floats that every row of it is."""
    source = (
        getattr(value, "x", value)
        if hasattr(value, "axes") and not hasattr(value, "row_axes")
        else value
    )
    if not isinstance(source, Constant) or len(source.data) > 1 or not source.type.is_float:
        return None
    row = source.data.expand(1, source.width)[0].double()
    row = row if source is value else row[value.positions]  # type: ignore[attr-defined]
    return row if row.isfinite().all() else None


def operands_of(value: Value, *functions: fn.Function) -> tuple[Value, ...]:
    """Those of a map by one of these functions. Any other value has none."""
    return value.args if isinstance(value, Map) and value.function in functions else ()
