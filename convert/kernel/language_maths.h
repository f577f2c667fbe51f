// The host's float maths, in C and in C++.

// Declared here, since a host may have a compiler and no headers. The functions on the first line become single instructions.
#ifdef __cplusplus
extern "C" {
#endif
float fabsf(float), floorf(float), ceilf(float), rintf(float), truncf(float), sqrtf(float), copysignf(float, float);
float cbrtf(float), log10f(float), tanhf(float), tanf(float), asinf(float), acosf(float), atanf(float);
float atan2f(float, float), fmodf(float, float), fmaf(float, float, float);
#ifdef __cplusplus
}
#endif

// The functions below have no branch and call no library, so that loops over them vectorise. In C they are GNU extern inline
// functions, which a header may declare again and a kernel may define again. Should the compiler choose not to inline one, the C
// library's is called. In C++ they are templates, which give way to a kernel's own function of the same name.
#ifdef __cplusplus
#define gstgpu_standard gstgpu_replacement
#define gstgpu_inline gstgpu_replacement
#else
#define gstgpu_standard extern inline __attribute__((gnu_inline))
#define gstgpu_inline gstgpu_standard __attribute__((__always_inline__))
#endif
#define gstgpu_infinity __builtin_inff()
#define gstgpu_nan __builtin_nanf("")

// The value of type To that has the same bits.
#define gstgpu_reinterpret(To, value) ({ union { __typeof__(value) from; To to; } both = {value}; both.to; })
gstgpu_inline float gstgpu_float(int bits) { return gstgpu_reinterpret(float, bits); }
gstgpu_inline int gstgpu_bits(float x) { return gstgpu_reinterpret(int, x); }

// NaN gives lo.
gstgpu_inline float gstgpu_clamp(float x, float lo, float hi) {
  x = x > lo ? x : lo;
  return x < hi ? x : hi;
}

gstgpu_function float rsqrtf(float x) { return 1.0f / __builtin_sqrtf(x); }
gstgpu_function float __saturatef(float x) { return gstgpu_clamp(x, 0.0f, 1.0f); }
gstgpu_standard float fminf(float a, float b) { return (a < b) | (b != b) ? a : b; }
gstgpu_standard float fmaxf(float a, float b) { return (a > b) | (b != b) ? a : b; }
gstgpu_standard float roundf(float x) { return __builtin_truncf(x + __builtin_copysignf(0x1.fffffep-2f, x)); }

gstgpu_standard float hypotf(float x, float y) {
  float length = (float)__builtin_sqrt((double)x * x + (double)y * y);
  return (__builtin_fabsf(x) == gstgpu_infinity) | (__builtin_fabsf(y) == gstgpu_infinity) ? gstgpu_infinity : length;
}

// e^r · 2^n, for r up to ½·ln 2 in size. The power of two comes in halves, as it may be beyond a float's range.
gstgpu_inline float gstgpu_exponential(float r, int n) {
  float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
  float series = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * tail)));
  return series * gstgpu_float(((n >> 1) + 127) << 23) * gstgpu_float((n - (n >> 1) + 127) << 23);
}

gstgpu_standard float exp2f(float x) {
  float t = gstgpu_clamp(x, -160.0f, 160.0f), n = __builtin_rintf(t);
  float power = gstgpu_exponential((t - n) * 0.693147181f, (int)n);
  return x != x ? x : power;
}

// ln 2 comes in two parts, of which the first is short enough for its product with n to be exact.
gstgpu_standard float expf(float x) {
  float t = gstgpu_clamp(x, -110.0f, 110.0f), n = __builtin_rintf(t * 1.44269504f);
  float power = gstgpu_exponential(t - n * 0x1.62e4p-1f - n * 1.42860682e-6f, (int)n);
  return x != x ? x : power;
}

// A positive x is gstgpu_mantissa(x) · 2^gstgpu_exponent(x), with the mantissa between √½ and √2.
gstgpu_inline int gstgpu_past_root_half(float x) { return (gstgpu_bits(x < 0x1p-126f ? x * 0x1p24f : x) & 0x7fffffff) - 0x3f3504f3; }
gstgpu_inline int gstgpu_exponent(float x) { return (gstgpu_past_root_half(x) >> 23) - (x < 0x1p-126f ? 24 : 0); }
gstgpu_inline float gstgpu_mantissa(float x) { return gstgpu_float((gstgpu_past_root_half(x) & 0x7fffff) + 0x3f3504f3); }

// The natural logarithm of a mantissa, from the series of 2·atanh((m-1)/(m+1)).
gstgpu_inline float gstgpu_log_of_mantissa(float m) {
  float s = (m - 1.0f) / (m + 1.0f), q = s * s;
  return 2.0f * s + s * q * (2.0f / 3 + q * (2.0f / 5 + q * (2.0f / 7 + q * (2.0f / 9))));
}

// The logarithm of x, given what it would be if x is positive and finite.
gstgpu_inline float gstgpu_any_logarithm(float x, float ordinary) {
  float logarithm = x < gstgpu_infinity ? ordinary : x;
  logarithm = x == 0.0f ? -gstgpu_infinity : logarithm;
  return x < 0.0f ? gstgpu_nan : logarithm;
}

gstgpu_standard float logf(float x) {
  return gstgpu_any_logarithm(x, (float)gstgpu_exponent(x) * 0.693147181f + gstgpu_log_of_mantissa(gstgpu_mantissa(x)));
}

gstgpu_standard float log2f(float x) {
  return gstgpu_any_logarithm(x, (float)gstgpu_exponent(x) + gstgpu_log_of_mantissa(gstgpu_mantissa(x)) * 1.44269504f);
}

// x^y for a positive, finite x. The exponent magnifies the logarithm's error, so the two series are in double.
gstgpu_inline float gstgpu_ordinary_power(float x, float y) {
  double m = gstgpu_mantissa(x), s = (m - 1.0) / (m + 1.0), q = s * s;
  double series = 1.0 + q * (1.0 / 3) + q * q * (1.0 / 5 + q * (1.0 / 7) + q * q * (1.0 / 9 + q * (1.0 / 11)));
  double t = y * (gstgpu_exponent(x) + s * 2.8853900817779268 * series);
  t = t > -200.0 ? t : -200.0;
  t = t < 200.0 ? t : 200.0;
  double n = __builtin_rint(t), r = (t - n) * 0.69314718055994531, rr = r * r;
  double tail = 1.0 / 24 + r * (1.0 / 120) + rr * (1.0 / 720 + r * (1.0 / 5040) + rr * (1.0 / 40320));
  double scale = gstgpu_reinterpret(double, (long long)((int)n + 1023) << 52);
  return (float)((1.0 + r + rr * (0.5 + r * (1.0 / 6) + rr * tail)) * scale);
}

gstgpu_standard float powf(float x, float y) {
  float size = __builtin_fabsf(x), power = gstgpu_ordinary_power(size, y);
  int whole = __builtin_rintf(y) == y, odd = whole & (__builtin_rintf(0.5f * y) != 0.5f * y);
  float extreme = (size == 0.0f) == (y < 0.0f) ? gstgpu_infinity : 0.0f;
  power = (size == 0.0f) | (size == gstgpu_infinity) ? extreme : power;
  power = size == 1.0f ? 1.0f : power;
  power = gstgpu_float(gstgpu_bits(power) | (gstgpu_bits(x) & -odd & ~0x7fffffff));
  power = (x != x) | (y != y) | ((x < 0.0f) & (size < gstgpu_infinity) & !whole) ? gstgpu_nan : power;
  return (y == 0.0f) | (x == 1.0f) ? 1.0f : power;
}

gstgpu_inline double gstgpu_off_whole(double x) { return x - __builtin_rint(x); }

// The sine of x plus so many quarter turns. 1/2π comes in pieces of 29 bits, whose products with a float are exact,
// so that whole turns can be taken off an angle of any size.
gstgpu_inline float gstgpu_sine(float x, int ahead) {
  double turns = gstgpu_off_whole(gstgpu_off_whole(x * 0x517cc1bp-29) + gstgpu_off_whole(x * 0xe4e4415p-58));
  turns += gstgpu_off_whole(x * 0x53f84eap-87) + gstgpu_off_whole(x * 0x1f47d4d3p-116);
  turns += gstgpu_off_whole(x * 0xee06db1p-145) + x * 0x1.2b32788720840p-147;
  double quarters = __builtin_rint(4.0 * turns);
  float r = (float)((4.0 * turns - quarters) * 1.5707963267948966), q = r * r;
  float sine = r + r * q * (-1.0f / 6 + q * (1.0f / 120 + q * (-1.0f / 5040 + q * (1.0f / 362880))));
  float cosine = 1.0f + q * (-0.5f + q * (1.0f / 24 + q * (-1.0f / 720 + q * (1.0f / 40320 - q * (1.0f / 3628800)))));
  int quadrant = (int)gstgpu_clamp((float)quarters, -16.0f, 16.0f) + ahead;
  float size = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? -size : size;
}

gstgpu_standard float cosf(float x) { return gstgpu_sine(x, 1); }
gstgpu_standard float sinf(float x) {
  float sine = gstgpu_sine(x, 0);
  return x == 0.0f ? x : sine;
}
