package convert

import (
	"slices"
	"unsafe"
)

// An effect often differs from the previous one only in its numbers: the time, say, or which field is wanted. The new numbers are
// then written into the existing launches, which is many times cheaper than planning those again.

// retune makes e the runner's work if only its numbers are new, and reports whether it did.
func (r *Runner) retune(e *Effect) bool {
	if r.job == nil || r.job.effect == nil || !r.job.effect.sameShape(e) {
		return false
	}
	l := &r.job.sheets[0].layers[0]
	use := l.path.steps[len(l.path.steps)-1].kernel
	copy(use.params, e.Params)
	for i, m := range e.Members {
		use.members[i].Value = m.Value
	}
	// The constants end with the kernel's parameters, and then the matrix into the output.
	end := len(l.constants) - int(unsafe.Sizeof([3][4]float32{}))
	r.tuned = use.appendParams(r.tuned[:0], func(slot) {})
	start := end - len(r.tuned)
	copy(l.constants[start:], r.tuned)
	for _, ls := range [...]*launches{r.best, r.unaligned} {
		if ls != nil {
			copy(ls.all[0].spec.Args[outputBytes+fixedLayerBytes+start:], r.tuned)
		}
	}
	return true
}

// sameShape reports whether two effects differ in no more than their numbers.
func (e *Effect) sameShape(other *Effect) bool {
	return e.In == other.In && e.Out == other.Out && e.Name == other.Name && e.Source == other.Source && e.Raw == other.Raw &&
		e.Options == other.Options && slices.Equal(e.Totals, other.Totals) && slices.EqualFunc(e.Members, other.Members, Member.sameShape) &&
		slices.EqualFunc(e.Params, other.Params, func(a, b Param) bool { return a.Name == b.Name && a.needsDouble() == b.needsDouble() })
}

func (e Effect) clone() *Effect {
	e.Params, e.Members, e.Totals = slices.Clone(e.Params), slices.Clone(e.Members), slices.Clone(e.Totals)
	return &e
}
