package base

import (
	"sync"

	"github.com/gstgpu/gstgpu/convert"
)

// autoDirection is GST_VIDEO_ORIENTATION_AUTO. Only "custom" comes after it, which turns nothing.
const autoDirection convert.Turn = 8

// untagged stands for a tag list that has no orientation.
const untagged convert.Turn = -1

// Orientation is the turn that the tags ask for. As in videoflip, each list replaces the last of its scope, the stream's
// own overrides the container's, and a stream with a new id starts with neither. Call Reset before the first use.
type Orientation struct {
	mu             sync.Mutex
	streamID       string
	global, stream convert.Turn
}

// Reset forgets the stream and its tags.
func (o *Orientation) Reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streamID, o.global, o.stream = "", untagged, untagged
}

// Start takes a stream-start event.
func (o *Orientation) Start(streamID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if streamID != o.streamID {
		o.streamID, o.global, o.stream = streamID, untagged, untagged
	}
}

// Tag takes a tag list's turn, which is -1 if it has none.
func (o *Orientation) Tag(global bool, turn convert.Turn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if global {
		o.global = turn
	} else {
		o.stream = turn
	}
}

// Turn is the turn that a value of video-direction stands for just now.
func (o *Orientation) Turn(direction convert.Turn) convert.Turn {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case direction < autoDirection:
		return direction
	case direction > autoDirection:
		return convert.NoTurn
	case o.stream != untagged:
		return o.stream
	}
	return max(o.global, convert.NoTurn)
}

// orientation is that of an element.
type orientation struct {
	Orientation
	// direction reads the property video-direction. It is nil for an element that has none.
	direction func() convert.Turn
}

func (o *orientation) reset()                             { o.Reset() }
func (o *orientation) start(streamID string)              { o.Start(streamID) }
func (o *orientation) tag(global bool, turn convert.Turn) { o.Tag(global, turn) }

func (o *orientation) followed() bool { return o.direction != nil && o.direction() == autoDirection }

// SetDirection tells a new element how to read its property video-direction. While that is auto, a new
// image-orientation tag configures the behaviour again, and goes downstream as rotate-0.
func (e *Element) SetDirection(read func() convert.Turn) { e.orientation.direction = read }

// Turn is the turn that a value of video-direction stands for just now. It is for any thread.
func (e *Element) Turn(direction convert.Turn) convert.Turn { return e.orientation.Turn(direction) }

// reorient makes a change to the orientation, and reports whether the element follows it.
func (e *Element) reorient(change func(*orientation)) bool {
	o := &e.orientation
	before := o.Turn(autoDirection)
	change(o)
	follows := o.followed()
	if follows && o.Turn(autoDirection) != before {
		e.markStale(true)
	}
	return follows
}
