//! Attention over a graph's edges, in one pass.

use super::compiled;
use crate::spec::attention::Scoring;
use crate::{Backend, Error, Float, Graph, Scores, View, ViewMut, run};

/// `out[v, h] = Σ softmax(scores)[e, h] · values[u, h]`, over the edges `e` from `u` into `v`, for each head `h`.
///
/// It is [`gsddmm`](crate::gsddmm), [`edge_softmax`](crate::edge_softmax) and [`gspmm`](crate::gspmm) in one
/// call, without an array for the edges. `values` is (`num_src`, heads, width), and `out` (`num_dst`, heads,
/// width). A node gets 0 if it has no in-edges, or all their scores are −∞. Each sum is divided last, so it
/// overflows where the plain sum of those values would. `graph` may be a part made by [`Graph::rows`].
///
/// # Errors
/// If a shape does not fit, or the slope or scale is negative or not finite.
///
/// ```
/// use kernlet::{Backend, Graph, Scores, View, ViewMut, attention};
///
/// // Two nodes report to a third. The first head weighs them alike, and the second ignores one.
/// let graph = Graph::from_csr(2, &[0, 2], &[0, 1])?;
/// let src = View::new(&[1.0f32, 0.0, 1.0, 200.0], &[2, 2])?;
/// let scores = Scores::Additive { src, dst: View::new(&[0.0; 2], &[1, 2])?, slope: 0.2 };
/// let (values, mut out) = (View::new(&[2.0, 2.0, 4.0, 4.0], &[2, 2, 1])?, [0.0; 2]);
/// attention(Backend::detect(), &graph, scores, values, ViewMut::new(&mut out, &[1, 2, 1])?)?;
/// assert_eq!(out, [3.0, 4.0]);
/// # Ok::<(), kernlet::Error>(())
/// ```
pub fn attention<T: Float>(
    backend: Backend,
    graph: &Graph,
    scores: Scores<T>,
    values: View<T>,
    mut out: ViewMut<T>,
) -> Result<(), Error> {
    run_attention(backend, graph, &scores.scoring(), &values, &mut out)
}

compiled!(
    pub(crate) fn run_attention<T: Float>(
        backend: Backend,
        graph: &Graph,
        scoring: &Scoring<T>,
        values: &View<T>,
        out: &mut ViewMut<T>,
    ) -> Result<(), Error> {
        run::attention::attend(backend, graph, scoring, values, out)
    }
);
