//! The loss and dropout.

use super::elementwise::Place;
use super::stage::{Staged, by_blocks, capacity};
use crate::element::{Real, Variate};
use crate::micro::dispatch;
use crate::micro::elementwise::Panel;
use crate::micro::parts::{Axis, Lanes, LongSum, Members, Vector, Walk, copy_block};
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
        let machine = Machine::of::<T>(backend).for_width(members.len);
        if const { HAS_SIMD } && members.adjoin {
            dispatch!(machine.backend, |simd| loss.run::<_, true>(
                simd,
                &members,
                rows.run(),
                labels
            ))
        } else if machine.lanes() > 1 && members.len <= capacity::<T>(&[Staged::In]) {
            staged_loss(machine.backend, loss, &members, rows.run(), labels)
        } else {
            loss.run::<_, false>(pulp::Scalar, &members, rows.run(), labels)
        }
    })
}

/// Each block of the logits turns into that of the gradient, in one buffer.
///
/// # Safety
/// - `rows` and `members` together stay within the operands, with a row for each label. The members
///   have no ids, and fit the stage.
/// - If the loss `writes`, the first operand is writable.
#[inline(never)]
unsafe fn staged_loss<T: Lanes + Variate>(
    backend: Backend,
    loss: Loss<T>,
    members: &Members<2>,
    rows: &Axis<2>,
    labels: &[u32],
) -> T {
    let run = Axis { len: members.len, strides: members.steps };
    let (whole, mut total) =
        (Panel { origins: loss.origins, run, rows: *rows }, LongSum::new(pulp::Scalar));
    let members = Members { steps: [1; 2], adjoin: true, ..*members };
    // SAFETY: a block has whole rows, each with its label, and the gradient has the same ones.
    unsafe {
        by_blocks(backend, &whole, [Staged::No, Staged::In], run.len, &mut |block, [row, _]| {
            let (buffer, len) = (block.matrix(1), block.rows.len);
            let in_place = Loss { origins: [buffer.first; 2], ..loss };
            let rows = Axis { len, strides: [buffer.steps[0]; 2] };
            let labels = labels.get_unchecked(row..row + len);
            dispatch!(backend, |simd| {
                let share = in_place.run::<_, true>(simd, &members, &rows, labels);
                total.add(Vector::splat(pulp::Scalar, share));
                if loss.writes {
                    copy_block(simd, buffer, block.matrix(0), [len, run.len]);
                }
            });
        });
    }
    total.value().first()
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
