package gpuinfer

// #include "publish.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/report"
)

// This file tells the application of results, as bus messages and as lines of JSON.

type jsonFinding struct {
	Label      string  `json:"label"`
	Class      int     `json:"class"`
	Confidence float32 `json:"confidence"`
	X          int     `json:"x"`
	Y          int     `json:"y"`
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Region     int     `json:"region"`
}

type jsonFrame struct {
	Element    string        `json:"element"`
	Frame      int           `json:"frame"`
	Timestamp  *int64        `json:"timestamp"`
	Fresh      bool          `json:"fresh"`
	Detections []jsonFinding `json:"detections"`
	Classes    []jsonFinding `json:"classes"`
}

func describeFindings(all []finding) []jsonFinding {
	described := make([]jsonFinding, len(all))
	for i, f := range all {
		described[i] = jsonFinding{f.label, f.class, f.confidence, f.rect.Min.X, f.rect.Min.Y, f.rect.Dx(), f.rect.Dy(), -1}
		if f.within != nil {
			described[i].Region = f.within.ID
		}
	}
	return described
}

// openResults opens the file that the property results names, or gives nil if that property is unset. Lines are only ever
// added, each in one write, so that many elements can share a file, and come and go.
func (s *startSettings) openResults() (*os.File, error) {
	if s.Results == "" {
		return nil, nil
	}
	if info, err := os.Stat(s.Results); err == nil {
		for _, input := range []string{s.Model, s.Labels} {
			if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
				return nil, report.Settings.Wrap(fmt.Errorf("results=%s would write into %s, which is read: name another file", s.Results, input))
			}
		}
	}
	// With O_NONBLOCK, opening a pipe that nobody reads fails instead of blocking.
	file, err := os.OpenFile(s.Results, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results: %w", err)
	}
	return file, nil
}

func (e *element) publish(f *frame, r *results) error {
	if !f.posts && e.results == nil {
		return nil
	}
	line := jsonFrame{Frame: f.number, Fresh: f.runs, Detections: describeFindings(r.detections), Classes: describeFindings(r.classes)}
	if f.posts {
		e.post(f, &line)
	}
	if e.results == nil {
		return nil
	}
	name := C.gst_object_get_name(&e.native.parent.object)
	defer C.g_free(C.gpointer(name))
	if line.Element = C.GoString(name); f.times.pts >= 0 {
		line.Timestamp = new(int64(f.times.pts))
	}
	encoder := json.NewEncoder(e.results)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		return fmt.Errorf("cannot write the results: %w", err)
	}
	return nil
}

func cstr(s string) *C.char { return (*C.char)(unsafe.Pointer(dl.CString(s))) }

func (e *element) post(f *frame, line *jsonFrame) {
	var all []C.Finding
	for _, j := range slices.Concat(line.Detections, line.Classes) {
		all = append(all, C.Finding{
			label: C.g_quark_from_string(cstr(j.Label)), class_index: C.int(j.Class), confidence: C.double(j.Confidence), region: C.int(j.Region),
			x: C.int(j.X), y: C.int(j.Y), width: C.int(j.Width), height: C.int(j.Height),
		})
	}
	var fresh C.gboolean
	if f.runs {
		fresh = C.TRUE
	}
	C.gstgpu_post_results(e.native, C.guint64(f.number), f.times, fresh, unsafe.SliceData(all), C.int(len(line.Detections)), C.int(len(line.Classes)))
}
