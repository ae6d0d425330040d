"""The user's call of the model, as a function from named tensors to a list of them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.nn import Module

from ..errors import CompileError
from .arguments import (
    BATCHING,
    TARGET,
    Path,
    Signature,
    Tensors,
    as_tensor,
    count_graphs,
    is_batching,
    leaves,
    name_of,
    tensors_in,
    with_leaves,
)
from .example import Example
from .isolation import Reads, is_equal

if TYPE_CHECKING:
    from ..learning.lesson import Lesson


@dataclass
class Caller:
    model: Module
    signature: Signature
    # The example, as `Signature.bind` gives it.
    bound: Any
    tensors: dict[Path, torch.Tensor] = field(default_factory=dict)
    # What is no tensor, and so is compiled in.
    settings: dict[Path, Any] = field(default_factory=dict)
    # `batch` and `ptr`, which are made anew for each size.
    batching: list[Path] = field(default_factory=list)
    # The tensors that `forward` updates in place, whose new values come after its results.
    updated: list[str] = field(default_factory=list)
    # What the model asks a `Data` for, whether the example has it or not.
    asked: set[str] = field(default_factory=set)
    example: Example | None = None
    # The tensors that only a loss takes. With a lesson, that is the last of the results.
    targets: dict[Path, torch.Tensor] = field(default_factory=dict)
    lesson: "Lesson | None" = None

    @classmethod
    def of(
        cls, model: Module, example: Any, constants: Mapping[str, Any], takes_numpy: bool = False
    ) -> "Caller":
        signature = Signature.of(model.forward, example)
        caller = cls(model, signature, signature.bind(example, constants))
        for name in BATCHING:
            parameter = signature.parameters.get(name)
            is_needed = parameter and parameter.default is parameter.empty
            if is_needed and not signature.takes_data and name not in caller.bound:
                caller.bound[name] = (
                    1 if name == "batch_size" else torch.zeros(1 + (name == "ptr")).long()
                )
        for path, given in leaves(caller.bound):
            item = given if takes_numpy and isinstance(given, np.ndarray) else as_tensor(given)
            if is_batching(path, item) and count_graphs(path, item) > 1:
                raise CompileError(
                    f"by its {name_of(path)}, the example has "
                    f"{count_graphs(path, item)} graphs, and "
                    "a compiled model takes one a call. Pass one of them, such as batch[0]"
                )
            if item is not given:
                caller.bound = with_leaves(caller.bound, {path: item})
            if not isinstance(item, torch.Tensor):
                caller.settings[path] = item
            elif is_batching(path, item):
                caller.batching.append(path)
            else:
                caller.tensors[path] = item
        return caller

    def untouched(self) -> list[tuple[Path, torch.Tensor]]:
        """The results of the user's own call, on copies of its tensors."""
        return self.call({path: x.clone() for path, x in self.tensors.items()})

    def call(self, new: Mapping[Path, Any]) -> list[tuple[Path, torch.Tensor]]:
        own = {path: x for path, x in new.items() if path not in self.targets}
        returned = self.signature.call(self.model, with_leaves(self.bound, own))
        paths = self.example.paths if self.example else {}
        results = tensors_in(returned) + [((name,), new[paths[name]]) for name in self.updated]
        if self.lesson:
            target = with_leaves(self.lesson.target, new, (TARGET,))
            results.append((("loss",), self.lesson.loss_of(returned, target)))
        return results

    def take_target(self, target: Any) -> None:
        is_asked = not self.signature.takes_data or TARGET in self.asked
        if is_asked and any(path[0] == TARGET for path in [*self.tensors, *self.settings]):
            raise CompileError(f"the model takes an argument {TARGET}, as a step does. Rename it")
        given = leaves({TARGET: target})
        self.targets = {path: torch.as_tensor(as_tensor(x)) for path, x in given if x is not None}
        self.tensors |= self.targets

    def __call__(self, tensors: Tensors) -> list[torch.Tensor]:
        """It may overwrite them."""
        assert self.example
        new: dict[Path, Any] = {self.example.paths[name]: x for name, x in tensors.items()}
        new |= {path: self.one_graph(path, tensors) for path in self.batching}
        for path, item in self.settings.items():
            if path[-1] == "num_nodes" and item is not None:
                count = self.count_rows(path, tensors)
                new[path] = item if count is None else count
        return [x for _, x in self.call(new)]

    def results(self, tensors: Tensors) -> list[torch.Tensor]:
        return self({name: x.clone() for name, x in tensors.items()})

    def count_rows(self, path: Path, tensors: Tensors) -> Any:
        """Of the nodes, or of the node type that the path goes through."""
        assert self.example
        roles, paths = self.example.roles, self.example.paths
        near = [
            x for x in tensors if set(paths[x]) & set(path[:-1] or path[1:]) and tensors[x].dim()
        ]
        wanted = [x for x in tensors if roles[x] in (*map(str, path), "nodes")] or near
        wanted = wanted or [name for name in ("x", "pos") if name in tensors]
        return tensors[wanted[0]].shape[0] if wanted else None

    def one_graph(self, path: Path, tensors: Tensors) -> torch.Tensor:
        count = self.count_rows(path, tensors)
        if count is None:
            return as_tensor(dict(leaves(self.bound))[path])
        return torch.arange(2) * count if "ptr" in path else torch.zeros(count, dtype=torch.long)

    def try_out(self) -> None:
        """Also forgets the labels and masks of a `Data`, which are no inputs."""
        copies, reads = {path: x.clone() for path, x in self.tensors.items()}, Reads()
        # A `batch` that the example lacks is made for its first tensor.
        for path, item in leaves(self.bound):
            if path in self.batching and len(item) == 1 + ("ptr" in path):
                first = next(
                    (x for key, x in copies.items() if key in [("x",), ("pos",)]),
                    next(iter(copies.values())),
                )
                own = (
                    torch.arange(2) * len(first)
                    if "ptr" in path
                    else torch.zeros(len(first), dtype=torch.long)
                )
                self.bound = with_leaves(self.bound, {path: own})
        if not self.signature.takes_data:
            self.call(copies)
            return
        data = with_leaves(self.bound, copies)
        with reads, watching(type(data), self.asked):
            reads.seen.update(id(x) for _, x in tensors_in(self.model(data)))
        self.tensors = {
            path: x for path, x in self.tensors.items() if id(copies[path]) in reads.seen
        }

    def find_updates(self, tensors: Tensors) -> None:
        """An update that changes nothing the second time, such as `relu_`, needs no keeping."""
        once = {name: x.clone() for name, x in tensors.items()}
        self(once)
        changed = [name for name in tensors if not is_equal(once[name], tensors[name])]
        if changed:
            twice = {name: (once if name in changed else tensors)[name].clone() for name in tensors}
            self(twice)
            self.updated = [name for name in changed if not is_equal(twice[name], once[name])]


@contextmanager
def watching(data_type: type, asked: set[str]) -> Iterator[None]:
    """Notes the names that any `Data` of that type is asked for."""
    methods = {
        name: getattr(data_type, name)
        for name in ("__getattribute__", "__getitem__", "__contains__")
    }
    own = {name: vars(data_type).get(name) for name in methods}

    def noting(method: Any) -> Any:
        def noted(data: Any, key: Any) -> Any:
            asked.add(str(key).removesuffix("_dict"))
            return method(data, key)

        return noted

    try:
        for name, method in methods.items():
            setattr(data_type, name, noting(method))
        yield
    finally:
        for name, method in own.items():
            setattr(data_type, name, method) if method else delattr(data_type, name)
