"""Writes a model as a Rust module that is safe, and has no path to a panic.

Every access goes through `at`, `put` or `part`, which return an error where indexing would panic.
The proof has shown that none does, and the optimiser sees that for most.
"""

from typing import Any

import torch

from ..graph.domains import Array
from ..graph.ops import Status
from ..loops import ir
from ..loops.ir import Buffer, Expr, Kind, Operator, Routine
from ..updates import HEADER_WORDS, blob, replaceable, words_of
from ..version import INTERFACE, __version__
from . import rust_learning
from .renderer import ATOM, LOOSEST, UNARY, Renderer, Text

LENIENT = "#[rustfmt::skip]\n#[allow(unused, non_snake_case, clippy::all)]"
ENTRY = """\
/// Runs the model. The numbers of rows follow from the lengths of the inputs, and an output may be
/// longer than it needs to be. The arena may be that of a larger model.
///
/// # Errors
/// If a length, an index or a value does not fit. The outputs are then untouched.
pub fn run<const BYTES: usize>(
    inputs: &Inputs,
    outputs: Outputs,{}
    arena: &mut kernlet::Arena<BYTES>,
) -> Result<(), Error> {{
    const {{ assert!(BYTES >= ARENA_BYTES, "the arena is too small for this model") }};
    steps(inputs, outputs, {}kl::Memory::of(arena))
}}
"""


SELF_TEST = """\
/// Runs a stored example, whose outputs go on the stack.
///
/// # Errors
/// If its results are not those that it gave when it was compiled.
{}
pub fn self_test<const BYTES: usize>(arena: &mut kernlet::Arena<BYTES>) -> Result<(), Error> {{
{}    run(&Inputs {{ {} }}, Outputs {{ {} }}, {}arena)?;
    if {} {{ Ok(()) }} else {{ Err(Error::SelfTest) }}
}}
"""
CHECK_WEIGHTS = """\
/// New weights must pass this before a call takes them.
///
/// # Errors
/// If they are cut short or damaged, or belong to another model.
#[allow(dead_code)]
pub fn check_weights(words: &[u32]) -> Result<(), Error> {{
    kl::check_weights(words, {}, WEIGHTS_BYTES)
}}
"""


def has_loads(routine: Routine) -> bool:
    nodes = ir.walk([] if routine.symbol else routine.body)
    return any(
        isinstance(x, ir.Load) or (isinstance(x, ir.Apply) and has_loads(x.routine)) for x in nodes
    )


class Rust(Renderer):
    OWN_NAMES = (
        "inputs outputs arena run steps kl kernlet core error f32 i32 usize ok err some none bytes "
        "weights built_in self_test check_weights learned learn one_step targets rate"
    )
    INFINITY, NAN, COMMENT = "f32::INFINITY", "f32::NAN", "// {}"
    is_fallible = False

    def module(self) -> str:
        code, learns = self.code, bool(self.layout)
        self.scope.taken |= {suffix.lower() for suffix, *_ in self.sizes()}
        fixed = [x for x in code.constants if not x.may_change]
        for buffer in fixed:
            self.names[buffer] = self.named(buffer).upper()
        routines = [x for x in code.routines(has_library=True) if not x.symbol]
        for routine in routines:
            self.named(routine)
        self.lines += [
            f"// The model {self.name}, written by kernlet.compile of release {__version__}.\n",
            f"use kernlet::Error;\nuse kernlet::private_{INTERFACE} as kl;\n",
            *(
                f"/// {text}\n#[allow(dead_code)]\npub const {name.upper()}: usize = {n};"
                for name, n, text in self.sizes()
            ),
            self.arrays_struct("Inputs", [x for x in code.inputs if not x.is_written]),
            self.arrays_struct("Outputs", code.outputs),
            "\n/// The working memory of [`run`]. It keeps nothing from one call to the next.",
            "#[allow(dead_code)]\npub type Arena = kernlet::Arena<ARENA_BYTES>;\n",
            ENTRY.format("\n    learned: &Learned," * learns, "learned, " * learns),
            self.arrays_struct("Targets", self.targets) * learns,
            rust_learning.learned(self, self.layout, LENIENT) if self.layout else "",
            self.self_test(),
            CHECK_WEIGHTS.format(code.plan_hash) * (code.plan_hash is not None),
            LENIENT,
        ]
        with self.braces(
            f"fn steps(inputs: &Inputs, outputs: Outputs, {'learned: &Learned, ' * learns}"
            "arena: kl::Memory) -> Result<(), Error>"
        ):
            self.line("use kl::{Elements, Places};")
            self.entry()
            self.block(code.body)
            self.line("Ok(())")
        if learns:
            self.lines.append(f"\n{LENIENT}")
            rust_learning.one_step(self)
        for routine in routines:
            self.routine(routine)
        if code.plan_hash is not None:
            words = torch.frombuffer(bytearray(blob(code)), dtype=torch.int32).long() & 0xFFFFFFFF
            fixed.append(built_in := Buffer("built in", Kind.U32, len(words), data=words))
            self.names[built_in] = "BUILT_IN"
        for buffer in fixed:
            self.lines.append(
                f"\n{LENIENT}\nstatic {self.names[buffer]}: [{buffer.kind.rust}; {buffer.length}] "
                f"= [{self.elements(buffer)}];"
            )
        return self.taken_lines()

    def self_test(self) -> str:
        assert self.test
        test, member = self.test, self.members

        def listed(array: Array, data: torch.Tensor) -> str:
            buffer = Buffer("", Kind.holding(array.type), data.numel(), data=data.flatten())
            return f"[{self.elements(buffer)}]"

        inputs = [
            f"{member[x]}: &{listed(x, y)}" for x, y in test.inputs.items() if x not in test.outputs
        ]
        inputs += ["weights: None"] * (self.code.plan_hash is not None)
        rooms, checks = [], []
        for at, (array, data) in enumerate(test.outputs.items()):
            kind = Kind.holding(array.type).rust
            start = (
                listed(array, test.inputs[array])
                if array in test.inputs
                else f"[0 as {kind}; {data.numel()}]"
            )
            rooms.append(
                f"    let mut out{at} = {start};\n    let wanted{at}: &[{kind}] = "
                f"&{listed(array, data)};\n"
            )
            near = (
                f" || y.is_nan() || (x - y).abs() <= {self.real(test.tolerance(array))}"
                * array.type.is_float
            )
            checks.append(f"out{at}.iter().zip(wanted{at}).all(|(x, y)| x == y{near})")
        outputs = ", ".join(f"{member[x]}: &mut out{at}" for at, x in enumerate(test.outputs))
        return SELF_TEST.format(
            LENIENT,
            "".join(rooms),
            ", ".join(inputs),
            outputs,
            "&Learned::COMPILED, " * bool(self.layout),
            " && ".join(checks),
        )

    def arrays_struct(self, name: str, buffers: list[Buffer]) -> str:
        lines = [
            f"\n/// The row-major {name.lower()} of a call.\n#[allow(non_snake_case)]",
            f"pub struct {name}" + "<'a>" * bool(buffers) + " {",
        ]
        for buffer in buffers:
            assert buffer.array
            lines.append(f"    /// `{self.described(buffer.array)}`")
            lines.append(
                f"    pub {self.members[buffer.array]}: &'a "
                f"{'mut ' * buffer.is_written}[{buffer.kind.rust}],"
            )
        if name == "Inputs" and self.code.plan_hash is not None:
            lines.append(
                "    /// New ones, which have passed [`check_weights`], or those that are built in."
            )
            lines.append("    pub weights: Option<&'a [u32]>,")
        return "\n".join([*lines, "}"])

    def entry(self) -> None:
        code = self.code

        def given(buffer: Any) -> str:
            owner = (
                "targets"
                if buffer in self.targets
                else "outputs"
                if buffer.is_written
                else "inputs"
            )
            return f"{owner}.{self.members[buffer.array]}"

        for rows in code.given:
            first: Any = next(x for x in code.inputs if x.array and x.array.rows is rows)
            count = f"{given(first)}.len(){f' / {first.array.width}' * (first.array.width > 1)}"
            limits = f"{rows.least}..=MAX_{self.sets[rows].upper()}"
            self.line(
                f'let {self.text(code.counts[rows])} = kl::count("{self.sets[rows]}", '
                f"{count}, {limits})?;"
            )
        self.block(code.prologue)
        if code.plan_hash is not None:
            self.line("let weights = inputs.weights.unwrap_or(&BUILT_IN);")
            is_other = "size_of_val(weights) != WEIGHTS_BYTES"
            is_other += f" || weights.first() != Some(&{code.plan_hash})"
            self.line(f"if {is_other} {{ return Err(Error::BadWeights); }}")
            at = HEADER_WORDS
            for buffer in replaceable(code):
                found = f"kl::constants::<{buffer.kind.rust}, {buffer.length}>(weights, {at})?"
                self.line(f"let {self.named(buffer)} = {found};")
                at += words_of(buffer)
        for buffer in self.arrays():
            assert buffer.array
            length = self.text(code.counts[buffer.array.rows] * buffer.array.width)
            function = "output" if buffer.is_written else "input"
            self.line(
                f'let {self.named(buffer)} = kl::{function}("{self.members[buffer.array]}", '
                f"{given(buffer)}, {length})?;"
            )
        rust_learning.borrow_members(self)

    def routine(self, routine: Routine) -> None:
        assert routine.result
        self.is_fallible, taken = has_loads(routine), set(self.scope.taken)
        params = ", ".join(f"{self.named(x)}: {x.kind.rust}" for x in routine.params)
        result = (
            f"Result<{routine.result.rust}, kl::Stray>" if self.is_fallible else routine.result.rust
        )
        self.lines.append(f"\n{LENIENT}\n#[inline{'(always)' * (len(routine.body) == 1)}]")
        with self.braces(f"fn {self.names[routine]}({params}) -> {result}"):
            self.lines += ["    use kl::Elements;"] * self.is_fallible
            self.block(routine.body)
        self.scope.taken = taken

    def returned(self, value: Expr) -> str:
        return f"Ok({self.text(value)})" if self.is_fallible else self.text(value)

    def element(self, value: Any, kind: Kind) -> str:
        return self.real(value) if kind is Kind.F32 else str(value)

    def literal(self, x: ir.Literal) -> str:
        text = self.element(x.value, x.kind)
        return text + x.kind.rust * (x.kind is not Kind.SIZE and text[-1].isdigit())

    def part(self, span: ir.Span, index: Expr, length: int) -> str:
        if index == ir.size(0) and length == span.length and not getattr(span, "array", None):
            return "&" * (
                getattr(span, "data", None) is not None and not getattr(span, "may_change", False)
            ) + self.named(span)
        return f"{self.named(span)}.part::<{length}>({self.text(index)})?"

    def special(self, x: Expr) -> Text:
        match x:
            case ir.Feature():
                return f"kl::{x.name}", ATOM
            case ir.Cast():
                return f"{self.text(x.x, UNARY)} as {x.kind.rust}", LOOSEST
            case ir.Load():
                return f"{self.named(x.span)}.at({self.text(x.index)})?", ATOM
            case ir.Apply(routine=routine) if routine.generics:
                name, *settings = routine.generics
                regions = [
                    self.part(a.span, a.index, a.length) for a in x.args if isinstance(a, ir.Region)
                ]
                settings = [str(each).lower() for each in settings] + ["_"] * (len(regions) + 1)
                call = f"kl::{name}::<{', '.join(settings)}>({', '.join(regions)})"
                return call + "?" * bool(routine.result), ATOM
            case ir.Apply(routine=routine):
                name = f"kl::{routine.symbol}" if routine.symbol else self.names[routine]
                args = ", ".join(
                    self.text(a) if isinstance(a, Expr) else self.part(a.span, a.index, a.length)
                    for a in x.args
                )
                return f"{name}({args}){'?' * has_loads(routine)}", ATOM
        assert isinstance(x, ir.Op)
        first, last = x.args[0], x.args[-1]
        match x.operator:
            case Operator.SELECT:
                return (
                    f"if {self.text(first, 1)} {{ {self.text(x.args[1])} }} else "
                    f"{{ {self.text(last)} }}",
                    LOOSEST,
                )
            case Operator.ABS | Operator.MIN | Operator.MAX:
                name = f"{x.kind.rust}::{x.operator.name.lower()}"
                return f"{name}({', '.join(map(self.text, x.args))})", ATOM
            case Operator.LOG2:
                return f"31 - i32::leading_zeros({self.text(first)}) as i32", LOOSEST
            case Operator.BITS:
                return f"f32::to_bits({self.text(first)}) as i32", LOOSEST
            case Operator.FROM_BITS:
                return f"f32::from_bits({self.text(first, UNARY)} as u32)", ATOM
            case Operator.ADD | Operator.SUB | Operator.MUL if x.kind is Kind.U32 or self.wraps(x):
                name = f"{x.kind.rust}::wrapping_{x.operator.name.lower()}"
                return f"{name}({self.text(first)}, {self.text(last)})", ATOM
            case Operator.DIV | Operator.REM if x.kind is not Kind.F32 and not isinstance(
                last, ir.Literal
            ):
                return (
                    f"{x.kind.rust}::checked_{x.operator.name.lower()}({self.text(first)}, "
                    f"{self.text(last)}).ok_or(kl::Stray)?",
                    ATOM,
                )
        return self.infix(x)

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Let(var, value):
                text = self.text(value)
                self.line(
                    f"let {'mut ' * var.is_mutable}{self.named(var)}: {var.kind.rust} = {text};"
                )
            case ir.Declare(buffer):
                self.line(
                    f"let {self.named(buffer)} = arena.buffer::<{buffer.kind.rust}, "
                    f"{buffer.length}>({buffer.offset})?;"
                )
            case ir.Point(pointer, index):
                assert pointer.buffer
                self.line(
                    f"let {self.named(pointer)} = "
                    f"{self.part(pointer.buffer, index, pointer.length)};"
                )
            case ir.Store(span, index, value):
                self.line(f"{self.named(span)}.put({self.text(index)}, {self.text(value)})?;")
            case ir.For(var, start, stop, body, None):
                with self.braces(
                    f"for {self.named(var)} in {self.text(start, 4)}..{self.text(stop, 4)}"
                ):
                    self.block(body)
                self.scope.taken.remove(self.names[var].lower())
            case ir.For(var, start, stop, body, links):
                assert links
                self.line(f"let mut {self.named(var)} = {self.text(start)};")
                with self.braces(f"while {self.text(var < stop)}"):
                    self.block([*body, ir.Assign(var, ir.size(links[var]))])
            case ir.If(condition, body, is_rare):
                with self.braces(f"if {self.text(condition, 1)}"):
                    self.lines += ["    " * self.depth + "kl::rarely();"] * is_rare
                    self.block(body)
            case ir.Require():
                self.require(statement)

    def require(self, check: ir.Require) -> None:
        tests = [check.value < check.low] if check.low is not None else []
        tests += [check.value >= check.stop] if check.stop is not None else []
        array = getattr(check.source and check.source.span, "array", None)
        operand = self.members[array] if array in self.members else "a computed value"
        error = "Error::Range"
        if check.status is Status.OUT_OF_DOMAIN:
            error = 'Error::OutOfDomain { operand: "a count or a divisor", domain: "other than 0" }'
        elif check.status is Status.INDEX_OUT_OF_RANGE:
            assert check.stop is not None
            position = self.text(check.source.index) if array and check.source else "0"
            index, bound = (self.text(ir.size(x)) for x in (check.value, check.stop))
            place = f'operand: "{operand}", position: {position}'
            error = f"Error::IndexOutOfRange {{ {place}, index: {index}, bound: {bound} }}"
        if tests:
            with self.braces(f"if {' || '.join(self.text(test, 2) for test in tests)}"):
                self.line(f"kl::rarely();\n{'    ' * self.depth}return Err({error});")
