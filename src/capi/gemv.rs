//! Matrix-vector products.

use super::boundary::{FixedNdim, In, Out, RawShape, Refusal, Status, optional};
use crate::ops::gemv::{inline_gemv, run_gemv, run_mv_backward};
use crate::target::HAS_SIMD;
use crate::{Backend, Float, Shape, spec};

/// A small product is over as soon as its views are checked, so a host has a short way for the usual ones.
///
/// # Safety
/// - The C contract.
#[inline(always)]
unsafe fn multiply<E: Refusal, T: Float>(
    scales: [T; 2],
    a: In<T>,
    x: In<T>,
    y: Out<T>,
) -> Result<(), E> {
    let usual = || -> Result<(), Status> {
        type E = Status;
        borrow!(a = FixedNdim::<_, 2>(a), x = FixedNdim::<_, 1>(x), y = FixedNdim::<_, 1>(y));
        Ok(inline_gemv(Backend::detect(), scales, a, x, y)?)
    };
    if HAS_SIMD && usual().is_ok() {
        return Ok(());
    }
    borrow!(a, x, y);
    Ok(run_gemv(Backend::detect(), scales, a, x, y)?)
}

export! {
    /// y = a x. `a`: (m, n). `x`: (n). `y`: (m).
    fn mv<T: Float>(a: In<T>, x: In<T>, y: Out<T>) {
        // SAFETY: the C contract holds.
        unsafe { multiply::<E, T>([T::ONE, T::ZERO], a, x, y)? };
    }

    /// y = alpha a x + beta y. If beta is 0, y is not read, and if alpha is 0, neither are a and x.
    /// `a`: (m, n). `x`: (n). `y`: (m).
    fn gemv<T: Float>(alpha: T, a: In<T>, x: In<T>, beta: T, y: Out<T>) {
        // SAFETY: the C contract holds.
        unsafe { multiply::<E, T>([alpha, beta], a, x, y)? };
    }

    /// The gradients of kl_mv. `a`: (m, n). `x`: (n). `grad_y`: (m).
    /// `grad_a`: (m, n), or NULL. `grad_x`: (n), or NULL.
    fn mv_backward<T: Float>(a: In<T>, x: In<T>, grad_y: In<T>, grad_a: Out<T>, grad_x: Out<T>) {
        borrow!(a, x, grad_y, grad_a = optional(grad_a), grad_x = optional(grad_x));
        run_mv_backward(Backend::detect(), a, x, grad_y, grad_a, grad_x)?;
    }

    /// The shape of y in kl_mv. `a`: (m, n). `x`: (n).
    fn mv_shape<T: Float>(a: In<T>, x: In<T>, shape: *mut RawShape) {
        borrow!(a, x, shape);
        let rows = spec::gemv::count_rows(a.layout(), x.layout())?;
        shape.write(RawShape::new(&Shape::vector(rows))?);
    }
}
