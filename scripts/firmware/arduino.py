"""Lays a release's archives out where Arduino's builder looks for them.

It tries `src/MCU/FPU-ABI` and then `src/MCU`, where MCU is a board's `build.mcu`. FPU and ABI are
the values of `-mfpu` and `-mfloat-abi`. From Arduino CLI 1.6 on they are `build.fpu` and
`build.float-abi` if a board has both, which then hold whole flags.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from kernlet.emulation.boards import M4F, RV32, Board

from .tools import run

# A board's `build.mcu`, its processor, and the FPUs that its flags may name. Those do not tell
# whether the core has its optional extensions, so these archives use none.
ARM = [
    ("cortex-m0", "cortex-m0", []),
    ("cortex-m0plus", "cortex-m0plus", []),
    ("cortex-m3", "cortex-m3", []),
    ("cortex-m4", "cortex-m4", ["fpv4-sp-d16"]),
    ("cortex-m7", "cortex-m7", ["fpv5-sp-d16", "fpv5-d16"]),
    ("cortex-m23", "cortex-m23", []),
    ("cortex-m33", "cortex-m33+nodsp", ["fpv5-sp-d16"]),
    # Teensy 4, 3.6, 3.5, 3.2 and LC
    ("imxrt1062", "cortex-m7", ["fpv5-d16"]),
    ("mk66fx1m0", "cortex-m4", ["fpv4-sp-d16"]),
    ("mk64fx512", "cortex-m4", ["fpv4-sp-d16"]),
    ("mk20dx256", "cortex-m4", []),
    ("mkl26z64", "cortex-m0plus", []),
]
RISCV = {
    "-march=rv32imc -mabi=ilp32": ["esp32c2", "esp32c3"],
    "-march=rv32imac -mabi=ilp32": ["esp32c5", "esp32c6", "esp32h2", "rv32imac"],
    "-march=rv32imafc -mabi=ilp32f": ["esp32p4"],
}
# The Pico 2 names no FPU, and so gets the same folder as a Cortex-M33 that has none. The folder
# holds an archive for each, and the header renames the functions to those of the second.
SHARED_FOLDER, PICO_2 = "cortex-m33", "-mcpu=cortex-m33 -mfloat-abi=softfp"
WITHOUT_FPU = "cortex-m33"


def folders() -> Iterator[tuple[Board, str, list[str]]]:
    """Each set of flags, with the folders in which a board that has them looks."""
    for mcu, cpu, fpus in ARM:
        yield M4F, f"-mcpu={cpu} -mfloat-abi=soft", [mcu] * (mcu != SHARED_FOLDER)
        for fpu, abi in ((fpu, abi) for fpu in fpus for abi in ("softfp", "hard")):
            places = [f"{mcu}/{fpu}-{abi}", f"{mcu}/-mfpu={fpu}--mfloat-abi={abi}"]
            yield M4F, f"-mcpu={cpu} -mfpu={fpu} -mfloat-abi={abi}", places
    yield M4F, PICO_2, [SHARED_FOLDER]
    yield from ((RV32, flags, chips) for flags, chips in RISCV.items())


def write_header(release: Path) -> None:
    """Also adds the second archive to the shared folder, if the release has it."""
    renames, archive = "", release / "lib" / WITHOUT_FPU / "libkernlet.a"
    if archive.exists():
        (release / "src" / SHARED_FOLDER).mkdir(parents=True, exist_ok=True)
        copy = shutil.copy(archive, release / "src" / SHARED_FOLDER / "libkernlet_soft.a")
        names = sorted(M4F.symbols(archive, "--extern-only"))
        run(M4F.tool("objcopy"), *(f"--redefine-sym={name}={name}_soft" for name in names), copy)
        lines = "".join(f"#define {name} {name}_soft\n" for name in names)
        renames = f"#if defined(__ARM_ARCH_8M_MAIN__) && !defined(__ARM_FP)\n{lines}#endif\n"
    (release / "src").mkdir(exist_ok=True)
    (release / "src/kernlet.h").write_text(renames + (release / "include/kernlet.h").read_text())
