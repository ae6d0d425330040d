//! The compact tier.

mod indices;

use super::boundary::{
    RawGraph, RawRows, RawRowsMut, Refusal, Written, flag, kl_activation, kl_function, kl_logic,
    kl_loops, kl_op, kl_reduce, optional, slice_mut,
};
use crate::ops::compact::{
    activate, aggregate, axpy, binary, copy, edge_softmax, extremum, finish_scatter, gather, knn,
    layer_norm, linear, log_softmax, logic, pool, reduce_features, scatter, softmax, sum_edges,
    unary,
};
use crate::{Activation, Backend};

/// # Safety
/// - The C contract.
#[inline(always)]
unsafe fn any_linear<E: Refusal>(
    loops: kl_loops,
    x: *const RawRows,
    [weights, bias]: [*const f32; 2],
    activation: Option<Activation<f32>>,
    out: *const RawRowsMut,
) -> Result<(), E> {
    // SAFETY: the C contract holds, and the output is borrowed last.
    unsafe {
        let out = Written::new::<E>("out", out)?;
        let (x, [_, outputs]) = (out.input::<E>("x", x)?, out.shape());
        let weights = out.array::<E, _>("weights", weights, [x.shape()[1], outputs])?;
        let bias = optional(bias).map(|bias| out.array::<E, _>("bias", bias, [1, outputs]));
        Ok(linear(loops.decode("loops")?, x, weights, bias.transpose()?, activation, out.rows())?)
    }
}

export! {
    /// out = x weights + bias, and then ReLU if relu is 1. It links no other activation.
    /// `x`: (rows, inputs). `weights`: (inputs, outputs), the transpose of PyTorch's.
    /// `bias`: (outputs), or NULL. `relu`: 0 or 1. `out`: (rows, outputs).
    fn compact_linear_f32(
        loops: kl_loops, x: *const RawRows, weights: *const f32, bias: *const f32, relu: i32,
        out: *const RawRowsMut
    ) {
        let activation = flag("relu", relu)?.then_some(Activation::Relu);
        // SAFETY: both have the C contract.
        unsafe { any_linear::<E>(loops, x, [weights, bias], activation, out)? }
    }

    /// out = activation(x weights + bias). `x`, `weights`, `bias`, `out`: As in kl_compact_linear_f32.
    /// `parameter`: As in kl_activate.
    fn compact_linear_activate_f32(
        loops: kl_loops, x: *const RawRows, weights: *const f32, bias: *const f32,
        activation: kl_activation, parameter: f32, out: *const RawRowsMut
    ) {
        // SAFETY: both have the C contract.
        unsafe { any_linear::<E>(loops, x, [weights, bias], Some(activation.with(parameter)?), out)? }
    }

    /// out[v] = reduce(x[u] weights[e]) over the edges e from u into v, or 0 without any. For a range
    /// of the nodes, pass what kl_graph_rows gives. `x`: (num_src, width).
    /// `weights`: (num_edges, heads), or NULL. Each head scales its share of the columns.
    /// `heads`: Divides width. Without weights it is ignored. `out`: (num_dst, width).
    fn compact_aggregate_f32(
        loops: kl_loops, graph: *const RawGraph, reduce: kl_reduce, x: *const RawRows, weights: *const f32,
        heads: usize, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let graph = &out.graph::<E>(graph)?;
            let x = out.input::<E>("x", x)?;
            let weights = optional(weights).map(|data| RawRows::dense(data, graph.num_edges(), heads));
            let weights = weights.map(|raw| out.input::<E>("weights", &raw)).transpose()?;
            aggregate(loops.decode("loops")?, graph, reduce.decode("reduce")?, x, weights, out.rows())?;
        }
    }

    /// out[v] = own x[v] + the sum of weights[k] x[src[k]] over the edges k with dst[k] == v. The
    /// lists may be in any order, and need no kl_graph. `src`, `dst`: (num_edges).
    /// `weights`, `heads`: As in kl_compact_aggregate_f32. `x`: (rows, width).
    /// `out`: The shape of x, or if own is 0, any rows of its width.
    fn compact_sum_edges_f32(
        loops: kl_loops, num_edges: usize, src: *const u32, dst: *const u32, weights: *const f32,
        heads: usize, own: f32, x: *const RawRows, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let (out, edges) = (Written::new::<E>("out", out)?, [1, num_edges]);
            let (x, src) = (out.input::<E>("x", x)?, out.array::<E, _>("src", src, edges)?);
            let dst = out.array::<E, _>("dst", dst, edges)?;
            let weights = optional(weights).map(|data| RawRows::dense(data, num_edges, heads));
            let weights = weights.map(|raw| out.input::<E>("weights", &raw));
            sum_edges(loops.decode("loops")?, src, dst, weights.transpose()?, own, x, out.rows())?;
        }
    }

    /// Reduces all rows to one, which is 0 without any. `x`: (rows, width). `out`: (1, width).
    fn compact_pool_f32(loops: kl_loops, reduce: kl_reduce, x: *const RawRows, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input::<E>("x", x)?;
            pool(loops.decode("loops")?, reduce.decode("reduce")?, x, out.rows())?;
        }
    }

    /// Reduces equal groups of neighbours within each row. `x`: (rows, width).
    /// `out`: (rows, groups), where groups divides width.
    fn compact_reduce_features_f32(
        loops: kl_loops, reduce: kl_reduce, x: *const RawRows, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input::<E>("x", x)?;
            reduce_features(loops.decode("loops")?, reduce.decode("reduce")?, x, out.rows())?;
        }
    }

    /// out[k] = x[index[k]]. `x`: (rows, width). `index`: (count). `out`: (count, width).
    fn compact_gather_f32(x: *const RawRows, index: *const u32, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input::<E>("x", x)?;
            let index = out.array::<E, _>("index", index, [1, out.shape()[0]])?;
            gather(Backend::detect(), x, index, out.rows())?;
        }
    }

    /// Reduces each row x[k] into out[index[k]], so that edges in any order can arrive a tile at a
    /// time. Call kl_compact_finish_scatter_f32 after the last. `x`: (count, width). `index`: (count).
    /// `counts`: (nodes), how many rows each has had. Zero it before the first tile. With NULL, the
    /// rows of out take part as they are, and a mean is a sum.
    /// `out`: (nodes, width). With counts, it may hold anything before the first tile.
    fn compact_scatter_f32(
        loops: kl_loops, reduce: kl_reduce, x: *const RawRows, index: *const u32, counts: *mut u32,
        out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let (messages, [nodes, _]) = (out.input::<E>("x", x)?, out.shape());
            let tallies = if counts.is_null() { 0 } else { nodes };
            let (count, raw_counts) = ([1, messages.shape()[0]], RawRows::dense(counts, 1, tallies));
            out.input::<E>("counts", &raw_counts)?;
            let tallied = Written::new::<E>("counts", &raw_counts)?;
            tallied.input::<E>("x", x)?;
            tallied.array::<E, _>("index", index, count)?;
            let index = out.array::<E, _>("index", index, count)?;
            let (loops, reduce) = (loops.decode("loops")?, reduce.decode("reduce")?);
            let counts = (!counts.is_null()).then(|| slice_mut(counts, nodes));
            scatter(loops, reduce, messages, index, counts, out.rows())?;
        }
    }

    /// Zeroes the rows that got nothing, and divides a mean. `counts`: (nodes). `out`: (nodes, width).
    fn compact_finish_scatter_f32(reduce: kl_reduce, counts: *const u32, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let counts = out.array::<E, _>("counts", counts, [1, out.shape()[0]])?;
            finish_scatter(reduce.decode("reduce")?, counts, out.rows())?;
        }
    }

    /// The softmax of each row. `x`, `out`: One shape. They may be the same.
    fn compact_softmax_f32(loops: kl_loops, x: *const RawRows, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input_or_same::<E>("x", x)?;
            softmax(loops.decode("loops")?, x, out.rows())?;
        }
    }

    /// The softmax of each column over the edges into each node.
    /// `x`, `out`: (num_edges, heads). They may be the same.
    fn compact_edge_softmax_f32(
        loops: kl_loops, graph: *const RawGraph, x: *const RawRows, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let graph = &out.graph::<E>(graph)?;
            let x = out.input_or_same::<E>("x", x)?;
            edge_softmax(loops.decode("loops")?, graph, x, out.rows())?;
        }
    }

    /// As kl_activate. `x`, `out`: One shape. They may be the same.
    fn compact_activate_f32(
        loops: kl_loops, activation: kl_activation, parameter: f32, x: *const RawRows, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input_or_same::<E>("x", x)?;
            activate(loops.decode("loops")?, activation.with(parameter)?, x, out.rows())?;
        }
    }

    /// out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV. `lhs`, `rhs`: The shape of out, or one
    /// row or column, which repeats. Either may be out itself. `out`: Any shape.
    fn compact_binary_f32(loops: kl_loops, op: kl_op, lhs: *const RawRows, rhs: *const RawRows, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let (lhs, rhs) = (out.input_or_same::<E>("lhs", lhs)?, out.input_or_same::<E>("rhs", rhs)?);
            binary(loops.decode("loops")?, op.arithmetic()?, lhs, rhs, out.rows())?;
        }
    }

    /// y += alpha x. If alpha is 0, x is not read. `x`, `y`: One shape.
    fn compact_axpy_f32(loops: kl_loops, alpha: f32, x: *const RawRows, y: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let y = Written::new::<E>("y", y)?;
            let x = y.input::<E>("x", x)?;
            axpy(loops.decode("loops")?, alpha, x, y.rows())?;
        }
    }

    /// Copies. `x`: The shape of out, or one row or column, which repeats. `out`: Any shape.
    fn compact_copy_f32(x: *const RawRows, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input::<E>("x", x)?;
            copy(Backend::detect(), x, out.rows())?;
        }
    }

    /// As kl_unary. `x`, `out`: One shape. They may be the same.
    fn compact_unary_f32(
        loops: kl_loops, function: kl_function, low: f32, high: f32, x: *const RawRows,
        out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input_or_same::<E>("x", x)?;
            unary(loops.decode("loops")?, function.with(low, high)?, x, out.rows())?;
        }
    }

    /// As kl_extremum. `lhs`, `rhs`, `out`: As in kl_compact_binary_f32.
    fn compact_extremum_f32(
        loops: kl_loops, which: kl_reduce, lhs: *const RawRows, rhs: *const RawRows,
        out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let (lhs, rhs) = (out.input_or_same::<E>("lhs", lhs)?, out.input_or_same::<E>("rhs", rhs)?);
            extremum(loops.decode("loops")?, which.extremum()?, lhs, rhs, out.rows())?;
        }
    }

    /// Compares or masks. `lhs`, `rhs`, `out`: As in kl_compact_binary_f32.
    fn compact_logic_f32(
        loops: kl_loops, op: kl_logic, lhs: *const RawRows, rhs: *const RawRows, out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let (lhs, rhs) = (out.input_or_same::<E>("lhs", lhs)?, out.input_or_same::<E>("rhs", rhs)?);
            logic(loops.decode("loops")?, op.decode("op")?, lhs, rhs, out.rows())?;
        }
    }

    /// The logarithm of the softmax of each row. `x`, `out`: One shape. They may be the same.
    fn compact_log_softmax_f32(loops: kl_loops, x: *const RawRows, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input_or_same::<E>("x", x)?;
            log_softmax(loops.decode("loops")?, x, out.rows())?;
        }
    }

    /// As kl_layer_norm. `x`, `out`: (rows, width). They may be the same.
    /// `weight`, `bias`: (width), or NULL.
    fn compact_layer_norm_f32(
        loops: kl_loops, x: *const RawRows, weight: *const f32, bias: *const f32, epsilon: f32,
        out: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let (x, row) = (out.input_or_same::<E>("x", x)?, [1, out.shape()[1]]);
            let weight = optional(weight).map(|all| out.array::<E, _>("weight", all, row)).transpose()?;
            let bias = optional(bias).map(|all| out.array::<E, _>("bias", all, row)).transpose()?;
            layer_norm(loops.decode("loops")?, x, weight, bias, epsilon, out.rows())?;
        }
    }

    /// As kl_knn. `points`: (n, d). `queries`: (m, d), or NULL for the points without themselves.
    /// `neighbours`, `distances`: (m, k).
    fn compact_knn_f32(
        loops: kl_loops, points: *const RawRows, queries: *const RawRows, neighbours: *mut u32,
        distances: *const RawRowsMut
    ) {
        // SAFETY: the C contract holds, and the outputs are borrowed last.
        unsafe {
            let out = Written::new::<E>("distances", distances)?;
            let ([rows, k], queries) = (out.shape(), optional(queries));
            let raw = RawRows::dense(neighbours, rows, k);
            out.input::<E>("neighbours", &raw)?;
            let listed = Written::new::<E>("neighbours", &raw)?;
            let input = |name, raw| listed.input::<E>(name, raw).and_then(|_| out.input::<E>(name, raw));
            let (points, queries) = (input("points", points)?, queries.map(|raw| input("queries", raw)));
            let (loops, queries) = (loops.decode("loops")?, queries.transpose()?);
            knn(loops, points, queries, slice_mut(neighbours, rows * k), out.rows())?;
        }
    }
}
