//! Makes a generator give chosen words.

use kernlet::Rng;

/// A generator whose next two words are the low and the high half of `bits`.
pub fn rng_giving(bits: u64) -> Rng {
    // With its top 5 bits clear, a state's word is bits 27 to 58 of `state ^ (state >> 18)`.
    let state_giving = |word: u32| {
        let mixed = u64::from(word) << 27;
        mixed ^ (mixed >> 18) ^ (mixed >> 36) ^ (mixed >> 54)
    };
    let (first, second) = (state_giving(bits as u32), state_giving((bits >> 32) as u32));
    // The lowest bit of the second state is not part of its word.
    let increment = (second & !1).wrapping_sub(first.wrapping_mul(6_364_136_223_846_793_005));
    Rng::from_state(first, increment | 1).unwrap()
}
