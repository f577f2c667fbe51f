package pipetest

// #include "frames.h"
// #include "timing.h"
import "C"

import (
	"slices"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Flags are a buffer's flags about its fields.
type Flags uint32

// The flags.
const (
	Interlaced Flags = C.GST_VIDEO_BUFFER_FLAG_INTERLACED
	TopFirst   Flags = C.GST_VIDEO_BUFFER_FLAG_TFF
	Repeated   Flags = C.GST_VIDEO_BUFFER_FLAG_RFF
	OneField   Flags = C.GST_VIDEO_BUFFER_FLAG_ONEFIELD
)

// Broadcast is what a buffer of television has beside its picture.
type Broadcast struct {
	Flags         Flags
	PTS, Duration time.Duration
	Captions      string // the bytes of all its caption metas
	TimeCode      string
	Meta          string // the structure of the custom meta that was asked for
}

// Mark gives a buffer flags and captions, and the timecode of a frame that is so many after 01:00:00:00. It is for [Buffer.Edit].
func Mark(flags Flags, captions string, frame int) func(ref.Buffer) {
	return func(b ref.Buffer) {
		buffer := (*C.GstBuffer)(b)
		buffer.mini_object.flags |= C.guint(flags)
		C.gst_buffer_add_video_caption_meta(buffer, C.GST_VIDEO_CAPTION_TYPE_CEA708_RAW, (*C.guint8)(unsafe.StringData(captions)), C.gsize(len(captions)))
		C.pipetest_add_time_code(buffer, C.int(time.Second/FrameTime), C.int(frame))
	}
}

// Timed is a pulled buffer with all that it says of time.
type Timed struct {
	Buffer    Buffer
	Broadcast Broadcast
}

// Finish ends the streams, and gives every buffer that is yet to be pulled from the appsink "out". It reads the custom
// meta of a name, unless that is empty.
func (p *Pipeline) Finish(meta string) (all []Timed) {
	p.t.Helper()
	p.EndOfStream()
	sink := (*C.GstAppSink)(p.Element("out"))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); p.failOnError() {
		if sample := C.gst_app_sink_try_pull_sample(sink, C.GstClockTime(20*time.Millisecond)); sample != nil {
			buffer := C.gst_sample_get_buffer(sample)
			all = append(all, Timed{Read(ref.Buffer(buffer), ref.Caps(C.gst_sample_get_caps(sample))), broadcastOf(buffer, meta)})
			C.pipetest_unref_sample(sample)
		} else if C.gst_app_sink_is_eos(sink) != 0 {
			break
		}
	}
	p.Wait()
	return all
}

func broadcastOf(buffer *C.GstBuffer, meta string) Broadcast {
	b := Broadcast{
		Flags: Flags(buffer.mini_object.flags) & (Interlaced | TopFirst | Repeated | OneField),
		PTS:   time.Duration(buffer.pts), Duration: time.Duration(buffer.duration), TimeCode: take(C.pipetest_time_code(buffer)),
	}
	var state C.gpointer
	for c := C.pipetest_next_caption(buffer, &state); c != nil; c = C.pipetest_next_caption(buffer, &state) {
		b.Captions += string(unsafe.Slice((*byte)(c.data), c.size))
	}
	if meta != "" {
		if custom := C.gst_buffer_get_custom_meta(buffer, cstr(meta)); custom != nil {
			b.Meta = take(C.gst_structure_to_string(C.gst_custom_meta_get_structure(custom)))
		}
	}
	return b
}

// Latency asks a source pad, "element.pad", for its least latency.
func (p *Pipeline) Latency(pad string) time.Duration {
	return time.Duration(C.pipetest_latency((*C.GstPad)(p.Pad(pad))))
}

// Seek flushes the pipeline and plays on from a time.
func (p *Pipeline) Seek(to time.Duration) {
	p.t.Helper()
	if C.pipetest_seek(p.bin, C.GstClockTime(to)) == 0 {
		p.t.Fatal("the seek was refused")
	}
}

// Posted is an element message. Its fields are spelt as GStreamer spells values.
type Posted struct {
	Name   string
	Fields map[string]string
}

// Posts lists the element messages so far that have one of some names, or with no names, all of them.
func (p *Pipeline) Posts(names ...string) (all []Posted) {
	p.t.Helper()
	for _, m := range p.Messages("element") {
		s, err := gstcaps.ParseStructure(m.Text)
		if err != nil {
			p.t.Fatal(err)
		}
		posted := Posted{s.Name(), map[string]string{}}
		for _, field := range s.Fields() {
			posted.Fields[field] = s.Text(field)
		}
		if s.Free(); len(names) == 0 || slices.Contains(names, posted.Name) {
			all = append(all, posted)
		}
	}
	return all
}
