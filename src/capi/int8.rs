//! The compact tier in 8 bits, whose results have the same bits on every core.

use super::boundary::*;
use crate::Backend;
use crate::ops::int8::*;

/// `kl_layer_i8`.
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
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            quantize(Backend::detect(), span.rows::<E, _>("x", x)?, bytes_mut(out))?;
        }
    }

    /// out = (x - zero_point) scale. `x`, `out`: One shape.
    fn compact_dequantize_i8(x: *const RawBytes, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, f32>(out)?;
            let x = span.bytes::<E>("x", x)?;
            dequantize(Backend::detect(), x, rows_mut(out))?;
        }
    }

    /// out = x scales. `x`, `out`: One shape. `scales`: (len), one for each column or one for all.
    fn compact_dequantize_sums(x: *const RawSums, scales: *const f32, len: usize, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, f32>(out)?;
            let (x, scales) = (span.rows::<E, _>("x", x)?, span.array::<E, _>("scales", scales, len)?);
            dequantize_sums(Backend::detect(), x, scales, rows_mut(out))?;
        }
    }

    /// Writes a layer in the form that kl_compact_linear_i8 takes, which can be stored. It refuses one
    /// whose sums could reach 2^30. `packed`: (words), which is KL_PACKED_LEN(inputs, outputs).
    fn compact_pack_i8(layer: *const RawLayer, packed: *mut i32, words: usize) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i32>(&RawRows::dense(packed, 1, words))?;
            let [raw] = span.array::<E, _>("layer", layer, 1)? else { return Err(Status::Null.into()) };
            let layer = &Layer {
                inputs: raw.inputs,
                weights: span.array::<E, _>("weights", raw.weights, raw.inputs.saturating_mul(raw.outputs))?,
                scales: span.array::<E, _>("scales", raw.scales, raw.outputs)?,
                bias: optional(raw.bias).map(|all| span.array::<E, _>("bias", all, raw.outputs)).transpose()?,
                input: Quantization { scale: raw.input_scale, zero_point: raw.input_zero_point },
                output: Quantization { scale: raw.output_scale, zero_point: raw.output_zero_point },
                clamp: [raw.low, raw.high],
            };
            pack(layer, slice_mut(packed, words))?;
        }
    }

    /// A layer with its bias and clamp, rounded as by TFLite Micro. `x`: (rows, inputs).
    /// `packed`: (words), packed for the scales of x and out. `out`: (rows, outputs).
    fn compact_linear_i8(x: *const RawBytes, packed: *const i32, words: usize, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let (x, packed) = (span.bytes::<E>("x", x)?, span.array::<E, _>("packed", packed, words)?);
            linear(Backend::detect(), x, packed, bytes_mut(out))?;
        }
    }

    /// A layer's whole sums. `x`, `packed`, `out`: As in kl_compact_linear_i8.
    fn compact_linear_sums_i8(x: *const RawBytes, packed: *const i32, words: usize, out: *const RawSumsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i32>(out)?;
            let (x, packed) = (span.bytes::<E>("x", x)?, span.array::<E, _>("packed", packed, words)?);
            linear_sums(Backend::detect(), x, packed, rows_mut(out))?;
        }
    }

    /// out[v] = reduce(x[src[k]] weights[k]) over k from indptr[v] to indptr[v + 1], or 0 without any.
    /// A mean divides after summing, by the sum of any weights. A sum that could overflow is refused.
    /// `indptr`: (nodes + 1), which may be a range of a graph's. `src`: (num_edges). `x`: (rows, width).
    /// `weights`: (num_edges, heads), or NULL. `out`: (nodes, width).
    fn compact_aggregate_i8(reduce: kl_reduce, indptr: *const u32, num_edges: usize, src: *const u32, x: *const RawBytes,
        weights: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let indptr = span.array::<E, _>("indptr", indptr, (*out).rows.rows.saturating_add(1))?;
            let (src, x) = (span.array::<E, _>("src", src, num_edges)?, span.bytes::<E>("x", x)?);
            let weights = optional(weights).map(|raw| span.bytes::<E>("weights", raw)).transpose()?;
            aggregate(Backend::detect(), reduce.decode("reduce")?, indptr, src, x, weights, bytes_mut(out))?;
        }
    }

    /// The whole sums. `indptr`, `src`, `x`, `weights`, `out`: As in kl_compact_aggregate_i8.
    fn compact_aggregate_sums_i8(indptr: *const u32, num_edges: usize, src: *const u32, x: *const RawBytes, weights: *const RawBytes,
        out: *const RawSumsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i32>(out)?;
            let indptr = span.array::<E, _>("indptr", indptr, (*out).rows.saturating_add(1))?;
            let (src, x) = (span.array::<E, _>("src", src, num_edges)?, span.bytes::<E>("x", x)?);
            let weights = optional(weights).map(|raw| span.bytes::<E>("weights", raw)).transpose()?;
            aggregate_sums(Backend::detect(), indptr, src, x, weights, rows_mut(out))?;
        }
    }

    /// Reduces all rows to one. `x`: (rows, width). `out`: (1, width).
    fn compact_pool_i8(reduce: kl_reduce, x: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let x = span.bytes::<E>("x", x)?;
            pool(Backend::detect(), reduce.decode("reduce")?, x, bytes_mut(out))?;
        }
    }

    /// out = exp(x - max) over the edges into each node. A mean with these weights is attention.
    /// `indptr`: (num_nodes + 1). `x`: (edges, heads). `out`: Likewise, of scale 1/255 and zero point -128.
    fn compact_edge_softmax_i8(num_nodes: usize, indptr: *const u32, x: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let x = span.bytes::<E>("x", x)?;
            edge_softmax(span.array::<E, _>("indptr", indptr, num_nodes.saturating_add(1))?, x, bytes_mut(out))?;
        }
    }

    /// out = lhs + factor rhs. `lhs`, `out`: One shape. `rhs`: That shape, or one row or column.
    fn compact_add_i8(lhs: *const RawBytes, factor: f32, rhs: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let (lhs, rhs) = (span.bytes::<E>("lhs", lhs)?, span.bytes::<E>("rhs", rhs)?);
            add(Backend::detect(), lhs, factor, rhs, bytes_mut(out))?;
        }
    }

    /// out = lhs rhs. `lhs`, `rhs`, `out`: As in kl_compact_add_i8.
    fn compact_multiply_i8(lhs: *const RawBytes, rhs: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let (lhs, rhs) = (span.bytes::<E>("lhs", lhs)?, span.bytes::<E>("rhs", rhs)?);
            multiply(Backend::detect(), lhs, rhs, bytes_mut(out))?;
        }
    }

    /// out = table[x + 128], which is any activation. `table`: (256). `x`, `out`: One shape.
    fn compact_lookup_i8(table: *const i8, x: *const RawBytes, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let table = span.array::<E, _>("table", table, 256)?.first_chunk().ok_or(Status::Null)?;
            lookup(table, span.bytes::<E>("x", x)?, bytes_mut(out))?;
        }
    }

    /// out[k] = x[index[k]], in the scale of out. `x`: (rows, width). `index`: (count), or NULL to copy.
    /// `out`: (count, width).
    fn compact_gather_i8(x: *const RawBytes, index: *const u32, out: *const RawBytesMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let span = WrittenBytes::written::<E, i8>(out.cast())?;
            let index = optional(index).map(|all| span.array::<E, _>("index", all, (*out).rows.rows));
            gather(span.bytes::<E>("x", x)?, index.transpose()?, bytes_mut(out))?;
        }
    }
}
