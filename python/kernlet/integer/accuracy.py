"""Judges an integer program against its float one, and finds the narrowest that keeps the floor."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import torch

from ..errors import CompileError
from ..graph import sums
from ..graph.builder import Builder
from ..graph.domains import Array
from ..graph.ops import Contract, Refusal, Value
from ..graph.program import Evaluation, Program
from ..graph.rewrite import rewritten
from ..host import Interface
from .calibration import Case, cases_of, enlarged, outliers, spans_of, with_state
from .numbers import Fixed, Span
from .products import Precision
from .quantise import Quantiser

# Every fourth example is held out, if there are twice that many. So many are judged at most.
HELD_OUT, MOST_JUDGED = 4, 48
# A layer is narrowed only if this much is left above the floor, for inputs that differ.
MARGIN_DB = 1.5
# Inputs so much larger than the examples must still be computed.
A_LITTLE = 1.25
# From so many inputs on, a product gains by taking bytes.
WIDE_PRODUCT = 32


@dataclass
class Accuracy:
    # Of each column of each float output.
    decibels: dict[Array, torch.Tensor]
    # The share of rows whose greatest column, or whose integers, are unchanged.
    kept: dict[Array, float]
    judged: int = 0
    is_held_out: bool = False
    dropped: list[int] = field(default_factory=list)
    # How it was reached, for a retrained model to follow.
    quantiser: Quantiser | None = None
    case: Case = field(default_factory=dict)

    @property
    def worst(self) -> float:
        return min((float(x.min()) for x in self.decibels.values()), default=inf)


def decibels(actual: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """For each column, the worse of two ratios: of its deviation to the error's, and of its usual
    spread to the median error. The second sees what a few vast values would hide. A column that
    hardly varies is judged against its size."""
    actual, wanted = actual.double(), wanted.double()
    if not len(wanted):
        return torch.full(wanted.shape[1:], inf)
    errors, size = (actual - wanted).abs(), wanted.square().mean(0).sqrt()
    deviation = wanted.std(0, correction=0)
    is_steady = (deviation <= 1e-5 * size) | (len(wanted) < 4)
    # Of a column that is always 0, only the others tell how small an error is.
    size = torch.where(size > 0, size, size.max())
    ratio = torch.where(is_steady, size, deviation) / errors.square().mean(0).sqrt()
    few = wanted[:: 1 + len(wanted) // 4096]
    spread = few.quantile(0.9, 0) - few.quantile(0.1, 0)
    usual = torch.where(is_steady | (spread == 0), inf, spread / errors.median(0).values)
    return 20 * torch.minimum(ratio.nan_to_num(inf, inf), usual.nan_to_num(inf, inf)).log10()


def as_columns(x: torch.Tensor, array: Array) -> torch.Tensor:
    return x.reshape(-1, array.width)


class Search:
    def __init__(self, b: Builder, program: Program, judged: list[Case]) -> None:
        self.b, self.program, self.judged = b, program, judged
        self.wanted = self.outputs(program, judged)

    def outputs(self, program: Program, cases: list[Case]) -> list[torch.Tensor]:
        runs = [Evaluation(program, case).results() for case in cases]
        return [
            torch.cat([as_columns(x[at], array) for x in runs])
            for at, array in enumerate(program.results)
        ]

    def judge(self, program: Program) -> Accuracy | None:
        """None if it refuses an example."""
        try:
            results = self.outputs(program, self.judged)
        except Refusal:
            return None
        accuracy = Accuracy({}, {}, len(self.judged))
        for array, actual, wanted in zip(program.results, results, self.wanted):
            if not array.type.is_float:
                accuracy.kept[array] = float((actual == wanted).float().mean())
                continue
            accuracy.decibels[array] = decibels(actual, wanted)
            if array.width > 1 and len(wanted):
                accuracy.kept[array] = float((actual.argmax(1) == wanted.argmax(1)).float().mean())
        return accuracy

    def takes_larger(self, program: Program) -> bool:
        try:
            for case in self.judged[:16]:
                Evaluation(
                    program, {x: larger(t) if x.type.is_float else t for x, t in case.items()}
                ).results()
        except Refusal:
            return False
        return True

    def narrowest(self, spans: Mapping[Value, Span], floor: float) -> dict[Value, Precision]:
        """Weights first, from the largest layer on. Halving a list that fails spares most
        trials."""
        layers = [x for x in self.program.values() if isinstance(x, Contract) and saves_flash(x)]
        layers.sort(key=lambda x: -x.weights.numel())
        chosen: dict[Value, Precision] = {}

        def attempt(these: list[Contract], precision: Precision) -> None:
            trial = chosen | dict.fromkeys(these, precision)
            program = Quantiser(self.b, self.program, spans, trial).run()
            accuracy = self.judge(program)
            if (
                accuracy
                and accuracy.worst >= floor
                and (precision is not Precision.BYTES or self.takes_larger(program))
            ):
                chosen.update(trial)
            elif len(these) > 1:
                attempt(these[: len(these) // 2], precision)
                attempt(these[len(these) // 2 :], precision)

        if layers:
            attempt(layers, Precision.BYTE_WEIGHTS)
        if wide := [x for x in layers if x in chosen and x.weights.shape[1] >= WIDE_PRODUCT]:
            attempt(wide, Precision.BYTES)
        return chosen

    def blame(self, quantiser: Quantiser, floor: float) -> str:
        """The first step whose values fall under the floor."""
        pairs = [
            (Evaluation(self.program, case), Evaluation(quantiser.run(), case))
            for case in self.judged[:16]
        ]
        worst = None
        for value in self.program.values():
            form = quantiser.forms.get((value, 16)) or quantiser.forms.get((value, 32))
            if isinstance(form, Fixed) and not form.is_constant:
                wanted = torch.cat([exact[value] for exact, _ in pairs])
                actual = torch.cat([form.real(rough[form.q]) for _, rough in pairs])
                figure = float(decibels(actual.where(wanted.abs() < 1e8, wanted), wanted).min())
                worst = min(worst or (inf, ""), (figure, step_of(value)))
                if figure < floor:
                    break
        return worst[1] if worst else "the input"


def step_of(value: Value) -> str:
    if array := getattr(value, "array", None):
        return f"the input {array.name}"
    step = getattr(value, "function", None) or getattr(value, "reducer", None)
    name = step.name if step else "product" if isinstance(value, Contract) else "result"
    return f"the {name} of {value.layer or 'forward'}"


def larger(x: torch.Tensor) -> torch.Tensor:
    return x.mean() + (x - x.mean()) * A_LITTLE


def saves_flash(layer: Contract) -> bool:
    """The product of bytes pads its rows to 8, and has them in fours."""
    _, inputs, outputs = layer.weights.shape
    return (8 + -(-inputs // 8) * 8) * -(-outputs // 4) * 4 < 0.9 * (8 + 2 * inputs) * outputs


def quantised(
    b: Builder,
    program: Program,
    interface: Interface,
    examples: Iterable[Any],
    narrows: bool,
    floor: float,
    earlier: Quantiser | None = None,
) -> tuple[Program, Accuracy]:
    """With `earlier`, it keeps the scales and precisions of that."""
    program = rewritten(b, program, [sums.multiply_by_reciprocal])
    cases = cases_of(program, interface, examples)
    dropped = outliers(cases)
    cases = with_state(program, [case for at, case in enumerate(cases) if at not in dropped])
    held = cases[HELD_OUT - 1 :: HELD_OUT] if len(cases) >= 2 * HELD_OUT else []
    known = [case for at, case in enumerate(cases) if not held or (at + 1) % HELD_OUT]
    judged = held or cases
    search = Search(b, program, judged[:: 1 + (len(judged) - 1) // MOST_JUDGED])
    # If the limits cost too many bits, a graph far larger than the examples gets a status instead.
    for ranged in (known + enlarged(program, known), known, cases):
        spans = spans_of(program, ranged)
        quantiser = (
            following(earlier, b, program, spans) if earlier else Quantiser(b, program, spans, {})
        )
        accuracy = search.judge(result := quantiser.run())
        if accuracy and accuracy.worst >= floor:
            break
    else:
        raise CompileError(missed(search, quantiser, accuracy, floor))
    if narrows and not earlier:
        quantiser = Quantiser(b, program, spans, search.narrowest(spans, floor + MARGIN_DB))
        accuracy = search.judge(result := quantiser.run()) or accuracy
    accuracy.quantiser, accuracy.case = quantiser, search.judged[0]
    accuracy.is_held_out, accuracy.dropped = bool(held) and ranged is not cases, dropped
    return result, accuracy


def following(
    earlier: Quantiser, b: Builder, program: Program, spans: Mapping[Value, Span]
) -> Quantiser:
    old, new = earlier.program.values(), program.values()
    if [(type(x), x.width) for x in old] != [(type(x), x.width) for x in new]:
        raise CompileError("it has other steps or shapes")
    twins = dict(zip(old, new))
    kept = {
        twins[x]: replace(spans[twins[x]], low=span.low, high=span.high)
        for x, span in earlier.spans.items()
    }
    precisions = {twins[x]: precision for x, precision in earlier.precisions.items()}
    return Quantiser(b, program, kept, precisions, earlier.choices)


def missed(search: Search, quantiser: Quantiser, accuracy: Accuracy | None, floor: float) -> str:
    if accuracy is None:
        return (
            "in 16 bits, the model overflows or divides by 0 on its own examples. Keep it in floats"
        )
    array, figures = min(accuracy.decibels.items(), key=lambda item: item[1].min())
    return (
        f"in 16 bits, column {int(figures.argmin())} of {array.name} "
        f"keeps {figures.min():.0f} dB, under "
        f"min_db={floor:g}. It is lost at {search.blame(quantiser, floor)}. "
        "Standardise what goes in "
        "there, lower min_db, or keep the model in floats"
    )
