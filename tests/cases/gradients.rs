//! The gradients of gspmm and gsddmm.

use kernlet::{Backend, Error, Grad, Reduce, Reduced};

use super::compare::{agree, call, sum_bound};
use super::edges::Edges;
use super::gsddmm::{edge_op, on};
use super::gspmm::{extremum, message};
use super::{Outcome, Palette, Real, Source, Tensor, gsddmm, gspmm, in_either_float, shapes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Overwrite,
    Add,
    Skip,
}

impl Mode {
    pub fn of<T: Real>(self, grad: &mut Tensor<T>) -> Grad<'_, T> {
        match self {
            Self::Overwrite => Grad::Overwrite(grad.view_mut()),
            Self::Add => Grad::Add(grad.view_mut()),
            Self::Skip => Grad::Skip,
        }
    }
}

pub fn reduced(reduce: Reduce, arg: &Tensor<u32>) -> Reduced<'_> {
    match reduce {
        Reduce::Sum => Reduced::Sum,
        Reduce::Mean => Reduced::Mean,
        _ => Reduced::Winners(arg.view()),
    }
}

/// Any ids will do as winners. Few, so that many of them are an edge of their row.
pub fn winners(source: &mut Source, shape: &[usize], count: usize) -> Tensor<u32> {
    let shape = shapes::around(source, shape);
    Tensor::<u32>::input(source, &shape, Palette::Bits).map(|id| id % (count as u32 + 1))
}

#[derive(Clone, Debug)]
pub enum Forward {
    Gspmm(Reduce, Tensor<u32>),
    Gsddmm([char; 2]),
}

pub struct Case<T> {
    pub edges: Edges,
    pub op: &'static str,
    pub forward: Forward,
    /// The two operands, and the gradient of the output.
    pub inputs: [Tensor<T>; 3],
}

impl<T: Real> Case<T> {
    pub fn run(
        &self,
        backend: Option<Backend>,
        modes: [Mode; 2],
        grads: &mut [Tensor<T>],
    ) -> Result<(), Error> {
        let ([lhs, rhs, upstream], graph) =
            (self.inputs.each_ref().map(Tensor::view), self.edges.graph());
        let [first, second] = grads else { panic!("there are two gradients") };
        let (first, second) = (modes[0].of(first), modes[1].of(second));
        match &self.forward {
            Forward::Gspmm(reduce, arg) => call!(
                backend,
                gspmm_backward(
                    &graph,
                    message(self.op, lhs, rhs),
                    reduced(*reduce, arg),
                    upstream,
                    first,
                    second
                )
            ),
            Forward::Gsddmm([lhs_on, rhs_on]) => {
                let op = edge_op(self.op, on(*lhs_on, lhs), on(*rhs_on, rhs));
                let (first, second) =
                    if self.op == "copy_rhs" { (second, first) } else { (first, second) };
                call!(backend, gsddmm_backward(&graph, op, upstream, first, second))
            }
        }
    }

    /// The row-major gradients, with `change` applied to each input.
    fn recomputed(
        &self,
        forward: Forward,
        modes: [Mode; 2],
        change: fn(T) -> f64,
    ) -> [Tensor<f64>; 2] {
        let inputs = self.inputs.each_ref().map(|input| input.map(change));
        let mut grads = [0, 1].map(|side| Tensor::blank(&inputs[side].shape));
        let modes = modes.map(|mode| if mode == Mode::Skip { mode } else { Mode::Overwrite });
        Case { edges: self.edges.clone(), op: self.op, forward, inputs }
            .run(None, modes, &mut grads)
            .unwrap();
        grads
    }

    /// The bound of a sum, with three more roundings for each term's divisions.
    fn bounds(&self, modes: [Mode; 2], grads: &[Tensor<T>; 2], palette: Palette) -> Vec<Vec<f64>> {
        let mut counting = self.forward.clone();
        let mut is_exact = palette == Palette::SmallIntegers && self.op != "div";
        if let Forward::Gspmm(reduce @ Reduce::Mean, _) = &mut counting {
            (*reduce, is_exact) = (Reduce::Sum, false);
        }
        let counts = self.recomputed(counting, modes, |_| 1.0);
        let sizes = self.recomputed(self.forward.clone(), modes, |value| value.wide().abs());
        let side = |side: usize| {
            let old = grads[side]
                .values()
                .into_iter()
                .map(|old| if modes[side] == Mode::Add { old.wide().abs() } else { 0.0 });
            let terms = counts[side].data.iter().zip(&sizes[side].data).zip(old);
            let bound = |((count, size), old): ((&f64, &f64), f64)| {
                if is_exact {
                    0.0
                } else {
                    sum_bound::<T>(count.abs() as usize + 3, size.abs() + old)
                }
            };
            terms.filter(|_| modes[side] != Mode::Skip).map(bound).collect()
        };
        vec![side(0), side(1)]
    }

    /// `shape` is that of the forward call's output, if its operands fit.
    pub fn check(
        &self,
        shape: Option<Vec<usize>>,
        modes: [Mode; 2],
        grads: &[Tensor<T>; 2],
        palette: Palette,
    ) -> Outcome {
        let fits = |side: usize| {
            modes[side] == Mode::Skip
                || (self.op != ["copy_rhs", "copy_lhs"][side]
                    && grads[side].shape == self.inputs[side].shape)
        };
        let arg_fits = match &self.forward {
            Forward::Gspmm(reduce, arg) => {
                extremum(*reduce).is_none() || arg.shape == self.inputs[2].shape
            }
            Forward::Gsddmm(_) => true,
        };
        let is_valid =
            shape.as_ref() == Some(&self.inputs[2].shape) && arg_fits && fits(0) && fits(1);
        let label = (self.op, modes, self.inputs.each_ref().map(Tensor::layout));
        let run = |backend, grads: &mut [Tensor<T>]| self.run(backend, modes, grads);
        match agree(label, is_valid, grads, run, || self.bounds(modes, grads, palette)) {
            Outcome::Computed
                if self.inputs[2].len() * self.edges.src.len() == 0 || modes == [Mode::Skip; 2] =>
            {
                Outcome::Empty
            }
            outcome => outcome,
        }
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let palette = Palette::for_sums(source);
    let (edges, op, forward, [lhs, rhs], shape) = if source.flag() {
        let case = gspmm::Case::<T>::arbitrary(source, palette);
        let shape = case.output_shape();
        let arg = winners(source, shape.as_deref().unwrap_or(&[]), case.edges.src.len());
        (
            case.edges,
            case.op,
            Forward::Gspmm(source.pick(&gspmm::REDUCERS), arg),
            [case.lhs, case.rhs],
            shape,
        )
    } else {
        let op = source.pick(&gsddmm::OPS);
        let case = gsddmm::Case::<T>::arbitrary(source, op, palette);
        let shape = case.output_shape();
        (case.edges, op, Forward::Gsddmm(case.targets), case.operands, shape)
    };
    let upstream = shapes::around(source, shape.as_deref().unwrap_or(&[]));
    let upstream = Tensor::input(source, &upstream, palette);
    let grads = [&lhs, &rhs]
        .map(|operand| Tensor::output_around(source, &operand.shape).filled(source, palette));
    let modes = [0, 1].map(|side| match op == ["copy_rhs", "copy_lhs"][side] {
        true if !source.one_in(16) => Mode::Skip,
        _ => source.pick(&[
            Mode::Overwrite,
            Mode::Add,
            Mode::Overwrite,
            Mode::Add,
            Mode::Overwrite,
            Mode::Skip,
        ]),
    });
    Case { edges, op, forward, inputs: [lhs, rhs, upstream] }.check(shape, modes, &grads, palette)
}
