"""The inputs that a compiled model keeps: to test itself on, and to be measured on."""

from dataclasses import dataclass

import torch

from .front.arguments import Tensors
from .front.example import Example
from .graph.domains import Array, Domain
from .graph.ops import Refusal
from .graph.program import Program
from .host import laid_out
from .verify import evaluation

# An example of more elements gives way to a small one of its kind.
MOST_STORED, FEW_ROWS = 2048, 8
# Of an output's greatest size. Cores may round sums differently.
TOLERANCE = 1e-3


@dataclass
class SelfTest:
    counts: dict[Domain, int]
    inputs: dict[Array, torch.Tensor]
    outputs: dict[Array, torch.Tensor]
    is_exact: bool

    def tolerance(self, array: Array) -> float:
        sizes = self.outputs[array].abs().double().nan_to_num(0, 0)
        return 0 if self.is_exact or not sizes.numel() else TOLERANCE * float(sizes.max())


@dataclass
class Samples:
    example: Example
    constants: set[str]
    domains: dict[str, Domain]
    # PyTorch's, on the example.
    results: list[torch.Tensor]

    def with_rows(self, most: int) -> Tensors:
        counts = {role: min(x.most, most) for role, x in self.domains.items() if not x.is_fixed}
        return self.example.resized(counts, self.constants)

    def self_test(self, program: Program, others: list[Tensors], is_exact: bool) -> SelfTest:
        """`others` are inputs that an integer model is known to take."""
        choices = [self.example.tensors, self.with_rows(FEW_ROWS), *others]

        def is_large(tensors: Tensors) -> bool:
            return sum(tensors[x.source].numel() for x in program.inputs) > MOST_STORED

        for tensors in sorted(choices, key=is_large):
            try:
                results = evaluation(program, tensors).results()
            except Refusal:
                continue
            counts, held = laid_out(program, tensors)
            outputs = {x: y.to(held[x].dtype) for x, y in zip(program.results, results)}
            return SelfTest(counts, {x: held[x] for x in program.inputs}, outputs, is_exact)
        raise AssertionError("it has been checked on its examples")
