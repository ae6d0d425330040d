"""Runs `torch.export`, for every size of graph at once."""

import io
import logging
import os
import re
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ..errors import CompileError
from ..ir import Domain
from .example import Caller, Example
from .operators import LOWERINGS

LIBRARY = re.compile(
    r"[/\\](torch|torch_geometric|sympy)[/\\]|torch_geometric\.|^<|contextlib\.py$"
)
PACKAGE = str(Path(__file__).parents[1])
SOME_SIZES = (
    "the model works only for some numbers of nodes or edges. If the "
    "graph never changes, pass it in "
    "constants=. If a tensor has a fixed shape, say so with rows=."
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
def quietly() -> Iterator[None]:
    """What PyTorch has to say about a failure is in the error."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(), redirect_stderr(io.StringIO()), torch.no_grad():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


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
        return x * scale.view(shape) + ((0 if bias is None else bias) - mean * scale).view(shape)


def trace(
    caller: Caller, example: Example, domains: Mapping[str, Domain]
) -> torch.export.ExportedProgram:
    # Export takes lengths of 0 and 1 for constants. The check of the result tries those.
    varying = {role: rows for role, rows in domains.items() if not rows.is_fixed}
    counts = {role: max(example.counts[role], 2) for role in varying}
    dims = {
        role: torch.export.Dim(role, min=2, max=max(rows.most, 3)) for role, rows in varying.items()
    }
    tensors = example.resized(counts)
    shapes = tuple(
        {axis: dims[role]} if role in dims else None
        for name in caller.names
        for axis, role in [(1, "edges") if name == "edge_index" else (0, example.roles[name])]
    )
    arguments = tuple(
        tensors[name].clone(memory_format=torch.contiguous_format) for name in caller.names
    )
    try:
        with quietly():
            with PlainBatchNorm():
                exported = torch.export.export(
                    caller, arguments, dynamic_shapes=(shapes,), strict=False
                )
            functional = exported.run_decompositions(decompositions())
    except Exception as error:
        raise CompileError(explain(error)) from error
    if any(
        compares_counts(node.meta.get("val"))
        for node in exported.graph.find_nodes(op="placeholder")
    ):
        raise CompileError(f"{SOME_SIZES} It compares the number of nodes with that of edges")
    return functional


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
        first = "a branch or a length depends on the data, as with item(), int() or if"
    return f"torch.export cannot trace the model: {first}{place_of(error)}"
