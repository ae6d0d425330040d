"""Keeps the places where a model stops its gradient, which `torch.export` would drop."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

DETACHING = (Tensor.detach, torch.detach, Tensor.data.__get__)  # type: ignore[attr-defined]


@torch.library.custom_op("kernlet::stop", mutates_args=())
def stop(x: Tensor) -> Tensor:
    return x.clone()


@stop.register_fake
def _(x: Tensor) -> Tensor:
    return torch.empty_like(x)


class Stops(TorchFunctionMode):
    """Marks what is detached, and what is computed under `no_grad`."""

    depth = 0

    def __enter__(self) -> "Stops":
        def nest(step: int) -> Any:
            return lambda *_: setattr(self, "depth", self.depth + step)

        self.patches = ExitStack()
        self.patches.enter_context(
            patch.multiple(torch.no_grad, __enter__=nest(1), __exit__=nest(-1))
        )
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        self.patches.close()
        super().__exit__(*error)

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_stopped = self.depth or func in DETACHING
        made = args[0] if func in DETACHING else func(*args, **(kwargs or {}))
        return (
            stop(made)
            if is_stopped and isinstance(made, Tensor) and made.is_floating_point()
            else made
        )
