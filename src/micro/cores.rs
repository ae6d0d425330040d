//! The microkernels that a core may replace, and the one place that picks among cores.
//!
//! A core inherits every loop, compiled for its [`Isa`], and overrides those that it has better ones
//! for. pulp's `Simd` is sealed, so a core whose vectors it lacks, such as Helium, takes the scalar
//! `Isa` and brings its own loops. It is one folder, one `Token` and one arm of [`on_core`].

use super::elementwise::{Map, Panel, map_panel};
use super::gemv::MatVec;
use super::gspmm::{Choices, FloatAggregation, Nodes, TileLoop, tile_loops};
use super::layer_norm::NormLane;
use super::matmul::MatMul;
use super::parts::{Cut, Isa, Lanes, Line, PairLoops, Pairing, Scaled};
use crate::Rng;

pub trait Core: Copy {
    type Isa: Isa;

    fn isa(self) -> Self::Isa;

    /// # Safety
    /// - The panel is valid.
    /// - With SIMD, outputs step by 1 along the run, and inputs by 1 or 0.
    #[inline(always)]
    unsafe fn map<T: Lanes, M: Map<T, N>, const N: usize>(self, map: M, panel: &Panel<T, N>) {
        // SAFETY: the panel is valid, and its steps suit the lanes.
        unsafe { map_panel(self.isa(), map, panel) }
    }

    /// A loop for contiguous rows, which gives the bits of the generic scalar ones.
    #[inline(always)]
    fn pair_loop<T: Lanes>(self, _: Pairing) -> Option<PairLoops<T>> {
        None
    }

    /// Writes `exp(from − shift)` and returns their sum, added in order, or does nothing.
    ///
    /// # Safety
    /// - Both lines have `len` elements, at least one, and `to` is writable.
    #[inline(always)]
    unsafe fn exponentiate<T: Lanes>(
        self,
        _shift: T,
        _from: Line<T>,
        _to: Line<T>,
        _len: usize,
    ) -> Option<T> {
        None
    }

    /// # Safety
    /// - The product is valid.
    /// - Rows are contiguous, and `x` is contiguous or, with `HAS_ROOM`, repeats one element.
    #[inline(always)]
    unsafe fn dot_rows<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid, and its rows and `x` suit that loop.
        unsafe { job.by_rows(self.isa()) }
    }

    /// # Safety
    /// - The product is valid.
    /// - Columns are contiguous.
    #[inline(always)]
    unsafe fn sum_columns<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid, and its columns are contiguous.
        unsafe { job.by_columns(self.isa()) }
    }

    /// # Safety
    /// - The product is valid.
    #[inline(always)]
    unsafe fn dot_elements<T: Lanes>(self, job: &MatVec<Scaled<T>>) {
        // SAFETY: the product is valid.
        unsafe { job.by_elements() }
    }

    /// # Safety
    /// - The product is valid.
    /// - With SIMD, the rows of `old` and `c` are contiguous.
    /// - Without `GENERAL`, α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
    #[inline(always)]
    unsafe fn multiply<T: Lanes, const GENERAL: bool>(self, job: &MatMul<Scaled<T>>) {
        // SAFETY: the product is valid, and with SIMD its results have contiguous rows.
        unsafe { job.by_blocks(self.isa()) }
    }

    /// Writes the first columns of the nodes' results, without dividing a mean, or returns false.
    ///
    /// # Safety
    /// - The job is valid, `nodes` are rows of its output, and their positions are edges.
    /// - There is a node and a column, and each row has those columns.
    /// - The left operand and the output are contiguous, the right one has one element for each edge,
    ///   and there is no `arg`.
    #[inline(always)]
    unsafe fn fold<T: Lanes>(self, _: &FloatAggregation<T>, _: Nodes, _columns: usize) -> bool {
        false
    }

    /// The same for a weighted sum of one feature, which is a sparse matrix times a vector.
    ///
    /// # Safety
    /// - The job is valid, `nodes` are rows of its output, at least one, and their positions are edges.
    #[inline(always)]
    unsafe fn weigh_scalars<T: Lanes>(self, _: &FloatAggregation<T>, _: Nodes) -> bool {
        false
    }

    /// The same for work on two rows at once: with both operands, or with `arg`.
    ///
    /// # Safety
    /// - The job is valid, `nodes` are rows of its output, and their positions are edges.
    /// - Each row has those columns, at least eight.
    /// - Every view that the job uses is contiguous.
    #[inline(always)]
    unsafe fn fold_pairs<T: Lanes>(
        self,
        _: &FloatAggregation<T>,
        _: Nodes,
        _columns: usize,
    ) -> bool {
        false
    }

    /// Writes the first of `len` uniform values, and returns how many. The interval is its lower end, its
    /// width and its greatest value.
    ///
    /// # Safety
    /// - `to` is writable for `len` values.
    #[inline(always)]
    unsafe fn uniform(self, _: &mut Rng, _interval: [f32; 3], _to: *mut f32, _len: usize) -> usize {
        0
    }

    /// Writes the squared distance from `query` to each of `count` points of `width`, or returns false.
    ///
    /// # Safety
    /// - `query` and each of those rows start `width` neighbours. Neither length is 0.
    /// - `to` is writable for `count`, rounded up to a multiple of four.
    #[inline(always)]
    unsafe fn distances<T: Lanes>(
        self,
        _query: *const T,
        _points: Line<T>,
        _count_and_width: [usize; 2],
        _to: *mut T,
    ) -> bool {
        false
    }

    /// Writes the results of a lane, or returns false.
    ///
    /// # Safety
    /// - The lane is valid, has at most a chain of elements, and all its lines step by 1.
    #[inline(always)]
    unsafe fn normalise<T: Lanes>(self, _: &NormLane<T>) -> bool {
        false
    }

    /// Writes the gradient of a softmax from its results and theirs, in that order, or returns false.
    ///
    /// # Safety
    /// - Each address starts the positions of `indptr`, which has a group, and none longer than a chain.
    /// - The first is writable, and is the last or apart from it.
    #[inline(always)]
    unsafe fn softmax_gradient<T: Lanes>(self, _: [*mut T; 3], _indptr: &[u32]) -> bool {
        false
    }

    /// As [`tile_loops`].
    #[inline(always)]
    fn row_loops<T: Lanes>(
        self,
        job: &FloatAggregation<T>,
        cut: Cut,
    ) -> Option<Choices<TileLoop<T, Self::Isa>>> {
        tile_loops(job, cut)
    }
}

impl<S: Isa> Core for S {
    type Isa = S;

    #[inline(always)]
    fn isa(self) -> S {
        self
    }
}

/// Evaluates `$body` with `$core` bound to the [`Core`] of `$backend`.
macro_rules! on_core {
    ($backend:expr, |$core:ident| $body:expr) => {
        match $backend.0 {
            $crate::backend::Token::Scalar => {
                let $core = $crate::micro::ScalarCore;
                $body
            }
            #[cfg(all(target_arch = "arm", feature = "helium"))]
            $crate::backend::Token::Helium { flushes: true } => {
                let $core = $crate::micro::FlushingCore;
                $body
            }
            #[cfg(all(target_arch = "arm", feature = "helium"))]
            $crate::backend::Token::Helium { flushes: false } => {
                let $core = $crate::micro::ScalarCore;
                $body
            }
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::backend::Token::Avx2($core) => $body,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
            $crate::backend::Token::Avx512($core) => $body,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::backend::Token::Neon($core) => $body,
        }
    };
}

/// The same with its [`Isa`], for the loops that no core replaces.
macro_rules! dispatch {
    ($backend:expr, |$simd:ident| $body:expr) => {
        $crate::micro::cores::on_core!($backend, |core| {
            let $simd = $crate::micro::cores::Core::isa(core);
            $body
        })
    };
}
pub(crate) use {dispatch, on_core};
