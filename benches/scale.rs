//! `cargo bench --bench scale`: each awkward input at one size and at ten times that size. The
//! ratio should be near 10, and a little more for a sort or where the data outgrows a cache.

mod common;

use common::inputs::{Array, Edges};
use common::{Race, is_selected};
use kernlet::*;

const SIZES: [usize; 2] = [20_000, 200_000];

/// `prepare` gives the work for one size.
fn row<Work: Fn(&mut Array<f32>)>(name: String, prepare: impl Fn(usize) -> Work) {
    if is_selected(&name) {
        let [small, large] = SIZES.map(prepare);
        let race = Race::new("", Array::zeros(&[SIZES[1] * 16]));
        let times = race.with("small", small).with("large", large).times();
        println!(
            "{name:<44} {:>9.1} µs {:>9.1} µs {:>5.1}x",
            times[0] * 1e6,
            times[1] * 1e6,
            times[1] / times[0]
        );
    }
}

fn shaped<'a>(out: &'a mut [f32], shape: &[usize]) -> ViewMut<'a, f32> {
    ViewMut::new(&mut out[..shape.iter().product()], shape).unwrap()
}

fn graphs(kind: &str, edges: impl Fn(usize) -> Edges) {
    for width in [1, 16] {
        for reduce in [Reduce::Sum, Reduce::Max] {
            row(format!("{kind}: gspmm {reduce:?} w{width}"), |nodes| {
                let (graph, x) = (edges(nodes).graph, Array::<f32>::random(&[nodes, width]));
                move |out| {
                    let message = Message::CopyLhs(x.view());
                    gspmm(Backend::detect(), &graph, message, reduce, shaped(out, &x.shape))
                        .unwrap()
                }
            });
        }
    }
    row(format!("{kind}: gsddmm dot w16"), |nodes| {
        let (graph, x) = (edges(nodes).graph, Array::<f32>::random(&[nodes, 16]));
        move |out| {
            let op = EdgeOp::Dot(On::Src(x.view()), On::Dst(x.view()));
            gsddmm(Backend::detect(), &graph, op, shaped(out, &[graph.num_edges(), 1])).unwrap()
        }
    });
    row(format!("{kind}: from_coo and reversed"), |nodes| {
        let Edges { src, dst, .. } = edges(nodes);
        move |_| {
            let [mut first, mut second] =
                [(); 2].map(|()| vec![0; Graph::storage_len(nodes, src.len())]);
            Graph::from_coo(nodes, nodes, &src, &dst, &mut first)
                .unwrap()
                .reversed(&mut second)
                .unwrap();
        }
    });
}

fn lanes(kind: &str, value: fn(usize, usize) -> usize) {
    for (name, scratch_len) in
        [("least", rank_scratch_len as fn(_) -> _), ("fast", rank_fast_scratch_len)]
    {
        row(format!("{kind} lane: rank, {name} scratch"), |len| {
            let x: Vec<_> = (0..len).map(|at| value(at, len) as f32).collect();
            let scratch = std::cell::RefCell::new(vec![0; scratch_len(len)]);
            move |out| {
                let (out, scratch) = (shaped(out, &[len]), &mut *scratch.borrow_mut());
                rank(Backend::detect(), x[..].into(), 0, RankOptions::new(), out, scratch).unwrap()
            }
        });
    }
}

fn main() {
    println!("{:<44} {:>12} {:>12}", "", SIZES[0], SIZES[1]);
    graphs("one hub", |nodes| Edges::new(nodes, (0..nodes as u32).collect(), vec![7; nodes]));
    // The one edge makes gsddmm walk past every empty row.
    graphs("empty rows", |nodes| Edges::new(nodes, vec![0], vec![nodes as u32 - 1]));
    lanes("constant", |_, _| 1);
    lanes("sorted", |at, _| at);
    lanes("reversed", |at, len| len - at);
    lanes("organ-pipe", |at, len| at.min(len - at));
}
