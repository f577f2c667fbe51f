package core

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
)

// SameWork reports whether two plans, or two effects, are the same in every way. It is false for other kinds of work.
func SameWork(a, b convert.Work) bool {
	switch a := a.(type) {
	case convert.Plan:
		b, ok := b.(convert.Plan)
		return ok && a == b
	case convert.Effect:
		b, ok := b.(convert.Effect)
		return ok && a.In == b.In && a.Out == b.Out && a.Name == b.Name && a.Source == b.Source && a.Raw == b.Raw && a.Options == b.Options &&
			slices.Equal(a.Params, b.Params) && slices.Equal(a.Members, b.Members) && slices.Equal(a.Totals, b.Totals)
	}
	return false
}
