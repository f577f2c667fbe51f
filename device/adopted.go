package device

// Adopted reports whether the device works in a context from [Adopt] that is not the GPU's primary one.
func (d *Device) Adopted() bool { return d.adopted }
