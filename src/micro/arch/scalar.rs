//! Registers of one lane. `Vector` moves such lanes itself, since an `f64` is not one word.

use pulp::Scalar;

use super::Isa;

impl Isa for Scalar {
    type Prefix = ();

    #[inline(always)]
    unsafe fn widen_bytes(self, from: *const i8) -> u32 {
        // SAFETY: the caller vouches for these bytes.
        pulp::cast(unsafe { [i16::from(*from), i16::from(*from.add(1))] })
    }

    #[inline(always)]
    fn add_products(self, sums: u32, a: u32, b: u32) -> u32 {
        let [a, b]: [[i16; 2]; 2] = pulp::cast([a, b]);
        (0..2).fold(sums, |sum, at| sum.wrapping_add_signed(i32::from(a[at]) * i32::from(b[at])))
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(always)]
    fn prefix(self, _words: usize) {}

    #[inline(always)]
    unsafe fn load_prefix(self, (): (), from: *const u32) -> u32 {
        // SAFETY: the prefix is this one word, for which `from` is readable.
        unsafe { from.read() }
    }

    #[inline(always)]
    unsafe fn store_prefix(self, (): (), to: *mut u32, word: u32) {
        // SAFETY: the prefix is this one word, for which `to` is writable.
        unsafe { to.write(word) }
    }

    #[inline(always)]
    fn permute(self, word: u32, _order: u32) -> u32 {
        word
    }

    #[inline(always)]
    fn sign_bits(self, _lane_words: usize, word: u32) -> u32 {
        word >> 31
    }

    #[inline(always)]
    fn unzip(self, _lane_words: usize, a: u32, b: u32) -> [u32; 2] {
        [a, b]
    }

    #[inline(always)]
    fn mul_add_wide(self, [low, high]: [u32; 2], factor: u64, addend: u64) -> [u32; 2] {
        let wide =
            (u64::from(high) << 32 | u64::from(low)).wrapping_mul(factor).wrapping_add(addend);
        [wide as u32, (wide >> 32) as u32]
    }
}
