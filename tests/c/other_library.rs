//! Stands for another Rust static library in the same program, with std and its panic handler.

#[unsafe(no_mangle)]
pub extern "C" fn other_sum(count: usize) -> usize {
    (1..=count).collect::<Vec<_>>().iter().sum()
}
