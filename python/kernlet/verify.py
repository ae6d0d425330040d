"""Checks the lowered calls against the model itself, so that a wrong model is never returned."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .back.calls import Call, Code
from .back.interpreter import Interpreter
from .errors import CompileError
from .front.example import Caller, Example, Tensors
from .front.tracing import place_of, quietly
from .int8.calibration import run
from .ir import Domain, Kind, Program

# Of the largest output. Rounding stays far below it, and a wrong step far above.
TOLERANCE = 3e-4


class Neighbours(TorchFunctionMode):
    """Notes the model's searches. Near ties may fall either way, so the interpreter takes their
    results."""

    def __init__(self) -> None:
        super().__init__()
        self.searches: list[tuple[torch.Tensor, torch.Tensor]] = []

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if str(func).startswith("kernlet.knn_graph"):
            self.searches.append((args[0].float().clone(), result[0].unsqueeze(1)))
        return result

    def replay(self, call: Call, _: int, views: dict[str, torch.Tensor]) -> None:
        for points, found in self.searches if call.kernel == "knn" else []:
            if found.shape == views["out"].shape and difference(views["x"], points) <= TOLERANCE:
                views["out"].copy_(found)


def difference(actual: torch.Tensor, expected: torch.Tensor) -> float:
    """The greatest error, over the largest value. What the model itself cannot compute is left
    out."""
    if actual.shape != expected.shape:
        return torch.inf
    is_finite = expected.isfinite()
    if not is_finite.any():
        return 0.0
    errors = (actual.double() - expected.double())[is_finite].abs().nan_to_num(torch.inf)
    # Below this, the outputs are what is left of terms that cancel.
    return float(errors.max() / expected[is_finite].double().abs().max().clamp(min=1e-2))


def other_sizes(example: Example, domains: Mapping[str, Domain]) -> Iterator[dict[str, int]]:
    """One of another size, and those that export does not vouch for."""
    varying = {role: rows.most for role, rows in domains.items() if not rows.is_fixed}
    usual = {"nodes": 13, "edges": 37}
    other = {role: min(most, usual[role]) for role, most in varying.items()}
    yield {role: n - (n == example.counts[role] and n > 1) for role, n in other.items()}
    for edges in (0, 1) if "edges" in varying else (0,):
        yield {role: min(most, 1 if role == "nodes" else edges) for role, most in varying.items()}


def expect(caller: Caller, tensors: Tensors) -> tuple[list[torch.Tensor], Neighbours]:
    with quietly(), Neighbours() as neighbours:
        return caller.results(tensors), neighbours


def run_example(caller: Caller, tensors: Tensors) -> tuple[list[torch.Tensor], Neighbours]:
    try:
        return expect(caller, tensors)
    except Exception as error:
        raise CompileError(f"the model fails on its example: {error}{place_of(error)}") from error


def compare(
    code: Code, tensors: Tensors, expected: list[torch.Tensor], neighbours: Neighbours, where: str
) -> None:
    try:
        results = Interpreter(code, tensors).run(neighbours.replay)
    except IndexError as error:
        raise CompileError(f"the compiled model refuses {where}: {error}") from error
    for array, actual, wanted in zip(code.outputs, results, expected, strict=True):
        if (gap := difference(actual, wanted)) > TOLERANCE:
            raise CompileError(
                f"on {where}, {array.name} would differ from the model's "
                f"by {gap:.2g} of its largest "
                "value. The model may be random, keep state, branch on a "
                "size, or lose its digits in f32"
            )


def verify(code: Code, caller: Caller, example: Example, domains: Mapping[str, Domain]) -> None:
    compare(code, example.tensors, *run_example(caller, example.tensors), "the example")
    for counts in filter(None, other_sizes(example, domains)):
        tensors = example.resized(counts)
        try:
            expected = expect(caller, tensors)
        except Exception:
            # Such as a maximum over no edges, for which the model has no answer to compare with.
            continue
        where = "a graph of " + " and ".join(f"{count} {role}" for role, count in counts.items())
        compare(code, tensors, *expected, where)


def verify_plan(code: Code, program: Program, tensors: Tensors) -> None:
    """Of an int8 model, whose results are not the float model's: its calls do what its steps
    say."""
    known = run(program, tensors)
    for array, actual, value in zip(
        code.outputs, Interpreter(code, tensors).run(), program.results
    ):
        # A float sum in another order may round the other way, once or twice.
        wanted = known[value].view(actual.shape)
        if array.kind == Kind.FLOAT and difference(actual, wanted) > 0.1:
            raise CompileError(f"in 8 bits, {array.name} swings with the last bit of a float")
