//! Matrix products, element-wise arithmetic and reductions along an axis.

use super::graph::{reduced, winner};
use super::{get, scaled, sum, update};
use crate::ops::{matmul as products, reduce as reductions};
use crate::{
    Arithmetic, Error, Extremum, Float, Integer, MAX_AXES, Reduce, View, ViewMut, broadcast_shape,
};

/// The definition of [`matmul`](crate::matmul).
pub fn matmul<T: Float>(
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    mut c: ViewMut<T>,
) -> Result<(), Error> {
    c.layout().check_shape("c", &products::product_lens(a.layout(), b.layout())?)?;
    update(&mut c, |index, old| {
        let terms = (0..a.shape()[1]).map(|at| get(&a, &[index[0], at]) * get(&b, &[at, index[1]]));
        scaled([alpha, beta], || sum(terms), old)
    });
    Ok(())
}

/// The definition of [`linear`](crate::linear).
pub fn linear<T: Float>(
    x: View<T>,
    weight: View<T>,
    bias: Option<View<T>>,
    mut y: ViewMut<T>,
) -> Result<(), Error> {
    products::check_linear(
        x.layout(),
        weight.layout(),
        bias.as_ref().map(View::layout),
        y.layout(),
    )?;
    matmul(T::ONE, x, weight.transpose(), T::ZERO, y.reborrow())?;
    bias.map_or(Ok(()), |bias| binary_in_place(Arithmetic::Add, y, bias))
}

/// Sets each element of `out` to `value(x, old)`, with `x` broadcast.
fn combine<A: Copy, B: Copy>(
    name: &'static str,
    x: View<A>,
    mut out: ViewMut<B>,
    value: impl Fn(A, B) -> B,
) -> Result<(), Error> {
    x.layout().check_broadcasts_to(name, out.shape())?;
    update(&mut out, |index, old| value(get(&x, index), old));
    Ok(())
}

/// The definition of [`copy`](crate::copy).
pub fn copy<T: Copy>(x: View<T>, out: ViewMut<T>) -> Result<(), Error> {
    combine("x", x, out, |x, _| x)
}

/// The definition of [`fill`](crate::fill).
pub fn fill<T: Copy>(value: T, mut out: ViewMut<T>) {
    super::tabulate(&mut out, |_| value);
}

/// The definition of [`convert`](crate::convert).
pub fn convert<I: Integer, T: Float>(x: View<I>, out: ViewMut<T>) -> Result<(), Error> {
    combine("x", x, out, |x, _| T::from_whole(x))
}

/// The definition of [`binary`](crate::binary).
pub fn binary<T: Float>(
    op: Arithmetic,
    lhs: View<T>,
    rhs: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    out.layout().check_shape("out", &broadcast_shape(lhs, rhs)?)?;
    copy(lhs, out.reborrow())?;
    binary_in_place(op, out, rhs)
}

/// The definition of [`binary_in_place`](crate::binary_in_place).
pub fn binary_in_place<T: Float>(
    op: Arithmetic,
    lhs: ViewMut<T>,
    rhs: View<T>,
) -> Result<(), Error> {
    combine("rhs", rhs, lhs, |rhs, lhs| match op {
        Arithmetic::Add => lhs + rhs,
        Arithmetic::Sub => lhs - rhs,
        Arithmetic::Mul => lhs * rhs,
        Arithmetic::Div => lhs / rhs,
    })
}

/// The definition of [`axpy`](crate::axpy).
pub fn axpy<T: Float>(alpha: T, x: View<T>, y: ViewMut<T>) -> Result<(), Error> {
    combine("x", x, y, |x, y| scaled([alpha, T::ONE], || x, y))
}

/// The elements along `axis` that the result at `index` reduces, with their indices.
fn lane<T: Float>(x: &View<T>, axis: usize, index: &[usize]) -> impl Iterator<Item = (T, u32)> {
    let mut full = [0; MAX_AXES];
    full[..axis].copy_from_slice(&index[..axis]);
    full[axis + 1..=index.len()].copy_from_slice(&index[axis..]);
    (0..x.shape()[axis]).map(move |at| {
        full[axis] = at;
        (get(x, &full[..=index.len()]), at as u32)
    })
}

/// The definition of [`reduce_axis`](crate::reduce_axis).
pub fn reduce_axis<T: Float>(
    x: View<T>,
    axis: usize,
    reduce: Reduce,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    reductions::check(x.layout(), axis, out.layout())?;
    super::tabulate(&mut out, |index| reduced(lane(&x, axis, index), reduce));
    Ok(())
}

/// The definition of [`argmax`](crate::argmax).
pub fn argmax<T: Float>(x: View<T>, axis: usize, mut out: ViewMut<u32>) -> Result<(), Error> {
    reductions::check_argmax(x.layout(), axis, out.layout())?;
    super::tabulate(&mut out, |index| winner(lane(&x, axis, index), Extremum::Max).1);
    Ok(())
}
