//! The C ABI: descriptors into one arena, with overlap, nulls, misalignment and unknown enums.
//!
//! Values are small integers, so sums are exact and a call must match the reference bit for bit.

mod arena;
mod compact;
mod dense;
mod graph;
mod layers;
mod network;

use arena::Call;

use super::{Outcome, Source};

/// Calls `kl_<name>_f32` or `kl_<name>_f64`, whichever `T` is, with the types of its arguments.
/// The check of the header covers the signatures.
macro_rules! c {
    ($name:ident::<$float:ident>($($arg:expr),* $(,)?)) => {{
        unsafe extern "C" {
            #[link_name = concat!("kl_", stringify!($name), "_f32")]
            fn narrow();
            #[link_name = concat!("kl_", stringify!($name), "_f64")]
            fn wide();
        }
        let function = if size_of::<$float>() == 4 { narrow as *const () } else { wide as *const () };
        c!(@ function, $($arg),*)
    }};
    ($name:ident($($arg:expr),* $(,)?)) => {{
        unsafe extern "C" {
            #[link_name = concat!("kl_", stringify!($name))]
            fn function();
        }
        c!(@ function as *const (), $($arg),*)
    }};
    (@ $function:expr, $($arg:expr),*) => {{
        #[allow(clippy::missing_transmute_annotations, reason = "the arguments give the type")]
        // SAFETY: the arguments have the header's types, and point into the arena or are refused.
        let status = unsafe {
            std::mem::transmute::<_, unsafe extern "C" fn($(c!(@ $arg)),*) -> i32>($function)($($arg),*)
        };
        status
    }};
    (@ $arg:expr) => { _ };
}
pub(crate) use c;

type Case = fn(Call) -> Outcome;

pub fn check(source: &mut Source) -> Outcome {
    if source.one_in(6) {
        return compact::check(source);
    }
    let cases = if source.flag() {
        [
            graph::cases::<f64>(),
            dense::cases::<f64>(),
            network::cases::<f64>(),
            layers::cases::<f64>(),
        ]
        .concat()
    } else {
        [
            graph::cases::<f32>(),
            dense::cases::<f32>(),
            network::cases::<f32>(),
            layers::cases::<f32>(),
        ]
        .concat()
    };
    source.pick(&cases)(Call::new(source))
}
