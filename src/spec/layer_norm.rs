//! The shapes of layer normalisation.

use super::elementwise::check_not_negative;
use crate::view::Layout;
use crate::{Error, Float};

/// Each of `vectors` is as long as the last axis of `x`, and each of `alike` has its shape.
#[inline(never)]
pub fn check<T: Float>(
    x: &Layout,
    epsilon: T,
    vectors: &[(&'static str, Option<&Layout>)],
    alike: &[(&'static str, &Layout)],
) -> Result<(), Error> {
    let &len = x.shape().last().ok_or(Error::WrongNdim { operand: "x", expected: 1, actual: 0 })?;
    for &(name, vector) in vectors {
        vector.map_or(Ok(()), |vector| vector.check_vector(name, len))?;
    }
    alike.iter().try_for_each(|(name, layout)| layout.check_shape(name, x.shape()))?;
    check_not_negative("epsilon", epsilon)
}
