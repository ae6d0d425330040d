//! Label propagation: `cargo run --release --example propagate [-- FOLDER]`.
//!
//! Without a folder it runs on Zachary's karate club. A folder holds `edges.npy` (2, E),
//! `labels.npy` (N), `train_nodes.npy` and `test_nodes.npy`, as int64, int32 or uint32.

mod common;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use common::Result;
use common::dataset::Dataset;
use kernlet::{Backend, EdgeOp, Graph, Message, On, Reduce, View, ViewMut, gsddmm, gspmm};

const ROUNDS: usize = 50;

fn main() -> ExitCode {
    common::exit_code(run())
}

fn run() -> Result<()> {
    let data = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => Dataset::karate_club(),
        [folder] => Dataset::load(Path::new(folder))?,
        _ => return Err("usage: propagate [FOLDER]".into()),
    };
    let mut storage = Vec::new();
    let graph = data.graph(&mut storage)?;
    let backend = Backend::detect();
    let scores = propagate(backend, &graph, &data)?;
    println!(
        "{} nodes, {} edges, {} known labels",
        graph.num_dst(),
        graph.num_edges(),
        data.train_nodes.len()
    );
    println!("{} of {} correct", data.correct(&scores), data.test_nodes.len());

    println!("edges whose ends agree least:");
    for (agreement, (a, b)) in agreements(backend, &graph, &data, &scores)?.iter().take(5) {
        println!("  {a:>4} - {b:<4} {agreement:.3}");
    }

    let (mut ours, mut scalar) = (Duration::MAX, Duration::MAX);
    for _ in 0..20 {
        for (backend, best) in [(backend, &mut ours), (Backend::SCALAR, &mut scalar)] {
            let start = Instant::now();
            propagate(backend, &graph, &data)?;
            *best = start.elapsed().min(*best);
        }
    }
    let ratio = scalar.as_secs_f64() / ours.as_secs_f64();
    println!(
        "{ROUNDS} rounds on {backend}: {ours:.1?}; on scalar: {scalar:.1?} ({ratio:.2} times as long)"
    );
    Ok(())
}

/// Each node's score for each class: the mean of its in-neighbours', unless its label is known.
fn propagate(backend: Backend, graph: &Graph, data: &Dataset) -> Result<Vec<f32>> {
    let shape @ [nodes, classes] = [data.num_nodes(), data.num_classes()];
    let reset_known = |scores: &mut [f32]| {
        for &node in &data.train_nodes {
            let row = &mut scores[node as usize * classes..][..classes];
            row.fill(0.0);
            row[data.labels[node as usize] as usize] = 1.0;
        }
    };
    let (mut scores, mut next) = (vec![0.0; nodes * classes], vec![0.0; nodes * classes]);
    reset_known(&mut scores);
    for _ in 0..ROUNDS {
        let message = Message::CopyLhs(View::new(&scores, &shape)?);
        gspmm(backend, graph, message, Reduce::Mean, ViewMut::new(&mut next, &shape)?)?;
        reset_known(&mut next);
        std::mem::swap(&mut scores, &mut next);
    }
    Ok(scores)
}

/// The dot product of the scores at the ends of each linked pair, from the lowest up. Nodes that
/// no label has reached have no opinion, and are left out.
fn agreements(
    backend: Backend,
    graph: &Graph,
    data: &Dataset,
    scores: &[f32],
) -> Result<Vec<(f32, (u32, u32))>> {
    let classes = data.num_classes();
    let view = View::new(scores, &[data.num_nodes(), classes])?;
    let mut dots = vec![0.0; graph.num_edges()];
    let out = ViewMut::new(&mut dots, &[graph.num_edges(), 1])?;
    gsddmm(backend, graph, EdgeOp::Dot(On::Src(view), On::Dst(view)), out)?;

    let is_reached =
        |node: u32| scores[node as usize * classes..][..classes].iter().any(|&score| score > 0.0);
    let mut pairs: Vec<_> = graph
        .edges()
        .filter(|edge| is_reached(edge.src) && is_reached(edge.dst))
        .map(|edge| (dots[edge.id as usize], (edge.src.min(edge.dst), edge.src.max(edge.dst))))
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    pairs.dedup();
    Ok(pairs)
}
