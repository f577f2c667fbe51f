package bench

import (
	_ "embed"
	"fmt"
	"runtime"
	"slices"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// A row is something to ask for by name. It gives one line of the table or several.
type row struct {
	id, about string
	// group is a second name, for several rows at once.
	group string
	run   func(s *session, id string) []result
}

const (
	microsAFrame = "µs a frame"
	cpuGroup     = "host"
	jobsGroup    = "jobs"
)

var (
	mainPace  = pace{1000, 5}
	bandwidth = target{Ratio: 2.5, OrCopyShare: 0.8}
)

var rows = slices.Concat(conversionRows, ladderRows, filterRows)

var conversionRows = []row{
	{"A", "4K NV12 to RGBA", "main", converting(from(uhd("NV12"), uhd("RGBA")), bandwidth)},
	{"B", "4K RGBA to NV12", "main", converting(from(uhd("RGBA"), uhd("NV12")), bandwidth)},
	{"C", "4K P010 to NV12", "main", converting(from(uhd("P010_10LE"), uhd("NV12")), bandwidth)},
	{"D", "NV12, 1080p to 4K", "main", converting(from(hd("NV12"), uhd("NV12")), bandwidth)},
	{"E", "NV12, 4K to 1080p; only ours antialiases", "main", converting(from(uhd("NV12"), hd("NV12")), target{Ratio: 1.2})},
	{"F", "1080p NV12 to RGBA", "main", converting(from(hd("NV12"), hd("RGBA")), target{Ratio: 1.6})},
	{"G", "64x64 NV12 to RGBA: the cost of a frame", "main", costOfAFrame},
	{"H", "Upload 4K NV12 from pageable memory", "main", uploading},
	{"I", "System to system, 4K NV12 to RGBA", "main", systemToSystem(false, target{Ratio: 4})},
	{"J", "GL to device, 4K RGBA", "main", glToDevice},
	{"chain-small", "64x64 NV12 through three converters: to RGBA, Y444, NV12", jobsGroup, chainSmall},
	{"chain-1080", "1080p NV12: convert to RGBA, scale to 720p, convert to NV12", jobsGroup, chain1080},
	{"chain-4K", "4K NV12: convert to RGBA, scale to 720p", jobsGroup, chain4K},
	{"sepia", "4K NV12, sepia.cu", jobsGroup, shippedKernel(2.5)},
	{"grade", "4K NV12, grade.cu", jobsGroup, shippedKernel(5)},
	{"sharpen", "4K NV12, sharpen.cu", jobsGroup, shippedKernel(6)},
	{"looks", "4K NV12: grade.cu, sepia.cu, scale to 1080p", jobsGroup, looks},
	{"cold-start", "First frame of a converter, with empty caches", "", coldStart},
	{"system", "Some of the jobs again, from and to system memory", jobsGroup, crossingJobs},
	{"I-strided", "As I, into a sink that takes any strides", "", systemToSystem(true, target{})},
	{"area", "4K RGBA to 720p, area, against NPP's super-sampling", "npp", filteredBy("area", worker.NPPSuperSampling)},
	{"lanczos", "4K RGBA to 720p, Lanczos, against NPP's", "npp", filteredBy("lanczos", worker.NPPLanczos)},
	{"tone", "4K P010 PQ to 1080p NV12, tone mapped", "", toneMapping},
	{"compositor", "Sixteen 1080p NV12 inputs tiled into 4K", "", compositing},
	{"tiles", "Sixteen rounded, labelled tiles in 4K, against the peers' plain tiles", "", dressedTiles},
	{"subtitle", "A subtitle of 2400x240 on 4K NV12, in place", "", subtitle},
	{"boxes", "100 labelled boxes on 1080p NV12, in place", "", labelledBoxes},
	{"tensor", "1080p NV12 to a 640x640 letterboxed float tensor", "", tensors},
	{"batch", "32 frames of 1080p NV12 to one 640x640 letterboxed half tensor", "infer", batches},
	{"decoded", "16 NVDEC streams of 1080p, each to 360p RGBA; needs -h264", "", decoded},
	{"resnet", "16 NVDEC streams of 1080p through ResNet-50; needs -h264", "infer", resnet},
	{"flat", "Time for each pixel from 4K to 16K", "", flatness},
	{"first", "First frame in a new process, with warm caches", "", firstFrame},
	{"live", "32 live 1080p30 pipelines", "", live},
	{"random", "30 random format pairs, at random sizes and at 4K", "", randomPairs},
	{"cpu", "The CPU device on one thread, against videoconvertscale and swscale", cpuGroup, oneThread},
	{"chain-4K-cpu", "CPU, one thread: chain-4K", cpuGroup, chain4KOnCPU},
	{"first-cpu", "CPU: first frame in a new process, with a warm cache", cpuGroup, firstFrameOnCPU},
	{"cold-cpu", "CPU: first frame of a converter, with an empty cache", cpuGroup, coldStartOnCPU},
	{"changes", "CPU: longest gap in a live mix whose inputs join, swap and leave", cpuGroup, changingMix},
	{"threads", "The CPU device on more threads", cpuGroup, threadScaling},
}

func (s *session) convert(id string, c conversion, at pace, t target) result {
	r := result{ID: id, Unit: microsAFrame, Target: t}
	r.Ours, r.Peers = s.race(c.onDevice(), at)
	r.Beside = s.former(c.onDevice(), at)
	r.Floor, r.Copy = s.ceilings.onDevice(c.bytes())
	return r
}

// alone times only our converter.
func (s *session) alone(p worker.Pipeline, at pace) figure {
	return s.time(at, s.entrant(gpuFamily, p))[0]
}

func converting(c conversion, t target) func(*session, string) []result {
	return func(s *session, id string) []result { return []result{s.convert(id, c, mainPace, t)} }
}

func costOfAFrame(s *session, id string) []result {
	r := s.convert(id, from(frame("NV12", 64, 64), frame("RGBA", 64, 64)), mainPace, target{Ratio: 1.3})
	r.Copy = 0
	allocs := result{ID: id + "-allocs", Work: "Go allocations in row G", Unit: "a frame", Ours: r.Ours.counting(r.Ours.Allocs), Target: atMost(4)}
	return []result{r, allocs}
}

func uploading(s *session, id string) []result {
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 2}, Floor: s.ceilings.acrossBus(uhd("NV12").Bytes(), 0)}
	r.Ours, r.Peers = s.race(upload(uhd("NV12")), pace{60, 5})
	return []result{r, processorTime(r)}
}

func systemToSystem(videoMeta bool, t target) func(*session, string) []result {
	return func(s *session, id string) []result {
		c := from(uhd("NV12"), uhd("RGBA"))
		p, at := c.roundTrip(), pace{60, 5}
		if videoMeta {
			p.VideoMeta, at = true, pace{24, 3}
		}
		r := result{ID: id, Unit: microsAFrame, Target: t, Floor: s.ceilings.acrossBus(c.in.Bytes(), c.out.Bytes())}
		r.Ours, r.Peers = s.race(p, at)
		if videoMeta {
			return []result{r}
		}
		return []result{r, processorTime(r)}
	}
}

func glToDevice(s *session, id string) []result {
	f := uhd("RGBA")
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 1.5}}
	r.Floor, _ = s.ceilings.onDevice(2 * f.Bytes())
	r.Ours, r.Peers = s.race(fromGL(f.Width, f.Height), pace{200, 5})
	return []result{r}
}

func filteredBy(method string, filter int) func(*session, string) []result {
	return func(s *session, id string) []result {
		c := from(uhd("RGBA"), frame("RGBA", 1280, 720)).with("method=" + method)
		return []result{s.besideNPP(id, c.onDevice(), worker.Resize{In: c.in, Out: c.out, Filter: filter}, 1)}
	}
}

func toneMapping(s *session, id string) []result {
	plain := from(uhd("P010_10LE"), hd("NV12"))
	plain.inColour, plain.outColour = "bt2100-pq", "bt2100-pq"
	mapped, rematrixed := plain, plain
	mapped.outColour = "bt709"
	rematrixed.inColour, rematrixed.outColour = "bt2020", "bt709"
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 0.5}, Ours: s.alone(mapped.onDevice(), mainPace)}
	r.Peers = []figure{s.alone(plain.onDevice(), mainPace).named("ours, PQ to PQ")}
	r.Beside = []figure{s.alone(rematrixed.onDevice(), mainPace).named("ours, SDR BT.2020 to BT.709")}
	r.Floor, r.Copy = s.ceilings.onDevice(plain.bytes())
	return []result{r}
}

func compositing(s *session, id string) []result {
	c := from(hd("NV12"), uhd("NV12"))
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 2}}
	r.Ours, r.Peers = s.race(c.tiled(4), pace{200, 5})
	r.Beside = s.former(c.tiled(4), pace{200, 5})
	r.Floor, r.Copy = s.ceilings.onDevice(16*c.in.Bytes() + c.out.Bytes())
	return []result{r}
}

//go:embed torch_worker.py
var torchWorker string

// tensors compares two tensors, since cudaconvertscale cannot antialias: for ours by default, PyTorch has to scale.
func tensors(s *session, id string) []result {
	var results []result
	for _, v := range []struct {
		suffix, work, properties, torch string
		converted                       worker.Frame
	}{
		{"", "", "", "scale_and_pad", hd("RGBP")},
		{"-aliased", "The same with antialias=false", "antialias=false", "pad", frame("RGBP", 640, 360)},
	} {
		c := from(hd("NV12"), v.converted)
		ours := worker.Pipeline{Caps: c.caps(), Text: uploaded +
			" ! gputensor width=640 height=640 layout=nchw type=float32 fit=letterbox border-color=0xff727272 " + v.properties + " ! " + sink}
		torch := entrant{"PyTorch", s.host("PyTorch", []string{"python3", "-c", torchWorker}), worker.Job{Torch: v.torch}}
		f := s.time(pace{500, 5}, s.entrant(gpuFamily, ours), s.entrant(cudaFamily, c.onDevice()), torch)
		r := result{ID: id + v.suffix, Work: v.work, Unit: microsAFrame, Ours: f[0], Beside: f[1:], Target: target{Ratio: 3}}
		if f[1].ok() && f[2].ok() {
			sum := figure{Name: "cuda + PyTorch"}
			for i, t := range f[1].Samples {
				sum.Samples, sum.CPU = append(sum.Samples, t+f[2].Samples[i]), append(sum.CPU, f[1].CPU[i]+f[2].CPU[i])
			}
			r.Peers = []figure{sum}
		}
		r.Floor, r.Copy = s.ceilings.onDevice(c.in.Bytes() + 640*640*3*4)
		results = append(results, r)
	}
	return results
}

// flatness allows a tenth more time for each pixel than at 4K.
func flatness(s *session, id string) []result {
	perPixel := func(scale, distinct int) (f figure, floor float64) {
		c := from(frame("NV12", 3840*scale, 2160*scale), frame("RGBA", 3840*scale, 2160*scale))
		p, unit := c.onDevice(), 1e6/float64(c.in.Width*c.in.Height)
		p.Distinct = distinct
		floor, _ = s.ceilings.onDevice(c.bytes())
		return s.alone(p, pace{400, 3}).scaled(unit), floor * unit
	}
	base, _ := perPixel(1, worker.Distinct)
	var results []result
	for _, scale := range []int{2, 4} {
		r := result{
			ID: fmt.Sprintf("%s-%dK", id, 4*scale), Work: fmt.Sprintf("NV12 to RGBA at %dx%d", 3840*scale, 2160*scale),
			Unit: "ps a pixel", Peers: []figure{base.named("ours at 4K")}, Target: target{Ratio: 0.9},
		}
		r.Ours, r.Floor = perPixel(scale, 8/scale)
		results = append(results, r)
	}
	return results
}

// onCPU gives our converter on the CPU device.
func (s *session) onCPU(c conversion, threads int) entrant {
	p := c.onHost("gpuconvertscale vendor=cpu")
	variable := fmt.Sprint("GST_GPU_CPU_THREADS=", threads)
	return entrant{"ours", s.host(variable, s.ours, variable), worker.Job{Pipeline: &p}}
}

func oneThread(s *session, id string) []result {
	var results []result
	for i, v := range []conversion{from(hd("NV12"), hd("RGBA")), from(hd("I420"), hd("BGRA")), from(hd("RGBA"), hd("NV12")), from(uhd("NV12"), hd("NV12"))} {
		// bilinear2 is the triangle that widens with the ratio, as ours does.
		element := "videoconvertscale n-threads=1"
		if v.in.Width != v.out.Width {
			element += " method=bilinear2"
		}
		p := v.onHost(element)
		p.Needs = "liborc"
		f := s.timeInTurns(pace{24, 1}, 5, s.onCPU(v, 1),
			entrant{"videoconvertscale", s.baselineHost("ORC"), worker.Job{Pipeline: &p}},
			entrant{"swscale", s.baselineHost("swscale"), worker.Job{Swscale: &worker.Resize{In: v.in, Out: v.out, Filter: worker.SwscaleBilinear}}})
		results = append(results, result{
			ID: fmt.Sprint(id, "-", i+1), Work: "CPU, one thread: " + v.String(), Unit: microsAFrame,
			Ours: f[0], Peers: f[1:2], Target: target{Ratio: 2.5},
		}, result{
			ID: fmt.Sprint(id, "-", i+1, "-swscale"), Work: "The same against swscale", Unit: microsAFrame,
			Ours: f[0], Peers: f[2:], Target: target{Ratio: 1},
		})
	}
	return results
}

func threadScaling(s *session, id string) []result {
	c, at := from(uhd("NV12"), hd("RGBA")), pace{24, 3}
	one := s.time(at, s.onCPU(c, 1))[0].named("ours on one thread")
	var results []result
	for threads := 2; threads <= runtime.NumCPU(); threads *= 2 {
		results = append(results, result{
			ID: fmt.Sprint(id, "-", threads), Work: fmt.Sprintf("CPU, %d threads: %v", threads, c), Unit: microsAFrame,
			Ours: s.time(at, s.onCPU(c, threads))[0], Peers: []figure{one},
		})
	}
	return results
}
