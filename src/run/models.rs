//! The memory and the products of compiled Rust modules.
//!
//! A model's buffers overlap in the arena, and change their types as they come and go. As cells of
//! plain numbers they may, without `unsafe` in the module.

use core::cell::Cell;

use pulp::bytemuck::Pod;

use crate::micro::models::{
    self as micro, BLOCK, HEADER, SHORT, float_product, long_product, short_product,
};
pub use crate::micro::models::{Channel, Small};

/// The working memory of a compiled model. It keeps nothing from one call to the next, so models that
/// do not run at the same time can share the largest of theirs.
///
/// ```
/// static ARENA: kernlet::Arena<2048> = kernlet::Arena::new();
/// assert_eq!(size_of_val(&ARENA), 2048);
/// ```
#[repr(C, align(8))]
pub struct Arena<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> Arena<BYTES> {
    /// One that can be a `static`.
    pub const fn new() -> Self {
        Self([0; BYTES])
    }
}

impl<const BYTES: usize> Default for Arena<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

/// An access outside of its buffer, which the compiler has proved that a model never makes.
pub struct Stray;

/// An arena while a model runs.
#[derive(Clone, Copy)]
pub struct Memory<'a>(&'a [Cell<u8>]);

impl<'a> Memory<'a> {
    /// Borrows it.
    #[inline(always)]
    pub fn of<const BYTES: usize>(arena: &'a mut Arena<BYTES>) -> Self {
        Self(Cell::from_mut(arena.0.as_mut_slice()).as_slice_of_cells())
    }

    /// The `LEN` elements that start so many bytes in.
    #[inline(always)]
    pub fn buffer<T: Pod, const LEN: usize>(
        self,
        offset: usize,
    ) -> Result<&'a [Cell<T>; LEN], Stray> {
        let bytes = self.0.get(offset..).filter(|rest| rest.len() >= size_of::<[T; LEN]>());
        let bytes =
            bytes.filter(|_| align_of::<T>() <= 8 && offset.is_multiple_of(align_of::<T>()));
        // SAFETY: the bytes are within the arena, which starts at a multiple of 8. Any are a valid `T`,
        // and cells may be shared and overlap.
        bytes.map(|bytes| unsafe { &*bytes.as_ptr().cast() }).ok_or(Stray)
    }
}

/// A number, or a cell of one.
///
/// # Safety
/// - It has the layout of its `Number`.
pub unsafe trait Element {
    /// What it holds.
    type Number: Copy;

    /// Reads it.
    fn number(&self) -> Self::Number;
}

// SAFETY: a cell has the layout of its content.
unsafe impl<T: Copy> Element for Cell<T> {
    type Number = T;

    #[inline(always)]
    fn number(&self) -> T {
        self.get()
    }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        // SAFETY: it is its own number.
        unsafe impl Element for $type {
            type Number = Self;

            #[inline(always)]
            fn number(&self) -> Self {
                *self
            }
        }
    )*};
}
numbers!(f32 u8 i8 u16 i16 u32 i32 i64);

/// `y = x · weights + bias`, in blocks of `N` outputs.
#[inline(always)]
pub fn product<
    const N: usize,
    const RELU: bool,
    E: Element<Number = f32>,
    const DEPTH: usize,
    const LEN: usize,
    const OUTPUTS: usize,
>(
    x: &[E; DEPTH],
    weights: &[impl Element<Number = f32>; LEN],
    y: &[Cell<f32>; OUTPUTS],
) {
    const { assert!(0 < N && N <= BLOCK && (OUTPUTS == N || (N == BLOCK && OUTPUTS > N))) };
    const { assert!(OUTPUTS.is_multiple_of(N) && DEPTH > 0 && LEN == (DEPTH + 1) * OUTPUTS) };
    // SAFETY: the lengths have just been asserted, and `y` is cells.
    unsafe {
        let (x, y) = (x.as_ptr().cast(), y.as_ptr().cast_mut().cast());
        let weights = weights.as_ptr().cast();
        match const { OUTPUTS == N } {
            true => float_product::<N, false, RELU>(x, DEPTH, weights, y, 1),
            false => float_product::<BLOCK, true, RELU>(x, DEPTH, weights, y, OUTPUTS / N),
        }
    }
}

/// Adds each factor times `x` to its row of `sums`, in the whole blocks of columns.
#[inline(always)]
pub fn outer<E: Element<Number = f32>, const ROWS: usize, const WIDTH: usize, const LEN: usize>(
    factors: &[E; ROWS],
    x: &[impl Element<Number = f32>; WIDTH],
    sums: &[Cell<f32>; LEN],
) {
    const { assert!(ROWS > 0 && WIDTH >= BLOCK && LEN == ROWS * WIDTH) };
    let sums = sums.as_ptr().cast_mut().cast();
    // SAFETY: the lengths have just been asserted, and `sums` is cells.
    unsafe { micro::add_outer(factors.as_ptr().cast(), ROWS, x.as_ptr().cast(), sums, WIDTH) }
}

/// Sorts the first `count` entries, none of which is negative.
#[inline(always)]
pub fn sort<const LEN: usize>(entries: &[Cell<i64>; LEN], count: usize) {
    // SAFETY: those are cells, which nothing else touches during the call.
    unsafe { micro::sort(entries.as_ptr().cast_mut().cast(), count.min(LEN)) }
}

/// [`product`] in integers, with weights of `W`. A bit above the lowest 16 of what it returns is set if
/// a result does not fit.
#[inline(always)]
pub fn integer_product<
    W: Small,
    const PAIRS: usize,
    const RELU: bool,
    X: Small,
    Y: Small,
    const DEPTH: usize,
    const LEN: usize,
    const OUTPUTS: usize,
>(
    x: &[Cell<X>; DEPTH],
    weights: &[i32; LEN],
    y: &[Cell<Y>; OUTPUTS],
) -> Result<u32, Stray> {
    const {
        let are_halves = size_of::<X>() + size_of::<W>() + size_of::<Y>() == 6;
        let is_short = are_halves && DEPTH == 2 * PAIRS && DEPTH <= SHORT;
        let is_long = PAIRS == 0 && DEPTH.is_multiple_of(8) && OUTPUTS.is_multiple_of(4);
        assert!((is_short || is_long) && size_of::<W>() <= size_of::<X>());
        assert!(0 < DEPTH && DEPTH < 1 << 16 && 0 < OUTPUTS && OUTPUTS < 1 << 16);
        assert!(LEN == (HEADER + DEPTH * size_of::<W>() / 4) * OUTPUTS);
    };
    let (x, y) = (x.as_ptr().cast::<X>(), y.as_ptr().cast_mut().cast::<Y>());
    if !x.cast::<i32>().is_aligned() {
        return Err(Stray);
    }
    // SAFETY: the lengths have just been asserted, `x` is aligned to a word, and `y` is cells.
    Ok(unsafe {
        match const { PAIRS > 0 } {
            true => short_product::<PAIRS, RELU>(x.cast(), weights.as_ptr(), y.cast(), OUTPUTS),
            false => long_product::<X, W, Y, RELU>(
                x,
                weights.as_ptr(),
                y,
                (OUTPUTS << 16 | DEPTH) as u32,
            ),
        }
    })
}

/// Each channel's sum over the rows of `x` that start at `starts`, each times its own weight. It
/// returns what [`integer_product`] does.
#[inline(always)]
pub fn depthwise<
    const RELU: bool,
    T: Channel,
    const ROWS: usize,
    const TAPS: usize,
    const LEN: usize,
    const CHANNELS: usize,
>(
    x: &[Cell<T>; ROWS],
    starts: &[Cell<u32>; TAPS],
    weights: &[T::Word; LEN],
    y: &[Cell<T>; CHANNELS],
) -> Result<u32, Stray> {
    const {
        assert!(0 < TAPS && TAPS < 1 << 16 && 0 < CHANNELS && CHANNELS < 1 << 16);
        assert!(CHANNELS <= ROWS && CHANNELS.is_multiple_of(micro::CHANNELS));
        assert!(LEN == (T::WORDS[0] + TAPS * T::WORDS[1]) * CHANNELS / micro::CHANNELS);
    };
    // A copy, since `y` might overlap the cells.
    let (x, starts) = (x.as_ptr().cast::<T>(), starts.each_ref().map(Cell::get));
    let is_within = |&start: &u32| start as usize <= ROWS - CHANNELS && start % 2 == 0;
    if !x.cast::<u32>().is_aligned() || !starts.iter().all(is_within) {
        return Err(Stray);
    }
    let (y, shape) = (y.as_ptr().cast_mut().cast(), (CHANNELS << 16 | TAPS) as u32);
    // SAFETY: the lengths and each row's place have just been checked, and `y` is cells.
    Ok(unsafe { micro::depthwise::<T, RELU>(x, starts.as_ptr(), weights.as_ptr(), y, shape) })
}
