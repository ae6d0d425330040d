"""Builds the Rust modules of compiled models: for the host, and as firmware that cannot panic."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from kernlet.emulation.boards import CORES, Board
from kernlet.emulation.runs import Job, Results, results_in

from .tools import BUILDS, ROOT, run

MANIFEST = f"""\
[package]
name = "models"
edition = "2024"
[workspace]
[dependencies]
kernlet = {{ path = '{ROOT}' }}
[profile.release]
codegen-units = 1
lto = true
panic = "abort"
"""
HOST_HELPERS = """\
trait Word: Copy { fn of(bits: u32) -> Self; fn bits(self) -> u32; }
impl Word for u32 { fn of(bits: u32) -> u32 { bits } fn bits(self) -> u32 { self } }
impl Word for i32 { fn of(bits: u32) -> i32 { bits as i32 } fn bits(self) -> u32 { self as u32 } }
impl Word for f32 { fn of(bits: u32) -> f32 { f32::from_bits(bits) }
                    fn bits(self) -> u32 { self.to_bits() } }
fn of<T: Word>(bits: &[u32]) -> Vec<T> { bits.iter().map(|&bits| T::of(bits)).collect() }
fn status(result: Result<(), kernlet::Error>) { println!("status {}", u8::from(result.is_err())) }
#[allow(dead_code)]
fn show_bytes(bytes: &[u8]) {
    show(&bytes.as_chunks().0.iter().map(|&x| u32::from_le_bytes(x)).chain([7]).collect::<Vec<_>>())
}
fn show<T: Word>(all: &[T]) {
    let (last, own) = all.split_last().unwrap();
    assert_eq!(last.bits(), 7);
    println!("out {}", own.iter().map(|x| format!("{:08x}", x.bits())).collect::<String>())
}
"""
PANIC = """\
#![no_std]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" { safe fn a_panic_is_reachable() -> !; }
    a_panic_is_reachable()
}
"""


def write(home: Path, jobs: Sequence[Job], files: dict[str, str]) -> Path:
    for job in jobs:
        job.net.write(home / "src", language="rust")
    for path, text in files.items():
        (home / path).write_text(text)
    return home


def tested_library() -> Path:
    """The build that the Rust tests use, which is optimised and has its debug assertions."""
    command = "cargo build --quiet --features capi --example propagate --message-format json"
    lines = run(*command.split(), "--manifest-path", ROOT / "Cargo.toml").splitlines()
    made = (Path(name) for line in lines for name in json.loads(line).get("filenames", []))
    return next(path for path in made if path.match("libkernlet-*.rlib"))


def run_in_rust(jobs: Sequence[Job]) -> list[Results]:
    """The modules share one arena, and must pass clippy as `no_std` code without `unsafe`."""
    modules = "".join(f"pub mod {job.net.name};\n" for job in jobs)
    arena = f"kernlet::Arena<{max(job.net.arena_bytes for job in jobs)}>"
    bodies = ("\n".join(job.in_rust()) for job in jobs)
    calls = "".join(f"(|arena: &mut {arena}| {{\n{body}\n}})(&mut arena);\n" for body in bodies)
    main = f"fn main() {{\nlet mut arena = Box::default();\n{calls}}}\n"
    files = {
        "src/lib.rs": f"#![no_std]\n#![forbid(unsafe_code)]\n#![deny(warnings)]\n{modules}",
        "src/main.rs": HOST_HELPERS + main.replace("Box::default()", f"Box::<{arena}>::default()"),
    }
    with tempfile.TemporaryDirectory() as folder:
        home, library = write(Path(folder), jobs, files), tested_library()
        options = ["--edition=2024", f"--extern=kernlet={library}", f"-L{library.parent}"]
        options += [f"--out-dir={home}", f"--extern=models={home / 'libmodels.rlib'}"]
        run(
            "clippy-driver",
            *options,
            "--crate-type=lib",
            "--crate-name=models",
            home / "src/lib.rs",
        )
        run("rustc", *options, home / "src/main.rs")
        return results_in(run(home / "main"), jobs)


def behind_c(job: Job) -> str:
    """The module under its C interface, which leaves the optimiser nothing to assume."""
    name, code = job.net.name, job.net._code
    fields = [f"num_{rows.name}: usize" for rows in code.given]
    slices: dict[str, list[str]] = {"Inputs": [], "Outputs": [], "Targets": []}
    for buffer in code.in_io:
        assert buffer.array
        rows, member = buffer.array.rows, job.members[buffer.array]
        count = f"io.num_{rows.name}" if rows in code.given else rows.most
        fields.append(f"{member}: *mut {buffer.kind.rust}")
        length = f"core::hint::black_box({count} * {buffer.array.width})"
        whole = f"core::slice::from_raw_parts_mut(io.{member}, {length})"
        owner = (
            "Targets" if buffer in code.targets else "Outputs" if buffer.is_written else "Inputs"
        )
        slices[owner].append(f"{member}: {whole}")
    slices["Inputs"] += ["weights: None"] * (code.plan_hash is not None)
    fields += [f"learned: *mut {name}::Learned"] * bool(code.layout)
    inputs, outputs, targets = (f"{name}::{key} {{ {', '.join(x)} }}" for key, x in slices.items())
    start = (
        f'#[allow(improper_ctypes_definitions)] #[unsafe(no_mangle)] unsafe extern "C" fn {name}'
    )
    io, arena = f"io: &{name}_io", f"arena: &mut {name}::Arena"
    learned = "&*io.learned, " * bool(code.layout)
    running = f"""mod {name};
#[repr(C)] struct {name}_io {{ {", ".join(fields)} }}
{start}_run({io}, {arena}) -> u32 {{ unsafe {{
    {name}::run(&{inputs}, {outputs}, {learned}arena).is_err().into()
}} }}
"""
    learning = f"""{start}_learn({io}, rate: f32, bytes: &mut [u8], {arena}) -> bool {{ unsafe {{
    let learned = &mut *io.learned;
    let is_ok = learned.load(bytes).and({name}::learn(&{inputs}, &{targets}, learned, rate, arena));
    bytes.first_chunk_mut().map(|bytes| learned.store(bytes)).is_some() && is_ok.is_ok()
}} }}
"""
    return running + learning * bool(code.layout)


def object_of(board: Board, jobs: Sequence[Job]) -> Path:
    """It names `a_panic_is_reachable` if one is, and then does not link."""
    files = {"Cargo.toml": MANIFEST, "Cargo.lock": (ROOT / "Cargo.lock").read_text()}
    home = write(
        BUILDS / "models" / board.name,
        jobs,
        files | {"src/lib.rs": PANIC + "".join(map(behind_c, jobs))},
    )
    options = ["--quiet", f"--manifest-path={home}/Cargo.toml", f"--target-dir={BUILDS}/link"]
    made, features = board.path("rust_models.o"), CORES[board.core][6].strip("-").split(",")
    options += [f"--features=kernlet/{feature}" for feature in features if feature]
    options += ["--release", "--lib", f"--target={board.rust_target}", "--crate-type=staticlib"]
    made.unlink(missing_ok=True)
    run("cargo", "rustc", *options, "--", f"--emit=obj={made}")
    return made
