package cpu

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

func allocate(size int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("%w (mmap: %w)", driver.ErrOutOfMemory, err)
	}
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // Only a hint.
	return b, nil
}

func release(b []byte) error { return unix.Munmap(b) }

func memory() (free, total int64, err error) {
	var info unix.Sysinfo_t
	err = unix.Sysinfo(&info)
	return int64(info.Freeram) * int64(info.Unit), int64(info.Totalram) * int64(info.Unit), err
}

// executableFile puts code in a file in memory, which works where the disk is read-only or mounted noexec.
func executableFile(code []byte) (path string, discard func() error, err error) {
	fd, err := unix.MemfdCreate("gstgpu-kernel", unix.MFD_CLOEXEC)
	if err != nil {
		return "", nil, os.NewSyscallError("memfd_create", err)
	}
	path = fmt.Sprintf("/proc/self/fd/%d", fd)
	file := os.NewFile(uintptr(fd), path)
	if _, err := file.Write(code); err != nil {
		return "", nil, errors.Join(err, file.Close())
	}
	// The loader identifies a library by its path, and may keep one loaded after dlclose. A later file with the same
	// descriptor number would be mistaken for that library, so the path is respelled until it is new.
	for dl.Loaded(path) {
		path = "/." + path
	}
	return path, file.Close, nil
}
