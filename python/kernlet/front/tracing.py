"""Runs `torch.export`, for every size of graph at once."""

import io
import logging
import os
import re
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode

from ..errors import CompileError
from ..graph.domains import Domain
from .arguments import Tensors
from .caller import Caller
from .example import Example
from .operators import LOWERINGS
from .stand_ins import standing_in
from .stops import Stops

LIBRARY = re.compile(
    r"[/\\](torch|torch_geometric|sympy)[/\\]|torch_geometric\.|^<|contextlib\.py$"
)
PACKAGE = str(Path(__file__).parents[1])
TORCH = str(Path(torch.__file__).parent)
SOME_SIZES = (
    "the model works only for some numbers of nodes or edges. If the graph never changes, pass it "
    "in constants=. If a tensor has a fixed shape, say so with rows=."
)
ON_THE_DATA = (
    "a branch or a length depends on the data, as with item(), int() or if. Use torch.where in "
    "place of a branch, and give a scatter its dim_size"
)


def place_in(stack: str) -> str:
    """The innermost line of a printed stack that the user wrote, or else the layer's own."""
    frames = re.findall(r'File "(.*)", line (\d+), in .*\n(?: {3,}(.*))?', stack + "\n")
    frames = [frame for frame in frames if not frame[0].startswith(PACKAGE + os.sep)]
    own = [frame for frame in frames if not LIBRARY.search(frame[0])] or frames
    return "\n  at {}:{}: {}".format(*own[-1]) if own else ""


def place_of(error: BaseException) -> str:
    return place_in("".join(traceback.format_tb(error.__traceback__)))


@cache
def decompositions() -> dict[Any, Any]:
    """PyTorch's own way to write the operators that have no lowering with those that do."""
    table: dict[Any, Any] = torch.export.default_decompositions().materialize()
    return {op: rule for op, rule in table.items() if op.overloadpacket.__name__ not in LOWERINGS}


@contextmanager
def without_dumps() -> Iterator[None]:
    """When export fails it prints its whole graph, and the error has what matters of that."""
    printed, held = io.StringIO(), list[logging.LogRecord]()
    loggers = [x for name, x in logging.root.manager.loggerDict.items() if name.startswith("torch")]
    handlers = {handler for x in loggers for handler in getattr(x, "handlers", [])}
    for handler in handlers:
        handler.addFilter(held.append)  # type: ignore[arg-type]
    try:
        with redirect_stderr(printed):
            yield
    finally:
        for handler in handlers:
            handler.removeFilter(held.append)  # type: ignore[arg-type]
    sys.stderr.write(printed.getvalue())
    for record in held:
        logging.getLogger(record.name).handle(record)


class PlainBatchNorm(TorchFunctionMode):
    """PyTorch's own asks whether there are any rows, which export cannot tell of selected edges."""

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = kwargs or {}
        if func is not torch.nn.functional.batch_norm or options["training"]:
            return func(*args, **options)
        x, mean, variance = args
        shape = (-1, *[1] * (x.dim() - 2))
        weight, bias = (options[key] for key in ("weight", "bias"))
        scale = (variance + options["eps"]).rsqrt() * (1 if weight is None else weight)
        return (x - mean.view(shape)) * scale.view(shape) + (
            0 if bias is None else bias.view(shape)
        )


Site = tuple[str, int, int]


class Numbers(TorchFunctionMode):
    """Lets Python read a tensor that does not depend on the input, as in `int(batch.max()) + 1`.

    Without `answers` it notes what each read gives. With them it gives those, and keeps the
    tensor as a claim, which the importer must then prove.
    """

    READS = (torch.Tensor.__int__, torch.Tensor.__index__, torch.Tensor.__bool__, torch.Tensor.item)

    def __init__(self, answers: Mapping[Site, int] | None = None) -> None:
        super().__init__()
        self.answers, self.visits = answers, Counter[tuple[str, int]]()
        self.noted: dict[Site, int] = {}
        self.claims: list[tuple[torch.Tensor, int, str]] = []

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func not in self.READS or args[0].is_floating_point():
            return func(*args, **(kwargs or {}))
        frame: Any = sys._getframe(1)
        while frame.f_code.co_name == "__torch_function__" or frame.f_code.co_filename.startswith(
            TORCH + os.sep
        ):
            frame = frame.f_back
        line = frame.f_code.co_filename, frame.f_lineno
        self.visits[line] += 1
        site = (*line, self.visits[line])
        if self.answers is None:
            return self.noted.setdefault(site, func(*args))
        if site not in self.answers:
            return func(*args)
        tensor = args[0].bool() if func is torch.Tensor.__bool__ else args[0]
        stack = "".join(traceback.format_stack(frame))
        self.claims.append((tensor.long(), self.answers[site], place_in(stack)))
        return self.answers[site]


@dataclass
class Trace:
    exported: torch.export.ExportedProgram
    # For each of the last outputs, the number that it was taken to be, and the user's line.
    claims: list[tuple[int, str]]


def symbolic_len(x: Any, own: Any = len) -> Any:
    """Python's own turns the count of a tensor's rows into the example's."""
    return x.shape[0] if isinstance(x, torch.Tensor) and x.dim() else own(x)


class Traced(torch.nn.Module):
    def __init__(self, caller: Caller, names: list[str], numbers: Numbers) -> None:
        super().__init__()
        self.model, self.caller, self.names, self.numbers = caller.model, caller, names, numbers

    def forward(self, *tensors: torch.Tensor) -> list[torch.Tensor]:
        stops = Stops() if self.caller.lesson else nullcontext()
        with PlainBatchNorm(), self.numbers, stops, patch("builtins.len", symbolic_len):
            results = self.caller({name: x.clone() for name, x in zip(self.names, tensors)})
        return results + [tensor for tensor, *_ in self.numbers.claims]


def steady_numbers(caller: Caller, cases: list[Tensors]) -> dict[Site, int]:
    runs = []
    for case in cases:
        try:
            with Numbers() as numbers, warnings.catch_warnings(), standing_in(caller.model):
                warnings.simplefilter("ignore")
                caller.results(case)
        except Exception:
            # The check of the compiled model reports the sizes at which the model fails.
            continue
        runs.append(numbers.noted)
    return {site: n for site, n in runs[0].items() if all(x.get(site) == n for x in runs)}


def trace(
    caller: Caller, example: Example, domains: Mapping[str, Domain], constants: set[str]
) -> Trace:
    # Export takes lengths of 0 and 1 for constants. The check of the result tries those.
    varying = {role: rows for role, rows in domains.items() if not rows.is_fixed}
    counts = {role: max(example.counts[role], 2) for role in varying}
    dims = {
        role: torch.export.Dim(
            f"set{at}" if not role.isidentifier() else role, min=2, max=max(rows.most, 3)
        )
        for at, (role, rows) in enumerate(varying.items())
    }
    tensors = example.resized(counts, constants)
    other = example.resized({role: n + 3 for role, n in counts.items()}, constants, seed=1)
    numbers = Numbers(steady_numbers(caller, [example.tensors, tensors, other]))
    shapes = tuple(
        {int(name in example.ends): dims[role]} if (role := example.roles[name]) in dims else None
        for name in tensors
    )
    arguments = tuple(x.clone(memory_format=torch.contiguous_format) for x in tensors.values())
    try:
        with without_dumps(), warnings.catch_warnings(), standing_in(caller.model):
            module = Traced(caller, list(tensors), numbers)
            # PyTorch's own recurrent layers do this on each call.
            warnings.filterwarnings("ignore", "The tensor attributes? .*_flat_weights")
            exported = torch.export.export(
                module, arguments, dynamic_shapes=(shapes,), strict=False
            )
            with warnings.catch_warnings():
                # PyTorch's own use of a class that it has deprecated.
                warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)
                functional = exported.run_decompositions(decompositions())
    except Exception as error:
        raise CompileError(explain(error)) from error
    placeholders = exported.graph.find_nodes(op="placeholder")
    if any(compares_counts(node.meta.get("val")) for node in placeholders):
        raise CompileError(f"{SOME_SIZES} It compares the number of nodes with that of edges")
    return Trace(functional, [(number, place) for _, number, place in numbers.claims])


def compares_counts(traced: Any) -> bool:
    """Export refuses a branch on one count, but takes a branch on both for an assumption."""
    shapes: Any = getattr(getattr(traced, "fake_mode", None), "shape_env", None)
    return bool(shapes) and any(len(shapes.replace(x.expr).free_symbols) > 1 for x in shapes.guards)


def explain(error: Exception) -> str:
    first = str(error).strip().split("\n\n")[0]
    if "Constraints violated" in first:
        reasons = "\n".join(line for line in first.splitlines() if line.startswith("  - "))
        return f"{SOME_SIZES} torch.export says:\n{reasons}"
    if "data-dependent" in first:
        first = ON_THE_DATA
    return f"torch.export cannot trace the model: {first}{place_of(error)}"
