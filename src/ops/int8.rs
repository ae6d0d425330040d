//! The compact tier in 8 bits. Results have the same bits on every core and backend.
//!
//! Each matrix comes with its [`Quantization`], and results are rounded and saturated. Every call refuses
//! a scale or a zero point that is not valid, and an output's scale under 1/4096 of its inputs'.

use crate::error::check_count;
use crate::run::int8::{self as run, Output};
pub use crate::spec::int8::{Layer, packed_len};
pub use crate::view::{Quantization, Quantized};
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, Reduce};

type Bytes<'a> = Quantized<Rows<'a, i8>>;
type BytesMut<'a> = Quantized<RowsMut<'a, i8>>;

/// `out = x · (1 / scale) + zero_point`, with halves rounded to even. NaN gives the zero point.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let mut y = [0; 3];
/// let out = RowsMut::new(&mut y, 1, 3)?.quantized(0.5, -10);
/// int8::quantize(Default::default(), Rows::new(&[0.0, 1.2, 900.0], 1, 3)?, out)?;
/// assert_eq!(y, [-10, -8, 127]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn quantize(backend: Backend, x: Rows<f32>, out: BytesMut) -> Result<(), Error> {
    run::quantize(backend, x, out)
}

/// `out = (x − zero_point) · scale`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let mut y = [0.0; 3];
/// int8::dequantize(Default::default(), x, RowsMut::new(&mut y, 3, 1)?)?;
/// assert_eq!(y, [5.0, 10.0, 30.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn dequantize(backend: Backend, x: Bytes, out: RowsMut<f32>) -> Result<(), Error> {
    run::dequantize(backend, x, out)
}

/// `out = x · scales`, with a scale for each column, or one for all.
///
/// # Errors
/// If the shapes differ, or `scales` has another length.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let mut y = [0.0; 2];
/// int8::dequantize_sums(Default::default(), Rows::new(&[300, 8], 1, 2)?, &[0.5, 2.0], RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [150.0, 16.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn dequantize_sums(
    backend: Backend,
    x: Rows<i32>,
    scales: &[f32],
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::dequantize_sums(backend, x, scales, out)
}

/// Writes a layer in the form that [`linear`] takes, which has [`packed_len`] words and can be stored.
///
/// # Errors
/// If a length does not fit, a scale is out of range, or some input could take a sum to 2³⁰.
pub fn pack(layer: &Layer, packed: &mut [i32]) -> Result<(), Error> {
    layer.pack(packed)
}

/// A layer with its bias and clamp. It rounds as TFLite Micro does, in the versions that
/// docs/int8.md names.
///
/// # Errors
/// If `out` does not have the rows of `x`, or the layer was packed for other widths or scales.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// use int8::{Layer, Quantization};
///
/// let (input, output) = (Quantization { scale: 1.0, zero_point: 0 }, Quantization { scale: 4.0, zero_point: 0 });
/// let (weights, scales, clamp) = (&[5, -6, 10][..], &[1.0; 3][..], [-128, 127]);
/// let mut packed = [0; int8::packed_len(1, 3)];
/// int8::pack(&Layer { inputs: 1, weights, scales, bias: None, input, output, clamp }, &mut packed)?;
/// let (x, mut y) = (Rows::new(&[1], 1, 1)?.quantized(1.0, 0), [0; 3]);
/// int8::linear(Default::default(), x, &packed, RowsMut::new(&mut y, 1, 3)?.quantized(4.0, 0))?;
/// assert_eq!(y, [2, -2, 3]);
///
/// let mut sums = [0; 3];
/// int8::linear_sums(Default::default(), x, &packed, RowsMut::new(&mut sums, 1, 3)?)?;
/// assert_eq!(sums, [5, -6, 10]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn linear(backend: Backend, x: Bytes, packed: &[i32], out: BytesMut) -> Result<(), Error> {
    run::linear(backend, x, packed, Output::Bytes(out))
}

/// The whole sums of [`linear`], in steps of the input's scale times that of each output's weights.
///
/// # Errors
/// As for `linear`.
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn linear_sums(
    backend: Backend,
    x: Bytes,
    packed: &[i32],
    out: RowsMut<i32>,
) -> Result<(), Error> {
    run::linear(backend, x, packed, Output::Sums(out))
}

/// `out[v]` reduces `x[src[k]] · weights[k]` over `k` from `indptr[v]` to `indptr[v + 1]`, or is 0 without any.
///
/// Any range of a graph's `indptr` serves for those nodes. `weights` has a row for each of `src`, and a column
/// for each head. A mean divides after summing, by the sum of any weights unless that is 0.
///
/// # Errors
/// If a shape, an offset or an index does not fit, a min or max has weights, or a node has so many edges
/// that its sum could overflow: over 8,421,504, or with weights 33,025.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// use kernlet::Reduce;
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let mut y = [0; 2];
/// let out = RowsMut::new(&mut y, 2, 1)?.quantized(1.0, 0);
/// int8::aggregate(Default::default(), Reduce::Mean, &[0, 2, 3], &[0, 2, 1], x, None, out)?;
/// assert_eq!(y, [18, 10]);
///
/// let mut sums = [0; 2];
/// int8::aggregate_sums(Default::default(), &[0, 2, 3], &[0, 2, 1], x, None, RowsMut::new(&mut sums, 2, 1)?)?;
/// assert_eq!(sums, [70, 20]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn aggregate(
    backend: Backend,
    reduce: Reduce,
    indptr: &[u32],
    src: &[u32],
    x: Bytes,
    weights: Option<Bytes>,
    out: BytesMut,
) -> Result<(), Error> {
    run::aggregate(backend, reduce, (indptr, Some(src)), x, weights, Output::Bytes(out))
}

/// The whole sums of [`aggregate`], in steps of the scale of `x` times that of any weights.
///
/// # Errors
/// As for `aggregate`.
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn aggregate_sums(
    backend: Backend,
    indptr: &[u32],
    src: &[u32],
    x: Bytes,
    weights: Option<Bytes>,
    out: RowsMut<i32>,
) -> Result<(), Error> {
    run::aggregate(backend, Reduce::Sum, (indptr, Some(src)), x, weights, Output::Sums(out))
}

/// Reduces all rows of `x` to the one of `out`.
///
/// # Errors
/// If `out` is not one row of the width of `x`, or a sum could overflow.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let mut y = [0];
/// int8::pool(Default::default(), kernlet::Reduce::Max, x, RowsMut::new(&mut y, 1, 1)?.quantized(1.0, 0))?;
/// assert_eq!(y, [30]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn pool(backend: Backend, reduce: Reduce, x: Bytes, out: BytesMut) -> Result<(), Error> {
    check_count("x", x.0.shape()[0])?;
    run::aggregate(
        backend,
        reduce,
        (&[0, x.0.shape()[0] as u32], None),
        x,
        None,
        Output::Bytes(out),
    )
}

/// `out = exp(x − max)`, in each column over the edges into each node, within 0.6 of a step.
///
/// A mean with these weights is attention. It divides by their sum afterwards, because shares of 8 bits
/// would be too coarse for a node with many edges.
///
/// # Errors
/// If an offset is not a row, the shapes differ, or `out` is not of scale 1/255 and zero point −128.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let (scores, mut y) = (Rows::new(&[1, 2], 2, 1)?.quantized(2f32.ln(), 0), [0; 2]);
/// int8::edge_softmax(&[0, 2], scores, RowsMut::new(&mut y, 2, 1)?.quantized(1.0 / 255.0, -128))?;
/// assert_eq!(y, [0, 127]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn edge_softmax(indptr: &[u32], x: Bytes, out: BytesMut) -> Result<(), Error> {
    run::edge_softmax(indptr, x, out)
}

/// `out = lhs + factor · rhs`. One row or column of `rhs` repeats.
///
/// # Errors
/// If `lhs` does not have the shape of `out`, or `rhs` does not fit it.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let (rhs, mut y) = (Rows::new(&[3], 1, 1)?.quantized(2.0, 0), [0; 3]);
/// int8::add(Default::default(), x, -1.0, rhs, RowsMut::new(&mut y, 3, 1)?.quantized(1.0, 0))?;
/// assert_eq!(y, [-1, 4, 24]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn add(
    backend: Backend,
    lhs: Bytes,
    factor: f32,
    rhs: Bytes,
    out: BytesMut,
) -> Result<(), Error> {
    run::add(backend, lhs, factor, rhs, out)
}

/// `out = lhs · rhs`.
///
/// # Errors
/// As for [`add`].
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let mut y = [0; 3];
/// int8::multiply(Default::default(), x, x, RowsMut::new(&mut y, 3, 1)?.quantized(1.0, 0))?;
/// assert_eq!(y, [25, 100, 127]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn multiply(backend: Backend, lhs: Bytes, rhs: Bytes, out: BytesMut) -> Result<(), Error> {
    run::multiply(backend, lhs, rhs, out)
}

/// `out = table[x + 128]`, which is any activation. To make the table, dequantise all 256 values, apply the
/// function, and quantise them.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let (doubles, mut y) = (core::array::from_fn(|at| (at as i8 ^ -128).saturating_mul(2)), [0; 3]);
/// int8::lookup(&doubles, x, RowsMut::new(&mut y, 3, 1)?.quantized(0.5, 0))?;
/// assert_eq!(y, [20, 40, 120]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn lookup(table: &[i8; 256], x: Bytes, out: BytesMut) -> Result<(), Error> {
    run::lookup(table, x, out)
}

/// `out[k] = x[index[k]]`, or without `index` a copy, in the scale of `out`.
///
/// # Errors
/// If an index is not a row of `x`, or `out` does not have a row of that width for each.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, int8};
///
/// let x = Rows::new(&[10, 20, 60], 3, 1)?.quantized(0.5, 0);
/// let mut y = [0; 2];
/// int8::gather(x, Some(&[2, 0]), RowsMut::new(&mut y, 2, 1)?.quantized(1.0, 1))?;
/// assert_eq!(y, [31, 6]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn gather(x: Bytes, index: Option<&[u32]>, out: BytesMut) -> Result<(), Error> {
    run::gather(x, index, out)
}
