//! The loops for Arm's FPU, DSP instructions and Helium. Each keeps the C calling convention, and has
//! the contract of the function of its name in `floats`, `outer`, `integers` or `depthwise`.

/// The body of a naked function: the Helium file if the core has that, or else the other, after the
/// settings that they read. The C symbols take it too, which spares them a branch.
macro_rules! body {
    (float_product: $outputs:tt, $blocks:tt, $relu:tt) => {
        $crate::micro::models::arm::body!("helium_floats.s", "vfp_floats.s", OUTPUTS = $outputs, BLOCKS = $blocks, RELU = $relu);
    };
    (add_outer) => {
        $crate::micro::models::arm::body!("helium_outer.s", "vfp_outer.s", OUTPUTS = 16);
    };
    (short_product: $pairs:tt, $relu:tt) => {
        $crate::micro::models::arm::body!("helium_short.s", "dsp_short.s", PAIRS = $pairs, RELU = $relu);
    };
    (long_product: $x:ty, $w:ty, $y:ty, $relu:tt) => {
        $crate::micro::models::arm::body!(
            "helium_long.s", "dsp_long.s", X_BYTES = size_of::<$x>(), W_BYTES = size_of::<$w>(),
            Y_BYTES = size_of::<$y>(), RELU = $relu
        );
    };
    (depthwise: $type:ty, $relu:tt) => {
        $crate::micro::models::arm::body!("helium_depthwise.s", "dsp_depthwise.s", BYTES = size_of::<$type>(), RELU = $relu);
    };
    ($helium:literal, $other:literal, $($setting:ident = $value:expr),+) => {
        #[cfg(feature = "helium")]
        $crate::micro::models::arm::body!(@ ".cpu cortex-m55", $helium, $($setting = $value),+);
        #[cfg(all(not(feature = "helium"), feature = "dsp", target_os = "none"))]
        $crate::micro::models::arm::body!(@ ".cpu cortex-m33", $other, $($setting = $value),+);
        // Under LTO, a naked function is assembled without the target's features.
        #[cfg(not(any(feature = "helium", all(feature = "dsp", target_os = "none"))))]
        $crate::micro::models::arm::body!(@ ".fpu vfpv2", $other, $($setting = $value),+);
    };
    (@ $cpu:literal, $file:literal, $($setting:ident = $value:expr),+) => {
        core::arch::naked_asm!(
            $cpu, $(concat!(".set ", stringify!($setting), ", {}"),)+ include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/micro/models/", $file)),
            $(const $value as usize),+
        )
    };
}
pub(crate) use body;

#[cfg(any(target_abi = "eabihf", feature = "fpu"))]
#[unsafe(naked)]
pub unsafe extern "C" fn float_product<const N: usize, const BLOCKS: bool, const RELU: bool>(
    x: *const f32,
    depth: usize,
    weights: *const f32,
    y: *mut f32,
    blocks: usize,
) {
    body!(float_product: N, BLOCKS, RELU);
}

#[cfg(any(target_abi = "eabihf", feature = "fpu"))]
#[unsafe(naked)]
pub unsafe extern "C" fn add_outer(
    factors: *const f32,
    rows: usize,
    x: *const f32,
    sums: *mut f32,
    width: usize,
) {
    body!(add_outer);
}

#[cfg(any(feature = "dsp", feature = "helium"))]
#[unsafe(naked)]
pub unsafe extern "C" fn short_product<const PAIRS: usize, const RELU: bool>(
    x: *const i16,
    weights: *const i32,
    y: *mut i16,
    outputs: usize,
) -> u32 {
    body!(short_product: PAIRS, RELU);
}

#[cfg(any(feature = "dsp", feature = "helium"))]
#[unsafe(naked)]
pub unsafe extern "C" fn long_product<X, W, Y, const RELU: bool>(
    x: *const X,
    weights: *const i32,
    y: *mut Y,
    shape: u32,
) -> u32 {
    body!(long_product: X, W, Y, RELU);
}

#[cfg(any(feature = "dsp", feature = "helium"))]
#[unsafe(naked)]
pub unsafe extern "C" fn depthwise<T, const RELU: bool>(
    x: *const T,
    starts: *const u32,
    weights: *const i32,
    y: *mut T,
    shape: u32,
) -> u32 {
    body!(depthwise: T, RELU);
}

/// `libm` does not use the instruction on a Cortex-M.
#[cfg(any(target_abi = "eabihf", feature = "fpu"))]
#[inline(always)]
pub fn square_root(x: f32) -> f32 {
    let mut bits = x.to_bits();
    // SAFETY: the target has an FPU, of whose registers this changes only the one that it names.
    unsafe {
        core::arch::asm!(
            "vmov s0, {0}", "vsqrt.f32 s0, s0", "vmov {0}, s0",
            inout(reg) bits, out("d0") _, options(pure, nomem, nostack),
        )
    };
    f32::from_bits(bits)
}
