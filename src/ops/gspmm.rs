//! Generalized sparse-dense matrix multiplication: compute a message per edge, reduce per node.

use super::compiled;
use crate::spec::{Op, Operand};
use crate::{
    Backend, Bf16, Error, Extremum, Float, Graph, Message, Reduce, View, ViewMut, run, spec,
};

/// `out[v] = reduce(message(src_feat[u], edge_feat[e]))` over the edges `e` from `u` into `v`:
/// DGL's `ops.gspmm`.
///
/// # Errors
/// If the operands do not fit `graph` or each other, or `out` does not have the
/// [output shape](Message::output_shape).
///
/// ```
/// use kernlet::{Backend, Graph, Message, Reduce, View, ViewMut, gspmm};
///
/// // Edges 0→2 and 1→2, each with a weight that scales both features of its source.
/// let graph = Graph::from_csr(3, &[0, 0, 0, 2], &[0, 1])?;
/// let x = View::new(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[3, 2])?;
/// let weights = View::new(&[10.0, 100.0], &[2, 1])?;
/// let mut out = [0.0; 6];
/// let out_view = ViewMut::new(&mut out, &[3, 2])?;
/// gspmm(Backend::detect(), &graph, Message::Mul(x, weights), Reduce::Sum, out_view)?;
/// assert_eq!(out, [0.0, 0.0, 0.0, 0.0, 310.0, 420.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gspmm<T: Float>(
    backend: Backend,
    graph: &Graph,
    message: Message<T>,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    let (op, operands) = message.parts();
    run_gspmm(backend, graph, op, operands, reduce, &mut out, None)
}

/// A [`gspmm`] by min or max that also writes to `arg` the id of the edge behind each result.
///
/// Of equal messages (−0 and +0 are equal) the first in the row's stored order wins, and the first
/// NaN beats everything. A node without in-edges gets [`NO_EDGE`](crate::NO_EDGE).
///
/// # Errors
/// As for [`gspmm`], or if `arg` does not have the shape of `out`.
///
/// ```
/// use kernlet::{Backend, Extremum, Graph, Message, NO_EDGE, gspmm_with_arg};
///
/// let graph = Graph::from_csr(3, &[0, 0, 0, 2], &[1, 2])?;
/// let message = Message::CopyLhs((&[1.0, 2.0, 3.0]).into());
/// let (mut out, mut arg) = ([0.0f32; 3], [0; 3]);
/// let backend = Backend::detect();
/// gspmm_with_arg(backend, &graph, message, Extremum::Max, (&mut out).into(), (&mut arg).into())?;
/// assert_eq!((out, arg), ([0.0, 0.0, 3.0], [NO_EDGE, NO_EDGE, 1]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gspmm_with_arg<T: Float>(
    backend: Backend,
    graph: &Graph,
    message: Message<T>,
    extremum: Extremum,
    mut out: ViewMut<T>,
    mut arg: ViewMut<u32>,
) -> Result<(), Error> {
    let (op, operands) = message.parts();
    run_gspmm(backend, graph, op, operands, extremum.into(), &mut out, Some(&mut arg))
}

/// The sum of a [`gspmm`] with `CopyLhs`, or with `weights` that of `Mul`, from features in bf16.
///
/// The sums are `f32`, and as exact as from `f32` features of the same values. `src_feat` is (`num_src`,
/// width), `weights` (`num_edges`), and `out` (`num_dst`, width).
///
/// # Errors
/// If one has another shape.
///
/// ```
/// use kernlet::{Backend, Bf16, Graph, View, ViewMut, gspmm_bf16};
///
/// let graph = Graph::from_csr(2, &[0, 2], &[0, 1])?;
/// let (x, mut out) = ([256.0, 1.0].map(Bf16::from_f32), [0.0]);
/// gspmm_bf16(Backend::detect(), &graph, View::new(&x, &[2, 1])?, None, ViewMut::new(&mut out, &[1, 1])?)?;
/// assert_eq!(out, [257.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gspmm_bf16(
    backend: Backend,
    graph: &Graph,
    src_feat: View<Bf16>,
    weights: Option<View<f32>>,
    mut out: ViewMut<f32>,
) -> Result<(), Error> {
    run::gspmm::sum_widened(backend, graph, &src_feat, weights.as_ref(), &mut out)
}

#[cfg(feature = "capi")]
pub(crate) use run::gspmm::sum_widened as run_gspmm_bf16;

compiled!(
    pub(crate) fn run_gspmm<T: Float>(
        backend: Backend,
        graph: &Graph,
        op: Op,
        operands: [Operand<T>; 2],
        reduce: Reduce,
        out: &mut ViewMut<T>,
        arg: Option<&mut ViewMut<u32>>,
    ) -> Result<(), Error> {
        let ids = arg.as_deref().map(ViewMut::layout);
        spec::gspmm::check(graph, operands.map(Operand::placed), out.layout(), ids)?;
        Ok(run::gspmm::reduce(backend, graph, op, operands, reduce, out, arg)?)
    }
);
