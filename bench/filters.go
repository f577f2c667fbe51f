package bench

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// The rows here are the five filters that are written against the public framework.

const filtersGroup = "filters"

var filterRows = []row{
	{"blur", "4K RGBA, gpublur at sigma 1.5, against NPP", filtersGroup, blurring(1.5, 3)},
	{"blur-wide", "4K RGBA, gpublur at sigma 8, against NPP", filtersGroup, blurring(8, 15)},
	{"blur-sigmas", "4K NV12, gpublur at each sigma", filtersGroup, blurSigmas},
	{"warp", "4K RGBA, perspective, bilinear, against NPP", filtersGroup, warping},
	{"lut", "4K NV12, gpulut with 33 points, on smooth colours with grain", filtersGroup, lookingUp},
	{"deinterlace", "1080i NV12, gpudeinterlace, for each output frame", filtersGroup, deinterlacing},
	{"stats", "4K NV12, gpustats", filtersGroup, measuring},
}

// filtering gives one element that keeps the format and the size.
func filtering(f worker.Frame, element string) worker.Pipeline { return chain(f, hop{element, f}) }

func (s *session) besideNPP(id string, p worker.Pipeline, work worker.Resize, ratio float64) result {
	f := s.time(pace{200, 5}, s.entrant(gpuFamily, p), entrant{"NPP", s.host("NPP", s.peer), worker.Job{NPP: &work}})
	r := result{ID: id, Unit: microsAFrame, Ours: f[0], Peers: f[1:], Target: target{Ratio: ratio}}
	r.Floor, r.Copy = s.ceilings.onDevice(work.In.Bytes() + work.Out.Bytes())
	return r
}

func blurring(sigma, ratio float64) func(*session, string) []result {
	return func(s *session, id string) []result {
		f := uhd("RGBA")
		return []result{s.besideNPP(id, filtering(f, fmt.Sprint("gpublur sigma=", sigma)), worker.Resize{In: f, Out: f, Sigma: sigma}, ratio)}
	}
}

func blurSigmas(s *session, _ string) (results []result) {
	for _, sigma := range []float64{1, 2, 2.5, 4, 8, 32, 256} {
		r := result{ID: fmt.Sprint("blur-", sigma), Work: fmt.Sprint("4K NV12, gpublur at sigma ", sigma), Unit: microsAFrame}
		r.Ours = s.alone(filtering(uhd("NV12"), fmt.Sprint("gpublur sigma=", sigma)), pace{200, 3})
		r.Floor, r.Copy = s.ceilings.onDevice(2 * uhd("NV12").Bytes())
		results = append(results, r)
	}
	return results
}

// warping has a keystone that fills the output, as NPP leaves alone what the input does not reach.
func warping(s *session, id string) []result {
	f, matrix := uhd("RGBA"), []float64{1.25, 0.05, -260, 0.02, 1.2, -160, 5e-5, 1e-5, 1}
	element := fmt.Sprintf("gpuwarp matrix=%q", strings.Trim(fmt.Sprint(matrix), "[]"))
	r := s.besideNPP(id, filtering(f, element+" antialias=false"), worker.Resize{In: f, Out: f, Matrix: matrix, Filter: worker.NPPLinear}, 1.3)
	r.Beside = []figure{
		s.alone(filtering(f, element), pace{200, 3}).named("ours, antialiased"),
		s.alone(filtering(uhd("NV12"), element+" antialias=false"), pace{200, 3}).named("ours, NV12"),
	}
	return []result{r}
}

// smoothing makes gradients with grain of a few codes from noise. Like a photograph, and unlike noise, they have
// neighbouring pixels in the same few cells of a table.
const smoothing = `gpukernel source="__device__ float4 pixel(Image in, int x, int y, Params p) { float4 c = at(in, x, y);
	return make_float4(0.5f + 0.45f * sinf(x * 0.011f) + 0.04f * c.x, 0.5f + 0.45f * sinf(y * 0.013f) + 0.04f * c.y, 0.5f + 0.45f * sinf((x + y) * 0.007f) + 0.04f * c.z, 1.0f); }"`

func smoothed(p worker.Pipeline) worker.Pipeline {
	p.Text = strings.Replace(p.Text, "@upload", smoothing, 1)
	return p
}

// writeTable writes a look of 33 points to a temporary file.
func writeTable() (path string, err error) {
	const points = 33
	var text strings.Builder
	fmt.Fprintln(&text, "LUT_3D_SIZE", points)
	for i := range points * points * points {
		r, g, b := float64(i%points)/(points-1), float64(i/points%points)/(points-1), float64(i/points/points)/(points-1)
		fmt.Fprintf(&text, "%.6f %.6f %.6f\n", math.Pow(0.9*r+0.1*g, 0.8), g*g*(3-2*g), 0.1*r+0.9*b)
	}
	f, err := os.CreateTemp("", "gstgpu-*.cube")
	if err != nil {
		return "", err
	}
	defer f.Close()
	_, err = f.WriteString(text.String())
	return f.Name(), err
}

func lookingUp(s *session, id string) []result {
	r := result{ID: id, Unit: microsAFrame, Target: target{Floors: 6}}
	path, err := writeTable()
	defer os.Remove(path)
	if err != nil {
		r.Ours = failed("ours", err)
		return []result{r}
	}
	onNoise := filtering(uhd("NV12"), fmt.Sprintf("gpulut location=%q", path))
	r.Ours, r.Beside = s.alone(smoothed(onNoise), mainPace), []figure{s.alone(onNoise, pace{200, 3}).named("ours, on noise")}
	r.Floor, r.Copy = s.ceilings.onDevice(2 * uhd("NV12").Bytes())
	return []result{r}
}

// withinTwiceG holds a figure to twice the cost of a frame, timed in the same run.
func (s *session) withinTwiceG(id string, ours figure, bytes int) result {
	g := s.alone(from(frame("NV12", 64, 64), frame("RGBA", 64, 64)).onDevice(), mainPace).named("ours, row G")
	r := result{ID: id, Unit: microsAFrame, Ours: ours, Peers: []figure{g}, Target: target{Ratio: 0.5}}
	r.Floor, r.Copy = s.ceilings.onDevice(bytes)
	return r
}

// interlaced feeds a pipeline that starts with a deinterlacer, and so gives two frames for each, one frame late.
func interlaced(p worker.Pipeline) worker.Pipeline {
	p.Caps, p.Outputs, p.Behind = strings.Replace(p.Caps, "progressive", "interleaved", 1), 2*max(p.Outputs, 1), 1
	return p
}

func deinterlacing(s *session, id string) []result {
	p := interlaced(filtering(hd("NV12"), "gpudeinterlace"))
	return []result{s.withinTwiceG(id, s.alone(p, mainPace).scaled(0.5), 4*hd("NV12").Bytes())}
}

// measuring reads no output of the device's, but the element lets the device be no more than 32 frames behind.
func measuring(s *session, id string) []result {
	r := s.withinTwiceG(id, s.alone(filtering(uhd("NV12"), "gpustats"), mainPace), 2*uhd("NV12").Bytes())
	r.Beside = []figure{
		s.alone(filtering(uhd("NV12"), "gpustats interval=0"), mainPace).named("ours, posting only changes"),
		s.alone(filtering(uhd("NV12"), "gpustats histogram=true"), mainPace).named("ours, with histograms"),
	}
	return []result{r}
}
