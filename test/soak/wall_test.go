package soak

import (
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	rawmemory "github.com/gstgpu/gstgpu/memory/raw"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// The whole job: live cameras each go through a filter, a shared model and gpuoverlay to a tile of one wall, and are
// replaced one after another. Every frame has a stamp, so its pixels, its results and its box can be held to each other.

const (
	wallColumns, wallRows = 8, 4
	tiles                 = wallColumns * wallRows
)

// cameraFilters leave a stamp readable, and its frame's time as it was. A short run has only the first three.
var cameraFilters = []string{
	"gpuupload", "identity", "gpuupload ! gpustats interval=0",
	"gpuupload ! gpulut location=identity.cube ! gpublur sigma=0.6", "gpuwarp angle=0.1",
	"gpudeinterlace mode=interlaced fields=top", "gpuupload ! timeoverlay valignment=center halignment=right",
}

type camera struct {
	branch
	number uint8 // its tile, and in the higher bits how many have had that tile before
	// checked counts its frames whose results were right, and shown the wall's frames that had it.
	checked, shown atomic.Int64
}

type wall struct {
	t       *testing.T
	p       *pipetest.Pipeline
	size    image.Point // of a camera's frames; a tile is half that
	rate    int
	cameras [tiles]atomic.Pointer[camera]
	// These count over the whole run.
	replaced                 int
	checked, shown, mistakes atomic.Int64
}

// mistake is for any thread. One fault spoils many frames, so it reports only the first few.
func (w *wall) mistake(format string, args ...any) {
	if w.mistakes.Add(1) <= 5 {
		w.t.Errorf(format, args...)
	}
}

func (w *wall) tile(i int) image.Rectangle {
	size := w.size.Div(2)
	return image.Rectangle{Max: size}.Add(image.Pt(i%wallColumns*size.X, i/wallColumns*size.Y))
}

func (w *wall) results(b ref.Buffer) []inference.Detection {
	r, err := inference.Read(rawmemory.Buffer(b))
	if err != nil {
		w.mistake("%v", err)
	}
	return r.Detections
}

// connect starts a new camera on a tile that has none.
func (w *wall) connect(tile int) {
	c := &camera{number: uint8(tile)}
	if old := w.cameras[tile].Load(); old != nil {
		c.number = old.number + tiles
	}
	w.cameras[tile].Store(c)
	stampAt := func(pts time.Duration) stamp {
		return stamp{c.number, uint8(pts * time.Duration(w.rate) / time.Second)}
	}
	text := fmt.Sprintf("videotestsrc name=camera%d is-live=true pattern=black ! %s,framerate=%d/1 ! %s ! gpuinfer model=app:%s ! "+
		"gpuoverlay name=boxes%[1]d box-color=0xffffffff line-width=8",
		tile, raw("NV12", w.size.X, w.size.Y), w.rate, cameraFilters[tile%count(3, len(cameraFilters))], stampReader)
	var err error
	c.branch, err = graft(w.p.Bin(), w.p.Element("wall"), "sink_%u", text, func(pad string) {
		r := w.tile(tile)
		for property, value := range map[string]int{"xpos": r.Min.X, "ypos": r.Min.Y, "width": r.Dx(), "height": r.Dy()} {
			w.p.Set("wall."+pad, property, strconv.Itoa(value))
		}
		onEachBuffer(w.p.Pad(fmt.Sprintf("camera%d.src", tile)), func(b ref.Buffer, pts time.Duration) {
			if !edit(b, func(luma []byte) { stampAt(pts).paint(luma, w.size.X, w.size.Y) }) {
				w.mistake("a frame of camera %d cannot be stamped", c.number)
			}
		})
		// This reads no pixel, since that would make the stream wait for the device and so hide a missing wait.
		onEachBuffer(w.p.Pad(fmt.Sprintf("boxes%d.src", tile)), func(b ref.Buffer, pts time.Duration) {
			if found := w.results(b); len(found) != 1 || stampOf(found[0]) != stampAt(pts) {
				w.mistake("the frame %+v has the results %+v", stampAt(pts), found)
			}
			c.checked.Add(1)
			w.checked.Add(1)
		})
	})
	check(w.t, err)
}

// inspect holds each tile of a frame of the wall to its camera, and to the results that came with it.
func (w *wall) inspect(b ref.Buffer, caps ref.Caps) {
	picture, found := pipetest.Read(b, caps), w.results(b)
	for i := range tiles {
		r := w.tile(i)
		row := func(y int) []byte { return picture.Bytes[picture.Offset[0]+y*picture.Pitch[0]+r.Min.X:][:r.Dx()] }
		var results []stamp
		for _, d := range found {
			if d.Box.In(r) {
				results = append(results, stampOf(d))
			}
		}
		top := row(r.Min.Y + r.Dy()/8)
		if vacant := top[r.Dx()/2] < dim/2; vacant && len(results) == 0 {
			continue
		}
		s := readStamp(top)
		if int(s.camera)%tiles != i || len(results) != 1 || results[0] != s {
			w.mistake("tile %d shows the frame %+v with the results of %+v", i, s, results)
		}
		for place := range boxPlaces {
			if drawn := isBright(row(r.Max.Y - 2)[(2*place+1)*r.Dx()/(2*boxPlaces)]); drawn != (place == s.boxPlace()) {
				w.mistake("tile %d shows the frame %+v, and it is %v that place %d has a box", i, s, drawn, place)
			}
		}
		if c := w.cameras[i].Load(); c != nil && c.number == s.camera {
			c.shown.Add(1)
		}
		w.shown.Add(1)
	}
}

// awaitShown waits until each of the first cameras has been on the wall again.
func (w *wall) awaitShown(cameras int) {
	var before [tiles]int64
	for i := range cameras {
		before[i] = w.cameras[i].Load().shown.Load()
	}
	for i := range cameras {
		c := w.cameras[i].Load()
		await(w.t, w.p, fmt.Sprint("tile ", i), func() bool { return c.shown.Load() > before[i]+1 && c.checked.Load() > 2 })
	}
}

// churn fills the wall and replaces cameras for some time. It gives what the process then holds, with a full wall and
// with only the first camera. That one always stays, so that the wall and the model never start afresh.
func (w *wall) churn(random *rand.Rand, length time.Duration) (full, bare usage) {
	for i := 1; i < tiles; i++ {
		w.connect(i)
	}
	w.awaitShown(tiles)
	for end := time.Now().Add(length); time.Now().Before(end) && !w.t.Failed(); w.replaced++ {
		tile := 1 + random.IntN(tiles-1)
		w.cameras[tile].Load().prune()
		w.connect(tile)
		time.Sleep(time.Duration(random.Int64N(int64(4*time.Second) / int64(w.rate))))
		await(w.t, w.p, "the next change", func() bool { return true })
		w.p.Forget()
	}
	w.awaitShown(tiles)
	full = measure(w.t)
	for i := 1; i < tiles; i++ {
		w.cameras[i].Load().prune()
	}
	w.awaitShown(1)
	time.Sleep(time.Second) // GLib keeps the threads of stopped tasks for half a second
	return full, measure(w.t)
}

// wallTime is how long cameras come and go.
func wallTime(t *testing.T) time.Duration {
	text := os.Getenv("GSTGPU_SOAK_TIME")
	if text == "" {
		return time.Duration(count(3, 30)) * time.Second
	}
	length, err := time.ParseDuration(text)
	check(t, err)
	return length
}

func TestWallOfCameras(t *testing.T) {
	t.Parallel()
	length := wallTime(t)
	for _, v := range devtest.Vendors(t) {
		t.Run(v.String(), func(t *testing.T) {
			if devtest.IsChild(t) {
				runWall(t, v, length)
			} else {
				devtest.LongChild(t, length, "GST_GPU_VENDOR="+v.String(), fatalCriticals, leakTracer, oneHeap)
			}
		})
	}
}

func runWall(t *testing.T, v device.Vendor, length time.Duration) {
	registerModel(t)
	w := &wall{t: t, size: image.Pt(640, 360), rate: 30}
	if v == device.CPU {
		w.size, w.rate = image.Pt(192, 96), 10
	}
	whole := w.tile(tiles - 1).Max
	output := fmt.Sprintf("%s,framerate=%d/1", raw("NV12", whole.X, whole.Y), w.rate)
	w.p = pipetest.New(t, nil, "gpucompositor name=wall background=black latency=200000000 ! %s ! fakesink name=sink async=false", output)
	caps, err := gstcaps.Parse(output)
	check(t, err)
	onEachBuffer(w.p.Pad("sink.sink"), func(b ref.Buffer, _ time.Duration) { w.inspect(b, caps) })
	w.connect(0)
	w.p.Play()

	random := rand.New(rand.NewPCG(seed(), 3))
	fullBefore, bareBefore := w.churn(random, length/3)
	fullAfter, bareAfter := w.churn(random, length*2/3)
	t.Logf("%d cameras replaced in %v; %d frames' results and %d tiles checked\nfull: %+v\nthen: %+v\nbare: %+v\nthen: %+v",
		w.replaced, length, w.checked.Load(), w.shown.Load(), fullBefore, fullAfter, bareBefore, bareAfter)
	// What a full wall holds depends on how late each camera has been, so its measures are held less closely.
	if fullAfter.Live.Bytes > 2*fullBefore.Live.Bytes || fullAfter.ResidentKiB > fullBefore.ResidentKiB*3/2 || fullAfter.Descriptors > fullBefore.Descriptors {
		t.Error("the full wall has grown")
	}
	expectFlat(t, bareBefore, bareAfter)

	w.cameras[0].Load().prune()
	w.p.Close()
	gstcaps.Unref(caps)
	expectNothingLeft(t, "after the wall")
	expectNoLeaks(t)
}
