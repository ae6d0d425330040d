//! Seeded fills. Elements take words in row-major order, so neither the strides, the backend nor
//! the split into calls ever changes a value.

use super::compiled;
use crate::micro::random::{Bernoulli, Narrow, Normal, Uniform, Wide};
use crate::{Backend, Error, Float, Integer, Rng, ViewMut, run, spec};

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
    run_uniform(backend, rng, [low, high], &mut out)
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
    run_normal(backend, rng, [mean, std_dev], &mut out)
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
    run_bernoulli(backend, rng, probability, &mut out)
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
    run_integers(backend, rng, [low, high], &mut out)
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
    run_shuffle(rng, &mut rows)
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
    run_permutation(rng, &mut out)
}

compiled!(
    pub(crate) fn run_uniform<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        ends: [T; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        spec::random::check_uniform(ends[0], ends[1])?;
        run::random::fill(backend, rng, Uniform::new(ends[0], ends[1]), out);
        Ok(())
    }

    pub(crate) fn run_normal<T: Float>(
        backend: Backend,
        rng: &mut Rng,
        moments: [T; 2],
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let [mean, std_dev] = moments;
        spec::random::check_normal(mean, std_dev)?;
        run::random::fill(backend, rng, Normal { mean, std_dev }, out);
        Ok(())
    }
);

#[inline(always)]
pub(crate) fn run_bernoulli<M: Copy + From<bool>>(
    backend: Backend,
    rng: &mut Rng,
    probability: f32,
    out: &mut ViewMut<M>,
) -> Result<(), Error> {
    spec::random::check_probability(probability)?;
    run::random::fill(backend, rng, Bernoulli::new(probability, [true.into(), false.into()]), out);
    Ok(())
}

#[inline(always)]
pub(crate) fn run_integers<I: Integer>(
    backend: Backend,
    rng: &mut Rng,
    [low, high]: [I; 2],
    out: &mut ViewMut<I>,
) -> Result<(), Error> {
    let count = spec::random::count_between(low, high)?;
    if const { I::IS_WIDE } && count > u32::MAX.into() {
        run::random::fill(backend, rng, Wide::new(low, count), out);
    } else {
        run::random::fill(backend, rng, Narrow::new(low, count as u32), out);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn run_shuffle<T>(rng: &mut Rng, rows: &mut ViewMut<T>) -> Result<(), Error> {
    spec::random::check_shuffle(rows.layout()).map(|()| run::random::shuffle(rng, rows))
}

#[inline(always)]
pub(crate) fn run_permutation(rng: &mut Rng, out: &mut ViewMut<u32>) -> Result<(), Error> {
    super::ranges::run_arange(Backend::SCALAR, 0, 1, out).map(|()| run::random::shuffle(rng, out))
}
