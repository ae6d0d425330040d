//! The loss and dropout.

use super::elementwise::Place;
use crate::element::{Real, Variate};
use crate::micro::dispatch;
use crate::micro::parts::*;
use crate::micro::random::one_by_one;
use crate::micro::training::{Dropout, Loss};
use crate::plan::{Machine, plan_draws, plan_groups, takes_blocks};
use crate::spec::{Logits, Over};
use crate::target::HAS_SIMD;
use crate::{Backend, Error, NO_LABEL, Rng, ViewMut, spec};

/// The mean loss of the labelled rows.
#[inline(always)]
pub fn cross_entropy<T: Lanes + Variate>(
    backend: Backend,
    logits: Logits<T>,
    labels: &[u32],
) -> Result<T, Error> {
    let (logits, grad) = match logits {
        Logits::Apart(logits, grad) => (Place::input(logits), grad.map(Place::output)),
        Logits::InPlace(both) => {
            let both = Place::output(both);
            (both, Some(both))
        }
    };
    spec::training::check_loss(logits.layout, labels, grad.map(|grad| grad.layout))?;
    let (first, rows) = (grad.unwrap_or(logits), &mut Walk::new());
    let Some(members) = plan_groups(Over::Axis(1), [first.layout, logits.layout], rows)? else {
        return Ok(T::ZERO);
    };
    let count = T::from_count(labels.iter().filter(|&&label| label != NO_LABEL).count().max(1));
    let loss = Loss { origins: [first.origin, logits.origin], writes: grad.is_some(), count };
    // SAFETY: the plan is that of these places, which have a row for each label, and the first is
    // written only if it is a mutable view.
    Ok(unsafe {
        if const { HAS_SIMD } && members.adjoin {
            let backend = Machine::of::<T>(backend).for_width(members.len).backend;
            dispatch!(backend, |simd| loss.run::<_, true>(simd, &members, rows, labels))
        } else {
            loss.run::<_, false>(pulp::Scalar, &members, rows, labels)
        }
    })
}

/// In place.
#[inline(never)]
pub fn dropout<T: Real>(backend: Backend, rng: &mut Rng, probability: f32, x: &mut ViewMut<T>) {
    let (dropout, first, walk) = (Dropout::new(probability), x.origin(), &mut Walk::new());
    if !plan_draws(x.layout(), walk) {
        return;
    }
    let Axis { len, strides: [step] } = *walk.run();
    if const { HAS_SIMD } && step == 1 && takes_blocks(backend, len) {
        // SAFETY: each run is a slice of a mutable view, apart from the others.
        let run = |[start]: [isize; 1]| unsafe {
            core::slice::from_raw_parts_mut(first.offset(start), len)
        };
        return dropout.by_blocks(backend, rng, walk.run_starts().map(run));
    }
    one_by_one(rng, first, walk, move |at, rng| {
        // SAFETY: the walk visits only elements of a mutable view.
        dropout.apply(unsafe { &mut *at }, rng.next_word())
    });
}
