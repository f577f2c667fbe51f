package dl

import (
	"errors"
	"syscall"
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

// absent tells a library that is not there from one that is there and will not load.
func absent(_ string, err error) bool { return errors.Is(err, syscall.ERROR_MOD_NOT_FOUND) }
