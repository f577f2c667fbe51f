// The host's C++, which has what a GPU compiler has built in. It gets the same small standard headers as a GPU does.

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define gstgpu_on_numbers(...) template <__VA_ARGS__> static __forceinline__ T
#define gstgpu_on_two_numbers gstgpu_on_numbers(class A, class B, class T = gstgpu_arithmetic<A, B>)

// Like fminf and fmaxf, these give the other argument if one is NaN.
gstgpu_on_two_numbers min(A a, B b) { return ((T)a < (T)b) | (b != b) ? (T)a : (T)b; }
gstgpu_on_two_numbers max(A a, B b) { return ((T)a > (T)b) | (b != b) ? (T)a : (T)b; }

gstgpu_replacement float gstgpu_abs(float a) { return __builtin_fabsf(a); }
gstgpu_replacement double gstgpu_abs(double a) { return __builtin_fabs(a); }
gstgpu_replacement int gstgpu_abs(int a) { return __builtin_abs(a); }
gstgpu_replacement long gstgpu_abs(long a) { return __builtin_labs(a); }
gstgpu_replacement long long gstgpu_abs(long long a) { return __builtin_llabs(a); }
gstgpu_on_numbers(class A, class T = decltype(gstgpu_abs(A()))) abs(A a) { return gstgpu_abs(a); }

// The names without an f work in float on floats, and otherwise in double.
#define gstgpu_real_1(name) \
  gstgpu_on_numbers(class A, class T = gstgpu_real<A>) name(A a) { \
    if constexpr (sizeof(T) == sizeof(float)) return name##f(a); else return __builtin_##name(a); \
  }
#define gstgpu_real_2(name) \
  gstgpu_on_numbers(class A, class B, class T = gstgpu_real<A, B>) name(A a, B b) { \
    if constexpr (sizeof(T) == sizeof(float)) return name##f(a, b); else return __builtin_##name(a, b); \
  }
gstgpu_real_1(fabs) gstgpu_real_1(floor) gstgpu_real_1(ceil) gstgpu_real_1(round) gstgpu_real_1(rint) gstgpu_real_1(trunc)
gstgpu_real_1(sqrt) gstgpu_real_1(cbrt) gstgpu_real_1(exp) gstgpu_real_1(exp2) gstgpu_real_1(log) gstgpu_real_1(log2)
gstgpu_real_1(log10) gstgpu_real_1(sin) gstgpu_real_1(cos) gstgpu_real_1(tan) gstgpu_real_1(asin) gstgpu_real_1(acos)
gstgpu_real_1(atan) gstgpu_real_1(tanh)
gstgpu_real_2(hypot) gstgpu_real_2(pow) gstgpu_real_2(atan2) gstgpu_real_2(fmin) gstgpu_real_2(fmax) gstgpu_real_2(fmod)
gstgpu_real_2(copysign)
