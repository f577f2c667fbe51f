package elements

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/effect"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Filter describes an element that runs a kernel on each frame and keeps its size.
type Filter[S any] struct {
	// Name is what pipelines call the element: lower-case letters, digits, hyphens and underscores.
	Name                string
	Description, Author string

	// Settings holds the defaults, as the package's documentation describes. Each is also a field of the kernel's Params:
	// EdgeWidth is p.edge_width. A bool, and a number of up to 32 bits or with a fraction, is a float there. A whole number
	// that a float would round, such as 0xff336699, arrives exactly, as a double. Other types are as for a [Kernel].
	Settings S

	// Source is the kernel, which defines pixel, component or planes as [convert.Effect] describes. It may also read
	// p.time, the stream time in seconds, and p.frame, which counts from the start or the last seek.
	Source string
	// Formats limits the formats on both sides. A kernel over planes lists those whose layout it knows.
	Formats []convert.Format
}

func (f Filter[S]) register(plugin ref.Plugin) error {
	fields, err := f.check()
	if err == nil {
		f.Source, err = kerneltext.Clean("Source", f.Source)
	}
	if err == nil {
		err = object.CheckFree(plugin, f.Name)
	}
	if err != nil {
		return fmt.Errorf("element %q: %w", f.Name, err)
	}
	kernel := kernelfile.Plain(f.Name, f.Source)
	return base.Register(plugin, base.Spec[S]{
		Name: f.Name, Title: f.Name, Category: effect.Category,
		Description: cmp.Or(f.Description, f.Name), Author: cmp.Or(f.Author, "unknown"),
		Sink: core.InputVideo(f.Formats...), Src: core.Video(f.Formats...), Defaults: f.Settings, Light: true,
		Subclass: flow.Subclass(),
		New: func(e *base.Element, s *object.Settings[S]) base.Behaviour {
			next := func() (*kernelfile.Kernel, bool) { return kernel, kernel.KeepsFormat() }
			return &filter[S]{Effect: effect.New(e, next), settings: watched[S]{e, s, false, ""}, fields: fields, kernel: kernel}
		},
	})
}

func (f Filter[S]) check() ([]field, error) {
	if err := checkElement(f.Name, reflect.TypeFor[S](), f.Formats); err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Source) == "" {
		return nil, errors.New("there is no kernel: set Source")
	}
	return fieldsOf(reflect.TypeFor[S](), true)
}

type filter[S any] struct {
	*effect.Effect
	settings watched[S]
	fields   []field
	kernel   *kernelfile.Kernel
	tables   tables
}

func (f *filter[S]) Configure(in core.Source, out core.Target) (base.Result, error) {
	settings, err := f.settings.load(nil)
	if err != nil {
		return base.Result{}, err
	}
	f.tables.age()
	params, members, _ := bind(f.fields, reflect.ValueOf(settings), &f.tables)
	return f.Prepare(f.kernel, params, members, in, out)
}

func (f *filter[S]) Stop() {
	f.Effect.Stop()
	f.settings.stop()
}
