//! Arithmetic on two runs.

use core::arch::asm;

use crate::micro::elementwise::{Map, Pairing, Panel};
use crate::micro::parts::*;
use crate::spec::Op;

/// Takes the output, the operands, their length, and the bits of any scale.
type PairLoop<T> = unsafe fn(*mut T, *mut T, *mut T, usize, u32);

macro_rules! pair_loop {
    ($instruction:literal, repeats: $repeats:literal, scales: $scales:literal) => {
        // SAFETY: the loop covers `len` neighbours of each, or one of an operand that repeats.
        |out, lhs, rhs, len, scale| unsafe {
            asm!(
                concat!(".set REPEATS, ", $repeats, "\n.set SCALES, ", $scales),
                concat!(".macro operation lhs, rhs\n", $instruction, r" \lhs, \lhs, \rhs", "\n.endm"),
                include_str!("pairs.s"),
                in("r0") out, in("r1") lhs, in("r2") rhs, in("r3") len, in("r12") scale,
                clobber_abi("C"),
                options(raw),
            )
        }
    };
}

/// Returns false, having done nothing, if there is no loop for this function or these strides.
///
/// # Safety
/// - As for `Core::map`, and `T` is `f32`.
#[inline(always)]
pub unsafe fn map<T: Lanes, M: Map<T, N>, const N: usize>(map: M, panel: &Panel<T, N>) -> bool {
    let Some(pairing) = map.pairing() else { return false };
    // An update has its output as the left operand.
    let [out, lhs, rhs] = [0, N.saturating_sub(2), N - 1];
    let steps = &panel.run.strides;
    if steps[out] != 1 || steps[lhs] != 1 {
        return false;
    }
    let pair_loop: PairLoop<T> = match (pairing, steps[rhs]) {
        (Pairing::AddScaled(_), 1) => pair_loop!("vadd.f32", repeats: 0, scales: 1),
        (Pairing::Of(Op::Add), 1) => pair_loop!("vadd.f32", repeats: 0, scales: 0),
        (Pairing::Of(Op::Sub), 1) => pair_loop!("vsub.f32", repeats: 0, scales: 0),
        (Pairing::Of(Op::Mul), 1) => pair_loop!("vmul.f32", repeats: 0, scales: 0),
        (Pairing::Of(Op::Div), 1) => pair_loop!("vdiv.f32", repeats: 0, scales: 0),
        (Pairing::Of(Op::Add), 0) => pair_loop!("vadd.f32", repeats: 1, scales: 0),
        (Pairing::Of(Op::Sub), 0) => pair_loop!("vsub.f32", repeats: 1, scales: 0),
        (Pairing::Of(Op::Mul), 0) => pair_loop!("vmul.f32", repeats: 1, scales: 0),
        (Pairing::Of(Op::Div), 0) => pair_loop!("vdiv.f32", repeats: 1, scales: 0),
        _ => return false,
    };
    let scale = if let Pairing::AddScaled(scale) = pairing { scale.carried() } else { 0 };
    // SAFETY: each row starts a run whose steps suit the loop.
    panel.each_row(|at| unsafe { pair_loop(at[out], at[lhs], at[rhs], panel.run.len, scale) });
    true
}
