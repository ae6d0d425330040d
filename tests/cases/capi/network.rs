//! The operators of graph networks through C.
//!
//! Their own cases compare them with the reference. These compare C with Rust on one backend.

use kernlet::{Adam, Backend, Error, Grad, Reduced};

use super::arena::{Access, Arg, Borrows, Call};
use super::dense::{generator, with_generator};
use super::graph::{OP_VALUES, OPS, REDUCER_VALUES, REDUCERS, features, graph, operands, targets};
use super::{Case, c};
use crate::cases::activations::{Function, activations};
use crate::cases::gsddmm::{edge_op, on, row_count};
use crate::cases::gspmm::{extremum, message};
use crate::cases::{Outcome, Real, elementwise, shapes};

pub fn cases<T: Real>() -> Vec<Case> {
    vec![
        gradients::<T>,
        gradients::<T>,
        segments::<T>,
        picks::<T>,
        products::<T>,
        arithmetic::<T>,
        functions::<T>,
        functions::<T>,
        loss::<T>,
        dropout::<T>,
        adam_step::<T>,
    ]
}

fn best() -> Backend {
    Backend::detect()
}

/// A reducer's C value and its number, and the winners that it usually comes with.
fn reduction(call: &mut Call, shape: &[usize]) -> (i32, usize, Option<Arg>) {
    let (value, which) = call.choice(&REDUCER_VALUES);
    let is_wrong = call.source.one_in(16);
    call.is_well_formed &= !is_wrong;
    (
        value,
        which,
        (extremum(REDUCERS[which]).is_some() != is_wrong).then(|| call.input::<u32>(shape)),
    )
}

fn reduced<'a>(r: &'a Borrows, which: usize, arg: Option<Arg>) -> Reduced<'a> {
    arg.map_or([Reduced::Sum, Reduced::Mean][which % 2], |arg| Reduced::Winners(r.view(arg)))
}

fn gradients<T: Real>(mut call: Call) -> Outcome {
    let ((edges, raw), reduces) = (graph(&mut call), call.source.flag());
    let (op, which) = call.choice(&OP_VALUES[..if reduces { 5 } else { 6 }]);
    let name = OPS[which];
    let [(lhs_on, lhs_target), (rhs_on, rhs_target)] =
        if reduces { [(0, 'u'), (0, 'e')] } else { targets(&mut call, name) };
    let [lhs, rhs, out] = features(&mut call, name);
    let shape = |target, features: &[usize]| shapes::with_rows(row_count(&edges, target), features);
    let (shapes, out) = (
        [shape(lhs_target, &lhs), shape(rhs_target, &rhs)],
        shape(if reduces { 'v' } else { 'e' }, &out),
    );
    let (used, upstream) = (operands::<T>(&mut call, name, shapes.clone()), call.input::<T>(&out));
    let (reduce, reducer, arg) = if reduces { reduction(&mut call, &out) } else { (0, 0, None) };
    let grads = [0, 1].map(|side| {
        (used[side].is_some() || call.source.one_in(16))
            .then(|| call.optional::<T>(&shapes[side]))
            .flatten()
    });
    let modes = grads.map(|grad| grad.map_or((-1, 0), |_| call.choice(&[0x800, 0x801])));
    let ([lhs, rhs], [first, second], [(first_mode, _), (second_mode, _)]) = (used, grads, modes);
    call.check(
        "gspmm_backward or gsddmm_backward",
        |p| {
            let [lhs, rhs, arg, upstream, first, second] =
                [lhs, rhs, arg, Some(upstream), first, second].map(|arg| p.view(arg));
            match reduces {
                true => c!(gspmm_backward::<T>(
                    raw.as_ptr(),
                    op,
                    reduce,
                    lhs,
                    rhs,
                    arg,
                    upstream,
                    first_mode,
                    first,
                    second_mode,
                    second
                )),
                false => c!(gsddmm_backward::<T>(
                    raw.as_ptr(),
                    op,
                    lhs_on,
                    lhs,
                    rhs_on,
                    rhs,
                    upstream,
                    first_mode,
                    first,
                    second_mode,
                    second
                )),
            }
        },
        |r| {
            let (lhs, rhs) = (r.view::<T>(lhs.or(rhs).unwrap()), r.view(rhs.or(lhs).unwrap()));
            let [first, second] = [0, 1].map(|side| {
                grads[side].map_or(Grad::Skip, |grad| {
                    [Grad::Overwrite, Grad::Add][modes[side].1](r.view_mut(grad))
                })
            });
            if reduces {
                return kernlet::gspmm_backward(
                    best(),
                    &edges.graph(),
                    message(name, lhs, rhs),
                    reduced(r, reducer, arg),
                    r.view(upstream),
                    first,
                    second,
                );
            }
            let (first, second) =
                if name == "copy_rhs" { (second, first) } else { (first, second) };
            kernlet::gsddmm_backward(
                best(),
                &edges.graph(),
                edge_op(name, on(lhs_target, lhs), on(rhs_target, rhs)),
                r.view(upstream),
                first,
                second,
            )
        },
    )
}

fn segments<T: Real>(mut call: Call) -> Outcome {
    let [first, second, width] = [(); 3].map(|()| call.length());
    let indptr = call.array(&[0, first as u32, (first + second) as u32], Access::Read);
    let (long, short) = ([first + second, width], [2, width]);
    if call.source.flag() {
        let ((reduce, which), x, out) =
            (call.choice(&REDUCER_VALUES), call.input::<T>(&long), call.output::<T>(&short));
        let winners = extremum(REDUCERS[which])
            .and_then(|extremum| Some((extremum, call.optional::<u32>(&short)?)));
        return call.check(
            "segment_reduce",
            |p| {
                c!(segment_reduce::<T>(
                    p.data(indptr),
                    2usize,
                    reduce,
                    p.view(x),
                    p.view(out),
                    p.view(winners.map(|pair| pair.1))
                ))
            },
            |r| match winners {
                Some((extremum, arg)) => kernlet::segment_reduce_with_arg::<T>(
                    best(),
                    r.slice(indptr),
                    r.view(x),
                    extremum,
                    r.view_mut(out),
                    r.view_mut(arg),
                ),
                None => kernlet::segment_reduce::<T>(
                    best(),
                    r.slice(indptr),
                    r.view(x),
                    REDUCERS[which],
                    r.view_mut(out),
                ),
            },
        );
    }
    let ((reduce, which, arg), upstream, grad) =
        (reduction(&mut call, &short), call.input::<T>(&short), call.output::<T>(&long));
    call.check(
        "segment_reduce_backward",
        |p| {
            c!(segment_reduce_backward::<T>(
                p.data(indptr),
                2usize,
                reduce,
                p.view(arg),
                p.view(upstream),
                p.view(grad)
            ))
        },
        |r| {
            kernlet::segment_reduce_backward::<T>(
                best(),
                r.slice(indptr),
                reduced(r, which, arg),
                r.view(upstream),
                r.view_mut(grad),
            )
        },
    )
}

fn picks<T: Real>(mut call: Call) -> Outcome {
    let (shape, gathers) = ([3, call.length()], call.source.flag());
    let rows = [2, 0, call.source.pick(&[0u32, 1, 2, 2, 2, 3])];
    let (index, x, out) =
        (call.array(&rows, Access::Read), call.input::<T>(&shape), call.output::<T>(&shape));
    call.check(
        "gather or scatter_add",
        |p| match gathers {
            true => c!(gather::<T>(p.view(x), p.data(index), 3usize, p.view(out))),
            false => c!(scatter_add::<T>(p.view(x), p.data(index), 3usize, p.view(out))),
        },
        |r| {
            (if gathers { kernlet::gather::<T> } else { kernlet::scatter_add })(
                best(),
                r.view(x),
                r.slice(index),
                r.view_mut(out),
            )
        },
    )
}

fn products<T: Real>(mut call: Call) -> Outcome {
    let ([m, k, n], is_linear) = ([(); 3].map(|()| call.length()), call.source.flag());
    let (a, b, out) = (
        call.input::<T>(&[m, k]),
        call.input::<T>(&if is_linear { [n, k] } else { [k, n] }),
        call.output::<T>(&[m, n]),
    );
    let (bias, [alpha, beta]) =
        ((is_linear && call.source.flag()).then(|| call.input::<T>(&[n])), [2.0, 3.0].map(T::of));
    call.check(
        "matmul or linear",
        |p| match is_linear {
            true => c!(linear::<T>(p.view(a), p.view(b), p.view(bias), p.view(out))),
            false => c!(matmul::<T>(alpha, p.view(a), p.view(b), beta, p.view(out))),
        },
        |r| match is_linear {
            true => kernlet::linear::<T>(
                best(),
                r.view(a),
                r.view(b),
                bias.map(|bias| r.view(bias)),
                r.view_mut(out),
            ),
            false => kernlet::matmul(best(), alpha, r.view(a), r.view(b), beta, r.view_mut(out)),
        },
    )
}

fn arithmetic<T: Real>(mut call: Call) -> Outcome {
    let (shape, form, two) = ([call.length(), call.length()], call.source.below(5), T::of(2.0));
    let (value, which) = match form {
        0 | 1 => call.choice(&[0x100, 0x101, 0x102, 0x103]),
        2 => call.choice(&REDUCER_VALUES),
        _ => (0, 0),
    };
    let (x, out) = (call.input::<T>(&shape), call.output::<T>(&shape[usize::from(form == 2)..]));
    let (rhs, op) =
        (if form == 0 { call.input::<T>(&shape[1..]) } else { x }, elementwise::OPS[which]);
    call.check(
        "arithmetic",
        |p| match form {
            0 => c!(binary::<T>(value, p.view(x), p.view(rhs), p.view(out))),
            1 => c!(binary_in_place::<T>(value, p.view(out), p.view(x))),
            2 => c!(reduce_axis::<T>(p.view(x), 0usize, value, p.view(out))),
            3 => c!(axpy::<T>(two, p.view(x), p.view(out))),
            _ => c!(copy::<T>(p.view(x), p.view(out))),
        },
        |r| match (form, r.view::<T>(x), r.view_mut(out)) {
            (0, x, out) => kernlet::binary(best(), op, x, r.view(rhs), out),
            (1, x, out) => kernlet::binary_in_place(best(), op, out, x),
            (2, x, out) => kernlet::reduce_axis(best(), x, 0, REDUCERS[which], out),
            (3, x, out) => kernlet::axpy(best(), two, x, out),
            (_, x, out) => kernlet::copy(best(), x, out),
        },
    )
}

fn functions<T: Real>(mut call: Call) -> Outcome {
    let (family, in_place, is_backward) =
        (call.source.below(3), call.source.flag(), call.source.flag());
    let on_graph = (family == 2).then(|| graph(&mut call));
    let (kind, which) =
        if family == 0 { call.choice(&Vec::from_iter(0x900..=0x908)) } else { (0, 0) };
    let (axis, slope) = (call.source.below(2), T::of(0.25));
    let shape = [on_graph.as_ref().map_or(3, |(edges, _)| edges.src.len()), call.length()];
    let [y, x] =
        [is_backward, !in_place].map(|is_passed| is_passed.then(|| call.input::<T>(&shape)));
    let out = call.output::<T>(&shape);
    call.check(
        "activation or softmax",
        |p| {
            let (y, x, out) = (p.view(y), p.view(x), p.view(out));
            let raw = on_graph.as_ref().map_or(std::ptr::null(), |(_, raw)| raw.as_ptr());
            match (family, is_backward, in_place) {
                (0, false, false) => c!(activate::<T>(kind, slope, x, out)),
                (0, false, true) => c!(activate_in_place::<T>(kind, slope, out)),
                (0, true, false) => c!(activate_backward::<T>(kind, slope, y, x, out)),
                (0, true, true) => c!(activate_backward_in_place::<T>(kind, slope, y, out)),
                (1, false, false) => c!(softmax::<T>(x, axis, out)),
                (1, false, true) => c!(softmax_in_place::<T>(out, axis)),
                (1, true, false) => c!(softmax_backward::<T>(y, x, axis, out)),
                (1, true, true) => c!(softmax_backward_in_place::<T>(y, out, axis)),
                (_, false, false) => c!(edge_softmax::<T>(raw, x, out)),
                (_, false, true) => c!(edge_softmax_in_place::<T>(raw, out)),
                (_, true, false) => c!(edge_softmax_backward::<T>(raw, y, x, out)),
                (_, true, true) => c!(edge_softmax_backward_in_place::<T>(raw, y, out)),
            }
        },
        |r| {
            let graph = on_graph.as_ref().map(|(edges, _)| edges.graph());
            let function = match &graph {
                Some(graph) => Function::EdgeSoftmax(graph),
                None if family == 1 => Function::Softmax(axis),
                None => Function::Activation(activations(slope)[which]),
            };
            let x = x.map_or(kernlet::View::scalar(&slope), |x| r.view(x));
            match y {
                Some(y) => function.backward(Some(best()), in_place, r.view(y), x, r.view_mut(out)),
                None => function.forward(Some(best()), in_place, x, r.view_mut(out)),
            }
        },
    )
}

fn loss<T: Real>(mut call: Call) -> Outcome {
    let (shape, in_place) = ([3, call.length()], call.source.flag());
    let (labels, loss) =
        (call.array(&[0, u32::MAX, 1], Access::Read), call.array(&[T::CANARY], Access::Write));
    let (logits, grad) = if in_place {
        (call.output::<T>(&shape), None)
    } else {
        (call.input::<T>(&shape), call.optional::<T>(&shape))
    };
    call.check(
        "cross_entropy",
        |p| match in_place {
            true => c!(cross_entropy_in_place::<T>(
                p.view(logits),
                p.data(labels),
                3usize,
                p.data(loss)
            )),
            false => c!(cross_entropy::<T>(
                p.view(logits),
                p.data(labels),
                3usize,
                p.data(loss),
                p.view(grad)
            )),
        },
        |r| -> Result<(), Error> {
            r.slice_mut::<T>(loss)[0] = match in_place {
                true => {
                    kernlet::cross_entropy_in_place(best(), r.view_mut(logits), r.slice(labels))?
                }
                false => kernlet::cross_entropy(
                    best(),
                    r.view(logits),
                    r.slice(labels),
                    grad.map(|grad| r.view_mut(grad)),
                )?,
            };
            Ok(())
        },
    )
}

fn dropout<T: Real>(mut call: Call) -> Outcome {
    let (shape, p) =
        ([call.length(), call.length()], if call.source.one_in(16) { 1.5f32 } else { 0.5 });
    let (rng, out) = (generator(&mut call), call.output::<T>(&shape));
    let x = call.source.flag().then(|| call.input::<T>(&shape));
    call.check(
        "dropout",
        |at| match x {
            Some(x) => c!(dropout::<T>(at.data(rng), p, at.view(x), at.view(out))),
            None => c!(dropout_in_place::<T>(at.data(rng), p, at.view(out))),
        },
        |r| {
            with_generator(r, rng, |rng| match x {
                Some(x) => kernlet::dropout::<T>(best(), rng, p, r.view(x), r.view_mut(out)),
                None => kernlet::dropout_in_place::<T>(best(), rng, p, r.view_mut(out)),
            })
        },
    )
}

fn adam_step<T: Real>(mut call: Call) -> Outcome {
    let (shape, step) = ([call.length(), call.length()], call.source.below(20) as u32);
    let (grad, state) = (call.input::<T>(&shape), [(); 3].map(|()| call.output::<T>(&shape)));
    let raw @ [rate, beta1, beta2, epsilon, decay] = [0.1, 0.5, 0.75, 0.25, 0.125].map(T::of);
    call.check(
        "adam_step",
        |p| {
            c!(adam_step::<T>(
                raw.as_ptr(),
                step,
                p.view(grad),
                p.view(state[0]),
                p.view(state[1]),
                p.view(state[2])
            ))
        },
        |r| {
            let [weights, mean, square] = state.map(|part| r.view_mut(part));
            let options = Adam::new(rate).betas(beta1, beta2).epsilon(epsilon).weight_decay(decay);
            kernlet::adam_step(best(), options, step, r.view(grad), weights, mean, square)
        },
    )
}
