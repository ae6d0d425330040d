//! Message passing to nodes.

use super::boundary::{In, Out, RawGraph, RawShape, kl_op, kl_reduce, optional};
use crate::ops::gspmm::{run_gspmm, run_gspmm_bf16};
use crate::spec::Operand;
use crate::{Backend, Bf16, Float, spec};

export! {
    /// out[v] = reduce(op(src_feat[u], edge_feat[e])) over the edges e from u into v: DGL's gspmm.
    /// A node without in-edges gets 0. KL_OP_DOT is refused.
    /// `src_feat`: (num_src, ...). `edge_feat`: (num_edges, ...). The further axes broadcast.
    /// `out`: (num_dst, ...). `arg`: The shape of out, for the winning edge ids or KL_NO_EDGE. It is
    /// optional for min and max, and must be NULL otherwise.
    fn gspmm<T: Float>(
        graph: *const RawGraph, op: kl_op, reduce: kl_reduce, src_feat: In<T>, edge_feat: In<T>,
        out: Out<T>, arg: Out<u32>
    ) {
        let (op, (on, [lhs, rhs], names)) = op.message([src_feat, edge_feat])?;
        let reduce = reduce.with_arg(!arg.is_null())?;
        borrow!(graph, lhs[names[0]], rhs[names[1]], out, arg = optional(arg));
        run_gspmm(Backend::detect(), graph, op, Operand::pair(on, [lhs, rhs]), reduce, out, arg)?;
    }

    /// The sum of kl_gspmm with KL_OP_COPY_LHS, or with weights that of KL_OP_MUL, from features in bf16.
    /// `src_feat`: (num_src, width). `weights`: (num_edges), or NULL. `out`: (num_dst, width).
    fn gspmm_bf16(graph: *const RawGraph, src_feat: In<Bf16>, weights: In<f32>, out: Out<f32>) {
        borrow!(graph, src_feat, weights = optional(weights), out);
        run_gspmm_bf16(Backend::detect(), graph, src_feat, weights.as_deref(), out)?;
    }

    /// The shape of out in kl_gspmm. `src_feat`: (num_src, ...). `edge_feat`: (num_edges, ...).
    fn gspmm_shape<T: Float>(
        graph: *const RawGraph, op: kl_op, src_feat: In<T>, edge_feat: In<T>, shape: *mut RawShape
    ) {
        let (_, (on, [lhs, rhs], names)) = op.message([src_feat, edge_feat])?;
        borrow!(graph, lhs[names[0]], rhs[names[1]], shape);
        let operands = Operand::pair(on, [lhs, rhs]).map(Operand::placed);
        shape.write(RawShape::new(&spec::gspmm::output_shape(graph, operands)?)?);
    }
}
