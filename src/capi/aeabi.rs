//! The Arm EABI's memory routines, which the compiler calls and some C libraries lack. These are
//! local to the archive's one object, and lead to the firmware's `memcpy`, `memmove` and `memset`.
//!
//! Written in Rust, each would be compiled into a call to itself. A Cortex-M0 has no long jump, so
//! they call and return.

macro_rules! routine {
    ($name:literal => $target:literal $(, $argument_move:literal)*) => {
        core::arch::global_asm!(
            concat!(".pushsection .text.__aeabi_", $name, ",\"ax\",%progbits"),
            ".balign 2",
            concat!(".irp aligned,,4,8\n.type __aeabi_", $name, "\\aligned,%function"),
            concat!("__aeabi_", $name, "\\aligned:\n.endr"),
            "push {{r4, lr}}",
            $($argument_move,)*
            concat!("bl ", $target),
            "pop {{r4, pc}}",
            ".popsection",
        );
    };
}

routine!("memcpy" => "memcpy");
routine!("memmove" => "memmove");
routine!("memset" => "memset", "mov r3, r1", "mov r1, r2", "mov r2, r3");
routine!("memclr" => "memset", "mov r2, r1", "movs r1, #0");
