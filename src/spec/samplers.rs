//! The parameters of the samplers.

use crate::error::{check_count, check_domain};
use crate::{Error, Float, View};

/// Returns the greatest.
pub fn check_weights<T: Float>(weights: &View<T>) -> Result<T, Error> {
    let [count] = weights.layout().lens("weights")?;
    check_count("weights", count)?;
    let (mut greatest, mut are_sound) = (T::ZERO, true);
    for &weight in (0..count).filter_map(|at| weights.get(&[at])) {
        are_sound &= weight >= T::ZERO && weight < T::INFINITY;
        greatest = if weight > greatest { weight } else { greatest };
    }
    check_domain(are_sound && greatest > T::ZERO, "weights", "finite, at least 0, and not all 0")?;
    Ok(greatest)
}

/// A weight's whole share, of which the greatest has 2³¹.
#[inline(always)]
pub fn share<T: Float>(weight: T, greatest: T) -> u64 {
    (weight / greatest * T::from_u32(1 << 31)).to_u32().into()
}
