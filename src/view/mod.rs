//! Shape and stride descriptors over the caller's slices.
//!
//! A view is checked once, when it is made. From then on every index within its shape is known
//! to land inside its slice, which is what lets the kernels index unchecked.

mod layout;
mod quantized;
mod read;
mod rows;
mod shape;

mod write;

pub(crate) use layout::{Axes, Layout};
pub use quantized::{Quantization, Quantized};
pub use read::View;
pub use rows::{Rows, RowsMut};
pub use shape::{MAX_AXES, Shape};

pub use write::ViewMut;
