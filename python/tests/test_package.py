"""The package, installed from a wheel and from the git URL, works outside the checkout."""

import runpy
import shutil
import subprocess
import sys

import pytest

from firmware.tools import IS_ALL, ROOT, run
from kernlet.emulation.boards import M4F
from models import make
from support import compiled

USE = """
import kernlet, torch
x = torch.ones(3, 2)
net = kernlet.compile(torch.nn.Linear(2, 1), dict(input=x), max_nodes=4)
print(kernlet.__file__, *net.write("."))
net(input=x)
"""


@pytest.mark.parametrize("source", ["wheel", *["git"] * IS_ALL])
def test_compiles_with_no_tools_and_says_what_running_lacks(source, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    package = f"git+file://{ROOT}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", site, package)
    bare = {"PYTHONPATH": str(site), "PATH": "", "HOME": str(tmp_path), "USER": "-"}
    done = subprocess.run(
        [sys.executable, "-c", USE], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    assert done.stdout.split() == [str(site / "kernlet/__init__.py"), "model.h", "model.c"], (
        done.stderr
    )
    assert "cc is missing" in done.stderr
    run("cargo", "verify-project", "--manifest-path", site / "kernlet/library/Cargo.toml")


@pytest.mark.toolchains
def test_a_folder_for_a_core_needs_nothing_else(tmp_path):
    net = compiled(make("gin"))
    names = [path.name for path in net.write(tmp_path, core=M4F.core)]
    assert names == ["net.h", "net.c", "kernlet.h", "libkernlet.a"]
    assert (
        M4F.size_alone("net_run", "-ffreestanding", tmp_path / "net.c", tmp_path / "libkernlet.a")
        > net.weight_bytes
    )


def test_the_python_of_each_releases_docs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["compile.py", str(tmp_path)])
    for program in (ROOT / "tests/released").glob("*/compile.py"):
        runpy.run_path(str(program))
    assert {"gin.c", "gin.rs", "gin_i8.h"} <= {path.name for path in tmp_path.iterdir()}


@pytest.mark.toolchains
def test_the_c_of_the_last_releases_docs_takes_todays_models(tmp_path):
    released = ROOT / "tests/released/93b6405"
    run(sys.executable, released / "compile.py", tmp_path)
    shutil.copy(released / "compiled.c", tmp_path)
    printed = M4F.execute(M4F.link("released_docs", [*tmp_path.glob("*.c")])).split()
    recorded = (released / "compiled.out").read_text().split()
    assert [*map(float, printed)] == pytest.approx([*map(float, recorded)], abs=0.02)
