//! Axis lengths held by value, and NumPy's broadcasting rule.

use core::fmt;
use core::ops::Deref;

use crate::Error;

/// The most axes that a view can have.
pub const MAX_AXES: usize = 8;

/// The axis lengths of a result. It dereferences to `[usize]`.
#[derive(Clone, Copy)]
pub struct Shape {
    ndim: usize,
    lens: [usize; MAX_AXES],
}

impl Shape {
    pub(crate) const SCALAR: Self = Self { ndim: 0, lens: [0; MAX_AXES] };

    /// How many elements an array of this shape holds.
    ///
    /// # Errors
    /// [`Error::SizeOverflow`] if that is more than `isize::MAX`.
    pub fn element_count(&self) -> Result<usize, Error> {
        // An empty axis makes it 0, however large the others are.
        let count = self.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        if count > isize::MAX as usize { Err(Error::SizeOverflow) } else { Ok(count) }
    }

    pub(crate) const fn vector(len: usize) -> Self {
        Self { ndim: 1, lens: [len; MAX_AXES] }
    }

    pub(crate) fn matrix([rows, columns]: [usize; 2]) -> Self {
        Self { ndim: 2, lens: [rows, columns, 0, 0, 0, 0, 0, 0] }
    }

    pub(crate) fn ones(ndim: usize) -> Self {
        Self { ndim: ndim.min(MAX_AXES), lens: [1; MAX_AXES] }
    }

    /// Changes the length of `axis`, if there is one.
    #[inline]
    pub(crate) fn set(&mut self, axis: usize, len: usize) {
        if let Some(slot) = self.lens.get_mut(axis) {
            *slot = len;
        }
    }

    /// Leaves the lengths for [`set`](Self::set) to fill in.
    #[inline]
    pub(crate) fn set_ndim(&mut self, ndim: usize) -> Result<(), Error> {
        if ndim > MAX_AXES {
            return Err(Error::TooManyAxes { actual: ndim });
        }
        self.ndim = ndim;
        Ok(())
    }

    pub(crate) fn push(&mut self, len: usize) -> Result<(), Error> {
        let actual = self.ndim + 1;
        *self.lens.get_mut(self.ndim).ok_or(Error::TooManyAxes { actual })? = len;
        self.ndim = actual;
        Ok(())
    }

    /// Appends the axes of `lhs` and `rhs`, broadcast together and aligned at the right.
    pub(crate) fn push_broadcast(&mut self, lhs: &[usize], rhs: &[usize]) -> Result<(), Error> {
        for from_right in (0..lhs.len().max(rhs.len())).rev() {
            let len_of = |lens: &[usize]| lens.iter().rev().nth(from_right).map_or(1, |&len| len);
            let (lhs, rhs) = (len_of(lhs), len_of(rhs));
            if lhs != rhs && lhs != 1 && rhs != 1 {
                return Err(Error::Broadcast { axis: self.ndim, lhs, rhs });
            }
            self.push(if lhs == 1 { rhs } else { lhs })?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn lens_mut(&mut self) -> &mut [usize] {
        &mut self.lens[..self.ndim.min(MAX_AXES)]
    }
}

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        // `ndim` never exceeds the bound; saying so here removes the panic path.
        &self.lens[..self.ndim.min(MAX_AXES)]
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Shape {}

impl<const N: usize> PartialEq<[usize; N]> for Shape {
    fn eq(&self, other: &[usize; N]) -> bool {
        **self == *other
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
