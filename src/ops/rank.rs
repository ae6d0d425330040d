//! Ranks, sorted orders and rank correlations.

use crate::error::{check_count, check_room};
use crate::kernel::rank as kernel;
use crate::view::Layout;
use crate::{Backend, Direction, Error, Float, Number, RankOptions, View, ViewMut};

/// The least scratch for a [`rank`] or [`argsort`] of lanes of `lane_len`.
pub const fn rank_scratch_len(lane_len: usize) -> usize {
    lane_len
}

/// The scratch that lets long lanes take a faster sort. The results are the same.
pub const fn rank_fast_scratch_len(lane_len: usize) -> usize {
    lane_len.saturating_add(kernel::spare_len(lane_len))
}

/// The least scratch for a [`spearman`] of series of `len`. It is faster with
/// [`rank_fast_scratch_len`] more.
pub const fn spearman_scratch_len(len: usize) -> usize {
    len.saturating_mul(2)
}

/// The least scratch for a [`spearman_matrix`]. It is faster with [`rank_fast_scratch_len`] more.
pub const fn spearman_matrix_scratch_len(samples: usize, channels: usize) -> usize {
    samples.saturating_mul(channels.saturating_add(2))
}

/// The rank of each element of `x` within its lane along `axis`, from 1: pandas' `rank`.
///
/// Infinities are ordinary values, −0 ties with +0, and integers compare exactly. Any lane takes
/// O(n log n) time at most.
///
/// # Errors
/// If `x` has no such axis or lanes of 2³² − 1 or more, `out` does not have the shape of `x`, or
/// `scratch` is shorter than [`rank_scratch_len`]. An empty `x` needs no scratch.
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
    check_lanes(x.layout(), axis, out.layout(), scratch.len())?;
    kernel::rank(backend, &x, axis, options, &mut out, scratch);
    Ok(())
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
    check_lanes(x.layout(), axis, out.layout(), scratch.len())?;
    kernel::argsort(backend, &x, axis, direction, &mut out, scratch);
    Ok(())
}

/// Spearman's rank correlation of two series. As in pandas, pairs with a NaN are dropped, and the
/// result is NaN if what is left of either series is constant.
///
/// # Errors
/// Unless `x` and `y` have one axis of the same length, below 2³² − 1, and `scratch` holds
/// [`spearman_scratch_len`].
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
/// For any other shapes, 2³² − 1 samples or more, or less than [`spearman_matrix_scratch_len`].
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

pub(crate) fn run_spearman_matrix<X: Number, T: Float>(
    backend: Backend,
    x: &View<X>,
    out: &mut ViewMut<T>,
    scratch: &mut [u64],
) -> Result<(), Error> {
    check_channels(x.layout(), out.layout(), scratch.len())?;
    if !out.is_empty() {
        kernel::spearman_matrix(backend, x, out, scratch);
    }
    Ok(())
}

pub(crate) fn run_spearman<X: Number, T: Float>(
    backend: Backend,
    x: &View<X>,
    y: &View<X>,
    scratch: &mut [u64],
) -> Result<T, Error> {
    check_series(x.layout(), y.layout(), scratch.len())?;
    let needed = spearman_scratch_len(x.len());
    let too_short = Error::TooShort { operand: "scratch", needed, actual: scratch.len() };
    kernel::spearman(backend, x, y, scratch).ok_or(too_short)
}

pub(crate) fn check_lanes(
    x: &Layout,
    axis: usize,
    out: &Layout,
    scratch_len: usize,
) -> Result<(), Error> {
    let (len, _) = x.axis(axis)?;
    out.check_shape("out", x.shape())?;
    let len = if x.is_empty() { 0 } else { len };
    check_count("x", len)?;
    check_room("scratch", rank_scratch_len(len), scratch_len)
}

pub(crate) fn check_series(x: &Layout, y: &Layout, scratch_len: usize) -> Result<(), Error> {
    let [len] = x.lens("x")?;
    y.check_vector("y", len)?;
    check_count("x", len)?;
    check_room("scratch", spearman_scratch_len(len), scratch_len)
}

pub(crate) fn check_channels(x: &Layout, out: &Layout, scratch_len: usize) -> Result<(), Error> {
    let [samples, channels] = x.lens("x")?;
    out.check_shape("out", &[channels, channels])?;
    let samples = if x.is_empty() { 0 } else { samples };
    check_count("x", samples)?;
    check_room("scratch", spearman_matrix_scratch_len(samples, channels), scratch_len)
}
