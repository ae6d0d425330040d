//! Layer normalisation and its gradient.

use super::compiled;
use crate::{Backend, Error, Float, View, ViewMut, run, spec};

/// `(x − mean) / √(variance + epsilon) · weight + bias`, with the mean and the variance of each lane along
/// the last axis: PyTorch's `layer_norm`.
///
/// The mean is subtracted before the squares, so an offset costs no accuracy. Unless the squares overflow or
/// underflow, a normalised value `y` is within `(min(n, 150) + 8) · (1 + |y|)` roundings.
///
/// # Errors
/// If `x` has no axis, `out` another shape, `weight` or `bias` not one axis as long as a lane, or `epsilon`
/// is negative or not finite.
///
/// ```
/// let (x, mut out) = ([50_000.0f32, 50_004.0], [0.0; 2]);
/// kernlet::layer_norm(Default::default(), (&x).into(), None, None, 0.0, (&mut out).into())?;
/// assert_eq!(out, [-1.0, 1.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn layer_norm<T: Float>(
    backend: Backend,
    x: View<T>,
    weight: Option<View<T>>,
    bias: Option<View<T>>,
    epsilon: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_layer_norm(backend, Some(&x), [weight.as_ref(), bias.as_ref()], epsilon, &mut out)
}

/// [`layer_norm`], written over `x`.
///
/// ```
/// let (mut x, bias) = ([1.0f32, 3.0], (&[10.0, 20.0]).into());
/// kernlet::layer_norm_in_place(Default::default(), (&mut x).into(), None, Some(bias), 0.0)?;
/// assert_eq!(x, [9.0, 21.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn layer_norm_in_place<T: Float>(
    backend: Backend,
    mut x: ViewMut<T>,
    weight: Option<View<T>>,
    bias: Option<View<T>>,
    epsilon: T,
) -> Result<(), Error> {
    run_layer_norm(backend, None, [weight.as_ref(), bias.as_ref()], epsilon, &mut x)
}

/// The gradients of [`layer_norm`] from its input: that of `x`, and if wanted those of the weight and the bias.
///
/// # Errors
/// As for `layer_norm`, or if a gradient does not have the shape of what it belongs to.
///
/// ```
/// let (x, grad_y, mut grad_x, mut grad_weight) = ([1.0f32, 3.0], [2.0, 5.0], [7.0; 2], [0.0; 2]);
/// let wanted = [Some((&mut grad_weight).into()), None];
/// let on = Default::default();
/// kernlet::layer_norm_backward(on, (&x).into(), None, 0.0, (&grad_y).into(), (&mut grad_x).into(), wanted)?;
/// assert_eq!((grad_x, grad_weight), ([0.0, 0.0], [-2.0, 5.0]));
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn layer_norm_backward<'a, T: Float>(
    backend: Backend,
    x: View<T>,
    weight: Option<View<T>>,
    epsilon: T,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
    [mut grad_weight, mut grad_bias]: [Option<ViewMut<'a, T>>; 2],
) -> Result<(), Error> {
    run_layer_norm_backward(
        backend,
        [&x, &grad_y],
        weight.as_ref(),
        epsilon,
        &mut grad_x,
        [grad_weight.as_mut(), grad_bias.as_mut()],
    )
}

compiled!(
    pub(crate) fn run_layer_norm<T: Float>(
        backend: Backend,
        x: Option<&View<T>>,
        affine: [Option<&View<T>>; 2],
        epsilon: T,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        let [weight, bias] = affine;
        let vectors = [("weight", weight.map(View::layout)), ("bias", bias.map(View::layout))];
        spec::layer_norm::check(
            x.map_or(out.layout(), View::layout),
            epsilon,
            &vectors,
            &[("out", out.layout())],
        )?;
        Ok(run::layer_norm::normalise::<T, false>(backend, [x, weight, bias], epsilon, out)?)
    }

    pub(crate) fn run_layer_norm_backward<T: Float>(
        backend: Backend,
        inputs: [&View<T>; 2],
        weight: Option<&View<T>>,
        epsilon: T,
        grad_x: &mut ViewMut<T>,
        sums: [Option<&mut ViewMut<T>>; 2],
    ) -> Result<(), Error> {
        let ([x, grad_y], [grad_weight, grad_bias]) = (inputs, sums);
        let vectors = [
            ("weight", weight.map(View::layout)),
            ("grad_weight", grad_weight.as_deref().map(ViewMut::layout)),
            ("grad_bias", grad_bias.as_deref().map(ViewMut::layout)),
        ];
        spec::layer_norm::check(
            x.layout(),
            epsilon,
            &vectors,
            &[("grad_y", grad_y.layout()), ("grad_x", grad_x.layout())],
        )?;
        let last = x.shape().len().wrapping_sub(1);
        if let Some(sums) = grad_weight {
            // Its terms wait in `grad_x`, so that their sums can be carried.
            run::layer_norm::normalise::<T, false>(
                backend,
                [Some(x), Some(grad_y), None],
                epsilon,
                grad_x,
            )?;
            run::reduce::sum_except(backend, &grad_x.as_view(), last, sums)?;
        }
        if let Some(sums) = grad_bias {
            run::reduce::sum_except(backend, grad_y, last, sums)?;
        }
        Ok(run::layer_norm::normalise::<T, true>(
            backend,
            [Some(x), weight, Some(grad_y)],
            epsilon,
            grad_x,
        )?)
    }
);
