"""Compiles the models of the tests, and compares results with PyTorch's."""

import torch

import kernlet
from firmware.models import Job, results_in
from firmware.tools import BUILDS, ROOT, run
from models import MAX_EDGES, MAX_NODES, SIZES, graph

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


def compiled(model, name="net", **options):
    limits = {"max_nodes": MAX_NODES, "max_edges": MAX_EDGES}
    return kernlet.compile(
        model, graph(model.inputs, 12, 29, seed=5), name=name, **limits | options
    )


def job(model, name):
    return Job(compiled(model, name), [graph(model.inputs, *size) for size in SIZES])


def fixed_job(model, name):
    """With its graph in flash."""
    edges = graph(["edge_index"], 12, 29, seed=5)
    cases = [graph(model.inputs, 12, 29, seed=seed) | edges for seed in (1, 2)]
    return Job(compiled(model, name, constants=edges, max_nodes=None, max_edges=None), cases)


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def assert_matches(actual, expected, label=""):
    """Within 1e-4 of the largest output."""
    for got, wanted in zip(as_tuple(actual), as_tuple(expected), strict=True):
        largest = (
            float(wanted.detach().float().nan_to_num(0, 0, 0).abs().max()) if wanted.numel() else 0
        )
        torch.testing.assert_close(
            got,
            wanted,
            rtol=0,
            atol=1e-4 * largest,
            equal_nan=True,
            msg=lambda text: f"{label}: {text}",
        )


def run_in_rust(jobs):
    """The modules must also pass clippy as `no_std` code without `unsafe`."""
    crate = BUILDS / "models"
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
    run("cargo", "clippy", *manifest, "--lib", "--target", "thumbv7em-none-eabihf")
    return results_in(run("cargo", "run", *manifest), jobs)
