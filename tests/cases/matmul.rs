//! Matrix products.

use kernlet::reference;

use super::compare::{agree, call, sum_bounds};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub struct Case<T> {
    pub palette: Palette,
    pub a: Tensor<T>,
    pub b: Tensor<T>,
    pub c: Tensor<T>,
}

impl<T: Real> Case<T> {
    fn fits(&self) -> bool {
        matches!((&self.a.shape[..], &self.b.shape[..]), (&[m, k], &[depth, n]) if k == depth && self.c.shape == [m, n])
    }

    /// With `start` as the old `c`.
    fn bounds(&self, [alpha, beta]: [f64; 2], mut start: Tensor<f64>) -> Vec<Vec<f64>> {
        let (a, b) = (self.a.magnitudes(), self.b.magnitudes());
        reference::matmul(alpha.abs(), a.view(), b.view(), beta.abs(), start.view_mut()).unwrap();
        vec![sum_bounds::<T>(self.palette, a.shape[1] + usize::from(beta != 0.0), &start)]
    }

    pub fn check(&self, scales: [f64; 2]) -> Outcome {
        let (a, b, [alpha, beta]) = (self.a.view(), self.b.view(), scales.map(T::of));
        if self.fits() {
            assert_eq!(*kernlet::matmul_shape(a, b).unwrap(), self.c.shape);
        }
        let label = (scales, self.a.layout(), self.b.layout());
        let run = |backend, c: &mut [Tensor<T>]| {
            call!(backend, matmul(alpha, a, b, beta, c[0].view_mut()))
        };
        agree(label, self.fits(), std::slice::from_ref(&self.c), run, || {
            self.bounds(scales, self.c.magnitudes())
        })
    }

    /// With the transpose of `b` as the weight.
    pub fn check_linear(&self, bias: Option<&Tensor<T>>) -> Outcome {
        let (x, weight) = (self.a.view(), self.b.view().transpose());
        if self.fits() {
            assert_eq!(*kernlet::linear_shape(x, weight).unwrap(), self.c.shape);
        }
        let is_valid = self.fits() && bias.is_none_or(|bias| bias.shape == self.c.shape[1..]);
        let run = |backend, y: &mut [Tensor<T>]| {
            call!(backend, linear(x, weight, bias.map(Tensor::view), y[0].view_mut()))
        };
        agree(
            (self.a.layout(), self.b.layout()),
            is_valid,
            std::slice::from_ref(&self.c),
            run,
            || {
                let mut start = Tensor::blank(&self.c.shape);
                bias.inspect(|bias| {
                    reference::copy(bias.magnitudes().view(), start.view_mut()).unwrap()
                });
                self.bounds([1.0, bias.map_or(0.0, |_| 1.0)], start)
            },
        )
    }
}

pub fn check(source: &mut Source) -> Outcome {
    in_either_float!(source, check_in)
}

fn check_in<T: Real>(source: &mut Source) -> Outcome {
    let palette = Palette::for_sums(source);
    let [m, k, n] = source
        .pick(&[[20, 20, 80], [20, 20, 80], [300, 4, 20], [7, 300, 20], [9, 140, 70]])
        .map(|most| shapes::length(source, most));
    let [a, b, c] = [[m, k], [k, n], [m, n]].map(|shape| shapes::around(source, &shape));
    let (a, b) = (Tensor::<T>::input(source, &a, palette), Tensor::input(source, &b, palette));
    // Scales of 0 or at least 1, so that the bound's floor of subnormals still holds.
    let scales =
        [source.pick(&[1.0, 1.0, 1.0, -2.0, 3.0, 0.0]), source.pick(&[0.0, 0.0, 1.0, -3.0])];
    let c = Tensor::output(source, &c)
        .filled(source, if scales[1] == 0.0 { Palette::Special } else { palette });
    let case = Case { palette, a, b, c };
    if source.one_in(3) {
        let shape = shapes::around(source, &[n]);
        return case.check_linear(
            (!source.one_in(3)).then(|| Tensor::input(source, &shape, palette)).as_ref(),
        );
    }
    case.check(scales)
}
