//! Dropout in place, with the words of a Bernoulli fill.

use super::SHORT_FILL;
use super::distributions::{Bernoulli, Distribution};
use super::words::{self, Block};
use crate::element::Real;
use crate::kernel::arch::{HAS_SIMD, Isa, dispatch};
use crate::view::Walk;
use crate::{Backend, Rng, ViewMut};

pub fn dropout<T: Real>(backend: Backend, rng: &mut Rng, probability: f32, x: &mut ViewMut<T>) {
    if x.is_empty() {
        return;
    }
    let (drops, scale) =
        (Bernoulli::new(probability, [true, false]), T::ONE / (T::ONE - T::from_f32(probability)));
    let thin = move |value: &mut T, word: u32| {
        *value = if drops.value(word.into()) { T::ZERO } else { *value * scale };
    };
    let (first, mut walk) = (x.origin(), Walk::new());
    walk.plan(x.shape(), &[x.layout().axes()]);
    let run = walk.run();
    if const { HAS_SIMD }
        && backend != Backend::SCALAR
        && run.strides == [1]
        && run.len > SHORT_FILL
    {
        // SAFETY: each run is a slice of a mutable view, apart from the others.
        let runs = walk.run_starts().map(|[start]| unsafe {
            core::slice::from_raw_parts_mut(first.offset(start), run.len)
        });
        return by_blocks(backend, rng, runs, thin);
    }
    let mut local = rng.clone();
    for [start] in walk.run_starts() {
        for at in 0..run.len as isize {
            // SAFETY: the walk visits only elements of the view.
            thin(unsafe { &mut *first.offset(start + at * run.strides[0]) }, local.next_word());
        }
    }
    *rng = local;
}

#[inline(never)]
fn by_blocks<'a, T: Real>(
    backend: Backend,
    rng: &mut Rng,
    runs: impl Iterator<Item = &'a mut [T]>,
    thin: impl Fn(&mut T, u32) + Copy,
) {
    let mut block = Block::ZERO;
    for values in runs.flat_map(|run| run.chunks_mut(words::BLOCK_WORDS)) {
        let words = words::draw(backend, rng, values.len(), &mut block);
        dispatch!(backend, |simd| simd.enter(
            #[inline(always)]
            move || {
                for (value, &word) in values.iter_mut().zip(words) {
                    thin(value, word);
                }
            }
        ));
    }
}
