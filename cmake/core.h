/* Preprocessed by Core.cmake, into the columns by which cores.txt is searched. */
#if defined(__ARM_BIG_ENDIAN)
#elif defined(__ARM_ARCH_6M__)
architecture "v6m"
#elif defined(__ARM_ARCH_7M__)
architecture "v7m"
#elif defined(__ARM_ARCH_7EM__)
architecture "v7em"
#elif defined(__ARM_ARCH_8M_BASE__)
architecture "v8m-base"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_DSP)
architecture "v8m-dsp"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M'
architecture "v8m"
#elif defined(__aarch64__) && defined(__linux__)
architecture "aarch64-linux"
#elif defined(__aarch64__)
architecture "aarch64"
#elif __riscv_xlen == 32 && defined(__riscv_mul) && defined(__riscv_compressed) && defined(__riscv_atomic)
architecture "rv32imac"
#elif __riscv_xlen == 32 && defined(__riscv_mul) && defined(__riscv_compressed)
architecture "rv32imc"
#endif

/* Under -mfloat-abi=soft there is none, whatever -mfpu says. */
#if __ARM_FP & 8
fpu "double"
#elif __ARM_FP & 4 || defined(__riscv_flen)
fpu "single"
#else
fpu "none"
#endif

#if defined(__ARM_PCS_VFP) || defined(__aarch64__) || defined(__riscv_float_abi_single)
abi "hard"
#elif defined(__riscv_float_abi_double)
abi "ilp32d"
#elif __ARM_FP
abi "softfp"
#else
abi "soft"
#endif
