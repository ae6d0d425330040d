"""Walks an exported graph, computes what follows from constants, and lowers the rest."""

import operator
from collections.abc import Iterator, Mapping
from math import prod
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node
from torch.fx.node import map_arg

from ..builder import Builder
from ..errors import CompileError
from ..ir import ENDS, EXACT_INTEGERS, ONE, Array, Domain, Kind, Program, Value, fixed
from .example import Example
from .operators import LOWERINGS
from .operators.elementwise import truth
from .operators.indexing import Mask
from .tensors import Size, Tensor, elementwise, lift, numbered
from .tracing import place_in

# These compute with integers, where the other operators only move them.
ON_INTEGERS = (
    "add sub mul pow eq ne lt le gt ge sum max min amax amin maximum minimum clamp abs neg"
)


def name_of(node: Node) -> str:
    target: Any = getattr(node.target, "overloadpacket", node.target)
    return target.__name__


def dtype_of(node: Any) -> torch.dtype | None:
    return getattr(node.meta.get("val"), "dtype", None) if isinstance(node, Node) else None


def is_integer(dtype: torch.dtype | None) -> bool:
    return dtype is not None and not dtype.is_floating_point and dtype != torch.bool


def picks_nothing(x: Any) -> bool:
    return isinstance(x, torch.Tensor) and not (x.any() if x.dtype == torch.bool else x.numel())


def leaves(nested: Any) -> Iterator[Any]:
    if isinstance(nested, tuple | list):
        for item in nested:
            yield from leaves(item)
    else:
        yield nested


class Importer:
    def __init__(self, b: Builder, example: Example, domains: Mapping[str, Domain]) -> None:
        self.b, self.example, self.domains = b, example, domains
        self.inputs: list[Array] = []
        # A node that cannot be lowered holds its error, which matters only if a result needs it.
        self.known: dict[Node, Any] = {}

    def run(
        self, exported: torch.export.ExportedProgram, names: list[str], constants: set[str]
    ) -> Program:
        stored, signature = {**exported.state_dict, **exported.constants}, exported.graph_signature
        specs, arguments = iter(signature.input_specs), iter(names)
        for node in exported.graph.nodes:
            if node.op == "placeholder":
                spec = next(specs)
                if spec.kind != InputKind.USER_INPUT:
                    self.known[node] = stored[str(spec.target)].detach()
                elif (name := next(arguments)) in constants:
                    self.known[node] = self.example.tensors[name]
                else:
                    self.known[node] = self.argument(name)
            elif node.op != "output":
                self.known[node] = self.attempt(node)
        results = []
        for out, node in zip(signature.output_specs, leaves(exported.graph.output_node().args)):
            if out.kind == OutputKind.USER_OUTPUT:
                results.append(node)
            elif out.kind != OutputKind.USER_INPUT_MUTATION:
                raise CompileError(f"forward changes {out.target}; pass state in, and return it")
        if not results:
            raise CompileError("forward returns no tensor")
        labels = ["out"] if len(results) == 1 else [f"out{at}" for at in range(len(results))]
        outputs, values = zip(*map(self.result, labels, results))
        inputs = sorted(self.inputs, key=lambda array: not array.is_end)
        return Program(
            inputs,
            list(outputs),
            list(values),
            dict(self.domains),
            self.b.checks,
            self.b.selections,
        )

    def array(
        self, name: str, rows: Domain, width: int, shape: tuple[int, ...], dtype: torch.dtype
    ) -> Value:
        kind = Kind.FLOAT if dtype.is_floating_point else Kind.INDEX
        self.inputs.append(array := Array(name, kind, rows, width, shape, dtype))
        value = self.b.make("input", [], rows, width, kind, array=array)
        return value if kind == Kind.FLOAT else self.b.floats(value)

    def argument(self, name: str) -> Tensor:
        b, tensor = self.b, self.example.tensors[name]
        if name == "edge_index":
            edges = self.domains["edges"]
            ends = [
                self.array(end, edges, 1, (edges.most if edges.is_fixed else -1,), torch.long)
                for end in ENDS
            ]
            return Tensor(b, (b.concat(ends),), numbered([2, 1]), 1)
        shape, rows = tuple(tensor.shape), self.domains.get(self.example.roles[name])
        if rows is None and tensor.dim() < 2:
            made = Tensor(
                b, (self.array(name, ONE, tensor.numel(), shape, tensor.dtype),), numbered(shape)
            )
        else:
            rows = rows or fixed(len(tensor))
            stated = shape if rows.is_fixed else (-1, *shape[1:])
            value = self.array(name, rows, prod(shape[1:]), stated, tensor.dtype)
            made = Tensor(b, (value,), numbered([1, *shape[1:]]), 0)
        return truth(b, made) if tensor.dtype == torch.bool else made

    def result(self, name: str, node: Node) -> tuple[Array, Value]:
        if isinstance(found := self.known[node], CompileError):
            raise found
        x, dtype = lift(self.b, found), dtype_of(node) or torch.float32
        if x.is_fixed:
            x = x.by_rows(0) if x.ndim > 1 or x.axis == 0 else x
        elif (
            x.axis != 0
            or x.columns.shape[0] > 1
            or len(x.parts) > 1
            or x.domains[0] in self.b.selections
        ):
            raise CompileError(
                f"{name} must have a row for each node or edge, or a fixed shape{self.place(node)}"
            )
        [value], kind = x.matrices(), Kind.FLOAT if dtype.is_floating_point else Kind.INDEX
        source = node.args[0] if node.target is operator.getitem else node
        assert isinstance(source, Node)
        if is_integer(dtype) and name_of(source) not in ("argmax", "argmin"):
            self.b.check(self.b.indices(value), EXACT_INTEGERS)
        shape = tuple(-1 if isinstance(length, Size) else length for length in x.shape)
        return Array(name, kind, value.rows, value.width, shape, dtype), value

    @staticmethod
    def place(node: Node) -> str:
        return place_in(node.meta.get("stack_trace") or "")

    def attempt(self, node: Node) -> Any:
        for arg in node.all_input_nodes:
            if isinstance(self.known[arg], CompileError):
                return self.known[arg]
        paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
        self.b.layer = (paths[-1] if paths else "").removeprefix("model").removeprefix(".")
        try:
            if node.op != "call_function":
                raise CompileError("it branches or loops on the data")
            return self.lower(node)
        except CompileError as error:
            return CompileError(f"cannot compile {node.target}: {error}{self.place(node)}")

    def lower(self, node: Node) -> Any:
        name, dtype = name_of(node), dtype_of(node)
        args: Any = map_arg(node.args, self.known.__getitem__)
        options: Any = map_arg(node.kwargs, self.known.__getitem__)
        if name == "getitem":
            # A lowering may leave a result that is seldom used to be made when it is.
            if args[1] >= len(args[0]):
                raise CompileError("it takes a result that only training needs")
            item = args[0][args[1]]
            return item() if callable(item) else item
        if (
            torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())
            and name not in LOWERINGS
        ):
            raise CompileError("its results are random")
        operands = list(leaves([args, list(options.values())]))
        if not any(isinstance(x, Tensor | Size) for x in operands) and "dropout" not in name:
            assert callable(node.target)
            return node.target(*args, **options)
        if name in ("_to_copy", "to", "sym_float", "copy"):
            source = node.args[name == "copy"]
            converted = self.convert(args[name == "copy"], dtype_of(source), dtype)
            return (
                LOWERINGS["expand_as"](self.b, converted, args[0]) if name == "copy" else converted
            )
        if name not in LOWERINGS:
            raise CompileError("kernlet has no such operator")
        # A constant index or mask may pick nothing.
        shape = getattr(node.meta.get("val"), "shape", ())
        is_empty = all(isinstance(n, int) for n in shape) and 0 in shape
        if is_empty or (name in ("index", "index_select") and any(map(picks_nothing, operands))):
            return torch.empty([n if isinstance(n, int) else 0 for n in shape], dtype=dtype)
        return self.lower_by_types(node, args, options)

    def lower_by_types(self, node: Node, args: Any, options: Any) -> Any:
        """A lowering sees every element as a float, so this settles what depends on their types."""
        name, dtype = name_of(node), dtype_of(node)
        if name.startswith("bitwise") and dtype != torch.bool:
            raise CompileError("it works on the bits of integers")
        if name in ("index", "index_put"):
            indices = zip(args[1], map(dtype_of, leaves(node.args[1])))
            masks = [
                Mask(x) if isinstance(x, Tensor) and own == torch.bool else x for x, own in indices
            ]
            args = (args[0], masks, *args[2:])
        if name in ("full", "full_like", "empty"):
            options = {"dtype": dtype}
        computes = name in ON_INTEGERS.split() or name.startswith(("scatter", "arg"))
        if computes and not (dtype and dtype.is_floating_point):
            for arg in filter(lambda x: is_integer(dtype_of(x)), node.all_input_nodes):
                self.keep_exact(self.known[arg])
        result = LOWERINGS[name](self.b, *args, **options)
        is_or = dtype == torch.bool and name in ("add", "scatter_add")
        return truth(self.b, result) if is_or else result

    def convert(self, x: Any, old: torch.dtype | None, new: torch.dtype | None) -> Any:
        b = self.b
        if isinstance(x, torch.Tensor):
            return x.to(new)
        if old == new or old == torch.bool:
            return x
        if new == torch.bool:
            return truth(b, x)
        if new is not None and new.itemsize < 4:
            raise CompileError(f"it rounds to {new}")
        if not is_integer(new) or is_integer(old):
            return lift(b, x)

        def truncated(value: Value) -> Value:
            b.check(b.indices(value), EXACT_INTEGERS)
            return b.floats(b.indices(value))

        return elementwise(b, truncated, x)

    def keep_exact(self, x: Any) -> None:
        """Has the model refuse inputs whose integers a float would round."""
        waiting, seen = list(x.parts) if isinstance(x, Tensor) else [], set()
        while waiting:
            if (value := waiting.pop()) not in seen:
                seen.add(value)
                array = value.attrs.get("array")
                if array and is_integer(array.dtype) and not array.is_end:
                    self.b.check(value, EXACT_INTEGERS)
                waiting += value.operands
