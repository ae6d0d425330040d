//! `cargo bench --bench kernels [-- WORD...]`: every backend beside the reference, for the rows
//! whose name holds each word.

mod attention;
#[path = "../common/mod.rs"]
mod common;
mod compact;
mod dense;
mod graph;
mod int8;
mod layers;
mod network;
mod random;
mod rank;

fn main() {
    graph::run();
    attention::run();
    dense::run();
    network::run();
    compact::run();
    layers::run();
    int8::run();
    rank::run();
    random::run();
}
