package bench

import (
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// Most rows stand for elements between a decoder and an encoder on the device. The rows here do the same jobs for
// frames in system memory, with the upload and the download that people then write.

// crossing gives a chain that starts and ends in system memory.
func crossing(in worker.Frame, hops ...hop) worker.Pipeline {
	parts := []string{"@upload name=in0"}
	for _, h := range hops {
		parts = append(parts, h.element, "DEVICE,"+fields(h.out, ""))
	}
	parts = append(parts, "@download", "video/x-raw", sink)
	return worker.Pipeline{Text: strings.Join(parts, " ! "), Caps: from(in, in).caps(), Read: worker.ReadHost}
}

func crossingJobs(s *session, id string) (results []result) {
	at, rgba, nv12 := pace{60, 5}, frame("RGBA", 1280, 720), frame("NV12", 1280, 720)
	add := func(job string, hasPeers bool, in worker.Frame, hops ...hop) {
		r := result{
			ID: job + "-" + id, Work: "As " + job + ", from and to system memory", Unit: microsAFrame,
			Floor: s.ceilings.acrossBus(in.Bytes(), hops[len(hops)-1].out.Bytes()),
		}
		if hasPeers {
			r.Ours, r.Peers = s.race(crossing(in, hops...), at)
			r.Target = target{Ratio: 1}
		} else {
			r.Ours = s.alone(crossing(in, hops...), at)
		}
		results = append(results, r)
	}
	add("E", true, uhd("NV12"), hop{"@convertscale", hd("NV12")})
	add("chain-1080", true, hd("NV12"), hop{"@convert", hd("RGBA")}, hop{"@scale", rgba}, hop{"@convert", nv12})
	add("chain-4K", true, uhd("NV12"), hop{"@convert", uhd("RGBA")}, hop{"@scale", rgba})
	add("looks", false, uhd("NV12"), s.kernel("grade", kernelParams["grade"]), s.kernel("sepia", kernelParams["sepia"]), hop{"@scale", hd("NV12")})
	return results
}

// processorTime gives a line that holds a row's processor time to 1.5 times the best peer's.
func processorTime(r result) result {
	line := result{ID: r.ID + "-cpu", Work: "The same: CPU time", Unit: r.Unit, Ours: r.Ours.onProcessor(), Target: target{Ratio: 1 / 1.5}}
	for _, p := range r.Peers {
		line.Peers = append(line.Peers, p.onProcessor())
	}
	return line
}
