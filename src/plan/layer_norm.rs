//! The lanes of layer normalisation.

use super::{Planned, require};
use crate::micro::parts::{Axis, Walk};
use crate::view::{Axes, Layout};

/// Plans `others` over all axes of the first layout but its last, which it returns. The others broadcast.
#[inline(always)]
pub fn plan_last_axis<const N: usize>(
    layouts: [&Layout; N],
    others: &mut Walk<N>,
) -> Planned<Axis<N>> {
    let (Some((len, _, outer)), false) = (layouts[0].axes().split_last(), layouts[0].is_empty())
    else {
        return Ok(None);
    };
    let (mut strides, mut axes) = ([0; N], [Axes::NONE; N]);
    for ((layout, stride), axes) in layouts.iter().zip(&mut strides).zip(&mut axes) {
        let (own_len, step, rest) = layout.axes().split_last().unwrap_or((len, 0, Axes::NONE));
        require(own_len == len && !layout.is_empty())?;
        (*stride, *axes) = (step, rest);
    }
    others.plan_any_order(outer.lens, &axes);
    Ok(Some(Axis { len, strides }))
}
