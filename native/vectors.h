/* In C because Cython cannot put an attribute on a function.
 *
 * A function that returns `wide_void` is compiled once for each x86 vector width, and the loader
 * picks the widest that the machine has. NEON is the baseline on 64-bit ARM and needs no choice.
 * `.ci/neon.py` checks that each such function is vector code there.
 */
#include <stdlib.h>

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#if defined(__x86_64__) && defined(__GLIBC__)
#define wide_void __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) void
#else
#define wide_void __attribute__((noinline)) void
#endif
/* For a tile of sums in registers, which GCC's unroll-and-jam would spill to memory. */
#define tiled_void __attribute__((optimize("no-loop-unroll-and-jam"))) wide_void
#else
#define wide_void void
#define tiled_void void
#endif

#ifdef __GNUC__
/* The empty statement stops GCC from dropping a loop that does nothing else. */
#define prefetch(address) ({ __builtin_prefetch(address); __asm__ volatile(""); })
#define lowest_bit(bits) __builtin_ctzll(bits)
#else
#include <intrin.h>
#define prefetch(address)
static int lowest_bit(unsigned long long bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return place;
}
#endif
