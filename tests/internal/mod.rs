//! Tests of private items. They are compiled as a module of the library.

extern crate std;

#[cfg(feature = "capi")]
#[allow(unsafe_code)]
mod header;
#[allow(unsafe_code)]
mod narrow_sums;
mod plans;
