//! The drivers of the compact tier. Row-major matrices need no plan, so each driver checks the
//! shapes itself and calls microkernels. An input that is left out is the output.

mod edge_list;
mod elementwise;
mod graph;
mod groups;
mod indices;
mod linear;
mod neighbours;

pub use edge_list::sum_edges;
pub use elementwise::{axpy, binary, copy, unary};
pub use graph::aggregate;
pub use groups::{layer_norm, log_softmax, reduce_features, softmax};
pub use indices::{
    finish_scatter, from_indices, gather_columns, move_rows, pick, scatter, to_indices,
};
pub use linear::{linear, pool};
pub use neighbours::knn;

use crate::micro::parts::Line;
use crate::view::{Rows, RowsMut};

// SAFETY: rows are a shared borrow of their elements.
unsafe impl<T: Sync> Send for Rows<'_, T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Rows<'_, T> {}
// SAFETY: mutable rows are the only borrow of theirs.
unsafe impl<T: Send> Send for RowsMut<'_, T> {}

impl<'a, T> RowsMut<'a, T> {
    #[inline(always)]
    pub(super) fn each(self) -> impl Iterator<Item = &'a mut [T]> {
        let (line, [rows, width]) = (self.as_rows().line(), self.shape());
        // SAFETY: each is one of the rows, which have elements, are apart, and are borrowed mutably.
        let row = move |row| unsafe { core::slice::from_raw_parts_mut(line.at(row), width) };
        (0..if width == 0 { 0 } else { rows }).map(row)
    }
}

impl<'a, T> Rows<'a, T> {
    #[inline(always)]
    pub(super) fn each(self) -> impl Iterator<Item = &'a [T]> {
        let (line, [rows, width]) = (self.line(), self.shape());
        // SAFETY: each is one of the rows, which have elements.
        let row = move |row| unsafe { core::slice::from_raw_parts(line.at(row), width) };
        (0..if width == 0 { 0 } else { rows }).map(row)
    }

    #[inline(always)]
    pub(super) fn line(&self) -> Line<T> {
        let (first, step) = self.place();
        Line { first, step }
    }
}
