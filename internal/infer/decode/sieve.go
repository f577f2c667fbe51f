package decode

import (
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"structs"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/rtc"
)

//go:embed sieve.cu
var source string

// lanes is the size of a group of threads.
const lanes = 128

// Program is the same for every model and device.
var Program = rtc.Program{Name: "sieve", Source: source, Defines: map[string]string{
	"LANES": strconv.Itoa(lanes), "FLOAT32": number(model.Float32), "FLOAT16": number(model.Float16), "UINT8": number(model.Uint8),
}}

func number(t model.Type) string { return strconv.Itoa(int(t)) }

// Candidate is a row that has passed the threshold. Its box is in the pixels of the model's input, and a classifier's is zero.
type Candidate struct {
	_                   structs.HostLayout
	Picture, Row, Class int32
	Score               float32
	X0, Y0, X1, Y1      float32
}

type tableArgs struct {
	_                    structs.HostLayout
	data                 device.Pointer
	picture, row, column int64
	kind, _              int32
}

type args struct {
	_                                     structs.HostLayout
	boxes, scores                         tableArgs
	count, kept                           device.Pointer
	rows, firstScore, firstClass, classes int32
	objectness, classColumn, corners      int32
	threshold, unitX, unitY               float32
}

// candidateBytes is the size of a Candidate. The sieve's buffer starts with a slot of the same size that holds their count.
const candidateBytes = int(unsafe.Sizeof(Candidate{}))

// Sieve thresholds one batch at a time on the device, so that only what passes crosses to the host.
// The zero value is ready.
type Sieve struct {
	module         *device.Module
	boxes, classes *device.Kernel
	kept           *device.Buffer
}

func (s *Sieve) load(d *device.Device) error {
	module, err := d.Load(Program)
	if err != nil {
		return err
	}
	if s.boxes, err = module.Kernel("sift_boxes"); err == nil {
		s.classes, err = module.Kernel("sift_classes")
	}
	if err != nil {
		return errors.Join(err, module.Release())
	}
	s.module = module
	return nil
}

func (t table) args(outputs []model.Tensor) tableArgs {
	out, elements := outputs[t.output], 1
	for _, dim := range out.Dims[1:] {
		elements *= dim
	}
	return tableArgs{data: out.Data, picture: int64(elements), row: int64(t.row), column: int64(t.column), kind: int32(out.Type)}
}

// Queue queues the thresholding of outputs in device memory. Only their first pictures entries are read. The results of the
// previous call must have been collected.
func (s *Sieve) Queue(stream *device.Stream, l Layout, outputs []model.Tensor, pictures int, threshold float32) (err error) {
	if s.module == nil {
		if err := s.load(stream.Device()); err != nil {
			return err
		}
	}
	// There is room for every row, so none is lost however many pass.
	if size := (1 + pictures*l.rows) * candidateBytes; s.kept == nil || s.kept.Size() < size {
		if err = s.releaseKept(); err == nil {
			s.kept, err = stream.Device().Alloc(size)
		}
		if err != nil {
			return err
		}
	}
	var zero [4]byte
	if err := stream.Upload(s.kept.Pointer(), zero[:], device.Rows{Bytes: len(zero), Count: 1}); err != nil || l.rows == 0 {
		return err
	}
	a := args{
		boxes: l.boxes.args(outputs), scores: l.scores.args(outputs), count: s.kept.Pointer(), kept: s.kept.Pointer() + device.Pointer(candidateBytes),
		rows: int32(l.rows), firstScore: int32(l.firstScore), firstClass: int32(l.firstClass), classes: int32(l.classes),
		objectness: int32(l.objectness), classColumn: int32(l.classColumn), threshold: threshold, unitX: float32(l.unit.X), unitY: float32(l.unit.Y),
	}
	if l.corners {
		a.corners = 1
	}
	kernel := s.boxes
	if l.Decoder == Classify {
		kernel = s.classes
	}
	return stream.Launch(kernel, device.Launch{
		Grid: [3]int{(l.rows + lanes - 1) / lanes, pictures}, Block: [3]int{lanes}, Args: unsafe.Slice((*byte)(unsafe.Pointer(&a)), unsafe.Sizeof(a)),
	})
}

// Collect gives the candidates that passed, in no particular order. The work from Queue must be done, or be ordered before
// this stream's.
func (s *Sieve) Collect(stream *device.Stream) ([]Candidate, error) {
	var count uint32
	if err := stream.Download(unsafe.Slice((*byte)(unsafe.Pointer(&count)), 4), s.kept.Pointer(), device.Rows{Bytes: 4, Count: 1}); err != nil {
		return nil, err
	}
	size := int(count) * candidateBytes
	if size+candidateBytes > s.kept.Size() {
		return nil, fmt.Errorf("the device counts %d results, which is more than there are rows: its memory has been overwritten", count)
	}
	kept := make([]Candidate, count)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(kept))), size)
	return kept, stream.Download(bytes, s.kept.Pointer()+device.Pointer(candidateBytes), device.Rows{Bytes: size, Count: 1})
}

func (s *Sieve) releaseKept() error {
	kept := s.kept
	if s.kept = nil; kept == nil {
		return nil
	}
	return kept.Release(nil)
}

// Close frees the sieve, whose work must be done.
func (s *Sieve) Close() error {
	err := s.releaseKept()
	if s.module != nil {
		err = errors.Join(err, s.module.Release())
	}
	*s = Sieve{}
	return err
}
