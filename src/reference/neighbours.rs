//! Nearest neighbours. A radius graph is those of them that are near enough.

use super::elements::{get, set, sum};
use super::top_k::ascending;
use crate::{Error, Float, View, ViewMut, spec};

/// The definition of [`knn`](crate::knn).
pub fn knn<T: Float>(
    points: View<T>,
    queries: Option<View<T>>,
    mut neighbours: ViewMut<u32>,
    mut distances: ViewMut<T>,
) -> Result<(), Error> {
    let k = spec::neighbours::check(
        points.layout(),
        queries.as_ref().map(View::layout),
        neighbours.layout(),
        distances.layout(),
    )?;
    let ([count, width], from) = (points.layout().lens("points")?, queries.unwrap_or(points));
    for query in 0..if k > 0 { from.shape()[0] } else { 0 } {
        let distance = |point| {
            let gaps =
                (0..width).map(|axis| get(&from, &[query, axis]) - get(&points, &[point, axis]));
            let squares = gaps.map(|gap| gap * gap);
            (
                if width <= 256 {
                    squares.fold(T::ZERO, |sum, square| sum + square)
                } else {
                    sum(squares)
                },
                point,
            )
        };
        let candidates = (0..count).filter(|&point| queries.is_some() || point != query);
        for (rank, (distance, point)) in ascending(candidates.map(distance)).take(k).enumerate() {
            set(&mut distances, &[query, rank], distance);
            set(&mut neighbours, &[query, rank], point as u32);
        }
    }
    Ok(())
}
