// The functions that shading languages have, on numbers. language.go gives a kernel gstgpu_fn_NAME as NAME, and
// library_vectors.h applies it to each member of a vector.

// clamp and sign keep the type of their arguments. For NaN, clamp gives lo and sign gives 0.
#ifdef __cplusplus
template <class A, class B, class C, class T = gstgpu_arithmetic<gstgpu_arithmetic<A, B>, C>>
static __device__ __forceinline__ T gstgpu_fn_clamp(A x, B lo, C hi) { return min(max((T)x, (T)lo), (T)hi); }
template <class A, class T = gstgpu_arithmetic<A>> static __device__ __forceinline__ T gstgpu_fn_sign(A x) { return (T)((x > (A)0) - ((A)0 > x)); }
#else
#define gstgpu_fn_clamp(x, lo, hi) \
  ({ \
    __auto_type gstgpu_x = (x); \
    __auto_type gstgpu_lo = (lo); \
    __auto_type gstgpu_hi = (hi); \
    gstgpu_choose(gstgpu_choose((__typeof__(gstgpu_x + gstgpu_hi))gstgpu_x, >, gstgpu_lo), <, gstgpu_hi); \
  })
#define gstgpu_fn_sign(x) ({ __auto_type gstgpu_x = +(x); (__typeof__(gstgpu_x))((gstgpu_x > 0) - (0 > gstgpu_x)); })
#endif

// The two formulas round differently: GLSL's mix gives exactly b when t is 1, and HLSL's lerp gives exactly a when b equals a.
gstgpu_function float gstgpu_fn_mix(float a, float b, float t) { return a * (1.0f - t) + b * t; }
gstgpu_function float gstgpu_fn_lerp(float a, float b, float t) { return a + t * (b - a); }

gstgpu_function float gstgpu_fn_saturate(float x) { return __saturatef(x); }
gstgpu_function float gstgpu_fn_step(float edge, float x) { return x < edge ? 0.0f : 1.0f; }

gstgpu_function float gstgpu_fn_smoothstep(float from, float to, float x) {
  const float t = __saturatef((x - from) / (to - from));
  return t * t * (3.0f - 2.0f * t);
}

gstgpu_function float gstgpu_fn_fract(float x) { return x - floorf(x); }
gstgpu_function float gstgpu_fn_frac(float x) { return gstgpu_fn_fract(x); }
gstgpu_function float gstgpu_fn_fracf(float x) { return gstgpu_fn_fract(x); }
gstgpu_function float gstgpu_fn_mod(float x, float y) { return x - y * floorf(x / y); }
gstgpu_function float gstgpu_fn_inversesqrt(float x) { return rsqrtf(x); }
gstgpu_function float gstgpu_fn_radians(float degrees) { return degrees * 0.0174532925f; }
gstgpu_function float gstgpu_fn_degrees(float radians) { return radians * 57.2957795f; }

// Geometry in one dimension.
gstgpu_function float gstgpu_fn_dot(float a, float b) { return a * b; }
gstgpu_function float gstgpu_fn_length(float a) { return fabsf(a); }
gstgpu_function float gstgpu_fn_distance(float a, float b) { return fabsf(a - b); }
gstgpu_function float gstgpu_fn_normalize(float a) { return a / fabsf(a); }
gstgpu_function float gstgpu_fn_reflect(float ray, float normal) { return ray - 2.0f * ray * normal * normal; }
