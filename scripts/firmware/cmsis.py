"""Downloads and builds CMSIS-DSP, as a peer on Cortex-M4F."""

import tarfile
from pathlib import Path

from kernlet.emulation.boards import M4F

from .tools import BUILDS, ROOT, run

VERSION = "1.10.3"
SORTS = ["heap", "quick", "bitonic", "bubble", "insertion", "selection"]


def download(python: Path) -> Path:
    """Its C source is in Arm's Python package, which needs NumPy in `python` to be unpacked."""
    source = BUILDS / "peers" / f"cmsisdsp-{VERSION}"
    if not source.exists():
        options = [
            "--no-deps",
            "--no-binary=:all:",
            "--no-build-isolation",
            "-d",
            str(source.parent),
        ]
        run(python, "-m", "pip", "download", *options, f"cmsisdsp=={VERSION}")
        with tarfile.open(f"{source}.tar.gz") as archive:
            archive.extractall(source.parent)
    return source


def build(source: Path, name: str, options: list[str]) -> list[str | Path]:
    """Returns what a program needs in order to use the functions that the races call."""
    flags = ["-DWITH_CMSIS", "-D__GNUC_PYTHON__", "-DARM_MATH_LOOPUNROLL"]
    flags += [f"-isystem{source / folder}" for folder in ("Include", "PrivateInclude")]
    cases = (ROOT / "benches/firmware/cases.h").read_text()
    files = [
        path
        for path in source.glob("Source/*/arm_*_f32.c")
        if f"{path.stem}(" in cases or path.stem in [f"arm_{sort}_sort_f32" for sort in SORTS]
    ]

    compiler = [M4F.tool("gcc"), *M4F.cpu_flags.split(), "--specs=picolibc.specs"]
    objects = [M4F.path(f"{path.stem}_{name}.o") for path in files]
    for path, to in zip(files, objects):
        run(*compiler, *options, *flags, "-c", path, "-o", to)

    return [*flags, *objects]
