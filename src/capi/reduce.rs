//! Reductions along an axis.

use super::boundary::{In, Out, RawShape, kl_reduce};
use crate::ops::reduce::{run_argmax, run_reduce_axis};
use crate::{Backend, Float, spec};

export! {
    /// The sum, mean, min or max along an axis, or 0 if it is empty.
    /// `x`: Any shape with that axis. `out`: That shape without it.
    fn reduce_axis<T: Float>(x: In<T>, axis: usize, reduce: kl_reduce, out: Out<T>) {
        borrow!(x, out);
        run_reduce_axis(Backend::detect(), x, axis, reduce.decode("reduce")?, out)?;
    }

    /// The shape of out in kl_reduce_axis and kl_argmax. `x`: Any shape with that axis.
    fn reduce_axis_shape<T: Float>(x: In<T>, axis: usize, shape: *mut RawShape) {
        borrow!(x, shape);
        shape.write(RawShape::new(&spec::reduce::output_shape(x.layout(), axis)?)?);
    }

    /// The index of the first NaN or else the first maximum along an axis, or UINT32_MAX if it is
    /// empty. `x`: Any shape with that axis. `out`: That shape without it.
    fn argmax<T: Float>(x: In<T>, axis: usize, out: Out<u32>) {
        borrow!(x, out);
        run_argmax(Backend::detect(), x, axis, out)?;
    }
}
