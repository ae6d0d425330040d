"""The emulated boards, and the host that they are compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..native import ROOT, archive, builds
from .tools import fail, in_parallel, need, run

WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost"]
CORES = {
    line.split()[0]: line.split()
    for line in (ROOT / "cmake/cores.txt").read_text().splitlines()
    if line[0] != "#"
}


@dataclass(frozen=True)
class Board:
    name: str
    # Its row of cmake/cores.txt.
    core: str = ""
    # The start of the names of its GNU tools.
    triple: str = ""
    cpu_flags: str = ""
    # Where flash starts and its size, then the same for RAM.
    memory: tuple[str, ...] = ()
    qemu: str = ""
    # Where its programs are built, if not among the library's builds.
    folder: Path | None = None

    @property
    def rust_target(self) -> str:
        return CORES[self.core][4]

    def tool(self, name: str) -> str:
        return f"{self.triple}-{name}" if self.triple else name

    def check_tools(self) -> None:
        if not self.qemu:
            return need("gcc", "gcc")
        need(self.tool("gcc"), f"gcc-{self.triple} picolibc-{self.triple}")
        if not Path(run(self.tool("gcc"), "-print-file-name=picolibc.specs").strip()).is_absolute():
            fail(f"picolibc is missing; get it with: apt-get install picolibc-{self.triple}")
        emulator = self.qemu.split()[0]
        need(emulator, emulator if emulator.endswith("arm") else "qemu-system-misc")

    def path(self, name: str) -> Path:
        folder = self.folder or builds() / "firmware" / self.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def flags(self) -> list[str]:
        """For compiling and linking."""
        flags = self.cpu_flags.split()
        if self.qemu:
            regions = zip(["flash", "flash_size", "ram", "ram_size"], self.memory)
            flags += PICOLIBC + [f"-Wl,--defsym=__{key}={value}" for key, value in regions]
        return flags + [
            "-O2",
            "-ffunction-sections",
            "-fdata-sections",
            "-Wl,--gc-sections,--fatal-warnings,-z,noexecstack",
        ]

    def link(self, name: str, arguments: Sequence[str | Path], has_library: bool = True) -> Path:
        """Compiles and links a program."""
        program = self.path(name)
        needs = [f"-I{ROOT / 'include'}", library(self)] if has_library else ["-lm"]
        inputs = [*arguments, *self.start_up(), *needs]
        run(self.tool("gcc"), *self.flags(), *WARNINGS, *inputs, "-o", program)
        return program

    def start_up(self) -> list[str | Path]:
        """What a program needs that its C library lacks."""
        return []

    def clang(self) -> list[str]:
        """The command that compiles for it, with the headers that GCC uses."""
        need("clang", "clang")
        if not self.triple:
            return ["clang"]
        target = self.triple.replace("riscv64", "riscv32")
        headers = f"-isystem/usr/lib/picolibc/{self.triple}/include"
        return ["clang", f"--target={target}", *self.cpu_flags.split(), "-fshort-enums", headers]

    def execute(self, program: Path, *emulator_options: str | Path) -> str:
        if not self.qemu:
            return run(program, timeout=300)
        options = "-nographic -semihosting-config enable=on,target=native -kernel"
        return run(*self.qemu.split(), *options.split(), program, *emulator_options, timeout=300)

    def symbols(self, path: Path, *options: str) -> set[str]:
        lines = run(self.tool("nm"), "--defined-only", "--demangle", *options, path).splitlines()
        return {line.split(maxsplit=2)[2] for line in lines if len(line.split()) > 2}

    def sizes(self, program: Path) -> tuple[int, int]:
        """Bytes of flash, and of static RAM."""
        text, data, bss = map(int, run(self.tool("size"), program).splitlines()[1].split()[:3])
        return text + data, data + bss

    def size_alone(self, entry: str, *inputs: str | Path) -> int:
        """Of `entry` and all that it uses, but for the firmware's memcpy, memmove and memset."""
        program = self.path(f"alone_{entry}")
        given = [f"-Wl,--defsym={name}={entry}" for name in ("memcpy", "memmove", "memset")]
        options = ["-nostdlib", f"-Wl,--gc-sections,--entry={entry}", *given]
        run(self.tool("gcc"), *self.cpu_flags.split(), *options, *inputs, "-lgcc", "-o", program)
        return self.sizes(program)[0]


def library(board: Board) -> Path:
    return archive(board.core or "host")


def prepare(boards: Sequence[Board]) -> None:
    for board in boards:
        board.check_tools()
    in_parallel(library, boards)


HOST = Board("host")
M0 = Board(
    "cortex-m0",
    "cortex-m0",
    "arm-none-eabi",
    "-mcpu=cortex-m0 -mthumb",
    ("0", "256K", "0x20000000", "16K"),
    "qemu-system-arm -M microbit",
)
# At this -icount, instructions.h can count instructions exactly.
M4F = Board(
    "cortex-m4f",
    "cortex-m4f",
    "arm-none-eabi",
    "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    ("0", "4M", "0x20000000", "4M"),
    "qemu-system-arm -M mps2-an386 -icount shift=7",
)
M55 = Board(
    "cortex-m55",
    "cortex-m55",
    "arm-none-eabi",
    "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
    ("0", "512K", "0x20000000", "512K"),
    "qemu-system-arm -M mps3-an547",
)
RV32 = Board(
    "rv32imac",
    "rv32imac",
    "riscv64-unknown-elf",
    "-march=rv32imac -mabi=ilp32",
    ("0x80000000", "2M", "0x80200000", "2M"),
    "qemu-system-riscv32 -M virt -bios none",
)
SOFTFP = replace(
    M4F,
    name="cortex-m4f-softfp",
    core="cortex-m4f-softfp",
    cpu_flags=M4F.cpu_flags.replace("=hard", "=softfp"),
)
# The micro:bit has too little RAM for most models, so this runs its instructions on another board.
ROOMY_M0 = replace(M0, memory=M4F.memory, qemu="qemu-system-arm -M mps2-an385")
BOARDS = [M0, M4F, M55, RV32]
