"""Writes a model as a C header and source."""

import re
from collections.abc import Iterator
from typing import Any

from ..ir import Kind
from ..kernels import KERNELS
from .arena import Buffer
from .calls import Call
from .emitter import Emitter, times

TYPES = {Kind.FLOAT: "float", Kind.INDEX: "uint32_t", Kind.BYTE: "int8_t", Kind.SUM: "int32_t"}
TRY = """\
#define TRY(call)                           \\
    do {                                    \\
        const kl_status status = (call);    \\
        if (status != KL_OK) return status; \\
    } while (0)"""


class C(Emitter):
    INFINITY, NAN, FLOAT_SUFFIX, COMMENT = "INFINITY", "NAN", "f", "/* {} */"

    def macro(self, suffix: str) -> str:
        return f"{self.name}_{suffix}".upper()

    def header(self) -> str:
        code, name, names = self.code, self.name, self.names.arrays
        macros = [(f"max_{role}", rows.most) for role, rows in code.limits.items()]
        macros.append(("arena_bytes", code.arena_bytes))
        macros += [(f"{names[x]}_width", x.width) for x in names if not x.is_end]
        macros += [(f"{names[x]}_max_len", x.rows.most * x.width) for x in code.outputs]
        members = [f"size_t num_{rows.name};" for rows in code.counted]
        for array, member in names.items():
            const = "const " * (array in code.inputs)
            members.append(f"{const}{TYPES[array.kind]} *{member}; /* {self.shape(array)} */")
        return "\n".join(
            [
                f"/* The model {name}, written by kernlet.compile. */",
                f"#ifndef {self.macro('model_h')}\n#define {self.macro('model_h')}\n",
                '#include "kernlet.h"\n',
                *(f"#define {self.macro(suffix)} {value}" for suffix, value in macros),
                "\n/* Arrays are row-major. An output may be exactly an input of its shape. */",
                f"typedef struct {name}_io {{",
                *(f"    {member}" for member in members),
                f"}} {name}_io;\n",
                '#ifdef __cplusplus\nextern "C" {\n#endif\n',
                f"/* The arena has at least {self.macro('arena_bytes')}, is "
                "aligned as for uint64_t, and may",
                " * hold anything. A call that is refused leaves the outputs untouched. */",
                f"kl_status {name}_run(const {name}_io *io, void *arena, size_t arena_bytes);\n",
                "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
            ]
        )

    def source(self) -> str:
        names, buffers = self.names.buffers, self.code.buffers
        constants = [
            f"static const {TYPES[x.kind]} {names[x]}[] = {{{self.elements(x)}}};"
            for x in buffers
            if x.data is not None
        ]
        text = "\n".join(
            [
                TRY + "\n",
                *constants,
                f"\nkl_status {self.name}_run(const {self.name}_io *io, void "
                "*arena, size_t arena_bytes) {",
                *(f"    {line}".rstrip() for line in self.preamble()),
                *self.body(),
                "    return KL_OK;\n}\n",
            ]
        )
        needs = {"math": re.search(r"\b(INFINITY|NAN)\b", text), "string": "memset(" in text}
        includes = "".join(f"#include <{header}.h>\n" for header in needs if needs[header])
        return (
            "/* Written by kernlet.compile. */\n#include "
            f'"{self.name}.h"\n\n{includes}{chr(10) * bool(includes)}{text}'
        )

    def preamble(self) -> Iterator[str]:
        code, count = self.code, self.names.count
        yield "if (io == NULL) return KL_ERR_NULL;"
        for rows in code.counted:
            yield f"const size_t {count(rows)} = io->num_{rows.name};"
            if rows is code.nodes:
                yield f"if ({count(rows)} == 0) return KL_ERR_OUT_OF_DOMAIN;"
            yield f"if ({count(rows)} > {self.macro('max_' + rows.name)}) return KL_ERR_TOO_LARGE;"
        for rows in self.derived():
            if rows.fewer_than:
                others = count(rows.fewer_than)
                yield (
                    f"const size_t {count(rows)} = {others} > {rows.most} ? "
                    f"{rows.most} : {others} - 1;"
                )
            else:
                yield f"const size_t {count(rows)} = {' * '.join(map(count, rows.factors))};"
        yield f"if (arena_bytes < {self.macro('arena_bytes')}) return KL_ERR_TOO_SHORT;"
        arrays = [*code.outputs, *code.inputs]
        yield "TRY(kl_compact_check_arrays("
        yield f"    {len(arrays) + 2}, {len(code.outputs) + 1}, (const kl_array[]){{"
        yield f"        {{arena, {self.macro('arena_bytes')} / 4, 0}},"
        for array in arrays:
            twins = [at + 1 for at, out in enumerate(code.outputs) if out.may_be(array)]
            has_twin = twins and any(array.may_be(x) for x in code.inputs)
            length = times(count(array.rows), array.width)
            yield (
                f"        {{io->{self.names.arrays[array]}, {length}, "
                f"{twins[0] if has_twin else 0}}},"
            )
        yield "        {io, sizeof *io / 4, 0}}));"
        yield ""
        for buffer in code.buffers:
            if buffer.is_in_arena:
                kind, at = TYPES[buffer.kind], buffer.offset // buffer.kind.size
                yield (
                    f"{kind} *const {self.names.buffers[buffer]} = ({kind} "
                    f"*)arena{f' + {at}' * bool(at)};"
                )
        yield from (
            f"size_t {count(call.value.rows)};" for call in code.calls if call.kernel == "nonzero"
        )
        yield ""

    def opening(self, count: str) -> list[str]:
        tile = self.block.tile
        if not self.block.is_loop:
            return [f"    if ({count} > 0) {{"]
        return [
            f"    for (size_t at = 0; at < {count}; at += {tile}) {{",
            f"        const size_t rows = {count} - at < {tile} ? {count} - at : {tile};",
        ]

    def statements(self, call: Call) -> list[str]:
        text = self.filled(KERNELS[call.kernel].c, call)
        text = text.replace(" + 0,", ",")
        return [text if text.endswith(";") else f"TRY(kl_compact_{text});"]

    def pointer(self, buffer: Buffer) -> str:
        if buffer.of:
            return f"&(const float){{(float){self.names.count(buffer.of)}}}"
        return (
            f"io->{self.names.arrays[buffer.array]}" if buffer.array else self.names.buffers[buffer]
        )

    def operand(self, call: Call, key: str, form: str) -> str:
        operand = call.operands[key]
        if operand is None:
            return "0" if form == "width" else "NULL"
        start = " + ".join(
            filter(None, [self.pointer(operand.buffer), self.start(operand, operand.column)])
        )
        if form == "list":
            return start
        kind, width, mut = (
            operand.buffer.kind.value,
            operand.width // operand.fold,
            "_mut" * (key == "out"),
        )
        own = (
            f", {self.number(operand.form.scale)}, {operand.form.zero_point}"
            if operand.form
            else ""
        )
        lengths = f"{start}, {self.rows(operand)}, {width}"
        if operand.width != operand.stride and operand.rows.most > 1:
            return f"&(kl_rows{mut}_{kind}){{{lengths}, {operand.stride}{own}}}"
        return (
            f"KL_INT8{mut.upper()}({lengths}{own})"
            if own
            else f"KL_ROWS{mut.upper()}({kind}, {lengths})"
        )

    def option(self, key: str, item: Any, form: str) -> str:
        if key == "loops":
            return "KL_PORTABLE" if self.is_int8 else "KL_FASTEST"
        if isinstance(item, tuple):
            return ", ".join([*map(self.number, item), "0", "0"][: int(form)])
        return form + item.upper() if isinstance(item, str) else str(int(item))
