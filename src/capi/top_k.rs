//! Top-k.

use super::boundary::{In, Out, flag};
use crate::ops::top_k::run_top_k;
use crate::{Backend, Extremum, Float};

export! {
    /// The k best of each lane, best first. Ties go to the lower index, and NaN is the worst.
    /// `x`: Any shape with that axis. `largest`: 1 for the greatest, or 0 for the least.
    /// `values`, `indices`: The shape of x, with k along the axis.
    fn top_k<T: Float>(x: In<T>, axis: usize, largest: i32, values: Out<T>, indices: Out<u32>) {
        let which = if flag("largest", largest)? { Extremum::Max } else { Extremum::Min };
        borrow!(x, values, indices);
        run_top_k(Backend::detect(), x, axis, which, values, indices)?;
    }
}
