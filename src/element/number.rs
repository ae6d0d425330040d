//! What the floats and the 8- to 64-bit integers share: their order, and even steps.

pub(crate) trait Numeric: Copy + PartialOrd + 'static {
    /// Whether keys need more than 32 bits.
    const IS_WIDE: bool = size_of::<Self>() > 4;

    /// An integer with the same order, in which −0 is +0. No float has the key 0 or all ones.
    fn key(self) -> u64;
    /// Whether it is NaN.
    fn is_missing(self) -> bool;

    /// `self + index · step`.
    fn stepped(self, step: Self, index: u32) -> Self;
    /// Whether this type holds every value up to `stepped(step, index)`.
    fn can_step(self, step: Self, index: u32) -> bool;
    /// How many steps lead to `stop`. `None` for a step of 0, or a value that is not finite.
    fn steps_before(self, stop: Self, step: Self) -> Option<u64>;
}

pub(crate) trait Whole: Numeric {
    /// How far it lies above `low`.
    fn above(self, low: Self) -> u64;
    /// Wraps around.
    fn plus(self, distance: u64) -> Self;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
}

macro_rules! floats {
    ($($float:ident: $signed:ident, $bits:ident);*) => {$(
        impl Numeric for $float {
            #[inline(always)]
            fn key(self) -> u64 {
                let (bits, top) = (self.to_bits(), $signed::MIN as $bits);
                u64::from(if bits & top != 0 { bits.wrapping_neg() } else { bits | top })
            }
            #[inline(always)]
            fn is_missing(self) -> bool {
                self.abs().to_bits() > Self::INFINITY.to_bits()
            }
            #[inline(always)]
            fn stepped(self, step: Self, index: u32) -> Self {
                self + index as Self * step
            }
            fn can_step(self, step: Self, index: u32) -> bool {
                self.stepped(step, index).is_finite()
            }
            fn steps_before(self, stop: Self, step: Self) -> Option<u64> {
                let steps = libm::Libm::<$float>::ceil((stop - self) / step);
                // A step so long that the quotient underflows still gives the start.
                let least = u32::from(if step > 0.0 { self < stop } else { self > stop });
                let is_finite = (stop - self).is_finite() && step.is_finite();
                (is_finite && step != 0.0).then_some((steps as u32).max(least).into())
            }
        }
    )*};
}
floats!(f32: i32, u32; f64: i64, u64);

/// `value as f32`, for which libgcc would go through `f64` on a 32-bit core.
#[inline]
fn wide_to_f32(value: u64) -> f32 {
    let dropped = 32u32.saturating_sub(value.leading_zeros());
    // The lowest kept bit stands for all the dropped ones, so that it is rounded only once.
    let kept = (value >> dropped) as u32 | u32::from(value.trailing_zeros() < dropped);
    kept as f32 * f32::from_bits((127 + dropped) << 23)
}

macro_rules! integers {
    ($($integer:ident),*) => {$(
        impl Whole for $integer {
            #[inline(always)]
            fn above(self, low: Self) -> u64 {
                self.abs_diff(low).into()
            }
            #[inline(always)]
            fn plus(self, distance: u64) -> Self {
                self.wrapping_add(distance as Self)
            }
            #[inline(always)]
            fn to_f32(self) -> f32 {
                if size_of::<Self>() <= size_of::<usize>() {
                    return self as f32;
                }
                let magnitude = wide_to_f32(self.abs_diff(0).into());
                if self == self.max(0) { magnitude } else { -magnitude }
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }

        impl Numeric for $integer {
            #[inline(always)]
            fn key(self) -> u64 {
                self.above(Self::MIN)
            }
            #[inline(always)]
            fn is_missing(self) -> bool {
                false
            }
            #[inline(always)]
            fn stepped(self, step: Self, index: u32) -> Self {
                self.wrapping_add(step.wrapping_mul(index as Self))
            }
            fn can_step(self, step: Self, index: u32) -> bool {
                let room = self.abs_diff(if step > 0 { Self::MAX } else { Self::MIN });
                room.checked_div(step.abs_diff(0)).is_none_or(|most| u64::from(index) <= most.into())
            }
            fn steps_before(self, stop: Self, step: Self) -> Option<u64> {
                let distance = if (step > 0) == (self < stop) { self.abs_diff(stop) } else { 0 };
                let step = core::num::NonZero::new(step.abs_diff(0))?;
                Some(u64::from(distance / step) + u64::from(distance % step != 0))
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);

#[cfg(test)]
mod tests {
    #[test]
    fn wide_integers_round_like_a_cast() {
        // Just below, at and just above a tie, with an even and an odd neighbour, at every size.
        for leading in [0, 1, 0x100_0001, 0x100_0003, 0x1ff_ffff_u64] {
            for (shift, nudge) in (0..64).flat_map(|shift| [-1, 0, 1].map(|nudge| (shift, nudge))) {
                let value = (leading << shift).wrapping_add_signed(nudge);
                assert_eq!(super::wide_to_f32(value), value as f32, "{value:#x}");
            }
        }
    }
}
