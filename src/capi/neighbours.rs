//! Graphs from points.

use super::boundary::{In, Out, RawGraph, optional};
use crate::ops::neighbours::{run_knn, run_radius_graph};
use crate::{Backend, Float};

export! {
    /// The k nearest points of each query, nearest first, and their squared distances. Ties go to the
    /// lower index, and NaN is the farthest. `points`: (n, d).
    /// `queries`: (m, d). With NULL, the points are the queries and none is its own neighbour.
    /// `neighbours`, `distances`: (m, k).
    fn knn<T: Float>(points: In<T>, queries: In<T>, neighbours: Out<u32>, distances: Out<T>) {
        borrow!(points, queries = optional(queries), neighbours, distances);
        run_knn(Backend::detect(), points, queries.as_deref(), neighbours, distances)?;
    }

    /// Builds a graph with an edge into each query from each point up to radius away, or from the most
    /// nearest of those. It borrows only storage. `points`, `queries`: As in kl_knn.
    /// `storage`: At least KL_RADIUS_GRAPH_STORAGE_LEN(m, most).
    /// `distances`: At least m * most. The first ones get the squared length of each edge.
    fn radius_graph<T: Float>(
        graph: *mut RawGraph, points: In<T>, queries: In<T>, radius: T, most: usize,
        storage: *mut u32, storage_len: usize, distances: *mut T, distances_len: usize
    ) {
        let (storage, distances) = ((storage, storage_len), (distances, distances_len));
        borrow!(graph, points, queries = optional(queries), storage, distances);
        let (queries, limits) = (queries.as_deref(), (radius, most));
        let built = run_radius_graph(Backend::detect(), points, queries, limits, storage, distances)?;
        graph.write(RawGraph::new(&built));
    }
}
