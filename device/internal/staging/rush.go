package staging

import (
	"sync"
	"time"

	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// rush notices when one stream's transfers follow each other with hardly a pause, as they do when a file is read flat out.
// Copying is then what holds that stream back. A live stream pauses between its frames, and where several streams take turns
// they already have a thread each, so neither is in a rush.
type rush struct {
	mu     sync.Mutex
	stream driver.Stream
	ended  time.Time
	streak int
}

const (
	// longestPause is about what one thread takes to copy a 1080p frame.
	longestPause = 300 * time.Microsecond
	// leastStreak is more transfers than the planes of one frame make.
	leastStreak = 8
)

// begin notes the start of a transfer, and reports whether its stream is in a rush.
func (r *rush) begin(s driver.Stream, now time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s != r.stream || now.Sub(r.ended) > longestPause {
		r.stream, r.streak = s, 0
	}
	r.streak = min(r.streak+1, leastStreak)
	return r.streak == leastStreak
}

func (r *rush) end(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = now
}
