"""The whole way from a model to a `Network`."""

import operator
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch

from .errors import CompileError
from .front.arguments import name_of
from .front.caller import Caller
from .front.example import FIXED, Example
from .front.importer import Importer
from .front.isolation import own_copy, refuse_state, shielding
from .front.tracing import place_of, trace
from .graph.builder import Builder
from .graph.domains import Domain, Given, fixed
from .graph.program import Program
from .graph.simplify import for_floats, simplified
from .host import Interface
from .integer.accuracy import quantised
from .integer.quantise import Quantiser
from .learning import step
from .learning.check import GradientCheck
from .learning.learner import Learner
from .learning.lesson import Lesson
from .learning.stored import Layout
from .loops.ir import Code
from .loops.lower import lower
from .loops.memory import plan_memory
from .loops.proof import prove
from .network import Network
from .render.c import C
from .render.names import check_name
from .samples import Samples
from .updates import make_general
from .verify import Verifier

MOST_ROWS = (1 << 24) - 1
MOST_BYTES = (1 << 31) - 1


def compile(
    model: torch.nn.Module,
    example: Any,
    *,
    name: str = "model",
    max_nodes: int | None = None,
    max_edges: int | None = None,
    max_rows: Mapping[Any, int] | None = None,
    constants: Mapping[str, Any] | None = None,
    rows: Mapping[str, str] | None = None,
    int16: Iterable[Any] | None = None,
    int8: Iterable[Any] | None = None,
    min_db: float = 30,
    updatable: bool = False,
    loss: Callable[..., torch.Tensor] | None = None,
    target: Any = None,
    optimizer: torch.optim.Optimizer | None = None,
) -> Network:
    """Compiles the model as it runs in eval mode, for one graph at a time. The model is not
    changed.

    Args:
        example: The arguments of `forward`, by name or as a tuple, or a PyG `Data`.
        name: Starts the names of the files, and of all that they define.
        max_nodes, max_edges: The largest graph, for which the arena is planned.
        max_rows: The limits of further sets, by the name of a tensor, a node type or an edge type.
        constants: Arguments that never change. They go into flash, and fix the number of their
            rows.
        rows: For a tensor whose size in the example leaves it open, its set, or "fixed".
        int16, int8: Examples to calibrate on. With them the model computes in integers: of 16
            bits, or as narrow as the floor allows.
        min_db: The floor for every output column of an integer model.
        updatable: Whether firmware can take new weights, from `Network.weights`.
        loss, target, optimizer: With these it can learn on the device. The loss takes the model's
            result and a target like this one. The optimiser says which parameters learn, and how.

    Raises:
        CompileError: If the model cannot be compiled, or its results would differ.
    """
    with as_compile_errors():
        check_name(name)
        if int16 is not None and int8 is not None:
            raise CompileError(
                "pass int16= or int8=, not both; int8= keeps 16 bits where it needs them"
            )
        examples = int16 if int8 is None else int8
        lesson = None
        if any(x is not None for x in (loss, target, optimizer)):
            lesson = Lesson(loss, target, optimizer)  # type: ignore[arg-type]
            if examples is not None or updatable:
                raise CompileError(
                    "a model learns in floats, and its weights are then in net.learned. Leave out "
                    "int16=, int8= and updatable="
                )
        # New weights are judged on them again.
        examples = list(examples) if updatable and isinstance(examples, Iterator) else examples
        limits = {"nodes": max_nodes, "edges": max_edges, **(max_rows or {})}
        job = Job(
            name,
            example,
            limits,
            constants or {},
            rows or {},
            examples,
            int8 is not None,
            min_db,
            updatable,
            lesson,
        )
    net, unchecked = job.run(model)
    for where in unchecked:
        warnings.warn(f"{name} could not be checked on {where}", stacklevel=2)
    return net


@dataclass
class Job:
    """All that `compile` was given but the model."""

    name: str
    example: Any
    limits: Mapping[Any, Any]
    constants: Mapping[str, Any]
    rows: Mapping[str, str]
    examples: Iterable[Any] | None
    narrows: bool
    min_db: float
    is_updatable: bool
    lesson: Lesson | None

    def run(
        self, model: torch.nn.Module, earlier: Quantiser | None = None
    ) -> tuple[Network, list[str]]:
        """Also returns the sizes that could not be checked."""
        with (
            as_compile_errors(),
            torch.no_grad(),
            shielding(model, own := own_copy(model)) as modules,
        ):
            if self.is_updatable:
                make_general(own)
            caller, lesson = called(own, self.example, self.constants), self.lesson
            learned = lesson.parameters(model, own) if lesson else {}
            if lesson:
                caller.take_target(lesson.target)
            fixed_names = {name_of(path) for path in caller.tensors if path[0] in self.constants}
            given = {key: limit for key, limit in self.limits.items() if limit is not None}
            targets = set(map(name_of, caller.targets))
            caller.example = read = Example.read(caller.tensors, self.rows, given, targets)
            domains = domains_of(read, self.limits, fixed_names)
            verifier = Verifier(caller, read, fixed_names)
            refuse_state(modules, lambda: caller.results(read.tensors))
            caller.find_updates(read.resized({}, fixed_names))
            results = caller.untouched()
            for role in verifier.may_be_empty(domains):
                domains[role] = replace(domains[role], least=0)

            b, taught = Builder(has_gradients=bool(lesson)), with_loss(caller, lesson)
            traced, importer = (
                trace(taught, read, domains, fixed_names),
                Importer(b, read, domains, learned),
            )
            program = importer.run(traced, fixed_names, results, caller.updated)
            if lesson:
                program, loss = step.split(program, targets)
                program = step.for_running(b, program)
            else:
                program = simplified(b, program)
                program = for_floats(b, program) if self.examples is None else program
            copied = replace(read, tensors={name: x.clone() for name, x in read.tensors.items()})
            samples = Samples(copied, fixed_names, domains, [x for _, x in results])
            unchecked = verifier.run(program, domains, samples.results)
            interface, accuracy = Interface.of(caller, fixed_names), None
            if self.examples is not None:
                settings = self.examples, self.narrows, self.min_db, earlier
                program, accuracy = quantised(b, program, interface, *settings)
            code, learner = loops_of(b, program, self.is_updatable), None
            if lesson:
                loss = step.with_gradients(b, loss)
                GradientCheck(replace(verifier, caller=taught), learned).run(loss, domains)
                layout = Layout.of(own, learned.values(), lesson.steps)
                code = with_learning(b, code, loss, layout)
                learner = Learner(loss, layout, lesson.rate, Learner.entries_of(model, learned))
            again = self.run if self.is_updatable else None
            net = Network(self.name, program, code, interface, samples, accuracy, again, learner)
            return net, unchecked


@contextmanager
def as_compile_errors() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    # The passes recurse along a model's steps.
    sys.setrecursionlimit(max(limit, 20_000))
    try:
        yield
    except CompileError:
        raise
    except Exception as error:
        raise CompileError(f"compiling failed with {error!r}{place_of(error)}") from error
    finally:
        sys.setrecursionlimit(limit)


def called(model: torch.nn.Module, example: Any, constants: Mapping[str, Any]) -> Caller:
    """NumPy's arrays stand for tensors, unless the model takes them as they are."""
    failure = None
    for takes_numpy in (False, True):
        caller = Caller.of(model, example, constants, takes_numpy)
        try:
            caller.try_out()
            return caller
        except Exception as error:
            failure = failure or error
    assert failure
    raise CompileError(f"the model fails on its example: {failure}{place_of(failure)}") from failure


def with_loss(caller: Caller, lesson: Lesson | None) -> Caller:
    if lesson is None:
        return caller
    try:
        (taught := replace(caller, lesson=lesson)).untouched()
    except Exception as error:
        raise CompileError(f"the loss fails on its example: {error}{place_of(error)}") from error
    return taught


def domains_of(
    example: Example, limits: Mapping[Any, Any], constants: set[str]
) -> dict[str, Domain]:
    settled = {example.roles[name] for name in constants}
    settled |= {
        role or "nodes" for name in constants & set(example.ends) for role in example.ends[name]
    }
    limits, domains = {name_of((key,)): limit for key, limit in limits.items()}, {}
    edge_sets = {example.roles[name] for name in example.ends} | {"edges"}
    for role, count in example.counts.items():
        option = f"max_{role}" if role in ("nodes", "edges") else f"max_rows[{role!r}]"
        if role in settled - {FIXED}:
            domains[role] = fixed(count)
            continue
        try:
            limit = operator.index(limits.get(role))  # type: ignore[arg-type]
        except TypeError:
            limit = 0
        if not 0 < limit <= MOST_ROWS:
            raise CompileError(
                f"{option} must be a whole number from 1 to 2^24 - 1, "
                "unless the graph is in constants="
            )
        if count > limit:
            raise CompileError(
                f"the example has {count} {role}, which is more than {option}={limit}"
            )
        domains[role] = Given(role, limit, least=int(role not in edge_sets))
    return domains


def loops_of(b: Builder, program: Program, is_updatable: bool, other: Code | None = None) -> Code:
    code = lower(b, program, is_updatable, other)
    plan_memory(code)
    sizes = {"the arena": code.arena_bytes} | {
        x.name: 4 * x.length for x in [*code.inputs, *code.outputs]
    }
    for what, size in sizes.items():
        if size > MOST_BYTES:
            raise CompileError(
                f"at the limits, {what} would take {size:,} bytes, "
                "and 2 GiB is the most. Lower them"
            )
    prove(code)
    if is_updatable:
        code.plan_hash = 0
        code.plan_hash = zlib.crc32(C(code, "model", False).plan().encode())
    return code


def with_learning(b: Builder, code: Code, gradients: Program, layout: Layout) -> Code:
    """One arena serves both calls."""
    learning = loops_of(b, step.guarded(b, gradients, layout), False, code)
    arena_bytes = max(code.arena_bytes, learning.arena_bytes)
    return replace(code, arena_bytes=arena_bytes, learning=learning, layout=layout)
