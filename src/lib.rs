#![doc = include_str!("../README.md")]
#![no_std]

mod backend;
#[cfg(feature = "capi")]
#[allow(unsafe_code)]
mod capi;
mod element;
mod error;
mod graph;
#[allow(unsafe_code)]
mod kernel;
mod ops;
mod options;
pub mod reference;
mod rng;
mod view;

pub use backend::Backend;
pub use error::Error;
pub use graph::{Edge, Graph, NO_EDGE};
pub use ops::gemv::{gemv, mv, mv_backward, mv_shape};
pub use ops::gsddmm::{EdgeOp, On, gsddmm};
pub use ops::gspmm::{Extremum, Message, Reduce, gspmm, gspmm_with_arg};
pub use ops::meshgrid::{
    Indexing, Stack, meshgrid, meshgrid_backward, meshgrid_shape, meshgrid_stacked,
    meshgrid_stacked_shape, meshgrid_views,
};
pub use ops::random::{bernoulli, integers, normal, permutation, shuffle, uniform};
pub use ops::ranges::{arange, arange_len, linspace};
pub use ops::rank::{
    argsort, rank, rank_fast_scratch_len, rank_scratch_len, spearman, spearman_matrix,
    spearman_matrix_scratch_len, spearman_scratch_len,
};
pub use ops::{Float, Integer, Number};
pub use options::{Direction, NanRank, RankMethod, RankOptions};
pub use rng::Rng;
pub use view::{MAX_AXES, Shape, View, ViewMut};
