"""Checks the gradients of a step against PyTorch's eager autograd."""

import inspect
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import torch

from ..errors import CompileError
from ..front.arguments import Tensors
from ..front.tracing import place_in
from ..graph.domains import Array, Domain
from ..graph.learned import LOSS, Learned
from ..graph.ops import Refusal
from ..graph.program import Program
from ..verify import Verifier, evaluation, sizes

# Of a parameter's greatest gradient, and of the greatest of all. A gradient that should be 0, as
# that of a bias before a softmax, is all rounding.
TOLERANCE, FLOOR = 1e-3, 1e-5


@dataclass
class GradientCheck:
    verifier: Verifier
    # Each is here twice: a loss or a lambda may reach the user's own, and not the copy's.
    parameters: Mapping[torch.Tensor, Learned]
    # Where the model calls a function that has its own backward.
    place: str = ""

    def autograd(self, tensors: Tensors) -> dict[Array, torch.Tensor]:
        own, apply = list(self.parameters), inspect.getattr_static(torch.autograd.Function, "apply")

        def noted(function: type, /, *args: Any, **options: Any) -> Any:
            self.place = self.place or place_in("".join(traceback.format_stack()))
            return apply.__get__(None, function)(*args, **options)

        copies = [x.requires_grad_() for x in own if not x.requires_grad]
        with torch.enable_grad(), patch("torch.autograd.Function.apply", classmethod(noted)):
            loss = self.verifier.results(tensors)[-1]
            gradients = self.backward(loss, own, tensors)
        for x in copies:
            x.requires_grad_(False)
        found: dict[Array, torch.Tensor] = {LOSS: loss.detach()}
        for array, gradient in zip(self.parameters.values(), gradients):
            if gradient is not None:
                found[array] = found.get(array, 0) + gradient.to_dense().cpu()
        return found

    def backward(self, loss: torch.Tensor, wanted: list[torch.Tensor], tensors: Tensors) -> Any:
        if not loss.requires_grad:
            return [None] * len(wanted)
        try:
            return torch.autograd.grad(loss, wanted, allow_unused=True)
        except RuntimeError as error:
            # In this mode PyTorch warns with the forward call's stack.
            with warnings.catch_warnings(record=True) as said, suppress(RuntimeError):
                warnings.simplefilter("always")
                with torch.autograd.set_detect_anomaly(True, check_nan=False):
                    torch.autograd.grad(
                        self.verifier.results(tensors)[-1], wanted, allow_unused=True
                    )
            place = place_in(str(said[-1].message)) if said else ""
            raise CompileError(f"PyTorch has no gradient of the loss: {error}{place}") from error

    def fault(self, program: Program, tensors: Tensors) -> str | None:
        try:
            found = dict(zip(program.results, evaluation(program, tensors).results()))
        except Refusal:
            return None
        wanted = self.autograd(tensors)
        # The device refuses such a step.
        if not all(x.isfinite().all() for x in wanted.values()):
            return None
        greatest = max((x.abs().max() for key, x in wanted.items() if key is not LOSS), default=0)
        for array in {**wanted, **found}:
            ours, due = (each.get(array, torch.zeros(())) for each in (found, wanted))
            error = (ours - due).abs().nan_to_num(torch.inf).max()
            if error > TOLERANCE * due.abs().max() + FLOOR * max(greatest, 1e-2):
                what = "the loss" if array is LOSS else f"the gradient of {array.name}"
                size = due.abs().max()
                return f"{what} would be off by {error:.3g}, where PyTorch's reaches {size:.3g}"
        return None

    def run(self, program: Program, domains: Mapping[str, Domain]) -> None:
        verifier, example = self.verifier, self.verifier.example
        trials = [example.tensors]
        for seed, counts in enumerate(sizes(program, example, domains)):
            tensors = example.resized(counts, verifier.constants, seed)
            # The check of the model's results has named the sizes at which it fails.
            with suppress(Exception):
                verifier.results(tensors)
                trials.append(tensors)
        for tensors in trials:
            # At a kink or a near tie, either side is right. A fault stays.
            near = (verifier.nudged(tensors, 1e-3, seed) for seed in range(3))
            if (fault := self.fault(program, tensors)) and all(
                self.fault(program, x) for x in near
            ):
                cause = (
                    "kernlet cannot follow the backward of an autograd.Function. Write it with "
                    f"detach, as in x + (f(x) - x).detach(){self.place}"
                    if self.place
                    else "The model may have a backward hook, or sit at a kink on every input"
                )
                raise CompileError(f"{fault}. {cause}")
