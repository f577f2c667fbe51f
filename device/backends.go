package device

import (
	"github.com/gstgpu/gstgpu/device/cpu"
	"github.com/gstgpu/gstgpu/device/cuda"
	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// backends gives the ways to reach a vendor's devices. The first that lists any is used.
func backends(v Vendor) []*driver.Backend {
	switch v {
	case NVIDIA:
		return []*driver.Backend{cuda.Backend}
	case CPU:
		return []*driver.Backend{cpu.Backend}
	default:
		return nil
	}
}
