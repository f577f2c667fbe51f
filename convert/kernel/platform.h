// What differs between NVRTC, hipRTC and the host compiler. Everything else is written once, in
// the part of C that is also C++, and includes no header.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef long long i64;

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)

#define GPU 1
#define FN static __device__ __forceinline__
#define TABLE static __device__ constexpr
#ifdef PART  // this is one part of a batch's program, and joined.h has the real kernel
#define KERNEL(name) FN void name(const Args &args)
#else
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(THREADS) name(const Args args)
#endif
#define SHARED(name) extern __shared__ __attribute__((aligned(16))) float name[]

FN float from_bits(u32 u) { return __uint_as_float(u); }
FN u32 to_bits(float f) { return __float_as_uint(f); }
FN float magnitude(float x) { return fabsf(x); }

#endif

#if defined(__HIPCC_RTC__)

#define UNROLL _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("nounroll")

FN float saturate_unit(float x) { return __builtin_amdgcn_fmed3f(x, 0.0f, 1.0f); }
FN float reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }
FN float fast_log2(float x) { return __builtin_amdgcn_logf(x); }
FN float fast_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
FN u32 half_bits(float x) { return __builtin_bit_cast(u16, (_Float16)x); }

#elif defined(__CUDACC_RTC__)

#define NVIDIA 1
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#ifndef PART
// A kernel with few enough registers for so many groups to share a multiprocessor.
#define KERNEL_FITTING(name, groups) extern "C" __global__ void __launch_bounds__(THREADS, groups) name(const Args args)
#endif
#define APPROXIMATE(op) \
  asm(op ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
  return x

FN float saturate_unit(float x) { return __saturatef(x); }
FN float reciprocal(float x) { APPROXIMATE("rcp"); }
FN float fast_log2(float x) { APPROXIMATE("lg2"); }
FN float fast_exp2(float x) { APPROXIMATE("ex2"); }
FN u32 half_bits(float x) {
  u16 h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x));
  return h;
}

#else

// The host's versions have no branch and call no library, so that loops over them vectorise.
#ifndef GSTGPU_GPU
#define GSTGPU_GPU 0  // 1 where tests run the GPU's schedules on the host
#endif
#define GPU GSTGPU_GPU
// With value ranges, GCC 13 fails to unroll some loops of one turn, and then cannot vectorise the loop around them.
#if __GNUC__ == 13 && !defined(__clang__)
#pragma GCC optimize("no-tree-vrp")
#endif
#define FN static inline __attribute__((always_inline))
#define TABLE static const
#define ROLLED _Pragma("GCC unroll 1")
#if !defined(UNROLL) && defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")  // given a count, it would also unroll loops whose length it does not yet know
#elif !defined(UNROLL)
#define UNROLL _Pragma("GCC unroll 64")
#endif
#if defined(__clang__)
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define OUTLINED static __attribute__((noinline, unused))

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

typedef float Floats __attribute__((vector_size(LANES * 4), aligned(4)));
typedef int Ints __attribute__((vector_size(LANES * 4), aligned(4)));
typedef int LooseInts __attribute__((vector_size(LANES * 4), aligned(1)));
typedef u32 __attribute__((aligned(1))) Loose32;

FN float from_bits(u32 u) { return (union { u32 u; float f; }){.u = u}.f; }
FN u32 to_bits(float f) { return (union { u32 u; float f; }){.f = f}.u; }
FN float magnitude(float x) { return __builtin_fabsf(x); }
FN float reciprocal(float x) { return 1.0f / x; }

// Floats from 0 up are ordered as their bits are, and integers have a vector minimum and maximum.
FN float saturate_unit(float x) {
  int bits = (int)to_bits(x), one = (int)to_bits(1.0f);
  bits = bits > 0 ? bits : 0;
  return from_bits(bits < one ? bits : one);
}

// The series of 2·atanh((m-1)/(m+1)), with the mantissa m between √½ and √2.
FN float fast_log2(float x) {
  int exponent = (int)(to_bits(x) - 0x3f3504f3u) >> 23;
  float m = from_bits(to_bits(x) - ((u32)exponent << 23));
  float s = (m - 1.0f) / (m + 1.0f), q = s * s;
  return exponent + s * (2.88539008f + q * (0.961796694f + q * (0.577078016f + q * (0.412198583f + q * 0.320598898f))));
}

// The series of 2^f, with f between -½ and ½.
FN float fast_exp2(float x) {
  x = x > -100.0f ? x : -100.0f;
  float rounded = x + 0x1.8p23f, f = x - (rounded - 0x1.8p23f);
  float tail = 9.61812911e-3f + f * (1.33335581e-3f + f * (1.54035304e-4f + f * 1.52527338e-5f));
  float power = 1.0f + f * (0.693147181f + f * (0.240226507f + f * (5.55041087e-2f + f * tail)));
  return from_bits(to_bits(power) + (to_bits(rounded) << 23));
}

FN u32 half_bits(float x) {
  u32 size = to_bits(magnitude(x));
  u32 subnormal = to_bits(magnitude(x) + 0.5f) - to_bits(0.5f);
  u32 normal = (size - (112u << 23) + 0xfffu + (size >> 13 & 1)) >> 13;
  normal = normal < 0x7c00u ? normal : 0x7c00u;
  return (size < 113u << 23 ? subnormal : normal) | (to_bits(x) >> 16 & 0x8000u);
}

#endif

#ifndef KERNEL_FITTING
#define KERNEL_FITTING(name, groups) KERNEL(name)
#endif
#if !GPU && (defined(__AVX512BW__) || (defined(__AVX2__) && !defined(__AVX512F__)))
#define SATURATES_BYTES 1  // one instruction clamps two vectors of 16-bit numbers, and makes them bytes
#else
#define SATURATES_BYTES 0
#endif
#ifndef NVIDIA
#define NVIDIA 0
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
// A launch may overlap the end of the kernel before it, up to this call.
FN void await_earlier_kernels(void) { asm volatile("griddepcontrol.wait;" ::: "memory"); }
// The next launch may start once every group has called this, and need not wait until they end.
FN void admit_next_kernel(void) { asm volatile("griddepcontrol.launch_dependents;"); }
#else
FN void await_earlier_kernels(void) {}
FN void admit_next_kernel(void) {}
#endif

#if defined(__CUDA_ARCH__)
FN void prefetch(const u8 *p) { asm volatile("prefetch.global.L2 [%0];" ::"l"(p)); }

// The address of a row, in one instruction. The compiler cannot split the asm up, so constant offsets from its result cost
// nothing.
FN const u8 *row_from(const u8 *p, int row, int pitch) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(p) : "r"(row), "r"(pitch));
  return p;
}
#else
FN void prefetch(const u8 *p) {}
FN const u8 *row_from(const u8 *p, int row, int pitch) { return p + (i64)row * pitch; }
#endif

// raw_field gives a field of a word as a float, which raw_unit scales to code / 2^bits.
#if NVIDIA

// Conversion instructions are slow here and denormal arithmetic is not. A field moved to end at
// bit 23 already is a float: its code / 2^bits, times 2^-125.
FN float raw_field(u32 word, int shift, int bits) {
  int byte = shift / 8;
  if (bits == 8) return from_bits(__byte_perm(word, 0, 0x4044 | byte << 8));
  if (bits == 16) return from_bits(__byte_perm(word, 0, 0x4004 | (byte + 1) << 8 | byte << 4));
  int up = 24 - bits - shift;
  return from_bits((up >= 0 ? word << up : word >> -up) & ((1u << bits) - 1) << (24 - bits));
}
FN float raw_unit(int bits) { return 0x1p125f; }

#else

FN float raw_field(u32 word, int shift, int bits) { return (float)(int)(word >> shift & ((1u << bits) - 1)); }
FN float raw_unit(int bits) { return 1.0f / (1 << bits); }

#endif

FN int least(int a, int b) { return a < b ? a : b; }
FN int most(int a, int b) { return a > b ? a : b; }
FN int within(int x, int lo, int hi) { return least(most(x, lo), hi); }
FN int divide_up(int a, int b) { return (u32)(a + b - 1) / (u32)b; }
FN float smaller(float a, float b) { return a < b ? a : b; }
FN float larger(float a, float b) { return a > b ? a : b; }
FN float raise_to(float x, float exponent) { return fast_exp2(fast_log2(x) * exponent); }

// EACH repeats a statement for each plane or component. Unlike an unrolled loop's counter, i is
// a constant early enough for the loops inside to unroll by it.
#define EACH(i, ...) \
  { \
    { const int i = 0; __VA_ARGS__; } \
    { const int i = 1; __VA_ARGS__; } \
    { const int i = 2; __VA_ARGS__; } \
    { const int i = 3; __VA_ARGS__; } \
  }
