//! What an inner loop tells the compiler and the core. None of it changes a result.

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

/// Marks a branch as seldom taken.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// Where a prefetched line goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    /// For what is read within the next few rows. A second fetch, from the next level, would cost more.
    First,
    /// For what is read much later.
    Second,
}

/// Says that `address`, which need not be valid, will soon be used.
#[allow(unused_variables, reason = "only hosts have caches")]
#[inline(always)]
pub fn prefetch<T>(address: *const T, into: Cache) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has the instruction, which never faults and changes nothing that a program can see.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match into {
            Cache::First => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            Cache::Second => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instruction never faults, and changes nothing that a program can see.
    unsafe {
        use core::arch::asm;
        match into {
            Cache::First => {
                asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack))
            }
            Cache::Second => {
                asm!("prfm pldl2keep, [{}]", in(reg) address.addr(), options(nomem, nostack))
            }
        }
    }
}
