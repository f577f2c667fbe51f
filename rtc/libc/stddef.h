/* size_t and ptrdiff_t are built in. */
#pragma once
#ifndef NULL
#define NULL nullptr
#endif
#ifndef offsetof
#if defined(__clang__) || !defined(__CUDACC_RTC__)
#define offsetof(type, member) __builtin_offsetof(type, member)
#else
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif
#endif
