//! The Arm EABI's memory routines, which the compiler calls and some C libraries lack. These are
//! local to the archive's one object, and lead to the firmware's `memcpy`, `memmove` and `memset`.
//!
//! Written in Rust, each would be compiled into a call to itself. A Cortex-M0 has no long jump, so
//! they call and return.

macro_rules! routine {
    ($name:literal [$($aligned:literal)*] => $target:literal $(, $before:literal)*) => {
        core::arch::global_asm!(
            concat!(".pushsection .text.__aeabi_", $name, $($aligned,)* ",\"ax\",%progbits"),
            ".balign 2",
            $(concat!(".type __aeabi_", $name, $aligned, ",%function\n__aeabi_", $name, $aligned, ":"),)*
            $($before,)*
            "push {{r4, lr}}",
            concat!("bl ", $target),
            "pop {{r4, pc}}",
            ".popsection",
        );
    };
}

routine!("memcpy" [""] => "memcpy");
routine!("memmove" ["" 4 8] => "memmove");
routine!("memset" ["" 4 8] => "memset", "mov r3, r1", "mov r1, r2", "mov r2, r3");
routine!("memclr" [""] => "memset", "mov r2, r1", "movs r1, #0");

// A C library that is built for size goes byte by byte, so these take the whole words themselves.
routine!(
    "memcpy" [4 8] => "memcpy",
    "b 2f", "1: ldmia r1!, {{r3}}", "stmia r0!, {{r3}}", "2: subs r2, #4", "bcs 1b",
    "adds r2, #4", "bne 3f", "bx lr", "3:"
);
routine!(
    "memclr" [4 8] => "memset",
    "mov r2, r1", "movs r1, #0", "movs r3, #0", "b 2f",
    "1: stmia r0!, {{r1, r3}}", "stmia r0!, {{r1, r3}}", "2: subs r2, #16", "bcs 1b", "adds r2, #16", "b 4f",
    "3: stmia r0!, {{r1}}", "4: subs r2, #4", "bcs 3b",
    "adds r2, #4", "bne 5f", "bx lr", "5:"
);
