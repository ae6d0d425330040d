//! What it means for a result to agree with the reference.

use std::fmt::Debug;

use super::{Element, Real, Tensor};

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
pub fn assert_within<T: Real>(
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
    (terms + 2) as f64 * (T::EPS * magnitude + T::LEAST_SUBNORMAL)
}
