//! The loops of a core with little room: one that takes eight neighbours, and one for any strides.
//! Each serves every operation and reducer, and asks which once for each edge.

use core::ops::Range;

use super::rows::FloatAggregation;
use crate::hints::{rarely, unroll};
use crate::micro::parts::{ARG, Indices, LHS, Lanes, Line, OUT, RHS};
use crate::spec::Op;
use crate::target::HAS_VFP;
use crate::{NO_EDGE, Reduce};

/// Consecutive rows of the output, and the ends of their edges.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub first: usize,
    pub indptr: &'a [u32],
}

impl<T: Lanes> FloatAggregation<T> {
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
