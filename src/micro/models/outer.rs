//! The update of a matrix that learns: each of its rows takes a multiple of one vector.

use super::BLOCK;
use crate::Backend;
use crate::micro::dispatch;
use crate::micro::parts::{Isa, Vector, enter};

/// `sums[row][column] += factors[row] · x[column]`, in the whole blocks of columns. A factor of 0
/// skips its row, as about half do after a ReLU.
///
/// # Safety
/// - `rows` is at least 1, and `width` at least [`BLOCK`].
/// - `factors` has `rows` elements and `x` has `width`. `sums` is writable for `rows · width`.
#[inline(always)]
pub unsafe fn add_outer(
    factors: *const f32,
    rows: usize,
    x: *const f32,
    sums: *mut f32,
    width: usize,
) {
    debug_assert!(rows > 0 && width >= BLOCK);
    debug_assert!(factors.is_aligned() && x.is_aligned() && sums.is_aligned());
    // SAFETY: each loop takes `rows` factors, and whole registers of the first `width` columns.
    unsafe {
        #[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
        if crate::target::HAS_VFP {
            return super::arm::add_outer(factors, rows, x, sums, width);
        }
        dispatch!(Backend::detect(), |simd| enter!(simd, {
            in_vectors(simd, factors, rows, x, sums, width)
        }))
    }
}

/// # Safety
/// - `factors` has `rows` elements and `x` has `width`. `sums` is writable for `rows · width`.
#[inline(always)]
unsafe fn in_vectors<S: Isa>(
    simd: S,
    factors: *const f32,
    rows: usize,
    x: *const f32,
    sums: *mut f32,
    width: usize,
) {
    let (lanes, zero) = (Vector::<f32, S>::LANES, Vector::<f32, S>::zero(simd));
    for row in 0..rows {
        // SAFETY: a block is whole registers, so none passes the end of its row.
        unsafe {
            let (factor, own) = (*factors.add(row), sums.add(row * width));
            let live = if factor.to_bits() << 1 == 0 { 0 } else { width / BLOCK * BLOCK / lanes };
            for at in (0..live).map(|register| register * lanes) {
                let old = Vector::load(simd, None, own.add(at));
                Vector::load(simd, None, x.add(at))
                    .mul_add(zero.all(factor), old)
                    .store(None, own.add(at));
            }
        }
    }
}
