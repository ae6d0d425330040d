//! Addresses with steps or indices. Making them is safe; only to follow them is not.

/// Elements, or rows, that lie `step` apart. Inputs are held as `*mut` too, but never written.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Line<T> {
    pub first: *mut T,
    pub step: isize,
}

impl<T> Line<T> {
    pub const NONE: Self = Self { first: core::ptr::null_mut(), step: 0 };

    #[inline(always)]
    pub fn new(first: *const T, step: isize) -> Self {
        Self { first: first.cast_mut(), step }
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> *mut T {
        self.first.wrapping_offset(self.step.wrapping_mul(index as isize))
    }

    #[inline(always)]
    pub fn shifted(&self, offset: isize) -> Self {
        Self::new(self.first.wrapping_offset(offset), self.step)
    }

    /// With its step in bytes, for assembly.
    #[allow(dead_code, reason = "only some targets have any")]
    #[inline(always)]
    pub fn in_bytes(&self) -> Self {
        self.every(size_of::<T>())
    }

    /// Every `gap`th element.
    #[inline(always)]
    pub fn every(&self, gap: usize) -> Self {
        Self::new(self.first, self.step.wrapping_mul(gap as isize))
    }

    /// The line from element `index` on.
    #[inline(always)]
    pub fn skip(&self, index: usize) -> Self {
        Self::new(self.at(index), self.step)
    }
}

#[derive(Clone, Copy)]
pub struct Matrix<T> {
    pub first: *mut T,
    /// To the next row, and to the next column.
    pub steps: [isize; 2],
}

impl<T> Matrix<T> {
    /// Of contiguous rows.
    #[inline(always)]
    pub fn from_rows(rows: Line<T>) -> Self {
        Self { first: rows.first, steps: [rows.step, 1] }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Line<T> {
        Line::new(Line::new(self.first, self.steps[0]).at(row), self.steps[1])
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { steps: [self.steps[1], self.steps[0]], ..self }
    }

    /// The part from this row and column on.
    #[inline(always)]
    pub fn from(self, row: usize, column: usize) -> Self {
        let row = Line::new(self.first, self.steps[0]).at(row);
        Self { first: Line::new(row, self.steps[1]).at(column), ..self }
    }
}

/// An index for each stored position of an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Indices(pub(super) *const u32);

impl Indices {
    /// Each position is its own index.
    pub const POSITIONS: Self = Self(core::ptr::null());

    #[inline(always)]
    pub fn of(array: Option<&[u32]>) -> Self {
        array.map_or(Self::POSITIONS, |array| Self(array.as_ptr()))
    }

    /// The array, unless the indices are the positions.
    #[inline(always)]
    pub fn array(self) -> Option<*const u32> {
        (!self.0.is_null()).then_some(self.0)
    }

    /// # Safety
    /// - Any array is still alive, and longer than `position`.
    #[inline(always)]
    pub unsafe fn at(self, position: usize) -> usize {
        // SAFETY: the array has this position.
        if self.0.is_null() { position } else { unsafe { *self.0.add(position) as usize } }
    }
}

/// The rows of an operand, and which of them the edge at each position reads.
#[derive(Clone, Copy)]
pub struct Gathered<T> {
    pub rows: Line<T>,
    pub indices: Indices,
}
