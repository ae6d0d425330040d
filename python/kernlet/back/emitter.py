"""What the emitters for C and for Rust share."""

import math
import textwrap
from collections.abc import Iterator
from string import Formatter
from typing import Any

import numpy as np

from ..ir import Array, Domain, Kind
from .arena import Buffer
from .calls import Block, Call, Code, Operand
from .names import Names, comment

WIDTH = 100


def times(count: str, factor: int) -> str:
    return (
        str(int(count) * factor)
        if count.isdigit()
        else count
        if factor == 1
        else f"{count} * {factor}"
    )


def wrapped(text: str, indent: int, hang: int = 4) -> list[str]:
    """Breaks a statement after the commas of its outermost lists."""
    depth, kept = 0, ""
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        outer = 2 if text.startswith("TRY(") else 1
        kept += "\0" if letter == " " and (depth > outer or not kept.endswith(",")) else letter
    first, later = " " * indent, " " * (indent + hang)
    lines = textwrap.wrap(
        kept,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


class Emitter:
    # How the language writes these.
    INFINITY: str
    NAN: str
    FLOAT_SUFFIX: str
    COMMENT: str

    def __init__(self, code: Code, name: str) -> None:
        self.code, self.name, self.names = code, name, Names(code, name)
        self.block, self.is_int8 = Block(None), code.is_int8

    def number(self, value: float) -> str:
        single = np.float32(math.copysign(math.inf, value) if abs(value) > 3.4028235e38 else value)
        if np.isfinite(single):
            return str(single) + self.FLOAT_SUFFIX
        return self.NAN if math.isnan(value) else "-" * (value < 0) + self.INFINITY

    def elements(self, buffer: Buffer) -> str:
        assert buffer.data is not None
        values = buffer.data.flatten().tolist()
        texts = map(self.number if buffer.kind == Kind.FLOAT else str, values)
        lines = [""]
        for text in texts:
            if len(lines[-1]) + len(text) > WIDTH - 6:
                lines.append("")
            lines[-1] += f" {text},"
        return (
            lines[0].strip(" ,")
            if len(values) < 3
            else "".join(f"\n   {line}" for line in lines) + "\n"
        )

    def shape(self, array: Array) -> str:
        return f"({', '.join(array.rows.name if n < 0 else str(n) for n in array.shape)})"

    def rows(self, operand: Operand) -> str:
        is_tile = operand.is_tiled and self.block.is_loop
        return times("rows" if is_tile else self.names.count(operand.rows), operand.fold)

    def start(self, operand: Operand, extra: int = 0) -> str:
        """Its first element in its buffer, or nothing for 0."""
        terms = [times("at", operand.stride)] if operand.moves and self.block.is_loop else []
        return " + ".join(terms + [str(operand.offset + extra)] * bool(operand.offset + extra))

    def derived(self) -> list[Domain]:
        """The counts that follow from the caller's, each after those that it follows from."""
        used = [x.rows for call in self.code.calls for x in call.used] + [
            x.buffer.of for call in self.code.calls for x in call.used
        ]
        products = dict.fromkeys(rows for rows in used if rows and rows.factors)
        return [each for rows in products for each in (rows.factors[1], rows)]

    def argument(self, call: Call, key: str, form: str) -> str:
        if key == "first":
            return "at" if self.block.is_loop else "0"
        operand, item = call.operands.get(key), call.attrs.get(key)
        if operand and form in ("rows", "width", "len"):
            width = operand.width // operand.fold
            return {
                "rows": self.rows(operand),
                "width": str(width),
                "len": times(self.rows(operand), width),
            }[form]
        if key in call.operands:
            return self.operand(call, key, form)
        if isinstance(item, Domain):
            return self.names.count(item)
        return self.number(item) if isinstance(item, float) else self.option(key, item, form)

    def filled(self, template: str, call: Call) -> str:
        pieces = Formatter().parse(template)
        return "".join(
            text + (self.argument(call, key, form or "") if key else "")
            for text, key, form, _ in pieces
        )

    def body(self) -> Iterator[str]:
        layer = None
        for block in self.code.blocks:
            self.block, rows = block, block.rows
            # A call on no rows could offset an array that is NULL.
            may_be_empty = rows and not rows.is_fixed and rows is not self.code.nodes
            is_nested = rows is not None and (self.block.is_loop or bool(may_be_empty))
            indent = 8 if is_nested else 4
            if rows and is_nested:
                yield from self.opening(self.names.count(rows))
            for call in self.block.calls:
                title = (
                    "the input" if call.kernel == "check_indices" else call.value.layer or "forward"
                )
                if title != layer:
                    yield " " * indent + self.COMMENT.format(comment(layer := title))
                for statement in self.statements(call):
                    yield from wrapped(statement, indent)
            if is_nested:
                yield "    }"

    def opening(self, count: str) -> list[str]:
        """Of the current block."""
        raise NotImplementedError

    def statements(self, call: Call) -> list[str]:
        raise NotImplementedError

    def operand(self, call: Call, key: str, form: str) -> str:
        raise NotImplementedError

    def option(self, key: str, item: Any, form: str) -> str:
        raise NotImplementedError
