package bench

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// The rows here make the sizes of a streaming service from one input.

var ladderRows = []row{
	{"off-ratio", "4K NV12 to sizes 8 pixels off 1080p and 1440p", jobsGroup, offRatio},
	{"ladder", "4K NV12 through a tee to five sizes; only ours antialiases", jobsGroup, ladder},
	{"production", "1080i NV12: deinterlace, LUT (ours only), timecode, logo and three sizes; for each input frame", jobsGroup, production},
}

func offRatio(s *session, id string) (results []result) {
	for _, exact := range []worker.Frame{hd("NV12"), frame("NV12", 2560, 1440)} {
		c := from(uhd("NV12"), frame("NV12", exact.Width+8, exact.Height+8))
		r := result{ID: fmt.Sprint(id, "-", exact.Height), Work: c.String(), Unit: microsAFrame, Target: target{Ratio: 1 / 1.5}}
		r.Ours, r.Beside = s.race(c.onDevice(), mainPace)
		r.Peers = []figure{s.alone(from(c.in, exact).onDevice(), mainPace).named("ours, at the exact ratio")}
		r.Floor, r.Copy = s.ceilings.onDevice(c.bytes())
		results = append(results, r)
	}
	return results
}

// rungs gives a tee and its branches, and the bytes that they write. The feeder waits for all of their sinks.
func rungs(heights ...int) (text string, bytes int) {
	text = "tee name=t"
	for i, height := range heights {
		f, end := frame("NV12", (height*16/9+1)&^1, height), sink
		if i < len(heights)-1 {
			end = fmt.Sprintf("fakesink name=also%d sync=false async=false", i)
		}
		text += fmt.Sprintf(" t. ! @convertscale ! DEVICE,%s ! %s", fields(f, ""), end)
		bytes += f.Bytes()
	}
	return text, bytes
}

func ladder(s *session, id string) []result {
	in := uhd("NV12")
	branches, written := rungs(1440, 1080, 720, 480, 360)
	p := worker.Pipeline{Text: uploaded + " ! " + branches, Caps: from(in, in).caps(), VideoMeta: true}
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 1.3}}
	r.Ours, r.Peers = s.race(p, mainPace)
	r.Floor, r.Copy = s.ceilings.onDevice(in.Bytes() + written)
	return []result{r}
}

// writeLogo writes a half-clear picture to a temporary file.
func writeLogo() (path string, err error) {
	logo := image.NewNRGBA(image.Rect(0, 0, 240, 96))
	for i := range logo.Rect.Dx() * logo.Rect.Dy() {
		x, y := i%logo.Rect.Dx(), i/logo.Rect.Dx()
		logo.SetNRGBA(x, y, color.NRGBA{R: 255, G: uint8(2 * y), A: uint8(x)})
	}
	f, err := os.CreateTemp("", "gstgpu-*.png")
	if err != nil {
		return "", err
	}
	return f.Name(), errors.Join(png.Encode(f, logo), f.Close())
}

// production starts from pageable memory, as a capture card gives it. Both sides have a queue between their stages.
func production(s *session, id string) []result {
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 4}}
	table, tableErr := writeTable()
	defer os.Remove(table)
	logo, logoErr := writeLogo()
	defer os.Remove(logo)
	if err := errors.Join(tableErr, logoErr); err != nil {
		r.Ours = failed("ours", err)
		return []result{r}
	}
	branches, _ := rungs(1080, 720, 360)
	stages := func(stages ...string) worker.Pipeline {
		in := hd("NV12")
		return interlaced(worker.Pipeline{Text: strings.Join(stages, " ! queue max-size-buffers=3 ! "), Caps: from(in, in).caps(), VideoMeta: true})
	}
	// With its outline, Cairo takes over a millisecond to draw each timecode, and the row would time little else.
	const timecode = "timeoverlay valignment=bottom draw-outline=false"
	ours := stages("gpuupload name=in0",
		fmt.Sprintf("gpudeinterlace ! gpulut location=%q ! gpukernel location=%q picture=%q", table, filepath.Join(s.kernels, "logo.cu"), logo),
		timecode, "gpuconvert ! DEVICE ! "+branches)
	// No stock element deinterlaces on the device at the rate of the fields. This is the fastest method that does on the host.
	stock := stages("deinterlace name=in0 method=linear", timecode, "@upload",
		fmt.Sprintf("@compositor name=mix sink_1::xpos=32 sink_1::ypos=32 ! DEVICE,%s ! %s", fields(hd("NV12"), ""), branches))
	stock.Text += fmt.Sprintf(" filesrc location=%q ! pngdec ! @upload ! imagefreeze num-buffers=1 ! DEVICE,framerate=50/1 ! mix.sink_1", logo)
	stock.Text = strings.Replace(stock.Text, "name=mix", "name=mix sink_1::repeat-after-eos=true", 1)
	stock.Behind, stock.Needs = 3, "liborc"

	entrants := []entrant{s.entrant(gpuFamily, ours)}
	for _, f := range s.families()[1:] {
		e := s.entrant(f, stock)
		e.name, e.host = "deinterlace + "+f.name(), s.orcHost("ORC and "+f.name())
		entrants = append(entrants, e)
	}
	f := s.time(pace{200, 5}, entrants...)
	r.Ours, r.Peers, r.Floor = f[0], f[1:], s.ceilings.acrossBus(hd("NV12").Bytes(), 0)
	ours.Text = strings.Replace(ours.Text, " draw-outline=false", "", 1)
	r.Beside = []figure{s.alone(ours, pace{100, 3}).named("ours, with outlined text")}
	return []result{r}
}
