//! Segments and picked rows.

use super::elements::{get, moved, set, sum, tabulate, update};
use super::gradients::share;
use super::reduce::{reduced, winner};
use crate::{Error, Extremum, Float, Reduce, Reduced, View, ViewMut, spec};

/// The elements that the result at `index` reduces, with their rows.
fn segment<T: Float>(
    indptr: &[u32],
    x: &View<T>,
    index: &[usize],
) -> impl ExactSizeIterator<Item = (T, u32)> {
    (indptr[index[0]]..indptr[index[0] + 1])
        .map(move |row| (get(x, &moved(index, 0, row as usize)), row))
}

/// The definition of [`segment_reduce`](crate::segment_reduce).
pub fn segment_reduce<T: Float>(
    indptr: &[u32],
    x: View<T>,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::rows::check_segments(indptr, x.layout(), ("out", out.layout()), None)?;
    tabulate(&mut out, |index| reduced(segment(indptr, &x, index), reduce));
    Ok(())
}

/// The definition of [`segment_reduce_with_arg`](crate::segment_reduce_with_arg).
pub fn segment_reduce_with_arg<T: Float>(
    indptr: &[u32],
    x: View<T>,
    extremum: Extremum,
    mut out: ViewMut<T>,
    mut arg: ViewMut<u32>,
) -> Result<(), Error> {
    spec::rows::check_segments(indptr, x.layout(), ("out", out.layout()), Some(arg.layout()))?;
    tabulate(&mut out, |index| {
        let (value, row) = winner(segment(indptr, &x, index), extremum);
        set(&mut arg, index, row);
        value
    });
    Ok(())
}

/// The definition of [`segment_reduce_backward`](crate::segment_reduce_backward).
pub fn segment_reduce_backward<T: Float>(
    indptr: &[u32],
    reduced: Reduced,
    grad_out: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    spec::rows::check_segments(
        indptr,
        grad_x.layout(),
        ("grad_out", grad_out.layout()),
        reduced.share().winners(),
    )?;
    tabulate(&mut grad_x, |index| {
        let row = index[0] as u32;
        let group = indptr.partition_point(|&start| start <= row) - 1;
        let size = || (indptr[group + 1] - indptr[group]) as usize;
        sum(share(&reduced, &grad_out, [group as u32, row], size, &index[1..]).into_iter())
    });
    Ok(())
}

/// The definition of [`gather`](crate::gather).
pub fn gather<T: Float>(x: View<T>, index: &[u32], mut out: ViewMut<T>) -> Result<(), Error> {
    spec::rows::check_picks(("x", x.layout()), index, ("out", out.layout()), &mut [0; 2])?;
    tabulate(&mut out, |at| get(&x, &moved(at, 0, index[at[0]] as usize)));
    Ok(())
}

/// The definition of [`scatter_add`](crate::scatter_add).
pub fn scatter_add<T: Float>(x: View<T>, index: &[u32], mut out: ViewMut<T>) -> Result<(), Error> {
    spec::rows::check_picks(("out", out.layout()), index, ("x", x.layout()), &mut [0; 2])?;
    update(&mut out, |at, old| {
        let picks = (0..index.len()).filter(|&pick| index[pick] as usize == at[0]);
        picks.fold(old, |total, pick| total + get(&x, &moved(at, 0, pick)))
    });
    Ok(())
}
