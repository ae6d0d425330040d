//! Seeded fills. Elements take words in row-major order, so neither the strides, the backend nor
//! the split into calls ever changes a value.

use crate::error::{check_count, check_domain};
use crate::kernel::random;
use crate::view::Layout;
use crate::{Backend, Error, Float, Integer, Rng, ViewMut};

/// Fills `out` uniformly from [`low`, `high`). An `f32` takes one word and an `f64` two.
///
/// # Errors
/// [`Error::BadInterval`] unless `low < high` and their difference is finite.
///
/// ```
/// use kernlet::{Backend, Rng, uniform};
///
/// let mut noise = [0.0f32; 100];
/// uniform(Backend::detect(), &mut Rng::new(1, 0), -0.5, 0.5, (&mut noise).into())?;
/// assert!(noise.iter().all(|value| (-0.5..0.5).contains(value)));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn uniform<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    low: T,
    high: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    check_uniform(low, high)?;
    T::uniform(backend, rng, low, high, &mut out);
    Ok(())
}

/// Fills `out` from a normal distribution, by the inverse CDF. An `f32` takes one word and an `f64`
/// two. Before scaling, a value `z` is within 2e-6 · max(1, |z|) of the exact one (`f64`: 1e-13).
///
/// # Errors
/// [`Error::OutOfDomain`] unless `mean` and `std_dev` are finite and `std_dev` is at least 0.
///
/// ```
/// use kernlet::{Backend, Rng, normal};
///
/// let mut samples = [0.0f32; 1000];
/// normal(Backend::detect(), &mut Rng::new(1, 0), 5.0, 2.0, (&mut samples).into())?;
/// assert!((samples.iter().sum::<f32>() / 1000.0 - 5.0).abs() < 0.2);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn normal<T: Float>(
    backend: Backend,
    rng: &mut Rng,
    mean: T,
    std_dev: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    check_normal(mean, std_dev)?;
    T::normal(backend, rng, mean, std_dev, &mut out);
    Ok(())
}

/// Fills a mask of `bool`, or of 0 and 1 in any number type, that is set with `probability`. Each
/// element takes one word, and is set if that word's uniform `f32` is below `probability`.
///
/// # Errors
/// [`Error::OutOfDomain`] unless `probability` is within [0, 1].
///
/// ```
/// use kernlet::{Backend, Rng, bernoulli};
///
/// let mut mask = [false; 1000];
/// bernoulli(Backend::detect(), &mut Rng::new(1, 0), 0.25, (&mut mask).into())?;
/// assert!((200..300).contains(&mask.iter().filter(|&&is_set| is_set).count()));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn bernoulli<M: Copy + From<bool>>(
    backend: Backend,
    rng: &mut Rng,
    probability: f32,
    mut out: ViewMut<M>,
) -> Result<(), Error> {
    check_probability(probability)?;
    random::bernoulli(backend, rng, probability, [true.into(), false.into()], &mut out);
    Ok(())
}

/// Fills `out` with integers from [`low`, `high`), each equally likely.
///
/// Words that would bias the result are skipped, so a fill can be split into calls but not by
/// [jumping](Rng::advance). A try takes one word, or two for 2³² values or more.
///
/// # Errors
/// [`Error::BadInterval`] unless `low < high`.
///
/// ```
/// use kernlet::{Backend, Rng, integers};
///
/// let mut dice = [0u8; 60];
/// integers(Backend::detect(), &mut Rng::new(1, 0), 1, 7, (&mut dice).into())?;
/// assert_eq!((dice.iter().min(), dice.iter().max()), (Some(&1), Some(&6)));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn integers<I: Integer>(
    backend: Backend,
    rng: &mut Rng,
    low: I,
    high: I,
    mut out: ViewMut<I>,
) -> Result<(), Error> {
    random::integers(backend, rng, low, count_between(low, high)?, &mut out);
    Ok(())
}

/// Reorders axis 0 of `rows`, with every order equally likely. An empty view draws nothing.
///
/// # Errors
/// If `rows` has no axes, or 2³² − 1 rows or more.
///
/// ```
/// use kernlet::{Rng, ViewMut, shuffle};
///
/// let mut pairs = [1, 10, 2, 20, 3, 30, 4, 40];
/// shuffle(&mut Rng::new(1, 0), ViewMut::new(&mut pairs, &[4, 2])?)?;
/// assert!(pairs.chunks(2).all(|pair| pair[1] == 10 * pair[0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn shuffle<T>(rng: &mut Rng, mut rows: ViewMut<T>) -> Result<(), Error> {
    check_shuffle(rows.layout())?;
    random::shuffle(rng, &mut rows);
    Ok(())
}

/// Fills `out` with `0..out.len()`, in the order that [`shuffle`] would leave them in.
///
/// # Errors
/// Unless `out` has one axis, shorter than 2³² − 1.
///
/// ```
/// use kernlet::{Rng, permutation};
///
/// let mut order = [0; 5];
/// permutation(&mut Rng::new(1, 0), (&mut order).into())?;
/// order.sort();
/// assert_eq!(order, [0, 1, 2, 3, 4]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn permutation(rng: &mut Rng, mut out: ViewMut<u32>) -> Result<(), Error> {
    super::ranges::run_arange(Backend::SCALAR, 0, 1, &mut out)?;
    random::shuffle(rng, &mut out);
    Ok(())
}

pub(crate) fn check_uniform<T: Float>(low: T, high: T) -> Result<(), Error> {
    if low < high && (high - low).is_finite() { Ok(()) } else { Err(Error::BadInterval) }
}

pub(crate) fn check_normal<T: Float>(mean: T, std_dev: T) -> Result<(), Error> {
    check_domain(mean.is_finite(), "mean", "finite")?;
    super::check_not_negative("std_dev", std_dev)
}

pub(crate) fn check_probability(probability: f32) -> Result<(), Error> {
    check_domain((0.0..=1.0).contains(&probability), "probability", "within [0, 1]")
}

pub(crate) fn count_between<I: Integer>(low: I, high: I) -> Result<u64, Error> {
    if low < high { Ok(high.above(low)) } else { Err(Error::BadInterval) }
}

pub(crate) fn check_shuffle(rows: &Layout) -> Result<(), Error> {
    let (count, _) = rows.axis(0)?;
    if rows.is_empty() { Ok(()) } else { check_count("rows", count) }
}
