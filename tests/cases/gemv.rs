//! Matrix-vector products and their gradients.

use kernlet::reference;

use super::compare::{agree, call, sum_bounds};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub struct Case<T> {
    pub palette: Palette,
    pub a: Tensor<T>,
    pub x: Tensor<T>,
    pub y: Tensor<T>,
}

impl<T: Real> Case<T> {
    fn fits(&self) -> bool {
        matches!(self.a.shape[..], [rows, columns] if self.x.shape == [columns] && self.y.shape == [rows])
    }

    /// For `y = alpha·a·x + beta·y`, which has a term and a rounding more than the product.
    fn bounds(&self, [alpha, beta]: [T; 2]) -> Vec<f64> {
        let (a, x, mut y) = (self.a.magnitudes(), self.x.magnitudes(), self.y.magnitudes());
        reference::gemv(alpha.wide().abs(), a.view(), x.view(), beta.wide().abs(), y.view_mut())
            .unwrap();
        sum_bounds::<T>(self.palette, x.len() + usize::from(beta.wide() != 0.0), &y)
    }

    pub fn check(&self, scales @ [alpha, beta]: [T; 2]) -> Outcome {
        let (a, x) = (self.a.view(), self.x.view());
        let label = (scales, self.a.layout(), self.x.layout(), self.y.layout());
        let run = |backend, y: &mut [Tensor<T>]| match scales.map(T::wide) {
            [1.0, 0.0] => call!(backend, mv(a, x, y[0].view_mut())),
            _ => call!(backend, gemv(alpha, a, x, beta, y[0].view_mut())),
        };
        if self.fits() {
            assert_eq!(*kernlet::mv_shape(a, x).unwrap(), self.y.shape);
        }
        agree(label, self.fits(), std::slice::from_ref(&self.y), run, || vec![self.bounds(scales)])
    }

    /// With `y` as its own gradient.
    pub fn check_backward(&self, grads: &[Tensor<T>; 2], wanted: [bool; 2]) -> Outcome {
        let fits =
            |side: usize, operand: &Tensor<T>| !wanted[side] || grads[side].shape == operand.shape;
        let run = |backend, grads: &mut [Tensor<T>]| {
            let mut views =
                grads.iter_mut().zip(wanted).map(|(grad, wanted)| wanted.then(|| grad.view_mut()));
            let (grad_a, grad_x) = (views.next().unwrap(), views.next().unwrap());
            call!(backend, mv_backward(self.a.view(), self.x.view(), self.y.view(), grad_a, grad_x))
        };
        let bounds = || {
            let turned = Case {
                palette: self.palette,
                a: self.a.transposed(),
                x: self.y.clone(),
                y: Tensor::blank(&self.x.shape),
            };
            vec![
                Vec::new(),
                if wanted[1] { turned.bounds([T::of(1.0), T::of(0.0)]) } else { Vec::new() },
            ]
        };
        agree(
            self.a.layout(),
            self.fits() && fits(0, &self.a) && fits(1, &self.x),
            grads,
            run,
            bounds,
        )
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let palette = Palette::for_sums(source);
    let (rows, columns) = (shapes::length(source, 200), shapes::length(source, 100));
    let [a, x, y] =
        [&[rows, columns][..], &[columns], &[rows]].map(|shape| shapes::around(source, shape));
    let (a, x) = (Tensor::<T>::input(source, &a, palette), Tensor::input(source, &x, palette));
    let mut case = Case { palette, a, x, y: Tensor::output(source, &y).filled(source, palette) };
    if source.one_in(3) {
        let grads = [&case.a, &case.x].map(|operand| Tensor::output_around(source, &operand.shape));
        return case.check_backward(&grads, [!source.one_in(4), !source.one_in(4)]);
    }
    // Scales of 0 or at least 1, so that the bound's floor of subnormals still holds.
    let scales =
        [source.pick(&[1.0, 1.0, 1.0, -2.0, 3.0, 0.0]), source.pick(&[0.0, 0.0, 1.0, -3.0])];
    if scales[1] == 0.0 {
        let nans = vec![T::of(f64::NAN); case.y.len()];
        case.y = case.y.holding(&nans);
    }
    case.check(scales.map(T::of))
}
