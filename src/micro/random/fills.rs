//! The loops that turn words into the elements of a view, and the shuffle.

use core::mem::MaybeUninit;

use super::distributions::{Distribution, Narrow};
use super::words::{BLOCK_WORDS, ROUND_WORDS, Rounds, WordBlock, draw_block};
use crate::hints::rarely;
use crate::micro::cores::dispatch;
use crate::micro::parts::{Axis, Isa, Line, Walk, enter};
use crate::{Backend, Rng};

/// From this many words on, it pays to convert them in registers and then jump the generator.
const LONG_FILL: usize = 1024;

/// Calls `visit` with the address of each element, and the generator.
#[inline(always)]
pub fn one_by_one<T>(
    rng: &mut Rng,
    first: *mut T,
    walk: &Walk<1>,
    visit: impl Fn(*mut T, &mut Rng) + Copy,
) {
    /// Apart from the outer loops, which would take registers that the generator needs.
    #[inline(never)]
    fn along<T>(rng: &mut Rng, mut at: *mut T, run: &Axis<1>, visit: impl Fn(*mut T, &mut Rng)) {
        // A local copy can stay in registers across the stores.
        let (mut local, Axis { len, strides: [step] }) = (rng.clone(), *run);
        for _ in 0..len {
            visit(at, &mut local);
            at = at.wrapping_offset(step);
        }
        *rng = local;
    }
    for [start] in walk.run_starts() {
        along(rng, first.wrapping_offset(start), walk.run(), visit);
    }
}

/// Fisher and Yates' shuffle, from the last row down.
///
/// # Safety
/// - `rows` starts `count` writable rows, and `row` stays within one.
#[inline(always)]
pub unsafe fn shuffle_rows<T>(rng: &mut Rng, rows: Line<T>, count: u32, row: &Walk<1>) {
    let (start, Axis { len, strides: [step] }) = (rng.clone(), *row.run());
    if len == 1 {
        // SAFETY: each row is one element.
        return unsafe { shuffle_elements(rng, rows, count) };
    }
    // Each run of a row replays the same draws, so that the inner loops stay short.
    for [offset] in row.run_starts() {
        let (mut local, rows) = (start.clone(), rows.shifted(offset));
        for last in (1..count).rev() {
            let other = below(&mut local, last + 1);
            let (mut a, mut b) = (rows.at(last as usize), rows.at(other as usize));
            for _ in 0..len {
                // SAFETY: both rows are below `count`, and `swap` allows them to be the same.
                unsafe { a.swap(b) };
                (a, b) = (a.wrapping_offset(step), b.wrapping_offset(step));
            }
        }
        *rng = local;
    }
}

/// # Safety
/// - `line` is writable for `count` elements.
#[inline(never)]
unsafe fn shuffle_elements<T>(rng: &mut Rng, line: Line<T>, count: u32) {
    let (mut local, mut left) = (rng.clone(), count);
    while left > 1 {
        let other = below(&mut local, left);
        left -= 1;
        // SAFETY: both are below `count`, and `swap` allows them to be the same.
        unsafe { line.at(left as usize).swap(line.at(other as usize)) };
    }
    *rng = local;
}

/// As `Narrow`, but divides only for the rare word that might be rejected.
#[inline(always)]
fn below(rng: &mut Rng, count: u32) -> u32 {
    loop {
        let word = rng.next_word();
        let product = u64::from(word) * u64::from(count);
        if product as u32 >= count {
            return (product >> 32) as u32;
        }
        rarely();
        if Narrow::new(0u32, core::hint::black_box(count)).accepts(word.into()) {
            return (product >> 32) as u32;
        }
    }
}

/// # Safety
/// - `walk` covers a mutable view whose origin is `first`, of `left` elements.
#[inline(never)]
pub unsafe fn fill_by_blocks<D: Distribution>(
    backend: Backend,
    rng: &mut Rng,
    distribution: D,
    first: *mut D::Value,
    walk: &Walk<1>,
    mut left: usize,
) {
    debug_assert!(walk.elements().count() == left);
    let run = walk.run();
    let is_contiguous = walk.is_single_run() && run.strides == [1];
    let mut staging = [MaybeUninit::<D::Value>::uninit(); BLOCK_WORDS];
    let (mut starts, mut run_start, mut at) = (walk.run_starts(), 0, 0);
    if D::IS_PLAIN && is_contiguous && left * D::WORDS >= LONG_FILL {
        // SAFETY: the view is `left` neighbours.
        at = dispatch!(backend, |simd| unsafe { by_rounds(simd, rng, distribution, first, left) });
        left -= at;
        rng.advance((at * D::WORDS) as u64);
    }
    let mut block = WordBlock::ZERO;
    while left > 0 {
        // Each value takes at least its own words, so this never draws too many.
        let words =
            draw_block(backend, rng, left.min(BLOCK_WORDS / D::WORDS) * D::WORDS, &mut block);
        // SAFETY: there are words for at most `left` values, and for at most a staging buffer of
        // them. `at` counts the elements of the current run that have been written.
        unsafe {
            let to = if is_contiguous { first.add(at) } else { staging.as_mut_ptr().cast() };
            let count = dispatch!(backend, |simd| convert(simd, distribution, words, to));
            left -= count;
            if is_contiguous {
                at += count;
                continue;
            }
            for index in 0..count {
                if at == 0
                    && let Some([start]) = starts.next()
                {
                    run_start = start;
                }
                first.offset(run_start + at as isize * run.strides[0]).write(to.add(index).read());
                at = if at + 1 == run.len { 0 } else { at + 1 };
            }
        }
    }
}

#[inline(always)]
fn bits(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
}

/// Writes as many of `len` values as whole rounds give, and returns how many.
///
/// # Safety
/// - `to` is writable for `len` values.
#[inline(always)]
unsafe fn by_rounds<D: Distribution, S: Isa>(
    simd: S,
    rng: &Rng,
    distribution: D,
    to: *mut D::Value,
    len: usize,
) -> usize {
    enter!(simd, {
        let (per_round, mut rounds, mut done) = (ROUND_WORDS / D::WORDS, Rounds::new(simd, rng), 0);
        while len - done >= per_round {
            let words = rounds.draw();
            for (index, draw) in words.chunks_exact(D::WORDS).enumerate() {
                // SAFETY: there is room for the round's values.
                unsafe { to.add(done + index).write(distribution.value(bits(draw))) };
            }
            done += per_round;
        }
        done
    })
}

/// Writes the values that `words` give, and returns how many.
///
/// # Safety
/// - `to` is writable for a value per `D::WORDS` words.
#[inline(always)]
unsafe fn convert<D: Distribution, S: Isa>(
    simd: S,
    distribution: D,
    words: &[u32],
    to: *mut D::Value,
) -> usize {
    debug_assert!(words.len().is_multiple_of(D::WORDS));
    enter!(simd, {
        let draws = words.chunks_exact(D::WORDS);
        let (mut accepts_all, mut count) = (true, 0);
        for (index, draw) in draws.clone().enumerate() {
            accepts_all &= distribution.accepts(bits(draw));
            // SAFETY: there is room for a value for this draw.
            unsafe { to.add(index).write(distribution.draft(bits(draw))) };
        }
        if accepts_all {
            for (index, draw) in draws.clone().enumerate() {
                // SAFETY: the draft has just been written.
                unsafe { *to.add(index) = distribution.finish(bits(draw), *to.add(index)) };
            }
            return draws.len();
        }
        for draw in draws {
            // SAFETY: `count` is at most the number of this draw.
            unsafe { to.add(count).write(distribution.value(bits(draw))) };
            count += usize::from(distribution.accepts(bits(draw)));
        }
        count
    })
}
