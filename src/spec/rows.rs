//! The shapes of picked rows and of segments, each seen as a graph.

use crate::view::Layout;
use crate::{Error, Graph, Shape};

pub fn picked_shape(x: &Layout, count: usize) -> Result<Shape, Error> {
    x.rows("x").map(|_| x.with_rows(count))
}

/// `picked` has a row for each of `index`, which points into `table`.
pub fn check_picks<'a>(
    table: (&'static str, &Layout),
    index: &'a [u32],
    picked: (&'static str, &Layout),
    indptr: &'a mut [u32; 2],
) -> Result<Graph<'a>, Error> {
    let graph = Graph::picks(table.1.rows(table.0)?, index, indptr)?;
    picked.1.check_shape(picked.0, &table.1.with_rows(index.len()))?;
    Ok(graph)
}

pub fn segments_shape(indptr: &[u32], x: &Layout) -> Result<Shape, Error> {
    Ok(x.with_rows(Graph::segments(indptr, x.rows("x")?)?.num_dst()))
}

pub fn check_segments<'a>(
    indptr: &'a [u32],
    x: &Layout,
    (name, out): (&'static str, &Layout),
    arg: Option<&Layout>,
) -> Result<Graph<'a>, Error> {
    let graph = Graph::segments(indptr, x.rows("x")?)?;
    out.check_shape(name, &x.with_rows(graph.num_dst()))?;
    arg.map_or(Ok(()), |arg| arg.check_shape("arg", out.shape()))?;
    Ok(graph)
}
