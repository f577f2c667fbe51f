// Package pipetest drives real pipelines from tests, with the plugin registered statically.
//
// It keeps no reference that waits for the garbage collector, so pools and leak counts behave as
// they do in a C program. Failures end the test, so call it on the test's goroutine.
package pipetest

// #cgo pkg-config: gstreamer-app-1.0 gstreamer-video-1.0
// #include "pipeline.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/memory/raw"
	"github.com/gstgpu/gstgpu/plugin"
)

// In and Out are the ends that [Pipeline.Push] and [Pipeline.Pull] use.
const (
	In  = "appsrc name=in format=time"
	Out = "appsink name=out sync=false enable-last-sample=false"
)

// patience is how long anything may take, compilers on a busy machine included.
const patience = 2 * time.Minute

// Message is a message from the bus. Text is that of an error or a warning, or an element message's structure.
type Message struct{ Type, Source, Text, Debug string }

// Pipeline is a pipeline under test.
type Pipeline struct {
	t        testing.TB
	bin      *C.GstElement
	bus      *C.GstBus
	messages []Message
	pushed   map[string]int
}

func cstr(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

func take(s *C.char) string {
	defer C.g_free(C.gpointer(s))
	return C.GoString(s)
}

// New parses a description, formatted as by fmt.Sprintf, and leaves it in NULL. Its elements use d,
// or find their own device when d is nil. It is closed when the test ends.
func New(t testing.TB, d *device.Device, format string, args ...any) *Pipeline {
	t.Helper()
	if err := plugin.Register(); err != nil {
		t.Fatal(err)
	}
	description := fmt.Sprintf(format, args...)
	var failure *C.GError
	bin := C.gst_parse_launch_full(cstr(description), nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if failure != nil {
		defer C.g_error_free(failure)
		t.Fatalf("%s: %s", description, C.GoString(failure.message))
	}
	C.gst_object_ref_sink(C.gpointer(bin))
	p := &Pipeline{t: t, bin: bin, bus: C.gst_element_get_bus(bin), pushed: map[string]int{}}
	t.Cleanup(p.Close)
	if d != nil {
		context := (*C.GstContext)(raw.NewContext(d))
		C.gst_element_set_context(bin, context)
		C.gst_context_unref(context)
	}
	return p
}

// Play is [New] and then [Pipeline.Play].
func Play(t testing.TB, d *device.Device, format string, args ...any) *Pipeline {
	t.Helper()
	p := New(t, d, format, args...)
	p.Play()
	return p
}

// Play starts the pipeline. A failure shows in whatever is called next.
func (p *Pipeline) Play() { C.gst_element_set_state(p.bin, C.GST_STATE_PLAYING) }

// Stop takes the pipeline to NULL and forgets its messages. It can play again.
func (p *Pipeline) Stop() {
	p.t.Helper()
	if C.gst_element_set_state(p.bin, C.GST_STATE_NULL) != C.GST_STATE_CHANGE_SUCCESS {
		p.t.Error("the pipeline did not reach NULL")
	}
	p.poll(0)
	p.messages = nil
	clear(p.pushed)
}

// Close stops the pipeline, and has freed it when it returns.
func (p *Pipeline) Close() {
	if p.bin == nil {
		return
	}
	p.Stop()
	// A bin ends an asynchronous state change on another thread, whose reference can outlast the stop.
	for deadline := time.Now().Add(patience); C.pipetest_references(p.bin) > 1; time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			p.t.Errorf("the stopped pipeline has %d other references", C.pipetest_references(p.bin)-1)
			break
		}
	}
	C.gst_object_unref(C.gpointer(p.bus))
	C.gst_object_unref(C.gpointer(p.bin))
	p.bin = nil
}

// Bin is the pipeline, borrowed.
func (p *Pipeline) Bin() ref.Element { return ref.Element(p.bin) }

// Element finds an element by name. It is borrowed from the pipeline.
func (p *Pipeline) Element(name string) ref.Element {
	p.t.Helper()
	e := C.gst_bin_get_by_name((*C.GstBin)(unsafe.Pointer(p.bin)), cstr(name))
	if e == nil {
		p.t.Fatalf("the pipeline has no element named %s", name)
	}
	C.gst_object_unref(C.gpointer(e))
	return ref.Element(e)
}

// Pad finds "element.pad". It is borrowed from the pipeline.
func (p *Pipeline) Pad(name string) ref.Pad {
	p.t.Helper()
	element, padName, _ := strings.Cut(name, ".")
	pad := C.gst_element_get_static_pad((*C.GstElement)(p.Element(element)), cstr(padName))
	if pad == nil {
		p.t.Fatalf("there is no pad %s", name)
	}
	C.gst_object_unref(C.gpointer(pad))
	return ref.Pad(pad)
}

func (p *Pipeline) owner(name, property string) *C.GstObject {
	p.t.Helper()
	var object *C.GstObject
	if strings.Contains(name, ".") {
		object = (*C.GstObject)(p.Pad(name))
	} else {
		object = (*C.GstObject)(p.Element(name))
	}
	if C.pipetest_has_property(object, cstr(property)) == 0 {
		p.t.Fatalf("%s has no property %s", name, property)
	}
	return object
}

// Set sets a property of "element" or "element.pad", as gst-launch spells its value.
func (p *Pipeline) Set(name, property, value string) {
	p.t.Helper()
	C.gst_util_set_object_arg(&p.owner(name, property).object, cstr(property), cstr(value))
}

// Get is the reverse of [Pipeline.Set].
func (p *Pipeline) Get(name, property string) string {
	p.t.Helper()
	return take(C.pipetest_property_text(p.owner(name, property), cstr(property)))
}

// Caps spells the current caps of "element.pad".
func (p *Pipeline) Caps(pad string) string {
	p.t.Helper()
	caps := ref.Caps(C.gst_pad_get_current_caps((*C.GstPad)(p.Pad(pad))))
	defer gstcaps.Unref(caps)
	return gstcaps.String(caps)
}

// poll reads the bus, waiting this long for a first message.
func (p *Pipeline) poll(wait time.Duration) {
	for ; ; wait = 0 {
		m := C.gst_bus_timed_pop(p.bus, C.GstClockTime(wait))
		if m == nil {
			return
		}
		message := Message{Type: C.GoString(C.gst_message_type_get_name(m._type))}
		if m.src != nil {
			message.Source = take(C.gst_object_get_name(m.src))
		}
		var failure *C.GError
		var debug *C.gchar
		switch message.Type {
		case "error":
			C.gst_message_parse_error(m, &failure, &debug)
		case "element":
			message.Text = take(C.gst_structure_to_string(C.gst_message_get_structure(m)))
		case "warning":
			C.gst_message_parse_warning(m, &failure, &debug)
		}
		if failure != nil {
			message.Text, message.Debug = C.GoString(failure.message), take(debug)
			C.g_error_free(failure)
		}
		C.pipetest_unref_message(m)
		p.messages = append(p.messages, message)
	}
}

// Messages lists the messages so far of a type, such as "error", "warning" or "have-context".
func (p *Pipeline) Messages(kind string) []Message {
	p.poll(0)
	var found []Message
	for _, m := range p.messages {
		if m.Type == kind {
			found = append(found, m)
		}
	}
	return found
}

// Forget drops the messages that have been read, but for errors, so that a long run does not grow.
func (p *Pipeline) Forget() {
	p.messages = slices.DeleteFunc(p.messages, func(m Message) bool { return m.Type != "error" })
}

// Drop takes the messages that match out of those posted so far.
func (p *Pipeline) Drop(matches func(Message) bool) {
	p.poll(0)
	p.messages = slices.DeleteFunc(p.messages, matches)
}

func (p *Pipeline) failOnError() {
	p.t.Helper()
	if errs := p.Messages("error"); len(errs) > 0 {
		p.t.Fatalf("the pipeline failed: %+v", errs)
	}
}

// end waits for the end of the stream or an error.
func (p *Pipeline) end() {
	p.t.Helper()
	for deadline := time.Now().Add(patience); len(p.Messages("eos"))+len(p.Messages("error")) == 0; {
		if time.Now().After(deadline) {
			p.t.Fatalf("the pipeline neither ended nor failed; warnings: %+v", p.Messages("warning"))
		}
		p.poll(time.Second)
	}
}

// Wait waits for the end of the stream, and fails the test on an error.
func (p *Pipeline) Wait() {
	p.t.Helper()
	p.end()
	p.failOnError()
}

// Failure waits for the first error, and fails the test if the stream ends without one, or if its
// text lacks any of the phrases.
func (p *Pipeline) Failure(phrases ...string) Message {
	p.t.Helper()
	p.end()
	errs := p.Messages("error")
	if len(errs) == 0 {
		p.t.Fatal("the stream ended without an error")
	}
	for _, phrase := range phrases {
		if !strings.Contains(errs[0].Text, phrase) {
			p.t.Errorf("the error does not say %q: %+v", phrase, errs[0])
		}
	}
	return errs[0]
}
