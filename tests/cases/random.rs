//! Fills and shuffles: the same bits as the reference, and the same generator afterwards.

use std::cell::OnceCell;
use std::fmt::Debug;

use kernlet::{Backend, Error, Integer, Rng, ViewMut, reference};

use super::compare::{agree, call, exact};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_either_float, in_one_of, shapes};

pub fn check_fill<T: Element>(
    label: impl Debug,
    is_valid: bool,
    start: &Rng,
    out: Tensor<T>,
    fill: impl Fn(Option<Backend>, &mut Rng, ViewMut<T>) -> Result<(), Error>,
) -> Outcome {
    let end = OnceCell::new();
    let run = |backend, out: &mut [Tensor<T>]| {
        let mut rng = start.clone();
        let verdict = fill(backend, &mut rng, out[0].view_mut());
        assert_eq!(
            &rng,
            if is_valid { end.get_or_init(|| rng.clone()) } else { start },
            "{label:?}"
        );
        verdict
    };
    agree(&label, is_valid, &[out], run, exact)
}

fn arbitrary<T: Element>(source: &mut Source) -> (Rng, Tensor<T>) {
    let shape = shapes::shape(source, 8, 2500);
    (Rng::new(source.noise(), source.noise()), Tensor::output(source, &shape))
}

pub fn check(source: &mut Source) -> Outcome {
    match source.below(8) {
        0..=3 => in_either_float!(source, check_floats),
        4 => in_one_of!(source, check_bernoulli: u8, f32),
        5 | 6 => in_one_of!(source, check_integers: u8, i16, i32, u32, i64, u64),
        _ => check_shuffle(source),
    }
}

/// Two values that are usually in order.
pub fn interval<T: Element>(source: &mut Source) -> [T; 2] {
    let palette = Palette::any(source);
    let [a, b] = [(); 2].map(|()| T::draw(source, palette));
    if a < b || source.one_in(16) { [a, b] } else { [b, a] }
}

fn check_floats<T: Real>(source: &mut Source) -> Outcome {
    let ((rng, out), [a, b]) = (arbitrary::<T>(source), interval::<T>(source));
    if source.flag() {
        let is_valid = a < b && T::of(b.wide() - a.wide()).wide().is_finite();
        return check_fill(("uniform", a, b), is_valid, &rng, out, |backend, rng, out| {
            call!(backend, uniform(rng, a, b, out))
        });
    }
    let is_valid = a.wide().is_finite() && b.wide().is_finite() && b.wide() >= 0.0;
    check_fill(("normal", a, b), is_valid, &rng, out, |backend, rng, out| {
        call!(backend, normal(rng, a, b, out))
    })
}

pub fn probability(source: &mut Source) -> f32 {
    let fraction = source.noise() as f32 / u64::MAX as f32;
    if source.one_in(4) {
        source.pick(&[0.0, -0.0, 1.0, 1e-30, 1.0000001, -1e-30, f32::NAN])
    } else {
        fraction
    }
}

fn check_bernoulli<M: Element + From<bool>>(source: &mut Source) -> Outcome {
    let ((rng, out), p) = (arbitrary::<M>(source), probability(source));
    check_fill(p, (0.0..=1.0).contains(&p), &rng, out, |backend, rng, out| {
        call!(backend, bernoulli(rng, p, out))
    })
}

fn check_integers<I: Element + Integer>(source: &mut Source) -> Outcome {
    let ((rng, out), [low, high]) = (arbitrary::<I>(source), interval::<I>(source));
    check_fill((low, high), low < high, &rng, out, |backend, rng, out| {
        call!(backend, integers(rng, low, high, out))
    })
}

fn check_shuffle(source: &mut Source) -> Outcome {
    let (rng, out) = arbitrary::<u32>(source);
    let (ndim, out) = (out.shape.len(), out.filled(source, Palette::Bits));
    if source.flag() {
        check_fill("shuffle", ndim > 0, &rng, out, |backend, rng, out| match backend {
            Some(_) => kernlet::shuffle(rng, out),
            None => reference::shuffle(rng, out),
        })
    } else {
        check_fill("permutation", ndim == 1, &rng, out, |backend, rng, out| match backend {
            Some(_) => kernlet::permutation(rng, out),
            None => reference::permutation(rng, out),
        })
    }
}
