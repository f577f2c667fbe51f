// The host's C, which has CUDA's overloads as macros.

// In C, "auto x = 0.5f" would declare an int.
#define auto __auto_type

int abs(int);

// CUDA has sqrt, floor and the other names without an f, even with no header. Declaring them here would stop a kernel from
// defining its own. But GCC knows them as built-ins, and complains only at the first undeclared use of each. So that use is made
// here, with the warning off, and a kernel's later calls work, in double.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"
static inline void gstgpu_first_use(double x) {
  (void)sizeof(fabs(x) + floor(x) + ceil(x) + round(x) + rint(x) + trunc(x) + sqrt(x) + cbrt(x) + hypot(x, x) + pow(x, x) +
               exp(x) + exp2(x) + log(x) + log2(x) + log10(x) + sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) +
               atan2(x, x) + tanh(x) + fmin(x, x) + fmax(x, x) + fmod(x, x) + copysign(x, x));
}
#endif
#pragma GCC diagnostic error "-Wimplicit-function-declaration"

// Like fminf and fmaxf, these give the other argument if one is NaN.
#define gstgpu_choose(a, than, b) \
  ({ \
    __auto_type gstgpu_a = (a); \
    __auto_type gstgpu_b = (b); \
    (gstgpu_a than gstgpu_b) | (gstgpu_b != gstgpu_b) ? gstgpu_a : gstgpu_b; \
  })
#define min(a, b) gstgpu_choose(a, <, b)
#define max(a, b) gstgpu_choose(a, >, b)

// Gives yes in the kernel's own source once math.h has been included, which shows in FP_INFINITE being defined as 1.
#define gstgpu_if_in_kernel_after_math(yes, no) gstgpu_if(__INCLUDE_LEVEL__, FP_INFINITE, yes, no)
#define gstgpu_as_it_is(name, ...) name(__VA_ARGS__)

#define gstgpu_abs(name, x) \
  _Generic(+(x), float: __builtin_fabsf, double: __builtin_fabs, long: __builtin_labs, long long: __builtin_llabs, \
           default: __builtin_abs)(x)
#define abs(x) gstgpu_if_in_kernel(gstgpu_abs, gstgpu_as_it_is)(abs, x)

// In CUDA the names without an f work in float when given floats. If the kernel surely does not define such a name itself,
// language.go redefines it with gstgpu_by_argument. Otherwise the macros below apply, which choose by type only after math.h has
// declared the name, since the kernel cannot then be defining its own. glibc warns of a macro named log, so with math.h log stays
// in double.
#define gstgpu_by_argument(name, ...) _Generic(gstgpu_type_of(__VA_ARGS__, 0, ), float: name##f, default: __builtin_##name)(__VA_ARGS__)
#define gstgpu_by_type(name, ...) _Generic(gstgpu_type_of(__VA_ARGS__, 0, ), float: name##f, default: name)(__VA_ARGS__)
#define gstgpu_type_of(a, b, ...) (a) + (b)
#define gstgpu_overloaded gstgpu_if_in_kernel_after_math(gstgpu_by_type, gstgpu_as_it_is)
#define fabs(...) gstgpu_overloaded(fabs, __VA_ARGS__)
#define floor(...) gstgpu_overloaded(floor, __VA_ARGS__)
#define ceil(...) gstgpu_overloaded(ceil, __VA_ARGS__)
#define round(...) gstgpu_overloaded(round, __VA_ARGS__)
#define rint(...) gstgpu_overloaded(rint, __VA_ARGS__)
#define trunc(...) gstgpu_overloaded(trunc, __VA_ARGS__)
#define sqrt(...) gstgpu_overloaded(sqrt, __VA_ARGS__)
#define cbrt(...) gstgpu_overloaded(cbrt, __VA_ARGS__)
#define hypot(...) gstgpu_overloaded(hypot, __VA_ARGS__)
#define pow(...) gstgpu_overloaded(pow, __VA_ARGS__)
#define exp(...) gstgpu_overloaded(exp, __VA_ARGS__)
#define exp2(...) gstgpu_overloaded(exp2, __VA_ARGS__)
#define log2(...) gstgpu_overloaded(log2, __VA_ARGS__)
#define log10(...) gstgpu_overloaded(log10, __VA_ARGS__)
#define sin(...) gstgpu_overloaded(sin, __VA_ARGS__)
#define cos(...) gstgpu_overloaded(cos, __VA_ARGS__)
#define tan(...) gstgpu_overloaded(tan, __VA_ARGS__)
#define asin(...) gstgpu_overloaded(asin, __VA_ARGS__)
#define acos(...) gstgpu_overloaded(acos, __VA_ARGS__)
#define atan(...) gstgpu_overloaded(atan, __VA_ARGS__)
#define atan2(...) gstgpu_overloaded(atan2, __VA_ARGS__)
#define tanh(...) gstgpu_overloaded(tanh, __VA_ARGS__)
#define fmin(...) gstgpu_overloaded(fmin, __VA_ARGS__)
#define fmax(...) gstgpu_overloaded(fmax, __VA_ARGS__)
#define fmod(...) gstgpu_overloaded(fmod, __VA_ARGS__)
#define copysign(...) gstgpu_overloaded(copysign, __VA_ARGS__)
