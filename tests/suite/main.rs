//! The tests of the Rust API, in one binary so that the shared cases compile once.

#[path = "../cases/mod.rs"]
mod cases;
mod dispatch;
mod errors;
mod fixture;
mod graph_acceptance;
mod graph_known;
mod properties;
