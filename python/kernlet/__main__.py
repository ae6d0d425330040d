"""The command line: `kernlet write model.py:net firmware/`, and `kernlet report model.py:net`."""

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

from .errors import CompileError
from .network import Network
from .version import __version__


def loaded(place: str, read: set[Path]) -> Network:
    """Runs the user's file, and notes in `read` what else that reads."""
    file, colon, name = place.rpartition(":")
    if not colon or not name.isidentifier() or not Path(file).is_file():
        raise ValueError(f"{place} must be a Python file, a colon, and a name in that file")

    def note(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(details[0], str) and str(details[1]).startswith("r"):
            read.add(Path(details[0]).absolute())

    sys.addaudithook(note)
    sys.path.insert(0, str(Path(file).resolve().parent))
    sys.argv = [file]
    found = runpy.run_path(file).get(name)
    net = (
        found()
        if callable(found) and not isinstance(found, Network) and not hasattr(found, "forward")
        else found
    )
    if not isinstance(net, Network):
        raise ValueError(
            f"{name} in {file} must be what kernlet.compile returns, or a function that returns it"
        )
    files = [getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]]
    read.update(Path(x) for x in files if isinstance(x, str))
    return net


def own_files(read: set[Path]) -> list[Path]:
    """The user's, and the one that changes with kernlet's release."""
    installed = [
        *map(Path, [sys.prefix, sys.base_prefix, "/proc", "/sys", "/etc", "/dev"]),
        Path(__file__).parent,
    ]
    own = (
        x.resolve()
        for x in read
        if x.suffix != ".pyc" and "site-packages" not in x.parts and x.is_file()
    )
    return sorted(
        {x for x in own if not any(map(x.is_relative_to, installed))}
        | {Path(__file__).with_name("version.py")}
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="kernlet", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    write = commands.add_parser("write", help="write a model's C or Rust")
    report = commands.add_parser("report", help="measure a model in QEMU")
    for command, core in [(write, None), (report, "cortex-m4f")]:
        command.add_argument("model", metavar="FILE:NAME", help="where the compiled model is")
        command.add_argument("--core", default=core)
    write.add_argument("folder")
    write.add_argument("--language", choices=["c", "rust"], default="c")
    write.add_argument(
        "--inputs", type=Path, metavar="LIST", help="list there the files that the model came from"
    )
    given, read = parser.parse_args(), set[Path]()
    try:
        net = loaded(given.model, read)
        if given.command == "report":
            return print(net.report(core=given.core))
        inputs = own_files(read)
        print(*net.write(given.folder, given.language, core=given.core), sep="\n")
        if given.inputs:
            given.inputs.write_text("".join(f"{x.as_posix()}\n" for x in inputs), "utf-8")
    except (CompileError, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
