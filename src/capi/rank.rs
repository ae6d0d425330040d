//! Ranks, sorted orders and rank correlations.

use super::Result;
use super::argument::{borrow, optional};
use super::claims::peek_one;
use super::enums::{self, RawRankOptions};
use super::view::{In, Out};
use crate::kernel::rank as kernel;
use crate::ops::rank as checks;
use crate::{Backend, Float, Number, RankOptions};

pub unsafe fn rank<X: Number, T: Float>(
    x: In<X>,
    axis: usize,
    options: *const RawRankOptions,
    out: Out<T>,
    scratch: *mut u64,
    scratch_len: usize,
) -> Result {
    let options = match optional(options) {
        // SAFETY: the module's contract, and nothing is borrowed yet.
        Some(options) => unsafe { peek_one(options) }?.decode()?,
        None => RankOptions::new(),
    };
    borrow!(x, out, scratch = (scratch, scratch_len));
    checks::check_lanes(x.layout(), axis, out.layout(), scratch_len)?;
    kernel::rank(Backend::detect(), x, axis, options, out, scratch);
    Ok(())
}

pub unsafe fn argsort<X: Number>(
    x: In<X>,
    axis: usize,
    descending: i32,
    out: Out<u32>,
    scratch: *mut u64,
    scratch_len: usize,
) -> Result {
    let direction = enums::direction(descending)?;
    borrow!(x, out, scratch = (scratch, scratch_len));
    checks::check_lanes(x.layout(), axis, out.layout(), scratch_len)?;
    kernel::argsort(Backend::detect(), x, axis, direction, out, scratch);
    Ok(())
}

pub unsafe fn spearman<X: Number, T: Float>(
    x: In<X>,
    y: In<X>,
    out: *mut T,
    scratch: *mut u64,
    scratch_len: usize,
) -> Result {
    borrow!(x, y, out, scratch = (scratch, scratch_len));
    out.write(checks::run_spearman(Backend::detect(), x, y, scratch)?);
    Ok(())
}

pub unsafe fn spearman_matrix<X: Number, T: Float>(
    x: In<X>,
    out: Out<T>,
    scratch: *mut u64,
    scratch_len: usize,
) -> Result {
    borrow!(x, out, scratch = (scratch, scratch_len));
    Ok(checks::run_spearman_matrix(Backend::detect(), x, out, scratch)?)
}
