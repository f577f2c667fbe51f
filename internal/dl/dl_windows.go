package dl

import (
	"errors"
	"syscall"

	"golang.org/x/sys/windows"
)

func open(name string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(name)
	return uintptr(handle), err
}

func unload(handle uintptr) error { return syscall.FreeLibrary(syscall.Handle(handle)) }

func lookup(handle uintptr, name string) uintptr {
	address, _ := syscall.GetProcAddress(syscall.Handle(handle), name)
	return address
}

func fileOf(address uintptr) string {
	const flags = windows.GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT
	var module windows.Handle
	if windows.GetModuleHandleEx(flags, (*uint16)(Pointer(address)), &module) != nil {
		return ""
	}
	path := make([]uint16, windows.MAX_LONG_PATH)
	n, _ := windows.GetModuleFileName(module, &path[0], uint32(len(path)))
	return windows.UTF16ToString(path[:n])
}

// absent tells a library that is not there from one that is there and will not load.
func absent(_ string, err error) bool { return errors.Is(err, syscall.ERROR_MOD_NOT_FOUND) }
