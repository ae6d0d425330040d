//! Copies, fills and conversions.

use core::mem::MaybeUninit;
use core::slice::{from_raw_parts, from_raw_parts_mut};

use crate::hints::unroll;
use crate::micro::parts::{Axis, Isa, Line, Pairing, enter, over_rows};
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

/// Repeats one row, or one column, of 32-bit elements on a core without lanes, or returns false. A strip of
/// columns goes down all rows, so that a row's values stay in registers.
///
/// # Safety
/// - The first operand of `rows` of `run` stays within a writable view at `out`, and the second within
///   one at `from`.
/// - The two views do not overlap, and the second moves along at most one of the two axes.
#[inline(always)]
pub unsafe fn repeat_words<T>((from, out): (*const T, *mut T), [run, rows]: [&Axis<2>; 2]) -> bool {
    const STRIP: usize = 8;
    debug_assert!(run.strides[1] == 0 || rows.strides[1] == 0);
    if HAS_SIMD
        || size_of::<T>() != 4
        || align_of::<T>() != 4
        || run.strides[0] != 1
        || run.len < STRIP
    {
        return false;
    }
    let (from, out) = (from.cast::<MaybeUninit<u32>>(), out.cast());
    // The last strip ends with the row, and writes some columns again.
    for column in (0..run.len.div_ceil(STRIP)).map(|strip| (strip * STRIP).min(run.len - STRIP)) {
        let from = Line::new(from, run.strides[1]).skip(column);
        let out = Line::new(out, rows.strides[0]).shifted(column as isize);
        // SAFETY: each row has the strip's columns.
        unsafe {
            match rows.strides[1] {
                0 => repeat_row::<STRIP>(from, out, rows.len),
                step => repeat_column::<STRIP>(Line::new(from.first, step), out, rows.len),
            }
        }
    }
    true
}

type Words = Line<MaybeUninit<u32>>;

/// # Safety
/// - `from` has `K` elements, and each of `rows` of `out`, at least one, starts as many writable neighbours.
#[inline(never)]
unsafe fn repeat_row<const K: usize>(from: Words, mut out: Words, rows: usize) {
    let mut words = [MaybeUninit::uninit(); K];
    // SAFETY: each index is below `K`, and `out` starts at the next of the rows.
    unsafe {
        unroll!(for index in 0..K {
            words[index] = *from.at(index);
        });
        for _ in 0..rows {
            // Two plain stores would be merged into one that takes longer.
            unroll!(for index in 0..K {
                out.first.add(index).write_volatile(words[index]);
            });
            out = out.skip(1);
        }
    }
}

/// # Safety
/// - `from` has an element for each of `rows` of `out`, which start `K` writable neighbours.
#[inline(always)]
unsafe fn repeat_column<const K: usize>(mut from: Words, mut out: Words, rows: usize) {
    for _ in 0..rows {
        // SAFETY: both start at the next of the rows.
        unsafe {
            let word = *from.first;
            unroll!(for index in 0..K {
                out.first.add(index).write_volatile(word);
            });
        }
        (from, out) = (from.skip(1), out.skip(1));
    }
}
