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
	"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT":                                            attributeMultiprocessors,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR":                                        attributeComputeMajor,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR":                                        attributeComputeMinor,
}
