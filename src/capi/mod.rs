//! The C ABI of `include/kernlet.h`: pointers become views, one operator runs, a status returns.
//!
//! Every function here has the one contract that the header states. A pointer is NULL, misaligned,
//! or valid for the length that comes with it; no other thread writes what the call uses; and a
//! graph's arrays are unchanged. All else is checked before a Rust reference to any data exists.

#[cfg(all(feature = "capi-panic-handler", target_arch = "arm", target_os = "none"))]
mod aeabi;
mod argument;
mod arrays;
mod claims;
mod dense;
mod enums;
mod exports;
mod gradients;
mod graph;
mod handle;
#[cfg(test)]
mod header_check;
mod learning;
mod meshgrid;
mod random;
mod rank;
mod rows;
mod status;
mod view;

use status::Status;

type Result<T = ()> = core::result::Result<T, Status>;

/// A static library needs one, though `scripts/footprint` shows that nothing calls it.
#[cfg(all(feature = "capi-panic-handler", panic = "abort", not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
