// The host: CUDA's keywords and float vectors, in C and in C++.

#define DEVICE static inline

#ifdef __cplusplus
#define __forceinline__ inline __attribute__((__always_inline__))
#define gstgpu_replacement template <int = 0> static __forceinline__
#else
#define __forceinline__ inline
#endif

// The host's vectors are aligned only as their elements are. Tests that run the GPU's schedules on the host have the GPU's.
#if GSTGPU_GPU
#define gstgpu_host_vector(V, E, N) gstgpu_plain_vector(V, E, N)
#else
#define gstgpu_host_vector(V, E, N) typedef struct { E gstgpu_each(N, gstgpu_member, ); } V;
#endif
gstgpu_host_vector(float2, float, 2) gstgpu_maker(float2, float, 2)
gstgpu_host_vector(float3, float, 3) gstgpu_maker(float3, float, 3)
gstgpu_host_vector(float4, float, 4) gstgpu_maker(float4, float, 4)

// GPUs evaluate a call's arguments from left to right. GCC goes from right to left in a call, but from left to right in an
// initialiser, so these macros use an initialiser. The order shows in make_float2(next(&seed), next(&seed)). The call inside
// __typeof__ checks the arguments, and does not run.
#ifndef __cplusplus
#define gstgpu_make_in_order(make, ...) ((__typeof__(make(__VA_ARGS__))){__VA_ARGS__})
#define make_float2(...) gstgpu_make_in_order(make_float2, __VA_ARGS__)
#define make_float3(...) gstgpu_make_in_order(make_float3, __VA_ARGS__)
#define make_float4(...) gstgpu_make_in_order(make_float4, __VA_ARGS__)
#endif

// A macro that stands for a function must not touch a declaration of that function in a header. So each macro first
// asks where it stands. gstgpu_if(a, b, yes, no) gives yes if the values of a and b, pasted together, name one of the
// answers below. The kernel is taken to be as many #includes deep as this file is.
#define gstgpu_if(a, b, yes, no) gstgpu_ask(a, b, yes, no)
#define gstgpu_ask(a, b, yes, no) gstgpu_third(gstgpu_depth_##a##_math_##b, yes, no, )
#define gstgpu_third(...) gstgpu_third_of(__VA_ARGS__)
#define gstgpu_third_of(a, b, c, ...) c
#define gstgpu_if_in_kernel(yes, no) gstgpu_if(__INCLUDE_LEVEL__, 1, yes, no)
#if __INCLUDE_LEVEL__ == 0
#define gstgpu_depth_0_math_1 ,
#elif __INCLUDE_LEVEL__ == 1
#define gstgpu_depth_1_math_1 ,
#else
#error "this file and the kernel must be in the program itself, or in files that it includes directly"
#endif
