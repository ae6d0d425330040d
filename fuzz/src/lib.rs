//! Runs the cases of the property tests on a fuzzer's bytes.

#[path = "../../tests/cases/mod.rs"]
#[allow(clippy::len_without_is_empty, reason = "the module is public only for the targets")]
pub mod cases;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cases::{Check, Outcome, Source};

/// Also reports how many inputs get as far as a kernel, which `scripts/fuzz` checks.
pub fn run(check: Check, bytes: &[u8]) {
    static RUNS: AtomicU64 = AtomicU64::new(0);
    static COMPUTED: AtomicU64 = AtomicU64::new(0);
    let outcome = check(&mut Source::new(bytes));
    COMPUTED.fetch_add((outcome == Outcome::Computed).into(), Relaxed);
    let runs = RUNS.fetch_add(1, Relaxed) + 1;
    if runs.is_multiple_of(100) {
        eprintln!("reached a kernel: {} of {runs}", COMPUTED.load(Relaxed));
    }
}

/// Makes a fuzz target of a module of `tests/cases`.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $crate::run($crate::cases::$name::check, bytes));
    };
}
