"""What `print(net)` shows: a line for each layer, and for an integer model its accuracy."""

import textwrap
from collections import defaultdict
from typing import TYPE_CHECKING

from .graph.domains import Array
from .graph.fixed_point import INT8, IntegerContract
from .graph.learned import Product
from .graph.ops import Constant, Contract, Gather, Map, Scatter, Value
from .graph.program import Program
from .loops.ir import Buffer, Code

if TYPE_CHECKING:
    from .integer.accuracy import Accuracy

MOST_LAYERS, MOST_COLUMNS = 30, 256


def bytes_of(buffers: list[Buffer]) -> int:
    return sum(x.length * x.kind.size for x in buffers)


def constant_bytes(code: Code) -> int:
    """With the values that a model's `learned` starts from."""
    starts = (x.initial for x in code.layout.floats) if code.layout else ()
    return bytes_of(code.constants) + sum(
        4 * x.numel() for x in starts if x is not None and x.any()
    )


def precision_of(values: list[Value]) -> str:
    found = {
        f"int{8 if x.weight_bits == 8 and INT8.holds(x.x.type) else 16} x int{x.weight_bits}"
        for x in values
        if isinstance(x, IntegerContract)
    }
    steps = [x for x in values if isinstance(x, Map | Contract | Product | Scatter)]
    has_floats = any(x.type.is_float and x.operands[0].type.is_float for x in steps)
    return ", ".join(sorted(found) + ["f32"] * has_floats) or "integer"


def layer_lines(program: Program, code: Code) -> list[str]:
    layers: dict[str, list[Value]] = defaultdict(list)
    for value in program.values():
        if not isinstance(value, Constant | Gather):
            layers[value.layer].append(value)
    lines = []
    for layer, values in layers.items():
        products = sum(
            x.rows.most * x.width * x.weights.shape[1]
            for x in values
            if isinstance(x, Contract | IntegerContract)
        )
        products += sum(x.rows.most * x.matrix.width for x in values if isinstance(x, Product))
        terms = sum(x.x.rows.most * x.width for x in values if isinstance(x, Scatter))
        flash = bytes_of([x for x in code.constants if x.layer == layer and not x.is_index])
        if products or terms or flash:
            lines.append(
                f"  {layer or 'forward':<28}{products:>10,}{terms:>9,}{flash:>9,}  "
                f"{precision_of(values)}"
            )
    if len(lines) > MOST_LAYERS:
        lines[MOST_LAYERS - 1 :] = [f"  and {len(lines) - MOST_LAYERS + 1} more layers"]
    return [f"  {'At the limits':<28}{'Products':>10}{'Terms':>9}{'Bytes':>9}  Precision", *lines]


def accuracy_lines(accuracy: "Accuracy") -> list[str]:
    def described(array: Array) -> str:
        figures, parts = accuracy.decibels.get(array), []
        if figures is not None and len(figures) <= MOST_COLUMNS:
            parts.append(", ".join(f"{min(x, 140):.0f}" for x in figures.tolist()) + " dB")
        elif figures is not None:
            parts.append(
                f"{figures.min():.0f} dB in column {int(figures.argmin())}, and "
                f"{figures.median():.0f} in the median one"
            )
        if array in accuracy.kept:
            parts.append(f"{accuracy.kept[array]:.1%} of the classes kept")
        return textwrap.fill(f"  {array.name}: {'; '.join(parts)}", 100, subsequent_indent="    ")

    examples = "that did not set the ranges" if accuracy.is_held_out else "that also set the ranges"
    lines = [f"Against floats, on {accuracy.judged} examples {examples}:"]
    lines += map(described, dict.fromkeys([*accuracy.decibels, *accuracy.kept]))
    if accuracy.dropped:
        lines.append(
            "Left out, as far larger than the others: examples "
            f"{', '.join(map(str, accuracy.dropped))}"
        )
    return lines


def summary(name: str, program: Program, code: Code, accuracy: "Accuracy | None") -> str:
    indices = bytes_of([x for x in code.constants if x.is_index])
    weights = constant_bytes(code) - indices
    tables = f", {indices} bytes of index tables" * bool(indices)
    title = f"{name}: {weights} bytes of weights{tables}, {code.arena_bytes} bytes of arena"
    title += f", {code.layout.size} bytes learned" if code.layout else ""
    return "\n".join(
        [title, *layer_lines(program, code), *(accuracy_lines(accuracy) if accuracy else [])]
    )
