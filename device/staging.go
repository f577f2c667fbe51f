package device

import (
	"errors"

	"github.com/gstgpu/gstgpu/device/internal/driver"
)

type staging struct{}

func (*staging) free(driver.Device) error { return nil }

func (*staging) upload(driver.Device, driver.Stream, driver.Pointer, []byte, driver.Rows) error {
	return errors.ErrUnsupported
}

func (*staging) download(driver.Device, driver.Stream, []byte, driver.Pointer, driver.Rows) error {
	return errors.ErrUnsupported
}
