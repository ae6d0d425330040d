/* Its errors tell Core.cmake and pick_archive.py the columns by which cores.txt is searched. */
#if defined(__XTENSA__)
#error "unserved: Xtensa, which only Espressif's fork of Rust supports. Its RISC-V chips are served"
#elif defined(__riscv_32e) || defined(__riscv_abi_rve)
#error "unserved: ilp32e, whose 16 registers no target of stable Rust keeps to"
#elif defined(__ARM_BIG_ENDIAN) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "unserved: big-endian cores, as its packed layers are little-endian"
#elif defined(__ARM_ARCH_6M__)
#error "architecture v6m"
#elif defined(__ARM_ARCH_7M__)
#error "architecture v7m"
#elif defined(__ARM_ARCH_7EM__)
#error "architecture v7em"
#elif defined(__ARM_ARCH_8M_BASE__)
#error "architecture v8m-base"
#elif __ARM_FEATURE_MVE & 2
#error "architecture v8m-helium"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_DSP)
#error "architecture v8m-dsp"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M'
#error "architecture v8m"
#elif defined(__arm__) && __ARM_ARCH_PROFILE == 'R'
#error "architecture v7r"
#elif defined(__arm__) && defined(__linux__) && __ARM_ARCH >= 7
#error "architecture v7-linux"
#elif defined(__arm__) && defined(__linux__) && __ARM_ARCH == 6
#error "architecture v6-linux"
#elif defined(__arm__)
#error "unserved: this Arm core, which is no Cortex-M or Cortex-R and runs no Linux. If yours is one, its -mcpu is set on a target only: put it in CMAKE_C_FLAGS or add_compile_options"
#elif defined(__aarch64__) && defined(__linux__)
#error "architecture aarch64-linux"
#elif defined(__aarch64__) && defined(__ELF__)
#error "architecture aarch64"
#elif defined(__x86_64__) && defined(__LP64__) && defined(__linux__)
#error "architecture x86_64-linux"
#elif defined(__riscv) && !(defined(__riscv_mul) && defined(__riscv_compressed))
#error "unserved: RISC-V without the M and C extensions, which its archives use"
#elif __riscv_xlen == 32 && defined(__riscv_atomic)
#error "architecture rv32imac"
#elif __riscv_xlen == 32
#error "architecture rv32imc"
#elif __riscv_xlen == 64 && defined(__riscv_atomic) && defined(__linux__)
#error "architecture rv64-linux"
#elif __riscv_xlen == 64 && defined(__riscv_atomic)
#error "architecture rv64imac"
#else
#error "unserved: this processor or system, which cmake/cores.txt has no row for"
#endif

/* Under -mfloat-abi=soft there is none, whatever -mfpu says. */
#if __ARM_FP & 8 || __riscv_flen == 64 || defined(__x86_64__)
#error "fpu double"
#elif __ARM_FP & 4 || defined(__riscv_flen)
#error "fpu single"
#else
#error "fpu none"
#endif

#if defined(__riscv_float_abi_double)
#error "abi double"
#elif defined(__ARM_PCS_VFP) || defined(__aarch64__) || defined(__x86_64__) || defined(__riscv_float_abi_single)
#error "abi hard"
#elif __ARM_FP
#error "abi softfp"
#else
#error "abi soft"
#endif
