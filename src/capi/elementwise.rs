//! Element by element.

use super::boundary::{In, Out, RawShape, kl_function, kl_op, kl_reduce};
use crate::ops::elementwise::{
    run_axpy, run_binary, run_convert, run_copy, run_extremum, run_unary,
};
use crate::{Backend, Bf16, Float, Integer, Number, View, spec};

export! {
    /// Copies between any strides. `x`: Broadcasts to the shape of out. `out`: Any shape.
    fn copy<N: Number>(x: In<N>, out: Out<N>) {
        borrow!(x, out);
        run_copy(Backend::detect(), x, out)?;
    }

    /// Sets each element. `out`: Any shape.
    fn fill<N: Number>(value: N, out: Out<N>) {
        borrow!(out);
        run_copy(Backend::detect(), &View::scalar(&value), out)?;
    }

    /// Copies to the nearest floats. `x`: Broadcasts to the shape of out. `out`: Any shape.
    fn convert<I: Integer, T: Float>(x: In<I>, out: Out<T>) {
        borrow!(x, out);
        run_convert(Backend::detect(), x, out)?;
    }

    /// Copies to the nearest bf16. `x`: Broadcasts to the shape of out. `out`: Any shape.
    fn convert_f32_bf16(x: In<f32>, out: Out<Bf16>) {
        borrow!(x, out);
        run_convert(Backend::detect(), x, out)?;
    }

    /// Copies bf16 exactly. `x`: Broadcasts to the shape of out. `out`: Any shape.
    fn convert_bf16_f32(x: In<Bf16>, out: Out<f32>) {
        borrow!(x, out);
        run_convert(Backend::detect(), x, out)?;
    }

    /// out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV.
    /// `lhs`, `rhs`: Any shapes that broadcast. `out`: The shape that they broadcast to.
    fn binary<T: Float>(op: kl_op, lhs: In<T>, rhs: In<T>, out: Out<T>) {
        borrow!(lhs, rhs, out);
        run_binary(Backend::detect(), op.arithmetic()?.op(), Some(lhs), rhs, out)?;
    }

    /// kl_binary, written over lhs. `lhs`: Any shape. `rhs`: Broadcasts to the shape of lhs.
    fn binary_in_place<T: Float>(op: kl_op, lhs: Out<T>, rhs: In<T>) {
        borrow!(lhs, rhs);
        run_binary(Backend::detect(), op.arithmetic()?.op(), None, rhs, lhs)?;
    }

    /// The shape of out in kl_binary. `lhs`, `rhs`: Any shapes that broadcast.
    fn broadcast_shape<T: Float>(lhs: In<T>, rhs: In<T>, shape: *mut RawShape) {
        borrow!(lhs, rhs, shape);
        shape.write(RawShape::new(&spec::elementwise::output_shape(lhs.layout(), rhs.layout())?)?);
    }

    /// y += alpha x. If alpha is 0, x is not read. `x`: Broadcasts to y. `y`: Any shape.
    fn axpy<T: Float>(alpha: T, x: In<T>, y: Out<T>) {
        borrow!(x, y);
        run_axpy(Backend::detect(), alpha, x, y)?;
    }

    /// The lesser or greater of each pair, for KL_REDUCE_MIN or _MAX, or NaN if either is.
    /// `lhs`, `rhs`: Any shapes that broadcast. `out`: The shape that they broadcast to.
    fn extremum<T: Float>(which: kl_reduce, lhs: In<T>, rhs: In<T>, out: Out<T>) {
        borrow!(lhs, rhs, out);
        run_extremum(Backend::detect(), which.extremum()?, Some(lhs), rhs, out)?;
    }

    /// kl_extremum, written over lhs. `lhs`: Any shape. `rhs`: Broadcasts to the shape of lhs.
    fn extremum_in_place<T: Float>(which: kl_reduce, lhs: Out<T>, rhs: In<T>) {
        borrow!(lhs, rhs);
        run_extremum(Backend::detect(), which.extremum()?, None, rhs, lhs)?;
    }

    /// Applies a function to each element. `x`, `out`: One shape.
    /// `low`, `high`: The bounds of KL_CLAMP, in order. The others ignore them.
    fn unary<T: Float>(function: kl_function, low: T, high: T, x: In<T>, out: Out<T>) {
        borrow!(x, out);
        run_unary(Backend::detect(), function.with(low, high)?, Some(x), out)?;
    }

    /// kl_unary, written over x. `x`: Any shape.
    fn unary_in_place<T: Float>(function: kl_function, low: T, high: T, x: Out<T>) {
        borrow!(x);
        run_unary(Backend::detect(), function.with(low, high)?, None, x)?;
    }
}
