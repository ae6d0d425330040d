//! The compact tier on each backend, at the size of a molecule and of a small mesh.

use kernlet::compact::*;
use kernlet::{Activation, Arithmetic, Backend, Error, Logic, Reduce};

use crate::common::Race;
use crate::common::inputs::{Array, Edges};

/// Takes a count for each node, and the output.
type Call<'a> = &'a dyn Fn(Backend, &mut [u32], RowsMut<f32>) -> Result<(), Error>;

pub fn run() {
    for [nodes, count, width] in [[28, 62, 32], [1000, 6000, 64]] {
        let edges = Edges::random(nodes, count);
        let (graph, values) = (&edges.graph, Array::<f32>::random(&[count, width]));
        let (src, dst): (Vec<_>, Vec<_>) = graph.edges().map(|edge| (edge.src, edge.dst)).unzip();
        let rows = |len, width| Rows::new(&values, len, width).unwrap();
        let (x, weights, bias) = (rows(nodes, width), &values[..width * width], &values[..width]);
        let time = |name, [len, columns]: [usize; 2], call: Call| {
            let state = (vec![0; nodes], Array::<f32>::zeros(&[len, columns]));
            Race::new(format!("compact {name} {nodes}x{width}"), state)
                .with_backends(|on, (counts, out)| {
                    call(on, counts, RowsMut::new(out, len, columns).unwrap()).unwrap()
                })
                .print();
        };
        let (like_x, relu) = (x.shape(), Some(Activation::Relu));
        time("linear", like_x, &|on, _, out| linear(on, x, weights, Some(bias), relu, out));
        time("aggregate", like_x, &|on, _, out| {
            aggregate(on, graph, Reduce::Sum, x, Some(rows(count, 1)), out)
        });
        time("sum_edges", like_x, &|on, _, out| sum_edges(on, &src, &dst, None, 1.0, x, out));
        time("pool", [1, width], &|on, _, out| pool(on, Reduce::Sum, x, out));
        time("reduce_features", [nodes, 2], &|on, _, out| reduce_features(on, Reduce::Sum, x, out));
        time("gather", [count, width], &|on, _, out| gather(on, x, &src, out));
        time("scatter", like_x, &|on, counts, mut out| {
            counts.fill(0);
            scatter(on, Reduce::Max, rows(count, width), &dst, Some(counts), out.reborrow())?;
            finish_scatter(Reduce::Max, counts, out)
        });
        time("softmax", like_x, &|on, _, out| softmax(on, Some(x), out));
        time("edge_softmax", [count, 8], &|on, _, out| {
            edge_softmax(on, graph, Some(rows(count, 8)), out)
        });
        time("activate", like_x, &|on, _, out| activate(on, Activation::Tanh, Some(x), out));
        time("binary", like_x, &|on, _, out| {
            binary(on, Arithmetic::Mul, Some(x), Some(rows(1, width)), out)
        });
        time("logic", like_x, &|on, _, out| {
            logic(on, Logic::Mask, Some(x), Some(rows(nodes, 1)), out)
        });
        time("put", like_x, &|on, _, out| put(on, rows(count, width), &dst, out));
        time("gather_columns", [nodes, 4], &|_, _, out| gather_columns(x, &[3, 1, 2, 0], out));
        time("lists of indices", [nodes, 1], &|_, list, out| {
            nonzero(&values[..nodes], list)?;
            gather_indices(&src, &dst[..nodes], list)?;
            to_indices(rows(nodes, 1), list)?;
            count_up(0, 2, list)?;
            from_indices(list, out)
        });
        time("axpy", like_x, &|on, _, out| axpy(on, 0.5, x, out));
        time("copy", like_x, &|on, _, out| copy(on, x, out));
    }
}
