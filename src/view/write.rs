//! The mutable view.

use core::ops::Range;

use super::{Layout, View};
use crate::Error;

/// A mutable array of up to 8 axes over a borrowed slice. No two of its elements coincide.
///
/// Operators take it by value; [`reborrow`](Self::reborrow) keeps it for another call.
///
/// ```
/// use kernlet::ViewMut;
///
/// let mut data = [0; 6];
/// let mut matrix = ViewMut::new(&mut data, &[2, 3])?;
/// *matrix.reborrow().transpose().get_mut(&[2, 0]).unwrap() = 7;
/// assert_eq!(matrix.as_view().get(&[0, 2]), Some(&7));
/// # Ok::<(), kernlet::Error>(())
/// ```
#[derive(Debug)]
#[repr(C)] // As for `View`.
pub struct ViewMut<'a, T> {
    data: &'a mut [T],
    layout: Layout,
}

impl<'a, T> ViewMut<'a, T> {
    /// All of `data`, in row-major order. See [`View::new`].
    pub fn new(data: &'a mut [T], shape: &[usize]) -> Result<Self, Error> {
        Ok(Self { layout: Layout::row_major(shape, data.len())?, data })
    }

    /// A view with any strides. See [`View::with_strides`].
    ///
    /// # Errors
    /// Also [`Error::OverlappingElements`], unless, with the axes longer than 1 ordered by the
    /// size of their stride, each stride exceeds the reach of the smaller ones.
    pub fn with_strides(
        data: &'a mut [T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self, Error> {
        let layout = Layout::new(shape, Some(strides), offset, data.len())?;
        layout.check_distinct()?;
        Ok(Self { data, layout })
    }

    /// The same elements for a shorter time, so that `self` can be used again afterwards.
    pub fn reborrow(&mut self) -> ViewMut<'_, T> {
        ViewMut { data: self.data, layout: self.layout }
    }

    /// The same elements, read-only.
    pub fn as_view(&self) -> View<'_, T> {
        View { data: self.data, layout: self.layout }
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
    pub fn get_mut(&mut self, index: &[usize]) -> Option<&mut T> {
        self.data.get_mut(self.layout.position(index)?)
    }

    /// See [`View::transpose`].
    #[must_use]
    pub fn transpose(self) -> Self {
        Self { layout: self.layout.transpose(), ..self }
    }

    /// See [`View::swap_axes`].
    pub fn swap_axes(self, a: usize, b: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.swap_axes(a, b)?, ..self })
    }

    /// See [`View::slice`].
    pub fn slice(self, axis: usize, range: Range<usize>) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.slice(axis, range)?, ..self })
    }

    /// The elements before `index` along `axis`, and the others, for two threads to write.
    ///
    /// ```
    /// use kernlet::{Backend, ViewMut, fill};
    ///
    /// let mut data = [0; 6];
    /// let (top, rest) = ViewMut::new(&mut data, &[3, 2])?.split_at(0, 1)?;
    /// fill(Backend::detect(), 1, top);
    /// fill(Backend::detect(), 2, rest);
    /// assert_eq!(data, [1, 1, 2, 2, 2, 2]);
    /// # Ok::<(), kernlet::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`View::slice`], and [`Error::OutOfDomain`] if the two parts interleave in memory, as
    /// the columns of a row-major matrix do.
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self), Error> {
        let mut first = self.layout.slice(axis, 0..index)?;
        let mut second = self.layout.slice(axis, index..self.layout.axis(axis)?.0)?;
        let is_reversed = second.span().end < first.span().end;
        let (low, high) = if is_reversed { (&second, &mut first) } else { (&first, &mut second) };
        let cut = high.span().start;
        let Some((before, after)) =
            self.data.split_at_mut_checked(cut).filter(|_| low.span().end <= cut)
        else {
            return Err(Error::OutOfDomain { operand: "axis", domain: "the outermost in memory" });
        };
        high.count_from(cut);
        let (own, other) = if is_reversed { (after, before) } else { (before, after) };
        Ok((Self { data: own, layout: first }, Self { data: other, layout: second }))
    }

    /// See [`View::select`].
    pub fn select(self, axis: usize, index: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.select(axis, index)?, ..self })
    }

    /// See [`View::flip`].
    pub fn flip(self, axis: usize) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.flip(axis)?, ..self })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn buffer(&mut self) -> &mut [T] {
        self.data
    }

    /// The address of element `(0, …, 0)`, valid for reading and writing the whole view.
    pub(crate) fn origin(&mut self) -> *mut T {
        self.data.as_mut_ptr().wrapping_add(self.layout.offset())
    }
}

/// A whole slice as one axis.
impl<'a, T> From<&'a mut [T]> for ViewMut<'a, T> {
    fn from(data: &'a mut [T]) -> Self {
        Self { layout: Layout::vector(data.len()), data }
    }
}

/// A whole array as one axis.
impl<'a, T, const N: usize> From<&'a mut [T; N]> for ViewMut<'a, T> {
    fn from(data: &'a mut [T; N]) -> Self {
        data.as_mut_slice().into()
    }
}
