//! Firmware that links only if no function of the Rust API can reach a panic.
//!
//! It takes each function's address, so the optimiser knows nothing about the arguments. It has a
//! panic handler of its own and no allocator, so it also shows that the crate brings neither.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::Deref;

use kernlet::compact::int8::{Layer, Quantization, Quantized};
use kernlet::compact::{Rows, RowsMut};
use kernlet::private_1::Stray;
use kernlet::*;
use rand_core::{SeedableRng, TryRng};

/// An address does not reach the methods of an iterator that a function returns.
fn iterators(graph: &Graph, node: usize) {
    let edges = graph.edges().chain(graph.in_edges(node).into_iter().flatten());
    black_box((edges.map(black_box).last(), Backend::available().last()));
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    // `tests/checks/no-panic` writes this list.
    black_box(include!("functions.rs"));
    black_box(iterators as *const ());
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
