//! Ranks and correlations. The reference is quadratic, so the standard library's sort stands in.

use kernlet::{
    Backend, Direction, Number, RankOptions, argsort, rank, rank_fast_scratch_len, spearman_matrix,
};

use crate::common::inputs::Array;
use crate::common::{Race, is_selected};

/// Many lanes in a row, so that the branch predictor cannot learn one.
fn lanes<X: Number + Default>(kind: &str, len: usize, value: impl Fn(u32) -> X) {
    let shape = [(100_000 / len).max(1), len];
    let name = format!("rank {kind} {}x{len}", shape[0]);
    if !is_selected(&name) {
        return;
    }
    let x = &Array::from_words(&shape, value);
    let ranked = |backend, out: &mut Array<f32>, scratch: &mut [u64]| {
        rank(backend, x.view(), 1, RankOptions::new(), out.view_mut(), scratch).unwrap()
    };
    Race::new(name, (Array::zeros(&shape), vec![0; rank_fast_scratch_len(len)]))
        .with("std argsort", |(_, scratch)| {
            for lane in x.chunks(len) {
                scratch.iter_mut().zip(0..len as u64).for_each(|(slot, at)| *slot = at);
                scratch[..len]
                    .sort_by(|&a, &b| lane[a as usize].partial_cmp(&lane[b as usize]).unwrap());
            }
        })
        .with("least scratch", move |(out, scratch)| {
            ranked(Backend::detect(), out, &mut scratch[..len])
        })
        .with_backends(move |backend, (out, scratch)| ranked(backend, out, scratch))
        .print();
}

pub fn run() {
    for len in [16, 64, 256, 10_000, 1_000_000] {
        lanes("f32", len, |word| word as i32 as f32);
        lanes("f32 ties", len, |word| (word % 10) as f32);
        lanes("f64", len, |word| f64::from(word as i32) / 3.0);
        lanes("i16", len, |word| word as i16);

        let (x, pairs) = (Array::<f32>::random(&[len]), Array::<f32>::random(&[len, 8]));
        let scratch = || vec![0; 10 * len + rank_fast_scratch_len(len)];
        Race::new(format!("argsort {len}"), (Array::zeros(&[len]), scratch()))
            .with_backends(|backend, (out, scratch)| {
                argsort(backend, x.view(), 0, Direction::Ascending, out.view_mut(), scratch)
                    .unwrap()
            })
            .print();
        Race::new(format!("spearman_matrix {len}x8"), (Array::<f32>::zeros(&[8, 8]), scratch()))
            .with_backends(|backend, (out, scratch)| {
                spearman_matrix(backend, pairs.view(), out.view_mut(), scratch).unwrap()
            })
            .print();
    }
}
