// Package kernelfile turns a user's kernel, and what it says about itself, into an effect. The elements and the gstgpu
// command share it, so that a file means the same to all of them.
package kernelfile

import (
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
)

// Kernel is a user's kernel, with what it needs from the element. Source has been through [kerneltext.Clean].
type Kernel struct {
	Name, Source string
	// Raw says that the source defines the function planes, and Component that it defines the function component.
	Raw, Component bool
	// These come from the "// param" lines of the source.
	Params []convert.Param
	Frames []kerneltext.Frame
	Files  []kerneltext.File

	readsTime, readsFrame bool
}

// Plain describes a kernel without looking for declarations.
func Plain(name, source string) *Kernel {
	return &Kernel{
		Name: name, Source: source, Raw: kerneltext.IsRaw(source), Component: kerneltext.IsComponent(source),
		readsTime: kerneltext.Reads(source, "time"), readsFrame: kerneltext.Reads(source, "frame"),
	}
}

// Parse describes a kernel with its declarations. Even with an error, the kernel that it gives is not nil.
func Parse(name, source string) (*Kernel, error) {
	k := Plain(name, source)
	declared, err := kerneltext.Params(name, source)
	for _, d := range declared {
		k.Params = append(k.Params, convert.Param(d))
	}
	if err == nil {
		k.Frames, k.Files, err = kerneltext.Pictures(name, source)
	}
	return k, err
}

// KeepsFormat reports whether the kernel needs one format on both sides.
func (k *Kernel) KeepsFormat() bool { return k.Raw || k.Component }

// Moment is what differs from frame to frame.
type Moment struct {
	Time  time.Duration
	Frame int64
	// Frames describes the picture for each entry of [Kernel.Frames]. Entries that it lacks are taken to be like the input.
	Frames []convert.Picture
}

// Effect gives the work for one frame. The kernel gets p.time and p.frame if it reads them, unless a parameter or member
// already has that name.
func (k *Kernel) Effect(in, out convert.Picture, params []convert.Param, members []convert.Member, now Moment) convert.Effect {
	e := convert.Effect{In: in, Out: out, Name: k.Name, Source: k.Source, Raw: k.Raw, Params: slices.Clip(params), Members: slices.Clip(members)}
	for i, f := range k.Frames {
		picture := in
		if i < len(now.Frames) {
			picture = now.Frames[i]
		}
		e.Members = append(e.Members, convert.Member{Name: f.Name, Value: picture})
	}
	isFree := func(name string) bool {
		return !slices.ContainsFunc(e.Params, func(p convert.Param) bool { return p.Name == name }) &&
			!slices.ContainsFunc(e.Members, func(m convert.Member) bool { return m.Name == name })
	}
	if k.readsTime && isFree("time") {
		e.Params = append(e.Params, convert.Param{Name: "time", Value: float64(float32(now.Time.Seconds()))})
	}
	if k.readsFrame && isFree("frame") {
		e.Members = append(e.Members, convert.Member{Name: "frame", Value: convert.Int(now.Frame)})
	}
	return e
}
