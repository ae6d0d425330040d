//! The shapes of a search for neighbours.

use super::top_k::check_k;
use crate::error::{check_count, check_domain};
use crate::view::Layout;
use crate::{Error, Float};

/// The storage that [`radius_graph`](crate::radius_graph) needs. Saturates at `usize::MAX`.
pub const fn radius_graph_storage_len(num_queries: usize, most: usize) -> usize {
    num_queries.saturating_add(1).saturating_add(num_queries.saturating_mul(most))
}

/// Returns the number of queries, and of the candidates of each.
#[inline(always)]
pub fn check_points(
    [count, width]: [usize; 2],
    queries: Option<[usize; 2]>,
) -> Result<[usize; 2], Error> {
    check_count("points", count)?;
    match queries {
        Some([_, actual]) if actual != width => {
            Err(Error::WrongShape { operand: "queries", axis: 1, expected: width, actual })
        }
        Some([num_queries, _]) => Ok([num_queries, count]),
        None => Ok([count, count.saturating_sub(1)]),
    }
}

pub fn check_views(points: &Layout, queries: Option<&Layout>) -> Result<[usize; 2], Error> {
    check_points(
        points.lens("points")?,
        queries.map(|queries| queries.lens("queries")).transpose()?,
    )
}

/// Returns k.
pub fn check(
    points: &Layout,
    queries: Option<&Layout>,
    neighbours: &Layout,
    distances: &Layout,
) -> Result<usize, Error> {
    let ([num_queries, candidates], [_, k]) =
        (check_views(points, queries)?, neighbours.lens("neighbours")?);
    neighbours.check_shape("neighbours", &[num_queries, k])?;
    distances.check_shape("distances", &[num_queries, k])?;
    check_k(k, candidates).map(|()| k)
}

pub fn check_radius<T: Float>(radius: T) -> Result<(), Error> {
    check_domain(radius >= T::ZERO, "radius", "at least 0")
}
