"""The public functions of the crate, from rustdoc's JSON."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from .elements import ELEMENTS, FLOATS, INTEGERS
from .tools import BUILDS, run

Json = dict[str, Any]
# The types to try for a parameter with each bound.
CHOICES = {
    "Float": [*FLOATS],
    "Integer": [*INTEGERS],
    "Number": [*ELEMENTS],
    "Copy + From<bool>": ["bool", "f32"],
    "Stored": ["u32", "i32", "i8"],
    "usize": ["3"],
}
CONVERSIONS = [*product(INTEGERS, FLOATS), ("Bf16", "f32"), ("f32", "Bf16")]


def spell(node: Any, names: dict[str, str]) -> str:
    """A type, bound or list of arguments as Rust writes it, with `names` put for parameters."""
    if isinstance(node, list):
        return ", ".join(spell(part, names) for part in node)
    if not isinstance(node, dict):
        return names.get(node, node or "")
    if "path" in node:
        return node["path"].split("::")[-1] + spell(node["args"], names)
    if "binding" in node:
        return f"{node['name']} = {spell(node['binding'], names)}"
    if "expr" in node:
        return spell(node["expr"], names)
    ((kind, inner),) = node.items()
    match kind:
        case "angle_bracketed":
            listed = spell(inner["args"] + inner["constraints"], names)
            return f"<{listed}>" if listed else ""
        case "borrowed_ref":
            lifetime = f"{spell(inner['lifetime'], names)} ".lstrip()
            return f"&{lifetime}{'mut ' * inner['is_mutable']}{spell(inner['type'], names)}"
        case "array":
            return f"[{spell(inner['type'], names)}; {spell(inner['len'], names)}]"
        case "slice":
            return f"[{spell(inner, names)}]"
        case "tuple":
            return f"({spell(inner, names)})"
        case "impl_trait":
            return "impl " + " + ".join(spell(bound, names) for bound in inner)
        case "use":
            return f"use<{spell(inner, names)}>"
        case "trait_bound":
            return spell(inner["trait"], names)
        case "qualified_path":
            return f"{spell(inner['self_type'], names)}::{inner['name']}"
    return spell(inner, names)


def parameters(generics: Json) -> dict[str, str]:
    """Each generic parameter, and its bounds or the type of a constant."""
    found = {}
    for parameter in generics["params"]:
        ((kind, inner),) = parameter["kind"].items()
        bounds = [inner["type"]] if kind == "const" else inner.get("bounds", [])
        found[parameter["name"]] = [spell(bound, {}) for bound in bounds]
    for clause in generics["where_predicates"]:
        inner = clause["bound_predicate"]
        bounded = found.setdefault(spell(inner["type"], {}), [])
        bounded += [spell(bound, {}) for bound in inner["bounds"]]
    return {name: " + ".join(bounds) for name, bounds in found.items()}


class Crate:
    def __init__(self, root: Path) -> None:
        # The JSON is an unstable format, which this variable lets a stable rustdoc write.
        command = "env RUSTC_BOOTSTRAP=kernlet cargo rustdoc --lib --manifest-path".split()
        options = "-- -Zunstable-options --output-format=json".split()
        run(*command, root / "Cargo.toml", "--target-dir", BUILDS / "lint", *options)
        document = json.loads((BUILDS / "lint/doc/kernlet.json").read_text())
        self.index: Json = document["index"]
        self.items = dict(self.members(self.index[str(document["root"])], ""))

    def all(self, ids: list[int | None]) -> list[Json]:
        return [self.index[str(id)] for id in ids if str(id) in self.index]

    def members(self, module: Json, prefix: str) -> Iterator[tuple[str, Json]]:
        for item in self.all(module["inner"]["module"]["items"]):
            use = item["inner"].get(
                "use", {"id": item["id"], "name": item["name"], "is_glob": False}
            )
            for target in self.all([use["id"]]):
                if "module" in target["inner"]:
                    yield from self.members(
                        target, prefix + f"{use['name']}::" * (not use["is_glob"])
                    )
                else:
                    yield prefix + use["name"], target

    def impls(self) -> Iterator[Json]:
        for item in self.items.values():
            (inner,) = item["inner"].values()
            for block in self.all(inner.get("impls", inner.get("implementations", []))):
                if not block["inner"]["impl"]["blanket_impl"]:
                    yield block["inner"]["impl"]

    def functions(self) -> Iterator[str]:
        """An expression for each function, with each type that it takes, but for the reference and
        formatting."""
        found: list[tuple[Json | None, Json]] = [
            (None, item | {"name": path})
            for path, item in self.items.items()
            if not path.startswith("reference::")
        ]
        found += [(block, item) for block in self.impls() for item in self.all(block["items"])]
        for block, item in found:
            if "function" not in item["inner"] or item["name"] == "fmt":
                continue
            own = parameters(item["inner"]["function"]["generics"])
            every = own | (parameters(block["generics"]) if block else {})
            options = [
                ["'_"] if name[0] == "'" else CHOICES.get(bounds, ["f32"])
                for name, bounds in every.items()
            ]
            for chosen in CONVERSIONS if "ConvertsTo<B>" in own.values() else product(*options):
                names = dict(zip(every, chosen))
                trait = f" as {spell(block['trait'], names)}" if block and block["trait"] else ""
                owner = f"<{spell(block['for'], names)}{trait}>::" if block else ""
                listed = ", ".join(names[name] for name in own if name[0] != "'")
                yield f"{owner}{item['name']}" + f"::<{listed}>" * bool(listed)
