//! The graphs and inputs that every model shares, and products with sparse or dense features.

use std::path::Path;

use kernlet::*;

use crate::common::array::Array;
use crate::common::dataset::Dataset;
use crate::common::{Result, npy};
use crate::parameter::Parameter;

#[derive(Default)]
pub struct Storage([Vec<u32>; 3]);

pub struct Context<'a> {
    pub backend: Backend,
    pub graph: Graph<'a>,
    /// With self-loops, and GCN's weight for each of those edges.
    pub looped: Graph<'a>,
    pub norm: Array<f32>,
    /// A sparse matrix is a graph: here from each word to the papers that use it, with a weight.
    pub words: Graph<'a>,
    pub word_weights: Array<f32>,
    /// `NO_LABEL` but for the training nodes.
    pub labels: Vec<u32>,
}

/// A layer's input.
#[derive(Clone, Copy)]
pub enum Features<'a> {
    /// A weight for each edge of `Context::words`.
    Sparse(&'a Array<f32>),
    Dense(&'a Array<f32>),
}

impl<'a> Context<'a> {
    /// The last words may be unused, so saved `weights`, with a row for each, give their number.
    pub fn load(
        folder: &Path,
        data: &Dataset,
        weights: Option<&Path>,
        Storage([plain, looped, words]): &'a mut Storage,
    ) -> Result<Self> {
        let (backend, nodes, graph) = (Backend::detect(), data.num_nodes(), data.graph(plain)?);
        looped.resize(Graph::storage_len(nodes, graph.num_edges() + nodes), 0);
        let looped = graph.with_self_loops(looped)?;
        let mut norm = Array::zeros(&[looped.num_edges()]);
        gcn_norm(backend, &looped, norm.view_mut(), &mut vec![0; nodes])?;

        // More words than this would be a wrong file, and a vast allocation.
        const MOST_WORDS: usize = 1 << 22;
        let path = folder.join("words.npy");
        let pairs = npy::indices(&path, &[Some(2), None], MOST_WORDS.max(nodes))?.data;
        let (paper, word) = pairs.split_at(pairs.len() / 2);
        let mut vocabulary = word.iter().max().map_or(0, |&last| last as usize + 1);
        if let Some(weights) = weights {
            let rows = npy::floats(weights, &[None, None])?.shape[0];
            if rows < vocabulary {
                let (weights, words) = (weights.display(), path.display());
                return Err(
                    format!("{weights} has {rows} rows, but {words} needs {vocabulary}").into()
                );
            }
            vocabulary = rows;
        }
        words.resize(Graph::storage_len(nodes, word.len()), 0);
        let words = Graph::from_coo(vocabulary, nodes, word, paper, words)
            .map_err(|_| format!("{}: names a node outside 0..{nodes}", path.display()))?;
        let (mut counts, mut word_weights) = (vec![0; nodes], Array::zeros(&[word.len()]));
        words.in_degrees(&mut counts)?;
        for (weight, &paper) in word_weights.data.iter_mut().zip(paper) {
            *weight = 1.0 / counts[paper as usize] as f32;
        }

        let mut labels = vec![NO_LABEL; nodes];
        for &node in &data.train_nodes {
            labels[node as usize] = data.labels[node as usize];
        }
        Ok(Self { backend, graph, looped, norm, words, word_weights, labels })
    }

    /// An array with a row for each node.
    pub fn per_node(&self, features: &[usize]) -> Array<f32> {
        Array::zeros(&[&[self.graph.num_dst()], features].concat())
    }

    /// `out = x · weight`.
    pub fn project(&self, x: Features, weight: &Parameter, out: &mut Array<f32>) -> Result<()> {
        let (on, weight, out) = (self.backend, weight.value.view(), out.rows_mut());
        Ok(match x {
            Features::Sparse(x) => {
                gspmm(on, &self.words, Message::Mul(weight, x.view()), Reduce::Sum, out)
            }
            Features::Dense(x) => matmul(on, 1.0, x.view(), weight, 0.0, out),
        }?)
    }

    /// Writes the weight's gradient, and adds to `grad_x` if there is one.
    pub fn project_backward(
        &self,
        x: Features,
        weight: &mut Parameter,
        grad_out: &Array<f32>,
        grad_x: Option<&mut Array<f32>>,
    ) -> Result<()> {
        let (on, value, grad, grad_out) =
            (self.backend, weight.value.view(), weight.grad.view_mut(), grad_out.rows());
        match x {
            Features::Sparse(x) => gspmm_backward(
                on,
                &self.words,
                Message::Mul(value, x.view()),
                Reduced::Sum,
                grad_out,
                Grad::Overwrite(grad),
                Grad::Skip,
            ),
            Features::Dense(x) => matmul(on, 1.0, x.view().transpose(), grad_out, 0.0, grad),
        }?;
        if let Some(grad_x) = grad_x {
            matmul(on, 1.0, grad_out, value.transpose(), 1.0, grad_x.view_mut())?;
        }
        Ok(())
    }
}
