// The language on a GPU. This makes a kernel mean the same to every compiler that accepts it, and makes the common maths fast.

#define DEVICE static __device__ inline

// Each replacement is a template, which gives way to a kernel's own function of the same name.
#define gstgpu_replacement template <int = 0> static __device__ __forceinline__

#if defined(__HIPCC_RTC__)

gstgpu_replacement float gstgpu_hardware_power(float x, float y) { return __builtin_amdgcn_exp2f(y * __builtin_log2f(x)); }
gstgpu_replacement float gstgpu_other_power(float x, float y) { return powf(x, y); }

// HIP's __saturatef passes NaN through, where CUDA's gives 0.
gstgpu_replacement float gstgpu_saturate(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
#define __saturatef(...) gstgpu_saturate(__VA_ARGS__)

// HIP's min and max give a double for integers of two different types, which makes min(byte, 251) / 2 a fraction.
template <class A, class B, bool = __is_arithmetic(A) && __is_arithmetic(B)> struct gstgpu_common {};
template <class A, class B> struct gstgpu_common<A, B, true> { typedef decltype(A() + B()) type; };
#define gstgpu_mixed template <class A, class B, class T = typename gstgpu_common<A, B>::type> static __device__ __forceinline__ T
gstgpu_mixed gstgpu_min(A a, B b) { return min((T)a, (T)b); }
gstgpu_mixed gstgpu_max(A a, B b) { return max((T)a, (T)b); }
#define min(...) gstgpu_min(__VA_ARGS__)
#define max(...) gstgpu_max(__VA_ARGS__)

#else

// What is seldom needed stays out of line, so that it is compiled once and not for every call.
#define gstgpu_seldom template <int = 0> static __device__ __noinline__ __attribute__((const))
gstgpu_seldom float gstgpu_other_power(float x, float y) { return powf(x, y); }
gstgpu_seldom float gstgpu_exact_sine(float x) { return sinf(x); }
gstgpu_seldom float gstgpu_exact_cosine(float x) { return cosf(x); }

gstgpu_replacement float gstgpu_hardware_power(float x, float y) {
  asm("{ lg2.approx.ftz.f32 %0, %0; mul.f32 %0, %0, %1; ex2.approx.ftz.f32 %0, %0; }" : "+f"(x) : "f"(y));
  return x;
}

gstgpu_replacement float gstgpu_expf(float x) { return __expf(x); }

// The hardware's logarithm and sine are right to about 2^-21, which is not enough where they are near 0 and a kernel
// divides by them, as in sinf(x) / x. A short series serves there.
gstgpu_replacement float gstgpu_logf(float x) {
  float d = x - 1.0f;
  return fabsf(d) < 0.05f ? d * (1.0f + d * (-0.5f + d * (0.333333333f - d * 0.25f))) : __logf(x);
}

// Reduces an angle to the range from -π to π. Its size must be less than a million.
gstgpu_replacement float gstgpu_within_turn(float x) {
  float turns = rintf(x * 0.159154943f);
  return fmaf(turns, 1.74845553e-7f, fmaf(turns, -6.28318548f, x));
}

gstgpu_replacement float gstgpu_sinf(float x) {
  if (fabsf(x) > 1e6f) return gstgpu_exact_sine(x);
  float q = x * x;
  return q < 0.0625f ? x * (1.0f + q * (-0.166666667f + q * 8.33333333e-3f)) : __sinf(gstgpu_within_turn(x));
}

gstgpu_replacement float gstgpu_cosf(float x) {
  return fabsf(x) > 1e6f ? gstgpu_exact_cosine(x) : __cosf(gstgpu_within_turn(x));
}

#define expf(...) gstgpu_expf(__VA_ARGS__)
#define logf(...) gstgpu_logf(__VA_ARGS__)
#define sinf(...) gstgpu_sinf(__VA_ARGS__)
#define cosf(...) gstgpu_cosf(__VA_ARGS__)

#endif

// The hardware's power is used only for exponents between about 0.13 and 32 that are not whole. Its error grows with the
// exponent. Whole exponents allow a negative base, and kernels expect them to be exact. And it treats a denormal base as 0, which
// is near enough unless the exponent is tiny or negative. The choice depends on the exponent alone, so it is made at compile time
// for a constant, and the same way in every thread for a parameter.
gstgpu_replacement float gstgpu_powf(float x, float y) {
  const float usual = fabsf(y - 16.0f) < 15.87f ? y : 0.0f;
  // A negative base must give NaN, even a denormal one that the hardware would take for 0, so it is moved to between -8 and -4.
  // Only -∞ becomes positive, which is right: its power is +∞.
  const float moved = fmaf(x, -0x1p-126f, -8.0f);
  if (usual != (float)(int)usual) return gstgpu_hardware_power(x < 0.0f ? moved : x, y);
  return y == 1.0f ? x : y == 2.0f ? x * x : gstgpu_other_power(x, y);
}
#define powf(...) gstgpu_powf(__VA_ARGS__)
