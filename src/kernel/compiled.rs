//! The kernels' entry points, compiled here once for each element type.
//!
//! Left generic, hundreds of loop bodies would be compiled again by every dependent crate, at its
//! own optimisation level. Each entry is a function of its own, so the linker drops unused ones.

use super::dense::{self, Line};
use super::lanes::Lanes;
use super::rank::{self, Counts, Order};
use super::{Backward, Op, Operand, Over, Reducer, graph, groups, random};
use crate::element::Numeric;
use crate::element::variate::Variate;
use crate::{Activation, Adam, Backend, Graph, RankOptions, Rng, View, ViewMut};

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
    fn add_gradient(backend: Backend, graph: &Graph, job: &Backward<Self>, grad: &mut ViewMut<Self>)
        = graph::add_gradient;

    fn matmul(
        backend: Backend, scales: [Self; 2], a: &View<Self>, b: &View<Self>, b_transposed: bool,
        c: &mut ViewMut<Self>
    ) = dense::matmul;
    fn gemv(
        backend: Backend, scales: [Self; 2], a: &View<Self>, transposed: bool, x: &View<Self>,
        y: &mut ViewMut<Self>
    ) = dense::gemv;
    fn binary(
        backend: Backend, op: Op, lhs: Option<&View<Self>>, rhs: &View<Self>,
        out: &mut ViewMut<Self>
    ) = dense::binary;
    fn copy(backend: Backend, from: &View<Self>, out: &mut ViewMut<Self>) = dense::copy_same;
    fn axpy(backend: Backend, alpha: Self, x: &View<Self>, y: &mut ViewMut<Self>) = dense::axpy;
    fn inverse_sqrt(backend: Backend, x: &mut ViewMut<Self>) = dense::inverse_sqrt;
    fn activate(
        backend: Backend, activation: Activation<Self>, x: Option<&View<Self>>,
        out: &mut ViewMut<Self>
    ) = dense::activate;
    fn activate_backward(
        backend: Backend, activation: Activation<Self>, y: &View<Self>,
        grad_y: Option<&View<Self>>, grad_x: &mut ViewMut<Self>
    ) = dense::activate_backward;
    fn adam_step(
        backend: Backend, options: &Adam<Self>, step: u32, grad: &View<Self>,
        state: [&mut ViewMut<Self>; 3]
    ) = dense::adam_step;
    fn sum_along(backend: Backend, x: &View<Self>, axis: usize, out: &mut ViewMut<Self>)
        = dense::sum_along;
    fn sum_except(backend: Backend, x: &View<Self>, kept: usize, out: &mut ViewMut<Self>)
        = dense::sum_except;
    fn linspace(backend: Backend, start: Self, stop: Self, out: &mut ViewMut<Self>)
        = dense::linspace;

    fn softmax(backend: Backend, over: Over, x: Option<&View<Self>>, out: &mut ViewMut<Self>)
        = groups::softmax;
    fn softmax_backward(
        backend: Backend, over: Over, y: &View<Self>, grad_y: Option<&View<Self>>,
        grad_x: &mut ViewMut<Self>
    ) = groups::softmax_backward;
    fn cross_entropy(
        backend: Backend, logits: Option<&View<Self>>, labels: &[u32],
        grad: Option<&mut ViewMut<Self>>
    ) -> Self = groups::cross_entropy;
    fn extremes(backend: Backend, x: &View<Self>, axis: usize, is_min: bool, out: &mut ViewMut<Self>)
        = groups::extremes;
    fn argmax(backend: Backend, x: &View<Self>, axis: usize, out: &mut ViewMut<u32>)
        = groups::argmax;

    fn write_ranks(backend: Backend, lane: rank::Sorted<Self>, options: RankOptions)
        = rank::write_ranks;
    fn write_counted(backend: Backend, lane: rank::Counted<Self>, options: RankOptions)
        = rank::write_counted;

    fn uniform(backend: Backend, rng: &mut Rng, low: Self, high: Self, out: &mut ViewMut<Self>)
        = random::uniform;
    fn normal(backend: Backend, rng: &mut Rng, mean: Self, std_dev: Self, out: &mut ViewMut<Self>)
        = random::normal;
    fn dropout(backend: Backend, rng: &mut Rng, probability: f32, x: &mut ViewMut<Self>)
        = random::dropout;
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

    /// # Safety
    /// As for [`Counts::take`].
    unsafe fn count_lane(backend: Backend, lane: Line<Self>, order: Order, counts: &mut Counts);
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

            #[inline(never)]
            unsafe fn count_lane(backend: Backend, lane: Line<Self>, order: Order, counts: &mut Counts) {
                // SAFETY: the caller's contract.
                unsafe { counts.take(backend, lane, order) }
            }
        }
    )*};
}
impl_sorts!(f32, f64, i8, i16, i32, i64, u8, u16, u32, u64);
