/* printf is built in, and a device has no files. */
#pragma once
#include <stddef.h>
#if !defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
#define printf __builtin_printf
#endif
