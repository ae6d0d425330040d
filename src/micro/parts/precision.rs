//! The three types of a summing loop: what it loads, what it adds in, and what it stores.
//!
//! For floats they are one type. For int8 they differ, and a value of [`Precision`] holds what turns
//! a sum into a result.

use super::{Accumulator, Isa, Lanes, Vector};
use crate::target::HAS_FPU;

pub trait Precision: Copy {
    type Load: Copy;
    type Sum: Accumulator;
    type Store: Copy;
    /// A prepared choice of the first few lanes.
    type Tail<S: Isa>: Copy;

    /// Chooses the first `elements` lanes.
    fn tail<S: Isa>(simd: S, elements: usize) -> Self::Tail<S>;

    fn widen(value: Self::Load) -> Self::Sum;

    /// An element in each lane of `tail` and zeros after them, or without a tail in all lanes.
    ///
    /// # Safety
    /// - `from` is aligned, and readable for those elements.
    unsafe fn load<S: Isa>(
        simd: S,
        tail: Option<Self::Tail<S>>,
        from: *const Self::Load,
    ) -> Vector<Self::Sum, S>;

    /// Turns those lanes of `sums`, and the values at `old` if it reads any, into results.
    ///
    /// # Safety
    /// - `to` is aligned, and writable for those elements. So is `old` readable, if it is read.
    unsafe fn store_over<S: Isa>(
        self,
        sums: Vector<Self::Sum, S>,
        tail: Option<Self::Tail<S>>,
        old: *const Self::Store,
        to: *mut Self::Store,
    );

    /// The same, with the old values where the results go.
    ///
    /// # Safety
    /// - `to` is aligned, and writable for those elements.
    #[inline(always)]
    unsafe fn store<S: Isa>(
        self,
        sums: Vector<Self::Sum, S>,
        tail: Option<Self::Tail<S>>,
        to: *mut Self::Store,
    ) {
        // SAFETY: what is writable is readable.
        unsafe { self.store_over(sums, tail, to, to) }
    }

    /// Whether it pays to skip the products of `scale`, and they would change no sum that began at 0.
    #[inline(always)]
    fn adds_nothing<S: Isa>(_scale: Self::Sum, _factors: &[Vector<Self::Sum, S>]) -> bool {
        false
    }

    /// Whether a result depends on an old value.
    fn reads_output(self) -> bool;
}

/// Floats, whose result is `alpha · sum + beta · old`. If `beta` is 0, `old` is not read. Without
/// `SCALES` the result is the sum, whatever the two are.
#[derive(Clone, Copy)]
pub struct Scaled<T, const SCALES: bool = true> {
    pub alpha: T,
    pub beta: T,
}

pub type Plain<T> = Scaled<T, false>;

impl<T: Lanes, const SCALES: bool> Precision for Scaled<T, SCALES> {
    type Load = T;
    type Sum = T;
    type Store = T;
    type Tail<S: Isa> = S::Prefix;

    #[inline(always)]
    fn tail<S: Isa>(simd: S, elements: usize) -> S::Prefix {
        Vector::<T, S>::prefix(simd, elements)
    }

    #[inline(always)]
    fn widen(value: T) -> T {
        value
    }

    #[inline(always)]
    unsafe fn load<S: Isa>(simd: S, tail: Option<S::Prefix>, from: *const T) -> Vector<T, S> {
        // SAFETY: a float fills one lane, so the elements are the lanes.
        unsafe { Vector::load(simd, tail, from) }
    }

    #[inline(always)]
    unsafe fn store_over<S: Isa>(
        self,
        mut sums: Vector<T, S>,
        tail: Option<S::Prefix>,
        old: *const T,
        to: *mut T,
    ) {
        // SAFETY: `to` is writable for the lanes of the tail, or for all without one.
        unsafe {
            if SCALES && !is_free(self.alpha, T::ONE) {
                sums = sums * sums.all(self.alpha);
            }
            if SCALES && is_free(self.beta, T::ONE) {
                sums = Vector::load(sums.simd, tail, old) + sums;
            } else if self.reads_output() {
                sums = Vector::load(sums.simd, tail, old).mul_add(sums.all(self.beta), sums);
            }
            sums.store(tail, to);
        }
    }

    /// After a ReLU, half the scales are 0.
    #[inline(always)]
    fn adds_nothing<S: Isa>(scale: T, factors: &[Vector<T, S>]) -> bool {
        let is_finite = |factor: &Vector<T, S>| factor.first().carried() << 1 < 0xff00_0000;
        is_free(scale, T::ZERO) && factors.iter().all(is_finite)
    }

    #[inline(always)]
    fn reads_output(self) -> bool {
        SCALES && self.beta != T::ZERO
    }
}

/// Whether `factor` is `trivial`, on a core where a look at its bits saves a call.
#[inline(always)]
fn is_free<T: Lanes>(factor: T, trivial: T) -> bool {
    !HAS_FPU && T::IS_SINGLE && factor.carried() == trivial.carried()
}

impl<T: Lanes, const SCALES: bool> Scaled<T, SCALES> {
    pub const WRITE: Self = Self { alpha: T::ONE, beta: T::ZERO };
    pub const ADD: Self = Self { alpha: T::ONE, beta: T::ONE };

    /// With α = 0 a product has no terms, so its operands are not read. Returns the number of terms,
    /// and scales with which `α · 0 + β · old` keeps the sign of an old zero.
    #[inline(always)]
    pub fn for_terms(terms: usize, [alpha, beta]: [T; 2]) -> (usize, Self) {
        let zero = if beta == T::ZERO { T::ZERO } else { -T::ZERO };
        if alpha != T::ZERO {
            (terms, Self { alpha, beta })
        } else {
            (0, Self { alpha: zero, beta })
        }
    }
}
