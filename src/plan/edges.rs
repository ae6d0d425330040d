//! What the plans of message passing share.

use super::{Machine, ShapeMismatch, require};
use crate::micro::parts::{ARG, Axis, Cut, Features, LHS, OUT, RHS};
use crate::spec::{Op, Placed};
use crate::view::Axes;
use crate::{Backend, Graph};

/// The feature axes of a view that has a row for each `on` of the graph. It may be empty only if no
/// edge can lead to it.
pub fn feature_axes<'a>(
    graph: &Graph,
    (on, layout): Placed<'a>,
) -> Result<Axes<'a>, ShapeMismatch> {
    let (rows, _, features) = layout.axes().split_first().ok_or(ShapeMismatch)?;
    require(rows == on.count(graph) && (!layout.is_empty() || graph.num_edges() == 0))?;
    Ok(features)
}

/// Plans `features` for `op` of two operands, into an output and any winning edges. A scalar∘vector
/// run becomes vector∘scalar. Returns whether the operands changed places for that.
#[inline(never)]
pub fn plan_features(
    graph: &Graph,
    op: &mut Op,
    views: &[Placed],
    features: &mut Features,
) -> Result<bool, ShapeMismatch> {
    let mut all = [Axes::NONE; 4];
    for (axes, &view) in all.iter_mut().zip(views) {
        *axes = feature_axes(graph, view)?;
    }
    if *op == Op::Copy {
        all[RHS] = Axes::NONE;
    }
    features.plan(all[OUT].lens, &all);
    let strides = features.run().strides;
    let Some(mirrored) = op.mirrored().filter(|_| strides[LHS] == 0 && strides[RHS] == 1) else {
        return Ok(false);
    };
    *op = mirrored;
    features.swap_operands(LHS, RHS);
    Ok(true)
}

/// The backend that suits these features, and how it cuts them. It is the scalar one where no
/// register could hold neighbours. Short runs of whole registers beat swizzles where results are
/// `reduced` in those registers.
#[inline(never)]
pub fn choose_cut(
    machine: Machine,
    features: &Features,
    lanes_can_cross_edges: bool,
    reduced: bool,
) -> (Backend, Cut) {
    let Axis { len, strides } = *features.run();
    let writes_contiguously = strides[OUT] == 1 && matches!(strides[ARG], 0 | 1);
    let reads_neighbours = strides[LHS].abs() <= 1 && strides[RHS].abs() <= 1;
    let crosses_edges = len == 1 && lanes_can_cross_edges;
    let machine = machine.if_lanes(crosses_edges || (writes_contiguously && reads_neighbours));
    let machine = if features.is_single_run() { machine.for_width(len) } else { machine };
    let lanes = machine.lanes();
    let fills_tiles = features.is_single_run()
        || len >= 4 * lanes
        || (lanes > 1 && reduced && len.is_multiple_of(lanes));
    let cut = match (strides[LHS], strides[RHS]) {
        _ if len == 1 && lanes == 1 => Cut::Scaled,
        _ if len == 1 => Cut::Scalars,
        _ if !fills_tiles || !writes_contiguously => Cut::Swizzles,
        (1, 1) => Cut::Paired,
        (1, 0) => Cut::Scaled,
        _ => Cut::Swizzles,
    };
    (machine.backend, cut)
}
