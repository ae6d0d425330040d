//! The loss, dropout and the optimiser.

use super::elements::{Sum, get, scaled, set, tabulate, update};
use super::random::Stream;
use super::softmax::shift_and_total;
use crate::{Adam, Error, Float, NO_LABEL, Rng, View, ViewMut, spec};

/// The definition of [`cross_entropy`](crate::cross_entropy).
pub fn cross_entropy<T: Float>(
    logits: View<T>,
    labels: &[u32],
    mut grad: Option<ViewMut<T>>,
) -> Result<T, Error> {
    spec::training::check_loss(logits.layout(), labels, grad.as_ref().map(ViewMut::layout))?;
    let count = T::from_count(labels.iter().filter(|&&label| label != NO_LABEL).count().max(1));
    let (classes, mut loss) = (0..logits.shape()[1], Sum::ZERO);
    if let Some(grad) = &mut grad {
        tabulate(grad, |_| T::ZERO);
    }
    for (row, &label) in labels.iter().enumerate().filter(|&(_, &label)| label != NO_LABEL) {
        let logit = |class| get(&logits, &[row, class]);
        let (shift, total) = shift_and_total(classes.clone().map(logit));
        loss = loss.plus(total.through_f64(libm::log) + (shift - logit(label as usize)));
        let Some(grad) = &mut grad else { continue };
        for class in classes.clone() {
            let wanted = if class == label as usize { T::ONE } else { T::ZERO };
            set(
                grad,
                &[row, class],
                ((logit(class) - shift).through_f64(libm::exp) / total - wanted) / count,
            );
        }
    }
    Ok(loss.total / count)
}

/// The definition of [`adam_step`](crate::adam_step).
pub fn adam_step<T: Float>(
    options: Adam<T>,
    step: u32,
    grad: View<T>,
    mut weights: ViewMut<T>,
    mut mean: ViewMut<T>,
    mut square: ViewMut<T>,
) -> Result<(), Error> {
    spec::training::check_adam(
        &options,
        step,
        [grad.layout(), weights.layout(), mean.layout(), square.layout()],
    )?;
    let ((rate, epsilon), [beta1, beta2]) = (options.corrected(step), options.betas);
    let [floor, square_floor] = options.floors();
    update(&mut weights, |index, weight| {
        let g = scaled([options.weight_decay, T::ONE], || weight, get(&grad, index));
        let m = beta1 * get(&mean.as_view(), index) + (T::ONE - beta1) * g;
        let share = T::ONE - beta2;
        let added = if g * g < T::INFINITY { share * (g * g) } else { share * g * g };
        let v = beta2 * get(&square.as_view(), index) + added;
        let m = if -floor < m && m < floor { T::ZERO } else { m };
        set(&mut mean, index, m);
        set(&mut square, index, if v < square_floor { T::ZERO } else { v });
        weight - rate * m / (v.sqrt() + epsilon)
    });
    Ok(())
}

/// The definition of [`dropout`](crate::dropout).
pub fn dropout<T: Float>(
    rng: &mut Rng,
    probability: f32,
    x: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::random::check_probability(probability)?;
    out.layout().check_shape("out", x.shape())?;
    let (mut words, scale) = (Stream::of(rng), T::ONE / (T::ONE - T::from_f32(probability)));
    tabulate(&mut out, |index| {
        if words.unit::<f32>() < probability { T::ZERO } else { get(&x, index) * scale }
    });
    Ok(())
}
