package rtc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const hostVariable = "GST_GPU_CC"

// hostOptions never has -ffast-math: a library linked with it turns on flush-to-zero for the whole process.
func hostOptions(fastMath bool, _ Output) []string {
	options := []string{
		"-std=gnu11", "-O3", "-march=native", "-fPIC", "-shared", "-pipe", "-ffp-contract=fast", "-fno-math-errno",
		"-fno-trapping-math", "-fno-strict-aliasing", "-fno-semantic-interposition",
		"-Werror=implicit-function-declaration",
	}
	if runtime.GOARCH == "amd64" {
		options = append(options, "-mprefer-vector-width=512")
	}
	if runtime.GOOS == "linux" {
		// A missing function fails here and not at load, and the process's own symbols do not replace a kernel's.
		options = append(options, "-Wl,-z,defs", "-Wl,-Bsymbolic")
	}
	if fastMath {
		options = append(options, "-fassociative-math", "-freciprocal-math", "-fno-signed-zeros")
	}
	return options
}

func openHost(toolkit string) (*Compiler, error) {
	names := []string{"cc", "gcc", "clang"}
	if toolkit != "" {
		for i, name := range names {
			names[i] = filepath.Join(toolkit, "bin", name)
		}
	} else if name := os.Getenv(hostVariable); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err == nil {
			run := func(r *request) (*Result, error) { return compileC(path, r) }
			return &Compiler{kind: HostC, name: realName(path), path: path, targets: []Target{Host}, run: run}, nil
		}
	}
	return nil, missing{fmt.Errorf("no C compiler for the CPU device (tried %s): install gcc or clang, or set %s",
		strings.Join(names, ", "), hostVariable)}
}

func compileC(cc string, r *request) (*Result, error) {
	files := map[string]string{"program.c": r.source}
	for name, text := range r.headers {
		files[filepath.Join("include", name)] = text
	}
	code, log, err := runTool(cc, slices.Concat([]string{"-Iinclude", "-o", toolOutput, "program.c"}, r.options, []string{"-lm"}), files)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() || errors.Is(err, syscall.ECHILD) {
		return nil, &CompileError{Log: cmp.Or(log, err.Error())}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w %s", cc, err, log)
	}
	return &Result{Code: code, Log: log}, nil
}

const toolOutput = "output.bin"

// runTool runs a program, with no shell, in a private folder that holds files, and gives what it wrote to toolOutput.
func runTool(path string, args []string, files map[string]string) (output []byte, log string, err error) {
	dir, err := os.MkdirTemp("", "gstgpu-")
	if err != nil {
		return nil, "", fmt.Errorf("%w: set TMPDIR to a writable folder", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return nil, "", err
		}
	}
	command := exec.Command(path, args...)
	command.Dir = dir
	said, runErr := command.CombinedOutput()
	output, err = os.ReadFile(filepath.Join(dir, toolOutput))
	// In a process that ignores SIGCHLD there is no exit status, and the output has to speak for it.
	if runErr != nil && (err != nil || !errors.Is(runErr, syscall.ECHILD)) {
		return nil, string(said), runErr
	}
	return output, string(said), err
}
