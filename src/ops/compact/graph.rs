//! What takes rows along edges, or finds edges.

use crate::run::compact as run;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, Graph, Reduce};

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
