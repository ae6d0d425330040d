//! All that a plan knows of the instruction set and the element type.

use crate::Backend;
use crate::backend::Token;
use crate::target::HAS_CACHES;

#[derive(Clone, Copy)]
pub struct Machine {
    pub backend: Backend,
    has_wide_elements: bool,
}

impl Machine {
    /// For elements of 32 or 64 bits.
    #[inline(always)]
    pub fn of<T>(backend: Backend) -> Self {
        Self { backend, has_wide_elements: size_of::<T>() == 8 }
    }

    #[inline(always)]
    pub fn elements_in(self, bytes: usize) -> usize {
        if self.has_wide_elements { bytes / 8 } else { bytes / 4 }
    }

    /// How many elements fill a register of the generic loops.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        match self.backend.0 {
            Token::Scalar => 1,
            #[cfg(all(target_arch = "arm", feature = "helium"))]
            Token::Helium { .. } => 1,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Token::Avx2(_) => self.elements_in(32),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
            Token::Avx512(_) => self.elements_in(64),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Token::Neon(_) => self.elements_in(16),
        }
    }

    /// For rows of `width` neighbours. A half-empty 512-bit access straddles cache lines for
    /// nothing, so AVX-512 hands narrow rows to AVX2.
    #[inline]
    pub fn for_width(self, width: usize) -> Self {
        match (self.backend.0, width <= self.elements_in(32)) {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
            (Token::Avx512(simd), true) => Self { backend: Backend(Token::Avx2(*simd)), ..self },
            _ => self,
        }
    }

    /// The scalar backend, unless the strides `suit_lanes`.
    #[inline(always)]
    pub fn if_lanes(self, suit_lanes: bool) -> Self {
        if suit_lanes { self } else { Self { backend: Backend::SCALAR, ..self } }
    }

    /// Whether `len` elements lie so far from the core that it pays to prefetch them.
    #[inline(always)]
    pub fn outgrows_caches(self, len: usize) -> bool {
        HAS_CACHES && len > self.elements_in(2 << 20)
    }
}
