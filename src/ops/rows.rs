//! Picking rows by index, and adding to them. Each is the other's gradient.

use crate::kernel::{Backward, Derivative, Op, Operand, Share, Target};
use crate::view::Layout;
use crate::{Backend, Error, Float, Graph, Shape, View, ViewMut};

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
    output_shape(x.layout(), count)
}

pub(crate) fn output_shape(x: &Layout, count: usize) -> Result<Shape, Error> {
    x.rows("x").map(|_| x.with_rows(count))
}

pub(crate) fn run_gather<T: Float>(
    backend: Backend,
    x: &View<T>,
    index: &[u32],
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    let indptr = &mut [0; 2];
    let graph = check(("x", x.layout()), index, ("out", out.layout()), indptr)?;
    T::map_edges(backend, &graph, Op::Copy, Operand::pair([Target::Src; 2], [x; 2]), out);
    Ok(())
}

pub(crate) fn run_scatter_add<T: Float>(
    backend: Backend,
    x: &View<T>,
    index: &[u32],
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    let indptr = &mut [0; 2];
    let graph = check(("out", out.layout()), index, ("x", x.layout()), indptr)?;
    let (inputs, features) = ([Operand { on: Target::Edge, view: x }; 3], x.layout().features());
    let job = Backward {
        derivative: Derivative::One,
        share: Share::Whole,
        inputs,
        on: Target::Src,
        features,
    };
    T::add_gradient(backend, &graph, &job, out);
    Ok(())
}

/// `picked` has a row for each of `index`, which points into `table`.
pub(crate) fn check<'a>(
    table: (&'static str, &Layout),
    index: &'a [u32],
    picked: (&'static str, &Layout),
    indptr: &'a mut [u32; 2],
) -> Result<Graph<'a>, Error> {
    let graph = Graph::picks(table.1.rows(table.0)?, index, indptr)?;
    picked.1.check_shape(picked.0, &table.1.with_rows(index.len()))?;
    Ok(graph)
}
