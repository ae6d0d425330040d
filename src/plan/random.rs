//! The order of a random fill, and how it draws its words.

use super::Machine;
use crate::Backend;
use crate::micro::parts::Walk;
use crate::view::Layout;

/// Up to this many words are drawn one by one, sooner than lanes could be set up.
const SHORT_FILL: usize = 24;

/// Plans row-major order, whatever the strides. Returns whether there is any element.
#[inline(always)]
pub fn plan_draws(out: &Layout, walk: &mut Walk<1>) -> bool {
    if !out.is_empty() {
        walk.plan(out.shape(), &[out.axes()]);
    }
    !out.is_empty()
}

/// Whether this many words are best drawn in lanes.
#[inline(always)]
pub fn takes_blocks(backend: Backend, words: usize) -> bool {
    Machine::of::<u32>(backend).lanes() > 1 && words > SHORT_FILL
}
