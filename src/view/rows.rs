//! The row-major matrices of the compact tier.
//!
//! They hold pointers, not slices, so that two ranges of columns of one buffer can be used at once.

use core::marker::PhantomData;
use core::ops::Range;

use crate::Error;
use crate::error::check_room;

/// Rows of equal width that are read.
///
/// ```
/// use kernlet::compact::Rows;
///
/// // The buffer may be longer than the rows in use.
/// let x = Rows::new(&[0.0f32; 100], 3, 8)?;
/// assert_eq!(x.rows(1..3)?.columns(2..6)?.shape(), [2, 4]);
/// # Ok::<(), kernlet::Error>(())
/// ```
#[derive(Debug)]
pub struct Rows<'a, T> {
    // Unless a length is 0, each of the `len` rows has `width` elements that are borrowed for `'a`,
    // and `stride` is at least `width`.
    first: *const T,
    len: usize,
    width: usize,
    stride: usize,
    borrowed: PhantomData<&'a [T]>,
}

/// Rows of equal width that are written.
///
/// Calls that each write some [`columns`](Self::columns) of one buffer concatenate their results.
#[derive(Debug)]
pub struct RowsMut<'a, T>(Rows<'a, T>, PhantomData<&'a mut [T]>);

impl<T> Clone for Rows<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rows<'_, T> {}

impl<'a, T> Rows<'a, T> {
    /// The first `rows` rows of `width` elements in `data`.
    ///
    /// # Errors
    /// If `data` is too short.
    #[inline]
    pub fn new(data: &'a [T], rows: usize, width: usize) -> Result<Self, Error> {
        Self::within(data.as_ptr(), data.len(), rows, width)
    }

    /// The number of rows, and their width.
    #[inline(always)]
    pub const fn shape(&self) -> [usize; 2] {
        [self.len, self.width]
    }

    /// Some of the rows.
    ///
    /// # Errors
    /// If `range` runs backwards or past the last.
    #[inline]
    pub fn rows(self, range: Range<usize>) -> Result<Self, Error> {
        let len = range_len(&range, self.len)?;
        Ok(Self {
            first: self.first.wrapping_add(range.start.wrapping_mul(self.stride)),
            len,
            ..self
        })
    }

    /// Some of the columns of each row.
    ///
    /// # Errors
    /// If `range` runs backwards or past the last.
    #[inline]
    pub fn columns(self, range: Range<usize>) -> Result<Self, Error> {
        let width = range_len(&range, self.width)?;
        Ok(Self { first: self.first.wrapping_add(range.start), width, ..self })
    }

    #[inline]
    fn within(first: *const T, room: usize, len: usize, width: usize) -> Result<Self, Error> {
        check_room("data", len.checked_mul(width).ok_or(Error::SizeOverflow)?, room)?;
        Ok(Self { first, len, width, stride: width, borrowed: PhantomData })
    }

    /// # Safety
    /// - These keep the invariant of the fields.
    #[cfg(feature = "capi")]
    #[allow(unsafe_code)]
    #[inline(always)]
    pub(crate) unsafe fn from_raw(
        first: *const T,
        [len, width]: [usize; 2],
        stride: usize,
    ) -> Self {
        Self { first, len, width, stride, borrowed: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0 || self.width == 0
    }

    /// The first element, and the distance between rows.
    #[inline(always)]
    pub(crate) fn place(&self) -> (*mut T, isize) {
        (self.first.cast_mut(), self.stride as isize)
    }
}

impl<'a, T> RowsMut<'a, T> {
    /// As [`Rows::new`].
    #[inline]
    pub fn new(data: &'a mut [T], rows: usize, width: usize) -> Result<Self, Error> {
        Ok(Self(Rows::within(data.as_mut_ptr(), data.len(), rows, width)?, PhantomData))
    }

    /// The number of rows, and their width.
    #[inline(always)]
    pub const fn shape(&self) -> [usize; 2] {
        self.0.shape()
    }

    /// As [`Rows::rows`].
    #[inline]
    pub fn rows(self, range: Range<usize>) -> Result<Self, Error> {
        Ok(Self(self.0.rows(range)?, PhantomData))
    }

    /// As [`Rows::columns`].
    #[inline]
    pub fn columns(self, range: Range<usize>) -> Result<Self, Error> {
        Ok(Self(self.0.columns(range)?, PhantomData))
    }

    /// The columns before `at`, and the others. A call may read one part and write the other.
    ///
    /// # Errors
    /// If `at` is more than the width.
    #[inline]
    pub fn split_columns(self, at: usize) -> Result<(Self, Self), Error> {
        Ok((
            Self(self.0.columns(0..at)?, PhantomData),
            Self(self.0.columns(at..self.0.width)?, PhantomData),
        ))
    }

    /// The same rows, to be read.
    #[inline(always)]
    pub fn as_rows(&self) -> Rows<'_, T> {
        self.0
    }

    /// The same rows for one call, after which these can be used again.
    #[inline(always)]
    pub fn reborrow(&mut self) -> RowsMut<'_, T> {
        RowsMut(self.0, PhantomData)
    }

    /// # Safety
    /// - The rows are writable, and nothing else uses them.
    #[cfg(feature = "capi")]
    #[allow(unsafe_code)]
    #[inline(always)]
    pub(crate) unsafe fn from_raw(rows: Rows<'a, T>) -> Self {
        Self(rows, PhantomData)
    }
}

#[inline(always)]
fn range_len(&Range { start, end }: &Range<usize>, len: usize) -> Result<usize, Error> {
    if start <= end && end <= len {
        Ok(end - start)
    } else {
        Err(Error::BadRange { start, end, len })
    }
}
