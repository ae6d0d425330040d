//! Validated adjacency: compressed sparse rows, one row per destination.

mod borrow;
#[allow(unsafe_code)]
mod build;
mod checks;

use core::ops::Range;

pub(crate) use checks::check_indices;

use crate::Error;
use crate::error::check_len;

/// The winning edge of a node that has no in-edges.
pub const NO_EDGE: u32 = u32::MAX;

/// A directed graph over borrowed index arrays. It may be bipartite, and may have duplicate edges
/// and self-loops.
///
/// It is checked once, when it is made. Edge features and per-edge results are always indexed by
/// edge id, whatever order the edges are stored in. Node and edge counts stay below 2³² − 1.
///
/// ```
/// use kernlet::Graph;
///
/// let mut storage = [0; Graph::storage_len(3, 4)];
/// let graph = Graph::from_coo(3, 3, &[0, 1, 2, 0], &[2, 2, 0, 1], &mut storage)?;
/// let mut degrees = [0; 3];
/// graph.in_degrees(&mut degrees)?;
/// assert_eq!(degrees, [1, 1, 2]);
/// assert_eq!(graph.in_edges(2)?.map(|edge| edge.src).collect::<Vec<_>>(), [0, 1]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Graph<'a> {
    // The kernels rely on these invariants: `indptr` is not empty, never falls and stays within
    // `0..=num_edges`; each `src` is below `num_src`; `edge_id` permutes `0..num_edges`; and `src`
    // has an entry for each edge, unless there are no sources (see `segments`).
    num_src: usize,
    num_edges: usize,
    indptr: &'a [u32],
    src: &'a [u32],
    edge_id: Option<&'a [u32]>,
    /// The rows of the whole graph, of which `indptr` may cover only some.
    whole_num_dst: usize,
}

/// One edge of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The node that it leaves.
    pub src: u32,
    /// The node that it enters.
    pub dst: u32,
    /// Its row in edge features and per-edge results.
    pub id: u32,
}

impl<'a> Graph<'a> {
    /// The number of source nodes.
    pub const fn num_src(&self) -> usize {
        self.num_src
    }

    /// The number of destination nodes.
    pub const fn num_dst(&self) -> usize {
        self.indptr.len() - 1
    }

    /// The number of edge ids. For a part made by [`rows`](Self::rows), that of the whole graph.
    pub const fn num_edges(&self) -> usize {
        self.num_edges
    }

    /// The destinations in `range` as a graph of their own, at no cost.
    ///
    /// Its destinations count from 0, while source and edge ids stay those of the whole graph. So
    /// threads, or one small buffer in turns, can share a [`gspmm`](crate::gspmm). Operators that
    /// write per-edge results refuse a part that leaves out any destination.
    ///
    /// ```
    /// use kernlet::{Backend, Graph, Message, Reduce, gspmm};
    ///
    /// let graph = Graph::from_csr(3, &[0, 1, 3, 4], &[2, 0, 2, 1])?;
    /// let message = Message::CopyLhs((&[1.0, 2.0, 4.0]).into());
    /// let mut out = [0.0f32; 2];
    /// gspmm(Backend::detect(), &graph.rows(1..3)?, message, Reduce::Sum, (&mut out).into())?;
    /// assert_eq!(out, [5.0, 2.0]);
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn rows(&self, range: Range<usize>) -> Result<Self, Error> {
        let Range { start, end } = range;
        let len = self.num_dst();
        match self.indptr.get(start..=end) {
            Some(indptr) if start <= end => Ok(Self { indptr, ..*self }),
            _ => Err(Error::BadRange { start, end, len }),
        }
    }

    /// Every edge, in stored order: by destination, then as in that row.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + use<'a> {
        let graph = *self;
        graph
            .row_ranges()
            .enumerate()
            .flat_map(move |(dst, positions)| graph.edges_at(dst, positions))
    }

    /// The edges into `dst`, in stored order.
    pub fn in_edges(&self, dst: usize) -> Result<impl Iterator<Item = Edge> + use<'a>, Error> {
        match self.indptr.get(dst..) {
            Some(&[start, end, ..]) => Ok(self.edges_at(dst, start as usize..end as usize)),
            _ => {
                Err(Error::BadRange { start: dst, end: dst.saturating_add(1), len: self.num_dst() })
            }
        }
    }

    /// Writes the number of edges into each destination. `out` holds `num_dst` elements.
    pub fn in_degrees(&self, out: &mut [u32]) -> Result<(), Error> {
        check_len("out", self.num_dst(), out.len())?;
        for (degree, positions) in out.iter_mut().zip(self.row_ranges()) {
            *degree = positions.len() as u32;
        }
        Ok(())
    }

    /// A whole graph of arrays that keep the invariants.
    fn assembled(
        num_src: usize,
        [indptr, src]: [&'a [u32]; 2],
        edge_id: Option<&'a [u32]>,
    ) -> Self {
        let whole_num_dst = indptr.len().wrapping_sub(1);
        Self { num_src, num_edges: src.len(), indptr, src, edge_id, whole_num_dst }
    }

    /// The graph that a `kl_graph` was made from.
    ///
    /// # Safety
    /// - The arguments are those of one graph that has sources, and its arrays are unchanged. The counts
    ///   are those of the whole graph, of which `indptr` may cover only some rows.
    #[cfg(feature = "capi")]
    #[allow(unsafe_code)]
    #[inline(always)]
    pub(crate) unsafe fn reassembled(
        [num_src, whole_num_dst]: [usize; 2],
        [indptr, src]: [&'a [u32]; 2],
        ids: Option<&'a [u32]>,
    ) -> Self {
        debug_assert!(indptr.last().is_some_and(|&end| end as usize <= src.len()));
        Self { whole_num_dst, ..Self::assembled(num_src, [indptr, src], ids) }
    }

    pub(crate) fn indptr(&self) -> &'a [u32] {
        self.indptr
    }

    /// The source of the edge at each stored position.
    pub(crate) fn sources(&self) -> &'a [u32] {
        self.src
    }

    /// The id of the edge at each stored position, unless ids are just positions.
    pub(crate) fn edge_ids(&self) -> Option<&'a [u32]> {
        self.edge_id
    }

    pub(crate) fn check_whole(&self) -> Result<(), Error> {
        if self.num_dst() == self.whole_num_dst { Ok(()) } else { Err(Error::PartialGraph) }
    }

    /// Whether the whole graph has at least `degree` edges per destination. Its parts all agree.
    pub(crate) fn has_mean_degree(&self, degree: usize) -> bool {
        self.num_edges / degree >= self.whole_num_dst
    }

    /// The stored positions of the edges of `rows`. There are none past the last row.
    #[inline(always)]
    pub(crate) fn positions(&self, rows: Range<usize>) -> Range<usize> {
        match (self.indptr.get(rows.start), self.indptr.get(rows.end)) {
            (Some(&start), Some(&end)) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// The stored positions of each row's edges.
    pub(crate) fn row_ranges(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        self.indptr.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    pub(crate) fn edges_at(
        &self,
        dst: usize,
        positions: Range<usize>,
    ) -> impl Iterator<Item = Edge> + use<'a> {
        let (sources, ids) = (self.src, self.edge_id);
        positions.map_while(move |position| {
            let id = ids.map_or(Some(position as u32), |ids| ids.get(position).copied())?;
            Some(Edge { src: *sources.get(position)?, dst: dst as u32, id })
        })
    }
}
