//! What pulp's `Simd` lacks, per instruction set.

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod scalar;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

/// An instruction set. Its methods count in 32-bit words, so that they serve every element type.
///
/// pulp has masked loads and stores, but on x86 they call out of line and on NEON they go lane by
/// lane, which is too slow for rows that are nothing but a tail.
pub trait Isa: pulp::Simd {
    /// A prepared choice of the first few words of a register.
    type Prefix: Copy;

    /// Runs `kernel`, which must be `#[inline(always)]`, as a function of its own that may use
    /// these instructions.
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// The first `words` words, or all of a shorter register.
    fn prefix(self, words: usize) -> Self::Prefix;

    /// Loads the words of `prefix` and zeroes the others.
    ///
    /// # Safety
    /// - `from` is aligned, and readable for the words of `prefix`.
    /// - `prefix` was made by [`prefix`](Isa::prefix).
    unsafe fn load_prefix(self, prefix: Self::Prefix, from: *const u32) -> Self::u32s;

    /// Stores the words of `prefix` and touches no others.
    ///
    /// # Safety
    /// - `to` is aligned, and writable for the words of `prefix`.
    /// - `prefix` was made by [`prefix`](Isa::prefix).
    unsafe fn store_prefix(self, prefix: Self::Prefix, to: *mut u32, words: Self::u32s);

    /// The entry of a [`permute`](Isa::permute) order that picks word number `word`.
    #[inline(always)]
    fn pick(word: u32) -> u32 {
        word
    }

    fn permute(self, words: Self::u32s, order: Self::u32s) -> Self::u32s;

    /// Within each 128 bits: the even lanes of `a` then of `b`, and the odd ones likewise. A lane
    /// is `lane_words` (1 or 2) wide.
    fn unzip(self, lane_words: usize, a: Self::u32s, b: Self::u32s) -> [Self::u32s; 2];

    /// The even 128-bit blocks of `a` then of `b`, and the odd ones likewise.
    #[inline(always)]
    fn unzip_blocks(self, a: Self::u32s, b: Self::u32s) -> [Self::u32s; 2] {
        [a, b]
    }

    /// In each lane of floats, `a` if it is greater than `b` and else `b`, if one instruction does that.
    #[inline(always)]
    fn greater(self, _lane_words: usize, _a: Self::u32s, _b: Self::u32s) -> Option<Self::u32s> {
        None
    }

    /// The top bit of each lane, with the first lane's lowest.
    fn sign_bits(self, lane_words: usize, words: Self::u32s) -> u32;

    /// 64-bit numbers from their low and high halves, as [`mul_add_wide`](Isa::mul_add_wide) wants
    /// them. NEON and AVX2 multiply only halves, so they keep them apart.
    #[inline(always)]
    fn join_wide(self, halves: [Self::u32s; 2]) -> [Self::u32s; 2] {
        halves
    }

    /// Undoes [`join_wide`](Isa::join_wide).
    #[inline(always)]
    fn split_wide(self, numbers: [Self::u32s; 2]) -> [Self::u32s; 2] {
        numbers
    }

    /// `numbers · factor + addend`, which wraps at 64 bits.
    fn mul_add_wide(self, numbers: [Self::u32s; 2], factor: u64, addend: u64) -> [Self::u32s; 2];

    /// A register of `i16`, from as many bytes.
    ///
    /// # Safety
    /// - `from` is readable for them.
    unsafe fn widen_bytes(self, from: *const i8) -> Self::u32s;

    /// Adds the products of two registers of `i16` to one of `i32`, two to each lane.
    fn add_products(self, sums: Self::u32s, a: Self::u32s, b: Self::u32s) -> Self::u32s;
}

/// What a 64-bit product has in its high half, beyond the product of the low halves.
#[allow(dead_code, reason = "only SIMD backends multiply by halves")]
#[inline(always)]
fn cross_terms<S: Isa>(simd: S, [low, high]: [S::u32s; 2], factor: u64) -> S::u32s {
    simd.add_u32s(
        simd.mul_u32s(low, simd.splat_u32s((factor >> 32) as u32)),
        simd.mul_u32s(high, simd.splat_u32s(factor as u32)),
    )
}

/// Evaluates `$body` in a function of its own that may use the instructions of `$simd`.
macro_rules! enter {
    ($simd:expr, $body:expr $(,)?) => {
        $crate::micro::parts::Isa::enter(
            $simd,
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use enter;
