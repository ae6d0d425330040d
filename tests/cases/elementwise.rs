//! Copies, arithmetic, and reductions along an axis.

use kernlet::{Arithmetic, Integer, Reduce, reference};

use super::compare::{agree, call, exact, sum_bounds};
use super::gspmm::{REDUCERS, extremum};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_either_float, in_one_of, shapes};

pub const OPS: [Arithmetic; 4] =
    [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul, Arithmetic::Div];

pub fn check(source: &mut Source) -> Outcome {
    match source.below(8) {
        0 => in_one_of!(source, check_copy: u8, i16, f32, f64),
        1 => in_one_of!(source, check_convert: i8, i16, u16, i32, u32, i64, u64),
        2..=4 => in_either_float!(source, check_arithmetic),
        _ => in_either_float!(source, check_reduction),
    }
}

/// An input that usually broadcasts to `full`, and whether it does.
fn operand<T: Element>(source: &mut Source, full: &[usize]) -> (Tensor<T>, bool) {
    let (shape, palette) = (shapes::narrowed(source, full), Palette::any(source));
    let shape = shapes::spoil(source, shape);
    (
        Tensor::input(source, &shape, palette),
        shapes::broadcast(&shape, full).as_deref() == Some(full),
    )
}

fn output<T: Element>(source: &mut Source) -> Tensor<T> {
    let (shape, palette) = (shapes::shape(source, 8, 1500), Palette::any(source));
    Tensor::output(source, &shape).filled(source, palette)
}

fn check_copy<T: Element>(source: &mut Source) -> Outcome {
    let out = output::<T>(source);
    let ((x, fits), value) = (operand(source, &out.shape), T::draw(source, Palette::Bits));
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, copy(x.view(), out[0].view_mut()))?;
        call!(backend, fill(value, out[1].view_mut()));
        Ok(())
    };
    agree(x.layout(), fits, &[out.clone(), out], run, exact)
}

fn check_convert<I: Element + Integer>(source: &mut Source) -> Outcome {
    fn check_as<I: Element + Integer, T: Real>(source: &mut Source) -> Outcome {
        let out = output::<T>(source);
        let (x, fits) = operand::<I>(source, &out.shape);
        agree(
            x.layout(),
            fits,
            &[out],
            |backend, out| call!(backend, convert(x.view(), out[0].view_mut())),
            exact,
        )
    }
    if source.flag() { check_as::<I, f64>(source) } else { check_as::<I, f32>(source) }
}

fn check_arithmetic<T: Real>(source: &mut Source) -> Outcome {
    let (out, op, form) = (output::<T>(source), source.pick(&OPS), source.below(4));
    let (rhs, fits) = operand::<T>(source, &out.shape);
    let label = (op, form, rhs.layout());
    if form < 2 {
        let (lhs, _) = operand::<T>(source, &out.shape);
        let shape = shapes::broadcast(&lhs.shape, &rhs.shape);
        assert_eq!(
            kernlet::broadcast_shape(lhs.view(), rhs.view()).ok().map(|shape| shape.to_vec()),
            shape
        );
        let out = Tensor::output_around(source, shape.as_ref().unwrap_or(&out.shape));
        let run = |backend, out: &mut [Tensor<T>]| {
            call!(backend, binary(op, lhs.view(), rhs.view(), out[0].view_mut()))
        };
        return agree(label, shape.as_ref() == Some(&out.shape), &[out], run, exact);
    }
    let alpha = T::draw(source, Palette::Special);
    let run = |backend, out: &mut [Tensor<T>]| match form {
        2 => call!(backend, binary_in_place(op, out[0].view_mut(), rhs.view())),
        _ => call!(backend, axpy(alpha, rhs.view(), out[0].view_mut())),
    };
    agree(label, fits, &[out], run, exact)
}

/// Checks one reducer, and argmax. Their results have the layout of `out`.
pub fn check_lanes<T: Real>(
    x: &Tensor<T>,
    axis: usize,
    reduce: Reduce,
    palette: Palette,
    out: Tensor<T>,
) -> Outcome {
    let shape = (axis < x.shape.len()).then(|| [&x.shape[..axis], &x.shape[axis + 1..]].concat());
    assert_eq!(kernlet::reduce_axis_shape(x.view(), axis).ok().map(|shape| shape.to_vec()), shape);
    let (is_valid, label) = (shape.as_ref() == Some(&out.shape), (reduce, axis, x.layout()));
    let indices = |backend, out: &mut [Tensor<u32>]| {
        call!(backend, argmax(x.view(), axis, out[0].view_mut()))
    };
    agree(&label, is_valid, &[out.map(|_| u32::CANARY)], indices, exact);
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, reduce_axis(x.view(), axis, reduce, out[0].view_mut()))
    };
    agree(&label, is_valid, &[out], run, || {
        let mut sizes = Tensor::blank(&shape.unwrap());
        reference::reduce_axis(x.magnitudes().view(), axis, reduce, sizes.view_mut()).unwrap();
        if extremum(reduce).is_some() {
            exact()
        } else {
            vec![sum_bounds::<T>(palette, x.shape[axis], &sizes)]
        }
    })
}

fn check_reduction<T: Real>(source: &mut Source) -> Outcome {
    let (mut shape, reduce) = (shapes::shape(source, 8, 1500), source.pick(&REDUCERS));
    let palette =
        if extremum(reduce).is_some() { Palette::any(source) } else { Palette::for_sums(source) };
    let (x, axis) = (Tensor::<T>::input(source, &shape, palette), shapes::axis(source, &shape));
    if axis < shape.len() {
        shape.remove(axis);
    }
    check_lanes(&x, axis, reduce, palette, Tensor::output_around(source, &shape))
}
