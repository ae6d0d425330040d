//! The compact tier's lists of indices, and the checks of a compiled model.

use crate::Backend;
use crate::capi::boundary::{RawRows, RawRowsMut, Written, slice, slice_mut};
use crate::ops::compact::{
    check_indices, count_up, from_indices, gather_columns, gather_indices, nonzero, put,
    sort_edges, to_indices,
};

/// `kl_array`.
#[repr(C)]
pub struct RawArray {
    data: *const f32,
    words: usize,
    shape: usize,
}

impl RawArray {
    fn rows(&self) -> RawRows {
        RawRows::dense(self.data, 1, self.words)
    }
}

export! {
    /// Checks all the memory of a model before its first step: no array with elements is NULL or
    /// misaligned, and none that is written meets another. `arrays`: (count), the written ones first.
    fn compact_check_arrays(count: usize, written: usize, arrays: *const RawArray) {
        let arrays = (arrays, count);
        borrow!(arrays);
        for (at, array) in arrays.iter().enumerate() {
            let own = array.rows();
            // SAFETY: the descriptors are readable, and no element is read.
            unsafe {
                Written::new::<E>("arrays", &own)?;
                for earlier in arrays.iter().take(at.min(written)) {
                    let may_be_it = at >= written && array.shape != 0 && array.shape == earlier.shape;
                    if !(may_be_it && array.data == earlier.data) {
                        Written::new::<E>("arrays", &earlier.rows())?.input::<E>("arrays", &own)?;
                    }
                }
            }
        }
    }

    /// Refuses an index that is not below bound. `indices`: (len).
    fn compact_check_indices(len: usize, indices: *const u32, bound: usize) {
        let raw = RawRows::dense(indices, 1, len);
        // SAFETY: the C contract holds, and the list is borrowed once it has passed its check.
        unsafe {
            Written::new::<E>("indices", &raw)?;
            check_indices(slice(indices, len), bound)?;
        }
    }

    /// out[k] = (first + k) / repeats, rounded down. `out`: (len).
    fn compact_count_up(first: usize, repeats: usize, len: usize, out: *mut u32) {
        // SAFETY: the C contract holds, and the output is borrowed once it has passed its check.
        unsafe {
            Written::new::<E>("out", &RawRows::dense(out, 1, len))?;
            count_up(first, repeats, slice_mut(out, len))?;
        }
    }

    /// Lists the positions of the elements that are not 0. `x`, `out`: (len).
    /// `out_len`: One value, for their number.
    fn compact_nonzero_f32(len: usize, x: *const f32, out: *mut u32, out_len: *mut usize) {
        let (x, out) = ((x, len), (out, len));
        borrow!(x, out, out_len);
        out_len.write(nonzero(x, out)?);
    }

    /// Sorts edges by destination: those into v are then order[indptr[v]] up to order[indptr[v + 1]].
    /// `dst`, `order`: (num_edges). `indptr`: (num_nodes + 1).
    fn compact_sort_edges(num_nodes: usize, num_edges: usize, dst: *const u32, indptr: *mut u32, order: *mut u32) {
        let (dst, indptr, order) = ((dst, num_edges), (indptr, num_nodes.saturating_add(1)), (order, num_edges));
        borrow!(dst, indptr, order);
        sort_edges(dst, indptr, order)?;
    }

    /// out[k] = x[index[k]]. `x`: (len). `index`, `out`: (count).
    fn compact_gather_indices(len: usize, x: *const u32, count: usize, index: *const u32, out: *mut u32) {
        let raw = RawRows::dense(out, 1, count);
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let written = Written::new::<E>("out", &raw)?;
            let x = written.array::<E, _>("x", x, [1, len])?;
            gather_indices(x, written.array::<E, _>("index", index, [1, count])?, slice_mut(out, count))?;
        }
    }

    /// out[i][k] = x[i][columns[k]]. `x`: (rows, width). `columns`: (count). `out`: (rows, count).
    fn compact_gather_columns_f32(x: *const RawRows, columns: *const u32, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let columns = out.array::<E, _>("columns", columns, [1, out.shape()[1]])?;
            gather_columns(out.input::<E>("x", x)?, columns, out.rows())?;
        }
    }

    /// out[index[k]] = x[k]. Of several rows with one index, the last stays. `x`: (count, width).
    /// `index`: (count). `out`: (rows, width).
    fn compact_put_f32(x: *const RawRows, index: *const u32, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            let x = out.input::<E>("x", x)?;
            put(Backend::detect(), x, out.array::<E, _>("index", index, [1, x.shape()[0]])?, out.rows())?;
        }
    }

    /// Converts to the nearest floats. `x`: The shape of out, without gaps. `out`: Any shape.
    fn compact_from_indices_f32(x: *const u32, out: *const RawRowsMut) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let out = Written::new::<E>("out", out)?;
            from_indices(out.array::<E, _>("x", x, out.shape())?, out.rows())?;
        }
    }

    /// Rounds towards 0. NaN, and what does not fit, gives UINT32_MAX. `x`: Any shape.
    /// `out`: The shape of x, without gaps.
    fn compact_to_indices_f32(x: *const RawRows, out: *mut u32) {
        // SAFETY: the C contract holds, and the output is borrowed last.
        unsafe {
            let [rows, width] = Written::new::<E>("x", x)?.shape();
            let raw = RawRows::dense(out, rows, width);
            to_indices(Written::new::<E>("out", &raw)?.input::<E>("x", x)?, slice_mut(out, rows * width))?;
        }
    }
}
