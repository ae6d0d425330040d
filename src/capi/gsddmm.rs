//! Message passing to edges.

use super::boundary::{In, Out, RawGraph, RawShape, kl_op, kl_target};
use crate::ops::gsddmm::run_gsddmm;
use crate::spec::Operand;
use crate::{Backend, Float, spec};

export! {
    /// out[e] = op(lhs, rhs), each read at the source, the id or the destination of e: DGL's gsddmm.
    /// `lhs`, `rhs`: (num_src, ...), (num_edges, ...) or (num_dst, ...), as lhs_on and rhs_on say.
    /// The further axes broadcast. `out`: (num_edges, ...). KL_OP_DOT sums over the last axis, which
    /// must be equally long in both operands and has length 1 here.
    fn gsddmm<T: Float>(
        graph: *const RawGraph, op: kl_op, lhs_on: kl_target, lhs: In<T>, rhs_on: kl_target,
        rhs: In<T>, out: Out<T>
    ) {
        let (kind, (on, [lhs, rhs], names)) = op.on_edges([lhs_on, rhs_on], [lhs, rhs])?;
        borrow!(graph, lhs[names[0]], rhs[names[1]], out);
        run_gsddmm(Backend::detect(), graph, kind, Operand::pair(on, [lhs, rhs]), out)
            .map_err(|error| E::from(error).renamed("lhs", names[0]))?;
    }

    /// The shape of out in kl_gsddmm. `lhs`, `rhs`: (rows, ...), as lhs_on and rhs_on say.
    fn gsddmm_shape<T: Float>(
        graph: *const RawGraph, op: kl_op, lhs_on: kl_target, lhs: In<T>, rhs_on: kl_target,
        rhs: In<T>, shape: *mut RawShape
    ) {
        let (kind, (on, [lhs, rhs], names)) = op.on_edges([lhs_on, rhs_on], [lhs, rhs])?;
        borrow!(graph, lhs[names[0]], rhs[names[1]], shape);
        let operands = Operand::pair(on, [lhs, rhs]).map(Operand::placed);
        let lens = spec::gsddmm::output_shape(graph, kind, operands);
        shape.write(RawShape::new(&lens.map_err(|error| E::from(error).renamed("lhs", names[0]))?)?);
    }
}
