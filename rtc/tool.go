package rtc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const toolOutput = "output.bin"

// runTool runs a program in a private folder that holds files, and gives what it wrote to toolOutput. No shell reads
// its arguments. When ctx ends, the program and all that it started are killed.
func runTool(ctx context.Context, path string, args []string, files map[string]string) (output []byte, log string, err error) {
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), "gstgpu-"+rand.Text()))
	if err != nil {
		return nil, "", err
	}
	command := exec.CommandContext(ctx, path, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "TMPDIR="+dir) // A compiler that is killed leaves its own files too.
	defer confine(command)()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, "", fmt.Errorf("%w: set TMPDIR to a writable folder", err)
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return nil, "", err
		}
	}
	said, runErr := command.CombinedOutput()
	if ctx.Err() != nil {
		return nil, "", ctx.Err()
	}
	output, err = os.ReadFile(filepath.Join(dir, toolOutput))
	// A process that ignores SIGCHLD gets no exit status, so there the tool has succeeded if its output file exists.
	if runErr != nil && (err != nil || !errors.Is(runErr, syscall.ECHILD)) {
		return nil, string(said), runErr
	}
	return output, string(said), err
}
