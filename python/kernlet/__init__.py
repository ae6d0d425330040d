"""Compiles a trained PyTorch or PyTorch Geometric model to C or Rust for firmware."""

from .compiler import compile
from .errors import CompileError
from .neighbours import knn_graph
from .network import Network
from .version import __version__

__all__ = ["CompileError", "Network", "__version__", "compile", "knn_graph"]
