"""Runs a model as in eval mode without changing it, and finds state that it keeps."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn import Module
from torch.overrides import TorchFunctionMode

from ..errors import CompileError
from .arguments import name_of, tensors_in


def own_copy(model: Module) -> Module:
    if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return own_copy(model.module)
    if isinstance(model, torch.jit.ScriptModule):
        raise CompileError("the model is TorchScript; pass the module that it was made from")
    if not isinstance(model, Module):
        raise CompileError(f"the model must be a torch.nn.Module, and is a {type(model).__name__}")
    model = getattr(model, "_orig_mod", model)
    # deepcopy refuses the results of an earlier call that a module has kept.
    kept = (tensor for module in model.modules() for _, tensor in tensors_in(vars(module)))
    own = copy.deepcopy(model, {id(tensor): tensor.detach() for tensor in kept if tensor.grad_fn})
    for module in own.modules():
        as_in_inference(module)
    return own.cpu().eval().requires_grad_(False)


def as_in_inference(module: Module) -> None:
    """In eval mode, and with no graph remembered."""
    module.training = False
    if getattr(module, "cached", None) is True:
        stale = [name for name in vars(module) if name.startswith("_cached")]
        vars(module).update(dict.fromkeys(stale), cached=False)


@contextmanager
def shielding(original: Module, own: Module) -> Iterator[dict[Module, str]]:
    """A copy still reaches the user's modules through its lambdas and globals. While this lasts
    they are in eval mode, and afterwards they are as they were. It gives each module's name."""
    names = {module: name for name, module in own.named_modules()}
    saved: list[tuple[Module, dict[str, Any], list[tuple[torch.Tensor, torch.Tensor]]]] = []

    def shield(root: Module, *_: Any) -> None:
        for name, module in root.named_modules() if root not in names else []:
            if module not in names:
                names[module], state = name, vars(module)
                before = {
                    key: (x, copy.copy(x) if type(x) in (list, dict) else None)
                    for key, x in state.items()
                }
                # Lazy parameters and export's fake tensors have no elements.
                tensors = [
                    x for _, x in tensors_in(state) if type(x) in (torch.Tensor, torch.nn.Parameter)
                ]
                saved.append((module, before, [(x, x.detach().clone()) for x in tensors]))
                as_in_inference(module)

    def shield_foreign(module: Module, *_: Any) -> None:
        if not type(module).__module__.startswith(
            ("torch.export", "torch._", "torch.fx", "kernlet")
        ):
            shield(module)

    shield(original)
    hook = torch.nn.modules.module.register_module_forward_pre_hook(shield_foreign)
    try:
        yield names
    finally:
        hook.remove()
        for module, before, tensors in saved:
            vars(module).clear()
            for key, (item, content) in before.items():
                vars(module)[key] = item
                if content is not None:
                    item.clear()
                    (item.extend if isinstance(item, list) else item.update)(content)
            for tensor, content in tensors:
                if tensor.layout == torch.strided and not torch.equal(tensor, content):
                    tensor.data.copy_(content)


class Reads(TorchFunctionMode):
    """Notes the tensors that any operator takes."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[int] = set()

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.seen.update(id(x) for _, x in tensors_in([args, kwargs]))
        return func(*args, **(kwargs or {}))


def refuse_state(names: dict[Module, str], run: Callable[[], list[torch.Tensor]]) -> None:
    """State is what a call changes and the next one reads. A cache is only read again, and a record
    of the last call is only written."""

    def held() -> dict[str, tuple[torch.Tensor, torch.Tensor]]:
        return {
            f"{names[module]}.{name_of(path).removeprefix('_buffers_').removeprefix('_parameters_')}".lstrip(
                "."
            )
            + " " * at: (x, x.clone())
            for at, module in enumerate(list(names))
            for path, x in tensors_in(vars(module))
            if x.layout == torch.strided and not torch.nn.parameter.is_lazy(x)
        }

    def counters() -> dict[tuple[Module, str], Any]:
        return {(x, key): n for x in names for key, n in vars(x).items() if type(n) in (int, float)}

    def differ(first: list[torch.Tensor], second: list[torch.Tensor]) -> bool:
        return len(first) != len(second) or not all(map(is_equal, first, second))

    # PyTorch's Transformer rounds in another way while it is watched.
    with Reads():
        first = run()
    before, counted, reads = held(), counters(), Reads()
    with reads:
        second = run()
    after = held()
    changed = [
        name.rstrip()
        for name, (x, old) in before.items()
        if id(x) in reads.seen and not (name in after and is_equal(after[name][1], old))
    ]
    for (module, key), number in counters().items():
        if number != counted.get((module, key), number):
            vars(module)[key] = number + 1_000_003
            changed += [f"{names[module]}.{key}".lstrip(".")] * differ(run(), second)
            vars(module)[key] = number
    if changed:
        raise CompileError(
            f"the model keeps state from call to call, in {', '.join(changed)}. Take the state as "
            "an argument of forward, and return its new value"
        )
    if differ(first, second):
        raise CompileError(
            "the model gives other results when it is called again, "
            "so it is random or keeps state. "
            "Pass training=self.training to dropout, and take noise "
            "or state as arguments of forward"
        )


def is_equal(x: torch.Tensor, y: torch.Tensor) -> bool:
    return x.shape == y.shape and bool(((x == y) | ((x != x) & (y != y))).all())
