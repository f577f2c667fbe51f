package gpumem_test

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/memory/raw"
	"github.com/gstgpu/gstgpu/test/amdtest"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/interoptest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

const (
	inCUDA = "video/x-raw(memory:CUDAMemory)"
	clip   = "filesrc location=testdata/pattern.mp4"
)

func needsNVIDIA(t *testing.T) {
	t.Helper()
	if devtest.GPU(t).Info().Vendor != device.NVIDIA {
		t.Skip("needs an NVIDIA GPU")
	}
}

// peer is one of GStreamer's GPU plugins.
type peer struct{ prefix, feature, contextType string }

func eachPeer(t *testing.T, test func(t *testing.T, d *device.Device, p peer)) {
	d := devtest.GPU(t)
	t.Run("hip", func(t *testing.T) {
		if gstvideo.Minor() < 28 {
			notOffered(t, d, "HIPMemory")
			return
		}
		test(t, d, peer{"hip", "memory:HIPMemory", "gst.hip.device"})
	})
	t.Run("cuda", func(t *testing.T) {
		needsNVIDIA(t)
		if gstvideo.Minor() < 24 {
			notOffered(t, d, "CUDAMemory")
			return
		}
		test(t, d, peer{"cuda", "memory:CUDAMemory", "gst.cuda.context"})
	})
}

// notOffered is what is right where GStreamer is too old for a kind of memory.
func notOffered(t *testing.T, d *device.Device, kind string) {
	t.Helper()
	p := pipetest.New(t, d, pipetest.In+" ! gpuupload name=e ! fakesink")
	if !interoptest.Ready(p.Bin()) || strings.Contains(interoptest.PadCaps(p.Pad("e.sink")), kind) {
		t.Errorf("the element did not start, or offers %s: %+v", kind, p.Messages("error"))
	}
}

// needsNVDEC reports whether NVDEC can hand over frames in place, which is so from GStreamer 1.24. For an older one
// it checks that its frames arrive all the same.
func needsNVDEC(t *testing.T) bool {
	t.Helper()
	needsNVIDIA(t)
	if gstvideo.Minor() < 24 {
		checkClip(t, pipetest.Play(t, nil, "%s ! qtdemux ! h264parse ! nvh264dec ! gpuconvertscale ! video/x-raw,format=I420 ! %s", clip, pipetest.Out))
	}
	return gstvideo.Minor() >= 24
}

// checkCrossings runs f and wants this many copies by us between the host and the device.
func checkCrossings(t *testing.T, want int, f func()) {
	t.Helper()
	before := stats.HostCrossings.Load()
	f()
	if got := stats.HostCrossings.Load() - before; got != int64(want) {
		t.Errorf("%d copies to or from the host, want %d", got, want)
	}
}

// contextOf gives the native context in an element's answer to a query.
func contextOf(t *testing.T, pad ref.Pad, contextType string) (handle device.ContextHandle) {
	t.Helper()
	if !interoptest.QueryContext(pad, contextType, func(c raw.Context) {
		d, err := raw.Device(c)
		devtest.Check(t, err)
		handle = d.Context()
		devtest.Check(t, d.Close())
	}) {
		t.Errorf("no answer to a query for %s", contextType)
	}
	return handle
}

func TestPeerMemoryIsUsedInPlace(t *testing.T) {
	eachPeer(t, func(t *testing.T, _ *device.Device, peer peer) {
		for _, first := range []string{"ours", "theirs"} {
			t.Run(first+" first", func(t *testing.T) {
				before := stats.Now()
				p := pipetest.New(t, nil, "%s ! %supload name=theirs ! video/x-raw(%s) ! gpuconvert name=ours ! "+
					"video/x-raw(%[3]s),format=I420 ! %[2]sdownload ! video/x-raw ! %[4]s", pipetest.In, peer.prefix, peer.feature, pipetest.Out)
				if first == "theirs" && !interoptest.Pause(p.Element("theirs")) {
					t.Fatal(p.Messages("error"))
				}
				p.Play()
				checkCrossings(t, 0, func() {
					for seed := range uint64(8) {
						f := noise("NV12", 1280, 720).Noise(seed)
						same(t, p.Through(f).Frame, noise("I420", 1280, 720).Paint(f.At))
					}
				})
				if ours, theirs := contextOf(t, p.Pad("ours.src"), raw.ContextType), contextOf(t, p.Pad("theirs.src"), peer.contextType); ours != theirs {
					t.Errorf("our context is %#x and theirs %#x", ours, theirs)
				}
				p.Close()
				settles(t, before)
			})
		}
	})
}

// peerNoise has an odd size, save that the peers allocate a row too few for NV21 of an odd height, which we refuse.
func peerNoise(f convert.Format) *reference.Frame {
	if f == "NV21" {
		return noise(f, 65, 34)
	}
	return noise(f, 65, 33)
}

func TestEveryPeerFormat(t *testing.T) {
	t.Parallel()
	eachPeer(t, func(t *testing.T, d *device.Device, peer peer) {
		p := pipetest.Play(t, d, "%sgpudownload ! video/x-raw(%s) ! gpuupload ! %s ! %s", upload, peer.feature, onDevice, pipetest.Out)
		mapped := pipetest.Play(t, d, "%sgpudownload ! video/x-raw(%s) ! %s", upload, peer.feature, pipetest.Out)
		for _, format := range gstvideo.Formats() {
			if gpumem.Holds(peer.feature, format) {
				f := peerNoise(format)
				same(t, p.Through(f).Frame, f)
				same(t, mapped.Through(f).Frame, f)
			}
		}
	})
}

// Our stream is held up, so a peer that is not made to wait for it reads or writes too early.
func TestRaceWithPeer(t *testing.T) {
	t.Parallel()
	eachPeer(t, func(t *testing.T, d *device.Device, peer peer) {
		pr := newProducer(t, d, fmt.Sprintf("gpuconvert ! video/x-raw(%s),format=RGBA ! %sconvert ! video/x-raw(%[1]s),format=BGRA ! "+
			"%[2]sdownload ! video/x-raw ! %[3]s", peer.feature, peer.prefix, pipetest.Out))
		for n := range 12 {
			pr.push(20*n, late)
			got := pr.p.Pull()
			want := reference.Plan(convert.Plan{In: numbered(0).Picture, Out: got.Picture}, numbered(20*n))
			devtest.Check(t, want.Compare(got.Frame, 2).Err()) // the peers truncate
		}
	})
}

// checkClip wants the frames of the software decoder, in I420.
func checkClip(t *testing.T, p *pipetest.Pipeline) (frames []*reference.Frame) {
	t.Helper()
	sums, err := os.ReadFile("testdata/pattern.md5")
	devtest.Check(t, err)
	for n, want := range strings.Fields(string(sums)) {
		f, sum := p.Pull().Frame, md5.New()
		for plane := range f.Planes() {
			_, rows := f.PlaneSize(plane)
			for y := range rows {
				sum.Write(f.Row(plane, y))
			}
		}
		if got := fmt.Sprintf("%x", sum.Sum(nil)); got != want {
			t.Fatalf("frame %d (%+v) has the MD5 %s, want %s", n, f.Picture, got, want)
		}
		frames = append(frames, f)
	}
	p.Wait()
	return frames
}

func TestDecodedH264StaysOnTheGPU(t *testing.T) {
	if !needsNVDEC(t) {
		return
	}
	for _, c := range []struct{ first, options string }{{"ours", ""}, {"decoder", ""}, {"ours", "num-output-surfaces=4"}} {
		t.Run(c.first+" first "+c.options, func(t *testing.T) {
			before := stats.Now()
			play := func(caps string) *pipetest.Pipeline {
				p := pipetest.New(t, nil, "%s ! qtdemux ! h264parse ! nvh264dec name=decoder %s ! gpuconvertscale name=ours ! %s,%s ! "+
					"cudadownload name=down ! video/x-raw ! %s", clip, c.options, inCUDA, caps, pipetest.Out)
				if !interoptest.Ready(p.Element(c.first)) {
					t.Fatal(p.Messages("error"))
				}
				p.Play()
				return p
			}
			checkCrossings(t, 0, func() {
				p := play("format=I420")
				defer p.Close()
				decoded := checkClip(t, p)
				if caps := p.Caps("ours.sink"); !strings.Contains(caps, "CUDAMemory") {
					t.Errorf("the decoder gave %s", caps)
				}
				ours := contextOf(t, p.Pad("ours.src"), raw.ContextType)
				for _, pad := range []string{"decoder.src", "down.sink"} {
					if theirs := contextOf(t, p.Pad(pad), "gst.cuda.context"); theirs != ours {
						t.Errorf("our context is %#x, and at %s it is %#x", ours, pad, theirs)
					}
				}

				scaled := play("format=RGBA,width=212,height=120")
				defer scaled.Close()
				for _, f := range decoded {
					got := scaled.Pull()
					devtest.Check(t, reference.Plan(convert.Plan{In: f.Picture, Out: got.Picture}, f).Check(got.Frame))
				}
			})
			settles(t, before)
		})
	}
}

func TestTextOnDecodedFramesStaysOnTheGPU(t *testing.T) {
	if !needsNVDEC(t) || !pipetest.HasPlugin("pango") { // conda-forge builds textoverlay from 1.26 on
		return
	}
	play := func(between string) *pipetest.Pipeline {
		return pipetest.Play(t, nil, "%s ! qtdemux ! h264parse ! nvh264dec ! %s gpuconvertscale ! %s ! cudadownload ! video/x-raw ! %s", clip, between, inCUDA, pipetest.Out)
	}
	// The caption's picture and its place go up once.
	checkCrossings(t, 2, func() {
		bare, captioned := play(""), play(`textoverlay text=Hello font-desc="Sans 40" !`)
		for n := range 24 {
			a, b := bare.Pull(), captioned.Pull()
			var changed [2]int
			for y := range a.Height {
				if !bytes.Equal(a.Row(0, y), b.Row(0, y)) {
					changed[2*y/a.Height]++
				}
			}
			if changed[0] > 0 || changed[1] < 10 {
				t.Fatalf("frame %d has %d rows changed in its upper half, and %d in the lower, where the caption is", n, changed[0], changed[1])
			}
		}
	})
}

func TestDecodebinStaysOnTheGPU(t *testing.T) {
	if !needsNVDEC(t) {
		return
	}
	for _, decoder := range []string{"decodebin", "decodebin3"} {
		for _, ours := range []string{"gpuconvertscale name=ours", "gpuupload name=ours ! gpuconvertscale"} {
			t.Run(decoder+" "+ours, func(t *testing.T) {
				p := pipetest.New(t, nil, "%s ! %s ! %s ! %s,format=I420 ! cudadownload ! video/x-raw ! %s", clip, decoder, ours, inCUDA, pipetest.Out)
				seen := interoptest.Watch(p.Pad("ours.sink"))
				checkCrossings(t, 0, func() {
					p.Play()
					checkClip(t, p)
				})
				if made := p.Messages("have-context"); len(made) != 1 || seen().Type != "gst.cuda.memory" {
					t.Errorf("the decoder gave %+v, and contexts came from %+v", seen(), made)
				}
			})
		}
	}
}

// A context of libgstcuda's making has the driver's default flags, with which a stream's own wait spins.
func TestWaitingDoesNotSpinInAnotherContext(t *testing.T) {
	if !needsNVDEC(t) {
		return
	}
	p := pipetest.New(t, nil, "fakesrc ! nvh264dec name=decoder ! fakesink")
	if !interoptest.Ready(p.Element("decoder")) || !interoptest.QueryContext(p.Pad("decoder.src"), "gst.cuda.context", func(c raw.Context) {
		d, err := raw.Device(c)
		devtest.Check(t, err)
		defer d.Close()
		if !d.Adopted() {
			t.Fatal("the decoder is in the primary context")
		}
		checkSleeps(t, d)
	}) {
		t.Fatalf("the decoder has no context: %+v", p.Messages("error"))
	}
}

// Before GStreamer 1.24 a pipeline that asks for CUDA memory does not even link.
func noCUDATemplate(t *testing.T) {
	t.Helper()
	if p := pipetest.New(t, nil, "gpudownload name=e ! fakesink"); strings.Contains(interoptest.PadCaps(p.Pad("e.src")), "CUDAMemory") {
		t.Error("the element lists CUDA memory")
	}
}

func TestPeerMemoryOnTheCPUIsNotNegotiated(t *testing.T) {
	t.Parallel()
	if gstvideo.Minor() < 24 {
		noCUDATemplate(t)
		return
	}
	p := pipetest.Play(t, nil, "videotestsrc num-buffers=1 ! gpuupload vendor=cpu ! gpudownload vendor=cpu ! "+inCUDA+" ! fakesink")
	if m := p.Failure(); !strings.Contains(m.Text+m.Debug, "not-negotiated") && !strings.Contains(m.Text, "CUDA") {
		t.Errorf("got %+v", m)
	}
}

// libgsthip works through HIP, and knows nothing of queues that were made through HSA.
func TestHIPMemoryIsNotOfferedOnHSA(t *testing.T) {
	amdtest.Run(t, amdtest.HSA, func(t *testing.T, _ *amdtest.StandIn) { notOffered(t, devtest.Open(t, device.AMD), "HIPMemory") })
}
