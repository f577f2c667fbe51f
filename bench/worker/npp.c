#include "npp.h"

static int call(const NppWork *w, uint64_t src, uint64_t dst) {
	const int replicate = 2, src_step = 4 * w->in.width, dst_step = 4 * w->out.width;
	const NppRect from = {0, 0, w->in.width, w->in.height}, to = {0, 0, w->out.width, w->out.height};
	switch (w->kind) {
	case NPP_WARP:
		return ((NppWarp)w->function)(src, w->in, src_step, from, dst, dst_step, to, w->matrix, w->filter, w->context);
	case NPP_BLUR:
		return ((NppBlur)w->function)(src, src_step, w->in, (NppPoint){0, 0}, dst, dst_step, w->out, w->taps, w->weights, replicate, w->context);
	default:
		return ((NppResize)w->function)(src, src_step, w->in, from, dst, dst_step, w->out, to, w->filter, w->context);
	}
}

int npp_run(NppWork w, int frames) {
	size_t in_bytes = 4ul * w.in.width * w.in.height, out_bytes = 4ul * w.out.width * w.out.height;
	for (int i = 0; i < frames; i++) {
		int status = call(&w, w.src + i % w.distinct * in_bytes, w.dst + i % 2 * out_bytes);
		if (status)
			return status;
	}
	return 0;
}
