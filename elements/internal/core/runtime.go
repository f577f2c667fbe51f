// Package core is the runtime under every element, whichever of GStreamer's base classes it derives from.
//
// A [Runtime] owns the element's device, its stream, its inputs and outputs with their programs, and its error state.
// A base class only passes on its state changes, caps and buffers:
//
//	NULL to READY     the device is found (core.c does this for the class)
//	READY to PAUSED   [Runtime.Start] takes a stream
//	caps              [Fixate], then [Input.Configure], [Output.Configure] and [Output.Prepare]
//	each frame        [Input.Source] for each input, then [Runtime.Run], or [Runtime.Promise] and after the push [Runtime.Settle]
//
// promise.go and fusion.go say how neighbouring elements come to launch once, and compile.go says who waits for the compiler.
package core

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Runtime is one element's share of a device. Unless a method says otherwise, it is for the streaming thread, or
// for the thread that changes the state while none streams.
type Runtime struct {
	// Choice holds the properties vendor and device-id.
	Choice *object.Settings[object.Choice]

	el     ref.Element // borrowed: the Go side goes when the object does
	holder link.Holder
	device *device.Device // from READY up
	stream *device.Stream // from PAUSED up

	failed    atomic.Bool            // an error has been posted, and nothing has worked since
	explained atomic.Bool            // a warning has named a kind of memory that the device cannot use
	warned    atomic.Pointer[string] // the last warning about caps

	live atomic.Bool // the stream comes in real time, and so cannot wait
	// running is set once a frame's work has been queued or promised. paced is set once pace has asked the present inputs
	// whether they are live.
	running, paced     bool
	processed, dropped uint64 // frames, for QoS messages

	// mu guards the rest, and the stream, ports and programs: a pad may be released, and a promised frame made, on any thread.
	// The lock order is from downstream to upstream: an element may lock the mutex of an element upstream while it holds its
	// own.
	mu      sync.Mutex
	inputs  []*Input
	outputs []*Output
	fuses   bool // GST_GPU_FUSE allows it
	waiting patience

	// These are kept so that a frame allocates nothing.
	reads  []read
	planes []convert.Planes
}

// Owner is the Go side of an element that has a runtime.
type Owner interface {
	object.Instance
	Runtime() *Runtime
}

// New gives the runtime of a new element, with no inputs or outputs yet.
func New(el ref.Element) *Runtime {
	return &Runtime{el: el, Choice: object.NewSettings(object.AnyDevice)}
}

// Element is the element, for logging and posting.
func (r *Runtime) Element() ref.Element { return r.el }

// Report posts err, if there is one, and says whether all is well. Sticky caps are offered again after a failure,
// and a failed device fails again on closing, so only the first error is posted. It is for any thread.
func (r *Runtime) Report(err error) bool {
	switch {
	case err == nil, errors.Is(err, errPosted):
	case r.failed.Swap(true):
		report.Warnf(r.el, "%v", err)
	default:
		report.PostError(r.el, err)
	}
	return err == nil
}

// Recovered says that the element works again, so that its next error is posted.
func (r *Runtime) Recovered() { r.failed.Store(false) }

// Guard reports a panic as an error. Every function that C calls defers it, and after a panic returns zero.
func (r *Runtime) Guard() {
	if p := recover(); p != nil {
		r.Report(report.PanicError(p))
	}
}

func (r *Runtime) open() (err error) {
	r.Recovered()
	r.explained.Store(false)
	r.warned.Store(nil)
	choice := inherit(r.el, r.Choice.Load())
	r.holder.Want(choice.Vendor, choice.DeviceID)
	if r.device, err = r.holder.Ensure(r.el); err != nil {
		r.close()
	}
	return err
}

func (r *Runtime) close() {
	r.device = nil
	r.holder.Release()
}

// Start takes a stream.
func (r *Runtime) Start() (err error) {
	r.Recovered()
	if r.device == nil {
		return errors.New("the element has no device: set it to READY before activating its pads")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fuses, err = fusionAllowed(); err != nil {
		return err
	}
	r.stream, err = r.device.ShareStream()
	return err
}

// Stop waits for the queued work and frees what streaming needed. The inputs and outputs stay, with no caps or work.
func (r *Runtime) Stop() error {
	r.live.Store(false)
	r.running, r.paced, r.processed, r.dropped = false, false, 0, 0
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream == nil {
		return nil
	}
	for _, out := range r.outputs {
		out.keepAll()
	}
	errs := []error{r.stream.Sync()}
	for _, out := range r.outputs {
		errs = append(errs, out.reset())
	}
	for _, in := range r.inputs {
		errs = append(errs, in.reset())
	}
	errs = append(errs, r.stream.Close())
	r.stream = nil
	return errors.Join(errs...)
}

// FollowUpstream moves an element whose device nobody chose to the device that its frames will come from. This cannot be
// settled on leaving NULL, as a decoder that decodebin plugs does not exist yet. FollowUpstream then takes the stream of the
// element of ours that feeds it, if one does. Call it with the pad's first caps, before any input or output is configured.
func (r *Runtime) FollowUpstream(sink ref.Pad, caps ref.Caps) error {
	if err := r.followDevice(sink, caps); err != nil {
		return err
	}
	return r.followStream(sink)
}

func (r *Runtime) followDevice(sink ref.Pad, caps ref.Caps) error {
	better, err := r.holder.Upstream(sink, gpumem.ContextTypeOf(caps))
	if better == nil {
		return err
	}
	err = r.Stop()
	r.device = better.Device()
	if err = errors.Join(err, r.holder.Replace(better)); err != nil {
		return err
	}
	return r.Start()
}

// Propose answers an allocation query that came to a sink pad, and reports whether it did. With crops, upstream may
// use the crop meta. It is for the pad's thread.
func (r *Runtime) Propose(sink ref.Pad, q ref.Query, crops bool) bool {
	err := gpumem.Propose(r.el, &r.holder, sink, q, crops)
	if err != nil {
		// Upstream can do without a proposal.
		report.Warnf(r.el, "no pool to offer upstream: %v", err)
	}
	return err == nil
}
