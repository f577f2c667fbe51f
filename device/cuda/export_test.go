package cuda

import (
	"maps"
	"slices"
	"unsafe"
)

// Symbols lists what is bound.
func Symbols() []string { return slices.Collect(maps.Keys(new(library).symbols())) }

// Facts gives this package's constants and layouts as C expressions.
var Facts = map[string]int{
	"CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES":                                                  functionStackBytes,
	"CU_FUNC_ATTRIBUTE_PTX_VERSION":                                                       functionPTXVersion,
	"CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION":                               launchOverlap,
	"(long)CU_STREAM_PER_THREAD":                                                          lastDefaultStream,
	"sizeof(CUlaunchConfig)":                                                              int(unsafe.Sizeof(launchConfig{})),
	"__builtin_offsetof(CUlaunchConfig, blockDimX)":                                       int(unsafe.Offsetof(launchConfig{}.block)),
	"__builtin_offsetof(CUlaunchConfig, sharedMemBytes)":                                  int(unsafe.Offsetof(launchConfig{}.shared)),
	"__builtin_offsetof(CUlaunchConfig, hStream)":                                         int(unsafe.Offsetof(launchConfig{}.stream)),
	"__builtin_offsetof(CUlaunchConfig, attrs)":                                           int(unsafe.Offsetof(launchConfig{}.attributes)),
	"__builtin_offsetof(CUlaunchConfig, numAttrs)":                                        int(unsafe.Offsetof(launchConfig{}.count)),
	"sizeof(CUlaunchAttribute)":                                                           int(unsafe.Sizeof(launchAttribute{})),
	"__builtin_offsetof(CUlaunchAttribute, value.programmaticStreamSerializationAllowed)": int(unsafe.Offsetof(launchAttribute{}.value)),
	"CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST":                                             int(asSurface),
	"CU_RESOURCE_TYPE_ARRAY":                                                              int(resourceDescription{}.kind),
	"sizeof(CUDA_RESOURCE_DESC)":                                                          int(unsafe.Sizeof(resourceDescription{})),
	"__builtin_offsetof(CUDA_RESOURCE_DESC, res.array.hArray)":                            int(unsafe.Offsetof(resourceDescription{}.array)),
	"sizeof(CUDA_ARRAY_DESCRIPTOR)":                                                       int(unsafe.Sizeof(arrayDescription{})),
	"__builtin_offsetof(CUDA_ARRAY_DESCRIPTOR, Height)":                                   int(unsafe.Offsetof(arrayDescription{}.height)),
	"__builtin_offsetof(CUDA_ARRAY_DESCRIPTOR, Format)":                                   int(unsafe.Offsetof(arrayDescription{}.format)),
	"__builtin_offsetof(CUDA_ARRAY_DESCRIPTOR, NumChannels)":                              int(unsafe.Offsetof(arrayDescription{}.channels)),
	"CU_AD_FORMAT_UNSIGNED_INT8":                                                          unsigned8,
	"CU_AD_FORMAT_UNSIGNED_INT16":                                                         unsigned16,
	"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT":                                            attributeMultiprocessors,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR":                                        attributeComputeMajor,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR":                                        attributeComputeMinor,
}
