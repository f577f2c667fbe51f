package device_test

import (
	"errors"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/devtest"
)

func TestSuite(t *testing.T) { devtest.Each(t, devtest.Suite) }

func TestFrameDoesNotAllocate(t *testing.T) { devtest.Each(t, testFrameAllocations) }

func testFrameAllocations(t *testing.T, d *device.Device) {
	s, e, add := devtest.Stream(t, d), devtest.Event(t, d), devtest.Kernel(t, d, devtest.Program(), "add")
	const size = 3 << 20
	p, frame := devtest.Alloc(t, d, size), make([]byte, size)
	l := devtest.Launch(p, devtest.Words, 1)
	allocations := testing.AllocsPerRun(50, func() {
		stream, event := d.WrapStream(s.Handle()), d.WrapEvent(e.Handle())
		devtest.Check(t, errors.Join(stream.Upload(p, frame, devtest.Flat(size)), stream.Upload(p, frame, devtest.Flat(64)),
			stream.Launch(add, l), stream.Record(&event), stream.Wait(&event), event.Sync(),
			stream.Download(frame, p, devtest.Flat(size)), stream.Sync()))
	})
	// The race detector empties pools at random.
	build, _ := debug.ReadBuildInfo()
	if allocations > 0 && !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Errorf("%v allocations a frame", allocations)
	}
}
