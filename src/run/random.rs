//! Random fills and shuffles.

use crate::micro::parts::Walk;
use crate::micro::random::{Distribution, fill_by_blocks, one_by_one, shuffle_rows};
use crate::plan::{plan_draws, takes_blocks};
use crate::target::{HAS_SIMD, HAS_VFP};
use crate::{Backend, Rng, ViewMut};

#[inline(never)]
pub fn fill<D: Distribution>(
    backend: Backend,
    rng: &mut Rng,
    distribution: D,
    out: &mut ViewMut<D::Value>,
) {
    let (first, len, walk) = (out.origin(), out.len(), &mut Walk::new());
    if !plan_draws(out.layout(), walk) {
        return;
    }
    // SAFETY: the walk and the length are those of the mutable view at `first`.
    unsafe {
        if const { HAS_SIMD } && takes_blocks(backend, len * D::WORDS) {
            return fill_by_blocks(backend, rng, distribution, first, walk, len);
        }
        let mut done = 0;
        if HAS_VFP && walk.run().len == len && walk.run().is_unit() {
            done = distribution.start(rng, first, len);
            walk.shorten_run(done);
        }
        one_by_one(rng, first.add(done), walk, move |at, rng| at.write(distribution.sample(rng)));
    }
}

/// Reorders axis 0.
#[inline(never)]
pub fn shuffle<T>(rng: &mut Rng, rows: &mut ViewMut<T>) {
    let (line, row) = (rows.rows(), &mut Walk::new());
    if let Some((count, _, axes)) = rows.layout().axes().split_first()
        && !rows.is_empty()
    {
        row.plan(axes.lens, &[axes]);
        // SAFETY: the line is axis 0 of a mutable view that is not empty, and the walk its others.
        unsafe { shuffle_rows(rng, line, count as u32, row) };
    }
}
