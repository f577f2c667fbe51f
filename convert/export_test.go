package convert

import (
	_ "embed"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

//go:embed testdata/gpu_on_host.h
var gpuOnHost string

// NewGPUScheduleRunner returns a runner that runs the GPU's kernels and launch shapes on the CPU
// device. A misaligned access traps, as it would on a GPU.
func NewGPUScheduleRunner(cpu *device.Device) *Runner {
	r := NewRunner(cpu)
	r.onHost = false
	r.programs.load = func(p rtc.Program) (*device.Module, error) {
		p.Source = gpuOnHost + p.Source
		// The frames are small, and forced inlining would take longer than it saves.
		p.Options = []string{"-O1", "-Dalways_inline=unused", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"}
		return cpu.Load(p)
	}
	return r
}

// StackBytes gives the stack of the kernel that aligned frames run.
func (r *Runner) StackBytes() int {
	if r.fast != nil {
		return r.fast[0].kernel.StackBytes()
	}
	return r.general[0].kernel.StackBytes()
}
