//! Copies and arithmetic.

use super::elements::{get, scaled, tabulate, update};
use crate::{Arithmetic, ConvertsTo, Error, Extremum, Float, Unary, View, ViewMut, spec};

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
    tabulate(&mut out, |_| value);
}

/// The definition of [`convert`](crate::convert).
pub fn convert<A: ConvertsTo<B>, B: Copy>(x: View<A>, out: ViewMut<B>) -> Result<(), Error> {
    combine("x", x, out, |x, _| x.nearest())
}

/// The definition of [`binary`](crate::binary).
pub fn binary<T: Float>(
    op: Arithmetic,
    lhs: View<T>,
    rhs: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::elementwise::check(Some(lhs.layout()), rhs.layout(), out.layout())?;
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

/// The definition of [`extremum`](crate::extremum).
pub fn extremum<T: Float>(
    which: Extremum,
    lhs: View<T>,
    rhs: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    spec::elementwise::check(Some(lhs.layout()), rhs.layout(), out.layout())?;
    tabulate(&mut out, |index| {
        let (lhs, rhs) = (get(&lhs, index), get(&rhs, index));
        let replaces = if which == Extremum::Min { (-rhs).beats(-lhs) } else { rhs.beats(lhs) };
        if replaces { rhs } else { lhs }
    });
    Ok(())
}

/// The definition of [`unary`](crate::unary), with libm's functions in `f64`.
pub fn unary<T: Float>(function: Unary<T>, x: View<T>, mut out: ViewMut<T>) -> Result<(), Error> {
    spec::elementwise::check_bounds(function)?;
    out.layout().check_shape("out", x.shape())?;
    tabulate(&mut out, |index| match (function, get(&x, index)) {
        (Unary::Exp, x) => x.through_f64(libm::exp),
        (Unary::Log, x) => x.through_f64(libm::log),
        (Unary::Sqrt, x) => x.sqrt(),
        (Unary::Rsqrt, x) => T::ONE / x.sqrt(),
        (Unary::Abs, x) => x.through_f64(libm::fabs),
        (Unary::Clamp(low, _), x) if x < low => low,
        (Unary::Clamp(_, high), x) if x > high => high,
        (Unary::Clamp(..), x) => x,
    });
    Ok(())
}
