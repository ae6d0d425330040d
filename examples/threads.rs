//! Shares three operators between two of the caller's threads, checks that the results are those
//! of one thread, and times both: `cargo run --release --example threads`.

use std::ops::Range;
use std::thread;
use std::time::Instant;

use kernlet::*;

const NODES: usize = 100_000;
const EDGES: usize = 1_000_000;
const WIDTH: usize = 64;

type Done = Result<(), Error>;

/// `work` computes the given rows of the result.
fn on_two_threads(
    out: ViewMut<f32>,
    work: impl Fn(Range<usize>, ViewMut<f32>) -> Done + Sync,
) -> Done {
    let rows = out.shape()[0];
    let (top, bottom) = out.split_at(0, rows / 2)?;
    thread::scope(|scope| {
        let helper = scope.spawn(|| work(0..rows / 2, top));
        work(rows / 2..rows, bottom)?;
        helper.join().expect("kernlet does not panic")
    })
}

fn compare(name: &str, work: impl Fn(Range<usize>, ViewMut<f32>) -> Done + Sync) -> Done {
    let [mut alone, mut shared] = [(); 2].map(|()| vec![0.0; NODES * WIDTH]);
    let [mut one, mut two] = [f64::INFINITY; 2];
    for _ in 0..20 {
        let start = Instant::now();
        work(0..NODES, ViewMut::new(&mut alone, &[NODES, WIDTH])?)?;
        one = one.min(start.elapsed().as_secs_f64() * 1e3);
        let start = Instant::now();
        on_two_threads(ViewMut::new(&mut shared, &[NODES, WIDTH])?, &work)?;
        two = two.min(start.elapsed().as_secs_f64() * 1e3);
    }
    assert!(alone == shared, "{name}: two threads gave other results than one");
    println!(
        "{name:<8} 1 thread {one:6.2} ms, 2 threads {two:6.2} ms: {:.2}x, same results",
        one / two
    );
    Ok(())
}

fn main() -> Done {
    let (on, mut rng) = (Backend::detect(), Rng::new(1, 0));
    let (mut ends, mut values) = (vec![0; 2 * EDGES], vec![0.0f32; NODES * WIDTH]);
    integers(on, &mut rng, 0, NODES as u32, ends[..].as_mut().into())?;
    uniform(on, &mut rng, -1.0, 1.0, values[..].as_mut().into())?;
    let mut storage = vec![0; Graph::storage_len(NODES, EDGES)];
    let graph = Graph::from_coo(NODES, NODES, &ends[..EDGES], &ends[EDGES..], &mut storage)?;
    let x = View::new(&values, &[NODES, WIDTH])?;

    println!("{NODES} rows of {WIDTH}, and {EDGES} edges, on {on}");
    compare("gspmm", |rows, out| {
        gspmm(on, &graph.rows(rows)?, Message::CopyLhs(x), Reduce::Sum, out)
    })?;
    compare("matmul", |rows, out| {
        matmul(on, 1.0, x.slice(0, rows)?, x.slice(0, 0..WIDTH)?, 0.0, out)
    })?;
    compare("normal", |rows, out| {
        // An f32 takes one word of the stream.
        let mut own = rng.clone();
        own.advance((rows.start * WIDTH) as u64);
        normal(on, &mut own, 0.0, 1.0, out)
    })
}
