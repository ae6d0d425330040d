//! The kernels that complete a network, at a microcontroller's size, in cache and beyond it.

use kernlet::*;

use crate::common::inputs::{Array, Edges};
use crate::common::{Race, race};

pub fn run() {
    for [nodes, edges, width] in [[34, 156, 8], [2708, 10_556, 16], [100_000, 400_000, 64]] {
        let size = format!("{nodes}x{width}");
        over_edges(&size, &Edges::random(nodes, edges), width);
        over_rows(&size, [nodes, width]);
        element_wise(&size, [nodes, width]);
    }
}

fn over_edges(size: &str, edges: &Edges, width: usize) {
    let (graph, name) = (&edges.graph, |work| format!("network {work} {size}"));
    let (nodes, count) = (graph.num_dst(), graph.num_edges());
    let (x, scores) = (Array::<f32>::random(&[nodes, width]), Array::random(&[count, 8]));
    let (x, scores, like) = (x.view(), scores.view(), |view: View<f32>| Array::zeros(view.shape()));
    let weights = scores.slice(1, 0..1).unwrap();
    race!(name("gspmm_backward"), (like(x), like(weights)), |out| gspmm_backward(
        graph,
        Message::Mul(x, weights),
        Reduced::Sum,
        x,
        Grad::Overwrite(out.0.view_mut()),
        Grad::Overwrite(out.1.view_mut())
    ));
    race!(name("gsddmm_backward"), (like(x), like(x)), |out| gsddmm_backward(
        graph,
        EdgeOp::Dot(On::Src(x), On::Dst(x)),
        weights,
        Grad::Overwrite(out.0.view_mut()),
        Grad::Overwrite(out.1.view_mut())
    ));
    race!(name("edge_softmax"), like(scores), |out| edge_softmax(graph, scores, out.view_mut()));
    race!(name("edge_softmax_backward"), like(scores), |out| edge_softmax_backward(
        graph,
        scores,
        scores,
        out.view_mut()
    ));
    race!(name("gather"), Array::zeros(&[count, width]), |out| gather(
        x,
        &edges.src,
        out.view_mut()
    ));
    race!(name("scatter_add"), Array::zeros(&[nodes, 8]), |out| scatter_add(
        scores,
        &edges.dst,
        out.view_mut()
    ));
    // The reference counts each edge's degrees anew, in quadratic time.
    Race::new(name("gcn_norm"), (Array::<f32>::zeros(&[count]), vec![0; nodes]))
        .with_backends(|on, (out, scratch)| gcn_norm(on, graph, out.view_mut(), scratch).unwrap())
        .print();
}

fn over_rows(size: &str, shape @ [rows, width]: [usize; 2]) {
    let name = |work| format!("network {work} {size}");
    let (x, weight) = (Array::<f32>::random(&shape), Array::random(&[width, width]));
    let (x, weight, like_x) = (x.view(), weight.view(), || Array::zeros(&shape));
    let bias = weight.select(0, 0).ok();
    let indptr: Vec<_> = (0..=16).map(|segment| (segment * rows / 16) as u32).collect();
    let labels = Array::from_words(&[rows], |word| word % width as u32);
    race!(name("matmul"), like_x(), |out| matmul(1.0, x, weight, 0.0, out.view_mut()));
    race!(name("linear"), like_x(), |out| linear(x, weight, bias, out.view_mut()));
    race!(name("segment_reduce"), Array::zeros(&[16, width]), |out| segment_reduce(
        &indptr,
        x,
        Reduce::Mean,
        out.view_mut()
    ));
    race!(name("sum of rows"), Array::zeros(&[width]), |out| reduce_axis(
        x,
        0,
        Reduce::Sum,
        out.view_mut()
    ));
    race!(name("max of each row"), Array::zeros(&[rows]), |out| reduce_axis(
        x,
        1,
        Reduce::Max,
        out.view_mut()
    ));
    race!(name("argmax"), Array::zeros(&[rows]), |out| argmax(x, 1, out.view_mut()));
    race!(name("softmax"), like_x(), |out| softmax(x, 1, out.view_mut()));
    race!(name("softmax_backward"), like_x(), |out| softmax_backward(x, x, 1, out.view_mut()));
    race!(name("cross_entropy"), like_x(), |out| cross_entropy(x, &labels, Some(out.view_mut())));
}

fn element_wise(size: &str, shape: [usize; 2]) {
    let name = |work: &str| format!("network {work} {size}");
    let (x, samples) =
        (Array::<f32>::random(&shape), Array::from_words(&shape, |word| word as i16));
    let (x, like_x) = (x.view(), || Array::<f32>::zeros(&shape));
    let row = x.select(0, 0).unwrap();
    race!(name("copy"), like_x(), |out| copy(x, out.view_mut()));
    race!(name("convert"), like_x(), |out| convert(samples.view(), out.view_mut()));
    race!(name("add a row"), like_x(), |out| binary(Arithmetic::Add, x, row, out.view_mut()));
    race!(name("axpy"), like_x(), |out| axpy(0.5, x, out.view_mut()));
    for kind in [Activation::Relu, Activation::Elu(1.0), Activation::Sigmoid, Activation::Tanh] {
        race!(name(&format!("{kind:?}")), like_x(), |out| activate(kind, x, out.view_mut()));
        race!(name(&format!("{kind:?} backward")), like_x(), |out| activate_backward(
            kind,
            x,
            x,
            out.view_mut()
        ));
    }
    race!(name("dropout"), (Rng::new(1, 0), like_x()), |out| dropout(
        &mut out.0,
        0.5,
        x,
        out.1.view_mut()
    ));
    race!(name("adam_step"), (like_x(), like_x(), like_x()), |out| adam_step(
        Adam::new(0.01),
        1,
        x,
        out.0.view_mut(),
        out.1.view_mut(),
        out.2.view_mut()
    ));
}
