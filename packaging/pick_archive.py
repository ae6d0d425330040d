"""Finds the row of cmake/cores.txt for a C compiler's flags. PlatformIO runs it to link that."""

import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def choose_core(
    root: Path, command: Sequence[str], variables: Mapping[str, str] | None = None
) -> str:
    probe = [*command, "-E", str(root / "cmake/core.c")]
    answer = subprocess.run(probe, env=variables, capture_output=True, text=True).stderr
    said = dict(re.findall(r'"(unserved:|architecture|fpu|abi) ([^"]+)"', answer))
    found = [said.get(column, "") for column in ("architecture", "fpu", "abi")]
    for line in (root / "cmake/cores.txt").read_text().splitlines():
        if line[0] != "#" and all(map(re.fullmatch, line.split()[1:4], found)):
            return line.split()[0]
    sys.exit(
        f"kernlet has no build for {said.get('unserved:') or ' '.join(found).strip() or answer}. "
        'A compiled model needs no library on any core: use net.write(folder, core="portable")'
    )


def link(library: Any, project: Any) -> None:
    root = Path(library.Dir(".").srcnode().abspath)
    command = [str(word) for word in library.subst_list("$CC $CCFLAGS")[0]]
    core = choose_core(root, command, {key: str(value) for key, value in library["ENV"].items()})
    if not (root / "lib" / core).is_dir():
        sys.exit(f"this release of kernlet has no archive for {core}")
    project.Append(LIBPATH=[str(root / "lib" / core)])
    project.Prepend(LIBS=["kernlet"])


if scons := globals().get("Import") and globals():
    scons["Import"]("env")
    link(scons["env"], scons["DefaultEnvironment"]())
