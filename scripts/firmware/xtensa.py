"""An emulated ESP8266 core. Rust has no target for it, so it runs only portable C."""

from pathlib import Path

from kernlet.emulation.boards import Board

from .tools import ROOT, need, run


class Xtensa(Board):
    def check_tools(self) -> None:
        need(self.tool("gcc"), "gcc-xtensa-lx106 picolibc-xtensa-lx106-elf")
        need("qemu-system-xtensa", "qemu-system-misc")

    def flags(self) -> list[str]:
        return [*self.cpu_flags.split(), "-O2", "-ffunction-sections"]

    def start_up(self) -> list[str | Path]:
        layout = "-Wl,-Ttext=0x60001000,--gc-sections,--defsym=vfprintf=__i_vfprintf"
        return ["-nostartfiles", layout, ROOT / "tests/firmware/xtensa.c"]

    def execute(self, program: Path, *emulator_options: str | Path) -> str:
        # With -kernel, QEMU hangs.
        loader = f"loader,file={program},cpu-num=0"
        return run(*self.qemu.split(), "-device", loader, timeout=300)


XTENSA = Xtensa(
    "xtensa-lx106",
    triple="xtensa-lx106-elf",
    cpu_flags="-mtext-section-literals -mlongcalls",
    qemu="qemu-system-xtensa -M sim -cpu lx106 -semihosting -display none",
)
