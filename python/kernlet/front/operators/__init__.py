"""How each of PyTorch's operators becomes values. Importing a module registers its operators."""

from . import elementwise, indexing, layers, ranking, reductions, shapes  # noqa: F401
from .registry import LOWERINGS

__all__ = ["LOWERINGS"]
