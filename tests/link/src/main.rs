//! Firmware that links only if no function of the Rust API can reach a panic.
//!
//! It takes each function's address, so the optimiser knows nothing about the arguments. It has a
//! panic handler of its own and no allocator, so it also shows that the crate brings neither.

#![no_std]
#![no_main]

use kernlet::*;

macro_rules! keep {
    ($($function:expr),* $(,)?) => {$(
        core::hint::black_box($function as *const ());
    )*};
}

fn views_and_graphs() {
    keep!(Backend::detect, Backend::name, Shape::element_count);
    keep!(View::<u8>::new, View::<u8>::with_strides, View::<u8>::get, View::<u8>::transpose);
    keep!(View::<u8>::swap_axes, View::<u8>::slice, View::<u8>::select, View::<u8>::flip);
    keep!(View::<u8>::broadcast_to, ViewMut::<u8>::new, ViewMut::<u8>::with_strides);
    keep!(Graph::from_coo, Graph::from_csr, Graph::from_csr_with_ids, Graph::reversed, Graph::rows);
    keep!(Graph::with_self_loops, Graph::in_degrees, Graph::out_degrees);
}

fn operators<T: Float>() {
    keep!(gspmm::<T>, gspmm_with_arg::<T>, Message::<T>::output_shape);
    keep!(gsddmm::<T>, EdgeOp::<T>::output_shape);
    keep!(mv::<T>, gemv::<T>, mv_backward::<T>, mv_shape::<T>, linspace::<T>);
    keep!(meshgrid::<T>, meshgrid_stacked::<T>, meshgrid_views::<T, 3>, meshgrid_backward::<T>);
    keep!(uniform::<T>, normal::<T>, bernoulli::<bool>, shuffle::<T>);
    numbers::<T>();
    network_operators::<T>();
}

fn network_operators<T: Float>() {
    keep!(gspmm_backward::<T>, gsddmm_backward::<T>, gcn_norm::<T>, gather::<T>, gather_shape::<T>);
    keep!(segment_reduce::<T>, segment_reduce_with_arg::<T>, segment_reduce_backward::<T>);
    keep!(segment_reduce_shape::<T>, scatter_add::<T>, matmul::<T>, matmul_shape::<T>, linear::<T>);
    keep!(linear_shape::<T>, copy::<T>, fill::<T>, convert::<i16, T>, axpy::<T>, binary::<T>);
    keep!(binary_in_place::<T>, broadcast_shape::<T>, reduce_axis::<T>, reduce_axis_shape::<T>);
    keep!(argmax::<T>, activate::<T>, activate_in_place::<T>, activate_backward::<T>);
    keep!(activate_backward_in_place::<T>, softmax::<T>, softmax_in_place::<T>);
    keep!(softmax_backward::<T>, softmax_backward_in_place::<T>, edge_softmax::<T>);
    keep!(edge_softmax_in_place::<T>, edge_softmax_backward::<T>, cross_entropy::<T>);
    keep!(edge_softmax_backward_in_place::<T>, cross_entropy_in_place::<T>, dropout::<T>);
    keep!(dropout_in_place::<T>, adam_step::<T>, Adam::<T>::new);
}

fn numbers<N: Number>() {
    keep!(rank::<N, f32>, rank::<N, f64>, argsort::<N>, arange::<N>, arange_len::<N>);
    keep!(spearman::<N, f32>, spearman_matrix::<N, f64>);
}

fn integer_operators<I: Integer>() {
    keep!(integers::<I>);
    numbers::<I>();
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    views_and_graphs();
    operators::<f32>();
    operators::<f64>();
    integer_operators::<i8>();
    integer_operators::<u16>();
    integer_operators::<i32>();
    integer_operators::<u64>();
    keep!(Rng::new, Rng::from_pcg, Rng::from_state, Rng::advance, permutation);
    #[cfg(feature = "plant-panic")]
    keep!((|words, at| words[at]) as fn(&[u32], usize) -> u32);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
