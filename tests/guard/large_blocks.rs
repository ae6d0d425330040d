//! The mechanisms that only large operands reach: each is taken just past one of its blocks.

use kernlet::{Activation, Arithmetic, RankOptions, Reduce};

use crate::allocator::at_both_ends;
use crate::cases::activations::Function;
use crate::cases::compare::{agree, call, exact};
use crate::cases::edges::Edges;
use crate::cases::gradients::{Case, Forward, Mode};
use crate::cases::rank::{DIRECTIONS, Lanes, NAN_RANKS};
use crate::cases::training::{Gradient, check_loss};
use crate::cases::{Outcome, Palette, Real, Source, Tensor, elementwise, gspmm, matmul};
use crate::sweeps::EXACT;

/// Row-major, transposed, and with every other column.
fn layouts<T: Real>(source: &mut Source, shape: [usize; 2], palette: Palette) -> [Tensor<T>; 3] {
    [([1, 0], 1), ([0, 1], 1), ([1, 0], 2)].map(|(order, step)| {
        Tensor::laid_out(&shape, &order, |axis| (if axis == 1 { step } else { 1 }, 0))
            .filled(source, palette)
    })
}

/// Runs a generic test in both floats, against both guard pages.
macro_rules! in_both_floats {
    ($($name:ident),*) => {
        mod past_a_block {$(
            #[test]
            fn $name() {
                super::at_both_ends(|| {
                    super::$name::<f32>(&mut super::Source::seeded(1));
                    super::$name::<f64>(&mut super::Source::seeded(2));
                });
            }
        )*}
    };
}
in_both_floats!(staged_maps, staged_products, extremes, hub_gradients);

fn staged_maps<T: Real>(source: &mut Source) {
    for shape in [[101, 67], [2, 6151]] {
        let inputs = layouts::<T>(source, shape, Palette::Ordinary);
        let labels: Vec<_> = (0..shape[0]).map(|_| source.noise_below(shape[1]) as u32).collect();
        for (x, out) in [(1, 0), (2, 0), (0, 1), (1, 2)].map(|(x, out)| (&inputs[x], &inputs[out]))
        {
            let run = |backend, out: &mut [Tensor<T>]| {
                call!(backend, copy(x.view(), out[0].view_mut()))?;
                call!(backend, binary_in_place(Arithmetic::Sub, out[1].view_mut(), x.view()))
            };
            agree(shape, true, &[out.clone(), out.clone()], run, exact);
            Function::Activation(Activation::Tanh).check_forward(false, x, out.clone());
            Function::Softmax(1).check_forward(false, x, out.clone());
            check_loss(x, &labels, Gradient::Apart, out.clone());
        }
    }
}

fn staged_products<T: Real>(source: &mut Source) {
    for [m, k, n] in
        [[99, 3, 67], [14, 131, 83], [8, 9, 70], [3, 131, 35], [2, 33, 17], [98, 1, 1030]]
    {
        let [a, b, c] = [[m, k], [k, n], [m, n]].map(|shape| layouts::<T>(source, shape, EXACT));
        for [i, j, l] in [[0, 0, 2], [1, 1, 0], [2, 2, 1], [1, 0, 0], [0, 1, 0]] {
            let (a, b, c) = (a[i].clone(), b[j].clone(), c[l].clone());
            matmul::Case { palette: EXACT, a, b, c }.check([2.0, [0.0, 3.0][i % 2]]);
        }
    }
}

fn extremes<T: Real>(source: &mut Source) {
    for (shape, palette) in [([2051, 11], Palette::Special), ([5, 2100], EXACT)] {
        for mut x in layouts::<T>(source, shape, palette) {
            // The greatest comes twice, and late.
            let positions = x.positions();
            for from_end in [3, 40] {
                x.data[positions[positions.len() - from_end]] = T::of(9.0);
            }
            for (axis, reduce) in [(0, Reduce::Max), (1, Reduce::Max), (1, Reduce::Min)] {
                let out = Tensor::blank(&[shape[1 - axis]]);
                elementwise::check_lanes(&x, axis, reduce, palette, out);
            }
        }
    }
    let hub = Edges { ids: None, ..Edges::uniform(source, 900, 2, 2500) };
    for (op, palette) in
        [("copy_rhs", Palette::Ordinary), ("add", EXACT), ("mul", Palette::Special)]
    {
        gspmm::Case::<T>::dense(source, &hub, op, [&[], &[]], palette).check_reducers();
    }
}

fn hub_gradients<T: Real>(source: &mut Source) {
    let star = Edges { ids: None, ..Edges::uniform(source, 1, 3, 600) };
    for (op, reduce) in [("copy_lhs", Reduce::Sum), ("mul", Reduce::Sum), ("copy_rhs", Reduce::Max)]
    {
        let case = gspmm::Case::<T>::dense(source, &star, op, [&[], &[]], EXACT);
        let shape = case.output_shape();
        let forward = Forward::Gspmm(reduce, Tensor::new(&[3], &[7, 300, 7]));
        let grads = [&case.lhs, &case.rhs].map(|operand| Tensor::blank(&operand.shape));
        let inputs = [case.lhs, case.rhs, Tensor::drawn(source, &[3], EXACT)];
        let modes = ["copy_rhs", "copy_lhs"]
            .map(|other| if op == other { Mode::Skip } else { Mode::Overwrite });
        let case = Case { edges: star.clone(), op, forward, inputs };
        assert_eq!(case.check(shape, modes, &grads, EXACT), Outcome::Computed);
    }
}

#[test]
fn lanes_that_are_in_order_or_nearly() {
    at_both_ends(|| {
        let rising: Vec<f64> = (0..300).map(|at| f64::from(at) * 1e-12 + 1.0).collect();
        let tied: Vec<f64> = (0..300).map(|at| f64::from(at / 7)).collect();
        for (values, spoiled) in [&rising, &tied].into_iter().flat_map(|values| {
            [None, Some((299, f64::NAN)), Some((0, f64::NAN)), Some((257, 0.5)), Some((299, 0.5))]
                .map(|spoiled| (values, spoiled))
        }) {
            let mut x = Tensor::new(&[300], values);
            spoiled.inspect(|&(at, value)| x.data[at] = value);
            let lanes = Lanes { x, axis: 0, scratch_len: 300 };
            for (direction, nan) in
                DIRECTIONS.into_iter().flat_map(|way| NAN_RANKS.map(|nan| (way, nan)))
            {
                lanes.check_argsort(direction, Tensor::blank(&[300]));
                let options = RankOptions::new().direction(direction).nan(nan);
                lanes.check_rank::<f32>(options, Tensor::blank(&[300]));
            }
        }
    });
}
