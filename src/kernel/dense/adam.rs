//! One step of Adam. Nothing is fused, so every board takes the same step.

use super::map::{Map, Place, map_places};
use crate::kernel::arch::Isa;
use crate::kernel::lanes::Lanes;
use crate::kernel::vector::Vector;
use crate::{Adam, Backend, View, ViewMut};

/// The options, with both bias corrections folded into the learning rate and epsilon.
#[derive(Clone, Copy)]
struct Step<T> {
    options: Adam<T>,
    /// See [`Adam::floors`].
    floors: [T; 2],
}

impl<T: Lanes> Map<T, 4> for Step<T> {
    const OUTPUTS: usize = 3;
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [weight, mean, square, grad]: &mut [Vector<T, S>; 4]) {
        let Adam { learning_rate, betas: [beta1, beta2], epsilon, weight_decay } = self.options;
        let [floor, square_floor] = self.floors;
        let g =
            if weight_decay == T::ZERO { *grad } else { *grad + grad.all(weight_decay) * *weight };
        let m = g.all(beta1) * *mean + g.all(T::ONE - beta1) * g;
        let v = g.all(beta2) * *square + g.all(T::ONE - beta2) * (g * g);
        *mean = m.abs().lt(m.all(floor)).select(m.all(T::ZERO), m);
        *weight = *weight - g.all(learning_rate) * *mean / (v.sqrt() + g.all(epsilon));
        *square = v.lt(v.all(square_floor)).select(v.all(T::ZERO), v);
    }
}

pub fn adam_step<T: Lanes>(
    backend: Backend,
    options: &Adam<T>,
    step: u32,
    grad: &View<T>,
    [weights, mean, square]: [&mut ViewMut<T>; 3],
) {
    let (learning_rate, epsilon) = options.corrected(step);
    let places =
        [Place::output(weights), Place::output(mean), Place::output(square), Place::input(grad)];
    let step =
        Step { options: Adam { learning_rate, epsilon, ..*options }, floors: options.floors() };
    // SAFETY: the three outputs are mutable views.
    unsafe { map_places(backend, step, places) }
}
