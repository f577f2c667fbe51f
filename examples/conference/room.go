package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/plugin"
)

const (
	video = "video/x-raw,format=I420,colorimetry=bt709,chroma-site=mpeg2,pixel-aspect-ratio=1/1,framerate=30/1"
	// The first input is the wall behind the tiles. It also keeps the recording going while the room is empty.
	description = `videotestsrc is-live=true pattern=solid-color foreground-color=0xff202428 ! %[1]s,width=16,height=16 !
		gpucompositor name=mix ignore-inactive-pads=true latency=100000000 sink_0::width=%[2]d sink_0::height=%[3]d !
		%[1]s,width=%[2]d,height=%[3]d ! queue ! %[4]s ! matroskamux ! filesink name=file`
)

// recording says what to make.
type recording struct {
	file, encoder string
	size          image.Point
}

// room is the pipeline, and the people in it.
type room struct {
	pipeline gst.Pipeline
	mix      gst.Element
	size     image.Point
	// present have a place in the layout. Those who are leaving are still fading out.
	present, leaving []*tile
}

func openRoom(to recording) (*room, error) {
	if err := plugin.Register(); err != nil {
		return nil, err
	}
	element, err := gst.ParseLaunch(fmt.Sprintf(description, video, to.size.X, to.size.Y, to.encoder))
	if err != nil {
		return nil, err
	}
	r := &room{pipeline: element.(gst.Pipeline), size: to.size}
	r.mix = r.pipeline.GetByName("mix")
	r.pipeline.GetByName("file").SetObjectProperty("location", to.file)
	r.pipeline.SetState(gst.StatePlaying)
	return r, nil
}

func (r *room) close() { r.pipeline.SetState(gst.StateNull) }

// position is how much has been recorded.
func (r *room) position() time.Duration {
	if position, known := r.mix.QueryPosition(gst.FormatTime); known {
		return time.Duration(position)
	}
	return 0
}

// now is a time that the mix has yet to reach, so that all that is planned for it starts on one frame. It is the
// clock's, unless the machine is too slow to keep up.
func (r *room) now() time.Duration {
	const mostAhead = 300 * time.Millisecond
	return min(time.Duration(r.pipeline.GetCurrentRunningTime()), r.position()+mostAhead)
}

func (r *room) join(name, source string) error {
	bin, err := gst.ParseBinFromDescription(source, true)
	if err != nil {
		return fmt.Errorf("%s cannot join: %w", name, err)
	}
	t := newTile(name, bin, r.mix.RequestPadSimple("sink_%u"), r.size.Y)
	r.present = append(r.present, t)
	r.arrange()
	// If the recording has fallen behind the clock, the camera's frames must not lie in its future.
	bin.GetStaticPad("src").SetOffset(int64(r.now()) - int64(r.pipeline.GetCurrentRunningTime()))
	// The lock keeps a pipeline that is still changing state from starting the camera before it is linked.
	bin.SetLockedState(true)
	r.pipeline.Add(bin)
	link := bin.GetStaticPad("src").Link(t.pad)
	bin.SetLockedState(false)
	if link != gst.PadLinkOK || !bin.SyncStateWithParent() {
		return fmt.Errorf("%s cannot join: the camera gives no raw video, or does not start", name)
	}
	return nil
}

func (r *room) find(name string) (int, error) {
	i := slices.IndexFunc(r.present, func(t *tile) bool { return t.name == name })
	if i < 0 {
		return i, fmt.Errorf("%s is not in the room", name)
	}
	return i, nil
}

func (r *room) giveFloor(name string) error {
	speaker, err := r.find(name)
	now := r.now()
	for i, t := range r.present {
		t.highlight(now, i == speaker)
	}
	return err
}

func (r *room) leave(name string) error {
	i, err := r.find(name)
	if err != nil {
		return err
	}
	r.present[i].fadeOut(r.now())
	r.leaving, r.present = append(r.leaving, r.present[i]), slices.Delete(r.present, i, i+1)
	r.arrange()
	return nil
}

// arrange sends the tiles to a grid, whose last row is centred.
func (r *room) arrange() {
	count, gap, now := len(r.present), r.size.Y/45, r.now()
	if count == 0 {
		return
	}
	columns := int(math.Ceil(math.Sqrt(float64(count))))
	rows := (count + columns - 1) / columns
	cell := image.Pt((r.size.X-gap)/columns, (r.size.Y-gap)/rows)
	for i, t := range r.present {
		row := i / columns
		vacant := max((row+1)*columns-count, 0)
		corner := image.Pt(i%columns*cell.X+vacant*cell.X/2, row*cell.Y)
		t.moveTo(now, image.Rect(gap, gap, cell.X, cell.Y).Add(corner))
	}
}

// settle waits for the first frame, and then for the mix to make up the time that it took. With an empty kernel cache
// that is seconds, and a mix that is catching up does not wait for any camera.
func (r *room) settle(ctx context.Context) error {
	if err := r.wait(ctx, 0); err != nil {
		return err
	}
	return r.wait(ctx, time.Duration(r.pipeline.GetCurrentRunningTime()))
}

// wait lets the mix record until a position, and sees out those who have faded meanwhile.
func (r *room) wait(ctx context.Context, until time.Duration) error {
	for {
		if m := r.pipeline.GetBus().TimedPopFiltered(gst.ClockTime(20*time.Millisecond), gst.MessageError); m != nil {
			_, err := m.ParseError()
			return err
		}
		position := r.position()
		r.leaving = slices.DeleteFunc(r.leaving, func(t *tile) bool {
			faded := position > t.gone
			if faded {
				r.remove(t)
			}
			return faded
		})
		if position > until || ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (r *room) remove(t *tile) {
	// The flush frees a camera that is waiting at the pad, and goes no further.
	t.camera.SetLockedState(true)
	t.pad.SendEvent(gst.NewEventFlushStart())
	t.camera.SetState(gst.StateNull)
	r.pipeline.Remove(t.camera)
	r.mix.ReleaseRequestPad(t.pad)
}

// finish ends every stream, and waits until the muxer has written the file's length and index.
func (r *room) finish() error {
	for _, t := range r.leaving {
		r.remove(t)
	}
	if r.position() == 0 {
		return nil // it never started
	}
	r.pipeline.SendEvent(gst.NewEventEOS())
	m := r.pipeline.GetBus().TimedPopFiltered(gst.ClockTime(30*time.Second), gst.MessageEOS|gst.MessageError)
	switch {
	case m == nil:
		return errors.New("the recording did not come to an end, and its file may lack an index")
	case m.Type() == gst.MessageError:
		_, err := m.ParseError()
		return err
	}
	return nil
}
