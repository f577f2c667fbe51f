// Package report writes to GStreamer's log and posts errors and warnings on the bus.
package report

// #cgo pkg-config: gstreamer-1.0
// #include "report.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Debugf logs to the debug category "gpu". The element may be nil. Its arguments allocate, so keep
// it off the path of a frame.
func Debugf(el ref.Element, format string, args ...any) { logf(C.GST_LEVEL_DEBUG, el, format, args...) }

// Infof is [Debugf] at the level INFO.
func Infof(el ref.Element, format string, args ...any) { logf(C.GST_LEVEL_INFO, el, format, args...) }

// Warnf is [Debugf] at the level WARNING. [PostWarning] reaches the application.
func Warnf(el ref.Element, format string, args ...any) {
	logf(C.GST_LEVEL_WARNING, el, format, args...)
}

func logf(level C.GstDebugLevel, el ref.Element, format string, args ...any) {
	if C.gstgpu_logs(level) == 0 {
		return
	}
	_, path, line, _ := runtime.Caller(2)
	file, text := C.CString(path), C.CString(fmt.Sprintf(format, args...))
	defer C.free(unsafe.Pointer(file))
	defer C.free(unsafe.Pointer(text))
	C.gstgpu_log_line(level, unsafe.Pointer(el), file, C.int(line), text)
}

// Cause picks the GError domain and code of a bus message.
type Cause int

// The causes. An error with none is a Resource error.
const (
	Resource Cause = iota // GST_RESOURCE_ERROR_FAILED: the device or its compiler failed
	NotFound              // GST_RESOURCE_ERROR_NOT_FOUND: no such device, library or file
	Settings              // GST_RESOURCE_ERROR_SETTINGS: a property's value
	Format                // GST_STREAM_ERROR_FORMAT: caps or a buffer that cannot be used
	Bug                   // GST_CORE_ERROR_FAILED: a panic
)

type causedError struct {
	error
	cause  Cause
	detail string
}

func (e causedError) Unwrap() error { return e.error }

// Wrap marks err, which may be nil, as having this cause.
func (c Cause) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return causedError{error: err, cause: c}
}

// PostError posts err on the element's bus, as an error. The object lock must not be held. When a device is lost, every
// element of the pipeline fails in the same way, so only the first posts that error. The others just log it, until
// [ForgetLoss].
func PostError(el ref.Element, err error) {
	if errors.Is(err, device.ErrLost) && C.gstgpu_mark_loss((*C.GstObject)(el), C.TRUE) == 0 {
		logf(C.GST_LEVEL_WARNING, el, "%v", err)
		return
	}
	post(el, C.GST_MESSAGE_ERROR, err)
}

// ForgetLoss lets the element's pipeline be told of a lost device again, for a new start.
func ForgetLoss(el ref.Element) { C.gstgpu_mark_loss((*C.GstObject)(el), C.FALSE) }

// PostWarning posts err on the element's bus, as a warning. The object lock must not be held.
func PostWarning(el ref.Element, err error) { post(el, C.GST_MESSAGE_WARNING, err) }

// Guard turns a panic into an error on the element's bus, or into a log line when el is nil. Every
// function that C calls starts with `defer report.Guard(el)`, and returns its zero result after a
// panic unless it has named the result and set it to a failure first.
func Guard(el ref.Element) {
	r := recover()
	if r == nil {
		return
	}
	if el == nil {
		logf(C.GST_LEVEL_ERROR, nil, "Go panic: %v\n%s", r, debug.Stack())
		return
	}
	post(el, C.GST_MESSAGE_ERROR, PanicError(r))
}

// PanicError describes a recovered panic. Posted, it has the stack as its debug text.
func PanicError(recovered any) error {
	return causedError{fmt.Errorf("internal error (Go panic): %v", recovered), Bug, string(debug.Stack())}
}

func post(el ref.Element, kind C.GstMessageType, err error) {
	var caused causedError
	errors.As(err, &caused)
	domain, code := C.gst_resource_error_quark(), C.gint(C.GST_RESOURCE_ERROR_FAILED)
	switch caused.cause {
	case NotFound:
		code = C.GST_RESOURCE_ERROR_NOT_FOUND
	case Settings:
		code = C.GST_RESOURCE_ERROR_SETTINGS
	case Format:
		domain, code = C.gst_stream_error_quark(), C.GST_STREAM_ERROR_FORMAT
	case Bug:
		domain, code = C.gst_core_error_quark(), C.GST_CORE_ERROR_FAILED
	case Resource:
	}
	pc, path, line, _ := runtime.Caller(2)
	file, function := C.CString(path), C.CString(runtime.FuncForPC(pc).Name())
	defer C.free(unsafe.Pointer(file))
	defer C.free(unsafe.Pointer(function))
	// The message takes ownership of the text and the detail.
	C.gst_element_message_full((*C.GstElement)(el), kind, domain, code, validUTF8(err.Error()), validUTF8(caused.detail),
		file, function, C.gint(line))
}

// validUTF8 returns a string for g_free. Compiler logs quote source in any encoding.
func validUTF8(s string) *C.gchar {
	raw := C.CString(s)
	defer C.free(unsafe.Pointer(raw))
	return C.g_utf8_make_valid(raw, -1)
}
