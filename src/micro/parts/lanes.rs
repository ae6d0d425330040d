//! Joins pulp's `_f32s` and `_f64s` methods under one name each. Kernels use them through `Vector`.

use pulp::Simd;
use pulp::bytemuck::Pod;

use crate::element::Real;

/// What a register can add up: the floats, and any integer that narrower ones are summed in.
pub trait Accumulator: Pod {
    type Register<S: Simd>: Pod;

    fn splat<S: Simd>(simd: S, value: Self) -> Reg<Self, S>;
    fn add_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn mul_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    /// `a · b + c`, fused with SIMD. A software `fma` would be 67 times slower on a Cortex-M4F.
    fn mul_add_lanes<S: Simd>(
        simd: S,
        a: Reg<Self, S>,
        b: Reg<Self, S>,
        c: Reg<Self, S>,
    ) -> Reg<Self, S>;
    fn mean_lanes<S: Simd>(simd: S, sum: Reg<Self, S>, count: usize) -> Reg<Self, S>;
}

pub trait Lanes: Real + Accumulator {
    type Mask<S: Simd>: Copy;

    fn sub_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn div_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn xor_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn abs_lanes<S: Simd>(simd: S, a: Reg<Self, S>) -> Reg<Self, S>;
    fn sqrt_lanes<S: Simd>(simd: S, a: Reg<Self, S>) -> Reg<Self, S>;
    fn lt_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn le_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn eq_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn and_masks<S: Simd>(simd: S, a: Self::Mask<S>, b: Self::Mask<S>) -> Self::Mask<S>;
    fn not_mask<S: Simd>(simd: S, a: Self::Mask<S>) -> Self::Mask<S>;
    fn select<S: Simd>(
        simd: S,
        mask: Self::Mask<S>,
        set: Reg<Self, S>,
        clear: Reg<Self, S>,
    ) -> Reg<Self, S>;
}

type Reg<T, S> = <T as Accumulator>::Register<S>;

/// Forwards methods to pulp, whose own take the same arguments.
macro_rules! forward {
    ($args:tt -> $output:ty: $($name:ident = $method:ident),*) => {$(forward!($args $output, $name, $method);)*};
    (($($arg:ident: $type:ty),*) $output:ty, $name:ident, $method:ident) => {
        #[inline(always)]
        fn $name<S: Simd>(simd: S, $($arg: $type),*) -> $output {
            simd.$method($($arg),*)
        }
    };
}

impl Accumulator for f32 {
    type Register<S: Simd> = S::f32s;

    forward!((value: f32) -> S::f32s: splat = splat_f32s);
    forward!((a: S::f32s, b: S::f32s) -> S::f32s: add_lanes = add_f32s, mul_lanes = mul_f32s);
    forward!((a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s: mul_add_lanes = mul_add_e_f32s);

    #[inline(always)]
    fn mean_lanes<S: Simd>(simd: S, sum: S::f32s, count: usize) -> S::f32s {
        simd.div_f32s(sum, simd.splat_f32s(Self::from_count(count)))
    }
}

impl Lanes for f32 {
    type Mask<S: Simd> = S::m32s;

    forward!((a: S::f32s) -> S::f32s: abs_lanes = abs_f32s);
    forward!((a: S::f32s, b: S::f32s) -> S::f32s: sub_lanes = sub_f32s, div_lanes = div_f32s);
    forward!((a: S::f32s, b: S::f32s) -> S::f32s: xor_lanes = xor_f32s);
    forward!((a: S::f32s, b: S::f32s) -> S::m32s: lt_lanes = less_than_f32s, eq_lanes = equal_f32s);
    forward!((a: S::f32s, b: S::f32s) -> S::m32s: le_lanes = less_than_or_equal_f32s);
    forward!((a: S::m32s, b: S::m32s) -> S::m32s: and_masks = and_m32s);
    forward!((a: S::m32s) -> S::m32s: not_mask = not_m32s);
    forward!((mask: S::m32s, a: S::f32s, b: S::f32s) -> S::f32s: select = select_f32s);

    #[inline(always)]
    fn sqrt_lanes<S: Simd>(simd: S, a: S::f32s) -> S::f32s {
        // libm's is in software even where the FPU has the instruction.
        #[cfg(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")))]
        if const { S::IS_SCALAR } {
            let mut bits: u32 = pulp::bytemuck::cast(a);
            // SAFETY: the target or the feature promises an FPU, and both registers are named.
            // Rust allows float operands only with a double-precision FPU, hence the moves.
            unsafe {
                core::arch::asm!(
                    "vmov s15, {0}", "vsqrt.f32 s15, s15", "vmov {0}, s15",
                    inout(reg) bits, out("s15") _, options(pure, nomem, nostack, preserves_flags),
                );
            }
            return pulp::bytemuck::cast(bits);
        }
        simd.sqrt_f32s(a)
    }
}

impl Accumulator for f64 {
    type Register<S: Simd> = S::f64s;

    forward!((value: f64) -> S::f64s: splat = splat_f64s);
    forward!((a: S::f64s, b: S::f64s) -> S::f64s: add_lanes = add_f64s, mul_lanes = mul_f64s);
    forward!((a: S::f64s, b: S::f64s, c: S::f64s) -> S::f64s: mul_add_lanes = mul_add_e_f64s);

    #[inline(always)]
    fn mean_lanes<S: Simd>(simd: S, sum: S::f64s, count: usize) -> S::f64s {
        simd.div_f64s(sum, simd.splat_f64s(Self::from_count(count)))
    }
}

impl Lanes for f64 {
    type Mask<S: Simd> = S::m64s;

    forward!((a: S::f64s) -> S::f64s: abs_lanes = abs_f64s, sqrt_lanes = sqrt_f64s);
    forward!((a: S::f64s, b: S::f64s) -> S::f64s: sub_lanes = sub_f64s, div_lanes = div_f64s);
    forward!((a: S::f64s, b: S::f64s) -> S::f64s: xor_lanes = xor_f64s);
    forward!((a: S::f64s, b: S::f64s) -> S::m64s: lt_lanes = less_than_f64s, eq_lanes = equal_f64s);
    forward!((a: S::f64s, b: S::f64s) -> S::m64s: le_lanes = less_than_or_equal_f64s);
    forward!((a: S::m64s, b: S::m64s) -> S::m64s: and_masks = and_m64s);
    forward!((a: S::m64s) -> S::m64s: not_mask = not_m64s);
    forward!((mask: S::m64s, a: S::f64s, b: S::f64s) -> S::f64s: select = select_f64s);
}
