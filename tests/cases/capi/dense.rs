//! Products, grids, ranks and fills through C.

use kernlet::{Error, Indexing, RankOptions, Rng, reference};

use super::arena::{Access, Arg, Borrows, Call};
use super::{Case, c};
use crate::cases::compare::call;
use crate::cases::rank::{DIRECTIONS, METHODS, NAN_RANKS};
use crate::cases::{Outcome, Real};

pub fn cases<T: Real>() -> Vec<Case> {
    vec![gemv::<T>, mv_backward::<T>, meshgrid::<T>, rank::<T>, fill::<T>]
}

fn gemv<T: Real>(mut call: Call) -> Outcome {
    let (m, n) = (call.length(), call.length());
    let (a, x, y) = (call.input::<T>(&[m, n]), call.input::<T>(&[n]), call.output::<T>(&[m]));
    let (alpha, beta) = (T::of(2.0), T::of(call.source.pick(&[0.0, 3.0])));
    call.check(
        "gemv",
        |p| c!(gemv::<T>(alpha, p.view(a), p.view(x), beta, p.view(y))),
        |r| call!(r.backend, gemv(alpha, r.view(a), r.view(x), beta, r.view_mut(y))),
    )
}

fn mv_backward<T: Real>(mut call: Call) -> Outcome {
    let (m, n) = (call.length(), call.length());
    let [a, x, y] = [&[m, n][..], &[n], &[m]].map(|shape| call.input::<T>(shape));
    let (grad_a, grad_x) = (call.optional::<T>(&[m, n]), call.optional::<T>(&[n]));
    call.check(
        "mv_backward",
        |p| c!(mv_backward::<T>(p.view(a), p.view(x), p.view(y), p.view(grad_a), p.view(grad_x))),
        |r| {
            let [grad_a, grad_x] =
                [grad_a, grad_x].map(|grad| grad.map(|grad| r.view_mut::<T>(grad)));
            call!(r.backend, mv_backward(r.view(a), r.view(x), r.view(y), grad_a, grad_x))
        },
    )
}

fn meshgrid<T: Real>(mut call: Call) -> Outcome {
    let (indexing, which) = call.choice(&[0x400, 0x401]);
    let mut grid: Vec<_> = (0..call.source.between(1, 3)).map(|_| call.length().min(4)).collect();
    let inputs: Vec<_> = grid.iter().map(|&len| call.input::<T>(&[len])).collect();
    if which == 1 && grid.len() > 1 {
        grid.swap(0, 1);
    }
    let outputs: Vec<_> = grid.iter().map(|_| call.output::<T>(&grid)).collect();
    call.check(
        "meshgrid",
        |p| c!(meshgrid::<T>(grid.len(), indexing, p.views(&inputs), p.views(&outputs))),
        |r| {
            let inputs: Vec<_> = inputs.iter().map(|&input| r.view::<T>(input)).collect();
            let mut outputs: Vec<_> = outputs.iter().map(|&out| r.view_mut(out)).collect();
            reference::meshgrid(&inputs, [Indexing::Ij, Indexing::Xy][which], &mut outputs)
        },
    )
}

fn rank<T: Real>(mut call: Call) -> Outcome {
    let (shape, axis) = ([call.length(), call.length()], call.source.below(2));
    let values = [&[0, 0x501, 0x502, 0x503, 0x504][..], &[0, 0x601, 0x602], &[0, 1], &[0, 1]];
    let choices = values.map(|values| call.choice(values));
    let (raw, [method, nan, direction, pct]) = (choices.map(|c| c.0), choices.map(|c| c.1));
    let options = RankOptions::new().method(METHODS[method]).nan(NAN_RANKS[nan]);
    let options = options.direction(DIRECTIONS[direction]).pct(pct == 1);
    let (x, out) = (call.input::<f32>(&shape), call.output::<T>(&shape));
    let scratch = call.array(&[7u64; 16], Access::Scratch);
    call.check(
        "rank",
        |p| c!(rank_f32::<T>(p.view(x), axis, raw.as_ptr(), p.view(out), p.data(scratch), 16usize)),
        |r| reference::rank(r.view::<f32>(x), axis, options, r.view_mut::<T>(out)),
    )
}

/// A `kl_rng` in the arena, now and then unseeded.
pub fn generator(call: &mut Call) -> Arg {
    let words =
        [call.source.noise(), (call.source.noise() | 1) ^ u64::from(call.source.one_in(24))];
    call.array(&words, Access::Write)
}

pub fn with_generator(
    r: &Borrows,
    arg: Arg,
    draw: impl FnOnce(&mut Rng) -> Result<(), Error>,
) -> Result<(), Error> {
    let words = r.slice_mut::<u64>(arg);
    let mut rng = Rng::from_state(words[0], words[1])?;
    draw(&mut rng)?;
    words[0] = rng.state().0;
    Ok(())
}

fn fill<T: Real>(mut call: Call) -> Outcome {
    let (shape, is_normal) = ([call.length(), call.length()], call.source.flag());
    let (rng, out) = (generator(&mut call), call.output::<T>(&shape));
    let (a, b) = (T::of(-0.5), T::of(if call.source.one_in(16) { -1.0 } else { 2.0 }));
    call.check(
        "uniform or normal",
        |p| match is_normal {
            true => c!(normal::<T>(p.data(rng), a, b, p.view(out))),
            false => c!(uniform::<T>(p.data(rng), a, b, p.view(out))),
        },
        |r| {
            let fill = if is_normal { reference::normal } else { reference::uniform };
            with_generator(r, rng, |rng| fill(rng, a, b, r.view_mut(out)))
        },
    )
}
