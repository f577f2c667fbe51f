package core

// #include "choice.h"
import "C"

import (
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// inherit returns the choice of device (vendor and device-id) to use. An element with neither a choice of its own nor a device
// context takes the choice of the nearest element upstream that has one. A pipeline starts from its sinks, so the last element
// would otherwise open the default device before an earlier one with, say, device-id=1 had its turn.
func inherit(el ref.Element, own object.Choice) object.Choice {
	if own != object.AnyDevice {
		return own
	}
	vendor, id := C.int(own.Vendor), C.int(own.DeviceID)
	C.gstgpu_ask_choice((*C.GstElement)(el), &vendor, &id)
	return object.Choice{Vendor: device.Vendor(vendor), DeviceID: int(id)}
}

// bequeath answers a context query that comes from inherit, if there is a choice to pass on.
func bequeath(q ref.Query, own object.Choice) bool {
	return own != object.AnyDevice && C.gstgpu_answer_choice((*C.GstQuery)(q), C.int(own.Vendor), C.int(own.DeviceID)) != 0
}
