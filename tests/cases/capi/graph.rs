//! Graph construction and message passing through C.

use kernlet::{Backend, Bf16, Graph, Reduce, Scores};

use super::arena::{Access, Call};
use super::{Case, c};
use crate::cases::compare::call;
use crate::cases::edges::Edges;
use crate::cases::gsddmm::{edge_op, on, row_count};
use crate::cases::gspmm::{extremum, message};
use crate::cases::{Outcome, Real, shapes};

/// The ops whose sums are exact, and their C values.
pub const OPS: [&str; 6] = ["add", "sub", "mul", "copy_lhs", "copy_rhs", "dot"];
pub const OP_VALUES: [i32; 6] = [0x100, 0x101, 0x102, 0x104, 0x105, 0x106];
pub const REDUCERS: [Reduce; 4] = [Reduce::Sum, Reduce::Mean, Reduce::Min, Reduce::Max];
pub const REDUCER_VALUES: [i32; 4] = [0x200, 0x201, 0x202, 0x203];

pub fn cases<T: Real>() -> Vec<Case> {
    vec![
        gspmm::<T>,
        gspmm::<T>,
        gsddmm::<T>,
        gsddmm::<T>,
        attention::<T>,
        bf16_sums,
        from_coo,
        from_csr,
    ]
}

fn edge_lists(call: &mut Call) -> (Edges, [Vec<u32>; 2]) {
    let (num_src, num_dst, num_edges) = (call.length().max(1), call.length().max(1), call.length());
    let edges = Edges::uniform(call.source, num_src, num_dst, 2 * num_edges);
    let mut triples = edges.triples();
    triples.sort_by_key(|&(.., id)| id);
    (edges, <[_; 2]>::from(triples.iter().map(|&(src, dst, _)| (src, dst)).unzip()))
}

/// A graph whose arrays lie in the arena, and its `kl_graph`, which is now and then altered.
pub fn graph(call: &mut Call) -> (Edges, Box<[usize; 12]>) {
    let ((mut edges, [src, dst]), mut raw) = (edge_lists(call), Box::new([0; 12]));
    let (num_dst, count) = (edges.indptr.len() - 1, src.len());
    let len = Graph::storage_len(num_dst, count);
    let (to, storage) = (raw.as_mut_ptr(), call.fixed::<u32>(len));
    assert_eq!(
        c!(graph_from_coo(
            to,
            edges.num_src,
            num_dst,
            count,
            src.as_ptr(),
            dst.as_ptr(),
            storage,
            len
        )),
        0
    );
    // Edges that come in row order need no ids, so the graph leaves that part of its storage alone.
    if dst.is_sorted() {
        call.release(count);
        edges.ids = None;
    }
    if call.source.one_in(40) {
        call.is_well_formed = false;
        match call.source.below(10) {
            9 => *raw = [0; 12],
            word => raw[word] ^= 1 << call.source.below(32),
        }
    }
    (edges, raw)
}

/// Feature shapes that broadcast, and their result for `op`.
pub fn features(call: &mut Call, op: &str) -> [Vec<usize>; 3] {
    let full = [call.source.between(1, 2), call.length()];
    let [mut lhs, mut rhs] = [(); 2].map(|()| shapes::narrowed(call.source, &full));
    if op == "dot" {
        [&mut lhs, &mut rhs]
            .into_iter()
            .for_each(|shape| drop(shape.splice(shape.len().saturating_sub(1).., [full[1]])));
    }
    let mut out = match op {
        "copy_lhs" => lhs.clone(),
        "copy_rhs" => rhs.clone(),
        _ => shapes::broadcast(&lhs, &rhs).unwrap(),
    };
    if op == "dot" {
        *out.last_mut().unwrap() = 1;
    }
    [lhs, rhs, out]
}

/// The operands that `op` uses. A copy gets NULL for the other, and Rust gets its one twice.
pub fn operands<T: Real>(
    call: &mut Call,
    op: &str,
    shapes: [Vec<usize>; 2],
) -> [Option<super::arena::Arg>; 2] {
    [0, 1]
        .map(|side| (op != ["copy_rhs", "copy_lhs"][side]).then(|| call.input::<T>(&shapes[side])))
}

fn attention<T: Real>(mut call: Call) -> Outcome {
    let ((edges, raw), is_dot, factor) = (graph(&mut call), call.source.flag(), T::of(0.5));
    let (nodes, heads, width) =
        ([edges.num_src, edges.indptr.len() - 1], call.length(), call.length());
    let [src, dst] =
        nodes.map(|rows| call.input::<T>(&[rows, heads, 2][..2 + usize::from(is_dot)]));
    let values = call.input::<T>(&[nodes[0], heads, width]);
    let out = call.output::<T>(&[nodes[1], heads, width]);
    call.check(
        "attention",
        |p| {
            let [src, dst, values, out] = [src, dst, values, out].map(|arg| p.view(arg));
            if is_dot {
                c!(dot_attention::<T>(raw.as_ptr(), src, dst, factor, values, out))
            } else {
                c!(additive_attention::<T>(raw.as_ptr(), src, dst, factor, values, out))
            }
        },
        |r| {
            let scores = if is_dot {
                Scores::Dot { keys: r.view(src), queries: r.view(dst), scale: factor }
            } else {
                Scores::Additive { src: r.view(src), dst: r.view(dst), slope: factor }
            };
            kernlet::attention(
                Backend::detect(),
                &edges.graph(),
                scores,
                r.view(values),
                r.view_mut(out),
            )
        },
    )
}

fn bf16_sums(mut call: Call) -> Outcome {
    let ((edges, raw), width) = (graph(&mut call), call.length());
    let x = call.input::<Bf16>(&[edges.num_src, width]);
    let weights = call.source.flag().then(|| call.input::<f32>(&[edges.src.len()]));
    let out = call.output::<f32>(&[edges.indptr.len() - 1, width]);
    call.check(
        "gspmm_bf16",
        |p| c!(gspmm_bf16(raw.as_ptr(), p.view(x), p.view(weights), p.view(out))),
        |r| {
            let weights = weights.map(|weights| r.view(weights));
            call!(r.backend, gspmm_bf16(&edges.graph(), r.view(x), weights, r.view_mut(out)))
        },
    )
}

fn gspmm<T: Real>(mut call: Call) -> Outcome {
    let (edges, raw) = graph(&mut call);
    let ((op, which_op), (reduce, which)) =
        (call.choice(&OP_VALUES[..5]), call.choice(&REDUCER_VALUES));
    let (name, reducer) = (OPS[which_op], REDUCERS[which]);
    let [lhs, rhs, out] = features(&mut call, name);
    let shapes = [shapes::with_rows(edges.num_src, &lhs), shapes::with_rows(edges.src.len(), &rhs)];
    let [lhs, rhs] = operands::<T>(&mut call, name, shapes);
    let shape = shapes::with_rows(edges.indptr.len() - 1, &out);
    let out = call.output::<T>(&shape);
    let arg = if extremum(reducer).is_some() || call.source.one_in(16) {
        call.optional::<u32>(&shape)
    } else {
        None
    };
    call.is_well_formed &= arg.is_none() || extremum(reducer).is_some();
    call.check(
        "gspmm",
        |p| {
            c!(gspmm::<T>(
                raw.as_ptr(),
                op,
                reduce,
                p.view(lhs),
                p.view(rhs),
                p.view(out),
                p.view(arg)
            ))
        },
        |r| {
            let message =
                message(name, r.view::<T>(lhs.or(rhs).unwrap()), r.view(rhs.or(lhs).unwrap()));
            match arg.zip(extremum(reducer)) {
                Some((arg, extremum)) => call!(
                    r.backend,
                    gspmm_with_arg(
                        &edges.graph(),
                        message,
                        extremum,
                        r.view_mut(out),
                        r.view_mut(arg),
                    )
                ),
                None => call!(r.backend, gspmm(&edges.graph(), message, reducer, r.view_mut(out))),
            }
        },
    )
}

/// What each operand lies on, for C and by DGL's name. A copy ignores the other operand's.
pub fn targets(call: &mut Call, op: &str) -> [(i32, char); 2] {
    [0, 1].map(|side| {
        let is_used = op != ["copy_rhs", "copy_lhs"][side];
        let (value, which) = if is_used { call.choice(&[0x300, 0x301, 0x302]) } else { (-1, 0) };
        (value, ['u', 'e', 'v'][which])
    })
}

fn gsddmm<T: Real>(mut call: Call) -> Outcome {
    let (edges, raw) = graph(&mut call);
    let (op, which) = call.choice(&OP_VALUES);
    let [(lhs_on, lhs_target), (rhs_on, rhs_target)] = targets(&mut call, OPS[which]);
    let [lhs, rhs, out] = features(&mut call, OPS[which]);
    let shape = |target, features: &[usize]| shapes::with_rows(row_count(&edges, target), features);
    let [lhs, rhs] =
        operands::<T>(&mut call, OPS[which], [shape(lhs_target, &lhs), shape(rhs_target, &rhs)]);
    let out = call.output::<T>(&shape('e', &out));
    call.check(
        "gsddmm",
        |p| {
            c!(gsddmm::<T>(raw.as_ptr(), op, lhs_on, p.view(lhs), rhs_on, p.view(rhs), p.view(out)))
        },
        |r| {
            let (lhs, rhs) = (r.view::<T>(lhs.or(rhs).unwrap()), r.view(rhs.or(lhs).unwrap()));
            let op = edge_op(OPS[which], on(lhs_target, lhs), on(rhs_target, rhs));
            call!(r.backend, gsddmm(&edges.graph(), op, r.view_mut(out)))
        },
    )
}

fn from_coo(mut call: Call) -> Outcome {
    let (edges, lists) = edge_lists(&mut call);
    let (num_src, num_dst, count) = (edges.num_src, edges.indptr.len() - 1, edges.src.len());
    let len = Graph::storage_len(num_dst, count) - usize::from(call.source.one_in(16));
    let [src, dst] = lists.map(|nodes| call.array(&nodes, Access::Read));
    let storage = call.array(&vec![7u32; len], Access::Write);
    let raw = call.array(&[0u64; 12], Access::Scratch);
    call.check(
        "graph_from_coo",
        |p| {
            c!(graph_from_coo(
                p.data(raw),
                num_src,
                num_dst,
                count,
                p.data(src),
                p.data(dst),
                p.data(storage),
                len
            ))
        },
        |r| {
            Graph::from_coo(num_src, num_dst, r.slice(src), r.slice(dst), r.slice_mut(storage))
                .map(drop)
        },
    )
}

fn from_csr(mut call: Call) -> Outcome {
    let (edges, _) = edge_lists(&mut call);
    let (num_src, num_dst, count) = (edges.num_src, edges.indptr.len() - 1, edges.src.len());
    let [indptr, src] = [&edges.indptr, &edges.src].map(|array| call.array(array, Access::Read));
    // The ids are optional, so a null pointer to them is no fault.
    let ids = call.fixed::<u32>(count);
    // SAFETY: `fixed` has made room for them.
    unsafe { ids.copy_from(edges.ids.as_ref().unwrap().as_ptr(), count) };
    let (scratch, raw) =
        (call.array(&[7u32], Access::Scratch), call.array(&[0u64; 12], Access::Scratch));
    call.check(
        "graph_from_csr",
        |p| {
            c!(graph_from_csr(
                p.data(raw),
                num_src,
                num_dst,
                count,
                p.data(indptr),
                p.data(src),
                ids,
                p.data(scratch),
                1usize
            ))
        },
        |r| {
            Graph::from_csr_with_ids(
                num_src,
                r.slice(indptr),
                r.slice(src),
                edges.ids.as_ref().unwrap(),
                &mut [0],
            )
            .map(drop)
        },
    )
}
