//! Graph results that are known without the reference: DGL's, and inputs that broke other libraries.

use kernlet::{Backend, EdgeOp, Extremum, Graph, Message, NO_EDGE, On, Reduce, View, ViewMut};
use serde_json::Value;

use crate::cases::compare::{assert_same_values, assert_within, call, implementations};
use crate::cases::edges::Edges;
use crate::cases::{Palette, Real, Tensor, gsddmm, gspmm};
use crate::fixture::{self, count, tensor, text};

pub fn fixture_graph(file: &str) -> Edges {
    let graph = &fixture::cases(file, "graph")[0];
    let [src, dst] = ["src", "dst"].map(|end| tensor::<u32>(&graph[end]).data);
    let pairs: Vec<_> = src.into_iter().zip(dst).collect();
    Edges::from_pairs(count(&graph["num_src"]), count(&graph["num_dst"]), &pairs)
}

pub fn fixture_reducer(case: &Value) -> Reduce {
    let is_named = |reduce: &Reduce| format!("{reduce:?}").to_lowercase() == text(&case["reduce"]);
    gspmm::REDUCERS.into_iter().find(is_named).unwrap()
}

pub fn fixture_op(case: &Value) -> &'static str {
    gsddmm::OPS.into_iter().find(|&op| op == text(&case["op"])).unwrap()
}

pub fn fixture_targets(case: &Value) -> [char; 2] {
    text(&case["targets"]).chars().collect::<Vec<_>>().try_into().unwrap()
}

/// The inputs are eighths, and divisors powers of two, so only a mean is ever rounded.
fn agrees_with_dgl<T: Real>() {
    let edges = fixture_graph("graph");
    let graph = edges.graph();
    for case in fixture::cases("graph", "gspmm") {
        let (lhs, rhs, expected) =
            (tensor::<T>(&case["lhs"]), tensor(&case["rhs"]), tensor(&case["out"]));
        let reduce = fixture_reducer(&case);
        let (op, rows, palette) = (fixture_op(&case), 0..graph.num_dst(), Palette::Ordinary);
        let ours = gspmm::Case { edges: edges.clone(), rows, op, palette, lhs, rhs };
        let slack = if reduce == Reduce::Mean { T::EPS } else { 0.0 };
        let bounds: Vec<_> = expected.magnitudes().data.iter().map(|value| value * slack).collect();
        for backend in implementations() {
            let mut out = Tensor::blank(&expected.shape);
            call!(backend, gspmm(&graph, ours.message(), reduce, out.view_mut())).unwrap();
            assert_within(&out, &expected, &bounds, (backend, op, reduce));
        }
    }
    for case in fixture::cases("graph", "gsddmm") {
        let (lhs, rhs, expected) =
            (tensor::<T>(&case["lhs"]), tensor(&case["rhs"]), tensor(&case["out"]));
        let targets = fixture_targets(&case);
        let (lhs, rhs) = (gsddmm::on(targets[0], lhs.view()), gsddmm::on(targets[1], rhs.view()));
        let op = gsddmm::edge_op(fixture_op(&case), lhs, rhs);
        for backend in implementations() {
            let mut out = Tensor::blank(&expected.shape);
            call!(backend, gsddmm(&graph, op, out.view_mut())).unwrap();
            assert_within(&out, &expected, &vec![0.0; out.len()], (backend, &case["op"], targets));
        }
    }
}

#[test]
fn dgl_fixtures() {
    agrees_with_dgl::<f32>();
    agrees_with_dgl::<f64>();
}

/// Copies `features` along `pairs`, at widths that take each kind of loop.
#[track_caller]
fn assert_reduces(
    pairs: &[(u32, u32)],
    features: &[f32],
    reduce: Reduce,
    values: &[f32],
    winners: &[u32],
) {
    fn widen<T: Copy>(column: &[T], width: usize) -> Vec<T> {
        column.iter().flat_map(|&value| vec![value; width]).collect()
    }
    let edges = Edges::from_pairs(features.len(), values.len(), pairs);
    for (backend, width) in
        Backend::available().flat_map(|backend| [1, 7, 16, 70].map(|width| (backend, width)))
    {
        let x = Tensor::new(&[features.len(), width], &widen(features, width));
        let (graph, message, shape) =
            (edges.graph(), Message::CopyLhs(x.view()), [values.len(), width]);
        let mut out = Tensor::blank(&shape);
        kernlet::gspmm(backend, &graph, message, reduce, out.view_mut()).unwrap();
        assert_same_values(&out.data, &widen(values, width), backend);
        if let Some(extremum) = gspmm::extremum(reduce) {
            let (mut out, mut arg) = (Tensor::blank(&shape), Tensor::blank(&shape));
            kernlet::gspmm_with_arg(
                backend,
                &graph,
                message,
                extremum,
                out.view_mut(),
                arg.view_mut(),
            )
            .unwrap();
            assert_same_values(&out.data, &widen(values, width), backend);
            assert_eq!(arg.data, widen(winners, width), "{backend}");
        }
    }
}

#[test]
fn the_reducers_identity_does_not_leak() {
    let (pairs, x) = ([(1, 2), (2, 2)], [1.0, 2.0, 3.0]);
    assert_reduces(&pairs, &x, Reduce::Max, &[0.0, 0.0, 3.0], &[NO_EDGE, NO_EDGE, 1]);
    assert_reduces(&pairs, &x, Reduce::Min, &[0.0, 0.0, 2.0], &[NO_EDGE, NO_EDGE, 0]);
}

#[test]
fn the_mean_of_nothing_is_zero() {
    assert_reduces(&[], &[1.0, 2.0], Reduce::Mean, &[0.0, 0.0], &[]);
}

#[test]
fn a_real_infinity_is_kept() {
    for reduce in [Reduce::Min, Reduce::Max] {
        for value in [f32::INFINITY, f32::NEG_INFINITY] {
            assert_reduces(&[(0, 0)], &[value], reduce, &[value], &[0]);
        }
    }
}

#[test]
fn the_first_nan_and_the_first_of_a_tie_win() {
    for len in [4, 40] {
        let pairs: Vec<_> = (0..len).map(|src| (src % 4, 0)).collect();
        for reduce in [Reduce::Min, Reduce::Max] {
            assert_reduces(&pairs, &[1.0, f32::NAN, 5.0, f32::NAN], reduce, &[f32::NAN], &[1]);
        }
        assert_reduces(&pairs, &[-1.0, -0.0, 0.0, 0.0], Reduce::Max, &[-0.0], &[1]);
        assert_reduces(&pairs, &[1.0, 0.0, -0.0, -0.0], Reduce::Min, &[0.0], &[1]);
    }
}

#[test]
fn division_does_not_go_through_the_reciprocal() {
    let graph = Graph::from_csr(1, &[0, 1], &[0]).unwrap();
    for (backend, width) in
        Backend::available().flat_map(|backend| [1, 20].map(|width| (backend, width)))
    {
        let tiny = Tensor::new(&[1, width], &vec![1e-40f32; width]);
        let divisor = View::from(&[1e-40f32]);
        let (mut nodes, mut edges) = (Tensor::blank(&[1, width]), Tensor::blank(&[1, width]));
        kernlet::gspmm(
            backend,
            &graph,
            Message::Div(tiny.view(), divisor),
            Reduce::Sum,
            nodes.view_mut(),
        )
        .unwrap();
        kernlet::gsddmm(
            backend,
            &graph,
            EdgeOp::Div(On::Src(tiny.view()), On::Edge(divisor)),
            edges.view_mut(),
        )
        .unwrap();
        assert_eq!((nodes.data, edges.data), (vec![1.0; width], vec![1.0; width]));
    }
}

#[test]
fn an_empty_view_with_huge_axes_returns_at_once() {
    let graph = Graph::from_csr(1, &[0, 1], &[0]).unwrap();
    let shape = [1, usize::MAX, 0, usize::MAX];
    let x = View::<f32>::with_strides(&[], &shape, &[isize::MIN; 4], usize::MAX).unwrap();
    let mut out = ViewMut::new(&mut [], &shape).unwrap();
    for backend in Backend::available() {
        let arg = ViewMut::new(&mut [], &shape).unwrap();
        assert_eq!(
            kernlet::gspmm_with_arg(
                backend,
                &graph,
                Message::Mul(x, x),
                Extremum::Max,
                out.reborrow(),
                arg
            ),
            Ok(())
        );
        assert_eq!(
            kernlet::gsddmm(backend, &graph, EdgeOp::Add(On::Src(x), On::Dst(x)), out.reborrow()),
            Ok(())
        );
    }
}

/// Many edges take the loops that prefetch, and a hub among many rows the search within a group.
#[test]
fn large_graphs_are_built_and_reversed() {
    for (nodes, hub_edges) in [(70_000, 0), (70_000, 32_768), (70_000, 40_000), (300_000, 40_000)] {
        let mut rng = kernlet::Rng::new(nodes.into(), hub_edges);
        let mut node = || rng.next_word() % nodes;
        let hub = nodes - 3;
        let mut pairs: Vec<_> = (0..40_000).map(|_| (node(), node() % (hub - 1))).collect();
        pairs.extend((0..hub_edges).map(|_| (node(), hub)));
        pairs.extend([(1, hub + 1), (0, hub - 1), (2, hub + 2)]);
        pairs.sort_by_cached_key(|_| node());
        let (src, dst): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let check = |graph: &Graph, src: &[u32], dst: &[u32]| {
            let mut wanted: Vec<_> =
                (0..).zip(dst.iter().zip(src)).map(|(id, (&d, &s))| (d, id, s)).collect();
            wanted.sort_unstable();
            assert!(graph.edges().map(|edge| (edge.dst, edge.id, edge.src)).eq(wanted));
        };
        let [first, second] =
            &mut [(); 2].map(|()| vec![7; Graph::storage_len(nodes as usize, src.len())]);
        let graph = Graph::from_coo(nodes as usize, nodes as usize, &src, &dst, first).unwrap();
        check(&graph, &src, &dst);
        check(&graph.reversed(second).unwrap(), &dst, &src);
    }
}
