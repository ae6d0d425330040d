//! A C function that can panic, which `scripts/footprint` must find.

#![no_std]

#[unsafe(no_mangle)]
extern "C" fn kl_planted(words: &[u32; 4], at: usize) -> u32 {
    words[at]
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
