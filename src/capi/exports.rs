//! Every exported symbol. No table joins them at run time, so the linker drops the unused ones.

use core::ffi::c_char;

use super::enums::RawRankOptions;
use super::handle::RawGraph;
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
        random::uniform(rng: *mut Rng, low: T, high: T, out: Out<T>);
        random::normal(rng: *mut Rng, mean: T, std_dev: T, out: Out<T>);
    });
    export!(record, I in [i8 i16 i32 i64 u8 u16 u32 u64] {
        random::integers(rng: *mut Rng, low: I, high: I, out: Out<I>);
    });
    export!(record, N in [f32 f64 i8 i16 i32 i64 u8 u16 u32 u64] {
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
