package pipetest

// #include <gst/video/video.h>
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// AddCaption adds a pair of CEA-608 bytes as a closed caption.
func AddCaption(b ref.Buffer, pair string) {
	C.gst_buffer_add_video_caption_meta((*C.GstBuffer)(b), C.GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (*C.guint8)(unsafe.Pointer(cstr(pair))), C.gsize(len(pair)))
}

// AddTimecode adds the timecode of a frame in the first second of an hour.
func AddTimecode(b ref.Buffer, hour, frame int) {
	C.gst_buffer_add_video_time_code_meta_full((*C.GstBuffer)(b), 25, 1, nil, 0, C.guint(hour), 0, 0, C.guint(frame), 0)
}

// Metas lists a buffer's metas but for its video meta, in order. A caption or a timecode is given as its text, and
// any other as the name of its type.
func Metas(b ref.Buffer) (all []string) {
	var state C.gpointer
	for {
		meta := C.gst_buffer_iterate_meta((*C.GstBuffer)(b), &state)
		if meta == nil {
			return all
		}
		switch meta.info.api {
		case C.gst_video_meta_api_get_type():
		case C.gst_video_caption_meta_api_get_type():
			caption := (*C.GstVideoCaptionMeta)(unsafe.Pointer(meta))
			all = append(all, string(unsafe.Slice((*byte)(caption.data), caption.size)))
		case C.gst_video_time_code_meta_api_get_type():
			all = append(all, take(C.gst_video_time_code_to_string(&(*C.GstVideoTimeCodeMeta)(unsafe.Pointer(meta)).tc)))
		default:
			all = append(all, C.GoString(C.g_type_name(meta.info._type)))
		}
	}
}
