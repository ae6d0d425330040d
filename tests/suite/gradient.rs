//! Checks a gradient against central differences.

use crate::cases::Tensor;

/// `grad` must be the gradient at `x` of `weights · forward(x)`.
#[track_caller]
pub fn assert_is_gradient(
    grad: &Tensor<f64>,
    x: &Tensor<f64>,
    weights: &Tensor<f64>,
    forward: impl Fn(&Tensor<f64>) -> Tensor<f64>,
) {
    const STEP: f64 = 1e-6;
    let weights = weights.values();
    assert_eq!(grad.shape, x.shape);
    for (position, actual) in x.positions().into_iter().zip(grad.values()) {
        let [above, below] = [STEP, -STEP].map(|step| {
            let mut moved = x.clone();
            moved.data[position] += step;
            forward(&moved).values()
        });
        let slope: f64 = above
            .iter()
            .zip(below)
            .zip(&weights)
            .map(|((above, below), weight)| (above - below) / (2.0 * STEP) * weight)
            .sum();
        assert!(
            (actual - slope).abs() <= 1e-6 * slope.abs().max(1.0),
            "{actual} at {position}, measured {slope}"
        );
    }
}
