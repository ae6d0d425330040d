//! Seeded quickcheck runs of the shared cases. A failure shrinks to the bytes that decode to it.

use std::cell::Cell;

use quickcheck::{Gen, QuickCheck};

use crate::cases::{self, Check, Outcome, Source};

thread_local! {
    // quickcheck takes only plain functions, so these reach the property from the side.
    static CHECK: Cell<Option<Check>> = const { Cell::new(None) };
    static COMPUTED: Cell<u64> = const { Cell::new(0) };
}

fn property(bytes: Vec<u8>) {
    let outcome = CHECK.get().unwrap()(&mut Source::new(&bytes));
    COMPUTED.set(COMPUTED.get() + u64::from(outcome == Outcome::Computed));
}

fn run(check: Check, count: u64) {
    CHECK.set(Some(check));
    COMPUTED.set(0);
    let bytes = Gen::from_size_and_seed(64, 2026);
    QuickCheck::new().rng(bytes).tests(count).max_tests(count).quickcheck(property as fn(Vec<u8>));
    assert!(
        COMPUTED.get() * 2 >= count,
        "only {} of {count} cases computed anything",
        COMPUTED.get()
    );
}

macro_rules! properties {
    ($($name:ident: $count:expr),* $(,)?) => {$(
        #[test]
        fn $name() {
            run(cases::$name::check, cases::reduced($count) as u64);
        }
    )*};
}

properties! {
    views: 30_000,
    edges: 10_000,
    gspmm: 12_000,
    gsddmm: 12_000,
    gemv: 10_000,
    meshgrid: 6000,
    ranges: 10_000,
    rank: 2500,
    random: 8000,
    gradients: 8000,
    rows: 8000,
    matmul: 5000,
    elementwise: 12_000,
    activations: 12_000,
    training: 8000,
    attention: 2000,
    bf16: 3000,
    compact: 15_000,
    int8: 4000,
    layer_norm: 3000,
    models: 3000,
    neighbours: 3000,
    samplers: 4000,
}

#[cfg(feature = "capi")]
properties!(capi: 80_000);
