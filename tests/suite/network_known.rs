//! The network kernels on inputs that broke other libraries, their stated errors, and refusals.

use kernlet::*;

use crate::cases::compare::{assert_same_values, call, implementations};
use crate::cases::{Palette, Real, Source, Tensor};
use crate::errors::{assert_error, refusal};

const INF: f32 = f32::INFINITY;

#[test]
fn no_group_overflows_or_spoils_another() {
    let graph = Graph::from_csr(1, &[0, 2, 4, 6, 6, 8, 10], &[0; 10]).unwrap();
    let scores = [1000.0, 1000.0, 1.0, -1.0, -INF, 50.0, -INF, -INF, f32::NAN, 1.0];
    for backend in implementations() {
        let (mut by_edges, mut by_rows) = ([7.0; 10], [7.0; 10]);
        call!(backend, edge_softmax(&graph, (&scores).into(), (&mut by_edges).into())).unwrap();
        call!(
            backend,
            softmax(
                View::new(&scores, &[5, 2]).unwrap(),
                1,
                ViewMut::new(&mut by_rows, &[5, 2]).unwrap()
            )
        )
        .unwrap();
        for out in [by_edges, by_rows] {
            let rounded = out.map(|value| (value * 1e4).round());
            assert_same_values(
                &rounded,
                &[5e3, 5e3, 8808.0, 1192.0, 0.0, 1e4, 0.0, 0.0, f32::NAN, f32::NAN],
                backend,
            );
        }
    }
}

#[test]
fn an_empty_row_adds_nothing_to_any_gradient() {
    let graph = Graph::from_csr(3, &[0, 0, 0, 2], &[1, 2]).unwrap();
    let message = Message::Mul((&[1.0f32, 2.0, 3.0]).into(), (&[1.0, 1.0]).into());
    for backend in implementations() {
        let (mut out, mut arg) = ([0.0; 3], [0; 3]);
        call!(
            backend,
            gspmm_with_arg(&graph, message, Extremum::Max, (&mut out).into(), (&mut arg).into())
        )
        .unwrap();
        for (reduced, expected) in [
            (Reduced::Winners((&arg).into()), ([0.0, 0.0, 2.0], [0.0, 6.0])),
            (Reduced::Mean, ([0.0, 1.0, 1.0], [2.0, 3.0])),
        ] {
            let mut grads = ([f32::NAN; 3], [f32::NAN; 2]);
            let (src, edge) =
                (Grad::Overwrite((&mut grads.0).into()), Grad::Overwrite((&mut grads.1).into()));
            call!(
                backend,
                gspmm_backward(&graph, message, reduced, (&[INF, f32::NAN, 2.0]).into(), src, edge)
            )
            .unwrap();
            assert_eq!(grads, expected);
        }
    }
}

/// Against the standard library's `f64` functions, from 2⁻⁴⁰ to 1,024 on both sides of 0.
fn keeps_its_stated_error<T: Real>() {
    let x: Vec<T> = (0..100_000)
        .map(|at| T::of(2f64.powf(f64::from(at) / 2000.0 - 40.0) * f64::from(at % 2 * 2 - 1)))
        .collect();
    type Exact = fn(f64) -> f64;
    let exact: [(_, Exact); 3] = [
        (Activation::Elu(T::of(1.0)), |x| if x < 0.0 { x.exp_m1() } else { x }),
        (Activation::Sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
        (Activation::Tanh, f64::tanh),
    ];
    let is_close = |actual: T, expected: f64, roundings: f64| {
        (actual.wide() - expected).abs()
            <= roundings * T::EPS * expected.abs() + 2.0 * T::LEAST_NORMAL
    };
    let lanes = Tensor::<T>::drawn(&mut Source::seeded(1), &[300, 21], Palette::Ordinary)
        .map(|x| T::of(x.wide() * 9.0));
    for backend in Backend::available() {
        for (activation, exact) in exact {
            let mut y = x.clone();
            activate_in_place(backend, activation, y[..].as_mut().into()).unwrap();
            let miss = x.iter().zip(y).find(|&(x, y)| !is_close(y, exact(x.wide()), 4.0));
            assert_eq!(miss, None, "{backend} {activation:?}");
        }
        let mut y = lanes.clone();
        softmax_in_place(backend, y.view_mut(), 1).unwrap();
        for (x, y) in lanes.map(T::wide).data.chunks(21).zip(y.data.chunks(21)) {
            let max = x.iter().copied().fold(f64::MIN, f64::max);
            let total: f64 = x.iter().map(|x| (x - max).exp()).sum();
            assert!(x.iter().zip(y).all(|(x, &y)| is_close(
                y,
                (x - max).exp() / total,
                29.0 + max - x
            )));
        }
    }
}

#[test]
fn activations_and_softmax_keep_their_stated_errors() {
    keeps_its_stated_error::<f32>();
    keeps_its_stated_error::<f64>();
}

#[test]
fn dropout_drops_what_bernoulli_sets() {
    for backend in implementations() {
        let (mut mask, mut out, x) = ([false; 100], [0.0; 100], [3.0f32; 100]);
        call!(backend, bernoulli(&mut Rng::new(1, 2), 0.25, (&mut mask).into())).unwrap();
        call!(backend, dropout(&mut Rng::new(1, 2), 0.25, (&x).into(), (&mut out).into())).unwrap();
        assert_eq!(out, mask.map(|is_set| if is_set { 0.0 } else { 4.0 }));
    }
}

#[test]
fn refusals_name_their_operand() {
    let (graph, x) = (Graph::from_csr(2, &[0, 1, 2], &[0, 1]).unwrap(), View::from(&[1.0f32, 2.0]));
    let part = graph.rows(0..1).unwrap();
    let one = x.slice(0, 0..1).unwrap();
    let partial = [
        refusal(&[2], |on, out| {
            gspmm_backward(
                on,
                &part,
                Message::CopyLhs(x),
                Reduced::Sum,
                one,
                Grad::Overwrite(out),
                Grad::Skip,
            )
        }),
        refusal(&[2], |on, out| {
            gsddmm_backward(
                on,
                &part,
                EdgeOp::Copy(On::Src(x)),
                x,
                Grad::Overwrite(out),
                Grad::Skip,
            )
        }),
        refusal(&[2], |on, out| edge_softmax(on, &part, x, out)),
        refusal(&[2], |on, out| edge_softmax_backward(on, &part, x, x, out)),
        refusal::<f32>(&[2], |on, out| gcn_norm(on, &part, out, &mut [0; 2])),
        part.with_self_loops(&mut [0; 20]).map(drop),
        part.renumbered(&mut [0; 2]).map(drop),
    ];
    assert_eq!(partial, [Err(Error::PartialGraph); 7]);
    assert_error(
        refusal::<f32>(&[2], |on, out| gcn_norm(on, &graph, out, &mut [0])),
        Error::TooShort { operand: "scratch", needed: 2, actual: 1 },
        "scratch holds 1 elements, needs at least 2",
    );
    assert_error(
        refusal(&[2], |on, out| {
            gspmm_backward(
                on,
                &graph,
                Message::CopyRhs(x),
                Reduced::Sum,
                x,
                Grad::Overwrite(out),
                Grad::Skip,
            )
        }),
        Error::OutOfDomain { operand: "grad_src", domain: "skipped, as a copy lacks that operand" },
        "grad_src must be skipped, as a copy lacks that operand",
    );
    assert_error(
        refusal::<f32>(&[2, 3], |on, logits| {
            cross_entropy_in_place(on, logits, &[NO_LABEL, 3]).map(drop)
        }),
        Error::IndexOutOfRange { operand: "labels", position: 1, index: 3, bound: 3 },
        "labels[1] is 3, must be below 3",
    );
    assert_error(
        refusal(&[3], |on, grad| softmax_backward_in_place(on, x, grad, 0)),
        Error::WrongShape { operand: "grad", axis: 0, expected: 2, actual: 3 },
        "axis 0 of grad has length 3, expected 2",
    );
}

#[test]
fn a_zero_factor_reads_nothing() {
    let (nans, old) = (View::new(&[f32::NAN; 4], &[2, 2]).unwrap(), [-0.0, 1.5, INF, 3.0]);
    for backend in implementations() {
        let mut c = old;
        let mut matrix = ViewMut::new(&mut c, &[2, 2]).unwrap();
        call!(backend, matmul(0.0, nans, nans, 1.0, matrix.reborrow())).unwrap();
        call!(backend, axpy(0.0, nans, matrix.reborrow())).unwrap();
        let (x, y) = (nans.select(0, 0).unwrap(), matrix.select(0, 0).unwrap());
        call!(backend, gemv(0.0, nans, x, 1.0, y)).unwrap();
        assert_same_values(&c, &old, backend);
        call!(backend, matmul(0.0, nans, nans, 0.0, ViewMut::new(&mut c, &[2, 2]).unwrap()))
            .unwrap();
        assert_same_values(&c, &[0.0; 4], backend);

        let mut state = [[INF], [0.0], [0.0]];
        let [weights, mean, square] = state.each_mut().map(ViewMut::from);
        call!(backend, adam_step(Adam::new(0.1), 1, (&[0.0]).into(), weights, mean, square))
            .unwrap();
        assert_eq!(state, [[INF], [0.0], [0.0]], "without weight decay, on {backend:?}");
    }
}

#[test]
fn strides_change_no_activation() {
    let mut x = Tensor::<f32>::drawn(&mut Source::seeded(1), &[30, 7], Palette::Ordinary);
    x.data[0] = -0.132_104_86;
    let spread = |steps: [isize; 2]| Tensor::laid_out(&x.shape, &[1, 0], |axis| (steps[axis], 1));
    for backend in Backend::available() {
        for activation in crate::cases::activations::activations(0.3) {
            let mut dense = Tensor::blank(&x.shape);
            activate(backend, activation, x.view(), dense.view_mut()).unwrap();
            for (from, to) in [([1, 2], [1, 1]), ([1, 1], [1, -1]), ([-1, 3], [2, 2])] {
                let (from, mut out) = (spread(from).holding(&x.data), spread(to));
                activate(backend, activation, from.view(), out.view_mut()).unwrap();
                assert_same_values(&out.values(), &dense.data, (backend, activation));
            }
        }
    }
}

#[test]
fn activations_keep_the_sign_of_zero() {
    for backend in implementations() {
        for activation in [Activation::Tanh, Activation::Elu(1.0), Activation::LeakyRelu(0.1)] {
            let (zeros, mut out) = ([-0.0f32, 0.0], [7.0; 2]);
            call!(backend, activate(activation, (&zeros).into(), (&mut out).into())).unwrap();
            assert_same_values(&out, &zeros, (backend, activation));
        }
    }
}

#[test]
fn adam_follows_a_gradient_whose_square_overflows() {
    for backend in implementations() {
        let mut state = [[1.0f32], [0.0], [0.0]];
        let [weights, mean, square] = state.each_mut().map(ViewMut::from);
        call!(backend, adam_step(Adam::new(0.01), 1, (&[3e19]).into(), weights, mean, square))
            .unwrap();
        assert!((state[0][0] - 0.99).abs() < 1e-6, "{state:?}");
    }
}

#[test]
fn adam_leaves_no_subnormal_state() {
    for (backend, decay, beta) in
        implementations().flat_map(|on| [(on, 0.0, 0.95), (on, 5e-4, 0.999)])
    {
        let (options, mut state) = (Adam::new(0.01f32).betas(0.9, beta), [[1.0], [0.0], [0.0]]);
        for step in 1..=4000 {
            let [weights, mean, square] = state.each_mut().map(ViewMut::from);
            let (options, grad) = (options.weight_decay(decay), [f32::from(step == 1) * 1e-3]);
            call!(backend, adam_step(options, step, (&grad).into(), weights, mean, square))
                .unwrap();
            assert!(!state.as_flattened().iter().any(|value| value.is_subnormal()), "{state:?}");
        }
        assert_eq!(state[1], [0.0], "{backend:?}, with a decay of {decay}");
    }
}
