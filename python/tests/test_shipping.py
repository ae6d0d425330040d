"""What surrounds a compiled model in a product: reports, details, new weights, hooks and builds."""

import copy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch_geometric import nn as gnn

from firmware import crates
from firmware.tools import ROOT, run
from kernlet import CompileError
from kernlet.emulation.boards import HOST, M4F
from kernlet.emulation.runs import Build, Job, footprint
from models import IN, Model, examples_for, graph, make
from support import SANITIZERS, assert_matches, compiled, decibels


def fresh():
    """With the biases of zeros and the BatchNorm of ones that training starts from."""
    torch.manual_seed(0)
    model = Model(
        lambda f, x, edge_index: f(x, edge_index), gnn.GCN(IN, 24, 2, 3, norm="batch_norm")
    )
    model.layers[0].reset_parameters()
    return model


def retrained(model, share=0.05):
    other = copy.deepcopy(model)
    for parameter in other.parameters():
        parameter.data += share * torch.randn_like(parameter)
    return other


@pytest.fixture(scope="module")
def updates():
    """A job with new weights and its retrained model, in floats and in integers."""
    found = []
    for numbers in ("f32", "int16", "int8"):
        model = fresh() if numbers == "f32" else make("wide" if numbers == "int8" else "gcn")
        options = {numbers: iter(examples_for(model)), "min_db": 20} if numbers != "f32" else {}
        net, other = (
            compiled(model, numbers + "_net", updatable=True, **options),
            retrained(model, 0.01),
        )
        found.append((Job(net, [graph(model.inputs, 30, 70)], net.weights(other)), model, other))
    return found


@pytest.mark.parametrize(
    "runner", [Build(HOST, True, SANITIZERS).run, crates.run_in_rust], ids=["c", "rust"]
)
def test_new_weights_give_the_retrained_models_results(updates, runner):
    for (job, old, new), [[actual]] in zip(updates, runner([job for job, *_ in updates])):
        [case] = job.cases
        assert (
            decibels(actual, new(**case)) > {"f32": 90, "int16": 45, "int8": 20}[job.net.name[:-4]]
        )
        assert decibels(job.net(**case), old(**case)) > 20
        assert not torch.equal(actual, job.net(**case))


def test_a_model_that_no_longer_fits_is_refused(updates):
    with pytest.raises(CompileError, match="updatable=True"):
        compiled(make("gcn")).weights(make("gcn"))
    with pytest.raises(CompileError, match="no longer fits.*code would have"):
        updates[0][0].net.weights(make("gcn"))
    with pytest.raises(CompileError, match="no longer fits"):
        updates[1][0].net.weights(retrained(updates[1][1], 100))


@pytest.mark.parametrize("numbers", [0, 1])
def test_details_hooks_and_bad_blobs(updates, numbers, tmp_path):
    job = updates[numbers][0]
    name, source = job.net.name, job.net.write(tmp_path, core="portable")[1]
    (tmp_path / "model.h").write_text(
        f"#define OWN(x) {name}_##x\n#define MACRO(x) {name.upper()}_##x\n"
        f'#define {name.upper()}_AFTER_STEP(step) CHECK(step == steps++)\n#include "{source}"\n'
        f"static const uint32_t good[] = {{{job.weight_words}}};\n"
        f"static const uint32_t foreign[] = {{{updates[1 - numbers][0].weight_words}}};\n"
    )
    inputs = [*SANITIZERS, f"-I{tmp_path}", Path(__file__).with_name("shipping.c")]
    assert HOST.execute(HOST.link(f"shipping{numbers}", inputs, has_library=False)) == "shipped\n"


def test_the_self_test_sees_a_damaged_weight(tmp_path):
    net = compiled(make("gcn"))
    source = net.write(tmp_path, core="portable")[1]
    main = "int main(void) { static uint64_t a[NET_SELF_TEST_BYTES / 8];"
    main += " return net_self_test(a, sizeof a); }"
    text = source.read_text()
    damaged = text.replace("_ATTR = {\n    ", "_ATTR = {\n    1 + ", 1)
    for content, status in [(text, 0), (damaged, 27)]:
        source.write_text(content + main)
        run("cc", source, "-lm", "-o", tmp_path / "test")
        assert subprocess.run(tmp_path / "test").returncode == status


@pytest.mark.toolchains
def test_constants_go_to_their_section_under_lto_and_extras_stay_out(tmp_path):
    net = compiled(make("wide"))
    attribute = '-DNET_CONSTANTS_ATTR=__attribute__((section(".weights")))'
    source = net.write(tmp_path, core="portable")[1]
    options = [
        "-O2",
        "-flto",
        attribute,
        "--specs=picolibc.specs",
        "-nostartfiles",
        "-Wl,--gc-sections,-e,net_run",
    ]
    run(M4F.tool("gcc"), *M4F.cpu_flags.split(), *options, source, "-o", tmp_path / "net")
    [size] = [
        x.split()[1]
        for x in run(M4F.tool("size"), "-A", tmp_path / "net").splitlines()
        if ".weights" in x
    ]
    assert int(size) == net.weight_bytes
    assert not [x for x in M4F.symbols(tmp_path / "net") if "self_test" in x or "detailed" in x]


@pytest.mark.toolchains
def test_the_report_is_what_the_benchmarks_measure():
    net = compiled(model := make("gin"))
    report = net.report(core="cortex-m4f")
    found = footprint(Build(M4F), net, example := graph(model.inputs, 12, 29, seed=5))
    assert_matches(found.outputs, model(**example))
    assert (report.cycles, report.code_bytes, report.stack_bytes) == (
        found.cost.cycles,
        found.code,
        found.stack,
    )
    assert report.constant_bytes == net.weight_bytes and report.error < 1e-5
    assert report.cycles_at_limits > 3 * report.cycles > 3 * report.instructions
    assert sum(cost.cycles for _, cost, _ in report.steps) == pytest.approx(report.cycles, rel=0.1)
    assert "Modelled cycles" in str(report) and net.report(core="cortex-m0").cycles is None


def test_a_missing_tool_is_named_with_its_package(monkeypatch):
    net = compiled(make("gcn"))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RuntimeError, match="arm-none-eabi-gcc is missing.*apt-get install gcc-arm"):
        net.report(core="cortex-m4f")
    with pytest.raises(ValueError, match="QEMU runs cortex-m0"):
        net.report(core="xtensa")


@pytest.mark.toolchains
def test_cmake_compiles_a_model_again_only_when_it_changes(tmp_path):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.19)\nproject(app C)\n"
        f'include("{ROOT}/cmake/Model.cmake")\nadd_executable(app '
        "main.c)\nkernlet_add_model(app model.py:net)\n",
        "main.c": '#include "model.h"\nint main(void) { return MODEL_OUT_WIDTH; }\n',
        "model.py": "import kernlet, torch\nwidth = int(open('width').read())\n"
        "net = kernlet.compile(torch.nn.Linear(2, width), (torch.ones(1, 2),))\n",
        "width": "3",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    build = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", build, f"-DKERNLET_PYTHON={sys.executable}")
    assert "compiling" not in run("cmake", build) + run("cmake", "--build", build)
    (tmp_path / "width").write_text("5")
    assert "compiling" in run("cmake", "--build", build)
    assert subprocess.run(build / "app").returncode == 5
