package core

import (
	"sync"

	"github.com/gstgpu/gstgpu/convert"
)

// AutoDirection is GST_VIDEO_ORIENTATION_AUTO. Only "custom" comes after it, which turns nothing.
const AutoDirection convert.Turn = 8

// untagged stands for a tag list that has no orientation.
const untagged convert.Turn = -1

// Orientation is the turn that a stream's tags ask for. As in videoflip, each list replaces the last of its scope, the
// stream's own overrides the container's, and a stream with a new id starts with neither. The zero value has no tags,
// and all methods are for any thread.
type Orientation struct {
	mu             sync.Mutex
	streamID       string
	global, stream convert.Turn
	streamTagged   bool
}

// Reset forgets the stream.
func (o *Orientation) Reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streamID, o.global, o.streamTagged = "", convert.NoTurn, false
}

// Start takes a stream-start event.
func (o *Orientation) Start(streamID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if streamID != o.streamID {
		o.streamID, o.global, o.streamTagged = streamID, convert.NoTurn, false
	}
}

// Tag takes a tag list. Its turn is -1 if it has none.
func (o *Orientation) Tag(global bool, turn convert.Turn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if global {
		o.global = max(turn, convert.NoTurn)
	} else {
		o.stream, o.streamTagged = turn, turn != untagged
	}
}

// Turn is the turn that a value of the property video-direction stands for just now.
func (o *Orientation) Turn(direction convert.Turn) convert.Turn {
	switch {
	case direction < AutoDirection:
		return direction
	case direction > AutoDirection:
		return convert.NoTurn
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.streamTagged {
		return o.stream
	}
	return o.global
}
