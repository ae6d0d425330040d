//! Activations and both softmaxes: forward and backward, apart and in place.

use kernlet::{Activation, Backend, Error, Graph, View, ViewMut};

use super::compare::{agree, call, exact, sum_bound};
use super::edges::Edges;
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn activations<T: Copy>(parameter: T) -> [Activation<T>; 9] {
    use Activation::*;
    [Relu, LeakyRelu(parameter), Elu(parameter), Sigmoid, Tanh, Gelu, GeluTanh, Silu, Softplus]
}

pub fn has_gradient<T>(activation: &Activation<T>) -> bool {
    !matches!(activation, Activation::Gelu | Activation::GeluTanh | Activation::Silu)
}

/// The promised error of the result `y`, or `None` for the reference's bits.
pub fn activation_bound<T: Real>(activation: Activation<T>, x: T, y: T) -> Option<f64> {
    let size = x.wide().abs();
    let roundings = match activation {
        Activation::Relu | Activation::LeakyRelu(_) => return None,
        Activation::Gelu => 6.0 + 2.0 * size * size,
        Activation::GeluTanh => 4.0 + 4.0 * size + size.powi(3) / 4.0,
        _ => 4.0,
    };
    let flushed = if has_gradient(&activation) { 1.0 } else { size.max(1.0) };
    Some(roundings.min(2e4) * T::EPS * y.wide().abs() + 2.0 * T::LEAST_NORMAL * flushed)
}

#[derive(Clone, Copy, Debug)]
pub enum Function<'a, T> {
    Activation(Activation<T>),
    Softmax(usize),
    LogSoftmax(usize),
    EdgeSoftmax(&'a Graph<'a>),
}

impl<T: Real> Function<'_, T> {
    /// A backend with `in_place` finds `x` in `out`.
    pub fn forward(
        self,
        backend: Option<Backend>,
        in_place: bool,
        x: View<T>,
        out: ViewMut<T>,
    ) -> Result<(), Error> {
        match (self, backend.filter(|_| in_place)) {
            (Self::Activation(kind), Some(on)) => kernlet::activate_in_place(on, kind, out),
            (Self::Softmax(axis), Some(on)) => kernlet::softmax_in_place(on, out, axis),
            (Self::EdgeSoftmax(graph), Some(on)) => kernlet::edge_softmax_in_place(on, graph, out),
            (Self::LogSoftmax(axis), Some(on)) => kernlet::log_softmax_in_place(on, out, axis),
            (Self::LogSoftmax(axis), None) => call!(backend, log_softmax(x, axis, out)),
            (Self::Activation(kind), None) => call!(backend, activate(kind, x, out)),
            (Self::Softmax(axis), None) => call!(backend, softmax(x, axis, out)),
            (Self::EdgeSoftmax(graph), None) => call!(backend, edge_softmax(graph, x, out)),
        }
    }

    /// A backend with `in_place` finds `grad` in `out`.
    pub fn backward(
        self,
        backend: Option<Backend>,
        in_place: bool,
        y: View<T>,
        grad: View<T>,
        out: ViewMut<T>,
    ) -> Result<(), Error> {
        match (self, backend.filter(|_| in_place)) {
            (Self::Activation(kind), Some(on)) => {
                kernlet::activate_backward_in_place(on, kind, y, out)
            }
            (Self::Softmax(axis), Some(on)) => kernlet::softmax_backward_in_place(on, y, out, axis),
            (Self::EdgeSoftmax(graph), Some(on)) => {
                kernlet::edge_softmax_backward_in_place(on, graph, y, out)
            }
            (Self::LogSoftmax(_), _) => unreachable!("it has no gradient"),
            (Self::Activation(kind), None) => call!(backend, activate_backward(kind, y, grad, out)),
            (Self::Softmax(axis), None) => call!(backend, softmax_backward(y, grad, axis, out)),
            (Self::EdgeSoftmax(graph), None) => {
                call!(backend, edge_softmax_backward(graph, y, grad, out))
            }
        }
    }

    /// The size of the largest group, if the function takes this shape.
    fn group_len(self, shape: &[usize]) -> Option<usize> {
        match self {
            Self::Activation(Activation::LeakyRelu(factor) | Activation::Elu(factor)) => {
                (0.0..f64::INFINITY).contains(&factor.wide()).then_some(0)
            }
            Self::Activation(_) => Some(0),
            Self::Softmax(axis) | Self::LogSoftmax(axis) => shape.get(axis).copied(),
            Self::EdgeSoftmax(graph) => {
                let degrees = (0..graph.num_dst()).map(|dst| graph.in_edges(dst).unwrap().count());
                shapes::features(shape, graph.num_edges()).map(|_| degrees.max().unwrap_or(0))
            }
        }
    }

    /// In place, `out` must be a clone of `x`.
    pub fn check_forward(self, in_place: bool, x: &Tensor<T>, out: Tensor<T>) -> Outcome {
        let len = self.group_len(&x.shape).filter(|_| x.shape == out.shape);
        let run = |backend, out: &mut [Tensor<T>]| {
            self.forward(backend, in_place, x.view(), out[0].view_mut())
        };
        agree((self, in_place, x.layout()), len.is_some(), &[out], run, || {
            let mut y = Tensor::blank(&x.shape);
            self.forward(None, false, x.view(), y.view_mut()).unwrap();
            let roundings = (len.unwrap().min(150) + 8) as f64;
            let bound = |(x, y): (T, T)| match self {
                Self::Activation(activation) => activation_bound(activation, x, y),
                Self::LogSoftmax(_) => Some((roundings + 4.0 * y.wide().abs()) * T::EPS),
                _ => Some(roundings * T::EPS * y.wide().abs() + 2.0 * T::LEAST_NORMAL),
            };
            vec![x.values().into_iter().zip(y.data).filter_map(bound).collect()]
        })
    }

    /// In place, `out` must be a clone of `grad`. No finite value may exceed 4 in size.
    pub fn check_backward(
        self,
        in_place: bool,
        palette: Palette,
        [y, grad]: [&Tensor<T>; 2],
        out: Tensor<T>,
    ) -> Outcome {
        let len =
            self.group_len(&y.shape).filter(|_| y.shape == grad.shape && y.shape == out.shape);
        let len = len.filter(|_| !matches!(self, Self::Activation(kind) if !has_gradient(&kind)));
        let run = |backend, out: &mut [Tensor<T>]| {
            self.backward(backend, in_place, y.view(), grad.view(), out[0].view_mut())
        };
        agree((self, in_place, y.layout(), grad.layout()), len.is_some(), &[out], run, || {
            match (self, len.unwrap()) {
                (Self::Activation(Activation::Softplus), _) => {
                    vec![
                        grad.values()
                            .iter()
                            .zip(y.values())
                            .map(|(grad, y)| {
                                5.0 * T::EPS * grad.wide().abs() * y.wide().abs().min(1.0)
                                    + T::LEAST_SUBNORMAL
                            })
                            .collect(),
                    ]
                }
                (Self::Activation(_), _) => exact(),
                _ if palette == Palette::SmallIntegers => vec![vec![0.0; y.len()]],
                (_, len) => vec![
                    y.values()
                        .iter()
                        .map(|y| {
                            y.wide().abs() * sum_bound::<T>(len + 1, 16.0 * len as f64 + 4.0)
                                + T::LEAST_NORMAL
                        })
                        .collect(),
                ],
            }
        })
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let (edges, mut shape) = (Edges::arbitrary(source), shapes::shape(source, 8, 1000));
    let graph = edges.graph();
    let function = match source.below(8) {
        0..=2 => {
            let parameter = if source.one_in(12) {
                source.pick(&[-0.5, f64::NAN, f64::INFINITY])
            } else {
                source.pick(&[0.2, 1.0, 0.0, 3.0])
            };
            Function::Activation(source.pick(&activations(T::of(parameter))))
        }
        3 | 4 => Function::Softmax(shapes::axis(source, &shape)),
        5 => Function::LogSoftmax(shapes::axis(source, &shape)),
        _ => {
            shape = shapes::with_rows(
                edges.src.len(),
                &shapes::shape(source, 7, 3000 / (edges.src.len() + 20)),
            );
            Function::EdgeSoftmax(&graph)
        }
    };
    let (in_place, is_backward) =
        (source.flag(), source.one_in(3) && !matches!(function, Function::LogSoftmax(_)));
    let palette = if is_backward { Palette::for_sums(source) } else { Palette::any(source) };
    let scale = if is_backward { 1.0 } else { source.pick(&[1.0, 1.0, 1e-3, 25.0, 200.0]) };
    let out = Tensor::<T>::output_around(source, &shape)
        .filled(source, palette)
        .map(|value| T::of(value.wide() * scale));
    let input = |source: &mut Source| {
        let shape = shapes::around(source, &shape);
        Tensor::<T>::input(source, &shape, palette).map(|value| T::of(value.wide() * scale))
    };
    let x = if in_place { out.clone() } else { input(source) };
    if is_backward {
        let y = input(source);
        // In place, the error would name the one gradient otherwise than the reference does.
        return function.check_backward(in_place && y.shape == x.shape, palette, [&y, &x], out);
    }
    function.check_forward(in_place, &x, out)
}
