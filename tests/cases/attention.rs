//! Attention in one pass, with either kind of score.

use kernlet::Scores;

use super::compare::{agree, call, sum_bound};
use super::edges::Edges;
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let edges = Edges::arbitrary(source);
    let whole = edges.graph();
    let first = if source.one_in(4) { source.below(whole.num_dst() + 1) } else { 0 };
    let graph = whole.rows(first..whole.num_dst()).unwrap();
    // The reference scores each edge again for each column.
    let (most_heads, most_width, most_depth) =
        source.pick(&[(9, 4, 5), (2, 70, 3), (2, 4, 40), (5, 17, 2), (5, 2, 40)]);
    let [heads, width, depth] =
        [most_heads, most_width, most_depth].map(|most| shapes::length(source, most));
    let (is_dot, mut is_valid) = (source.flag(), true);
    let factor = if source.one_in(24) {
        source.pick(&[-1.0, f64::NAN])
    } else {
        source.pick(&[0.25, 1.0, 0.0])
    };
    // Infinite scores and NaN, but not where the order of a dot product's terms would decide them.
    let palette = if is_dot { Palette::Ordinary } else { Palette::for_sums(source) };
    let mut input = |source: &mut Source, shape: &[usize], palette| {
        let drawn = if source.one_in(4) { shapes::around(source, shape) } else { shape.to_vec() };
        is_valid &= drawn == shape;
        Tensor::<T>::input(source, &drawn, palette)
    };
    // Scores so far apart that a softmax must subtract their greatest.
    let spread = if is_dot { 1.0 } else { source.pick(&[1.0, 64.0]) };
    let [src, dst] = [graph.num_src(), graph.num_dst()].map(|rows| {
        let terms = input(source, &[rows, heads, depth][..2 + usize::from(is_dot)], palette);
        terms.map(|term| T::of(term.wide() * spread))
    });
    let values = input(source, &[graph.num_src(), heads, width], Palette::Ordinary);
    let shape = [graph.num_dst(), heads, width];
    let out = Tensor::<T>::output_around(source, &shape);
    let scores = if is_dot {
        Scores::Dot { keys: src.view(), queries: dst.view(), scale: T::of(factor) }
    } else {
        Scores::Additive { src: src.view(), dst: dst.view(), slope: T::of(factor) }
    };
    // No value or term exceeds 4 in size, and an error in a score is a relative one in two weights.
    let of_scores = if is_dot { 2.0 * sum_bound::<T>(depth, 16.0 * depth as f64) } else { 0.0 };
    let bound = 4.0 * (of_scores + 8.0 * T::EPS) + 2.0 * sum_bound::<T>(edges.src.len(), 4.0);
    agree(
        (is_dot, factor, src.layout(), values.layout()),
        is_valid && factor >= 0.0 && out.shape == shape,
        std::slice::from_ref(&out),
        |backend, out| call!(backend, attention(&graph, scores, values.view(), out[0].view_mut())),
        || vec![vec![bound; out.len()]],
    )
}
