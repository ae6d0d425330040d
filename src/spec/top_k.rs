//! The shapes of a top-k.

use crate::Error;
use crate::error::check_count;
use crate::view::Layout;

/// Returns k.
#[inline(never)]
pub fn check(x: &Layout, axis: usize, values: &Layout, indices: &Layout) -> Result<usize, Error> {
    let (len, _) = x.axis(axis)?;
    let k = values.shape().get(axis).map_or(0, |&k| k);
    let mut shape = x.with_rows(x.shape().first().map_or(0, |&rows| rows));
    shape.set(axis, k);
    values.check_shape("values", &shape)?;
    indices.check_shape("indices", &shape)?;
    check_k(k, len)?;
    check_count("x", if values.is_empty() { 0 } else { len })?;
    Ok(k)
}

#[inline(always)]
pub fn check_k(k: usize, candidates: usize) -> Result<(), Error> {
    if k > candidates {
        Err(Error::TooLarge { operand: "k", limit: candidates, actual: k })
    } else {
        Ok(())
    }
}
