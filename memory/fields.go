package memory

import "github.com/gstgpu/gstgpu/internal/shim"

// Label gives caps the fields that belong to a kind of memory, and takes away those of other kinds. Only an output
// needs any. It is for package elements.
func Label(s shim.Structure, feature string, output bool) {
	s.Remove("texture-target")
	if output && feature == featureGL {
		s.SetString("texture-target", "2D")
	}
}
