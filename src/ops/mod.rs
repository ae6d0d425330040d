//! The public operators. Each checks its arguments in full, and only then runs its loops.
//!
//! A `run_*` function is an operator that takes its views by reference, so that the C layer need not
//! copy them on a small stack. In place, it lacks an input, and the output takes that role.

pub mod activations;
pub mod attention;
pub mod compact;
pub mod elementwise;
pub mod gcn_norm;
pub mod gemv;
pub mod gradients;
pub mod gsddmm;
pub mod gspmm;
pub mod int8;
pub mod layer_norm;
pub mod matmul;
pub mod meshgrid;
pub mod models;
pub mod neighbours;
pub mod random;
pub mod ranges;
pub mod rank;
pub mod reduce;
pub mod rows;
pub mod samplers;
pub mod softmax;
pub mod top_k;
pub mod training;

/// Left generic, hundreds of loop bodies would be compiled again by every dependent crate, at its
/// own optimisation level. So each function here only picks a copy of its body for `f32` or for
/// `f64`. The C library for firmware inlines those copies, so that a call can drop the errors'
/// details.
macro_rules! compiled {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident<T: Float>($($arg:ident: $type:ty),* $(,)?)
        -> $output:ty $body:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $vis fn $name<T: Float>($($arg: $type),*) -> $output {
            struct Signature;
            impl $crate::element::PerFloat for Signature {
                type Of<T: 'static> = fn($($type),*) -> $output;
            }
            #[inline(always)]
            fn body<T: Float + $crate::micro::parts::Lanes>($($arg: $type),*) -> $output $body
            let single = compiled!(@ f32, body($($arg: $type),*) -> $output);
            let double = compiled!(@ f64, body($($arg: $type),*) -> $output);
            T::pick::<Signature>(single, double)($($arg),*)
        }
    )*};
    (@ $float:ty, $body:ident($($arg:ident: $type:ty),*) -> $output:ty) => {{
        type T = $float;
        #[cfg_attr(all(feature = "capi-panic-handler", target_os = "none"), inline(always))]
        #[cfg_attr(not(all(feature = "capi-panic-handler", target_os = "none")), inline(never))]
        fn copy($($arg: $type),*) -> $output {
            $body::<T>($($arg),*)
        }
        copy
    }};
}
use compiled;
