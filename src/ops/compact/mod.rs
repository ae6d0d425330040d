//! The compact tier: what a trained model needs, over row-major matrices of `f32`.
//!
//! It leaves out the n-dimensional views, and with them most of the flash, stack and cycles of a
//! call. It runs the same loops, and still checks everything before it writes anything.
//!
//! On [`Backend::SCALAR`] nothing is fused and every sum has one order, so results have the same bits
//! on every core and host, NaN payloads aside. On Helium, other backends flush subnormals to zero.

// C firmware inlines each function here, so that a plain call can drop the errors' details.

mod arena;
mod indices;

pub use {super::int8, arena::*, indices::*};

use crate::run::compact as run;
pub use crate::view::{Rows, RowsMut};
use crate::{Activation, Arithmetic, Backend, Error, Extremum, Graph, Logic, Reduce, Unary, spec};

/// `out = activation(x · weights + bias)`.
///
/// `weights` has a row for each input and a column for each output. That is DGL's and Keras' layout,
/// and the transpose of PyTorch's.
///
/// # Errors
/// If `out` does not have the rows of `x`, a slice has another length, or the activation's parameter is
/// negative or not finite.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, linear};
/// use kernlet::{Activation, Backend};
///
/// let (x, weights, mut y) = (Rows::new(&[1.0, 2.0], 1, 2)?, [3.0, -1.0, 4.0, -1.0], [0.0; 2]);
/// let out = RowsMut::new(&mut y, 1, 2)?;
/// linear(Backend::detect(), x, &weights, Some(&[100.0, 1.0]), Some(Activation::Relu), out)?;
/// assert_eq!(y, [111.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn linear(
    backend: Backend,
    x: Rows<f32>,
    weights: &[f32],
    bias: Option<&[f32]>,
    activation: Option<Activation<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::linear(backend.flushing(), x, weights, bias, activation, out)
}

/// `out[v]` reduces `x[u] · weights[e]` over the edges `e` from `u` into `v`, or is 0 without any.
///
/// `weights` has a row for each edge id and a column for each head, which scales its share of the
/// columns of `x`. For a range of the nodes, pass [`Graph::rows`].
///
/// # Errors
/// If `x` does not have a row for each source, `out` one of that width for each destination, or
/// `weights` one for each edge, of a width that divides that of `x`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, aggregate};
/// use kernlet::{Backend, Graph, Reduce};
///
/// // Nodes 0 and 1 report to one node, with a weight for each of two heads.
/// let (graph, mut y) = (Graph::from_csr(2, &[0, 2], &[0, 1])?, [0.0; 2]);
/// let (x, weights) = (Rows::new(&[1.0, 2.0, 3.0, 4.0], 2, 2)?, Rows::new(&[1.0, 0.0, 10.0, 1.0], 2, 2)?);
/// aggregate(Backend::detect(), &graph, Reduce::Sum, x, Some(weights), RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [31.0, 4.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn aggregate(
    backend: Backend,
    graph: &Graph,
    reduce: Reduce,
    x: Rows<f32>,
    weights: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::aggregate(backend.flushing(), graph, reduce, x, weights, out)
}

/// `out[v] = own · x[v] + Σ weights[k] · x[src[k]]`, over the edges `k` with `dst[k] == v`.
///
/// The lists may be in any order, so edges that change with each call need no [`Graph`], and its code
/// no flash. `weights` is as in [`aggregate`], and without it each is 1. If `own` is 0, `out` may have any number of rows. Each addition
/// rounds, so the error grows with a node's edges: for more than a few hundred, use [`aggregate`].
///
/// # Errors
/// If the lists differ in length, an index is not a row, or `weights` or `out` has another shape.
///
/// ```
/// use kernlet::Backend;
/// use kernlet::compact::{Rows, RowsMut, sum_edges};
///
/// let (x, mut y) = (Rows::new(&[1.0, 10.0, 100.0], 3, 1)?, [0.0; 3]);
/// sum_edges(Backend::detect(), &[0, 2, 1], &[2, 0, 2], None, 2.0, x, RowsMut::new(&mut y, 3, 1)?)?;
/// assert_eq!(y, [102.0, 20.0, 211.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn sum_edges(
    backend: Backend,
    src: &[u32],
    dst: &[u32],
    weights: Option<Rows<f32>>,
    own: f32,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::sum_edges(backend.flushing(), [src, dst], weights, own, x, out)
}

/// Reduces all rows of `x` to the one of `out`, which is 0 without any: a graph's readout.
///
/// # Errors
/// If `out` is not one row of the width of `x`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, pool};
/// use kernlet::{Backend, Reduce};
///
/// let (x, mut y) = (Rows::new(&[1.0, 4.0, 3.0, 2.0], 2, 2)?, [0.0; 2]);
/// pool(Backend::detect(), Reduce::Max, x, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [3.0, 4.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn pool(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::pool(backend.flushing(), reduce, x, out)
}

/// Cuts each row of `x` into as many equal groups as `out` has columns, and reduces each group.
///
/// # Errors
/// If `out` does not have the rows of `x`, and a width that divides theirs.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, reduce_features};
/// use kernlet::{Backend, Reduce};
///
/// let (x, mut y) = (Rows::new(&[1.0, 4.0, 3.0, 5.0], 1, 4)?, [0.0; 2]);
/// reduce_features(Backend::detect(), Reduce::Sum, x, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [5.0, 8.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn reduce_features(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::reduce_features(backend, reduce, x, out)
}

/// `out[k] = x[index[k]]`. With some entries of an edge list, `out` is a tile of edges.
///
/// # Errors
/// If an index is not a row of `x`, or `out` does not have a row of that width for each.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, gather};
/// use kernlet::Backend;
///
/// let (x, mut y) = (Rows::new(&[10.0, 20.0], 2, 1)?, [0.0; 3]);
/// gather(Backend::detect(), x, &[1, 0, 1], RowsMut::new(&mut y, 3, 1)?)?;
/// assert_eq!(y, [20.0, 10.0, 20.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn gather(
    backend: Backend,
    x: Rows<f32>,
    index: &[u32],
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::move_rows::<true>(backend, x, index, out)
}

/// Reduces each row `x[k]` into `out[index[k]]`, so that edges in any order can arrive a tile at a time.
///
/// `counts` tells how many rows each node has had. Zero it before the first tile, when `out` may hold
/// anything, and call [`finish_scatter`] after the last. Without it, the rows of `out` take part as
/// they are, and a mean is a sum. Each addition rounds, so the error of a sum grows with its count.
///
/// # Errors
/// If an index is not a row of `out`, `x` does not have a row of that width for each, or `counts` does
/// not have an entry for each row of `out`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, finish_scatter, scatter};
/// use kernlet::{Backend, Reduce};
///
/// let (mut counts, mut y) = ([0; 2], [f32::NAN; 2]);
/// let mut out = RowsMut::new(&mut y, 2, 1)?;
/// for message in [-2.0, -5.0] {
///     let tile = [message];
///     scatter(Backend::detect(), Reduce::Mean, Rows::new(&tile, 1, 1)?, &[1], Some(&mut counts), out.reborrow())?;
/// }
/// finish_scatter(Reduce::Mean, &counts, out)?;
/// assert_eq!(y, [0.0, -3.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn scatter(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    index: &[u32],
    counts: Option<&mut [u32]>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::scatter(backend.flushing(), reduce, x, index, counts, out)
}

/// Ends a [`scatter`]: zeroes the rows that got nothing, and divides a mean.
///
/// # Errors
/// If `counts` does not have an entry for each row of `out`.
///
/// ```
/// use kernlet::compact::{RowsMut, finish_scatter};
/// use kernlet::Reduce;
///
/// let mut y = [7.0, 6.0];
/// finish_scatter(Reduce::Mean, &[0, 2], RowsMut::new(&mut y, 2, 1)?)?;
/// assert_eq!(y, [0.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn finish_scatter(reduce: Reduce, counts: &[u32], out: RowsMut<f32>) -> Result<(), Error> {
    run::finish_scatter(reduce, counts, out)
}

/// The [`softmax`](crate::softmax) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{RowsMut, softmax};
/// use kernlet::Backend;
///
/// let mut y = [3.0, 3.0];
/// softmax(Backend::detect(), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [0.5, 0.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn softmax(backend: Backend, x: Option<Rows<f32>>, out: RowsMut<f32>) -> Result<(), Error> {
    run::softmax(backend, None, x, out)
}

/// The [`edge_softmax`](crate::edge_softmax) of each column. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, there is not a row for each edge, or `graph` is a part made by [`Graph::rows`].
///
/// ```
/// use kernlet::compact::{RowsMut, edge_softmax};
/// use kernlet::{Backend, Graph};
///
/// let (graph, mut scores) = (Graph::from_csr(2, &[0, 2, 3], &[0, 1, 0])?, [7.0, 7.0, -3.0]);
/// edge_softmax(Backend::detect(), &graph, None, RowsMut::new(&mut scores, 3, 1)?)?;
/// assert_eq!(scores, [0.5, 0.5, 1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn edge_softmax(
    backend: Backend,
    graph: &Graph,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::softmax(backend, Some(graph), x, out)
}

/// As [`activate`](crate::activate). Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, or the activation's parameter is negative or not finite.
///
/// ```
/// use kernlet::compact::{RowsMut, activate};
/// use kernlet::{Activation, Backend};
///
/// let mut y = [-8.0, 3.0];
/// activate(Backend::detect(), Activation::LeakyRelu(0.25), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn activate(
    backend: Backend,
    activation: Activation<f32>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    spec::activations::check_parameter(activation)?;
    run::unary(backend.flushing(), activation, x, out)
}

/// `out = op(lhs, rhs)`. An operand of one row or one column repeats it, and one that is left out is
/// `out` itself.
///
/// # Errors
/// If an operand has a length that is neither 1 nor that of `out`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, binary};
/// use kernlet::{Arithmetic, Backend};
///
/// let (column, mut y) = (Rows::new(&[1.0, 10.0], 2, 1)?, [1.0, 2.0, 3.0, 4.0]);
/// binary(Backend::detect(), Arithmetic::Mul, None, Some(column), RowsMut::new(&mut y, 2, 2)?)?;
/// assert_eq!(y, [1.0, 2.0, 30.0, 40.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn binary(
    backend: Backend,
    op: Arithmetic,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend.flushing(), op.op(), lhs, rhs, out)
}

/// `y += alpha · x`, unfused. If `alpha` is 0, `x` is not read.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, axpy};
/// use kernlet::Backend;
///
/// let mut y = [1.0, 1.0];
/// axpy(Backend::detect(), 0.5, Rows::new(&[2.0, 4.0], 1, 2)?, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [2.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn axpy(backend: Backend, alpha: f32, x: Rows<f32>, y: RowsMut<f32>) -> Result<(), Error> {
    run::axpy(backend.flushing(), alpha, x, y)
}

/// Copies `x`, which repeats as in [`binary`].
///
/// # Errors
/// If `x` has a length that is neither 1 nor that of `out`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, copy};
/// use kernlet::Backend;
///
/// // Fills the second column.
/// let mut y = [0.0; 4];
/// copy(Backend::detect(), Rows::new(&[7.0], 1, 1)?, RowsMut::new(&mut y, 2, 2)?.columns(1..2)?)?;
/// assert_eq!(y, [0.0, 7.0, 0.0, 7.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn copy(backend: Backend, x: Rows<f32>, out: RowsMut<f32>) -> Result<(), Error> {
    run::copy(backend, x, out)
}

/// As [`unary`](crate::unary). Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, or the bounds of a clamp are out of order or NaN.
///
/// ```
/// use kernlet::compact::{RowsMut, unary};
/// use kernlet::{Backend, Unary};
///
/// let mut y = [-8.0, 3.0];
/// unary(Backend::detect(), Unary::Abs, None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [8.0, 3.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn unary(
    backend: Backend,
    function: Unary<f32>,
    x: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    spec::elementwise::check_bounds(function)?;
    run::unary(backend, function, x, out)
}

/// As [`extremum`](crate::extremum), of operands as in [`binary`].
///
/// # Errors
/// As for `binary`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, extremum};
/// use kernlet::{Backend, Extremum};
///
/// let (limit, mut y) = (Rows::new(&[2.0], 1, 1)?, [1.0, 3.0]);
/// extremum(Backend::detect(), Extremum::Min, None, Some(limit), RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [1.0, 2.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn extremum(
    backend: Backend,
    which: Extremum,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend, which, lhs, rhs, out)
}

/// Compares or masks, with operands as in [`binary`].
///
/// # Errors
/// As for `binary`.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, logic};
/// use kernlet::{Backend, Logic};
///
/// let (limit, mut y) = (Rows::new(&[2.0], 1, 1)?, [1.0, 3.0]);
/// logic(Backend::detect(), Logic::Less, None, Some(limit), RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [1.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn logic(
    backend: Backend,
    op: Logic,
    lhs: Option<Rows<f32>>,
    rhs: Option<Rows<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::binary(backend, op, lhs, rhs, out)
}

/// The [`log_softmax`](crate::log_softmax) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{RowsMut, log_softmax};
///
/// let mut y = [0.0, 1000.0];
/// log_softmax(Default::default(), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-1000.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn log_softmax(backend: Backend, x: Option<Rows<f32>>, out: RowsMut<f32>) -> Result<(), Error> {
    run::log_softmax(backend, x, out)
}

/// The [`layer_norm`](crate::layer_norm) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, a slice is not as long as a row, or `epsilon` is negative or not finite.
///
/// ```
/// use kernlet::compact::{RowsMut, layer_norm};
///
/// let mut y = [1.0, 3.0];
/// layer_norm(Default::default(), None, Some(&[2.0, 5.0]), None, 0.0, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-2.0, 5.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn layer_norm(
    backend: Backend,
    x: Option<Rows<f32>>,
    weight: Option<&[f32]>,
    bias: Option<&[f32]>,
    epsilon: f32,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::layer_norm(backend, x, [weight, bias], epsilon, out)
}

/// As [`knn`](crate::knn). `distances` is (queries, k), and `neighbours` has as many elements, without gaps.
///
/// # Errors
/// If a shape or the length does not fit, or a query has fewer than k candidates.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, knn};
///
/// let (points, mut near, mut squares) = (Rows::new(&[0.0, 1.0, 3.0], 3, 1)?, [0; 3], [0.0; 3]);
/// knn(Default::default(), points, None, &mut near, RowsMut::new(&mut squares, 3, 1)?)?;
/// assert_eq!(near, [1, 0, 1]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn knn(
    backend: Backend,
    points: Rows<f32>,
    queries: Option<Rows<f32>>,
    neighbours: &mut [u32],
    distances: RowsMut<f32>,
) -> Result<(), Error> {
    run::knn(backend, points, queries, neighbours, distances)
}
