//! gsddmm by [`Swizzle`]s: element-wise operations, and dot products of a few terms.

use core::marker::PhantomData;

use crate::hints::unroll;
use crate::micro::parts::{
    Combine, EdgeBlock, GROUP, Isa, LHS, Lanes, OUT, RHS, Swizzle, Vector, enter,
};
use crate::spec::Op;

/// Each result is the sum of `op` over `TERMS` neighbours in each operand.
pub struct Writer<T, S, C, const TERMS: usize> {
    pub simd: S,
    pub op: Op,
    pub types: PhantomData<(T, C)>,
}

impl<T: Lanes, S: Isa, C: Combine<T>, const TERMS: usize> Writer<T, S, C, TERMS> {
    /// # Safety
    /// - `swizzles` were planned for the block's views and for `TERMS`.
    #[inline(always)]
    pub unsafe fn write_block(&self, block: &EdgeBlock<T>, swizzles: &[Swizzle<S>]) {
        // SAFETY: each arm takes these same swizzles.
        unsafe {
            match *swizzles {
                [a] if const { !S::IS_SCALAR } => self.with_few(block, &[a]),
                [a, b] if const { !S::IS_SCALAR } => self.with_few(block, &[a, b]),
                [a, b, c] if const { !S::IS_SCALAR } => self.with_few(block, &[a, b, c]),
                _ => self.with_many(block, swizzles),
            }
        }
    }

    /// The plan stays in registers.
    ///
    /// # Safety
    /// - `swizzles` were planned for the block's views and for `TERMS`.
    #[inline(never)]
    unsafe fn with_few<const K: usize>(&self, block: &EdgeBlock<T>, swizzles: &[Swizzle<S>; K]) {
        // SAFETY: the rows are those of the block's edges.
        enter!(self.simd, unsafe {
            let (op, block, swizzles) = (self.op, *block, *swizzles);
            for edge in 0..block.len {
                let rows = block.edge(edge);
                unroll!(for index in 0..K {
                    Self::write(self.simd, op, &swizzles[index], rows);
                });
            }
        });
    }

    /// A group of edges shares each load of the plan.
    ///
    /// # Safety
    /// - `swizzles` were planned for the block's views and for `TERMS`.
    #[inline(never)]
    unsafe fn with_many(&self, block: &EdgeBlock<T>, swizzles: &[Swizzle<S>]) {
        // SAFETY: each group starts within the block, and has the rows of its edges.
        enter!(self.simd, unsafe {
            let (op, block, mut first) = (self.op, *block, 0);
            while first < block.len {
                let group = block.group(first);
                for &swizzle in swizzles {
                    for rows in group {
                        Self::write(self.simd, op, &swizzle, rows);
                    }
                }
                first += GROUP;
            }
        });
    }

    /// # Safety
    /// - The rows are those of an edge in the views that `swizzle` was planned for, with `TERMS`.
    #[inline(always)]
    unsafe fn write(simd: S, op: Op, swizzle: &Swizzle<S>, [lhs, rhs, out]: [*mut T; 3]) {
        debug_assert!(TERMS <= Vector::<T, S>::LANES);
        // SAFETY: its windows hold every term, and its results lie within the output row.
        unsafe {
            let (lhs, rhs) = (swizzle.window(simd, LHS, lhs), swizzle.window(simd, RHS, rhs));
            let mut results = Vector::zero(simd);
            unroll!(for term in 0..TERMS {
                let lhs = lhs.permute(swizzle.order::<T>(simd, LHS, term));
                let rhs = rhs.permute(swizzle.order::<T>(simd, RHS, term));
                results = if TERMS == 1 {
                    C::apply(op, lhs, rhs)
                } else {
                    C::add_to(op, results, lhs, rhs)
                };
            });
            results.store(Some(swizzle.results), out.offset(swizzle.offsets[OUT]));
        }
    }
}
