//! The least or greatest element along an axis, or its index.

use super::parts::*;
use crate::target::HAS_ROOM;

/// Its operands are the input and the result. The result is `values`, or if that is null `indices`.
#[derive(Clone, Copy)]
pub struct Winners<T> {
    pub x: *const T,
    /// −0 turns the greatest into the least.
    pub sign: T,
    pub values: *mut T,
    pub indices: *mut u32,
}

impl<T: Lanes> Pass<T, 2> for Winners<T> {
    #[inline(always)]
    unsafe fn apply<S: Isa, const ALONG: bool>(self, group: &Group<T, S, 2, ALONG>) {
        let (origins, sign) = ([self.x.cast_mut(); 2], Vector::splat(group.simd, self.sign));
        let (mut best, mut winners) = (sign.all(-T::INFINITY), sign.all(T::carrying(0)));
        // SAFETY: the registers are the group's own, and a result has an element for each group.
        unsafe {
            if const { !HAS_ROOM } {
                let (mut most, mut winner, is_min) =
                    (-T::INFINITY, 0, self.sign.is_sign_negative());
                let mut consider = |number, value: T| {
                    if !value.le(&most) && !most.is_nan() {
                        rarely();
                        (most, winner) = (value, number);
                    }
                };
                match is_min {
                    true => {
                        group.for_each::<false>(origins, |number, [x, _]| consider(number, -*x))
                    }
                    false => group.for_each::<true>(
                        origins,
                        #[inline(always)]
                        |number, [x, _]| consider(number, *x),
                    ),
                }
                (best, winners) = (sign.all(most), sign.all(T::carrying(winner as u32)));
            } else if ALONG {
                let max = group.max(origins, 0, sign);
                for register in group.registers() {
                    let values = group.padded(
                        register,
                        group.load(origins, 0, register) ^ sign,
                        -T::INFINITY,
                    );
                    if max.beats(values).to_bits().count_ones() < Vector::<T, S>::LANES as u32 {
                        let (value, lane) = values.first_max();
                        let index = register * Vector::<T, S>::LANES + lane;
                        (best, winners) = (sign.all(value), sign.all(T::carrying(index as u32)));
                        break;
                    }
                }
            } else {
                for register in group.registers() {
                    let values = group.load(origins, 0, register) ^ sign;
                    winners =
                        values.beats(best).select(sign.all(T::carrying(register as u32)), winners);
                    best = best.max_then(values);
                }
            }
            let count = if ALONG { 1 } else { group.lanes };
            if self.values.is_null() {
                winners.store_ids(count, self.indices.offset(group.starts[1]));
            } else {
                let prefix = Vector::<T, S>::prefix(group.simd, count);
                (best ^ sign).store(Some(prefix), self.values.offset(group.starts[1]));
            }
        }
    }
}

/// The first NaN or else the first of the greatest, among `factor` times each element.
///
/// # Safety
/// - The line has `len` elements.
#[inline(always)]
pub unsafe fn greatest<T: Lanes>(mut line: Line<T>, len: usize, factor: T) -> T {
    let mut most = -T::INFINITY;
    for _ in 0..len {
        // SAFETY: this is the next of them.
        let value = unsafe { *line.first } * factor;
        line = line.skip(1);
        if !value.le(&most) && !most.is_nan() {
            rarely();
            most = value;
        }
    }
    most
}
