//! Attention in one pass.

use super::boundary::{In, Out, RawGraph};
use crate::ops::attention::run_attention;
use crate::spec::attention::Scoring;
use crate::{Backend, Float};

export! {
    /// out[v, h] sums values[u, h] over the edges from u into v, weighted by the softmax of
    /// leaky_relu(src[u, h] + dst[v, h], slope), as in GAT. A node without in-edges gets 0.
    /// `src`: (num_src, heads). `dst`: (num_dst, heads). `slope`: Finite and at least 0.
    /// `values`: (num_src, heads, width). `out`: (num_dst, heads, width).
    fn additive_attention<T: Float>(
        graph: *const RawGraph, src: In<T>, dst: In<T>, slope: T, values: In<T>, out: Out<T>
    ) {
        borrow!(graph, src, dst, values, out);
        let scoring = Scoring { is_dot: false, operands: [src, dst], factor: slope };
        run_attention(Backend::detect(), graph, &scoring, values, out)?;
    }

    /// The same with the scores scale * dot(keys[u, h], queries[v, h]), as in a graph Transformer.
    /// `keys`: (num_src, heads, depth). `queries`: (num_dst, heads, depth). `scale`: Finite and at least 0.
    /// `values`: (num_src, heads, width). `out`: (num_dst, heads, width).
    fn dot_attention<T: Float>(
        graph: *const RawGraph, keys: In<T>, queries: In<T>, scale: T, values: In<T>, out: Out<T>
    ) {
        borrow!(graph, keys, queries, values, out);
        let scoring = Scoring { is_dot: true, operands: [keys, queries], factor: scale };
        run_attention(Backend::detect(), graph, &scoring, values, out)?;
    }
}
