//! Where each element of a view lies in its buffer. Nothing here depends on the element type.

use core::ops::Range;

use super::{MAX_AXES, Shape};
use crate::Error;
use crate::error::check_len;

/// A checked shape, strides and offset.
///
/// Invariants: every index within `shape` maps into the buffer that the layout was checked
/// against, and neither the element count nor any distance between elements exceeds `isize::MAX`.
/// Strides that are never stepped along are 0: those of axes of length 1, and all strides of an
/// empty layout, whose offset is 0 too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    shape: Shape,
    strides: [isize; MAX_AXES],
    offset: usize,
    len: usize,
}

/// Some consecutive axes of a layout.
#[derive(Clone, Copy)]
pub(crate) struct Axes<'a> {
    pub lens: &'a [usize],
    pub strides: &'a [isize],
}

impl Axes<'_> {
    pub const NONE: Self = Self { lens: &[], strides: &[] };

    /// The length and stride of the first axis, and the axes after it.
    #[inline]
    pub fn split_first(self) -> Option<(usize, isize, Self)> {
        let ((&len, lens), (&stride, strides)) =
            (self.lens.split_first()?, self.strides.split_first()?);
        Some((len, stride, Self { lens, strides }))
    }

    /// The length and stride of the last axis, and the axes before it.
    #[inline]
    pub fn split_last(self) -> Option<(usize, isize, Self)> {
        let ((&len, lens), (&stride, strides)) =
            (self.lens.split_last()?, self.strides.split_last()?);
        Some((len, stride, Self { lens, strides }))
    }
}

impl Layout {
    /// No axes, and one element at the start of the buffer.
    pub const SCALAR: Self =
        Self { shape: Shape::SCALAR, strides: [0; MAX_AXES], offset: 0, len: 1 };

    /// One contiguous axis over a whole buffer.
    pub fn vector(len: usize) -> Self {
        let mut layout = Self { shape: Shape::vector(len), len, ..Self::SCALAR };
        layout.strides[0] = isize::from(len > 1);
        layout
    }

    /// A row-major layout that fills a buffer exactly.
    pub fn row_major(shape: &[usize], buffer_len: usize) -> Result<Self, Error> {
        let layout = Self::new(shape, None, 0, usize::MAX)?;
        check_len("data", layout.len, buffer_len)?;
        Ok(layout)
    }

    pub fn new(
        shape: &[usize],
        strides: Option<&[isize]>,
        offset: usize,
        buffer_len: usize,
    ) -> Result<Self, Error> {
        let mut layout = Self::SCALAR;
        layout.describe(shape, strides, offset, buffer_len)?;
        Ok(layout)
    }

    /// Checks a descriptor and becomes it, in place to spare a microcontroller's stack. Returns
    /// the span: the part of the buffer from the lowest to the highest element. No `strides`
    /// means row-major. After an error the layout must be discarded.
    #[inline(always)]
    pub fn describe(
        &mut self,
        shape: &[usize],
        strides: Option<&[isize]>,
        offset: usize,
        buffer_len: usize,
    ) -> Result<Range<usize>, Error> {
        self.shape.set_ndim(shape.len())?;
        if let Some(strides) = strides {
            check_len("strides", shape.len(), strides.len())?;
        }
        // Axis by axis, without a call to `memcpy`: a C library's may go byte by byte.
        let (mut count, mut axis) = (1usize, shape.len().min(MAX_AXES));
        while axis > 0 {
            axis -= 1;
            let len = shape[axis];
            self.shape.set(axis, len);
            self.strides[axis] = if len > 1 { count as isize } else { 0 };
            count = count.checked_mul(len).unwrap_or_else(vast);
        }
        self.len = count;
        if count == 0 {
            (self.strides, self.offset) = ([0; MAX_AXES], 0);
            return Ok(0..0);
        }
        if count > isize::MAX as usize {
            return Err(Error::SizeOverflow);
        }
        let (start, span_len) = match strides {
            None => (offset, count),
            Some(given) => {
                let (reach, reach_back) = self.take_strides(given);
                if reach >= isize::MAX as usize {
                    return Err(Error::SizeOverflow);
                }
                let before = Error::BeforeBuffer { offset, reach: reach_back };
                (offset.checked_sub(reach_back).ok_or(before)?, reach + 1)
            }
        };
        let end = start.checked_add(span_len).ok_or(Error::SizeOverflow)?;
        if end > buffer_len {
            return Err(Error::TooShort { operand: "data", needed: end, actual: buffer_len });
        }
        self.offset = offset;
        Ok(start..end)
    }

    /// Returns the distance from the lowest element to the highest, saturated, and to the first.
    #[inline(always)]
    fn take_strides(&mut self, given: &[isize]) -> (usize, usize) {
        let (mut reach, mut reach_back) = (0usize, 0usize);
        for ((&len, slot), &stride) in self.shape.iter().zip(&mut self.strides).zip(given) {
            *slot = if len > 1 { stride } else { 0 };
            let distance = (len - 1).saturating_mul(stride.unsigned_abs());
            reach = reach.saturating_add(distance);
            reach_back = reach_back.wrapping_add(if stride < 0 { distance } else { 0 });
        }
        (reach, reach_back)
    }

    /// The part of the buffer from the lowest to the highest element. If there is none, `0..0`.
    pub fn span(&self) -> Range<usize> {
        let mut span = self.offset..self.offset + usize::from(!self.is_empty());
        for (&len, &stride) in self.shape.iter().zip(&self.strides) {
            let end = if stride < 0 { &mut span.start } else { &mut span.end };
            *end = step(*end, len.wrapping_sub(1), stride);
        }
        span
    }

    /// Becomes a layout over the part of its buffer from `start`, the start of its span, on.
    pub fn count_from(&mut self, start: usize) {
        self.offset -= start;
    }

    /// Refuses a layout whose elements could coincide.
    #[inline(always)]
    pub fn check_distinct(&self) -> Result<(), Error> {
        self.crowded_axis().map_or(Ok(()), |axis| Err(Error::OverlappingElements { axis }))
    }

    /// An axis whose stride does not exceed the combined reach of the strides that are no larger.
    /// With at most 8 axes, comparing all pairs beats sorting.
    #[inline(never)]
    fn crowded_axis(&self) -> Option<usize> {
        let shape = if self.is_empty() { &[] } else { self.shape() };
        let axes = || {
            shape.iter().zip(&self.strides).map(|(&len, stride)| (len - 1, stride.unsigned_abs()))
        };
        axes().position(|(steps, stride)| {
            let reach: usize =
                axes().map(|(steps, other)| if other <= stride { steps * other } else { 0 }).sum();
            steps > 0 && stride <= reach - steps * stride
        })
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.shape.len()]
    }

    /// With one for each axis that a view could have.
    #[cfg(feature = "capi")]
    #[inline]
    pub fn all_strides(&self) -> &[isize; MAX_AXES] {
        &self.strides
    }

    #[inline]
    pub fn axes(&self) -> Axes<'_> {
        Axes { lens: self.shape(), strides: self.strides() }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The length and stride of `axis`.
    #[inline]
    pub fn axis(&self, axis: usize) -> Result<(usize, isize), Error> {
        let found = self.shape.get(axis).copied().zip(self.strides.get(axis).copied());
        found.ok_or(Error::AxisOutOfRange { axis, ndim: self.shape.len() })
    }

    /// The stride of `axis`, or 0 if there is none.
    #[inline(always)]
    pub fn stride(&self, axis: usize) -> isize {
        self.strides().get(axis).map_or(0, |&stride| stride)
    }

    /// Refuses any shape but `expected`.
    pub fn check_shape(&self, operand: &'static str, expected: &[usize]) -> Result<(), Error> {
        if self.shape.len() != expected.len() {
            return Err(Error::WrongNdim {
                operand,
                expected: expected.len(),
                actual: self.shape.len(),
            });
        }
        for (axis, (&actual, &expected)) in self.shape.iter().zip(expected).enumerate() {
            if actual != expected {
                return Err(Error::WrongShape { operand, axis, expected, actual });
            }
        }
        Ok(())
    }

    /// Refuses a shape that does not broadcast to `shape`.
    pub fn check_broadcasts_to(&self, operand: &'static str, shape: &[usize]) -> Result<(), Error> {
        let (expected, actual) = (shape.len(), self.shape.len());
        let added =
            expected.checked_sub(actual).ok_or(Error::WrongNdim { operand, expected, actual })?;
        for ((axis, &rhs), &lhs) in shape.iter().enumerate().skip(added).zip(self.shape()) {
            if lhs != rhs && lhs != 1 {
                return Err(Error::Broadcast { axis, lhs, rhs });
            }
        }
        Ok(())
    }

    /// The lengths of a layout that must have `N` axes.
    #[inline]
    pub fn lens<const N: usize>(&self, operand: &'static str) -> Result<[usize; N], Error> {
        let actual = self.shape.len();
        self.shape().try_into().map_err(|_| Error::WrongNdim { operand, expected: N, actual })
    }

    /// Refuses any shape but `(expected)`.
    #[inline]
    pub fn check_vector(&self, operand: &'static str, expected: usize) -> Result<(), Error> {
        match self.lens(operand)? {
            [actual] if actual != expected => {
                Err(Error::WrongShape { operand, axis: 0, expected, actual })
            }
            _ => Ok(()),
        }
    }

    /// Refuses a layout without `expected` rows on axis 0, and returns the lengths of the others.
    pub fn check_rows(&self, operand: &'static str, expected: usize) -> Result<&[usize], Error> {
        match self.shape.split_first() {
            None => Err(Error::WrongNdim { operand, expected: 1, actual: 0 }),
            Some((&actual, _)) if actual != expected => {
                Err(Error::WrongShape { operand, axis: 0, expected, actual })
            }
            Some((_, features)) => Ok(features),
        }
    }

    /// The length of axis 0, which must exist.
    pub fn rows(&self, operand: &'static str) -> Result<usize, Error> {
        self.shape.first().copied().ok_or(Error::WrongNdim { operand, expected: 1, actual: 0 })
    }

    /// The lengths of the axes after the first.
    pub fn features(&self) -> &[usize] {
        self.shape.split_first().map_or(&[], |(_, features)| features)
    }

    /// This shape with another length on axis 0.
    pub fn with_rows(&self, rows: usize) -> Shape {
        let mut shape = self.shape;
        shape.set(0, rows);
        shape
    }

    /// Where the element at `index` lies in the buffer, if there is one.
    pub fn position(&self, index: &[usize]) -> Option<usize> {
        if index.len() != self.shape.len() {
            return None;
        }
        let mut steps = index.iter().zip(self.shape()).zip(&self.strides);
        steps.try_fold(self.offset, |position, ((&at, &len), &stride)| {
            (at < len).then(|| step(position, at, stride))
        })
    }

    pub fn transpose(mut self) -> Self {
        self.strides[..self.shape.len()].reverse();
        self.shape.lens_mut().reverse();
        self
    }

    /// Turns a layout of at most one axis into one of `ndim`, with its elements along `axis`.
    pub fn lay_along(&mut self, axis: usize, ndim: usize) {
        if self.shape.len() <= 1 && axis < ndim.min(MAX_AXES) {
            let own = (self.len, self.stride(0));
            self.strides = [0; MAX_AXES];
            self.shape = Shape::ones(ndim);
            self.set_axis(axis, own);
        }
    }

    pub fn swap_axes(mut self, a: usize, b: usize) -> Result<Self, Error> {
        let (first, second) = (self.axis(a)?, self.axis(b)?);
        self.set_axis(a, second);
        self.set_axis(b, first);
        Ok(self)
    }

    pub fn slice(mut self, axis: usize, range: Range<usize>) -> Result<Self, Error> {
        let (len, stride) = self.axis(axis)?;
        let Range { start, end } = range;
        if start > end || end > len {
            return Err(Error::BadRange { start, end, len });
        }
        self.set_axis(axis, (end - start, stride));
        Self::derived(self.shape(), &self.strides, step(self.offset, start, stride))
    }

    pub fn flip(mut self, axis: usize) -> Result<Self, Error> {
        let (len, stride) = self.axis(axis)?;
        self.set_axis(axis, (len, -stride));
        self.offset = step(self.offset, len.saturating_sub(1), stride);
        Ok(self)
    }

    pub fn select(self, axis: usize, index: usize) -> Result<Self, Error> {
        let (len, stride) = self.axis(axis)?;
        if index >= len {
            return Err(Error::BadRange { start: index, end: index.saturating_add(1), len });
        }
        let (shape, strides) = self.without_axis(axis);
        Self::derived(&shape, &strides, step(self.offset, index, stride))
    }

    /// The lengths and strides of the other axes.
    pub fn without_axis(&self, axis: usize) -> (Shape, [isize; MAX_AXES]) {
        let (mut shape, mut strides) = (Shape::SCALAR, [0; MAX_AXES]);
        for (other, (&len, &stride)) in self.shape.iter().zip(&self.strides).enumerate() {
            if other != axis {
                strides[shape.len() % MAX_AXES] = stride;
                // There is room, as there was for these axes and one more.
                _ = shape.push(len);
            }
        }
        (shape, strides)
    }

    pub fn broadcast_to(self, shape: &[usize]) -> Result<Self, Error> {
        self.check_broadcasts_to("self", shape)?;
        let mut strides = [0; MAX_AXES];
        let slots = strides.iter_mut().skip(shape.len() - self.shape.len());
        slots.zip(self.strides()).for_each(|(slot, &stride)| *slot = stride);
        Self::derived(shape, &strides, self.offset)
    }

    /// A layout over elements of an existing one, so its buffer needs no second check.
    fn derived(shape: &[usize], strides: &[isize; MAX_AXES], offset: usize) -> Result<Self, Error> {
        Self::new(shape, Some(&strides[..shape.len().min(MAX_AXES)]), offset, usize::MAX)
    }

    fn set_axis(&mut self, axis: usize, to: (usize, isize)) {
        if let Some((len, stride)) =
            self.shape.lens_mut().iter_mut().zip(&mut self.strides).nth(axis)
        {
            (*len, *stride) = to;
        }
    }
}

/// A count that has overflowed. Unlike a saturating product, this branch costs nothing until it is taken.
#[cold]
#[inline(always)]
fn vast() -> usize {
    core::hint::black_box(usize::MAX)
}

/// `position` moved by `count` strides. The invariants keep the true result in range.
#[inline]
fn step(position: usize, count: usize, stride: isize) -> usize {
    position.wrapping_add(count.wrapping_mul(stride as usize))
}
