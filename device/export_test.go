package device

import "github.com/gstgpu/gstgpu/device/internal/staging"

// Restage gives the device other staging sizes, until undo.
func (d *Device) Restage(t staging.Tuning) (undo func() error) {
	usual := d.staging
	d.staging = staging.NewTuned(d.drv, t)
	return func() error {
		usual, d.staging = d.staging, usual
		return usual.Free()
	}
}
