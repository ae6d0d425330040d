//! Attention in one pass beside the three calls that it replaces, and sums of bf16 beside `f32`.

use kernlet::{
    Activation, Backend, Bf16, EdgeOp, Graph, Message, On, Reduce, Scores, View, activate_in_place,
    attention, edge_softmax_in_place, gsddmm, gspmm, gspmm_bf16,
};

use crate::common::inputs::{Array, Edges};
use crate::common::{Race, is_selected};

const GRAPHS: [(&str, usize, usize); 3] =
    [("small", 3327, 9228), ("middle", 12_000, 150_000), ("large", 100_000, 1_000_000)];

pub fn run() {
    for (size, nodes, edges) in GRAPHS {
        let edges = Edges::random(nodes, edges);
        // In their stored order, which suits the calls that keep a value for each edge.
        let graph = edges.graph.renumbered(&mut vec![0; edges.src.len()]).unwrap();
        for (kind, is_dot) in [("additive", false), ("dot", true)] {
            for [heads, width] in [[1, 16], [1, 64], [4, 8], [4, 16]] {
                let name = format!("attention {size} {kind} {heads}x{width}");
                if is_selected(&name) {
                    race_attention(name, &graph, is_dot, [nodes, heads, width]);
                }
            }
        }
        for (kind, is_weighted) in [("copy-sum", false), ("weighted-sum", true)] {
            for width in [16, 48, 64, 100, 128] {
                let name = format!("bf16 {size} {kind} w{width:03}");
                if is_selected(&name) {
                    race_bf16(name, &graph, is_weighted, [nodes, width]);
                }
            }
        }
    }
}

/// The three calls get their scale for nothing, and apply a slope in a fourth.
fn race_attention(name: String, graph: &Graph, is_dot: bool, shape: [usize; 3]) {
    let ([nodes, heads, width], on) = (shape, Backend::detect());
    let values = Array::<f32>::random(&shape);
    let terms =
        [(); 2].map(|()| Array::<f32>::random(&[nodes, heads, if is_dot { width } else { 1 }]));
    let [src, dst] = terms.each_ref().map(Array::view);
    let (scores, op) = if is_dot {
        (
            Scores::Dot { keys: src, queries: dst, scale: 1.0 },
            EdgeOp::Dot(On::Src(src), On::Dst(dst)),
        )
    } else {
        let op = EdgeOp::Add(On::Src(src), On::Dst(dst));
        let [src, dst] = [src, dst].map(|terms| terms.select(2, 0).unwrap());
        (Scores::Additive { src, dst, slope: 0.2 }, op)
    };
    Race::new(name, (Array::zeros(&shape), Array::zeros(&[graph.num_edges(), heads, 1])))
        .with("three calls", |(out, weights)| {
            gsddmm(on, graph, op, weights.view_mut()).unwrap();
            if !is_dot {
                activate_in_place(on, Activation::LeakyRelu(0.2), weights.view_mut()).unwrap();
            }
            edge_softmax_in_place(on, graph, weights.view_mut()).unwrap();
            let message = Message::Mul(values.view(), weights.view());
            gspmm(on, graph, message, Reduce::Sum, out.view_mut()).unwrap();
        })
        .with("one pass", |(out, _)| {
            attention(on, graph, scores, values.view(), out.view_mut()).unwrap()
        })
        .print();
}

fn race_bf16(name: String, graph: &Graph, is_weighted: bool, shape: [usize; 2]) {
    let (x, on) = (Array::<f32>::random(&shape), Backend::detect());
    let mut halves = Array::<Bf16>::zeros(&shape);
    kernlet::convert(on, x.view(), halves.view_mut()).unwrap();
    let weights = Array::<f32>::random(&[graph.num_edges()]);
    let weights: Option<View<f32>> = is_weighted.then(|| weights.view());
    let message = weights.map_or(Message::CopyLhs(x.view()), |all| Message::Mul(x.view(), all));
    Race::new(name, Array::zeros(&shape))
        .with("f32", |out| gspmm(on, graph, message, Reduce::Sum, out.view_mut()).unwrap())
        .with("bf16", |out| gspmm_bf16(on, graph, halves.view(), weights, out.view_mut()).unwrap())
        .print();
}
