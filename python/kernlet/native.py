"""Finds kernlet's header, and its archive for a core. Without a prebuilt one, that takes Rust."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the library's sources. In a checkout they are further up.
IS_INSTALLED = (PACKAGE / "library").is_dir()
ROOT = PACKAGE / "library" if IS_INSTALLED else PACKAGE.parents[1]
INCLUDE = ROOT / "include"


def run(what: str, command: list[str | Path], **environment: str) -> str:
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{what} failed:\n{done.stderr}")
    return done.stdout


def statuses() -> str:
    """The part of kernlet.h that portable code shares with it."""
    found = re.search(
        r"#ifndef KL_STATUS_DEFINED\n.*?#endif\n", (INCLUDE / "kernlet.h").read_text(), re.DOTALL
    )
    assert found
    return found[0]


def cores() -> list[str]:
    rows = (ROOT / "cmake/cores.txt").read_text().splitlines()
    return [row.split()[0] for row in rows if not row.startswith("#")]


def builds() -> Path:
    if not IS_INSTALLED:
        return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    sources = sorted(path for path in (ROOT / "src").rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kernlet", digest[:16])


@cache
def archive(core: str) -> Path:
    if (prebuilt := PACKAGE / "lib" / core / "libkernlet.a").exists():
        return prebuilt
    folder = builds()
    built = folder / "c" / core / "libkernlet.a"
    if IS_INSTALLED and built.exists():
        return built
    if not shutil.which("cargo"):
        raise RuntimeError(
            f"kernlet's library for {core} must be built once, and cargo is missing. Get Rust "
            'from https://rustup.rs, or pass core="portable", which needs no library'
        )
    if not built.exists():
        print(
            f"building kernlet's library for {core}, which takes a few minutes once",
            file=sys.stderr,
        )
    command: list[str | Path] = [
        "bash",
        ROOT / "scripts/build-c-library",
        *[core] * (core != "host"),
    ]
    run("building kernlet's library", command, CARGO_TARGET_DIR=str(folder))
    return built
