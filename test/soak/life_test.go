package soak

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// The buffers are first read after their pipeline has gone and another has run, and they alone hold the device open.
func TestBuffersOutliveTheirPipeline(t *testing.T) {
	onEachDevice(t, func(t *testing.T, v device.Vendor) {
		picture := pixeltest.Picture("NV12", 66, 50)
		caps, err := gstcaps.Parse(pipetest.Caps(picture))
		check(t, err)
		defer gstcaps.Unref(caps)
		for _, chain := range []string{"gpuupload ! video/x-raw(memory:GPUMemory)", "gpuupload ! gpudownload ! video/x-raw"} {
			p := pipetest.Play(t, nil, "%s ! %s ! %s", pipetest.In, chain, pipetest.Out)
			var sent []*reference.Frame
			var held []ref.Buffer
			var releases []func()
			for n := range 5 {
				sent = append(sent, reference.NewFrame(picture, pixeltest.Awkward).Noise(uint64(n)))
				p.Push(sent[n])
				p.Inspect("out", func(b ref.Buffer, _ ref.Caps) { held, releases = append(held, b), append(releases, keep(b)) })
			}
			p.Close()
			finish(t, job{text: "gpuupload ! gpudownload"})
			if live := stats.Now(); v != device.CPU && (live.Contexts != 1 || live.Buffers+live.HostBuffers < int64(len(held))) {
				t.Errorf("%s: %d buffers hold only %+v", chain, len(held), live)
			}
			for n, b := range held {
				if err := reference.Same(pipetest.Read(b, caps).Frame, sent[n]); err != nil {
					t.Errorf("%s, frame %d: %v", chain, n, err)
				}
				releases[n]()
			}
			expectNothingLeft(t, "after the last buffer")
		}
	})
}

// The plugin's Go runtime must leave gst-launch's handler of SIGINT working. A QuickTime file has its index at the
// end, so it can be read only if the end of the stream got through.
func TestInterruptFinishesTheFile(t *testing.T) {
	t.Parallel()
	for _, v := range devtest.Vendors(t) {
		t.Run(v.String(), func(t *testing.T) {
			const width, height, least = 80, 60, 5
			rowBytes, rows := convert.Format("UYVY").PlaneSize(0, width, height)
			file := filepath.Join(t.TempDir(), "out.mov")
			launch := exec.CommandContext(t.Context(), "gst-launch-1.0", strings.Fields("-e videotestsrc is-live=true ! "+raw("NV12", 64, 48)+
				" ! gpuupload ! gpuconvertscale ! gpudownload ! "+raw("UYVY", width, height)+" ! qtmux ! filesink buffer-mode=unbuffered location="+file)...)
			var output bytes.Buffer
			launch.Env, launch.Stdout, launch.Stderr = append(os.Environ(), "GST_GPU_VENDOR="+v.String(), fatalCriticals), &output, &output
			check(t, launch.Start())
			exited := make(chan error, 1)
			go func() { exited <- launch.Wait() }()
			poll(t, "frames in the file", func() bool {
				info, err := os.Stat(file)
				return len(exited) > 0 || err == nil && info.Size() > int64((least+1)*rowBytes*rows)
			})
			errSignal := launch.Process.Signal(os.Interrupt)
			poll(t, "gst-launch to exit", func() bool { return len(exited) > 0 })
			if err := <-exited; err != nil || errSignal != nil {
				t.Fatalf("%v, %v\n%s", err, errSignal, &output)
			}
			p := pipetest.New(t, nil, "filesrc location=%s ! qtdemux ! fakesink name=sink", file)
			frames(p.Pad("sink.sink"))
			p.Play()
			p.Wait()
			if n := frames(p.Pad("sink.sink")); n < least {
				t.Errorf("the file has %d frames", n)
			}
		})
	}
}
