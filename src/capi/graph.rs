//! Graphs.

use super::boundary::{RawGraph, optional, peek_one};
use crate::Graph;
use crate::error::check_count;

export! {
    /// Builds a graph whose edge k runs from src[k] to dst[k] and has id k. It borrows only storage.
    /// `src`, `dst`: (num_edges). `storage`: At least KL_GRAPH_STORAGE_LEN(num_dst, num_edges).
    fn graph_from_coo(
        graph: *mut RawGraph, num_src: usize, num_dst: usize, num_edges: usize, src: *const u32,
        dst: *const u32, storage: *mut u32, storage_len: usize
    ) {
        let (src, dst, storage) = ((src, num_edges), (dst, num_edges), (storage, storage_len));
        borrow!(graph, src, dst, storage);
        graph.write(RawGraph::new(&Graph::from_coo(num_src, num_dst, src, dst, storage)?));
    }

    /// Borrows compressed rows, which may live in flash: the edges into destination v come from
    /// src[indptr[v]] up to before src[indptr[v + 1]].
    /// `indptr`: (num_dst + 1). `src`: (num_edges).
    /// `edge_id`: (num_edges), a permutation. With NULL, an edge's id is its position.
    /// `scratch`: At least KL_GRAPH_SCRATCH_LEN(num_edges). Without edge_id it is ignored.
    fn graph_from_csr(
        graph: *mut RawGraph, num_src: usize, num_dst: usize, num_edges: usize, indptr: *const u32,
        src: *const u32, edge_id: *const u32, scratch: *mut u32, scratch_len: usize
    ) {
        check_count("num_dst", num_dst)?;
        let edge_id = optional(edge_id).map(|ids| (ids, num_edges));
        let scratch = edge_id.map(|_| (scratch, scratch_len));
        borrow!(graph, indptr = (indptr, num_dst + 1), src = (src, num_edges), edge_id, scratch);
        graph.write(RawGraph::new(&match edge_id.zip(scratch) {
            Some((ids, scratch)) => Graph::from_csr_with_ids(num_src, indptr, src, ids, scratch),
            None => Graph::from_csr(num_src, indptr, src),
        }?));
    }

    /// Borrows the result of kl_knn, as the sources of the k edges into each destination.
    /// `neighbours`: (num_dst, k). `indptr`: (num_dst + 1), which is written, and borrowed too.
    fn graph_from_neighbours(
        graph: *mut RawGraph, num_src: usize, num_dst: usize, k: usize, neighbours: *const u32,
        indptr: *mut u32
    ) {
        let (neighbours, rows) = ((neighbours, num_dst.saturating_mul(k)), num_dst.saturating_add(1));
        borrow!(graph, neighbours, indptr = (indptr, rows));
        graph.write(RawGraph::new(&Graph::from_neighbours(num_src, neighbours, indptr)?));
    }

    /// The destinations from begin to before end, for kl_gspmm to write just those rows. Source and
    /// edge ids stay those of the whole graph. Calls that write per-edge results refuse such a part.
    /// `part`: May be graph itself.
    fn graph_rows(part: *mut RawGraph, graph: *const RawGraph, begin: usize, end: usize) {
        // SAFETY: nothing is borrowed yet. This copies it, so `part` may be `graph` itself.
        let raw = *unsafe { peek_one(graph) }.map_err(|null| E::from(null).renamed("", "graph"))?;
        borrow!(part, graph);
        graph.rows(begin..end)?;
        part.write(raw.with_rows(begin..end));
    }

    /// Every edge turned round, with its id. The result borrows only storage.
    /// `storage`: At least KL_GRAPH_STORAGE_LEN(num_src, num_edges).
    fn graph_reversed(
        reversed: *mut RawGraph, graph: *const RawGraph, storage: *mut u32, storage_len: usize
    ) {
        borrow!(reversed, graph, storage = (storage, storage_len));
        reversed.write(RawGraph::new(&graph.reversed(storage)?));
    }

    /// The same edges, numbered in the order in which they are stored, so that calls read edge features
    /// in order. The result borrows the arrays of graph.
    /// `old_ids`: (num_edges). It gets each edge's old id, with which kl_gather brings those features along.
    fn graph_renumbered(
        renumbered: *mut RawGraph, graph: *const RawGraph, old_ids: *mut u32, old_ids_len: usize
    ) {
        borrow!(renumbered, graph, old_ids = (old_ids, old_ids_len));
        renumbered.write(RawGraph::new(&graph.renumbered(old_ids)?));
    }

    /// One more edge from each node to itself, with id num_edges + node. Sources and destinations
    /// must be equally many. The result borrows only storage.
    /// `storage`: At least KL_GRAPH_STORAGE_LEN(num_dst, num_edges + num_dst).
    fn graph_with_self_loops(
        looped: *mut RawGraph, graph: *const RawGraph, storage: *mut u32, storage_len: usize
    ) {
        borrow!(looped, graph, storage = (storage, storage_len));
        looped.write(RawGraph::new(&graph.with_self_loops(storage)?));
    }

    /// The counts of a graph. `num_src`, `num_dst`, `num_edges`: One value, which is required.
    fn graph_size(
        graph: *const RawGraph, num_src: *mut usize, num_dst: *mut usize, num_edges: *mut usize
    ) {
        borrow!(graph, num_src, num_dst, num_edges);
        num_src.write(graph.num_src());
        num_dst.write(graph.num_dst());
        num_edges.write(graph.num_edges());
    }

    /// The number of edges into each destination. `out`: Exactly (num_dst).
    fn graph_in_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize) {
        borrow!(graph, out = (out, out_len));
        graph.in_degrees(out)?;
    }

    /// The number of edges out of each source. `out`: Exactly (num_src).
    fn graph_out_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize) {
        borrow!(graph, out = (out, out_len));
        graph.out_degrees(out)?;
    }
}
