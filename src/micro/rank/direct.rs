//! Ranks a short lane without sorting it. How many keys are less than an element's, and how many
//! are greater, is all that its least, greatest or average rank depends on.

use super::counting::{SIGN, count_less, most_len};
use super::lane::Order;
use crate::element::{Numeric, Real};
use crate::micro::cores::dispatch;
use crate::micro::parts::{Line, enter};
use crate::target::MAX_WORDS;
use crate::{Backend, NanRank, RankMethod, RankOptions};

const CAPACITY: usize = 64;
type Keys = [u32; CAPACITY + MAX_WORDS];

/// The longest lane for which this way pays. It counts twice where a sort counts once.
pub fn most_counted(lanes: usize) -> usize {
    most_len(lanes).min(CAPACITY)
}

/// What is known of each element of one lane.
pub struct Counts {
    len: usize,
    nans: u32,
    keys: [Keys; 2],
    less: Keys,
    greater: Keys,
}

impl Counts {
    /// For lanes of up to [`most_counted`] keys of 32 bits.
    #[inline(always)]
    pub fn new(len: usize) -> Self {
        let zeros = [0; CAPACITY + MAX_WORDS];
        Self { len, nans: 0, keys: [zeros; 2], less: zeros, greater: zeros }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.len.min(CAPACITY)
    }

    /// # Safety
    /// - `lane` is readable for as many elements as these counts were made for.
    #[inline(never)]
    pub unsafe fn take<X: Numeric>(&mut self, backend: Backend, lane: Line<X>, order: Order) {
        debug_assert!(self.len <= CAPACITY && !X::IS_WIDE);
        // SAFETY: either line is `lane`, and each array has room for a register beyond `len`.
        dispatch!(backend, |simd| enter!(simd, unsafe {
            if lane.step == 1 {
                self.load(Line::new(lane.first, 1), order)
            } else {
                self.load(lane, order)
            }
            let len = self.len();
            count_less(simd, self.keys[0].as_ptr(), self.less.as_mut_ptr(), len);
            count_less(simd, self.keys[1].as_ptr(), self.greater.as_mut_ptr(), len);
        }));
    }

    /// # Safety
    /// - `lane` is readable for as many elements as these counts were made for.
    #[inline(always)]
    unsafe fn load<X: Numeric>(&mut self, lane: Line<X>, order: Order) {
        let mut nans = 0u32;
        for at in 0..self.len() {
            // SAFETY: the index is below `len`.
            let value = unsafe { *lane.at(at) };
            let key = order.key(value) as u32 ^ SIGN;
            (self.keys[0][at], self.keys[1][at]) = (key, !key);
            nans = nans.wrapping_add(value.is_missing().into());
        }
        self.nans = nans;
    }
}

/// # Safety
/// - `out` is writable for each element that was counted.
#[inline(never)]
pub unsafe fn write_counted<T: Real>(
    backend: Backend,
    counts: &Counts,
    out: Line<T>,
    options: RankOptions,
) {
    // SAFETY: either line is `out`.
    dispatch!(backend, |simd| enter!(simd, unsafe {
        match out.step {
            1 => write(counts, Line::new(out.first, 1), options),
            _ => write(counts, out, options),
        }
    }));
}

/// # Safety
/// - `out` is writable for each element that was counted.
#[inline(always)]
unsafe fn write<T: Real>(counts: &Counts, out: Line<T>, options: RankOptions) {
    let len = counts.len() as u32;
    // Kept NaNs have the greatest key, so all that is ranked is less than them.
    let ranked = len.wrapping_sub(if options.nan == NanRank::Keep { counts.nans } else { 0 });
    for at in 0..counts.len() {
        let (less, greater) = (counts.less[at], counts.greater[at]);
        let (least, most) = (less.wrapping_add(1), len.wrapping_sub(greater));
        let doubled = match options.method {
            RankMethod::Min => least.wrapping_add(least),
            RankMethod::Max => most.wrapping_add(most),
            _ => least.wrapping_add(most),
        };
        let rank = T::from_u32(doubled) * T::HALF;
        // SAFETY: `out` has an element for each that was counted.
        unsafe { *out.at(at) = if less < ranked { rank } else { T::NAN } };
    }
    // In a pass of its own, or the compiler divides every rank, by 1 if need be.
    if options.pct {
        for at in 0..counts.len() {
            // SAFETY: as above.
            unsafe { *out.at(at) = *out.at(at) / T::from_u32(ranked) };
        }
    }
}
