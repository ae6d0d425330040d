//! The library itself.

use core::ffi::c_char;

use super::boundary::status_text;
use crate::Backend;

/// The KL_VERSION that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn kl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// "scalar", "avx2", "avx512" or "neon": the fastest that this CPU runs, which every call uses.
#[unsafe(no_mangle)]
pub extern "C" fn kl_backend_name() -> *const c_char {
    Backend::detect().names().1.as_ptr()
}

/// Static text, for any value.
#[unsafe(no_mangle)]
pub extern "C" fn kl_status_text(status: i32) -> *const c_char {
    status_text(status).as_ptr()
}
