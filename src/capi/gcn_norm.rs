//! The weights of a graph convolution.

use super::boundary::*;
use crate::ops::gcn_norm::*;
use crate::{Backend, Float};

export! {
    /// weights[e] = 1 / sqrt(out-degree of its source * in-degree of its destination).
    /// `weights`: (num_edges). `scratch`: At least KL_GCN_NORM_SCRATCH_LEN(num_src).
    fn gcn_norm<T: Float>(
        graph: *const RawGraph, weights: Out<T>, scratch: *mut u32, scratch_len: usize
    ) {
        borrow!(graph, weights, scratch = (scratch, scratch_len));
        run_gcn_norm(Backend::detect(), graph, weights, scratch)?;
    }
}
