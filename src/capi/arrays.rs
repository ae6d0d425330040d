//! Matrix products, element-wise arithmetic and reductions along an axis.

use super::argument::{borrow, optional};
use super::view::{In, Out, RawShape};
use super::{Result, enums};
use crate::ops::{elementwise, matmul as products, reduce as reductions};
use crate::{Backend, Float, Integer, Number, Shape, View};

pub unsafe fn matmul<T: Float>(alpha: T, a: In<T>, b: In<T>, beta: T, c: Out<T>) -> Result {
    borrow!(a, b, c);
    Ok(products::run(Backend::detect(), [alpha, beta], a, b, c)?)
}

pub unsafe fn matmul_shape<T: Float>(a: In<T>, b: In<T>, shape: *mut RawShape) -> Result {
    borrow!(a, b, shape);
    shape.write(RawShape::new(&Shape::matrix(products::product_lens(a.layout(), b.layout())?))?);
    Ok(())
}

pub unsafe fn linear<T: Float>(x: In<T>, weight: In<T>, bias: In<T>, y: Out<T>) -> Result {
    borrow!(x, weight, bias = optional(bias), y);
    Ok(products::run_linear(Backend::detect(), x, weight, bias.as_deref(), y)?)
}

pub unsafe fn linear_shape<T: Float>(x: In<T>, weight: In<T>, shape: *mut RawShape) -> Result {
    borrow!(x, weight, shape);
    shape
        .write(RawShape::new(&Shape::matrix(products::linear_lens(x.layout(), weight.layout())?))?);
    Ok(())
}

pub unsafe fn copy<N: Number>(x: In<N>, out: Out<N>) -> Result {
    borrow!(x, out);
    Ok(elementwise::run_copy(Backend::detect(), x, out)?)
}

pub unsafe fn fill<N: Number>(value: N, out: Out<N>) -> Result {
    borrow!(out);
    Ok(elementwise::run_copy(Backend::detect(), &View::scalar(&value), out)?)
}

pub unsafe fn convert<I: Integer, T: Float>(x: In<I>, out: Out<T>) -> Result {
    borrow!(x, out);
    Ok(elementwise::run_convert(Backend::detect(), x, out)?)
}

pub unsafe fn binary<T: Float>(op: i32, lhs: In<T>, rhs: In<T>, out: Out<T>) -> Result {
    borrow!(lhs, rhs, out);
    Ok(elementwise::run_binary(Backend::detect(), enums::arithmetic(op)?, Some(lhs), rhs, out)?)
}

pub unsafe fn binary_in_place<T: Float>(op: i32, lhs: Out<T>, rhs: In<T>) -> Result {
    borrow!(lhs, rhs);
    Ok(elementwise::run_binary(Backend::detect(), enums::arithmetic(op)?, None, rhs, lhs)?)
}

pub unsafe fn broadcast_shape<T: Float>(lhs: In<T>, rhs: In<T>, shape: *mut RawShape) -> Result {
    borrow!(lhs, rhs, shape);
    shape.write(RawShape::new(&elementwise::output_shape(lhs.layout(), rhs.layout())?)?);
    Ok(())
}

pub unsafe fn axpy<T: Float>(alpha: T, x: In<T>, y: Out<T>) -> Result {
    borrow!(x, y);
    Ok(elementwise::run_axpy(Backend::detect(), alpha, x, y)?)
}

pub unsafe fn reduce_axis<T: Float>(x: In<T>, axis: usize, reduce: i32, out: Out<T>) -> Result {
    borrow!(x, out);
    Ok(reductions::run(Backend::detect(), x, axis, enums::reduce(reduce)?, out)?)
}

pub unsafe fn reduce_axis_shape<T: Float>(x: In<T>, axis: usize, shape: *mut RawShape) -> Result {
    borrow!(x, shape);
    shape.write(RawShape::new(&reductions::output_shape(x.layout(), axis)?)?);
    Ok(())
}

pub unsafe fn argmax<T: Float>(x: In<T>, axis: usize, out: Out<u32>) -> Result {
    borrow!(x, out);
    Ok(reductions::run_argmax(Backend::detect(), x, axis, out)?)
}
