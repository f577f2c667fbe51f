package main

import (
	"fmt"
	"image"
	"time"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstcontroller"
)

// glide is how long each change takes.
const glide = 400 * time.Millisecond

// tile is one person's camera, and its pad of the compositor.
type tile struct {
	name   string
	camera gst.Bin
	pad    gst.Pad
	// unit is a length that suits the size of the recording.
	unit   float64
	tracks map[string]*track
	// gone is when the tile will have faded out.
	gone time.Duration
}

func newTile(name string, camera gst.Bin, pad gst.Pad, frameHeight int) *tile {
	unit := max(frameHeight/180, 1)
	for property, value := range map[string]string{
		"sizing-policy": "keep-aspect-ratio-with-crop", "video-direction": "auto", "corner-radius": fmt.Sprint(6 * unit),
		"border-color": "0xff40c070", "label": name, "label-size": fmt.Sprint(8 * unit),
	} {
		gst.UtilSetObjectArg(pad, property, value)
	}
	return &tile{name: name, camera: camera, pad: pad, unit: float64(unit), tracks: map[string]*track{}}
}

// moveTo has a new tile fade in at its place, and any other glide there.
func (t *tile) moveTo(now time.Duration, place image.Rectangle) {
	for property, value := range map[string]int{"xpos": place.Min.X, "ypos": place.Min.Y, "width": place.Dx(), "height": place.Dy()} {
		t.track(property, float64(value)).glideTo(now, float64(value))
	}
	t.track("alpha", 0).glideTo(now, 1)
}

func (t *tile) highlight(now time.Duration, on bool) {
	width := 0.0
	if on {
		width = 1.5 * t.unit
	}
	t.track("border-width", 0).glideTo(now, width)
}

func (t *tile) fadeOut(now time.Duration) {
	t.track("alpha", 1).glideTo(now, 0)
	t.gone = now + glide
}

// track is the values of one property over time. The compositor looks them up for each frame.
type track struct {
	values gstcontroller.InterpolationControlSource
	// end is the time of the last value.
	end time.Duration
}

// track gives that of a property, which starts with the first value if it is new.
func (t *tile) track(property string, first float64) *track {
	if t.tracks[property] == nil {
		values := gstcontroller.NewInterpolationControlSource().(gstcontroller.InterpolationControlSource)
		gst.UtilSetObjectArg(values, "mode", "linear")
		values.Set(0, first)
		t.pad.AddControlBinding(gstcontroller.NewDirectControlBindingAbsolute(t.pad, property, values))
		t.tracks[property] = &track{values: values}
	}
	return t.tracks[property]
}

// glideTo goes on from wherever the property is now, even half way through another glide.
func (k *track) glideTo(now time.Duration, value float64) {
	from, _ := k.values.ControlSourceGetValue(gst.ClockTime(now))
	k.values.Set(gst.ClockTime(now), from)
	if k.end > now {
		k.values.Unset(gst.ClockTime(k.end))
	}
	k.end = now + glide
	k.values.Set(gst.ClockTime(k.end), value)
}
