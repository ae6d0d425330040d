//! One array as the buffers of a whole model, without `unsafe`.

use core::ops::Range;

use pulp::bytemuck::{Pod, try_cast_slice_mut};

use crate::Error;

/// Lends several ranges of an arena at once.
///
/// # Errors
/// If two ranges meet, or one is not within the arena.
///
/// ```
/// use kernlet::compact::{cast, split};
///
/// let mut arena = [0.0; 6];
/// let [features, edges] = split(&mut arena, [0..4, 4..6])?;
/// features.fill(0.5);
/// cast::<u32>(edges).copy_from_slice(&[0, 1]);
/// assert!(split(&mut arena, [0..4, 3..6]).is_err());
/// # Ok::<(), kernlet::Error>(())
/// ```
#[inline]
pub fn split<const N: usize>(
    arena: &mut [f32],
    ranges: [Range<usize>; N],
) -> Result<[&mut [f32]; N], Error> {
    let refusal = Error::OutOfDomain { operand: "ranges", domain: "apart, and within the arena" };
    arena.get_disjoint_mut(ranges).map_err(|_| refusal)
}

/// An element type that can lie in an arena of `f32`.
pub trait Stored: Pod {}

impl Stored for u32 {}
impl Stored for i32 {}
impl Stored for i8 {}

/// The same memory as another type. See [`split`].
#[inline]
pub fn cast<T: Stored>(buffer: &mut [f32]) -> &mut [T] {
    try_cast_slice_mut(buffer).unwrap_or_default()
}
