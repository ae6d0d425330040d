"""Every model, at other sizes than its example's: on the host and the boards, and from Rust."""

import os

import pytest
import torch

from firmware.boards import BOARDS, HOST, M0, prepare
from firmware.models import run_in_c
from models import MODELS, make
from random_models import random_model
from support import assert_matches, fixed_job, job, run_in_rust

FIXED = (
    "gcn gcn_weighted sage_max gat_edges cheb edge_conv tracker equivariant gru scatters".split()
)
FIRST_SEED, SEEDS = (
    int(os.environ.get(f"KERNLET_{key}", usual)) for key, usual in [("SEED", 0), ("MODELS", 8)]
)
GROUP = 10
M0_RAM = 11_000


@pytest.fixture(scope="module")
def pool():
    models = [(make(name), f"net_{name}", job) for name in MODELS]
    models += [(make(name), f"fixed_{name}", fixed_job) for name in FIXED]
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        models.append((random_model(seed), f"random_{seed}", fixed_job if seed % 4 == 3 else job))
    return [(model, build(model, name)) for model, name, build in models]


def check(pairs, all_results):
    for (model, each), results in zip(pairs, all_results, strict=True):
        for at, (case, actual) in enumerate(zip(each.cases, results, strict=True)):
            with torch.no_grad():
                assert_matches(actual, model(**case), f"{each.net.name}, case {at}")


@pytest.mark.parametrize("board", [HOST, *BOARDS], ids=lambda board: board.name)
def test_from_c(pool, board):
    prepare([board])
    options = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"] * (board == HOST)
    pairs = [pair for pair in pool if board != M0 or pair[1].ram < M0_RAM]
    assert len(pairs) > 0.7 * len(pool)
    for first in range(0, len(pairs), GROUP):
        group = pairs[first : first + GROUP]
        check(group, run_in_c(board, [each for _, each in group], *options))


def test_from_rust(pool):
    check(pool, run_in_rust([each for _, each in pool]))
