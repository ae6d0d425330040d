//! The microkernels of compiled models. They check nothing and are not in the header: a model's source
//! declares them, and has been proved to keep their contracts. The number in their names changes with
//! any of those, so that a model and a library which do not match fail to link.

use crate::ops::models::unchecked::BLOCK;
use crate::ops::models::{self, unchecked};

macro_rules! private {
    ($(#[$attribute:meta])? [$($name:expr),+] ($($arg:ident: $type:ty),*) -> $result:ty $body:block) => {
        const _: () = {
            $(#[$attribute])?
            #[cfg_attr(not(test), unsafe(export_name = concat!("kl_private_1_", $($name),+)))]
            unsafe extern "C" fn exported($($arg: $type),*) -> $result $body
        };
    };
}

/// Each product, with a ReLU and without. Where it is assembly, the symbol is that assembly.
macro_rules! both {
    ($core:meta, [$($name:expr),+] $($rest:tt)*) => {
        both!(@ $core, false, [$($name),+] $($rest)*);
        both!(@ $core, true, ["relu_", $($name),+] $($rest)*);
    };
    (@ $core:meta, $relu:tt, [$($name:expr),+] $args:tt -> $result:ty: $function:tt<$($setting:tt),+> $call:tt) => {
        #[cfg(not(all(target_arch = "arm", $core)))]
        // SAFETY: the model's proof covers the function's contract.
        private!([$($name),+] $args -> $result { unsafe { unchecked::$function::<$($setting),+, $relu> $call } });
        #[cfg(all(target_arch = "arm", $core))]
        private!(#[unsafe(naked)] [$($name),+] $args -> $result {
            unchecked::arm::body!($function: $($setting),+, $relu);
        });
    };
}

macro_rules! products {
    (floats $($outputs:tt)*) => {$(
        both!(
            any(target_abi = "eabihf", feature = "fpu"), ["product_", $outputs]
            (x: *const f32, depth: usize, weights: *const f32, y: *mut f32) -> ():
            float_product<$outputs, false>(x, depth, weights, y, 1)
        );
    )*};
    (short $($pairs:tt)*) => {$(
        both!(
            any(feature = "dsp", feature = "helium"), ["pairs_", $pairs]
            (x: *const i16, weights: *const i32, y: *mut i16, outputs: usize) -> u32:
            short_product<$pairs>(x, weights, y, outputs)
        );
    )*};
    (long $([$x:ident $w:ident $y:ident])*) => {$(
        both!(
            any(feature = "dsp", feature = "helium"),
            ["product_", stringify!($x), "_", stringify!($w), "_", stringify!($y)]
            (x: *const $x, weights: *const i32, y: *mut $y, shape: u32) -> u32:
            long_product<$x, $w, $y>(x, weights, y, shape)
        );
    )*};
}

products!(floats 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
both!(
    any(target_abi = "eabihf", feature = "fpu"), ["product_blocks"]
    (x: *const f32, depth: usize, weights: *const f32, y: *mut f32, blocks: usize) -> ():
    float_product<BLOCK, true>(x, depth, weights, y, blocks)
);
products!(short 1 2 3 4 5 6 7 8);
products!(long [i16 i16 i16] [i16 i8 i16] [i16 i8 i8] [i8 i8 i16] [i8 i8 i8]);
both!(
    any(feature = "dsp", feature = "helium"), ["depthwise_i16"]
    (x: *const i16, starts: *const u32, weights: *const i32, y: *mut i16, shape: u32) -> u32:
    depthwise<i16>(x, starts, weights, y, shape)
);
both!(
    @ feature = "helium", false, ["depthwise_f32"]
    (x: *const f32, starts: *const u32, weights: *const f32, y: *mut f32, shape: u32) -> u32:
    depthwise<f32>(x, starts, weights, y, shape)
);
private!(["outer"] (factors: *const f32, rows: usize, x: *const f32, sums: *mut f32, width: usize) -> () {
    // SAFETY: the model's proof covers the function's contract.
    unsafe { unchecked::add_outer(factors, rows, x, sums, width) }
});
private!(["sort"] (entries: *mut u64, count: usize) -> () {
    // SAFETY: the model has checked its arena's alignment, and its proof covers the count.
    unsafe { unchecked::sort(entries, count) }
});
private!(["sqrt"] (x: f32) -> f32 { models::sqrt(x) });
private!(["pow"] (x: f32, y: f32) -> f32 { models::pow(x, y) });
