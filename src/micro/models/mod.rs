//! The products of compiled models: one row times constant weights, in the order that the compiler
//! has packed them. `python/kernlet/loops/products.py` defines each in the loop IR too.
//!
//! ```text
//! floats:    for each block of up to 16 outputs:       weights: [bias, a row for each input]
//!                sums = bias                           in registers
//!                for each input, unless a ReLU makes it 0:  sums += input · row
//! integers:  for each output:                          weights: [bias, shift, one for each input]
//!                y = (bias + x · weights) >> shift     which must fit y, or the call says so
//! ```
//!
//! A microcontroller's loops are chosen when the library is built, so a call costs no dispatch.

#[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu", feature = "dsp")))]
pub mod arm;
mod depthwise;
mod floats;
mod integers;
mod outer;

pub use depthwise::{CHANNELS, Channel, depthwise};
pub use floats::{BLOCK, float_product, sqrt};
pub use integers::{HEADER, SHORT, Small, long_product, short_product};
pub use outer::add_outer;

/// # Safety
/// - `entries` is aligned, and writable for `count`. No reference to them is in use.
pub unsafe fn sort(entries: *mut u64, count: usize) {
    debug_assert!(entries.is_aligned());
    // SAFETY: that is what a slice needs.
    super::rank::sort_in_place(unsafe { core::slice::from_raw_parts_mut(entries, count) })
}
