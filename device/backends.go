package device

import "github.com/gstgpu/gstgpu/device/internal/driver"

// backends gives the ways to reach a vendor's devices. The first that lists any is used.
func backends(v Vendor) []*driver.Backend {
	switch v {
	default:
		return nil
	}
}
