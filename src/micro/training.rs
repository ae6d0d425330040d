//! The optimiser, the loss and dropout.

use super::cores::dispatch;
use super::elementwise::{Map, map_bursts, map_run};
use super::parts::{Axis, Group, Indices, Isa, Lanes, LongSum, Members, Vector, enter, exp};
use super::random::{BLOCK_WORDS, Bernoulli, WordBlock, draw_block};
use super::softmax::{at_least_one, exponentials, shift};
use crate::element::{Real, Variate};
use crate::hints::rarely;
use crate::target::{HAS_FPU, HAS_ROOM};
use crate::{Adam, Backend, Float, Rng};

/// Adam, with both bias corrections folded into the learning rate and epsilon. Nothing is fused, so
/// every board takes the same step.
#[derive(Clone, Copy)]
pub struct AdamStep<T> {
    options: Adam<T>,
    /// See [`Adam::floors`].
    floors: [T; 2],
}

impl<T: Float> AdamStep<T> {
    pub fn new(options: &Adam<T>, step: u32) -> Self {
        let (learning_rate, epsilon) = options.corrected(step);
        Self { options: Adam { learning_rate, epsilon, ..*options }, floors: options.floors() }
    }
}

impl<T: Lanes> Map<T, 4> for AdamStep<T> {
    const OUTPUTS: usize = 3;
    const UPDATES: bool = true;

    #[inline(always)]
    fn apply<S: Isa>(self, _: S, [weight, mean, square, grad]: &mut [Vector<T, S>; 4]) {
        let Adam { learning_rate, betas: [beta1, beta2], epsilon, weight_decay } = self.options;
        let [floor, square_floor] = self.floors;
        let mut g = *grad;
        if weight_decay != T::ZERO {
            rarely();
            g = g + g.all(weight_decay) * *weight;
        }
        let m = g.all(beta1) * *mean + g.all(T::ONE - beta1) * g;
        // The square of a vast gradient overflows where its share does not.
        let (share, whole) = (g.all(T::ONE - beta2), g * g);
        let (mut added, overflows) = (share * whole, whole.eq(g.all(T::INFINITY)));
        if overflows.to_bits() != 0 {
            rarely();
            // The black box keeps this a branch, where a Cortex-M would work out both sides.
            added = overflows.select(core::hint::black_box(share) * g * g, added);
        }
        let v = g.all(beta2) * *square + added;
        *mean = m.abs().lt(m.all(floor)).select(m.all(T::ZERO), m);
        *weight = *weight - g.all(learning_rate) * *mean / (v.sqrt() + g.all(epsilon));
        *square = v.lt(v.all(square_floor)).select(v.all(T::ZERO), v);
    }

    #[inline(always)]
    unsafe fn one_by_one(self, at: [*mut T; 4], run: &Axis<4>) {
        let undecayed = Self { options: Adam { weight_decay: T::ZERO, ..self.options }, ..self };
        // SAFETY: each address starts the run, and then what the bursts have left of it.
        unsafe {
            let (at, rest) = match HAS_FPU && self.options.weight_decay == T::ZERO {
                true => map_bursts::<T, _, 4, 3>(undecayed, at, run),
                false => (at, *run),
            };
            map_run(self, at, &rest)
        }
    }
}

/// On the gradient and the logits.
#[derive(Clone, Copy)]
pub struct Loss<T> {
    pub origins: [*mut T; 2],
    pub writes: bool,
    /// Of the labelled rows.
    pub count: T,
}

impl<T: Lanes + Variate> Loss<T> {
    /// # Safety
    /// - `rows` and `members` together stay within the operands, with a row for each label. The
    ///   members have no ids.
    /// - With `writes`, the first operand is writable.
    /// - With SIMD, `ALONG` is set, and with `ALONG` the members adjoin.
    #[inline(never)]
    pub unsafe fn run<S: Isa, const ALONG: bool>(
        self,
        simd: S,
        members: &Members<2>,
        rows: &Axis<2>,
        labels: &[u32],
    ) -> T {
        debug_assert!(
            labels.len() == rows.len && if ALONG { members.adjoin } else { S::IS_SCALAR }
        );
        // Saying so spares each loop a test for ids.
        let members = &Members { indices: Indices::POSITIONS, ..*members };
        // SAFETY: each row is a group of the operands, and a label is used only if it is a member's
        // index.
        enter!(simd, unsafe {
            let (origins, zero, mut total) =
                (self.origins, Vector::zero(simd), LongSum::new(pulp::Scalar));
            for (row, &label) in labels.iter().enumerate() {
                let starts = rows.advance([0; 2], row as isize);
                let group = Group::<T, S, 2, ALONG>::new(simd, members, starts, 0..members.len, 1);
                if label as usize >= members.len {
                    for register in group.registers().filter(|_| self.writes) {
                        group.store(origins, register, zero);
                    }
                    continue;
                }
                let at_label = |operand: usize| {
                    origins[operand]
                        .offset(starts[operand] + label as isize * members.steps[operand])
                };
                let logit = *at_label(1);
                let (shift, sum) = if const { !HAS_ROOM } {
                    exponentials(&group, origins, self.writes)
                } else {
                    let (shift, mut sums) =
                        (shift(group.max(origins, 1, zero)), LongSum::new(simd));
                    for register in group.registers() {
                        let power = exp(simd, group.load(origins, 1, register) - shift);
                        sums.add(group.padded(register, power, T::ZERO));
                        if self.writes {
                            group.store(origins, register, power);
                        }
                    }
                    (shift.first(), at_least_one(group.total(sums)).first())
                };
                let log = if sum.is_nan() { sum } else { sum.log2() * T::LN_2 };
                total.add(Vector::splat(pulp::Scalar, log + (shift - logit)));
                if self.writes {
                    *at_label(0) = *at_label(0) - sum;
                    let scale = zero.all(T::ONE / (sum * self.count));
                    for register in group.registers() {
                        group.store(origins, register, group.load(origins, 0, register) * scale);
                    }
                }
            }
            total.value().first() / self.count
        })
    }
}

/// Drops or scales each element, by the word that a Bernoulli fill would give it.
#[derive(Clone, Copy)]
pub struct Dropout<T> {
    drops: Bernoulli<()>,
    scale: T,
}

impl<T: Real> Dropout<T> {
    pub fn new(probability: f32) -> Self {
        let scale = T::ONE / (T::ONE - T::from_f32(probability));
        Self { drops: Bernoulli::new(probability, [(); 2]), scale }
    }

    #[inline(always)]
    pub fn apply(self, value: &mut T, word: u32) {
        *value = if self.drops.is_hit(word) { T::ZERO } else { *value * self.scale };
    }

    #[inline(never)]
    pub fn by_blocks<'a>(
        self,
        backend: Backend,
        rng: &mut Rng,
        runs: impl Iterator<Item = &'a mut [T]>,
    ) {
        let mut block = WordBlock::ZERO;
        for values in runs.flat_map(|run| run.chunks_mut(BLOCK_WORDS)) {
            let words = draw_block(backend, rng, values.len(), &mut block);
            dispatch!(backend, |simd| enter!(simd, {
                for (value, &word) in values.iter_mut().zip(words) {
                    self.apply(value, word);
                }
            }));
        }
    }
}
