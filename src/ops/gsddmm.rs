//! Generalized sampled dense-dense matrix multiplication: one result per edge.

use super::compiled;
use crate::spec::{Kind, Operand};
use crate::{Backend, EdgeOp, Error, Float, Graph, ViewMut, run, spec};

/// `out[e] = op(lhs, rhs)` for each edge id `e`, with each operand read at the edge's source, at
/// the edge or at its destination: DGL's `ops.gsddmm`.
///
/// # Errors
/// If the operands do not fit `graph` or each other, `out` does not have the
/// [output shape](EdgeOp::output_shape), or `graph` is a part made by [`Graph::rows`].
///
/// ```
/// use kernlet::{Backend, EdgeOp, Graph, On, View, ViewMut, gsddmm};
///
/// // How alike are the two ends of the edges 1→0 and 2→0?
/// let graph = Graph::from_csr(3, &[0, 2, 2, 2], &[1, 2])?;
/// let x = View::new(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[3, 2])?;
/// let mut out = [0.0; 2];
/// let op = EdgeOp::Dot(On::Src(x), On::Dst(x));
/// gsddmm(Backend::detect(), &graph, op, ViewMut::new(&mut out, &op.output_shape(&graph)?)?)?;
/// assert_eq!(out, [11.0, 17.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn gsddmm<T: Float>(
    backend: Backend,
    graph: &Graph,
    op: EdgeOp<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    let (kind, operands) = op.parts();
    run_gsddmm(backend, graph, kind, operands, &mut out)
}

compiled!(
    pub(crate) fn run_gsddmm<T: Float>(
        backend: Backend,
        graph: &Graph,
        kind: Kind,
        operands: [Operand<T>; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::gsddmm::check(graph, kind, operands.map(Operand::placed), out.layout())?;
        Ok(match kind {
            Kind::Map(op) => run::gsddmm::map(backend, graph, op, operands, out),
            Kind::Dot => run::gsddmm::dot(backend, graph, operands, out),
        }?)
    }
);
