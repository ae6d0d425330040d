"""Finds a Python loop in the exported graph, where its body stands once for each trip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from torch.fx import Graph, Node

# A loop of fewer trips, or of less than so many operators in all, stays unrolled.
LEAST_TRIPS, LEAST_NODES = 4, 48


def flat(node: Node) -> list[Any]:
    def leaves(item: Any) -> Iterator[Any]:
        if isinstance(item, tuple | list):
            yield from (leaf for each in item for leaf in leaves(each))
        else:
            yield item

    return [*leaves([node.args, [*node.kwargs.values()]])]


def kind_of(node: Node) -> Any:
    """Nodes of one kind come from one line, and give tensors of one shape."""
    made = node.meta.get("val")
    # Each trip has its own symbols for the lengths that depend on the data.
    shape = re.sub(r"u\d+", "u", str(getattr(made, "shape", None))), getattr(made, "dtype", None)
    return node.target, node.meta.get("stack_trace"), shape, len(flat(node))


@dataclass
class Roll:
    """The trips of a loop, each a list of nodes. The first stands for them all."""

    trips: list[list[Node]]
    # By a node of the first trip and the number of its argument: the place in the trip before that
    # it takes, or what it takes in each trip from outside.
    carried: dict[tuple[Node, int], int] = field(default_factory=dict)
    varying: dict[tuple[Node, int], list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, trips: list[list[Node]]) -> "Roll | None":
        roll = cls(trips)
        where = {
            node: (trip, at) for trip, nodes in enumerate(trips) for at, node in enumerate(nodes)
        }
        starts: dict[int, Node] = {}
        for twins in zip(*trips):
            for number, taken in enumerate(zip(*map(flat, twins))):
                places = [where.get(x) if isinstance(x, Node) else None for x in taken]
                at = places[-1][1] if places[-1] else -1
                if places == [(trip, at) for trip in range(len(trips))]:
                    continue
                if places == [None, *((trip, at) for trip in range(len(trips) - 1))]:
                    start = taken[0]
                    if not isinstance(start, Node) or starts.setdefault(at, start) is not start:
                        return None
                    roll.carried[twins[0], number] = at
                elif any(places):
                    return None
                elif any(x is not taken[0] and x != taken[0] for x in taken):
                    if not is_a_step(twins[0], number, taken):
                        return None
                    roll.varying[twins[0], number] = list(taken)
        return roll


def is_a_step(node: Node, number: int, taken: tuple[Any, ...]) -> bool:
    """What may differ from trip to trip: the index of `x[t]`, or a piece of a tensor. Weights may
    not."""
    if all(isinstance(x, Node) for x in taken):
        return all(x.op == "call_function" and kind_of(x) == kind_of(taken[0]) for x in taken)
    return (
        "aten.select." in str(node.target)
        and number == 2
        and all(type(x) is int and x >= 0 for x in taken)
    )


def needed(graph: Graph) -> list[Node]:
    live = {graph.output_node()}
    for node in reversed(graph.nodes):
        live.update(node.all_input_nodes * (node in live))
    return [node for node in graph.nodes if node in live and node.op == "call_function"]


def rolls_in(graph: Graph) -> dict[Node, Roll]:
    """By their first nodes."""
    nodes, numbers, places = needed(graph), dict[Any, int](), defaultdict(list)
    kinds = [numbers.setdefault(kind_of(node), len(numbers)) for node in nodes]
    for at, kind in enumerate(kinds):
        places[kind].append(at)

    def longest(start: int) -> Roll | None:
        for period in [at - start for at in places[kinds[start]] if at > start][:16]:
            trips, body = 1, kinds[start : start + period]
            while kinds[start + trips * period : start + (trips + 1) * period] == body:
                trips += 1
            if trips >= LEAST_TRIPS and trips * period >= LEAST_NODES:
                ends = range(start, start + trips * period, period)
                if roll := Roll.of([nodes[at : at + period] for at in ends]):
                    return roll
        return None

    found, at = {}, 0
    while at < len(nodes):
        if roll := longest(at):
            found[nodes[at]] = roll
        at += sum(map(len, roll.trips)) if roll else 1
    return found
