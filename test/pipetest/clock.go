package pipetest

// #include <gst/gst.h>
import "C"

import "time"

// Latency gives the least latency that "element.pad" reports.
func (p *Pipeline) Latency(pad string) time.Duration {
	p.t.Helper()
	query := C.gst_query_new_latency()
	defer C.gst_mini_object_unref(&query.mini_object)
	if C.gst_pad_query((*C.GstPad)(p.Pad(pad)), query) == 0 {
		p.t.Fatalf("%s did not answer the latency query", pad)
	}
	var least C.GstClockTime
	C.gst_query_parse_latency(query, nil, &least, nil)
	return time.Duration(least)
}

// Seek flushes the pipeline, and has it go on from a time.
func (p *Pipeline) Seek(to time.Duration) {
	p.t.Helper()
	if C.gst_element_seek_simple(p.bin, C.GST_FORMAT_TIME, C.GST_SEEK_FLAG_FLUSH|C.GST_SEEK_FLAG_ACCURATE, C.gint64(to)) == 0 {
		p.t.Fatalf("cannot seek to %v", to)
	}
}
