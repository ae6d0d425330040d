//! Times contenders side by side, and makes their inputs.

#![allow(dead_code, unused_macros, unused_imports, reason = "each benchmark uses a part")]

pub mod inputs;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use kernlet::Backend;

const ROUNDS: usize = 9;
const BATCH_TIME: Duration = Duration::from_millis(2);
/// A contender that has run this long in all sits out the remaining rounds.
const TIME_LIMIT: Duration = Duration::from_millis(150);

/// Whether the command line asks for `name`: it must contain every word given.
pub fn is_selected(name: &str) -> bool {
    std::env::args().skip(1).filter(|word| !word.starts_with("--")).all(|word| name.contains(&word))
}

/// One row of a table. Contenders take turns, so that a noisy moment hits them all alike, and
/// share one `state`, so that they meet the same memory.
pub struct Race<'a, State> {
    name: String,
    state: RefCell<State>,
    contenders: Vec<(&'static str, Contender<'a, State>)>,
}

type Contender<'a, State> = Box<dyn Fn(&mut State) + 'a>;

impl<'a, State> Race<'a, State> {
    pub fn new(name: impl Into<String>, state: State) -> Self {
        Self { name: name.into(), state: state.into(), contenders: Vec::new() }
    }

    /// The first contender is the one that the others are compared with.
    pub fn with(mut self, name: &'static str, call: impl Fn(&mut State) + 'a) -> Self {
        self.contenders.push((name, Box::new(call)));
        self
    }

    pub fn with_backends(self, call: impl Fn(Backend, &mut State) + Copy + 'a) -> Self {
        let slowest_first = Backend::available().collect::<Vec<_>>().into_iter().rev();
        slowest_first.fold(self, |race, backend| {
            race.with(backend.name(), move |state| call(backend, state))
        })
    }

    /// Each contender's best time for one call, in seconds.
    pub fn times(&self) -> Vec<f64> {
        let state = &mut *self.state.borrow_mut();
        let mut records = vec![(f64::INFINITY, Duration::ZERO); self.contenders.len()];
        for _ in 0..ROUNDS {
            for ((_, call), (best, spent)) in self.contenders.iter().zip(&mut records) {
                if *spent < TIME_LIMIT {
                    let calls = (BATCH_TIME.as_secs_f64() / *best).max(1.0) as u32;
                    let start = Instant::now();
                    (0..calls).for_each(|_| call(std::hint::black_box(state)));
                    let elapsed = start.elapsed();
                    (*best, *spent) =
                        (best.min(elapsed.as_secs_f64() / f64::from(calls)), *spent + elapsed);
                }
            }
        }
        records.into_iter().map(|(best, _)| best).collect()
    }

    /// Prints each time, and how many times as fast as the first it is.
    pub fn print(self) {
        if is_selected(&self.name) {
            let times = self.times();
            print!("{:<46}", self.name);
            for ((name, _), time) in self.contenders.iter().zip(&times) {
                print!(" | {name} {:>10.3} µs {:>6.2}x", time * 1e6, times[0] / time);
            }
            println!();
        }
    }
}

/// Prints a race of an operator on each backend against its reference.
macro_rules! race {
    ($name:expr, $state:expr, |$out:ident| { $($call:tt)* }) => {
        race!($name, $state, |$out| $($call)*)
    };
    ($name:expr, $state:expr, |$out:ident| $operator:ident($($arg:expr),* $(,)?)) => {
        let name = $name;
        if $crate::common::is_selected(&name) {
            Race::new(name, $state)
                .with("reference", |$out| _ = reference::$operator($($arg),*).unwrap())
                .with_backends(|backend, $out| _ = $operator(backend, $($arg),*).unwrap())
                .print();
        }
    };
}
pub(crate) use race;
