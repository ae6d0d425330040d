"""Runs the calls in PyTorch, tile by tile and in a real arena, as the device will."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

import torch

from ..ir import ENDS, Array, Domain
from ..kernels import KERNELS, Kernel
from .arena import Buffer
from .calls import Call, Code, Operand

# Sees each call with its first row and its operands, after it has run. It may change the results.
Observer = Callable[[Call, int, dict[str, torch.Tensor]], None]


def as_stored(array: Array, tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(array.kind.dtype).contiguous().view(-1)


def with_ends(tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The arguments, by the names of the inputs."""
    return {**tensors, **dict(zip(ENDS, tensors.get("edge_index", [])))}


def count_of(rows: Domain, known: Mapping[Domain, int]) -> int:
    if rows.fewer_than:
        return min(rows.most, count_of(rows.fewer_than, known) - 1)
    if rows.factors:
        return prod(count_of(factor, known) for factor in rows.factors)
    return rows.most if rows.is_fixed else known.get(rows, 0)


def evaluate(
    kernel: Kernel,
    views: dict[str, Any],
    attrs: Mapping[str, Any],
    counts: dict[Domain, int],
    first: int,
    forms: Mapping[str, Any],
) -> torch.Tensor | None:
    """Writes the results to the view `out`, unless only they tell its length. Returns them."""
    known = {key: count_of(x, counts) if isinstance(x, Domain) else x for key, x in attrs.items()}
    known |= views | {"first": first, "forms": forms}
    result = kernel.evaluate(**{key: known[key] for key in kernel.parameters if key in known})
    if result is not None and kernel is not KERNELS["nonzero"]:
        views["out"].copy_(result)
    return result


class Interpreter:
    def __init__(self, code: Code, tensors: Mapping[str, torch.Tensor]) -> None:
        self.code, given = code, with_ends(tensors)
        self.counts = {x.rows: len(given[x.name]) for x in code.inputs if not x.rows.is_fixed}
        # Every float in these starts as NaN.
        self.arena = torch.full([code.arena_bytes], -1, dtype=torch.int8)
        self.arrays = {x: as_stored(x, given[x.name]).clone() for x in code.inputs} | {
            x: torch.full([self.count(x.rows) * x.width], -1, dtype=torch.int32).view(x.kind.dtype)
            for x in code.outputs
        }

    def count(self, rows: Domain) -> int:
        return count_of(rows, self.counts)

    def memory(self, buffer: Buffer) -> torch.Tensor:
        if buffer.is_in_arena:
            return self.arena[buffer.offset : buffer.offset + buffer.size].view(buffer.kind.dtype)
        if buffer.array:
            return self.arrays[buffer.array]
        return torch.tensor([float(self.count(buffer.of))]) if buffer.of else buffer.data.view(-1)  # type: ignore[union-attr]

    def view(self, operand: Operand, first: int, tile: int) -> torch.Tensor:
        memory, rows = (
            self.memory(operand.buffer),
            tile if operand.is_tiled else self.count(operand.rows),
        )
        start = operand.offset + operand.column + first * operand.stride * operand.moves
        if rows == 0:
            return memory.new_empty(0, operand.width // operand.fold)
        span = memory[start : start + (rows - 1) * operand.stride + operand.width]
        matrix = span.unfold(0, operand.width, operand.stride)
        assert len(matrix) == rows, "an operand leaves its buffer"
        return matrix.view(rows * operand.fold, -1) if operand.fold > 1 else matrix

    def execute(self, call: Call, first: int, tile: int, observe: Observer | None) -> None:
        views: dict[str, Any] = {
            key: self.view(x, first, tile) if x else None for key, x in call.operands.items()
        }
        forms = {key: x.form for key, x in call.operands.items() if x and x.form}
        result = evaluate(KERNELS[call.kernel], views, call.attrs, self.counts, first, forms)
        if call.kernel == "nonzero" and result is not None:
            self.counts[call.value.rows] = len(result)
            self.view(call.used[-1], 0, 0).copy_(result)
        if observe:
            observe(call, first, {key: x for key, x in views.items() if x is not None})

    def run(self, observe: Observer | None = None) -> list[torch.Tensor]:
        for block in self.code.blocks:
            count, tile = (self.count(block.rows), block.tile) if block.rows else (1, 1)
            for first in range(0, count, tile):
                for call in block.calls:
                    self.execute(call, first, min(tile, count - first), observe)
        return [shaped(x, self.arrays[x], self.count(x.rows)) for x in self.code.outputs]


def shaped(array: Array, elements: torch.Tensor, rows: int) -> torch.Tensor:
    return elements.view([rows if length < 0 else length for length in array.shape]).to(array.dtype)
