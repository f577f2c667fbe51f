// Package worker is the process in which one contender is timed. Each contender has its own, so that none shares a
// context, a heap or a crash with another. Requests come as JSON on standard input, and replies go to descriptor 3.
package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/schedules"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// Frame is the format and size of a picture.
type Frame struct {
	Format        convert.Format
	Width, Height int
}

// Bytes counts the picture's bytes, without padding.
func (f Frame) Bytes() int {
	total := 0
	for p := range f.Format.Planes() {
		rowBytes, rows := f.Format.PlaneSize(p, f.Width, f.Height)
		total += rowBytes * rows
	}
	return total
}

// Resize is a conversion by a library, outside any pipeline.
type Resize struct {
	In, Out Frame
	// Filter is the library's own constant.
	Filter int
	// For NPP, a Sigma asks for a Gaussian blur, and a Matrix for a perspective warp, in place of a resize.
	Sigma  float64   `json:",omitempty"`
	Matrix []float64 `json:",omitempty"`
}

// Job is what to time. One of the first five fields is set.
type Job struct {
	Pipeline *Pipeline `json:",omitempty"`
	Streams  *Streams  `json:",omitempty"`
	NPP      *Resize   `json:",omitempty"`
	Swscale  *Resize   `json:",omitempty"`
	// Torch names a function of the benchmark's Python worker, which speaks the same protocol.
	Torch string `json:",omitempty"`
	// General has our elements use their general kernels, and no special one.
	General bool `json:",omitempty"`
}

// Request opens a job, times the open one, or runs it live. The zero Request closes it.
type Request struct {
	Open *Job `json:",omitempty"`
	// A warm-up is followed by Runs runs of Frames frames.
	Frames, Runs int
	// Period, if set, paces Frames frames through every copy of a pipeline.
	Period time.Duration
	// ChangingMix runs the mix that changing.h describes. The reply has its longest gap, and its time to stop.
	ChangingMix bool
}

// Reply answers a Request.
type Reply struct {
	// Micros is the time of a frame in each run; after a live run, the latency of every frame.
	Micros []float64
	// CPU is the processor time of a frame in each run, summed over the worker's threads.
	CPU []float64
	// Special names the special kernel that our elements chose for the job that was opened, if any.
	Special string
	// Allocs and Launches count Go allocations and our kernels a frame, and Cores the processors that a live run kept busy.
	Allocs, Launches, Cores float64
	Warning, Error          string
}

type subject interface {
	// run gives the time that so many frames take.
	run(frames int) (time.Duration, error)
	close()
}

// Serve answers requests until standard input ends.
func Serve() error {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.NewFile(3, "replies"))
	var s server
	for {
		var q Request
		if err := in.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := s.answer(q)
		if err != nil {
			reply.Error = err.Error()
		}
		if p, ok := s.open.(pipelines); ok {
			reply.Warning = p.warning()
		}
		if err := out.Encode(reply); err != nil {
			return err
		}
	}
}

type server struct{ open subject }

func (s *server) answer(q Request) (reply Reply, err error) {
	if q.ChangingMix {
		return changingMix()
	}
	if q.Frames == 0 {
		if s.open != nil {
			s.open.close()
			s.open = nil
		}
		if q.Open != nil {
			schedules.GeneralOnly.Store(q.Open.General)
			s.open, err = open(*q.Open)
		}
		if name := schedules.Special.Swap(nil); name != nil && q.Open != nil {
			reply.Special = *name
		}
		return reply, err
	}
	if s.open == nil {
		return reply, errors.New("no job is open")
	}
	if p, ok := s.open.(pipelines); ok && q.Period > 0 {
		return p.live(q.Frames, q.Period)
	}
	return timeRuns(s.open, q.Frames, q.Runs)
}

func open(j Job) (subject, error) {
	switch {
	case j.Pipeline != nil:
		return openPipelines(*j.Pipeline)
	case j.Streams != nil:
		return openStreams(*j.Streams)
	case j.NPP != nil:
		return openNPP(*j.NPP)
	case j.Swscale != nil:
		return openSwscale(*j.Swscale)
	}
	return nil, fmt.Errorf("not a job for this worker: %+v", j)
}

func timeRuns(s subject, frames, runs int) (Reply, error) {
	// Two warm-ups, the second of one frame, so that both of the outputs that take turns have been read once.
	for _, n := range []int{frames/4 + 1, 1} {
		if _, err := s.run(n); err != nil {
			return Reply{}, err
		}
	}
	reply := Reply{Micros: make([]float64, runs), CPU: make([]float64, runs)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	launched := stats.Launches.Load()
	for i := range runs {
		busy := cpuTime()
		d, err := s.run(frames)
		if err != nil {
			return Reply{}, err
		}
		reply.Micros[i], reply.CPU[i] = micros(d)/float64(frames), micros(cpuTime()-busy)/float64(frames)
	}
	runtime.ReadMemStats(&after)
	reply.Allocs = float64(after.Mallocs-before.Mallocs) / float64(frames*runs)
	reply.Launches = float64(stats.Launches.Load()-launched) / float64(frames*runs)
	return reply, nil
}

func micros(d time.Duration) float64 { return d.Seconds() * 1e6 }
