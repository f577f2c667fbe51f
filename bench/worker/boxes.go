package worker

// #include "feeder.h"
import "C"

import (
	"image"
	"math/rand/v2"

	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
)

// Metas says which kinds of meta describe a box.
type Metas int

// The choices of Metas.
const (
	// BothMetas is what gpuinfer writes.
	BothMetas Metas = iota
	Interests
)

// Boxes is the detections that each frame has. No two frames have the same.
type Boxes struct {
	Count int
	// Within is the size of the frame. A box is from a 20th to a 5th of its height each way.
	Within image.Point
	Metas  Metas
}

func (b Boxes) attach(f *C.Feeder) {
	if b.Count == 0 {
		return
	}
	labels := []string{"person", "car", "bicycle", "traffic light", "dog", "bus", "backpack", "truck"}
	random, found := rand.New(rand.NewPCG(1, 2)), make([]regions.Region, b.Count)
	side := func() int { return b.Within.Y/20 + random.IntN(b.Within.Y*3/20) }
	for n := C.guint(0); C.feeder_frame(f, n) != nil; n++ {
		for i := range found {
			size, class := image.Pt(side(), side()), random.IntN(len(labels))
			corner := image.Pt(random.IntN(b.Within.X-size.X), random.IntN(b.Within.Y-size.Y))
			found[i] = regions.Region{
				Rect: image.Rectangle{corner, corner.Add(size)}, Label: labels[class], Class: class, Confidence: random.Float32(),
				Track: random.Uint64N(1000), Tracked: true,
			}
		}
		frame := C.feeder_frame(f, n)
		if regions.Add(ref.Buffer(frame), found); b.Metas == Interests {
			C.feeder_remove_analytics(frame)
		}
	}
}
