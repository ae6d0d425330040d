//! The groups of a softmax, and which way the lanes go through them.

use super::{Machine, Planned, ShapeMismatch, require};
use crate::Backend;
use crate::micro::parts::{Indices, Members, Walk};
use crate::spec::Over;
use crate::view::{Axes, Layout};

/// Plans `others` for layouts of one shape, over all axes but that of the groups.
#[inline(never)]
pub fn plan_groups<'a, const N: usize>(
    over: Over<'a>,
    layouts: [&Layout; N],
    others: &mut Walk<N>,
) -> Planned<Members<'a, N>> {
    let axis = if let Over::Axis(axis) = over { axis } else { 0 };
    if layouts[0].is_empty() {
        return Ok(None);
    }
    let (&len, mut steps, mut axes) =
        (layouts[0].shape().get(axis).ok_or(ShapeMismatch)?, [0; N], [Axes::NONE; N]);
    for ((layout, step), axes) in layouts.iter().zip(&mut steps).zip(&mut axes) {
        let (own_len, stride) = layout.axis(axis).or(Err(ShapeMismatch))?;
        require(
            own_len == len
                && !layout.is_empty()
                && layout.shape().len() == layouts[0].shape().len(),
        )?;
        (*step, *axes) = (stride, layout.axes());
    }
    let (indptr, indices) = match over {
        Over::Axis(_) => (&[][..], Indices::POSITIONS),
        Over::InEdges(graph) => {
            require(graph.num_edges() == len)?;
            (graph.indptr(), Indices::of(graph.edge_ids()))
        }
    };
    others.plan_across(axis, &axes);
    others.follow_memory();
    let adjoin = indices == Indices::POSITIONS && steps.iter().all(|&step| step == 1);
    Ok(Some(Members { indptr, len, indices, steps, adjoin }))
}

/// The backend for these groups, and whether its lanes go along the members of one group rather than
/// across several.
#[inline(always)]
pub fn choose_lanes<const N: usize>(
    machine: Machine,
    members: &Members<N>,
    others: &Walk<N>,
) -> (Backend, bool) {
    if members.adjoin && machine.lanes() > 1 {
        let typical_len = members.len / members.indptr.len().max(1);
        (machine.for_width(typical_len).backend, true)
    } else {
        let run = others.run();
        (machine.if_lanes(run.suits_lanes(N)).for_width(run.len).backend, false)
    }
}
