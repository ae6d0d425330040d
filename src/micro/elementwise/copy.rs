//! Copies, fills and conversions.

use core::slice::{from_raw_parts, from_raw_parts_mut};

use crate::micro::parts::*;
use crate::micro::{Core, ScalarCore};
use crate::spec::Op;
use crate::target::HAS_SIMD;

/// `out = convert(from)`. The element types are arbitrary, so the loops are plain ones that the
/// compiler vectorises.
///
/// # Safety
/// - The first operand of `rows` of `run` stays within a writable view at `out`, and the second within
///   one at `from`.
/// - The two views do not overlap.
#[inline(always)]
pub unsafe fn copy_panel<A: Copy, B: Copy>(
    simd: impl Isa,
    (mut from, mut out): (*const A, *mut B),
    [run, rows]: [&Axis<2>; 2],
    convert: impl Fn(A) -> B,
) {
    // SAFETY: each run lies within both views.
    enter!(simd, unsafe {
        let (Axis { len, strides }, rows) = (*run, *rows);
        for _ in 0..rows.len {
            match strides {
                [1, 0] if HAS_SIMD => from_raw_parts_mut(out, len).fill(convert(*from)),
                [1, 1] if HAS_SIMD => {
                    let pairs =
                        from_raw_parts_mut(out, len).iter_mut().zip(from_raw_parts(from, len));
                    pairs.for_each(|(slot, &value)| *slot = convert(value));
                }
                _ => {
                    copy_run(Line::new(from, strides[1]), Line::new(out, strides[0]), len, &convert)
                }
            }
            (out, from) =
                (out.wrapping_offset(rows.strides[0]), from.wrapping_offset(rows.strides[1]));
        }
    });
}

/// # Safety
/// - Both lines have `len` elements, and those of `out` are writable and none of the others.
#[inline(always)]
pub unsafe fn copy_run<A: Copy, B: Copy>(
    mut from: Line<A>,
    mut out: Line<B>,
    mut len: usize,
    convert: &impl Fn(A) -> B,
) {
    // SAFETY: `len` counts the elements that are left in both lines.
    unsafe {
        while !HAS_SIMD && len >= 4 && out.step == 1 && from.step == 1 {
            let [a, b, c, d] =
                [*from.first, *from.first.add(1), *from.first.add(2), *from.first.add(3)];
            out.first.cast::<[B; 4]>().write([convert(a), convert(b), convert(c), convert(d)]);
            (from.first, out.first, len) = (from.first.add(4), out.first.add(4), len - 4);
        }
        for _ in 0..len {
            *out.first = convert(*from.first);
            (from, out) = (from.skip(1), out.skip(1));
        }
    }
}

/// Copies elements of 32 bits with a core's own loop, or returns false.
///
/// # Safety
/// - The first operand of `rows` of `run` stays within a writable view at `out`, and the second within
///   one at `from`.
/// - The two views do not overlap, and the run is not empty.
#[inline(always)]
pub unsafe fn copy_words<T>((from, out): (*const T, *mut T), [run, rows]: [&Axis<2>; 2]) -> bool {
    let pair_loop = match run.strides {
        _ if size_of::<T>() != 4 || align_of::<T>() != 4 => None,
        [1, 1] => ScalarCore.pair_loop::<f32>(Pairing::Each(Op::Copy)),
        [1, 0] => ScalarCore.pair_loop::<f32>(Pairing::Fill),
        _ => None,
    };
    let Some(pair_loop) = pair_loop else { return false };
    let (from, out) =
        (Line::new(from.cast(), rows.strides[1]), Line::new(out.cast(), rows.strides[0]));
    // SAFETY: each row starts the run. These loops move bits as they are, whatever their type.
    unsafe { over_rows(pair_loop.row, &[from, from, out], rows.len, run.len) };
    true
}
