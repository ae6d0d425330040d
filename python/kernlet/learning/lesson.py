"""What `compile` is told of learning: the loss, its target, and the optimiser."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import torch
from torch.nn import Module

from ..errors import CompileError
from ..graph.learned import Learned
from ..loops.optimisers import Adam, Optimiser, Sgd

KINDS: dict[type, type[Optimiser]] = {
    torch.optim.SGD: Sgd,
    torch.optim.Adam: Adam,
    torch.optim.AdamW: Adam,
}


@dataclass
class Lesson:
    loss: Callable[..., torch.Tensor]
    target: Any
    optimiser: torch.optim.Optimizer

    def __post_init__(self) -> None:
        if not callable(self.loss) or self.optimiser is None:
            raise CompileError("learning takes loss=, which is a function, and optimizer=")
        if type(self.optimiser) not in KINDS:
            raise CompileError(
                f"optimizer= must be torch.optim's SGD, Adam or AdamW, and is a "
                f"{type(self.optimiser).__name__}"
            )

    @property
    def rate(self) -> float:
        return float(self.optimiser.param_groups[0]["lr"])

    def loss_of(self, returned: Any, target: Any) -> torch.Tensor:
        """Several targets are separate arguments, if the loss has room for them."""
        listed, named = [returned, target][: 1 + (target is not None)], dict[str, Any]()
        if isinstance(target, tuple | list | Mapping):
            is_named = isinstance(target, Mapping)
            apart = [returned, *(() if is_named else target)], dict(target if is_named else {})
            with suppress(TypeError):
                inspect.signature(self.loss).bind(*apart[0], **apart[1])
                listed, named = apart
        loss = self.loss(*listed, **named)
        if (
            not isinstance(loss, torch.Tensor)
            or not loss.is_floating_point()
            or any(not isinstance(n, int) or n != 1 for n in loss.shape)
        ):
            raise CompileError("the loss must return one float, as with reduction='mean'")
        return loss.reshape(())

    def rule_of(self, group: Mapping[str, Any]) -> Optimiser:
        kind, rate = KINDS[type(self.optimiser)], float(group["lr"])
        if rate != self.rate == 0:
            raise CompileError("the rate of a step is that of the first group, which is 0 here")
        settings = {x.name: group[x.name] for x in fields(kind)[1:]}
        if "betas" in settings:
            settings["betas"] = tuple(map(float, settings["betas"]))
        if settings.get("momentum", 0) >= 1 or settings.get("eps", 1) < 1e-30:
            raise CompileError("momentum must be below 1 and eps above 0, or a step may overflow")
        return kind(rate / self.rate if self.rate else 1, **settings)

    def parameters(self, model: Module, own: Module) -> dict[torch.Tensor, Learned]:
        """Those that learn, of the model and its copy. The moments go on from the optimiser's."""
        groups = {x: group for group in self.optimiser.param_groups for x in group["params"]}
        if len(set(groups) - set(model.parameters())):
            raise CompileError("the optimiser holds a tensor that is no parameter of the model")
        found: dict[torch.Tensor, Learned] = {}
        for original, (name, copied) in zip(model.parameters(), own.named_parameters()):
            if original in groups and original.requires_grad and original.numel():
                if original.dtype != torch.float32:
                    raise CompileError(f"{name} is {original.dtype}, and only float32 learns")
                rule, state = self.rule_of(groups[original]), self.optimiser.state.get(original, {})
                moments = tuple(
                    Learned.of(
                        f"{name}.{key}",
                        torch.zeros_like(copied) if state.get(key) is None else state[key],
                    )
                    for key in rule.moments
                )
                found[original] = found[copied] = Learned.of(name, copied, rule, moments)
        if not found:
            raise CompileError("none of the optimiser's parameters has requires_grad set")
        return found

    @property
    def steps(self) -> int:
        """SGD does not count them, but treats the first in its own way."""
        states = [x for x in self.optimiser.state.values() if x]
        return max((int(state.get("step", 1)) for state in states), default=0)
