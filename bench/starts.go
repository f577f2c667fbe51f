package bench

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// The rows here time a stream that is starting. They run gst-launch-1.0, so that loading the plugin counts for everyone.

const written = " ! @download ! video/x-raw ! filesink location=" + os.DevNull

func oneFrame(f worker.Frame) string {
	return "videotestsrc num-buffers=1 pattern=black ! " + from(f, f).caps() + " ! @upload ! DEVICE ! "
}

// startingJobs are a converter and a mix of four formats.
func startingJobs() (converter, mix string) {
	c := from(hd("NV12"), frame("RGBA", 1280, 720))
	mix = "@compositor name=mix"
	var inputs string
	for i, f := range []worker.Frame{hd("NV12"), hd("RGBA"), hd("I420"), hd("Y444")} {
		mix += fmt.Sprintf(" sink_%d::xpos=%d sink_%[1]d::ypos=%[3]d sink_%[1]d::width=960 sink_%[1]d::height=540", i, i%2*960, i/2*540)
		inputs += fmt.Sprintf(" %smix.sink_%d", oneFrame(f), i)
	}
	return oneFrame(c.in) + c.converter() + written, mix + " ! DEVICE," + fields(hd("NV12"), "") + written + inputs
}

// A startTime is how long a process took to its first frame, and the processor time of it and its compilers.
type startTime struct{ wall, cpu time.Duration }

// starts times a pipeline three times in each family, after a round that only warms what is not emptied.
func starts(families []family, once func(family) (startTime, error)) []figure {
	figures := make([]figure, len(families))
	for round := range 4 {
		for i, family := range families {
			if f := &figures[i]; f.Error == "" {
				if d, err := once(family); err != nil {
					*f = failed(family.name(), err)
				} else if round > 0 {
					f.Name, f.Samples, f.CPU = family.name(), append(f.Samples, d.wall.Seconds()*1e3), append(f.CPU, d.cpu.Seconds()*1e3)
				}
			}
		}
	}
	return figures
}

// startingWall has many elements and small frames, so that its start is mostly the negotiation of caps.
func startingWall() string {
	c := from(frame("NV12", 640, 360), frame("NV12", 320, 180))
	wall, inputs := "@compositor name=mix", ""
	for i := range 16 {
		wall += fmt.Sprintf(" sink_%d::xpos=%d sink_%[1]d::ypos=%[3]d", i, i%4*320, i/4*180)
		inputs += fmt.Sprintf(" %s%s ! mix.sink_%d", oneFrame(c.in), c.converter(), i)
	}
	return wall + " ! DEVICE," + fields(frame("NV12", 1280, 720), "") + written + inputs
}

func firstFrame(s *session, id string) []result {
	return s.warmStarts(id, s.families(), s.vendorVariable(), target{Ratio: 1})
}

func firstFrameOnCPU(s *session, id string) []result {
	return s.warmStarts(id, []family{gpuFamily}, "GST_GPU_VENDOR=cpu", target{})
}

func (s *session) warmStarts(id string, families []family, vendor string, t target) []result {
	c := from(hd("NV12"), hd("RGBA"))
	results := []result{{ID: id}, {ID: id + "-wall", Work: "The same for a wall of sixteen scaled inputs"}}
	return timeStarts(results, []string{oneFrame(c.in) + c.converter() + written, startingWall()}, families, t,
		func(pipeline string) (startTime, error) { return s.timeToEOS(pipeline, vendor) })
}

// timeStarts fills in each result with the starts of its pipeline.
func timeStarts(results []result, pipelines []string, families []family, t target, once func(pipeline string) (startTime, error)) []result {
	for i, pipeline := range pipelines {
		f := starts(families, func(f family) (startTime, error) { return once(f.expand(pipeline)) })
		results[i].Unit, results[i].Ours, results[i].Peers, results[i].Target = "ms", f[0], f[1:], t
	}
	return results
}

func coldStart(s *session, id string) []result {
	return s.coldStarts(id, s.families(), s.vendorVariable(), target{Ratio: 0.5})
}

func coldStartOnCPU(s *session, id string) []result {
	return s.coldStarts(id, []family{gpuFamily}, "GST_GPU_VENDOR=cpu", atMost(1000))
}

func (s *session) coldStarts(id string, families []family, vendor string, t target) []result {
	converter, mix := startingJobs()
	results := []result{{ID: id}, {ID: id + "-mix", Work: "The same for a mix of four formats"}}
	return timeStarts(results, []string{converter, mix}, families, t, func(pipeline string) (d startTime, err error) {
		err = withEmptyCaches(func(env []string) (err error) {
			d, err = s.timeToEOS(pipeline, append(env, vendor)...)
			return err
		})
		return d, err
	})
}

// withEmptyCaches gives variables that point our cache and NVIDIA's driver's at a new folder.
func withEmptyCaches(run func(env []string) error) error {
	dir, err := os.MkdirTemp("", "gstgpu-bench")
	if err != nil {
		return err
	}
	return errors.Join(run([]string{"GST_GPU_CACHE_DIR=" + dir + "/ours", "CUDA_CACHE_PATH=" + dir + "/cuda"}), os.RemoveAll(dir))
}

func (s *session) timeToEOS(pipeline string, env ...string) (startTime, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gst-launch-1.0", strings.Fields(pipeline)...)
	cmd.Env = append(append(os.Environ(), "LC_ALL=C"), env...)
	var complaints bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &complaints, time.Second
	out, err := cmd.StdoutPipe()
	if err != nil {
		return startTime{}, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return startTime{}, err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "Got EOS") {
			elapsed := time.Since(start)
			cancel()
			_ = cmd.Wait()
			return startTime{elapsed, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
		}
	}
	err = cmd.Wait()
	return startTime{}, fmt.Errorf("gst-launch-1.0 gave no frame (%w): %s", err, &complaints)
}

// changingMix runs in a worker of its own, which has compiled nothing.
func changingMix(s *session, id string) []result {
	gap := result{ID: id, Unit: "ms", Target: atMost(200)}
	null := result{ID: id + "-null", Work: "The same: going to NULL while a kernel compiles", Unit: "ms", Target: atMost(200)}
	err := withEmptyCaches(func(env []string) error {
		h := &host{command: s.ours, env: append(env, "GST_GPU_VENDOR=cpu")}
		defer func() { _ = h.stop() }()
		reply, err := h.ask(worker.Request{ChangingMix: true}, 2*s.patience)
		if err == nil {
			gap.Ours, null.Ours = figure{Samples: reply.Micros[:1]}.scaled(1e-3), figure{Samples: reply.Micros[1:]}.scaled(1e-3)
		}
		return err
	})
	if err != nil {
		gap.Ours, null.Ours = failed("ours", err), failed("ours", err)
	}
	return []result{gap, null}
}
