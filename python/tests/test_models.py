"""Every model against PyTorch, from no edges up to its limits, in each form of the output.

The integer forms must have the bits of their program on every core. By default a slice of the
models goes through each form. KERNLET_ALL=1 takes all of them.
"""

import os
from functools import cache
from string import digits

import pytest
import torch

from firmware import crates
from firmware.tools import IS_ALL, WITH_ARCHIVES, need, run
from firmware.xtensa import XTENSA
from kernlet.emulation.boards import HOST, M0, M4F, M55, RV32, prepare
from kernlet.emulation.runs import Build
from kernlet.graph.ops import Refusal
from kernlet.verify import evaluation
from models import MODELS, examples_for, make
from random_models import random_model, random_windows
from support import SANITIZERS, assert_matches, fixed_job, job

FIRST_SEED = int(os.environ.get("KERNLET_SEED", 0))
SEEDS = [
    str(FIRST_SEED + at) for at in range(int(os.environ.get("KERNLET_MODELS", 4 + 28 * IS_ALL)))
]
SEEDS += [f"w{seed}" for seed in SEEDS]
FIXED = (
    "gcn gcn_weighted sage_max gat_edges cheb edge_conv tracker equivariant gru scatters".split()
)
EVERY = [*MODELS, *(f"fixed-{name}" for name in FIXED), *SEEDS]
EVERY += ["int16-" + name for name in [*MODELS, "fixed-gru", *SEEDS]]
EVERY += ["int8-" + name for name in ("wide", "gin", "fixed-stock", "dgcnn", "skeleton")]
SLICE = (
    """gat_edges dgcnn integers arithmetic wide fixed-gru swapped_state int16-gcn int16-gat
    int16-norms int16-dgcnn int16-wide int8-wide skeleton int16-skeleton looped sorts""".split()
    + SEEDS[::4]
)
IN_EACH_FORM = EVERY if IS_ALL else SLICE
GROUP, M0_RAM = 8, 11_000
BUILDS = [
    *(Build(board) for board in WITH_ARCHIVES),
    *(Build(board, is_portable=True) for board in (M0, RV32, XTENSA)),
    Build(M4F, is_portable=True, options=("-Os",), uses_clang=True),
]


def share(turn):
    """Forms that differ little take the slice in turns."""
    return EVERY if IS_ALL else SLICE[turn % 4 :: 4]


@cache
def built(label):
    """A label is a model's name, a seed, or w and a seed for windows, after any of int16-, int8-
    and fixed-."""
    *kinds, name = label.split("-")
    makers = {"": random_model, "w": random_windows}
    model = make(name) if name in MODELS else makers[name.rstrip(digits)](int(name.lstrip("w")))
    numbers = next((kind for kind in kinds if kind != "fixed"), None)
    title = f"net_{label.replace('-', '_')}"
    if "fixed" in kinds:
        return model, fixed_job(model, title, numbers)
    options = {numbers: examples_for(model)} if numbers else {}
    # A random column can nearly cancel, and be refused. Here it is its bits that count.
    floor = {"min_db": 12} if numbers and name not in MODELS else {}
    return model, job(model, title, **options, **floor)


def check(label, results):
    model, each = built(label)
    for at, (case, actual) in enumerate(zip(each.cases, results, strict=True)):
        if not label.startswith(("int16-", "int8-")):
            with torch.no_grad():
                assert_matches(actual, model(**case), f"{label}, case {at}")
            continue
        try:
            wanted = evaluation(each.net._program, case).results()
        except Refusal:
            # A hub of 150 edges may go past the ranges, but no graph like the examples.
            assert actual is None and at > 0, f"{label}, case {at}"
        else:
            torch.testing.assert_close(actual, wanted, rtol=0, atol=0, msg=f"{label}, case {at}")


def check_all(labels, runner, group=GROUP):
    for first in range(0, len(labels), group):
        these = labels[first : first + group]
        for label, results in zip(these, runner([built(x)[1] for x in these]), strict=True):
            check(label, results)


@pytest.mark.parametrize("label", dict.fromkeys([*share(0), *EVERY[::70]]))
def test_called_from_python(label):
    def results(net, case):
        try:
            found = net(**case)
        except ValueError:
            return None
        return list(found) if isinstance(found, tuple) else [found]

    each = built(label)[1]
    check(label, [results(each.net, case) for case in each.cases])


def test_portable_c_under_sanitizers():
    check_all(EVERY if IS_ALL else share(1) + share(2), Build(HOST, True, SANITIZERS).run)


def test_rust():
    check_all(IN_EACH_FORM, crates.run_in_rust, group=len(EVERY))


@pytest.mark.toolchains
def test_c_with_the_library_under_sanitizers():
    prepare([HOST])
    check_all(share(0), Build(HOST, False, SANITIZERS).run)


@pytest.mark.toolchains
@pytest.mark.parametrize(
    "build", BUILDS, ids=lambda build: build.path("c").parent.name + "-portable" * build.is_portable
)
def test_on_a_board(build):
    build.board.check_tools()
    has_assembly = build.board in (M4F, M55) and not build.is_portable
    labels = IN_EACH_FORM if has_assembly else share(BUILDS.index(build))
    if build.board == M0:
        fitting = [x for x in IN_EACH_FORM if built(x)[1].ram < M0_RAM]
        assert len(fitting) > 0.7 * len(IN_EACH_FORM)
        labels = fitting if IS_ALL else fitting[build.is_portable :: 3]
    check_all(labels, build.run, group=4 if build.board == M0 else GROUP)


@pytest.mark.toolchains
def test_portable_c_builds_where_int_has_16_bits(tmp_path):
    need("avr-gcc", "gcc-avr avr-libc")
    for label in share(1):
        if built(label)[1].ram < 30_000 > built(label)[1].net.weight_bytes:
            source = built(label)[1].net.write(tmp_path, core="portable")[1]
            warnings = "-std=c99 -Wall -Wextra -Wconversion -pedantic -Werror".split()
            run("avr-gcc", "-mmcu=atmega2560", *warnings, "-S", source, "-o", tmp_path / "net.s")


@pytest.mark.toolchains
def test_rust_links_no_path_to_a_panic():
    symbols = run(M4F.tool("nm"), crates.object_of(M4F, [built(x)[1] for x in share(0)]))
    assert symbols.count("_run\n") == len(share(0)) and "a_panic_is_reachable" not in symbols


@pytest.mark.toolchains
@pytest.mark.parametrize("name", ["gcn", "gat", "norms", "dgcnn"] + ["gru", "lstm"] * IS_ALL)
def test_integers_link_no_float_arithmetic(name):
    _, own = Build(M0).link([built(f"int16-{name}")[1]])
    wanted = run(M0.tool("nm"), "--undefined-only", own).split()
    assert any("kl_private" in x for x in wanted) or name == "norms"
    assert not [x for x in wanted if x.startswith("__aeabi_f") or x.endswith(("2f", "sqrt"))]
