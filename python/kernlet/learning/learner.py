"""What a `Network` that learns keeps on this machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import Module

from ..front.arguments import TARGET, leaves, name_of
from ..graph.learned import Learned
from ..graph.program import Program
from ..host import laid_out
from .stored import Layout


@dataclass
class Learner:
    program: Program
    layout: Layout
    rate: float
    # The model's `state_dict`, with the member of `learned` for each parameter that learns.
    entries: dict[str, Any]

    def __post_init__(self) -> None:
        # The generated C works on these in place.
        self.stored = torch.frombuffer(bytearray(self.layout.compiled()), dtype=torch.uint8).clone()

    @staticmethod
    def entries_of(model: Module, learned: dict[torch.Tensor, Learned]) -> dict[str, Any]:
        return {
            key: (learned.get(x) or x.detach().clone()) if isinstance(x, torch.Tensor) else x
            for key, x in model.state_dict(keep_vars=True).items()
        }

    def state_dict(self) -> dict[str, Any]:
        values = self.layout.read(self.stored.numpy().tobytes())
        own = {key: values[x] if isinstance(x, Learned) else x for key, x in self.entries.items()}
        return {key: x.clone() if isinstance(x, torch.Tensor) else x for key, x in own.items()}

    def load(self, stored: bytes) -> None:
        self.layout.read(stored := bytes(stored))
        self.stored.copy_(torch.frombuffer(bytearray(stored), dtype=torch.uint8))

    def targets(self, name: str, target: Any, others: set[str]) -> dict[str, Any]:
        given = {name_of(path): x for path, x in leaves({TARGET: target}) if x is not None}
        wanted = {x.source for x in self.program.inputs} - others
        if set(given) != wanted:
            raise TypeError(f"a step of {name} takes {sorted(wanted)}, and not {sorted(given)}")
        return given

    def laid_out(self, name: str, lesson: Mapping[str, Any]) -> Any:
        """The counts and the arrays of a step, from its arguments by name."""
        inputs = {key: x for key, x in lesson.items() if key != TARGET}
        return laid_out(self.program, inputs | self.targets(name, lesson.get(TARGET), set(inputs)))
