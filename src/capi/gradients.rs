//! The gradients of message passing.

use super::boundary::{
    Detail, In, Out, RawGraph, Refusal, kl_grad_mode, kl_op, kl_reduce, kl_target, optional,
};
use crate::ops::gradients::run_backward;
use crate::spec::{Backward, Operand, Wanted};
use crate::{Backend, Float, ViewMut};

/// The mode of a gradient that is left out is ignored.
#[inline(always)]
fn wanted<'a, 'b, E: Refusal, T>(
    mode: (&'static str, kl_grad_mode),
    (name, view): (&'static str, Option<&'a mut ViewMut<'b, T>>),
) -> Result<Option<Wanted<'a, 'b, T>>, Detail> {
    let name = if E::IS_DETAILED { name } else { "" };
    view.map(|view| Ok(Wanted { name, view, adds: mode.1.decode(mode.0)? })).transpose()
}

export! {
    /// The gradients of kl_gspmm on a whole graph, summed over broadcast axes.
    /// `src_feat`, `edge_feat`: As in the forward call. Only mul and div read their values.
    /// `arg`: The winning edges that it wrote, for min and max; otherwise NULL.
    /// `grad_out`: The shape of its out. `grad_src`, `grad_edge`: The shape of their operand, or
    /// NULL, and the mode is then ignored. That of the operand which a copy lacks must be NULL.
    fn gspmm_backward<T: Float>(
        graph: *const RawGraph, op: kl_op, reduce: kl_reduce, src_feat: In<T>, edge_feat: In<T>,
        arg: In<u32>, grad_out: In<T>, src_mode: kl_grad_mode, grad_src: Out<T>,
        edge_mode: kl_grad_mode, grad_edge: Out<T>
    ) {
        let (decoded, (on, [lhs, rhs], names)) = op.message([src_feat, edge_feat])?;
        let (arg, grad_src, grad_edge) = (optional(arg), optional(grad_src), optional(grad_edge));
        borrow!(graph, lhs[names[0]], rhs[names[1]], arg, grad_out, grad_src, grad_edge);
        let (operands, share) = (Operand::pair(on, [lhs, rhs]), reduce.share(arg.as_deref())?);
        let src = wanted::<E, T>(("src_mode", src_mode), ("grad_src", grad_src))?;
        let edge = wanted::<E, T>(("edge_mode", edge_mode), ("grad_edge", grad_edge))?;
        let grads = if op.decode("op")?.1 == [1, 1] { [edge, src] } else { [src, edge] };
        let call = Backward::of_gspmm(decoded, operands, share, grad_out);
        run_backward(Backend::detect(), graph, &call, grads)?;
    }

    /// The gradients of kl_gsddmm, by the rules of kl_gspmm_backward.
    /// `lhs`, `rhs`: As in the forward call. `grad_out`: The shape of its out.
    /// `grad_lhs`, `grad_rhs`: The shape of their operand, or NULL.
    fn gsddmm_backward<T: Float>(
        graph: *const RawGraph, op: kl_op, lhs_on: kl_target, lhs: In<T>, rhs_on: kl_target,
        rhs: In<T>, grad_out: In<T>, lhs_mode: kl_grad_mode, grad_lhs: Out<T>,
        rhs_mode: kl_grad_mode, grad_rhs: Out<T>
    ) {
        let (kind, (on, [lhs, rhs], names)) = op.on_edges([lhs_on, rhs_on], [lhs, rhs])?;
        let (grad_lhs, grad_rhs) = (optional(grad_lhs), optional(grad_rhs));
        borrow!(graph, lhs[names[0]], rhs[names[1]], grad_out, grad_lhs, grad_rhs);
        let left = wanted::<E, T>(("lhs_mode", lhs_mode), ("grad_lhs", grad_lhs))?;
        let right = wanted::<E, T>(("rhs_mode", rhs_mode), ("grad_rhs", grad_rhs))?;
        let grads = if op.decode("op")?.1 == [1, 1] { [right, left] } else { [left, right] };
        let call = Backward::of_gsddmm(kind, Operand::pair(on, [lhs, rhs]), grad_out);
        run_backward(Backend::detect(), graph, &call, grads)
            .map_err(|error| E::from(error).renamed("lhs", names[0]))?;
    }
}
