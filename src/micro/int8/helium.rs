//! The loops for Helium, whose loops predicate their own tails. They have the contracts of `portable`.

use super::{ByteDots, FewEdges, Finish};
use crate::micro::parts::assembled;

pub const ROWS: usize = 1;

assembled!(pub dots(&ByteDots), "cortex-m55", "helium_dots.s");
assembled!(pub finish(&Finish), "cortex-m55", "helium_finish.s");
assembled!(pub add_row(*mut i32, *const i8, i32, usize), "cortex-m55", "helium_add_row.s");
assembled!(sum_nodes(&FewEdges), "cortex-m55", "helium_sums.s");
assembled!(find_greatest(*const u32, usize, &mut u32, bool), "cortex-m55", "helium_greatest.s");

#[inline(always)]
pub unsafe fn sum_sixteen(job: &FewEdges) -> bool {
    // SAFETY: the job is valid.
    unsafe { sum_nodes(job) };
    true
}

#[inline(always)]
pub fn greatest(values: &[u32], steps: bool) -> u32 {
    let mut most = 0;
    // SAFETY: the loop reads so many values, and for steps one more.
    unsafe {
        find_greatest(values.as_ptr(), values.len().saturating_sub(steps.into()), &mut most, steps)
    };
    most
}
