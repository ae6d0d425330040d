"""What a model that learns has beside `run` in C: its `learned`, `reset` and `learn`."""

from typing import TYPE_CHECKING

from ..graph.learned import LOSS, RATE, Learned
from ..learning.stored import VERSION, Layout
from ..loops.ir import Buffer, Kind
from . import c_entries
from .names import comment

if TYPE_CHECKING:
    from .c import C


def struct(c: "C", layout: Layout) -> list[str]:
    def member(array: Learned) -> str:
        shape = ", ".join(map(str, array.shape))
        return f"    float {c.members[array]}[{array.width}]; /* {comment(array.name)} ({shape}) */"

    return [
        "\n/* What it has learnt. Its bytes may be stored, and read by Network.learned. */",
        f"typedef struct {c.name}_learned {{",
        "    uint32_t version, hash, steps;",
        *map(member, layout.floats),
        f"}} {c.name}_learned;",
    ]


def declarations(c: "C") -> list[str]:
    return [
        "/* Sets it to the values that were compiled. */",
        f"{c.signature('reset')};",
        "/* One step on io's inputs and target. It writes no output, and `loss` may be NULL.",
        " * A step that is refused leaves io->learned as it was. */",
        f"{c.signature('learn')};",
    ]


def name_members(c: "C") -> None:
    for buffer in c.code.others:
        assert buffer.array
        own = {RATE: "(&rate)", LOSS: "loss"}.get(buffer.array)
        member = own or f"learned->{c.members[buffer.array]}"
        c.names[buffer] = f"(&{member})" if buffer.kind is Kind.U32 else member


def reset(c: "C", layout: Layout) -> None:
    with c.function("reset"):
        for array in layout.floats:
            assert array.initial is not None
            if array.initial.any():
                data = Buffer("", Kind.F32, array.width, data=array.initial.flatten())
                c.lines.append(
                    f"    static const float first_{c.members[array]}[] "
                    f'APART(".rodata.{c.name}_reset")'
                    f" = {{{c.elements(data)}}};"
                )
        c.refuse(["learned == NULL"], "NULL")
        c.refuse(["(uintptr_t)learned % WORD"], "MISALIGNED")
        c.line(f"learned->version = {VERSION}, learned->hash = {layout.hash}u;")
        c.line(f"learned->steps = {layout.steps.initial};")
        for array in layout.floats:
            assert array.initial is not None
            member = c.members[array]
            value = f"first_{member}[at]" if array.initial.any() else "0"
            c.line(
                f"for (size_t at = 0; at < {array.width}; at++) learned->{member}[at] = {value};"
            )
        c.line("return KL_OK;")


def learn(c: "C") -> None:
    with c.learning(), c.function("learn"):
        name_members(c)
        c.line("float unwanted;")
        c.line("loss = loss ? loss : &unwanted;")
        c_entries.check_entry(c)
        c.block(c.code.body)
        c.line("return KL_OK;")
