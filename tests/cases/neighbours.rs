//! Nearest neighbours, the graphs that they make, and top-k.

use kernlet::{Backend, Extremum, Graph, ViewMut, reference};

use super::compare::{agree_on_ids, assert_same_values, call};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn check(source: &mut Source) -> Outcome {
    if source.flag() {
        in_either_float!(source, check_points)
    } else {
        in_either_float!(source, check_top)
    }
}

/// Usually at most `most`.
fn choose_k(source: &mut Source, most: usize) -> usize {
    if source.one_in(20) { most + 1 } else { source.pick(&[most, most / 2, 1, 3, 16, 2]).min(most) }
}

fn check_top<T: Real>(source: &mut Source) -> Outcome {
    let (mut shape, palette) = (shapes::shape(source, 8, 400), Palette::any(source));
    let (x, axis) = (Tensor::<T>::input(source, &shape, palette), shapes::axis(source, &shape));
    let which = source.pick(&[Extremum::Min, Extremum::Max]);
    if let Some(len) = shape.get_mut(axis) {
        *len = choose_k(source, *len);
    }
    let (values, indices) =
        (Tensor::<T>::output(source, &shape), Tensor::output_around(source, &shape));
    let is_valid = axis < shape.len() && shape[axis] <= x.shape[axis] && indices.shape == shape;
    agree_on_ids(
        (x.layout(), axis, which),
        is_valid,
        &values,
        &indices,
        |backend, values, indices| call!(backend, top_k(x.view(), axis, which, values, indices)),
    );
    if is_valid { Outcome::of_work(values.len()) } else { Outcome::Refused }
}

fn check_points<T: Real>(source: &mut Source) -> Outcome {
    // Only small integers sum alike in any order, as wide rows may.
    let (count, width, palette) = match source.below(30) {
        15 => (5, source.between(250, 300), Palette::SmallIntegers),
        16 => (70, 1, Palette::any(source)),
        _ => (shapes::length(source, 24), shapes::length(source, 11), Palette::any(source)),
    };
    let (points, rows) =
        (Tensor::<T>::input(source, &[count, width], palette), shapes::length(source, 20));
    let shape = shapes::around(source, &[rows, width]);
    let queries = source.flag().then(|| Tensor::<T>::input(source, &shape, palette));
    let (rows, candidates) =
        if queries.is_some() { (rows, count) } else { (count, count.saturating_sub(1)) };
    let k = choose_k(source, candidates);
    let (distances, neighbours) =
        (Tensor::<T>::output(source, &[rows, k]), Tensor::output_around(source, &[rows, k]));
    let fits = queries.as_ref().is_none_or(|queries| queries.shape == [rows, width]);
    let is_valid = fits && k <= candidates && neighbours.shape == [rows, k];
    let label = (points.layout(), queries.as_ref().map(Tensor::layout), k);
    agree_on_ids(label, is_valid, &distances, &neighbours, |backend, distances, neighbours| {
        call!(
            backend,
            knn(points.view(), queries.as_ref().map(Tensor::view), neighbours, distances)
        )
    });
    if fits {
        check_graphs(source, &points, queries.as_ref(), [rows, k.min(candidates), k]);
    }
    if is_valid { Outcome::of_work(distances.len()) } else { Outcome::Refused }
}

fn check_graphs<T: Real>(
    source: &mut Source,
    points: &Tensor<T>,
    queries: Option<&Tensor<T>>,
    [rows, k, most]: [usize; 3],
) {
    let (mut near, mut squares) = (vec![0; rows * k], vec![T::CANARY; rows * k]);
    let outputs = (
        ViewMut::new(&mut near, &[rows, k]).unwrap(),
        ViewMut::new(&mut squares, &[rows, k]).unwrap(),
    );
    let (points, queries) = (points.view(), queries.map(Tensor::view));
    reference::knn(points, queries, outputs.0, outputs.1).unwrap();
    let ends = |graph: Graph| graph.edges().map(|edge| (edge.src, edge.dst)).collect::<Vec<_>>();
    let all: Vec<_> = near.iter().enumerate().map(|(at, &src)| (src, (at / k) as u32)).collect();
    assert_eq!(
        ends(Graph::from_neighbours(points.shape()[0], &near, &mut vec![7; rows + 1]).unwrap()),
        all
    );

    let radius = source.pick(&[2.0, 4.0, 0.0, 8.0, f64::INFINITY, -1.0, f64::NAN]);
    let is_within = |at: &usize| squares[*at].wide() <= radius * radius;
    let (edges, lengths): (Vec<_>, Vec<_>) =
        (0..all.len()).filter(is_within).map(|at| (all[at], squares[at])).unzip();
    let (lack, radius) = (usize::from(source.one_in(12)), T::of(radius));
    for on in Backend::available() {
        let mut storage = vec![7; kernlet::radius_graph_storage_len(rows, k) - lack];
        let mut distances = vec![T::CANARY; rows * k];
        let built =
            kernlet::radius_graph(on, points, queries, radius, most, &mut storage, &mut distances)
                .map(ends);
        assert_eq!(
            built.as_ref().ok(),
            (lack == 0 && radius.wide() >= 0.0).then_some(&edges),
            "{on}"
        );
        match built {
            Ok(_) => assert_same_values(&distances[..edges.len()], &lengths, on),
            Err(_) => assert!(
                storage.iter().all(|&word| word == 7)
                    && distances.iter().all(|value| value.same(T::CANARY))
            ),
        }
    }
}
