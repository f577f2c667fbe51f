// Package base is the GstBaseTransform under every element with one input and one output.
//
// It adapts that class to the runtime of package core, and carries metas and events.
// An element is a [Spec] and a [Behaviour], which see neither memory nor contexts.
package base

/*
#cgo pkg-config: gstreamer-base-1.0 gstreamer-video-1.0
#include "base.h"
*/
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Spec describes an element whose properties are the fields of S, as package object reads them.
type Spec[S any] struct {
	Name, Title, Category, Description, Author string
	// Sink and Src are the pads' caps without features, such as [core.Video] gives.
	Sink, Src string
	Defaults  S
	// Omit names properties of S that this element lacks. They keep their defaults.
	Omit []string
	// Crops says that the behaviour honours [core.Source.Visible], so upstream may use the crop meta.
	Crops bool
	// PassesAny says that any raw video passes through while the behaviour is idle, whatever Sink and Src say.
	PassesAny bool
	// Light adds the properties of [options.Light] whose names S leaves free. [Element.Light] reads them.
	Light bool
	// Prefer orders the kinds of output memory, best first. Nil stays on the device where it can.
	Prefer func(core.Offer) []string
	// Subclass, if set, is given the C class struct once it is filled in, to replace some of its methods.
	Subclass func(class unsafe.Pointer)
	New      func(*Element, *object.Settings[S]) Behaviour
}

// Behaviour is what an element does. It may also be an [Idler], a [Brancher], a [Framer], a [Maker], a [Decorator], a [Watcher] or a [Stopper].
type Behaviour interface {
	// Other rewrites s, a structure on one pad, into everything that the other pad could then have.
	// The base cuts the result down to the template. It is called on any thread.
	Other(s gstcaps.Structure, downstream bool)
	// Fixate picks one of the options for this input, narrows it, and returns it. Fields that it
	// leaves open take their first value.
	Fixate(in gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure
	// Idle reports whether the settings leave a frame as it is when the caps on both sides agree.
	Idle() bool
	// Configure calls [Element.Prepare], unless it returns Same. It is called on the streaming thread,
	// for new caps, after a property has changed, and when a frame's Source differs from the last.
	Configure(in core.Source, out core.Target) (Result, error)
}

// Idler is a [Behaviour] that is idle for some inputs and not for others.
type Idler interface {
	IdleFor(in gstcaps.Structure) bool
}

// Brancher is a [Behaviour] that can make one output from two kinds of input, which a single caps structure cannot describe. A
// deinterlacer is an example: interlaced and progressive inputs need different frame rates.
type Brancher interface {
	// Branches reports whether there are two kinds. If so, Other gives the first, and OtherInput rewrites a copy of the same
	// output structure into the second.
	Branches() bool
	OtherInput(s gstcaps.Structure)
}

// Framer is a [Behaviour] that has more to do for each frame than to run its work.
type Framer interface {
	// Before may look at the input's metas and call [Element.Prepare].
	Before(in ref.Buffer) error
	// After may add metas to the output.
	After(in, out ref.Buffer) error
}

// Maker is a [Behaviour] that fills each frame in its own way, which may end in [Element.Make].
type Maker interface {
	Make(in core.Feed, out core.Product) error
	// Warp maps points of the input to their places in the frame that was last made. It returns nil if the geometry in [Result]
	// already describes that mapping.
	Warp() gstmeta.Warp
}

// Watcher is a [Behaviour] that is told of each property set, on the setter's thread.
type Watcher interface{ Changed(property string) }

// Stopper is a [Behaviour] that is told when streaming has stopped and its work is gone.
type Stopper interface{ Stop() }

// Result says what the configured work does.
type Result struct {
	// Same says that there is no work: frames pass through, or are copied to other memory.
	Same bool
	// Change guides metas and navigation events.
	gstmeta.Change
}

// Register adds the element to a plugin. One with a property video-direction implements
// GstVideoDirection.
func Register[S any](plugin ref.Plugin, spec Spec[S]) error {
	table := object.TableOf(spec.Defaults, spec.Omit...)
	var taken []string
	for _, p := range table {
		taken = append(taken, p.Name)
	}
	var can, templates padCaps
	class := object.Class{
		Name:   "GstGpu" + object.Camel(strings.TrimPrefix(spec.Name, "gpu")),
		Parent: object.Type(C.gst_base_transform_get_type()),
		Size:   C.sizeof_GstGpuTransform,
		Tables: []object.Table{object.TableOf(object.AnyDevice), table},
		New: func(instance unsafe.Pointer) object.Instance {
			r, settings := core.New(ref.Element(instance)), object.NewSettings(spec.Defaults)
			e := &Element{
				trans: (*C.GstBaseTransform)(instance), runtime: r, input: r.AddInput(), output: r.AddOutput(),
				stores: []object.Store{r.Choice, settings}, crops: spec.Crops, prefer: spec.Prefer,
				workable: can, templates: templates, passesAny: spec.PassesAny,
			}
			e.output.CountPromises((*atomic.Int32)(unsafe.Pointer(&(*C.GstGpuTransform)(instance).promised)))
			if spec.Light {
				e.light = object.NewSettings(options.DefaultLight)
				e.stores = append(e.stores, e.light)
			}
			e.behaviour = spec.New(e, settings)
			e.framer, _ = e.behaviour.(Framer)
			e.maker, _ = e.behaviour.(Maker)
			e.decorator, _ = e.behaviour.(Decorator)
			(*C.GstGpuTransform)(instance).decorates = cbool(e.decorator != nil)
			return e
		},
	}
	if !strings.HasPrefix(spec.Name, "gpu") {
		class.Name = "Gst" + spec.Name // in lower case, so that it is no one else's
	}
	if spec.Light {
		class.Tables = append(class.Tables, object.TableOf(options.DefaultLight, taken...))
	}
	if slices.Contains(taken, "video-direction") {
		class.Interfaces = []object.Type{object.Type(C.gst_video_direction_get_type())}
	}
	var err error
	if can.sink, templates.sink, err = padCapsOf(spec.Sink, spec.PassesAny); err != nil {
		return fmt.Errorf("element %s: %w", spec.Name, err)
	}
	if can.src, templates.src, err = padCapsOf(spec.Src, spec.PassesAny); err != nil {
		return fmt.Errorf("element %s: %w", spec.Name, err)
	}
	class.Init = func(c unsafe.Pointer) {
		object.Describe(c, spec.Title, spec.Category, spec.Description, spec.Author)
		C.gstgpu_base_class_init(c, (*C.GstCaps)(templates.sink), (*C.GstCaps)(templates.src))
		if spec.Subclass != nil {
			spec.Subclass(c)
		}
	}
	t, err := object.Register(class)
	if err != nil {
		return fmt.Errorf("element %s: %w", spec.Name, err)
	}
	return object.RegisterElement(plugin, spec.Name, t)
}

// padCapsOf gives the caps that a pad can work on, and its template. Both last for ever.
func padCapsOf(text string, passesAny bool) (workable, template ref.Caps, err error) {
	if workable, err = core.Template(text); err != nil {
		return nil, nil, err
	}
	workable = core.OrOverlaid(workable)
	template = gstcaps.Ref(workable)
	if passesAny {
		foreign, _ := gstcaps.Parse(anyVideo)
		template = gstcaps.Join(template, foreign)
	}
	gstcaps.Lasting(workable)
	gstcaps.Lasting(template)
	return workable, template, nil
}
