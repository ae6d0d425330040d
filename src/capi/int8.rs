//! The compact tier in 8 bits, whose results have the same bits on every core.

use super::boundary::{
    RawBytes, RawBytesMut, RawMatrix, RawRows, RawRowsMut, RawSums, RawSumsMut, Status, count_rows,
    kl_reduce, optional, peek_one,
};
use crate::Backend;
use crate::ops::int8::{
    Layer, Quantization, add, aggregate, aggregate_sums, dequantize, dequantize_sums, edge_softmax,
    gather, linear, linear_sums, lookup, multiply, pack, pool, quantize,
};

/// `kl_layer_i8`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawLayer {
    pub inputs: usize,
    pub outputs: usize,
    pub weights: *const i8,
    pub scales: *const f32,
    pub bias: *const i32,
    pub input_scale: f32,
    pub input_zero_point: i32,
    pub output_scale: f32,
    pub output_zero_point: i32,
    pub low: i8,
    pub high: i8,
}

export! {
    /// out = x / scale + zero_point, with halves rounded to even. NaN gives the zero point.
    /// `x`, `out`: One shape.
    fn compact_quantize_i8(x: *const RawRows, out: *const RawBytesMut) {
        borrow!(out, x = x.cast::<RawMatrix<f32, false>>());
        quantize(Backend::detect(), x, out)?;
    }

    /// out = (x - zero_point) scale. `x`, `out`: One shape.
    fn compact_dequantize_i8(x: *const RawBytes, out: *const RawRowsMut) {
        borrow!(out = out.cast::<RawMatrix<f32, true>>(), x);
        dequantize(Backend::detect(), x, out)?;
    }

    /// out = x scales. `x`, `out`: One shape. `scales`: (len), one for each column or one for all.
    fn compact_dequantize_sums(x: *const RawSums, scales: *const f32, len: usize, out: *const RawRowsMut) {
        borrow!(out = out.cast::<RawMatrix<f32, true>>(), x, scales = (scales, len));
        dequantize_sums(Backend::detect(), x, scales, out)?;
    }

    /// Writes a layer in the form that kl_compact_linear_i8 takes, which can be stored. It refuses one
    /// whose sums could reach 2^30. `packed`: (words), which is KL_PACKED_LEN(inputs, outputs).
    fn compact_pack_i8(layer: *const RawLayer, packed: *mut i32, words: usize) {
        // SAFETY: nothing is borrowed yet, and this copies it.
        let raw = *unsafe { peek_one(layer) }.map_err(|null| E::from(null).renamed("", "layer"))?;
        let (weights, scales) = ((raw.weights, raw.inputs.saturating_mul(raw.outputs)), (raw.scales, raw.outputs));
        let (_whole, bias) = ((layer, 1), optional(raw.bias).map(|all| (all, raw.outputs)));
        borrow!(out = (packed, words), _whole["layer"], weights, scales, bias);
        let input = Quantization { scale: raw.input_scale, zero_point: raw.input_zero_point };
        let output = Quantization { scale: raw.output_scale, zero_point: raw.output_zero_point };
        pack(&Layer { inputs: raw.inputs, weights, scales, bias, input, output, clamp: [raw.low, raw.high] }, out)?;
    }

    /// A layer with its bias and clamp, rounded as by TFLite Micro. `x`: (rows, inputs).
    /// `packed`: (words), packed for the scales of x and out. `out`: (rows, outputs).
    fn compact_linear_i8(x: *const RawBytes, packed: *const i32, words: usize, out: *const RawBytesMut) {
        borrow!(out, x, packed = (packed, words));
        linear(Backend::detect(), x, packed, out)?;
    }

    /// A layer's whole sums. `x`, `packed`, `out`: As in kl_compact_linear_i8.
    fn compact_linear_sums_i8(x: *const RawBytes, packed: *const i32, words: usize, out: *const RawSumsMut) {
        borrow!(out, x, packed = (packed, words));
        linear_sums(Backend::detect(), x, packed, out)?;
    }

    /// out[v] = reduce(x[src[k]] weights[k]) over k from indptr[v] to indptr[v + 1], or 0 without any.
    /// A mean divides after summing, by the sum of any weights. A sum that could overflow is refused.
    /// `indptr`: (nodes + 1), which may be a range of a graph's. `src`: (num_edges). `x`: (rows, width).
    /// `weights`: (num_edges, heads), or NULL. `out`: (nodes, width).
    fn compact_aggregate_i8(reduce: kl_reduce, indptr: *const u32, num_edges: usize, src: *const u32, x: *const RawBytes,
        weights: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        let indptr = (indptr, unsafe { count_rows::<E>(out) }?.saturating_add(1));
        borrow!(out, indptr, src = (src, num_edges), x, weights = optional(weights));
        aggregate(Backend::detect(), reduce.decode("reduce")?, indptr, src, x, weights, out)?;
    }

    /// The whole sums. `indptr`, `src`, `x`, `weights`, `out`: As in kl_compact_aggregate_i8.
    fn compact_aggregate_sums_i8(indptr: *const u32, num_edges: usize, src: *const u32, x: *const RawBytes, weights: *const RawBytes,
        out: *const RawSumsMut) {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        let indptr = (indptr, unsafe { count_rows::<E>(out) }?.saturating_add(1));
        borrow!(out, indptr, src = (src, num_edges), x, weights = optional(weights));
        aggregate_sums(Backend::detect(), indptr, src, x, weights, out)?;
    }

    /// Reduces all rows to one. `x`: (rows, width). `out`: (1, width).
    fn compact_pool_i8(reduce: kl_reduce, x: *const RawBytes, out: *const RawBytesMut) {
        borrow!(out, x);
        pool(Backend::detect(), reduce.decode("reduce")?, x, out)?;
    }

    /// out = exp(x - max) over the edges into each node. A mean with these weights is attention.
    /// `indptr`: (num_nodes + 1). `x`: (edges, heads). `out`: Likewise, of scale 1/255 and zero point -128.
    fn compact_edge_softmax_i8(num_nodes: usize, indptr: *const u32, x: *const RawBytes, out: *const RawBytesMut) {
        borrow!(out, x, indptr = (indptr, num_nodes.saturating_add(1)));
        edge_softmax(indptr, x, out)?;
    }

    /// out = lhs + factor rhs. `lhs`, `out`: One shape. `rhs`: That shape, or one row or column.
    fn compact_add_i8(lhs: *const RawBytes, factor: f32, rhs: *const RawBytes, out: *const RawBytesMut) {
        borrow!(out, lhs, rhs);
        add(Backend::detect(), lhs, factor, rhs, out)?;
    }

    /// out = lhs rhs. `lhs`, `rhs`, `out`: As in kl_compact_add_i8.
    fn compact_multiply_i8(lhs: *const RawBytes, rhs: *const RawBytes, out: *const RawBytesMut) {
        borrow!(out, lhs, rhs);
        multiply(Backend::detect(), lhs, rhs, out)?;
    }

    /// out = table[x + 128], which is any activation. `table`: (256). `x`, `out`: One shape.
    fn compact_lookup_i8(table: *const i8, x: *const RawBytes, out: *const RawBytesMut) {
        borrow!(out, table = (table, 256), x);
        lookup(table.first_chunk().ok_or(Status::Null)?, x, out)?;
    }

    /// out[k] = x[index[k]], in the scale of out. `x`: (rows, width). `index`: (count), or NULL to copy.
    /// `out`: (count, width).
    fn compact_gather_i8(x: *const RawBytes, index: *const u32, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and nothing is borrowed yet.
        let count = unsafe { count_rows::<E>(out) }?;
        borrow!(out, index = optional(index).map(|all| (all, count)), x);
        gather(x, index, out)?;
    }
}
