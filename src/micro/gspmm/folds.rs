//! The loops of a core with little room: one that takes eight neighbours, and one for any strides.
//! Each serves every operation and reducer, and asks which once for each edge.

use core::ops::Range;

use super::rows::FloatAggregation;
use crate::micro::parts::*;
use crate::spec::Op;
use crate::target::HAS_VFP;
use crate::{NO_EDGE, Reduce};

/// Consecutive rows of the output, and the ends of their edges.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub first: usize,
    pub indptr: &'a [u32],
}

impl Nodes<'_> {
    /// Those before the first with more than a chain of edges.
    #[inline(never)]
    pub fn before_hub(self) -> Self {
        if cfg!(feature = "helium")
            && crate::micro::int8::greatest(self.indptr, true) as usize <= CHAIN
        {
            return self;
        }
        let mut count = 0;
        while let Some(rest @ &[start, end, ..]) = self.indptr.get(count..) {
            // Most rows are so short that several of them together are no hub.
            count += match rest.get(8) {
                Some(&later) if (later - start) as usize <= CHAIN => 8,
                _ if (end - start) as usize <= CHAIN => 1,
                _ => break,
            };
        }
        Self { indptr: self.indptr.get(..=count).unwrap_or(&[]), ..self }
    }
}

impl<T: Lanes> FloatAggregation<T> {
    /// Writes each node's weighted sum of one feature, which is a sparse matrix times a vector. Returns
    /// false, having done nothing, for any other work or if the weights are out of order.
    ///
    /// # Safety
    /// - The job is valid, `nodes` are rows of its output, and their positions are edges.
    #[inline(never)]
    pub unsafe fn weigh_scalars(&self, nodes: Nodes) -> bool {
        let is_product =
            self.op == Op::Mul && self.reduce.sums() && self.rhs.indices == Indices::POSITIONS;
        let (true, Some(sources), Some((&(mut position), ends))) =
            (is_product, self.lhs.indices.array(), nodes.indptr.split_first())
        else {
            return false;
        };
        let (x, mut out) = (self.lhs.rows, self.out.skip(nodes.first));
        let mut weights = self.rhs.rows.skip(position as usize);
        // SAFETY: `weights` and `out` keep in step with the positions and the nodes.
        unsafe {
            for &end in ends {
                let mut sum = T::ZERO;
                while position != end {
                    sum = sum + *x.at(*sources.add(position as usize) as usize) * *weights.first;
                    (weights, position) = (weights.skip(1), position + 1);
                }
                *out.first = sum;
                out = out.skip(1);
            }
        }
        true
    }

    /// Writes `K` results of each node from `column` on, without dividing a mean. Without `GENERAL`
    /// the operation is a copy or a product, and there is no `arg`. With `SUMS` it takes no extremes.
    ///
    /// # Safety
    /// - The job is valid, `nodes` are rows of its output, and their positions are edges.
    /// - Those columns lie within each row at `strides`. If `K` is above 1, those are 1, but the right
    ///   operand's may be 0.
    #[inline(never)]
    pub unsafe fn fold_columns<const K: usize, const GENERAL: bool, const SUMS: bool>(
        &self,
        nodes: Nodes,
        column: usize,
        strides: &[isize; 4],
    ) {
        debug_assert!(K == 1 || (strides[LHS] == 1 && strides[OUT] == 1));
        let shift = |operand: usize| strides[operand].wrapping_mul(column as isize);
        let (lhs, rhs) = (self.lhs.rows.shifted(shift(LHS)), self.rhs.rows.shifted(shift(RHS)));
        let (sums, is_min) = (SUMS || self.reduce.sums(), self.reduce == Reduce::Min);
        // The least is the greatest of the negated. An FPU multiplies faster than it moves bits.
        let factor = if is_min { -T::ONE } else { T::ONE };
        let signed = |value: T| match () {
            () if HAS_VFP && T::IS_SINGLE => value * factor,
            () if is_min => -value,
            () => value,
        };
        for (row, ends) in (nodes.first..).zip(nodes.indptr.windows(2)) {
            let Range { start, end } = ends[0] as usize..ends[1] as usize;
            let compares = !sums && start < end;
            let (mut results, mut winners) = const { ([T::ZERO; K], [0; K]) };
            if compares {
                unroll!(for index in 0..K {
                    (results[index], winners[index]) = (-T::INFINITY, start);
                });
            }
            // SAFETY: each position is an edge, and each index one of the `K` columns.
            unsafe {
                for position in start..end {
                    let mut messages = const { [T::ZERO; K] };
                    let from = lhs.at(self.lhs.indices.at(position));
                    unroll!(for index in 0..K {
                        messages[index] = *from.add(index);
                    });
                    if self.op != Op::Copy {
                        let others = Line::new(rhs.at(self.rhs.indices.at(position)), strides[RHS]);
                        combine(if GENERAL { self.op } else { Op::Mul }, &mut messages, others);
                    }
                    if sums {
                        unroll!(for index in 0..K {
                            results[index] = results[index] + messages[index];
                        });
                        continue;
                    }
                    unroll!(for index in 0..K {
                        let message = signed(messages[index]);
                        if !message.le(&results[index]) {
                            rarely();
                            if !results[index].is_nan() {
                                (results[index], winners[index]) = (message, position);
                            }
                        }
                    });
                }
                if compares {
                    unroll!(for index in 0..K {
                        results[index] = signed(results[index]);
                    });
                }
                let out = self.out.at(row).offset(shift(OUT));
                unroll!(for index in 0..K {
                    *out.add(index) = results[index];
                });
                if GENERAL && !self.arg.first.is_null() {
                    let arg = self.arg.at(row).offset(shift(ARG));
                    unroll!(for index in 0..K {
                        *arg.add(index) = if compares { winners[index] as u32 } else { NO_EDGE };
                    });
                    for index in (0..K).filter(|_| compares && self.edge_ids != Indices::POSITIONS)
                    {
                        *arg.add(index) = self.edge_ids.at(*arg.add(index) as usize) as u32;
                    }
                }
            }
        }
    }
}

/// # Safety
/// - `rhs` has `K` elements, and unless that is 1, a step of 1 or 0.
#[inline(always)]
unsafe fn combine<T: Lanes, const K: usize>(op: Op, lhs: &mut [T; K], rhs: Line<T>) {
    let mut others = *lhs;
    // SAFETY: each index is below `K`.
    unsafe {
        if rhs.step == 1 {
            unroll!(for index in 0..K {
                others[index] = *rhs.first.add(index);
            });
        } else {
            let only = *rhs.first;
            unroll!(for index in 0..K {
                others[index] = only;
            });
        }
    }
    macro_rules! each {
        ($left:ident $operator:tt $right:ident) => {
            unroll!(for index in 0..K {
                lhs[index] = $left[index] $operator $right[index];
            })
        };
    }
    match op {
        Op::Add => each!(lhs + others),
        Op::Sub => each!(lhs - others),
        Op::Mul => each!(lhs * others),
        Op::Div => each!(lhs / others),
        Op::SubFrom => each!(others - lhs),
        Op::DivInto => each!(others / lhs),
        Op::Copy => {}
    }
}
