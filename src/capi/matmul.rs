//! Matrix products.

use super::boundary::{In, Out, RawShape, optional};
use crate::ops::matmul::{run_linear, run_matmul};
use crate::{Backend, Float, Shape, spec};

export! {
    /// c = alpha a b + beta c. If beta is 0, c is not read, and if alpha is 0, neither are a and b.
    /// `a`: (m, k). `b`: (k, n). `c`: (m, n).
    fn matmul<T: Float>(alpha: T, a: In<T>, b: In<T>, beta: T, c: Out<T>) {
        borrow!(a, b, c);
        run_matmul(Backend::detect(), [alpha, beta], a, b, c)?;
    }

    /// The shape of c in kl_matmul. `a`: (m, k). `b`: (k, n).
    fn matmul_shape<T: Float>(a: In<T>, b: In<T>, shape: *mut RawShape) {
        borrow!(a, b, shape);
        let lens = spec::matmul::product_lens(a.layout(), b.layout())?;
        shape.write(RawShape::new(&Shape::matrix(lens))?);
    }

    /// y = x transpose(weight) + bias, as in PyTorch. `x`: (rows, inputs).
    /// `weight`: (outputs, inputs). `bias`: (outputs), or NULL. `y`: (rows, outputs).
    fn linear<T: Float>(x: In<T>, weight: In<T>, bias: In<T>, y: Out<T>) {
        borrow!(x, weight, bias = optional(bias), y);
        run_linear(Backend::detect(), x, weight, bias.as_deref(), y)?;
    }

    /// The shape of y in kl_linear. `x`: (rows, inputs). `weight`: (outputs, inputs).
    fn linear_shape<T: Float>(x: In<T>, weight: In<T>, shape: *mut RawShape) {
        borrow!(x, weight, shape);
        let lens = spec::matmul::linear_lens(x.layout(), weight.layout())?;
        shape.write(RawShape::new(&Shape::matrix(lens))?);
    }
}
