//! Evenly spaced values.

use super::boundary::Out;
use crate::ops::ranges::{run_arange, run_linspace};
use crate::{Backend, Float, Number};

export! {
    /// Even steps from start to stop, both finite and both included. `out`: (n).
    fn linspace<T: Float>(start: T, stop: T, out: Out<T>) {
        borrow!(out);
        run_linspace(Backend::detect(), [start, stop], out)?;
    }

    /// out[i] = start + i * step, which must fit the type. `out`: (n).
    fn arange<N: Number>(start: N, step: N, out: Out<N>) {
        borrow!(out);
        run_arange(Backend::detect(), start, step, out)?;
    }

    /// NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
    /// of those n values reach stop. `len`: One value.
    fn arange_len<N: Number>(start: N, stop: N, step: N, len: *mut usize) {
        borrow!(len);
        len.write(crate::arange_len(start, stop, step)?);
    }
}
