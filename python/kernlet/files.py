"""Writes a model's files: all or none, and never over the user's own."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

# The start of each file that kernlet writes has one of these: a model's, `kernlet.h`, the archive.
SIGNATURES = (b"ritten by kernlet.compile", b"scripts/make-header writes kernlet.h")


def is_ours(content: bytes) -> bool:
    is_archive = content.startswith(b"!<arch>\n") and b"kernlet.o/" in content
    first_line, start = content.partition(b"\n")[0], content[:4096]
    return is_archive or SIGNATURES[0] in first_line or SIGNATURES[1] in start or not content


def write_all(folder: str | os.PathLike[str], contents: Mapping[str, bytes]) -> list[Path]:
    """A file that has its content already keeps its time, so that nothing is built again."""
    home = Path(folder).expanduser()
    changes: dict[Path, bytes] = {}
    for name, content in contents.items():
        path = (home / name).resolve()
        old = path.read_bytes() if path.is_file() else None
        if path.exists() and (old is None or not is_ours(old)):
            raise FileExistsError(
                f"kernlet did not write {home / name}, and so does not replace it. Move it, or "
                "choose another name or folder. Nothing has been written"
            )
        if old != content:
            changes[path] = content
    home.mkdir(parents=True, exist_ok=True)
    if changes:
        with tempfile.TemporaryDirectory(dir=home) as drafts:
            replace_all(Path(drafts), changes)
    return [home / name for name in contents]


def replace_all(drafts: Path, changes: Mapping[Path, bytes]) -> None:
    for at, content in enumerate(changes.values()):
        (drafts / f"new{at}").write_bytes(content)
    moves: list[tuple[Path, Path]] = []
    try:
        for at, path in enumerate(changes):
            for old, new in [(path, drafts / f"old{at}"), (drafts / f"new{at}", path)]:
                if old.exists():
                    old.replace(new)
                    moves.append((old, new))
    except BaseException:
        for old, new in reversed(moves):
            new.replace(old)
        raise
