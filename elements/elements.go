// Package elements makes a GStreamer element from a name, a settings struct and kernel source.
//
// The element takes and gives every format and kind of memory that the gpu plugin's own elements
// do, shares their device, and has their properties vendor, device-id, tone-mapping, source-peak and primaries-mode.
// Its kernel is compiled for the device at hand when caps are negotiated. docs/writing-an-element.md is the tutorial.
package elements

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/effect"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Filter describes an element that runs a kernel on each frame and keeps its size.
type Filter[S any] struct {
	// Name is what pipelines call the element: lower-case letters, digits, hyphens and underscores.
	Name                string
	Description, Author string

	// Settings is a struct, holding the defaults. Each exported field becomes a property that can
	// change while playing, and a float in the kernel's Params: EdgeWidth is the property edge-width
	// and p.edge_width. A whole number that a float would round, such as a colour, arrives exactly, as a
	// double. A field is a bool, int, int32, uint, uint32, float32 or float64, and may have
	// these tags:
	//
	//	doc:"..."       the description
	//	name:"..."      another name for the property
	//	range:"0,1"     the limits of a number; either may be left empty
	//	enum:"a,b,c"    makes an int an enum, with these names for 0, 1, 2...
	Settings S

	// Source is the kernel, which defines pixel or planes as [convert.Effect] describes.
	Source string
	// Formats limits the formats on both sides. A kernel over planes lists those whose layout it knows.
	Formats []convert.Format
}

// Element is a [Filter] with any settings.
type Element interface {
	register(plugin ref.Plugin) error
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func (f Filter[S]) register(plugin ref.Plugin) error {
	table, err := f.check()
	if err == nil {
		f.Source, err = kerneltext.Clean("Source", f.Source)
	}
	if err == nil {
		err = object.CheckFree(plugin, f.Name)
	}
	if err != nil {
		return fmt.Errorf("element %q: %w", f.Name, err)
	}
	raw := kerneltext.IsRaw(f.Source)
	return base.Register(plugin, base.Spec[S]{
		Name: f.Name, Title: f.Name, Category: effect.Category,
		Description: cmp.Or(f.Description, f.Name), Author: cmp.Or(f.Author, "unknown"),
		Sink: core.InputVideo(f.Formats...), Src: core.Video(f.Formats...), Defaults: f.Settings, Light: true,
		New: func(e *base.Element, s *object.Settings[S]) base.Behaviour {
			return &filter[S]{
				Caps:    effect.Caps{Element: e, Raw: func() bool { return raw }, MakesAlpha: func() bool { return kerneltext.MayMakeAlpha(f.Source) }},
				element: e, settings: s, table: table,
				kernel: convert.Effect{Name: f.Name, Source: f.Source, Raw: raw},
			}
		},
	})
}

func (f Filter[S]) check() (object.Table, error) {
	switch {
	case !validName.MatchString(f.Name):
		return nil, errors.New("a name is a lower-case letter and then letters, digits, hyphens and underscores")
	case strings.TrimSpace(f.Source) == "":
		return nil, errors.New("there is no kernel: set Source")
	case reflect.TypeFor[S]().Kind() != reflect.Struct:
		return nil, fmt.Errorf("the settings are a %v: use a struct, or struct{} for none", reflect.TypeFor[S]())
	}
	for _, format := range f.Formats {
		if format.Planes() == 0 {
			return nil, fmt.Errorf("unknown pixel format %q: use one of %v", format, convert.Formats())
		}
		if !slices.Contains(convert.Formats(), format) {
			return nil, fmt.Errorf("the format %s has a palette, and cannot be written: take it out of Formats", format)
		}
	}
	table := object.TableOf(f.Settings)
	for _, p := range table {
		if _, ok := p.Number(reflect.ValueOf(f.Settings)); !ok {
			return nil, fmt.Errorf("the setting %s cannot reach a kernel: make it a number or a bool, or unexport it", p.Name)
		}
	}
	return table, nil
}

type filter[S any] struct {
	effect.Caps
	element  *base.Element
	settings *object.Settings[S]
	table    object.Table
	kernel   convert.Effect
}

func (f *filter[S]) Configure(in core.Source, out core.Target) (base.Result, error) {
	kernel, settings := f.kernel, reflect.ValueOf(f.settings.Load())
	for _, p := range f.table {
		v, _ := p.Number(settings)
		kernel.Params = append(kernel.Params, convert.Param{Name: strings.ReplaceAll(p.Name, "-", "_"), Value: v})
	}
	return effect.Prepare(f.element, kernel, in, out)
}

// Plugin is a GStreamer plugin made of elements.
type Plugin struct {
	// Name is NAME in libgstNAME.so.
	Name, Description, Version string
	// License is spelt as GStreamer does, such as "MIT/X11", "BSD", "Apache 2.0", "LGPL" or
	// "Proprietary". Empty strings become "unknown".
	License  string
	Elements []Element
}

func (p Plugin) entry() entry.Plugin {
	return entry.Plugin{
		Name: p.Name, Description: p.Description, Version: p.Version, License: p.License,
		Register: func(plugin ref.Plugin) error {
			var errs []error
			for _, e := range p.Elements {
				errs = append(errs, e.register(plugin))
			}
			return errors.Join(errs...)
		},
	}
}

// Register makes the elements available to this program's pipelines, starting GStreamer if need be.
// It does nothing when a plugin of that name is loaded already.
func (p Plugin) Register() error {
	if !validName.MatchString(p.Name) {
		return fmt.Errorf("plugin %q: a name is a lower-case letter and then letters, digits, hyphens and underscores", p.Name)
	}
	return entry.Static(p.entry())
}

// Export makes p the plugin that GStreamer finds in this library. Call it from an init function of a
// main package, and build that with
//
//	go build -buildmode=c-shared -o libgstNAME.so
//
// If an element is refused, gst-inspect-1.0 on the file says why with GST_DEBUG=gpu:2.
func (p Plugin) Export() { entry.Export(p.entry()) }
