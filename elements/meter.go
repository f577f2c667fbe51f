package elements

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/elements/internal/object"
)

// The fields of a [Meter]'s totals. Sum, Minimum and Maximum are floats that the kernel updates itself, and start at 0, +∞ and
// -∞ respectively. A sum is exact if each pixel adds a whole number of up to 65,535. An array of Count is a histogram, which
// the kernel adds to with count(t->NAME, bin).
type (
	Sum     float64
	Minimum float64
	Maximum float64
	Count   uint32
)

// Meter is source that defines
//
//	DEVICE void measure(Image in, int x, int y, Params p, Totals *t)
//
// which is called once for each pixel. Its Params are those of a [Kernel]. Its Totals are the exported fields of the struct T:
// each a [Sum], [Minimum], [Maximum] or histogram, or an array of those. There may be 32 numbers and 4,096 bins.
type Meter[P, T any] struct {
	// Name stands for the source in the compiler's messages.
	Name, Source string

	compiled
	totals  []convert.Total
	indices [][]int
}

var totalKinds = map[reflect.Type]convert.TotalKind{
	reflect.TypeFor[Sum](): convert.Sum, reflect.TypeFor[Minimum](): convert.Minimum, reflect.TypeFor[Maximum](): convert.Maximum,
}

func totalOf(name string, t reflect.Type) (convert.Total, error) {
	total := convert.Total{Name: strings.ReplaceAll(name, "-", "_")}
	isHistogram := func() bool { return t.Kind() == reflect.Array && t.Elem() == reflect.TypeFor[Count]() }
	if t.Kind() == reflect.Array && t.Len() > 0 && !isHistogram() {
		total.Length, t = t.Len(), t.Elem()
	}
	var known bool
	if total.Kind, known = totalKinds[t]; isHistogram() {
		total.Kind, total.Bins = convert.Histogram, t.Len()
	} else if !known {
		return total, fmt.Errorf("the total %s must be a Sum, a Minimum, a Maximum or an array of Count, or an array of those", name)
	}
	return total, nil
}

func (m *Meter[P, T]) readTotals() error {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Struct {
		for name, f := range object.Fields(t) {
			total, err := totalOf(name, f.Type)
			if err != nil {
				return err
			}
			m.totals, m.indices = append(m.totals, total), append(m.indices, f.Index)
		}
	}
	if len(m.totals) == 0 {
		return fmt.Errorf("the totals are a %v: use a struct with exported fields", t)
	}
	return nil
}

// fill sets a field from the first of the results, and returns the rest.
func fill(v reflect.Value, results []float64) []float64 {
	switch {
	case v.CanFloat():
		v.SetFloat(results[0])
	case v.CanUint():
		v.SetUint(uint64(results[0]))
	default:
		for i := range v.Len() {
			results = fill(v.Index(i), results)
		}
		return results
	}
	return results[1:]
}

// Run adds a step that measures a picture. The stream does not wait for it: the callback (then) is called on the streaming
// thread when the results are back, which on a GPU is usually as the next frame comes. The calls keep their order, and the last
// is made before EOS is sent downstream.
func (m *Meter[P, T]) Run(f *Frame, in Picture, params P, then func(r *Report, totals *T)) {
	m.once.Do(func() {
		if m.read(m.Name, m.Source, reflect.TypeFor[P]()); m.err == nil {
			m.err = m.readTotals()
		}
	})
	e, pictures, ok := m.step(f, m.Name, in, reflect.ValueOf(params))
	if !ok {
		return
	}
	e.Totals = m.totals
	f.inner.Add(flow.Step{Work: e, Pictures: pictures, Then: func(r *flow.Report, results []float64) {
		totals := new(T)
		for _, index := range m.indices {
			results = fill(reflect.ValueOf(totals).Elem().FieldByIndex(index), results)
		}
		then(&Report{Time: r.Stream, Duration: r.Duration, Number: r.Number, inner: r}, totals)
	}})
}

// Report is the frame that a [Meter] has measured. It is good until the function that it was given to returns.
type Report struct {
	// These are as the [Frame] had them.
	Time, Duration time.Duration
	Number         int64

	inner *flow.Report
}

// Post puts an element message on the bus. It has the frame's timestamp, stream-time, running-time, duration and number
// (frame), and the exported fields of a struct, named as properties are. Those are numbers, booleans, strings, and arrays or
// slices of them. A [time.Duration] is a clock time, and a nil slice is left out.
func Post[F any](r *Report, name string, fields F) { r.inner.Post(name, reflect.ValueOf(fields)) }

// Attach gives the frame a GstCustomMeta of that name, with fields as for [Post]. It needs [Processor.Attaches].
func Attach[F any](r *Report, name string, fields F) { r.inner.Attach(name, reflect.ValueOf(fields)) }
