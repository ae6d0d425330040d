//! DGL's `GraphConv`: `D^-½ A D^-½ · x · weight + bias`, with self-loops.

use kernlet::*;

use crate::common::Result;
use crate::common::array::Array;
use crate::context::{Context, Features};
use crate::model::Layer;
use crate::parameter::{Parameter, Saved};

pub struct Gcn {
    weight: Parameter,
    bias: Parameter,
    projected: Array<f32>,
    grad_projected: Array<f32>,
}

impl Gcn {
    fn new(context: &Context, weight: Parameter, bias: Parameter) -> Self {
        let [projected, grad_projected] = [(); 2].map(|()| context.per_node(&bias.value.shape));
        Self { weight, bias, projected, grad_projected }
    }

    pub fn load(context: &Context, saved: Saved) -> Result<Self> {
        let weight = saved.array("weight", &[Some(saved.inputs), saved.outputs])?;
        let bias = saved.array("bias", &[Some(weight.value.shape[1])])?;
        Ok(Self::new(context, weight, bias))
    }

    pub fn glorot(
        context: &Context,
        rng: &mut Rng,
        shape @ [inputs, outputs]: [usize; 2],
    ) -> Result<Self> {
        let (mut weight, limit) = (Array::zeros(&shape), (6.0 / (inputs + outputs) as f32).sqrt());
        uniform(context.backend, rng, -limit, limit, weight.view_mut())?;
        Ok(Self::new(context, Parameter::new(weight), Parameter::new(Array::zeros(&[outputs]))))
    }
}

impl Layer for Gcn {
    fn width(&self) -> usize {
        self.bias.value.shape[0]
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        vec![&mut self.weight, &mut self.bias]
    }

    fn forward(&mut self, context: &Context, x: Features, out: &mut Array<f32>) -> Result<()> {
        context.project(x, &self.weight, &mut self.projected)?;
        let message = Message::Mul(self.projected.view(), context.norm.view());
        gspmm(context.backend, &context.looped, message, Reduce::Sum, out.view_mut())?;
        Ok(binary_in_place(
            context.backend,
            Arithmetic::Add,
            out.view_mut(),
            self.bias.value.view(),
        )?)
    }

    fn backward(
        &mut self,
        context: &Context,
        x: Features,
        grad_out: &Array<f32>,
        grad_x: Option<&mut Array<f32>>,
    ) -> Result<()> {
        let (on, message) =
            (context.backend, Message::Mul(self.projected.view(), context.norm.view()));
        reduce_axis(on, grad_out.view(), 0, Reduce::Sum, self.bias.grad.view_mut())?;
        let grad = Grad::Overwrite(self.grad_projected.view_mut());
        gspmm_backward(
            on,
            &context.looped,
            message,
            Reduced::Sum,
            grad_out.view(),
            grad,
            Grad::Skip,
        )?;
        context.project_backward(x, &mut self.weight, &self.grad_projected, grad_x)
    }
}
