"""The one walk over the loop IR. A language says only how it writes each piece."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..graph.domains import Array, Domain
from ..loops import ir
from ..loops.ir import Buffer, Code, Expr, Kind, Operator
from ..samples import SelfTest
from ..updates import blob_bytes
from .names import Scope, comment, members

WIDTH = 100
# The text of an expression, and how tightly its outermost operator binds.
Text = tuple[str, int]
LOOSEST, ATOM = 0, 10
LEVELS = {Operator.MUL: 7, Operator.DIV: 7, Operator.REM: 7, Operator.ADD: 6, Operator.SUB: 6}
LEVELS |= dict.fromkeys(ir.COMPARISONS, 3) | {Operator.BOTH: 2, Operator.EITHER: 2}
# The languages rank shifts and bitwise operators differently, so those always get brackets.
BITWISE, UNARY = 1, 9


def wrapped(line: str) -> Iterator[str]:
    """Breaks a long statement after a comma, or before an operator, in the fewest brackets."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    while len(line) > WIDTH:
        places = [x.start() for x in re.finditer(r"(?<=,) | (?=[-+?:] |&& |\|\| )", line[:WIDTH])]
        places = [at for at in places if at > (len(indent) + WIDTH) // 3]
        if not places:
            break
        cut = min(reversed(places), key=lambda at: line.count("(", 0, at) - line.count(")", 0, at))
        yield line[:cut]
        line = indent + line[cut + 1 :]
    yield line


class Renderer:
    # The words that the language's own text uses, and how it writes these.
    OWN_NAMES: str
    INFINITY: str
    NAN: str
    COMMENT: str

    def __init__(self, code: Code, name: str, test: SelfTest | None = None) -> None:
        self.test, self.layout = test, code.layout
        # What a step reads beside the model's inputs. An argument that `run` updates is one.
        updated = {x.array for x in code.inputs if x.is_written}
        read = code.learning.inputs if code.learning else []
        self.targets = [x for x in read if x in code.targets or x.array in updated]
        self.code, self.name, self.members = code, name, members(code, name)
        self.scope, self.lines, self.depth = Scope(*self.OWN_NAMES.split()), list[str](), 0
        self.names: dict[Any, str] = {}
        self.sets = {rows: re.sub(r"\W", "_", rows.name, flags=re.ASCII) for rows in code.given}

    def named(self, thing: Any) -> str:
        if thing not in self.names:
            self.names[thing] = self.scope.claim(thing.name.lower() or "model")
        return self.names[thing]

    def arrays(self) -> list[Buffer]:
        """The inputs and then the outputs, with one that is both among the first."""
        return list(dict.fromkeys([*self.code.inputs, *self.code.outputs]))

    @contextmanager
    def learning(self) -> Iterator[None]:
        """While it lasts, `code` is that of a step."""
        model = self.code
        assert model.learning
        self.code = model.learning
        yield
        self.code = model

    def described(self, array: Array) -> str:
        lengths = (n.name if isinstance(n, Domain) else str(n) for n in array.shape)
        text = f"({', '.join(lengths)})"
        if array in (x.array for x in self.code.outputs):
            is_updated = array in (x.array for x in self.code.inputs)
            text += (
                ", updated in place"
                if is_updated
                else f", the result's {array.source}" * bool(array.source)
            )
        return comment(text)

    def sizes(self) -> list[tuple[str, int, str]]:
        """The constants of the interface, each with what it means."""
        names = self.members
        found = [
            (f"max_{self.sets[x]}", x.most, f"The most {comment(x.name)}.") for x in self.code.given
        ]
        found.append(("arena_bytes", self.code.arena_bytes, "The working memory of a call."))
        if self.code.plan_hash is not None:
            found.append(("weights_bytes", blob_bytes(self.code), "The length of new weights."))
        if self.layout:
            found.append(("learned_bytes", self.layout.size, "The length of what it has learnt."))
        found += [
            (f"{names[x]}_width", x.row_length, "Elements in a row.")
            for x in names
            if x.end is None and x.initial is None
        ]
        lengths = {names[x.array]: x.length for x in self.code.outputs if x.array}
        return found + [(f"{name}_max_len", n, "The most elements.") for name, n in lengths.items()]

    # ---- Numbers

    def real(self, number: float) -> str:
        if math.isfinite(number) and abs(number) < 3.4028236e38:
            return str(np.float32(number))
        return self.NAN if math.isnan(number) else "-" * (number < 0) + self.INFINITY

    def elements(self, buffer: Buffer) -> str:
        assert buffer.data is not None
        lines = [""]
        for value in buffer.data.tolist():
            text = self.element(value, buffer.kind)
            if len(lines[-1]) + len(text) > WIDTH - 6:
                lines.append("")
            lines[-1] += f" {text},"
        return (
            lines[0].strip(" ,")
            if buffer.length < 3
            else "".join(f"\n   {line}" for line in lines) + "\n"
        )

    def element(self, value: Any, kind: Kind) -> str:
        """In a list of known type."""
        raise NotImplementedError

    # ---- Expressions

    def text(self, x: Expr, level: int = LOOSEST) -> str:
        text, own = self.expression(x)
        return text if own >= level else f"({text})"

    def expression(self, x: Expr) -> Text:
        match x:
            case ir.Literal():
                text = self.literal(x)
                return text, UNARY if text[0] in "-(" else ATOM
            case ir.Var():
                return self.named(x), ATOM
            case ir.Sum():
                terms = [
                    (self.text(each, 7) + f" * {abs(n)}" * (abs(n) > 1), n) for each, n in x.terms
                ]
                terms += [(str(abs(x.constant)), x.constant)] * bool(x.constant)
                text = " + ".join(text for text, n in terms if n > 0) or "0"
                return text + "".join(f" - {text}" for text, n in terms if n < 0), 6
            case ir.Op(operator=Operator.NEG | Operator.NOT):
                return "-!"[x.operator is Operator.NOT] + self.text(x.args[0], ATOM), UNARY
        return self.special(x)

    def infix(self, x: ir.Op) -> Text:
        level = LEVELS.get(x.operator, BITWISE)
        left = level if level > 3 else level + 1 if level > BITWISE else UNARY
        right = level + 1 if level > BITWISE else UNARY
        return (
            f"{self.text(x.args[0], left)} {x.operator.value} {self.text(x.args[1], right)}",
            level,
        )

    def literal(self, x: ir.Literal) -> str:
        raise NotImplementedError

    def special(self, x: Expr) -> Text:
        raise NotImplementedError

    # ---- Statements

    def line(self, text: str) -> None:
        self.lines += wrapped("    " * self.depth + text) if text else [""]

    @contextmanager
    def braces(self, opening: str) -> Iterator[None]:
        """A name is free again once its block has ended."""
        self.line(f"{opening} {{")
        taken, self.depth = set(self.scope.taken), self.depth + 1
        yield
        self.scope.taken, self.scope.tries, self.depth = taken, {}, self.depth - 1
        self.line("}")

    def block(self, block: ir.Block) -> None:
        for statement in block:
            match statement:
                case ir.Comment(text):
                    self.line("")
                    self.line(self.COMMENT.format(comment(text)[: WIDTH - 12]))
                case ir.Assign(var, value):
                    self.line(self.assignment(self.named(var), var, value))
                case ir.Return(value):
                    self.line(f"return {self.returned(value)};")
                case ir.Mark(number):
                    self.mark(number)
                case ir.Break():
                    self.line("break;")
                case ir.Call(call):
                    self.line(f"{self.text(call)};")
                case _:
                    self.statement(statement)

    def assignment(self, target: str, old: Expr, value: Expr) -> str:
        if (
            isinstance(value, ir.Op)
            and not self.wraps(value)
            and value.operator in (Operator.ADD, Operator.OR)
            and value.args[0] == old
            and (old.kind, value.operator) != (Kind.U32, Operator.ADD)
        ):
            return f"{target} {value.operator.value}= {self.text(value.args[1])};"
        return f"{target} = {self.text(value)};"

    def mark(self, step: int) -> None:
        pass

    def wraps(self, x: Expr) -> bool:
        """Whether new weights could make it overflow, which must then be defined."""
        may = isinstance(x, ir.Op) and x.operator in (Operator.ADD, Operator.SUB, Operator.MUL)
        return may and x.kind is Kind.I32 and self.code.plan_hash is not None

    def returned(self, value: Expr) -> str:
        return self.text(value)

    def statement(self, statement: ir.Statement) -> None:
        raise NotImplementedError

    def taken_lines(self) -> str:
        text, self.lines = "\n".join(self.lines), []
        return text + "\n"
