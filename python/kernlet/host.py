"""Builds a model's C for this machine, and calls it."""

import ctypes
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from . import native
from .back.calls import Code
from .back.interpreter import count_of
from .ir import ENDS, Array, Domain, Kind


def load(name: str, write: Callable[[Path], list[Path]]) -> ctypes.CDLL:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        raise RuntimeError(
            f"running a model here takes a C compiler, and {compiler[0]} is "
            "missing. Install gcc or clang, or set CC"
        )
    archive = native.archive()
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "model.so"), write(Path(folder))[1]
        keep = ["-Wl,-u,kl_status_text,-Bsymbolic"] * (sys.platform == "linux")
        options = ["-std=c99", "-O2", "-shared", "-fPIC", f"-I{native.INCLUDE}", *keep]
        native.run(f"compiling {name}.c", [*compiler, *options, source, archive, "-o", library])
        return ctypes.CDLL(str(library))


class Runner:
    def __init__(self, code: Code, name: str, write: Callable[[Path], list[Path]]) -> None:
        self.code, self.name, library = code, name, load(name, write)
        self.run, self.status_text = library[f"{name}_run"], library.kl_status_text
        self.run.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
        self.status_text.restype = ctypes.c_char_p
        # Every member of the model's struct is as wide as a pointer.
        self.io = ctypes.c_size_t * (len(code.counted) + len(code.inputs) + len(code.outputs))

    def checked(
        self, array: Array, arguments: Mapping[str, Any], counts: dict[Domain, int]
    ) -> torch.Tensor:
        """The argument as C takes it. Both ends of the edges come as one."""
        name = "edge_index" if array.is_end else array.name
        if (given := arguments.get(name)) is None:
            raise TypeError(f"{self.name} needs the argument {name}")
        x, shape = torch.as_tensor(given), (2, *array.shape) if array.is_end else array.shape
        if not array.rows.is_fixed and x.dim() == len(shape):
            count = counts.setdefault(array.rows, x.shape[array.is_end])
            shape = (2, count) if array.is_end else (count, *shape[1:])
        if x.shape != shape:
            raise ValueError(f"{name} has the shape {tuple(x.shape)}, not {shape}")
        if array.kind == Kind.INDEX:
            if x.is_floating_point():
                raise ValueError(f"{name} must hold integers")
            # What does not fit becomes an index that is out of any range.
            x = x.clamp(-1, (1 << 32) - 1) if x.dtype == torch.long else x
        return x.to("cpu", array.kind.dtype).contiguous()

    def bound(self, arguments: Mapping[str, Any]) -> tuple[Callable[[], None], list[torch.Tensor]]:
        """The call on these arguments, and the tensors that it will write."""
        code, counts = self.code, dict[Domain, int]()
        inputs = [
            self.checked(x, arguments, counts) for x in code.inputs if ENDS.get(x.name) != "dst"
        ]
        outputs = [
            torch.empty(
                [max(count_of(x.rows, counts), 0) if n < 0 else n for n in x.shape],
                dtype=x.kind.dtype,
            )
            for x in code.outputs
        ]
        addresses = [x.data_ptr() for x in inputs + outputs]
        if code.inputs and code.inputs[0].is_end:
            addresses.insert(1, addresses[0] + inputs[0].nbytes // 2)
        io = self.io(*(counts[rows] for rows in code.counted), *addresses)
        arena = torch.empty(code.arena_bytes, dtype=torch.uint8)

        def call(_alive: object = (inputs, outputs)) -> None:
            if status := self.run(io, arena.data_ptr(), code.arena_bytes):
                sizes = "".join(
                    f", with {count} of at most {rows.most} {rows.name}"
                    for rows, count in counts.items()
                )
                raise ValueError(
                    f"{self.name} refused its input{sizes}: {self.status_text(status).decode()}"
                )

        return call, outputs

    def __call__(self, arguments: Mapping[str, Any]) -> list[torch.Tensor]:
        call, outputs = self.bound(arguments)
        call()
        return [x.to(array.dtype) for x, array in zip(outputs, self.code.outputs)]
