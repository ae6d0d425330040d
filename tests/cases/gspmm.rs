//! gspmm on every backend against the reference.

use kernlet::{EdgeOp, Extremum, Graph, Message, On, Reduce, View, reference};

use super::compare::{agree, agree_on_ids, call, exact, sum_bound};
use super::edges::Edges;
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub const OPS: [&str; 6] = ["copy_lhs", "mul", "add", "sub", "div", "copy_rhs"];
pub const REDUCERS: [Reduce; 4] = [Reduce::Sum, Reduce::Max, Reduce::Mean, Reduce::Min];

pub fn message<'a, T>(op: &str, lhs: View<'a, T>, rhs: View<'a, T>) -> Message<'a, T> {
    match op {
        "add" => Message::Add(lhs, rhs),
        "sub" => Message::Sub(lhs, rhs),
        "mul" => Message::Mul(lhs, rhs),
        "div" => Message::Div(lhs, rhs),
        "copy_lhs" => Message::CopyLhs(lhs),
        "copy_rhs" => Message::CopyRhs(rhs),
        _ => panic!("no op {op}"),
    }
}

pub fn extremum(reduce: Reduce) -> Option<Extremum> {
    [Extremum::Min, Extremum::Max].into_iter().find(|&extremum| Reduce::from(extremum) == reduce)
}

pub struct Case<T> {
    pub edges: Edges,
    /// The destinations to compute.
    pub rows: std::ops::Range<usize>,
    pub op: &'static str,
    pub palette: Palette,
    pub lhs: Tensor<T>,
    pub rhs: Tensor<T>,
}

impl<T: Real> Case<T> {
    /// Row-major operands with these feature shapes, on the whole graph.
    pub fn dense(
        source: &mut Source,
        edges: &Edges,
        op: &'static str,
        features: [&[usize]; 2],
        palette: Palette,
    ) -> Self {
        let lhs = Tensor::drawn(source, &shapes::with_rows(edges.num_src, features[0]), palette);
        let rhs = Tensor::drawn(source, &shapes::with_rows(edges.src.len(), features[1]), palette);
        Self { edges: edges.clone(), rows: 0..edges.indptr.len() - 1, op, palette, lhs, rhs }
    }

    pub fn arbitrary(source: &mut Source, palette: Palette) -> Self {
        let (op, edges) = (source.pick(&OPS), Edges::arbitrary(source));
        let full = shapes::shape(source, 7, 8000 / (edges.src.len() + 20));
        let [lhs, rhs] = [edges.num_src, edges.src.len()].map(|rows| {
            let shape = shapes::with_rows(rows, &shapes::narrowed(source, &full));
            let shape = shapes::spoil(source, shape);
            Tensor::input(source, &shape, palette)
        });
        Self { rows: 0..edges.indptr.len() - 1, edges, op, palette, lhs, rhs }
    }

    pub fn graph(&self) -> Graph<'_> {
        self.edges.graph().rows(self.rows.clone()).unwrap()
    }

    pub fn message(&self) -> Message<'_, T> {
        message(self.op, self.lhs.view(), self.rhs.view())
    }

    /// `None` if the operands do not fit.
    pub fn output_shape(&self) -> Option<Vec<usize>> {
        let lhs = shapes::features(&self.lhs.shape, self.edges.num_src);
        let rhs = shapes::features(&self.rhs.shape, self.edges.src.len());
        let features = match self.op {
            "copy_lhs" => lhs?.to_vec(),
            "copy_rhs" => rhs?.to_vec(),
            _ => shapes::broadcast(lhs?, rhs?)?,
        };
        Some(shapes::with_rows(self.rows.len(), &features))
    }

    /// The promised error of each sum or mean. It is 0 where small integers add up exactly.
    pub fn bounds(&self, reduce: Reduce) -> Vec<f64> {
        let shape = self.output_shape().unwrap();
        let width: usize = shape[1..].iter().product();
        if self.palette == Palette::SmallIntegers && self.op != "div" {
            return vec![0.0; shape[0] * width];
        }
        let (lhs, rhs) = (On::Src(self.lhs.view()), On::Edge(self.rhs.view()));
        let op: EdgeOp<T> = super::gsddmm::edge_op(self.op, lhs, rhs);
        let mut terms = Tensor::blank(&shapes::with_rows(self.edges.src.len(), &shape[1..]));
        reference::gsddmm(&self.edges.graph(), op, terms.view_mut()).unwrap();
        let (graph, mut bounds) = (self.graph(), Vec::new());
        for row in 0..shape[0] {
            let ids: Vec<_> = graph.in_edges(row).unwrap().map(|edge| edge.id as usize).collect();
            let divisor = if reduce == Reduce::Mean { ids.len().max(1) as f64 } else { 1.0 };
            bounds.extend((0..width).map(|at| {
                let magnitude = ids.iter().map(|id| terms.data[id * width + at].wide().abs()).sum();
                sum_bound::<T>(ids.len(), magnitude) / divisor
            }));
        }
        bounds
    }

    /// Checks a call that starts from `out` and, for min and max, one that also has `arg`.
    pub fn check(&self, reduce: Reduce, out: &Tensor<T>, arg: &Tensor<u32>) -> Outcome {
        let (graph, message, shape) = (self.graph(), self.message(), self.output_shape());
        assert_eq!(message.output_shape(&graph).ok().map(|shape| shape.to_vec()), shape);
        let is_valid = shape.as_ref() == Some(&out.shape);
        let label = (
            self.op,
            reduce,
            &self.lhs.shape,
            &self.lhs.strides,
            &self.rhs.shape,
            &self.rhs.strides,
        );

        let run = |backend, out: &mut [Tensor<T>]| {
            call!(backend, gspmm(&graph, message, reduce, out[0].view_mut()))
        };
        let bounds =
            || if extremum(reduce).is_some() { exact() } else { vec![self.bounds(reduce)] };
        agree(label, is_valid, std::slice::from_ref(out), run, bounds);
        if let Some(extremum) = extremum(reduce) {
            agree_on_ids(
                label,
                is_valid && arg.shape == out.shape,
                out,
                arg,
                |backend, out, arg| {
                    call!(backend, gspmm_with_arg(&graph, message, extremum, out, arg))
                },
            );
        }
        if is_valid { Outcome::of_work(out.len() * self.edges.src.len()) } else { Outcome::Refused }
    }

    /// Checks every reducer, with row-major outputs.
    pub fn check_reducers(&self) {
        let shape = self.output_shape().unwrap();
        for reduce in REDUCERS {
            assert_ne!(
                self.check(reduce, &Tensor::blank(&shape), &Tensor::blank(&shape)),
                Outcome::Refused
            );
        }
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let reduce = source.pick(&REDUCERS);
    let palette =
        if extremum(reduce).is_some() { Palette::any(source) } else { Palette::for_sums(source) };
    let mut case = Case::<T>::arbitrary(source, palette);
    if source.one_in(6) {
        let start = source.below(case.rows.end + 1);
        case.rows = start..source.between(start, case.rows.end);
    }
    let shape = case.output_shape().unwrap_or(vec![case.rows.len()]);
    let (out, arg) = (shapes::spoil(source, shape.clone()), shapes::spoil(source, shape));
    case.check(reduce, &Tensor::output(source, &out), &Tensor::output(source, &arg))
}
