//! Generalized sparse-dense matrix multiplication: compute a message per edge, reduce per node.

use crate::kernel::{Op, Operand, Reducer, Target};
use crate::view::Layout;
use crate::{Backend, Error, Float, Graph, Shape, View, ViewMut};

/// What each edge sends in a [`gspmm`].
///
/// The left operand, `src_feat`, has a row per source node. The right one, `edge_feat`, has a row
/// per edge id. Their other axes broadcast as in NumPy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Message<'a, T> {
    /// `src_feat + edge_feat`: DGL's `u_add_e`.
    Add(View<'a, T>, View<'a, T>),
    /// `src_feat - edge_feat`: DGL's `u_sub_e`.
    Sub(View<'a, T>, View<'a, T>),
    /// `src_feat * edge_feat`: DGL's `u_mul_e`.
    Mul(View<'a, T>, View<'a, T>),
    /// `src_feat / edge_feat`, a true division: DGL's `u_div_e`.
    Div(View<'a, T>, View<'a, T>),
    /// `src_feat`: DGL's `copy_u`.
    CopyLhs(View<'a, T>),
    /// `edge_feat`: DGL's `copy_e`.
    CopyRhs(View<'a, T>),
}

/// How a node combines its messages. A node without in-edges gets 0 from each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduce {
    /// Their sum.
    Sum,
    /// Their sum divided by their number.
    Mean,
    /// The least, or NaN if any is NaN.
    Min,
    /// The greatest, or NaN if any is NaN.
    Max,
}

/// The reducers that have a winning edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extremum {
    /// As [`Reduce::Min`].
    Min,
    /// As [`Reduce::Max`].
    Max,
}

impl From<Extremum> for Reduce {
    fn from(extremum: Extremum) -> Self {
        match extremum {
            Extremum::Min => Self::Min,
            Extremum::Max => Self::Max,
        }
    }
}

impl From<Reduce> for Reducer {
    fn from(reduce: Reduce) -> Self {
        match reduce {
            Reduce::Sum => Self::Sum,
            Reduce::Mean => Self::Mean,
            Reduce::Min => Self::Min,
            Reduce::Max => Self::Max,
        }
    }
}

impl<T> Message<'_, T> {
    /// The shape of `out` for this message on `graph`: `num_dst`, then the broadcast features.
    ///
    /// # Errors
    /// If an operand has the wrong number of rows, or the features do not broadcast.
    pub fn output_shape(&self, graph: &Graph) -> Result<Shape, Error> {
        output_shape(graph, self.parts().1.map(Operand::placed))
    }

    pub(crate) fn parts(&self) -> (Op, [Operand<'_, T>; 2]) {
        let both = |lhs, rhs| Operand::pair([Target::Src, Target::Edge], [lhs, rhs]);
        match self {
            Self::Add(lhs, rhs) => (Op::Add, both(lhs, rhs)),
            Self::Sub(lhs, rhs) => (Op::Sub, both(lhs, rhs)),
            Self::Mul(lhs, rhs) => (Op::Mul, both(lhs, rhs)),
            Self::Div(lhs, rhs) => (Op::Div, both(lhs, rhs)),
            Self::CopyLhs(lhs) => (Op::Copy, Operand::pair([Target::Src; 2], [lhs; 2])),
            Self::CopyRhs(rhs) => (Op::Copy, Operand::pair([Target::Edge; 2], [rhs; 2])),
        }
    }
}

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
    run(backend, graph, op, operands, reduce.into(), &mut out, None)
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
    run(backend, graph, op, operands, Reduce::from(extremum).into(), &mut out, Some(&mut arg))
}

/// Takes its views by reference, so that a caller on a small stack need not copy them.
pub(crate) fn run<T: Float>(
    backend: Backend,
    graph: &Graph,
    op: Op,
    operands: [Operand<T>; 2],
    reducer: Reducer,
    out: &mut ViewMut<T>,
    arg: Option<&mut ViewMut<u32>>,
) -> Result<(), Error> {
    let layouts = operands.map(Operand::placed);
    check(graph, layouts, out.layout(), arg.as_deref().map(ViewMut::layout))?;
    T::reduce_rows(backend, graph, op, operands, reducer, out, arg);
    Ok(())
}

#[inline(never)]
fn check(
    graph: &Graph,
    operands: [(Target, &Layout); 2],
    out: &Layout,
    arg: Option<&Layout>,
) -> Result<(), Error> {
    let shape = output_shape(graph, operands)?;
    out.check_shape("out", &shape)?;
    arg.map_or(Ok(()), |arg| arg.check_shape("arg", &shape))
}

pub(crate) fn output_shape(
    graph: &Graph,
    [lhs, rhs]: [(Target, &Layout); 2],
) -> Result<Shape, Error> {
    let name = |on| if on == Target::Src { "src_feat" } else { "edge_feat" };
    let lhs = lhs.1.check_rows(name(lhs.0), lhs.0.count(graph))?;
    let rhs = rhs.1.check_rows(name(rhs.0), rhs.0.count(graph))?;
    let mut shape = Shape::vector(graph.num_dst());
    shape.push_broadcast(lhs, rhs)?;
    Ok(shape)
}
