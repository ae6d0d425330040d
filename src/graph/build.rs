//! The ways to make a [`Graph`], each of which establishes its invariants.

use core::ops::Range;

use super::Graph;
use crate::Error;
use crate::error::{check_count, check_len, check_room, split};
use crate::target::{HAS_CACHES, HAS_SIMD};

impl<'a> Graph<'a> {
    /// The storage that [`from_coo`](Self::from_coo) needs. Saturates at `usize::MAX`.
    pub const fn storage_len(num_dst: usize, num_edges: usize) -> usize {
        num_dst.saturating_add(1).saturating_add(num_edges.saturating_mul(2))
    }

    /// The scratch that [`from_csr_with_ids`](Self::from_csr_with_ids) needs: a bit per edge.
    pub const fn scratch_len(num_edges: usize) -> usize {
        num_edges.div_ceil(32)
    }

    /// Builds a graph in `storage` from an edge list: edge `k` runs from `src[k]` to `dst[k]` and
    /// has id `k`. Each row keeps its edges in id order.
    ///
    /// # Errors
    /// If `src` and `dst` differ in length, a node is out of range, a count is too large, or
    /// `storage` is shorter than [`storage_len`](Self::storage_len).
    pub fn from_coo(
        num_src: usize,
        num_dst: usize,
        src: &[u32],
        dst: &[u32],
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        check_counts(num_src, num_dst, src.len())?;
        check_len("dst", src.len(), dst.len())?;
        let arrays = Arrays::carve(num_dst, src.len(), storage)?;
        check_indices("src", src, num_src)?;
        // Then ids are just positions, and the kernels need not look them up.
        if is_sorted(dst) && dst.last().is_none_or(|&last| (last as usize) < num_dst) {
            write_starts(dst, arrays.indptr)?;
            arrays.src.iter_mut().zip(src).for_each(|(slot, &source)| *slot = source);
            return Ok(Self::assembled(num_src, [arrays.indptr, arrays.src], None));
        }
        check_indices("dst", dst, num_dst)?;

        let mut slots = Slots::new(dst, arrays.indptr)?;
        for (id, (&row, &source)) in dst.iter().zip(src).enumerate() {
            let slot = slots.take(row)?;
            *at(arrays.edge_id, slot)? = id as u32;
            if !HAS_CACHES {
                *at(arrays.src, slot)? = source;
            }
        }
        // Caches serve scattered reads better than a second stream of scattered writes.
        for (slot, &id) in arrays.src.iter_mut().zip(&*arrays.edge_id).filter(|_| HAS_CACHES) {
            *slot = *src.get(id as usize).ok_or(LOST)?;
        }
        Ok(arrays.into_graph(num_src))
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

    /// Builds the graph with every edge turned round, in `storage`. Edges keep their ids, and each
    /// row is in id order, just as if [`from_coo`](Self::from_coo) had been given the lists swapped.
    ///
    /// # Errors
    /// If `storage` is shorter than `storage_len(self.num_src(), self.num_edges())`, or `self` is
    /// a part made by [`rows`](Self::rows).
    ///
    /// ```
    /// use kernlet::Graph;
    ///
    /// let graph = Graph::from_csr(3, &[0, 2], &[2, 0])?;
    /// let mut storage = [0; Graph::storage_len(3, 2)];
    /// let edges: Vec<_> = graph.reversed(&mut storage)?.edges().map(|e| (e.src, e.dst, e.id)).collect();
    /// assert_eq!(edges, [(0, 0, 1), (0, 2, 0)]);
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn reversed<'b>(&self, storage: &'b mut [u32]) -> Result<Graph<'b>, Error> {
        self.check_whole()?;
        let arrays = Arrays::carve(self.num_src, self.num_edges(), storage)?;
        let mut slots = Slots::new(self.src, arrays.indptr)?;
        let Some(ids) = self.edge_id else {
            for edge in self.edges() {
                let slot = slots.take(edge.src)?;
                (*at(arrays.src, slot)?, *at(arrays.edge_id, slot)?) = (edge.dst, edge.id);
            }
            return Ok(arrays.into_graph(self.num_dst()));
        };
        // The two new arrays are all the room there is. `edge_id` first holds each id's old
        // position, and `src` then that of each new one, which tells both the id and the old
        // destination.
        for (position, &id) in ids.iter().enumerate() {
            *at(arrays.edge_id, id as usize)? = position as u32;
        }
        for &position in &*arrays.edge_id {
            let row = *self.src.get(position as usize).ok_or(LOST)?;
            *at(arrays.src, slots.take(row)?)? = position;
        }
        // A table of every 32nd position's row keeps the searches short. It borrows the end of
        // `edge_id`, whose own few edges must search all rows.
        let table_len = ids.len().div_ceil(32);
        let (front, table) =
            arrays.edge_id.split_at_mut_checked(ids.len() - table_len).ok_or(LOST)?;
        for (row, positions) in self.row_ranges().enumerate() {
            let entries = positions.start.div_ceil(32)..positions.end.div_ceil(32);
            table.get_mut(entries).ok_or(LOST)?.fill(row as u32);
        }
        let (src_front, src_back) = arrays.src.split_at_mut_checked(front.len()).ok_or(LOST)?;
        self.resolve(src_front, front, table)?;
        self.resolve(src_back, table, &[])?;
        Ok(arrays.into_graph(self.num_dst()))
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

    /// Writes the number of edges out of each source. `out` holds `num_src` elements.
    pub fn out_degrees(&self, out: &mut [u32]) -> Result<(), Error> {
        check_len("out", self.num_src, out.len())?;
        out.fill(0);
        count(self.src.get(self.positions(0..self.num_dst())).unwrap_or(&[]), out)
    }

    /// Turns each of `positions` into its row, and writes its id. `table` has the row of every 32nd
    /// position, or of none.
    #[inline(never)]
    fn resolve(&self, positions: &mut [u32], ids: &mut [u32], table: &[u32]) -> Result<(), Error> {
        for (id, &position) in ids.iter_mut().zip(&*positions) {
            *id = *self.edge_id.and_then(|ids| ids.get(position as usize)).ok_or(LOST)?;
        }
        for position in positions {
            let entry = |index| table.get(index).map(|&row| row as usize);
            let first = entry(*position as usize / 32).unwrap_or(0);
            let last = entry(*position as usize / 32 + 1).unwrap_or(self.num_dst());
            let later_starts = self.indptr.get(first + 1..last + 1).ok_or(LOST)?;
            *position = (first + later_starts.partition_point(|start| start <= position)) as u32;
        }
        Ok(())
    }

    /// Builds the graph with one more edge from each node to itself, in `storage`. As in DGL's
    /// `add_self_loop`, that of node `v` has id `num_edges + v`, and loops that exist are kept.
    ///
    /// # Errors
    /// If sources and destinations differ in number, `self` is a part made by [`rows`](Self::rows),
    /// or `storage` is shorter than `storage_len(nodes, num_edges + nodes)`.
    ///
    /// ```
    /// use kernlet::Graph;
    ///
    /// let mut storage = [0; Graph::storage_len(2, 1 + 2)];
    /// let looped = Graph::from_csr(2, &[0, 1, 1], &[1])?.with_self_loops(&mut storage)?;
    /// let edges: Vec<_> = looped.edges().map(|e| (e.src, e.dst, e.id)).collect();
    /// assert_eq!(edges, [(1, 0, 0), (0, 0, 1), (1, 1, 2)]);
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    pub fn with_self_loops<'b>(&self, storage: &'b mut [u32]) -> Result<Graph<'b>, Error> {
        self.check_whole()?;
        let (nodes, num_edges) = (self.num_dst(), self.num_edges + self.num_dst());
        check_len("num_src", nodes, self.num_src)?;
        check_count("num_edges", num_edges)?;
        let arrays = Arrays::carve(nodes, num_edges, storage)?;
        for ((start, &old), node) in arrays.indptr.iter_mut().zip(self.indptr).zip(0..=nodes as u32)
        {
            *start = old + node;
        }
        for (node, Range { start, end }) in self.row_ranges().enumerate() {
            let moved = start + node..end + node + 1;
            let (own_src, sources) =
                arrays.src.get_mut(moved.clone()).and_then(<[u32]>::split_last_mut).ok_or(LOST)?;
            let (own_id, ids) =
                arrays.edge_id.get_mut(moved).and_then(<[u32]>::split_last_mut).ok_or(LOST)?;
            (*own_src, *own_id) = (node as u32, (self.num_edges + node) as u32);
            let old = self.src.get(start..).ok_or(LOST)?.iter().zip(start as u32..u32::MAX);
            for ((source, id), (&old, position)) in sources.iter_mut().zip(ids).zip(old) {
                (*source, *id) = (old, position);
            }
        }
        // The old edges hold their positions, and the loops their ids, which are past those.
        if let Some(ids) = self.edge_id {
            arrays.edge_id.iter_mut().for_each(|id| *id = *ids.get(*id as usize).unwrap_or(id));
        }
        Ok(arrays.into_graph(nodes))
    }
}

/// The three arrays of a graph that is being built in the caller's storage.
struct Arrays<'a> {
    indptr: &'a mut [u32],
    src: &'a mut [u32],
    edge_id: &'a mut [u32],
}

impl<'a> Arrays<'a> {
    fn carve(num_dst: usize, num_edges: usize, storage: &'a mut [u32]) -> Result<Self, Error> {
        let needed = Graph::storage_len(num_dst, num_edges);
        let too_short = Error::TooShort { operand: "storage", needed, actual: storage.len() };
        let (indptr, rest) = storage.split_at_mut_checked(num_dst + 1).ok_or(too_short)?;
        let (src, rest) = rest.split_at_mut_checked(num_edges).ok_or(too_short)?;
        Ok(Self { indptr, src, edge_id: rest.get_mut(..num_edges).ok_or(too_short)? })
    }

    fn into_graph(self, num_src: usize) -> Graph<'a> {
        Graph::assembled(num_src, [self.indptr, self.src], Some(self.edge_id))
    }
}

/// Lookups return this where others would index, so that no panic path exists. The checks that come
/// first keep it from ever happening.
const LOST: Error = Error::SizeOverflow;

#[inline(always)]
fn at(array: &mut [u32], index: usize) -> Result<&mut u32, Error> {
    array.get_mut(index).ok_or(LOST)
}

/// The next free position in each row, for a stable counting sort. Once all are taken, these are the
/// ends of the rows.
struct Slots<'a>(&'a mut [u32]);

impl<'a> Slots<'a> {
    /// For an edge in each of `rows`.
    fn new(rows: &[u32], indptr: &'a mut [u32]) -> Result<Self, Error> {
        indptr.fill(0);
        let (next, mut total) = (indptr.get_mut(1..).ok_or(LOST)?, 0);
        count(rows, next)?;
        for start in &mut *next {
            (*start, total) = (total, total + *start);
        }
        Ok(Self(next))
    }

    #[inline(always)]
    fn take(&mut self, row: u32) -> Result<usize, Error> {
        let next = at(self.0, row as usize)?;
        *next += 1;
        Ok(*next as usize - 1)
    }
}

/// With SIMD it takes a block at a time, in a loop that cannot stop early and so is vectorised.
#[inline(always)]
fn is_sorted(rows: &[u32]) -> bool {
    const BLOCK: usize = if HAS_SIMD { 256 } else { 1 };
    let mut pairs = rows.chunks(BLOCK).zip(rows.get(1..).unwrap_or(&[]).chunks(BLOCK));
    pairs.all(|(rows, next)| rows.iter().zip(next).fold(true, |all, (a, b)| all & (a <= b)))
}

/// The `indptr` of edges that come in the order of their `rows`. No branch depends on a degree.
#[inline(always)]
fn write_starts(rows: &[u32], indptr: &mut [u32]) -> Result<(), Error> {
    indptr.fill(0);
    let (ends, mut latest) = (indptr.get_mut(1..).ok_or(LOST)?, 0);
    for (position, &row) in rows.iter().enumerate() {
        *at(ends, row as usize)? = position as u32 + 1;
    }
    for end in ends {
        latest = latest.max(*end);
        *end = latest;
    }
    Ok(())
}

/// Adds one to `counts[node]` for each of `nodes`.
#[inline(always)]
fn count(nodes: &[u32], counts: &mut [u32]) -> Result<(), Error> {
    for &node in nodes {
        *at(counts, node as usize)? += 1;
    }
    Ok(())
}

fn check_counts(num_src: usize, num_dst: usize, num_edges: usize) -> Result<(), Error> {
    check_count("num_src", num_src)?;
    check_count("num_dst", num_dst)?;
    check_count("num_edges", num_edges)
}

fn check_indptr(indptr: &[u32], total: usize) -> Result<(), Error> {
    check_room("indptr", 1, indptr.len())?;
    let mut previous = 0;
    for (position, &value) in indptr.iter().enumerate() {
        let actual = value as usize;
        let least = if position + 1 == indptr.len() { total } else { previous };
        let most = if position == 0 { 0 } else { total };
        if actual < least || actual > most {
            let expected = if actual < least { least } else { most };
            return Err(Error::BadIndptr { position, expected, actual });
        }
        previous = actual;
    }
    Ok(())
}

pub(crate) fn check_indices(
    operand: &'static str,
    indices: &[u32],
    bound: usize,
) -> Result<(), Error> {
    // A loop that cannot stop early is one that the compiler vectorises.
    if HAS_SIMD
        && let Ok(bound) = u32::try_from(bound)
        && indices.iter().fold(true, |all, &index| all & (index < bound))
    {
        return Ok(());
    }
    let position = count_below(indices, bound);
    indices
        .get(position)
        .map_or(Ok(()), |&index| Err(out_of_range(operand, position, index, bound)))
}

/// How many come before the first that is not. Four a trip share their load and their loop's branch.
#[inline(never)]
fn count_below(indices: &[u32], bound: usize) -> usize {
    let (is_below, mut rest) = (|index: u32| (index as usize) < bound, indices);
    while let [a, b, c, d, ref others @ ..] = *rest
        && is_below(a) & is_below(b) & is_below(c) & is_below(d)
    {
        rest = others;
    }
    while let [a, ref others @ ..] = *rest
        && is_below(a)
    {
        rest = others;
    }
    indices.len() - rest.len()
}

fn out_of_range(operand: &'static str, position: usize, index: u32, bound: usize) -> Error {
    Error::IndexOutOfRange { operand, position, index: index as usize, bound }
}
