"""Checks a program against the model itself, so that a wrong one is never returned."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import torch

from .errors import CompileError
from .front.arguments import Tensors
from .front.caller import Caller
from .front.example import Example
from .graph.domains import Array, Domain
from .graph.ops import Refusal
from .graph.program import Evaluation, Program

# Of a column's usual size. Rounding stays far below it, and a wrong step far above.
TOLERANCE = 3e-4
# The limits are tried if no value then has more elements than this.
MOST_ELEMENTS = 1 << 21


def evaluation(program: Program, tensors: Tensors) -> Evaluation:
    def given(array: Array) -> torch.Tensor:
        return tensors[array.source] if array.end is None else tensors[array.source][array.end]

    return Evaluation(program, {array: given(array) for array in program.inputs})


def sizes(
    program: Program, example: Example, domains: Mapping[str, Domain]
) -> Iterator[dict[str, int]]:
    """Ordinary ones, the limits, and each mix of the counts that export does not vouch for."""
    varying = {role: rows for role, rows in domains.items() if not rows.is_fixed}
    edge_sets = {example.roles[name] for name in example.ends} | {"edges"}
    usual = {
        role: min(rows.most, 37 if role in edge_sets else 13) for role, rows in varying.items()
    }
    yield from [usual, {role: max(n - 1, 1) for role, n in usual.items()}]
    if all(value.rows.most * value.width <= MOST_ELEMENTS for value in program.values()):
        yield {role: rows.most for role, rows in varying.items()}
    empty = [role for role, rows in varying.items() if role not in edge_sets and not rows.least]
    yield from (usual | example.without(role, domains) for role in empty)
    few = {role: (0, 1) if role in edge_sets else (1, 2) for role in varying}
    if len(varying) <= 2:
        mixes = [dict(zip(few, each)) for each in product(*([*few[x], usual[x]] for x in few))]
    else:
        mixes = [usual | {role: n} for role in few for n in few[role]]
        mixes += [{role: few[role][at] for role in few} for at in (0, -1)]
    for mix in mixes:
        if mix != usual and all(n <= varying[role].most for role, n in mix.items()):
            yield mix


@dataclass
class Trial:
    where: str
    tensors: Tensors
    expected: list[torch.Tensor]


def as_columns(x: torch.Tensor, array: Array) -> torch.Tensor:
    return x.double().reshape(-1, array.width)


@dataclass
class Verifier:
    caller: Caller
    example: Example
    constants: set[str]

    def results(self, tensors: Tensors) -> list[torch.Tensor]:
        # These inputs are made up, so what the model says of them is no news to the user.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self.caller.results(tensors)

    def may_be_empty(self, domains: Mapping[str, Domain]) -> Iterator[str]:
        """The sets without whose rows the model still has an answer."""
        for role in [role for role, rows in domains.items() if rows.least and not rows.is_fixed]:
            tensors = self.example.resized(self.example.without(role, domains), self.constants)
            try:
                results = self.results(tensors)
            except Exception:
                continue
            if any(x.numel() for x in results) and all(x.isfinite().all() for x in results):
                yield role

    def nudged(self, tensors: Tensors, share: float, seed: int) -> Tensors:
        generator = torch.Generator().manual_seed(seed)
        return {
            name: x * (1 + share * torch.randn(x.shape, generator=generator)).to(x.dtype)
            if x.is_floating_point() and name not in self.constants
            else x
            for name, x in tensors.items()
        }

    def run(
        self, program: Program, domains: Mapping[str, Domain], own: list[torch.Tensor]
    ) -> list[str]:
        """`own` has the results of the user's call. Returns what could not be checked."""
        trials, unchecked = [Trial("the example", self.example.tensors, own)], []
        for seed, counts in enumerate(sizes(program, self.example, domains)):
            tensors = self.example.resized(counts, self.constants, seed)
            where = " and ".join(f"{count} {role}" for role, count in counts.items())
            where = f"a graph of {where}" if where else "another input"
            try:
                trials.append(Trial(where, tensors, self.results(tensors)))
            except Exception as error:
                if self.answers(program, tensors):
                    unchecked.append(
                        f"{where}, where the model fails ({str(error).splitlines()[0]})"
                    )
        scales = [self.usual_sizes(array, at, trials) for at, array in enumerate(program.results)]
        for trial in trials:
            if fault := self.fault(program, trial, scales):
                # A near tie, as between two neighbours, may fall either way. A fault stays.
                near = (self.nudged(trial.tensors, 1e-3, seed) for seed in range(3))
                if all(
                    self.fault(program, Trial(trial.where, x, self.results(x)), scales)
                    for x in near
                ):
                    raise CompileError(fault)
        return list(dict.fromkeys(unchecked))

    @staticmethod
    def answers(program: Program, tensors: Tensors) -> bool:
        try:
            evaluation(program, tensors).results()
        except Refusal:
            return False
        return True

    @staticmethod
    def usual_sizes(array: Array, at: int, trials: list[Trial]) -> torch.Tensor:
        """Of each column. A few masked elements, such as of -1e9, do not set them."""
        whole = [x.expected[at] for x in trials if len(x.expected) > at]
        columns = [as_columns(x, array) for x in whole if x.numel() % array.width == 0]
        sizes = torch.cat(columns)[:4096].abs()
        sizes[(sizes == 0) | sizes.isinf()] = torch.nan
        lower, upper = (sizes.nanquantile(x, 0, interpolation="lower") for x in (0.25, 0.75))
        return torch.minimum(upper, 100 * lower).nan_to_num(0)

    def fault(self, program: Program, trial: Trial, scales: list[torch.Tensor]) -> str | None:
        try:
            results = evaluation(program, trial.tensors).results()
        except Refusal as error:
            return (
                f"the compiled model would refuse {trial.where}, as "
                f"{error}. Integers have 32 bits, "
                "and are unsigned unless the example has a negative one"
            )
        if [x.numel() for x in results] != [x.numel() for x in trial.expected]:
            return (
                f"on {trial.where}, the model's results have other shapes. It may branch on a size"
            )
        for at, (array, scale) in enumerate(zip(program.results, scales)):
            actual, wanted = (as_columns(x[at], array) for x in (results, trial.expected))
            # What the model itself cannot compute is left out.
            errors = (actual - wanted).abs().nan_to_num(torch.inf)
            errors[(actual == wanted) | wanted.isnan() | (wanted.isinf() & actual.isnan())] = 0
            allowed = TOLERANCE * torch.maximum(wanted.abs().nan_to_num(0, 0), scale)
            allowed *= array.type.is_float
            if (errors > allowed).any() and array.type.is_float:
                allowed += 16 * self.rounding(trial, at, array)
            if (errors > allowed).any():
                row, column = (errors > allowed).nonzero()[0].tolist()
                return (
                    f"on {trial.where}, column {column} of {array.name} would differ from the "
                    f"model's: {actual[row, column]:.6g} for "
                    f"{wanted[row, column]:.6g}. The model may "
                    "branch on a size; use torch.where, or pass the graph in constants="
                )
        return None

    def rounding(self, trial: Trial, at: int, array: Array) -> torch.Tensor:
        """How far each column moves with the inputs' last bits, as where terms cancel."""
        runs = [self.results(self.nudged(trial.tensors, 2.0**-22, seed))[at] for seed in range(4)]
        moves = [(as_columns(x, array) - as_columns(trial.expected[at], array)).abs() for x in runs]
        return torch.cat(moves).nan_to_num(0, 0).amax(0)
