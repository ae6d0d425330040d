"""int8 models have the same bits everywhere, and stay near their float results."""

import re

import pytest
import torch
from torch import nn
from torch_geometric import nn as gnn

import kernlet
from firmware.boards import BOARDS, HOST, M0, prepare
from firmware.models import Job, run_in_c
from kernlet.back.interpreter import Interpreter
from models import IN, MODELS, SIZES, Model, graph, make, mlp
from random_models import random_model
from support import as_tuple, compiled, run_in_rust

# One of each way through the quantiser. The others only have their results checked.
ON_BOARDS = "gcn_weighted sage sage_max gat_edges gin edge_conv tracker dgcnn stock gru".split()


def all_in_bytes(first, second, third, last, x, edge_index):
    h = first(x).tanh()
    h = torch.cat([h * second(x), (h - third(x, edge_index))[:, 2:]], 1)
    return last(gnn.global_max_pool(h, None))


def quantised(model, name, is_fixed=False):
    edges = graph(["edge_index"], 12, 29, seed=5) if is_fixed else {}
    sizes = [(12, 29)] * 3 if is_fixed else SIZES[:5] + [(30, 90)]
    cases = [graph(model.inputs, *size, seed=seed) | edges for seed, size in enumerate(sizes)]
    return Job(compiled(model, f"{name}_i8", int8=cases, constants=edges), cases)


def decibels(job, model, results):
    with torch.no_grad():
        pairs = [zip(got, as_tuple(model(**case))) for got, case in zip(results, job.cases)]
        actual, wanted = (
            torch.cat([x.flatten().float() for x in side])
            for side in zip(*(pair for each in pairs for pair in each))
        )
    return float(10 * (wanted.square().sum() / (actual - wanted).square().sum()).log10())


@pytest.fixture(scope="module")
def pool():
    models = {name: make(name) for name in ON_BOARDS}
    layers = nn.Linear(IN, 8), nn.Linear(IN, 8), gnn.SAGEConv(IN, 8), nn.Linear(14, 3)
    models["bytes"] = Model(all_in_bytes, *layers)
    pairs = [(model, quantised(model, name)) for name, model in models.items()]
    return pairs + [
        (models[x], quantised(models[x], f"fixed_{x}", True)) for x in ("stock", "bytes")
    ]


def test_every_board_and_rust_give_the_bits_of_the_host(pool):
    prepare([HOST, *BOARDS])
    jobs = [job for _, job in pool]
    on_host = run_in_c(HOST, jobs, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    for (model, job), results in zip(pool, on_host):
        assert decibels(job, model, results) > 20, job.net.name
    torch.testing.assert_close(run_in_rust(jobs), on_host, rtol=0, atol=0)
    for board in BOARDS:
        fitting = [at for at, job in enumerate(jobs) if board != M0 or job.ram < 11_000]
        on_board = run_in_c(board, [jobs[at] for at in fitting])
        torch.testing.assert_close(on_board, [on_host[at] for at in fitting], rtol=0, atol=0)


def test_the_report_names_each_steps_type_and_error(pool):
    lines = str(pool[len(ON_BOARDS)][1].net).splitlines()
    for step in ["lookup_i8", "multiply_i8", "add_i8", "aggregate_i8 mean", "pool_i8 max"]:
        assert any(re.search(rf"{step} .* i8 +\d+ dB", line) for line in lines), step
    assert any("rsqrt" in line and " f32 " in line for line in str(pool[0][1].net).splitlines())


@pytest.mark.parametrize("name", sorted(set(MODELS) - set(ON_BOARDS)) + [0, 1, 3, 6])
def test_all_that_compiles_compiles_to_int8(name):
    model = make(name) if name in MODELS else random_model(name)
    job = quantised(model, "net")
    assert decibels(job, model, [Interpreter(job.code, case).run() for case in job.cases]) > 20


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "no examples"),
        ([{"x": torch.full((2, IN), torch.nan)}], "x is not finite"),
        ([{"x": torch.full((2, IN), 3e38)}, {"x": torch.full((2, IN), -3e38)}], "not finite"),
        ([{"y": torch.zeros(2, IN)}], "lacks x"),
        ([{"x": torch.zeros(2, 1)}], "wrong shape"),
    ],
)
def test_bad_calibration_data(examples, message):
    with pytest.raises(kernlet.CompileError, match=message):
        compiled(Model(lambda f, x: f(x * x), mlp(IN, 4, 2)), int8=iter(examples))
