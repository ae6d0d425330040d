"""What `write` leaves on disk, and what builds from it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import torch
from torch import nn

import kernlet
from firmware.tools import ROOT, run
from kernlet import CompileError
from models import IN, Model, make
from support import assert_matches, compiled

STRICT = "-Wall -Wextra -Wconversion -pedantic -Werror -fsyntax-only".split()


@pytest.fixture(scope="module")
def net():
    return compiled(make("sage"), "model", max_nodes=32)


def errors_of(*arguments):
    done = subprocess.run(["cc", *STRICT, *arguments], capture_output=True, text=True)
    return done.stderr if done.returncode else ""


@pytest.mark.parametrize("own", ["model.c", "model.h"])
def test_the_users_file_stays_and_nothing_is_written(net, own, tmp_path):
    (tmp_path / own).write_text("int mine;\n")
    with pytest.raises(FileExistsError, match=own):
        net.write(tmp_path)
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [(own, "int mine;\n")]


def test_an_unchanged_file_keeps_its_time(net, tmp_path):
    header, source = net.write(tmp_path)
    for path in (header, source):
        os.utime(path, (0, 0))
    retrained = make("sage")
    retrained.layers[0].lin_l.weight.data += 1
    compiled(retrained, "model", max_nodes=32).write(tmp_path)
    assert header.stat().st_mtime == 0 < source.stat().st_mtime


def test_a_failure_halfway_changes_nothing(net, tmp_path, monkeypatch):
    before = {path: path.read_text() for path in net.write(tmp_path)}
    replace = Path.replace

    def failing(path, target):
        if path.name == "new1":
            raise OSError("the disk is full")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(OSError, match="full"):
        compiled(make("gcn"), "model").write(tmp_path)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_the_home_folder(net, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert net.write("~/fw")[0] == tmp_path / "fw/model.h"


def test_files_of_the_last_release_are_replaced(net, tmp_path):
    for name in ("gin.c", "gin.h"):
        (tmp_path / name).write_bytes((ROOT / "tests/released/93b6405" / name).read_bytes())
    assert kernlet.__version__ in compiled(make("gcn"), "gin").write(tmp_path)[1].read_text()


def test_a_stale_header_does_not_build(net, tmp_path):
    source = net.write(tmp_path, core="portable")[1]
    assert not errors_of(source)
    other = compiled(make("sage"), "model", max_nodes=20).write(tmp_path / "old", core="portable")
    other[0].replace(tmp_path / "model.h")
    assert "was not written with this model.c" in errors_of(source)


def test_another_releases_library_does_not_build(net, tmp_path):
    source, header = net.write(tmp_path)[1], (ROOT / "include/kernlet.h").read_text()
    assert not errors_of(source, f"-I{ROOT / 'include'}")
    (tmp_path / "kernlet.h").write_text(re.sub(r"(KL_VERSION_MINOR) \d+", r"\1 1", header))
    assert "goes with kernlet" in errors_of(source)


def test_the_versions_agree():
    for name in ("Cargo.toml", "pyproject.toml"):
        assert f'\nversion = "{kernlet.__version__}"' in (ROOT / name).read_text()


def test_portable_headers_go_beside_others(net, tmp_path):
    headers = [x.write(tmp_path, core="portable")[0] for x in (net, compiled(make("gcn")))]
    for order in (1, -1):
        lines = (f'#include "{x}"\n' for x in [ROOT / "include/kernlet.h", *headers][::order])
        (tmp_path / "main.c").write_text("".join(lines))
        assert not errors_of("-std=c99", tmp_path / "main.c")


def test_an_unknown_core_is_pointed_to_portable_c(net, tmp_path):
    with pytest.raises(ValueError, match='cortex-m4f.*core="portable"'):
        net.write(tmp_path, core="xtensa")


def test_the_header_gives_the_keys_of_a_dict(tmp_path):
    net = compiled(Model(lambda x: {"doubled": 2 * x, "halved": x / 2}))
    assert re.search(r"out0;.*doubled.*\n.*out1;.*halved", net.write(tmp_path)[0].read_text())


@pytest.mark.parametrize("name", ["stdio", "kernlet", "int", "a b", "2nd"])
def test_names_that_would_break_the_c_are_refused(name):
    with pytest.raises(CompileError, match="name"):
        compiled(Model(lambda x: x + 1), name)


def test_names_stay_text(tmp_path):
    class Awkward(nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = nn.ModuleDict({"*/ ??/\\\n#error é": nn.Linear(IN, 2)})

        def forward(self, x, src, out, float, X, SIZE_MAX, arena):
            return next(iter(self.layers.values()))(x + src + out + float + X + SIZE_MAX + arena)

    names = ["x", "src", "out", "float", "X", "SIZE_MAX", "arena"]
    example = dict(zip(names, torch.randn(7, 3, IN)))
    net = kernlet.compile(model := Awkward(), example, max_nodes=3)
    assert_matches(net(**example), model(**example))
    header = net.write(tmp_path)[0]
    assert all(f"*{name};" in header.read_text() for name in ["src_", "out_", "float_", "X_"])
    run("c++", *STRICT, f"-I{ROOT / 'include'}", "-xc++", header)
