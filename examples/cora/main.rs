//! `cargo run --release --example cora -- FOLDER [--train]`.
//!
//! Runs a GCN, a GraphSAGE and a GAT that DGL trained, forward and backward, and checks them against
//! DGL's logits and gradients. With `--train` it trains the GCN from random weights instead.
//! docs/graph-networks.md describes the folder.

#[path = "../common/mod.rs"]
mod common;
mod context;
mod gat;
mod gcn;
mod model;
mod parameter;
mod sage;
mod train;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use common::dataset::Dataset;
use common::{Result, npy};
use context::{Context, Storage};
use kernlet::Activation;
use model::{Layer, Model};
use parameter::Saved;

const LOGIT_TOLERANCE: f32 = 1e-4;
const GRADIENT_TOLERANCE: f32 = 1e-6;

fn main() -> ExitCode {
    common::exit_code(run())
}

fn run() -> Result<()> {
    let (flags, folders): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|arg| arg == "--train");
    let [folder] = &folders[..] else { return Err("usage: cora FOLDER [--train]".into()) };
    let (folder, mut storage) = (Path::new(folder), Storage::default());
    let data = Dataset::load(folder)?;
    let weights = flags.is_empty().then(|| folder.join("gcn/layer0.weight.npy"));
    let context = Context::load(folder, &data, weights.as_deref(), &mut storage)?;
    if !flags.is_empty() {
        return train::gcn(&context, &data);
    }
    check(&context, &data, &folder.join("gcn"), Activation::Relu, gcn::Gcn::load)?;
    check(&context, &data, &folder.join("sage"), Activation::Relu, sage::Sage::load)?;
    check(&context, &data, &folder.join("gat"), Activation::Elu(1.0), gat::Gat::load)
}

fn check<L: Layer>(
    context: &Context,
    data: &Dataset,
    folder: &Path,
    between: Activation<f32>,
    load: fn(&Context, Saved) -> Result<L>,
) -> Result<()> {
    let first =
        load(context, Saved { folder, layer: 0, inputs: context.words.num_src(), outputs: None })?;
    let second = load(
        context,
        Saved { folder, layer: 1, inputs: first.width(), outputs: Some(data.num_classes()) },
    )?;
    let mut model = Model::new(context, [first, second], between);
    model.forward(None)?;
    let loss = model.backward()?;

    let expected = npy::floats(
        &folder.join("logits.npy"),
        &[Some(data.num_nodes()), Some(data.num_classes())],
    )?;
    let (logit_error, mut gradient_error) = (model.logits.distance(&expected), 0.0f32);
    within(logit_error, LOGIT_TOLERANCE, &folder.join("logits.npy"))?;
    for parameter in model.parameters() {
        let (path, expected) = parameter.saved_gradient()?;
        let error = parameter.grad.distance(&expected);
        within(error, GRADIENT_TOLERANCE, &path)?;
        gradient_error = gradient_error.max(error);
    }

    let mut best = f64::INFINITY;
    for _ in 0..100 {
        let start = Instant::now();
        model.forward(None)?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!(
        "{}: {} of {} correct, loss {loss:.6}; off DGL's by {logit_error:.0e} in logits and {gradient_error:.0e} in gradients; inference {:.3} ms on {}",
        folder.file_name().unwrap_or_default().display(),
        data.correct(&model.logits.data),
        data.test_nodes.len(),
        best * 1e3,
        context.backend,
    );
    Ok(())
}

fn within(error: f32, tolerance: f32, path: &Path) -> Result<()> {
    if error <= tolerance {
        return Ok(());
    }
    Err(format!("{}: ours differ by {error:e}, more than {tolerance:e}", path.display()).into())
}
