//! The loops of a matrix product.

use super::{Machine, MatVecPlan, Planned, turned};
use crate::Error;
use crate::micro::parts::{CHAIN, CHAINS};
use crate::target::HAS_SIMD;
use crate::view::Layout;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatMulPlan {
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    /// Of `A`, `B` and `C`: to the next row, and to the next column.
    pub steps: [[isize; 2]; 3],
    /// Whether it computes `Cᵀ = Bᵀ·Aᵀ`, so that the operands have changed places.
    pub is_swapped: bool,
}

impl MatMulPlan {
    /// With `b_transposed`, `B` is the transpose of `b`.
    #[inline(always)]
    pub fn new(a: &Layout, b: &Layout, b_transposed: bool, c: &Layout) -> Planned<Self, Error> {
        let ([rows, depth], b_lens) = (a.lens("a")?, b.lens("b")?);
        let steps = |layout: &Layout| [layout.stride(0), layout.stride(1)];
        let [actual, columns] = turned(b_lens, b_transposed);
        if actual != depth {
            return Err(Error::WrongShape { operand: "b", axis: 0, expected: depth, actual });
        }
        c.check_shape("c", &[rows, columns])?;
        let (a, b, c) = (steps(a), turned(steps(b), b_transposed), steps(c));
        // The lanes go along the rows of `C`, and one column is a matrix-vector product.
        let is_swapped = HAS_SIMD && (rows == 1 || (columns > 1 && c[0] == 1));
        let ([a, b], [rows, columns]) =
            (turned([a, b], is_swapped), turned([rows, columns], is_swapped));
        let steps = [turned(a, is_swapped), turned(b, is_swapped), turned(c, is_swapped)];
        Ok((rows > 0 && columns > 0).then_some(Self { rows, depth, columns, steps, is_swapped }))
    }

    /// The plan of a product with one column, where it pays to have one.
    #[inline(always)]
    pub fn as_mat_vec(&self) -> Option<MatVecPlan> {
        let Self { rows, depth, steps: [a_steps, [x_step, _], [y_step, _]], .. } = *self;
        let column = MatVecPlan { rows, columns: depth, a_steps, x_step, y_step };
        (HAS_SIMD && self.columns == 1).then_some(column)
    }

    /// Whether `C` goes through a buffer, because lanes need contiguous rows.
    #[inline(always)]
    pub fn is_staged(&self, machine: Machine) -> bool {
        machine.lanes() > 1 && self.steps[2][1] != 1 && self.depth <= most_depth(machine)
    }
}

/// The most depth between carries. With SIMD, each panel is a chain of its own.
#[inline(always)]
pub fn most_depth(machine: Machine) -> usize {
    if machine.lanes() == 1 { CHAIN } else { CHAIN * CHAINS }
}
