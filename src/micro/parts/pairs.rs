//! Loops over one contiguous row of each operand, which a core may bring, and what repeats them.

use super::{EdgeBlock, Line};
use crate::spec::Op;

/// What a core may have a loop for.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only some targets have such a core")]
pub enum Pairing {
    /// `out = op(lhs, rhs)`.
    Each(Op),
    /// The same with one element of `rhs`.
    WithScalar(Op),
    /// `out += lhs · rhs`, with one element of `rhs`.
    AddScaled,
    /// One element of `out` is set to the dot product, or has it added.
    Dot,
    AddDot,
    /// `out` is set to one element of `lhs`.
    Fill,
    /// `out = relu(lhs)`.
    Relu,
}

impl Pairing {
    /// For operands with these steps along a row.
    #[inline(always)]
    pub fn of(op: Op, steps: [isize; 2]) -> Option<Self> {
        match steps {
            [1, 1] => Some(Self::Each(op)),
            [1, 0] => Some(Self::WithScalar(op)),
            _ => None,
        }
    }
}

/// Both loops take the length of the rows. It must not be 0, and the rows must hold what the pairing reads
/// and writes. A row of the output is one of an operand, or apart from both.
#[derive(Clone, Copy)]
pub struct PairLoops<T> {
    pub row: RowLoop<T>,
    /// `row` for each edge, without the calls.
    pub edges: unsafe fn(&EdgeBlock<T>, usize),
}

/// Takes a row of the output, of the left operand and of the right one.
pub type RowLoop<T> = unsafe fn(*mut T, *const T, *const T, usize);

/// Smaller than a copy of [`PairLoops::edges`] for each operation, and slower by the calls.
///
/// # Safety
/// - The rows of each edge start what the loop takes.
#[inline(never)]
pub unsafe fn over_edges<T: Copy>(row_loop: RowLoop<T>, block: &EdgeBlock<T>, len: usize) {
    // SAFETY: those are the rows that it gets.
    unsafe { block.each_edge(|out, lhs, rhs| row_loop(out, lhs, rhs, len)) }
}

/// The lines are the left operand, the right one and the output.
///
/// # Safety
/// - Each of their first `rows` rows starts what the loop takes.
#[inline(never)]
pub unsafe fn over_rows<T: Copy>(
    row_loop: RowLoop<T>,
    lines: &[Line<T>; 3],
    rows: usize,
    len: usize,
) {
    let [mut lhs, mut rhs, mut out] = *lines;
    for _ in 0..rows {
        // SAFETY: each line now starts at the next of those rows.
        unsafe { row_loop(out.first, lhs.first, rhs.first, len) };
        (lhs, rhs, out) = (lhs.skip(1), rhs.skip(1), out.skip(1));
    }
}
