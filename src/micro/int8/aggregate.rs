//! Sums, means and extremes of the rows that edges bring to each node.

use core::mem::MaybeUninit;

use super::{BLOCK, FEW_EDGES, FewEdges, Results, own, portable};
use crate::Reduce;
use crate::micro::parts::{Indices, Isa, Line, enter};
use crate::spec::int8::Ratio;
use crate::target::HAS_SIMD;

/// It is *valid* if `indptr` does not fall, each of its positions has a source and any weight, each
/// source names a row of `x` with `width` elements, and `out` has a writable one for each node.
/// No sum passes 2³¹, and `Ratio::new` takes `ratio`.
pub struct ByteAggregation<'a> {
    pub reduce: Reduce,
    pub indptr: &'a [u32],
    /// Of any one node.
    pub most_edges: usize,
    pub sources: Indices,
    pub x: Line<i8>,
    /// `NONE` without any.
    pub weights: Line<i8>,
    /// Of `x`, the weights and `out`.
    pub zero_points: [i32; 3],
    pub ratio: f32,
    pub width: usize,
    pub out: Results,
}

impl ByteAggregation<'_> {
    /// # Safety
    /// - The job is valid, and `width` is not 0.
    #[inline(always)]
    pub unsafe fn run<S: Isa>(&self, simd: S) {
        // SAFETY: each node's edges are among the positions, and the loops share its columns.
        enter!(simd, unsafe {
            let all_done = if self.reduce == Reduce::Sum {
                self.few(0, self.indptr, self.most_edges)
            } else {
                0
            };
            for (node, ends) in
                self.indptr.windows(2).enumerate().take_while(|_| all_done < self.width)
            {
                let (first, count) = (ends[0] as usize, (ends[1] - ends[0]) as usize);
                let mut done = if all_done > 0 { all_done } else { self.few(node, ends, count) };
                while done < self.width {
                    if const { S::IS_SCALAR } {
                        self.block_apart(node, [first, count], done)
                    } else {
                        self.block(node, [first, count], done)
                    }
                    done += BLOCK;
                }
            }
        })
    }

    /// Returns how many of the first columns it has done, for the nodes from `node` on that `indptr`
    /// has. None has more than `most` edges, and for a mean there is one with that many.
    ///
    /// # Safety
    /// - The job is valid.
    #[inline(never)]
    unsafe fn few(&self, node: usize, indptr: &[u32], most: usize) -> usize {
        let (Results::Bytes(out), Some(sources), [_, .., last_end]) =
            (self.out, self.sources.array(), indptr)
        else {
            return 0;
        };
        if HAS_SIMD || !self.reduce.sums() || !self.weights.first.is_null() || most > FEW_EDGES {
            return 0;
        }
        let ratio = Ratio::of(if self.reduce == Reduce::Mean {
            self.ratio / most.max(1) as f32
        } else {
            self.ratio
        });
        let (zero_points, mut done) = ([self.zero_points[0], self.zero_points[2]], 0);
        let from = |column: usize| {
            debug_assert!(indptr.as_ptr() < last_end && column + 4 <= self.width);
            let (x, out) =
                (self.x.shifted(column as isize), out.skip(node).shifted(column as isize));
            FewEdges { indptr: indptr.as_ptr(), last_end, sources, x, out, ratio, zero_points }
        };
        let is_aligned = (self.x.first.addr() | self.x.step as usize).is_multiple_of(4);
        // SAFETY: each loop takes columns of the rows. The last sixteen may repeat some.
        unsafe {
            while done < self.width && ratio.shift <= 22 {
                if self.width >= 16 && own::sum_sixteen(&from(done.min(self.width - 16))) {
                    done += 16;
                } else if is_aligned && done + 4 <= self.width {
                    portable::sum_four(&from(done));
                    done += 4;
                } else {
                    break;
                }
            }
        }
        done
    }

    /// # Safety
    /// - The job is valid, these are the node's edges, and `column` is below `width`.
    #[inline(never)]
    unsafe fn block_apart(&self, node: usize, edges: [usize; 2], column: usize) {
        // SAFETY: the job is valid, and has that node and column.
        unsafe { self.block(node, edges, column) }
    }

    /// # Safety
    /// - The job is valid, these are the node's edges, and `column` is below `width`.
    #[inline(always)]
    unsafe fn block(&self, node: usize, [first, count]: [usize; 2], column: usize) {
        let ([x_zero, weight_zero, out_zero], len) =
            (self.zero_points, (self.width - column).min(BLOCK));
        debug_assert!(column < self.width);
        let mut room = MaybeUninit::<[i32; BLOCK]>::uninit();
        let (sums, mut total) = (room.as_mut_ptr().cast::<i32>(), 0i32);
        // SAFETY: each source's row has `len` columns from `column` on, as has the node's in `out`.
        unsafe {
            // Volatile, or this would call memset, which in firmware goes byte by byte.
            (0..len).for_each(|at| sums.add(at).write_volatile(0));
            for position in first..first + count {
                let row = self.x.at(self.sources.at(position)).add(column);
                if self.reduce.sums() || position == first {
                    let weight = if self.weights.first.is_null() {
                        1
                    } else {
                        i32::from(*self.weights.at(position)) - weight_zero
                    };
                    own::add_row(sums, row, weight, len);
                    total += weight;
                } else {
                    let flip = if self.reduce == Reduce::Min { -1 } else { 0 };
                    (0..len).for_each(|at| {
                        *sums.add(at) =
                            (*sums.add(at) ^ flip).max(i32::from(*row.add(at)) ^ flip) ^ flip
                    });
                }
            }
            let sum = |at| (*sums.add(at)).wrapping_sub(x_zero * total);
            match self.out {
                Results::Sums(out) => {
                    (0..len).for_each(|at| *out.at(node).add(column + at) = sum(at))
                }
                Results::Bytes(out) => {
                    let divides = self.reduce == Reduce::Mean && total != 0;
                    let ratio =
                        Ratio::of(if divides { self.ratio / total as f32 } else { self.ratio });
                    (0..len).for_each(|at| {
                        *out.at(node).add(column + at) = ratio.apply(sum(at), out_zero)
                    });
                }
            }
        }
    }
}
