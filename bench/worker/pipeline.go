package worker

/*
#cgo pkg-config: gstreamer-video-1.0
#include <stdlib.h>
#include "feeder.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// Distinct is how many frames go round: more than a GPU's cache holds.
const Distinct = 12

// Read is what is done with every output.
type Read int

// The kinds of Read.
const (
	ReadNone Read = C.READ_NONE
	ReadHost Read = C.READ_HOST
	// ReadDevice maps CUDA or HIP memory for the device, which completes an upload that was only staged.
	ReadDevice Read = C.READ_DEVICE
)

// Pipeline is a pipeline for the feeder, which feeder.h describes.
type Pipeline struct {
	Text, Caps string
	// Zero means one input, Distinct frames and one copy of the pipeline.
	Inputs, Distinct, Copies int
	// Each frame gives Outputs, or 1 if that is zero, once Behind more have come.
	Outputs, Behind          int
	Read                     Read
	VideoMeta, ShareContexts bool
	// Needs names a library that the pipeline must have loaded.
	Needs string
	// InPlace lets the pipeline write to the frames. Only then may they have a subtitle of some size, or boxes.
	InPlace  bool
	Subtitle image.Point
	Boxes    Boxes
}

type pipelines []*C.Feeder

func openPipelines(p Pipeline) (subject, error) {
	if p.Distinct == 0 {
		p.Distinct = Distinct
	}
	setup := C.FeederSetup{
		pipeline: C.CString(p.Text), caps: C.CString(p.Caps),
		inputs: C.int(max(p.Inputs, 1)), distinct: C.int(p.Distinct), read: C.FeederRead(p.Read),
		outputs: C.int(max(p.Outputs, 1)), behind: C.int(p.Behind),
		video_meta: boolean(p.VideoMeta), share_contexts: boolean(p.ShareContexts),
		in_place: boolean(p.InPlace), subtitle_width: C.int(p.Subtitle.X), subtitle_height: C.int(p.Subtitle.Y),
	}
	defer C.free(unsafe.Pointer(setup.pipeline))
	defer C.free(unsafe.Pointer(setup.caps))
	all := make(pipelines, max(p.Copies, 1))
	var opened sync.WaitGroup
	for i := range all {
		opened.Go(func() { all[i] = C.feeder_open(&setup) })
		if i == 0 {
			// Plugins load, and kernels compile, once and in peace.
			opened.Wait()
		}
	}
	opened.Wait()
	err := all.err()
	if err == nil && p.Needs != "" {
		err = loaded(p.Needs)
	}
	if err != nil {
		all.close()
		return nil, err
	}
	p.Boxes.attach(all[0])
	return all, nil
}

func loaded(library string) error {
	maps, err := os.ReadFile("/proc/self/maps")
	if err == nil && !strings.Contains(string(maps), "/"+library) {
		return fmt.Errorf("this build does not use %s, so it is not a fair baseline", library)
	}
	return err
}

func (p pipelines) run(frames int) (time.Duration, error) {
	return time.Duration(C.feeder_run(p[0], C.int(frames))), p.err()
}

// live staggers the copies evenly over the period, as unrelated cameras would be.
func (p pipelines) live(frames int, period time.Duration) (Reply, error) {
	latency := make([]C.gint64, frames*len(p))
	start, busy := time.Duration(C.feeder_now())+period, cpuTime()
	var done sync.WaitGroup
	for i, f := range p {
		first := start + period*time.Duration(i)/time.Duration(len(p))
		done.Go(func() { C.feeder_live(f, C.gint64(first), C.gint64(period), C.int(frames), &latency[i*frames]) })
	}
	done.Wait()
	reply := Reply{Cores: float64(cpuTime()-busy) / float64(period*time.Duration(frames))}
	for _, l := range latency {
		reply.Micros = append(reply.Micros, micros(time.Duration(l)))
	}
	return reply, p.err()
}

func (p pipelines) err() error {
	for _, f := range p {
		if text := C.feeder_error(f); text != nil {
			return errors.New(C.GoString(text))
		}
	}
	return nil
}

func (p pipelines) warning() string { return C.GoString(C.feeder_warning(p[0])) }

func (p pipelines) close() {
	for _, f := range p {
		C.feeder_close(f)
	}
}

func cpuTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // It fails only for a bad argument.
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func boolean(b bool) C.gboolean {
	if b {
		return 1
	}
	return 0
}

// noise gives size bytes of it.
func noise(size int) []byte {
	b := make([]byte, size)
	C.feeder_noise((*C.guint8)(&b[0]), C.gsize(size))
	return b
}
