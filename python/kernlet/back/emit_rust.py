"""Writes a model as a safe `no_std` Rust module."""

from collections.abc import Iterator
from typing import Any

from ..ir import Array, Kind
from ..kernels import KERNELS
from .arena import SCRATCH, WORD, Buffer
from .calls import Call
from .emitter import Emitter, times

WRITTEN = ("out", *SCRATCH)
ARENA = """\
/// The working memory of [`run`]. It keeps nothing from one call to the next.
pub struct Arena([f32; ARENA_BYTES / 4]);

impl Arena {
    /// One that can be a `static`.
    pub const fn new() -> Self {
        Self([0.0; ARENA_BYTES / 4])
    }
}

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

fn check(operand: &'static str, expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual { Ok(()) } else { Err(Error::WrongLength { operand, expected, actual }) }
}
"""


def camel(text: str) -> str:
    return text.title().replace("_", "")


class Rust(Emitter):
    INFINITY, NAN, FLOAT_SUFFIX, COMMENT = "f32::INFINITY", "f32::NAN", "", "// {}"

    def module(self) -> str:
        code, names = self.code, self.names.arrays
        constants = [
            (f"max_{role}", rows.most, f"The most {role}.") for role, rows in code.limits.items()
        ]
        constants.append(("arena_bytes", code.arena_bytes, "The size of an [`Arena`]."))
        constants += [
            (f"{names[x]}_width", x.width, "Elements in a row.") for x in names if not x.is_end
        ]
        constants += [
            (f"{names[x]}_max_len", x.rows.most * x.width, "The most elements.")
            for x in code.outputs
        ]
        return "\n".join(
            [
                f"// The model {self.name}, written by kernlet.compile.\n",
                "use kernlet::Error;\n",
                *(
                    f"/// {doc}\n#[allow(dead_code)]\npub const {key.upper()}: usize = {n};"
                    for key, n, doc in constants
                ),
                "",
                *self.structure("Inputs", code.inputs, ""),
                *self.structure("Outputs", code.outputs, "mut "),
                ARENA,
                "/// Runs the model. The numbers of nodes and edges follow "
                "from the lengths of the slices.",
                "///\n/// # Errors\n/// If a length or an index does not fit. "
                "The outputs are then untouched.",
                "#[rustfmt::skip]\n#[allow(unused, clippy::all)]",
                "pub fn run(inputs: &Inputs, outputs: Outputs, arena: &mut "
                "Arena) -> Result<(), Error> {",
                *(f"    {line}".rstrip() for line in self.preamble()),
                *self.body(),
                "    Ok(())\n}\n",
                *(
                    "#[rustfmt::skip]\n#[allow(clippy::all)]\nstatic "
                    f"{self.names.buffers[x].upper()}: "
                    f"[{x.kind.value}; {x.data.numel()}] = [{self.elements(x)}];"
                    for x in code.buffers
                    if x.data is not None
                ),
                "",
            ]
        )

    def structure(self, name: str, arrays: list[Array], mut: str) -> Iterator[str]:
        yield (
            f"/// The row-major {name.lower()} of "
            f"[`run`].\n#[allow(non_snake_case)]\npub struct {name}<'a> {{"
        )
        for array in arrays:
            yield f"    /// {self.shape(array)}"
            yield f"    pub {self.names.arrays[array]}: &'a {mut}[{array.kind.value}],"
        yield "}\n"

    def member(self, array: Array) -> str:
        return f"{'inputs' if array in self.code.inputs else 'outputs'}.{self.names.arrays[array]}"

    def preamble(self) -> Iterator[str]:
        code, count = self.code, self.names.count
        yield "use kernlet::compact::{self, Rows, RowsMut, cast, split};"
        yield "use kernlet::{Activation, Arithmetic, Backend, Extremum, Logic, Reduce, Unary};"
        for buffer in code.buffers:
            if buffer.is_in_arena:
                start, end = buffer.offset // WORD, (buffer.offset + buffer.size) // WORD
                yield (
                    f"const {self.names.buffers[buffer].upper()}: "
                    f"core::ops::Range<usize> = {start}..{end};"
                )
        yield ""
        for rows in code.counted:
            array, limit = (
                next(x for x in code.inputs if x.rows is rows),
                f"MAX_{rows.name.upper()}",
            )
            yield (
                f"let {count(rows)} = "
                f"{self.member(array)}.len(){f' / {array.width}' * (array.width > 1)};"
            )
            if rows is code.nodes:
                yield f"if {count(rows)} == 0 {{"
                yield (
                    '    return Err(Error::OutOfDomain { operand: "nodes", '
                    'domain: "at least 1" });\n    }'
                )
            yield f"if {count(rows)} > {limit} {{"
            yield (
                f'    return Err(Error::TooLarge {{ operand: "{rows.name}", limit: '
                f"{limit}, actual: {count(rows)} }});\n    }}"
            )
        for rows in self.derived():
            if rows.fewer_than:
                yield f"let {count(rows)} = ({count(rows.fewer_than)} - 1).min({rows.most});"
            else:
                yield f"let {count(rows)} = {' * '.join(map(count, rows.factors))};"
        for array, name in self.names.arrays.items():
            yield (
                f'check("{name}", {times(count(array.rows), array.width)}, '
                f"{self.member(array)}.len())?;"
            )
        yield "let (backend, arena) = (Backend::detect(), &mut arena.0);"
        yield ""

    def opening(self, count: str) -> list[str]:
        tile = self.block.tile
        if not self.block.is_loop:
            return [f"    if {count} > 0 {{"]
        return [
            f"    for at in (0..{count}).step_by({tile}) {{",
            f"        let rows = usize::min({count} - at, {tile});",
        ]

    def statements(self, call: Call) -> list[str]:
        own = [x for x in dict.fromkeys(x.buffer for x in call.used) if x.is_in_arena]
        names, lines = [self.names.buffers[x] for x in own], []
        if own:
            lines.append(f"let [{', '.join(names)}] = split(arena, [{', '.join(names).upper()}])?;")
        lines += [
            f"let {name} = cast::<{x.kind.value}>({name});"
            for name, x in zip(names, own)
            if x.kind != Kind.FLOAT
        ]
        text = self.filled(KERNELS[call.kernel].rust, call)
        result = f"let {self.names.count(call.value.rows)} = " if call.kernel == "nonzero" else ""
        return [*lines, text if text.endswith(";") else f"{result}compact::{text}?;"]

    def slice_name(self, buffer: Buffer) -> str:
        if buffer.of:
            return f"[{self.names.count(buffer.of)} as f32]"
        if buffer.array:
            return self.member(buffer.array)
        return (
            self.names.buffers[buffer].upper()
            if buffer.data is not None
            else self.names.buffers[buffer]
        )

    def operand(self, call: Call, key: str, form: str) -> str:
        operand = call.operands[key]
        if operand is None or (form == "?" and operand == call.operands["out"]):
            return "None"
        borrow, name = "&mut " if key in WRITTEN else "&", self.slice_name(operand.buffer)
        if form == "room":
            return name
        is_dense = operand.width == operand.stride or operand.rows.most == 1
        start = self.start(operand, operand.column if is_dense else 0)
        width = operand.width // operand.fold
        if form.startswith("list"):
            rest = f"{name}[{start}..]" if start else name
            text = f"{borrow}{rest}[..{times(self.rows(operand), width)}]"
        else:
            is_slice = operand.buffer.is_in_arena or operand.buffer.array
            data = f"{borrow}{name}[{start}..]" if start else name if is_slice else f"&{name}"
            text = (
                f"Rows{'Mut' * (key in WRITTEN)}::new({data}, {self.rows(operand)}, "
                f"{width if is_dense else operand.stride})?"
            )
            text += "" if is_dense else f".columns({operand.column}..{operand.column + width})?"
        if operand.form and not form.startswith("list"):
            text += f".quantized({self.number(operand.form.scale)}, {operand.form.zero_point})"
        return f"Some({text})" if form.endswith("?") else text

    def option(self, key: str, item: Any, form: str) -> str:
        if key == "loops":
            return "Backend::SCALAR" if self.is_int8 else "backend"
        if isinstance(item, tuple):
            return f"({', '.join(map(self.number, item))})" if item else ""
        if isinstance(item, bool):
            return f"Some(Activation::{form})" if item else "None"
        return f"{form}::{camel(item)}" if isinstance(item, str) else str(item)
