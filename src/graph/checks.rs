//! The checks that establish a graph's invariants.

use crate::Error;
use crate::error::{check_count, check_room};
use crate::target::HAS_SIMD;

pub fn check_counts(num_src: usize, num_dst: usize, num_edges: usize) -> Result<(), Error> {
    check_count("num_src", num_src)?;
    check_count("num_dst", num_dst)?;
    check_count("num_edges", num_edges)
}

pub fn check_indptr(indptr: &[u32], total: usize) -> Result<(), Error> {
    check_room("indptr", 1, indptr.len())?;
    let mut previous = 0;
    for (position, &value) in indptr.iter().enumerate() {
        let actual = value as usize;
        let least = if position + 1 == indptr.len() { total } else { previous };
        let most = if position == 0 { 0 } else { total };
        if actual < least || actual > most {
            let expected = if actual < least { least } else { most };
            return Err(Error::BadIndptr { position, expected, actual });
        }
        previous = actual;
    }
    Ok(())
}

pub fn check_indices(operand: &'static str, indices: &[u32], bound: usize) -> Result<(), Error> {
    // A loop that cannot stop early is one that the compiler vectorises.
    if HAS_SIMD
        && let Ok(bound) = u32::try_from(bound)
        && indices.iter().fold(true, |all, &index| all & (index < bound))
    {
        return Ok(());
    }
    let position = count_below(indices, bound);
    indices
        .get(position)
        .map_or(Ok(()), |&index| Err(out_of_range(operand, position, index, bound)))
}

/// How many come before the first that is not. Six a trip share their load and their loop's branch.
#[inline(never)]
fn count_below(indices: &[u32], bound: usize) -> usize {
    let (is_below, mut rest) = (|index: u32| (index as usize) < bound, indices);
    while let [a, b, c, d, e, f, ref others @ ..] = *rest
        && is_below(a) & is_below(b) & is_below(c) & is_below(d) & is_below(e) & is_below(f)
    {
        rest = others;
    }
    while let [a, ref others @ ..] = *rest
        && is_below(a)
    {
        rest = others;
    }
    indices.len() - rest.len()
}

pub fn out_of_range(operand: &'static str, position: usize, index: u32, bound: usize) -> Error {
    Error::IndexOutOfRange { operand, position, index: index as usize, bound }
}
