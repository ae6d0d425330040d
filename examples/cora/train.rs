//! Trains the GCN as Kipf and Welling (2017) do.

use std::time::Instant;

use kernlet::{Activation, Adam, Rng, adam_step};

use crate::common::Result;
use crate::common::array::Array;
use crate::common::dataset::Dataset;
use crate::context::Context;
use crate::gcn::Gcn;
use crate::model::Model;

const HIDDEN: usize = 16;
const EPOCHS: u32 = 200;
const SEEDS: u64 = 5;

pub fn gcn(context: &Context, data: &Dataset) -> Result<()> {
    let (mut correct, mut best) = (0, f64::INFINITY);
    for seed in 0..SEEDS {
        let rng = &mut Rng::new(seed, 0);
        let first = Gcn::glorot(context, rng, [context.words.num_src(), HIDDEN])?;
        let second = Gcn::glorot(context, rng, [HIDDEN, data.num_classes()])?;
        let mut model = Model::new(context, [first, second], Activation::Relu);
        let mut moments: Vec<_> = model
            .parameters()
            .map(|parameter| [(); 2].map(|()| Array::zeros(&parameter.value.shape)))
            .collect();
        let options = Adam::new(0.01).weight_decay(5e-4);
        for epoch in 1..=EPOCHS {
            let start = Instant::now();
            model.forward(Some(rng))?;
            let loss = model.backward()?;
            for (parameter, [mean, square]) in model.parameters().zip(&mut moments) {
                adam_step(
                    context.backend,
                    options,
                    epoch,
                    parameter.grad.view(),
                    parameter.value.view_mut(),
                    mean.view_mut(),
                    square.view_mut(),
                )?;
            }
            best = best.min(start.elapsed().as_secs_f64());
            if epoch % 50 == 0 {
                model.forward(None)?;
                let so_far = data.correct(&model.logits.data);
                println!(
                    "seed {seed}, epoch {epoch:>3}: loss {loss:.3}, {so_far} of {} correct",
                    data.test_nodes.len()
                );
            }
        }
        correct += data.correct(&model.logits.data);
    }
    let accuracy = 100.0 * correct as f64 / (SEEDS as usize * data.test_nodes.len()) as f64;
    println!(
        "mean test accuracy over {SEEDS} seeds: {accuracy:.2}%; epoch {:.3} ms on {}",
        best * 1e3,
        context.backend
    );
    Ok(())
}
