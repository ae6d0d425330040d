//! Message passing: per-row reductions (gspmm) and per-edge results (gsddmm).
//!
//! Both plan the feature axes once, as a [`Walk`], and cut them into tiles of whole registers:
//! plain [runs](tile::Run) where the features are long and contiguous, and [`Piece`]s where
//! broadcasting leaves only short runs. A tile's loop then covers a block of the graph with no
//! call and no shape arithmetic per edge.
//!
//! [`Piece`]: pieces::Piece

mod backward;
mod dot;
mod edge_blocks;
mod edge_pieces;
mod map;
mod pieces;
mod reduce;
mod reducers;
mod scalars;
mod tile;

pub use backward::{Backward, Derivative, Share, add_gradient};
pub use dot::dot_edges;
pub use map::map_edges;
pub use reduce::reduce_rows;

use super::arch::{HAS_SIMD, Isa};
use super::lanes::Lanes;
use super::vector::Vector;
use super::{Op, checked_by_ops};
use crate::view::{Axes, Layout, Walk};
use crate::{Backend, Graph, View};

/// Features beyond this many bytes are unlikely to stay in the caches of one core.
const PREFETCH_FROM_BYTES: usize = 2 << 20;
/// How many edges ahead their rows are prefetched.
const PREFETCH_DISTANCE: usize = 16;

/// What an operand has one row for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Src,
    Edge,
    Dst,
}

impl Target {
    pub fn count(self, graph: &Graph) -> usize {
        match self {
            Self::Src => graph.num_src(),
            Self::Edge => graph.num_edges(),
            Self::Dst => graph.num_dst(),
        }
    }
}

/// A copy passes its one operand twice.
#[derive(Clone, Copy)]
pub struct Operand<'a, T> {
    pub on: Target,
    pub view: &'a View<'a, T>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reducer {
    Sum,
    Mean,
    Min,
    Max,
}

impl Reducer {
    fn sums(self) -> bool {
        matches!(self, Self::Sum | Self::Mean)
    }
}

/// The operands of a feature walk.
const LHS: usize = 0;
const RHS: usize = 1;
const OUT: usize = 2;
const ARG: usize = 3;
type Features = Walk<4>;
type Offsets = [isize; 4];

/// Axis 0 of a view, as addresses. Inputs are held as `*mut` too, but never written.
#[derive(Clone, Copy)]
struct Rows<T> {
    first: *mut T,
    stride: isize,
}

impl<T: Copy> Rows<T> {
    const NONE: Self = Self { first: core::ptr::null_mut(), stride: 0 };

    /// The rows and the feature axes of a view that has a row for each `on` of the graph. A view
    /// may be empty only if no edge can lead to it.
    fn bind<'a>(
        origin: *const T,
        layout: &'a Layout,
        on: Target,
        graph: &Graph,
    ) -> Option<(Self, Axes<'a>)> {
        let (count, stride, features) = layout.axes().split_first()?;
        let reachable = count == on.count(graph) && (!layout.is_empty() || graph.num_edges() == 0);
        checked_by_ops(reachable).then_some((Self { first: origin.cast_mut(), stride }, features))
    }

    #[inline(always)]
    fn at(self, row: usize) -> *mut T {
        self.first.wrapping_offset(self.stride.wrapping_mul(row as isize))
    }

    #[inline(always)]
    fn shifted(self, offset: isize) -> Self {
        Self { first: self.first.wrapping_offset(offset), ..self }
    }
}

impl<'a, T> Operand<'a, T> {
    #[inline(always)]
    pub fn pair(targets: [Target; 2], views: [&'a View<'a, T>; 2]) -> [Self; 2] {
        [Self { on: targets[0], view: views[0] }, Self { on: targets[1], view: views[1] }]
    }

    /// All that the checks need, which does not depend on the element type.
    #[inline(always)]
    pub fn placed(self) -> (Target, &'a Layout) {
        (self.on, self.view.layout())
    }
}

impl<'a, T: Copy> Operand<'a, T> {
    #[inline(always)]
    fn outgrows_caches(self) -> bool {
        HAS_SIMD && self.view.len() > PREFETCH_FROM_BYTES / size_of::<T>()
    }

    fn bind(self, graph: &Graph) -> Option<(Rows<T>, Axes<'a>)> {
        Rows::bind(self.view.origin(), self.view.layout(), self.on, graph)
    }
}

/// Turns a scalar∘vector run into vector∘scalar. Returns whether the operands changed places.
fn put_vector_first(features: &mut Features, op: &mut Op) -> bool {
    let strides = features.run().strides;
    match op.mirrored() {
        Some(mirrored) if strides[LHS] == 0 && strides[RHS] == 1 => {
            *op = mirrored;
            features.swap_operands(LHS, RHS);
            true
        }
        _ => false,
    }
}

/// Whether every output steps to its next element along the inner run.
fn writes_contiguously(features: &Features) -> bool {
    let strides = features.run().strides;
    strides[OUT] == 1 && matches!(strides[ARG], 0 | 1)
}

/// The backend that suits these features: the scalar one where no register could hold neighbours.
fn backend_for<T>(backend: Backend, features: &Features, lanes_can_cross_edges: bool) -> Backend {
    let run = features.run();
    if run.len == 1 && lanes_can_cross_edges {
        return backend.for_width::<T>(1);
    }
    if !writes_contiguously(features) || run.strides[LHS].abs() > 1 || run.strides[RHS].abs() > 1 {
        Backend::SCALAR
    } else if features.is_single_run() {
        backend.for_width::<T>(run.len)
    } else {
        backend
    }
}

/// How the features are cut into tiles.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cut {
    /// Runs of vector∘vector.
    Paired,
    /// Runs of vector∘scalar.
    Scaled,
    Pieces,
    /// One element per row.
    Scalars,
}

impl Cut {
    /// Short runs of whole registers beat pieces where results are `reduced` in those registers.
    fn choose<T: Lanes, S: Isa>(features: &Features, reduced: bool) -> Self {
        let (run, lanes) = (features.run(), Vector::<T, S>::LANES);
        let fills_tiles = features.is_single_run()
            || run.len >= 4 * lanes
            || (const { !S::IS_SCALAR } && reduced && run.len.is_multiple_of(lanes));
        match (run.strides[LHS], run.strides[RHS]) {
            _ if run.len == 1 && const { S::IS_SCALAR } => Self::Scaled,
            _ if run.len == 1 => Self::Scalars,
            _ if !fills_tiles || !writes_contiguously(features) => Self::Pieces,
            (1, 1) => Self::Paired,
            (1, 0) => Self::Scaled,
            _ => Self::Pieces,
        }
    }
}
