"""A compiled model."""

import os
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from . import native
from .back.calls import Code
from .back.emit_c import C
from .back.emit_rust import Rust
from .front.example import arguments_of
from .host import Runner
from .ir import Value


class Network:
    """What `kernlet.compile` returns."""

    def __init__(
        self, name: str, code: Code, decibels: Mapping[Value, float] | None = None
    ) -> None:
        self.name, self._code, self._decibels = name, code, decibels

    @property
    def arena_bytes(self) -> int:
        """The working memory of a call. Beside its stack, the model needs no other RAM."""
        return self._code.arena_bytes

    @property
    def weight_bytes(self) -> int:
        """The flash that its weights and other constants take."""
        return sum(x.data.nbytes for x in self._code.buffers if x.data is not None)

    def write(
        self, folder: str | os.PathLike[str], language: str = "c", *, core: str | None = None
    ) -> list[Path]:
        """Writes NAME.h and NAME.c, or with `language="rust"` NAME.rs. Returns their paths.

        For a `core` such as "cortex-m4f", it adds kernlet.h and libkernlet.a, which is all that the
        C needs.
        """
        if core is not None and (language != "c" or core not in native.cores()):
            raise ValueError(f"core goes with C, and is one of {', '.join(native.cores())}")
        library = [native.INCLUDE / "kernlet.h", native.archive(core)] if core else []
        if language == "c":
            emitter = C(self._code, self.name)
            texts = {"h": emitter.header(), "c": emitter.source()}
        elif language == "rust":
            texts = {"rs": Rust(self._code, self.name).module()}
        else:
            raise ValueError(f'language must be "c" or "rust", not {language!r}')
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder, f"{self.name}.{suffix}") for suffix in texts]
        for path, text in zip(paths, texts.values()):
            path.write_text(text, encoding="ascii")
        return paths + [shutil.copyfile(path, Path(folder, path.name)) for path in library]

    def __call__(self, data: Any = None, /, **arguments: Any) -> Any:
        """Runs the generated C on this machine, on arguments by name or on a PyG `Data`.

        Returns a tensor, or a tuple of them. An input that the C refuses raises `ValueError`.
        """
        results = self._runner(arguments if data is None else arguments_of(data) | arguments)
        return results[0] if len(results) == 1 else tuple(results)

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self._code, self.name, self.write)

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a Network cannot be pickled; keep the model, or the files that it writes")

    def __str__(self) -> str:
        lines = [
            f"{self.name}: {self.weight_bytes} bytes of weights, {self.arena_bytes} bytes of arena"
        ]
        for block in self._code.blocks:
            if block.is_loop and block.rows:
                lines.append(
                    f"  for {block.tile} "
                    f"{'rows' if block.rows.is_fixed else block.rows.name} at a time:"
                )
            for call in block.calls:
                options = [x for x in call.attrs.values() if isinstance(x, str)] + ["relu"] * bool(
                    call.attrs.get("relu")
                )
                step = "  " * (1 + block.is_loop) + " ".join([call.kernel, *options])
                shape = f"{call.used[-1].rows.name} x {call.used[-1].width}"
                if self._decibels is not None:
                    figure = self._decibels.get(call.value)
                    error = "" if figure is None else f"{figure:.0f} dB"
                    shape = f"{shape:<18}{call.used[-1].buffer.kind.value:<5}{error:<8}"
                lines.append(f"{step:<30}{shape:<18}{call.value.layer}".rstrip())
        return "\n".join(lines)

    __repr__ = __str__
