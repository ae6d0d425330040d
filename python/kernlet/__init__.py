"""Compiles a trained PyTorch or PyTorch Geometric model to C or Rust for firmware."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import CompileError
from .version import __version__

if TYPE_CHECKING:
    from .compiler import compile
    from .neighbours import knn_graph
    from .network import Network

__all__ = ["CompileError", "Network", "__version__", "compile", "knn_graph"]


def __getattr__(name: str) -> object:
    """These need PyTorch. The library's own checks use `emulation` without it."""
    if home := {"compile": "compiler", "knn_graph": "neighbours", "Network": "network"}.get(name):
        return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
