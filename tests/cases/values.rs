//! Element types, and the values that cases fill them with.

use std::fmt::Debug;

use super::Source;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    /// Either sign, with every bit of the mantissa in use.
    Ordinary,
    /// Few enough for ties, and small enough for exact sums.
    SmallIntegers,
    /// Ordinary values among zeros, subnormals, infinities and NaN, or an integer's limits.
    Special,
    /// Any bits at all. Sums of these may overflow.
    Bits,
}

impl Palette {
    pub fn for_sums(source: &mut Source) -> Self {
        source.pick(&[Self::SmallIntegers, Self::Ordinary, Self::Special])
    }

    pub fn any(source: &mut Source) -> Self {
        source.pick(&[Self::SmallIntegers, Self::Ordinary, Self::Special, Self::Bits])
    }
}

pub trait Element: Copy + Debug + PartialOrd + 'static {
    /// Fills outputs before a call, and the gaps of every view.
    const CANARY: Self;

    fn draw(source: &mut Source, palette: Palette) -> Self;
    fn of(value: f64) -> Self;
    fn wide(self) -> f64;
    /// Equal bits, or both NaN.
    fn same(self, other: Self) -> bool;
}

pub trait Real: Element + kernlet::Float {
    const EPS: f64;
    const LEAST_NORMAL: f64;
    const LEAST_SUBNORMAL: f64;
}

macro_rules! floats {
    ($($float:ident),*) => {$(
        impl Element for $float {
            const CANARY: Self = -7777.25;

            fn draw(source: &mut Source, palette: Palette) -> Self {
                let (tiny, inf) = (Self::from_bits(1), Self::INFINITY);
                let specials = [0.0, -0.0, tiny, -tiny, inf, -inf, Self::NAN, -Self::NAN];
                match palette {
                    Palette::SmallIntegers => source.noise_below(9) as Self - 4.0,
                    Palette::Special if source.noise_below(6) == 0 => specials[source.noise_below(8)],
                    Palette::Bits => Self::from_bits(source.noise() as _),
                    _ => (source.noise() as i64 as f64 * 2f64.powi(-61)) as Self,
                }
            }
            fn of(value: f64) -> Self {
                value as Self
            }
            fn wide(self) -> f64 {
                self.into()
            }
            fn same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || (self.is_nan() && other.is_nan())
            }
        }

        impl Real for $float {
            const EPS: f64 = $float::EPSILON as f64;
            const LEAST_NORMAL: f64 = $float::MIN_POSITIVE as f64;
            const LEAST_SUBNORMAL: f64 = $float::from_bits(1) as f64;
        }
    )*};
}
floats!(f32, f64);

macro_rules! integers {
    ($($integer:ident),*) => {$(
        impl Element for $integer {
            const CANARY: Self = Self::MAX - 26;

            fn draw(source: &mut Source, palette: Palette) -> Self {
                let limits = [Self::MIN, Self::MIN + 1, 0, 1, Self::MAX - 1, Self::MAX];
                match palette {
                    Palette::SmallIntegers => source.noise_below(9) as Self,
                    Palette::Ordinary => (source.noise_below(2000) as i64 - 1000) as Self,
                    Palette::Special => limits[source.noise_below(6)],
                    Palette::Bits => source.noise() as Self,
                }
            }
            fn of(value: f64) -> Self {
                value as Self
            }
            fn wide(self) -> f64 {
                self as f64
            }
            fn same(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);
