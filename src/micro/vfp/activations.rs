//! Activations, and the exponentials of a softmax.

use crate::Activation;
use crate::element::Real;
use crate::micro::parts::{Lanes, Line};

/// In the order of their registers.
static CONSTANTS: [f32; 13] = {
    let &[c0, c1, c2, c3, c4, c5] = f32::EXP_SERIES else { panic!("the loop has six terms") };
    let [high, low] = f32::LN_2_PARTS;
    [
        f32::LEAST_EXPONENT,
        1.0 / f32::LN_2,
        f32::ROUNDER,
        -high,
        -low,
        c0,
        c1,
        c2,
        c3,
        c4,
        c5,
        1.0,
        0.0,
    ]
};

macro_rules! run {
    ($setting:literal, $kind:expr, $parameter:expr, $from:expr, $to:expr, $len:expr) => {{
        let sum: u32;
        call!(
            $setting, include_str!("activations.s");
            inout("r0") $to.first => sum, in("r1") $from.first, in("r2") $len, in("r3") $kind,
            in("r4") $to.in_bytes().step, in("r5") $from.in_bytes().step,
            in("r12") CONSTANTS.as_ptr(), in("lr") $parameter.carried()
        );
        sum
    }};
}

/// # Safety
/// - Both lines have `len` elements, at least one, and `to` is writable. `T` is `f32`.
/// - The activation is one of the first five.
#[inline(never)]
pub unsafe fn activate<T: Lanes>(
    activation: Activation<T>,
    from: Line<T>,
    to: Line<T>,
    len: usize,
) {
    debug_assert!(len > 0);
    let (kind, parameter) = match activation {
        Activation::Relu => (0, T::ZERO),
        Activation::LeakyRelu(slope) => (1, slope),
        Activation::Elu(alpha) => (2, alpha),
        Activation::Sigmoid => (3, T::ZERO),
        _ => (4, T::ZERO),
    };
    // SAFETY: the loop covers those elements, and restores the other registers that it uses.
    unsafe { run!(".set SOFTMAX, 0", kind, parameter, from, to, len) };
}

/// # Safety
/// - Both lines have `len` elements, at least one, and `to` is writable.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn exponentiate<T: Lanes>(shift: T, from: Line<T>, to: Line<T>, len: usize) -> T {
    debug_assert!(len > 0);
    // SAFETY: the loop covers those elements, and restores the other registers that it uses.
    T::carrying(unsafe { run!(".set SOFTMAX, 1", 0, shift, from, to, len) })
}
