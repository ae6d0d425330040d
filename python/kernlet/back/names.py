"""Identifiers and comments, from text that the user chose."""

import re

from ..errors import CompileError
from ..ir import ENDS, Array, Domain
from .arena import Buffer
from .calls import Code

KEYWORDS = set(
    # C, C++, and the macros of their libraries and compilers
    "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t "
    "char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double dynamic_cast else "
    "enum errno explicit export extern false float for friend goto "
    "if inline int linux long mutable "
    "namespace new noexcept not not_eq nullptr offsetof operator or or_eq private protected public "
    "register reinterpret_cast requires restrict return short signed size_t sizeof static "
    "static_assert static_cast stderr stdin stdout struct switch template this thread_local throw "
    "true try typedef typeid typename typeof uint32_t union unix unsigned using virtual void "
    "volatile wchar_t while xor xor_eq null nan infinity eof "
    # Rust
    "abstract as async await become box crate dyn final fn gen impl "
    "in let loop macro match mod move "
    "mut override priv pub ref self super trait type unsafe unsized use where yield _".split()
)
# The constants that are named after what a kernel takes them for.
ROLES = "weights weight bias src dst index indptr packed scales table".split()
HEADERS = {"kernlet", "kl", "math", "stddef", "stdint", "string"}


def check_name(name: str) -> None:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) or name.lower() in KEYWORDS | HEADERS:
        raise CompileError(
            f"the name {name!r} must be an identifier of ASCII letters, digits and _, "
            "and no keyword or header of C or Rust"
        )


def comment(text: str) -> str:
    """Nothing that is left can end a comment, splice a line or make a trigraph."""
    return re.sub(r"[^\w .,:;()\[\]+=-]", "_", text, flags=re.ASCII)


class Scope:
    def __init__(self, *taken: str) -> None:
        # Without case, as macros and Rust's statics are in capitals.
        self.taken = {*KEYWORDS, *(name.lower() for name in taken)}

    def claim(self, text: str, numbered: bool = False) -> str:
        stem = re.sub(r"\W+", "_", text, flags=re.ASCII)
        stem = stem if re.match("(?!kl_|KL_)[A-Za-z]", stem) else f"v_{stem.lstrip('_')}"
        name, tries = stem, 1
        while name.lower() in self.taken:
            tries += 1
            name = f"{stem}_{tries}" if numbered else name + "_"
        self.taken.add(name.lower())
        return name


class Names:
    """Both emitters use the same ones."""

    def __init__(self, code: Code, model: str) -> None:
        members = Scope(
            "src", "dst", "out", "num_nodes", "num_edges", *(x.name for x in code.outputs)
        )
        self.arrays: dict[Array, str] = {
            x: ENDS.get(x.name) or members.claim(x.name) for x in code.inputs
        }
        self.arrays |= {x: x.name for x in code.outputs}
        own = "io arena arena_bytes arrays status at rows backend inputs outputs split cast memset"
        macros = [f"{x}_{suffix}" for x in self.arrays.values() for suffix in ("width", "max_len")]
        self.scope = Scope(
            *own.split(), *macros, "max_nodes", "max_edges", f"{model}_run", f"{model}_io"
        )
        self.buffers: dict[Buffer, str] = {}
        self.counts: dict[Domain, str] = {}
        for call in code.calls:
            for role, operand in call.operands.items():
                if operand and (buffer := operand.buffer) not in self.buffers:
                    words = buffer.name if buffer.is_in_arena else f"{call.value.layer} {role}"
                    if buffer.data is not None and role not in ROLES:
                        words = f"{call.value.layer} constant"
                    if buffer.array is None and buffer.of is None:
                        words = words if words[0] != " " else f"model{words}"
                        self.buffers[buffer] = self.scope.claim(words.lower(), numbered=True)

    def count(self, rows: Domain) -> str:
        if rows.is_fixed:
            return str(rows.most)
        if rows not in self.counts:
            self.counts[rows] = self.scope.claim(rows.name, numbered=True)
        return self.counts[rows]
