package device

import (
	"errors"
	"sync"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// sharedStreams is twice the hardware queues that NVIDIA's driver maps all of a process's streams to.
const sharedStreams = 16

type sharedStream struct {
	handle driver.Stream // valid while it has users
	users  int
}

// streamSet is the streams that [Device.ShareStream] hands out.
type streamSet struct {
	mu      sync.Mutex
	streams [sharedStreams]sharedStream
}

// ShareStream is NewStream for callers that may be numerous, as each stream takes half a MiB of an NVIDIA GPU's memory. The
// first 16 callers get streams of their own. Later ones share those streams, and so may wait for another user's work.
func (d *Device) ShareStream() (*Stream, error) {
	shared, err := create(d, func() (*sharedStream, error) {
		return d.shared.join(func() (driver.Stream, error) { return reuse(d, &d.streams, d.drv.NewStream) })
	})
	if err != nil {
		return nil, err
	}
	stats.Streams.Add(1)
	return &Stream{dev: d, handle: shared.handle, owned: 1, shared: shared}, nil
}

// Share gives one more hold on a stream that came from [Device.ShareStream], with a Close of its own. Work that follows
// other work on the same stream needs no event.
func (s *Stream) Share() (*Stream, error) {
	if s.shared == nil || s.Borrowed() {
		return nil, errors.New("only an open stream from ShareStream can be shared")
	}
	d := s.dev
	if err := d.hold(); err != nil {
		return nil, err
	}
	d.shared.mu.Lock()
	defer d.shared.mu.Unlock()
	s.shared.users++
	stats.Streams.Add(1)
	return &Stream{dev: d, handle: s.handle, owned: 1, shared: s.shared}, nil
}

// join adds a user to the stream that has the fewest.
func (set *streamSet) join(native func() (driver.Stream, error)) (s *sharedStream, err error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for i := range set.streams {
		if s == nil || set.streams[i].users < s.users {
			s = &set.streams[i]
		}
	}
	if s.users == 0 {
		if s.handle, err = native(); err != nil {
			return nil, err
		}
	}
	s.users++
	return s, nil
}

// leave reports whether that was the stream's last user.
func (set *streamSet) leave(s *sharedStream) bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	s.users--
	return s.users == 0
}
