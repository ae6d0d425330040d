//! The three forms of meshgrid, and its gradient.

use kernlet::{Indexing, Stack, View, meshgrid_shape, meshgrid_views, reference};

use super::compare::{agree, assert_same_values, call, exact, sum_bounds};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_either_float, in_one_of, shapes};

pub const INDEXINGS: [Indexing; 2] = [Indexing::Ij, Indexing::Xy];

/// `None` if the inputs are not axes.
fn grid_shape<T: Element>(inputs: &[Tensor<T>], indexing: Indexing) -> Option<Vec<usize>> {
    let mut shape: Vec<_> = inputs.iter().map(Tensor::len).collect();
    if indexing == Indexing::Xy && shape.len() > 1 {
        shape.swap(0, 1);
    }
    ((1..=8).contains(&inputs.len()) && inputs.iter().all(|input| input.shape.len() <= 1))
        .then_some(shape)
}

pub fn check_separate<T: Element>(
    inputs: &[Tensor<T>],
    indexing: Indexing,
    outputs: &[Tensor<T>],
) -> Outcome {
    let (views, shape): (Vec<_>, _) =
        (inputs.iter().map(Tensor::view).collect(), grid_shape(inputs, indexing));
    assert_eq!(meshgrid_shape(&views, indexing).ok().map(|shape| shape.to_vec()), shape);
    let fits =
        |shape| outputs.len() == inputs.len() && outputs.iter().all(|out| out.shape == shape);
    let run = |backend, outputs: &mut [Tensor<T>]| {
        let outputs = &mut outputs.iter_mut().map(Tensor::view_mut).collect::<Vec<_>>();
        call!(backend, meshgrid(&views, indexing, outputs))
    };
    agree((indexing, &shape), shape.clone().is_some_and(fits), outputs, run, exact)
}

fn check_views<T: Element>(inputs: &[Tensor<T>; 3], indexing: Indexing) -> Outcome {
    let views = inputs.each_ref().map(Tensor::view);
    let (grids, shape) = (meshgrid_views(views, indexing), grid_shape(inputs, indexing));
    assert_eq!(grids.is_ok(), shape.is_some());
    let (Ok(grids), Some(shape)) = (grids, shape) else { return Outcome::Refused };
    let mut expected = [(); 3].map(|()| Tensor::blank(&shape));
    reference::meshgrid(&views, indexing, &mut expected.each_mut().map(Tensor::view_mut)).unwrap();
    for (grid, expected) in grids.iter().zip(&expected) {
        let element = |flat: usize| {
            *grid
                .get(&[flat / shape[2] / shape[1], flat / shape[2] % shape[1], flat % shape[2]])
                .unwrap()
        };
        assert_same_values(
            &(0..grid.len()).map(element).collect::<Vec<_>>(),
            &expected.data,
            indexing,
        );
    }
    Outcome::of_work(grids[0].len())
}

pub fn check(source: &mut Source) -> Outcome {
    if source.one_in(3) {
        in_either_float!(source, check_backward)
    } else {
        in_one_of!(source, check_forward: f32, f64, u8, i16)
    }
}

fn check_forward<T: Element>(source: &mut Source) -> Outcome {
    let indexing = source.pick(&INDEXINGS);
    let mut lens = shapes::shape(source, 9, 2000);
    if lens.is_empty() && !source.one_in(4) {
        lens.push(1);
    }
    let input = |&len: &usize| {
        let shape =
            if len == 1 && source.flag() { Vec::new() } else { shapes::around(source, &[len]) };
        Tensor::<T>::input(source, &shape, Palette::Bits)
    };
    let inputs: Vec<_> = lens.iter().map(input).collect();
    if let Ok(three) = inputs[..].try_into()
        && source.flag()
    {
        return check_views(three, indexing);
    }
    let shape = grid_shape(&inputs, indexing);
    let Some(stack) = source.pick(&[None, None, Some(Stack::First), Some(Stack::Last)]) else {
        let count = inputs.len() + usize::from(source.one_in(32));
        let outputs: Vec<_> = (0..count)
            .map(|_| Tensor::output_around(source, shape.as_deref().unwrap_or(&[1])))
            .collect();
        return check_separate(&inputs, indexing, &outputs);
    };
    let stacked = shape.filter(|shape| shape.len() < 8).map(|mut shape| {
        shape.insert(if stack == Stack::First { 0 } else { shape.len() }, inputs.len());
        shape
    });
    let out = [Tensor::output_around(source, stacked.as_deref().unwrap_or(&[1]))];
    let views: Vec<View<T>> = inputs.iter().map(Tensor::view).collect();
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, meshgrid_stacked(&views, indexing, stack, out[0].view_mut()))
    };
    agree((indexing, stack), stacked.as_ref() == Some(&out[0].shape), &out, run, exact)
}

fn check_backward<T: Real>(source: &mut Source) -> Outcome {
    let (shape, palette) = (shapes::shape(source, 8, 3000), Palette::for_sums(source));
    let which = source.below(shape.len().max(1)) + usize::from(source.one_in(24));
    let grad_grid = Tensor::<T>::input(source, &shape, palette);
    let indexing = source.pick(&INDEXINGS);
    let len = input_len(&shape, which, indexing).unwrap_or(1);
    check_gradient(which, indexing, &grad_grid, palette, Tensor::output_around(source, &[len]))
}

fn input_len(grid: &[usize], which: usize, indexing: Indexing) -> Option<usize> {
    let swaps = indexing == Indexing::Xy && grid.len() > 1 && which < 2;
    grid.get(if swaps { 1 - which } else { which }).copied()
}

pub fn check_gradient<T: Real>(
    which: usize,
    indexing: Indexing,
    grad_grid: &Tensor<T>,
    palette: Palette,
    out: Tensor<T>,
) -> Outcome {
    let is_valid =
        out.shape.len() <= 1 && input_len(&grad_grid.shape, which, indexing) == Some(out.len());
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, meshgrid_backward(which, indexing, grad_grid.view(), out[0].view_mut()))
    };
    let mut magnitudes = Tensor::blank(&out.shape);
    let bounds = || {
        reference::meshgrid_backward(
            which,
            indexing,
            grad_grid.magnitudes().view(),
            magnitudes.view_mut(),
        )
        .unwrap();
        vec![sum_bounds::<T>(palette, grad_grid.len() / magnitudes.len().max(1), &magnitudes)]
    };
    agree((which, indexing, grad_grid.layout()), is_valid, &[out], run, bounds)
}
