//! What acts on each row as a whole: products, softmax and normalisation.

use crate::run::compact as run;
use crate::view::{Rows, RowsMut};
use crate::{Activation, Backend, Error, Reduce};

/// `out = activation(x · weights + bias)`.
///
/// `weights` has a row for each input and a column for each output. That is DGL's and Keras' layout,
/// and the transpose of PyTorch's.
///
/// # Errors
/// If `out` does not have the rows of `x`, a slice has another length, or the activation's parameter is
/// negative or not finite.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, linear};
/// use kernlet::{Activation, Backend};
///
/// let (x, weights, mut y) = (Rows::new(&[1.0, 2.0], 1, 2)?, [3.0, -1.0, 4.0, -1.0], [0.0; 2]);
/// let out = RowsMut::new(&mut y, 1, 2)?;
/// linear(Backend::detect(), x, &weights, Some(&[100.0, 1.0]), Some(Activation::Relu), out)?;
/// assert_eq!(y, [111.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn linear(
    backend: Backend,
    x: Rows<f32>,
    weights: &[f32],
    bias: Option<&[f32]>,
    activation: Option<Activation<f32>>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::linear(backend.flushing(), x, weights, bias, activation, out)
}

/// Cuts each row of `x` into as many equal groups as `out` has columns, and reduces each group.
///
/// # Errors
/// If `out` does not have the rows of `x`, and a width that divides theirs.
///
/// ```
/// use kernlet::compact::{Rows, RowsMut, reduce_features};
/// use kernlet::{Backend, Reduce};
///
/// let (x, mut y) = (Rows::new(&[1.0, 4.0, 3.0, 5.0], 1, 4)?, [0.0; 2]);
/// reduce_features(Backend::detect(), Reduce::Sum, x, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [5.0, 8.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn reduce_features(
    backend: Backend,
    reduce: Reduce,
    x: Rows<f32>,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::reduce_features(backend, reduce, x, out)
}

/// The [`softmax`](crate::softmax) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{RowsMut, softmax};
/// use kernlet::Backend;
///
/// let mut y = [3.0, 3.0];
/// softmax(Backend::detect(), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [0.5, 0.5]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn softmax(backend: Backend, x: Option<Rows<f32>>, out: RowsMut<f32>) -> Result<(), Error> {
    run::softmax(backend, None, x, out)
}

/// The [`log_softmax`](crate::log_softmax) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use kernlet::compact::{RowsMut, log_softmax};
///
/// let mut y = [0.0, 1000.0];
/// log_softmax(Default::default(), None, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-1000.0, 0.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn log_softmax(backend: Backend, x: Option<Rows<f32>>, out: RowsMut<f32>) -> Result<(), Error> {
    run::log_softmax(backend, x, out)
}

/// The [`layer_norm`](crate::layer_norm) of each row. Without `x`, it is written over `out`.
///
/// # Errors
/// If the shapes differ, a slice is not as long as a row, or `epsilon` is negative or not finite.
///
/// ```
/// use kernlet::compact::{RowsMut, layer_norm};
///
/// let mut y = [1.0, 3.0];
/// layer_norm(Default::default(), None, Some(&[2.0, 5.0]), None, 0.0, RowsMut::new(&mut y, 1, 2)?)?;
/// assert_eq!(y, [-2.0, 5.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[cfg_attr(feature = "capi-panic-handler", inline(always))]
pub fn layer_norm(
    backend: Backend,
    x: Option<Rows<f32>>,
    weight: Option<&[f32]>,
    bias: Option<&[f32]>,
    epsilon: f32,
    out: RowsMut<f32>,
) -> Result<(), Error> {
    run::layer_norm(backend, x, [weight, bias], epsilon, out)
}
