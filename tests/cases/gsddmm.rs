//! gsddmm on every backend against the reference.

use kernlet::{EdgeOp, On, View, reference};

use super::compare::{agree, call, exact, sum_bounds};
use super::edges::Edges;
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub const OPS: [&str; 7] = ["dot", "mul", "add", "sub", "div", "copy_lhs", "copy_rhs"];
/// DGL's names for the source, the destination and the edge.
pub const TARGETS: [char; 3] = ['u', 'v', 'e'];

pub fn on<T>(target: char, view: View<T>) -> On<T> {
    match target {
        'u' => On::Src(view),
        'v' => On::Dst(view),
        _ => On::Edge(view),
    }
}

pub fn edge_op<'a, T>(op: &str, lhs: On<'a, T>, rhs: On<'a, T>) -> EdgeOp<'a, T> {
    match op {
        "add" => EdgeOp::Add(lhs, rhs),
        "sub" => EdgeOp::Sub(lhs, rhs),
        "mul" => EdgeOp::Mul(lhs, rhs),
        "div" => EdgeOp::Div(lhs, rhs),
        "dot" => EdgeOp::Dot(lhs, rhs),
        "copy_lhs" => EdgeOp::Copy(lhs),
        "copy_rhs" => EdgeOp::Copy(rhs),
        _ => panic!("no op {op}"),
    }
}

pub fn row_count(edges: &Edges, target: char) -> usize {
    match target {
        'u' => edges.num_src,
        'v' => edges.indptr.len() - 1,
        _ => edges.src.len(),
    }
}

pub struct Case<T> {
    pub edges: Edges,
    pub op: &'static str,
    pub targets: [char; 2],
    pub palette: Palette,
    pub operands: [Tensor<T>; 2],
}

impl<T: Real> Case<T> {
    /// Row-major operands with these feature shapes.
    pub fn dense(
        source: &mut Source,
        edges: &Edges,
        op: &'static str,
        targets: [char; 2],
        features: [&[usize]; 2],
        palette: Palette,
    ) -> Self {
        let shape =
            |side: usize| shapes::with_rows(row_count(edges, targets[side]), features[side]);
        let operands = [0, 1].map(|side| Tensor::drawn(source, &shape(side), palette));
        Self { edges: edges.clone(), op, targets, palette, operands }
    }

    pub fn arbitrary(source: &mut Source, op: &'static str, palette: Palette) -> Self {
        let edges = Edges::arbitrary(source);
        let targets = [source.pick(&TARGETS), source.pick(&TARGETS)];
        let full = shapes::shape(source, 7, 8000 / (edges.src.len() + 20));
        let operands = targets.map(|target| {
            let mut features = shapes::narrowed(source, &full);
            if op == "dot"
                && let Some(&len) = full.last()
                && len != 1
            {
                features.pop();
                features.push(len);
            }
            let shape =
                shapes::spoil(source, shapes::with_rows(row_count(&edges, target), &features));
            Tensor::input(source, &shape, palette)
        });
        Self { edges, op, targets, palette, operands }
    }

    pub fn edge_op<'a, U: Real>(&self, [lhs, rhs]: &'a [Tensor<U>; 2]) -> EdgeOp<'a, U> {
        edge_op(self.op, on(self.targets[0], lhs.view()), on(self.targets[1], rhs.view()))
    }

    /// `None` if the operands do not fit.
    pub fn output_shape(&self) -> Option<Vec<usize>> {
        let [lhs, rhs] = [0, 1].map(|side| {
            shapes::features(&self.operands[side].shape, row_count(&self.edges, self.targets[side]))
        });
        let features = match self.op {
            "copy_lhs" => lhs?.to_vec(),
            "copy_rhs" => rhs?.to_vec(),
            "dot" if lhs?.last().unwrap_or(&1) != rhs?.last().unwrap_or(&1) => return None,
            _ => shapes::broadcast(lhs?, rhs?)?,
        };
        let mut shape = shapes::with_rows(self.edges.src.len(), &features);
        if self.op == "dot" && !features.is_empty() {
            *shape.last_mut()? = 1;
        }
        Some(shape)
    }

    /// The promised error of each dot product. It is 0 where small integers add up exactly.
    pub fn bounds(&self) -> Vec<f64> {
        let mut magnitudes = Tensor::blank(&self.output_shape().unwrap());
        let operands = self.operands.each_ref().map(Tensor::magnitudes);
        reference::gsddmm(&self.edges.graph(), self.edge_op(&operands), magnitudes.view_mut())
            .unwrap();
        let terms = *self.operands[0].shape[1..].last().unwrap_or(&1);
        sum_bounds::<T>(self.palette, terms, &magnitudes)
    }

    pub fn check(&self, out: &Tensor<T>) -> Outcome {
        let (graph, op, shape) =
            (self.edges.graph(), self.edge_op(&self.operands), self.output_shape());
        assert_eq!(op.output_shape(&graph).ok().map(|shape| shape.to_vec()), shape);
        let is_valid = shape.as_ref() == Some(&out.shape);
        let label = (self.op, self.targets, self.operands.each_ref().map(Tensor::layout));
        let run =
            |backend, out: &mut [Tensor<T>]| call!(backend, gsddmm(&graph, op, out[0].view_mut()));
        let bounds = || if self.op == "dot" { vec![self.bounds()] } else { exact() };
        agree(label, is_valid, std::slice::from_ref(out), run, bounds)
    }

    pub fn check_dense(&self) {
        assert_ne!(self.check(&Tensor::blank(&self.output_shape().unwrap())), Outcome::Refused);
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let op = if source.one_in(3) { "dot" } else { source.pick(&OPS) };
    let palette = if op == "dot" { Palette::for_sums(source) } else { Palette::any(source) };
    let case = Case::<T>::arbitrary(source, op, palette);
    let shape = shapes::spoil(source, case.output_shape().unwrap_or(vec![case.edges.src.len()]));
    case.check(&Tensor::output(source, &shape))
}
