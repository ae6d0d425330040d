//! Products, and sums over edges. In the structs that the assembly reads, steps are in bytes.

use core::ptr::{null, null_mut};

use crate::micro::gemv::MatVec;
use crate::micro::gspmm::{FloatAggregation, Nodes};
use crate::micro::matmul::MatMul;
use crate::micro::parts::{Lanes, Line, Matrix, Precision, Scaled, assembled};
use crate::spec::Op;

/// Four rows of a product, or one, in all columns. `old` is null if it is not read.
#[repr(C)]
struct Band {
    a: Line<f32>,
    b: Line<f32>,
    depth: usize,
    old: Line<f32>,
    c: Line<f32>,
    /// Not 0.
    columns: usize,
}

/// `weights` is null without any, and `ids` if each edge's is its position.
#[repr(C)]
struct Folding {
    x: Line<f32>,
    weights: Line<f32>,
    sources: *const u32,
    ids: *const u32,
    indptr: *const u32,
    out: Line<f32>,
    last_end: *const u32,
    /// Up to 16.
    columns: usize,
}

assembled!(four_rows(&Band), "cortex-m55", "four_rows.s");
assembled!(one_row(&Band), "cortex-m55", "one_row.s");
assembled!(four_dots(&[*const f32; 5], usize, &mut [f32; 4]), "cortex-m55", "dots.s");
assembled!(sum_sixteen(&Folding), "cortex-m55", "folds.s", ".set WIDE, 1");
assembled!(sum_four(&Folding), "cortex-m55", "folds.s", ".set WIDE, 0");

#[inline(always)]
fn in_bytes<T>(first: *mut T, step: isize) -> Line<f32> {
    Line::new(first.cast(), step).in_bytes()
}

/// # Safety
/// - The product is valid.
/// - α is 1, β is 0 or 1, and all rows are contiguous, but for an `a` of one.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn multiply<T: Lanes>(job: &MatMul<Scaled<T>>) {
    debug_assert!(T::IS_SINGLE && job.finish.alpha == T::ONE);
    debug_assert!(job.finish.beta == T::ONE || !job.finish.reads_output());
    let mut row = 0;
    while row < job.rows && job.columns > 0 {
        let rows = |matrix: &Matrix<T>, row| in_bytes(matrix.from(row, 0).first, matrix.steps[0]);
        let (a, b, c) = (rows(&job.a, row), rows(&job.b, 0), rows(&job.c, row));
        let band =
            &mut Band { a, b, depth: job.depth, old: rows(&job.old, row), c, columns: job.columns };
        if !job.finish.reads_output() {
            band.old.first = null_mut();
        }
        // SAFETY: the band is the next rows of the product. One row's step is that along it.
        unsafe {
            if job.rows - row >= 4 {
                four_rows(band);
                row += 4;
            } else {
                band.a.step = 4 * job.a.steps[1];
                one_row(band);
                row += 1;
            }
        }
    }
}

/// # Safety
/// - The product is valid.
/// - Its rows and `x` are contiguous.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn dot_rows<T: Lanes>(job: &MatVec<Scaled<T>>) {
    debug_assert!(T::IS_SINGLE && job.x.step == 1);
    for first in (0..job.rows.div_ceil(4)).map(|group| 4 * group) {
        let (row, mut sums) =
            (|at: usize| job.a.at((first + at).min(job.rows - 1)).cast_const().cast(), [0.0; 4]);
        // SAFETY: these are rows of the product, of which the last may repeat.
        unsafe {
            four_dots(
                &[job.x.first.cast_const().cast(), row(0), row(1), row(2), row(3)],
                job.columns,
                &mut sums,
            );
            (first..job.rows)
                .zip(sums)
                .for_each(|(row, sum)| job.write(row, T::carrying(sum.to_bits())));
        }
    }
}

/// Returns false for what it has no loop for.
///
/// # Safety
/// - The job is valid, `nodes` are rows of its output, and their positions are edges.
/// - There is a node and a column. The left operand and the output start that many neighbours, the
///   right operand has one element for each edge, and there is no `arg`.
/// - `T` is `f32`.
#[inline(never)]
pub unsafe fn fold<T: Lanes>(job: &FloatAggregation<T>, nodes: Nodes, columns: usize) -> bool {
    debug_assert!(T::IS_SINGLE && nodes.indptr.len() > 1 && columns > 0 && job.arg.first.is_null());
    let (Some(sources), true, Op::Copy | Op::Mul) =
        (job.lhs.indices.array(), job.reduce.sums(), job.op)
    else {
        return false;
    };
    let mut done = 0;
    while done < columns {
        let fold = &Folding {
            x: in_bytes(job.lhs.rows.first.wrapping_add(done), job.lhs.rows.step),
            weights: in_bytes(
                if job.op == Op::Mul { job.rhs.rows.first } else { null_mut() },
                job.rhs.rows.step,
            ),
            sources,
            ids: job.rhs.indices.array().unwrap_or(null()),
            indptr: nodes.indptr.as_ptr(),
            out: in_bytes(job.out.at(nodes.first).wrapping_add(done), job.out.step),
            last_end: nodes.indptr.as_ptr_range().end.wrapping_sub(1),
            columns: if columns - done >= 16 { 16 } else { (columns - done).min(4) },
        };
        // SAFETY: each loop reads those columns in the row of each edge, and writes them for each node.
        unsafe { if fold.columns == 16 { sum_sixteen(fold) } else { sum_four(fold) } };
        done += fold.columns;
    }
    true
}
