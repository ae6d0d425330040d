"""A compiled model."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from . import native
from .errors import CompileError
from .files import write_all
from .graph.program import Program
from .host import Interface, Runner, load
from .learning.learner import Learner
from .loops.ir import Code
from .render.c import C
from .render.rust import Rust
from .report import Report, report
from .samples import Samples, SelfTest
from .summary import constant_bytes, precision_of, summary
from .updates import blob

PORTABLE = "portable"


class Network:
    """What `kernlet.compile` returns."""

    def __init__(
        self,
        name: str,
        program: Program,
        code: Code,
        interface: Interface,
        samples: Samples,
        accuracy: Any,
        again: Any,
        learner: Learner | None,
    ) -> None:
        self._learner = learner
        self.name, self._program, self._code = name, program, code
        self._interface, self._samples, self._accuracy, self._again = (
            interface,
            samples,
            accuracy,
            again,
        )

    @property
    def arena_bytes(self) -> int:
        """The working memory of a call. Beside its stack, the model needs no other RAM."""
        return self._code.arena_bytes

    @property
    def weight_bytes(self) -> int:
        """The flash that its weights and other constants take."""
        return constant_bytes(self._code)

    def write(
        self, folder: str | os.PathLike[str], language: str = "c", *, core: str | None = None
    ) -> list[Path]:
        """Writes NAME.h and NAME.c, or with `language="rust"` NAME.rs. Returns their paths.

        For a `core` such as "cortex-m4f", it adds kernlet.h and libkernlet.a, which is all that the
        C needs. With `core="portable"` the C needs no library, and builds for any core.

        Raises:
            FileExistsError: If a file that kernlet did not write is in the way. None is written.
        """
        if core is not None and (language != "c" or core not in [PORTABLE, *native.cores()]):
            raise ValueError(
                f"core goes with C, and is one of {', '.join(native.cores())}. For any other core, "
                f'pass core="{PORTABLE}"'
            )
        if language == "c":
            renderer = C(self._code, self.name, core == PORTABLE, self._self_test)
            texts = {"h": renderer.header(), "c": renderer.source()}
        elif language == "rust":
            texts = {"rs": Rust(self._code, self.name, self._self_test).module()}
        else:
            raise ValueError(f'language must be "c" or "rust", not {language!r}')
        files = {f"{self.name}.{suffix}": text.encode("ascii") for suffix, text in texts.items()}
        if core is not None and core != PORTABLE:
            files |= {
                x.name: x.read_bytes() for x in (native.INCLUDE / "kernlet.h", native.archive(core))
            }
        return write_all(folder, files)

    def report(self, core: str = "cortex-m4f") -> Report:
        """Builds the C with your cross compiler, and measures it in QEMU."""
        return report(self, core)

    def weights(self, retrained: torch.nn.Module) -> bytes:
        """The weights of a retrained model, for firmware that holds this one's code.

        Raises:
            CompileError: If they do not fit that code, or this model is not `updatable`.
        """
        if not self._again:
            raise CompileError(f"{self.name} takes no new weights. Compile it with updatable=True")
        try:
            code = self._again(retrained, self._accuracy and self._accuracy.quantiser)[0]._code
            if code.plan_hash != self._code.plan_hash:
                plans = (C(x, self.name, False).plan().splitlines() for x in (self._code, code))
                old, new = next(
                    pair for pair in zip(*plans) if pair[0] != pair[1] and "hash" not in pair[0]
                )
                raise CompileError(f"its code would have `{new.strip()}` for `{old.strip()}`")
        except CompileError as error:
            raise CompileError(
                f"the retrained model no longer fits the code of {self.name}, "
                f"so it needs new firmware: {error}"
            ) from error
        return blob(code)

    @cached_property
    def _self_test(self) -> SelfTest:
        case = self._accuracy.case if self._accuracy else {}
        lists = {
            x.source: torch.stack([y for z, y in case.items() if z.source == x.source])
            for x in case
            if x.end
        }
        known = {x.source: y for x, y in case.items()} | lists
        is_exact = bool(case) and "f32" not in precision_of(self._program.values())
        return self._samples.self_test(self._program, [known] * bool(case), is_exact)

    def __call__(self, /, *listed: Any, **named: Any) -> Any:
        """Runs the generated C on this machine, on the arguments of `forward` or on a PyG `Data`.

        Returns a tensor, or a tuple of them. An input that the C refuses raises `ValueError`, and
        so does an argument that it would ignore.
        """
        results = self._runner(self._interface.tensors(self.name, listed, named))
        return results[0] if len(results) == 1 else tuple(results)

    def learn(
        self, /, *listed: Any, target: Any = None, lr: float | None = None, **named: Any
    ) -> float:
        """Takes one step with the generated C, and returns the loss before it. `lr` stands for the
        optimiser's rate. A step that raises `ValueError` has changed nothing."""
        learner, tensors = self._learning, self._interface.tensors(self.name, listed, named)
        tensors |= learner.targets(self.name, target, set(tensors))
        return self._runner.learn(learner.program, tensors, learner.rate if lr is None else lr)

    def state_dict(self) -> dict[str, Any]:
        """The whole model's, with what it has learnt, for `load_state_dict`."""
        return self._learning.state_dict()

    @property
    def learned(self) -> bytes:
        """The bytes of the C struct. It can be set to a device's."""
        return self._learning.stored.numpy().tobytes()

    @learned.setter
    def learned(self, stored: bytes) -> None:
        self._learning.load(stored)

    @property
    def _learning(self) -> Learner:
        if not self._learner:
            raise TypeError(f"{self.name} does not learn. Compile it with loss= and optimizer=")
        return self._learner

    @cached_property
    def _runner(self) -> Runner:
        library = load(self.name, partial(self.write, core=PORTABLE))
        learned = self._learner.stored if self._learner else None
        return Runner(self._program, self._code, self.name, library, learned)

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a Network cannot be pickled; keep the model, or the files that it writes")

    def __str__(self) -> str:
        return summary(self.name, self._program, self._code, self._accuracy)

    __repr__ = __str__
