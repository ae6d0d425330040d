//! Layer normalisation: forward, in place and backward.

use kernlet::reference;

use super::compare::{agree, call, sum_bound};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

/// The promised error of a normalised value.
pub fn norm_bound<T: Real>(len: usize, normal: f64) -> f64 {
    (len.min(150) + 8) as f64 * T::EPS * (1.0 + normal.abs())
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let (mut shape, palette) = (shapes::shape(source, 7, 12), Palette::for_sums(source));
    let len = if source.one_in(30) { 4100 } else { shapes::length(source, 300) };
    shape.push(len);
    let offset = source.pick(&[0.0, 0.0, 5e4]);
    let epsilon = T::of(if source.one_in(20) {
        source.pick(&[-1.0, f64::NAN])
    } else {
        source.pick(&[1e-5, 1.0])
    });
    let around = |source: &mut Source, shape: &[usize]| {
        let shape = shapes::around(source, shape);
        Tensor::<T>::input(source, &shape, palette)
    };
    let (in_place, out) =
        (source.one_in(3), Tensor::<T>::output(source, &shape).filled(source, palette));
    let out = out.map(|value| T::of(value.wide() + offset));
    let x = if in_place {
        out.clone()
    } else {
        around(source, &shape).map(|value| T::of(value.wide() + offset))
    };
    let [weight, bias] = [(); 2].map(|()| source.flag().then(|| around(source, &[len])));
    let [weight_view, bias_view] = [&weight, &bias].map(|vector| vector.as_ref().map(Tensor::view));
    let fits =
        |vector: &Option<Tensor<T>>| vector.as_ref().is_none_or(|vector| vector.shape == [len]);
    let (is_valid, label) = (
        x.shape == shape && fits(&weight) && epsilon.wide() >= 0.0,
        (x.layout(), epsilon, palette),
    );
    // No finite weight, bias or gradient exceeds 4 in size.
    let normals = || {
        let mut normals = Tensor::blank(&shape);
        reference::layer_norm(x.view(), None, None, epsilon, normals.view_mut()).unwrap();
        normals.magnitudes().data
    };
    if !source.one_in(3) {
        let run = |backend: Option<_>, out: &mut [Tensor<T>]| match backend.filter(|_| in_place) {
            Some(on) => {
                kernlet::layer_norm_in_place(on, out[0].view_mut(), weight_view, bias_view, epsilon)
            }
            None => call!(
                backend,
                layer_norm(x.view(), weight_view, bias_view, epsilon, out[0].view_mut())
            ),
        };
        let factor = if weight.is_some() || bias.is_some() { 5.0 } else { 1.0 };
        let bounds = || {
            vec![
                normals().into_iter().map(|normal| factor * norm_bound::<T>(len, normal)).collect(),
            ]
        };
        return agree(label, is_valid && fits(&bias), &[out], run, bounds);
    }
    let (grad_y, wanted) = (around(source, &shape), [source.flag(), source.flag()]);
    let outputs = [out, Tensor::output(source, &[len]), Tensor::output(source, &[len])];
    let run = |backend, out: &mut [Tensor<T>]| {
        let [grad_x, grad_weight, grad_bias] = out else { unreachable!() };
        let sums =
            [wanted[0].then(|| grad_weight.view_mut()), wanted[1].then(|| grad_bias.view_mut())];
        call!(
            backend,
            layer_norm_backward(
                x.view(),
                weight_view,
                epsilon,
                grad_y.view(),
                grad_x.view_mut(),
                sums
            )
        )
    };
    agree(label, is_valid && grad_y.shape == shape, &outputs, run, || {
        let (normals, values, rows) = (normals(), x.values(), x.len() / len.max(1));
        let of_x = values.chunks(len.max(1)).zip(normals.chunks(len.max(1))).flat_map(
            |(lane, normals)| {
                let lane = lane.iter().map(|value| value.wide());
                let mean = lane.clone().sum::<f64>() / len as f64;
                let variance = lane.map(|value| (value - mean).powi(2)).sum::<f64>() / len as f64;
                normals.iter().map(move |&normal| {
                    64.0 * norm_bound::<T>(len, normal) / (variance + epsilon.wide()).sqrt()
                })
            },
        );
        let of_weight = (0..len).map(|column| {
            let terms = normals.iter().skip(column).step_by(len);
            terms
                .map(|&normal| {
                    4.0 * norm_bound::<T>(len, normal) + sum_bound::<T>(rows, 4.0 * normal)
                })
                .sum()
        });
        vec![
            of_x.collect(),
            of_weight.collect(),
            vec![sum_bound::<T>(rows, 4.0 * rows as f64); len],
        ]
    })
}
