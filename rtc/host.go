package rtc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const hostVariable = "GST_GPU_CC"

// cOptions are those of hostOptions that C++ does not have.
var cOptions = []string{"-std=gnu11", "-Werror=implicit-function-declaration"}

// hostOptions never has -ffast-math: a library linked with it turns on flush-to-zero for the whole process.
func hostOptions(fastMath bool, _ Output) []string {
	options := append(slices.Clone(cOptions),
		"-O3", "-march=native", "-fPIC", "-shared", "-pipe", "-ffp-contract=fast", "-fno-math-errno",
		"-fno-trapping-math", "-fno-strict-aliasing", "-fno-semantic-interposition")
	if runtime.GOARCH == "amd64" {
		options = append(options, "-mprefer-vector-width=512")
	}
	if runtime.GOARCH == "arm64" {
		options = append(options, "-fsigned-char") // as on x86, so that source means the same on both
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
			run := func(ctx context.Context, r *request) (*Result, error) { return compileC(ctx, path, r) }
			return &Compiler{kind: HostC, name: realName(path), path: path, targets: []Target{Host}, run: run}, nil
		}
	}
	return nil, missing{fmt.Errorf("no C compiler for the CPU device (tried %s): install gcc or clang, or set %s",
		strings.Join(names, ", "), hostVariable)}
}

const mainFile = "program.c"

func compileC(ctx context.Context, cc string, r *request) (*Result, error) {
	b := hostBuild{cc: cc, options: append(ownOptions(cc, len(r.units) > 0), r.options...), headers: map[string]string{}}
	for name, text := range r.headers {
		b.headers[filepath.Join("include", name)] = text
	}
	if len(r.units) > 0 {
		return b.withUnits(ctx, r.source, r.units)
	}
	return b.run(ctx, map[string]string{mainFile: r.source}, slices.Concat([]string{mainFile}, b.options, []string{"-lm"}))
}

// hostBuild is what the runs of the compiler for one program share.
type hostBuild struct {
	cc      string
	options []string
	headers map[string]string
}

// run runs the compiler once, among the headers and some more files.
func (b hostBuild) run(ctx context.Context, files map[string]string, args []string) (*Result, error) {
	maps.Copy(files, b.headers)
	code, log, err := runTool(ctx, b.cc, append([]string{"-Iinclude", "-o", toolOutput}, args...), files)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() || errors.Is(err, syscall.ECHILD) {
		return nil, &CompileError{Log: cmp.Or(log, err.Error())}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w %s", b.cc, err, log)
	}
	return &Result{Code: code, Log: log}, nil
}

// ownOptions gives the options that only GCC has, or only Clang, whichever cc is.
//
// A unit may replace the processor's division, which traps on zero, by an assembler macro. Clang must then go through
// the assembler, and GCC must not turn a division that it sees will fail into a trap of its own.
func ownOptions(cc string, units bool) (options []string) {
	clang := strings.Contains(realName(cc), "clang")
	switch {
	case units && clang:
		options = []string{"-fno-integrated-as", "-Qunused-arguments"} // Each step is given the options of all.
	case units:
		// The parameter lets a test that is the same for a whole row, such as of a setting, move out of the row's loop.
		options = []string{"-fno-isolate-erroneous-paths-dereference", "--param=max-unswitch-insns=300"}
	}
	if clang {
		// These two warnings are only ever about our own code, so they would not help a user.
		options = append(options, "-Wno-bitwise-conditional-parentheses", "-Wno-pass-failed")
	} else {
		// A second vector loop for the end of each row takes a fifth of the compile, and saves next to nothing.
		options = append(options, "--param=vect-epilogues-nomask=0")
	}
	return options
}
