//! Joins pulp's `_f32s` and `_f64s` methods under one name each. Kernels use them through `Vector`.

use pulp::Simd;
use pulp::bytemuck::Pod;

use crate::element::Real;

pub(crate) trait Lanes: Real + Pod {
    type Register<S: Simd>: Pod;
    type Mask<S: Simd>: Copy;

    fn splat<S: Simd>(simd: S, value: Self) -> Reg<Self, S>;
    fn add_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn sub_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn mul_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn div_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    fn xor_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Reg<Self, S>;
    /// Fused where the backend is SIMD; a software `fma` would be 67 times slower on a Cortex-M4F.
    fn mul_add_lanes<S: Simd>(
        simd: S,
        factors: [Reg<Self, S>; 2],
        addend: Reg<Self, S>,
    ) -> Reg<Self, S>;
    fn abs_lanes<S: Simd>(simd: S, a: Reg<Self, S>) -> Reg<Self, S>;
    fn sqrt_lanes<S: Simd>(simd: S, a: Reg<Self, S>) -> Reg<Self, S>;
    fn lt_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn le_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn eq_lanes<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> Self::Mask<S>;
    fn and_not<S: Simd>(simd: S, a: Self::Mask<S>, b: Self::Mask<S>) -> Self::Mask<S>;
    fn select<S: Simd>(
        simd: S,
        mask: Self::Mask<S>,
        set_and_clear: [Reg<Self, S>; 2],
    ) -> Reg<Self, S>;
}

type Reg<T, S> = <T as Lanes>::Register<S>;

/// Forwards two-register methods to pulp.
macro_rules! forward {
    ($output:ty: $($name:ident = $method:ident),*) => {$(
        #[inline(always)]
        fn $name<S: Simd>(simd: S, a: Reg<Self, S>, b: Reg<Self, S>) -> $output {
            simd.$method(a, b)
        }
    )*};
}

/// The methods that `forward!` does not fit.
macro_rules! forward_others {
    ($splat:ident, $abs:ident, $mul_add:ident, $and:ident, $not:ident, $select:ident) => {
        #[inline(always)]
        fn abs_lanes<S: Simd>(simd: S, a: Reg<Self, S>) -> Reg<Self, S> {
            simd.$abs(a)
        }
        #[inline(always)]
        fn splat<S: Simd>(simd: S, value: Self) -> Reg<Self, S> {
            simd.$splat(value)
        }
        #[inline(always)]
        fn mul_add_lanes<S: Simd>(
            simd: S,
            [a, b]: [Reg<Self, S>; 2],
            c: Reg<Self, S>,
        ) -> Reg<Self, S> {
            simd.$mul_add(a, b, c)
        }
        #[inline(always)]
        fn and_not<S: Simd>(simd: S, a: Self::Mask<S>, b: Self::Mask<S>) -> Self::Mask<S> {
            simd.$and(a, simd.$not(b))
        }
        #[inline(always)]
        fn select<S: Simd>(
            simd: S,
            mask: Self::Mask<S>,
            [a, b]: [Reg<Self, S>; 2],
        ) -> Reg<Self, S> {
            simd.$select(mask, a, b)
        }
    };
}

impl Lanes for f32 {
    type Register<S: Simd> = S::f32s;
    type Mask<S: Simd> = S::m32s;

    forward!(S::f32s: add_lanes = add_f32s, sub_lanes = sub_f32s, mul_lanes = mul_f32s);
    forward!(S::f32s: div_lanes = div_f32s, xor_lanes = xor_f32s);
    forward!(S::m32s: lt_lanes = less_than_f32s, le_lanes = less_than_or_equal_f32s);
    forward!(S::m32s: eq_lanes = equal_f32s);
    forward_others!(splat_f32s, abs_f32s, mul_add_e_f32s, and_m32s, not_m32s, select_f32s);

    #[inline(always)]
    fn sqrt_lanes<S: Simd>(simd: S, a: S::f32s) -> S::f32s {
        // libm's is in software even where the FPU has the instruction.
        #[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
        if const { S::IS_SCALAR } {
            let mut bits: u32 = pulp::bytemuck::cast(a);
            // SAFETY: every hard-float target has these instructions, and both registers are named.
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

impl Lanes for f64 {
    type Register<S: Simd> = S::f64s;
    type Mask<S: Simd> = S::m64s;

    forward!(S::f64s: add_lanes = add_f64s, sub_lanes = sub_f64s, mul_lanes = mul_f64s);
    forward!(S::f64s: div_lanes = div_f64s, xor_lanes = xor_f64s);
    forward!(S::m64s: lt_lanes = less_than_f64s, le_lanes = less_than_or_equal_f64s);
    forward!(S::m64s: eq_lanes = equal_f64s);
    forward_others!(splat_f64s, abs_f64s, mul_add_e_f64s, and_m64s, not_m64s, select_f64s);

    #[inline(always)]
    fn sqrt_lanes<S: Simd>(simd: S, a: S::f64s) -> S::f64s {
        simd.sqrt_f64s(a)
    }
}
