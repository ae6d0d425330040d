//! DGL's `GATConv`, with self-loops: each head takes a weighted sum of `z = x · weight`, by the
//! softmax over in-edges of `LeakyReLU(z[u] · left + z[v] · right)`.

use kernlet::*;

use crate::common::Result;
use crate::common::array::Array;
use crate::context::{Context, Features};
use crate::model::Layer;
use crate::parameter::{Parameter, Saved};

const LEAKY: Activation<f32> = Activation::LeakyRelu(0.2);

pub struct Gat {
    weight: Parameter,
    bias: Parameter,
    /// The left and the right vector: (1, heads, width).
    vectors: [Parameter; 2],
    /// (nodes, heads, width).
    z: Array<f32>,
    grad_z: Array<f32>,
    product: Array<f32>,
    /// What a node adds to a score as source and as destination: (nodes, heads, 1).
    halves: [Array<f32>; 2],
    grad_halves: [Array<f32>; 2],
    /// (edges, heads, 1).
    scores: Array<f32>,
    attention: Array<f32>,
    grad_edges: Array<f32>,
}

impl Gat {
    pub fn load(context: &Context, saved: Saved) -> Result<Self> {
        let left = saved.array("attn_l", &[Some(1), None, None])?;
        let (heads, width) = (left.value.shape[1], left.value.shape[2]);
        let right = saved.array("attn_r", &[1, heads, width].map(Some))?;
        let outputs = Some(heads * width);
        if saved.outputs.is_some_and(|wanted| wanted != heads * width) {
            return Err(format!(
                "{}: does not give a score for each class",
                saved.path("attn_l").display()
            )
            .into());
        }
        let (weight, bias) =
            (Saved { outputs, ..saved }.linear("fc.weight")?, saved.array("bias", &[outputs])?);
        let [z, grad_z, product] = [(); 3].map(|()| context.per_node(&[heads, width]));
        let [halves, grad_halves] =
            [[(); 2]; 2].map(|pair| pair.map(|()| context.per_node(&[heads, 1])));
        let [scores, attention, grad_edges] =
            [(); 3].map(|()| Array::zeros(&[context.looped.num_edges(), heads, 1]));
        Ok(Self {
            weight,
            bias,
            vectors: [left, right],
            z,
            grad_z,
            product,
            halves,
            grad_halves,
            scores,
            attention,
            grad_edges,
        })
    }
}

fn add_ends([left, right]: &[Array<f32>; 2]) -> EdgeOp<'_, f32> {
    EdgeOp::Add(On::Src(left.view()), On::Dst(right.view()))
}

impl Layer for Gat {
    fn width(&self) -> usize {
        self.weight.value.shape[1]
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        let [left, right] = &mut self.vectors;
        vec![&mut self.weight, &mut self.bias, left, right]
    }

    fn forward(&mut self, context: &Context, x: Features, out: &mut Array<f32>) -> Result<()> {
        let (on, graph) = (context.backend, &context.looped);
        context.project(x, &self.weight, &mut self.z)?;
        for (vector, half) in self.vectors.iter().zip(&mut self.halves) {
            binary(
                on,
                Arithmetic::Mul,
                self.z.view(),
                vector.value.view(),
                self.product.view_mut(),
            )?;
            reduce_axis(on, self.product.view(), 2, Reduce::Sum, half.rows_mut())?;
        }
        gsddmm(on, graph, add_ends(&self.halves), self.scores.view_mut())?;
        activate_in_place(on, LEAKY, self.scores.view_mut())?;
        edge_softmax(on, graph, self.scores.view(), self.attention.view_mut())?;
        let message = Message::Mul(self.z.view(), self.attention.view());
        gspmm(on, graph, message, Reduce::Sum, ViewMut::new(&mut out.data, &self.z.shape)?)?;
        binary_in_place(on, Arithmetic::Add, out.view_mut(), self.bias.value.view())?;
        Ok(())
    }

    fn backward(
        &mut self,
        context: &Context,
        x: Features,
        grad_out: &Array<f32>,
        grad_x: Option<&mut Array<f32>>,
    ) -> Result<()> {
        let (on, graph, z) = (context.backend, &context.looped, self.z.view());
        reduce_axis(on, grad_out.view(), 0, Reduce::Sum, self.bias.grad.view_mut())?;
        let (message, by_head) =
            (Message::Mul(z, self.attention.view()), View::new(&grad_out.data, z.shape())?);
        let [for_z, for_attention] =
            [&mut self.grad_z, &mut self.grad_edges].map(|grad| Grad::Overwrite(grad.view_mut()));
        gspmm_backward(on, graph, message, Reduced::Sum, by_head, for_z, for_attention)?;
        edge_softmax_backward_in_place(
            on,
            graph,
            self.attention.view(),
            self.grad_edges.view_mut(),
        )?;
        activate_backward_in_place(on, LEAKY, self.scores.view(), self.grad_edges.view_mut())?;
        let [for_left, for_right] =
            self.grad_halves.each_mut().map(|grad| Grad::Overwrite(grad.view_mut()));
        gsddmm_backward(
            on,
            graph,
            add_ends(&self.halves),
            self.grad_edges.view(),
            for_left,
            for_right,
        )?;
        for (vector, grad) in self.vectors.iter_mut().zip(&self.grad_halves) {
            binary(on, Arithmetic::Mul, z, grad.view(), self.product.view_mut())?;
            reduce_axis(
                on,
                self.product.view(),
                0,
                Reduce::Sum,
                vector.grad.view_mut().select(0, 0)?,
            )?;
            binary(on, Arithmetic::Mul, vector.value.view(), grad.view(), self.product.view_mut())?;
            axpy(on, 1.0, self.product.view(), self.grad_z.view_mut())?;
        }
        context.project_backward(x, &mut self.weight, &self.grad_z, grad_x)
    }
}
