//! One attempt of each sampler whose parameters vary by element. These bits are permanent.
//!
//! As in `variate`, nothing is fused. Each condition can become a selection, so a loop over attempts
//! vectorises. Square roots would prevent that, so the caller takes them.

use super::Variate;

/// The most draws of an attempt.
pub(crate) const MOST_DRAWS: usize = 6;

/// What an attempt is made from.
pub(crate) struct Given<T> {
    pub parameters: [T; 2],
    /// Of [`Sampler::radicand`] of each.
    pub roots: [T; 2],
    /// The sampler's normal draws, and then its uniform ones on (0, 1].
    pub draws: [T; MOST_DRAWS],
}

pub(crate) trait Sampler<T: Variate>: Copy {
    type Value: Copy;
    const NORMALS: usize;
    const DRAWS: usize;
    /// How many of the parameters need a root.
    const ROOTS: usize;
    /// Of the parameters. A single one is given twice.
    const NAMES: &[&str];
    const DOMAIN: &str = "finite and above 0";

    #[inline(always)]
    fn allows(parameter: T) -> bool {
        (parameter > T::ZERO) & (parameter < T::INFINITY)
    }

    #[inline(always)]
    fn radicand(parameter: T) -> T {
        parameter
    }

    #[inline(always)]
    fn draw(number: usize, bits: u64) -> T {
        if number < Self::NORMALS { T::deviate(bits, T::depth(bits)) } else { T::above_zero(bits) }
    }

    /// NaN if it is rejected. With `LANES`, no loop ends early; the result is the same.
    fn attempt<const LANES: bool>(given: &Given<T>) -> T;

    fn value(accepted: T, first_parameter: T) -> Self::Value;
}

#[inline(always)]
fn of<T: Variate>(constant: f32) -> T {
    T::from_f32(constant)
}

#[inline(always)]
fn inverse<T: Variate>(count: u32) -> T {
    T::ONE / T::from_u32(count)
}

#[inline(always)]
fn log<T: Variate>(x: T) -> T {
    x.log2() * T::LN_2
}

/// NaN stays.
#[inline(always)]
fn at_least<T: Variate>(x: T, least: T) -> T {
    if x < least { least } else { x }
}

#[inline(always)]
fn abs<T: Variate>(x: T) -> T {
    at_least(x, -x)
}

#[derive(Clone, Copy)]
pub(crate) struct Exponential;

impl<T: Variate> Sampler<T> for Exponential {
    type Value = T;
    const NORMALS: usize = 0;
    const DRAWS: usize = 1;
    const ROOTS: usize = 0;
    const NAMES: &[&str] = &["scale"];

    #[inline(always)]
    fn attempt<const LANES: bool>(given: &Given<T>) -> T {
        (T::ZERO - log(given.draws[0])) * given.parameters[0]
    }

    #[inline(always)]
    fn value(accepted: T, _: T) -> T {
        accepted
    }
}

/// Marsaglia and Tsang's `d`. A shape below 1 is drawn as one more, and then shrunk.
#[inline(always)]
fn mode<T: Variate>(shape: T) -> T {
    (if shape < T::ONE { shape + T::ONE } else { shape }) - inverse(3)
}

/// Their method (2000), or NaN. The test is rearranged so that nothing cancels for a large shape.
#[inline(always)]
fn unshrunk_gamma<T: Variate>(shape: T, root: T, z: T, u: T) -> T {
    let (d, three) = (mode(shape), of::<T>(3.0));
    let y = z / (three * root);
    let (t, square) = (T::ONE + y, y * y);
    // What is left of log(1 + y) after its first three terms.
    let rest = || match abs(y) < inverse(32) {
        true => -(square * square) * (-y).polynomial(&[9, 8, 7, 6, 5, 4].map(inverse)),
        false => log(t) - y + square * (T::HALF - y * inverse(3)),
    };
    let is_squeezed = u < T::ONE - of::<T>(0.0331) * ((z * z) * (z * z));
    if !(t > T::ZERO && (is_squeezed || log(u) < d * (three * rest()))) {
        return T::NAN;
    }
    if y > -T::HALF { d + d * (y * (three + y * (three + y))) } else { d * (t * t * t) }
}

/// The base-2 logarithm of what shrinks a gamma, times its shape.
#[inline(always)]
fn shrinking<T: Variate>(shape: T, u: T) -> T {
    if shape < T::ONE { u.log2() } else { T::ZERO }
}

#[derive(Clone, Copy)]
pub(crate) struct Gamma;

impl<T: Variate> Sampler<T> for Gamma {
    type Value = T;
    const NORMALS: usize = 1;
    const DRAWS: usize = 3;
    const ROOTS: usize = 1;
    const NAMES: &[&str] = &["shape", "scale"];

    #[inline(always)]
    fn radicand(shape: T) -> T {
        mode(shape)
    }

    #[inline(always)]
    fn attempt<const LANES: bool>(given: &Given<T>) -> T {
        let ([shape, scale], [z, u, v, ..]) = (given.parameters, given.draws);
        let factor = if shape < T::ONE { (v.log2() / shape).exp2() } else { T::ONE };
        at_least(unshrunk_gamma(shape, given.roots[0], z, u) * factor * scale, T::LEAST_NORMAL)
    }

    #[inline(always)]
    fn value(accepted: T, _: T) -> T {
        accepted
    }
}

/// The first of two gammas over their sum. Only the ratio of their shrinking matters, which does not
/// underflow where both do.
#[derive(Clone, Copy)]
pub(crate) struct Beta;

impl<T: Variate> Sampler<T> for Beta {
    type Value = T;
    const NORMALS: usize = 2;
    const DRAWS: usize = 6;
    const ROOTS: usize = 2;
    const NAMES: &[&str] = &["alpha", "beta"];

    #[inline(always)]
    fn radicand(shape: T) -> T {
        mode(shape)
    }

    #[inline(always)]
    fn attempt<const LANES: bool>(given: &Given<T>) -> T {
        let ([a, b], [a_z, b_z, a_u, b_u, a_v, b_v]) = (given.parameters, given.draws);
        let mut first = T::HALF * unshrunk_gamma(a, given.roots[0], a_z, a_u);
        let mut second = T::HALF * unshrunk_gamma(b, given.roots[1], b_z, b_u);
        let least = if a < b { a } else { b };
        if least < T::ONE {
            let lead = (shrinking(a, a_v) * (least / a) - shrinking(b, b_v) * (least / b)) / least;
            let factor = (-abs(lead)).exp2();
            (first, second) =
                if lead < T::ZERO { (first * factor, second) } else { (first, second * factor) };
        }
        -at_least(-at_least(first / (first + second), T::LEAST_NORMAL), -T::ONE.next_down())
    }

    #[inline(always)]
    fn value(accepted: T, _: T) -> T {
        accepted
    }
}

/// An attempt gives the distance from a whole number near the rate, as a float could not hold the count.
#[derive(Clone, Copy)]
pub(crate) struct Poisson;

impl Poisson {
    #[inline(always)]
    fn base<T: Variate>(rate: T) -> T {
        (rate + T::ONE / T::EPSILON) - T::ONE / T::EPSILON
    }

    /// How many of the first cumulative probabilities are below `u`.
    #[inline(always)]
    fn by_inversion<T: Variate, const LANES: bool>(rate: T, u: T) -> T {
        let mut term = (-rate / T::LN_2).exp2();
        let (mut total, mut count) = (term, T::ZERO);
        for group in 0..6 {
            for next in 8 * group + 1..8 * group + 9 {
                count = count + if total < u { T::ONE } else { T::ZERO };
                term = term * (rate * inverse(next));
                total = total + term;
                if !LANES && total >= u {
                    return count;
                }
            }
        }
        if total < u { T::NAN } else { count }
    }

    /// Hörmann's transformed rejection (PTRS, 1993), with the probability in Loader's form (2000), in
    /// which nothing cancels.
    #[inline(always)]
    fn by_rejection<T: Variate>(rate: T, root: T, u: T, v: T) -> T {
        let b = of::<T>(0.931) + of::<T>(2.53) * root;
        let (a, base) = (of::<T>(0.02483) * b - of(0.059), Self::base(rate));
        let (u, fraction) = (u - T::HALF, rate - base);
        let edge = T::HALF - abs(u);
        let x = ((a + a) / edge + b) * u + (fraction + of(0.43));
        let nearest = (x + of::<T>(1.5) / T::EPSILON) - of::<T>(1.5) / T::EPSILON;
        let offset = if nearest > x { nearest - T::ONE } else { nearest };
        if edge >= of(0.07) && v <= of::<T>(0.9277) - of::<T>(3.6224) / (b - of(2.0)) {
            return offset;
        }
        let (k, excess) = (base + offset, offset - fraction);
        let s = excess / (k + rate);
        let deviance = match abs(s) < inverse(8) {
            true => {
                s * (excess
                    + (k + k)
                        * (s * s)
                        * (s * s).polynomial(&[15, 13, 11, 9, 7, 5, 3].map(inverse)))
            }
            false => k * log(k / rate) - excess,
        };
        let stirling =
            (T::ONE / (k * k)).polynomial(&[inverse(1260), -inverse::<T>(360), inverse(12)]) / k;
        let surprise = match k > T::ZERO {
            true => deviance + stirling + T::HALF * log(of::<T>(core::f32::consts::TAU) * k),
            false => rate,
        };
        let hat = (of::<T>(1.1239) + of::<T>(1.1328) / (b - of(3.4))) / (a / (edge * edge) + b);
        let is_inside = k >= T::ZERO && (edge >= of(0.013) || v <= edge);
        if is_inside && log(v * hat) <= -surprise { offset } else { T::NAN }
    }
}

impl<T: Variate> Sampler<T> for Poisson {
    type Value = u32;
    const NORMALS: usize = 0;
    const DRAWS: usize = 2;
    const ROOTS: usize = 1;
    const NAMES: &[&str] = &["rate"];
    const DOMAIN: &str = "from 0 to 2^31";

    #[inline(always)]
    fn allows(rate: T) -> bool {
        (rate >= T::ZERO) & (rate <= T::from_u32(1 << 31))
    }

    #[inline(always)]
    fn attempt<const LANES: bool>(given: &Given<T>) -> T {
        let ([rate, _], [u, v, ..]) = (given.parameters, given.draws);
        match rate < of(10.0) {
            true => Self::by_inversion::<T, LANES>(rate, u) - Self::base(rate),
            false => Self::by_rejection(rate, given.roots[0], u, v),
        }
    }

    #[inline(always)]
    fn value(offset: T, rate: T) -> u32 {
        // Adding this leaves a small whole number in the low bits.
        let rounder = of::<T>(1.5) / T::EPSILON;
        Self::base(rate)
            .to_u32()
            .wrapping_add((offset + rounder).carried().wrapping_sub(rounder.carried()))
    }
}
