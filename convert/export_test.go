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
	r.programs.source = func(key programKey) rtc.Program {
		p := key.wholeProgram()
		p.Source = gpuOnHost + p.Source
		for i, unit := range p.Units {
			if p.Units[i] = gpuOnHost + unit; key.parts == nil {
				p.Units[i] = "#define KERNEL_UNIT\n" + p.Units[i]
			}
		}
		// The frames are small, and forced inlining would take longer than it saves.
		p.Options = []string{"-O1", "-Dalways_inline=unused", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"}
		return p
	}
	return r
}

// StackBytes gives the stack of the kernel that aligned frames run.
func (r *Runner) StackBytes() int { return r.best.all[0].kernel.StackBytes() }

// Variant names the kernel that aligned frames run.
func (r *Runner) Variant() string { return r.best.variant.name() }

// Launches gives how many launches a Run makes.
func (r *Runner) Launches() int { return len(r.best.all) }

// Access gives what is made of a kernel's source: -1 if it reads its own pixel alone, 0 if anywhere, or else its reach.
func Access(source string) int { return int(scanKernel(source).seen) }

// AwaitCompiles waits for every compile that the runner has started.
func (r *Runner) AwaitCompiles() error { return r.await(r.programs.all) }

// TakeAllAsLarge has small frames run the kernels whose windows are constants, as large ones do.
func (r *Runner) TakeAllAsLarge() { r.allLarge = true }

// Slides reports how many passes of the prepared work slide, or -1 if its windows are not constants.
func (r *Runner) Slides() int {
	w := r.best.variant.windows
	if w == (fixedWindows{}) {
		return -1
	}
	return int(min(w.slide[0], 1) + min(w.slide[1], 1))
}
