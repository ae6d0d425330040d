//! The drivers of the int8 calls. Like the rest of the compact tier, they check shapes themselves.

use crate::error::{check_domain, check_len};
use crate::graph::check_indices;
use crate::micro::dispatch;
use crate::micro::int8::{self, ByteAggregation, Results};
use crate::micro::parts::{Indices, Line, enter};
use crate::spec::compact::{check_broadcasts, check_shape, group_width};
use crate::spec::int8::{Packed, Ratio, check, check_edges, check_terms, is_scale};
use crate::view::{Quantized, Rows, RowsMut};
use crate::{Backend, Error, Reduce};

pub type Bytes<'a> = Quantized<Rows<'a, i8>>;
pub type BytesMut<'a> = Quantized<RowsMut<'a, i8>>;

/// Rounded results, or whole sums.
pub enum Output<'a> {
    Bytes(BytesMut<'a>),
    Sums(RowsMut<'a, i32>),
}

impl Output<'_> {
    #[inline(always)]
    fn place(&self) -> ([usize; 2], Results) {
        match self {
            Self::Bytes(out) => (out.0.shape(), Results::Bytes(out.0.as_rows().line())),
            Self::Sums(out) => (out.shape(), Results::Sums(out.as_rows().line())),
        }
    }
}

/// The arithmetic is a plain loop, which the compiler vectorises for the backend.
#[inline(always)]
fn convert<A: Copy, B>(
    backend: Backend,
    x: Rows<A>,
    out: RowsMut<B>,
    function: impl Fn(A) -> B,
) -> Result<(), Error> {
    check_shape("out", x.shape(), out.shape())?;
    dispatch!(backend, |simd| enter!(simd, {
        for (from, to) in x.each().zip(out.each()) {
            to.iter_mut().zip(from).for_each(|(result, &value)| *result = function(value));
        }
    }));
    Ok(())
}

#[inline(always)]
pub fn quantize(
    backend: Backend,
    x: Rows<f32>,
    Quantized(out, form): BytesMut,
) -> Result<(), Error> {
    // Adding this rounds to a whole number, which lands in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let (zero_point, inverse) = (check("out", form)?, 1.0 / form.scale);
    convert(
        backend,
        x,
        out,
        #[inline(always)]
        move |value| {
            // The bits of positive floats are in their order, and those of negative ones below them.
            let bits = (value * inverse + ROUNDER).to_bits() as i32;
            let steps = if value.to_bits() << 1 > 0xff00_0000 {
                0
            } else {
                bits.max(0) - ROUNDER.to_bits() as i32
            };
            (steps + zero_point).clamp(-128, 127) as i8
        },
    )
}

#[inline(always)]
pub fn dequantize(
    backend: Backend,
    Quantized(x, form): Bytes,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    let zero_point = check("x", form)?;
    convert(
        backend,
        x,
        out,
        #[inline(always)]
        move |value| (i32::from(value) - zero_point) as f32 * form.scale,
    )
}

#[inline(always)]
pub fn dequantize_sums(
    backend: Backend,
    x: Rows<i32>,
    scales: &[f32],
    out: RowsMut<f32>,
) -> Result<(), Error> {
    check_domain(scales.iter().all(|&scale| is_scale(scale)), "scales", "positive and normal")?;
    if let [scale] = *scales {
        return convert(
            backend,
            x,
            out,
            #[inline(always)]
            move |sum| sum as f32 * scale,
        );
    }
    check_len("scales", x.shape()[1], scales.len())?;
    check_shape("out", x.shape(), out.shape())?;
    dispatch!(backend, |simd| enter!(simd, {
        for (from, to) in x.each().zip(out.each()) {
            to.iter_mut()
                .zip(from)
                .zip(scales)
                .for_each(|((result, &sum), scale)| *result = sum as f32 * scale);
        }
    }));
    Ok(())
}

#[inline(always)]
pub fn lookup(table: &[i8; 256], x: Bytes, out: BytesMut) -> Result<(), Error> {
    check("x", x.1).and(check("out", out.1))?;
    convert(
        Backend::SCALAR,
        x.0,
        out.0,
        #[inline(always)]
        |value| table[usize::from(value as u8 ^ 128)],
    )
}

#[inline(always)]
pub fn linear(
    backend: Backend,
    Quantized(x, form): Bytes,
    packed: &[i32],
    out: Output,
) -> Result<(), Error> {
    let ([rows, inputs], ([_, outputs], results)) = (x.shape(), out.place());
    check_shape("out", [rows, outputs], out.place().0)?;
    let layer = &Packed::open(packed, [inputs, outputs], form)?;
    if let Output::Bytes(Quantized(_, form)) = out {
        let is_own = form.scale.to_bits() == layer.output.scale.to_bits()
            && form.zero_point == layer.output.zero_point;
        check_domain(is_own, "out", "of the scale and zero point that the layer was packed for")?;
    }
    // SAFETY: the layer has been opened for these widths, and `out` is mutable and has these rows.
    dispatch!(backend, |simd| unsafe {
        int8::linear(simd, layer, x.line(), [rows, outputs], results)
    });
    Ok(())
}

/// As `check_edges`. If no step is large, none has wrapped, and nor can their sum have.
#[inline(always)]
fn most_edges(indptr: &[u32], edges: usize) -> Result<usize, Error> {
    let most = int8::greatest(indptr, true) as usize;
    let is_plain = most < 1 << 12 && indptr.len() < 1 << 19;
    match indptr {
        [first, .., last] if is_plain && first <= last && *last as usize <= edges => Ok(most),
        _ => check_edges(indptr, edges),
    }
}

/// Without `src`, each position is its own row.
#[inline(always)]
pub fn aggregate(
    backend: Backend,
    reduce: Reduce,
    (indptr, src): (&[u32], Option<&[u32]>),
    Quantized(x, form): Bytes,
    weights: Option<Bytes>,
    out: Output,
) -> Result<(), Error> {
    let ([rows, width], (shape, results)) = (x.shape(), out.place());
    let edges = src.map_or(rows, <[u32]>::len);
    let most_edges = most_edges(indptr, edges)?;
    check_terms(most_edges * usize::from(reduce.sums()), weights.is_some())?;
    check_shape("out", [indptr.len() - 1, width], shape)?;
    // Only these nodes' edges, so that a call for each tile of nodes stays linear.
    let ends = indptr.first().zip(indptr.last()).zip(src);
    if let Some(own) =
        ends.and_then(|((&first, &last), src)| src.get(first as usize..last as usize))
        && !(cfg!(feature = "helium") && (int8::greatest(own, false) as usize) < rows)
    {
        check_indices("src", own, rows)?;
    }
    let (mut zero_points, mut ratio, mut each) = ([check("x", form)?, 0, 0], form.scale, width);
    if let Some(Quantized(weights, form)) = weights {
        check_domain(reduce.sums(), "weights", "absent, for a min or a max")?;
        check_shape("weights", [edges, weights.shape()[1]], weights.shape())?;
        (zero_points[1], each) =
            (check("weights", form)?, group_width("weights", width, weights.shape()[1])?);
        // In a mean, their scale cancels.
        ratio = if reduce == Reduce::Sum { ratio * form.scale } else { ratio };
    }
    if let Output::Bytes(Quantized(_, form)) = out {
        (zero_points[2], ratio) = (check("out", form)?, ratio / form.scale);
        Ratio::new(ratio)?;
    }
    let (x, weights) = (x.line(), weights.map_or(Line::NONE, |weights| weights.0.line()));
    let job = &mut ByteAggregation {
        reduce,
        indptr,
        most_edges,
        sources: Indices::of(src),
        x,
        weights,
        zero_points,
        ratio,
        width: each,
        out: results,
    };
    let mut left = if shape[0] == 0 { 0 } else { width };
    while left > 0 {
        // SAFETY: all has been checked, `out` is mutable, and each view now starts at the next head.
        dispatch!(backend, |simd| unsafe { job.run(simd) });
        (job.x, job.weights, left) =
            (job.x.shifted(each as isize), job.weights.shifted(1), left - each);
        job.out = match job.out {
            Results::Bytes(out) => Results::Bytes(out.shifted(each as isize)),
            Results::Sums(out) => Results::Sums(out.shifted(each as isize)),
        };
    }
    Ok(())
}

#[inline(always)]
pub fn edge_softmax(indptr: &[u32], Quantized(x, form): Bytes, out: BytesMut) -> Result<(), Error> {
    check_edges(indptr, x.shape()[0])?;
    check_shape("out", x.shape(), out.0.shape())?;
    check("x", form)?;
    let is_unit = out.1.zero_point == -128 && out.1.scale.to_bits() == (1f32 / 255.0).to_bits();
    check_domain(is_unit, "out", "of scale 1/255 and zero point -128")?;
    // Halvings for each step of a score, in 2^-16.
    let slope = (f32::from_bits(form.scale.to_bits().min(16f32.to_bits()))
        * (65536.0 * core::f32::consts::LOG2_E)
        + 0.5) as u32;
    let width = if x.is_empty() { 0 } else { x.shape()[1] };
    let (x, out) = (x.line(), out.0.as_rows().line());
    for (ends, head) in indptr.windows(2).flat_map(|ends| (0..width).map(move |head| (ends, head)))
    {
        let edges = ends[0] as usize..ends[1] as usize;
        // SAFETY: the edges are rows of both, which have this column, and `out` is mutable.
        unsafe {
            let most = edges.clone().map(|edge| *x.at(edge).add(head)).max().unwrap_or(0);
            for edge in edges {
                let halvings = u32::from(most.abs_diff(*x.at(edge).add(head))) * slope;
                *out.at(edge).add(head) = (power_of_half(halvings) as i32 - 128) as i8;
            }
        }
    }
    Ok(())
}

/// `255 · 2^(−halvings / 65536)`, within 0.51.
#[inline(always)]
fn power_of_half(halvings: u32) -> u32 {
    let fraction = (halvings & 0xffff) >> 1;
    let series = [3_500, 15_699, 45_421, 65_536]
        .iter()
        .fold(454, |sum, term| term - ((sum * fraction) >> 15));
    ((255 * series).checked_shr(15 + (halvings >> 16)).unwrap_or(0) + 1) >> 1
}

/// `out = (function(lhs, rhs) + half) >> shift`, of differences from the zero points. That is under
/// 2³⁰ in size.
#[inline(always)]
fn combine(
    backend: Backend,
    [lhs, rhs]: [Bytes; 2],
    out: BytesMut,
    shift: u32,
    function: impl Fn(i32, i32) -> i32,
) -> Result<(), Error> {
    let (zeros, shape) =
        ([check("lhs", lhs.1)?, check("rhs", rhs.1)?, check("out", out.1)?], out.0.shape());
    check_shape("out", lhs.0.shape(), shape)?;
    check_broadcasts("rhs", shape, rhs.0.shape())?;
    let ([rows, width], mut others) = (rhs.0.shape(), rhs.0.line());
    others.step *= isize::from(rows > 1);
    let result = move |lhs: i8, rhs: i8| {
        let doubled =
            function(i32::from(lhs) - zeros[0], i32::from(rhs) - zeros[1]) >> (shift - 1).min(31);
        (((doubled + 1) >> 1) + zeros[2]).clamp(-128, 127) as i8
    };
    dispatch!(backend, |simd| enter!(simd, {
        for (row, (from, to)) in lhs.0.each().zip(out.0.each()).enumerate() {
            // SAFETY: `rhs` has this row or repeats its one, with one element or as many as `from`.
            match unsafe { core::slice::from_raw_parts(others.at(row), width) } {
                &[other] => {
                    to.iter_mut().zip(from).for_each(|(to, &value)| *to = result(value, other))
                }
                all => to
                    .iter_mut()
                    .zip(from)
                    .zip(all)
                    .for_each(|((to, &value), &other)| *to = result(value, other)),
            }
        }
    }));
    Ok(())
}

#[inline(always)]
pub fn add(
    backend: Backend,
    lhs: Bytes,
    factor: f32,
    rhs: Bytes,
    out: BytesMut,
) -> Result<(), Error> {
    let (left, right) =
        (Ratio::new(lhs.1.scale / out.1.scale)?, Ratio::new(factor * rhs.1.scale / out.1.scale)?);
    let shift = left.shift.min(right.shift);
    let (left, right) = (left.at(shift), right.at(shift));
    combine(
        backend,
        [lhs, rhs],
        out,
        shift,
        #[inline(always)]
        move |lhs, rhs| lhs * left + rhs * right,
    )
}

#[inline(always)]
pub fn multiply(backend: Backend, lhs: Bytes, rhs: Bytes, out: BytesMut) -> Result<(), Error> {
    let Ratio { multiplier, shift } = Ratio::new(lhs.1.scale * rhs.1.scale / out.1.scale)?;
    combine(
        backend,
        [lhs, rhs],
        out,
        shift,
        #[inline(always)]
        move |lhs, rhs| lhs * rhs * multiplier,
    )
}

#[inline(always)]
pub fn gather(x: Bytes, index: Option<&[u32]>, out: BytesMut) -> Result<(), Error> {
    let ([rows, width], zeros) = (x.0.shape(), [check("x", x.1)?, check("out", out.1)?]);
    check_shape("out", [index.map_or(rows, <[u32]>::len), width], out.0.shape())?;
    check_indices("index", index.unwrap_or(&[]), rows)?;
    let (ratio, from, index) =
        (Ratio::new(x.1.scale / out.1.scale)?, x.0.line(), Indices::of(index));
    let is_same = x.1.scale.to_bits() == out.1.scale.to_bits() && zeros[0] == zeros[1];
    for (row, to) in out.0.each().enumerate() {
        // SAFETY: there is an index for each row of `out`, which names a row of `x` of its width.
        let pairs = to
            .iter_mut()
            .zip(unsafe { core::slice::from_raw_parts(from.at(index.at(row)), width) });
        match is_same {
            true => pairs.for_each(|(to, &value)| *to = value),
            false => pairs
                .for_each(|(to, &value)| *to = ratio.apply(i32::from(value) - zeros[0], zeros[1])),
        }
    }
    Ok(())
}
