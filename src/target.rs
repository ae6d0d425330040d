//! What the target's cores can do, and what memory they have. These are separate questions: a
//! Cortex-M55 has vectors and 2 KB of stack.

/// Whether some backend has vector registers that the generic loops can use.
pub const HAS_SIMD: bool = cfg!(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
));
/// The most 32-bit words in a register of any backend.
pub const MAX_WORDS: usize = if HAS_SIMD { 16 } else { 2 };

/// Whether the order of accesses matters, so that it pays to prefetch and to reorder loops.
pub const HAS_CACHES: bool = cfg!(target_pointer_width = "64");
/// In bytes.
pub const CACHE_LINE: usize = 64;

/// Whether kilobytes of stack, and more copies of a loop, cost nothing. 64-bit targets that turn
/// their vector registers off are kernels and boot code, whose stacks are small.
pub const HAS_ROOM: bool =
    cfg!(all(target_pointer_width = "64", any(target_feature = "sse2", target_feature = "neon")));

/// Whether the scalar backend has the loops of `micro::vfp`.
pub const HAS_VFP: bool =
    cfg!(all(target_arch = "arm", any(target_abi = "eabihf", feature = "fpu")));

/// Without one, each addition, product and comparison of floats is a call.
pub const HAS_FPU: bool =
    HAS_VFP || cfg!(any(feature = "fpu", not(any(target_arch = "arm", target_arch = "riscv32"))));

/// Armv6-M has no instruction for the upper half of a product.
pub const HAS_LONG_PRODUCT: bool = cfg!(any(not(target_arch = "arm"), target_has_atomic = "32"));
