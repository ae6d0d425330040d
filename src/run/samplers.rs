//! The samplers' walk over their parameters and results.

use crate::element::{Sampler, Variate};
use crate::micro::dispatch;
use crate::micro::elementwise::copy_panel;
use crate::micro::parts::{Axis, Lanes, Line, Walk};
use crate::micro::random::{WordBlock, draw_block};
use crate::micro::samplers::{BATCH, Batch, accepted};
use crate::plan::{ShapeMismatch, plan_draws, require, takes_blocks};
use crate::target::HAS_SIMD;
use crate::{Backend, Rng, View, ViewMut};

/// Whether each element is `allowed`.
#[inline(never)]
pub fn all<T: Copy>(x: &View<T>, allowed: impl Fn(T) -> bool) -> bool {
    let walk = &mut Walk::new();
    !plan_draws(x.layout(), walk)
        || walk.run_starts().all(|[start]| {
            let (Axis { len, strides: [step] }, first) =
                (*walk.run(), x.origin().wrapping_offset(start));
            // SAFETY: the walk visits only elements of the view.
            let is_allowed = |at: isize| allowed(unsafe { *first.offset(at) });
            match step {
                1 if HAS_SIMD => (0..len as isize).fold(true, |all, at| all & is_allowed(at)),
                _ => (0..if step == 0 { 1 } else { len as isize }).all(|at| is_allowed(at * step)),
            }
        })
}

/// The parameters broadcast to `out`, and must be ones that the sampler allows, or it may never end.
#[inline(never)]
pub fn sample<T: Lanes + Variate, D: Sampler<T>>(
    backend: Backend,
    rng: &mut Rng,
    [a, b]: [&View<T>; 2],
    out: &mut ViewMut<D::Value>,
) -> Result<(), ShapeMismatch> {
    require(!out.is_empty() && !a.is_empty() && !b.is_empty())?;
    let (walk, len, to, from) =
        (&mut Walk::new(), out.len(), out.origin(), [a.origin(), b.origin()]);
    walk.plan(out.shape(), &[out.layout().axes(), a.layout().axes(), b.layout().axes()]);
    // SAFETY: the walk stays within the three views, of which the first is a mutable one.
    unsafe {
        if const { HAS_SIMD } && takes_blocks(backend, len * D::DRAWS) {
            by_batches::<T, D>(backend, rng, from, to, walk);
            return Ok(());
        }
        for [at, a, b] in walk.elements() {
            let parameters = [*from[0].offset(a), *from[1].offset(b)];
            *to.offset(at) = D::value(accepted::<T, D>(rng, parameters, false), parameters[0]);
        }
    }
    Ok(())
}

/// # Safety
/// - The walk stays within a writable view at `to`, and those at `from`.
#[inline(never)]
unsafe fn by_batches<T: Lanes + Variate, D: Sampler<T>>(
    backend: Backend,
    rng: &mut Rng,
    from: [*const T; 2],
    to: *mut D::Value,
    walk: &Walk<3>,
) {
    let (mut batch, mut block, run) = (Batch::<T>::new(), WordBlock::ZERO, *walk.run());
    // Where each piece of a run starts in the results, and its length.
    let (mut pieces, mut starts, mut at) =
        (heapless::Vec::<(isize, usize), BATCH>::new(), walk.run_starts(), 0);
    while starts.peek().is_some() {
        let mut len = 0;
        while len < BATCH
            && let Some(start) = starts.peek()
        {
            let (count, offsets) =
                ((run.len - at).min(BATCH - len), run.advance(start, at as isize));
            for (which, staged) in batch.parameters.iter_mut().enumerate() {
                let (piece, origins) = (
                    Axis { len: count, strides: [1, run.strides[which + 1]] },
                    (
                        from[which].wrapping_offset(offsets[which + 1]),
                        staged.as_mut_ptr().wrapping_add(len),
                    ),
                );
                // SAFETY: the piece lies within a run, and fits the batch.
                unsafe { copy_panel(pulp::Scalar, origins, [&piece, &Axis::UNIT], |value| value) };
            }
            let pushed = pieces.push((offsets[0], count));
            debug_assert!(pushed.is_ok(), "each piece has an element");
            (len, at) = (len + count, at + count);
            if at == run.len {
                (at, _) = (0, starts.next());
            }
        }
        let words = draw_block(backend, rng, len * D::DRAWS * T::WORDS, &mut block);
        dispatch!(backend, |simd| batch.run::<_, D>(simd, words));
        let mut done = 0;
        for (start, count) in pieces.drain(..) {
            let results = Line::new(to.wrapping_offset(start), run.strides[0]);
            let own = batch.accepted.iter().zip(&batch.parameters[0]).skip(done).take(count);
            for (at, (&value, &parameter)) in own.enumerate() {
                // SAFETY: the piece lies within a run.
                unsafe { *results.at(at) = D::value(value, parameter) };
            }
            done += count;
        }
    }
}
