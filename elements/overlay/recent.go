package overlay

// recent remembers something about the last few labels. It is several times quicker than a map, which counts when each of
// a hundred regions has its label looked up for its box and for its text. It keeps nothing for an empty label.
type recent[T any] [64]struct {
	label string
	value T
}

func (r *recent[T]) slot(label string) int {
	return (int(label[0])*7 + int(label[len(label)-1])*3 + len(label)) % len(r)
}

func (r *recent[T]) get(label string) (value T, known bool) {
	if label == "" {
		return value, false
	}
	e := &r[r.slot(label)]
	return e.value, e.label == label
}

// put keeps the label, so that must not be borrowed.
func (r *recent[T]) put(label string, value T) {
	if label != "" {
		e := &r[r.slot(label)]
		e.label, e.value = label, value
	}
}
