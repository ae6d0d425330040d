"""The package, installed from a wheel and from the git URL, works outside the checkout."""

import subprocess
import sys

import pytest

from firmware.boards import M4F
from firmware.tools import ROOT, run
from models import make
from support import compiled

USE = """
import kernlet, torch
x = torch.ones(3, 2)
net = kernlet.compile(torch.nn.Linear(2, 1), dict(input=x), max_nodes=4)
print(kernlet.__file__, *net.write("."))
net(input=x)
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_compiles_with_no_tools_and_says_what_running_lacks(source, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    package = f"git+file://{ROOT}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", site, package)
    # With a C compiler, cargo is what is missing.
    compiler, lacking = (sys.executable, "cargo") if source == "wheel" else ("cc", "cc")
    bare = {"PYTHONPATH": str(site), "PATH": "", "CC": compiler, "HOME": str(tmp_path), "USER": "-"}
    done = subprocess.run(
        [sys.executable, "-c", USE], cwd=tmp_path, env=bare, capture_output=True, text=True
    )
    assert done.stdout.split() == [str(site / "kernlet/__init__.py"), "model.h", "model.c"], (
        done.stderr
    )
    assert f"{lacking} is missing" in done.stderr
    run("cargo", "verify-project", "--manifest-path", site / "kernlet/library/Cargo.toml")


def test_a_folder_for_a_core_needs_nothing_else(tmp_path):
    net = compiled(make("gin"))
    names = [path.name for path in net.write(tmp_path, core=M4F.core)]
    assert names == ["net.h", "net.c", "kernlet.h", "libkernlet.a"]
    assert (
        M4F.size_alone("net_run", "-ffreestanding", tmp_path / "net.c", tmp_path / "libkernlet.a")
        > net.weight_bytes
    )
    with pytest.raises(ValueError, match="cortex-m4f"):
        net.write(tmp_path, core="xtensa")
