//! Results and gradients against DGL and PyTorch, and against central differences.

use kernlet::*;
use serde_json::Value;

use crate::cases::activations::{Function, activations};
use crate::cases::compare::{assert_within, call, implementations};
use crate::cases::gradients::{Case, Forward, Mode, reduced};
use crate::cases::{Real, Tensor, gsddmm, gspmm};
use crate::fixture::{self, tensor, text};
use crate::gradient::assert_is_gradient;
use crate::graph_known::{fixture_graph, fixture_op, fixture_reducer, fixture_targets};

/// To within a few roundings of the largest value.
#[track_caller]
fn assert_close<T: Real>(actual: &Tensor<T>, expected: &Value, label: impl std::fmt::Debug) {
    let expected = tensor::<T>(expected);
    let size = expected.magnitudes().data.into_iter().fold(1.0, f64::max);
    assert_eq!(actual.shape, expected.shape);
    assert_within(actual, &expected, &vec![16.0 * T::EPS * size; actual.len()], label);
}

fn made<T: Real>(like: &Value, write: impl FnOnce(ViewMut<T>) -> Result<(), Error>) -> Tensor<T> {
    let mut out = Tensor::blank(&tensor::<T>(like).shape);
    write(out.view_mut()).unwrap();
    out
}

/// Checks the result of `forward`, and `grad` as its gradient by input number `which`.
#[track_caller]
fn check<T: Real>(
    case: &Value,
    which: usize,
    grad: &Tensor<T>,
    forward: impl Fn(&Tensor<T>) -> Tensor<T>,
) {
    let x = tensor::<T>(&case["inputs"][which]);
    let label = ["name", "op", "reduce", "targets"].map(|key| &case[key]);
    assert_close(&forward(&x), &case["out"], label);
    assert_close(grad, &case["grads"][which], label);
    // The activations' inputs include their kink at 0, where no difference tells the slope.
    if size_of::<T>() == 8 {
        let mut grad = grad.map(T::wide);
        let smooth = |moved: &Tensor<f64>| {
            let mut moved = moved.map(T::of);
            moved
                .data
                .iter_mut()
                .zip(&x.data)
                .filter(|(_, x)| x.wide() == 0.0)
                .for_each(|(moved, &x)| *moved = x);
            forward(&moved).map(T::wide)
        };
        grad.data
            .iter_mut()
            .zip(&x.data)
            .filter(|(_, x)| x.wide() == 0.0)
            .for_each(|(grad, _)| *grad = 0.0);
        assert_is_gradient(&grad, &x.map(T::wide), &tensor(&case["upstream"]), smooth);
    }
}

fn message_passing<T: Real>(on: Option<Backend>) {
    let edges = fixture_graph("network");
    let graph = edges.graph();
    for case in [fixture::cases("network", "gspmm"), fixture::cases("network", "gsddmm")].concat() {
        let (op, inputs) = (
            fixture_op(&case),
            [&case["inputs"][0], &case["inputs"][1], &case["upstream"]].map(tensor::<T>),
        );
        let mut arg = Tensor::blank(&inputs[2].shape);
        let forward = if case["reduce"].is_null() {
            Forward::Gsddmm(fixture_targets(&case))
        } else {
            let (reduce, message) =
                (fixture_reducer(&case), gspmm::message(op, inputs[0].view(), inputs[1].view()));
            if let Some(extremum) = gspmm::extremum(reduce) {
                made(&case["out"], |out| {
                    call!(on, gspmm_with_arg(&graph, message, extremum, out, arg.view_mut()))
                });
            }
            Forward::Gspmm(reduce, arg)
        };
        let modes = ["copy_rhs", "copy_lhs"]
            .map(|lacking| if op == lacking { Mode::Skip } else { Mode::Overwrite });
        let mut grads = [0, 1].map(|side| Tensor::blank(&inputs[side].shape));
        let ours = Case { edges: edges.clone(), op, forward, inputs };
        ours.run(on, modes, &mut grads).unwrap();
        for side in (0..2).filter(|&side| modes[side] != Mode::Skip) {
            check(&case, side, &grads[side], |moved| {
                let [lhs, rhs] = [0, 1].map(|which| {
                    if which == side { moved.view() } else { ours.inputs[which].view() }
                });
                made(&case["out"], |out| match ours.forward {
                    Forward::Gspmm(reduce, _) => {
                        call!(on, gspmm(&graph, gspmm::message(op, lhs, rhs), reduce, out))
                    }
                    Forward::Gsddmm([left, right]) => call!(
                        on,
                        gsddmm(
                            &graph,
                            gsddmm::edge_op(op, gsddmm::on(left, lhs), gsddmm::on(right, rhs)),
                            out
                        )
                    ),
                })
            });
        }
    }
}

fn functions<T: Real>(on: Option<Backend>) {
    let edges = fixture_graph("network");
    let graph = edges.graph();
    let softmaxes = [Function::Softmax(0), Function::Softmax(1), Function::EdgeSoftmax(&graph)];
    // Softplus has fixtures of its own.
    let functions =
        activations(T::of(0.25)).into_iter().take(5).map(Function::Activation).chain(softmaxes);
    let cases = fixture::cases("network", "functions");
    assert_eq!((cases.len(), text(&cases[7]["name"])), (8, "edge_softmax"));
    for (function, case) in functions.zip(cases) {
        let forward =
            |x: &Tensor<T>| made(&case["out"], |out| function.forward(on, false, x.view(), out));
        let (y, upstream) = (forward(&tensor(&case["inputs"][0])), tensor(&case["upstream"]));
        check(
            &case,
            0,
            &made(&case["out"], |grad| {
                function.backward(on, false, y.view(), upstream.view(), grad)
            }),
            forward,
        );
    }
}

fn segments_and_rows<T: Real>(on: Option<Backend>) {
    for case in fixture::cases("network", "segments") {
        let (indptr, reduce, upstream) = (
            tensor::<u32>(&case["indptr"]).data,
            fixture_reducer(&case),
            tensor::<T>(&case["upstream"]),
        );
        let (x, mut arg) = (tensor::<T>(&case["inputs"][0]), Tensor::blank(&upstream.shape));
        if let Some(extremum) = gspmm::extremum(reduce) {
            made(&case["out"], |out| {
                call!(on, segment_reduce_with_arg(&indptr, x.view(), extremum, out, arg.view_mut()))
            });
        }
        let grad = made(&case["grads"][0], |grad| {
            call!(
                on,
                segment_reduce_backward(&indptr, reduced(reduce, &arg), upstream.view(), grad)
            )
        });
        check(&case, 0, &grad, |x| {
            made(&case["out"], |out| call!(on, segment_reduce(&indptr, x.view(), reduce, out)))
        });
    }
    let case = &fixture::cases("network", "gather")[0];
    let (index, upstream) = (tensor::<u32>(&case["index"]).data, tensor::<T>(&case["upstream"]));
    let mut grad = tensor::<T>(&case["grads"][0]).map(|_| T::of(0.0));
    call!(on, scatter_add(upstream.view(), &index, grad.view_mut())).unwrap();
    check(case, 0, &grad, |x| made(&case["out"], |out| call!(on, gather(x.view(), &index, out))));
}

fn layers<T: Real>(on: Option<Backend>) {
    let case = &fixture::cases("network", "linear")[0];
    let [x, weight, bias, upstream] =
        [&case["inputs"][0], &case["inputs"][1], &case["inputs"][2], &case["upstream"]]
            .map(tensor::<T>);
    let forward = |x: &Tensor<T>, weight: &Tensor<T>, bias: &Tensor<T>| {
        made(&case["out"], |y| call!(on, linear(x.view(), weight.view(), Some(bias.view()), y)))
    };
    let product = |like, a, b| made(like, |c| call!(on, matmul(T::of(1.0), a, b, T::of(0.0), c)));
    check(case, 0, &product(&case["grads"][0], upstream.view(), weight.view()), |x| {
        forward(x, &weight, &bias)
    });
    check(case, 1, &product(&case["grads"][1], upstream.view().transpose(), x.view()), |weight| {
        forward(&x, weight, &bias)
    });
    let sums = made(&case["grads"][2], |sums| {
        call!(on, reduce_axis(upstream.view(), 0, Reduce::Sum, sums))
    });
    check(case, 2, &sums, |bias| forward(&x, &weight, bias));

    let (case, edges) = (&fixture::cases("network", "convolution")[0], fixture_graph("network"));
    let (graph, mut norm, x) =
        (edges.graph(), Tensor::<T>::blank(&[edges.src.len()]), tensor(&case["inputs"][0]));
    gcn_norm(on.unwrap_or_default(), &graph, norm.view_mut(), &mut [0; 4]).unwrap();
    let out = made(&case["out"], |out| {
        call!(on, gspmm(&graph, Message::Mul(x.view(), norm.view()), Reduce::Sum, out))
    });
    assert_close(&out, &case["out"], on);
}

fn training<T: Real>(on: Option<Backend>) {
    let case = &fixture::cases("network", "cross_entropy")[0];
    let (labels, x) = (tensor::<u32>(&case["labels"]).data, tensor::<T>(&case["inputs"][0]));
    let grad = made(&case["grads"][0], |grad| {
        call!(on, cross_entropy(x.view(), &labels, Some(grad))).map(drop)
    });
    let upstream = tensor::<f64>(&case["upstream"]).data[0];
    check(case, 0, &grad.map(|grad| T::of(grad.wide() * upstream)), |x| {
        Tensor::new(&[], &[call!(on, cross_entropy(x.view(), &labels, None)).unwrap()])
    });

    let case = &fixture::cases("network", "adam")[0];
    let mut weights = tensor::<T>(&case["start"]);
    let chosen = Adam::new(T::of(0.1))
        .betas(T::of(0.5), T::of(0.75))
        .epsilon(T::of(0.25))
        .weight_decay(T::of(0.125));
    for options in [Adam::new(T::of(0.001)), chosen] {
        let [mut mean, mut square] = [(); 2].map(|()| weights.map(|_| T::of(0.0)));
        for (grad, step) in case["grads"].as_array().unwrap().iter().map(tensor::<T>).zip(1..) {
            call!(
                on,
                adam_step(
                    options,
                    step,
                    grad.view(),
                    weights.view_mut(),
                    mean.view_mut(),
                    square.view_mut()
                )
            )
            .unwrap();
        }
    }
    assert_close(&weights, &case["end"], on);
}

macro_rules! in_both_floats {
    ($($name:ident),*) => {
        mod agree {
            $(#[test]
            fn $name() {
                for backend in super::implementations() {
                    super::$name::<f32>(backend);
                    super::$name::<f64>(backend);
                }
            })*
        }
    };
}
in_both_floats!(message_passing, functions, segments_and_rows, layers, training);
