//! Segments, and rows picked by index.

use super::Result;
use super::argument::{borrow, optional};
use super::gradients::share;
use super::graph::reducer;
use super::view::{In, Out, RawShape};
use crate::ops::{rows, segments};
use crate::{Backend, Float};

pub unsafe fn segment_reduce<T: Float>(
    indptr: *const u32,
    num_segments: usize,
    reduce: i32,
    x: In<T>,
    out: Out<T>,
    arg: Out<u32>,
) -> Result {
    borrow!(indptr = (indptr, num_segments.saturating_add(1)), x, out, arg = optional(arg));
    Ok(segments::run(Backend::detect(), indptr, x, reducer(reduce, arg.is_some())?, out, arg)?)
}

pub unsafe fn segment_reduce_backward<T: Float>(
    indptr: *const u32,
    num_segments: usize,
    reduce: i32,
    arg: In<u32>,
    grad_out: In<T>,
    grad_x: Out<T>,
) -> Result {
    borrow!(
        indptr = (indptr, num_segments.saturating_add(1)),
        arg = optional(arg),
        grad_out,
        grad_x
    );
    Ok(segments::run_backward(
        Backend::detect(),
        indptr,
        share(reduce, arg.as_deref())?,
        grad_out,
        grad_x,
    )?)
}

pub unsafe fn segment_reduce_shape<T: Float>(
    indptr: *const u32,
    num_segments: usize,
    x: In<T>,
    shape: *mut RawShape,
) -> Result {
    borrow!(indptr = (indptr, num_segments.saturating_add(1)), x, shape);
    shape.write(RawShape::new(&segments::output_shape(indptr, x.layout())?)?);
    Ok(())
}

pub unsafe fn gather<T: Float>(x: In<T>, index: *const u32, count: usize, out: Out<T>) -> Result {
    borrow!(x, index = (index, count), out);
    Ok(rows::run_gather(Backend::detect(), x, index, out)?)
}

pub unsafe fn gather_shape<T: Float>(x: In<T>, count: usize, shape: *mut RawShape) -> Result {
    borrow!(x, shape);
    shape.write(RawShape::new(&rows::output_shape(x.layout(), count)?)?);
    Ok(())
}

pub unsafe fn scatter_add<T: Float>(
    x: In<T>,
    index: *const u32,
    count: usize,
    out: Out<T>,
) -> Result {
    borrow!(x, index = (index, count), out);
    Ok(rows::run_scatter_add(Backend::detect(), x, index, out)?)
}
