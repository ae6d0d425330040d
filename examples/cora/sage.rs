//! DGL's `SAGEConv` with the mean: `x · own + bias + mean over in-neighbours of x · neighbours`.

use kernlet::*;

use crate::common::Result;
use crate::common::array::Array;
use crate::context::{Context, Features};
use crate::model::Layer;
use crate::parameter::{Parameter, Saved};

pub struct Sage {
    own: Parameter,
    neighbours: Parameter,
    bias: Parameter,
    projected: Array<f32>,
    grad_projected: Array<f32>,
}

impl Sage {
    pub fn load(context: &Context, saved: Saved) -> Result<Self> {
        let own = saved.linear("fc_self.weight")?;
        let outputs = Some(own.value.shape[1]);
        let neighbours = Saved { outputs, ..saved }.linear("fc_neigh.weight")?;
        let bias = saved.array("fc_self.bias", &[outputs])?;
        let [projected, grad_projected] = [(); 2].map(|()| context.per_node(&bias.value.shape));
        Ok(Self { own, neighbours, bias, projected, grad_projected })
    }
}

impl Layer for Sage {
    fn width(&self) -> usize {
        self.own.value.shape[1]
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        vec![&mut self.own, &mut self.neighbours, &mut self.bias]
    }

    fn forward(&mut self, context: &Context, x: Features, out: &mut Array<f32>) -> Result<()> {
        let on = context.backend;
        context.project(x, &self.neighbours, &mut self.projected)?;
        gspmm(
            on,
            &context.graph,
            Message::CopyLhs(self.projected.view()),
            Reduce::Mean,
            out.view_mut(),
        )?;
        context.project(x, &self.own, &mut self.projected)?;
        for term in [&self.projected, &self.bias.value] {
            binary_in_place(on, Arithmetic::Add, out.view_mut(), term.view())?;
        }
        Ok(())
    }

    fn backward(
        &mut self,
        context: &Context,
        x: Features,
        grad_out: &Array<f32>,
        mut grad_x: Option<&mut Array<f32>>,
    ) -> Result<()> {
        // The gradient of a copy needs only its operand's shape.
        let (on, message) = (context.backend, Message::CopyLhs(self.projected.view()));
        let grad = Grad::Overwrite(self.grad_projected.view_mut());
        gspmm_backward(
            on,
            &context.graph,
            message,
            Reduced::Mean,
            grad_out.view(),
            grad,
            Grad::Skip,
        )?;
        reduce_axis(on, grad_out.view(), 0, Reduce::Sum, self.bias.grad.view_mut())?;
        context.project_backward(x, &mut self.own, grad_out, grad_x.as_deref_mut())?;
        context.project_backward(x, &mut self.neighbours, &self.grad_projected, grad_x)
    }
}
