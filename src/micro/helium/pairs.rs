//! Arithmetic and activations on contiguous rows.

use crate::Activation;
use crate::element::Real;
use crate::micro::parts::{EdgeBlock, Lanes, PairLoops, Pairing, assembled};
use crate::spec::Op;

macro_rules! pair_loop {
    ($setting:literal) => {{
        assembled!(
            each(*mut f32, *const f32, *const f32, usize),
            "cortex-m55",
            "pairs.s",
            $setting
        );
        #[inline(always)]
        unsafe fn row<T>(out: *mut T, lhs: *const T, rhs: *const T, len: usize) {
            debug_assert!(size_of::<T>() == 4 && len > 0);
            // SAFETY: the loop covers what its form takes of the rows.
            unsafe { each(out.cast(), lhs.cast(), rhs.cast(), len) }
        }
        // SAFETY: the block has each of these edges, whose rows suit the loop.
        let edges = |block: &EdgeBlock<T>, len| unsafe {
            let [lhs, rhs, out] = block.rows;
            (0..block.len).for_each(|edge| row(out.at(edge), lhs.at(edge), rhs.at(edge), len))
        };
        PairLoops { row, edges }
    }};
}

/// `T` must be `f32` for the loop to be run.
#[inline(always)]
pub fn pair_loop<T: Lanes>(pairing: Pairing) -> Option<PairLoops<T>> {
    Some(match pairing {
        Pairing::Each(Op::Add) => pair_loop!(".set FORM, 0"),
        Pairing::Each(Op::Sub) => pair_loop!(".set FORM, 1"),
        Pairing::Each(Op::Mul) => pair_loop!(".set FORM, 2"),
        Pairing::WithScalar(Op::Add) => pair_loop!(".set FORM, 3"),
        Pairing::WithScalar(Op::Sub) => pair_loop!(".set FORM, 4"),
        Pairing::WithScalar(Op::Mul) => pair_loop!(".set FORM, 5"),
        Pairing::AddScaled => pair_loop!(".set FORM, 6"),
        _ => return None,
    })
}

type Row = unsafe extern "C" fn(*mut f32, *const f32, *const f32, usize);

assembled!(relu(*mut f32, *const f32, *const f32, usize), "cortex-m55", "pairs.s", ".set FORM, 7");
assembled!(leaky(*mut f32, *const f32, *const f32, usize), "cortex-m55", "pairs.s", ".set FORM, 8");
assembled!(elu(*mut f32, *const f32, *const f32, usize), "cortex-m55", "curves.s", ".set FORM, 0");
assembled!(
    sigmoid(*mut f32, *const f32, *const f32, usize),
    "cortex-m55",
    "curves.s",
    ".set FORM, 1"
);
assembled!(tanh(*mut f32, *const f32, *const f32, usize), "cortex-m55", "curves.s", ".set FORM, 2");

/// # Safety
/// - Both have `len` elements, at least one, and `to` is writable. `T` is `f32`.
/// - The activation is one of the first five.
#[inline(always)]
pub unsafe fn activate<T: Lanes>(
    activation: Activation<T>,
    to: *mut T,
    from: *const T,
    len: usize,
) {
    debug_assert!(T::IS_SINGLE && len > 0);
    let (row, parameter): (Row, _) = match activation {
        // SAFETY: this reads no constants.
        Activation::Relu => return unsafe { relu(to.cast(), from.cast(), from.cast(), len) },
        Activation::LeakyRelu(slope) => (leaky, slope),
        Activation::Elu(alpha) => (elu, alpha),
        Activation::Sigmoid => (sigmoid, T::ZERO),
        _ => (tanh, T::ZERO),
    };
    let &[c0, c1, c2, c3, c4, c5] = f32::EXP_SERIES else { return };
    let ([high, low], parameter) = (f32::LN_2_PARTS, f32::from_bits(parameter.carried()));
    let constants = [
        parameter,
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
    ];
    // SAFETY: the loop covers those elements, and reads these constants in their order.
    unsafe { row(to.cast(), from.cast(), constants.as_ptr(), len) }
}
