//! Loops over registers, written out or kept rolled.

use super::Isa;

/// `for index in 0..K { … }`, for a constant `K` of at most 8. Firmware is optimised for size,
/// where the compiler would keep the loop and so keep the arrays that it indexes in memory.
macro_rules! unroll {
    (for $index:ident in 0..$count:tt $body:block) => {{
        const { assert!($count <= 8) };
        unroll!($index, $count, $body, 0 1 2 3 4 5 6 7);
    }};
    ($index:ident, $count:tt, $body:block, $($number:literal)*) => {$(
        if const { $number < $count } {
            let $index: usize = $number;
            $body
        }
    )*};
}
pub(crate) use unroll;

/// Keeps the loop around it rolled, at no cost. Unrolled, a loop of a few trips gains branches that
/// a predictor must learn too.
#[inline(always)]
pub fn stay_rolled<S: Isa>() {
    if const { !S::IS_SCALAR } {
        // SAFETY: there is no instruction.
        unsafe { core::arch::asm!("", options(nomem, nostack, preserves_flags)) }
    }
}
