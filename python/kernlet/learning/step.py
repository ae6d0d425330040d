"""The program of one step: the loss, the gradients, and the checks that come before any write.

A refused step must change nothing, and there is no room for a second copy of the parameters. So the
step tests sizes from which no update can overflow: of each gradient, or of the two factors of one
that is never stored, and of the rate.
"""

from collections import defaultdict
from dataclasses import replace

import torch

from ..errors import CompileError
from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import NATURAL, ONE, Array, Type
from ..graph.learned import LOSS, RATE, Learned, Outer, is_learned
from ..graph.ops import Columns, Input, Map, Value
from ..graph.program import Program, in_order
from ..graph.rewrite import rewritten
from ..graph.simplify import for_floats, simplified
from ..loops.products import BLOCK
from ..loops.schedule import VIEWS
from . import rules
from .backward import Backward
from .stored import Layout
from .views import total

# The square of a gradient, which Adam takes, is then a float too.
MOST_FACTOR, MOST_GRADIENT, MOST_RATE = 2.0**31, 2.0**62, 2.0**10


def split(joint: Program, targets: set[str]) -> tuple[Program, Program]:
    """The program of the model's results, and that of its loss."""

    def needs_target(value: Value) -> bool:
        sources = (x for x in in_order([value], joint.needs) if isinstance(x, Input))
        return any(x.array.source in targets for x in sources)

    inputs = [x for x in joint.inputs if x.source not in targets]
    results = {array: x for array, x in joint.results.items() if array is not LOSS}
    checks = [x for x in joint.checks if not needs_target(x)]
    forward = Program(inputs, results, checks, dict(joint.definitions))
    if forward.given != joint.given:
        raise CompileError("the target has rows of a set that no argument of the model has")
    return forward, replace(
        joint, results={LOSS: joint.results[LOSS]}, definitions=dict(joint.definitions)
    )


def arranged(b: Builder, program: Program) -> Program:
    b.definitions = dict(program.definitions)
    program = rewritten(b, simplified(b, program), [rules.multiply_later])
    return simplified(b, rewritten(b, program, [rules.take_bias]))


def finished(b: Builder, program: Program) -> Program:
    program = rewritten(b, program, [rules.drop_stops], is_exact=True)
    return rewritten(b, for_floats(b, program), [rules.skip_zeros], is_exact=True)


def for_running(b: Builder, forward: Program) -> Program:
    return finished(b, arranged(b, rewritten(b, forward, [rules.drop_stops], is_exact=True)))


def with_gradients(b: Builder, loss: Program) -> Program:
    """A parameter that the loss does not depend on has no result, and so stays as it is."""
    program = arranged(b, loss)
    found = Backward(b, program, {}).run(program.results[LOSS])
    if not found:
        raise CompileError(
            "the loss has no gradient for any parameter of the optimiser. Look for detach, "
            "no_grad, argmax or rounding on the way"
        )
    results = program.results | {x.array: gradient for x, gradient in found.items()}
    program = rewritten(b, replace(program, results=results), [rules.drop_stops], is_exact=True)
    return finished(b, simplified(b, program))


def guarded(b: Builder, program: Program, layout: Layout) -> Program:
    b.layer, results = "checks", dict[Array, Value]()
    sizes: dict[float, dict[Value, None]] = defaultdict(dict)

    def within(x: Value, most: float) -> Value:
        """What an update reads must be no view of a parameter, which may have changed by then."""
        parts = in_order([x], lambda each: each.operands if isinstance(each, VIEWS) else ())
        x = b.make(Map, ONE, x.width, fn.COPY, (x,)) if any(map(is_learned, parts)) else x
        whole = x.x if isinstance(x, Columns) and x.x.width <= 2 * x.width else x
        sizes[most][b.reduce(fn.ADD, b.map(fn.ABS, whole), whole.width)] = None
        return x

    def below(x: Value, most: float) -> Value:
        """The bits of floats from 0 on are in their order, and those of a NaN lie outside."""
        return b.check(b.map(fn.BITS, x), Type(0, int(torch.tensor(most).view(torch.int32))))

    for array, value in program.results.items():
        if isinstance(value, Outer):
            factors = (within(x, MOST_FACTOR) for x in (value.lhs, value.rhs))
            results[array] = b.make(Outer, ONE, value.width, *factors, value.gate)
        else:
            results[array] = within(value, MOST_GRADIENT)
    # The microkernel skips a row of deltas that are 0, and would not meet a NaN in it.
    for value in program.values():
        if isinstance(value, Outer) and value.rows is not ONE and not value.clock:
            if value.rhs.width >= BLOCK:
                row = b.reduce(fn.ADD, b.map(fn.ABS, value.rhs), value.rhs.width)
                sizes[MOST_GRADIENT][b.scatter(fn.ADD, row, b.origin(row.rows), ONE)] = None
    checks = [below(total(b, list(terms)), most) for most, terms in sizes.items()]
    optimisers = [x.optimiser for x in results if isinstance(x, Learned) and x.optimiser]
    # A decay of more than the whole parameter would make it grow.
    steepest = max(x.share * max(x.weight_decay, 1 / MOST_RATE) for x in optimisers)
    rate, steps = (b.make(Input, ONE, 1, x) for x in (RATE, layout.steps))
    unsigned = b.map(fn.WHERE, b.map(fn.EQUAL, rate, 0), 0, rate)
    checks.append(below(unsigned, 1 / max(steepest, 1 / MOST_RATE)))
    results[layout.steps] = b.map(fn.ADD, b.map(fn.MIN, steps, NATURAL.high - 1), 1)
    return replace(program, results=results, checks=[*program.checks, *checks])
