// Package decode turns a model's outputs into boxes and classes.
//
// A [Layout] says where those lie in the outputs. A [Sieve] keeps the rows that pass a threshold, on the device, and
// [Suppress] drops the boxes that overlap a better one.
package decode

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Decoder is a family of layouts, numbered as the property decoder has them.
type Decoder int

// The decoders.
const (
	Auto Decoder = iota
	None
	YOLO
	SSD
	Classify
)

func (d Decoder) String() string { return [...]string{"auto", "none", "yolo", "ssd", "classify"}[d] }

// Choice is what an element knows of its model.
type Choice struct {
	Decoder Decoder
	// Labels counts the lines of the labels file, and is 0 if there is none.
	Labels int
}

// The limits on the outputs that a decoder reads. A row is a box that the model proposes, before the threshold.
const (
	MaxClasses = 1 << 17
	maxRows    = 1 << 20
	// maxBatchRows bounds a [Sieve]'s device memory to 1 GiB.
	maxBatchRows = 1 << 25
)

// absent stands for a column that a layout lacks.
const absent = -1

// table is one picture's part of an output, as a row for each candidate.
type table struct {
	output int
	// The distances, in elements, from one row and from one column to the next.
	row, column int
}

// Layout says where the answers lie in a model's outputs.
type Layout struct {
	// Decoder is never Auto or None.
	Decoder Decoder
	// FirstLabel is the class that the labels file starts with.
	FirstLabel int
	// Suppressed says that the model has dropped overlapping boxes itself.
	Suppressed bool

	rows          int
	boxes, scores table
	// Only classes firstClass to classes-1 are considered. The score of class k is in column firstScore+k.
	firstScore, firstClass, classes int
	// objectness is a column that multiplies the scores, and classColumn one that names the class. Either may be absent.
	objectness, classColumn int
	// corners says that a box is left, top, right and bottom, and not its centre and size. Multiplying its coordinates by
	// unit gives pixels of the model's input.
	corners bool
	unit    image.Point
}

// BoxOutput is the index of the output that holds the boxes.
func (l Layout) BoxOutput() int { return l.boxes.output }

// RowsAreChannels reports whether the layout is that of YOLOv8: each coordinate and each class has a row of the output.
func (l Layout) RowsAreChannels() bool {
	return l.Decoder == YOLO && l.boxes.row == 1 && l.objectness == absent
}

// shape gives an output's dimensions without the batch. It drops trailing dimensions of size 1 while more than least
// remain.
func shape(t model.Tensor, least int) []int {
	dims := t.Dims[1:]
	for len(dims) > least && dims[len(dims)-1] == 1 {
		dims = dims[:len(dims)-1]
	}
	// Some detectors give boxes as [N,1,4].
	if len(dims) == 3 && least == 2 && dims[1] == 1 {
		return []int{dims[0], dims[2]}
	}
	return dims
}

// errUnlike says that outputs do not have the shapes that a decoder reads.
var errUnlike = errors.New("unlike")

var decoders = []struct {
	Decoder
	reads string
	find  func(outputs []model.Tensor, input image.Point, labels int) (Layout, error)
}{
	{Classify, "one output of [batch,classes]", findClasses},
	{SSD, "two outputs, of [batch,N,classes] and [batch,N,4]", findSSD},
	{YOLO, "an output of [batch,4+classes,N], [batch,N,5+classes] or [batch,N,6]", findYOLO},
}

// Find works out the layout of outputs whose first dimension is the batch, for a model whose input has this size.
func (c Choice) Find(outputs []model.Tensor, input image.Point) (Layout, error) {
	var wanted []string
	for _, d := range decoders {
		if c.Decoder != Auto && c.Decoder != d.Decoder {
			continue
		}
		l, err := d.find(outputs, input, c.Labels)
		if !errors.Is(err, errUnlike) {
			l.Decoder = d.Decoder
			return l, cmp.Or(l.checkLimits(outputs[0].Dims[0]), err, l.checkTypes(outputs))
		}
		wanted = append(wanted, fmt.Sprintf("%v reads %s", d.Decoder, d.reads))
	}
	return Layout{}, fmt.Errorf("decoder=%v cannot read the outputs %s: %s. decoder=none passes on any outputs",
		c.Decoder, model.List(outputs), strings.Join(wanted, "; "))
}

func (l Layout) checkLimits(pictures int) error {
	switch {
	case l.classes > MaxClasses:
		return fmt.Errorf("it has %d classes, and the limit is %d", l.classes, MaxClasses)
	case l.rows > maxRows:
		return fmt.Errorf("it proposes %d boxes for a picture, and the limit is %d", l.rows, maxRows)
	case l.rows*pictures > maxBatchRows:
		return fmt.Errorf("it proposes %d boxes for a batch of %d, and the limit is %d: lower batch-size", l.rows*pictures, pictures, maxBatchRows)
	}
	return nil
}

func (l Layout) checkTypes(outputs []model.Tensor) error {
	for _, t := range []model.Tensor{outputs[l.boxes.output], outputs[l.scores.output]} {
		floating := t.Type == model.Float32 || t.Type == model.Float16 || t.Type == model.BFloat16
		if !floating && (t.Type != model.Uint8 || l.Decoder != Classify) {
			return fmt.Errorf("decoder=%v reads float32, float16 and bfloat16, and not the output %v", l.Decoder, t)
		}
	}
	return nil
}

func checkLabels(labels, classes int) error {
	if labels != 0 && labels != classes {
		return fmt.Errorf("the labels file has %d lines, but the model has %d classes", labels, classes)
	}
	return nil
}

func findClasses(outputs []model.Tensor, _ image.Point, labels int) (Layout, error) {
	if len(outputs) != 1 {
		return Layout{}, errUnlike
	}
	// Some classifiers give [batch,1,1,classes].
	dims := slices.DeleteFunc(slices.Clone(outputs[0].Dims[1:]), func(dim int) bool { return dim == 1 })
	if len(dims) > 1 || slices.Contains(dims, 0) {
		return Layout{}, errUnlike
	}
	l := Layout{rows: 1, scores: table{column: 1}, classes: append(dims, 1)[0], Suppressed: true}
	return l, checkLabels(labels, l.classes)
}

func findSSD(outputs []model.Tensor, input image.Point, labels int) (Layout, error) {
	if len(outputs) != 2 {
		return Layout{}, errUnlike
	}
	dims := [2][]int{shape(outputs[0], 2), shape(outputs[1], 2)}
	if len(dims[0]) != 2 || len(dims[1]) != 2 || dims[0][0] != dims[1][0] {
		return Layout{}, errUnlike
	}
	boxes := 0
	if dims[0][1] == 4 && dims[1][1] == 4 {
		named := func(t model.Tensor) bool { return strings.Contains(strings.ToLower(t.Name), "box") }
		if named(outputs[0]) == named(outputs[1]) {
			return Layout{}, fmt.Errorf(`either of the outputs %s could be the boxes: give that one a name with "box" in it`, model.List(outputs))
		}
		boxes = slices.IndexFunc(outputs, named)
	} else if dims[1][1] == 4 {
		boxes = 1
	}
	classes := dims[1-boxes][1]
	if dims[boxes][1] != 4 || classes < 2 {
		return Layout{}, errUnlike
	}
	l := Layout{
		rows: dims[0][0], boxes: table{boxes, 4, 1}, scores: table{1 - boxes, classes, 1}, firstClass: 1, classes: classes,
		objectness: absent, classColumn: absent, corners: true, unit: input,
	}
	// The labels file may leave out class 0, the background.
	if labels == classes-1 {
		l.FirstLabel = 1
	} else if err := checkLabels(labels, classes); err != nil {
		return l, fmt.Errorf("%w, of which the first is the background", err)
	}
	return l, nil
}

// cells counts the cells of YOLO's grids, which have strides of 8, 16, 32 and in the largest models 64.
func cells(input image.Point) (usual, largest int) {
	grid := func(stride int) int { return ((input.X + stride - 1) / stride) * ((input.Y + stride - 1) / stride) }
	usual = grid(8) + grid(16) + grid(32)
	return usual, usual + grid(64)
}

func findYOLO(outputs []model.Tensor, input image.Point, labels int) (Layout, error) {
	// Other outputs are the masks of a model that segments, or the grids that older exports add.
	flat := func(t model.Tensor) bool { return len(t.Dims) == 3 }
	output := slices.IndexFunc(outputs, flat)
	if output < 0 || slices.ContainsFunc(outputs[output+1:], flat) {
		return Layout{}, errUnlike
	}
	masks := 0
	if len(outputs) == 2 && len(outputs[1-output].Dims) == 4 {
		masks = outputs[1-output].Dims[1]
	}
	usual, largest := cells(input)
	perCell := func(n int) bool { return n == usual || n == largest }
	onGrids := func(n int) bool { return perCell(n) || n%3 == 0 && perCell(n/3) } // the older models have three anchors
	a, b := outputs[output].Dims[1], outputs[output].Dims[2]
	l := Layout{rows: a, boxes: table{output, b, 1}, firstScore: 4, objectness: absent, classColumn: absent, unit: image.Pt(1, 1)}

	switch {
	case b-masks == 6 && !onGrids(a):
		l.classes, l.classColumn, l.corners, l.Suppressed, l.scores = 1, 5, true, true, l.boxes
		return l, nil
	case onGrids(b) && !onGrids(a), onGrids(a) == onGrids(b) && (a < b && labels != b-masks-5 || labels > 0 && labels == a-masks-4):
		l.rows, l.boxes, l.classes = b, table{output, 1, b}, a-masks-4
	case perCell(a) && labels > 0 && labels == b-masks-4:
		l.classes = labels // YOLOv8 transposed, which only the labels tell from YOLOv6
	default:
		l.objectness, l.firstScore, l.classes = 4, 5, b-masks-5
	}
	if l.scores = l.boxes; l.classes < 1 {
		return l, errUnlike
	}
	return l, checkLabels(labels, l.classes)
}
