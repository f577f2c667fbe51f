package base

import (
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
)

// orientation is what the stream's tags ask for, and whether the element follows them.
type orientation struct {
	core.Orientation
	// direction reads the property video-direction. It is nil for an element that has none.
	direction func() convert.Turn
}

func (o *orientation) followed() bool {
	return o.direction != nil && o.direction() == core.AutoDirection
}

// SetDirection tells a new element how to read its property video-direction. While that is auto, a new
// image-orientation tag configures the behaviour again, and goes downstream as rotate-0.
func (e *Element) SetDirection(read func() convert.Turn) { e.orientation.direction = read }

// Turn is the turn that a value of video-direction stands for just now. It is for any thread.
func (e *Element) Turn(direction convert.Turn) convert.Turn { return e.orientation.Turn(direction) }

// reorient makes a change to the orientation, and reports whether the element follows it.
func (e *Element) reorient(change func(*orientation)) bool {
	o := &e.orientation
	before := o.Turn(core.AutoDirection)
	change(o)
	follows := o.followed()
	if follows && o.Turn(core.AutoDirection) != before {
		e.markStale(true)
	}
	return follows
}
