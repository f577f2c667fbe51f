package bench

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// The rows here are whole jobs: several elements in a row, and users' kernels.

// A hop is an element, and the frames that it is asked for.
type hop struct {
	element string
	out     worker.Frame
}

func chain(in worker.Frame, hops ...hop) worker.Pipeline {
	parts := []string{uploaded}
	for _, h := range hops {
		parts = append(parts, h.element, "DEVICE,"+fields(h.out, ""))
	}
	return worker.Pipeline{Text: strings.Join(append(parts, sink), " ! "), Caps: from(in, in).caps(), VideoMeta: true}
}

// hostChain is a chain on the CPU device, whose frames stay in system memory.
func hostChain(in worker.Frame, hops ...hop) worker.Pipeline {
	parts := []string{"identity name=in0"}
	for _, h := range hops {
		parts = append(parts, h.element, "video/x-raw,"+fields(h.out, ""))
	}
	return worker.Pipeline{Text: strings.Join(append(parts, sink), " ! "), Caps: from(in, in).caps(), Read: worker.ReadHost}
}

// kernel gives a gpukernel with one of the shipped files.
func (s *session) kernel(name, params string) hop {
	return hop{fmt.Sprintf("gpukernel location=%q params=%q", filepath.Join(s.kernels, name+".cu"), params), uhd("NV12")}
}

// The settings are not the defaults, under which a grade changes nothing.
var kernelParams = map[string]string{"sepia": "strength=0.8", "grade": "gain=1.1,gamma=1.2,saturation=1.1", "sharpen": "amount=0.7"}

func chainSmall(s *session, id string) []result {
	p := chain(frame("NV12", 64, 64),
		hop{"@convert", frame("RGBA", 64, 64)}, hop{"@convert", frame("Y444", 64, 64)}, hop{"@convert", frame("NV12", 64, 64)})
	fused := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 1.5}, Floor: s.ceilings.LaunchMicros}
	fused.Ours, fused.Peers = s.race(p, mainPace)
	fused.Beside = s.former(p, mainPace)

	const apart = "GST_GPU_FUSE=0"
	e := s.entrant(gpuFamily, p)
	e.host = s.host(apart, s.ours, s.vendorVariable(), apart)
	return []result{fused, {
		ID: id + "-apart", Work: "The same with " + apart, Unit: microsAFrame, Target: target{Ratio: 1},
		Ours: s.time(mainPace, e)[0], Peers: fused.Peers, Floor: 3 * s.ceilings.LaunchMicros,
	}}
}

func chain1080(s *session, id string) []result {
	out := frame("NV12", 1280, 720)
	p := chain(hd("NV12"), hop{"@convert", hd("RGBA")}, hop{"@scale", frame("RGBA", 1280, 720)}, hop{"@convert", out})
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 2.5}}
	r.Ours, r.Peers = s.race(p, mainPace)
	r.Beside = s.former(p, mainPace)
	r.Floor, r.Copy = s.ceilings.onDevice(from(hd("NV12"), out).bytes())
	return []result{r}
}

const (
	oneElement = "ours, one gpuconvertscale"
	// nearlyOneElement lets a chain take 1.25 times as long.
	nearlyOneElement = 1 / 1.25
)

var convertThenScale = from(uhd("NV12"), frame("RGBA", 1280, 720))

func chain4K(s *session, id string) []result {
	c := convertThenScale
	p := chain(c.in, hop{"@convert", uhd("RGBA")}, hop{"@scale", c.out})
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: nearlyOneElement}}
	r.Ours, r.Beside = s.race(p, mainPace)
	r.Peers, r.Beside = []figure{s.alone(c.onDevice(), mainPace).named(oneElement)}, append(r.Beside, s.former(p, mainPace)...)
	r.Floor, r.Copy = s.ceilings.onDevice(c.bytes())
	return []result{r}
}

func chain4KOnCPU(s *session, id string) []result {
	c, at := convertThenScale, pace{24, 5}
	one, two := s.onCPU(c, 1), s.onCPU(c, 1)
	two.job.Pipeline.Text = fmt.Sprintf("gpuconvert vendor=cpu name=in0 ! video/x-raw,%s ! gpuscale vendor=cpu ! video/x-raw,%s ! %s",
		fields(uhd("RGBA"), ""), fields(c.out, ""), sink)
	return []result{{
		ID: id, Unit: microsAFrame, Target: target{Ratio: nearlyOneElement},
		Ours: s.time(at, two)[0], Peers: []figure{s.time(at, one)[0].named(oneElement)},
	}}
}

func shippedKernel(floors float64) func(*session, string) []result {
	return func(s *session, id string) []result {
		p := chain(uhd("NV12"), s.kernel(id, kernelParams[id]))
		r := result{ID: id, Unit: microsAFrame, Target: target{Floors: floors}, Ours: s.alone(p, mainPace), Beside: s.former(p, pace{200, 5})}
		r.Floor, r.Copy = s.ceilings.onDevice(2 * uhd("NV12").Bytes())
		return []result{r}
	}
}

func looks(s *session, id string) []result {
	p := chain(uhd("NV12"), s.kernel("grade", kernelParams["grade"]), s.kernel("sepia", kernelParams["sepia"]), hop{"@scale", hd("NV12")})
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 5}, Ours: s.alone(p, mainPace), Peers: s.former(p, pace{200, 5})}
	r.Floor, r.Copy = s.ceilings.onDevice(from(uhd("NV12"), hd("NV12")).bytes())
	launches := result{ID: id + "-launches", Work: "The same: kernels launched", Unit: "a frame", Ours: r.Ours.counting(r.Ours.Launches), Target: atMost(2)}
	return []result{r, launches}
}
