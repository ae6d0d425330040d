//! The compact tier's matrices in one arena. C must do what Rust does with copies of them, unless
//! they overlap or cannot exist.

use std::collections::HashSet;
use std::mem::discriminant;
use std::ptr::null;

use kernlet::{Activation, Backend, Reduce};

use super::c;
use crate::cases::activations::activations;
use crate::cases::compact::{Case, Function, lens};
use crate::cases::compare::assert_same_values;
use crate::cases::elementwise::{OPS, functions};
use crate::cases::{Element, Outcome, Source, Tensor};

/// `kl_rows_f32` and `kl_rows_mut_f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct RawRows {
    data: *mut f32,
    rows: usize,
    width: usize,
    stride: usize,
}

impl RawRows {
    fn elements(&self) -> impl Iterator<Item = *mut f32> {
        let starts = (0..self.rows).map(|row| row * self.stride);
        starts.flat_map(|start| start..start + self.width).map(|at| self.data.wrapping_add(at))
    }

    fn is_empty(&self) -> bool {
        self.rows == 0 || self.width == 0
    }

    /// Rows of one stride may interleave. Others may not meet from their first element to their last.
    fn meets(&self, other: &Self) -> bool {
        if self.is_empty() || other.is_empty() {
            return false;
        }
        if self.stride == other.stride {
            let own: HashSet<_> = self.elements().collect();
            return other.elements().any(|element| own.contains(&element));
        }
        other.data <= self.elements().last().unwrap()
            && self.data <= other.elements().last().unwrap()
    }
}

/// Floats and indices, with room for the output to be anywhere among them.
struct Arena(Vec<f32>, usize);

impl Arena {
    fn matrix(&mut self, matrix: &Tensor<f32>) -> RawRows {
        let (start, [rows, width]) = (self.1, lens(matrix));
        self.1 += matrix.data.len();
        self.0[start..self.1].copy_from_slice(&matrix.data);
        let data = self.0.as_mut_ptr().wrapping_add(start + matrix.offset);
        RawRows { data, rows, width, stride: matrix.strides[0] as usize }
    }

    fn list(&mut self, indices: &[u32]) -> RawRows {
        let bits: Vec<_> = indices.iter().map(|&index| f32::from_bits(index)).collect();
        self.matrix(&Tensor {
            data: bits,
            shape: vec![1, indices.len()],
            strides: vec![indices.len() as isize, 1],
            offset: 0,
        })
    }
}

fn activation_code(activation: Activation<f32>) -> (i32, f32) {
    let parameter = match activation {
        Activation::LeakyRelu(factor) | Activation::Elu(factor) => factor,
        _ => f32::NAN,
    };
    (0x900 + number_of(activation, &activations(parameter)), parameter)
}

/// The place of the same variant.
fn number_of<T>(value: T, all: &[T]) -> i32 {
    all.iter().position(|each| discriminant(each) == discriminant(&value)).unwrap() as i32
}

/// C takes the lengths of plain arrays from the matrices, so only these cases can be put to it.
fn has_whole_arrays(case: &Case) -> bool {
    let (out, [src, dst]) = (lens(&case.out), &case.ends);
    let x = case.x.as_ref().map_or(out, lens);
    let holds =
        |array: &Option<Tensor<f32>>, len| array.as_ref().is_none_or(|all| all.len() == len);
    match case.function {
        Function::Linear(_) => holds(&case.other, x[1] * out[1]) && holds(&case.bias, out[1]),
        Function::Aggregate(_) => {
            case.other.as_ref().is_none_or(|all| all.shape[0] == case.edges.src.len())
        }
        Function::SumEdges(_) => {
            src.len() == dst.len()
                && case.other.as_ref().is_none_or(|all| all.shape[0] == src.len())
        }
        Function::LayerNorm(_) => holds(&case.other, out[1]) && holds(&case.bias, out[1]),
        Function::Gather => src.len() == out[0],
        Function::Scatter(_) => dst.len() == x[0],
        _ => true,
    }
}

pub fn check(source: &mut Source) -> Outcome {
    use Function::*;
    let mut case =
        std::iter::repeat_with(|| Case::arbitrary(source)).find(has_whole_arrays).unwrap();
    let (edges, nodes) = (case.edges.clone(), case.out.shape[0]);
    let matrices = [&case.x, &case.other, &case.bias];
    let room: usize = matrices.iter().copied().flatten().map(|matrix| matrix.data.len()).sum();
    let room = 2 * (room + case.out.data.len())
        + 5 * edges.src.len()
        + edges.indptr.len()
        + 30 * (nodes + 1);
    let mut arena = Arena(vec![f32::CANARY; room], 0);
    let [mut x, other, bias] =
        matrices.map(|matrix| matrix.as_ref().map(|matrix| arena.matrix(matrix)));
    let [src, dst, indptr, sources, counts] =
        [&case.ends[0], &case.ends[1], &edges.indptr, &edges.src, &vec![0; nodes]]
            .map(|list| arena.list(list));
    let (ids, mut out) = (edges.ids.as_ref().map(|ids| arena.list(ids)), arena.matrix(&case.out));
    let (start, mut graph) = (arena.0.as_mut_ptr(), [0usize; 16]);
    let (graph, id_data) = (graph.as_mut_ptr(), ids.map_or(null(), |ids| ids.data.cast_const()));
    let mut scratch = vec![0u32; edges.src.len() + 1];
    let built = c!(graph_from_csr(
        graph,
        edges.num_src,
        indptr.width - 1,
        sources.width,
        indptr.data,
        sources.data,
        id_data,
        scratch.as_mut_ptr(),
        scratch.len()
    ));
    assert_eq!(built, 0);

    let (mut loops, backend) = source.pick(&[(0xa00, Backend::detect()), (0xa01, Backend::SCALAR)]);
    let (mut is_sound, mut skew) = (true, 0);
    match (source.below(24), &mut x) {
        (0 | 1, _) => out.data = start.wrapping_add(source.noise_below(arena.1 + 1)),
        (2..=4, Some(x)) if x.stride >= out.width && x.stride * out.rows < room / 2 => {
            (out.data, out.stride) =
                (x.data.wrapping_add(source.pick(&[x.width, 0, 1, x.stride])), x.stride);
        }
        (5, _) if !matches!(case.function, Gather | Copy) => (loops, is_sound) = (0x900, false),
        (6, _) => (skew, is_sound) = (1, false),
        (7, Some(x)) if !x.is_empty() => {
            match source.below(4) {
                0 => x.data = std::ptr::null_mut(),
                1 => x.data = x.data.wrapping_byte_add(2),
                2 => x.stride = x.width - 1,
                _ => (x.rows, x.stride) = (x.rows + 1, usize::MAX / source.pick(&[1, 2, 4, 8])),
            }
            is_sound = false;
        }
        _ => {}
    }
    let is_shared = case.function.works_in_place();
    let mut apart = vec![x.filter(|&x| !(is_shared && x == out)), other, bias];
    apart.extend(match case.function {
        Aggregate(_) | EdgeSoftmax => vec![Some(indptr), Some(sources), ids],
        SumEdges(_) => vec![Some(src), Some(dst)],
        Gather => vec![Some(src)],
        Scatter(_) => vec![Some(dst), Some(counts)],
        _ => vec![],
    });
    if matches!(case.function, Binary(_) | Extremum(_)) && other == Some(out) {
        apart[1] = None;
    }
    let is_sound = is_sound && !apart.iter().flatten().any(|input| input.meets(&out));

    let mut expected = arena.0.clone();
    let places: Vec<_> = out.elements().map(|at| (at.addr() - start.addr()) / 4).collect();
    let old: Vec<_> = places.iter().map(|&at| expected[at]).collect();
    case.out = case.out.holding(&old);
    let mut results = case.out.clone();
    let is_valid = is_sound && case.run(backend, &mut results).is_ok();
    if is_valid {
        places.iter().zip(results.values()).for_each(|(&at, result)| expected[at] = result);
    }

    let (rhs, lhs) = (other.unwrap_or(out), x.unwrap_or(out));
    let [weights, bias] =
        [other, bias].map(|array| array.map_or(null(), |array| array.data.cast_const()));
    let (x, to) = (&raw const lhs, (&raw const out).wrapping_byte_add(skew));
    let code =
        |reduce| 0x200 + number_of(reduce, &[Reduce::Sum, Reduce::Mean, Reduce::Min, Reduce::Max]);
    let status = match case.function {
        Linear(then @ (None | Some(Activation::Relu))) => {
            c!(compact_linear_f32(loops, x, weights, bias, i32::from(then.is_some()), to))
        }
        Linear(Some(then)) => {
            let (then, parameter) = activation_code(then);
            c!(compact_linear_activate_f32(loops, x, weights, bias, then, parameter, to))
        }
        Aggregate(by) => {
            c!(compact_aggregate_f32(loops, graph, code(by), x, weights, rhs.width, to))
        }
        SumEdges(own) => {
            c!(compact_sum_edges_f32(
                loops, src.width, src.data, dst.data, weights, rhs.width, own, x, to
            ))
        }
        Pool(by) => c!(compact_pool_f32(loops, code(by), x, to)),
        ReduceFeatures(by) => c!(compact_reduce_features_f32(loops, code(by), x, to)),
        Gather => c!(compact_gather_f32(x, src.data, to)),
        Scatter(by) => match c!(compact_scatter_f32(loops, code(by), x, dst.data, counts.data, to))
        {
            0 => {
                let first = (counts.data.addr() - start.addr()) / 4;
                for &node in &case.ends[1] {
                    let count = &mut expected[first + node as usize];
                    *count = f32::from_bits(count.to_bits() + 1);
                }
                c!(compact_finish_scatter_f32(code(by), counts.data, to))
            }
            refusal => refusal,
        },
        Softmax => c!(compact_softmax_f32(loops, x, to)),
        EdgeSoftmax => c!(compact_edge_softmax_f32(loops, graph, x, to)),
        Activate(kind) => {
            let (kind, parameter) = activation_code(kind);
            c!(compact_activate_f32(loops, kind, parameter, x, to))
        }
        Binary(op) => {
            let op = 0x100 + number_of(op, &OPS);
            c!(compact_binary_f32(loops, op, x, &raw const rhs, to))
        }
        Axpy(alpha) => c!(compact_axpy_f32(loops, alpha, x, to)),
        Copy => c!(compact_copy_f32(x, to)),
        Unary(kind) => {
            let high = if let kernlet::Unary::Clamp(_, high) = kind { high } else { f32::NAN };
            c!(compact_unary_f32(
                loops,
                0xb00 + number_of(kind, &functions(0.0, 0.0)),
                0f32,
                high,
                x,
                to
            ))
        }
        Extremum(which) => {
            c!(compact_extremum_f32(loops, code(which.into()), x, &raw const rhs, to))
        }
        LogSoftmax => c!(compact_log_softmax_f32(loops, x, to)),
        LayerNorm(epsilon) => c!(compact_layer_norm_f32(loops, x, weights, bias, epsilon, to)),
        Knn => {
            let (mut neighbours, queries) =
                (vec![7u32; places.len()], other.map_or(null(), |_| &raw const rhs));
            let status = c!(compact_knn_f32(loops, x, queries, neighbours.as_mut_ptr(), to));
            assert_eq!(
                neighbours,
                if is_valid { case.neighbours() } else { vec![7; places.len()] }
            );
            status
        }
    };
    let label = (case.function, status, lhs, other, out);
    assert_eq!(status == 0, is_valid, "{label:?}");
    assert_same_values(&arena.0, &expected, label);
    if is_valid { Outcome::of_work(places.len()) } else { Outcome::Refused }
}
