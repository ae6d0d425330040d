//! Takes operands with awkward strides through a buffer on the stack, a block at a time, so that the
//! loops meet only contiguous rows.

use core::mem::MaybeUninit;

use crate::Backend;
use crate::micro::dispatch;
use crate::micro::elementwise::Panel;
use crate::micro::parts::{Lanes, Matrix, OnCacheLine, copy_block, parts_of};

/// It stays in the first-level cache, and leaves a product's panel room within 64 KB of stack.
pub const STAGE_BYTES: usize = 24 << 10;
/// The columns of a block that is transposed, and so should be nearly square.
pub const SQUARE_BYTES: usize = 256;

type Stage = MaybeUninit<[u8; STAGE_BYTES]>;

/// How an operand reaches the loops.
#[derive(Clone, Copy, PartialEq)]
pub enum Staged {
    No,
    In,
    Out,
    InAndOut,
}

/// The most elements of a block.
pub fn capacity<T>(staged: &[Staged]) -> usize {
    let buffers = staged.iter().filter(|&&way| way != Staged::No).count();
    STAGE_BYTES / size_of::<T>().max(1) / buffers.max(1)
}

/// Calls `visit` with blocks that cover the panel once, and with the row and column at which each
/// starts. They have up to `most_columns`, which is from 1 to the [`capacity`].
///
/// # Safety
/// - The panel is valid, and the operands that are staged out are writable.
/// - `visit` writes all of those that are only staged out.
#[inline(never)]
pub unsafe fn by_blocks<T: Lanes, const N: usize>(
    backend: Backend,
    whole: &Panel<T, N>,
    staged: [Staged; N],
    most_columns: usize,
    visit: &mut dyn FnMut(&Panel<T, N>, [usize; 2]),
) {
    // SAFETY: the panel is valid, and each copy is between a block of it and a buffer.
    unsafe {
        let copy = |from, to, lens| dispatch!(backend, |simd| copy_block(simd, from, to, lens));
        by_blocks_with(copy, whole, staged, most_columns, visit)
    }
}

/// The same for any elements, of which `copy` moves so many rows and columns.
///
/// # Safety
/// - The panel is valid, and the operands that are staged out are writable.
/// - `visit` writes all of those that are only staged out.
#[inline(always)]
pub unsafe fn by_blocks_with<T: Copy, const N: usize>(
    copy: impl Fn(Matrix<T>, Matrix<T>, [usize; 2]),
    whole: &Panel<T, N>,
    staged: [Staged; N],
    most_columns: usize,
    visit: &mut (impl FnMut(&Panel<T, N>, [usize; 2]) + ?Sized),
) {
    let (stage, capacity) = (&mut OnCacheLine(Stage::uninit()), capacity::<T>(&staged));
    let width = most_columns.min(whole.run.len).clamp(1, capacity);
    let height = match capacity / width {
        // Whole squares of registers transpose best.
        rows @ 16.. => rows / 16 * 16,
        rows => rows,
    };
    let mut block = *whole;
    let mut buffers = [stage.0.as_mut_ptr().cast::<T>(); N];
    for (index, operand) in (0..N).filter(|&operand| staged[operand] != Staged::No).enumerate() {
        buffers[operand] = buffers[operand].wrapping_add(index * capacity);
        (block.rows.strides[operand], block.run.strides[operand]) = (width as isize, 1);
    }
    for rows in parts_of(0..whole.rows.len, height) {
        for columns in parts_of(0..whole.run.len, width) {
            let lens = [rows.len(), columns.len()];
            let place = |operand| whole.matrix(operand).from(rows.start, columns.start);
            [block.rows.len, block.run.len] = lens;
            for (operand, way) in staged.into_iter().enumerate() {
                block.origins[operand] =
                    if way == Staged::No { place(operand).first } else { buffers[operand] };
                if matches!(way, Staged::In | Staged::InAndOut) {
                    copy(place(operand), block.matrix(operand), lens);
                }
            }
            visit(&block, [rows.start, columns.start]);
            for (operand, way) in staged.into_iter().enumerate() {
                if matches!(way, Staged::Out | Staged::InAndOut) {
                    copy(block.matrix(operand), place(operand), lens);
                }
            }
        }
    }
}
