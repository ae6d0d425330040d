//! Reductions along an axis.

use super::elements::{get, sum, tabulate};
use crate::{Error, Extremum, Float, MAX_AXES, NO_EDGE, Reduce, View, ViewMut, spec};

/// The elements along `axis` that the result at `index` reduces, with their indices.
fn lane<T: Float>(x: &View<T>, axis: usize, index: &[usize]) -> impl Iterator<Item = (T, u32)> {
    let mut full = [0; MAX_AXES];
    full[..axis].copy_from_slice(&index[..axis]);
    full[axis + 1..=index.len()].copy_from_slice(&index[axis..]);
    (0..x.shape()[axis]).map(move |at| {
        full[axis] = at;
        (get(x, &full[..=index.len()]), at as u32)
    })
}

/// The definition of [`reduce_axis`](crate::reduce_axis).
pub fn reduce_axis<T: Float>(
    x: View<T>,
    axis: usize,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::reduce::check(x.layout(), axis, out.layout())?;
    tabulate(&mut out, |index| reduced(lane(&x, axis, index), reduce));
    Ok(())
}

/// The definition of [`argmax`](crate::argmax).
pub fn argmax<T: Float>(x: View<T>, axis: usize, mut out: ViewMut<u32>) -> Result<(), Error> {
    spec::reduce::check_argmax(x.layout(), axis, out.layout())?;
    tabulate(&mut out, |index| winner(lane(&x, axis, index), Extremum::Max).1);
    Ok(())
}

pub(super) fn reduced<T: Float>(messages: impl Iterator<Item = (T, u32)>, reduce: Reduce) -> T {
    match reduce {
        Reduce::Sum => sum(messages.map(|(value, _)| value)),
        Reduce::Mean => {
            let mut count = 0;
            let total = sum(messages.map(|(value, _)| value).inspect(|_| count += 1));
            total / T::from_count(count.max(1))
        }
        Reduce::Min => winner(messages, Extremum::Min).0,
        Reduce::Max => winner(messages, Extremum::Max).0,
    }
}

pub(super) fn winner<T: Float>(
    messages: impl Iterator<Item = (T, u32)>,
    extremum: Extremum,
) -> (T, u32) {
    let keep_better = |best: (T, u32), next: (T, u32)| {
        let is_better = match extremum {
            Extremum::Min => next.0 < best.0,
            Extremum::Max => next.0 > best.0,
        };
        if is_better || (next.0.is_nan() && !best.0.is_nan()) { next } else { best }
    };
    messages.reduce(keep_better).unwrap_or((T::ZERO, NO_EDGE))
}
