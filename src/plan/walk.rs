//! Broadcasting: collapses the axes of `N` operands into the fewest nested loops.
//!
//! An operand moves only along axes where it has the shape's own length. So whatever the shapes
//! are, the offsets of a walk never leave an operand that is not empty.

use crate::micro::parts::{Axis, Walk};
use crate::view::Axes;

impl<const N: usize, const AXES: usize> Walk<N, AXES> {
    /// Plans row-major loops over `shape`, which is part of the shape of a view that is not empty.
    /// The operands are aligned with it at the right.
    #[inline]
    pub fn plan(&mut self, shape: &[usize], operands: &[Axes<'_>; N]) {
        self.plan_without(usize::MAX, shape, operands);
    }

    /// As [`plan`](Self::plan) over the first operand's shape, but stays at index 0 of `axis`.
    #[inline]
    pub fn plan_across(&mut self, axis: usize, operands: &[Axes<'_>; N]) {
        self.plan_without(axis, operands[0].lens, operands);
    }

    /// As [`plan`](Self::plan), where the order of the visits does not matter.
    #[inline]
    pub fn plan_any_order(&mut self, shape: &[usize], operands: &[Axes<'_>; N]) {
        self.plan(shape, operands);
        self.follow_memory();
    }

    #[inline(never)]
    fn plan_without(&mut self, skipped: usize, shape: &[usize], operands: &[Axes<'_>; N]) {
        debug_assert!(self.run().len == 1, "a walk is planned once");
        for (axis, &len) in shape.iter().enumerate().rev() {
            if len <= 1 || axis == skipped {
                continue;
            }
            let mut strides = [0; N];
            for (slot, operand) in strides.iter_mut().zip(operands) {
                let axis = operand.lens.len().wrapping_sub(shape.len() - axis);
                if let (Some(&own_len), Some(&stride)) =
                    (operand.lens.get(axis), operand.strides.get(axis))
                    && own_len == len
                {
                    *slot = stride;
                }
            }
            self.wrap(Axis { len, strides });
        }
    }
}

/// The two in the other order, if `swaps`.
#[inline(always)]
pub fn turned<T>([a, b]: [T; 2], swaps: bool) -> [T; 2] {
    if swaps { [b, a] } else { [a, b] }
}
