/* The functions are built in. */
#pragma once
#ifndef INFINITY
#ifdef __CUDACC_RTC__
#define INFINITY __int_as_float(0x7f800000)
#else
#define INFINITY __builtin_inff()
#endif
#endif
#ifndef NAN
#ifdef __CUDACC_RTC__
#define NAN __int_as_float(0x7fc00000)
#else
#define NAN __builtin_nanf("")
#endif
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef M_PI
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif
