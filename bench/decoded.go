package bench

import (
	"fmt"
	"os"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// lacksClip says that a row is left out, if it has no file to decode.
func (s *session) lacksClip(id string) bool {
	if s.h264 == "" {
		fmt.Fprintln(os.Stderr, id, "is left out: it needs -h264 FILE")
	}
	return s.h264 == ""
}

// decoded shows a job whose limit is the decoder.
func decoded(s *session, id string) []result {
	if s.lacksClip(id) {
		return nil
	}
	decoder := fmt.Sprintf("multifilesrc location=%q loop=true caps=video/x-h264,stream-format=byte-stream,framerate=30/1", s.h264) +
		" ! h264parse ! nvh264dec ! " + cudaFamily.expand("DEVICE")
	converter := " ! @convertscale ! DEVICE," + fields(frame("RGBA", 640, 360), "")
	// The streams never pause, so only one contender's may be open at a time.
	of := func(f family, chain string) figure {
		job := worker.Job{Streams: &worker.Streams{Chain: f.expand(chain), Copies: 16}}
		return s.time(pace{3200, 3}, entrant{f.name(), s.familyHost(f), job})[0]
	}
	return []result{{
		ID: id, Unit: microsAFrame, Ours: of(gpuFamily, decoder+converter), Peers: []figure{of(cudaFamily, decoder+converter)},
		Beside: []figure{of(cudaFamily, decoder).named("the decoders alone")},
	}}
}
