//! Matrix-vector products, and evenly spaced axes.

use super::Result;
use super::argument::{borrow, optional};
use super::view::{In, Out, RawShape};
use crate::ops::{gemv as products, ranges};
use crate::{Backend, Float, Number, Shape};

pub unsafe fn mv<T: Float>(a: In<T>, x: In<T>, y: Out<T>) -> Result {
    // SAFETY: the module's contract.
    unsafe { gemv(T::ONE, a, x, T::ZERO, y) }
}

pub unsafe fn gemv<T: Float>(alpha: T, a: In<T>, x: In<T>, beta: T, y: Out<T>) -> Result {
    borrow!(a, x, y);
    Ok(products::run(Backend::detect(), [alpha, beta], a, x, y)?)
}

pub unsafe fn mv_backward<T: Float>(
    a: In<T>,
    x: In<T>,
    grad_y: In<T>,
    grad_a: Out<T>,
    grad_x: Out<T>,
) -> Result {
    borrow!(a, x, grad_y, grad_a = optional(grad_a), grad_x = optional(grad_x));
    Ok(products::run_backward(Backend::detect(), a, x, grad_y, grad_a, grad_x)?)
}

pub unsafe fn mv_shape<T: Float>(a: In<T>, x: In<T>, shape: *mut RawShape) -> Result {
    borrow!(a, x, shape);
    shape.write(RawShape::new(&Shape::vector(products::count_rows(a.layout(), x.layout())?))?);
    Ok(())
}

pub unsafe fn linspace<T: Float>(start: T, stop: T, out: Out<T>) -> Result {
    borrow!(out);
    ranges::check_linspace(start, stop, out.layout())?;
    T::linspace(Backend::detect(), start, stop, out);
    Ok(())
}

pub unsafe fn arange<N: Number>(start: N, step: N, out: Out<N>) -> Result {
    borrow!(out);
    Ok(ranges::run_arange(Backend::detect(), start, step, out)?)
}

pub unsafe fn arange_len<N: Number>(start: N, stop: N, step: N, len: *mut usize) -> Result {
    borrow!(len);
    len.write(crate::arange_len(start, stop, step)?);
    Ok(())
}
