// Package entry makes a set of elements into a GStreamer plugin, either in the running program or
// as the shared library that the program is built as.
package entry

/*
#cgo pkg-config: gstreamer-1.0
#cgo CFLAGS: -D_GNU_SOURCE
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "entry.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Plugin describes a plugin. Register adds its elements.
type Plugin struct {
	Name, Description, Version, License, Origin string
	Register                                    func(ref.Plugin) error
}

// describe fills in a description whose strings live as long as the process.
func (p Plugin) describe(desc *C.GstPluginDesc) {
	text := func(s string) *C.char { return C.CString(cmp.Or(s, "unknown")) }
	desc.major_version, desc.minor_version = 1, C.GSTGPU_OLDEST_MINOR // whichever headers built this
	desc.name, desc.description, desc.version = text(p.Name), text(p.Description), text(p.Version)
	desc.license, desc.origin = text(p.License), text(p.Origin)
	desc.source, desc._package = desc.name, desc.name
}

var exported *Plugin

// Export makes p the plugin that GStreamer finds in this shared library. Call it from init.
func Export(p Plugin) { exported = &p }

//export gstgpuDescribe
func gstgpuDescribe(desc *C.GstPluginDesc) C.gboolean {
	if exported == nil {
		return 0
	}
	adoptEnvironment()
	exported.describe(desc)
	return 1
}

// adoptEnvironment copies the process's current environment into Go's. The runtime of a Go library starts with the
// variables that the process started with, and would miss what a C or Python program has set since.
func adoptEnvironment() {
	list := C.g_get_environ()
	defer C.g_strfreev(list)
	now := map[string]string{}
	for _, entry := range unsafe.Slice(list, C.g_strv_length(list)) {
		name, value, _ := strings.Cut(C.GoString(entry), "=")
		now[name] = value
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if current, set := now[name]; !set {
			_ = os.Unsetenv(name)
		} else if current == value {
			delete(now, name)
		}
	}
	for name, value := range now {
		_ = os.Setenv(name, value) // Only an empty name is refused.
	}
}

//export gstgpuLoad
func gstgpuLoad(plugin *C.GstPlugin) C.gboolean {
	defer report.Guard(nil)
	if err := exported.Register(ref.Plugin(plugin)); err != nil {
		text := C.CString(err.Error())
		defer C.free(unsafe.Pointer(text))
		C.gstgpu_add_status_error(plugin, text)
		report.Warnf(nil, "plugin %s: %v", exported.Name, err)
		return 0
	}
	return 1
}

//export gstgpuLoadStatic
func gstgpuLoadStatic(plugin *C.GstPlugin, handle C.uintptr_t) C.gboolean {
	defer report.Guard(nil)
	if load, _ := cgo.Handle(handle).Value().(func(ref.Plugin) bool); load(ref.Plugin(plugin)) {
		return 1
	}
	return 0
}

// Init starts GStreamer if need be, and fails if it is too old.
func Init() error {
	if why := C.gstgpu_too_old(); why != nil {
		return errors.New(C.GoString(why))
	}
	var failure *C.GError
	if C.gst_init_check(nil, nil, &failure) == 0 {
		defer C.g_error_free(failure)
		return fmt.Errorf("cannot start GStreamer: %s", C.GoString(failure.message))
	}
	return nil
}

var registering sync.Mutex

// Static registers p in this process, starting GStreamer if need be. It replaces a library of the
// same name on the plugin path, and does nothing if the plugin is loaded already.
func Static(p Plugin) error {
	registering.Lock()
	defer registering.Unlock()
	if err := Init(); err != nil {
		return err
	}
	name := C.CString(p.Name)
	defer C.free(unsafe.Pointer(name))
	if C.gstgpu_make_way(name) == 0 {
		return nil
	}
	var err error
	handle := cgo.NewHandle(func(plugin ref.Plugin) bool {
		err = p.Register(plugin)
		return err == nil
	})
	defer handle.Delete()
	var desc C.GstPluginDesc
	p.describe(&desc)
	if C.gstgpu_register_static(&desc, C.uintptr_t(handle)) == 0 && err == nil {
		return fmt.Errorf("GStreamer refused the plugin %s: GST_DEBUG=2 says why", p.Name)
	}
	return err
}

// Element is an elements.Element. This package cannot name that type, because package elements imports it.
type Element interface{}

// RegisterElement adds an element that is written with the public framework to one of our own plugins. Package elements
// sets this variable, so that it need not export a function for the purpose.
var RegisterElement func(Element, ref.Plugin) error
