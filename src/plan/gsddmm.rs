//! The loops of a gsddmm.

use super::edges::{choose_cut, feature_axes, plan_features};
use super::{Machine, Planned, require, turned};
use crate::micro::gsddmm::Terms;
use crate::micro::parts::{Cut, Features, LHS, OUT, RHS};
use crate::spec::{Op, Placed, Target};
use crate::target::{HAS_CACHES, HAS_ROOM};
use crate::view::{Axes, Layout};
use crate::{Backend, Graph};

/// From this many sums for each edge, a group is better made of them than of edges.
const MANY_SUMS: usize = 16;

/// One of the element-wise operations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeMapPlan {
    /// Of the operands as they now stand.
    pub op: Op,
    /// Whether the operands have changed places.
    pub is_swapped: bool,
    pub backend: Backend,
    pub cut: Cut,
}

impl EdgeMapPlan {
    #[inline(always)]
    pub fn new(
        machine: Machine,
        graph: &Graph,
        mut op: Op,
        [lhs, rhs]: [Placed; 2],
        out: &Layout,
        features: &mut Features,
    ) -> Planned<Self> {
        require(graph.check_whole().is_ok())?;
        if out.is_empty() {
            return Ok(None);
        }
        let is_swapped = plan_features(graph, &mut op, &[lhs, rhs, (Target::Edge, out)], features)?;
        let rows_adjoin = [lhs.1, rhs.1, out].iter().all(|layout| layout.stride(0) == 1);
        let (backend, cut) = choose_cut(machine, features, rows_adjoin, false);
        Ok(Some(Self { op, is_swapped, backend, cut }))
    }
}

/// A dot product over the last axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DotPlan {
    pub terms: Terms,
    /// Whether the operands have changed places.
    pub is_swapped: bool,
    pub backend: Backend,
    /// Whether an edge has several sums of neighbours, which could go side by side in the lanes.
    pub suits_swizzles: bool,
    /// How many sums an edge has, if they are so many that a block is best made of them, while that
    /// edge's rows are in cache.
    pub sums_of_edge: Option<usize>,
}

impl DotPlan {
    /// Plans `features` over the axes before the summed one.
    #[inline(always)]
    pub fn new(
        machine: Machine,
        graph: &Graph,
        [lhs, rhs]: [Placed; 2],
        out: &Layout,
        features: &mut Features,
    ) -> Planned<Self> {
        require(graph.check_whole().is_ok())?;
        if out.is_empty() {
            return Ok(None);
        }
        let split = |placed| {
            let axes = feature_axes(graph, placed)?;
            Ok(axes.split_last().unwrap_or((1, 0, Axes::NONE)))
        };
        // With the output not empty, an operand is empty only in its last axis: a sum has no terms.
        let [(lhs_len, lhs_step, lhs_axes), (rhs_len, rhs_step, rhs_axes)] =
            if lhs.1.is_empty() || rhs.1.is_empty() {
                [(0, 0, Axes::NONE); 2]
            } else {
                [split(lhs)?, split(rhs)?]
            };
        let (.., out_axes) = split((Target::Edge, out))?;
        features.plan(out_axes.lens, &[lhs_axes, rhs_axes, out_axes, Axes::NONE]);

        // The left operand is the one to prefetch, so it should be the one that jumps about.
        let (len, steps) = (lhs_len.min(rhs_len), [lhs_step, rhs_step]);
        let is_swapped = steps == [0, 1] || (HAS_CACHES && steps == [1, 1] && rhs.0 == Target::Src);
        if is_swapped {
            features.swap_operands(LHS, RHS);
        }
        let (steps, (on, first)) = (turned(steps, is_swapped), if is_swapped { rhs } else { lhs });
        let prefetches = on == Target::Src && machine.outgrows_caches(first.len());
        let (adjoin, run) = (HAS_ROOM && steps == [1, 1], features.run());
        let count = if adjoin { features.packed_len(OUT, 1) } else { None };
        let is_packed = |side| features.packed_len(side, len).is_some_and(|len| len >> 31 == 0);
        let suits_blocks = |&count: &usize| count >= MANY_SUMS && is_packed(LHS) && is_packed(RHS);
        Ok(Some(Self {
            terms: Terms { len, steps, adds: false, prefetches },
            is_swapped,
            backend: machine.if_lanes(matches!(steps, [1, 0 | 1])).for_width(len).backend,
            suits_swizzles: adjoin && run.len > 1 && run.strides[OUT] == 1,
            sums_of_edge: count.filter(suits_blocks),
        }))
    }
}
