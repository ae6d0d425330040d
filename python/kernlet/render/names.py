"""Identifiers and comments, from text that the user chose."""

import re

from ..errors import CompileError
from ..graph.domains import Array
from ..loops.ir import Code

KEYWORDS = set(
    # C, C++, and the macros of their libraries and compilers
    """alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class
    co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit
    continue decltype default delete do double dynamic_cast else enum errno explicit export extern
    false float for friend goto if imaginary inline int linux long math_errhandling mutable
    namespace new noexcept noreturn not not_eq nullptr offsetof operator or or_eq private protected
    public register reinterpret_cast requires restrict return short signed sizeof static
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw
    true try typedef typeid typename typeof union unix unsigned using virtual void volatile while
    xor xor_eq null nan infinity eof
    """
    # Rust
    """abstract as async await become box crate dyn final fn gen impl in let loop macro match mod
    move mut override priv pub ref self super trait type unsafe unsized use where yield _""".split()
)
# A model's header would hide one of these from the firmware's other files.
HEADERS = set(
    """kernlet kl alloca arduino assert complex ctype endian errno fcntl features fenv float
    inttypes iso646 limits locale malloc math memory pthread sched setjmp signal stdalign
    stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string
    strings tgmath threads time uchar unistd wchar wctype""".split()
)
# The types and macros of C's library, and of kernlet's.
RESERVED = re.compile(
    r"(u?int\w*|char\d+|size|ptrdiff|wchar|float|double)_t|I|BUFSIZ|CHAR_BIT|E(DOM|RANGE|ILSEQ)|[A-Z0-9_]*_(MAX|MIN|C)"
    r"|(FLT|L?DBL|FP|M|HUGE|MATH|EXIT|SEEK)_[A-Z0-9_]+|(U?INT\w*|SIZE)_WIDTH|(kl|KL)_\w*"
)


def check_name(name: str) -> None:
    is_word = isinstance(name, str) and re.fullmatch("(?!kl_|KL_)[A-Za-z][A-Za-z0-9_]*", name)
    if not is_word or name.lower() in KEYWORDS | HEADERS:
        raise CompileError(
            f"the name {name!r} must be an identifier of ASCII letters, digits and _, and no "
            "keyword or header of C or Rust. Choose another, such as 'model'"
        )


def comment(text: str) -> str:
    """Nothing that is left can end a comment, splice a line or make a trigraph."""
    return re.sub(r"[^\w .,:;()\[\]+='-]", "_", text, flags=re.ASCII)


class Scope:
    def __init__(self, *taken: str) -> None:
        # Without case, as macros and Rust's statics are in capitals.
        self.taken = {*KEYWORDS, *(name.lower() for name in taken)}
        self.tries: dict[str, int] = {}

    def claim(self, text: str, numbered: bool = True) -> str:
        stem = re.sub(r"\W+", "_", text, flags=re.ASCII)
        stem = stem if re.match("(?!kl_|KL_)[A-Za-z]", stem) else f"v_{stem.lstrip('_')}"
        name = stem
        while name.lower() in self.taken or RESERVED.fullmatch(name):
            self.tries[stem] = self.tries.get(stem, 1) + 1
            name = f"{stem}_{self.tries[stem]}" if numbered else name + "_"
            if not numbered and len(name) > len(stem) + 8:
                stem = name = f"v_{stem}"
        self.taken.add(name.lower())
        return name


def members(code: Code, model: str) -> dict[Array, str]:
    """The name of each array in the model's structs, which C and Rust share."""
    inputs = [x.array for x in [*code.inputs, *code.targets] if x.array]
    outputs = [x.array for x in code.outputs if x.array and x.array not in inputs]
    ends = [x for x in inputs if x.end is not None and x.name in ("src", "dst")]
    takes_ends = ends or not any(x.rows.name == "edges" for x in inputs)
    macros = (
        f"{model}_{x}"
        for x in (
            "max_nodes",
            "max_edges",
            "arena_bytes",
            "model_h",
            "fingerprint",
            "steps",
            "self_test_bytes",
        )
    )
    scope = Scope(
        *["src", "dst"] * bool(takes_ends),
        *["out", "num_nodes", "num_edges", *macros],
        *["weights"] * (code.plan_hash is not None),
        *["learned"] * bool(code.layout),
        *(f"num_{rows.name}" for rows in code.given),
        *(x.name for x in outputs),
    )
    found = {x: x.name if x in ends else scope.claim(x.name, numbered=False) for x in inputs}
    found |= {x: x.name for x in outputs}
    if code.layout:
        scope, learned = Scope("version", "hash"), [code.layout.steps, *code.layout.floats]
        found |= {x: scope.claim(x.name) for x in learned}
    return found
