//! The loops that add up the gradient of one operand of a gspmm or gsddmm.

use super::edges::feature_axes;
use super::{Machine, Planned, require};
use crate::micro::gradients::{Form, GRAD, GradientWalk, OTHER, UPSTREAM, WINNERS};
use crate::micro::parts::{Axis, CHAIN, CHAINS};
use crate::spec::{Derivative, Placed, Target};
use crate::target::{HAS_CACHES, HAS_ROOM};
use crate::view::{Axes, Layout};
use crate::{Backend, Graph};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradientPlan {
    pub form: Form,
    pub backend: Backend,
    /// How many of the upstream gradient, the other operand and this one are read.
    pub inputs: usize,
    /// `GRAD` or `OTHER`, if its rows are scattered over more than the caches hold.
    pub far: Option<usize>,
    /// The most additions to one element between carries.
    pub chain: usize,
    /// The most edges whose shares may be added to one row plainly.
    pub most_edges: usize,
    /// Whether to visit each node's winners, which are fewer than the registers of its edges.
    pub follows_winners: bool,
}

impl GradientPlan {
    /// Plans `features` over `shape`, for the gradient and then the three inputs in `views`.
    #[inline(never)]
    pub fn new(
        machine: Machine,
        graph: &Graph,
        (derivative, winners): (Derivative, Option<&Layout>),
        views: &[Placed; 4],
        shape: &[usize],
        features: &mut GradientWalk,
    ) -> Planned<Self> {
        require(graph.check_whole().is_ok())?;
        if graph.num_edges() == 0 || shape.contains(&0) {
            return Ok(None);
        }
        let inputs = match derivative {
            Derivative::One | Derivative::MinusOne => 1,
            Derivative::Other | Derivative::OfDividend => 2,
            Derivative::OfDivisor => 3,
        };
        let mut axes = [Axes::NONE; 5];
        for (axes, &view) in axes.iter_mut().zip(views).take(1 + inputs) {
            *axes = feature_axes(graph, view)?;
        }
        if let Some(ids) = winners {
            axes[WINNERS] = feature_axes(graph, (Target::Dst, ids))?;
        }
        features.plan(shape, &axes);

        let (Axis { len, strides: steps }, has_winners) = (*features.run(), winners.is_some());
        let suits_lanes =
            len > 1 && features.run().suits_lanes(0) && steps[WINNERS] == has_winners.into();
        let machine = machine.if_lanes(suits_lanes).for_width(len);
        let is_far = |&view: &usize| {
            let (on, layout) = views[view];
            let span = layout.stride(0).unsigned_abs().saturating_mul(graph.num_src());
            on == Target::Src && steps[view] == 1 && machine.outgrows_caches(span)
        };
        let far = if HAS_CACHES { [GRAD, OTHER].into_iter().find(is_far) } else { None };
        // An element gets an addition from each of its edges and repeated runs.
        let summed = if steps[GRAD] == 0 { len } else { 1 };
        let chain = if summed > CHAINS { CHAINS } else { CHAIN };
        let is_long = summed > CHAIN * machine.lanes();
        let most_edges = if is_long { 0 } else { chain / features.repeats().max(1) };
        let form = Form { derivative, has_winners, steps };
        // Among ids that are out of order, each winner needs a search.
        let are_few =
            len == 1 || (graph.edge_ids().is_none() && graph.has_mean_degree((len / 2).max(1)));
        let follows_winners = HAS_ROOM
            && has_winners
            && derivative == Derivative::One
            && matches!(
                (views[GRAD].0, views[UPSTREAM].0),
                (Target::Src | Target::Edge, Target::Dst)
            )
            && summed == 1
            && features.is_single_run()
            && are_few;
        Ok(Some(Self {
            form,
            backend: machine.backend,
            inputs,
            far,
            chain,
            most_edges,
            follows_winners,
        }))
    }
}
