//! Segments and rows.

use super::boundary::{In, Out, RawShape, kl_reduce, optional};
use crate::ops::rows::{run_gather, run_scatter_add, run_segments, run_segments_backward};
use crate::{Backend, Float, spec};

export! {
    /// out[s] reduces the rows of x from indptr[s] to before indptr[s + 1], or is 0 without any.
    /// `indptr`: (num_segments + 1), rising from 0 to rows. `x`: (rows, ...).
    /// `out`: (num_segments, ...). `arg`: The shape of out, for the winning rows as in kl_gspmm.
    fn segment_reduce<T: Float>(
        indptr: *const u32, num_segments: usize, reduce: kl_reduce, x: In<T>, out: Out<T>,
        arg: Out<u32>
    ) {
        borrow!(indptr = (indptr, num_segments.saturating_add(1)), x, out, arg = optional(arg));
        run_segments(Backend::detect(), indptr, x, reduce.with_arg(arg.is_some())?, out, arg)?;
    }

    /// Writes the gradient of kl_segment_reduce. `indptr`: (num_segments + 1).
    /// `arg`: The winning rows, for min and max; otherwise NULL.
    /// `grad_out`: (num_segments, ...). `grad_x`: (rows, ...).
    fn segment_reduce_backward<T: Float>(
        indptr: *const u32, num_segments: usize, reduce: kl_reduce, arg: In<u32>, grad_out: In<T>,
        grad_x: Out<T>
    ) {
        let (indptr, arg) = ((indptr, num_segments.saturating_add(1)), optional(arg));
        borrow!(indptr, arg, grad_out, grad_x);
        let share = reduce.share(arg.as_deref())?;
        run_segments_backward(Backend::detect(), indptr, share, grad_out, grad_x)
            .map_err(|error| E::from(error).renamed("x", "grad_x"))?;
    }

    /// The shape of out in kl_segment_reduce. `indptr`: (num_segments + 1). `x`: (rows, ...).
    fn segment_reduce_shape<T: Float>(
        indptr: *const u32, num_segments: usize, x: In<T>, shape: *mut RawShape
    ) {
        borrow!(indptr = (indptr, num_segments.saturating_add(1)), x, shape);
        shape.write(RawShape::new(&spec::rows::segments_shape(indptr, x.layout())?)?);
    }

    /// out[k] = x[index[k]]. `x`: (rows, ...). `index`: (count). `out`: (count, ...).
    fn gather<T: Float>(x: In<T>, index: *const u32, count: usize, out: Out<T>) {
        borrow!(x, index = (index, count), out);
        run_gather(Backend::detect(), x, index, out)?;
    }

    /// The shape of out in kl_gather. `x`: (rows, ...).
    fn gather_shape<T: Float>(x: In<T>, count: usize, shape: *mut RawShape) {
        borrow!(x, shape);
        shape.write(RawShape::new(&spec::rows::picked_shape(x.layout(), count)?)?);
    }

    /// out[index[k]] += x[k]. `x`: (count, ...). `index`: (count). `out`: (rows, ...).
    fn scatter_add<T: Float>(x: In<T>, index: *const u32, count: usize, out: Out<T>) {
        borrow!(x, index = (index, count), out);
        run_scatter_add(Backend::detect(), x, index, out)?;
    }
}
