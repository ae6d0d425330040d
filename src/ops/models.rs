//! What the Rust modules of compiled models call. It is no stable interface: the number in its public
//! name changes with it, so that a module builds only with the library of its release.

use core::cell::Cell;
use core::ops::RangeInclusive;

use pulp::bytemuck::{Pod, try_cast_slice};

use crate::Error;
use crate::error::{check_domain, check_len, split};
pub use crate::micro::models::sqrt;
pub use crate::run::models::*;
pub use crate::target::{HAS_FPU, HAS_LONG_PRODUCT};

impl From<Stray> for Error {
    #[inline(always)]
    fn from(_: Stray) -> Self {
        Self::SizeOverflow
    }
}

/// Reads without a path to a panic.
pub trait Elements<E: Element> {
    /// One element.
    fn at(&self, index: usize) -> Result<E::Number, Stray>;
    /// `LEN` of them.
    fn part<const LEN: usize>(&self, start: usize) -> Result<&[E; LEN], Stray>;
}

impl<E: Element> Elements<E> for [E] {
    #[inline(always)]
    fn at(&self, index: usize) -> Result<E::Number, Stray> {
        self.get(index).map(E::number).ok_or(Stray)
    }

    #[inline(always)]
    fn part<const LEN: usize>(&self, start: usize) -> Result<&[E; LEN], Stray> {
        self.get(start..).and_then(<[E]>::first_chunk).ok_or(Stray)
    }
}

/// Writes without a path to a panic.
pub trait Places<T> {
    /// One element.
    fn put(&self, index: usize, value: T) -> Result<(), Stray>;
}

impl<T: Copy> Places<T> for [Cell<T>] {
    #[inline(always)]
    fn put(&self, index: usize, value: T) -> Result<(), Stray> {
        self.get(index).map(|place| place.set(value)).ok_or(Stray)
    }
}

/// The number of rows in a set, if it is within the model's limits.
#[inline(always)]
pub fn count(
    operand: &'static str,
    actual: usize,
    limits: RangeInclusive<usize>,
) -> Result<usize, Error> {
    check_domain(actual >= *limits.start(), operand, "at least 1")?;
    let limit = *limits.end();
    if actual > limit { Err(Error::TooLarge { operand, limit, actual }) } else { Ok(actual) }
}

/// It must have exactly that length.
#[inline(always)]
pub fn input<'a, T>(name: &'static str, array: &'a [T], len: usize) -> Result<&'a [T], Error> {
    check_len(name, len, array.len()).map(|()| array)
}

/// It may be longer.
#[inline(always)]
pub fn output<'a, T>(
    name: &'static str,
    array: &'a mut [T],
    len: usize,
) -> Result<&'a [Cell<T>], Error> {
    Ok(Cell::from_mut(split(name, len, array)?.0).as_slice_of_cells())
}

/// Marks the branch that calls it as seldom taken.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// The `LEN` constants that start so many words into a model's weights.
#[inline(always)]
pub fn constants<T: Pod, const LEN: usize>(words: &[u32], at: usize) -> Result<&[T; LEN], Stray> {
    let all = words.get(at..).and_then(|rest| try_cast_slice::<u32, T>(rest).ok());
    all.and_then(<[T]>::first_chunk).ok_or(Stray)
}

/// The words start with the hash of their layout, their bytes, and the CRC-32 of the rest.
pub fn check_weights(words: &[u32], hash: u32, bytes: usize) -> Result<(), Error> {
    let halve = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = !words.iter().skip(3).fold(!0, |crc, word| (0..32).fold(crc ^ word, halve));
    let is_whole = size_of_val(words) == bytes && words.starts_with(&[hash, bytes as u32, crc]);
    is_whole.then_some(()).ok_or(Error::BadWeights)
}

/// What a model has learnt, as little-endian words: its version, hash and steps, and then its floats.
pub fn store_learned(header: [u32; 3], members: &[&[f32]], bytes: &mut [u8]) {
    let floats = members.iter().flat_map(|member| member.iter().map(|x| x.to_bits()));
    for (place, word) in bytes.as_chunks_mut().0.iter_mut().zip(header.into_iter().chain(floats)) {
        *place = word.to_le_bytes();
    }
}

/// The way back, if the bytes have that version and hash. Returns the steps.
pub fn load_learned(
    marks: [u32; 2],
    members: &mut [&mut [f32]],
    bytes: &[u8],
) -> Result<u32, Error> {
    let ([version, hash, steps, floats @ ..], []) = bytes.as_chunks() else {
        return Err(Error::BadWeights);
    };
    let values = floats.iter().copied().map(f32::from_le_bytes);
    let is_own = [*version, *hash].map(u32::from_le_bytes) == marks
        && floats.len() == members.iter().map(|member| member.len()).sum();
    if !is_own || !values.clone().all(f32::is_finite) {
        return Err(Error::BadWeights);
    }
    members.iter_mut().flat_map(|member| member.iter_mut()).zip(values).for_each(|(to, x)| *to = x);
    Ok(u32::from_le_bytes(*steps))
}

pub use libm::powf as pow;

/// The products without their lengths, for C.
#[cfg(feature = "capi")]
pub(crate) use crate::micro::models as unchecked;
