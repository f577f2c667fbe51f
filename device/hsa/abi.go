package hsa

// Each constant, struct and field here is followed by its name in ROCr's headers, which a test holds it to.

type (
	status uint32
	agent  uint64
	pool   uint64
	signal uint64
)

const (
	success           = 0      // HSA_STATUS_SUCCESS
	genericError      = 0x1000 // HSA_STATUS_ERROR
	invalidAllocation = 0x1003 // HSA_STATUS_ERROR_INVALID_ALLOCATION
	outOfResources    = 0x1008 // HSA_STATUS_ERROR_OUT_OF_RESOURCES
	incompatible      = 0x100d // HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS
	invalidCodeObject = 0x1010 // HSA_STATUS_ERROR_INVALID_CODE_OBJECT
	exception         = 0x1016 // HSA_STATUS_ERROR_EXCEPTION
	memoryFault       = 43     // HSA_STATUS_ERROR_MEMORY_FAULT

	agentName         = 0      // HSA_AGENT_INFO_NAME
	agentProfile      = 4      // HSA_AGENT_INFO_PROFILE
	agentQueueMin     = 13     // HSA_AGENT_INFO_QUEUE_MIN_SIZE
	agentQueueMax     = 14     // HSA_AGENT_INFO_QUEUE_MAX_SIZE
	agentKind         = 17     // HSA_AGENT_INFO_DEVICE
	agentComputeUnits = 0xa002 // HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT
	agentProduct      = 0xa009 // HSA_AMD_AGENT_INFO_PRODUCT_NAME
	agentFreeMemory   = 0xa015 // HSA_AMD_AGENT_INFO_MEMORY_AVAIL
	kindCPU           = 0      // HSA_DEVICE_TYPE_CPU
	kindGPU           = 1      // HSA_DEVICE_TYPE_GPU

	poolSegment     = 0 // HSA_AMD_MEMORY_POOL_INFO_SEGMENT
	poolFlags       = 1 // HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS
	poolSize        = 2 // HSA_AMD_MEMORY_POOL_INFO_SIZE
	poolAllocatable = 5 // HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED
	segmentGlobal   = 0 // HSA_AMD_SEGMENT_GLOBAL
	forKernargs     = 1 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
	fineGrained     = 2 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
	coarseGrained   = 4 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED

	hostToDevice   = 1 // hsaHostToDevice
	deviceToHost   = 2 // hsaDeviceToHost
	deviceToDevice = 3 // hsaDeviceToDevice

	roundingDefault    = 0  // HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT
	symbolKind         = 0  // HSA_EXECUTABLE_SYMBOL_INFO_TYPE
	symbolKernargSize  = 11 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE
	symbolGroupSize    = 13 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE
	symbolPrivateSize  = 14 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE
	symbolDynamicStack = 15 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK
	symbolObject       = 22 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT
	kindKernel         = 1  // HSA_SYMBOL_KIND_KERNEL

	queueMulti    = 0 // HSA_QUEUE_TYPE_MULTI
	conditionLess = 2 // HSA_SIGNAL_CONDITION_LT
	waitBlocked   = 0 // HSA_WAIT_STATE_BLOCKED

	packetVendor       = 0       // HSA_PACKET_TYPE_VENDOR_SPECIFIC
	packetDispatch     = 2       // HSA_PACKET_TYPE_KERNEL_DISPATCH
	packetBarrierAnd   = 3       // HSA_PACKET_TYPE_BARRIER_AND
	packetBarrierOr    = 5       // HSA_PACKET_TYPE_BARRIER_OR
	vendorBarrierValue = 2       // HSA_AMD_PACKET_TYPE_BARRIER_VALUE
	headerBarrier      = 1 << 8  // 1 << HSA_PACKET_HEADER_BARRIER
	headerAcquireAll   = 2 << 9  // HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
	headerReleaseAll   = 2 << 11 // HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE
	threeDimensions    = 3       // 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS
	packetSize         = 64      // sizeof(hsa_kernel_dispatch_packet_t)
)

type ring struct { // hsa_queue_t
	_        [2]uint32
	base     uintptr // base_address
	doorbell signal  // doorbell_signal
	size     uint32  // size
	_        [3]uint32
}

// A packet's first word, which holds its header, is written by itself.

type dispatchPacket struct { // hsa_kernel_dispatch_packet_t
	_           uint32
	block       [3]uint16 // workgroup_size_x
	_           uint16
	threads     [3]uint32 // grid_size_x
	privateSize uint32    // private_segment_size
	groupSize   uint32    // group_segment_size
	object      uint64    // kernel_object
	kernarg     uintptr   // kernarg_address
	_           uint64
	completion  signal // completion_signal
}

type barrierPacket struct { // hsa_barrier_and_packet_t, hsa_barrier_or_packet_t
	_          [2]uint32
	after      [5]signal // dep_signal
	_          uint64
	completion signal // completion_signal
}

type barrierValuePacket struct { // hsa_amd_barrier_value_packet_t
	_          [2]uint32
	watched    signal // signal
	value      int64  // value
	mask       int64  // mask
	condition  uint32 // cond
	_          [5]uint32
	completion signal // completion_signal
}

type pitchedPointer struct { // hsa_pitched_ptr_t
	base  uintptr // base
	pitch int     // pitch
	_     int
}

type extent struct { // hsa_dim3_t
	x uint32 // x
	y uint32 // y
	z uint32 // z
}

// Every kind of event names its agent in the same place.
type systemEvent struct { // hsa_amd_event_t
	_     uint32
	agent agent // memory_fault.agent
	_     [2]uint64
}
