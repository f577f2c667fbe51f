// Package elements makes GStreamer elements from settings structs and kernel source.
//
// A [Filter] is a name, its settings and one kernel. A [Processor] is Go code that runs kernels for each frame: it can
// read earlier and later frames and further inputs, keep state, change the size and the rate, and measure.
//
// Both take and give every format and kind of memory that the gpu plugin's own elements
// do, share their device, and have their properties vendor, device-id, tone-mapping, source-peak and primaries-mode.
// Kernels are compiled for the device at hand. docs/writing-an-element.md is the tutorial.
//
// # Settings
//
// An element's settings are a struct that holds the defaults. Each exported field becomes a property that can change
// while playing: EdgeWidth is edge-width. A field is one of
//
//   - a bool, int, int32, int64, uint, uint32, float32, float64 or string;
//   - a [Colour];
//   - a slice or an array of float64, which is set as text such as "1 0.5 2";
//   - a [PictureFile], or another struct whose pointer is an [encoding.TextUnmarshaler].
//
// Text is read on the thread that sets the property, so reading a file does not hold the stream up, and empty text
// restores the default. Text that is refused is an error when the stream starts. Later it is a warning, and the last good
// value stays. A field may have these tags:
//
//	doc:"..."       the description
//	name:"..."      another name for the property
//	range:"0,1"     the limits of a number; either may be left empty
//	enum:"a,b,c"    makes an int an enum, with these names for 0, 1, 2...
//	caps:"true"     the size or the rate of the output depends on it
package elements

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Element is a [Filter] or a [Processor] with any settings.
type Element interface {
	register(plugin ref.Plugin) error
}

func init() {
	entry.RegisterElement = func(e entry.Element, plugin ref.Plugin) error { return e.(Element).register(plugin) }
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// checkElement checks what every kind of element has.
func checkElement(name string, settings reflect.Type, formats []convert.Format) error {
	switch {
	case !validName.MatchString(name):
		return errors.New("a name is a lower-case letter and then letters, digits, hyphens and underscores")
	case settings.Kind() != reflect.Struct:
		return fmt.Errorf("the settings are a %v: use a struct, or struct{} for none", settings)
	}
	for _, format := range formats {
		if format.Planes() == 0 {
			return fmt.Errorf("unknown pixel format %q: use one of %v", format, convert.Formats())
		}
		if !slices.Contains(convert.Formats(), format) {
			return fmt.Errorf("the format %s has a palette, and cannot be written: take it out of Formats", format)
		}
	}
	return nil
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
