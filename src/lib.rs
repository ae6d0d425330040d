#![doc = include_str!("../README.md")]
#![no_std]

#[cfg(doctest)]
#[doc = include_str!("../docs/random.md")]
mod docs {}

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
pub use ops::activation::{
    activate, activate_backward, activate_backward_in_place, activate_in_place,
};
pub use ops::elementwise::{
    Arithmetic, axpy, binary, binary_in_place, broadcast_shape, convert, copy, fill,
};
pub use ops::gcn_norm::{gcn_norm, gcn_norm_scratch_len};
pub use ops::gemv::{gemv, mv, mv_backward, mv_shape};
pub use ops::graph_backward::{Grad, Reduced, gsddmm_backward, gspmm_backward};
pub use ops::gsddmm::{EdgeOp, On, gsddmm};
pub use ops::gspmm::{Extremum, Message, Reduce, gspmm, gspmm_with_arg};
pub use ops::matmul::{linear, linear_shape, matmul, matmul_shape};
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
pub use ops::reduce::{argmax, reduce_axis, reduce_axis_shape};
pub use ops::rows::{gather, gather_shape, scatter_add};
pub use ops::segments::{
    segment_reduce, segment_reduce_backward, segment_reduce_shape, segment_reduce_with_arg,
};
pub use ops::softmax::{
    edge_softmax, edge_softmax_backward, edge_softmax_backward_in_place, edge_softmax_in_place,
    softmax, softmax_backward, softmax_backward_in_place, softmax_in_place,
};
pub use ops::training::{
    adam_step, cross_entropy, cross_entropy_in_place, dropout, dropout_in_place,
};
pub use ops::{Float, Integer, Number};
pub use options::{Activation, Adam, Direction, NO_LABEL, NanRank, RankMethod, RankOptions};
pub use rng::Rng;
pub use view::{MAX_AXES, Shape, View, ViewMut};
