//! Long sums of one sign. Equal terms all round the same way, which is the worst case of a plain sum.

use std::sync::LazyLock;

use kernlet::*;

use crate::cases::compare::{call, implementations};

const TERM: f32 = 1013.25;
const MOST: usize = 1 << 25;
const MILLION: usize = 1_000_000;

static TERMS: LazyLock<Vec<f32>> = LazyLock::new(|| vec![TERM; MOST]);

fn dense(shape: &[usize]) -> View<'static, f32> {
    View::new(&TERMS[..shape.iter().product()], shape).unwrap()
}

/// Ways to lay out `rows` rows of `width` that take different loops. Rows overlap, to spare memory.
fn layouts(rows: usize, width: usize) -> [View<'static, f32>; 4] {
    [[1, 1], [0, 1], [1, 0], [0, 2]].map(|strides| {
        let strides = if strides[0] == 1 && rows + width > MOST { [0, 0] } else { strides };
        View::with_strides(&TERMS, &[rows, width], &strides, 0).unwrap()
    })
}

/// Checks that `run` writes `expected` throughout, on each backend and the reference.
#[track_caller]
fn check(
    shape: &[usize],
    expected: f64,
    run: impl Fn(Option<Backend>, ViewMut<f32>) -> Result<(), Error>,
) {
    check_on(implementations(), shape, expected, run);
}

#[track_caller]
fn check_on(
    backends: impl Iterator<Item = Option<Backend>>,
    shape: &[usize],
    expected: f64,
    run: impl Fn(Option<Backend>, ViewMut<f32>) -> Result<(), Error>,
) {
    for backend in backends {
        let mut out = vec![f32::NAN; shape.iter().product()];
        run(backend, ViewMut::new(&mut out, shape).unwrap()).unwrap();
        for value in out {
            let error = (f64::from(value) / expected - 1.0).abs();
            assert!(error <= 2e-5, "{backend:?}, {shape:?}: {value}, expected {expected}");
        }
    }
}

fn times(count: usize, factors: i32) -> f64 {
    count as f64 * f64::from(TERM).powi(factors)
}

/// One destination, which every edge enters from source 0.
fn hub(edges: usize) -> Graph<'static> {
    Graph::from_csr(1, vec![0, edges as u32].leak(), vec![0; edges].leak()).unwrap()
}

#[test]
fn of_the_most_terms_that_are_promised() {
    let most = crate::cases::reduced(MOST);
    let (x, graph, backends) = (dense(&[most]), hub(most), || Backend::available().map(Some));
    let (row, column) = (dense(&[1, most]), dense(&[most, 1]));
    let pairs = column.broadcast_to(&[most, 2]).unwrap();
    type Run<'a> = &'a dyn Fn(Backend, ViewMut<f32>) -> Result<(), Error>;
    let sum = |shape: &[usize], factors, run: Run| {
        check_on(backends(), shape, times(most, factors), |on, out| run(on.unwrap(), out))
    };
    sum(&[], 1, &|on, out| reduce_axis(on, x, 0, Reduce::Sum, out));
    sum(&[2], 1, &|on, out| reduce_axis(on, pairs, 0, Reduce::Sum, out));
    sum(&[1], 1, &|on, out| segment_reduce(on, &[0, most as u32], x, Reduce::Sum, out));
    sum(&[1, 2], 1, &|on, out| {
        gspmm(on, &graph, Message::CopyLhs(dense(&[1, 2])), Reduce::Sum, out)
    });
    sum(&[1], 2, &|on, out| mv(on, row, x, out));
    sum(&[2, 2], 2, &|on, out| matmul(on, 1.0, pairs.transpose(), pairs, 0.0, out));
    sum(&[1, 1], 2, &|on, out| gsddmm(on, &hub(1), EdgeOp::Dot(On::Src(row), On::Dst(row)), out));
}

#[test]
fn along_any_axis_and_stride() {
    for x in layouts(MILLION, 3).into_iter().chain([dense(&[MILLION, 3])]) {
        check(&[3], TERM.into(), |on, out| call!(on, reduce_axis(x, 0, Reduce::Mean, out)));
        check(&[3], times(MILLION, 2), |on, out| {
            call!(on, mv(x.transpose(), dense(&[MILLION]), out))
        });
    }
    let grid = dense(&[MILLION / 2, 3, 2]);
    check(&[3], times(MILLION, 1), |on, out| {
        call!(on, meshgrid_backward(1, Indexing::Ij, grid, out))
    });
}

#[test]
fn along_the_inner_axis_of_a_product() {
    let depth = MILLION / 4;
    for (a, b) in layouts(depth, 2).into_iter().zip(layouts(depth, 3).into_iter().rev()) {
        check(&[2, 3], 2.0 * times(depth, 2), |on, c| {
            call!(on, matmul(2.0, a.transpose(), b, 0.0, c))
        });
        check(&[2, 3], times(depth, 2) + times(1, 1), |on, y| {
            call!(on, linear(a.transpose(), b.transpose(), Some(dense(&[3])), y))
        });
    }
}

#[test]
fn in_segments_and_at_hubs() {
    let ones = View::scalar(&1.0f32).broadcast_to(&[20 * MILLION]).unwrap();
    check_on(Backend::available().map(Some), &[1], 1.0, |on, out| {
        call!(on, segment_reduce(&[0, 20 * MILLION as u32], ones, Reduce::Mean, out))
    });
    let edges = MILLION / 4;
    let graph = hub(edges);
    for [lhs, rhs] in [[[1, 1], [1, 1]], [[1, 9], [1, 1]], [[1, 3], [1, 3]], [[2, 1], [1, 3]]] {
        let message = Message::Mul(dense(&[1, lhs[0], lhs[1]]), dense(&[edges, rhs[0], rhs[1]]));
        check(&message.output_shape(&graph).unwrap(), times(1, 2), |on, out| {
            call!(on, gspmm(&graph, message, Reduce::Mean, out))
        });
    }
    for x in layouts(MILLION, 1) {
        let op = EdgeOp::Dot(On::Src(dense(&[1, MILLION])), On::Dst(x.transpose()));
        check(&[1, 1], times(MILLION, 2), |on, out| call!(on, gsddmm(&hub(1), op, out)));
    }
}

#[test]
fn in_gradients() {
    // Summed over a hub's edges, over a run of features, and over runs that repeat.
    for (edges, own, features) in [
        (MILLION / 4, [1, 3], [1, 3]),
        (1000, [1, 1], [1, 1000]),
        (1, [1, 1], [1, MILLION]),
        (1, [1, 3], [MILLION / 4, 3]),
        (500, [1, 3], [500, 3]),
    ] {
        let (graph, shape) = (hub(edges), [1, own[0], own[1]]);
        let full = dense(&[edges, features[0], features[1]]);
        let terms = full.len() / own[1];
        for place in [On::Dst, On::Src, On::Edge].into_iter().take(if edges == 1 { 3 } else { 1 }) {
            let op = EdgeOp::Mul(place(dense(&shape)), On::Edge(full));
            check(&shape, times(terms, 2), |on, grad| {
                call!(on, gsddmm_backward(&graph, op, full, Grad::Overwrite(grad), Grad::Skip))
            });
        }
    }
}

#[test]
fn in_softmax_and_the_loss() {
    let graph = hub(MILLION);
    // The first score is the greatest, so the other exponentials are equal and inexact.
    let mut scores = vec![-0.1f32; 2 * MILLION];
    scores[..2].fill(0.0);
    let total = 1.0 + (MILLION - 1) as f64 * f64::from(-0.1f32).exp();
    for x in [View::new(&scores[1..=MILLION], &[MILLION, 1]), View::new(&scores, &[MILLION, 2])] {
        let (x, width) = (x.unwrap(), x.unwrap().shape()[1]);
        let first_row = |run: &dyn Fn(ViewMut<f32>) -> Result<(), Error>, out: ViewMut<f32>| {
            let mut all = vec![0.0; x.len()];
            run(ViewMut::new(&mut all, x.shape())?)?;
            reference::copy(all[..width].into(), out)
        };
        check(&[width], 1.0 / total, |on, out| {
            first_row(&|all| call!(on, softmax(x, 0, all)), out)
        });
        check(&[width], 1.0 / total, |on, out| {
            first_row(&|all| call!(on, edge_softmax(&graph, x, all)), out)
        });
        let y = dense(x.shape());
        check(&[width], times(1, 2) - times(MILLION, 3), |on, out| {
            first_row(&|all| call!(on, softmax_backward(y, y, 0, all)), out)
        });
    }
    let zeros = View::scalar(&0.0).broadcast_to(&[MILLION, 7]).unwrap();
    let wide = View::new(&scores[1..=MILLION], &[1, MILLION]).unwrap();
    for (logits, expected) in [(zeros, 7f64.ln()), (wide, total.ln())] {
        check(&[], expected, |on, out| {
            let loss = call!(on, cross_entropy(logits, &vec![0; logits.shape()[0]], None))?;
            reference::copy(View::scalar(&loss), out)
        });
    }
}

#[test]
fn an_infinite_term_stays_infinite() {
    let mut x = vec![1.0; 40_000];
    x[300] = f32::INFINITY;
    for on in implementations() {
        let mut sums = [0.0; 2];
        let (by_axis, by_segment) = sums.split_at_mut(1);
        call!(on, reduce_axis(x[..].into(), 0, Reduce::Sum, ViewMut::new(by_axis, &[]).unwrap()))
            .unwrap();
        call!(on, segment_reduce(&[0, 40_000], x[..].into(), Reduce::Sum, by_segment.into()))
            .unwrap();
        assert_eq!(sums, [f32::INFINITY; 2], "{on:?}");
    }
}

#[test]
fn in_the_compact_tier() {
    use compact::{Rows, RowsMut};
    let (rows, graph) = (|len, width| Rows::new(&TERMS, len, width).unwrap(), hub(MILLION));
    type Call<'a> = &'a dyn Fn(Backend, RowsMut<f32>) -> Result<(), Error>;
    let calls: [(f64, Call); 4] = [
        (times(1, 1), &|on, out| compact::pool(on, Reduce::Mean, rows(MILLION, 5), out)),
        (times(MILLION, 1), &|on, out| {
            compact::reduce_features(on, Reduce::Sum, rows(1, 5 * MILLION), out)
        }),
        (times(MILLION, 2), &|on, out| {
            compact::linear(on, rows(1, MILLION), &TERMS[..5 * MILLION], None, None, out)
        }),
        (times(MILLION, 2), &|on, out| {
            compact::aggregate(on, &graph, Reduce::Sum, rows(1, 5), Some(rows(MILLION, 1)), out)
        }),
    ];
    for (expected, call) in calls {
        check_on(Backend::available().map(Some), &[5], expected, |on, out| {
            let mut sums = [0.0; 5];
            call(on.unwrap(), RowsMut::new(&mut sums, 1, 5)?)?;
            copy(Backend::SCALAR, (&sums).into(), out)
        });
    }
}
