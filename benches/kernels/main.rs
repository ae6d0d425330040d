//! `cargo bench --bench kernels [-- WORD...]`: every backend beside the reference, for the rows
//! whose name holds each word.

#[path = "../common/mod.rs"]
mod common;
mod graph;

fn main() {
    graph::run();
}
