/* These steps need IEEE arithmetic. A fused multiply-add is slower on a Cortex-M, and would round
 * differently from core to core. Loops stay loops, as firmware's memcpy often goes byte by byte. */
#if defined(__clang__)
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__)
#error "Build this file without -ffast-math."
#endif
#pragma STDC FP_CONTRACT OFF
#if __clang_major__ >= 12
#pragma clang fp reassociate(off)
#endif
#elif defined(__GNUC__)
#pragma GCC optimize("no-fast-math", "fp-contract=off", "no-tree-loop-distribute-patterns")
#endif

#ifdef __GNUC__
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))
#define MAY_ALIAS __attribute__((may_alias))
#else
#define RARELY(condition) (condition)
#define INLINE static inline
#define MAY_ALIAS
#endif
#if defined(__GNUC__) && defined(__ELF__)
#define APART(name) __attribute__((section(name)))
#else
#define APART(name)
#endif
//: ALIGNED
/* A register of weights then lies in one line of the cache. */
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
#define ALIGNED __attribute__((aligned(64)))
#else
#define ALIGNED
#endif
//: HAS_FPU
#if defined(__SOFTFP__) || defined(__AVR__) || defined(__MSP430__) \
    || defined(__XTENSA_SOFT_FLOAT__) || (defined(__riscv) && !defined(__riscv_flen)) \
    || (defined(__arm__) && !defined(__ARM_FP))
#define HAS_FPU 0
#else
#define HAS_FPU 1
#endif
//: HAS_LONG_PRODUCT
#if __ARM_ARCH_ISA_THUMB == 1 || defined(__AVR__) || defined(__MSP430__) \
    || defined(__XTENSA__)
#define HAS_LONG_PRODUCT 0
#else
#define HAS_LONG_PRODUCT 1
#endif
//: bits_of
INLINE int32_t bits_of(float x) {
    union { float x; int32_t bits; } both;
    both.x = x;
    return both.bits;
}
//: from_bits
INLINE float from_bits(int32_t bits) {
    union { float x; int32_t bits; } both;
    both.bits = bits;
    return both.x;
}
//: abs_f32
INLINE float abs_f32(float x) {
#ifdef __GNUC__
    return __builtin_fabsf(x);
#else
    return x < 0 ? -x : x;
#endif
}
//: min_i32
INLINE int32_t min_i32(int32_t a, int32_t b) { return a < b ? a : b; }
//: max_i32
INLINE int32_t max_i32(int32_t a, int32_t b) { return a < b ? b : a; }
//: abs_i32
INLINE int32_t abs_i32(int32_t a) { return a < 0 ? -a : a; }
//: min_i64
INLINE int64_t min_i64(int64_t a, int64_t b) { return a < b ? a : b; }
//: max_i64
INLINE int64_t max_i64(int64_t a, int64_t b) { return a < b ? b : a; }
//: abs_i64
INLINE int64_t abs_i64(int64_t a) { return a < 0 ? -a : a; }
//: min_usize
INLINE size_t min_usize(size_t a, size_t b) { return a < b ? a : b; }
//: max_usize
INLINE size_t max_usize(size_t a, size_t b) { return a < b ? b : a; }
//: log2_i32
INLINE int32_t log2_i32(int32_t x) {
#if defined(__GNUC__) && __SIZEOF_INT__ == 4
    return 31 - __builtin_clz((unsigned)x);
#else
    int32_t top = 0;
    while (x >>= 1) top++;
    return top;
#endif
}
//: meet
INLINE int meet(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return (uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes;
}
//: WORD
struct word { char before; uint32_t word; };
enum { WORD = offsetof(struct word, word) };
//: LONG_WORD
struct long_word { char before; int64_t word; };
enum { LONG_WORD = offsetof(struct long_word, word) };
//: arena_i16
typedef int16_t MAY_ALIAS arena_i16;
//: arena_u16
typedef uint16_t MAY_ALIAS arena_u16;
//: arena_i32
typedef int32_t MAY_ALIAS arena_i32;
//: arena_u32
typedef uint32_t MAY_ALIAS arena_u32;
//: arena_i64
typedef int64_t MAY_ALIAS arena_i64;
//: square_root
INLINE float square_root(float x) {
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__("vsqrt.f32 %0, %0" : "+t"(x));
    return x;
#else
    return SOFT_ROOT(x);
#endif
}
//: explained
static inline kl_status explained(kl_detail *why, kl_status status, const char *argument,
                                  size_t axis, size_t expected, size_t actual) {
    for (size_t at = 0; at < sizeof why->argument; at++) {
        why->argument[at] = *argument;
        argument += *argument != 0;
    }
    why->status = status, why->axis = axis, why->expected = expected, why->actual = actual;
    return status;
}
//: is_near
INLINE int is_near(float x, float wanted, float tolerance) {
    return x == wanted || wanted != wanted || (x - wanted <= tolerance && wanted - x <= tolerance);
}
//: crc_of
INLINE uint32_t crc_of(const uint8_t *data, size_t bytes) {
    uint32_t crc = 0xffffffffu;
    while (bytes--) {
        crc ^= *data++;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return ~crc;
}
