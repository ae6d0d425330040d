//! Work for which a compiler takes FPU, double-precision and DSP instructions wherever it may.
#![no_std]

#[unsafe(no_mangle)]
pub fn mixed(single: &mut f32, double: &mut f64, [a, b]: &[i16; 2], sum: i32) -> i32 {
    *single = single.max(*single * 3.0);
    *double *= 3.0;
    sum.saturating_add(i32::from(*a) * i32::from(*b))
}
