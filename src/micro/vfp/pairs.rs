//! Arithmetic on contiguous rows.

use core::arch::asm;

use crate::micro::parts::{EdgeBlock, Lanes, PairLoops, Pairing};
use crate::spec::Op;

macro_rules! pair_loop {
    ($form:literal, $instruction:literal $(, $kept:tt)?) => {{
        #[inline(always)]
        unsafe fn row<T>(out: *mut T, lhs: *const T, rhs: *const T, len: usize) {
            debug_assert!(size_of::<T>() == 4 && len > 0);
            // SAFETY: the loop covers what its form takes of the rows.
            unsafe {
                asm!(
                    concat!(".set FORM, ", $form),
                    concat!(".macro operation lhs, rhs\n", $instruction, r" \lhs, \lhs, \rhs"),
                    ".endm",
                    include_str!("pairs.s"),
                    inout("r0") out => _, inout("r1") lhs => _, inout("r2") rhs => _,
                    inout("r3") len => _, out("r12") _,
                    out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                    out("d4") _, out("d5") _, out("d6") _, out("d7") _, $(out($kept) _,)?
                    options(raw, nostack),
                )
            }
        }
        // SAFETY: the block has each of these edges, whose rows suit the loop.
        let edges = |block: &EdgeBlock<T>, len| unsafe {
            block.each_edge(
                #[inline(always)]
                |out, lhs, rhs| row(out, lhs, rhs, len),
            )
        };
        PairLoops { row, edges }
    }};
}

/// `T` must be `f32` for the loop to be run.
#[inline(always)]
pub fn pair_loop<T: Lanes>(pairing: Pairing) -> Option<PairLoops<T>> {
    Some(match pairing {
        Pairing::Each(Op::Add) => pair_loop!(0, "vadd.f32"),
        Pairing::Each(Op::Sub) => pair_loop!(0, "vsub.f32"),
        Pairing::Each(Op::Mul) => pair_loop!(0, "vmul.f32"),
        Pairing::Each(Op::Div) => pair_loop!(0, "vdiv.f32"),
        Pairing::WithScalar(Op::Add) => pair_loop!(1, "vadd.f32"),
        Pairing::WithScalar(Op::Sub) => pair_loop!(1, "vsub.f32"),
        Pairing::WithScalar(Op::Mul) => pair_loop!(1, "vmul.f32"),
        Pairing::WithScalar(Op::Div) => pair_loop!(1, "vdiv.f32"),
        Pairing::AddScaled => pair_loop!(2, "vmul.f32", "d8"),
        Pairing::Dot => pair_loop!(3, "vmul.f32", "d8"),
        Pairing::AddDot => pair_loop!(4, "vmul.f32", "d8"),
        Pairing::Each(Op::Copy) | Pairing::WithScalar(Op::Copy) => pair_loop!(5, "unused"),
        Pairing::Fill => pair_loop!(6, "unused"),
        Pairing::Relu => pair_loop!(7, "unused"),
        _ => return None,
    })
}
