/* What an ESP8266 has in its ROM, and its compiler's libraries therefore lack: the start, output
 * through QEMU's simcall, division, and the sums and products of floats. */
#include <stdint.h>
#include <stdio.h>

__asm__(".section .text\n.align 4\n.global _start\n_start: movi a1, 0x3ffffff0\ncall0 main\ncall0 _exit");

static void simcall(int number, int first, const void *data, int length) {
    register int a2 __asm__("a2") = number, a3 __asm__("a3") = first, a5 __asm__("a5") = length;
    register const void *a4 __asm__("a4") = data;
    __asm__ volatile(".byte 0x00, 0x51, 0x00" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
}

void _exit(int status) {
    for (;;) simcall(1, status, NULL, 0);
}

static int put(char letter, FILE *file) {
    simcall(4, 1, &letter, file != NULL);
    return letter;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;

uint64_t __udivmoddi4(uint64_t x, uint64_t y, uint64_t *rest) {
    uint64_t quotient = 0, left = 0;
    for (int bit = 0; bit < 64; bit++, x <<= 1) {
        left = left << 1 | x >> 63, quotient <<= 1;
        if (left >= y) left -= y, quotient++;
    }
    if (rest) *rest = left;
    return quotient;
}

uint64_t __udivdi3(uint64_t x, uint64_t y) { return __udivmoddi4(x, y, NULL); }
uint64_t __umoddi3(uint64_t x, uint64_t y) { return __udivmoddi4(x, y, &x), x; }
uint32_t __udivsi3(uint32_t x, uint32_t y) { return (uint32_t)__udivdi3(x, y); }
uint32_t __umodsi3(uint32_t x, uint32_t y) { return (uint32_t)__umoddi3(x, y); }

int64_t __divdi3(int64_t x, int64_t y) {
    const int64_t size = (int64_t)__udivdi3((uint64_t)(x < 0 ? -x : x), (uint64_t)(y < 0 ? -y : y));
    return (x < 0) != (y < 0) ? -size : size;
}

int32_t __divsi3(int32_t x, int32_t y) { return (int32_t)__divdi3(x, y); }

uint64_t __muldi3(uint64_t x, uint64_t y) {
    uint64_t product = 0;
    for (; y; x <<= 1, y >>= 1) product += y & 1 ? x : 0;
    return product;
}

uint64_t __umulsidi3(uint32_t x, uint32_t y) { return __muldi3(x, y); }

/* Floats go in the registers of integers, so these take their bits. */
#define SIGN 0x80000000u
#define INFINITE 0x7f800000u
#define QUIET 0x7fc00000u

static int exponent_of(uint32_t x) { return x & INFINITE ? (int)(x >> 23 & 255) : 1; }
static uint64_t digits_of(uint32_t x) { return (x & 0x7fffff) | (x & INFINITE ? 0x800000u : 0); }

/* With its lowest bit set if any other is lost. */
static uint64_t sticky(uint64_t digits, int places) {
    return places > 63 ? digits != 0 : digits >> places | (digits >> places << places != digits);
}

/* The float nearest to digits * 2^(exponent - 150). */
static uint32_t rounded(uint32_t sign, uint64_t digits, int exponent) {
    if (!digits) return sign;
    int places = 40 - __builtin_clzll(digits);
    if (exponent + places < 1) places = 1 - exponent;
    if (exponent + places > 254) return sign | INFINITE;
    const uint32_t kept = (uint32_t)(places > 2 ? sticky(digits, places - 2) : digits << (2 - places));
    return sign | (((uint32_t)(exponent + places - 1) << 23) + ((kept + 1 + (kept >> 2 & 1)) >> 2));
}

uint32_t __addsf3(uint32_t x, uint32_t y) {
    if (x << 1 < y << 1) return __addsf3(y, x);
    if ((x & INFINITE) == INFINITE) return (x ^ y) == SIGN ? QUIET : x;
    if ((x ^ y) == SIGN) return 0;
    const uint64_t large = digits_of(x) << 8;
    const uint64_t small = sticky(digits_of(y) << 8, exponent_of(x) - exponent_of(y));
    return rounded(x & SIGN, (x ^ y) & SIGN ? large - small : large + small, exponent_of(x) - 8);
}

uint32_t __subsf3(uint32_t x, uint32_t y) { return __addsf3(x, y ^ SIGN); }

uint32_t __mulsf3(uint32_t x, uint32_t y) {
    if (x << 1 < y << 1) return __mulsf3(y, x);
    if ((x & INFINITE) == INFINITE) return y << 1 ? x ^ (y & SIGN) : QUIET;
    const uint64_t digits = __muldi3(digits_of(x), digits_of(y));
    return rounded((x ^ y) & SIGN, digits, exponent_of(x) + exponent_of(y) - 150);
}

uint32_t __floatunsisf(uint32_t x) { return rounded(0, x, 150); }
uint32_t __floatsisf(uint32_t x) { return rounded(x & SIGN, x & SIGN ? -x : x, 150); }

/* powf narrows its constants, which are finite. */
uint32_t __truncdfsf2(uint64_t x) {
    const uint64_t one = (uint64_t)1 << 52, digits = x << 1 ? x % one | one : 0;
    return rounded((uint32_t)(x >> 32) & SIGN, digits, (int)(x >> 52 & 2047) - 925);
}
