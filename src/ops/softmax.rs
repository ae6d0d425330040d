//! Softmax along an axis or over each node's in-edges, with gradients and in-place forms.

use super::compiled;
use crate::spec::{Over, check_grads};
use crate::{Backend, Error, Float, Graph, View, ViewMut, run, spec};

/// `exp(x)` divided by its sum along `axis`, without overflow.
///
/// A lane that is all −∞ gives zeros, and one with NaN or +∞ gives NaN. In a lane of `n` values
/// whose greatest is `max`, a result's relative error is within `(min(n, 150) + 8 + max − x) ·
/// epsilon`; below twice the least normal number it may be 0.
///
/// # Errors
/// If there is no such axis, or `out` does not have the shape of `x`.
///
/// ```
/// use kernlet::{Backend, softmax};
///
/// let mut out = [0.0f32; 3];
/// softmax(Backend::detect(), (&[1000.0, 1000.0, f32::NEG_INFINITY]).into(), 0, (&mut out).into())?;
/// assert_eq!(out, [0.5, 0.5, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn softmax<T: Float>(
    backend: Backend,
    x: View<T>,
    axis: usize,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax(backend, Over::Axis(axis), Some(&x), &mut out)
}

/// [`softmax`], written over `x`.
///
/// ```
/// let mut x = [3.0f32, 3.0];
/// kernlet::softmax_in_place(Default::default(), (&mut x).into(), 0)?;
/// assert_eq!(x, [0.5, 0.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn softmax_in_place<T: Float>(
    backend: Backend,
    mut x: ViewMut<T>,
    axis: usize,
) -> Result<(), Error> {
    run_softmax(backend, Over::Axis(axis), None, &mut x)
}

/// The gradient of [`softmax`] from its result `y`: `y · (grad_y − Σ y · grad_y)`.
///
/// # Errors
/// If there is no such axis, or the three shapes differ.
///
/// ```
/// let (y, grad_y, mut grad_x) = ((&[0.5f32, 0.5]).into(), (&[4.0, 0.0]).into(), [0.0; 2]);
/// kernlet::softmax_backward(Default::default(), y, grad_y, 0, (&mut grad_x).into())?;
/// assert_eq!(grad_x, [1.0, -1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn softmax_backward<T: Float>(
    backend: Backend,
    y: View<T>,
    grad_y: View<T>,
    axis: usize,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax_backward(backend, Over::Axis(axis), &y, Some(&grad_y), &mut grad_x)
}

/// [`softmax_backward`], which turns `grad` from `grad_y` into `grad_x`.
///
/// ```
/// let (y, mut grad) = ((&[0.5f32, 0.5]).into(), [4.0, 0.0]);
/// kernlet::softmax_backward_in_place(Default::default(), y, (&mut grad).into(), 0)?;
/// assert_eq!(grad, [1.0, -1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn softmax_backward_in_place<T: Float>(
    backend: Backend,
    y: View<T>,
    mut grad: ViewMut<T>,
    axis: usize,
) -> Result<(), Error> {
    run_softmax_backward(backend, Over::Axis(axis), &y, None, &mut grad)
}

/// [`softmax`] over the edges into each node, apart for each feature: DGL's `edge_softmax`.
///
/// # Errors
/// If `x` does not have a row for each edge, `out` does not have its shape, or `graph` is a part
/// made by [`Graph::rows`].
///
/// ```
/// use kernlet::{Backend, Graph, edge_softmax};
///
/// // Two edges enter node 0, and one enters node 1.
/// let graph = Graph::from_csr(2, &[0, 2, 3], &[0, 1, 0])?;
/// let mut attention = [0.0f32; 3];
/// edge_softmax(Backend::detect(), &graph, (&[7.0, 7.0, -3.0]).into(), (&mut attention).into())?;
/// assert_eq!(attention, [0.5, 0.5, 1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn edge_softmax<T: Float>(
    backend: Backend,
    graph: &Graph,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax(backend, Over::InEdges(graph), Some(&x), &mut out)
}

/// [`edge_softmax`], written over `x`.
///
/// ```
/// let (graph, mut x) = (kernlet::Graph::from_csr(2, &[0, 2], &[0, 1])?, [7.0f32, 7.0]);
/// kernlet::edge_softmax_in_place(Default::default(), &graph, (&mut x).into())?;
/// assert_eq!(x, [0.5, 0.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn edge_softmax_in_place<T: Float>(
    backend: Backend,
    graph: &Graph,
    mut x: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax(backend, Over::InEdges(graph), None, &mut x)
}

/// The gradient of [`edge_softmax`] from its result `y`.
///
/// # Errors
/// As for `edge_softmax`, or if the three shapes differ.
///
/// ```
/// let graph = kernlet::Graph::from_csr(2, &[0, 2], &[0, 1])?;
/// let (y, grad_y, mut grad_x) = ((&[0.5f32, 0.5]).into(), (&[4.0, 0.0]).into(), [0.0; 2]);
/// kernlet::edge_softmax_backward(Default::default(), &graph, y, grad_y, (&mut grad_x).into())?;
/// assert_eq!(grad_x, [1.0, -1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn edge_softmax_backward<T: Float>(
    backend: Backend,
    graph: &Graph,
    y: View<T>,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax_backward(backend, Over::InEdges(graph), &y, Some(&grad_y), &mut grad_x)
}

/// [`edge_softmax_backward`], which turns `grad` from `grad_y` into `grad_x`.
///
/// ```
/// let graph = kernlet::Graph::from_csr(2, &[0, 2], &[0, 1])?;
/// let (y, mut grad) = ((&[0.5f32, 0.5]).into(), [4.0, 0.0]);
/// kernlet::edge_softmax_backward_in_place(Default::default(), &graph, y, (&mut grad).into())?;
/// assert_eq!(grad, [1.0, -1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn edge_softmax_backward_in_place<T: Float>(
    backend: Backend,
    graph: &Graph,
    y: View<T>,
    mut grad: ViewMut<T>,
) -> Result<(), Error> {
    run_softmax_backward(backend, Over::InEdges(graph), &y, None, &mut grad)
}

/// The logarithm of [`softmax`], which does not underflow.
///
/// A lane that is all −∞ stays so, and one with NaN or +∞ gives NaN. In a lane of `n` values, a result
/// `y` is within `(min(n, 150) + 8 + 4|y|) · epsilon`.
///
/// # Errors
/// As for `softmax`.
///
/// ```
/// let mut out = [7.0f32; 2];
/// kernlet::log_softmax(Default::default(), (&[0.0, 1000.0]).into(), 0, (&mut out).into())?;
/// assert_eq!(out, [-1000.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn log_softmax<T: Float>(
    backend: Backend,
    x: View<T>,
    axis: usize,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_log_softmax(backend, axis, Some(&x), &mut out)
}

/// [`log_softmax`], written over `x`.
///
/// ```
/// let mut x = [3.0f32];
/// kernlet::log_softmax_in_place(Default::default(), (&mut x).into(), 0)?;
/// assert_eq!(x, [0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn log_softmax_in_place<T: Float>(
    backend: Backend,
    mut x: ViewMut<T>,
    axis: usize,
) -> Result<(), Error> {
    run_log_softmax(backend, axis, None, &mut x)
}

compiled!(
    pub(crate) fn run_softmax<T: Float>(
        backend: Backend,
        over: Over,
        x: Option<&View<T>>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::softmax::check(over, x.map_or(out.layout(), View::layout), out.layout())?;
        Ok(run::softmax::forward(backend, over, x, out)?)
    }

    pub(crate) fn run_softmax_backward<T: Float>(
        backend: Backend,
        over: Over,
        y: &View<T>,
        grad_y: Option<&View<T>>,
        grad_x: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::softmax::check_groups(over, "y", y.layout())?;
        check_grads(y.layout(), grad_y.map(View::layout), grad_x.layout())?;
        Ok(run::softmax::backward(backend, over, y, grad_y, grad_x)?)
    }

    pub(crate) fn run_log_softmax<T: Float>(
        backend: Backend,
        axis: usize,
        x: Option<&View<T>>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::softmax::check(Over::Axis(axis), x.map_or(out.layout(), View::layout), out.layout())?;
        Ok(run::softmax::logarithms(backend, axis, x, out)?)
    }
);
