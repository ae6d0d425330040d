//! Segments, gather and scatter-add, and a graph convolution's weights.

use kernlet::{Reduce, reference};

use super::compare::{agree, agree_on_ids, assert_same_values, call, exact, sum_bound, sum_bounds};
use super::edges::{Edges, spoil};
use super::gradients::{reduced, winners};
use super::gspmm::{REDUCERS, extremum};
use super::{Outcome, Palette, Real, Source, Tensor, in_either_float, shapes};

pub fn check(source: &mut Source) -> Outcome {
    match source.below(9) {
        0..=3 => in_either_float!(source, check_segments),
        4..=6 => in_either_float!(source, check_picks),
        7 => in_either_float!(source, check_weights),
        _ => in_either_float!(source, check_pyg),
    }
}

/// Two shapes with these row counts, and usually the same features.
fn pair(source: &mut Source, rows: [usize; 2]) -> [Vec<usize>; 2] {
    let features = shapes::shape(source, 7, 8000 / (rows[0] + rows[1] + 20));
    rows.map(|rows| shapes::spoil(source, shapes::with_rows(rows, &features)))
}

fn check_segments<T: Real>(source: &mut Source) -> Outcome {
    let (Edges { mut indptr, src, .. }, reduce) =
        (Edges::arbitrary(source), source.pick(&REDUCERS));
    let [long, short] = pair(source, [src.len(), indptr.len() - 1]);
    spoil(source, &mut indptr);
    let (indptr, palette) = (&indptr[..], Palette::for_sums(source));
    let divides = indptr.is_sorted()
        && indptr.first() == Some(&0)
        && indptr.last().map(|&end| end as usize) == long.first().copied();
    let is_valid = divides && short == shapes::with_rows(indptr.len() - 1, &long[1..]);
    let label = (reduce, indptr, &long, &short);
    if source.one_in(3) {
        let (upstream, arg) =
            (Tensor::<T>::input(source, &short, palette), winners(source, &short, src.len()));
        let is_valid = is_valid && (extremum(reduce).is_none() || arg.shape == short);
        let grad = Tensor::output(source, &long);
        let run = |backend, grad: &mut [Tensor<T>]| {
            call!(
                backend,
                segment_reduce_backward(
                    indptr,
                    reduced(reduce, &arg),
                    upstream.view(),
                    grad[0].view_mut()
                )
            )
        };
        // A mean's share is a product with the reciprocal.
        let bounds = || {
            vec![vec![
                if reduce == Reduce::Mean { sum_bound::<T>(0, 2.0) } else { 0.0 };
                grad.len()
            ]]
        };
        return agree(label, is_valid, std::slice::from_ref(&grad), run, bounds);
    }
    let (x, out) =
        (Tensor::<T>::input(source, &long, palette), Tensor::<T>::output(source, &short));
    if is_valid {
        assert_eq!(*kernlet::segment_reduce_shape(indptr, x.view()).unwrap(), short);
    }
    if let Some(extremum) = extremum(reduce) {
        let arg = Tensor::output_around(source, &short);
        agree_on_ids(label, is_valid && arg.shape == short, &out, &arg, |backend, out, arg| {
            call!(backend, segment_reduce_with_arg(indptr, x.view(), extremum, out, arg))
        });
    }
    let run = |backend, out: &mut [Tensor<T>]| {
        call!(backend, segment_reduce(indptr, x.view(), reduce, out[0].view_mut()))
    };
    agree(label, is_valid, &[out], run, || {
        let mut sizes = Tensor::blank(&short);
        reference::segment_reduce(indptr, x.magnitudes().view(), reduce, sizes.view_mut()).unwrap();
        let longest = indptr.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        if extremum(reduce).is_some() {
            exact()
        } else {
            vec![sum_bounds::<T>(palette, longest as usize, &sizes)]
        }
    })
}

fn check_picks<T: Real>(source: &mut Source) -> Outcome {
    let (Edges { num_src, src: mut index, .. }, palette) =
        (Edges::arbitrary(source), Palette::any(source));
    let [table, picked] = pair(source, [num_src, index.len()]);
    spoil(source, &mut index);
    let is_valid = table.split_first().is_some_and(|(&rows, features)| {
        index.iter().all(|&row| (row as usize) < rows)
            && picked == shapes::with_rows(index.len(), features)
    });
    let (label, gathers) = ((&table, &picked), source.flag());
    let x = Tensor::<T>::input(source, if gathers { &table } else { &picked }, palette);
    let out =
        Tensor::output(source, if gathers { &picked } else { &table }).filled(source, palette);
    if is_valid && gathers {
        assert_eq!(*kernlet::gather_shape(x.view(), index.len()).unwrap(), picked);
    }
    let run = |backend, out: &mut [Tensor<T>]| match gathers {
        true => call!(backend, gather(x.view(), &index, out[0].view_mut())),
        false => call!(backend, scatter_add(x.view(), &index, out[0].view_mut())),
    };
    // The order is fixed, so only the sign of a zero may differ.
    agree(label, is_valid, std::slice::from_ref(&out), run, || {
        if gathers { exact() } else { vec![vec![0.0; out.len()]] }
    })
}

fn check_weights<T: Real>(source: &mut Source) -> Outcome {
    let edges = Edges::arbitrary(source);
    let (graph, weights) = (edges.graph(), Tensor::<T>::output_around(source, &[edges.src.len()]));
    let run = |backend, out: &mut [Tensor<T>]| match backend {
        Some(backend) => kernlet::gcn_norm(
            backend,
            &graph,
            out[0].view_mut(),
            &mut vec![7; kernlet::gcn_norm_scratch_len(edges.num_src)],
        ),
        None => reference::gcn_norm(&graph, out[0].view_mut()),
    };
    agree(&edges, weights.shape == [edges.src.len()], &[weights], run, exact)
}

fn check_pyg<T: Real>(source: &mut Source) -> Outcome {
    let (nodes, count, palette) =
        (source.between(1, 9), shapes::length(source, 40), Palette::for_sums(source));
    let mut ends =
        [(); 2].map(|()| Vec::from_iter((0..count).map(|_| source.noise_below(nodes) as u32)));
    let which = source.below(2);
    spoil(source, &mut ends[which]);
    let (weights, [src, dst]) =
        (source.flag().then(|| Tensor::<T>::drawn(source, &[count], palette).data), &ends);
    let needed = src.iter().zip(dst).filter(|(src, dst)| src != dst).count() + nodes;
    let room = needed + source.pick(&[1, 1, 1, 1, 2, 5, 0]) - 1;
    let is_valid = room >= needed
        && src.len() == dst.len()
        && (weights.is_none() || src.len() == count)
        && ends.concat().iter().all(|&end| (end as usize) < nodes);
    let [ours, theirs] = [true, false].map(|is_ours| {
        let (mut lists, mut norm) = ([vec![7; room], vec![7; room]], vec![T::CANARY; room]);
        let replace =
            if is_ours { kernlet::replace_self_loops } else { reference::replace_self_loops };
        let len = replace(
            nodes,
            [src, dst],
            weights.as_deref(),
            T::of(2.0),
            lists.each_mut().map(|list| &mut list[..]),
            &mut norm,
        );
        assert_eq!(len.ok(), is_valid.then_some(needed));
        let (len, normalise) =
            (len.unwrap_or(room), if is_ours { kernlet::pyg_norm } else { reference::pyg_norm });
        let scratch = &mut vec![T::CANARY; if is_valid { nodes } else { 7 }];
        assert_eq!(
            normalise(lists.each_ref().map(|list| &list[..len]), &mut norm[..len], scratch).is_ok(),
            is_valid || room == 0
        );
        assert!(is_valid || norm.iter().all(|weight| weight.same(T::CANARY)));
        (lists, norm)
    });
    assert_eq!(ours.0, theirs.0);
    assert_same_values(&ours.1, &theirs.1, &ends);
    if is_valid { Outcome::Computed } else { Outcome::Refused }
}
