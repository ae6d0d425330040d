//! gspmm and gsddmm, beside the reference and the loop that one would write by hand.

use kernlet::{EdgeOp, Graph, Message, On, Reduce, gsddmm, gspmm, reference};

use crate::common::inputs::{Array, Edges};
use crate::common::{Race, is_selected};

const GRAPHS: [(&str, usize, usize); 3] =
    [("small", 100, 3000), ("middle", 2708, 10_556), ("large", 100_000, 1_000_000)];
const WIDTHS: [usize; 5] = [1, 7, 16, 64, 256];

/// Feature shapes: the left one, the right one for gspmm, and the right one for gsddmm.
const BROADCASTS: [[&[usize]; 3]; 6] = [
    [&[1, 2, 1, 3, 1], &[4, 1, 3, 1, 1], &[4, 1, 3, 1, 1]],
    [&[5, 3, 1, 7], &[1, 3, 7, 1], &[1, 3, 7, 7]],
    [&[1, 3, 1], &[4, 1, 3], &[4, 1, 3]],
    [&[3, 3], &[1, 3], &[1, 3]],
    [&[], &[3], &[3]],
    [&[8, 8], &[8, 1], &[8, 1]],
];

pub fn run() {
    for (size, nodes, edges) in GRAPHS {
        let edges = Edges::random(nodes, edges);
        for width in WIDTHS {
            for work in ["copy-sum", "copy-max", "weighted-sum", "dot", "add"] {
                let name = format!("graph {size} {work} w{width:03}");
                if is_selected(&name) {
                    one_width(name, &edges, work, width);
                }
            }
        }
        for [lhs, for_gspmm, for_gsddmm] in BROADCASTS {
            broadcast(size, &edges.graph, "gspmm mul", lhs, for_gspmm);
            let lhs = if lhs == [1, 3, 1] { &[1, 3, 3] } else { lhs };
            broadcast(size, &edges.graph, "gsddmm mul", lhs, for_gsddmm);
            if lhs.last() == for_gsddmm.last() {
                broadcast(size, &edges.graph, "gsddmm dot", lhs, for_gsddmm);
            }
        }
    }
}

fn one_width(name: String, edges: &Edges, work: &str, width: usize) {
    let graph = &edges.graph;
    let x = Array::<f32>::random(&[graph.num_src(), width]);
    let weights = Array::<f32>::random(&[graph.num_edges(), 1]);
    let row = |node: u32| &x[node as usize * width..][..width];
    let ends = || edges.src.iter().zip(&edges.dst);
    let (at_src, at_dst) = (On::Src(x.view()), On::Dst(x.view()));
    match work {
        "copy-sum" => node_race(name, graph, Message::CopyLhs(x.view()), Reduce::Sum),
        "copy-max" => node_race(name, graph, Message::CopyLhs(x.view()), Reduce::Max),
        "add" => edge_race(name, graph, EdgeOp::Add(at_src, at_dst)),
        "dot" => edge_race(name, graph, EdgeOp::Dot(at_src, at_dst)).with("plain", |out| {
            for ((&src, &dst), dot) in ends().zip(out.iter_mut()) {
                *dot = row(src).iter().zip(row(dst)).map(|(a, b)| a * b).sum();
            }
        }),
        _ => node_race(name, graph, Message::Mul(x.view(), weights.view()), Reduce::Sum).with(
            "plain",
            |out| {
                out.fill(0.0);
                for ((&src, &dst), weight) in ends().zip(weights.iter()) {
                    for (sum, value) in
                        out[dst as usize * width..][..width].iter_mut().zip(row(src))
                    {
                        *sum += value * weight;
                    }
                }
            },
        ),
    }
    .print();
}

fn broadcast(size: &str, graph: &Graph, work: &str, lhs: &[usize], rhs: &[usize]) {
    let name = format!("graph {size} {work} {lhs:?}{rhs:?}").replace(", ", ",");
    if !is_selected(&name) {
        return;
    }
    let operand = |rows, features: &[usize]| Array::<f32>::random(&[&[rows], features].concat());
    let rhs_rows = if work == "gspmm mul" { graph.num_edges() } else { graph.num_dst() };
    let (lhs, rhs) = (operand(graph.num_src(), lhs), operand(rhs_rows, rhs));
    match work {
        "gspmm mul" => node_race(name, graph, Message::Mul(lhs.view(), rhs.view()), Reduce::Sum),
        "gsddmm mul" => {
            edge_race(name, graph, EdgeOp::Mul(On::Src(lhs.view()), On::Dst(rhs.view())))
        }
        _ => edge_race(name, graph, EdgeOp::Dot(On::Src(lhs.view()), On::Dst(rhs.view()))),
    }
    .print();
}

fn node_race<'a>(
    name: String,
    graph: &'a Graph,
    message: Message<'a, f32>,
    reduce: Reduce,
) -> Race<'a, Array<f32>> {
    Race::new(name, Array::zeros(&message.output_shape(graph).unwrap()))
        .with("reference", move |out| {
            reference::gspmm(graph, message, reduce, out.view_mut()).unwrap()
        })
        .with_backends(move |backend, out| {
            gspmm(backend, graph, message, reduce, out.view_mut()).unwrap()
        })
}

fn edge_race<'a>(name: String, graph: &'a Graph, op: EdgeOp<'a, f32>) -> Race<'a, Array<f32>> {
    Race::new(name, Array::zeros(&op.output_shape(graph).unwrap()))
        .with("reference", move |out| reference::gsddmm(graph, op, out.view_mut()).unwrap())
        .with_backends(move |backend, out| gsddmm(backend, graph, op, out.view_mut()).unwrap())
}
