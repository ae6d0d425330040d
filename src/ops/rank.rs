//! Ranks, sorted orders and rank correlations.

use crate::{Backend, Direction, Error, Float, Number, RankOptions, View, ViewMut, micro};

/// The scratch that lets long lanes take a faster sort. The results are the same.
pub const fn rank_fast_scratch_len(lane_len: usize) -> usize {
    lane_len.saturating_add(micro::rank::spare_len(lane_len))
}

/// The rank of each element of `x` within its lane along `axis`, from 1: pandas' `rank`.
///
/// Infinities are ordinary values, −0 ties with +0, and integers compare exactly. Any lane takes
/// O(n log n) time at most.
///
/// # Errors
/// If `x` has no such axis or lanes of 2³² − 1 or more, `out` does not have the shape of `x`, or
/// `scratch` is shorter than [`rank_scratch_len`](crate::rank_scratch_len). An empty `x` needs no
/// scratch.
///
/// ```
/// use kernlet::{Backend, RankMethod, RankOptions, rank, rank_scratch_len};
///
/// let (x, mut out) = ([30i16, 10, 30, 20], [0.0f32; 4]);
/// let mut scratch = [0; rank_scratch_len(4)];
/// let options = RankOptions::new().method(RankMethod::Min);
/// rank(Backend::detect(), (&x).into(), 0, options, (&mut out).into(), &mut scratch)?;
/// assert_eq!(out, [3.0, 1.0, 3.0, 2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn rank<X: Number, T: Float>(
    backend: Backend,
    x: View<X>,
    axis: usize,
    options: RankOptions,
    mut out: ViewMut<T>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    run_rank(backend, &x, axis, options, &mut out, scratch)
}

/// The indices that sort each lane of `x` along `axis`. In either direction, equal values keep
/// their order and NaNs come last.
///
/// # Errors
/// As for [`rank`].
///
/// ```
/// use kernlet::{Backend, Direction, argsort};
///
/// let (x, mut order) = ([2.0, f32::NAN, 5.0, 2.0], [0; 4]);
/// let (backend, scratch) = (Backend::detect(), &mut [0; 4]);
/// argsort(backend, (&x).into(), 0, Direction::Descending, (&mut order).into(), scratch)?;
/// assert_eq!(order, [2, 0, 3, 1]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn argsort<X: Number>(
    backend: Backend,
    x: View<X>,
    axis: usize,
    direction: Direction,
    mut out: ViewMut<u32>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    run_argsort(backend, &x, axis, direction, &mut out, scratch)
}

/// Spearman's rank correlation of two series. As in pandas, pairs with a NaN are dropped, and the
/// result is NaN if what is left of either series is constant.
///
/// # Errors
/// Unless `x` and `y` have one axis of the same length, below 2³² − 1, and `scratch` holds
/// [`spearman_scratch_len`](crate::spearman_scratch_len).
///
/// ```
/// use kernlet::{Backend, spearman};
///
/// let (x, y) = ([1.0, 2.0, f32::NAN, 4.0], [9.0, 4.0, 7.0, 1.0]);
/// let rho: f32 = spearman(Backend::detect(), (&x).into(), (&y).into(), &mut [0; 8])?;
/// assert_eq!(rho, -1.0);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn spearman<X: Number, T: Float>(
    backend: Backend,
    x: View<X>,
    y: View<X>,
    scratch: &mut [u64],
) -> Result<T, Error> {
    run_spearman(backend, &x, &y, scratch)
}

/// The [`spearman`] of each pair of columns of `x`, which is (samples, channels), into `out`, which
/// is (channels, channels): pandas' `corr("spearman")`.
///
/// Each channel is sorted once. A pair whose NaNs lie in different samples takes a few more passes.
///
/// # Errors
/// For any other shapes, 2³² − 1 samples or more, or less than
/// [`spearman_matrix_scratch_len`](crate::spearman_matrix_scratch_len).
///
/// ```
/// use kernlet::{Backend, View, ViewMut, spearman_matrix, spearman_matrix_scratch_len};
///
/// let x = View::new(&[1u8, 10, 2, 30, 3, 20], &[3, 2])?;
/// let (mut out, mut scratch) = ([0.0f32; 4], [0; spearman_matrix_scratch_len(3, 2)]);
/// spearman_matrix(Backend::detect(), x, ViewMut::new(&mut out, &[2, 2])?, &mut scratch)?;
/// assert_eq!(out, [1.0, 0.5, 0.5, 1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn spearman_matrix<X: Number, T: Float>(
    backend: Backend,
    x: View<X>,
    mut out: ViewMut<T>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    run_spearman_matrix(backend, &x, &mut out, scratch)
}

pub(crate) use crate::run::rank::{
    argsort as run_argsort, rank as run_rank, spearman as run_spearman,
    spearman_matrix as run_spearman_matrix,
};
