package convert

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
)

// Total is a field of the Totals that an [Effect] measures.
type Total struct {
	Name string
	Kind TotalKind
	// Length, unless zero, makes the field an array of so many.
	Length int
	// Bins is the size of a histogram.
	Bins int
}

// TotalKind is how the pixels' shares of a [Total] combine.
type TotalKind int

// The kinds of total. The first three are floats in the kernel, which start at 0, +∞ and -∞. A sum is exact if each
// pixel adds a whole number of up to 65,535.
const (
	Sum TotalKind = iota
	Minimum
	Maximum
	Histogram
)

// Limits on an effect's totals, which must fit in a GPU's shared memory.
const (
	maxNumbers = 32
	maxBins    = 4096
)

// exactPixels is the most pixels whose values are added up in a float before that sum goes into a double, so that sums of 16-bit
// numbers stay exact. A GPU's thread takes only threadPixels, since that gives more threads to run at once.
const (
	exactPixels  = 256
	threadPixels = 64
)

// tally is the size of some totals. In memory they are 8 bytes for each number, and then 4 for each bin.
type tally struct {
	// kinds has a digit for each number, which is its TotalKind.
	kinds string
	bins  int
}

// blankTotals is the zeroed memory in which a launch accumulates its totals and counts the tiles that are done. Each runner
// uploads a copy of its own, and kernel/measure.h zeroes that again at the end of each launch.
var blankTotals = NewTable(make([]uint32, 2*maxNumbers+maxBins+2))

func tallyOf(totals []Total) (t tally, err error) {
	for _, total := range totals {
		count := max(total.Length, 1)
		switch {
		case total.Kind < Sum || total.Kind > Histogram || total.Length < 0:
			return t, fmt.Errorf("the total %s must be a Sum, Minimum, Maximum or Histogram, or an array of those", total.Name)
		case total.Kind != Histogram:
			t.kinds += strings.Repeat(number(total.Kind), min(count, maxNumbers+1))
		case total.Bins < 1:
			return t, fmt.Errorf("the histogram %s has no bins", total.Name)
		default:
			t.bins += min(count, maxBins+1) * min(total.Bins, maxBins+1)
		}
	}
	if len(t.kinds) > maxNumbers || t.bins > maxBins {
		return t, fmt.Errorf("there are too many totals: the limits are %d sums and extremes, and %d bins in all", maxNumbers, maxBins)
	}
	return t, nil
}

// TotalsSize is the bytes that Run writes for an [Effect] with these totals.
func TotalsSize(totals []Total) int {
	numbers, bins := countTotals(totals)
	return 8*numbers + 4*bins
}

// countTotals gives the sizes in the totals' tally. It is called for every frame, and so builds no string.
func countTotals(totals []Total) (numbers, bins int) {
	for _, total := range totals {
		if count := max(total.Length, 1); total.Kind == Histogram {
			bins += count * total.Bins
		} else {
			numbers += count
		}
	}
	return numbers, bins
}

// ReadTotals decodes the bytes that Run wrote for an [Effect] with these totals. It appends a number for each element of each
// total, or for each bin of a histogram, in their order.
func ReadTotals(to []float64, totals []Total, data []byte) []float64 {
	count, _ := countTotals(totals)
	numbers, bins := data, data[8*count:]
	for _, total := range totals {
		for range max(total.Length, 1) {
			if total.Kind != Histogram {
				to, numbers = append(to, math.Float64frombits(binary.NativeEndian.Uint64(numbers))), numbers[8:]
				continue
			}
			for range total.Bins {
				to, bins = append(to, float64(binary.NativeEndian.Uint32(bins))), bins[4:]
			}
		}
	}
	return to
}

// source describes the totals to kernel/measure.h.
func (t tally) source() string {
	var s text
	s.define(define{"NUMBERS", number(len(t.kinds))}, define{"BINS", number(t.bins)}, define{"SUM", number(Sum)}, define{"MINIMUM", number(Minimum)},
		define{"EXACT_PIXELS", number(exactPixels)}, define{"THREAD_PIXELS", number(threadPixels)})
	s.line("TABLE int KINDS[] = {", strings.Join(slices.Concat(strings.Split(t.kinds, ""), []string{"/* so that there is one */ 0"}), ", "), "};")
	return s.String()
}

// coverToMeasure gives each thread a column of blocks.
func (key programKey) coverToMeasure() cover {
	t := key.kernels()[0].tally
	return cover{
		tile:        image.Pt(blocksAcross*key.block.X, threads/blocksAcross*threadPixels/key.block.X),
		sharedBytes: 8*threads + 4*(t.bins+len(t.kinds)*(threads+1)+1),
	}
}
