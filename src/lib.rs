#![doc = include_str!("../README.md")]
#![no_std]
#![warn(clippy::wildcard_imports)]

#[cfg(doctest)]
#[doc = include_str!("../docs/random.md")]
#[doc = include_str!("../docs/graph-networks.md")]
mod docs {}

mod backend;
#[cfg(feature = "capi")]
// The unit tests export none of it, which would have them compile every kernel again.
#[cfg_attr(test, allow(dead_code))]
#[allow(unsafe_code)]
mod capi;
mod element;
mod error;
mod graph;
#[allow(unsafe_code)]
mod hints;
#[cfg(test)]
#[path = "../tests/internal/mod.rs"]
mod internal;
#[allow(unsafe_code)]
mod micro;
mod ops;
mod plan;
pub mod reference;
mod rng;
#[allow(unsafe_code)]
mod run;
mod spec;
mod target;
mod view;

pub use backend::Backend;
pub use element::{Bf16, ConvertsTo, Float, Integer, Number};
pub use error::Error;
pub use graph::{Edge, Graph, NO_EDGE};
pub use ops::activations::*;
pub use ops::attention::*;
pub use ops::compact;
pub use ops::elementwise::*;
pub use ops::gcn_norm::*;
pub use ops::gemv::*;
pub use ops::gradients::*;
pub use ops::gsddmm::*;
pub use ops::gspmm::*;
pub use ops::layer_norm::*;
pub use ops::matmul::*;
pub use ops::meshgrid::*;
#[doc(hidden)]
pub use ops::models as private_1;
pub use ops::models::Arena;
pub use ops::neighbours::*;
pub use ops::random::*;
pub use ops::ranges::*;
pub use ops::rank::*;
pub use ops::reduce::*;
pub use ops::rows::*;
pub use ops::samplers::*;
pub use ops::softmax::*;
pub use ops::top_k::*;
pub use ops::training::*;
pub use rng::Rng;
pub use spec::activations::Activation;
pub use spec::attention::Scores;
pub use spec::elementwise::{Arithmetic, Logic, Unary};
pub use spec::gradients::{Grad, Reduced};
pub use spec::gsddmm::{EdgeOp, On};
pub use spec::gspmm::Message;
pub use spec::meshgrid::{Indexing, Stack, meshgrid_shape, meshgrid_stacked_shape};
pub use spec::rank::{
    Direction, NanRank, RankMethod, RankOptions, rank_scratch_len, spearman_matrix_scratch_len,
    spearman_scratch_len,
};
pub use spec::reduce::{Extremum, Reduce};
pub use spec::training::{Adam, NO_LABEL};
pub use view::{MAX_AXES, Shape, View, ViewMut};
