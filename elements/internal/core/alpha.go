package core

// #include "alpha.h"
import "C"

import "github.com/gstgpu/gstgpu/internal/ref"

// AlphaIsBlended reports whether a transform's frames reach a compositor, which has a use for their alpha.
func AlphaIsBlended(transform ref.Element) bool {
	return C.gstgpu_alpha_is_blended((*C.GstBaseTransform)(transform).srcpad) != 0
}
