//! Picking rows by index, adding to them, and reducing runs of them such as each graph of a batch.

use super::compiled;
use crate::spec::{Gradient, Op, Operand, Share, Target};
use crate::{Backend, Error, Extremum, Float, Reduce, Reduced, Shape, View, ViewMut, run, spec};

/// `out[k] = x[index[k]]`, for whole rows: PyTorch's `index_select` on axis 0.
///
/// # Errors
/// If an index is not a row of `x`, or `out` is not `x` with a row for each index.
///
/// ```
/// use kernlet::{Backend, gather};
///
/// let mut out = [0.0f32; 3];
/// gather(Backend::detect(), (&[10.0, 20.0]).into(), &[1, 0, 1], (&mut out).into())?;
/// assert_eq!(out, [20.0, 10.0, 20.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gather<T: Float>(
    backend: Backend,
    x: View<T>,
    index: &[u32],
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_gather(backend, &x, index, &mut out)
}

/// `out[index[k]] += x[k]`, for whole rows and in the order of `k`: PyTorch's `index_add_` on
/// axis 0.
///
/// Each addition rounds, so the error grows with the rows that share an index. For more than a few
/// hundred, use a [`gspmm`](crate::gspmm) of [`Message::CopyRhs`](crate::Message::CopyRhs) instead.
///
/// # Errors
/// If an index is not a row of `out`, or `x` is not `out` with a row for each index.
///
/// ```
/// use kernlet::{Backend, scatter_add};
///
/// let mut out = [100.0f32; 2];
/// scatter_add(Backend::detect(), (&[1.0, 2.0, 4.0]).into(), &[1, 0, 1], (&mut out).into())?;
/// assert_eq!(out, [102.0, 105.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn scatter_add<T: Float>(
    backend: Backend,
    x: View<T>,
    index: &[u32],
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_scatter_add(backend, &x, index, &mut out)
}

/// The shape of `out` in a [`gather`] of `count` rows.
///
/// # Errors
/// If `x` has no axes.
pub fn gather_shape<T>(x: View<T>, count: usize) -> Result<Shape, Error> {
    spec::rows::picked_shape(x.layout(), count)
}

/// `out[s]` reduces the rows `indptr[s]..indptr[s + 1]` of `x`: DGL's `segment_reduce` and graph
/// readouts. An empty segment gets 0.
///
/// # Errors
/// If `indptr` does not rise from 0 to the number of rows, or `out` is not `x` with a row for each
/// segment.
///
/// ```
/// use kernlet::{Backend, Reduce, segment_reduce};
///
/// let (x, mut means) = ([1.0f32, 3.0, 10.0], [0.0; 2]);
/// segment_reduce(Backend::detect(), &[0, 2, 3], (&x).into(), Reduce::Mean, (&mut means).into())?;
/// assert_eq!(means, [2.0, 10.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn segment_reduce<T: Float>(
    backend: Backend,
    indptr: &[u32],
    x: View<T>,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_segments(backend, indptr, &x, reduce, &mut out, None)
}

/// A [`segment_reduce`] by min or max that also writes to `arg` the row behind each result, by the
/// rules of [`gspmm_with_arg`](crate::gspmm_with_arg).
///
/// # Errors
/// As for `segment_reduce`, or if `arg` does not have the shape of `out`.
///
/// ```
/// use kernlet::{Backend, Extremum, segment_reduce_with_arg};
///
/// let (x, mut out, mut arg) = ([1.0f32, 3.0, 10.0], [0.0; 2], [0; 2]);
/// let (for_out, for_arg) = ((&mut out).into(), (&mut arg).into());
/// segment_reduce_with_arg(Backend::detect(), &[0, 2, 3], (&x).into(), Extremum::Max, for_out, for_arg)?;
/// assert_eq!((out, arg), ([3.0, 10.0], [1, 2]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn segment_reduce_with_arg<T: Float>(
    backend: Backend,
    indptr: &[u32],
    x: View<T>,
    extremum: Extremum,
    mut out: ViewMut<T>,
    mut arg: ViewMut<u32>,
) -> Result<(), Error> {
    run_segments(backend, indptr, &x, extremum.into(), &mut out, Some(&mut arg))
}

/// Writes the gradient of [`segment_reduce`] by `x`, from that of its output.
///
/// # Errors
/// As for [`segment_reduce_with_arg`], with `grad_x` for `x` and `grad_out` for `out`.
///
/// ```
/// use kernlet::{Backend, Reduced, segment_reduce_backward};
///
/// let (grad_out, mut grad_x) = ((&[1.0f32, 7.0]).into(), [0.0; 3]);
/// segment_reduce_backward(Backend::detect(), &[0, 2, 3], Reduced::Mean, grad_out, (&mut grad_x).into())?;
/// assert_eq!(grad_x, [0.5, 0.5, 7.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn segment_reduce_backward<T: Float>(
    backend: Backend,
    indptr: &[u32],
    reduced: Reduced,
    grad_out: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    run_segments_backward(backend, indptr, reduced.share(), &grad_out, &mut grad_x)
}

/// The shape of `out` in [`segment_reduce`].
///
/// # Errors
/// If `indptr` does not fit `x`.
pub fn segment_reduce_shape<T>(indptr: &[u32], x: View<T>) -> Result<Shape, Error> {
    spec::rows::segments_shape(indptr, x.layout())
}

compiled!(
    pub(crate) fn run_gather<T: Float>(
        backend: Backend,
        x: &View<T>,
        index: &[u32],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let indptr = &mut [0; 2];
        let graph =
            spec::rows::check_picks(("x", x.layout()), index, ("out", out.layout()), indptr)?;
        let operands = Operand::pair([Target::Src; 2], [x; 2]);
        Ok(run::gsddmm::map(backend, &graph, Op::Copy, operands, out)?)
    }

    pub(crate) fn run_scatter_add<T: Float>(
        backend: Backend,
        x: &View<T>,
        index: &[u32],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let indptr = &mut [0; 2];
        let graph =
            spec::rows::check_picks(("out", out.layout()), index, ("x", x.layout()), indptr)?;
        let gradient =
            Gradient::of_copy(Operand { on: Target::Edge, view: x }, Share::Whole, Target::Src);
        Ok(run::gradients::add::<T, false>(backend, &graph, &gradient, out)?)
    }

    pub(crate) fn run_segments<T: Float>(
        backend: Backend,
        indptr: &[u32],
        x: &View<T>,
        reduce: Reduce,
        out: &mut ViewMut<T>,
        arg: Option<&mut ViewMut<u32>>,
    ) -> Result<(), Error> {
        let ids = arg.as_deref().map(ViewMut::layout);
        let graph = spec::rows::check_segments(indptr, x.layout(), ("out", out.layout()), ids)?;
        let operands = Operand::pair([Target::Edge; 2], [x; 2]);
        Ok(run::gspmm::reduce(backend, &graph, Op::Copy, operands, reduce, out, arg)?)
    }

    pub(crate) fn run_segments_backward<T: Float>(
        backend: Backend,
        indptr: &[u32],
        share: Share,
        grad_out: &View<T>,
        grad_x: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let upstream = ("grad_out", grad_out.layout());
        let graph = spec::rows::check_segments(indptr, grad_x.layout(), upstream, share.winners())?;
        let gradient =
            Gradient::of_copy(Operand { on: Target::Dst, view: grad_out }, share, Target::Edge);
        Ok(run::gradients::of_segments(backend, &graph, &gradient, grad_x)?)
    }
);
