"""Builds a model's portable C for this machine, and calls it."""

import ctypes
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from . import native
from .front import arguments
from .front.arguments import (
    Signature,
    as_tensor,
    count_graphs,
    is_batching,
    is_data,
    leaves,
    name_of,
)
from .front.caller import Caller
from .front.isolation import is_equal
from .graph.domains import INT32, Array, Domain, Type
from .graph.program import Evaluation, Program
from .loops.ir import Code


@dataclass
class Interface:
    """What a call must give, and what it must not differ in from the compiled one."""

    signature: Signature
    inputs: dict[str, arguments.Path]
    # The constants and the settings.
    compiled_in: dict[arguments.Path, Any]
    # What the model asks a `Data` for. It cannot depend on the rest.
    asked: set[str] | None

    @classmethod
    def of(cls, caller: Caller, constants: set[str]) -> "Interface":
        assert caller.example
        paths, tensors = caller.example.paths, caller.example.tensors
        others = constants | caller.example.targets
        inputs = {name: path for name, path in paths.items() if name not in others}
        compiled_in = {paths[name]: tensors[name].clone() for name in constants}
        compiled_in |= {
            path: np.copy(x) if isinstance(x, np.ndarray) else x
            for path, x in caller.settings.items()
        }
        return cls(
            caller.signature,
            inputs,
            compiled_in,
            caller.asked if caller.signature.takes_data else None,
        )

    def tensors(
        self, model: str, listed: Sequence[Any], named: Mapping[str, Any], is_lenient: bool = False
    ) -> dict[str, Any]:
        """A calibration example may also hold what is no argument, such as its label."""
        if (
            self.signature.takes_data
            and self.signature.takes_data in named
            and is_data(named[self.signature.takes_data])
        ):
            named = dict(named)
            listed = [named.pop(self.signature.takes_data)]
        is_whole = (
            len(listed) == 1
            and isinstance(listed[0], Mapping)
            and (
                self.signature.takes_data
                or is_lenient
                or set(listed[0])
                <= {path[0] for path in [*self.inputs.values(), *self.compiled_in]}
                | set(self.signature.parameters)
            )
        )
        given = (
            dict(leaves(self.signature.bind(listed[0] if is_whole else tuple(listed), named)))
            if listed
            else None
        )
        given = dict(leaves({key: x for key, x in named.items()})) if given is None else given
        wanted = {path: name for name, path in self.inputs.items()}
        for path, item in given.items():
            if path not in wanted and (not is_lenient or is_batching(path, item)):
                self.check(model, path, as_tensor(item))
        if missing := [name for path, name in wanted.items() if given.get(path) is None]:
            raise TypeError(f"{model} needs the argument {missing[0]}")
        return {name: given[path] for path, name in wanted.items()}

    def check(self, model: str, path: arguments.Path, item: Any) -> None:
        """An argument that is no input."""
        name = name_of(path)
        if is_batching(path, item):
            if count_graphs(path, item) > 1:
                raise ValueError(
                    f"{name} has {count_graphs(path, item)} graphs, and {model} "
                    "takes one a call. Call it for each"
                )
        elif path[-1] == "num_nodes" or (
            self.asked is not None and not self.asked & set(map(str, path))
        ):
            return
        elif path in self.compiled_in:
            if not is_same(item, as_tensor(self.compiled_in[path])):
                raise ValueError(
                    f"{name} was compiled in, with another value. Compile again, with it as a "
                    "tensor of the example"
                )
        elif (
            not is_same(item, getattr(self.signature.parameters.get(name), "default", None))
            and item is not None
        ):
            raise ValueError(
                f"{model} was compiled without {name}, and would ignore it. "
                "Compile again, with it in the example"
            )


def is_same(given: Any, compiled: Any) -> bool:
    if isinstance(given, torch.Tensor) or isinstance(compiled, torch.Tensor):
        return all(isinstance(x, torch.Tensor) for x in (given, compiled)) and is_equal(
            given, compiled
        )
    return given is compiled or bool(given == compiled)


def load(name: str, write: Callable[[Path], list[Path]]) -> ctypes.CDLL:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        raise RuntimeError(
            "running a model here takes a C compiler, and "
            f"{compiler[0]} is missing. Install gcc or "
            "clang, or set CC"
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library, source = Path(folder, "model.so"), write(Path(folder))[1]
        native.run(
            f"compiling {name}.c",
            [*compiler, "-std=c99", "-O2", "-shared", "-fPIC", source, "-o", library, "-lm"],
        )
        return ctypes.CDLL(str(library))


def as_stored(array: Array, given: Any, counts: dict[Domain, int]) -> torch.Tensor:
    """The argument as C takes it."""
    x, name = (
        as_tensor(given if isinstance(given, np.ndarray) else torch.as_tensor(given)),
        array.source,
    )
    shape = list(array.shape) if array.end is None else [2, *array.shape]
    if x.dim() == len(shape):
        shape = [
            counts.setdefault(n, own) if isinstance(n, Domain) else n
            for n, own in zip(shape, x.shape)
        ]
    if list(x.shape) != shape:
        wanted = ", ".join(str(getattr(n, "name", n)) for n in shape)
        raise ValueError(f"{name} has the shape {tuple(x.shape)}, not ({wanted})")
    x = x if array.end is None else x[array.end]
    if array.type.is_float:
        if x.dtype == torch.float64 != array.dtype and not is_equal(x, x.float().double()):
            raise ValueError(
                f"{name} is float64, whose digits would be lost. Convert it with float()"
            )
        return x.float().contiguous()
    if x.is_floating_point():
        raise ValueError(f"{name} must hold integers")
    if array.end is not None:
        # An end that does not fit becomes one that is out of any range.
        return x.long().clamp(-1, INT32.high).int().contiguous()
    if x.numel() and not array.type.holds(own := Type(int(x.min()), int(x.max()))):
        cure = " Integers are unsigned unless the example has a negative one"
        cure *= own.low < 0 <= array.type.low
        raise ValueError(f"{name} holds a number that is out of range for its 32 bits.{cure}")
    return x.int().contiguous()


def laid_out(
    program: Program, tensors: Mapping[str, Any]
) -> tuple[dict[Domain, int], dict[Array, torch.Tensor]]:
    """The counts of a call, and its inputs and the room for its outputs."""
    counts: dict[Domain, int] = {}
    held = {x: as_stored(x, tensors[x.source], counts) for x in program.inputs}
    sizes = Evaluation(program, held)
    for array in program.results:
        if array not in held and array.initial is None:
            dtype = torch.float32 if array.type.is_float else torch.int32
            held[array] = torch.empty(sizes.shape_of(array), dtype=dtype)
    return counts, held


class Runner:
    def __init__(
        self,
        program: Program,
        code: Code,
        name: str,
        library: ctypes.CDLL,
        learned: torch.Tensor | None = None,
    ) -> None:
        self.program, self.code, self.name, self.library = program, code, name, library
        self.arrays, self.learned = [x.array for x in code.in_io], learned

    def calling(
        self, function: str, program: Program, tensors: Mapping[str, Any], *more: Any
    ) -> tuple[Callable[[], None], dict[Array, torch.Tensor]]:
        code, (counts, held) = self.code, laid_out(program, tensors)
        # Every member of the model's struct is as wide as a pointer. The last is `weights`,
        # `learned` or none.
        members = [counts[rows] for rows in code.given]
        members += [held[x].data_ptr() if x in held else 0 for x in self.arrays]
        members.append(0 if self.learned is None else self.learned.data_ptr())
        arena = torch.empty(code.arena_bytes, dtype=torch.uint8)
        entry, io = (
            self.library[f"{self.name}_{function}"],
            (ctypes.c_size_t * len(members))(*members),
        )
        room = ctypes.c_void_p(arena.data_ptr()), ctypes.c_size_t(code.arena_bytes)

        def call(_alive: object = (held, arena)) -> None:
            if status := entry(io, *more, *room):
                limits = "".join(
                    f", with {n} of at most {rows.most} {rows.name}" for rows, n in counts.items()
                )
                [text] = re.findall(rf"= {status}, +/\*\*< (.*) \*/", native.statuses())
                raise ValueError(f"{self.name} refused its input{limits}: {text}")

        return call, held

    def bound(
        self, tensors: Mapping[str, Any]
    ) -> tuple[Callable[[], None], dict[Array, torch.Tensor]]:
        """The call on these arguments, and the tensors that it reads and writes."""
        return self.calling("run", self.program, tensors)

    def learn(self, step: Program, tensors: Mapping[str, Any], rate: float) -> float:
        loss = ctypes.c_float()
        self.calling("learn", step, tensors, ctypes.c_float(rate), ctypes.byref(loss))[0]()
        return loss.value

    def __call__(self, tensors: Mapping[str, Any]) -> list[torch.Tensor]:
        call, held = self.bound(tensors)
        call()
        for array in self.program.results:
            if array in self.program.inputs:
                torch.as_tensor(tensors[array.source]).detach().copy_(held[array])
        return [held[x].to(x.dtype) for x in self.program.results if x not in self.program.inputs]
