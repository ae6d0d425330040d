//! Neighbours, top-k, layer norm, element-wise functions and samplers.

use kernlet::*;

use crate::common::inputs::{Array, Edges};
use crate::common::{Race, race};

pub fn run() {
    let (x, shape) = (Array::<f32>::random(&[128, 32]), &[128, 32]);
    let (x, like, name) =
        (x.view(), || Array::<f32>::zeros(shape), |work| format!("layers {work}"));
    let row = x.select(0, 0).unwrap();
    let best = || (Array::<f32>::zeros(&[128, 4]), Array::<u32>::zeros(&[128, 4]));
    race!(name("knn"), best(), |out| knn(x, None, out.1.view_mut(), out.0.view_mut()));
    race!(name("top_k"), best(), |out| top_k(
        x,
        1,
        Extremum::Max,
        out.0.view_mut(),
        out.1.view_mut()
    ));
    race!(name("layer_norm"), like(), |out| layer_norm(
        x,
        Some(row),
        Some(row),
        1e-5,
        out.view_mut()
    ));
    race!(name("layer_norm_backward"), (like(), Array::zeros(&[32])), |out| layer_norm_backward(
        x,
        Some(row),
        1e-5,
        x,
        out.0.view_mut(),
        [Some(out.1.view_mut()), None]
    ));
    race!(name("log_softmax"), like(), |out| log_softmax(x, 1, out.view_mut()));
    race!(name("exp"), like(), |out| unary(Unary::Exp, x, out.view_mut()));
    race!(name("log"), like(), |out| unary(Unary::Log, x, out.view_mut()));
    race!(name("max"), like(), |out| extremum(Extremum::Max, x, row, out.view_mut()));
    race!(name("gelu"), like(), |out| activate(Activation::Gelu, x, out.view_mut()));

    let (a, rng) = (View::scalar(&12.5), || Rng::new(1, 0));
    race!(name("exponential"), (rng(), like()), |out| exponential(&mut out.0, a, out.1.view_mut()));
    race!(name("gamma"), (rng(), like()), |out| gamma(&mut out.0, a, a, out.1.view_mut()));
    race!(name("beta"), (rng(), like()), |out| beta(&mut out.0, a, a, out.1.view_mut()));
    race!(name("poisson"), (rng(), Array::zeros(shape)), |out| poisson(
        &mut out.0,
        a,
        out.1.view_mut()
    ));

    Race::new(name("radius_graph"), ([0; radius_graph_storage_len(128, 4)], [0.0; 128 * 4]))
        .with_backends(|on, (storage, squares)| {
            _ = radius_graph(on, x, None, 4.0, 4, storage, squares).unwrap()
        })
        .print();
    let (src, dst): (Vec<_>, Vec<_>) =
        Edges::random(100, 400).graph.edges().map(|edge| (edge.src, edge.dst)).unzip();
    Race::new(name("pyg_norm"), ([0; 500], [0; 500], [0.0f32; 500]))
        .with("scalar", |(from, to, norm)| {
            let len = replace_self_loops(100, [&src, &dst], None, 1.0, [from, to], norm).unwrap();
            pyg_norm([&from[..len], &to[..len]], &mut norm[..len], &mut [0.0; 100]).unwrap();
        })
        .print();
}
