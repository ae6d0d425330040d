//! The kernels of graph networks at each length of their inner run.

use kernlet::{Activation, Arithmetic, Reduce, Rng};

use crate::cases::activations::Function;
use crate::cases::compare::{agree, call, exact};
use crate::cases::edges::Edges;
use crate::cases::gradients::{Case, Forward, Mode};
use crate::cases::training::{Gradient, check_dropout, check_loss, check_step};
use crate::cases::{Outcome, Real, Source, Tensor, elementwise, gsddmm, gspmm, matmul};
use crate::sweeps::{EXACT, corners, graph_work, sweeps};

sweeps!(gradients, products, maps, groups);

fn gradients<T: Real>(source: &mut Source, len: usize) {
    for (edges, [lhs, rhs]) in graph_work(source, len) {
        let mut check = |op,
                         forward: &dyn Fn(&[usize]) -> Forward,
                         shape: Option<Vec<usize>>,
                         [lhs, rhs]: [Tensor<T>; 2]| {
            let upstream = Tensor::drawn(source, shape.as_ref().unwrap(), EXACT);
            let grads = [&lhs, &rhs].map(|operand| Tensor::drawn(source, &operand.shape, EXACT));
            let modes = [Mode::Overwrite, if op == "copy_lhs" { Mode::Skip } else { Mode::Add }];
            let case = Case {
                edges: edges.clone(),
                op,
                forward: forward(&upstream.shape),
                inputs: [lhs, rhs, upstream],
            };
            assert_ne!(case.check(shape, modes, &grads, EXACT), Outcome::Refused);
        };
        let values = &mut Source::seeded(3);
        for (op, reduce) in [
            ("copy_lhs", Reduce::Sum),
            ("copy_lhs", Reduce::Max),
            ("mul", Reduce::Sum),
            ("mul", Reduce::Max),
        ] {
            let case = gspmm::Case::<T>::dense(values, &edges, op, [&lhs, &rhs], EXACT);
            let forward =
                |shape: &[usize]| Forward::Gspmm(reduce, Tensor::<u32>::blank(shape).map(|_| 1));
            check(op, &forward, case.output_shape(), [case.lhs, case.rhs]);
        }
        let case = gsddmm::Case::<T>::dense(values, &edges, "dot", ['u', 'v'], [&lhs; 2], EXACT);
        check("dot", &|_| Forward::Gsddmm(['u', 'v']), case.output_shape(), case.operands);
    }
}

fn products<T: Real>(source: &mut Source, len: usize) {
    for [m, k, n] in [[7, 3, len], [len, 3, 5], [2, len, 17]] {
        for b in [
            Tensor::<T>::drawn(source, &[k, n], EXACT),
            Tensor::drawn(source, &[n, k], EXACT).transposed(),
        ] {
            let [a, c] = [[m, k], [m, n]].map(|shape| Tensor::drawn(source, &shape, EXACT));
            matmul::Case { palette: EXACT, a, b, c }.check([2.0, 3.0]);
        }
    }
}

fn maps<T: Real>(source: &mut Source, len: usize) {
    let [x, y] = [(); 2].map(|()| Tensor::<T>::drawn(source, &[len], EXACT));
    let samples = Tensor::<i16>::drawn(source, &[len], EXACT);
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, convert(samples.view(), out[0].view_mut()))?;
        call!(backend, axpy(T::of(2.0), x.view(), out[0].view_mut()))?;
        call!(backend, binary(Arithmetic::Sub, x.view(), y.view(), out[1].view_mut()))
    };
    agree(len, true, &[x.clone(), x.clone()], run, exact);
    let tanh = Function::Activation(Activation::Tanh);
    tanh.check_forward(false, &x, y.clone());
    tanh.check_backward(false, EXACT, [&x, &y], y.clone());
    check_dropout(&Rng::new(1, 2), 0.5, false, &x, y.clone());
    check_step([0.01, 0.9, 0.999, 1e-8, 0.0], 1, &x, &[y.clone(), y.clone(), y]);
}

fn groups<T: Real>(source: &mut Source, len: usize) {
    let [x, y] = [(); 2].map(|()| Tensor::<T>::drawn(source, &[3, len], EXACT));
    let (corners, hub) = (corners(), Edges { ids: None, ..Edges::uniform(source, 2, 1, len) });
    let (corners, hub, scores) =
        (corners.graph(), hub.graph(), Tensor::<T>::drawn(source, &[len], EXACT));
    for (function, [x, y]) in [
        (Function::Softmax(0), [&x, &y]),
        (Function::Softmax(1), [&x, &y]),
        (Function::EdgeSoftmax(&corners), [&x, &y]),
        (Function::EdgeSoftmax(&hub), [&scores; 2]),
    ] {
        function.check_forward(false, x, y.clone());
        function.check_backward(false, EXACT, [x, y], y.clone());
    }
    for (axis, reduce) in [(0, Reduce::Sum), (0, Reduce::Max), (1, Reduce::Sum), (1, Reduce::Max)] {
        elementwise::check_lanes(&x, axis, reduce, EXACT, Tensor::blank(&[x.shape[1 - axis]]));
    }
    check_loss(&x, &[0, u32::MAX, (len as u32).wrapping_sub(1)], Gradient::Apart, y);
}
