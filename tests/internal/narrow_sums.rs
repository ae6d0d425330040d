//! The summing microkernels with three different types: `i8` loads, `i32` sums and `i16` results.

use pulp::Simd;

use super::std::vec;
use super::std::vec::Vec;
use crate::Backend;
use crate::micro::dispatch;
use crate::micro::gemv::MatVec;
use crate::micro::matmul::MatMul;
use crate::micro::parts::*;

impl Accumulator for i32 {
    type Register<S: Simd> = S::i32s;

    fn splat<S: Simd>(simd: S, value: i32) -> S::i32s {
        simd.splat_i32s(value)
    }
    fn add_lanes<S: Simd>(simd: S, a: S::i32s, b: S::i32s) -> S::i32s {
        simd.add_i32s(a, b)
    }
    fn mul_lanes<S: Simd>(simd: S, a: S::i32s, b: S::i32s) -> S::i32s {
        simd.mul_i32s(a, b)
    }
    fn mul_add_lanes<S: Simd>(simd: S, a: S::i32s, b: S::i32s, c: S::i32s) -> S::i32s {
        simd.add_i32s(simd.mul_i32s(a, b), c)
    }
    fn mean_lanes<S: Simd>(_: S, mut sums: S::i32s, count: usize) -> S::i32s {
        let lanes: &mut [i32] = pulp::bytemuck::cast_slice_mut(core::slice::from_mut(&mut sums));
        lanes.iter_mut().for_each(|sum| *sum /= count as i32);
        sums
    }
}

/// A result is its sum, shifted right by this much.
#[derive(Clone, Copy)]
struct Shifted(u32);

const FINISH: Shifted = Shifted(5);
const CANARY: i16 = i16::MIN;

impl Precision for Shifted {
    type Load = i8;
    type Sum = i32;
    type Store = i16;
    type Tail<S: Isa> = usize;

    fn tail<S: Isa>(_: S, elements: usize) -> usize {
        elements
    }
    fn widen(value: i8) -> i32 {
        value.into()
    }
    unsafe fn load<S: Isa>(simd: S, tail: Option<usize>, from: *const i8) -> Vector<i32, S> {
        // SAFETY: those lanes are readable.
        let read = |lane| unsafe { i32::from(*from.add(lane)) };
        Vector::from_fn(simd, |lane| if tail.is_none_or(|len| lane < len) { read(lane) } else { 0 })
    }
    unsafe fn store_over<S: Isa>(
        self,
        sums: Vector<i32, S>,
        tail: Option<usize>,
        _: *const i16,
        to: *mut i16,
    ) {
        for (lane, sum) in sums.lanes().iter().enumerate().take(tail.unwrap_or(usize::MAX)) {
            // SAFETY: those lanes are writable.
            unsafe { *to.add(lane) = (sum >> self.0) as i16 };
        }
    }
    fn reads_output(self) -> bool {
        false
    }
}

fn bytes(len: usize, seed: usize) -> Vec<i8> {
    (0..len).map(|at| ((at + seed) * 7919 % 256) as i8).collect()
}

fn result(terms: impl Iterator<Item = (i8, i8)>) -> i16 {
    (terms.map(|(a, b)| i32::from(a) * i32::from(b)).sum::<i32>() >> FINISH.0) as i16
}

/// Runs `check` on every backend, with each number of lanes that a last register can have.
macro_rules! at_every_tail {
    ($check:ident) => {
        for backend in Backend::available() {
            dispatch!(backend, |simd| (1..=lanes(simd)).for_each(|last| $check(simd, last)));
        }
    };
}

fn lanes<S: Isa>(_: S) -> usize {
    S::U32_LANES
}

#[test]
fn matrix_times_vector() {
    fn check<S: Isa>(simd: S, last: usize) {
        let side = S::U32_LANES * 4 + last;
        let (a, x) = (bytes(side * side, 1), bytes(side, 2));
        for (row_step, column_step) in [(side, 1), (1, side)] {
            let mut y = vec![CANARY; side + 1];
            let job = MatVec {
                rows: side,
                columns: side,
                a: Line::new(a.as_ptr(), row_step as isize),
                column_step: column_step as isize,
                x: Line::new(x.as_ptr(), 1),
                y: Line::new(y.as_mut_ptr(), 1),
                streams: 0,
                finish: FINISH,
            };
            // SAFETY: the three arrays hold these elements, and each loop gets its contiguous axis.
            unsafe {
                match column_step {
                    1 => job.dot_rows::<S, 1>(simd, job.dot_rows::<S, 4>(simd, 0)),
                    _ => job.sum_columns::<S, 1, 2>(simd, job.sum_columns::<S, 2, 2>(simd, 0)),
                }
            };
            let row =
                |row| result((0..side).map(|at| (a[row * row_step + at * column_step], x[at])));
            assert_eq!(y, (0..side).map(row).chain([CANARY]).collect::<Vec<_>>());
        }
    }
    at_every_tail!(check);
}

#[test]
fn matrix_times_matrix() {
    fn check<S: Isa>(simd: S, last: usize) {
        let (rows, depth, columns) = (7, 9, S::U32_LANES + last);
        let (mut a, mut b) = (bytes(rows * depth, 3), bytes(depth * columns, 4));
        let mut c = vec![CANARY; rows * columns + 1];
        let (a_steps, steps) = ([depth as isize, 1], [columns as isize, 1]);
        let job = MatMul {
            rows,
            depth,
            columns,
            a: Matrix { first: a.as_mut_ptr(), steps: a_steps },
            b: Matrix { first: b.as_mut_ptr(), steps },
            old: Matrix { first: c.as_mut_ptr(), steps },
            c: Matrix { first: c.as_mut_ptr(), steps },
            finish: FINISH,
        };
        // SAFETY: the three are row-major, with one whole register of columns and then `last`.
        unsafe { job.tiles::<S, 4, 2, false>(simd, Some(last), |_| [Line::NONE; 2]) };
        let cell = |at| {
            result((0..depth).map(|k| (a[at / columns * depth + k], b[k * columns + at % columns])))
        };
        assert_eq!(c, (0..rows * columns).map(cell).chain([CANARY]).collect::<Vec<_>>());
    }
    at_every_tail!(check);
}
