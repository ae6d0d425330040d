//! Each kernel at each length of its inner run.

use kernlet::{
    Backend, Direction, Graph, Indexing, Message, RankOptions, Reduce, Rng, View, ViewMut,
};

use crate::allocator::at_both_ends;
use crate::cases::compare::{agree, call, exact};
use crate::cases::edges::Edges;
use crate::cases::random::check_fill;
use crate::cases::{Palette, Real, Source, Tensor, gemv, gsddmm, gspmm, rank};

pub const EXACT: Palette = Palette::SmallIntegers;

/// Every length up to `most`. An emulator takes all up to two of NEON's tiles, and then fewer.
pub fn lengths(most: usize) -> impl Iterator<Item = usize> {
    let step = most / crate::cases::reduced(most);
    (0..=most).filter(move |len| *len <= most / 4 || len % step == 0)
}

/// The widest tile is 8 registers of 64 bytes. This goes past two of them.
macro_rules! sweeps {
    ($($name:ident),* $(,)?) => {
        mod at_every_length {
            use super::*;
            $(
                #[test]
                fn $name() {
                    crate::allocator::at_both_ends(|| {
                        crate::sweeps::lengths(272).for_each(|len| super::$name::<f32>(&mut Source::seeded(1), len));
                        crate::sweeps::lengths(136).for_each(|len| super::$name::<f64>(&mut Source::seeded(2), len));
                    });
                }
            )*
        }
    };
}
pub(crate) use sweeps;

sweeps!(row_reductions, edge_results, products, grids, ranks, fills);

/// Its edges reach the first and the last row of every operand.
pub fn corners() -> Edges {
    Edges::from_pairs(2, 2, &[(0, 0), (1, 1), (1, 0)])
}

/// Graphs and feature shapes that lead to each kind of tile, and to lanes across edges.
pub fn graph_work(source: &mut Source, len: usize) -> Vec<(Edges, [Vec<usize>; 2])> {
    let mut work = vec![
        (corners(), [vec![len], vec![len]]),
        (corners(), [vec![len], vec![1]]),
        (Edges::uniform(source, 3, 2, len), [vec![], vec![]]),
    ];
    if len < 70 {
        work.push((corners(), [vec![1], vec![len]]));
        work.push((corners(), [vec![2, len], vec![2, 1]]));
        work.push((corners(), [vec![len, 1], vec![1, 3]]));
    }
    work
}

fn row_reductions<T: Real>(source: &mut Source, len: usize) {
    for (edges, [lhs, rhs]) in graph_work(source, len) {
        for op in ["copy_lhs", "copy_rhs", "mul", "sub"] {
            gspmm::Case::<T>::dense(source, &edges, op, [&lhs, &rhs], EXACT).check_reducers();
        }
    }
}

fn edge_results<T: Real>(source: &mut Source, len: usize) {
    for (edges, [lhs, rhs]) in graph_work(source, len) {
        for op in ["copy_lhs", "mul", "sub", "dot"] {
            let rhs = if op == "dot" { &lhs } else { &rhs };
            for targets in [['u', 'v'], ['e', 'e']] {
                gsddmm::Case::<T>::dense(source, &edges, op, targets, [&lhs, rhs], EXACT)
                    .check_dense();
            }
        }
    }
}

fn products<T: Real>(source: &mut Source, len: usize) {
    // Matrices of over 64 KB are read as streams. These have every tail that a register can have.
    let streamed = (len <= 16).then_some([131 + len; 2]);
    for shape @ [rows, columns] in [[len, 5], [13, len]].into_iter().chain(streamed) {
        let turned = Tensor::<T>::drawn(source, &[columns, rows], EXACT).transposed();
        for a in [Tensor::drawn(source, &shape, EXACT), turned] {
            let [x, y] = [columns, rows].map(|len| Tensor::drawn(source, &[len], EXACT));
            let case = gemv::Case { palette: EXACT, a, x, y };
            case.check([2.0, 3.0].map(T::of));
            case.check_backward(&[Tensor::blank(&shape), Tensor::blank(&[columns])], [true; 2]);
        }
    }
}

fn grids<T: Real>(source: &mut Source, len: usize) {
    let axes = [3, len].map(|len| Tensor::<T>::drawn(source, &[len], EXACT));
    let (axes, grid) =
        (axes.each_ref().map(Tensor::view), Tensor::<T>::drawn(source, &[3, len], EXACT));
    let both = |backend, out: &mut [Tensor<T>]| {
        let mut views: Vec<_> = out.iter_mut().map(Tensor::view_mut).collect();
        call!(backend, meshgrid(&axes, Indexing::Ij, &mut views))
    };
    agree(len, true, &[grid.clone(), grid.clone()], both, exact);
    let others = |backend, out: &mut [Tensor<T>]| {
        call!(backend, meshgrid_backward(0, Indexing::Ij, grid.view(), out[0].view_mut()))?;
        call!(backend, meshgrid_backward(1, Indexing::Ij, grid.view(), out[1].view_mut()))?;
        call!(backend, linspace(T::of(1.0), T::of(2.0), out[2].view_mut()))?;
        call!(backend, arange(T::of(1.0), T::of(2.0), out[3].view_mut()))
    };
    agree(len, true, &[3, len, len, len].map(|len| Tensor::blank(&[len])), others, exact);
}

fn ranks<T: Real>(source: &mut Source, len: usize) {
    for (scratch_len, palette) in
        [(len, EXACT), (kernlet::rank_fast_scratch_len(len), Palette::Bits)]
    {
        let lanes =
            rank::Lanes { x: Tensor::<T>::drawn(source, &[len], palette), axis: 0, scratch_len };
        lanes.check_rank(RankOptions::new(), Tensor::<T>::blank(&[len]));
        lanes.check_argsort(Direction::Descending, Tensor::blank(&[len]));
    }
}

fn fills<T: Real>(_: &mut Source, len: usize) {
    let (rng, [a, b]) = (Rng::new(1, 2), [1.0, 2.0].map(T::of));
    // A block holds 1,024 words.
    for shape in [[len], [len + 900]] {
        let blank = || Tensor::<T>::blank(&shape);
        check_fill(len, true, &rng, blank(), |on, rng, out| call!(on, uniform(rng, a, b, out)));
        check_fill(len, true, &rng, blank(), |on, rng, out| call!(on, normal(rng, a, b, out)));
        check_fill(len, true, &rng, Tensor::<u8>::blank(&shape), |on, rng, out| {
            call!(on, bernoulli(rng, 0.5, out))
        });
        check_fill(len, true, &rng, Tensor::<u32>::blank(&shape), |on, rng, out| {
            call!(on, integers(rng, 0, 3 << 30, out))
        });
    }
}

/// A copy has no right operand of its own, and only an unoptimised build keeps its read of one.
#[test]
fn copies_of_reversed_and_repeated_rows() {
    const NODES: usize = 40;
    at_both_ends(|| {
        let graph = Graph::from_csr(NODES, &[0, 2], &[0, NODES as u32 - 1]).unwrap();
        let data: Vec<_> = (0..NODES * 16).map(|at| (at / 16) as f32).collect();
        let last_row = &data[(NODES - 1) * 16..];
        let reversed = View::new(&data, &[NODES, 16]).unwrap().flip(0).unwrap();
        let repeated = View::from(last_row).broadcast_to(&[NODES, 16]).unwrap();
        for backend in Backend::available() {
            for (x, sum) in [(reversed, 39.0), (repeated, 78.0)] {
                let mut sums = [0.0; 16];
                let out = ViewMut::new(&mut sums, &[1, 16]).unwrap();
                kernlet::gspmm(backend, &graph, Message::CopyLhs(x), Reduce::Sum, out).unwrap();
                assert_eq!(sums, [sum; 16], "{backend}");
            }
        }
    });
}
