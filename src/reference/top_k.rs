//! Top-k, by searching for each next best.

use super::elements::{for_each_index, get, moved, set};
use crate::{Error, Extremum, Float, View, ViewMut, spec};

/// The candidates from the least value up. Ties go to the lower index, and NaN is last.
pub(super) fn ascending<T: Float>(
    candidates: impl Iterator<Item = (T, usize)> + Clone,
) -> impl Iterator<Item = (T, usize)> {
    let place = |(value, index): (T, usize)| {
        (value.is_nan(), if value.is_nan() { T::ZERO } else { value }, index)
    };
    let mut last = None;
    core::iter::from_fn(move || {
        let later =
            candidates.clone().filter(|&each| last.is_none_or(|last| place(each) > place(last)));
        last = later.reduce(|best, each| if place(each) < place(best) { each } else { best });
        last
    })
}

/// The definition of [`top_k`](crate::top_k).
pub fn top_k<T: Float>(
    x: View<T>,
    axis: usize,
    which: Extremum,
    mut values: ViewMut<T>,
    mut indices: ViewMut<u32>,
) -> Result<(), Error> {
    let k = spec::top_k::check(x.layout(), axis, values.layout(), indices.layout())?;
    for_each_index(&moved(x.shape(), axis, k.min(1)), |first| {
        let value = |at| get(&x, &moved(first, axis, at));
        let signed = |at| (if which == Extremum::Max { -value(at) } else { value(at) }, at);
        for (rank, (_, at)) in ascending((0..x.shape()[axis]).map(signed)).take(k).enumerate() {
            set(&mut values, &moved(first, axis, rank), value(at));
            set(&mut indices, &moved(first, axis, rank), at as u32);
        }
    });
    Ok(())
}
