"""The table of lowerings.

Each takes the builder and the operator's own arguments. An argument that follows from constants
alone is a `torch.Tensor`, and one that does not is a `Tensor`. The importer gives each result its
PyTorch type afterwards, so a lowering may return integers for floats, or wider ones.
"""

from collections.abc import Callable
from typing import Any

Lowering = Callable[..., Any]
# By the operator's name, without its overload.
LOWERINGS: dict[str, Lowering] = {}


def lowers(names: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(names.split(), lowering))
        return lowering

    return register
