#pragma once
#include <stddef.h>
#include <stdint.h>

// NPP's ABI, so that nothing of it is needed to build. It takes these by value, which is easiest from C.
typedef struct { int width, height; } NppSize;
typedef struct { int x, y, width, height; } NppRect;
typedef struct {
	uintptr_t stream;
	int device, processors, threads_per_processor, threads_per_block;
	size_t shared_per_block;
	int major, minor;
	unsigned stream_flags;
	int reserved;
} NppContext;
typedef int (*NppResize)(uint64_t, int, NppSize, NppRect, uint64_t, int, NppSize, NppRect, int, NppContext);

typedef struct { int x, y; } NppPoint;
typedef int (*NppWarp)(uint64_t, NppSize, int, NppRect, uint64_t, int, NppRect, const double *, int, NppContext);
typedef int (*NppBlur)(uint64_t, int, NppSize, NppPoint, uint64_t, int, NppSize, int, uint64_t, int, NppContext);

typedef enum { NPP_RESIZE, NPP_WARP, NPP_BLUR } NppKind;

// One of those functions, with what it is called on. There are distinct inputs and two outputs, one after another.
typedef struct {
	NppKind kind;
	uintptr_t function;
	NppContext context;
	uint64_t src, dst, weights;
	NppSize in, out;
	int distinct, filter, taps;
	double matrix[9];
} NppWork;

// Queues this many frames, and gives NPP's first status that is not success.
int npp_run(NppWork work, int frames);
