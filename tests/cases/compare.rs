//! What it means for a result to agree with the reference.

use std::fmt::Debug;

use kernlet::{Backend, Error, ViewMut};

use super::{Element, Outcome, Palette, Real, Tensor};

/// Every backend, and then `None` for the reference.
pub fn implementations() -> impl Iterator<Item = Option<Backend>> {
    Backend::available().map(Some).chain([None])
}

/// Calls an operator on a backend, or for `None` its reference.
macro_rules! call {
    ($backend:expr, $name:ident($($arg:expr),* $(,)?)) => {
        match $backend {
            Some(backend) => kernlet::$name(backend, $($arg),*),
            None => kernlet::reference::$name($($arg),*),
        }
    };
}
pub(crate) use call;

/// Checks that every backend gives the reference's verdict and results, starting from `outputs`.
/// `bounds` has a list for each output; an empty or missing list asks for the same bits.
#[track_caller]
pub fn agree<T: Element>(
    label: impl Debug,
    is_valid: bool,
    outputs: &[Tensor<T>],
    run: impl Fn(Option<Backend>, &mut [Tensor<T>]) -> Result<(), Error>,
    bounds: impl FnOnce() -> Vec<Vec<f64>>,
) -> Outcome {
    let mut expected = outputs.to_vec();
    let verdict = run(None, &mut expected);
    assert_eq!(verdict.is_ok(), is_valid, "{label:?}: {verdict:?}");
    let (expected, bounds) =
        if is_valid { (&expected[..], bounds()) } else { (outputs, Vec::new()) };
    for backend in Backend::available() {
        let mut actual = outputs.to_vec();
        assert_eq!(run(Some(backend), &mut actual), verdict, "{label:?}");
        for (number, (actual, expected)) in actual.iter().zip(expected).enumerate() {
            match bounds.get(number).filter(|bounds| !bounds.is_empty()) {
                Some(bounds) => assert_within(actual, expected, bounds, (backend, number, &label)),
                None => assert_same(actual, expected, (backend, number, &label)),
            }
        }
    }
    if is_valid {
        Outcome::of_work(outputs.iter().map(Tensor::len).sum())
    } else {
        Outcome::Refused
    }
}

/// As [`agree`], to the bit, for a call that writes values and the ids of their winners.
#[track_caller]
pub fn agree_on_ids<T: Element>(
    label: impl Debug,
    is_valid: bool,
    out: &Tensor<T>,
    arg: &Tensor<u32>,
    run: impl Fn(Option<Backend>, ViewMut<T>, ViewMut<u32>) -> Result<(), Error>,
) {
    let values =
        |backend, out: &mut [Tensor<T>]| run(backend, out[0].view_mut(), arg.clone().view_mut());
    agree(&label, is_valid, std::slice::from_ref(out), values, exact);
    let ids =
        |backend, arg: &mut [Tensor<u32>]| run(backend, out.clone().view_mut(), arg[0].view_mut());
    agree(&label, is_valid, std::slice::from_ref(arg), ids, exact);
}

/// For [`agree`]: the same bits everywhere.
pub fn exact() -> Vec<Vec<f64>> {
    Vec::new()
}

/// The whole buffers match, gaps included.
#[track_caller]
pub fn assert_same<T: Element>(actual: &Tensor<T>, expected: &Tensor<T>, label: impl Debug) {
    assert_same_values(&actual.data, &expected.data, (label, &actual.shape, &actual.strides));
}

#[track_caller]
pub fn assert_same_values<T: Element>(actual: &[T], expected: &[T], label: impl Debug) {
    assert_eq!(actual.len(), expected.len(), "{label:?}");
    for (at, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(actual.same(expected), "{label:?}: {actual:?} at {at}, expected {expected:?}");
    }
}

/// Each element is within its `bounds` entry, in row-major order, and the gaps match. Infinities
/// and NaN must be the same on both sides.
#[track_caller]
pub fn assert_within<T: Element>(
    actual: &Tensor<T>,
    expected: &Tensor<T>,
    bounds: &[f64],
    label: impl Debug,
) {
    let mut allowed = vec![None; actual.data.len()];
    assert_eq!(bounds.len(), actual.len(), "{label:?}");
    for (position, &bound) in actual.positions().into_iter().zip(bounds) {
        allowed[position] = Some(bound);
    }
    for (at, ((&got, &wanted), bound)) in
        actual.data.iter().zip(&expected.data).zip(allowed).enumerate()
    {
        let error = (got.wide() - wanted.wide()).abs();
        assert!(
            got.same(wanted) || (error.is_finite() && bound.is_some_and(|bound| error <= bound)),
            "{label:?}: {got:?} at {at}, expected {wanted:?} within {bound:?}; shape {:?}, strides {:?}",
            actual.shape,
            actual.strides,
        );
    }
}

/// The promised error of a sum of `terms` terms whose absolute values add up to `magnitude`.
///
/// Epsilon is twice the rounding unit, so the bound has room for the reference's own error.
pub fn sum_bound<T: Real>(terms: usize, magnitude: f64) -> f64 {
    (terms + 2).min(150) as f64 * T::EPS * magnitude + (terms + 2) as f64 * T::LEAST_SUBNORMAL
}

/// [`sum_bound`] of each magnitude, or 0 where small integers add up exactly.
pub fn sum_bounds<T: Real>(palette: Palette, terms: usize, magnitudes: &Tensor<f64>) -> Vec<f64> {
    let bound = |magnitude| {
        if palette == Palette::SmallIntegers { 0.0 } else { sum_bound::<T>(terms, magnitude) }
    };
    magnitudes.values().into_iter().map(bound).collect()
}
