//go:build unix

package dl

import (
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

func open(name string) (uintptr, error) {
	// dlerror reports on the calling thread's last failure.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func unload(handle uintptr) error { return purego.Dlclose(handle) }

func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name)
	return address
}

// absent tells a library that is not there from one that is there and will not load.
func absent(name string, err error) bool {
	return strings.Contains(err.Error(), name+": cannot open shared object file: No such")
}
