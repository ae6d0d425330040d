//! The loops of an element-wise operator.

use super::{Machine, Planned, require};
use crate::Backend;
use crate::micro::parts::Walk;
use crate::view::{Axes, Layout};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPlan {
    pub backend: Backend,
    /// Whether the elements go through contiguous buffers.
    pub is_staged: bool,
}

impl MapPlan {
    /// Plans `walk` over the first of `layouts`. A function that `fuses` keeps its backend at any
    /// strides, so that its results do not depend on them. Any other is staged only to transpose.
    #[inline(always)]
    pub fn new<const N: usize>(
        machine: Machine,
        (outputs, fuses): (usize, bool),
        layouts: [&Layout; N],
        walk: &mut Walk<N>,
    ) -> Planned<Self> {
        if layouts[0].is_empty() {
            return Ok(None);
        }
        let mut axes = [Axes::NONE; N];
        for (axes, layout) in axes.iter_mut().zip(layouts) {
            // An operand without an element has none to repeat.
            require(!layout.is_empty())?;
            *axes = layout.axes();
        }
        walk.plan_any_order(layouts[0].shape(), &axes);
        let is_dense = walk.run().suits_lanes(outputs);
        let is_staged =
            !is_dense && machine.lanes() > 1 && (fuses || walk.run().crosses(walk.rows()));
        let machine =
            if is_staged { machine } else { machine.if_lanes(is_dense).for_width(walk.run().len) };
        Ok(Some(Self { backend: machine.backend, is_staged }))
    }
}
