//! Every exported symbol. No table joins them at run time, so the linker drops the unused ones.

use core::ffi::c_char;

use super::enums::RawRankOptions;
use super::handle::RawGraph;
use super::learning::RawAdam;
use super::view::{In, Out, RawShape};
use super::*;
use crate::{Backend, Rng};

#[unsafe(no_mangle)]
pub extern "C" fn kl_status_text(status: i32) -> *const c_char {
    status::text(status).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn kl_backend_name() -> *const c_char {
    Backend::detect().names().1.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn kl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn kl_rank_fast_scratch_len(lane_len: usize) -> usize {
    crate::rank_fast_scratch_len(lane_len)
}

/// Defines `kl_<function>_<types>` for each function and each choice of the types, and tells
/// `$record` its name and its arguments' names and types. The `@` rules pick one type for each
/// parameter in turn.
macro_rules! export {
    ($record:ident, $($param:ident in $types:tt),* { $($functions:tt)* }) => {
        export!(@choose $record [] [$($param $types)*] { $($functions)* })
    };
    (@choose $record:ident $chosen:tt [$param:ident [$($type:ident)*] $($rest:tt)*] $functions:tt) => {
        export!(@each $record $chosen [$([$param $type])*] [$($rest)*] $functions)
    };
    (@each $record:ident $chosen:tt [$($choice:tt)*] $rest:tt $functions:tt) => {
        $(export!(@add $record $chosen $choice $rest $functions);)*
    };
    (@add $record:ident [$($chosen:tt)*] [$($choice:tt)*] $rest:tt $functions:tt) => {
        export!(@choose $record [$($chosen)* $($choice)*] $rest $functions)
    };
    (@choose $record:ident $chosen:tt [] { $($module:ident::$name:ident $args:tt;)* }) => {
        $(symbol!($record $chosen $module::$name $args);)*
    };
}

macro_rules! symbol {
    ($record:ident [$($param:ident $type:ident)*] $module:ident::$name:ident($($arg:ident: $kind:ty),*)) => {{
        $(type $param = $type;)*
        #[unsafe(export_name = concat!("kl_", stringify!($name), $("_", stringify!($type)),*))]
        unsafe extern "C" fn symbol($($arg: $kind),*) -> i32 {
            // SAFETY: the header passes the module's contract on to the C caller.
            let outcome = unsafe { $module::$name::<$($param),*>($($arg),*) };
            outcome.map_or_else(|status| status as i32, |()| 0)
        }
        let name = concat!("kl_", stringify!($name), $("_", stringify!($type)),*);
        $record(name, &[$((stringify!($arg), core::any::type_name::<$kind>())),*]);
    }};
}

/// The symbols exist whether or not this runs. The check of the header runs it to list them.
#[cfg_attr(not(test), expect(dead_code))]
pub fn operators(mut record: impl FnMut(&str, &[(&str, &str)])) {
    export!(record, {
        graph::graph_from_coo(
            graph: *mut RawGraph, num_src: usize, num_dst: usize, num_edges: usize, src: *const u32,
            dst: *const u32, storage: *mut u32, storage_len: usize
        );
        graph::graph_from_csr(
            graph: *mut RawGraph, num_src: usize, num_dst: usize, num_edges: usize,
            indptr: *const u32, src: *const u32, edge_id: *const u32, scratch: *mut u32,
            scratch_len: usize
        );
        graph::graph_rows(part: *mut RawGraph, graph: *const RawGraph, begin: usize, end: usize);
        graph::graph_reversed(
            reversed: *mut RawGraph, graph: *const RawGraph, storage: *mut u32, storage_len: usize
        );
        graph::graph_with_self_loops(
            looped: *mut RawGraph, graph: *const RawGraph, storage: *mut u32, storage_len: usize
        );
        graph::graph_size(
            graph: *const RawGraph, num_src: *mut usize, num_dst: *mut usize, num_edges: *mut usize
        );
        graph::graph_in_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize);
        graph::graph_out_degrees(graph: *const RawGraph, out: *mut u32, out_len: usize);
        random::rng_seed(rng: *mut Rng, seed: u64, stream: u64);
        random::rng_seed_pcg(rng: *mut Rng, state: u64, stream: u64);
        random::rng_advance(rng: *mut Rng, words: u64);
        random::rng_next(rng: *mut Rng, word: *mut u32);
        random::permutation(rng: *mut Rng, out: Out<u32>);
    });
    export!(record, T in [f32 f64] {
        dense::mv(a: In<T>, x: In<T>, y: Out<T>);
        dense::gemv(alpha: T, a: In<T>, x: In<T>, beta: T, y: Out<T>);
        dense::mv_backward(a: In<T>, x: In<T>, grad_y: In<T>, grad_a: Out<T>, grad_x: Out<T>);
        dense::mv_shape(a: In<T>, x: In<T>, shape: *mut RawShape);
        dense::linspace(start: T, stop: T, out: Out<T>);
        graph::gspmm(
            graph: *const RawGraph, op: i32, reduce: i32, src_feat: In<T>, edge_feat: In<T>,
            out: Out<T>, arg: Out<u32>
        );
        graph::gspmm_shape(
            graph: *const RawGraph, op: i32, src_feat: In<T>, edge_feat: In<T>, shape: *mut RawShape
        );
        graph::gsddmm(
            graph: *const RawGraph, op: i32, lhs_on: i32, lhs: In<T>, rhs_on: i32, rhs: In<T>,
            out: Out<T>
        );
        graph::gsddmm_shape(
            graph: *const RawGraph, op: i32, lhs_on: i32, lhs: In<T>, rhs_on: i32, rhs: In<T>,
            shape: *mut RawShape
        );
        meshgrid::meshgrid_backward(
            which: usize, indexing: i32, grad_grid: In<T>, grad_input: Out<T>
        );
        rows::segment_reduce(
            indptr: *const u32, num_segments: usize, reduce: i32, x: In<T>, out: Out<T>,
            arg: Out<u32>
        );
        rows::segment_reduce_backward(
            indptr: *const u32, num_segments: usize, reduce: i32, arg: In<u32>, grad_out: In<T>,
            grad_x: Out<T>
        );
        rows::segment_reduce_shape(
            indptr: *const u32, num_segments: usize, x: In<T>, shape: *mut RawShape
        );
        rows::gather(x: In<T>, index: *const u32, count: usize, out: Out<T>);
        rows::gather_shape(x: In<T>, count: usize, shape: *mut RawShape);
        rows::scatter_add(x: In<T>, index: *const u32, count: usize, out: Out<T>);
        arrays::matmul(alpha: T, a: In<T>, b: In<T>, beta: T, c: Out<T>);
        arrays::matmul_shape(a: In<T>, b: In<T>, shape: *mut RawShape);
        arrays::linear(x: In<T>, weight: In<T>, bias: In<T>, y: Out<T>);
        arrays::linear_shape(x: In<T>, weight: In<T>, shape: *mut RawShape);
        arrays::binary(op: i32, lhs: In<T>, rhs: In<T>, out: Out<T>);
        arrays::binary_in_place(op: i32, lhs: Out<T>, rhs: In<T>);
        arrays::broadcast_shape(lhs: In<T>, rhs: In<T>, shape: *mut RawShape);
        arrays::axpy(alpha: T, x: In<T>, y: Out<T>);
        arrays::reduce_axis(x: In<T>, axis: usize, reduce: i32, out: Out<T>);
        arrays::reduce_axis_shape(x: In<T>, axis: usize, shape: *mut RawShape);
        arrays::argmax(x: In<T>, axis: usize, out: Out<u32>);
        learning::activate(activation: i32, parameter: T, x: In<T>, out: Out<T>);
        learning::activate_in_place(activation: i32, parameter: T, x: Out<T>);
        learning::activate_backward(
            activation: i32, parameter: T, y: In<T>, grad_y: In<T>, grad_x: Out<T>
        );
        learning::activate_backward_in_place(activation: i32, parameter: T, y: In<T>, grad: Out<T>);
        learning::softmax(x: In<T>, axis: usize, out: Out<T>);
        learning::softmax_in_place(x: Out<T>, axis: usize);
        learning::softmax_backward(y: In<T>, grad_y: In<T>, axis: usize, grad_x: Out<T>);
        learning::softmax_backward_in_place(y: In<T>, grad: Out<T>, axis: usize);
        learning::edge_softmax(graph: *const RawGraph, x: In<T>, out: Out<T>);
        learning::edge_softmax_in_place(graph: *const RawGraph, x: Out<T>);
        learning::edge_softmax_backward(
            graph: *const RawGraph, y: In<T>, grad_y: In<T>, grad_x: Out<T>
        );
        learning::edge_softmax_backward_in_place(graph: *const RawGraph, y: In<T>, grad: Out<T>);
        learning::cross_entropy(
            logits: In<T>, labels: *const u32, num_labels: usize, loss: *mut T, grad: Out<T>
        );
        learning::cross_entropy_in_place(
            logits: Out<T>, labels: *const u32, num_labels: usize, loss: *mut T
        );
        learning::dropout(rng: *mut Rng, probability: f32, x: In<T>, out: Out<T>);
        learning::dropout_in_place(rng: *mut Rng, probability: f32, x: Out<T>);
        learning::adam_step(
            options: *const RawAdam<T>, step: u32, grad: In<T>, weights: Out<T>, mean: Out<T>,
            square: Out<T>
        );
        gradients::gspmm_backward(
            graph: *const RawGraph, op: i32, reduce: i32, src_feat: In<T>, edge_feat: In<T>,
            arg: In<u32>, grad_out: In<T>, src_mode: i32, grad_src: Out<T>, edge_mode: i32,
            grad_edge: Out<T>
        );
        gradients::gsddmm_backward(
            graph: *const RawGraph, op: i32, lhs_on: i32, lhs: In<T>, rhs_on: i32, rhs: In<T>,
            grad_out: In<T>, lhs_mode: i32, grad_lhs: Out<T>, rhs_mode: i32, grad_rhs: Out<T>
        );
        graph::gcn_norm(
            graph: *const RawGraph, weights: Out<T>, scratch: *mut u32, scratch_len: usize
        );
        random::uniform(rng: *mut Rng, low: T, high: T, out: Out<T>);
        random::normal(rng: *mut Rng, mean: T, std_dev: T, out: Out<T>);
    });
    export!(record, I in [i8 i16 i32 i64 u8 u16 u32 u64] {
        random::integers(rng: *mut Rng, low: I, high: I, out: Out<I>);
    });
    export!(record, I in [i8 i16 i32 i64 u8 u16 u32 u64], T in [f32 f64] {
        arrays::convert(x: In<I>, out: Out<T>);
    });
    export!(record, N in [f32 f64 i8 i16 i32 i64 u8 u16 u32 u64] {
        arrays::copy(x: In<N>, out: Out<N>);
        arrays::fill(value: N, out: Out<N>);
        dense::arange(start: N, step: N, out: Out<N>);
        dense::arange_len(start: N, stop: N, step: N, len: *mut usize);
        meshgrid::meshgrid(count: usize, indexing: i32, inputs: In<N>, outputs: Out<N>);
        meshgrid::meshgrid_stacked(
            count: usize, indexing: i32, stack: i32, inputs: In<N>, out: Out<N>
        );
        meshgrid::meshgrid_shape(count: usize, indexing: i32, inputs: In<N>, shape: *mut RawShape);
        meshgrid::meshgrid_stacked_shape(
            count: usize, indexing: i32, stack: i32, inputs: In<N>, shape: *mut RawShape
        );
        random::bernoulli(rng: *mut Rng, probability: f32, out: Out<N>);
        random::shuffle(rng: *mut Rng, rows: Out<N>);
        rank::argsort(
            x: In<N>, axis: usize, descending: i32, out: Out<u32>, scratch: *mut u64,
            scratch_len: usize
        );
    });
    export!(record, N in [f32 f64 i8 i16 i32 i64 u8 u16 u32 u64], T in [f32 f64] {
        rank::rank(
            x: In<N>, axis: usize, options: *const RawRankOptions, out: Out<T>, scratch: *mut u64,
            scratch_len: usize
        );
        rank::spearman(x: In<N>, y: In<N>, out: *mut T, scratch: *mut u64, scratch_len: usize);
        rank::spearman_matrix(x: In<N>, out: Out<T>, scratch: *mut u64, scratch_len: usize);
    });
}
