//! Work that is split by rows, as threads would, gives the bits of one call.

use kernlet::*;

use crate::cases::edges::Edges;
use crate::cases::{Palette, Source, Tensor};

type Rows = std::ops::Range<usize>;
type Done = Result<(), Error>;

/// Inexact values, row-major or transposed, so that any change in a sum's order shows.
fn input(source: &mut Source, shape: &[usize]) -> Tensor<f32> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    if source.flag() {
        order.reverse();
    }
    Tensor::laid_out(shape, &order, |_| (1, 0)).filled(source, Palette::Ordinary)
}

/// Each part has at least two rows.
fn check(source: &mut Source, shape: &[usize], run: impl Fn(Backend, Rows, ViewMut<f32>) -> Done) {
    let (rows, old) = (shape[0], Tensor::<f32>::drawn(source, shape, Palette::Ordinary));
    let cut = source.between(2, rows - 2);
    for on in Backend::available() {
        let (mut whole, mut split) = (old.clone(), old.clone());
        run(on, 0..rows, whole.view_mut()).unwrap();
        let (top, bottom) = split.view_mut().split_at(0, cut).unwrap();
        run(on, 0..cut, top).and(run(on, cut..rows, bottom)).unwrap();
        let [whole, split] = [whole, split].map(|out| out.map(f32::to_bits).data);
        assert!(whole == split, "{on}: {shape:?} cut at {cut}");
    }
}

#[test]
fn gspmm_by_destinations() {
    for seed in 0..crate::cases::reduced(300) as u64 {
        let source = &mut Source::seeded(seed);
        let (nodes, width) = (source.between(4, 60), source.pick(&[1, 1, 3, 16, 70]));
        let num_edges = nodes * source.below(20);
        let edges = Edges::uniform(source, nodes, nodes, num_edges);
        let (x, w) = (input(source, &[nodes, width]), input(source, &[num_edges, 1]));
        let message = source.pick(&[Message::Mul(x.view(), w.view()), Message::CopyLhs(x.view())]);
        let reduce = source.pick(&[Reduce::Sum, Reduce::Mean, Reduce::Max]);
        check(source, &[nodes, width], |on, rows, out| {
            gspmm(on, &edges.graph().rows(rows)?, message, reduce, out)
        });
    }
}

#[test]
fn products_by_rows() {
    for seed in 0..crate::cases::reduced(300) as u64 {
        let source = &mut Source::seeded(seed);
        let most = source.pick(&[20, 80, 400]);
        let [m, k, n] = [source.between(4, most), source.between(1, most), source.between(1, 40)];
        let (a, x, b) = (input(source, &[m, k]), input(source, &[k]), input(source, &[k, n]));
        let (a, x, b, beta) = (a.view(), x.view(), b.view(), source.pick(&[0.0, 0.3]));
        check(source, &[m], |on, rows, y| gemv(on, 0.7, a.slice(0, rows)?, x, beta, y));
        check(source, &[m, n], |on, rows, c| matmul(on, 0.7, a.slice(0, rows)?, b, beta, c));
        check(source, &[m, n], |on, rows, y| linear(on, a.slice(0, rows)?, b.transpose(), None, y));
    }
}

#[test]
fn other_dense_operators_by_rows() {
    for seed in 0..crate::cases::reduced(300) as u64 {
        let source = &mut Source::seeded(seed);
        let shape = &[source.between(4, 70), source.between(1, 70)];
        let x = Tensor::<f32>::drawn(source, shape, Palette::Ordinary);
        let part = |rows| x.view().slice(0, rows);
        check(source, shape, |on, rows, out| activate(on, Activation::Tanh, part(rows)?, out));
        check(source, shape, |on, rows, out| axpy(on, 0.3, part(rows)?, out));
        check(source, shape, |on, rows, out| softmax(on, part(rows)?, 1, out));
        check(source, &shape[..1], |on, rows, out| {
            reduce_axis(on, part(rows)?, 1, Reduce::Sum, out)
        });
    }
}

/// The whole is read as two streams and a small part as four, where the backend tells them apart.
#[test]
fn large_mat_vec_by_rows() {
    for seed in 0..8 {
        let source = &mut Source::seeded(seed);
        let (a, x) = (input(source, &[801, 703]), input(source, &[703]));
        check(source, &[801], |on, rows, y| mv(on, a.view().slice(0, rows)?, x.view(), y));
    }
}

#[test]
fn long_sums_by_rows() {
    for seed in 0..12 {
        let source = &mut Source::seeded(seed);
        let ([m, k, n], width) = ([source.between(4, 50), 8200, 3], source.pick(&[1, 3, 16]));
        let (a, x, b) = (input(source, &[m, k]), input(source, &[k]), input(source, &[k, n]));
        let (a, x, b) = (a.view(), x.view(), b.view());
        check(source, &[m], |on, rows, y| gemv(on, 0.7, a.slice(0, rows)?, x, 0.3, y));
        check(source, &[m, n], |on, rows, c| matmul(on, 0.7, a.slice(0, rows)?, b, 0.3, c));
        let (edges, x) = (Edges::uniform(source, m, m, 256 * m), input(source, &[m, width]));
        check(source, &[m, width], |on, rows, out| {
            gspmm(on, &edges.graph().rows(rows)?, Message::CopyLhs(x.view()), Reduce::Mean, out)
        });
    }
}

/// Even a part of one row keeps its bits, so a model's result does not depend on its tiles.
#[test]
fn compact_products_by_rows() {
    use compact::{Rows, RowsMut};
    for seed in 0..crate::cases::reduced(300) as u64 {
        let source = &mut Source::seeded(seed);
        let most = source.pick(&[20, 400]);
        let [m, k, n] = [source.between(2, 20), source.between(1, most), source.between(1, 40)];
        let [x, w, bias] = [m * k, k * n, n].map(|len| input(source, &[len]).data);
        let (x, cut) = (Rows::new(&x, m, k).unwrap(), source.between(1, m - 1));
        for on in Backend::available() {
            let [whole, split] = [m, cut].map(|cut| {
                let mut y = vec![0.0; m * n];
                for part in [0..cut, cut..m] {
                    let out = RowsMut::new(&mut y, m, n).unwrap().rows(part.clone()).unwrap();
                    compact::linear(on, x.rows(part).unwrap(), &w, Some(&bias), None, out).unwrap();
                }
                y
            });
            assert_eq!(whole, split, "{on}: {m}, {k}, {n} cut at {cut}");
        }
    }
}
