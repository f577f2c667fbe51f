// The language of users' kernels is CUDA C++ on a GPU. On the host it is C where the kernel is valid C, and otherwise
// C++. The files language_*.h are what every kernel gets, and library_*.h what it gets by naming it: language.go puts
// them together, and docs/kernel-language.md lists the result. This file has what they all build on.

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define gstgpu_on_host 0
#else
#define gstgpu_on_host 1
#define __device__
#endif

// In C++ each function of the language is a template, which gives way to a kernel's own of the same name.
#ifdef __cplusplus
#define gstgpu_function gstgpu_replacement
#else
#define gstgpu_function static inline
#endif

// f(x, ...), f(y, ...) and so on, for each member of a vector of N.
#define gstgpu_each(N, f, ...) gstgpu_each_##N(f, __VA_ARGS__)
#define gstgpu_each_2(f, ...) f(x, __VA_ARGS__), f(y, __VA_ARGS__)
#define gstgpu_each_3(f, ...) gstgpu_each_2(f, __VA_ARGS__), f(z, __VA_ARGS__)
#define gstgpu_each_4(f, ...) gstgpu_each_3(f, __VA_ARGS__), f(w, __VA_ARGS__)
#define gstgpu_member(m, type) type m

// Here and in the library, V is a vector of N elements of the type E.
#define gstgpu_plain_vector(V, E, N) \
  typedef struct __attribute__((aligned(N == 3 ? sizeof(E) : N * sizeof(E)))) { E gstgpu_each(N, gstgpu_member, ); } V;
#define gstgpu_maker(V, E, N) \
  gstgpu_function V make_##V(gstgpu_each(N, gstgpu_member, E)) { \
    const V made = {gstgpu_each(N, gstgpu_member, )}; \
    return made; \
  }

#ifdef __cplusplus
// These functions are only declared, for use in decltype. gstgpu_arithmetic is the type of arithmetic on an A and a B. It does
// not exist for vectors or pointers, so a template that uses it takes only numbers.
#define gstgpu_number_type(T) __device__ T gstgpu_number(T);
gstgpu_number_type(int) gstgpu_number_type(unsigned) gstgpu_number_type(long) gstgpu_number_type(unsigned long)
gstgpu_number_type(long long) gstgpu_number_type(unsigned long long) gstgpu_number_type(float) gstgpu_number_type(double)
template <class A, class B = A> using gstgpu_arithmetic = decltype(gstgpu_number(A()) + gstgpu_number(B()));

// The type in which sqrt, pow and the like work on an A and a B.
template <class T> struct gstgpu_float_or_double { typedef double type; };
template <> struct gstgpu_float_or_double<float> { typedef float type; };
template <class A, class B = A> using gstgpu_real = typename gstgpu_float_or_double<gstgpu_arithmetic<A, B>>::type;
#endif
