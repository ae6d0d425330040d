//! Which instruction set the kernels use, and how it is detected without an OS.

use core::ffi::CStr;
use core::fmt;

/// An instruction set that this CPU is known to run.
///
/// ```
/// use kernlet::Backend;
///
/// let best = Backend::detect();
/// assert_eq!(Backend::available().next(), Some(best));
/// assert_eq!(Backend::available().find(|b| b.name() == "scalar"), Some(Backend::SCALAR));
/// ```
#[derive(Clone, Copy)]
pub struct Backend(pub(crate) Token);

/// Each variant holds pulp's proof that its instructions exist.
#[derive(Clone, Copy)]
pub(crate) enum Token {
    Scalar,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(pulp::x86::V3),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
    Avx512(pulp::x86::V4),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon(pulp::aarch64::Neon),
    /// Its float loops flush subnormals, so they run only for a caller that allows that.
    #[cfg(all(target_arch = "arm", feature = "helium"))]
    Helium {
        flushes: bool,
    },
}

impl Backend {
    /// Scalar code, which is available everywhere and gives the same bits. The int8 calls have those
    /// on every backend, so on a microcontroller they use the core's best loops even here.
    pub const SCALAR: Self = Self(Token::Scalar);

    /// The fastest available backend. The CPU is asked once and the answer is cached.
    #[inline]
    pub fn detect() -> Self {
        avx512().or_else(avx2).or_else(neon).or_else(helium).map_or(Self::SCALAR, Self)
    }

    /// Every backend that this CPU runs, from the fastest to [`Backend::SCALAR`].
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        [avx512(), avx2(), neon(), helium(), Some(Token::Scalar)].into_iter().flatten().map(Self)
    }

    /// `"scalar"`, `"avx2"`, `"avx512"`, `"neon"` or `"helium"`. Under the feature `dsp`, the first is `"dsp"`.
    pub const fn name(self) -> &'static str {
        self.names().0
    }

    /// For the compact tier, whose results may have subnormals flushed to zero.
    #[inline(always)]
    pub(crate) fn flushing(self) -> Self {
        #[cfg(all(target_arch = "arm", feature = "helium"))]
        if let Token::Helium { .. } = self.0 {
            return Self(Token::Helium { flushes: true });
        }
        self
    }

    /// The name for Rust and for C.
    pub(crate) const fn names(self) -> (&'static str, &'static CStr) {
        match self.0 {
            Token::Scalar if cfg!(all(target_arch = "arm", feature = "dsp")) => ("dsp", c"dsp"),
            Token::Scalar => ("scalar", c"scalar"),
            #[cfg(all(target_arch = "arm", feature = "helium"))]
            Token::Helium { .. } => ("helium", c"helium"),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Token::Avx2(_) => ("avx2", c"avx2"),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
            Token::Avx512(_) => ("avx512", c"avx512"),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Token::Neon(_) => ("neon", c"neon"),
        }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::detect()
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        core::mem::discriminant(&self.0) == core::mem::discriminant(&other.0)
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[inline]
fn avx512() -> Option<Token> {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", feature = "avx512"))]
    if xcr0::enables(xcr0::AVX512_STATE) {
        return pulp::x86::V4::try_new().map(Token::Avx512);
    }
    None
}

#[inline]
fn avx2() -> Option<Token> {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if xcr0::enables(xcr0::AVX_STATE) {
        return pulp::x86::V3::try_new().map(Token::Avx2);
    }
    None
}

#[inline]
fn neon() -> Option<Token> {
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    if let Some(simd) = pulp::aarch64::Neon::try_new() {
        return Some(Token::Neon(simd));
    }
    None
}

#[inline]
fn helium() -> Option<Token> {
    #[cfg(all(target_arch = "arm", feature = "helium"))]
    return Some(Token::Helium { flushes: cfg!(feature = "helium-views") });
    #[cfg(not(all(target_arch = "arm", feature = "helium")))]
    None
}

/// Without `std`, pulp asks only whether the CPU has AVX. It faults all the same unless the OS
/// or boot code has enabled the wide registers, which XCR0 tells.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod xcr0 {
    use core::arch::x86_64::{__cpuid, _xgetbv};
    use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

    pub const AVX_STATE: u8 = 0b0000_0110;
    #[cfg(feature = "avx512")]
    pub const AVX512_STATE: u8 = 0b1110_0110;
    const X87_STATE: u8 = 1;
    const OSXSAVE: u32 = 1 << 27;

    /// Zero until read. Racing readers store the same value.
    static CACHE: AtomicU8 = AtomicU8::new(0);

    #[inline]
    pub fn enables(state: u8) -> bool {
        let enabled = match CACHE.load(Relaxed) {
            0 => read(),
            cached => cached,
        };
        enabled & state == state
    }

    #[cold]
    fn read() -> u8 {
        let mut enabled = X87_STATE;
        #[allow(unused_unsafe, reason = "`__cpuid` is unsafe in the oldest supported Rust")]
        // SAFETY: every x86-64 CPU has CPUID with leaf 1, and OSXSAVE says that XGETBV works.
        unsafe {
            if __cpuid(1).ecx & OSXSAVE != 0 {
                enabled |= _xgetbv(0) as u8;
            }
        }
        CACHE.store(enabled, Relaxed);
        enabled
    }
}
