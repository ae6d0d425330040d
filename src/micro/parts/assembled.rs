//! Functions that are written in assembly.

/// Defines an unsafe C function from a file that keeps the calling convention, for the instructions of
/// a CPU. Rust's own targets name none with Helium, or on Armv8-M with DSP instructions.
macro_rules! assembled {
    ($visible:vis $name:ident($($type:ty),*), $cpu:literal, $file:literal $(, $setting:literal)?) => {
        #[unsafe(naked)]
        $visible unsafe extern "C" fn $name($(_: $type),*) {
            #[cfg(target_os = "none")]
            core::arch::naked_asm!(concat!(".cpu ", $cpu), $($setting,)? include_str!($file), options(raw));
            #[cfg(not(target_os = "none"))]
            core::arch::naked_asm!($($setting,)? include_str!($file), options(raw));
        }
    };
}
pub(crate) use assembled;
