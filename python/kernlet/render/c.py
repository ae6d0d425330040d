"""Writes a model as a C header and source: for the library, or portable and on its own."""

import re
import struct
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ..graph.domains import INT32
from ..loops import ir
from ..loops.ir import Code, Expr, Kind, Operator, Routine
from ..loops.memory import rounded_up
from ..native import statuses
from ..samples import SelfTest
from ..updates import blob, words_of
from ..version import INTERFACE, __version__
from . import c_entries, c_learning
from .renderer import ATOM, LOOSEST, UNARY, Renderer, Text

# Every source starts with the file's first part. It takes each other if it uses the name after
# `//:`.
COMPILERS, *PARTS = Path(__file__).with_name("helpers.h").read_text().split("//: ")
HELPERS = dict(part.split("\n", 1) for part in PARTS)
# Of a routine that is more than one expression.
MOST_COPIES = 6
SIGNATURES = {
    "run": "const {}_io *io, void *arena, size_t arena_bytes",
    "run_detailed": "const {}_io *io, void *arena, size_t arena_bytes, kl_detail *why",
    "self_test": "void *arena, size_t arena_bytes",
    "check_weights": "const void *blob, size_t bytes",
    "reset": "{}_learned *learned",
    "learn": "const {}_io *io, float rate, float *loss, void *arena, size_t arena_bytes",
}


class C(Renderer):
    OWN_NAMES = " ".join(
        [
            "io arena arena_bytes RARELY INLINE MAY_ALIAS SOFT_ROOT APART sqrtf powf",
            "why status weights weights_type built_in blob learned rate loss unwanted",
            *HELPERS,
        ]
    )
    INFINITY, NAN, COMMENT = "INFINITY", "NAN", "/* {} */"

    def __init__(
        self, code: Code, name: str, is_portable: bool, test: SelfTest | None = None
    ) -> None:
        super().__init__(code, name, test)
        self.is_portable = is_portable
        self.scope.taken |= {f"{name}_{x}".lower() for x in ("io", "learned", *SIGNATURES)}

    def signature(self, function: str) -> str:
        return f"kl_status {self.name}_{function}({SIGNATURES[function].format(self.name)})"

    def function(self, name: str) -> AbstractContextManager[None]:
        """In a section of its own, so that the linker drops it if it is not called."""
        return self.braces(f'\nAPART(".text.{self.name}_{name}")\n{self.signature(name)}')

    def mark(self, step: int) -> None:
        """The steps of learning are counted on their own."""
        hook = "after_learning_step" if self.layout and not self.code.layout else "after_step"
        self.line(f"{self.macro(hook)}({step});")

    def macro(self, suffix: str) -> str:
        return f"{self.name}_{suffix}".upper()

    # ---- The header

    def interface(self) -> str:
        name = self.name
        fields = [f"size_t num_{self.sets[rows]};" for rows in self.code.given]
        for buffer in self.code.in_io:
            assert buffer.array
            const = "const " * (not buffer.is_written)
            fields.append(
                f"{const}{buffer.kind.c} *{self.members[buffer.array]}; /* "
                f"{self.described(buffer.array)} */"
            )
        is_updatable = self.code.plan_hash is not None
        fields += ["const void *weights; /* NULL takes those that are built in */"] * is_updatable
        fields += [f"{name}_learned *learned;"] * bool(self.layout)
        room = self.code.arena_bytes + (self.layout.size if self.layout else 0)
        room += 4 * sum(x.numel() for x in self.test.outputs.values()) if self.test else 0
        return "\n".join(
            [
                *(f"#define {self.macro(suffix)} {value}" for suffix, value, _ in self.sizes()),
                f"#define {self.macro('self_test_bytes')} {rounded_up(room, 8)}",
                f"#define {self.macro('steps')} {len(self.code.steps)}",
                *(c_learning.struct(self, self.layout) if self.layout else []),
                "\n/* Arrays are row-major. An output may be exactly an input of its shape. */",
                f"typedef struct {name}_io {{",
                *(f"    {field}" for field in fields),
                f"}} {name}_io;\n",
                '#ifdef __cplusplus\nextern "C" {\n#endif\n',
                f"/* The arena has at least {self.macro('arena_bytes')}, "
                "is aligned as for uint64_t, and may",
                " * hold anything. A call that is refused leaves the outputs untouched. */",
                f"{self.signature('run')};",
                "/* The same. If it refuses, it fills `why` with the cause. */",
                f"{self.signature('run_detailed')};",
                f"/* Runs a stored example in {self.macro('self_test_bytes')}, "
                "and compares its results. */",
                f"{self.signature('self_test')};",
                *[
                    "/* New weights must pass this before a call takes "
                    "them. They are aligned to 4. */",
                    f"{self.signature('check_weights')};",
                ]
                * is_updatable,
                *(c_learning.declarations(self) if self.layout else []),
                "",
                "#ifdef __cplusplus\n}\n#endif\n",
            ]
        )

    def fingerprint(self) -> str:
        return f"0x{zlib.crc32(self.interface().encode()):08x}"

    def header(self) -> str:
        base = (
            f"#include <stddef.h>\n#include <stdint.h>\n\n{statuses()}"
            if self.is_portable
            else '#include "kernlet.h"\n'
        )
        return "\n".join(
            [
                f"/* The model {self.name}, written by kernlet.compile. */",
                f"#ifndef {self.macro('model_h')}\n#define {self.macro('model_h')}\n",
                base,
                f"/* {self.name}.c builds only with the header that was written with it. */",
                f"#define {self.macro('fingerprint')} {self.fingerprint()}\n",
                self.interface(),
                "#endif\n",
            ]
        )

    # ---- The source

    def data(self, with_weights: bool) -> str:
        """What new weights replace is one struct, in their layout."""
        attribute, members, values = self.macro("constants_attr"), [], []
        for buffer in self.code.constants:
            name, kind = self.named(buffer), buffer.kind
            if buffer.may_change:
                members.append(f"    {kind.c} {name}[{4 * words_of(buffer) // kind.size}];")
                values.append(f"{{{self.elements(buffer)}}}" * with_weights)
                self.names[buffer] = f"weights->{name}"
            else:
                own = attribute + " ALIGNED" * (buffer.length >= 64 and kind is Kind.F32)
                self.lines.append(
                    f"static const {kind.c} {name}[] {own} = {{{self.elements(buffer)}}};"
                )
        if self.code.plan_hash is not None:
            header = struct.unpack_from("<3I", blob(self.code)) if with_weights else ()
            self.lines += [
                "typedef struct MAY_ALIAS {\n    uint32_t hash, bytes, crc;",
                *members,
                "} weights_type;",
            ]
            every = ", ".join([*(f"{word}u" for word in header), *values])
            self.lines.append(f"static const weights_type built_in {attribute} = {{{every}}};")
        return self.taken_lines()

    def steps(self) -> None:
        routines = self.code.routines(not self.is_portable)
        for routine in routines:
            self.names[routine] = self.symbol(routine) or self.named(routine)
        for routine in routines:
            self.routine(routine)
            if routine.symbol == "sqrt":
                root = HELPERS["square_root"].replace("SOFT_ROOT", self.names[routine])
                self.lines.append(f"\n{root.strip()}")
                self.names[routine] = "square_root"
        with self.function("run"):
            c_learning.name_members(self)
            c_entries.check_entry(self)
            self.block(self.code.body)
            self.line("return KL_OK;")

    def plan(self) -> str:
        """All that new weights leave as it is."""
        data = self.data(with_weights=False)
        self.steps()
        return data + self.taken_lines()

    def source(self) -> str:
        assert self.test
        routines, data = self.code.routines(not self.is_portable), self.data(with_weights=True)
        self.steps()
        c_entries.run_detailed(self)
        if self.layout:
            c_learning.reset(self, self.layout)
            c_learning.learn(self)
        c_entries.self_test(self, self.test)
        if self.code.plan_hash is not None:
            c_entries.check_weights(self)
        code = self.taken_lines()
        hooks = [(self.macro("after_step"), "(step)"), (self.macro("constants_attr"), "")]
        hooks += [(self.macro("after_learning_step"), "(step)")] * bool(self.layout)
        used = set(re.findall(r"[A-Za-z_]\w+", code + "ALIGNED" * ("ALIGNED" in data))) - {
            "square_root"
        }
        helpers = [text for name, text in HELPERS.items() if name in used]
        has_libm = self.is_portable and any(x.symbol and not x.body for x in routines)
        needs_math = has_libm or re.search(r"\b(INFINITY|NAN)\b", code + data)
        parts = [
            f"/* Written by kernlet.compile, of release {__version__}. "
            f'*/\n#include "{self.name}.h"\n',
            "#include <math.h>\n" * bool(needs_math),
            self.guards(),
            COMPILERS,
            "".join(f"#ifndef {name}\n#define {name}{params}\n#endif\n" for name, params in hooks),
            "".join(helpers),
            data,
            code,
        ]
        return "\n".join(filter(None, parts))

    def guards(self) -> str:
        name, (major, minor, _) = self.name, __version__.split(".")
        most = max(
            [
                self.code.arena_bytes,
                *(x.length * x.kind.size for x in [*self.code.in_io, *self.code.constants]),
                self.layout.size if self.layout else 0,
            ]
        )
        most = max([most, *(rows.most for rows in self.code.domains)])
        guards = [
            (
                f"{self.macro('fingerprint')} != {self.fingerprint()}",
                f"{name}.h was not written with this {name}.c",
            )
        ]
        if self.is_portable:
            guards.append((f"SIZE_MAX < {most}", f"{name} is too large for this core's size_t"))
        else:
            guards.append(
                (
                    f"KL_VERSION_MAJOR != {major} || KL_VERSION_MINOR != {minor}",
                    f"{name}.c goes with kernlet {major}.{minor}",
                )
            )
        return "".join(
            f'#if {test}\n#error "{text}. Compile the model again."\n#endif\n'
            for test, text in guards
        )

    def symbol(self, routine: Routine) -> str | None:
        if routine.symbol and not self.is_portable:
            return f"kl_private_{INTERFACE}_{routine.symbol}"
        return f"{routine.symbol}f" if routine.symbol and not routine.body else None

    def routine(self, routine: Routine) -> None:
        result, is_outside = routine.result.c if routine.result else "void", self.symbol(routine)
        if is_outside and self.is_portable:
            return
        taken = set(self.scope.taken)
        params = (
            f"{self.element_type(x)} *{self.named(x)}"
            if isinstance(x, ir.Pointer)
            else f"{x.kind.c} {self.named(x)}"
            for x in routine.params
        )
        signature = f"{result} {self.names[routine]}({', '.join(params)})"
        if is_outside:
            self.line(f"{signature};")
        else:
            self.line("")
            with self.braces(f"{'INLINE' if self.is_inlined(routine) else 'static'} {signature}"):
                self.block(routine.body)
        self.scope.taken, self.scope.tries = taken, {}

    def is_inlined(self, routine: Routine) -> bool:
        """A loop then keeps the routine's constants in registers."""
        sites = sum(
            isinstance(x, ir.Apply) and x.routine is routine for x in ir.walk(self.code.bodies)
        )
        return not routine.symbol and (len(routine.body) == 1 or 0 < sites <= MOST_COPIES)

    def refuse(self, conditions: list[str], status: str) -> None:
        if conditions:
            either = " || ".join(
                f"({x})" if " && " in x and len(conditions) > 1 else x for x in conditions
            )
            self.line(f"if (RARELY({either})) return KL_ERR_{status};")

    def passed(self, region: ir.Region) -> str:
        # To AVR's GCC, a uint32_t that may alias is another type.
        cast = "(uint32_t *)" * (self.element_type(region.span) == "arena_u32")
        return cast + self.address(region.span, region.index)

    def element_type(self, span: Any) -> str:
        """The arena's bytes change their type. All but floats say so, which covers those too."""
        root = span
        while isinstance(root, ir.Pointer) and root.buffer:
            root = root.buffer
        # A kernel's halves and entries are in the arena, and its words are weights.
        is_in_arena = getattr(root, "is_in_arena", root.kind in (Kind.I16, Kind.I64))
        is_reused = is_in_arena and f"arena_{span.kind.rust}" in HELPERS
        return "const " * (not span.is_written) + (
            f"arena_{span.kind.rust}" if is_reused else span.kind.c
        )

    def element(self, value: Any, kind: Kind) -> str:
        if kind is Kind.F32:
            text = self.real(value)
            return text + "f" * text[-1].isdigit()
        return "INT32_MIN" if value == INT32.low else f"{value}{'u' * (kind is Kind.U32)}"

    def literal(self, x: ir.Literal) -> str:
        return f"INT64_C({x.value})" if x.kind is Kind.I64 else self.element(x.value, x.kind)

    def typed(self, x: Expr, level: int) -> str:
        """Where `int` has 16 bits, a literal alone would not make the operation wide enough."""
        is_bare = isinstance(x, ir.Literal) and x.kind in (Kind.I32, Kind.U32)
        return f"({x.kind.c})" * is_bare + self.text(x, UNARY if is_bare else level)

    def address(self, span: ir.Span, index: Expr) -> str:
        return self.named(span) + f" + {self.text(index, 7 if '-' in self.text(index) else 6)}" * (
            index != ir.size(0)
        )

    def special(self, x: Expr) -> Text:
        match x:
            case ir.Feature():
                return x.name, ATOM
            case ir.Cast():
                return f"({x.kind.c}){self.text(x.x, UNARY)}", UNARY
            case ir.Load():
                return f"{self.named(x.span)}[{self.text(x.index)}]", ATOM
            case ir.Apply():
                args = (
                    self.passed(a) if isinstance(a, ir.Region) else self.text(a) for a in x.args
                )
                return f"{self.names[x.routine]}({', '.join(args)})", ATOM
        assert isinstance(x, ir.Op)
        first, last = x.args[0], x.args[-1]
        match x.operator:
            case Operator.SELECT:
                chosen = (
                    self.typed(x.args[1], 1)
                    if isinstance(last, ir.Literal)
                    else self.text(x.args[1], 1)
                )
                return f"{self.text(first, 2)} ? {chosen} : {self.text(last, 1)}", LOOSEST
            case (
                Operator.ABS
                | Operator.MIN
                | Operator.MAX
                | Operator.LOG2
                | Operator.BITS
                | Operator.FROM_BITS
            ):
                names = {Operator.BITS: "bits_of", Operator.FROM_BITS: "from_bits"}
                name = names.get(x.operator) or f"{x.operator.name.lower()}_{x.kind.rust}"
                return f"{name}({', '.join(map(self.text, x.args))})", ATOM
            case Operator.SHL if x.kind in (Kind.I32, Kind.I64):
                return (
                    f"({x.kind.c})((u{x.kind.c}){self.text(first, UNARY)} << "
                    f"{self.text(last, UNARY)})",
                    UNARY,
                )
            case Operator.SHL | Operator.SHR:
                return f"{self.typed(first, UNARY)} {x.operator.value} {self.text(last, UNARY)}", 1
        if self.wraps(x):
            lhs, rhs = (f"(uint32_t){self.text(each, UNARY)}" for each in x.args)
            return f"(int32_t)({lhs} {x.operator.value} {rhs})", UNARY
        if all(isinstance(each, ir.Literal) for each in x.args):
            return f"{self.typed(first, UNARY)} {x.operator.value} {self.text(last, UNARY)}", 1
        return self.infix(x)

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Let(var, value):
                text = self.text(value)
                self.line(
                    f"{'const ' * (not var.is_mutable)}{var.kind.c} {self.named(var)} = {text};"
                )
            case ir.Declare(buffer):
                kind, at = self.element_type(buffer), buffer.offset // buffer.kind.size
                self.line(
                    f"{kind} *const {self.named(buffer)} = ({kind} *)arena{f' + {at}' * bool(at)};"
                )
            case ir.Point(pointer, index):
                assert pointer.buffer
                self.line(
                    f"{self.element_type(pointer)} *const {self.named(pointer)} = "
                    f"{self.address(pointer.buffer, index)};"
                )
            case ir.Store(span, index, value):
                self.line(self.assignment(self.text(span[index]), span[index], value))
            case ir.For(var, start, stop, body, links):
                name = self.named(var)
                step = f"{name} = {self.named(links)}[{name}]" if links else f"{name}++"
                with self.braces(
                    f"for (size_t {name} = {self.text(start)}; {name} "
                    f"< {self.text(stop, 4)}; {step})"
                ):
                    self.block(body)
                self.scope.taken.remove(name.lower())
            case ir.If(condition, body, is_rare):
                with self.braces(
                    f"if (RARELY({self.text(condition)}))"
                    if is_rare
                    else f"if ({self.text(condition)})"
                ):
                    self.block(body)
            case ir.Require(value, low, stop, status):
                tests = [value < low] if low is not None else []
                tests += [value >= stop] if stop is not None else []
                self.refuse([self.text(test, 2) for test in tests], status.name)
