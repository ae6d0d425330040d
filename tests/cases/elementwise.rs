//! Copies, arithmetic, and reductions along an axis.

use kernlet::{Arithmetic, Extremum, Integer, Reduce, Unary, reference};

use super::compare::{agree, call, exact, sum_bounds};
use super::gspmm::{REDUCERS, extremum};
use super::{Element, Outcome, Palette, Real, Source, Tensor, in_either_float, in_one_of, shapes};

pub const OPS: [Arithmetic; 4] =
    [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul, Arithmetic::Div];

pub fn check(source: &mut Source) -> Outcome {
    match source.below(11) {
        0 => in_one_of!(source, check_copy: u8, i16, f32, f64),
        1 => in_one_of!(source, check_convert: i8, i16, u16, i32, u32, i64, u64),
        2..=4 => in_either_float!(source, check_arithmetic),
        5 | 6 => in_either_float!(source, check_unary),
        7 => in_either_float!(source, check_extremum),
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

pub fn functions<T: Copy>(low: T, high: T) -> [Unary<T>; 6] {
    [Unary::Exp, Unary::Log, Unary::Sqrt, Unary::Rsqrt, Unary::Abs, Unary::Clamp(low, high)]
}

/// The promised error of the result `y`, or `None` for the reference's bits.
pub fn unary_bound<T: Real>(function: Unary<T>, y: T) -> Option<f64> {
    match function {
        Unary::Exp => Some(2.0 * T::EPS * y.wide() + T::LEAST_SUBNORMAL),
        Unary::Log => Some(3.0 * T::EPS * y.wide().abs()),
        _ => None,
    }
}

fn check_unary<T: Real>(source: &mut Source) -> Outcome {
    let ([low, high], scale) =
        (super::random::interval::<T>(source), source.pick(&[1.0, 1.0, 30.0, 200.0]));
    let (function, in_place) = (source.pick(&functions(low, high)), source.flag());
    let out = output::<T>(source).map(|value| T::of(value.wide() * scale));
    let (shape, palette) = (shapes::around(source, &out.shape), Palette::any(source));
    let x = if in_place { out.clone() } else { Tensor::input(source, &shape, palette) };
    let run = |backend: Option<_>, out: &mut [Tensor<T>]| match backend.filter(|_| in_place) {
        Some(on) => kernlet::unary_in_place(on, function, out[0].view_mut()),
        None => call!(backend, unary(function, x.view(), out[0].view_mut())),
    };
    let is_valid = x.shape == out.shape && (low <= high || !matches!(function, Unary::Clamp(..)));
    agree((function, in_place, x.layout()), is_valid, &[out], run, || {
        let mut y = Tensor::blank(&x.shape);
        reference::unary(function, x.view(), y.view_mut()).unwrap();
        vec![y.data.into_iter().filter_map(|y| unary_bound(function, y)).collect()]
    })
}

fn check_extremum<T: Real>(source: &mut Source) -> Outcome {
    let (out, which) = (output::<T>(source), source.pick(&[Extremum::Min, Extremum::Max]));
    let (rhs, fits) = operand::<T>(source, &out.shape);
    let (lhs, in_place) = (out.clone(), fits && source.flag());
    let run = |backend: Option<_>, out: &mut [Tensor<T>]| match backend.filter(|_| in_place) {
        Some(on) => kernlet::extremum_in_place(on, which, out[0].view_mut(), rhs.view()),
        None => call!(backend, extremum(which, lhs.view(), rhs.view(), out[0].view_mut())),
    };
    agree((which, in_place, rhs.layout()), fits, &[out], run, exact)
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
