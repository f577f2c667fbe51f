package device

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/rtc"
)

// Vendor is a kind of device.
type Vendor int

// The vendors, in the order that Auto tries them.
const (
	// Auto is the vendor in GST_GPU_VENDOR, or else the first that has a device.
	Auto Vendor = iota
	NVIDIA
	AMD
	CPU
)

var vendorNames = []string{Auto: "auto", NVIDIA: "nvidia", AMD: "amd", CPU: "cpu"}

// String gives "auto", "nvidia", "amd" or "cpu".
func (v Vendor) String() string {
	if v < Auto || v > CPU {
		return fmt.Sprintf("Vendor(%d)", int(v))
	}
	return vendorNames[v]
}

// ParseVendor is the reverse of [Vendor.String]. It ignores case.
func ParseVendor(s string) (Vendor, error) {
	i := slices.Index(vendorNames, strings.ToLower(s))
	if i < 0 {
		return Auto, fmt.Errorf("unknown vendor %q: use one of %s", s, strings.Join(vendorNames, ", "))
	}
	return Vendor(i), nil
}

// Resolve replaces Auto by the vendor in GST_GPU_VENDOR, if that is set.
func (v Vendor) Resolve() (Vendor, error) {
	name := os.Getenv("GST_GPU_VENDOR")
	if v != Auto || name == "" {
		return v, nil
	}
	v, err := ParseVendor(name)
	if err != nil {
		return Auto, fmt.Errorf("GST_GPU_VENDOR: %w", err)
	}
	return v, nil
}

// Info describes a device.
type Info struct {
	Vendor Vendor
	// ID counts from 0 for each vendor.
	ID   int
	Name string
	// Backend is how the device is reached: "cuda", "hip", "hsa" or "cpu".
	Backend string
	// Target is what its kernels are compiled for.
	Target rtc.Target
	// Processors counts multiprocessors, compute units or, on the CPU, the threads in use.
	Processors int
}

// List gives a vendor's devices without opening them, or an error that says why there are none.
// For Auto it gives the devices of every vendor.
func List(v Vendor) ([]Info, error) {
	if v != Auto {
		_, infos, err := discover(v)
		return infos, err
	}
	var all []Info
	for v := NVIDIA; v <= CPU; v++ {
		_, infos, _ := discover(v)
		all = append(all, infos...)
	}
	return all, nil
}

func discover(v Vendor) (*driver.Backend, []Info, error) {
	var reasons error
	for _, b := range backends(v) {
		found, err := b.List()
		if err != nil {
			if reasons != nil {
				err = fmt.Errorf("%w; %w", reasons, err)
			}
			reasons = err
			continue
		}
		infos := make([]Info, len(found))
		for i, f := range found {
			infos[i] = Info{Vendor: v, ID: f.ID, Name: f.Name, Backend: b.Name, Target: f.Target, Processors: f.Processors}
		}
		return b, infos, nil
	}
	if reasons == nil {
		return nil, nil, fmt.Errorf("unknown vendor %v: use one of %s", v, strings.Join(vendorNames, ", "))
	}
	return nil, nil, fmt.Errorf("no %v device: %w", v, reasons)
}

func pick(infos []Info, id int) (Info, error) {
	if id == -1 {
		return infos[0], nil
	}
	present := make([]string, len(infos))
	for i, info := range infos {
		if info.ID == id {
			return info, nil
		}
		present[i] = fmt.Sprintf("%d (%s)", info.ID, info.Name)
	}
	return Info{}, fmt.Errorf("no %v device %d: set device-id to %s, or -1 for the first",
		infos[0].Vendor, id, strings.Join(present, ", "))
}
