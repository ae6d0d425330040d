"""Walks an exported graph, computes what follows from constants, and lowers the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import prod
from operator import itemgetter
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node
from torch.fx.node import map_aggregate

from ..errors import CompileError, Unsupported
from ..graph import functions as fn
from ..graph.builder import Builder
from ..graph.domains import FLOAT, INT32, NATURAL, ONE, UINT32, Array, Domain, Type, fixed
from ..graph.learned import LOSS, Learned, is_parameter
from ..graph.ops import Input, Layer, Value
from ..graph.program import Program
from ..graph.strides import numbered
from .arguments import Path
from .example import Example
from .operators import LOWERINGS
from .operators.elementwise import converted
from .operators.indexing import Mask, index_select
from .operators.recurrent import Scanner
from .operators.shapes import cat
from .rolling import Roll, flat, rolls_in
from .tensors import Frame, Size, Tensor, lift
from .tracing import ON_THE_DATA, Trace, place_in

CONVERSIONS = ("_to_copy", "to", "sym_float", "sym_int", "copy")


def name_of(node: Node) -> str:
    target: Any = getattr(node.target, "overloadpacket", node.target)
    return target.__name__


def dtype_of(node: Any) -> torch.dtype | None:
    made = node.meta.get("val") if isinstance(node, Node) else None
    numbers = {torch.SymInt: torch.long, torch.SymFloat: torch.float32, torch.SymBool: torch.bool}
    return numbers.get(type(made)) or getattr(made, "dtype", None)


def picks_nothing(x: Any) -> bool:
    return isinstance(x, torch.Tensor) and not (x.any() if x.dtype == torch.bool else x.numel())


def leaves(nested: Any) -> Iterator[Any]:
    if isinstance(nested, tuple | list):
        for item in nested:
            yield from leaves(item)
    else:
        yield nested


@dataclass
class Failure:
    """What a node holds if it cannot be lowered. That matters only if a result needs it."""

    messages: dict[str, None]


def layout_of(shape: Sequence[int | Domain]) -> tuple[Domain, int]:
    """The rows and the width of an array."""
    if shape and isinstance(shape[0], Domain):
        return shape[0], prod(shape[1:])  # type: ignore[arg-type,return-value]
    lengths: Any = shape
    return fixed(prod(lengths[:-1])), prod(lengths[-1:])


def element_type(example: torch.Tensor) -> Type:
    """Integers are unsigned, unless the example has a negative one."""
    if example.is_floating_point():
        return FLOAT
    return INT32 if (example.long() < 0).any() else UINT32


class Importer:
    def __init__(
        self,
        b: Builder,
        example: Example,
        domains: Mapping[str, Domain],
        learned: Mapping[torch.Tensor, Learned],
    ) -> None:
        self.b, self.example, self.domains = b, example, domains
        self.learned = {x.data_ptr(): array for x, array in learned.items()}
        self.inputs: dict[str, list[Array]] = {}
        self.known: dict[Node, Any] = {}

    def run(
        self,
        traced: Trace,
        constants: set[str],
        results: Sequence[tuple[Path, torch.Tensor]],
        updated: Sequence[str],
    ) -> Program:
        """`results` are those of the example, and end with the arguments that are `updated`. The
        trace has any loss after those."""
        exported = traced.exported
        stored, signature = {**exported.state_dict, **exported.constants}, exported.graph_signature
        specs, arguments = iter(signature.input_specs), iter(self.example.tensors)
        rolls = rolls_in(exported.graph)
        for node in exported.graph.nodes:
            if node.op == "placeholder":
                spec = next(specs)
                if spec.kind != InputKind.USER_INPUT:
                    self.known[node] = self.held(stored[str(spec.target)].detach())
                elif (name := next(arguments)) in constants:
                    self.known[node] = self.example.tensors[name]
                else:
                    self.known[node] = self.argument(name)
            elif node.op != "output" and node not in self.known:
                if node not in rolls or not self.rolled(rolls[node]):
                    self.known[node] = self.attempt(node)
        self.b.layer = ""
        outputs = zip(signature.output_specs, leaves(exported.graph.output_node().args))
        nodes = [node for out, node in outputs if out.kind == OutputKind.USER_OUTPUT]
        self.refuse_failures(nodes, traced.claims)
        if not results:
            raise CompileError("forward returns no tensor")
        returned, values = len(results) - len(updated), {}
        for at, (node, (path, sample)) in enumerate(zip(nodes, results)):
            name = (
                updated[at - returned] if at >= returned else "out" if returned == 1 else f"out{at}"
            )
            array, value = self.result(name, node, path, sample)
            if at >= returned and name not in self.inputs:
                raise CompileError(f"forward changes {name}, which is in constants=")
            array = self.inputs[name][0] if at >= returned else array
            values[array] = value if array.type.is_float else self.b.check(value, array.type)
        if self.learned:
            loss = lift(self.b, self.known[nodes[len(results)]])
            values[LOSS] = Frame.along(loss).value(loss)
        inputs = [array for arrays in self.inputs.values() for array in arrays]
        inputs.sort(key=lambda array: array.end is None)
        return Program(inputs, values, list(dict.fromkeys(self.b.checks)), self.b.definitions)

    def refuse_failures(self, nodes: list[Node], claims: list[tuple[int, str]]) -> None:
        failed = [self.known[node] for node in nodes if isinstance(self.known[node], Failure)]
        messages = {message: None for failure in failed for message in failure.messages}
        for node, (number, place) in zip(nodes[len(nodes) - len(claims) :], claims):
            found = self.known[node]
            if not isinstance(found, Failure) and not (
                isinstance(found, torch.Tensor) and found == number
            ):
                messages[ON_THE_DATA + place] = None
        if messages:
            raise CompileError("\n".join(messages))

    def held(self, tensor: torch.Tensor) -> Tensor | torch.Tensor:
        """A parameter, a buffer or a constant."""
        array = self.learned.get(tensor.data_ptr()) if tensor.layout == torch.strided else None
        if array is None:
            return tensor
        if array.shape != tensor.shape:
            raise CompileError(f"{array.name} learns, and the model also keeps a view of it")
        return Tensor(
            self.b, (self.b.make(Input, ONE, array.width, array),), numbered(*tensor.shape)
        )

    def argument(self, name: str) -> Tensor | torch.Tensor:
        b, example, tensor = self.b, self.example, self.example.tensors[name]
        rows = self.domains.get(example.roles[name])
        shape: list[Any] = list(tensor.shape)
        if rows and not rows.is_fixed:
            shape[name in example.ends] = rows
        if 0 in shape:
            return tensor
        axes = tuple(at for at, length in enumerate(shape) if isinstance(length, Domain))
        positions = numbered(*(1 if at in axes else length for at, length in enumerate(shape)))
        if name not in example.ends:
            is_label = name in example.targets and tensor.dtype in (torch.int64, torch.int32)
            self.inputs[name] = [
                Array(
                    name,
                    # A label may be -100 later, even if none of the example is.
                    INT32 if is_label else element_type(tensor),
                    *layout_of(shape),
                    tuple(shape),
                    tensor.dtype,
                    None,
                    name,
                )
            ]
            return Tensor(b, (self.checked(self.inputs[name][0]),), positions, axes)
        assert rows
        labels = (
            ["src", "dst"] if example.roles[name] == "edges" else [f"{name}_src", f"{name}_dst"]
        )
        self.inputs[name] = [
            Array(label, element_type(tensor), rows, 1, (shape[1],), tensor.dtype, end, name)
            for end, label in enumerate(labels)
        ]
        ends = [self.checked(array) for array in self.inputs[name]]
        for at, role in enumerate(example.ends[name]):
            if role and role in self.domains and element_type(tensor) == UINT32:
                ends[at] = b.index(ends[at], self.domains[role])
                b.checks.append(ends[at])
        size = Size((rows,)) if axes else rows.most
        return Frame(b, (2, size), (1,), (0, 1)).tensor([b.concat(ends)])

    def checked(self, array: Array) -> Value:
        """The top bit of a `uint32_t` might be a sign, so a number that has it is refused."""
        value = self.b.make(Input, array.rows, array.width, array)
        if array.type.is_float:
            return value
        if array.dtype == torch.bool:
            return self.b.map(fn.UNEQUAL, value, 0)
        limits, own = torch.iinfo(array.dtype), INT32 if array.type == INT32 else NATURAL
        return self.b.check(value, Type(max(own.low, limits.min), min(own.high, limits.max)))

    def result(
        self, name: str, node: Node, path: Path, sample: torch.Tensor
    ) -> tuple[Array, Value]:
        x, dtype = lift(self.b, self.known[node]), dtype_of(node) or torch.float32
        place = place_in(node.meta.get("stack_trace") or "")
        if dtype.is_floating_point and dtype != torch.float32:
            raise CompileError(f"{name} is {dtype}. Use float32, as with model.float(){place}")
        sizes = [n for n in x.shape if isinstance(n, Size)]
        leading = [at for at, n in enumerate(x.shape) if n != 1][: len(sizes)]
        if sorted(x.axes) != leading or any(n != Size((n.domains[0].whole,)) for n in sizes):
            raise CompileError(
                f"{name} must have a row for each node or edge, or "
                "a fixed shape. Put the axis that "
                f"grows first, and use where in place of a mask{place}"
            )
        frame = Frame.along(x, *(leading or range(x.ndim - 1)))
        value = frame.value(x)
        shape = tuple(n.domains[0] if isinstance(n, Size) else n for n in x.shape)
        source = "".join(f"[{key!r}]" for key in path)
        return Array(
            name, element_type(sample), value.rows, value.width, shape, dtype, None, source
        ), value

    def rolled(self, roll: Roll) -> bool:
        """Makes a scan of a loop. If that fails, its trips are left to be taken one by one."""
        b, known, checks = self.b, dict(self.known), len(self.b.checks)
        try:
            self.scan(roll)
            if not any(x.clock for x in [*b.checks, *b.definitions.values()]):
                return True
        except Unsupported:
            pass
        self.known, b.checks[checks:] = known, []
        b.definitions = {rows: x for rows, x in b.definitions.items() if not x.clock}
        return False

    def scan(self, roll: Roll) -> None:
        b, body, scanner = self.b, roll.trips[0], Scanner(self.b, len(roll.trips))

        def tensor(node: Node) -> Any:
            found = self.known.get(node)
            if not isinstance(found, Tensor | torch.Tensor) or dtype_of(node) != torch.float32:
                raise Unsupported("only floats go from trip to trip")
            return found

        def at_step(taken: list[Any]) -> Any:
            if not isinstance(taken[0], Node):
                return (
                    index_select(b, torch.tensor(taken), 0, scanner.step)
                    if taken != [*range(len(taken))]
                    else scanner.step
                )
            own = [x for x in map(tensor, taken) if isinstance(x, Tensor)]
            if all(is_parameter(x.parts[0]) for x in own) and tensor(taken[0]).ndim > 1:
                raise Unsupported("each trip has its own weights")
            pieces = [lift(b, tensor(x)).padded(tensor(x).ndim + 1) for x in taken]
            return index_select(b, cat(b, pieces, 0), 0, scanner.step)

        starts = {at: flat(node)[number] for (node, number), at in roll.carried.items()}
        state = {at: scanner.carried(tensor(start)) for at, start in starts.items()}
        for node in body:
            own = {n: state[at] for (x, n), at in roll.carried.items() if x is node}
            own |= {n: at_step(taken) for (x, n), taken in roll.varying.items() if x is node}
            if any(x not in self.known for x in node.all_input_nodes):
                raise Unsupported("it takes what nothing else needs")
            self.known[node] = self.attempt(node, own)
            if isinstance(self.known[node], Failure):
                raise Unsupported("its body cannot be lowered")
        finals = dict(zip(state, scanner.close([tensor(body[at]) for at in state])))
        inside = {node for trip in roll.trips for node in trip}
        for at, twins in enumerate(zip(*roll.trips)):
            first = self.known[twins[0]]
            is_steady = not isinstance(first, Tensor) or not any(x.clock for x in first.parts)
            is_steady &= not isinstance(first, list | tuple)
            is_used = any(set(node.users) - inside for node in twins)
            stacked = scanner.stacked(tensor(twins[0])) if is_used and not is_steady else None
            for trip, node in enumerate(twins):
                self.known[node] = (
                    stacked.viewed(itemgetter(trip))
                    if stacked and set(node.users) - inside
                    else first
                )
            if at in finals:
                self.known[twins[-1]] = finals[at]

    def attempt(self, node: Node, replaced: Mapping[int, Any] | None = None) -> Any:
        """`replaced` has other arguments, by their numbers."""
        earlier = [
            self.known[x] for x in node.all_input_nodes if isinstance(self.known[x], Failure)
        ]
        messages = {message: None for failure in earlier for message in failure.messages}
        path, kind = [("", ""), *node.meta.get("nn_module_stack", {}).values()][-1]
        layer = path.removeprefix("model").removeprefix(".").removesuffix(".aggr_module")
        # A Sequential only numbers its layers.
        self.b.layer = Layer(f"{kind.rpartition('.')[2]} {layer}" if layer.isdigit() else layer)
        self.b.layer.stack = node.meta.get("stack_trace") or ""
        try:
            if node.op != "call_function":
                raise Unsupported("it branches or loops on the data", "Use torch.where")
            if not earlier:
                return self.lower(node, replaced or {})
            if name_of(node) not in (*LOWERINGS, *CONVERSIONS, "getitem") and "aten" in str(
                node.target
            ):
                raise Unsupported("kernlet has no such operator")
        except CompileError as error:
            messages[
                f"cannot compile {node.target}: "
                f"{error}{place_in(node.meta.get('stack_trace') or '')}"
            ] = None
        except Exception as error:
            cause = Unsupported(f"kernlet's lowering does not cover this use of it ({error!r})")
            messages[
                f"cannot compile {node.target}: "
                f"{cause}{place_in(node.meta.get('stack_trace') or '')}"
            ] = None
        return Failure(messages)

    def lower(self, node: Node, replaced: Mapping[int, Any]) -> Any:
        name, dtype, numbers = name_of(node), dtype_of(node), count()

        def given(x: Any) -> Any:
            return replaced.get(next(numbers), self.known[x] if isinstance(x, Node) else x)

        args: Any = map_aggregate(node.args, given)
        options: Any = map_aggregate(node.kwargs, given)
        if name == "getitem":
            # A lowering may leave a result that is seldom used to be made when it is.
            if args[1] >= len(args[0]):
                raise Unsupported("it takes a result that only training needs")
            item = args[0][args[1]]
            return self.typed(item() if callable(item) else item, node)
        if (
            torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())
            and name not in LOWERINGS
        ):
            raise Unsupported("its results are random", "Take the noise as an argument of forward")
        operands = list(leaves([args, list(options.values())]))
        if not any(isinstance(x, Tensor | Size) for x in operands) and "dropout" not in name:
            assert callable(node.target)
            return node.target(*args, **options)
        if name in CONVERSIONS:
            source = args[name == "copy"]
            return self.typed(
                LOWERINGS["expand_as"](self.b, source, args[0]) if name == "copy" else source, node
            )
        if name not in LOWERINGS:
            raise Unsupported("kernlet has no such operator")
        # A constant index or mask may pick nothing.
        shape = getattr(node.meta.get("val"), "shape", ())
        is_empty = all(isinstance(n, int) for n in shape) and 0 in shape
        if is_empty or (name in ("index", "index_select") and any(map(picks_nothing, operands))):
            return torch.empty([n if isinstance(n, int) else 0 for n in shape], dtype=dtype)
        if name.removeprefix("_unsafe_") in ("index", "index_put"):
            indices = zip(args[1], map(dtype_of, leaves(node.args[1])))
            masks = [
                Mask(x) if isinstance(x, Tensor) and own == torch.bool else x for x, own in indices
            ]
            args = (args[0], masks, *args[2:])
        if name in ("full", "full_like", "empty"):
            options = {"dtype": dtype}
        if name == "bitwise_not" and dtype == torch.bool:
            name = "logical_not"
        if dtype is None or not dtype.is_floating_point:
            self.refuse_wide_floats(node)
        return self.typed(LOWERINGS[name](self.b, *args, **options), node)

    def refuse_wide_floats(self, node: Node) -> None:
        """A comparison of them has no float for its result."""
        for source in node.all_input_nodes if name_of(node) != "sym_size" else []:
            own = dtype_of(source)
            if own and own.is_floating_point and isinstance(self.known[source], Tensor):
                converted(self.b, self.known[source], own)

    def typed(self, x: Any, node: Node) -> Any:
        """With the node's type, and as a constant if it has turned out to be one."""
        dtype = dtype_of(node)
        if dtype is None or not isinstance(x, Tensor | torch.Tensor | Size):
            return x
        if isinstance(x, torch.Tensor):
            return x.to(dtype)
        if isinstance(x, Size) and dtype == torch.long and not hasattr(node.meta["val"], "shape"):
            return x
        # An argument in f64 may be copied on its way to `float()`.
        if not (name_of(node) == "clone" and isinstance(x, Tensor)):
            x = converted(self.b, x, dtype)
        known = x.known()
        if known is None:
            return x
        return known.to(dtype) if hasattr(node.meta["val"], "shape") else known.to(dtype).item()
