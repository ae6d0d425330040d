"""A call of `forward` as named tensors and settings, and the way back from those to a call."""

import copy
import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..errors import CompileError

Path = tuple[Any, ...]
Tensors = dict[str, torch.Tensor]
# These describe a batch, and a call takes one graph.
BATCHING = ("batch", "ptr", "batch_size")
# The paths of what a loss compares with start so.
TARGET = "target"


def is_data(x: Any) -> bool:
    """Whether it is PyG's `Data` or `HeteroData`."""
    return hasattr(x, "to_dict") and hasattr(x, "stores")


def leaves(nested: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """A list or a dict that holds no array is one leaf."""
    if is_data(nested):
        nested = nested.to_dict()
        nested |= nested.pop("_global_store", {})
    elif dataclasses.is_dataclass(nested) and not isinstance(nested, type):
        nested = vars(nested)
    if not isinstance(nested, Mapping | tuple | list):
        yield path, nested
        return
    items = nested.items() if isinstance(nested, Mapping) else enumerate(nested)
    found = [leaf for key, item in items for leaf in leaves(item, (*path, key))]
    has_arrays = any(isinstance(item, torch.Tensor | np.ndarray) for _, item in found)
    yield from found if has_arrays or not path else [(path, nested)]


def tensors_in(nested: Any) -> list[tuple[Path, torch.Tensor]]:
    return [(path, x) for path, x in leaves(nested) if isinstance(x, torch.Tensor)]


def name_of(path: Path) -> str:
    return "_".join(name_of(key) if isinstance(key, tuple) else str(key) for key in path)


def with_leaves(nested: Any, new: Mapping[Path, Any], path: Path = ()) -> Any:
    """A copy in which the leaves at these paths are replaced."""
    if path in new:
        return new[path]
    if is_data(nested):
        data = copy.copy(nested)
        for inner, item in new.items():
            if inner[: len(path)] == path:
                *stores, key = inner[len(path) :]
                if stores and stores[0] in [
                    *getattr(data, "node_types", []),
                    *getattr(data, "edge_types", []),
                ]:
                    data[stores[0]][key] = item
                else:
                    first = inner[len(path)]
                    data[first] = with_leaves(data[first], new, (*path, first)) if stores else item
        return data
    if isinstance(nested, Mapping):
        return {key: with_leaves(item, new, (*path, key)) for key, item in nested.items()}
    if dataclasses.is_dataclass(nested) and not isinstance(nested, type):
        return dataclasses.replace(nested, **with_leaves(vars(nested), new, path))
    if isinstance(nested, tuple | list):
        items = [with_leaves(item, new, (*path, at)) for at, item in enumerate(nested)]
        return type(nested)(*items) if hasattr(nested, "_fields") else type(nested)(items)
    return nested


def as_tensor(x: Any) -> Any:
    if isinstance(x, np.ndarray) and x.dtype.kind in "biuf":
        return torch.from_numpy(x.astype(x.dtype.newbyteorder("="), order="C"))
    return x.detach().cpu() if isinstance(x, torch.Tensor) else x


def is_batching(path: Path, item: Any) -> bool:
    """A tensor of floats that is called `batch` is an ordinary input."""
    is_named = any(isinstance(key, str) and key.removesuffix("_dict") in BATCHING for key in path)
    return is_named and not (
        isinstance(item, torch.Tensor) and (item.is_floating_point() or item.dim() > 1)
    )


def count_graphs(path: Path, item: Any) -> int:
    """Of what describes a batch."""
    if item is None or "batch_size" in path:
        return 1 if item is None else int(item)
    listed = torch.as_tensor(item)
    return len(listed) - 1 if "ptr" in path else int(listed.max()) + 1 if len(listed) else 1


@dataclass(frozen=True)
class Signature:
    """How the model takes its arguments."""

    parameters: Mapping[str, inspect.Parameter]
    # The parameter that takes a whole `Data`, if one does.
    takes_data: str | None

    @classmethod
    def of(cls, forward: Callable[..., Any], example: Any) -> "Signature":
        parameters = dict(inspect.signature(forward).parameters)
        if isinstance(example, tuple | list) and len(example) == 1:
            example = example[0]
        if not is_data(example):
            return cls(parameters, None)
        first = next(iter(parameters), "")
        is_field = first != "batch" and (first in example or first.endswith("_dict"))
        is_open = first and parameters[first].kind is inspect.Parameter.VAR_KEYWORD
        return cls(parameters, None if is_field or is_open else first)

    def bind(self, example: Any, more: Mapping[str, Any] | None = None) -> Any:
        """A dict of the arguments by name, or the one `Data` that `forward` takes."""
        more = more or {}
        if isinstance(example, tuple | list) and len(example) == 1 and is_data(example[0]):
            example = example[0]
        if is_data(example) and self.takes_data:
            return with_leaves(example, {(name,): item for name, item in more.items()})
        if is_data(example):
            takes_any = any(x.kind is x.VAR_KEYWORD for x in self.parameters.values())
            named = example.to_dict() if takes_any else {}
            for name in self.parameters:
                if name in example or (name.endswith("_dict") and name[:-5] in example):
                    named[name] = getattr(example, name)
            example = named
        elif isinstance(example, torch.Tensor | np.ndarray | tuple | list):
            example = self.by_position(example if isinstance(example, tuple | list) else [example])
        elif not isinstance(example, Mapping):
            raise CompileError(
                f"an example is a dict or a tuple of the arguments of forward, or a PyG Data, and "
                f"not a {type(example).__name__}"
            )
        return {**example, **more}

    def by_position(self, items: Any) -> dict[str, Any]:
        named: dict[str, Any] = {}
        for at, (name, parameter) in enumerate(self.parameters.items()):
            if parameter.kind is parameter.VAR_POSITIONAL:
                return named | {name: tuple(items[at:])}
            if at < len(items) and parameter.kind is not parameter.VAR_KEYWORD:
                named[name] = items[at]
        if len(named) < len(items):
            raise CompileError(f"forward takes {len(named)} arguments, and was given {len(items)}")
        return named

    def call(self, model: Callable[..., Any], bound: Any) -> Any:
        if self.takes_data:
            return model(bound)
        named, listed = dict(bound), []
        rest = next((x.name for x in self.parameters.values() if x.kind is x.VAR_POSITIONAL), None)
        for name, parameter in self.parameters.items():
            is_before_rest = (
                rest in named and name != rest and parameter.kind < parameter.VAR_POSITIONAL
            )
            if name in named and (parameter.kind is parameter.POSITIONAL_ONLY or is_before_rest):
                listed.append(named.pop(name))
        return model(*listed, *named.pop(rest, ()), **named)
