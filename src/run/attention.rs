//! The blocks, heads and tiles of attention. `micro::attention` has the overview.

use core::array::from_mut;
use core::ops::Range;

use super::edges::for_each_edges;
use crate::hints::unroll;
use crate::micro::attention::{Columns, EDGES, HEADS, PerEdge, Sums, TILE, Weigher};
use crate::micro::dispatch;
use crate::micro::gsddmm::{Terms, dot_block, dot_fours};
use crate::micro::parts::{
    CHAIN, EdgeBlock, EdgeRows, Edges, Lanes, Line, LongSum, LongSums, MOST_AHEAD, MOST_LONG_SUMS,
    Matrix, Vector, parts_of,
};
use crate::plan::Machine;
use crate::spec::Target;
use crate::spec::attention::{Scoring, check};
use crate::target::{HAS_CACHES, HAS_ROOM, MAX_WORDS};
use crate::view::Layout;
use crate::{Backend, Error, Float, Graph, View, ViewMut};

/// Beyond this, rows are prefetched. Keys and values push each other out, so it pays sooner than elsewhere.
const NEAR_BYTES: usize = 512 << 10;

/// How many dot products are taken at a time.
const DOTS: usize = if HAS_ROOM { EDGES } else { EDGES / 2 };

#[inline(always)]
pub fn attend<T: Float + Lanes>(
    backend: Backend,
    graph: &Graph,
    scoring: &Scoring<T>,
    values: &View<T>,
    out: &mut ViewMut<T>,
) -> Result<(), Error> {
    let [heads, width, depth] = check(graph, scoring, values.layout(), out.layout())?;
    if out.is_empty() {
        return Ok(());
    }
    let (machine, [src, dst]) = (Machine::of::<T>(backend), scoring.operands);
    let are_neighbours = |a: &Layout, b: &Layout| [a.stride(2), b.stride(2)] == [1, 1];
    let is_far =
        HAS_CACHES && values.len().saturating_add(src.len()) > machine.elements_in(NEAR_BYTES);
    let job = Job {
        graph,
        scoring,
        values: Heads { first: values.origin(), layout: values.layout() },
        out: Heads { first: out.origin(), layout: out.layout() },
        terms: Terms {
            len: depth,
            steps: [src.layout().stride(2), dst.layout().stride(2)],
            adds: false,
            prefetches: is_far,
        },
        for_dots: machine.if_lanes(are_neighbours(src.layout(), dst.layout())).for_width(depth),
        for_weights: if graph.has_mean_degree(6) { machine } else { machine.for_width(1) },
        for_sums: machine.if_lanes(are_neighbours(values.layout(), out.layout())).for_width(width),
        prefetch_end: if is_far { graph.num_edges().saturating_sub(MOST_AHEAD) } else { 0 },
    };
    let room = &mut Room {
        raw: [[T::ZERO; EDGES + MAX_WORDS]; HEADS],
        weights: [[T::ZERO; EDGES + MAX_WORDS]; HEADS],
    };
    let (mut row, mut left) = (0, graph.indptr());
    while let [start, ref others @ ..] = *left
        && !others.is_empty()
    {
        let fitting = others.iter().take_while(|&&end| (end - start) as usize <= EDGES).count();
        let (ends, rest) = left.get(..=fitting.max(1)).zip(left.get(fitting.max(1)..)).unzip();
        let (ends, most_heads) = (ends.unwrap_or(&[]), if fitting == 0 { 1 } else { HEADS });
        for heads in parts_of(0..heads, most_heads) {
            // SAFETY: `check` found these heads and columns in a row for each node.
            unsafe {
                if fitting == 0 {
                    job.hub(row, heads.start, width, room);
                } else {
                    job.weigh_heads(row, ends, heads.clone(), room);
                    job.sum((row, ends), [heads, 0..width], true, room);
                }
            }
        }
        (row, left) = (row + fitting.max(1), rest.unwrap_or(&[]));
    }
    Ok(())
}

/// A view with an axis of nodes, one of heads, and perhaps one of columns.
#[derive(Clone, Copy)]
struct Heads<'a, T> {
    first: *const T,
    layout: &'a Layout,
}

impl<T: Copy> Heads<'_, T> {
    #[inline(always)]
    fn offset(self, head: usize, column: usize) -> isize {
        let along = |axis, index: usize| self.layout.stride(axis).wrapping_mul(index as isize);
        along(1, head).wrapping_add(along(2, column))
    }

    #[inline(always)]
    fn rows(self, head: usize) -> Line<T> {
        Line::new(self.first, self.layout.stride(0)).shifted(self.offset(head, 0))
    }

    /// Where each node's heads start, from this one on.
    #[inline(always)]
    fn starting(self, head: usize) -> Matrix<T> {
        Matrix { first: self.rows(head).first, steps: [0, 1].map(|axis| self.layout.stride(axis)) }
    }
}

struct Room<T> {
    raw: [PerEdge<T>; HEADS],
    weights: [PerEdge<T>; HEADS],
}

/// A call whose shapes have been checked. Each machine has lanes only if its views have neighbours.
struct Job<'a, T> {
    graph: &'a Graph<'a>,
    scoring: &'a Scoring<'a, T>,
    values: Heads<'a, T>,
    out: Heads<'a, T>,
    terms: Terms,
    for_dots: Machine,
    for_weights: Machine,
    for_sums: Machine,
    prefetch_end: usize,
}

impl<T: Lanes> Job<'_, T> {
    /// Leaves the weights of `heads`, of which there are up to [`HEADS`], in `room`.
    ///
    /// # Safety
    /// - `ends` bound up to [`EDGES`] edges of one or more rows from `row` on.
    /// - The call has these heads.
    #[inline(always)]
    unsafe fn weigh_heads(
        &self,
        row: usize,
        ends: &[u32],
        heads: Range<usize>,
        room: &mut Room<T>,
    ) {
        // SAFETY: either way, each of these heads is taken once.
        unsafe {
            if heads.len() == HEADS {
                self.weigh::<HEADS>(
                    (row, ends),
                    heads.start,
                    -T::MAX,
                    &mut room.raw,
                    &mut room.weights,
                );
            } else {
                for (head, weights) in heads.zip(&mut room.weights).filter(|_| HEADS > 1) {
                    self.weigh(
                        (row, ends),
                        head,
                        -T::MAX,
                        from_mut(&mut room.raw[0]),
                        from_mut(weights),
                    );
                }
            }
        }
    }

    /// Writes the weights of `H` heads from `head` on, and returns that one's greatest score in the last row.
    ///
    /// # Safety
    /// - `ends` bound up to [`EDGES`] edges of one or more rows from `row` on.
    /// - The call has these heads.
    #[inline(never)]
    unsafe fn weigh<const H: usize>(
        &self,
        (row, ends): (usize, &[u32]),
        head: usize,
        least: T,
        raw: &mut [PerEdge<T>; H],
        weights: &mut [PerEdge<T>; H],
    ) -> T {
        let Scoring { is_dot, factor, .. } = *self.scoring;
        let (&[first, .., last], mut zero) = (ends, T::ZERO) else { return least };
        let positions = first as usize..last as usize;
        // SAFETY: the edges start in `row`, each of their nodes has these heads, and `raw` a place for each.
        unsafe {
            let weigher = if is_dot {
                let scores = raw.as_mut_ptr().cast::<T>().wrapping_sub(positions.start);
                for_each_edges::<DOTS>(self.graph, positions, Some(row), &mut |edges| {
                    self.dots::<H>(edges, head, scores.wrapping_add(edges.start))
                });
                Weigher {
                    own: Matrix { first: &raw mut zero, steps: [0; 2] },
                    slopes: [factor; 2],
                    least,
                }
            } else {
                let (terms, sources) =
                    (self.operand(0).starting(head), self.graph.sources().get(positions));
                for (edge, &source) in (0..EDGES).zip(sources.unwrap_or(&[])) {
                    unroll!(for head in 0..H {
                        raw[head][edge] = *terms.from(source as usize, head).first;
                    });
                }
                Weigher {
                    own: self.operand(1).starting(head).from(row, 0),
                    slopes: [factor, T::ONE],
                    least,
                }
            };
            dispatch!(self.for_weights.backend, |simd| weigher.weigh(simd, ends, raw, weights))
        }
    }

    /// The keys or terms on sources, or for 1 those on destinations.
    #[inline(always)]
    fn operand(&self, side: usize) -> Heads<'_, T> {
        let view = self.scoring.operands[side];
        Heads { first: view.origin(), layout: view.layout() }
    }

    /// Writes the dot products of `H` heads from `head` on.
    ///
    /// # Safety
    /// - `edges` have destinations, and the call has these heads.
    /// - `to` lies in the first of `H` neighbouring [`PerEdge`], with room for the edges after it.
    #[inline(always)]
    unsafe fn dots<const H: usize>(&self, edges: &Edges, head: usize, to: *mut T) {
        let (keys, queries, terms) = (self.operand(0), self.operand(1), &self.terms);
        let gaps = [keys.offset(1, 0), queries.offset(1, 0), (EDGES + MAX_WORDS) as isize];
        let block = |later: usize| EdgeBlock {
            len: edges.len,
            rows: [
                edges.rows((keys.rows(head + later), Target::Src)),
                edges.rows((queries.rows(head + later), Target::Dst)),
                EdgeRows::counted(Line::new(to, 1).shifted(later as isize * gaps[2])),
            ],
        };
        // SAFETY: each head's rows lie one gap after the last one's, and only neighbours get lanes.
        dispatch!(self.for_dots.backend, |simd| unsafe {
            if H == 4 && self.for_dots.lanes() > 1 && terms.len <= CHAIN {
                return dot_fours(simd, &block(0), gaps, terms);
            }
            (0..H).for_each(|later| dot_block(simd, &block(later), terms));
        })
    }

    /// Writes some columns of some heads, whose weights are in `room`.
    ///
    /// # Safety
    /// - `ends` bound up to [`EDGES`] edges of one or more rows from `row` on.
    /// - The call has these heads and columns.
    #[inline(never)]
    unsafe fn sum(
        &self,
        (row, ends): (usize, &[u32]),
        [heads, columns]: [Range<usize>; 2],
        divides: bool,
        room: &Room<T>,
    ) {
        let Self { values, out, prefetch_end, for_sums, .. } = *self;
        let sums = Sums {
            ends,
            sources: self.graph.sources(),
            weights: &room.weights,
            values: values.rows(0),
            out: out.rows(0).skip(row),
            prefetch_end,
            divides,
        };
        let (mut tile, mut len) = ([Columns::default(); TILE], 0);
        for head in heads.clone() {
            for part in parts_of(columns.clone(), for_sums.lanes()) {
                let offsets = [values.offset(head, part.start), out.offset(head, part.start)];
                tile[len % TILE] = Columns { head: head - heads.start, len: part.len(), offsets };
                len += 1;
                if len == TILE || (head + 1, part.end) == (heads.end, columns.end) {
                    // SAFETY: each part fits a register, and has several columns only if they adjoin.
                    dispatch!(for_sums.backend, |simd| unsafe {
                        sums.write(simd, &tile[..len.min(TILE)])
                    });
                    len = 0;
                }
            }
        }
    }

    /// One head of a row with more edges than a block.
    ///
    /// # Safety
    /// - The call has this row and head, and `width` columns.
    #[inline(never)]
    unsafe fn hub(&self, row: usize, head: usize, width: usize, room: &mut Room<T>) {
        let blocks = || parts_of(self.graph.positions(row..row + 1), EDGES);
        let ends = |block: &Range<usize>| [block.start as u32, block.end as u32];
        let (mut most, long_sums) = (-T::MAX, &mut LongSums::<T>::new());
        let weigh = |block: &Range<usize>, least, Room { raw, weights }: &mut Room<T>| {
            // SAFETY: a block has up to `EDGES` edges of the row.
            unsafe {
                self.weigh(
                    (row, &ends(block)),
                    head,
                    least,
                    from_mut(&mut raw[0]),
                    from_mut(&mut weights[0]),
                )
            }
        };
        let results = Line::new(self.out.rows(head).at(row), self.out.layout.stride(2));
        // SAFETY: each block has up to `EDGES` edges of the row, and `results` its `width` columns.
        unsafe {
            for block in blocks() {
                most = weigh(&block, most, room);
            }
            for columns in parts_of(0..width, MOST_LONG_SUMS) {
                let (results, mut total) =
                    (results.skip(columns.start), LongSum::new(pulp::Scalar));
                long_sums.restart(columns.len());
                for block in blocks() {
                    weigh(&block, most, room);
                    self.sum((row, &ends(&block)), [head..head + 1, columns.clone()], false, room);
                    long_sums.add(results);
                    for &weight in room.weights[0].iter().take(block.len()) {
                        total.add(Vector::splat(pulp::Scalar, weight));
                    }
                }
                let total = crate::micro::softmax::at_least_one(total.value()).first();
                for (at, &sum) in long_sums.totals().iter().enumerate() {
                    *results.at(at) = sum / total;
                }
            }
        }
    }
}
