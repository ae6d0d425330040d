"""Counts instructions on an emulated Cortex-M4F, beside CMSIS-DSP."""

import tarfile
from pathlib import Path

from .boards import M4F, library, prepare
from .tools import ROOT, run

VERSION = "1.10.3"
SORTS = ["heap", "quick", "bitonic", "bubble", "insertion", "selection"]
SOURCES = ["mat_vec_mult", "mat_mult", "sort", *(f"{name}_sort" for name in SORTS)]
HEADING = f"""### Cortex-M4F

Instructions in an emulator, not cycles. The peer is CMSIS-DSP {VERSION}.

| Work | kernlet | Peer | Ratio | At most | Peer, `-ffast-math` | kernlet, `target-cpu=cortex-m4` |
|---|--:|--:|--:|--:|--:|--:|"""
# What benches/peers/cmsis.c calls each count, its row, and the most that ours may be of the peer's.
ROWS = {
    "mv 64x64": ("mv 64×64", 0.9),
    "mv 5x100": ("mv 5×100", 1.0),
    "matmul 32x32x32": ("matmul 32×32×32", 0.55),
    "heap": ("rank of 256, beside its heap sort", 1.0),
    "quick": ("rank of 256, beside its quick sort", 1.3),
    "gspmm": ("weighted sum at width 16, beside a plain C loop at `-O2`", 1.0),
}


def download(python: Path, folder: Path) -> Path:
    source = folder / f"cmsisdsp-{VERSION}"
    if not source.exists():
        run(
            python,
            "-m",
            "pip",
            "download",
            "--no-deps",
            "--no-binary=:all:",
            "--no-build-isolation",
            "-d",
            folder,
            f"cmsisdsp=={VERSION}",
        )
        with tarfile.open(f"{source}.tar.gz") as archive:
            archive.extractall(folder)
    return source


def counts(source: Path, float_flag: str, ours: Path) -> dict[str, list[int]]:
    flags = [*M4F.flags(), float_flag, "-D__GNUC_PYTHON__", "-DARM_MATH_LOOPUNROLL"]
    flags += [
        f"-I{path}"
        for path in (
            source / "Include",
            source / "PrivateInclude",
            ROOT / "include",
            ROOT / "tests/firmware",
        )
    ]
    objects = [M4F.path(f"arm_{name}_f32.o") for name in SOURCES]
    for path in objects:
        run(
            M4F.tool("gcc"),
            *flags,
            "-O3",
            "-c",
            next(source.glob(f"Source/*/{path.stem}.c")),
            "-o",
            path,
        )
    program = M4F.path("cmsis")
    run(
        M4F.tool("gcc"),
        *flags,
        "-Wall",
        "-Wextra",
        "-Werror",
        ROOT / "benches/peers/cmsis.c",
        *objects,
        ours,
        "-o",
        program,
    )
    lines = (line.split("|") for line in M4F.execute(program).splitlines())
    return {label: [*map(int, numbers)] for label, *numbers in lines}


def library_for_cpu(folder: Path) -> Path:
    """Told the core, the compiler prefers `vmul` and `vadd` to `vmla`: more instructions, in
    fewer cycles."""
    settings = ["RUSTFLAGS=-Ctarget-cpu=cortex-m4", f"CARGO_TARGET_DIR={folder / 'cortex-m4'}"]
    printed = run("env", *settings, ROOT / "scripts/build-c-library", M4F.rust_target)
    return Path(printed.splitlines()[-1])


def print_counts(python: Path, folder: Path) -> None:
    prepare([M4F])
    source = download(python, folder)
    strict = counts(source, "-ffp-contract=off", library(M4F))
    fast = counts(source, "-ffast-math", library(M4F))
    for_cpu = counts(source, "-ffp-contract=off", library_for_cpu(folder))
    print(f"\n{HEADING}")
    for key, (label, most) in ROWS.items():
        ours, theirs = strict[key]
        cells = [label, ours, theirs, f"{ours / theirs:.2f}", most, fast[key][1], for_cpu[key][0]]
        print(f"| {' | '.join(map(str, cells))} |")
