#![doc = include_str!("../README.md")]
#![no_std]

mod backend;
mod element;
mod error;
mod graph;
#[allow(unsafe_code)]
mod kernel;
mod ops;
pub mod reference;
mod view;

pub use backend::Backend;
pub use error::Error;
pub use graph::{Edge, Graph, NO_EDGE};
pub use ops::Float;
pub use ops::gsddmm::{EdgeOp, On, gsddmm};
pub use ops::gspmm::{Extremum, Message, Reduce, gspmm, gspmm_with_arg};
pub use view::{MAX_AXES, Shape, View, ViewMut};
