"""Runs a program on whole tensors, for the range of each value and the error of its int8 form."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch

from ..back.interpreter import as_stored, count_of, evaluate, with_ends
from ..errors import CompileError
from ..ir import Domain, Kind, Program, Value
from ..kernels import KERNELS, NEUTRAL, REDUCERS

Case = Mapping[str, torch.Tensor]
Ranges = dict[Value, tuple[float, float]]


def compute(value: Value, args: list[Any], given: Case, counts: dict[Domain, int]) -> torch.Tensor:
    attrs, rows = value.attrs, count_of(value.rows, counts)
    out = torch.zeros(rows, value.width, dtype=value.kind.dtype)
    match value.op:
        case "input":
            return as_stored(attrs["array"], given[attrs["array"].name]).view(out.shape)
        case "constant":
            return attrs["data"]
        case "count":
            return out + count_of(attrs["of"], counts)
        case "slice":
            return args[0][:, attrs["start"] : attrs["start"] + value.width]
        case "reshape":
            return args[0].reshape(out.shape)
        case "accumulate":
            return REDUCERS[attrs["reduce"]](
                torch.cat([args[0], out + NEUTRAL[attrs["reduce"]]]), 0, True
            )
        case "nonzero":
            counts[value.rows] = len(found := args[0].nonzero()[:, :1])
            return found.int()
        case "concat" if value.form:
            forms = [{"x": x.form, "out": value.form} for x in value.operands]
            args = [KERNELS["copy_i8"].evaluate(x, out, own) for x, own in zip(args, forms)]
            return torch.cat(args, 1).to(out.dtype)
        case "concat":
            return torch.cat(args, 1)
    kernel, fold = KERNELS[value.op], attrs.get("fold", 1)
    views = dict(zip(kernel.operands, args)) | ({"out": out} if value.width else {})
    for at, (key, x) in enumerate(views.items()):
        if fold > 1 and (key == "out" or not kernel.reads_whole(at)):
            views[key] = x.reshape(rows * fold, x.shape[1] // fold)
    if (start := views.pop("start", None)) is not None:
        out.copy_(start)
    tallies = torch.zeros(rows, 1, dtype=torch.int32) if start is None else None
    views |= {key: tallies for key in ("counts", "distances", "spare") if key in kernel.parameters}
    forms = {
        key: x.form
        for key, x in zip([*kernel.operands, "out"], [*value.args, value])
        if x and x.form
    }  # type: ignore[assignment]
    evaluate(kernel, views, attrs, counts, 0, forms)  # type: ignore[arg-type]
    return out


def run(program: Program, case: Case) -> dict[Value, torch.Tensor]:
    given, known = with_ends(case), dict[Value, torch.Tensor]()
    counts = {x.rows: len(given[x.name]) for x in program.inputs if not x.rows.is_fixed}
    for value in program.values():
        known[value] = compute(value, [arg and known[arg] for arg in value.args], given, counts)
    return known


def checked(program: Program, examples: Iterable[Case]) -> list[Case]:
    cases = list(examples)
    if not cases:
        raise CompileError("int8= has no examples to calibrate on")
    for at, case in enumerate(cases):
        given, counts = with_ends(case), dict[Domain, int]()
        for array in program.inputs:
            if not isinstance(x := given.get(array.name), torch.Tensor):
                raise CompileError(f"example {at} of int8= lacks {array.name}")
            rows = counts.setdefault(array.rows, len(x) if x.dim() else 0)
            if (
                x.shape != tuple(rows if n < 0 else n for n in array.shape)
                or rows > array.rows.most
                and -1 in array.shape
            ):
                raise CompileError(
                    f"in example {at} of int8=, {array.name} has a wrong shape or is past its limit"
                )
            if not x.isfinite().all():
                raise CompileError(f"in example {at} of int8=, {array.name} is not finite")
    return cases


def ranges_of(program: Program, cases: Sequence[Case]) -> Ranges:
    """By the least and the greatest, which lose less than a percentile does."""
    ranges: Ranges = {}
    for at, case in enumerate(cases):
        try:
            known = run(program, case)
        except (IndexError, RuntimeError) as error:
            raise CompileError(f"the model fails on example {at} of int8=: {error}") from error
        for value, x in known.items():
            if value.kind == Kind.FLOAT and x.numel():
                low, high = map(float, x.nan_to_num(math.inf, math.inf, -math.inf).aminmax())
                old = ranges.get(value, (0, 0))
                ranges[value] = min(old[0], low), max(old[1], high)
    return ranges


def decibels(
    floats: Program, quantised: Program, origins: Mapping[Value, Value], cases: Sequence[Case]
) -> dict[Value, float]:
    """The signal over the error, of each value that stands for one in floats."""
    powers: dict[Value, torch.Tensor] = defaultdict(lambda: torch.zeros(2))
    for case in cases:
        exact = run(floats, case)
        for value, x in run(quantised, case).items():
            if (
                wanted := exact.get(origins.get(value, value))
            ) is not None and value.kind != Kind.INDEX:
                error = (
                    (value.form.dequantize(x) if value.form else x) - wanted
                    if x.shape == wanted.shape
                    else wanted
                )
                powers[value] += (
                    torch.stack([wanted, error]).nan_to_num(0, 0, 0).square().flatten(1).sum(1)
                )
    return {
        value: float(10 * (signal / noise).log10())
        for value, (signal, noise) in powers.items()
        if noise
    }
