//! The graphs that borrow the caller's arrays.

use super::Graph;
use super::checks::{check_counts, check_indices, check_indptr, out_of_range};
use crate::Error;
use crate::error::{check_count, check_len, check_room, split};

impl<'a> Graph<'a> {
    /// The scratch that [`from_csr_with_ids`](Self::from_csr_with_ids) needs: a bit per edge.
    pub const fn scratch_len(num_edges: usize) -> usize {
        num_edges.div_ceil(32)
    }

    /// Borrows compressed sparse rows, which may live in flash. The edges into destination `v`
    /// come from `src[indptr[v]..indptr[v + 1]]`, and an edge's id is its position in `src`.
    ///
    /// # Errors
    /// If `indptr` does not rise from 0 to `src.len()`, a source is out of range, or a count is
    /// too large.
    ///
    /// ```
    /// static INDPTR: [u32; 3] = [0, 2, 3];
    /// static SRC: [u32; 3] = [1, 3, 0];
    /// let graph = kernlet::Graph::from_csr(4, &INDPTR, &SRC)?;
    /// assert_eq!((graph.num_src(), graph.num_dst(), graph.num_edges()), (4, 2, 3));
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn from_csr(num_src: usize, indptr: &'a [u32], src: &'a [u32]) -> Result<Self, Error> {
        check_counts(num_src, indptr.len().saturating_sub(1), src.len())?;
        check_indptr(indptr, src.len())?;
        check_indices("src", src, num_src)?;
        Ok(Self::assembled(num_src, [indptr, src], None))
    }

    /// Borrows the result of [`knn`](crate::knn): an equal share of `neighbours` for each destination, as
    /// the sources of its edges. `indptr` is storage for one more entry than there are destinations, and tells
    /// their number.
    ///
    /// # Errors
    /// If `indptr` is empty, the shares would not be equal, or a source is out of range.
    ///
    /// ```
    /// let mut indptr = [0; 2 + 1];
    /// let graph = kernlet::Graph::from_neighbours(3, &[2, 1, 0, 2], &mut indptr)?;
    /// assert_eq!(graph.in_edges(1)?.map(|edge| edge.src).collect::<Vec<_>>(), [0, 2]);
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn from_neighbours(
        num_src: usize,
        neighbours: &'a [u32],
        indptr: &'a mut [u32],
    ) -> Result<Self, Error> {
        check_room("indptr", 1, indptr.len())?;
        let (num_dst, num_edges) = (indptr.len() - 1, neighbours.len());
        let k = num_edges.checked_div(num_dst).unwrap_or(0);
        check_len("neighbours", num_dst * k, num_edges)?;
        check_counts(num_src, num_dst, num_edges)?;
        check_indices("neighbours", neighbours, num_src)?;
        indptr.iter_mut().enumerate().for_each(|(row, start)| *start = (row * k) as u32);
        Ok(Self::assembled(num_src, [indptr, neighbours], None))
    }

    /// A graph without sources, whose edges are `num_rows` rows and whose destinations are the
    /// segments that `indptr` divides them into.
    pub(crate) fn segments(indptr: &'a [u32], num_rows: usize) -> Result<Self, Error> {
        check_counts(0, indptr.len().saturating_sub(1), num_rows)?;
        check_indptr(indptr, num_rows)?;
        Ok(Self { num_edges: num_rows, ..Self::assembled(0, [indptr, &[]], None) })
    }

    /// A graph whose edges all enter one destination, from the rows that `index` picks.
    pub(crate) fn picks(
        num_rows: usize,
        index: &'a [u32],
        indptr: &'a mut [u32; 2],
    ) -> Result<Self, Error> {
        check_count("index", index.len())?;
        check_indices("index", index, num_rows)?;
        *indptr = [0, index.len() as u32];
        Ok(Self::assembled(num_rows, [indptr, index], None))
    }

    /// As [`from_csr`](Self::from_csr), with the id of the edge at each position.
    ///
    /// # Errors
    /// Also if `edge_id` is not a permutation of `0..src.len()`, or `scratch` is shorter than
    /// [`scratch_len`](Self::scratch_len).
    pub fn from_csr_with_ids(
        num_src: usize,
        indptr: &'a [u32],
        src: &'a [u32],
        edge_id: &'a [u32],
        scratch: &mut [u32],
    ) -> Result<Self, Error> {
        let graph = Self::from_csr(num_src, indptr, src)?;
        check_len("edge_id", src.len(), edge_id.len())?;
        let (seen, _) = split("scratch", Self::scratch_len(src.len()), scratch)?;
        seen.fill(0);
        for (position, &id) in edge_id.iter().enumerate() {
            let word = seen.get_mut(id as usize / 32).filter(|_| (id as usize) < src.len());
            let word = word.ok_or(out_of_range("edge_id", position, id, src.len()))?;
            let bit = 1 << (id % 32);
            if *word & bit != 0 {
                return Err(Error::RepeatedEdgeId { position, id: id as usize });
            }
            *word |= bit;
        }
        Ok(Self { edge_id: Some(edge_id), ..graph })
    }

    /// The same edges, numbered in the order in which they are stored, so that operators read edge
    /// features in order. `old_ids` gets the old id of each, with which [`gather`](crate::gather)
    /// brings those features along. The result borrows this graph's arrays.
    ///
    /// # Errors
    /// If `old_ids` does not have an element for each edge, or `self` is a part made by
    /// [`rows`](Self::rows).
    ///
    /// ```
    /// use kernlet::{Backend, Graph, gather};
    ///
    /// let (mut storage, mut old_ids) = ([0; Graph::storage_len(2, 3)], [0; 3]);
    /// let graph = Graph::from_coo(2, 2, &[0, 1, 1], &[1, 0, 1], &mut storage)?;
    /// let graph = graph.renumbered(&mut old_ids)?;
    /// let mut weights = [0.0f32; 3];
    /// gather(Backend::detect(), (&[0.1, 0.2, 0.3]).into(), &old_ids, (&mut weights).into())?;
    /// assert_eq!(weights, [0.2, 0.1, 0.3]);
    /// assert!(graph.edges().map(|edge| edge.id).eq(0..3));
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn renumbered(&self, old_ids: &mut [u32]) -> Result<Self, Error> {
        self.check_whole()?;
        check_len("old_ids", self.num_edges, old_ids.len())?;
        for (position, slot) in old_ids.iter_mut().enumerate() {
            *slot =
                self.edge_id.and_then(|ids| ids.get(position)).map_or(position as u32, |&id| id);
        }
        Ok(Self { edge_id: None, ..*self })
    }
}
