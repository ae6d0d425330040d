"""Runs outside tools, and says how to get one that is missing."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class ToolError(RuntimeError):
    """A tool is missing, or has failed."""


def fail(message: str) -> NoReturn:
    raise ToolError(message)


def need(command: str, packages: str) -> None:
    if not shutil.which(command):
        fail(f"{command} is missing; get it with: apt-get install {packages}")


def run(*command: str | Path, timeout: float | None = None) -> str:
    """What the command prints, on either stream. If it fails, so does the script."""
    text = " ".join(map(str, command))
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        fail(f"{text} did not end within {timeout} s")
    if done.returncode != 0:
        fail(f"{text} failed:\n" + "\n".join(done.stdout.splitlines()[-30:]))
    return done.stdout


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
