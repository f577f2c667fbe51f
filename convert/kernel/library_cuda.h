// CUDA's intrinsics for the host, in C and in C++. language.go gives a kernel gstgpu_fn_NAME as NAME.

// The GPU's fast maths is the host's usual maths, which is more exact and vectorises.
gstgpu_function float gstgpu_fn___expf(float x) { return expf(x); }
gstgpu_function float gstgpu_fn___exp10f(float x) { return powf(10.0f, x); }
gstgpu_function float gstgpu_fn___logf(float x) { return logf(x); }
gstgpu_function float gstgpu_fn___log2f(float x) { return log2f(x); }
gstgpu_function float gstgpu_fn___log10f(float x) { return log2f(x) * 0.301029996f; }
gstgpu_function float gstgpu_fn___powf(float x, float y) { return powf(x, y); }
gstgpu_function float gstgpu_fn___sinf(float x) { return sinf(x); }
gstgpu_function float gstgpu_fn___cosf(float x) { return cosf(x); }
gstgpu_function float gstgpu_fn___tanf(float x) { return sinf(x) / cosf(x); }
gstgpu_function void gstgpu_fn___sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
gstgpu_function float gstgpu_fn___fdividef(float a, float b) { return a / b; }
#define gstgpu_fn_exp10f gstgpu_fn___exp10f
#define gstgpu_fn_sincosf gstgpu_fn___sincosf
#define gstgpu_fn_fdividef gstgpu_fn___fdividef

// Whole turns come off the angle exactly.
gstgpu_function float gstgpu_fn_sinpif(float x) {
  const float halves = rintf(x), sine = sinf((x - halves) * 3.14159265f);
  return rintf(0.5f * halves) == 0.5f * halves ? sine : -sine;
}
gstgpu_function float gstgpu_fn_cospif(float x) { return gstgpu_fn_sinpif(0.5f - fabsf(x - 2.0f * rintf(0.5f * x))); }

gstgpu_function float gstgpu_fn___fadd_rn(float a, float b) { return a + b; }
gstgpu_function float gstgpu_fn___fsub_rn(float a, float b) { return a - b; }
gstgpu_function float gstgpu_fn___fmul_rn(float a, float b) { return a * b; }
gstgpu_function float gstgpu_fn___fdiv_rn(float a, float b) { return a / b; }
gstgpu_function float gstgpu_fn___fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
gstgpu_function float gstgpu_fn___frcp_rn(float x) { return 1.0f / x; }
gstgpu_function float gstgpu_fn___fsqrt_rn(float x) { return sqrtf(x); }
gstgpu_function float gstgpu_fn___frsqrt_rn(float x) { return (float)(1.0 / __builtin_sqrt(x)); }

#define gstgpu_fn_isnan(x) (!!__builtin_isnan(x))
#define gstgpu_fn_isinf(x) (!!__builtin_isinf(x))
#define gstgpu_fn_isfinite(x) (!!__builtin_isfinite(x))
#define gstgpu_fn_signbit(x) (!!__builtin_signbit(x))
#define gstgpu_fn___ldg(address) (*(address))

gstgpu_function int gstgpu_fn___float_as_int(float x) { return gstgpu_bits(x); }
gstgpu_function unsigned gstgpu_fn___float_as_uint(float x) { return (unsigned)gstgpu_bits(x); }
gstgpu_function float gstgpu_fn___int_as_float(int bits) { return gstgpu_float(bits); }
gstgpu_function float gstgpu_fn___uint_as_float(unsigned bits) { return gstgpu_float((int)bits); }
gstgpu_function float gstgpu_fn___int2float_rn(int n) { return (float)n; }
gstgpu_function float gstgpu_fn___uint2float_rn(unsigned n) { return (float)n; }

// A GPU gives the nearest limit for what the type cannot hold, and 0 for NaN.
gstgpu_function int gstgpu_fn___float2int_rz(float x) {
  const int held = (int)gstgpu_clamp(x, -0x1p31f, 0x1.fffffep30f);
  return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : held;
}
gstgpu_function unsigned gstgpu_fn___float2uint_rz(float x) {
  const unsigned held = (unsigned)gstgpu_clamp(x, 0.0f, 0x1.fffffep31f);
  return x >= 0x1p32f ? 0xffffffffu : held;
}
#define gstgpu_rounding(mode, rounded) \
  gstgpu_function int gstgpu_fn___float2int_##mode(float x) { return gstgpu_fn___float2int_rz(rounded(x)); } \
  gstgpu_function unsigned gstgpu_fn___float2uint_##mode(float x) { return gstgpu_fn___float2uint_rz(rounded(x)); }
gstgpu_rounding(rn, rintf)
gstgpu_rounding(rd, floorf)
gstgpu_rounding(ru, ceilf)

gstgpu_function int gstgpu_fn___popc(unsigned n) { return __builtin_popcount(n); }
gstgpu_function int gstgpu_fn___clz(int n) { return n ? __builtin_clz((unsigned)n) : 32; }
gstgpu_function int gstgpu_fn___ffs(int n) { return __builtin_ffs(n); }

gstgpu_function unsigned gstgpu_fn___brev(unsigned n) {
  n = (n & 0x55555555u) << 1 | (n >> 1 & 0x55555555u);
  n = (n & 0x33333333u) << 2 | (n >> 2 & 0x33333333u);
  return __builtin_bswap32((n & 0x0f0f0f0fu) << 4 | (n >> 4 & 0x0f0f0f0fu));
}

gstgpu_function unsigned gstgpu_fn___byte_perm(unsigned a, unsigned b, unsigned selector) {
  const unsigned long long bytes = (unsigned long long)b << 32 | a;
  unsigned picked = 0;
  for (int i = 0; i < 4; i++) picked |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return picked;
}

gstgpu_function int gstgpu_low_24(int n) { return (int)((unsigned)n << 8) >> 8; }
gstgpu_function int gstgpu_fn___mul24(int a, int b) { return (int)((unsigned)gstgpu_low_24(a) * (unsigned)gstgpu_low_24(b)); }
gstgpu_function unsigned gstgpu_fn___umul24(unsigned a, unsigned b) { return (a & 0xffffffu) * (b & 0xffffffu); }
gstgpu_function int gstgpu_fn___mulhi(int a, int b) { return (int)((long long)a * b >> 32); }
gstgpu_function unsigned gstgpu_fn___umulhi(unsigned a, unsigned b) { return (unsigned)((unsigned long long)a * b >> 32); }
gstgpu_function unsigned gstgpu_fn___sad(int a, int b, unsigned sum) { return sum + (a > b ? (unsigned)a - b : (unsigned)b - a); }
gstgpu_function unsigned gstgpu_fn___usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
