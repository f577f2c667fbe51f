// Package object registers GObject types whose properties are the fields of Go structs.
//
// A field's name gives the property's (CropLeft is crop-left), its type the property's type, and
// its value in the struct of defaults the default. Embedded structs are flattened. A list of numbers,
// or a struct that can unmarshal text, is a string property (text.go). The tags are:
//
//	doc:"..."          the description
//	name:"..."         another name
//	range:"0,1"        the limits of a number; either may be left empty
//	enum:"a,b,c"       makes an integer an enum, with these nicks for 0, 1, 2...
//	gtype:"GstGpuX"    names the enum's type, to share it; without enum, one of libgstvideo's
//	when:"null"        the property is read on leaving NULL; others change and are controlled while playing
//	caps:"true"        a change may alter the output's caps
package object

/*
#cgo pkg-config: gstreamer-video-1.0
#include <stdlib.h>
#include "object.h"
*/
import "C"

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	_ "github.com/gstgpu/gstgpu/internal/forked" // for its header
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Instance is the Go side of an object.
type Instance interface {
	// Properties returns one store for each of the class's tables, in their order.
	Properties() []Store
	// Changed is called after a property is set, on the setter's thread, with no lock held.
	Changed(p *Property)
}

// Type is a GType.
type Type uintptr

// Class describes a type.
type Class struct {
	Name       string
	Parent     Type
	Size       int    // of an instance, if it has more C fields than its parent
	Interfaces []Type // interfaces without methods, such as GstVideoDirection
	Tables     []Table
	// Type, if set, is called before the class is made, to add interfaces with methods.
	Type func(Type)
	// Init sets the metadata, templates and virtual methods in the C class struct.
	Init func(class unsafe.Pointer)
	// New makes the Go side of a new object, which it borrows.
	New func(object unsafe.Pointer) Instance
}

// class is a registered type.
type class struct {
	Class
	slots []slot
	specs []*C.GParamSpec
}

// bound ties an object to its Go side.
type bound struct {
	instance Instance
	slots    []slot
}

// slot is where the property with some id is kept.
type slot struct {
	table    int
	property *Property
}

var (
	objects     sync.Map // unsafe.Pointer to *bound
	classes     sync.Map // Type to *class
	registering sync.Mutex
	alive       atomic.Int64 // how many objects there are
)

// Lookup finds the Go side of an object, without allocating.
func Lookup[T Instance](object unsafe.Pointer) T { return lookup(object).instance.(T) }

func lookup(object unsafe.Pointer) *bound {
	b, _ := objects.Load(object)
	return b.(*bound)
}

// Register returns the type, registering it unless this or another Go runtime has done so already.
func Register(c Class) (Type, error) {
	registering.Lock()
	defer registering.Unlock()
	name := C.CString(c.Name)
	defer C.free(unsafe.Pointer(name))
	if existing := C.g_type_from_name(name); existing != 0 {
		if C.g_type_parent(existing) != C.GType(c.Parent) {
			return 0, fmt.Errorf("the type %s is something else already: choose another name", c.Name)
		}
		return Type(existing), nil
	}
	slots, specs, err := c.properties()
	if err != nil {
		return 0, err
	}
	t := Type(C.gstgpu_object_register(C.GType(c.Parent), name, C.guint(c.Size)))
	if t == 0 {
		return 0, fmt.Errorf("GLib refused the type %s: choose another name", c.Name)
	}
	classes.Store(t, &class{c, slots, specs})
	for _, iface := range c.Interfaces {
		C.g_type_add_interface_static(C.GType(t), C.GType(iface), &C.GInterfaceInfo{})
	}
	if c.Type != nil {
		c.Type(t)
	}
	// The class is made now, while what Init uses is still alive.
	C.g_type_class_ref(C.GType(t))
	return t, nil
}

func classOf(t C.GType) *class {
	c, _ := classes.Load(Type(t))
	return c.(*class)
}

//export gstgpuInitClass
func gstgpuInitClass(t C.GType, native *C.GObjectClass) {
	defer report.Guard(nil)
	c := classOf(t)
	for i, spec := range c.specs {
		C.g_object_class_install_property(native, C.guint(i+1), spec)
	}
	if c.Init != nil {
		c.Init(unsafe.Pointer(native))
	}
}

//export gstgpuInitObject
func gstgpuInitObject(t C.GType, object *C.GTypeInstance) {
	defer report.Guard(nil)
	c := classOf(t)
	alive.Add(1)
	objects.Store(unsafe.Pointer(object), &bound{c.New(unsafe.Pointer(object)), c.slots})
}

//export gstgpuForgetObject
func gstgpuForgetObject(object C.gpointer) {
	objects.Delete(unsafe.Pointer(object))
	// A process that has no elements left keeps no caps for them.
	if alive.Add(-1) == 0 {
		gstcaps.Forget()
	}
}

func (c Class) properties() ([]slot, []*C.GParamSpec, error) {
	var slots []slot
	var specs []*C.GParamSpec
	seen := map[string]bool{}
	var count C.guint
	inherited := C.g_object_class_list_properties((*C.GObjectClass)(C.g_type_class_ref(C.GType(c.Parent))), &count)
	defer C.g_free(C.gpointer(inherited))
	for _, spec := range unsafe.Slice(inherited, count) {
		seen[C.GoString(spec.name)] = true
	}
	for i, table := range c.Tables {
		for _, p := range table {
			if seen[p.Name] {
				return nil, nil, fmt.Errorf("there is already a property %q: rename the field", p.Name)
			}
			seen[p.Name] = true
			spec, err := p.spec(c.Name)
			if err != nil {
				return nil, nil, fmt.Errorf("property %s: %w", p.Name, err)
			}
			slots, specs = append(slots, slot{i, p}), append(specs, spec)
		}
	}
	return slots, specs, nil
}

// RegisterElement makes a type available to pipelines.
func RegisterElement(plugin ref.Plugin, name string, t Type) error {
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	if C.gst_element_register((*C.GstPlugin)(plugin), cname, C.GST_RANK_NONE, C.GType(t)) == 0 {
		return fmt.Errorf("GStreamer refused the element %s: GST_DEBUG=2 says why", name)
	}
	return nil
}

// CheckFree fails if a name belongs to an element of another plugin, which registering would replace.
func CheckFree(plugin ref.Plugin, name string) error {
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	feature := C.gst_registry_lookup_feature(C.gst_registry_get(), cname)
	if feature == nil {
		return nil
	}
	defer C.gst_object_unref(C.gpointer(feature))
	if owner := C.GoString(C.gst_plugin_feature_get_plugin_name(feature)); owner != C.GoString(C.gst_plugin_get_name((*C.GstPlugin)(plugin))) {
		return fmt.Errorf("the plugin %s has that name already: choose another", owner)
	}
	return nil
}

// Describe sets an element class's metadata.
func Describe(class unsafe.Pointer, title, category, description, author string) {
	// The strings live as long as the class.
	C.gst_element_class_set_static_metadata((*C.GstElementClass)(class),
		C.CString(title), C.CString(category), C.CString(description), C.CString(author))
}

// Camel turns "crop-left" into "CropLeft".
func Camel(name string) string {
	words := strings.Split(name, "-")
	for i, w := range words {
		if w != "" {
			words[i] = strings.ToUpper(w[:1]) + w[1:]
		}
	}
	return strings.Join(words, "")
}

func elementOrNil(object unsafe.Pointer) ref.Element {
	if C.gstgpu_is_element(object) == 0 {
		return nil
	}
	return ref.Element(object)
}
