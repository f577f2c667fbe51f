package device

import (
	"fmt"
	"os"

	"github.com/gstgpu/gstgpu/device/cpu"
	"github.com/gstgpu/gstgpu/device/cuda"
	"github.com/gstgpu/gstgpu/device/hip"
	"github.com/gstgpu/gstgpu/device/hsa"
	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// backends gives the ways to reach a vendor's devices. The first that lists any is used.
func backends(v Vendor) []*driver.Backend {
	switch v {
	case NVIDIA:
		return []*driver.Backend{cuda.Backend}
	case AMD:
		return amdBackends()
	case CPU:
		return []*driver.Backend{cpu.Backend}
	default:
		return nil
	}
}

func amdBackends() []*driver.Backend {
	const variable = "GST_GPU_AMD_RUNTIME"
	switch name := os.Getenv(variable); name {
	case "":
		return []*driver.Backend{hip.Backend, hsa.Backend}
	case hip.Backend.Name:
		return []*driver.Backend{hip.Backend}
	case hsa.Backend.Name:
		return []*driver.Backend{hsa.Backend}
	default:
		return []*driver.Backend{{List: func() ([]driver.Info, error) {
			return nil, fmt.Errorf("%s is %q: set it to hip or hsa, or unset it", variable, name)
		}}}
	}
}
