//! The samplers: the reference's bits and generator, and values within their support.

use kernlet::{Rng, reference};

use super::compare::call;
use super::random::check_fill;
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

/// Values across all sizes, or about 1. Now and then one is outside every domain.
fn parameter<T: Real>(source: &mut Source, shape: &[usize]) -> Tensor<T> {
    let spread = source.pick(&[1.0, 1.0, 5.0, 22.0, 200.0]);
    let size =
        |x: T| T::of((x.wide() * spread).exp().clamp(T::LEAST_SUBNORMAL, 1.0 / T::LEAST_NORMAL));
    let mut values = Tensor::<T>::input(source, shape, Palette::Ordinary).map(size);
    if let Some(&at) = values.positions().last().filter(|_| source.one_in(16)) {
        values.data[at] = T::of(source.pick(&[0.0, -1.0, f64::NAN, f64::INFINITY]));
    }
    values
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let (shape, rng) = (shapes::shape(source, 8, 500), &Rng::new(source.noise(), 0));
    let [a, b] = [(); 2].map(|()| {
        let shape = shapes::narrowed(source, &shape);
        let shape = shapes::spoil(source, shape);
        parameter::<T>(source, &shape)
    });
    let holds = |values: &Tensor<T>, domain: &dyn Fn(f64) -> bool| {
        shapes::broadcast(&values.shape, &shape).as_ref() == Some(&shape)
            && (shape.contains(&0) || values.values().iter().all(|value| domain(value.wide())))
    };
    let is_positive = |values| holds(values, &|value| value > 0.0 && value.is_finite());
    let (label, kind) = ((a.layout(), b.layout()), source.below(5));
    if kind < 3 {
        let (is_valid, out) = (
            is_positive(&a) && (kind == 0 || is_positive(&b)),
            Tensor::<T>::output(source, &shape),
        );
        return check_fill((kind, label), is_valid, rng, out, |backend, rng, mut out| {
            match kind {
                0 => call!(backend, exponential(rng, a.view(), out.reborrow())),
                1 => call!(backend, gamma(rng, a.view(), b.view(), out.reborrow())),
                _ => call!(backend, beta(rng, a.view(), b.view(), out.reborrow())),
            }?;
            let mut values = Tensor::<T>::blank(&shape);
            reference::copy(out.as_view(), values.view_mut())?;
            let is_inside =
                |value: f64| [value >= 0.0, value > 0.0, value > 0.0 && value < 1.0][kind];
            assert!(values.data.iter().all(|value| is_inside(value.wide())), "{kind}: {values:?}");
            Ok(())
        });
    }
    let out = Tensor::<u32>::output(source, &shape);
    if kind == 3 {
        let rates =
            a.map(
                |rate| {
                    if (3e9..1e308).contains(&rate.wide()) { T::of(2f64.powi(31)) } else { rate }
                },
            );
        let is_valid = holds(&rates, &|rate| (0.0..=2f64.powi(31)).contains(&rate));
        return check_fill(("poisson", label), is_valid, rng, out, |backend, rng, out| {
            call!(backend, poisson(rng, rates.view(), out))
        });
    }
    let shape = [shapes::length(source, 40)];
    let shape = shapes::around(source, &shape);
    let weights = parameter::<T>(source, &shape);
    let values: Vec<_> = weights.values().iter().map(|weight| weight.wide()).collect();
    let is_valid = shape.len() == 1
        && values.iter().all(|weight| (0.0..f64::INFINITY).contains(weight))
        && values.iter().any(|&weight| weight > 0.0);
    check_fill(("categorical", &values), is_valid, rng, out, |backend, rng, out| match backend {
        Some(on) => kernlet::categorical(on, rng, weights.view(), out, &mut vec![7; values.len()]),
        None => reference::categorical(rng, weights.view(), out),
    })
}
