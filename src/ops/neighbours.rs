//! Graphs from points.

use super::compiled;
use crate::error::{check_count, split};
pub use crate::spec::neighbours::radius_graph_storage_len;
use crate::{Backend, Error, Float, Graph, View, ViewMut, run, spec};

/// The k nearest of `points` (n, d) to each of `queries`, nearest first, and their squared distances.
/// Both outputs are (queries, k). [`Graph::from_neighbours`] makes a graph of them.
///
/// Without `queries`, the points are the queries and none is its own neighbour, though its duplicates are.
/// Ties go to the lower index, and NaN is the farthest. Distances come from differences. Up to a width of
/// 256 they have the same bits on every backend and board.
///
/// # Errors
/// If a shape does not fit, or a query has fewer than k candidates.
///
/// ```
/// use kernlet::{Backend, View, ViewMut, knn};
///
/// let (points, mut near, mut squares) = (View::new(&[0.0f32, 1.0, 3.0], &[3, 1])?, [0; 3], [0.0; 3]);
/// let (neighbours, distances) = (ViewMut::new(&mut near, &[3, 1])?, ViewMut::new(&mut squares, &[3, 1])?);
/// knn(Backend::detect(), points, None, neighbours, distances)?;
/// assert_eq!((near, squares), ([1, 0, 1], [1.0, 1.0, 4.0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn knn<T: Float>(
    backend: Backend,
    points: View<T>,
    queries: Option<View<T>>,
    mut neighbours: ViewMut<u32>,
    mut distances: ViewMut<T>,
) -> Result<(), Error> {
    run_knn(backend, &points, queries.as_ref(), &mut neighbours, &mut distances)
}

/// Builds a graph in `storage` with an edge into each query from each point up to `radius` away, or from
/// the `most` nearest of those. All else is as in [`knn`].
///
/// `distances` needs `most` elements for each query. Its first ones get the squared length of each edge.
///
/// # Errors
/// If a shape does not fit, `radius` is negative or NaN, `distances` is too short, or `storage` is shorter
/// than [`radius_graph_storage_len`].
///
/// ```
/// use kernlet::{Backend, View, radius_graph, radius_graph_storage_len};
///
/// let points = View::new(&[0.0f32, 1.0, 3.0, 7.0], &[4, 1])?;
/// let (mut storage, mut squares) = ([0; radius_graph_storage_len(4, 1)], [0.0; 4]);
/// let graph = radius_graph(Backend::detect(), points, None, 2.0, 1, &mut storage, &mut squares)?;
/// assert_eq!(graph.edges().map(|edge| (edge.src, edge.dst)).collect::<Vec<_>>(), [(1, 0), (0, 1), (1, 2)]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn radius_graph<'a, T: Float>(
    backend: Backend,
    points: View<T>,
    queries: Option<View<T>>,
    radius: T,
    most: usize,
    storage: &'a mut [u32],
    distances: &mut [T],
) -> Result<Graph<'a>, Error> {
    run_radius_graph(backend, &points, queries.as_ref(), (radius, most), storage, distances)
}

#[inline(always)]
pub(crate) fn run_radius_graph<'a, T: Float>(
    backend: Backend,
    points: &View<T>,
    queries: Option<&View<T>>,
    (radius, most): (T, usize),
    storage: &'a mut [u32],
    distances: &mut [T],
) -> Result<Graph<'a>, Error> {
    let [rows, candidates] =
        spec::neighbours::check_views(points.layout(), queries.map(View::layout))?;
    spec::neighbours::check_radius(radius)?;
    let k = most.min(candidates);
    check_count("queries", rows)?;
    check_count("num_edges", rows.saturating_mul(k))?;
    let (storage, _) = split("storage", radius_graph_storage_len(rows, k), storage)?;
    let ((indptr, sources), (distances, _)) =
        (split("storage", rows + 1, storage)?, split("distances", rows * k, distances)?);
    run_knn(
        backend,
        points,
        queries,
        &mut ViewMut::new(sources, &[rows, k])?,
        &mut ViewMut::new(distances, &[rows, k])?,
    )?;
    let (mut kept, mut start) = (0, 0);
    for first in indptr.iter_mut() {
        *first = kept as u32;
        for at in start..start + k {
            let Some((&source, &distance)) = sources.get(at).zip(distances.get(at)) else { break };
            if distance <= radius * radius
                && let Some(slots) = sources.get_mut(kept).zip(distances.get_mut(kept))
            {
                (*slots.0, *slots.1, kept) = (source, distance, kept + 1);
            }
        }
        start += k;
    }
    Graph::from_csr(points.layout().rows("points")?, indptr, sources.get(..kept).unwrap_or(&[]))
}

compiled!(
    pub(crate) fn run_knn<T: Float>(
        backend: Backend,
        points: &View<T>,
        queries: Option<&View<T>>,
        neighbours: &mut ViewMut<u32>,
        distances: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::neighbours::check(
            points.layout(),
            queries.map(View::layout),
            neighbours.layout(),
            distances.layout(),
        )?;
        Ok(run::neighbours::nearest(backend, points, queries, neighbours, distances)?)
    }
);
