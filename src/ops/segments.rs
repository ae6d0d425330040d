//! Reductions over runs of rows, such as the nodes of each graph in a batch.

use crate::kernel::{Backward, Derivative, Op, Operand, Reducer, Share, Target};
use crate::view::Layout;
use crate::{Backend, Error, Extremum, Float, Graph, Reduce, Reduced, Shape, View, ViewMut};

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
    run(backend, indptr, &x, reduce.into(), &mut out, None)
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
    run(backend, indptr, &x, Reduce::from(extremum).into(), &mut out, Some(&mut arg))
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
    run_backward(backend, indptr, reduced.share(), &grad_out, &mut grad_x)
}

/// The shape of `out` in [`segment_reduce`].
///
/// # Errors
/// If `indptr` does not fit `x`.
pub fn segment_reduce_shape<T>(indptr: &[u32], x: View<T>) -> Result<Shape, Error> {
    output_shape(indptr, x.layout())
}

pub(crate) fn output_shape(indptr: &[u32], x: &Layout) -> Result<Shape, Error> {
    Ok(x.with_rows(Graph::segments(indptr, x.rows("x")?)?.num_dst()))
}

pub(crate) fn run<T: Float>(
    backend: Backend,
    indptr: &[u32],
    x: &View<T>,
    reducer: Reducer,
    out: &mut ViewMut<T>,
    arg: Option<&mut ViewMut<u32>>,
) -> Result<(), Error> {
    let graph =
        check(indptr, x.layout(), ("out", out.layout()), arg.as_deref().map(ViewMut::layout))?;
    T::reduce_rows(
        backend,
        &graph,
        Op::Copy,
        Operand::pair([Target::Edge; 2], [x; 2]),
        reducer,
        out,
        arg,
    );
    Ok(())
}

pub(crate) fn run_backward<T: Float>(
    backend: Backend,
    indptr: &[u32],
    share: Share,
    grad_out: &View<T>,
    grad_x: &mut ViewMut<T>,
) -> Result<(), Error> {
    let graph = check(indptr, grad_x.layout(), ("grad_out", grad_out.layout()), share.winners())?;
    super::elementwise::clear(backend, grad_x);
    let (inputs, features) =
        ([Operand { on: Target::Dst, view: grad_out }; 3], grad_out.layout().features());
    T::add_gradient(
        backend,
        &graph,
        &Backward { derivative: Derivative::One, share, inputs, on: Target::Edge, features },
        grad_x,
    );
    Ok(())
}

pub(crate) fn check<'a>(
    indptr: &'a [u32],
    x: &Layout,
    (name, out): (&'static str, &Layout),
    arg: Option<&Layout>,
) -> Result<Graph<'a>, Error> {
    let graph = Graph::segments(indptr, x.rows("x")?)?;
    out.check_shape(name, &x.with_rows(graph.num_dst()))?;
    arg.map_or(Ok(()), |arg| arg.check_shape("arg", out.shape()))?;
    Ok(graph)
}
