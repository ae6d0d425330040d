"""Builds and runs a user's CMake project, outside the checkout."""

import shutil
from pathlib import Path

from kernlet.emulation.boards import Board

from .suite import check_sensor_mesh
from .tools import ROOT, run


def copy_project(work: Path) -> None:
    shutil.copytree(ROOT / "tests/c/project", work / "project")
    shutil.copy(ROOT / "examples/c/sensor_mesh.c", work / "project/main.c")


def cmake_options(board: Board) -> list[str]:
    """What a toolchain file would set."""
    if not board.qemu:
        return []
    return [
        "-DCMAKE_SYSTEM_NAME=Generic",
        f"-DCMAKE_C_COMPILER={board.tool('gcc')}",
        f"-DCMAKE_C_FLAGS={' '.join(board.flags())}",
    ]


def check_project(work: Path, board: Board, route: str, kernlet: Path, *options: str) -> None:
    build = work / f"{route}-{board.name}"
    run(
        "cmake",
        "-S",
        work / "project",
        "-B",
        build,
        f"-DROUTE={route}",
        f"-DKERNLET={kernlet}",
        *cmake_options(board),
        *options,
    )
    run("cmake", "--build", build)
    check_sensor_mesh(board, build / "app")
    print(f"CMake, {route}: {board.name}")
