//! Neighbours, top-k, layer norm, element-wise functions and PyG's normalisation, on known results.

use kernlet::*;

use crate::cases::activations::activation_bound;
use crate::cases::compare::{assert_within, call, implementations};
use crate::cases::elementwise::unary_bound;
use crate::cases::{Real, Tensor};
use crate::fixture::{self, tensor};

#[track_caller]
fn assert_close(actual: &Tensor<f64>, expected: &serde_json::Value) {
    assert_within(actual, &tensor(expected), &vec![1e-12; actual.len()], "");
}

#[test]
fn layer_norm_and_its_gradients_match_pytorch() {
    let case = &fixture::cases("layers", "layer_norm")[0];
    let [x, weight, bias, grad_y] =
        ["x", "weight", "bias", "grad_y"].map(|name| tensor::<f64>(&case[name]));
    for on in implementations() {
        let [mut y, mut grad_x, mut grad_weight, mut grad_bias] =
            [&x, &x, &bias, &bias].map(|like| Tensor::blank(&like.shape));
        let (x, weight) = (x.view(), Some(weight.view()));
        call!(on, layer_norm(x, weight, Some(bias.view()), 0.01, y.view_mut())).unwrap();
        let sums = [Some(grad_weight.view_mut()), Some(grad_bias.view_mut())];
        call!(on, layer_norm_backward(x, weight, 0.01, grad_y.view(), grad_x.view_mut(), sums))
            .unwrap();
        for (actual, name) in
            [(y, "y"), (grad_x, "grad_x"), (grad_weight, "grad_weight"), (grad_bias, "grad_bias")]
        {
            assert_close(&actual, &case[name]);
        }
    }
}

#[test]
fn functions_and_selections_match_pytorch() {
    use Activation::*;
    let case = &fixture::cases("layers", "functions")[0];
    let x = tensor::<f64>(&case["x"]);
    for on in implementations() {
        let mut y = Tensor::blank(&x.shape);
        for (activation, name) in
            [(Gelu, "gelu"), (GeluTanh, "gelu_tanh"), (Silu, "silu"), (Softplus, "softplus")]
        {
            call!(on, activate(activation, x.view(), y.view_mut())).unwrap();
            assert_close(&y, &case[name]);
        }
        call!(on, log_softmax(x.view(), 1, y.view_mut())).unwrap();
        assert_close(&y, &case["log_softmax"]);
        let (mut values, mut ids) = (Tensor::blank(&[2, 4]), Tensor::blank(&[2, 4]));
        call!(on, top_k(x.view(), 1, Extremum::Max, values.view_mut(), ids.view_mut())).unwrap();
        assert_eq!(ids.data, tensor::<u32>(&case["top"]).data);
        let (mut values, mut ids) = (Tensor::blank(&[9, 3]), Tensor::blank(&[9, 3]));
        call!(on, knn(x.view().transpose(), None, ids.view_mut(), values.view_mut())).unwrap();
        assert_eq!(ids.data, tensor::<u32>(&case["near"]).data);
    }
}

#[test]
fn normalisation_matches_pyg() {
    for case in fixture::cases("layers", "pyg_norm") {
        let (edges, mut norm) =
            (tensor::<u32>(&case["edges"]).data, tensor::<f64>(&case["weights"]).data);
        let (mut ends, fill) =
            ([edges[..9].to_vec(), edges[9..].to_vec()], fixture::number(&case["fill"]));
        if fill > 0.0 {
            let (mut src, mut dst, mut weights) = ([0; 16], [0; 16], [0.0; 16]);
            let len = replace_self_loops(
                7,
                [&ends[0], &ends[1]],
                Some(&norm),
                fill,
                [&mut src, &mut dst],
                &mut weights,
            )
            .unwrap();
            (ends, norm) = ([src[..len].to_vec(), dst[..len].to_vec()], weights[..len].to_vec());
        }
        pyg_norm([&ends[0], &ends[1]], &mut norm, &mut [0.0; 7]).unwrap();
        assert_eq!(ends.concat(), tensor::<u32>(&case["new_edges"]).data);
        assert_close(&Tensor::new(&[norm.len()], &norm), &case["norm"]);
    }
}

#[test]
fn pyg_takes_the_in_degree_at_both_ends() {
    let (mut src, mut dst, mut norm, mut y) = ([0; 5], [0; 5], [0.0; 5], [0.0; 3]);
    replace_self_loops(3, [&[0, 1], &[2, 2]], None, 1.0, [&mut src, &mut dst], &mut norm).unwrap();
    pyg_norm([&src, &dst], &mut norm, &mut [0.0; 3]).unwrap();
    let (x, out) =
        (compact::Rows::new(&[1.0, 10.0, 100.0], 3, 1), compact::RowsMut::new(&mut y, 3, 1));
    compact::sum_edges(
        Backend::detect(),
        &src,
        &dst,
        compact::Rows::new(&norm, 5, 1).ok(),
        0.0,
        x.unwrap(),
        out.unwrap(),
    )
    .unwrap();
    assert!(y[..2] == [1.0, 10.0] && (y[2] - 39.684).abs() < 1e-3, "{y:?}");
}

#[test]
fn neighbours_that_broke_other_libraries() {
    let search = |on, points: &[f32], k| {
        let (mut near, mut squares) =
            (Tensor::blank(&[points.len(), k]), Tensor::blank(&[points.len(), k]));
        let points = View::new(points, &[points.len(), 1]).unwrap();
        call!(on, knn(points, None, near.view_mut(), squares.view_mut())).map(|()| near.data)
    };
    for on in implementations() {
        assert_eq!(search(on, &[4.0; 5], 2).unwrap(), [1, 2, 0, 2, 0, 1, 0, 1, 0, 1]);
        assert_eq!(
            search(on, &[1.0, 2.0, 3.0], 3),
            Err(Error::TooLarge { operand: "k", limit: 2, actual: 3 })
        );
        assert_eq!(search(on, &[1e7, 1e7 + 3.0, 1e7 + 1.0], 1).unwrap(), [2, 2, 0]);
        assert_eq!(search(on, &[f32::NAN, f32::INFINITY, 0.0], 2).unwrap(), [1, 2, 2, 0, 1, 0]);
    }
    let (points, mut storage) = (View::new(&[0.0f32, 1.0, 3.0, 7.0], &[4, 1]).unwrap(), [0; 9]);
    let graph = radius_graph(Backend::detect(), points, None, 10.0, 1, &mut storage, &mut [0.0; 4])
        .unwrap();
    assert!(graph.edges().map(|edge| edge.src).eq([1, 0, 1, 2]));
}

#[test]
fn an_offset_does_not_cancel_the_variance() {
    let long = Vec::from_iter((0..3_000_000).map(|at| 50_000.0 + 2.0 * (at % 3) as f32));
    for (on, x) in implementations().flat_map(|on| [(on, &long[..3]), (on, &long[..])]) {
        let mut y = vec![0.0; x.len()];
        call!(on, layer_norm(x.into(), None, None, 0.0, (&mut y[..]).into())).unwrap();
        assert!((y[0] + 1.224_745).abs() < 2e-5 && y[1].abs() < 2e-5, "{on:?}: {:?}", &y[..3]);
    }
}

/// Every 8,191st bit pattern of an `f32`. In `f64`, also their eighth powers.
fn errors_across_the_range<T: Real>() {
    let singles = (0..=u32::MAX).step_by(8_191_000 / crate::cases::reduced(1000));
    let spread = |x: f64| [x * (1.0 + 1e-9), if T::EPS < 1e-9 { x.powi(8) } else { x * 0.75 }];
    let x = Vec::from_iter(singles.flat_map(|bits| spread(f32::from_bits(bits).into())).map(T::of));
    let x = Tensor::new(&[x.len()], &x);
    let check =
        |label: &str, run: &dyn Fn(Option<Backend>, ViewMut<T>), bound: &dyn Fn(T, T) -> f64| {
            let (mut expected, mut actual) = (x.clone(), x.clone());
            run(None, expected.view_mut());
            for on in Backend::available() {
                run(Some(on), actual.view_mut());
                for ((&x, &y), &got) in x.data.iter().zip(&expected.data).zip(&actual.data) {
                    let error = (got.wide() - y.wide()).abs();
                    assert!(
                        got.same(y) || (error.is_finite() && error <= bound(x, y)),
                        "{label} on {on} of {x:?}: {got:?}, not {y:?}"
                    );
                }
            }
        };
    for function in [Unary::Exp, Unary::Log] {
        let run = |on, y: ViewMut<T>| call!(on, unary(function, x.view(), y)).unwrap();
        check(&format!("{function:?}"), &run, &|_, y| unary_bound(function, y).unwrap());
    }
    for kind in [Activation::Gelu, Activation::GeluTanh, Activation::Silu, Activation::Softplus] {
        let run = |on, y: ViewMut<T>| call!(on, activate(kind, x.view(), y)).unwrap();
        check(&format!("{kind:?}"), &run, &|x, y| activation_bound(kind, x, y).unwrap());
    }
}

#[test]
fn functions_keep_their_stated_errors_in_f32() {
    errors_across_the_range::<f32>();
}

#[test]
fn functions_keep_their_stated_errors_in_f64() {
    errors_across_the_range::<f64>();
}
