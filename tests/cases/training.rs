//! The loss, dropout and Adam.

use kernlet::{Adam, Backend, NO_LABEL, Rng, reference};

use super::compare::{agree, call, exact};
use super::edges::spoil;
use super::random::{check_fill, probability};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn check(source: &mut Source) -> Outcome {
    match source.below(4) {
        0 | 1 => in_either_float!(source, arbitrary_loss),
        2 => in_either_float!(source, arbitrary_dropout),
        _ => in_either_float!(source, arbitrary_step),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gradient {
    Apart,
    /// `grad` is a clone of the logits.
    InPlace,
    None,
}

pub fn check_loss<T: Real>(
    logits: &Tensor<T>,
    labels: &[u32],
    form: Gradient,
    grad: Tensor<T>,
) -> Outcome {
    let is_class = |label: &u32| *label == NO_LABEL || (*label as usize) < logits.shape[1];
    let is_valid = logits.shape.len() == 2
        && logits.shape[0] == labels.len()
        && labels.iter().all(is_class)
        && (form == Gradient::None || grad.shape == logits.shape);
    let run = |backend: Option<Backend>, out: &mut [Tensor<T>]| {
        let grad = out[1].view_mut();
        out[0].data[0] = match backend {
            Some(backend) if form == Gradient::InPlace => {
                kernlet::cross_entropy_in_place(backend, grad, labels)
            }
            _ => call!(
                backend,
                cross_entropy(logits.view(), labels, (form != Gradient::None).then_some(grad))
            ),
        }?;
        Ok(())
    };
    agree((form, logits.layout()), is_valid, &[Tensor::blank(&[]), grad], run, || {
        let loss = reference::cross_entropy(logits.view(), labels, None).unwrap().wide();
        let count = labels.iter().filter(|&&label| label != NO_LABEL).count().max(1) as f64;
        let relative = (logits.shape[1] + 8) as f64 * T::EPS;
        let each = if form == Gradient::None { 0 } else { logits.len() };
        vec![vec![relative + (count + 4.0) * T::EPS * loss], vec![relative / count; each]]
    })
}

fn arbitrary_loss<T: Real>(source: &mut Source) -> Outcome {
    let (shape, palette) =
        ([shapes::length(source, 20), shapes::length(source, 70)], Palette::for_sums(source));
    let label = |_| {
        if shape[1] == 0 || source.noise_below(3) == 0 {
            NO_LABEL
        } else {
            source.noise_below(shape[1]) as u32
        }
    };
    let mut labels = (0..shape[0]).map(label).collect();
    spoil(source, &mut labels);
    let (form, scale) = (
        source.pick(&[Gradient::Apart, Gradient::InPlace, Gradient::None]),
        source.pick(&[1.0, 100.0]),
    );
    let scaled = |value: T| T::of(value.wide() * scale);
    let grad = Tensor::output_around(source, &shape).filled(source, palette).map(scaled);
    let logits = if form == Gradient::InPlace {
        grad.clone()
    } else {
        Tensor::input(source, &shape, palette).map(scaled)
    };
    check_loss(&logits, &labels, form, grad)
}

/// In place, `out` must be a clone of `x`.
pub fn check_dropout<T: Real>(
    rng: &Rng,
    p: f32,
    in_place: bool,
    x: &Tensor<T>,
    out: Tensor<T>,
) -> Outcome {
    let is_valid = (0.0..=1.0).contains(&p) && x.shape == out.shape;
    check_fill((p, in_place), is_valid, rng, out, |backend, rng, out| match backend {
        Some(backend) if in_place => kernlet::dropout_in_place(backend, rng, p, out),
        _ => call!(backend, dropout(rng, p, x.view(), out)),
    })
}

fn arbitrary_dropout<T: Real>(source: &mut Source) -> Outcome {
    let (shape, palette, in_place) =
        (shapes::shape(source, 8, 2500), Palette::any(source), source.flag());
    let out = Tensor::<T>::output_around(source, &shape).filled(source, palette);
    let x = if in_place { out.clone() } else { Tensor::input(source, &shape, palette) };
    check_dropout(&Rng::new(source.noise(), 1), probability(source), in_place, &x, out)
}

/// `options` are the learning rate, both betas, epsilon and the weight decay.
pub fn check_step<T: Real>(
    options: [f64; 5],
    step: u32,
    grad: &Tensor<T>,
    state: &[Tensor<T>; 3],
) -> Outcome {
    let is_valid = options.iter().all(|option| (0.0..f64::INFINITY).contains(option))
        && options[1] < 1.0
        && options[2] < 1.0
        && step > 0
        && state.iter().all(|part| part.shape == grad.shape);
    let [rate, beta1, beta2, epsilon, decay] = options.map(T::of);
    let adam = Adam::new(rate).betas(beta1, beta2).epsilon(epsilon).weight_decay(decay);
    let run = |backend, state: &mut [Tensor<T>]| {
        let [weights, mean, square] = state else { panic!("the state has three parts") };
        call!(
            backend,
            adam_step(
                adam,
                step,
                grad.view(),
                weights.view_mut(),
                mean.view_mut(),
                square.view_mut()
            )
        )
    };
    agree((options, step, grad.layout()), is_valid, state, run, exact)
}

fn arbitrary_step<T: Real>(source: &mut Source) -> Outcome {
    let (shape, palette) = (shapes::shape(source, 8, 1000), Palette::any(source));
    let options = [0.01, 0.9, 0.999, 1e-8, 5e-4].map(|usual| {
        if source.one_in(20) {
            source.pick(&[0.0, 1.0, -0.1, f64::NAN, f64::INFINITY])
        } else {
            usual
        }
    });
    let step =
        if source.one_in(16) { source.pick(&[0, u32::MAX]) } else { source.between(1, 300) as u32 };
    let mut state =
        [(); 3].map(|()| Tensor::<T>::output_around(source, &shape).filled(source, palette));
    state[2] = state[2].map(|square| T::of(square.wide().abs()));
    check_step(options, step, &Tensor::input(source, &shape, palette), &state)
}
