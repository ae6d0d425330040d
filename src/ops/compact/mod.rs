//! The compact tier: what a trained model needs, over row-major matrices of `f32`.
//!
//! It leaves out the n-dimensional views, and with them most of the flash, stack and cycles of a
//! call. It runs the same loops, and still checks everything before it writes anything.
//!
//! On [`Backend::SCALAR`](crate::Backend::SCALAR) nothing is fused and every sum has one order, so results have the same bits
//! on every core and host, NaN payloads aside. On Helium, other backends flush subnormals to zero.

// C firmware inlines each function here, so that a plain call can drop the errors' details.

mod arena;
mod elementwise;
mod graph;
mod indices;
mod layers;

pub use crate::view::{Rows, RowsMut};
pub use {super::int8, arena::*, elementwise::*, graph::*, indices::*, layers::*};
