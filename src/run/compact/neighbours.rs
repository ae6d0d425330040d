//! Nearest neighbours.

use crate::error::check_len;
use crate::micro::neighbours::Search;
use crate::micro::parts::{Line, Matrix};
use crate::spec::compact::check_shape;
use crate::view::{Rows, RowsMut};
use crate::{Backend, Error, spec};

#[inline(always)]
pub fn knn(
    backend: Backend,
    points: Rows<f32>,
    queries: Option<Rows<f32>>,
    neighbours: &mut [u32],
    distances: RowsMut<f32>,
) -> Result<(), Error> {
    let ([count, width], distances) = (points.shape(), distances.as_rows());
    let [num_queries, candidates] =
        spec::neighbours::check_points([count, width], queries.map(|rows| rows.shape()))?;
    let [_, k] = distances.shape();
    check_shape("distances", [num_queries, k], distances.shape())?;
    check_len("neighbours", num_queries.wrapping_mul(k), neighbours.len())?;
    spec::top_k::check_k(k, candidates)?;
    let search = &Search {
        points: Matrix::from_rows(points.line()),
        count,
        queries: Matrix::from_rows(queries.unwrap_or(points).line()),
        num_queries,
        is_own: queries.is_none(),
        width,
        k,
        neighbours: Matrix::from_rows(Line::new(neighbours.as_mut_ptr(), k as isize)),
        distances: Matrix::from_rows(distances.line()),
    };
    if !distances.is_empty() {
        // SAFETY: the lengths have just been checked, and both outputs are mutable.
        unsafe { crate::run::neighbours::run(backend, search) };
    }
    Ok(())
}
