//! The drivers of the compact tier. Row-major matrices need no plan, so each driver checks the
//! shapes itself and calls microkernels. An input that is left out is the output.

mod edge_list;
mod elementwise;
mod graph;
mod groups;
mod linear;
mod neighbours;

pub use {edge_list::*, elementwise::*, graph::*, groups::*, linear::*, neighbours::*};

use crate::micro::parts::*;
use crate::view::{Rows, RowsMut};

// SAFETY: rows are a shared borrow of their elements.
unsafe impl<T: Sync> Send for Rows<'_, T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Rows<'_, T> {}
// SAFETY: mutable rows are the only borrow of theirs.
unsafe impl<T: Send> Send for RowsMut<'_, T> {}

impl<T> Rows<'_, T> {
    #[inline(always)]
    pub(super) fn line(&self) -> Line<T> {
        let (first, step) = self.place();
        Line { first, step }
    }
}
