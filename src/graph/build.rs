//! The graphs that are built in the caller's storage, by a stable counting sort:
//!
//! ```text
//! next[row] = the number of edges in the rows before it
//! for each edge, in id order:
//!     store it at next[its row], and add 1 to that
//! ```
//!
//! `next` lies in `indptr` from its second entry on, where it ends as the end of each row. Every index
//! is checked before the first write, so the loops check none.

use core::marker::PhantomData;

use super::Graph;
use super::checks::{check_counts, check_indices};
use crate::Error;
use crate::error::{check_count, check_len, split};
use crate::hints::{Cache, prefetch, unroll};
use crate::target::{HAS_CACHES, HAS_SIMD};

/// With more edges, the arrays outgrow a core's own caches, and scattered writes would wait in turn. With
/// fewer, to prefetch loses a tenth.
const FAR_EDGES: usize = 1 << 18;
/// How many edges before its write a slot is asked for.
const AHEAD: usize = 48;

impl<'a> Graph<'a> {
    /// The storage that [`from_coo`](Self::from_coo) needs. Saturates at `usize::MAX`.
    pub const fn storage_len(num_dst: usize, num_edges: usize) -> usize {
        num_dst.saturating_add(1).saturating_add(num_edges.saturating_mul(2))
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
        let is_sorted = is_sorted(dst) && dst.last().is_none_or(|&last| (last as usize) < num_dst);
        if !is_sorted {
            check_indices("dst", dst, num_dst)?;
        }
        // SAFETY: each of `dst` is a row, and takes one slot. The lists and the arrays have one length.
        unsafe {
            // Then ids are just positions, and the kernels need not look them up.
            if is_sorted {
                arrays.end_rows(dst);
                core::ptr::copy_nonoverlapping(src.as_ptr(), arrays.src, src.len());
                return Ok(Self { edge_id: None, ..arrays.into_graph(num_src) });
            }
            arrays.make_rows(dst);
            let is_far = HAS_CACHES && src.len() > FAR_EDGES;
            if is_far {
                for (id, &row) in dst.iter().enumerate() {
                    if let Some(&later) = dst.get(id + AHEAD) {
                        let slot = *arrays.indptr.add(1 + later as usize) as usize;
                        prefetch(arrays.edge_id.add(slot), Cache::First);
                        prefetch(arrays.src.add(slot), Cache::First);
                    }
                    arrays.put(arrays.take(row), *src.get_unchecked(id), id as u32);
                }
            } else {
                each(
                    dst,
                    #[inline(always)]
                    |id, row| arrays.put(arrays.take(row), *src.get_unchecked(id), id as u32),
                );
            }
            Ok(arrays.into_graph(num_src))
        }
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
        // SAFETY: each source is a row of the arrays, and each edge takes one slot.
        unsafe {
            arrays.make_rows(self.src);
            match self.edge_id {
                Some(ids) => self.reverse_by_id(ids, &arrays),
                None => self.each_position(|row, position| {
                    let slot = arrays.take(*self.src.get_unchecked(position));
                    arrays.put(slot, row as u32, position as u32);
                }),
            }
            Ok(arrays.into_graph(self.num_dst()))
        }
    }

    /// The two new arrays are all the room there is. So `edge_id` first has each id's new row, and
    /// then its slot. Each edge goes to that slot of `src` as one word, which is then unpacked.
    ///
    /// # Safety
    /// - The graph is whole, and `ids` are its own.
    /// - `arrays` are as long, and their rows have just been made for its sources.
    #[inline(always)]
    unsafe fn reverse_by_id(&self, ids: &[u32], arrays: &Arrays) {
        let packing = Packing::new(self);
        // SAFETY: the ids permute the slots, so each pass writes all that the next one reads.
        unsafe {
            let by_id = |position: usize| Some(arrays.edge_id.add(*ids.get(position)? as usize));
            let is_far = HAS_CACHES && ids.len() > FAR_EDGES;
            for (position, (&id, &source)) in ids.iter().zip(self.src).enumerate() {
                if is_far && let Some(later) = by_id(position + AHEAD) {
                    prefetch(later, Cache::First);
                }
                *arrays.edge_id.add(id as usize) = source;
            }
            for entry in (0..ids.len()).map(|id| arrays.edge_id.add(id)) {
                *entry = arrays.take(*entry) as u32;
            }
            self.each_position(|row, position| {
                if is_far && let Some(far) = by_id(position + 2 * AHEAD) {
                    prefetch(far, Cache::First);
                    prefetch(
                        arrays.src.add(
                            *arrays.edge_id.add(*ids.get_unchecked(position + AHEAD) as usize)
                                as usize,
                        ),
                        Cache::First,
                    );
                }
                let slot = *arrays.edge_id.add(*ids.get_unchecked(position) as usize);
                *arrays.src.add(slot as usize) = packing.pack(row, position);
            });
            for slot in 0..ids.len() {
                let word = *arrays.src.add(slot);
                let position = packing.position(word);
                arrays.put(slot, packing.row(word, position), *ids.get_unchecked(position));
            }
        }
    }

    /// Calls `visit` with the row and the position of each edge.
    #[inline(always)]
    fn each_position(&self, mut visit: impl FnMut(usize, usize)) {
        for (row, positions) in self.row_ranges().enumerate() {
            positions.for_each(|position| visit(row, position));
        }
    }

    /// Writes the number of edges out of each source. `out` holds `num_src` elements.
    pub fn out_degrees(&self, out: &mut [u32]) -> Result<(), Error> {
        check_len("out", self.num_src, out.len())?;
        let sources = self.src.get(self.positions(0..self.num_dst())).unwrap_or(&[]);
        // SAFETY: `out` has an element for each source.
        unsafe { count(sources, out.as_mut_ptr(), out.len()) };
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
        // SAFETY: each row moves on by the loops before it, so all slots are written once.
        unsafe {
            *arrays.indptr = 0;
            for (node, positions) in self.row_ranges().enumerate() {
                let last = positions.end + node;
                for position in positions {
                    arrays.put(position + node, *self.src.get_unchecked(position), position as u32);
                }
                arrays.put(last, node as u32, (self.num_edges + node) as u32);
                *arrays.indptr.add(node + 1) = last as u32 + 1;
            }
            // The old edges hold their positions, and the loops their ids, which are past those.
            if let Some(ids) = self.edge_id {
                for id in (0..num_edges).map(|slot| arrays.edge_id.add(slot)) {
                    *id = ids.get(*id as usize).copied().unwrap_or(*id);
                }
            }
            Ok(arrays.into_graph(nodes))
        }
    }
}

/// The three arrays of a graph that is being built in the caller's storage.
#[derive(Clone, Copy)]
struct Arrays<'a> {
    num_rows: usize,
    num_edges: usize,
    indptr: *mut u32,
    src: *mut u32,
    edge_id: *mut u32,
    storage: PhantomData<&'a mut [u32]>,
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    fn carve(num_rows: usize, num_edges: usize, storage: &'a mut [u32]) -> Result<Self, Error> {
        let indptr =
            split("storage", Graph::storage_len(num_rows, num_edges), storage)?.0.as_mut_ptr();
        let src = indptr.wrapping_add(num_rows + 1);
        let edge_id = src.wrapping_add(num_edges);
        Ok(Self { num_rows, num_edges, indptr, src, edge_id, storage: PhantomData })
    }

    /// Leaves room for an edge in each of `rows`.
    ///
    /// # Safety
    /// - Each of `rows` is below `num_rows`.
    #[inline(always)]
    unsafe fn make_rows(&self, rows: &[u32]) {
        debug_assert!(rows.len() == self.num_edges);
        // SAFETY: `indptr` has one entry more than there are rows.
        unsafe {
            *self.indptr = 0;
            let (next, mut total) = (self.indptr.add(1), 0);
            count(rows, next, self.num_rows);
            for start in core::slice::from_raw_parts_mut(next, self.num_rows) {
                (*start, total) = (total, total + *start);
            }
        }
    }

    /// Writes all of `indptr` for edges in the order of their `rows`. No branch depends on a degree.
    ///
    /// # Safety
    /// - Each of `rows` is below `num_rows`.
    #[inline(always)]
    unsafe fn end_rows(&self, rows: &[u32]) {
        // SAFETY: `indptr` has one entry more than there are rows.
        unsafe {
            self.indptr.write_bytes(0, self.num_rows + 1);
            for (position, &row) in rows.iter().enumerate() {
                *self.indptr.add(row as usize + 1) = position as u32 + 1;
            }
            let mut latest = 0;
            for end in core::slice::from_raw_parts_mut(self.indptr, self.num_rows + 1) {
                latest = latest.max(*end);
                *end = latest;
            }
        }
    }

    /// The next free slot of `row`.
    ///
    /// # Safety
    /// - [`make_rows`](Self::make_rows) left room for more edges in `row` than have been taken.
    #[inline(always)]
    unsafe fn take(&self, row: u32) -> usize {
        debug_assert!((row as usize) < self.num_rows);
        // SAFETY: such a row has its entry.
        unsafe {
            let next = self.indptr.add(1).add(row as usize);
            next.replace(*next + 1) as usize
        }
    }

    /// # Safety
    /// - `slot` is below `num_edges`.
    #[inline(always)]
    unsafe fn put(&self, slot: usize, src: u32, id: u32) {
        debug_assert!(slot < self.num_edges);
        // SAFETY: both arrays have that many.
        unsafe { (*self.src.add(slot), *self.edge_id.add(slot)) = (src, id) };
    }

    /// The arrays must now keep a graph's invariants.
    #[inline(always)]
    fn into_graph(self, num_src: usize) -> Graph<'a> {
        // SAFETY: each is a part of the storage, which is borrowed for as long and written no more.
        let part = |first, len| unsafe { core::slice::from_raw_parts(first, len) };
        let rows = [part(self.indptr, self.num_rows + 1), part(self.src, self.num_edges)];
        Graph::assembled(num_src, rows, Some(part(self.edge_id, self.num_edges)))
    }
}

/// Fits an edge's row and position into a word: the number of a group of rows, above the edge's offset in
/// that group. A group is one row, unless the rows times the greatest degree pass 2³².
#[derive(Clone, Copy)]
struct Packing<'a> {
    indptr: &'a [u32],
    /// A group has two to this power of rows.
    group_bits: u32,
    offset_bits: u32,
}

impl<'a> Packing<'a> {
    #[inline(always)]
    fn new(graph: &Graph<'a>) -> Self {
        let (rows, mut group_bits) = (graph.num_dst(), 0);
        loop {
            let last = rows.saturating_sub(1) >> group_bits;
            let offset_bits = (last as u32).leading_zeros().min(usize::BITS - 1);
            let edges = |group: usize| {
                graph.positions(group << group_bits..rows.min((group + 1) << group_bits)).len()
            };
            if last == 0 || (0..=last).all(|group| edges(group) <= 1 << offset_bits) {
                return Self { indptr: graph.indptr, group_bits, offset_bits };
            }
            group_bits += 1;
        }
    }

    /// # Safety
    /// - `row` is one of the graph's, and has the edge at `position`.
    #[inline(always)]
    unsafe fn pack(self, row: usize, position: usize) -> u32 {
        let group = row >> self.group_bits;
        // SAFETY: the group starts at that row or before.
        let start = unsafe { *self.indptr.get_unchecked(group << self.group_bits) };
        (group << self.offset_bits | (position - start as usize)) as u32
    }

    #[inline(always)]
    fn first_row(self, word: u32) -> usize {
        word as usize >> self.offset_bits << self.group_bits
    }

    /// # Safety
    /// - `word` comes from [`pack`](Self::pack).
    #[inline(always)]
    unsafe fn position(self, word: u32) -> usize {
        // SAFETY: its group starts at a row of the graph.
        let start = unsafe { *self.indptr.get_unchecked(self.first_row(word)) };
        start as usize + (word as usize & ((1 << self.offset_bits) - 1))
    }

    #[inline(always)]
    fn row(self, word: u32, position: usize) -> u32 {
        let first = self.first_row(word);
        if self.group_bits == 0 {
            return first as u32;
        }
        let later =
            self.indptr.get(first + 1..self.indptr.len().min(first + (1 << self.group_bits)));
        (first + later.unwrap_or(&[]).partition_point(|&start| start as usize <= position)) as u32
    }
}

/// With SIMD it takes a block at a time, in a loop that cannot stop early and so is vectorised.
#[inline(always)]
fn is_sorted(rows: &[u32]) -> bool {
    const BLOCK: usize = if HAS_SIMD { 256 } else { 1 };
    let mut pairs = rows.chunks(BLOCK).zip(rows.get(1..).unwrap_or(&[]).chunks(BLOCK));
    pairs.all(|(rows, next)| rows.iter().zip(next).fold(true, |all, (a, b)| all & (a <= b)))
}

/// Calls `visit` with each index and value. Firmware is optimised for size, which unrolls nothing.
#[inline(always)]
fn each(values: &[u32], mut visit: impl FnMut(usize, u32)) {
    let fours: &[[u32; 4]] = if HAS_CACHES { &[] } else { values.as_chunks().0 };
    let mut at = 0;
    for &four in fours {
        unroll!(for index in 0..4 {
            visit(at + index, four[index % 4]);
        });
        at += 4;
    }
    while let Some(&value) = values.get(at) {
        visit(at, value);
        at += 1;
    }
}

/// Writes how often each number below `len` is among `nodes`.
///
/// # Safety
/// - `counts` is writable for `len` elements, and each of `nodes` is below that.
#[inline(never)]
unsafe fn count(nodes: &[u32], counts: *mut u32, len: usize) {
    debug_assert!(nodes.iter().all(|&node| (node as usize) < len));
    // SAFETY: each node has its element.
    unsafe {
        counts.write_bytes(0, len);
        // Even after every four, a loop's branch would be a fifth of this work.
        let (bursts, rest) = if HAS_CACHES { (&[][..], nodes) } else { nodes.as_chunks::<16>() };
        for burst in bursts {
            unroll!(for half in 0..2 {
                unroll!(for index in 0..8 {
                    *counts.add(burst[8 * half + index] as usize) += 1;
                });
            });
        }
        each(
            rest,
            #[inline(always)]
            |_, node| *counts.add(node as usize) += 1,
        );
    }
}
