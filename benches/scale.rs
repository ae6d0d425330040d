//! `cargo bench --bench scale`: each awkward input at one size and at ten times that size. The
//! ratio should be near 10, and a little more for a sort or where the data outgrows a cache. Then
//! awkward inputs beside plain ones of the same size, where it should be near 1.

mod common;

use std::cell::RefCell;

use common::inputs::{Array, Edges};
use common::{Race, is_selected};
use kernlet::*;

const SIZES: [usize; 2] = [20_000, 200_000];

/// Prints both times and their ratio. `prepare` gives the work for each of `inputs`.
fn pair<Input, Work: Fn(&mut Array<f32>)>(
    name: &str,
    inputs: [Input; 2],
    prepare: impl Fn(Input) -> Work,
) {
    if is_selected(name) {
        let [first, second] = inputs.map(prepare);
        let race = Race::new("", Array::zeros(&[SIZES[1] * 16]));
        let times = race.with("first", first).with("second", second).times();
        println!(
            "{name:<52} {:>9.1} µs {:>9.1} µs {:>5.1}x",
            times[0] * 1e6,
            times[1] * 1e6,
            times[1] / times[0]
        );
    }
}

fn row<Work: Fn(&mut Array<f32>)>(name: String, prepare: impl Fn(usize) -> Work) {
    pair(&name, SIZES, prepare);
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
            let scratch = RefCell::new(vec![0; scratch_len(len)]);
            move |out| {
                let (out, scratch) = (shaped(out, &[len]), &mut *scratch.borrow_mut());
                rank(Backend::detect(), x[..].into(), 0, RankOptions::new(), out, scratch).unwrap()
            }
        });
    }
}

/// One source with ten million edges.
fn reversal(kind: &str, dst: fn(u32) -> u32) {
    const NODES: usize = 1_000_000;
    pair(&format!("reversed beside from_coo, {kind}"), [false, true], |reverses| {
        let edges =
            Edges::new(NODES, vec![0; 10 * NODES], (0..10 * NODES as u32).map(dst).collect());
        let storage = RefCell::new(vec![0; Graph::storage_len(NODES, 10 * NODES)]);
        move |_| {
            let storage = &mut storage.borrow_mut();
            if reverses {
                edges.graph.reversed(storage).unwrap();
            } else {
                Graph::from_coo(NODES, NODES, &edges.src, &edges.dst, storage).unwrap();
            }
        }
    });
}

fn gaps(kind: &str, is_missing: fn(usize) -> bool) {
    pair(&format!("spearman_matrix (1000, 100), {kind}"), [false, true], |has_gaps| {
        let mut x = Array::<f32>::random(&[1000, 100]);
        (0..x.len()).filter(|&at| has_gaps && is_missing(at)).for_each(|at| x[at] = f32::NAN);
        let len = spearman_matrix_scratch_len(1000, 100) + rank_fast_scratch_len(1000);
        let scratch = RefCell::new(vec![0; len]);
        move |out| {
            let (out, scratch) = (shaped(out, &[100, 100]), &mut scratch.borrow_mut());
            spearman_matrix(Backend::detect(), x.view(), out, scratch).unwrap()
        }
    });
}

fn idle_adam(decay: f32) {
    pair(&format!("adam_step, no gradient for 2,000 steps, decay {decay}"), [1.0, 0.0], |grad| {
        let state = RefCell::new([(); 3].map(|()| Array::<f32>::random(&[4096])));
        state.borrow_mut()[2].fill(1.0);
        let (options, grad) = (Adam::new(0.01).weight_decay(decay), [grad; 4096]);
        let step = move |_: &mut Array<f32>| {
            let state = &mut *state.borrow_mut();
            let [weights, mean, square] = state.each_mut().map(Array::view_mut);
            adam_step(Backend::detect(), options, 2000, (&grad).into(), weights, mean, square)
                .unwrap()
        };
        (0..2000).for_each(|_| step(&mut Array::zeros(&[])));
        step
    });
}

fn main() {
    println!("{:<52} {:>12} {:>12}", "", SIZES[0], SIZES[1]);
    graphs("one hub", |nodes| Edges::new(nodes, (0..nodes as u32).collect(), vec![7; nodes]));
    // The one edge makes gsddmm walk past every empty row.
    graphs("empty rows", |nodes| Edges::new(nodes, vec![0], vec![nodes as u32 - 1]));
    lanes("constant", |_, _| 1);
    lanes("sorted", |at, _| at);
    lanes("reversed", |at, len| len - at);
    lanes("organ-pipe", |at, len| at.min(len - at));

    println!("\n{:<52} {:>12} {:>12}", "", "plain", "awkward");
    reversal("sorted edges", |id| id / 10);
    reversal("unsorted edges", |id| id.wrapping_mul(2_654_435_761) % 1_000_000);
    gaps("a row of NaN", |at| at / 100 == 500);
    gaps("1% NaN", |at| at % 101 == 0);
    idle_adam(0.0);
    idle_adam(5e-4);
}
