//! The read-only view.

use core::ops::Range;

use super::Layout;
use crate::Error;

/// A read-only array of up to 8 axes over a borrowed slice.
///
/// Strides count elements and may be negative or zero. No method copies data.
///
/// ```
/// use kernlet::View;
///
/// let matrix = View::new(&[1, 2, 3, 4, 5, 6], &[2, 3])?;
/// assert_eq!(matrix.transpose().get(&[2, 0]), Some(&3));
/// assert_eq!(matrix.slice(1, 1..3)?.flip(0)?.get(&[0, 0]), Some(&5));
/// assert_eq!(matrix.select(0, 1)?.broadcast_to(&[4, 3])?.get(&[3, 2]), Some(&6));
/// # Ok::<(), kernlet::Error>(())
/// ```
#[derive(Debug)]
#[repr(C)] // The C boundary builds it in place.
pub struct View<'a, T> {
    pub(super) data: &'a [T],
    pub(super) layout: Layout,
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<'a, T> View<'a, T> {
    /// All of `data`, in row-major order.
    ///
    /// # Errors
    /// If `shape` has too many axes, or does not count exactly the elements of `data`.
    pub fn new(data: &'a [T], shape: &[usize]) -> Result<Self, Error> {
        Ok(Self { data, layout: Layout::row_major(shape, data.len())? })
    }

    /// The view whose element `(i, j, …)` is `data[offset + i·strides[0] + j·strides[1] + …]`.
    ///
    /// # Errors
    /// If there are too many axes or not one stride for each, or if an element would lie outside
    /// `data`. With an empty axis there are no elements, so any strides and offset will do.
    pub fn with_strides(
        data: &'a [T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self, Error> {
        Ok(Self { data, layout: Layout::new(shape, Some(strides), offset, data.len())? })
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether some axis has length 0.
    pub fn is_empty(&self) -> bool {
        self.layout.is_empty()
    }

    /// The element at `index`, which has one entry per axis.
    pub fn get(&self, index: &[usize]) -> Option<&'a T> {
        self.data.get(self.layout.position(index)?)
    }

    /// The view with its axes in reverse order.
    #[must_use]
    pub fn transpose(self) -> Self {
        Self { layout: self.layout.transpose(), ..self }
    }

    /// The view with axes `a` and `b` exchanged.
    pub fn swap_axes(self, a: usize, b: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.swap_axes(a, b)?, ..self })
    }

    /// The part within `range` along `axis`.
    pub fn slice(self, axis: usize, range: Range<usize>) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.slice(axis, range)?, ..self })
    }

    /// The part at `index` along `axis`, without that axis.
    pub fn select(self, axis: usize, index: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.select(axis, index)?, ..self })
    }

    /// The view with `axis` running backwards.
    pub fn flip(self, axis: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.flip(axis)?, ..self })
    }

    /// The view repeated to fill `shape`, as NumPy's `broadcast_to` does.
    pub fn broadcast_to(self, shape: &[usize]) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.broadcast_to(shape)?, ..self })
    }

    /// One element, without axes, which broadcasts to any shape.
    pub fn scalar(value: &'a T) -> Self {
        Self { data: core::slice::from_ref(value), layout: Layout::SCALAR }
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// See [`Layout::lay_along`].
    pub(crate) fn lay_along(&mut self, axis: usize, ndim: usize) {
        self.layout.lay_along(axis, ndim);
    }

    pub(crate) fn buffer(&self) -> &'a [T] {
        self.data
    }

    /// The address of element `(0, …, 0)`, valid for reading the whole view.
    pub(crate) fn origin(&self) -> *const T {
        self.data.as_ptr().wrapping_add(self.layout.offset())
    }
}

/// A whole slice as one axis.
impl<'a, T> From<&'a [T]> for View<'a, T> {
    fn from(data: &'a [T]) -> Self {
        Self { data, layout: Layout::vector(data.len()) }
    }
}

/// A whole array as one axis.
impl<'a, T, const N: usize> From<&'a [T; N]> for View<'a, T> {
    fn from(data: &'a [T; N]) -> Self {
        data.as_slice().into()
    }
}
