package hip

// Each constant, struct and field here is followed by its name in HIP's headers, which a test holds it to.

const (
	hostToDevice   = 1 // hipMemcpyHostToDevice
	deviceToHost   = 2 // hipMemcpyDeviceToHost
	deviceToDevice = 3 // hipMemcpyDeviceToDevice
)

// properties is the struct of ROCm 5, which ROCm 6 and 7 still fill under the name R0000.
type properties struct { // hipDeviceProp_t
	name       [256]byte // name
	_          [10]uint64
	processors int32 // multiProcessorCount
	_          [14]int32
	target     [256]byte // gcnArchName
	_          [35]int32
}
