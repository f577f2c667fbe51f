package kernel

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/report"
)

// program is kernel source and what it says about itself, or why there is none.
type program struct {
	*kernelfile.Kernel
	// pictures has one for each of the kernel's files.
	pictures []*picture
	err      error
}

var noProgram = broken(report.Settings.Wrap(errors.New("there is no kernel: set location or source")))

func broken(err error) *program { return &program{Kernel: &kernelfile.Kernel{}, err: err} }

func load(path string) *program {
	source, err := readSource(path)
	if err != nil {
		return broken(report.NotFound.Wrap(fmt.Errorf("cannot read the kernel: %w: set location to a file of kernel source", err)))
	}
	return parse(path, source, filepath.Dir(path))
}

// readSource also reads a pipe that is being written, such as a shell's <(command), but does not wait for a writer.
func readSource(path string) (string, error) {
	const (
		maxSource = 1 << 20 // keeps a video file named by mistake out of memory and away from the compiler
		patience  = time.Second
	)
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	isStream := f.SetReadDeadline(time.Now().Add(patience)) == nil // a regular file takes no deadline
	source, err := io.ReadAll(io.LimitReader(f, maxSource+1))
	switch {
	case isStream && (err != nil || len(source) == 0):
		return "", fmt.Errorf("%s is not a regular file, but a FIFO or a device with no kernel ready to read", path)
	case len(source) > maxSource:
		return "", fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return string(source), err
}

// parse also reads the kernel's picture files, whose paths start from a folder.
func parse(name, source, folder string) *program {
	source, err := kerneltext.Clean(name, source)
	if err != nil {
		return broken(report.Settings.Wrap(err))
	}
	k, err := kernelfile.Parse(name, source)
	p := &program{Kernel: k, err: report.Settings.Wrap(err)}
	for _, f := range k.Files {
		if f.Path != "" && !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(folder, f.Path)
		}
		p.pictures = append(p.pictures, loadPicture(f.Path))
	}
	return p
}
