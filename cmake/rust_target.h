/* Preprocessed by RustTarget.cmake. __ARM_PCS_VFP means that floats travel in FPU registers. */
#if defined(__ARM_BIG_ENDIAN)
#elif defined(__ARM_ARCH_6M__)
rust_target "thumbv6m-none-eabi"
#elif defined(__ARM_ARCH_7M__)
rust_target "thumbv7m-none-eabi"
#elif defined(__ARM_ARCH_7EM__) && defined(__ARM_PCS_VFP)
rust_target "thumbv7em-none-eabihf"
#elif defined(__ARM_ARCH_7EM__)
rust_target "thumbv7em-none-eabi"
#elif defined(__ARM_ARCH_8M_BASE__)
rust_target "thumbv8m.base-none-eabi"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_PCS_VFP)
rust_target "thumbv8m.main-none-eabihf"
#elif __ARM_ARCH >= 8 && __ARM_ARCH_PROFILE == 'M'
rust_target "thumbv8m.main-none-eabi"
#elif defined(__aarch64__) && defined(__linux__)
rust_target "aarch64-unknown-linux-gnu"
#elif defined(__aarch64__)
rust_target "aarch64-unknown-none"
#elif __riscv_xlen == 32 && defined(__riscv_mul) && defined(__riscv_compressed)
#if defined(__riscv_float_abi_single) && defined(__riscv_atomic)
rust_target "riscv32imafc-unknown-none-elf"
#elif defined(__riscv_float_abi_soft) && defined(__riscv_atomic)
rust_target "riscv32imac-unknown-none-elf"
#elif defined(__riscv_float_abi_soft)
rust_target "riscv32imc-unknown-none-elf"
#endif
#endif
