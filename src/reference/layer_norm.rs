//! Layer normalisation and its gradient.

use super::elements::{Sum, for_each_index, get, moved, set, sum, tabulate};
use crate::{Error, Float, Shape, View, ViewMut, spec};

/// Calls `visit` for each lane, with the index and the normalised value of each member, and the factor
/// that normalised them.
fn for_each_lane<T: Float>(
    x: &View<T>,
    epsilon: T,
    mut visit: impl FnMut(&dyn Fn(usize) -> (Shape, T), T),
) {
    let last = x.shape().len() - 1;
    let len = x.shape()[last];
    for_each_index(&moved(x.shape(), last, len.min(1)), |first| {
        let mean = |term: &dyn Fn(T) -> T| {
            sum((0..len).map(|at| term(get(x, &moved(first, last, at))))) / T::from_count(len)
        };
        let rough = mean(&|x| x);
        let rest = mean(&|x| x - rough);
        let scale = T::ONE / (mean(&|x| (x - rough - rest) * (x - rough - rest)) + epsilon).sqrt();
        let member =
            |at| (moved(first, last, at), (get(x, &moved(first, last, at)) - rough - rest) * scale);
        visit(&member, scale);
    });
}

/// The definition of [`layer_norm`](crate::layer_norm).
pub fn layer_norm<T: Float>(
    x: View<T>,
    weight: Option<View<T>>,
    bias: Option<View<T>>,
    epsilon: T,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    let vectors =
        [("weight", weight.as_ref().map(View::layout)), ("bias", bias.as_ref().map(View::layout))];
    spec::layer_norm::check(x.layout(), epsilon, &vectors, &[("out", out.layout())])?;
    for_each_lane(&x, epsilon, |member, _| {
        for (index, normal) in (0..x.shape()[x.shape().len() - 1]).map(member) {
            let scaled = weight.map_or(normal, |weight| normal * get(&weight, &index));
            set(&mut out, &index, bias.map_or(scaled, |bias| scaled + get(&bias, &index)));
        }
    });
    Ok(())
}

/// The definition of [`layer_norm_backward`](crate::layer_norm_backward).
pub fn layer_norm_backward<T: Float>(
    x: View<T>,
    weight: Option<View<T>>,
    epsilon: T,
    grad_y: View<T>,
    mut grad_x: ViewMut<T>,
    [grad_weight, grad_bias]: [Option<ViewMut<T>>; 2],
) -> Result<(), Error> {
    let vectors = [
        ("weight", weight.as_ref().map(View::layout)),
        ("grad_weight", grad_weight.as_ref().map(ViewMut::layout)),
        ("grad_bias", grad_bias.as_ref().map(ViewMut::layout)),
    ];
    spec::layer_norm::check(
        x.layout(),
        epsilon,
        &vectors,
        &[("grad_y", grad_y.layout()), ("grad_x", grad_x.layout())],
    )?;
    let last = x.shape().len() - 1;
    let len = x.shape()[last];
    for_each_lane(&x, epsilon, |member, _| {
        (0..len).map(member).for_each(|(index, normal)| set(&mut grad_x, &index, normal))
    });
    for (sums, is_weight) in [(grad_weight, true), (grad_bias, false)] {
        let Some(mut sums) = sums else { continue };
        tabulate(&mut sums, |column| {
            let mut total = Sum::ZERO;
            for_each_index(&moved(x.shape(), last, 1), |first| {
                let index = moved(first, last, column[0]);
                let factor = if is_weight { get(&grad_x.as_view(), &index) } else { T::ONE };
                total = total.plus(get(&grad_y, &index) * factor);
            });
            total.total
        });
    }
    for_each_lane(&x, epsilon, |member, scale| {
        let grad = |index: &[usize]| {
            get(&grad_y, index) * weight.map_or(T::ONE, |weight| get(&weight, index))
        };
        let members = || (0..len).map(member);
        let drift = sum(members().map(|(index, _)| grad(&index))) / T::from_count(len);
        let slope =
            sum(members().map(|(index, normal)| grad(&index) * normal)) / T::from_count(len);
        for (index, normal) in members() {
            set(&mut grad_x, &index, (grad(&index) - drift - normal * slope) * scale);
        }
    });
    Ok(())
}
