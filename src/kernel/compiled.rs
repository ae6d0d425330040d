//! The kernels' entry points, compiled here once for each element type.
//!
//! Left generic, hundreds of loop bodies would be compiled again by every dependent crate, at its
//! own optimisation level. Each entry is a function of its own, so the linker drops unused ones.

use super::dense::{self, Line};
use super::lanes::Lanes;
use super::rank::{self, Order};
use super::{Op, Operand, Reducer, graph, random};
use crate::element::Numeric;
use crate::element::variate::Variate;
use crate::{Backend, Graph, RankOptions, Rng, View, ViewMut};

macro_rules! entry_points {
    ($(fn $name:ident($($arg:ident: $type:ty),*) $(-> $output:ty)? = $kernel:path;)*) => {
        pub(crate) trait Kernels: Lanes + Variate {
            $(fn $name($($arg: $type),*) $(-> $output)?;)*
        }
        impl Kernels for f32 {
            $(#[inline(never)] fn $name($($arg: $type),*) $(-> $output)? { $kernel($($arg),*) })*
        }
        impl Kernels for f64 {
            $(#[inline(never)] fn $name($($arg: $type),*) $(-> $output)? { $kernel($($arg),*) })*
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

    fn gemv(
        backend: Backend, scales: [Self; 2], a: &View<Self>, transposed: bool, x: &View<Self>,
        y: &mut ViewMut<Self>
    ) = dense::gemv;
    fn binary(
        backend: Backend, op: Op, lhs: Option<&View<Self>>, rhs: &View<Self>,
        out: &mut ViewMut<Self>
    ) = dense::binary;
    fn sum_except(backend: Backend, x: &View<Self>, kept: usize, out: &mut ViewMut<Self>)
        = dense::sum_except;
    fn linspace(backend: Backend, start: Self, stop: Self, out: &mut ViewMut<Self>)
        = dense::linspace;

    fn write_ranks(lane: rank::Sorted<Self>, options: RankOptions) = rank::write_ranks;

    fn uniform(backend: Backend, rng: &mut Rng, low: Self, high: Self, out: &mut ViewMut<Self>)
        = random::uniform;
    fn normal(backend: Backend, rng: &mut Rng, mean: Self, std_dev: Self, out: &mut ViewMut<Self>)
        = random::normal;
}

pub(crate) trait Sorts: Numeric {
    /// # Safety
    /// As for [`rank::sort_lane`].
    unsafe fn sort_lane(
        backend: Backend,
        lane: Line<Self>,
        order: Order,
        entries: &mut [u64],
        spare: &mut [u64],
    ) -> usize;
}

macro_rules! impl_sorts {
    ($($element:ty),*) => {$(
        impl Sorts for $element {
            #[inline(never)]
            unsafe fn sort_lane(
                backend: Backend, lane: Line<Self>, order: Order, entries: &mut [u64], spare: &mut [u64],
            ) -> usize {
                // SAFETY: the caller's contract.
                unsafe { rank::sort_lane(backend, lane, order, entries, spare) }
            }
        }
    )*};
}
impl_sorts!(f32, f64, i8, i16, i32, i64, u8, u16, u32, u64);
