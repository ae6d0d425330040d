//! Neighbours, top-k, layer norm, element-wise functions and samplers through C.

use kernlet::{Backend, Extremum, Rng, ViewMut};

use super::arena::{Access, Call};
use super::{Case, c};
use crate::cases::elementwise::functions;
use crate::cases::{Outcome, Real, Tensor};

pub fn cases<T: Real>() -> Vec<Case> {
    vec![selections::<T>, layer_norm::<T>, elements::<T>, samplers::<T>, self_loops::<T>]
}

const EXTREMES: [Extremum; 2] = [Extremum::Min, Extremum::Max];

fn selections<T: Real>(mut call: Call) -> Outcome {
    let (count, width, k, on) =
        (call.length() + 1, call.length(), call.source.between(1, 2), Backend::detect());
    let x = call.input::<T>(&[count, width]);
    let (values, ids) = (call.output::<T>(&[count, k]), call.output::<u32>(&[count, k]));
    if call.source.flag() {
        let (largest, which) = call.choice(&[0, 1]);
        return call.check(
            "top_k",
            |p| c!(top_k::<T>(p.view(x), 1usize, largest, p.view(values), p.view(ids))),
            |r| {
                kernlet::top_k::<T>(
                    on,
                    r.view(x),
                    1,
                    EXTREMES[which],
                    r.view_mut(values),
                    r.view_mut(ids),
                )
            },
        );
    }
    let queries = call.source.flag().then(|| call.input::<T>(&[count, width]));
    call.check(
        "knn",
        |p| c!(knn::<T>(p.view(x), p.view(queries), p.view(ids), p.view(values))),
        |r| {
            kernlet::knn::<T>(
                on,
                r.view(x),
                queries.map(|all| r.view(all)),
                r.view_mut(ids),
                r.view_mut(values),
            )
        },
    )
}

fn layer_norm<T: Real>(mut call: Call) -> Outcome {
    let (shape, epsilon, on) = ([call.length(), call.length()], T::of(0.5), Backend::detect());
    let (x, out) = (call.input::<T>(&shape), call.output::<T>(&shape));
    let weight = call.source.flag().then(|| call.input::<T>(&shape[1..]));
    if call.source.flag() {
        let bias = call.source.flag().then(|| call.input::<T>(&shape[1..]));
        return call.check(
            "layer_norm",
            |p| c!(layer_norm::<T>(p.view(x), p.view(weight), p.view(bias), epsilon, p.view(out))),
            |r| {
                let [weight, bias] =
                    [weight, bias].map(|vector| vector.map(|vector| r.view(vector)));
                kernlet::layer_norm(on, r.view(x), weight, bias, epsilon, r.view_mut(out))
            },
        );
    }
    let (grad, sums) = (call.input::<T>(&shape), [(); 2].map(|()| call.optional::<T>(&shape[1..])));
    call.check(
        "layer_norm_backward",
        |p| {
            let [x, weight, grad, out] = [p.view(x), p.view(weight), p.view(grad), p.view(out)];
            c!(layer_norm_backward::<T>(
                x,
                weight,
                epsilon,
                grad,
                out,
                p.view(sums[0]),
                p.view(sums[1])
            ))
        },
        |r| {
            let (weight, sums) =
                (weight.map(|all| r.view(all)), sums.map(|sum| sum.map(|sum| r.view_mut(sum))));
            kernlet::layer_norm_backward(
                on,
                r.view(x),
                weight,
                epsilon,
                r.view(grad),
                r.view_mut(out),
                sums,
            )
        },
    )
}

fn elements<T: Real>(mut call: Call) -> Outcome {
    let (shape, kind, on) =
        ([call.length(), call.length()], call.source.below(3), Backend::detect());
    let (x, out, [low, high]) =
        (call.input::<T>(&shape), call.output::<T>(&shape), [-1.0, 2.0].map(T::of));
    let (code, which) = match kind {
        0 => call.choice(&Vec::from_iter(0xb00..=0xb05)),
        1 => call.choice(&[0x202, 0x203]),
        _ => (0, 0),
    };
    call.check(
        "elements",
        |p| match kind {
            0 => c!(unary::<T>(code, low, high, p.view(x), p.view(out))),
            1 => c!(extremum_in_place::<T>(code, p.view(out), p.view(x))),
            _ => c!(log_softmax::<T>(p.view(x), 1usize, p.view(out))),
        },
        |r| match kind {
            0 => kernlet::unary(on, functions(low, high)[which], r.view(x), r.view_mut(out)),
            1 => kernlet::extremum_in_place::<T>(on, EXTREMES[which], r.view_mut(out), r.view(x)),
            _ => kernlet::log_softmax::<T>(on, r.view(x), 1, r.view_mut(out)),
        },
    )
}

fn samplers<T: Real>(mut call: Call) -> Outcome {
    let (len, kind, on) = (call.length(), call.source.below(5), Backend::detect());
    let values = Vec::from_iter((1..=len).map(|at| T::of(0.4 * (at * at) as f64)));
    let a = call.place(&Tensor::new(&[len], &values), Access::Read, true);
    let out = if kind < 3 { call.output::<T>(&[3, len]) } else { call.output::<u32>(&[3, len]) };
    let (mut ours, mut theirs, scratch) = (Rng::new(1, 2), Rng::new(1, 2), &mut [0u64; 9]);
    let outcome = call.check(
        "samplers",
        |p| match (&raw mut ours, p.view(a), p.view(out)) {
            (rng, a, out) if kind == 0 => c!(exponential::<T>(rng, a, out)),
            (rng, a, out) if kind == 1 => c!(gamma::<T>(rng, a, a, out)),
            (rng, a, out) if kind == 2 => c!(beta::<T>(rng, a, a, out)),
            (rng, a, out) if kind == 3 => c!(poisson::<T>(rng, a, out)),
            (rng, a, out) => c!(categorical::<T>(rng, a, out, scratch.as_mut_ptr(), scratch.len())),
        },
        |r| {
            let (rng, a, words) =
                (&mut theirs, r.view::<T>(a), || -> ViewMut<u32> { r.view_mut(out) });
            match kind {
                0 => kernlet::exponential(on, rng, a, r.view_mut(out)),
                1 => kernlet::gamma(on, rng, a, a, r.view_mut(out)),
                2 => kernlet::beta(on, rng, a, a, r.view_mut(out)),
                3 => kernlet::poisson(on, rng, a, words()),
                _ => kernlet::categorical(on, rng, a, words(), &mut [0; 9]),
            }
        },
    );
    assert_eq!(ours, theirs);
    outcome
}

fn self_loops<T: Real>(mut call: Call) -> Outcome {
    let (nodes, count) = (call.length() + 1, call.length());
    let [src, dst] = [(); 2].map(|()| {
        let ends = Vec::from_iter((0..count).map(|_| call.source.below(nodes) as u32));
        call.array(&ends, Access::Read)
    });
    let room = count + nodes;
    let weights = call.array(&vec![T::of(3.0); room], Access::Write);
    let lists = [(); 2].map(|()| call.array(&vec![7u32; room], Access::Write));
    let (mut len, fill) = (0usize, T::of(2.0));
    call.check(
        "replace_self_loops",
        |p| {
            let ([src, dst, to, from, weights], none) = (
                [src, dst, lists[0], lists[1], weights].map(|arg| p.data(arg)),
                std::ptr::null::<T>(),
            );
            c!(replace_self_loops::<T>(
                nodes,
                count,
                src,
                dst,
                none,
                fill,
                room,
                to,
                from,
                weights,
                &raw mut len
            ))
        },
        |r| {
            let (edges, out) = ([r.slice(src), r.slice(dst)], lists.map(|list| r.slice_mut(list)));
            kernlet::replace_self_loops(nodes, edges, None, fill, out, r.slice_mut(weights))
                .map(drop)
        },
    )
}
