//! The C ABI: pointers become views, one operator runs, a status returns.
//!
//! Each family's file is the one description of its C functions. `scripts/make-header` turns their
//! signatures and comments into `include/kernlet.h`.
//!
//! # Safety
//! Every function has the contract that the header states, here called *the C contract*:
//! - A pointer is NULL, misaligned, or valid for the length that comes with it.
//! - No other thread writes what the call uses.
//! - A graph's arrays are unchanged.
//!
//! All else is checked before a Rust reference to any data exists.

#![allow(clippy::too_many_arguments, reason = "the C signatures are fixed")]

#[cfg(all(feature = "capi-panic-handler", target_arch = "arm", target_os = "none"))]
mod aeabi;

#[macro_use]
pub(crate) mod boundary;

mod activations;
mod attention;
mod compact;
mod elementwise;
mod gcn_norm;
mod gemv;
mod gradients;
mod graph;
mod gsddmm;
mod gspmm;
pub(crate) mod int8;
mod layer_norm;
mod library;
mod matmul;
mod meshgrid;
mod models;
mod neighbours;
mod random;
mod ranges;
pub(crate) mod rank;
mod reduce;
mod rows;
mod samplers;
mod softmax;
mod top_k;
pub(crate) mod training;

/// A static library needs one, though `scripts/footprint` shows that nothing calls it.
#[cfg(all(feature = "capi-panic-handler", panic = "abort", not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
