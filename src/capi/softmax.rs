//! Softmax.

use super::boundary::{In, Out, RawGraph};
use crate::ops::softmax::{run_log_softmax, run_softmax, run_softmax_backward};
use crate::spec::Over;
use crate::{Backend, Float};

export! {
    /// Along an axis. A lane that is all -infinity gives zeros. `x`, `out`: One shape.
    fn softmax<T: Float>(x: In<T>, axis: usize, out: Out<T>) {
        borrow!(x, out);
        run_softmax(Backend::detect(), Over::Axis(axis), Some(x), out)?;
    }

    /// kl_softmax, written over x. `x`: Any shape with that axis.
    fn softmax_in_place<T: Float>(x: Out<T>, axis: usize) {
        borrow!(x);
        run_softmax(Backend::detect(), Over::Axis(axis), None, x)?;
    }

    /// The gradient of kl_softmax from its result y. `y`, `grad_y`, `grad_x`: One shape.
    fn softmax_backward<T: Float>(y: In<T>, grad_y: In<T>, axis: usize, grad_x: Out<T>) {
        borrow!(y, grad_y, grad_x);
        run_softmax_backward(Backend::detect(), Over::Axis(axis), y, Some(grad_y), grad_x)?;
    }

    /// kl_softmax_backward, which turns grad from grad_y into grad_x. `y`, `grad`: One shape.
    fn softmax_backward_in_place<T: Float>(y: In<T>, grad: Out<T>, axis: usize) {
        borrow!(y, grad);
        run_softmax_backward(Backend::detect(), Over::Axis(axis), y, None, grad)?;
    }

    /// Softmax over the edges into each node of a whole graph. `x`, `out`: (num_edges, ...).
    fn edge_softmax<T: Float>(graph: *const RawGraph, x: In<T>, out: Out<T>) {
        borrow!(graph, x, out);
        run_softmax(Backend::detect(), Over::InEdges(graph), Some(x), out)?;
    }

    /// kl_edge_softmax, written over x. `x`: (num_edges, ...).
    fn edge_softmax_in_place<T: Float>(graph: *const RawGraph, x: Out<T>) {
        borrow!(graph, x);
        run_softmax(Backend::detect(), Over::InEdges(graph), None, x)?;
    }

    /// The gradient of kl_edge_softmax from its result y. `y`, `grad_y`, `grad_x`: (num_edges, ...).
    fn edge_softmax_backward<T: Float>(
        graph: *const RawGraph, y: In<T>, grad_y: In<T>, grad_x: Out<T>
    ) {
        borrow!(graph, y, grad_y, grad_x);
        run_softmax_backward(Backend::detect(), Over::InEdges(graph), y, Some(grad_y), grad_x)?;
    }

    /// kl_edge_softmax_backward, which turns grad into grad_x. `y`, `grad`: (num_edges, ...).
    fn edge_softmax_backward_in_place<T: Float>(graph: *const RawGraph, y: In<T>, grad: Out<T>) {
        borrow!(graph, y, grad);
        run_softmax_backward(Backend::detect(), Over::InEdges(graph), y, None, grad)?;
    }

    /// The logarithm of kl_softmax, which does not underflow. `x`, `out`: One shape.
    fn log_softmax<T: Float>(x: In<T>, axis: usize, out: Out<T>) {
        borrow!(x, out);
        run_log_softmax(Backend::detect(), axis, Some(x), out)?;
    }

    /// kl_log_softmax, written over x. `x`: Any shape with that axis.
    fn log_softmax_in_place<T: Float>(x: Out<T>, axis: usize) {
        borrow!(x);
        run_log_softmax(Backend::detect(), axis, None, x)?;
    }
}
