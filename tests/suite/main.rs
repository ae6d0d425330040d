//! The tests of the Rust API, in one binary. Generated cases run in `tests/guard`.

#[path = "../cases/mod.rs"]
mod cases;
mod dense_known;
mod dispatch;
mod errors;
mod fixture;
mod gradient;
mod graph_acceptance;
mod graph_known;
mod int8_known;
mod layers_known;
mod limits;
mod long_sums;
mod network_gradients;
mod network_known;
mod random_known;
mod rank_known;
mod samplers_known;
mod splitting;
mod views_known;
