//! Measures the error of `normal` in f32 at all 2³² words, and fails if it breaks the promised
//! bound: `cargo run --release --example normal_error`. It takes about a minute.

#[path = "../tests/cases/steer.rs"]
mod steer;

use std::f64::consts::{SQRT_2, TAU};
use std::process::ExitCode;

use kernlet::{Backend, ViewMut, normal};

const PROMISED: f64 = 2e-6;

/// The greatest error over max(1, |z|) among `words`, and the word that has it.
fn worst_error(words: std::ops::Range<u64>) -> (f64, u64) {
    let (mut worst, mut value) = ((0.0, 0), [0.0f32]);
    let mut out = ViewMut::from(&mut value);
    let (mut z, mut tail, mut density) = (f64::NAN, 0.0, 0.0);
    for word in words {
        normal(Backend::SCALAR, &mut steer::rng_giving(word), 0.0, 1.0, out.reborrow())
            .expect("valid parameters");
        // Mirrored into the lower half, where probabilities keep their precision.
        let (sign, step) = if word < 1 << 31 { (1.0, word) } else { (-1.0, (1 << 32) - 1 - word) };
        let next = sign * out.get_mut(&[0]).map_or(f64::NAN, |value| f64::from(*value));
        if next != z {
            z = next;
            (tail, density) = (libm::erfc(-z / SQRT_2) / 2.0, (-z * z / 2.0).exp() / TAU.sqrt());
        }
        // One step of Newton's method, whose own error is the square of this one.
        let error = (tail - (step as f64 + 0.5) / 2f64.powi(32)).abs() / density / z.abs().max(1.0);
        if error > worst.0 || error.is_nan() {
            worst = (error, word);
        }
    }
    worst
}

fn main() -> ExitCode {
    let parts =
        (0..8).map(|part| std::thread::spawn(move || worst_error(part << 29..(part + 1) << 29)));
    let results = parts.collect::<Vec<_>>().into_iter().map(|part| part.join().expect("no panic"));
    let (error, word) =
        results.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).expect("eight parts");
    println!("worst error {error:.2e} · max(1, |z|), at word {word:#010x}; promised {PROMISED:e}");
    if error <= PROMISED { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
