package gstcaps

// #include "caps.h"
import "C"

import (
	"crypto/sha256"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// While a pipeline starts, each element is asked the same few questions about caps dozens of times, and our caps list a hundred
// formats in each kind of memory. Reading such caps is far quicker than intersecting them, so the process remembers its results.

// digest stands for the contents of caps, including the order of their structures and lists.
type digest [sha256.Size]byte

// question is a computation and its inputs.
type question struct {
	step   string
	inputs [2]digest
}

// The memo is emptied when it would exceed either limit. Caps take up to about 60 KB.
const (
	maxResults   = 128
	maxQuestions = 4096
)

var memo = struct {
	sync.Mutex
	answers map[question]ref.Caps
	results map[digest]ref.Caps // each holds a reference, which also keeps others from changing the caps
	digests map[ref.Caps]digest // of the results
	lasting map[ref.Caps]digest // of the caps given to Lasting
}{answers: map[question]ref.Caps{}, results: map[digest]ref.Caps{}, digests: map[ref.Caps]digest{}, lasting: map[ref.Caps]digest{}}

// Recall gives what compute gives, and calls it only if the result is not remembered. The result must depend on nothing but
// the name of the step and the contents of first and second, which may be nil. The caller releases it, and must not change it.
func Recall(step string, first, second ref.Caps, compute func() ref.Caps) ref.Caps {
	a, readA := digestOf(first)
	b, readB := digestOf(second)
	if !readA || !readB {
		return compute()
	}
	q := question{step, [2]digest{a, b}}
	if known := recall(q); known != nil {
		return known
	}
	return remember(q, compute())
}

// Meet is [Intersect], through [Recall].
func Meet(first, second ref.Caps) ref.Caps {
	return Recall("meet", first, second, func() ref.Caps { return Intersect(first, second) })
}

// Unite is [Join], through [Recall].
func Unite(first, second ref.Caps) ref.Caps {
	defer Unref(first)
	defer Unref(second)
	return Recall("unite", first, second, func() ref.Caps { return Join(Ref(first), Ref(second)) })
}

// Lasting says that the caps will never be changed or freed, so that [Recall] need not read them each time.
func Lasting(caps ref.Caps) {
	if d, read := digestOf(caps); read {
		memo.Lock()
		defer memo.Unlock()
		memo.lasting[caps] = d
	}
}

// Forget releases all that [Recall] has remembered.
func Forget() {
	memo.Lock()
	defer memo.Unlock()
	forget()
}

func forget() {
	for _, caps := range memo.results {
		Unref(caps)
	}
	clear(memo.answers)
	clear(memo.results)
	clear(memo.digests)
}

func recall(q question) ref.Caps {
	memo.Lock()
	defer memo.Unlock()
	if caps := memo.answers[q]; caps != nil {
		return Ref(caps)
	}
	return nil
}

// remember takes ownership of the answer, and returns a reference to caps with the same contents.
func remember(q question, answer ref.Caps) ref.Caps {
	d, read := digestOf(answer)
	if !read {
		return answer
	}
	memo.Lock()
	defer memo.Unlock()
	if len(memo.results) >= maxResults || len(memo.answers) >= maxQuestions {
		forget()
	}
	if memo.results[d] == nil {
		// The answer may be one of the inputs, whose owner expects to have it to itself again.
		answer = writable(answer)
		memo.results[d], memo.digests[answer] = answer, d
	} else {
		Unref(answer)
	}
	memo.answers[q] = memo.results[d]
	return Ref(memo.results[d])
}

// digestOf fails for caps with a value that has no spelling, such as an object.
func digestOf(caps ref.Caps) (d digest, read bool) {
	if caps == nil {
		return d, true
	}
	memo.Lock()
	if d, read = memo.digests[caps]; !read {
		d, read = memo.lasting[caps]
	}
	memo.Unlock()
	if read {
		return d, true
	}
	text := C.g_string_sized_new(8192)
	defer C.g_string_free(text, C.TRUE)
	if C.gstgpu_spell_caps(text, (*C.GstCaps)(caps)) == 0 {
		return d, false
	}
	return sha256.Sum256(unsafe.Slice((*byte)(unsafe.Pointer(text.str)), text.len)), true
}
