"""What the example says about a model's arguments, and other inputs of the same kind."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ..errors import CompileError

Tensors = dict[str, torch.Tensor]
ROLES = ("nodes", "edges", "fixed")
# These describe a batch, and a call takes one graph.
BATCHING = ("batch", "ptr", "batch_size")


def tensors_in(nested: Any) -> Iterator[torch.Tensor]:
    if isinstance(nested, torch.Tensor):
        yield nested
    elif isinstance(nested, Mapping | tuple | list):
        for item in nested.values() if isinstance(nested, Mapping) else nested:
            yield from tensors_in(item)


def for_inference(model: torch.nn.Module) -> torch.nn.Module:
    """A copy on the CPU, in eval mode, that remembers no graph."""
    # deepcopy refuses the results of an earlier call that a module has kept.
    kept = (tensor for module in model.modules() for tensor in tensors_in(vars(module)))
    own = copy.deepcopy(model, {id(tensor): tensor.detach() for tensor in kept if tensor.grad_fn})
    for module in own.modules():
        if getattr(module, "cached", None) is True:
            stale = [name for name in vars(module) if name.startswith("_cached")]
            vars(module).update(dict.fromkeys(stale), cached=False)
    return own.cpu().eval().requires_grad_(False)


def arguments_of(example: Any) -> dict[str, Any]:
    """Takes a mapping or a PyG `Data`."""
    if not isinstance(example, Mapping) and not hasattr(example, "to_dict"):
        raise CompileError("an example is a dict of the arguments of forward, or a PyG Data")
    items = example.items() if isinstance(example, Mapping) else example.to_dict().items()
    return {name: x.detach().cpu() if isinstance(x, torch.Tensor) else x for name, x in items}


class Caller(torch.nn.Module):
    """The model as a function of a list of tensors, which returns a list of them."""

    def __init__(self, model: torch.nn.Module, example: Any, arguments: dict[str, Any]) -> None:
        super().__init__()
        self.model = for_inference(model)
        parameters = inspect.signature(model.forward).parameters
        first = next(iter(parameters), "")
        self.data_type = (
            None if isinstance(example, Mapping) or first in arguments else type(example)
        )
        if self.data_type is None and not isinstance(example, Mapping):
            arguments = {name: arguments[name] for name in arguments if name in parameters}
        self.settings: dict[str, Any] = {
            name: None
            for name in BATCHING
            if self.data_type is None and (name in parameters or name in arguments)
        }
        self.names = []
        for name, item in arguments.items():
            if name in BATCHING:
                continue
            if isinstance(item, torch.Tensor):
                self.names.append(name)
            elif next(tensors_in(item), None) is None:
                self.settings[name] = item
            elif self.data_type is None:
                raise CompileError(f"{name} holds tensors; pass each as an argument of its own")
        # The tensor whose rows an argument `num_nodes` counts.
        self.anchor: str | None = None

    def forward(self, *tensors: torch.Tensor) -> list[torch.Tensor]:
        arguments: dict[str, Any] = self.settings | dict(zip(self.names, tensors))
        if self.anchor and arguments.get("num_nodes") is not None:
            arguments["num_nodes"] = arguments[self.anchor].size(0)
        if self.data_type is None:
            return list(tensors_in(self.model(**arguments)))
        from torch_geometric.data import Data

        return list(tensors_in(self.model(Data(**arguments))))

    def results(self, tensors: Tensors) -> list[torch.Tensor]:
        # A model may overwrite its arguments.
        with torch.no_grad():
            return self(*(tensors[name].clone() for name in self.names))

    def forget_unused(self, tensors: Tensors) -> None:
        """A `Data` also has labels and masks, which are no inputs."""
        copies, seen = [tensors[name].clone() for name in self.names], set[int]()

        class Watch(TorchFunctionMode):
            def __torch_function__(
                self, func: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                seen.update(map(id, tensors_in([args, kwargs])))
                return func(*args, **(kwargs or {}))

        with Watch():
            seen.update(map(id, self(*copies)))
        self.names = [name for name, each in zip(self.names, copies) if id(each) in seen]


@dataclass
class Example:
    tensors: Tensors
    # For each tensor but `edge_index`, one of ROLES.
    roles: dict[str, str]
    # Of "nodes" and "edges", where the model has those.
    counts: dict[str, int]

    @classmethod
    def read(cls, tensors: Tensors, stated: Mapping[str, str]) -> "Example":
        for name, tensor in tensors.items():
            if tensor.layout != torch.strided or tensor.is_complex():
                raise CompileError(
                    f"{name} is sparse or complex, and only dense real tensors compile"
                )
            if not tensor.is_floating_point() and (tensor.long() >> 32).any():
                raise CompileError(f"{name} is negative or too large; integers become uint32_t")
        for name, role in stated.items():
            if (
                name not in tensors
                or role not in ROLES
                or (role != "fixed" and not tensors[name].dim())
            ):
                raise CompileError(
                    f"rows= must give tensors of the example one of {ROLES}, not {name}={role!r}"
                )
        others = {name: tensor for name, tensor in tensors.items() if name != "edge_index"}
        lengths = {name: len(tensor) for name, tensor in others.items() if tensor.dim()}
        counts, least = {}, 1
        if (edges := tensors.get("edge_index")) is not None:
            if edges.dim() != 2 or len(edges) != 2 or edges.is_floating_point():
                raise CompileError(
                    f"edge_index must be integers of shape (2, edges), not {tuple(edges.shape)}"
                )
            counts["edges"], least = edges.shape[1], int(edges.max()) + 1 if edges.numel() else 1
        roles = dict(stated)
        if anchor := find_anchor(lengths, stated, counts.get("edges"), least):
            counts["nodes"], roles[anchor] = lengths[anchor], "nodes"
            if lengths[anchor] < least:
                raise CompileError(
                    f"the example needs {least} nodes, and {anchor} has {lengths[anchor]} rows"
                )
        for name in others:
            fits = [role for role, count in counts.items() if lengths.get(name) == count]
            if name in roles and roles[name] not in [*fits, "fixed"]:
                raise CompileError(f"{name} does not have a row for each of the {roles[name]}")
            if name in ("x", "pos") and "nodes" in fits:
                roles.setdefault(name, "nodes")
            if name not in roles and (len(fits) > 1 or (fits and lengths[name] == 1)):
                raise undecided(name, lengths[name])
            roles.setdefault(name, fits[0] if fits else "fixed")
        return cls(tensors, roles, counts)

    def resized(self, counts: Mapping[str, int]) -> Tensors:
        """Blends of the example's rows, on a random graph with a self-loop and a doubled edge."""
        generator, made = torch.Generator().manual_seed(0), dict(self.tensors)

        def below(bound: int, *shape: int) -> torch.Tensor:
            return torch.randint(bound, shape, generator=generator)

        for name, role in self.roles.items():
            old, count = self.tensors[name], counts.get(role)
            if count is not None:
                old = old if len(old) else old.new_ones(1, *old.shape[1:])
                made[name], other = old[below(len(old), 2, count)]
                if old.is_floating_point():
                    share = torch.rand(count, *[1] * (old.dim() - 1), generator=generator)
                    made[name] = made[name].lerp(other, share.to(old.dtype))
            if "nodes" in counts and not old.is_floating_point() and old.dtype != torch.bool:
                # These may name nodes.
                made[name] = (made[name].long() % counts["nodes"]).to(old.dtype)
        if "edges" in counts:
            old = self.tensors["edge_index"]
            nodes = {**self.counts, **counts}.get("nodes") or (
                int(old.max()) + 1 if old.numel() else 1
            )
            ends = below(nodes, 2, counts["edges"])
            if counts["edges"] > 3:
                ends[0, 0], ends[:, 1] = ends[1, 0], ends[:, 2]
            made["edge_index"] = ends.to(old.dtype)
        return made


def find_anchor(
    lengths: Mapping[str, int], stated: Mapping[str, str], edges: int | None, least: int
) -> str | None:
    """The tensor that tells the number of nodes."""
    open_ = {name: length for name, length in lengths.items() if name not in stated}
    named = [name for name in stated if stated[name] == "nodes"]
    named += [name for name in ("x", "pos") if name in open_]
    if named:
        return named[0]
    fitting = [name for name, length in open_.items() if length >= least]
    unlike_edges = [name for name in fitting if open_[name] != edges]
    if len({open_[name] for name in unlike_edges}) > 1 or (fitting and not unlike_edges):
        raise undecided(fitting[0], open_[fitting[0]])
    return next(iter(unlike_edges), None)


def undecided(name: str, length: int) -> CompileError:
    return CompileError(
        f"{name} has {length} rows, and the example does not tell "
        "whether that is one for each node, "
        "one for each edge, or a fixed shape. Give an example whose sizes differ, or pass "
        f'rows={{{name!r}: "nodes"}}, "edges" or "fixed"'
    )
