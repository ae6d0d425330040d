"""Compares two versions of the C header, with a C compiler."""

import re
import subprocess
from collections.abc import Iterator


def compiler(source: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = ["gcc", "-std=gnu11", *options, "-xc", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def expanded(source: str) -> str:
    """After the preprocessor, without the C library's headers."""
    return compiler(re.sub("#include.*", "", source), "-E", "-P").stdout


def prototypes(header: str) -> dict[str, str]:
    found = re.finditer(r"[\w *]+\b(kl_\w+)\([^()]*\);", " ".join(expanded(header).split()))
    return {match[1]: match[0] for match in found}


def assertions(header: str) -> Iterator[str]:
    """That each of its functions, structs and enum values is as `header` declares it."""
    text = expanded(header)
    for name, prototype in prototypes(header).items():
        yield f'_Static_assert(sizeof &{name}, ""); {prototype}'
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.DOTALL):
        yield f"typedef struct {{{body}}} old_{name};"
        facts = [f"{query}({name}) == {query}(old_{name})" for query in ("sizeof", "_Alignof")]
        for field in re.findall(r"(\w+)(?:\[\w+\])?[,;]", body):
            types = ", ".join(f"typeof((({owner} *)0)->{field})" for owner in (name, f"old_{name}"))
            facts.append(f"__builtin_types_compatible_p({types})")
            facts.append(f"offsetof({name}, {field}) == offsetof(old_{name}, {field})")
        yield from (f'_Static_assert({fact}, "{fact}");' for fact in facts)
    for kind, name in re.findall(r"typedef (\w+) (kl_\w+);", text):
        yield f'_Static_assert(__builtin_types_compatible_p({kind}, {name}), "{name}");'
    for body in re.findall(r"enum \{(.*?)\}", text, re.DOTALL):
        yield f"enum {{{body.replace('KL_', 'OLD_KL_')}}};"
        for name in re.findall(r"KL_\w+", body):
            yield f'_Static_assert((long){name} == (long)OLD_{name}, "{name}");'


def expansions(header: str, uses: list[str]) -> list[str]:
    text = expanded(header + "".join(f"\n@ {use}" for use in uses))
    return ["".join(part.split()) for part in text.split("@")[1:]]


def breaks(released: str, header: str) -> list[str]:
    """What a program that was written for `released` would find changed in `header`."""
    errors = compiler("\n".join([header, *assertions(released)]), "-fsyntax-only").stderr
    found = re.findall("error: (.*)", errors)

    # Some macros exist only in C, and some only in C++.
    for prefix in ("", "#define __cplusplus 1\n"):
        defined = compiler(prefix + re.sub("#include.*", "", released), "-E", "-dM").stdout
        macros = re.findall(r"#define ((?!KL_VERSION)KL_\w+(?:\(.*?\))?)", defined)
        uses = [re.sub(r"\btype\b", "u8", macro).replace("...", "2, 3") for macro in macros]
        pairs = zip(uses, expansions(prefix + released, uses), expansions(prefix + header, uses))
        found += [f"{use} expands to {new}, not {old}" for use, old, new in pairs if old != new]
    return found
