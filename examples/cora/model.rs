//! Two layers with an activation between them. Every buffer is made once, beforehand.

use kernlet::*;

use crate::common::Result;
use crate::common::array::Array;
use crate::context::{Context, Features};
use crate::parameter::Parameter;

const DROPOUT: f32 = 0.5;

pub trait Layer {
    /// The number of features that it gives each node.
    fn width(&self) -> usize;
    fn parameters(&mut self) -> Vec<&mut Parameter>;
    fn forward(&mut self, context: &Context, x: Features, out: &mut Array<f32>) -> Result<()>;
    /// Writes the gradients of its parameters, and adds to `grad_x` if there is one.
    fn backward(
        &mut self,
        context: &Context,
        x: Features,
        grad_out: &Array<f32>,
        grad_x: Option<&mut Array<f32>>,
    ) -> Result<()>;
}

pub struct Model<'a, L> {
    context: &'a Context<'a>,
    layers: [L; 2],
    between: Activation<f32>,
    /// The input after dropout, and the generator as it was before that of `hidden`.
    thinned: Array<f32>,
    replay: Option<Rng>,
    hidden: Array<f32>,
    grad_hidden: Array<f32>,
    pub logits: Array<f32>,
    grad_logits: Array<f32>,
}

impl<'a, L: Layer> Model<'a, L> {
    pub fn new(context: &'a Context<'a>, layers: [L; 2], between: Activation<f32>) -> Self {
        let [hidden, grad_hidden, logits, grad_logits] =
            [0, 0, 1, 1].map(|layer| context.per_node(&[layers[layer].width()]));
        let thinned = Array::zeros(&context.word_weights.shape);
        Self {
            context,
            layers,
            between,
            thinned,
            replay: None,
            hidden,
            grad_hidden,
            logits,
            grad_logits,
        }
    }

    pub fn parameters(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.layers.iter_mut().flat_map(L::parameters)
    }

    /// With a generator, there is dropout before each layer. That suits ReLU alone, whose gradient
    /// does not mind that its result was scaled.
    pub fn forward(&mut self, mut rng: Option<&mut Rng>) -> Result<()> {
        let (on, mut input) = (self.context.backend, &self.context.word_weights);
        if let Some(rng) = &mut rng {
            dropout(on, rng, DROPOUT, input.view(), self.thinned.view_mut())?;
            input = &self.thinned;
        }
        self.layers[0].forward(self.context, Features::Sparse(input), &mut self.hidden)?;
        activate_in_place(on, self.between, self.hidden.view_mut())?;
        self.replay = rng.as_deref().cloned();
        if let Some(rng) = rng {
            dropout_in_place(on, rng, DROPOUT, self.hidden.view_mut())?;
        }
        self.layers[1].forward(self.context, Features::Dense(&self.hidden), &mut self.logits)
    }

    /// Returns the loss of the last forward pass.
    pub fn backward(&mut self) -> Result<f32> {
        let (context, on, mut input) =
            (self.context, self.context.backend, &self.context.word_weights);
        let loss = cross_entropy(
            on,
            self.logits.view(),
            &context.labels,
            Some(self.grad_logits.view_mut()),
        )?;
        fill(on, 0.0, self.grad_hidden.view_mut());
        self.layers[1].backward(
            context,
            Features::Dense(&self.hidden),
            &self.grad_logits,
            Some(&mut self.grad_hidden),
        )?;
        if let Some(mut replay) = self.replay.clone() {
            dropout_in_place(on, &mut replay, DROPOUT, self.grad_hidden.view_mut())?;
            input = &self.thinned;
        }
        activate_backward_in_place(
            on,
            self.between,
            self.hidden.view(),
            self.grad_hidden.view_mut(),
        )?;
        self.layers[0].backward(context, Features::Sparse(input), &self.grad_hidden, None)?;
        Ok(loss)
    }
}
