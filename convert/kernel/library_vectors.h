// Operators and functions on vectors, in C++. language.go uses these macros for the types and names that a kernel has.
//
// Each argument arrives through the constructor of a wrapper. That lets a number stand for a vector of it. It also
// makes each function here a worse match than any of the kernel's own that can take the call, so those always win.

#define gstgpu_constructor __device__ __forceinline__

// A vector, or a number for all its members.
template <class V> struct gstgpu_any;
// The same, from a vector of any type and length.
template <class V> struct gstgpu_converted;

template <class E> struct gstgpu_four { E x, y, z, w; };
template <class A, class E = gstgpu_arithmetic<A>> static __device__ __forceinline__ gstgpu_four<E> gstgpu_members(A a) {
  return {(E)a, (E)a, (E)a, (E)a};
}

#define gstgpu_same(m, value) value
#define gstgpu_cast(m, E, from) (E)from.m
#define gstgpu_vector(V, E, N) \
  template <> struct gstgpu_any<V> { \
    V v; \
    gstgpu_constructor gstgpu_any(V a) : v(a) {} \
    gstgpu_constructor gstgpu_any(E a) : v{gstgpu_each(N, gstgpu_same, a)} {} \
  }; \
  gstgpu_function gstgpu_four<E> gstgpu_members(V a) { return {gstgpu_each(N, gstgpu_cast, E, a)}; }

// ---- Making vectors ----

#define gstgpu_conversion(V, E, N) \
  template <> struct gstgpu_converted<V> { \
    V v; \
    template <class A> gstgpu_constructor gstgpu_converted(A a) : v{gstgpu_each(N, gstgpu_cast, E, gstgpu_members(a))} {} \
  }; \
  gstgpu_function V make_##V(gstgpu_converted<V> a) { return a.v; }

// S is a shorter vector of the same elements.
#define gstgpu_3_from_2(V, E, S) gstgpu_function V make_##V(S a, E z) { return V{a.x, a.y, z}; }
#define gstgpu_4_from_3(V, E, S) gstgpu_function V make_##V(S a, E w) { return V{a.x, a.y, a.z, w}; }
#define gstgpu_4_from_2(V, E, S) \
  gstgpu_function V make_##V(S a, E z, E w) { return V{a.x, a.y, z, w}; } \
  gstgpu_function V make_##V(S a, S b) { return V{a.x, a.y, b.x, b.y}; }

// GPUs evaluate a call's arguments from left to right. GCC does so only for arguments in braces, so on the host make_float2 and
// the like go through this constructor.
template <class V> struct gstgpu_in_order;
#define gstgpu_ordered_maker(V) \
  template <> struct gstgpu_in_order<V> { \
    V v; \
    template <class... A> gstgpu_constructor gstgpu_in_order(A... a) : v(make_##V(a...)) {} \
  };

// ---- Operators ----

#define gstgpu_infix(m, E, op) (E)(a.v.m op b.v.m)
#define gstgpu_prefix(m, E, op) (E)(op a.v.m)
#define gstgpu_binary(V, E, N, op) \
  gstgpu_function V operator op(gstgpu_any<V> a, gstgpu_any<V> b) { return V{gstgpu_each(N, gstgpu_infix, E, op)}; } \
  gstgpu_function V &operator op##=(V &to, gstgpu_any<V> b) { return to = gstgpu_any<V>(to) op b; }
#define gstgpu_unary(V, E, N, op) gstgpu_function V operator op(gstgpu_any<V> a) { return V{gstgpu_each(N, gstgpu_prefix, E, op)}; }

#define gstgpu_operators(V, E, N) \
  gstgpu_binary(V, E, N, +) gstgpu_binary(V, E, N, -) gstgpu_binary(V, E, N, *) gstgpu_binary(V, E, N, /) \
  gstgpu_unary(V, E, N, +) gstgpu_unary(V, E, N, -) \
  gstgpu_function bool operator==(gstgpu_any<V> a, gstgpu_any<V> b) { \
    const gstgpu_four<int> differs = {gstgpu_each(N, gstgpu_infix, int, !=)}; \
    return !(differs.x | differs.y | differs.z | differs.w); \
  } \
  gstgpu_function bool operator!=(gstgpu_any<V> a, gstgpu_any<V> b) { return !(a == b); }

#define gstgpu_integer_operators(V, E, N) \
  gstgpu_binary(V, E, N, %) gstgpu_binary(V, E, N, &) gstgpu_binary(V, E, N, |) gstgpu_binary(V, E, N, ^) \
  gstgpu_binary(V, E, N, <<) gstgpu_binary(V, E, N, >>) gstgpu_unary(V, E, N, ~)

// ---- Functions of each member: name on vectors is f on their members ----

#define gstgpu_of_1(m, E, f) (E)f(a.v.m)
#define gstgpu_of_2(m, E, f) (E)f(a.v.m, b.v.m)
#define gstgpu_of_3(m, E, f) (E)f(a.v.m, b.v.m, c.v.m)
#define gstgpu_arguments_1(A) A a
#define gstgpu_arguments_2(A) A a, A b
#define gstgpu_arguments_3(A) A a, A b, A c
#define gstgpu_memberwise(V, E, N, name, count, f) \
  gstgpu_function V name(gstgpu_arguments_##count(gstgpu_any<V>)) { return V{gstgpu_each(N, gstgpu_of_##count, E, f)}; }

// ---- Geometry ----

#define gstgpu_dot_2(a, b) (a.x * b.x + a.y * b.y)
#define gstgpu_dot_3(a, b) (gstgpu_dot_2(a, b) + a.z * b.z)
#define gstgpu_dot_4(a, b) (gstgpu_dot_3(a, b) + a.w * b.w)
#define gstgpu_scaled(m, scale) a.v.m * scale
#define gstgpu_reflected(m, twice) a.v.m - twice * b.v.m

#define gstgpu_geometry_dot(V, E, N) \
  gstgpu_function E dot(gstgpu_any<V> a, gstgpu_any<V> b) { return gstgpu_dot_##N(a.v, b.v); }
#define gstgpu_geometry_length(V, E, N) \
  gstgpu_function E length(gstgpu_any<V> a) { return sqrtf(gstgpu_dot_##N(a.v, a.v)); }
#define gstgpu_geometry_distance(V, E, N) \
  gstgpu_function E distance(gstgpu_any<V> a, gstgpu_any<V> b) { \
    const V d{gstgpu_each(N, gstgpu_infix, E, -)}; \
    return sqrtf(gstgpu_dot_##N(d, d)); \
  }
#define gstgpu_geometry_normalize(V, E, N) \
  gstgpu_function V normalize(gstgpu_any<V> a) { \
    const E scale = rsqrtf(gstgpu_dot_##N(a.v, a.v)); \
    return V{gstgpu_each(N, gstgpu_scaled, scale)}; \
  }
#define gstgpu_geometry_reflect(V, E, N) \
  gstgpu_function V reflect(gstgpu_any<V> a, gstgpu_any<V> b) { \
    const E twice = 2.0f * gstgpu_dot_##N(a.v, b.v); \
    return V{gstgpu_each(N, gstgpu_reflected, twice)}; \
  }
#define gstgpu_geometry_cross(V, E, N) \
  gstgpu_function V cross(gstgpu_any<V> a, gstgpu_any<V> b) { \
    return V{a.v.y * b.v.z - a.v.z * b.v.y, a.v.z * b.v.x - a.v.x * b.v.z, a.v.x * b.v.y - a.v.y * b.v.x}; \
  }

// ---- Functions on numbers ----

// NVRTC finds sqrt(2) and max(0, x) ambiguous. These convert the arguments, as the other compilers do.
#define gstgpu_mixed_1(name, common) \
  template <class A, class T = common<A>> static __device__ __forceinline__ T name(A a) { return name((T)a); }
#define gstgpu_mixed_2(name, common) \
  template <class A, class B, class T = common<A, B>> static __device__ __forceinline__ T name(A a, B b) { return name((T)a, (T)b); }

// gstgpu_on_any_numbers and gstgpu_beside_own each give a kernel a function of library_shader.h under its usual name.
#define gstgpu_on_any_numbers(name) \
  template <class... A> static __device__ __forceinline__ auto name(A... a) -> decltype(gstgpu_fn_##name(a...)) { \
    return gstgpu_fn_##name(a...); \
  }

// Where the kernel may have its own function of the same name, even numbers come through a wrapper, so that the kernel's is the
// better match. The function here is not a template, so that it is chosen before the vector functions, which also take numbers.
struct gstgpu_one_float {
  float v;
  gstgpu_constructor gstgpu_one_float(float a) : v(a) {}
};
#define gstgpu_values_1 a.v
#define gstgpu_values_2 a.v, b.v
#define gstgpu_values_3 a.v, b.v, c.v
#define gstgpu_beside_own(name, count) \
  __device__ __forceinline__ float name(gstgpu_arguments_##count(gstgpu_one_float)) { return gstgpu_fn_##name(gstgpu_values_##count); }
