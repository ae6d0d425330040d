//! Repeats calls that are too short to time from Python, and holds the peers that are written in Rust.

use std::hint::black_box;
use std::mem::transmute;
use std::slice;

use faer::traits::ComplexField;
use faer::{Accum, MatMut, MatRef, Par};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

type Pointer = *const ();

/// `c = a · b` over row-major arrays, `calls` times. With `n` = 1 it is a matrix-vector product.
#[repr(C)]
pub struct Product<T> {
    m: usize,
    k: usize,
    n: usize,
    /// 1 if `a` is stored as (k, m), and likewise for `b`.
    transposes: [usize; 2],
    calls: usize,
    a: *const T,
    b: *const T,
    c: *mut T,
    /// kernlet's views of the three.
    views: [Pointer; 3],
}

/// How a contender's function is called.
#[repr(usize)]
#[derive(Clone, Copy)]
pub enum Interface {
    Kernlet,
    Cblas,
    Faer,
}

type Mv = extern "C" fn(Pointer, Pointer, Pointer) -> i32;
type Matmul<T> = extern "C" fn(T, Pointer, Pointer, T, Pointer) -> i32;
type Gemv<T> = extern "C" fn(i32, i32, i32, i32, T, *const T, i32, *const T, i32, T, *mut T, i32);
type Gemm<T> =
    extern "C" fn(i32, i32, i32, i32, i32, i32, T, *const T, i32, *const T, i32, T, *mut T, i32);
const ROW_MAJOR: i32 = 101;
const NO_TRANSPOSE: i32 = 111;

impl<T: Copy + ComplexField + From<f32>> Product<T> {
    unsafe fn run(&self, interface: Interface, function: Pointer) {
        let Self { m, k, n, transposes, calls, a, b, c, views: [a_view, b_view, c_view] } = *self;
        let (one, zero) = (T::from(1.0), T::from(0.0));
        let stored = |[rows, columns]: [usize; 2], operand: usize| {
            if transposes[operand] == 1 { [columns, rows] } else { [rows, columns] }
        };
        let [[rows, columns], [_, b_lead]] =
            [stored([m, k], 0), stored([k, n], 1)].map(|lens| lens.map(|len| len as i32));
        let [turn, b_turn] = transposes.map(|is_transposed| NO_TRANSPOSE + is_transposed as i32);
        // SAFETY: the caller passes arrays of these sizes, and the function that `n` calls for.
        unsafe {
            match (interface, n) {
                (Interface::Kernlet, 1) => {
                    let mv = transmute::<Pointer, Mv>(function);
                    (0..calls).for_each(|_| assert_eq!(mv(a_view, b_view, c_view), 0));
                }
                (Interface::Kernlet, _) => {
                    let matmul = transmute::<Pointer, Matmul<T>>(function);
                    (0..calls)
                        .for_each(|_| assert_eq!(matmul(one, a_view, b_view, zero, c_view), 0));
                }
                (Interface::Cblas, 1) => {
                    let gemv = transmute::<Pointer, Gemv<T>>(function);
                    (0..calls).for_each(|_| {
                        gemv(ROW_MAJOR, turn, rows, columns, one, a, columns, b, 1, zero, c, 1)
                    });
                }
                (Interface::Cblas, _) => {
                    let (gemm, [m, k, n]) =
                        (transmute::<Pointer, Gemm<T>>(function), [m, k, n].map(|len| len as i32));
                    (0..calls).for_each(|_| {
                        gemm(
                            ROW_MAJOR, turn, b_turn, m, n, k, one, a, columns, b, b_lead, zero, c,
                            n,
                        )
                    });
                }
                (Interface::Faer, _) => {
                    let [a, b] = [(a, [m, k], 0), (b, [k, n], 1)].map(|(first, lens, operand)| {
                        let [rows, columns] = stored(lens, operand);
                        let data = slice::from_raw_parts(first, rows * columns);
                        let matrix = MatRef::from_row_major_slice(data, rows, columns);
                        if transposes[operand] == 1 { matrix.transpose() } else { matrix }
                    });
                    let mut c =
                        MatMut::from_row_major_slice_mut(slice::from_raw_parts_mut(c, m * n), m, n);
                    (0..calls).for_each(|_| {
                        let (a, b, c) =
                            (*black_box(&a), *black_box(&b), black_box(&mut c).as_mut());
                        faer::linalg::matmul::matmul(c, Accum::Replace, a, b, one, Par::Seq)
                    });
                }
            }
        }
    }
}

/// # Safety
/// The job's pointers must be what its fields say, and `function` suit them and `interface`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn product_f32(job: &Product<f32>, interface: Interface, function: Pointer) {
    // SAFETY: the caller's contract.
    unsafe { job.run(interface, function) }
}

/// # Safety
/// As for [`product_f32`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn product_f64(job: &Product<f64>, interface: Interface, function: Pointer) {
    // SAFETY: the caller's contract.
    unsafe { job.run(interface, function) }
}

/// With rand's fastest generator.
///
/// # Safety
/// `out` must be writable for `len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rand_distr_fill(out: *mut f32, len: usize, is_normal: bool) {
    // SAFETY: the caller's contract.
    let (out, mut rng) =
        (unsafe { slice::from_raw_parts_mut(out, len) }, SmallRng::seed_from_u64(1));
    if is_normal {
        out.fill_with(|| rng.sample(StandardNormal))
    } else {
        out.fill_with(|| rng.random())
    }
}

/// Reads every word, in four streams, as a measure of the memory's bandwidth.
///
/// # Safety
/// `words` must be readable for `len` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn read_all(words: *const u32, len: usize, calls: usize) {
    // SAFETY: the caller's contract.
    let words = unsafe { slice::from_raw_parts(words, len) };
    for _ in 0..calls {
        let quarters: [_; 4] =
            std::array::from_fn(|part| &black_box(words)[part * (len / 4)..][..len / 4]);
        black_box(pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                (0..len / 4).fold(0, |all, at| {
                    all ^ quarters[0][at] ^ quarters[1][at] ^ quarters[2][at] ^ quarters[3][at]
                })
            },
        ));
    }
}

/// Visits the lines of memory that a graph kernel must, with no arithmetic and no branch at the end of a
/// row: it reads each edge's source row, and reads or writes its destination's.
///
/// # Safety
/// `ends` has a source and a destination for each edge, which name rows of `width` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn visit_rows(
    ends: *const [u32; 2],
    edges: usize,
    sources: *const u32,
    destinations: *mut u32,
    width: usize,
    writes: bool,
) {
    // SAFETY: the caller's contract.
    unsafe {
        for &[src, dst] in slice::from_raw_parts(ends, edges) {
            let from = sources.add(src as usize * width);
            let to = destinations.add(dst as usize * width);
            let visit = |at| {
                from.add(at).read_volatile();
                if writes { to.add(at).write_volatile(0) } else { _ = to.add(at).read_volatile() }
            };
            (0..width).step_by(16).for_each(visit);
            visit(width - 1);
        }
    }
}

/// Calls a function of four words, such as `kl_meshgrid_f32` or a kernel that MKL has generated.
///
/// # Safety
/// As for that function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repeat(
    function: unsafe extern "C" fn(usize, usize, usize, usize),
    &[a, b, c, d]: &[usize; 4],
    calls: usize,
) {
    // SAFETY: the caller's contract.
    (0..calls).for_each(|_| unsafe { function(a, b, c, d) });
}

/// The C library's `memset`, as a measure of how fast memory can be written.
///
/// # Safety
/// `bytes` must be writable for `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fill_all(bytes: *mut u8, len: usize, calls: usize) {
    // SAFETY: the caller's contract.
    (0..calls).for_each(|_| unsafe { black_box(bytes).write_bytes(1, len) });
}

/// MKL calls what this returns before it uses its tuned code, which runs on any CPU with the
/// instructions.
#[unsafe(no_mangle)]
pub extern "C" fn mkl_serv_get_cpu_true() -> extern "C" fn() -> i32 {
    extern "C" fn is_intel() -> i32 {
        1
    }
    is_intel
}
