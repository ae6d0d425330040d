"""What an example says about the rows of each argument, and other inputs of the same kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

from ..errors import CompileError
from .arguments import Path, Tensors, name_of

FIXED = "fixed"


@dataclass
class Example:
    tensors: Tensors
    paths: dict[str, Path]
    # For each tensor, the set that it has a row for, or FIXED. A list of edges has a column.
    roles: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    # For each list of edges, the sets that its two rows point into, where that is known.
    ends: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    # Those that only the loss takes. They tell nothing of the graph.
    targets: set[str] = field(default_factory=set)

    @classmethod
    def read(
        cls,
        given: Mapping[Path, torch.Tensor],
        stated: Mapping[str, str],
        limits: Mapping[Any, Any],
        targets: set[str],
    ) -> "Example":
        """The keys of `limits` are the sets that the user has given a limit."""
        paths = {name_of(path): path for path in given}
        if len(paths) < len(given):
            raise CompileError(f"two of the tensors {list(given)} have one name; rename one")
        example = cls({name: given[path] for name, path in paths.items()}, paths, targets=targets)
        sets = {name_of((key,)): key for key in limits}
        for name, tensor in example.tensors.items():
            check_tensor(name, tensor)
        for name, role in stated.items():
            known = dict.fromkeys(["nodes", "edges", *sets, FIXED])
            if (
                name not in paths
                or role not in known
                or (role != FIXED and not example.tensors[name].dim())
            ):
                raise CompileError(
                    "rows= must give tensors of the example one of "
                    f"{tuple(known)}, not {name}={role!r}"
                )
        example.roles |= stated
        for role, key in sets.items():
            members = [
                name for name, path in paths.items() if key in path and example.tensors[name].dim()
            ]
            if role not in ("nodes", "edges"):
                example.roles = dict.fromkeys(members, role) | example.roles
                if role not in example.roles.values():
                    raise CompileError(
                        f"max_rows names {key!r}, but the example has no such tensor"
                    )
        example.find_edges("edges" in sets)
        example.find_nodes("nodes" in sets)
        example.settle_the_rest()
        return example

    def length(self, name: str) -> int:
        return self.tensors[name].shape[name in self.ends]

    def find_edges(self, has_limit: bool) -> None:
        def has_two_rows(x: torch.Tensor) -> bool:
            return (
                x.dim() == 2 and len(x) == 2 and not x.is_floating_point() and x.dtype != torch.bool
            )

        lists = [
            name for name in self.tensors if "edge_index" in name and self.roles.get(name) != FIXED
        ]
        lists = [name for name in lists if name == "edge_index" or has_two_rows(self.tensors[name])]
        others = [name for name, x in self.tensors.items() if has_two_rows(x) and name not in lists]
        others = [name for name in others if name not in self.targets]
        # Any other list of edges is one whose columns are in a set.
        lists += [
            x for x in others if self.roles.get(x, FIXED) != FIXED and self.tensors[x].shape[1] != 2
        ]
        if has_limit and not lists and "edges" not in self.roles.values():
            lists = [name for name in others if name not in self.roles][:1]
        for name in lists:
            if not has_two_rows(x := self.tensors[name]):
                raise CompileError(
                    f"{name} must be integers of shape (2, edges), not {tuple(x.shape)}"
                )
            kind = next((key for key in self.paths[name] if isinstance(key, tuple)), None)
            self.ends[name] = (name_of(kind[:1]), name_of(kind[-1:])) if kind else (None, None)
            is_main = name == "edge_index" or (kind is None and "edge_index" not in self.tensors)
            self.roles.setdefault(name, "edges" if is_main else name_of((kind,)) if kind else name)
        for name, role in self.roles.items():
            if role != FIXED:
                self.counts.setdefault(role, self.length(name))

    def find_nodes(self, has_limit: bool) -> None:
        """The tensor that tells their number."""
        if "nodes" in self.counts or not (has_limit or "edges" in self.counts):
            return self.point_edges_at_nodes()
        lengths = {
            name: len(x) for name, x in self.tensors.items() if x.dim() and name not in self.roles
        }
        lengths = {
            x: n for x, n in lengths.items() if "edge" not in x or n != self.counts.get("edges")
        }
        lengths = {name: n for name, n in lengths.items() if name not in self.targets}
        named = [name for name in ("x", "pos") if name in lengths]
        fitting = [name for name, length in lengths.items() if length >= self.nodes_needed()]
        unlike_edges = [name for name in fitting if lengths[name] != self.counts.get("edges")]
        if not named and (
            len({lengths[x] for x in unlike_edges}) > 1 or (fitting and not unlike_edges)
        ):
            raise undecided(fitting[0], lengths[fitting[0]])
        for anchor in [*named, *unlike_edges][:1]:
            self.roles[anchor], self.counts["nodes"] = "nodes", lengths[anchor]
        self.point_edges_at_nodes()

    def nodes_needed(self) -> int:
        lists = [self.tensors[name] for name in self.ends if self.roles[name] == "edges"]
        is_one_set = set(self.counts) <= {"nodes", "edges"}
        return max([int(x.max()) + 1 for x in lists if x.numel() and is_one_set], default=0)

    def point_edges_at_nodes(self) -> None:
        if self.nodes_needed() > self.counts.get("nodes", 1 << 32):
            raise CompileError(
                f"the example's edges need {self.nodes_needed()} nodes, and it has "
                f"{self.counts['nodes']}"
            )
        if set(self.counts) - {self.roles[name] for name in self.ends} == {"nodes"}:
            self.ends = dict.fromkeys(self.ends, ("nodes", "nodes"))

    def settle_the_rest(self) -> None:
        for name, tensor in self.tensors.items():
            length = self.length(name) if tensor.dim() else None
            fits = [role for role, count in self.counts.items() if length == count]
            if self.roles.get(name, FIXED) not in [*fits, FIXED]:
                raise CompileError(f"{name} does not have a row for each of the {self.roles[name]}")
            # Beside a list of edges, as in the store of an edge type.
            twins = [
                self.roles[x]
                for x in self.ends
                if set(self.paths[x][:-1]) & set(self.paths[name][:-1]) - {self.paths[x][0]}
                or self.paths[x][:-1] == self.paths[name][:-1] != ()
            ]
            if name in ("x", "pos") and "nodes" in fits:
                self.roles.setdefault(name, "nodes")
            elif len(self.paths[name]) > 1 and set(twins) & set(fits):
                self.roles.setdefault(name, next(role for role in twins if role in fits))
            if name not in self.roles and (len(fits) > 1 or (fits and length == 1)):
                raise undecided(name, len(tensor))
            self.roles.setdefault(name, fits[0] if fits else FIXED)

    def without(self, role: str, domains: Mapping[str, Any]) -> dict[str, int]:
        """The counts of 0 for a set, and for the edges that may lead into it."""
        lists = [self.roles[name] for name, ends in self.ends.items() if {role, None} & set(ends)]
        return {each: 0 for each in [role, *lists] if not domains[each].is_fixed}

    def resized(self, counts: Mapping[str, int], constants: set[str], seed: int = 0) -> Tensors:
        """Blends of the example's rows, on random edges with a self-loop and a doubled one."""
        generator, made = torch.Generator().manual_seed(seed), dict(self.tensors)
        sizes = {**self.counts, **counts}
        edge_sets = {self.roles[name] for name in self.ends} | {"edges"}
        fewest = min((n for role, n in sizes.items() if role not in edge_sets), default=None)

        def below(bound: int, *shape: int) -> torch.Tensor:
            return torch.randint(max(bound, 1), shape, generator=generator)

        for name in [each for each in self.tensors if each not in constants]:
            old, count = self.tensors[name], sizes.get(self.roles[name])
            if name in self.ends:
                assert count is not None
                bounds = [
                    sizes.get(role or "")
                    or min(int(row.max()) + 1 if len(row) else 1, fewest or 1 << 30)
                    for role, row in zip(self.ends[name], old)
                ]
                new = torch.stack([below(bound, count) for bound in bounds])
                if count > 3:
                    new[:, 0], new[:, 1] = new[:, 0].min(), new[:, 2]
                made[name] = new.to(old.dtype)
                continue
            other = old.flatten()[below(old.numel(), *old.shape)] if old.numel() else old
            if count is not None:
                rows = old if len(old) else old.new_ones(1, *old.shape[1:])
                made[name], other = rows[below(len(rows), 2, count)]
            elif old.dim() > 1 and len(old) > 1:
                other = old[below(len(old), len(old))]
            if name in self.targets:
                continue
            if old.is_floating_point():
                share = torch.rand(made[name].shape, generator=generator).to(old.dtype)
                # Zeros, as a recurrent state starts from, would hide most of what is done to them.
                blend = made[name].lerp(other, share if count is not None else share / 2)
                made[name] = (
                    torch.where(blend.isfinite(), blend, made[name]) if old.any() else share - 0.5
                )
            elif (
                old.dtype != torch.bool
                and fewest
                and fewest
                < min(self.counts.get(role, 0) for role in sizes if role not in edge_sets)
            ):
                # These may name rows.
                made[name] = torch.fmod(made[name].long(), fewest).to(old.dtype)
        return made


def check_tensor(name: str, tensor: torch.Tensor) -> None:
    if tensor.layout != torch.strided or tensor.is_complex():
        raise CompileError(f"{name} is sparse or complex, and only dense real tensors compile")
    if not tensor.is_floating_point() and ((tensor.long() + (1 << 31)) >> 32).any():
        raise CompileError(f"{name} holds an integer past 32 bits; take an offset from it first")


def undecided(name: str, length: int) -> CompileError:
    return CompileError(
        f"{name} has {length} rows, and the example does not tell "
        "whether that is one for each node, "
        "one for each edge, or a fixed shape. Give an example whose sizes differ, or pass "
        f'rows={{{name!r}: "nodes"}}, "edges" or "fixed"'
    )
