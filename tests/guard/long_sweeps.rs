//! Sums just past one and two chains of additions, in more results than are carried together. Small
//! integers add up exactly, so a lost or doubled term shows.

use crate::allocator::at_both_ends;
use crate::cases::edges::Edges;
use crate::cases::gradients::{Case, Forward, Mode};
use crate::cases::{Outcome, Source, Tensor, gemv, gsddmm, gspmm, matmul, reduced};
use crate::sweeps::EXACT;

/// Hubs of different degrees among short and empty rows, and at both ends.
fn hubs(source: &mut Source) -> Edges {
    let degrees = [257, 3, 0, 256, 513, 1, 300].into_iter().zip(0..);
    let rows: Vec<_> = degrees.flat_map(|(degree, row)| vec![row; degree]).collect();
    let pairs: Vec<_> =
        source.permutation(rows.len()).iter().map(|&at| (at as u32 % 5, rows[at])).collect();
    Edges::from_pairs(5, 7, &pairs)
}

fn both_ways(source: &mut Source, [rows, columns]: [usize; 2]) -> [Tensor<f32>; 2] {
    [
        Tensor::drawn(source, &[rows, columns], EXACT),
        Tensor::drawn(source, &[columns, rows], EXACT).transposed(),
    ]
}

#[test]
fn long_products() {
    at_both_ends(|| {
        let source = &mut Source::seeded(1);
        for shape in [[5, 257], [9, 4099], [1537, 513]] {
            for a in both_ways(source, shape) {
                let [y, x] = shape.map(|len| Tensor::drawn(source, &[len], EXACT));
                gemv::Case { palette: EXACT, a, x, y }.check([2.0, 3.0]);
            }
        }
        for [m, k, n] in [[25, 257, 65], [25, 8193, 2], [2, 8193, 65]] {
            for (b, c) in both_ways(source, [k, n]).into_iter().zip(both_ways(source, [m, n])) {
                let a = Tensor::drawn(source, &[m, k], EXACT);
                matmul::Case { palette: EXACT, a, b, c }.check([2.0, 3.0]);
            }
        }
    });
}

#[test]
fn hubs_and_long_dots() {
    at_both_ends(|| {
        let source = &mut Source::seeded(2);
        let edges = hubs(source);
        for shapes in [[&[][..], &[]], [&[7], &[1]], [&[70], &[70]], [&[3, 1], &[1, 7]]] {
            gspmm::Case::<f32>::dense(source, &edges, "mul", shapes, EXACT).check_reducers();
        }
        let few = Edges::uniform(source, 2, 2, 5);
        gsddmm::Case::<f32>::dense(source, &few, "dot", ['u', 'v'], [&[2, 4099]; 2], EXACT)
            .check_dense();
    });
}

#[test]
fn long_gradients() {
    at_both_ends(|| {
        let source = &mut Source::seeded(3);
        let (hubs, few) = (hubs(source), Edges::uniform(source, 2, 2, reduced(5).max(2)));
        for (edges, targets, shapes) in [
            (&hubs, ['v', 'e'], [&[9][..], &[9]]),
            (&hubs, ['v', 'u'], [&[2, 1], &[2, 35]]),
            (&few, ['u', 'e'], [&[2, 1, 3], &[1, 257, 3]]),
            (&few, ['v', 'e'], [&[1], &[4099]]),
            (&few, ['e', 'v'], [&[1, 1537], &[257, 1]]),
        ] {
            let case = gsddmm::Case::<f32>::dense(source, edges, "add", targets, shapes, EXACT);
            let (shape, [lhs, rhs]) = (case.output_shape(), case.operands);
            let upstream = Tensor::drawn(source, shape.as_ref().unwrap(), EXACT);
            let grads = [&lhs, &rhs].map(|operand| Tensor::drawn(source, &operand.shape, EXACT));
            let (edges, forward) = (edges.clone(), Forward::Gsddmm(targets));
            let case = Case { edges, op: "add", forward, inputs: [lhs, rhs, upstream] };
            let outcome = case.check(shape, [Mode::Overwrite, Mode::Add], &grads, EXACT);
            assert_eq!(outcome, Outcome::Computed);
        }
    });
}
