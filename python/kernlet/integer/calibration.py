"""Reads the examples of an integer model, and finds the range of each value on them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import torch

from ..errors import CompileError
from ..front.arguments import Tensors, as_tensor
from ..graph import functions as fn
from ..graph.domains import ONE, Array, Domain, Given
from ..graph.ops import Check, Contract, Input, Reduce, Refusal, Scatter, Value
from ..graph.program import Evaluation, Program
from ..host import Interface
from .numbers import MASK, Span

Case = dict[Array, torch.Tensor]
# An example that goes so many times as far as the usual one is a faulty reading.
OUTLIER = 16
# A state that no example sets is run for so many steps.
WARM_UP = 24
MOST_SAMPLES = 2048


def cases_of(program: Program, interface: Interface, examples: Iterable[Any]) -> list[Case]:
    if not isinstance(examples, Iterable) or isinstance(examples, dict | str):
        raise CompileError(
            "int16= and int8= take a list of examples to calibrate on, or a DataLoader"
        )
    cases: list[Case] = []
    for item in examples:
        for example in item.to_data_list() if hasattr(item, "to_data_list") else [item]:
            # A DataLoader's labels come after its inputs.
            listed = (
                list(example[: len(interface.signature.parameters)])
                if isinstance(example, tuple | list)
                else [example]
            )
            try:
                tensors = {
                    name: as_tensor(x)
                    for name, x in interface.tensors("it", listed, {}, is_lenient=True).items()
                }
            except (TypeError, ValueError) as error:
                raise CompileError(
                    f"calibration example {len(cases)} does not fit: {error}"
                ) from error
            cases += [checked(program, each, len(cases)) for each in unbatched(program, tensors)]
    if not cases:
        raise CompileError("there are no examples to calibrate on")
    return cases


def unbatched(program: Program, tensors: Tensors) -> Iterator[Tensors]:
    """A batch of arrays of fixed shapes counts as its samples."""
    arrays = [x for x in program.inputs if x.end is None]

    def count(array: Array) -> int:
        shape = tuple(tensors[array.source].shape)
        is_stacked = shape[1:] == array.shape or (
            array.shape[:1] == (1,) and shape[1:] == array.shape[1:]
        )
        return shape[0] if shape and is_stacked else 0

    counts = set(map(count, arrays))
    if len(counts) != 1 or 0 in counts:
        yield tensors
        return
    for at in range(counts.pop()):
        yield tensors | {x.source: tensors[x.source][at].reshape(x.shape) for x in arrays}  # type: ignore[arg-type]


def checked(program: Program, tensors: Tensors, number: int) -> Case:
    case, counts = {}, dict[Domain, int]()
    for array in program.inputs:
        x = tensors[array.source]
        x = x if array.end is None or x.dim() != 2 else x[array.end]
        wanted = [
            counts.setdefault(n, own) if isinstance(n, Domain) else n
            for n, own in zip(array.shape, x.shape)
        ]
        if list(x.shape) != wanted or x.dim() != len(array.shape):
            raise CompileError(
                f"in calibration example {number}, {array.source} has the wrong shape"
            )
        if not x.isfinite().all():
            raise CompileError(f"in calibration example {number}, {array.source} is not finite")
        case[array] = x.to(array.type.dtype)
    return case


def outliers(cases: list[Case]) -> list[int]:
    """If they are few. A tenth of the examples are no accident."""
    far = torch.zeros(len(cases), dtype=torch.bool)
    for array in (x for x in cases[0] if x.type.is_float):
        rows = [case[array].reshape(-1, array.width).double() for case in cases]
        if sum(map(len, rows)):
            middle = torch.cat(rows).median(0).values
            sizes = torch.stack(
                [(x - middle).abs().amax(0) if len(x) else 0 * middle for x in rows]
            )
            usual = sizes.quantile(0.75, 0)
            far |= ((sizes > OUTLIER * usual) & (usual > 0)).any(1)
    return far.nonzero().flatten().tolist() if 10 * far.sum() <= len(cases) else []


def with_state(program: Program, cases: list[Case]) -> list[Case]:
    """An input that is 0 in every example, and has the shape of an output, is taken for recurrent
    state. Each example then starts from where the one before has left that."""
    idle = [
        x for x in program.inputs if x.type.is_float and not any(case[x].any() for case in cases)
    ]
    free, fed = list(program.results), {}
    for array in reversed(idle):
        if twin := next((x for x in reversed(free) if x.may_be(array)), None):
            free.remove(twin)
            fed[array] = list(program.results).index(twin)
    rolled, results = list[Case](), None
    for case in (cases * WARM_UP)[: max(len(cases), WARM_UP)] if fed else []:
        if results:
            case = case | {
                x: results[at][torch.arange(len(case[x])) % len(results[at])].reshape(case[x].shape)
                if not x.rows.is_fixed
                else results[at].reshape(case[x].shape)
                for x, at in fed.items()
            }
        rolled.append(case)
        results = Evaluation(program, case).results()
    return rolled or cases


def enlarged(program: Program, cases: list[Case]) -> list[Case]:
    """Copies of a few examples side by side, as many as the limits allow: a pool grows with
    those."""
    values = program.values()
    pools = [
        x.index.rows.whole
        for x in values
        if isinstance(x, Scatter) and x.rows is ONE and x.reducer is fn.ADD
    ]
    into = {
        x.x.array: x.within.into for x in values if isinstance(x, Check) and isinstance(x.x, Input)
    }
    larger = []
    for case in cases[:: 1 + len(cases) // 8]:
        counts = Evaluation(program, case).counts
        copies = max(
            (rows.most // max(counts[rows], 1) for rows in pools if rows in counts), default=1
        )
        if copies > 1 and copies * sum(x.numel() for x in case.values()) < 1 << 20:
            larger.append(
                {
                    array: torch.cat(
                        [x + at * counts.get(into.get(array) or ONE, 0) for at in range(copies)]
                    )
                    if isinstance(array.rows, Given)
                    else x
                    for array, x in case.items()
                }
            )
    return larger


def spans_of(program: Program, cases: list[Case]) -> dict[Value, Span]:
    """Masks, and what a guard keeps from being used, are left out."""
    values = [x for x in program.values() if x.type.is_float]
    seen: dict[Value, list[torch.Tensor]] = {x: [] for x in values}
    samples: dict[Value, list[torch.Tensor]] = {x.x: [] for x in values if isinstance(x, Contract)}
    for number, case in enumerate(cases):
        run = Evaluation(program, case)
        try:
            for value in program.values():
                if not value.clock:
                    run.known[value] = with_noise(value, run)
            results = run.results()
        except Refusal as error:
            raise CompileError(
                f"the model refuses calibration example {number}, as {error}"
            ) from error
        if not all(x.isfinite().all() for x in results):
            raise CompileError(
                f"on calibration example {number}, the model's results are not finite"
            )
        for value, rows in samples.items():
            rows.append(run[value][:: 1 + len(run[value]) * len(cases) // MOST_SAMPLES].clone())
        for value in values:
            rows = seen[value]
            rows.append(run[value])
            # Between the extremes, the mean stands for all the rows so far.
            if len(rows) > 32 or run[value].numel() > 1 << 16:
                span = span_of(rows)
                rows[:] = [torch.stack([span.low, span.high, *[span.mean] * 30]).float()]
    spans = {value: span_of(rows) for value, rows in seen.items()}
    return spans | {x: replace(spans[x], rows=torch.cat(rows)) for x, rows in samples.items()}


def with_noise(value: Value, run: Evaluation) -> torch.Tensor:
    """A sum that cancels, as a centred row's does, leaves the rounding of its terms in integers."""
    x = run[value]
    if (
        isinstance(value, Scatter | Reduce)
        and value.reducer is fn.ADD
        and x.is_floating_point()
        and run[value.x].numel()
    ):
        size = run[value.x].abs().max()
        return x + size / 256 if x.abs().max() < 1e-5 * size < torch.inf else x
    return x


def span_of(rows: list[torch.Tensor]) -> Span:
    whole = torch.cat(rows).double()
    is_usual = (
        whole.isfinite()
        & ~((whole <= -MASK) & (whole == whole.round()) & (whole.abs().log10() % 1 < 1e-7))
        & (whole.abs() < 3e38)
    )
    if not len(whole):
        whole, is_usual = whole.new_zeros(1, whole.shape[1]), is_usual.new_ones(1, whole.shape[1])
    low, high = whole.where(is_usual, torch.inf).amin(0), whole.where(is_usual, -torch.inf).amax(0)
    mean = whole.where(is_usual, 0).sum(0) / is_usual.sum(0).clamp(min=1)
    return Span(low.nan_to_num(0, 0, 0), high.nan_to_num(0, 0, 0), mean)
