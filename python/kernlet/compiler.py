"""The whole way from a model to a `Network`."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch

from .back.arena import Planner
from .back.calls import Code, lower
from .back.names import check_name
from .back.schedule import schedule
from .builder import Builder
from .checks import index_checks
from .errors import CompileError
from .front.example import Caller, Example, arguments_of
from .front.importer import Importer
from .front.tracing import quietly, trace
from .int8.calibration import checked, decibels, ranges_of
from .int8.quantise import Quantiser
from .int8.survey import divide_after_summing
from .ir import EXACT_INTEGERS, Domain, Program, fixed
from .network import Network
from .passes import accumulate_wide_pools, fuse_own_row, optimise
from .verify import run_example, verify, verify_plan

# About so many of the examples of an int8 model measure its errors.
REPORTED = 32


def compile(
    model: torch.nn.Module,
    example: Any,
    *,
    name: str = "model",
    max_nodes: int | None = None,
    max_edges: int | None = None,
    constants: Mapping[str, torch.Tensor] | None = None,
    rows: Mapping[str, str] | None = None,
    int8: Iterable[Any] | None = None,
) -> Network:
    """Compiles the model as it runs in eval mode, for one graph at a time. The model is not
    changed.

    Args:
        example: The arguments of `forward` by name, or a PyG `Data`.
        name: Starts the names of the files, and of all that they define.
        max_nodes, max_edges: The largest graph, for which the arena is planned.
        constants: Arguments that never change. They go into flash, and fix the number of their
            rows.
        rows: For a tensor whose size in the example leaves it open, "nodes", "edges" or "fixed".
        int8: Examples to calibrate on. With them the model computes in 8 bits.

    Raises:
        CompileError: If the model cannot be compiled, or its results would differ.
    """
    check_name(name)
    fixed_arguments = arguments_of(constants or {})
    arguments = arguments_of(example) | fixed_arguments
    caller = Caller(model, example, arguments)
    run_example(caller, arguments)
    if caller.data_type:
        with quietly():
            caller.forget_unused(arguments)
    read = Example.read({key: arguments[key] for key in caller.names}, rows or {})
    caller.anchor = next((key for key, role in read.roles.items() if role == "nodes"), None)
    domains = domains_of(read, {"nodes": max_nodes, "edges": max_edges}, set(fixed_arguments))

    b, exported = Builder(), trace(caller, read, domains)
    with torch.no_grad():
        program = Importer(b, read, domains).run(exported, caller.names, set(fixed_arguments))
        program = optimise(b, program, [fuse_own_row if int8 is None else divide_after_summing])
        program = accumulate_wide_pools(b, program, 4 if int8 is None else 1)
        program.checks = index_checks(b, program)
        verify(code := planned(b, program), caller, read, domains)
        if int8 is None:
            return Network(name, code)
        cases = checked(program, (arguments_of(case) for case in int8))
        quantiser = Quantiser(b, program, ranges_of(program, cases))
        quantised = quantiser.run()
        verify_plan(code := planned(b, quantised), quantised, read.tensors)
        errors = decibels(
            program, quantised, quantiser.origins, cases[:: 1 + len(cases) // REPORTED]
        )
        return Network(name, code, errors)


def planned(b: Builder, program: Program) -> Code:
    return lower(program, Planner(schedule(b, program)).run())


def domains_of(
    example: Example, limits: Mapping[str, int | None], constants: set[str]
) -> dict[str, Domain]:
    settled = {role for name, role in example.roles.items() if name in constants}
    settled |= {"nodes", "edges"} if "edge_index" in constants else set()
    domains = {}
    for role in filter(example.counts.__contains__, limits):
        count, limit = example.counts[role], limits[role]
        if role in settled:
            domains[role] = fixed(count)
        elif not isinstance(limit, int) or not 0 < limit < EXACT_INTEGERS.most:
            raise CompileError(
                f"max_{role} must be from 1 to 2^24, unless the graph is in constants="
            )
        elif count > limit:
            raise CompileError(
                f"the example has {count} {role}, which is more than max_{role}={limit}"
            )
        else:
            domains[role] = Domain(role, limit)
    return domains
