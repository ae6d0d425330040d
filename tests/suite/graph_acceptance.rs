//! Every graph × feature shapes × op × reducer or target pair, in both float types.

use crate::cases::edges::Edges;
use crate::cases::gradients::{self, Forward, Mode};
use crate::cases::{Outcome, Palette, Real, Source, Tensor, gsddmm, gspmm, reduced};

/// Sources, destinations and edges.
const GRAPHS: [[usize; 3]; 4] = [[30, 30, 0], [100, 100, 30], [100, 100, 3000], [80, 160, 3000]];

const GSPMM_SHAPES: [[&[usize]; 2]; 7] = [
    [&[1, 2, 1, 3, 1], &[4, 1, 3, 1, 1]],
    [&[5, 3, 1, 7], &[1, 3, 7, 1]],
    [&[1, 3, 1], &[4, 1, 3]],
    [&[3, 3], &[1, 3]],
    [&[], &[3]],
    [&[3], &[]],
    [&[], &[]],
];

const GSDDMM_SHAPES: [[&[usize]; 2]; 6] = [
    [&[1, 2, 1, 3, 1], &[4, 1, 3, 1, 1]],
    [&[5, 3, 1, 7], &[1, 3, 7, 7]],
    [&[1, 3, 3], &[4, 1, 3]],
    [&[3, 3], &[1, 3]],
    [&[3], &[3]],
    [&[], &[]],
];

fn gspmm_matrix<T: Real>([num_src, num_dst, num_edges]: [usize; 3]) {
    let source = &mut Source::seeded(1);
    let edges = Edges::uniform(source, num_src, num_dst, reduced(num_edges));
    for features in GSPMM_SHAPES {
        for op in gspmm::OPS {
            gspmm::Case::<T>::dense(source, &edges, op, features, Palette::Ordinary)
                .check_reducers();
        }
    }
}

fn gsddmm_matrix<T: Real>([num_src, num_dst, num_edges]: [usize; 3]) {
    let source = &mut Source::seeded(2);
    let edges = Edges::uniform(source, num_src, num_dst, reduced(num_edges));
    for features in GSDDMM_SHAPES {
        for targets in gsddmm::TARGETS.iter().flat_map(|&lhs| gsddmm::TARGETS.map(|rhs| [lhs, rhs]))
        {
            let mut case = gsddmm::Case::<T>::dense(
                source,
                &edges,
                "dot",
                targets,
                features,
                Palette::Ordinary,
            );
            for op in gsddmm::OPS {
                case.op = op;
                case.check_dense();
            }
        }
    }
}

#[test]
fn gspmm_f32() {
    GRAPHS.into_iter().for_each(gspmm_matrix::<f32>);
}

#[test]
fn gspmm_f64() {
    GRAPHS.into_iter().for_each(gspmm_matrix::<f64>);
}

#[test]
fn gsddmm_f32() {
    GRAPHS.into_iter().for_each(gsddmm_matrix::<f32>);
}

#[test]
fn gsddmm_f64() {
    GRAPHS.into_iter().for_each(gsddmm_matrix::<f64>);
}

/// Features of several megabytes take the loops that prefetch.
#[test]
fn features_larger_than_the_cache() {
    let source = &mut Source::seeded(3);
    let edges = Edges::uniform(source, 23_000, 40, 300);
    for op in ["copy_lhs", "mul"] {
        gspmm::Case::<f32>::dense(source, &edges, op, [&[70], &[1]], Palette::SmallIntegers)
            .check_reducers();
    }
    gsddmm::Case::<f32>::dense(
        source,
        &edges,
        "dot",
        ['u', 'v'],
        [&[70], &[70]],
        Palette::SmallIntegers,
    )
    .check_dense();
}

#[test]
fn gradients_larger_than_the_cache() {
    let (source, palette) = (&mut Source::seeded(6), Palette::SmallIntegers);
    let edges = Edges::uniform(source, 23_000, 40, 300);
    let sum = Forward::Gspmm(kernlet::Reduce::Sum, Tensor::blank(&[0]));
    for (op, forward, shapes) in [
        ("mul", sum, [[23_000, 70], [300, 1], [40, 70]]),
        ("dot", Forward::Gsddmm(['u', 'v']), [[23_000, 70], [40, 70], [300, 1]]),
    ] {
        let inputs = shapes.map(|shape| Tensor::<f32>::drawn(source, &shape, palette));
        let grads = [0, 1].map(|side| Tensor::drawn(source, &shapes[side], palette));
        let case = gradients::Case { edges: edges.clone(), op, forward, inputs };
        let outcome = case.check(Some(shapes[2].to_vec()), [Mode::Add; 2], &grads, palette);
        assert_eq!(outcome, Outcome::Computed);
    }
}

/// Wide features beyond 16 MB go a row at a time.
#[test]
fn features_larger_than_every_cache() {
    let source = &mut Source::seeded(4);
    let edges = Edges::uniform(source, 30_000, 40, 300);
    gspmm::Case::<f32>::dense(source, &edges, "mul", [&[150], &[1]], Palette::SmallIntegers)
        .check_reducers();
}

/// Short sums go side by side in the lanes, and many long ones edge by edge, 256 at a time.
#[test]
fn several_dot_products_for_each_edge() {
    let source = &mut Source::seeded(5);
    let edges = Edges::uniform(source, 7, 9, 21);
    for terms in [2, 3, 4, 5, 8, 17] {
        for [rows, columns] in [[1, 2], [3, 3], [3, 5], [4, 4], [16, 16], [13, 23]] {
            let features: [&[usize]; 2] = [&[rows, 1, terms], &[1, columns, terms]];
            let palette = Palette::SmallIntegers;
            gsddmm::Case::<f32>::dense(source, &edges, "dot", ['u', 'v'], features, palette)
                .check_dense();
            gsddmm::Case::<f64>::dense(source, &edges, "dot", ['e', 'u'], features, palette)
                .check_dense();
        }
    }
}
