package cuda

import (
	"maps"
	"slices"
)

// Symbols lists what is bound.
func Symbols() []string { return slices.Collect(maps.Keys(new(library).symbols())) }

// Attributes gives the attributes in use by their C names.
var Attributes = map[string]int{
	"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT":     attributeMultiprocessors,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": attributeComputeMajor,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": attributeComputeMinor,
}
