//! The bounds of evenly spaced values.

use crate::error::{check_count, check_domain};
use crate::view::Layout;
use crate::{Error, Float, Number};

pub fn check_arange<N: Number>(start: N, step: N, out: &Layout) -> Result<(), Error> {
    let last = axis_len(out)?.saturating_sub(1);
    check_domain(start.can_step(step, last), "start + i · step", "finite and within its type")
}

pub fn check_linspace<T: Float>(start: T, stop: T, out: &Layout) -> Result<(), Error> {
    axis_len(out)?;
    check_domain(start.is_finite(), "start", "finite")?;
    check_domain(stop.is_finite(), "stop", "finite")
}

fn axis_len(out: &Layout) -> Result<u32, Error> {
    let [len] = out.lens("out")?;
    check_count("out", len).map(|()| len as u32)
}
