//! The choice among the searches for neighbours.

use crate::micro::dispatch;
use crate::micro::neighbours::{LONGEST_LIST, Search};
use crate::micro::parts::{CHAIN, Lanes, Matrix};
use crate::plan::{Machine, ShapeMismatch, require};
use crate::target::HAS_ROOM;
use crate::view::Layout;
use crate::{Backend, View, ViewMut};

#[inline(never)]
pub fn nearest<T: Lanes>(
    backend: Backend,
    points: &View<T>,
    queries: Option<&View<T>>,
    neighbours: &mut ViewMut<u32>,
    distances: &mut ViewMut<T>,
) -> Result<(), ShapeMismatch> {
    let (is_own, queries) = (queries.is_none(), queries.unwrap_or(points));
    let (&[count, width], &[num_queries, own_width], &[rows, k]) =
        (points.shape(), queries.shape(), neighbours.shape())
    else {
        return Err(ShapeMismatch);
    };
    if neighbours.is_empty() {
        return Ok(());
    }
    require(
        own_width == width
            && rows == num_queries
            && matches!(*distances.shape(), [a, b] if a == rows && b == k),
    )?;
    require(k + usize::from(is_own) <= count && u32::try_from(count).is_ok())?;
    let steps = |layout: &Layout| [layout.stride(0), layout.stride(1)];
    let search = &Search {
        points: Matrix { first: points.origin().cast_mut(), steps: steps(points.layout()) },
        count,
        queries: Matrix { first: queries.origin().cast_mut(), steps: steps(queries.layout()) },
        num_queries,
        is_own,
        width,
        k,
        neighbours: Matrix { steps: steps(neighbours.layout()), first: neighbours.origin() },
        distances: Matrix { steps: steps(distances.layout()), first: distances.origin() },
    };
    // SAFETY: the lengths have just been checked against these views.
    unsafe { run(backend, search) };
    Ok(())
}

/// # Safety
/// - The search is valid.
#[inline(always)]
pub(super) unsafe fn run<T: Lanes>(backend: Backend, search: &Search<T>) {
    let (machine, is_short) = (Machine::of::<T>(backend), search.k <= LONGEST_LIST);
    // SAFETY: each loop is chosen for the lengths and steps that it needs.
    unsafe {
        if !HAS_ROOM || (machine.lanes() == 1 && is_short) {
            search.by_lists();
        } else if is_short && search.width <= CHAIN {
            dispatch!(machine.for_width(search.num_queries).backend, |simd| search.by_lanes(simd));
        } else {
            let adjoin = search.points.steps[1] == 1 && search.queries.steps[1] == 1;
            let backend = machine.if_lanes(adjoin && search.width > CHAIN).backend;
            (0..search.num_queries)
                .for_each(|query| dispatch!(backend, |simd| search.by_heap(simd, query)));
        }
    }
}
