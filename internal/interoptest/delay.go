package interoptest

import (
	_ "embed"
	"encoding/binary"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/devtest"
	"github.com/gstgpu/gstgpu/rtc"
)

//go:embed kernels/delay.cu
var delaySource string

// Delayer gives a function that queues a kernel that takes a given time.
func Delayer(t testing.TB, s *device.Stream) func(time.Duration) {
	t.Helper()
	k := devtest.Kernel(t, s.Device(), rtc.Program{Name: "delay.cu", Source: delaySource}, "delay")
	return func(d time.Duration) {
		if err := s.Launch(k, device.Launch{Args: binary.LittleEndian.AppendUint64(nil, uint64(d))}); err != nil {
			t.Error(err)
		}
	}
}
