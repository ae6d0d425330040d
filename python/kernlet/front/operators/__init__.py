"""How each of PyTorch's operators becomes values. Importing a module registers its operators."""

from . import (  # noqa: F401
    elementwise,
    indexing,
    layers,
    products,
    ranking,
    recurrent,
    reductions,
    shapes,
    windows,
)
from .registry import LOWERINGS

__all__ = ["LOWERINGS"]
