//! The kernels' entry points, compiled here once for `f32` and once for `f64`.
//!
//! Left generic, hundreds of loop bodies would be compiled again by every dependent crate, at its
//! own optimisation level. Each entry is a function of its own, so the linker drops unused ones.

use super::lanes::Lanes;
use super::{Op, Operand, Reducer, graph};
use crate::{Backend, Graph, ViewMut};

macro_rules! entry_points {
    ($(fn $name:ident($($arg:ident: $type:ty),*) = $kernel:path;)*) => {
        pub(crate) trait Kernels: Lanes {
            $(fn $name($($arg: $type),*);)*
        }
        impl Kernels for f32 {
            $(#[inline(never)] fn $name($($arg: $type),*) { $kernel($($arg),*) })*
        }
        impl Kernels for f64 {
            $(#[inline(never)] fn $name($($arg: $type),*) { $kernel($($arg),*) })*
        }
    };
}

entry_points! {
    fn reduce_rows(
        backend: Backend, graph: &Graph, op: Op, operands: [Operand<Self>; 2], reducer: Reducer,
        out: &mut ViewMut<Self>, arg: Option<&mut ViewMut<u32>>
    ) = graph::reduce_rows;
    fn map_edges(
        backend: Backend, graph: &Graph, op: Op, operands: [Operand<Self>; 2],
        out: &mut ViewMut<Self>
    ) = graph::map_edges;
    fn dot_edges(
        backend: Backend, graph: &Graph, operands: [Operand<Self>; 2], out: &mut ViewMut<Self>
    ) = graph::dot_edges;
}
