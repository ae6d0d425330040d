//! A graph's edges in flat blocks, so that per-edge loops never branch on row ends.

use super::{Gathered, Indices, Isa, Lanes, Line, Vector};
use crate::hints::{Cache, prefetch};
use crate::spec::Target;
use crate::target::{CACHE_LINE, HAS_ROOM, HAS_SIMD};

pub const BLOCK_EDGES: usize = if HAS_ROOM { 256 } else { 24 };
/// For the gradients, which have more stack to spend, and more work for each block.
pub const MOST_EDGES: usize = if HAS_ROOM { BLOCK_EDGES } else { 32 };

/// The edges that share each load of a plan.
pub const GROUP: usize = if HAS_SIMD { 4 } else { 1 };

static COUNTING: [u32; MOST_EDGES] = {
    let (mut numbers, mut next) = ([0; MOST_EDGES], 0);
    while next < MOST_EDGES {
        numbers[next] = next as u32;
        next += 1;
    }
    numbers
};

/// The row that each edge of a block has in one view.
#[derive(Clone, Copy)]
pub struct EdgeRows<T> {
    rows: Line<T>,
    indices: *const u32,
}

impl<T: Copy> EdgeRows<T> {
    /// The first edge has the first row, and so on.
    #[inline(always)]
    pub fn counted(rows: Line<T>) -> Self {
        Self { rows, indices: COUNTING.as_ptr() }
    }

    /// The same rows. Indices that just count up become positions.
    #[inline(always)]
    pub fn gathered(self) -> Gathered<T> {
        let counts_up = self.indices == COUNTING.as_ptr();
        Gathered {
            rows: self.rows,
            indices: if counts_up { Indices::POSITIONS } else { Indices(self.indices) },
        }
    }

    #[inline(always)]
    pub fn shifted(self, offset: isize) -> Self {
        Self { rows: self.rows.shifted(offset), ..self }
    }

    /// # Safety
    /// - `edge` is below the block's length.
    #[inline(always)]
    pub unsafe fn at(self, edge: usize) -> *mut T {
        debug_assert!(edge < MOST_EDGES);
        // SAFETY: `indices` has an entry for each edge of the block.
        self.rows.at(unsafe { *self.indices.add(edge) } as usize)
    }
}

/// Asks for the first `len` elements of a row.
#[inline(always)]
pub fn prefetch_row<T>(row: *const T, len: usize) {
    let mut at = 0;
    while at < len {
        prefetch(row.wrapping_add(at), Cache::First);
        at += CACHE_LINE / size_of::<T>();
    }
}

/// Up to [`MOST_EDGES`] edges, and their rows in the left operand, the right one and the output.
#[derive(Clone, Copy)]
pub struct EdgeBlock<T> {
    pub len: usize,
    pub rows: [EdgeRows<T>; 3],
}

impl<T: Copy> EdgeBlock<T> {
    /// Parts of one edge's rows, as if each were an edge. The first `len` of `starts` say where they
    /// lie in the operands, and must outlive the block. In the output they are neighbours.
    #[inline(always)]
    pub fn within(
        [lhs, rhs, out]: [*mut T; 3],
        starts: &[[u32; BLOCK_EDGES]; 2],
        len: usize,
    ) -> Self {
        let parts = |first, starts: &[u32]| EdgeRows {
            rows: Line::new(first, 1),
            indices: starts.as_ptr(),
        };
        Self { len, rows: [parts(lhs, &starts[0]), parts(rhs, &starts[1]), parts(out, &COUNTING)] }
    }

    /// # Safety
    /// - `edge` is below the block's length.
    #[inline(always)]
    pub unsafe fn edge(&self, edge: usize) -> [*mut T; 3] {
        debug_assert!(edge < self.len);
        // SAFETY: the block has this edge.
        unsafe { [self.rows[0].at(edge), self.rows[1].at(edge), self.rows[2].at(edge)] }
    }

    /// Calls `visit` with each edge's row of the output, of the left operand and of the right one.
    ///
    /// # Safety
    /// - The indices of the block are alive.
    #[inline(always)]
    pub unsafe fn each_edge(&self, visit: impl Fn(*mut T, *const T, *const T)) {
        // With steps in bytes, an address is one multiply-add.
        let in_bytes = |EdgeRows { rows, indices }: EdgeRows<T>| EdgeRows::<u8> {
            rows: Line::new(rows.first.cast(), rows.in_bytes().step),
            indices,
        };
        let (lhs, rhs, out) =
            (in_bytes(self.rows[0]), in_bytes(self.rows[1]), in_bytes(self.rows[2]));
        for edge in 0..self.len {
            // SAFETY: the block has this edge.
            unsafe { visit(out.at(edge).cast(), lhs.at(edge).cast(), rhs.at(edge).cast()) };
        }
    }

    /// The rows of the edges from `first` on. Past the end, the last edge repeats.
    ///
    /// # Safety
    /// - `first` is below the block's length.
    #[inline(always)]
    pub unsafe fn group(&self, first: usize) -> [[*mut T; 3]; GROUP] {
        let mut group = [[core::ptr::null_mut(); 3]; GROUP];
        for (index, rows) in group.iter_mut().enumerate() {
            let edge = if index == 0 { first } else { (first + index).min(self.len - 1) };
            // SAFETY: the edge is below the length.
            *rows = unsafe { self.edge(edge) };
        }
        group
    }

    /// The block with each row starting at the offset for its view.
    #[inline(always)]
    pub fn shifted<const N: usize>(mut self, offsets: [isize; N]) -> Self {
        for (edge_rows, offset) in self.rows.iter_mut().zip(offsets) {
            *edge_rows = edge_rows.shifted(offset);
        }
        self
    }
}

/// Up to [`MOST_EDGES`] edges that are stored in a row.
pub struct Edges {
    pub len: usize,
    pub start: usize,
    pub sources: *const u32,
    pub destinations: *const u32,
    pub ids: Indices,
}

impl Edges {
    /// Their rows in a view. Those on `Dst` can be followed only if destinations were asked for.
    #[inline(always)]
    pub fn rows<T: Copy>(&self, (rows, on): (Line<T>, Target)) -> EdgeRows<T> {
        match (on, self.ids.array()) {
            (Target::Src, _) => EdgeRows { rows, indices: self.sources.wrapping_add(self.start) },
            (Target::Dst, _) => EdgeRows { rows, indices: self.destinations },
            (Target::Edge, None) => EdgeRows::counted(rows.skip(self.start)),
            (Target::Edge, Some(ids)) => EdgeRows { rows, indices: ids.wrapping_add(self.start) },
        }
    }

    /// The destination and the id of an edge.
    ///
    /// # Safety
    /// - `edge` is below `len`.
    /// - Destinations were asked for.
    #[inline(always)]
    pub unsafe fn destination_and_id(&self, edge: usize) -> (usize, u32) {
        debug_assert!(edge < self.len);
        // SAFETY: each array has an entry for each edge of the block.
        unsafe { (*self.destinations.add(edge) as usize, self.ids.at(self.start + edge) as u32) }
    }
}

impl<T: Lanes> Gathered<T> {
    /// The scalars of the edges from `position` on.
    ///
    /// # Safety
    /// - A whole register of edges starts at `position`.
    /// - The rows are one element apart.
    #[inline(always)]
    pub unsafe fn load<S: Isa>(self, simd: S, position: usize) -> Vector<T, S> {
        debug_assert!(self.rows.step == 1);
        let first = self.rows.first;
        // SAFETY: each of those edges has its index, and each index its row.
        unsafe {
            match self.indices.array() {
                None => Vector::load(simd, None, first.add(position)),
                Some(rows) => {
                    Vector::from_fn(simd, |lane| *first.add(*rows.add(position + lane) as usize))
                }
            }
        }
    }
}
