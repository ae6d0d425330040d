"""Every model, at other sizes than its example's: on the host and the boards, and from Rust."""

import os

import pytest
import torch

from firmware.boards import BOARDS, HOST, M0, prepare
from firmware.models import results_in, run_in_c
from firmware.tools import BUILDS, ROOT, run
from models import MODELS, make
from random_models import random_model
from support import assert_matches, fixed_job, job

FIXED = (
    "gcn gcn_weighted sage_max gat_edges cheb edge_conv tracker equivariant gru scatters".split()
)
FIRST_SEED, SEEDS = (
    int(os.environ.get(f"KERNLET_{key}", usual)) for key, usual in [("SEED", 0), ("MODELS", 8)]
)
GROUP = 10
M0_RAM = 11_000
RUST_MAIN = """\
trait Word: Copy { fn of(bits: u32) -> Self; fn bits(self) -> u32; }
impl Word for u32 { fn of(bits: u32) -> u32 { bits } fn bits(self) -> u32 { self } }
impl Word for f32 { fn of(bits: u32) -> f32 { f32::from_bits(bits) }
                    fn bits(self) -> u32 { self.to_bits() } }
fn of<T: Word>(bits: &[u32]) -> Vec<T> { bits.iter().map(|&bits| T::of(bits)).collect() }
fn show<T: Word>(all: &[T]) {
    println!("out{}", all.iter().map(|x| format!("{:08x}", x.bits())).collect::<String>())
}
"""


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
    crate, jobs = BUILDS / "models", [each for _, each in pool]
    for each in jobs:
        each.net.write(crate / "src", language="rust")
    (crate / "Cargo.toml").write_text(
        '[package]\nname = "models"\nedition = "2024"\n[workspace]\n[profile.dev]\ndebug = false\n'
        f"[dependencies]\nkernlet = {{ path = '{ROOT}' }}\n"
    )
    (crate / "Cargo.lock").write_bytes((ROOT / "Cargo.lock").read_bytes())
    modules = "".join(f"pub mod {each.net.name};\n" for each in jobs)
    (crate / "src/lib.rs").write_text(
        f"#![no_std]\n#![forbid(unsafe_code)]\n#![deny(warnings)]\n{modules}"
    )
    calls = "".join("(|| {\n" + "\n".join(each.in_rust()) + "\n})();\n" for each in jobs)
    (crate / "src/main.rs").write_text(f"{RUST_MAIN}fn main() {{\n{calls}}}\n")
    manifest = ["--quiet", "--manifest-path", crate / "Cargo.toml"]
    check(pool, results_in(run("cargo", "run", *manifest), jobs))
    run("cargo", "clippy", *manifest, "--lib", "--target", "thumbv7em-none-eabihf")
