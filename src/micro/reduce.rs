//! The least or greatest element along an axis, or its index.

use core::ops::Range;

use super::parts::{Axis, Group, Isa, Lanes, Line, Matrix, Pass, Vector, enter, parts_of};
use crate::hints::{rarely, unroll};
use crate::target::{HAS_FPU, HAS_ROOM};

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
                let (mut leader, is_min) = ((-T::INFINITY, 0), self.sign.is_sign_negative());
                if HAS_FPU && !is_min {
                    group.for_each::<true>(
                        origins,
                        #[inline(always)]
                        |number, [x, _]| keep_greater(&mut leader, (*x, number)),
                    );
                } else {
                    group.for_each::<false>(origins, |number, [x, _]| {
                        keep_greater(&mut leader, (if is_min { -*x } else { *x }, number))
                    });
                }
                (best, winners) = (sign.all(leader.0), sign.all(T::carrying(leader.1 as u32)));
            } else if ALONG {
                let first = self.x.offset(group.starts[0]).add(group.first_position());
                let (value, index) =
                    first_greatest(first, group.len(), sign, self.values.is_null());
                (best, winners) = (sign.all(value), sign.all(T::carrying(index as u32)));
            } else {
                for register in group.registers() {
                    let values = group.load(origins, 0, register) ^ sign;
                    challenge(&mut best, &mut winners, values, register);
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

impl<T: Lanes> Winners<T> {
    /// Takes many groups side by side, a band of their members at a time, so that memory is read in
    /// order. `members` step through `x` alone.
    ///
    /// # Safety
    /// - `groups` and `members` together stay within the operands, and neither is empty.
    #[inline(never)]
    pub unsafe fn sweep<S: Isa>(self, simd: S, groups: Axis<2>, members: Axis<1>) {
        const WIDTH: usize = 2048;
        let (lanes, [step, out_step]) = (Vector::<T, S>::LANES, groups.strides);
        let band = if members.strides[0].abs() < step.abs() { members.len } else { BAND };
        let mut kept = [[T::ZERO; WIDTH]; 2];
        let [best, winners] = kept.each_mut().map(|kept| kept.as_mut_ptr());
        // SAFETY: the bands of a part come in order, and whole registers fit what is kept.
        enter!(simd, unsafe {
            let sign = Vector::splat(simd, self.sign);
            for part in parts_of(0..groups.len, WIDTH) {
                let x = Matrix { first: self.x.cast_mut(), steps: [members.strides[0], step] };
                let x = x.from(0, part.start);
                for band in parts_of(0..members.len, band) {
                    let is_usual = step == 1 && band.len() == BAND;
                    let whole = if is_usual { part.len() / lanes } else { 0 };
                    let is_last = band.end == members.len;
                    let band = Challengers { x, members: band, is_last, sign, best, winners };
                    for register in 0..whole {
                        band.take::<true>(register * lanes, lanes);
                    }
                    for groups in parts_of(whole * lanes..part.len(), lanes) {
                        band.take::<false>(groups.start, groups.len());
                    }
                }
                let (values, indices) =
                    (Line::new(self.values, out_step), Line::new(self.indices, out_step));
                for (at, group) in part.enumerate() {
                    match self.values.is_null() {
                        true => *indices.at(group) = (*winners.add(at)).carried(),
                        false => *values.at(group) = *best.add(at),
                    }
                }
            }
        });
    }
}

/// The members that a sweep takes at once, if each is a row.
const BAND: usize = 4;

/// Some members of many groups, and what each group's earlier members have left.
struct Challengers<T: Lanes, S: Isa> {
    /// A column for each group.
    x: Matrix<T>,
    members: Range<usize>,
    is_last: bool,
    sign: Vector<T, S>,
    best: *mut T,
    winners: *mut T,
}

impl<T: Lanes, S: Isa> Challengers<T, S> {
    /// # Safety
    /// - `x` has the members of `count` groups from `at` on, which is from one to a register.
    /// - `best` and `winners` hold a register from `at` on.
    /// - With `USUAL`, the groups adjoin and fill a register, and there are [`BAND`] members.
    #[inline(always)]
    unsafe fn take<const USUAL: bool>(&self, at: usize, count: usize) {
        let (sign, simd, x) = (self.sign, self.sign.simd, self.x.from(0, at));
        // SAFETY: a lane past the last group repeats it, or is not read.
        unsafe {
            let (best, winners) = (self.best.add(at), self.winners.add(at));
            let (mut most, mut winner) = match self.members.start {
                0 => (sign.all(-T::INFINITY), sign.all(T::carrying(0))),
                _ => (Vector::load(simd, None, best), Vector::load(simd, None, winners)),
            };
            if USUAL {
                unroll!(for row in 0..BAND {
                    let member = self.members.start + row;
                    let values = Vector::load(simd, None, x.row(member).first);
                    challenge(&mut most, &mut winner, values ^ sign, member);
                });
            } else {
                for member in self.members.clone() {
                    let values = Vector::gather(simd, x.row(member), count);
                    challenge(&mut most, &mut winner, values ^ sign, member);
                }
            }
            (if self.is_last { most ^ sign } else { most }).store(None, best);
            winner.store(None, winners);
        }
    }
}

/// In each lane that `values` wins, `member` becomes the winner.
#[inline(always)]
fn challenge<T: Lanes, S: Isa>(
    best: &mut Vector<T, S>,
    winners: &mut Vector<T, S>,
    values: Vector<T, S>,
    member: usize,
) {
    *winners = values.beats(*best).select(values.all(T::carrying(member as u32)), *winners);
    *best = best.max_then(values);
}

/// The first NaN or else the first of the greatest, among each element `^ sign`, and its index if that is
/// wanted.
///
/// # Safety
/// - `first` starts `len` neighbours, at least one.
#[inline(always)]
pub unsafe fn first_greatest<T: Lanes, S: Isa>(
    first: *const T,
    len: usize,
    sign: Vector<T, S>,
    wants_index: bool,
) -> (T, usize) {
    let (simd, lanes, least) = (sign.simd, Vector::<T, S>::LANES, sign.all(-T::INFINITY));
    let (mut best, mut at) = (-T::INFINITY, 0);
    // SAFETY: whole registers end within a block, and a prefix covers what is left.
    unsafe {
        // Only the block that holds the greatest is searched for its place.
        for block in parts_of(0..len, 64 * lanes) {
            let (mut chains, mut next) = ([least; 4], block.start);
            while block.end - next >= 4 * lanes {
                unroll!(for index in 0..4 {
                    let values = Vector::load(simd, None, first.add(next + index * lanes));
                    chains[index % 4] = chains[index % 4].max_then(values ^ sign);
                });
                next += 4 * lanes;
            }
            let mut most = chains[0].max_then(chains[1]).max_then(chains[2].max_then(chains[3]));
            while next < block.end {
                most = most.max_then(signed_or_least(first.add(next), block.end - next, sign));
                next += lanes;
            }
            let (most, _) = most.first_max();
            if most.beats(best) {
                (best, at) = (most, block.start);
            }
        }
        // Only among zeros and NaNs can the first differ from the others.
        if !wants_index && best != T::ZERO && !best.is_nan() {
            return (best, at);
        }
        loop {
            let values = signed_or_least(first.add(at), len - at, sign);
            let lane = sign.all(best).beats(values).to_bits().trailing_ones() as usize;
            if lane < lanes {
                return (values.lanes()[lane], at + lane);
            }
            at += lanes;
        }
    }
}

/// # Safety
/// - `first` starts `count` neighbours, at least one.
#[inline(always)]
unsafe fn signed_or_least<T: Lanes, S: Isa>(
    first: *const T,
    count: usize,
    sign: Vector<T, S>,
) -> Vector<T, S> {
    let count = count.min(Vector::<T, S>::LANES);
    // SAFETY: the prefix covers no more than those.
    let values =
        unsafe { Vector::load(sign.simd, Some(Vector::<T, S>::prefix(sign.simd, count)), first) };
    (values ^ sign).first_lanes_or(count, -T::INFINITY)
}

/// The first NaN or else the first of the greatest, among `factor` times each element.
///
/// # Safety
/// - The line has `len` elements.
#[inline(always)]
pub unsafe fn greatest<T: Lanes>(mut line: Line<T>, len: usize, factor: T) -> T {
    let mut leader = (-T::INFINITY, ());
    for _ in 0..len {
        // SAFETY: this is the next of them.
        keep_greater(&mut leader, (unsafe { *line.first } * factor, ()));
        line = line.skip(1);
    }
    leader.0
}

/// Each is a value and its place. Ties keep the leader, and the first NaN stays.
#[inline(always)]
pub fn keep_greater<T: Lanes, P>(leader: &mut (T, P), next: (T, P)) {
    if !next.0.le(&leader.0) {
        rarely();
        if !leader.0.is_nan() {
            *leader = next;
        }
    }
}
