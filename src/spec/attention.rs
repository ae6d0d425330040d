//! The scores of attention, and the shapes that go with them.

use super::elementwise::check_not_negative;
use crate::view::Layout;
use crate::{Error, Float, Graph, View};

/// How [`attention`](crate::attention) scores the edge from `u` into `v`, for each head.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Scores<'a, T> {
    /// `leaky_relu(src[u] + dst[v], slope)`, as in GAT.
    Additive {
        /// Of shape (`num_src`, heads).
        src: View<'a, T>,
        /// Of shape (`num_dst`, heads).
        dst: View<'a, T>,
        /// What a negative sum is multiplied by.
        slope: T,
    },
    /// `scale · keys[u] · queries[v]`, as in a graph Transformer.
    Dot {
        /// Of shape (`num_src`, heads, depth).
        keys: View<'a, T>,
        /// Of shape (`num_dst`, heads, depth).
        queries: View<'a, T>,
        /// Usually `1 / √depth`.
        scale: T,
    },
}

/// [`Scores`] of either kind, with their views by reference.
#[derive(Clone, Copy)]
pub struct Scoring<'a, T> {
    pub is_dot: bool,
    /// On sources, and on destinations.
    pub operands: [&'a View<'a, T>; 2],
    /// The slope or the scale.
    pub factor: T,
}

impl<T: Copy> Scores<'_, T> {
    pub(crate) fn scoring(&self) -> Scoring<'_, T> {
        match self {
            Self::Additive { src, dst, slope } => {
                Scoring { is_dot: false, operands: [src, dst], factor: *slope }
            }
            Self::Dot { keys, queries, scale } => {
                Scoring { is_dot: true, operands: [keys, queries], factor: *scale }
            }
        }
    }
}

/// Returns the number of heads, the width of a head's values, and the terms of a dot product.
#[inline(always)]
pub fn check<T: Float>(
    graph: &Graph,
    &Scoring { is_dot, operands: [src, dst], factor }: &Scoring<T>,
    values: &Layout,
    out: &Layout,
) -> Result<[usize; 3], Error> {
    let [_, heads, width] = values.lens("values")?;
    values.check_rows("values", graph.num_src())?;
    out.check_shape("out", &[graph.num_dst(), heads, width])?;
    let (names, depth) = if is_dot {
        (["keys", "queries", "scale"], src.layout().lens::<3>("keys")?[2])
    } else {
        (["src", "dst", "slope"], 0)
    };
    for (name, view, rows) in [(names[0], src, graph.num_src()), (names[1], dst, graph.num_dst())] {
        let shape = [rows, heads, depth];
        view.layout().check_shape(name, if is_dot { &shape } else { &shape[..2] })?;
    }
    check_not_negative(names[2], factor)?;
    Ok([heads, width, depth])
}
