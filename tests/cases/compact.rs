//! The compact tier, against the references of the view operators.

use kernlet::compact::{self, Rows, RowsMut};
use kernlet::{Activation, Arithmetic, Backend, Error, Message, Reduce, View, ViewMut, reference};

use super::activations::{activation_bound, activations};
use super::compare::{assert_same, assert_within, sum_bound};
use super::edges::{Edges, spoil};
use super::elementwise::{OPS, functions, unary_bound};
use super::gspmm::{REDUCERS, extremum};
use super::layer_norm::norm_bound;
use super::{Element, Outcome, Palette, Real, Source, Tensor, shapes};

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Linear(Option<Activation<f32>>),
    Aggregate(Reduce),
    SumEdges(f32),
    Pool(Reduce),
    ReduceFeatures(Reduce),
    Gather,
    /// Two tiles, and the finish.
    Scatter(Reduce),
    Softmax,
    EdgeSoftmax,
    Activate(Activation<f32>),
    Binary(Arithmetic),
    Axpy(f32),
    Copy,
    Unary(kernlet::Unary<f32>),
    Extremum(kernlet::Extremum),
    LogSoftmax,
    LayerNorm(f32),
    /// `other` has the queries, and `out` the distances.
    Knn,
}

impl Function {
    pub fn works_in_place(self) -> bool {
        use Function::*;
        matches!(
            self,
            Softmax
                | EdgeSoftmax
                | LogSoftmax
                | LayerNorm(_)
                | Activate(_)
                | Unary(_)
                | Binary(_)
                | Extremum(_)
        )
    }
}

#[derive(Clone)]
pub struct Case {
    pub function: Function,
    pub palette: Palette,
    pub edges: Edges,
    /// The sources and destinations as lists. They may be spoilt, which `edges` is not.
    pub ends: [Vec<u32>; 2],
    /// Without it, a call is in place.
    pub x: Option<Tensor<f32>>,
    /// The weights, or the right operand.
    pub other: Option<Tensor<f32>>,
    pub bias: Option<Tensor<f32>>,
    pub out: Tensor<f32>,
}

/// Rows that may have gaps, and touch one end of their buffer or both.
pub fn matrix(
    source: &mut Source,
    mut lens: [usize; 2],
    has_gaps: bool,
    palette: Palette,
) -> Tensor<f32> {
    if source.one_in(40) {
        lens[source.below(2)] += 1;
    }
    let gap = if has_gaps && source.one_in(3) { source.between(1, 20) } else { 0 };
    let (stride, offset) = (lens[1] + gap, if source.flag() { gap } else { 0 });
    let (data, strides) = (vec![f32::CANARY; lens[0] * stride], vec![stride as isize, 1]);
    Tensor { data, shape: lens.to_vec(), strides, offset }.filled(source, palette)
}

pub fn lens(matrix: &Tensor<f32>) -> [usize; 2] {
    [matrix.shape[0], matrix.shape[1]]
}

pub fn rows(matrix: &Tensor<f32>) -> Rows<'_, f32> {
    let whole = Rows::new(&matrix.data, matrix.shape[0], matrix.strides[0] as usize).unwrap();
    whole.columns(matrix.offset..matrix.offset + matrix.shape[1]).unwrap()
}

pub fn rows_mut(matrix: &mut Tensor<f32>) -> RowsMut<'_, f32> {
    let whole =
        RowsMut::new(&mut matrix.data, matrix.shape[0], matrix.strides[0] as usize).unwrap();
    whole.columns(matrix.offset..matrix.offset + matrix.shape[1]).unwrap()
}

fn view<'a, T: Element>(values: &'a [T], shape: &[usize]) -> View<'a, T> {
    View::new(values, shape).unwrap()
}

impl Case {
    pub fn arbitrary(source: &mut Source) -> Self {
        use Function::*;
        let (reduce, factor) = (source.pick(&REDUCERS), source.pick(&[0.25, 1.0, 0.0, 2.0]));
        let parameter = if source.one_in(16) { source.pick(&[-1.0, f32::NAN]) } else { factor };
        let activation = source.pick(&activations(parameter));
        let (op, rectifier) = (source.pick(&OPS), source.flag().then_some(Activation::Relu));
        let (unary, which) = (
            source.pick(&functions(0.0, parameter)),
            source.pick(&[kernlet::Extremum::Min, kernlet::Extremum::Max]),
        );
        let function = source.pick(&[
            Linear(rectifier),
            Linear(Some(activation)),
            Aggregate(reduce),
            Aggregate(reduce),
            SumEdges(factor),
            Pool(reduce),
            ReduceFeatures(reduce),
            Gather,
            Scatter(reduce),
            Softmax,
            EdgeSoftmax,
            Activate(activation),
            Binary(op),
            Axpy(factor),
            Copy,
            Unary(unary),
            Extremum(which),
            LogSoftmax,
            LayerNorm(parameter + 1e-3),
            Knn,
        ]);
        let (edges, palette) = (Edges::arbitrary(source), Palette::for_sums(source));
        let (sources, nodes, count) = (edges.num_src, edges.indptr.len() - 1, edges.src.len());
        let graph = edges.graph();
        let in_edges = (0..nodes).flat_map(|v| graph.in_edges(v).unwrap().map(move |_| v as u32));
        let (dst, order): (Vec<_>, _) = (in_edges.collect(), source.permutation(count));
        let mut ends = [&edges.src, &dst].map(|list| order.iter().map(|&k| list[k]).collect());
        let which = source.below(2);
        spoil(source, &mut ends[which]);

        let (heads, each) =
            (source.pick(&[1, 1, 2, 3]), shapes::length(source, 4000 / (count + 30) + 1));
        let (len, width) = (shapes::length(source, 30), heads * each);
        let long =
            if source.one_in(8) { source.between(250, 600) } else { shapes::length(source, 40) };
        let (narrow, same) = (width % 41, [len, width]);
        let mut repeated = || same.map(|len| if source.one_in(4) { 1 } else { len });
        let (lhs, rhs) = (repeated(), repeated());
        let (x, other, out) = match function {
            Linear(_) => ([len, long], Some([long, narrow]), [len, narrow]),
            Aggregate(_) => ([sources, width], Some([count, heads]), [nodes, width]),
            SumEdges(0.0) => ([sources, width], Some([count, heads]), [nodes, width]),
            SumEdges(_) => {
                ([sources.max(nodes), width], Some([count, heads]), [sources.max(nodes), width])
            }
            Pool(_) => ([long, narrow], None, [1, narrow]),
            ReduceFeatures(_) => ([len, heads * long], None, [len, heads]),
            Gather => ([sources, width], None, [count, width]),
            Scatter(_) => ([count, width], None, [nodes, width]),
            EdgeSoftmax => ([count, narrow], None, [count, narrow]),
            Binary(_) | Extremum(_) => (lhs, Some(rhs), same),
            LayerNorm(_) => (same, Some([1, width]), same),
            Knn => ([len, narrow], Some([len, narrow]), [len, heads]),
            Copy => (lhs, None, same),
            Softmax | LogSoftmax | Activate(_) | Unary(_) | Axpy(_) => (same, None, same),
        };
        let in_place = function.works_in_place() && source.one_in(3);
        let other = other.filter(|_| matches!(function, Linear(_)) || !source.one_in(3));
        let has_bias = matches!(function, Linear(_) | LayerNorm(_)) && source.flag();
        Self {
            x: (!in_place).then(|| matrix(source, x, true, palette)),
            other: other.map(|lens| {
                matrix(source, lens, matches!(function, Binary(_) | Extremum(_) | Knn), palette)
            }),
            bias: has_bias.then(|| matrix(source, [1, out[1]], false, palette)),
            out: matrix(source, out, true, palette),
            function,
            palette,
            edges,
            ends,
        }
    }

    fn is_valid(&self) -> bool {
        use Function::*;
        let (out, [src, dst], graph) = (lens(&self.out), &self.ends, self.edges.graph());
        let (x, other) = (self.x.as_ref().map_or(out, lens), self.other.as_ref().map(lens));
        let picks = |list: &[u32], rows: usize| list.iter().all(|&row| (row as usize) < rows);
        let repeats = |lens: [usize; 2]| (0..2).all(|axis| [1, out[axis]].contains(&lens[axis]));
        let divides = |groups: usize| groups > 0 && x[1] % groups == 0;
        let is_allowed = |activation| match activation {
            Activation::LeakyRelu(factor) | Activation::Elu(factor) => factor >= 0.0,
            _ => true,
        };
        let holds =
            |array: &Option<Tensor<f32>>, len| array.as_ref().is_none_or(|all| all.len() == len);
        match self.function {
            Linear(activation) => {
                x[0] == out[0]
                    && holds(&self.other, x[1] * out[1])
                    && holds(&self.bias, out[1])
                    && activation.is_none_or(is_allowed)
            }
            Aggregate(_) => {
                x[0] == graph.num_src()
                    && out == [graph.num_dst(), x[1]]
                    && other.is_none_or(|[rows, heads]| rows == graph.num_edges() && divides(heads))
            }
            SumEdges(own) => {
                x[1] == out[1]
                    && (own == 0.0 || x == out)
                    && src.len() == dst.len()
                    && other.is_none_or(|[rows, heads]| rows == src.len() && divides(heads))
                    && picks(src, x[0])
                    && picks(dst, out[0])
            }
            Pool(_) => out == [1, x[1]],
            ReduceFeatures(_) => out[0] == x[0] && divides(out[1]),
            Gather => out == [src.len(), x[1]] && picks(src, x[0]),
            Scatter(_) => x == [dst.len(), out[1]] && picks(dst, out[0]),
            EdgeSoftmax => x == out && x[0] == graph.num_edges(),
            Activate(activation) => x == out && is_allowed(activation),
            Softmax | LogSoftmax | Axpy(_) => x == out,
            Unary(function) => {
                x == out
                    && !matches!(function, kernlet::Unary::Clamp(low, high) if low > high || high.is_nan())
            }
            LayerNorm(epsilon) => {
                x == out && holds(&self.other, x[1]) && holds(&self.bias, x[1]) && epsilon >= 0.0
            }
            Knn => {
                other.unwrap_or(x) == [out[0], x[1]]
                    && out[1] <= x[0].saturating_sub(other.is_none().into())
            }
            Binary(_) | Extremum(_) => repeats(x) && other.is_none_or(repeats),
            Copy => repeats(x),
        }
    }

    pub fn run(&self, on: Backend, out: &mut Tensor<f32>) -> Result<(), Error> {
        let (x, other) = (self.x.as_ref().map(rows), self.other.as_ref().map(rows));
        let [weights, bias] =
            [&self.other, &self.bias].map(|all| all.as_ref().map(|all| &all.data[..]));
        let (mut out, [src, dst], graph) = (rows_mut(out), &self.ends, &self.edges.graph());
        match (self.function, x) {
            (Function::Softmax, x) => compact::softmax(on, x, out),
            (Function::EdgeSoftmax, x) => compact::edge_softmax(on, graph, x, out),
            (Function::Activate(activation), x) => compact::activate(on, activation, x, out),
            (Function::Binary(op), x) => compact::binary(on, op, x, other, out),
            (Function::Unary(function), x) => compact::unary(on, function, x, out),
            (Function::Extremum(which), x) => compact::extremum(on, which, x, other, out),
            (Function::LogSoftmax, x) => compact::log_softmax(on, x, out),
            (Function::LayerNorm(epsilon), x) => {
                compact::layer_norm(on, x, weights, bias, epsilon, out)
            }
            (_, None) => unreachable!("the others never work in place"),
            (Function::Linear(then), Some(x)) => {
                compact::linear(on, x, weights.unwrap(), bias, then, out)
            }
            (Function::Aggregate(by), Some(x)) => compact::aggregate(on, graph, by, x, other, out),
            (Function::SumEdges(own), Some(x)) => {
                compact::sum_edges(on, src, dst, other, own, x, out)
            }
            (Function::Pool(by), Some(x)) => compact::pool(on, by, x, out),
            (Function::ReduceFeatures(by), Some(x)) => compact::reduce_features(on, by, x, out),
            (Function::Knn, Some(x)) => {
                let mut neighbours = vec![0; out.shape()[0] * out.shape()[1]];
                compact::knn(on, x, other, &mut neighbours, out)?;
                assert_eq!(neighbours, self.neighbours());
                Ok(())
            }
            (Function::Gather, Some(x)) => compact::gather(on, x, src, out),
            (Function::Axpy(alpha), Some(x)) => compact::axpy(on, alpha, x, out),
            (Function::Copy, Some(x)) => compact::copy(on, x, out),
            (Function::Scatter(by), Some(x)) => {
                // A faulty call goes in one tile, so that nothing comes before its refusal.
                let (counts, half) = (&mut vec![0; out.shape()[0]], dst.len() / 2);
                let (first, rest) = dst.split_at(if self.is_valid() { half } else { 0 });
                compact::scatter(
                    on,
                    by,
                    x.rows(0..first.len())?,
                    first,
                    Some(counts),
                    out.reborrow(),
                )?;
                compact::scatter(
                    on,
                    by,
                    x.rows(first.len()..x.shape()[0])?,
                    rest,
                    Some(counts),
                    out.reborrow(),
                )?;
                compact::finish_scatter(by, counts, out)
            }
        }
    }

    /// Of a valid search.
    pub fn neighbours(&self) -> Vec<u32> {
        let (points, queries) =
            (self.x.as_ref().unwrap().view(), self.other.as_ref().map(Tensor::view));
        let mut neighbours = Tensor::blank(&self.out.shape);
        reference::knn(points, queries, neighbours.view_mut(), self.out.clone().view_mut())
            .unwrap();
        neighbours.data
    }

    /// The results before any activation of a product, from the inputs after `change`.
    fn expected<T: Real>(&self, change: impl Fn(f32) -> T) -> Result<Vec<T>, Error> {
        let values =
            |matrix: &Tensor<f32>| matrix.values().into_iter().map(&change).collect::<Vec<_>>();
        let (x, other) = (self.x.as_ref().unwrap_or(&self.out), self.other.as_ref());
        let ([len, width], shape, [src, dst]) = (lens(x), lens(&self.out), &self.ends);
        let (x_values, weights, mut results) = (values(x), other.map(values), values(&self.out));
        let (x, mut out) = (view(&x_values, &x.shape), ViewMut::new(&mut results, &shape)?);
        let aggregate = |edges: &Edges, reduce, heads, out: &mut [T]| {
            let (graph, each) = (edges.graph(), width / heads);
            let x = view(&x_values, &[len, heads, each]);
            let message = match &weights {
                Some(weights) => Message::Mul(x, view(weights, &[graph.num_edges(), heads, 1])),
                None => Message::CopyLhs(x),
            };
            reference::gspmm(&graph, message, reduce, ViewMut::new(out, &[shape[0], heads, each])?)
        };
        // Edge k runs from sources[k] to dst[k].
        let listed = |sources: &[u32]| {
            let mut ids: Vec<_> = (0..dst.len() as u32).collect();
            ids.sort_by_key(|&id| dst[id as usize]);
            let before = |node| dst.iter().filter(|&&end| end < node).count() as u32;
            let src = ids.iter().map(|&id| sources[id as usize]).collect();
            Edges {
                num_src: len,
                indptr: (0..=shape[0] as u32).map(before).collect(),
                src,
                ids: Some(ids),
            }
        };
        match self.function {
            Function::Linear(_) => {
                let (weights, bias) = (weights.as_ref().unwrap(), self.bias.as_ref().map(values));
                let bias = bias.as_ref().map(|bias| view(bias, &[shape[1]]));
                reference::linear(x, view(weights, &[width, shape[1]]).transpose(), bias, out)
            }
            Function::Aggregate(by) => {
                aggregate(&self.edges, by, other.map_or(1, |all| all.shape[1]), &mut results)
            }
            Function::SumEdges(own) => {
                aggregate(
                    &listed(src),
                    Reduce::Sum,
                    other.map_or(1, |all| all.shape[1]),
                    &mut results,
                )?;
                if own == 0.0 {
                    return Ok(results);
                }
                reference::axpy(change(own), x, ViewMut::new(&mut results, &shape)?)
            }
            Function::Scatter(by) => {
                aggregate(&listed(&(0..len as u32).collect::<Vec<_>>()), by, 1, &mut results)
            }
            Function::Pool(by) => {
                reference::reduce_axis(view(&x_values, &[1, len, width]), 1, by, out)
            }
            Function::ReduceFeatures(by) => reference::reduce_axis(
                view(&x_values, &[len, shape[1], width / shape[1]]),
                2,
                by,
                out,
            ),
            Function::Gather => reference::gather(x, src, out),
            Function::Softmax => reference::softmax(x, 1, out),
            Function::EdgeSoftmax => reference::edge_softmax(&self.edges.graph(), x, out),
            Function::Activate(_) | Function::Copy => reference::copy(x, out),
            Function::Axpy(alpha) => reference::axpy(change(alpha), x, out),
            Function::Unary(function) => {
                let same = functions(0.0, 0.0).iter().position(|each| {
                    std::mem::discriminant(each) == std::mem::discriminant(&function)
                });
                let high = if let kernlet::Unary::Clamp(_, high) = function { high } else { 0.0 };
                reference::unary(functions(change(0.0), change(high))[same.unwrap()], x, out)
            }
            Function::LogSoftmax => reference::log_softmax(x, 1, out),
            Function::LayerNorm(epsilon) => {
                let bias = self.bias.as_ref().map(values);
                let [weight, bias] =
                    [&weights, &bias].map(|all| all.as_ref().map(|all| view(all, &[width])));
                reference::layer_norm(x, weight, bias, change(epsilon), out)
            }
            Function::Knn => {
                let queries = weights.as_ref().map(|all| view(all, &[shape[0], width]));
                reference::knn(x, queries, Tensor::blank(&shape).view_mut(), out)
            }
            Function::Binary(_) | Function::Extremum(_) => {
                reference::copy(x, out.reborrow())?;
                let (lhs, rhs) = (results.clone(), other.unwrap_or(&self.out));
                let (rhs_values, out) = (values(rhs), ViewMut::new(&mut results, &shape)?);
                let (lhs, rhs) = (view(&lhs, &shape), view(&rhs_values, &rhs.shape));
                match self.function {
                    Function::Binary(op) => reference::binary(op, lhs, rhs, out),
                    Function::Extremum(which) => reference::extremum(which, lhs, rhs, out),
                    _ => unreachable!(),
                }
            }
        }?;
        Ok(results)
    }

    /// How far each of the `expected` results may be off. `None` asks for their bits.
    fn bounds(&self, expected: &[f32]) -> Option<Vec<f64>> {
        use Function::*;
        let (x, edges) = (lens(self.x.as_ref().unwrap_or(&self.out)), self.edges.src.len());
        let terms = match self.function {
            Softmax | EdgeSoftmax => {
                return Some(relative(expected, (x[0].max(x[1])).min(150) + 8));
            }
            Aggregate(by) | Pool(by) | ReduceFeatures(by) | Scatter(by)
                if extremum(by).is_some() =>
            {
                return None;
            }
            Gather | Activate(_) | Binary(_) | Extremum(_) | Axpy(_) | Copy | Knn => return None,
            Unary(function) => return expected.iter().map(|&y| unary_bound(function, y)).collect(),
            LogSoftmax => {
                return Some(
                    expected.iter().map(|y| (158.0 + 4.0 * y.wide().abs()) * f32::EPS).collect(),
                );
            }
            // No finite weight or bias exceeds 4 in size, and no normalised value the root of the width.
            LayerNorm(_) => {
                return Some(vec![
                    5.0 * norm_bound::<f32>(x[1], (x[1] as f64).sqrt());
                    expected.len()
                ]);
            }
            Linear(_) | ReduceFeatures(_) => x[1] + 1,
            Pool(_) => x[0],
            Aggregate(_) | SumEdges(_) | Scatter(_) => edges + 1,
        };
        let sizes = self.expected(|value| value.wide().abs()).unwrap();
        let is_exact = self.palette == Palette::SmallIntegers;
        Some(
            sizes
                .iter()
                .map(|&size| if is_exact { 0.0 } else { sum_bound::<f32>(terms, size) })
                .collect(),
        )
    }

    pub fn check(&self) -> Outcome {
        let shapes = [&self.x, &self.other].map(|matrix| matrix.as_ref().map(Tensor::layout));
        let (is_valid, label) = (self.is_valid(), (self.function, shapes, self.out.layout()));
        let (activation, before) = match self.function {
            Function::Linear(then) => (then, Function::Linear(None)),
            Function::Activate(then) if self.x.is_some() => (Some(then), Function::Copy),
            Function::Activate(then) => (Some(then), self.function),
            function => (None, function),
        };
        let expected = is_valid.then(|| self.expected(|value| value).unwrap());
        let bounds = expected.as_ref().and_then(|expected| self.bounds(expected));
        for backend in Backend::available() {
            let (mut actual, label) = (self.out.clone(), (backend, &label));
            assert_eq!(self.run(backend, &mut actual).is_ok(), is_valid, "{label:?}");
            let Some(expected) = &expected else {
                assert_same(&actual, &self.out, label);
                continue;
            };
            if let Some(activation) = activation {
                // Its input is checked below.
                let mut input = self.out.clone();
                if !matches!(before, Function::Activate(_)) {
                    Self { function: before, ..self.clone() }.run(backend, &mut input).unwrap();
                }
                assert_activated(activation, &input, &actual, label);
                actual = input;
            }
            match (&bounds, self.out.clone().holding(expected)) {
                (Some(bounds), expected) => assert_within(&actual, &expected, bounds, label),
                (None, expected) => assert_same(&actual, &expected, label),
            }
        }
        if is_valid { Outcome::of_work(self.out.len()) } else { Outcome::Refused }
    }
}

fn relative(results: &[f32], roundings: usize) -> Vec<f64> {
    let bound = |y: &f32| roundings as f64 * f32::EPS * y.wide().abs() + 2.0 * f32::LEAST_NORMAL;
    results.iter().map(bound).collect()
}

fn assert_activated(
    activation: Activation<f32>,
    x: &Tensor<f32>,
    y: &Tensor<f32>,
    label: impl std::fmt::Debug,
) {
    let mut expected = vec![0.0; x.len()];
    let out = ViewMut::new(&mut expected, &x.shape).unwrap();
    reference::activate(activation, view(&x.values(), &x.shape), out).unwrap();
    let bounds =
        x.values().into_iter().zip(&expected).map(|(x, &y)| activation_bound(activation, x, y));
    match (bounds.collect::<Option<Vec<_>>>(), x.clone().holding(&expected)) {
        (None, exact) => assert_same(y, &exact, label),
        (Some(bounds), close) => assert_within(y, &close, &bounds, label),
    }
}

pub fn check(source: &mut Source) -> Outcome {
    if source.one_in(5) { super::indices::check(source) } else { Case::arbitrary(source).check() }
}
