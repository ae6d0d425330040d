//! One register, with operators. On the scalar backend it is one element.
//!
//! Everything here is `#[inline(always)]`, and kernels loop over arrays of vectors with `for`
//! rather than closures: code that is not inlined into [`Isa::enter`] loses its instruction set.

use core::ops::{Add, BitXor, Div, Mul, Sub};
use core::slice;

use pulp::bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::{Accumulator, Isa, Lanes, Line};
use crate::hints::unroll;
use crate::target::MAX_WORDS;

#[derive(Clone, Copy)]
pub struct Vector<T: Accumulator, S: Isa> {
    pub simd: S,
    register: T::Register<S>,
}

/// The outcome of a comparison in each lane.
#[derive(Clone, Copy)]
pub struct Mask<T: Lanes, S: Isa> {
    simd: S,
    bits: T::Mask<S>,
}

impl<T: Accumulator, S: Isa> Vector<T, S> {
    pub const LANES: usize = size_of::<T::Register<S>>() / size_of::<T>();
    const LANE_WORDS: usize = size_of::<T>() / 4;

    #[inline(always)]
    fn with(self, register: T::Register<S>) -> Self {
        Self { register, ..self }
    }

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self { simd, register: T::splat(simd, value) }
    }

    /// `value` in each lane of a vector like this one.
    #[inline(always)]
    pub fn all(self, value: T) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, T::zeroed())
    }

    #[inline(always)]
    pub fn from_fn(simd: S, lane_value: impl Fn(usize) -> T) -> Self {
        let mut register = T::Register::<S>::zeroed();
        for (lane, slot) in cast_slice_mut(slice::from_mut(&mut register)).iter_mut().enumerate() {
            *slot = lane_value(lane);
        }
        Self { simd, register }
    }

    /// Chooses the first `lanes` lanes, at least one, for loads and stores.
    #[inline(always)]
    pub fn prefix(simd: S, lanes: usize) -> S::Prefix {
        simd.prefix(lanes * Self::LANE_WORDS)
    }

    /// The lanes of `prefix` and then zeros, or without one all lanes.
    ///
    /// # Safety
    /// - `from` is aligned for `T`, and readable for those lanes.
    #[inline(always)]
    pub unsafe fn load(simd: S, prefix: Option<S::Prefix>, from: *const T) -> Self {
        // SAFETY: each arm reads just those lanes, of which a prefix has at least one. A scalar
        // register is a `T`, and tells an FPU that it is aligned.
        let register = unsafe {
            match prefix {
                _ if const { Self::LANES == 1 } => from.cast::<T::Register<S>>().read(),
                Some(prefix) => cast(simd.load_prefix(prefix, from.cast())),
                None => from.cast::<T::Register<S>>().read_unaligned(),
            }
        };
        Self { simd, register }
    }

    /// # Safety
    /// - `to` is aligned for `T`, and writable for the lanes of `prefix`, or all without one.
    #[inline(always)]
    pub unsafe fn store(self, prefix: Option<S::Prefix>, to: *mut T) {
        // SAFETY: each arm writes just those lanes, of which a prefix has at least one.
        unsafe {
            match prefix {
                _ if const { Self::LANES == 1 } => to.cast::<T::Register<S>>().write(self.register),
                Some(prefix) => self.simd.store_prefix(prefix, to.cast(), cast(self.register)),
                None => to.cast::<T::Register<S>>().write_unaligned(self.register),
            }
        }
    }

    #[inline(always)]
    pub fn lanes(&self) -> &[T] {
        cast_slice(slice::from_ref(&self.register))
    }

    #[inline(always)]
    pub fn first(self) -> T {
        self.lanes()[0]
    }

    /// The order for [`permute`](Self::permute) that fills each lane from lane `source(lane)`.
    #[inline(always)]
    pub fn order(source: impl Fn(usize) -> usize) -> S::u32s {
        let words = Self::LANE_WORDS;
        word_order::<S>(|word| source(word / words) * words + word % words)
    }

    #[inline(always)]
    pub fn permute(self, order: S::u32s) -> Self {
        if const { Self::LANES == 1 } {
            return self;
        }
        self.with(cast(self.simd.permute(cast(self.register), order)))
    }

    /// `self * factor + addend`, fused or not as is faster.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.with(T::mul_add_lanes(self.simd, self.register, factor.register, addend.register))
    }

    #[inline(always)]
    pub fn mean(self, count: usize) -> Self {
        self.with(T::mean_lanes(self.simd, self.register, count))
    }

    /// The lanes with those `distance` away, a power of two, in their places.
    #[inline(always)]
    fn exchanged(self, distance: usize) -> Self {
        self.permute(Self::order(|lane| lane ^ distance))
    }

    #[inline(always)]
    pub fn sum(mut self) -> T {
        for level in (0..Self::LANES.ilog2()).rev() {
            self = self + self.exchanged(1 << level);
        }
        self.first()
    }

    /// The sum of the lanes of each of four vectors. Reducing them together shares the shuffles.
    #[inline(always)]
    pub fn sum_each([a, b, c, d]: [Self; 4]) -> [T; 4] {
        if const { Self::LANES == 1 } {
            return [a.first(), b.first(), c.first(), d.first()];
        }
        let (ab, cd) = (a.add_pairs(b), c.add_pairs(d));
        if const { Self::LANE_WORDS == 1 } {
            let sums = ab.add_pairs(cd).add_blocks();
            let sums = sums.lanes();
            [sums[0], sums[1], sums[2], sums[3]]
        } else {
            let (ab, cd) = (ab.add_blocks(), cd.add_blocks());
            [ab.lanes()[0], ab.lanes()[1], cd.lanes()[0], cd.lanes()[1]]
        }
    }

    /// Within each 128 bits: the sums of neighbouring lanes of `self`, then of `other`.
    #[inline(always)]
    fn add_pairs(self, other: Self) -> Self {
        let [even, odd] =
            self.simd.unzip(Self::LANE_WORDS, cast(self.register), cast(other.register));
        self.with(cast(even)) + self.with(cast(odd))
    }

    /// Transposes the square that the first `LANES` vectors make.
    #[inline(always)]
    pub fn transpose(square: &mut [Self; MAX_WORDS]) {
        // Each round trades one bit of a vector's number for one of a lane's.
        unroll!(for round in 0..4 {
            let gap = 1 << round;
            unroll!(for pair in 0..8 {
                if gap < Self::LANES && 2 * pair < Self::LANES {
                    let low = pair / gap * 2 * gap + pair % gap;
                    let (a, b) = (square[low % MAX_WORDS], square[(low + gap) % MAX_WORDS]);
                    let [even, odd] = if gap * Self::LANE_WORDS < 4 {
                        a.simd.unzip(Self::LANE_WORDS, cast(a.register), cast(b.register))
                    } else {
                        a.simd.unzip_blocks(cast(a.register), cast(b.register))
                    };
                    square[low % MAX_WORDS] = a.with(cast(even));
                    square[(low + gap) % MAX_WORDS] = a.with(cast(odd));
                }
            });
        });
    }

    /// The sum of all 128-bit blocks, in the first block.
    #[inline(always)]
    fn add_blocks(mut self) -> Self {
        if const { S::U32_LANES > 8 } {
            self = self + self.permute(word_order::<S>(|word| word ^ 8));
        }
        if const { S::U32_LANES > 4 } {
            self = self + self.permute(word_order::<S>(|word| word ^ 4));
        }
        self
    }
}

impl<T: Lanes, S: Isa> Vector<T, S> {
    /// The first `count` lanes, and `filler` in the others.
    #[inline(always)]
    pub fn first_lanes_or(self, count: usize, filler: T) -> Self {
        let numbers = Self::from_fn(self.simd, T::from_count);
        let is_kept = numbers.lt(Self::splat(self.simd, T::from_count(count as u8 as usize)));
        is_kept.select(self, Self::splat(self.simd, filler))
    }

    /// The first `count` elements of a line, or a register of them. Any other lanes hold anything.
    ///
    /// # Safety
    /// - The line has `count` elements, at least one.
    #[inline(always)]
    pub unsafe fn gather(simd: S, line: Line<T>, count: usize) -> Self {
        // SAFETY: no lane goes past those elements.
        unsafe {
            match line.step {
                1 => Self::load(simd, Some(Self::prefix(simd, count.min(Self::LANES))), line.first),
                _ if count >= Self::LANES => Self::from_fn(simd, |lane| *line.at(lane)),
                _ => Self::from_fn(simd, |lane| *line.at(lane.min(count - 1))),
            }
        }
    }

    /// Stores the ids that the first `count` lanes carry (see `Real::carrying`).
    ///
    /// # Safety
    /// - `count` is at least 1.
    /// - `to` is aligned, and writable for `count` ids.
    #[inline(always)]
    pub unsafe fn store_ids(self, count: usize, to: *mut u32) {
        debug_assert!(count > 0);
        // SAFETY: either way, at most `count` words are written.
        unsafe {
            if const { Self::LANES == 1 } {
                return to.write(self.first().carried());
            }
            let packed = self.simd.permute(cast(self.register), Self::low_words());
            self.simd.store_prefix(self.simd.prefix(count), to, packed);
        }
    }

    /// Zeroes each of the first `count` lanes whose id at `ids` is not `id`.
    ///
    /// # Safety
    /// - `count` is at least 1.
    /// - `ids` is aligned, and readable for `count` ids.
    #[inline(always)]
    pub unsafe fn where_id_is(self, id: u32, count: usize, ids: *const u32) -> Self {
        debug_assert!(count > 0);
        let simd = self.simd;
        // SAFETY: either way, at most `count` words are read.
        let mut ids = unsafe {
            if const { Self::LANES == 1 } {
                return if *ids == id { self } else { Self::zero(simd) };
            }
            simd.load_prefix(simd.prefix(count), ids)
        };
        if const { Self::LANE_WORDS == 2 } {
            ids = simd.permute(ids, word_order::<S>(|word| word / 2));
        }
        let is_kept = simd.equal_u32s(ids, simd.splat_u32s(id));
        self.with(cast(simd.select_u32s(is_kept, cast(self.register), simd.splat_u32s(0))))
    }

    /// The order that gathers the low word of each lane at the front.
    #[inline(always)]
    fn low_words() -> S::u32s {
        let low = usize::from(cfg!(target_endian = "big")) * (Self::LANE_WORDS - 1);
        word_order::<S>(|word| word % Self::LANES * Self::LANE_WORDS + low)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(T::abs_lanes(self.simd, self.register))
    }

    /// NaN stays.
    #[inline(always)]
    pub fn clamp(self, low: T, high: T) -> Self {
        let raised = self.lt(self.all(low)).select(self.all(low), self);
        self.all(high).lt(raised).select(self.all(high), raised)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(T::sqrt_lanes(self.simd, self.register))
    }

    #[inline(always)]
    pub fn lt(self, other: Self) -> Mask<T, S> {
        Mask { simd: self.simd, bits: T::lt_lanes(self.simd, self.register, other.register) }
    }

    #[inline(always)]
    pub fn le(self, other: Self) -> Mask<T, S> {
        Mask { simd: self.simd, bits: T::le_lanes(self.simd, self.register, other.register) }
    }

    #[inline(always)]
    pub fn eq(self, other: Self) -> Mask<T, S> {
        Mask { simd: self.simd, bits: T::eq_lanes(self.simd, self.register, other.register) }
    }

    /// Where `self` replaces `best` as a running maximum: ties keep `best`, and the first NaN stays.
    #[inline(always)]
    pub fn beats(self, best: Self) -> Mask<T, S> {
        best.eq(best).and_not(self.le(best))
    }

    /// The running maximum after `next`: as by [`beats`](Self::beats), with a shorter dependency
    /// chain. The instruction sets' own `max` disagree about NaN.
    #[inline(always)]
    pub fn max_then(self, next: Self) -> Self {
        next.eq(next).select(self.raised_to(next), next)
    }

    /// `other` where it is greater.
    #[inline(always)]
    pub fn raised_to(self, other: Self) -> Self {
        if const { Self::LANES > 1 }
            && let Some(greater) =
                self.simd.greater(Self::LANE_WORDS, cast(other.register), cast(self.register))
        {
            return self.with(cast(greater));
        }
        self.lt(other).select(other, self)
    }

    /// The greatest lane in every lane, unless one is NaN.
    #[inline(always)]
    pub fn greatest(mut self) -> Self {
        for level in (0..Self::LANES.ilog2()).rev() {
            self = self.raised_to(self.exchanged(1 << level));
        }
        self
    }

    /// The first NaN, or else the first of the greatest lanes, and its number.
    #[inline(always)]
    pub fn first_max(self) -> (T, usize) {
        let (nans, greatest) = (!self.eq(self).to_bits(), self.eq(self.greatest()).to_bits());
        let has_nan = nans << (32 - Self::LANES) != 0;
        let lane = (if has_nan { nans } else { greatest }).trailing_zeros() as usize % Self::LANES;
        (self.lanes()[lane], lane)
    }
}

/// Keeps the loop around it rolled, at no cost. Unrolled, a loop of a few trips gains branches that
/// a predictor must learn too.
#[inline(always)]
pub fn stay_rolled<S: Isa>() {
    if const { !S::IS_SCALAR } {
        // SAFETY: there is no instruction.
        unsafe { core::arch::asm!("", options(nomem, nostack, preserves_flags)) }
    }
}

/// The lanes of a register, as the step of a loop that must stay rolled. With a step that it knows,
/// the compiler unrolls the loop, and starting it then costs more than a few registers' work.
#[inline(always)]
pub fn rolled_step<T: Lanes, S: Isa>() -> usize {
    if const { S::IS_SCALAR } { 1 } else { core::hint::black_box(Vector::<T, S>::LANES) }
}

/// The order for [`Isa::permute`] that fills each word from word `source(word)`.
#[inline(always)]
pub fn word_order<S: Isa>(source: impl Fn(usize) -> usize) -> S::u32s {
    let mut order = S::u32s::zeroed();
    for (word, entry) in cast_slice_mut(slice::from_mut(&mut order)).iter_mut().enumerate() {
        *entry = S::pick(source(word) as u32);
    }
    order
}

impl<T: Lanes, S: Isa> Mask<T, S> {
    /// Bit `n` is set if lane `n` is.
    #[inline(always)]
    pub fn to_bits(self) -> u32 {
        let signs = self.select(Vector::splat(self.simd, -T::ZERO), Vector::zero(self.simd));
        if const { Vector::<T, S>::LANES == 1 } {
            return u32::from(signs.first().is_sign_negative());
        }
        self.simd.sign_bits(Vector::<T, S>::LANE_WORDS, cast(signs.register))
    }

    #[inline(always)]
    pub fn and_not(self, other: Self) -> Self {
        Self {
            bits: T::and_masks(self.simd, self.bits, T::not_mask(self.simd, other.bits)),
            ..self
        }
    }

    #[inline(always)]
    pub fn select(self, if_set: Vector<T, S>, if_clear: Vector<T, S>) -> Vector<T, S> {
        if_set.with(T::select(self.simd, self.bits, if_set.register, if_clear.register))
    }
}

macro_rules! operators {
    ($bound:ident: $($operator:ident::$name:ident = $method:ident),*) => {$(
        impl<T: $bound, S: Isa> $operator for Vector<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                self.with(T::$method(self.simd, self.register, other.register))
            }
        }
    )*};
}

operators!(Accumulator: Add::add = add_lanes, Mul::mul = mul_lanes);
operators!(Lanes: Sub::sub = sub_lanes, Div::div = div_lanes, BitXor::bitxor = xor_lanes);
