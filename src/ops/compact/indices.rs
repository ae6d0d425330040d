//! Lists of indices: what selects edges, and what moves rows and columns by them.

use super::{Rows, RowsMut};
use crate::error::{check_count, check_domain, check_len, check_room};
use crate::run::compact as run;
use crate::{Backend, Error, graph};

/// Checks a list before any step that would refuse it.
///
/// # Errors
/// If an index is not below `bound`.
///
/// ```
/// use kernlet::compact::check_indices;
///
/// check_indices(&[0, 2], 3)?;
/// assert!(check_indices(&[0, 3], 3).is_err());
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn check_indices(indices: &[u32], bound: usize) -> Result<(), Error> {
    graph::check_indices("indices", indices, bound)
}

/// `out[k] = (first + k) / repeats`, rounded down.
///
/// # Errors
/// If `repeats` is 0, or a count would reach 2³² − 1.
///
/// ```
/// use kernlet::compact::count_up;
///
/// let mut centres = [0; 4];
/// count_up(1, 2, &mut centres)?;
/// assert_eq!(centres, [0, 1, 1, 2]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn count_up(first: usize, repeats: usize, out: &mut [u32]) -> Result<(), Error> {
    let repeats = core::num::NonZero::new(repeats);
    check_domain(repeats.is_some(), "repeats", "at least 1")?;
    check_count("out", first.saturating_add(out.len()))?;
    for (k, index) in out.iter_mut().enumerate() {
        *index = repeats.map_or(0, |repeats| (first + k) / repeats) as u32;
    }
    Ok(())
}

/// Writes the positions of the elements that are not 0, in order, and returns their number.
///
/// # Errors
/// If `out` is shorter than `x`.
///
/// ```
/// use kernlet::compact::nonzero;
///
/// let mut kept = [0; 3];
/// let len = nonzero(&[1.0, 0.0, -2.0], &mut kept)?;
/// assert_eq!(kept[..len], [0, 2]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn nonzero(x: &[f32], out: &mut [u32]) -> Result<usize, Error> {
    check_room("out", x.len(), out.len())?;
    check_count("x", x.len())?;
    // Without an FPU, comparing floats is a call.
    let positions = (0..).zip(x).filter(|(_, value)| value.to_bits() << 1 != 0);
    Ok(positions.zip(out).map(|((position, _), slot)| *slot = position).count())
}

/// `out[k] = x[index[k]]`.
///
/// # Errors
/// If an index is not a position in `x`, or `out` has another length.
///
/// ```
/// use kernlet::compact::gather_indices;
///
/// let mut sources = [0; 2];
/// gather_indices(&[7, 8, 9], &[2, 0], &mut sources)?;
/// assert_eq!(sources, [9, 7]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn gather_indices(x: &[u32], index: &[u32], out: &mut [u32]) -> Result<(), Error> {
    check_len("out", index.len(), out.len())?;
    graph::check_indices("index", index, x.len())?;
    run::pick(x, index, out);
    Ok(())
}

/// `out[i][k] = x[i][columns[k]]`.
///
/// # Errors
/// If an index is not a column of `x`, or `out` does not have its rows and a column for each index.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, gather_columns};
///
/// let mut y = [0.0; 3];
/// gather_columns(Rows::new(&[1.0, 2.0], 1, 2)?, &[1, 0, 1], RowsMut::new(&mut y, 1, 3)?)?;
/// assert_eq!(y, [2.0, 1.0, 2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn gather_columns(x: Rows<f32>, columns: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    run::gather_columns(x, columns, out)
}

/// `out[index[k]] = x[k]`. Of several rows with one index, the last stays.
///
/// # Errors
/// If an index is not a row of `out`, or `x` does not have a row of that width for each.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, put};
///
/// let mut y = [0.0; 2];
/// put(Default::default(), Rows::new(&[5.0, 6.0], 2, 1)?, &[1, 1], RowsMut::new(&mut y, 2, 1)?)?;
/// assert_eq!(y, [0.0, 6.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn put(backend: Backend, x: Rows<f32>, index: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    run::move_rows::<false>(backend, x, index, out)
}

/// Converts to the nearest floats, which are exact up to 2²⁴.
///
/// # Errors
/// If `x` does not have an element for each of `out`.
///
/// ```
/// use kernlet::compact::{RowsMut, from_indices};
///
/// let mut y = [0.0; 2];
/// from_indices(&[3, 7], RowsMut::new(&mut y, 2, 1)?)?;
/// assert_eq!(y, [3.0, 7.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn from_indices(x: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    run::from_indices(x, out)
}

/// Rounds towards 0. NaN, and what no `u32` holds, gives `u32::MAX`, which is out of every range.
///
/// # Errors
/// If `out` does not have an element for each of `x`.
///
/// ```
/// use kernlet::compact::{Rows, to_indices};
///
/// let mut indices = [0; 2];
/// to_indices(Rows::new(&[2.9, -1.0], 2, 1)?, &mut indices)?;
/// assert_eq!(indices, [2, u32::MAX]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn to_indices(x: Rows<f32>, out: &mut [u32]) -> Result<(), Error> {
    run::to_indices(x, out)
}

/// Sorts edges by destination. Those into node `v` are then `order[indptr[v]..indptr[v + 1]]`, in their
/// old order. `indptr` has one entry more than there are nodes.
///
/// # Errors
/// If a destination is not a node, or `order` has another length than `dst`.
///
/// ```
/// let (mut indptr, mut order) = ([0; 3], [0; 3]);
/// kernlet::compact::sort_edges(&[1, 0, 1], &mut indptr, &mut order)?;
/// assert_eq!((indptr, order), ([0, 1, 3], [1, 0, 2]));
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn sort_edges(dst: &[u32], indptr: &mut [u32], order: &mut [u32]) -> Result<(), Error> {
    check_room("indptr", 1, indptr.len())?;
    check_len("order", dst.len(), order.len())?;
    check_count("dst", dst.len())?;
    graph::check_indices("dst", dst, indptr.len() - 1)?;
    indptr.fill(0);
    for &node in dst {
        if let Some(count) = indptr.get_mut(node as usize) {
            *count += 1;
        }
    }
    indptr.iter_mut().fold(0, |before, end| {
        *end += before;
        *end
    });
    // Each end moves back to its start.
    for (edge, &node) in dst.iter().enumerate().rev() {
        if let Some(end) = indptr.get_mut(node as usize) {
            *end -= 1;
            order.get_mut(*end as usize).into_iter().for_each(|slot| *slot = edge as u32);
        }
    }
    Ok(())
}
