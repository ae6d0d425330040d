//! The parameters of the random fills.

use super::elementwise::check_not_negative;
use crate::error::{check_count, check_domain};
use crate::view::Layout;
use crate::{Error, Float, Integer};

pub fn check_uniform<T: Float>(low: T, high: T) -> Result<(), Error> {
    if low < high && (high - low).is_finite() { Ok(()) } else { Err(Error::BadInterval) }
}

pub fn check_normal<T: Float>(mean: T, std_dev: T) -> Result<(), Error> {
    check_domain(mean.is_finite(), "mean", "finite")?;
    check_not_negative("std_dev", std_dev)
}

pub fn check_probability(probability: f32) -> Result<(), Error> {
    check_domain((0.0..=1.0).contains(&probability), "probability", "within [0, 1]")
}

pub fn count_between<I: Integer>(low: I, high: I) -> Result<u64, Error> {
    if low < high { Ok(high.above(low)) } else { Err(Error::BadInterval) }
}

pub fn check_shuffle(rows: &Layout) -> Result<(), Error> {
    let (count, _) = rows.axis(0)?;
    if rows.is_empty() { Ok(()) } else { check_count("rows", count) }
}
