//! Every kernel on every backend, at every length up to a few tiles, and on generated cases,
//! between unreadable pages.
//!
//! A `Tensor`'s buffer is exactly its span, so one element too many is a fault. The comparisons
//! also cover the canaries between strided elements.

#[cfg(unix)]
#[allow(unsafe_code)]
mod allocator;
/// Without `mprotect`, the same tests run unguarded.
#[cfg(not(unix))]
mod allocator {
    pub fn at_both_ends(test: impl Fn()) {
        test();
    }
}
#[path = "../cases/mod.rs"]
mod cases;
mod large_blocks;
mod long_sweeps;
mod network_sweeps;
mod properties;
mod sweeps;

use allocator::at_both_ends;
use cases::{Check, Source};

#[cfg(unix)]
#[global_allocator]
static ALLOCATOR: allocator::Guarded = allocator::Guarded;

#[cfg(unix)]
#[test]
#[allow(unsafe_code)]
fn a_stray_read_at_either_end_is_a_fault() {
    let beyond = std::cell::Cell::new(3);
    at_both_ends(|| {
        let (buffer, mut status) = (std::hint::black_box(vec![0u32; 3]), 0);
        // SAFETY: the child only reads, and dies of it or exits.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::signal(libc::SIGSEGV, libc::SIG_DFL);
                libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                buffer.as_ptr().wrapping_offset(beyond.get()).read_volatile();
                libc::_exit(0);
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert!(libc::WIFSIGNALED(status));
        beyond.set(-1);
    });
}

#[test]
fn generated_cases_with_any_strides() {
    let checks: &[Check] = &[
        cases::edges::check,
        cases::gspmm::check,
        cases::gsddmm::check,
        cases::gemv::check,
        cases::meshgrid::check,
        cases::ranges::check,
        cases::rank::check,
        cases::random::check,
        cases::gradients::check,
        cases::rows::check,
        cases::matmul::check,
        cases::elementwise::check,
        cases::activations::check,
        cases::training::check,
        cases::attention::check,
        cases::bf16::check,
        cases::compact::check,
        cases::int8::check,
        cases::layer_norm::check,
        cases::models::check,
        cases::neighbours::check,
        cases::samplers::check,
    ];
    at_both_ends(|| {
        for (check, seed) in checks
            .iter()
            .flat_map(|check| (0..cases::reduced(400) as u64).map(move |seed| (check, seed)))
        {
            check(&mut Source::seeded(seed));
        }
    });
}
