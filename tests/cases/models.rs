//! The products of compiled models, against their definitions in wide numbers.

use std::cell::Cell;

use kernlet::private_1::{Small, depthwise, integer_product, outer, product};

use super::{Outcome, Source};

pub fn check(source: &mut Source) -> Outcome {
    let checks: [fn(&mut Source); 17] = [
        updates::<1, 16, 16>,
        updates::<5, 37, 185>,
        float_channels,
        integer_channels::<false>,
        integer_channels::<true>,
        floats::<1, false, 1, 2, 1>,
        floats::<3, true, 7, 24, 3>,
        floats::<8, false, 4, 40, 8>,
        floats::<13, true, 18, 247, 13>,
        floats::<16, true, 9, 480, 48>,
        integers::<i16, i16, i16, 1, false, 2, 9, 3>,
        integers::<i16, i16, i16, 7, true, 14, 45, 5>,
        integers::<i16, i16, i16, 0, true, 56, 120, 4>,
        integers::<i16, i8, i16, 0, false, 40, 96, 8>,
        integers::<i16, i8, i8, 0, true, 8, 16, 4>,
        integers::<i8, i8, i16, 0, true, 72, 80, 4>,
        integers::<i8, i8, i8, 0, false, 24, 32, 4>,
    ];
    source.pick(&checks)(source);
    Outcome::Computed
}

/// On the heap, where the guard pages and the sanitizer watch its ends.
fn drawn<T, const LEN: usize>(draw: impl FnMut(usize) -> T) -> Box<[T; LEN]> {
    Box::new(std::array::from_fn(draw))
}

/// Small whole numbers make every order of the sums exact.
fn floats<
    const N: usize,
    const RELU: bool,
    const DEPTH: usize,
    const LEN: usize,
    const OUT: usize,
>(
    source: &mut Source,
) {
    let mut x = drawn::<_, DEPTH>(|_| source.noise_below(19) as f32 - 9.0);
    let weights = drawn::<_, LEN>(|_| source.noise_below(199) as f32 - 99.0);
    if source.one_in(4) {
        x[source.below(DEPTH)] = source.pick(&[f32::NAN, -f32::NAN, -0.0]);
    }
    let y = drawn(|_| Cell::new(0.0));
    product::<N, RELU, _, DEPTH, LEN, OUT>(&x, &weights, &y);
    for (output, found) in y.iter().map(Cell::get).enumerate() {
        let column = weights[output / N * (DEPTH + 1) * N + output % N..].iter().step_by(N);
        let factors = [1.0].into_iter().chain(x.map(|x| if RELU && x < 0.0 { 0.0 } else { x }));
        let wanted: f32 = factors.zip(column).map(|(factor, weight)| factor * weight).sum();
        assert!(found == wanted || (found.is_nan() && wanted.is_nan()), "{found} for {wanted}");
    }
}

fn updates<const ROWS: usize, const WIDTH: usize, const LEN: usize>(source: &mut Source) {
    let factors = drawn::<_, ROWS>(|_| source.pick(&[0.0, -0.0, 3.0, -7.0, f32::NAN]));
    let x = drawn::<_, WIDTH>(|_| source.noise_below(199) as f32 - 99.0);
    let sums = drawn::<_, LEN>(|at| Cell::new(at as f32));
    outer(&factors, &x, &sums);
    for (at, found) in sums.iter().map(Cell::get).enumerate() {
        let is_taken = at % WIDTH < WIDTH / 16 * 16;
        let wanted = at as f32 + if is_taken { factors[at / WIDTH] * x[at % WIDTH] } else { 0.0 };
        assert!(found == wanted || (found.is_nan() && wanted.is_nan()), "{found} for {wanted}");
    }
}

#[repr(align(4))]
struct Aligned<T>(T);

/// A word of two `i16`, each divided by 2 to the `shift`. The compiler too lets no sum overflow.
fn halves(source: &mut Source, shift: usize) -> i32 {
    let [low, high] = [(); 2].map(|()| source.noise() as i16 >> shift);
    i32::from(high) << 16 | i32::from(low as u16)
}

fn integers<
    X: Small,
    W: Small,
    Y: Small,
    const PAIRS: usize,
    const RELU: bool,
    const DEPTH: usize,
    const LEN: usize,
    const OUT: usize,
>(
    source: &mut Source,
) {
    let spare_bits = if size_of::<X>() + size_of::<W>() == 4 { 8 } else { 0 };
    let x_shift = source.below(spare_bits + 1);
    let x =
        Box::new(Aligned(std::array::from_fn(|_| Cell::new(X::wrapped(halves(source, x_shift))))));
    let (words, least_shift) = (LEN / OUT, source.between(8, 26));
    let weights = drawn(|at| match at % words {
        0 => source.noise() as i32 >> 2,
        1 => (least_shift + source.noise_below(4)) as i32,
        _ => halves(source, spare_bits - x_shift),
    });
    let y = drawn(|_| Cell::new(Y::wrapped(0)));
    let excess = integer_product::<W, PAIRS, RELU, X, Y, DEPTH, LEN, OUT>(&x.0, &weights, &y);
    let (each, mut all_fit) = (4 / size_of::<W>(), true);
    for (row, found) in weights.chunks(words).zip(y.iter()) {
        let weight = |at: usize| W::wrapped(row[2 + at / each] >> (at % each * 32 / each)).into();
        let terms = x.0.iter().enumerate().map(|(at, x)| x.get().into() * weight(at));
        let sum = terms.fold(row[0], |sum, term| sum + term) >> row[1];
        let wanted =
            if RELU { sum.max(0) - if size_of::<Y>() == 1 { 128 } else { 0 } } else { sum };
        let fits = Y::wrapped(wanted).into() == wanted;
        assert!(!fits || found.get().into() == wanted);
        all_fit &= fits;
    }
    assert_eq!(excess.ok().map(|excess| excess < 1 << 16), Some(all_fit));
}

/// Three taps, among five rows of 16 channels.
fn taps(source: &mut Source) -> [Cell<u32>; 3] {
    std::array::from_fn(|_| Cell::new(16 * source.below(5) as u32))
}

fn float_channels(source: &mut Source) {
    let x = drawn::<_, 80>(|_| Cell::new(source.noise_below(19) as f32 - 9.0));
    let weights = drawn::<_, 64>(|_| source.noise_below(199) as f32 - 99.0);
    let (starts, y) = (taps(source), drawn::<_, 16>(|_| Cell::new(0.0)));
    assert!(depthwise::<false, f32, _, _, _, _>(&x, &starts, &weights, &y).is_ok());
    for (channel, found) in y.iter().enumerate() {
        let own = &weights[channel / 8 * 32 + channel % 8..];
        let term = |tap: usize| x[starts[tap].get() as usize + channel].get() * own[8 * tap + 8];
        assert_eq!(found.get(), own[0] + (0..3).map(term).sum::<f32>());
    }
    starts[source.below(3)].set(66);
    assert!(depthwise::<false, f32, _, _, _, _>(&x, &starts, &weights, &y).is_err());
}

fn integer_channels<const RELU: bool>(source: &mut Source) {
    let x = Box::new(Aligned([(); 80].map(|()| Cell::new(source.noise() as i16))));
    let least_shift = source.between(12, 18);
    let weights = drawn::<_, 56>(|at| match at % 28 {
        8..16 => (least_shift + source.noise_below(3)) as i32,
        0..8 => source.noise() as i32 >> 3,
        _ => halves(source, 1),
    });
    let (starts, y) = (taps(source), drawn::<_, 16>(|_| Cell::new(0)));
    let (excess, mut all_fit) =
        (depthwise::<RELU, _, _, _, _, _>(&x.0, &starts, &weights, &y), true);
    for (channel, found) in y.iter().enumerate() {
        let (own, lane) = (&weights[channel / 8 * 28..], channel % 8);
        let weight =
            |tap: usize| i32::from((own[16 + 4 * tap + lane / 2] >> (lane % 2 * 16)) as i16);
        let term =
            |tap: usize| i32::from(x.0[starts[tap].get() as usize + channel].get()) * weight(tap);
        let sum = (0..3).map(term).fold(own[lane], |sum, term| sum + term) >> own[8 + lane];
        let wanted = i16::try_from(if RELU { sum.max(0) } else { sum });
        assert!(wanted.is_err() || wanted == Ok(found.get()));
        all_fit &= wanted.is_ok();
    }
    assert_eq!(excess.ok().map(|excess| excess < 1 << 16), Some(all_fit));
}
