//! A choice by float type, which lets generic code call functions that are not generic.

/// A type that is made from a float type.
pub(crate) trait PerFloat {
    type Of<T: 'static>;
}

pub(crate) trait EitherFloat: Sized + 'static {
    fn pick<F: PerFloat>(single: F::Of<f32>, double: F::Of<f64>) -> F::Of<Self>;
}

impl EitherFloat for f32 {
    #[inline(always)]
    fn pick<F: PerFloat>(single: F::Of<f32>, _: F::Of<f64>) -> F::Of<f32> {
        single
    }
}

impl EitherFloat for f64 {
    #[inline(always)]
    fn pick<F: PerFloat>(_: F::Of<f32>, double: F::Of<f64>) -> F::Of<f64> {
        double
    }
}
