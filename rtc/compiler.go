package rtc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// Kind is a family of compilers.
type Kind int

// The compilers.
const (
	// Any is the first of NVRTC and hipRTC that is installed.
	Any Kind = iota
	NVRTC
	HIPRTC
	// HostC is the C compiler in GST_GPU_CC, or else cc, gcc or clang.
	HostC
)

// String gives the compiler's usual name.
func (k Kind) String() string {
	if t := toolchains[k]; t != nil {
		return t.name
	}
	return "any GPU compiler"
}

// ErrNoCompiler is wrapped by the error for a compiler that is not installed.
var ErrNoCompiler = errors.New("no compiler")

// missing is an error that matches [ErrNoCompiler] but keeps its own message.
type missing struct{ error }

func (missing) Unwrap() error { return ErrNoCompiler }

// find is a library search whose failure means that there is no compiler.
func find(s dl.Search) (*dl.Library, error) {
	lib, err := s.Open()
	if err != nil {
		return nil, missing{err}
	}
	return lib, nil
}

// toolchain is all that differs between compilers.
type toolchain struct {
	name string
	// variables are those of the environment that decide which installation is found.
	variables []string
	options   func(fastMath bool, output Output) []string
	// open finds the compiler under a toolkit's folder or, given "", in the usual places.
	open   func(toolkit string) (*Compiler, error)
	loaded dl.Once[Compiler]
}

var toolchains = map[Kind]*toolchain{
	NVRTC: {
		name: "NVRTC", options: nvrtcOptions, open: openNVRTC,
		variables: slices.Concat(nvrtcPlaces.overrides, nvrtcPlaces.roots),
	},
	HIPRTC: {
		name: "hipRTC", options: hiprtcOptions, open: openHIPRTC,
		variables: slices.Concat(hiprtcPlaces.overrides, hiprtcPlaces.roots),
	},
	HostC: {name: "C compiler", options: hostOptions, open: openHost, variables: []string{hostVariable}},
}

// Compiler is an installed compiler. It is safe for concurrent use, and stays loaded for the life of the process.
type Compiler struct {
	kind    Kind
	name    string
	path    string
	targets []Target
	run     func(context.Context, *request) (*Result, error)
}

// Load finds a compiler and loads it, once for the process. A failure is not remembered.
func Load(k Kind) (*Compiler, error) {
	if k == HostC {
		return LoadFrom(k, "") // Nothing is loaded, so there is nothing to keep.
	}
	return each(k, func(t *toolchain) (*Compiler, error) {
		return t.loaded.Get(func() (*Compiler, error) { return t.open("") })
	})
}

// LoadFrom loads the compiler of the toolkit in a folder such as /usr/local/cuda-12.9, whatever else is installed.
func LoadFrom(k Kind, toolkit string) (*Compiler, error) {
	return each(k, func(t *toolchain) (*Compiler, error) { return t.open(toolkit) })
}

func each(k Kind, load func(*toolchain) (*Compiler, error)) (*Compiler, error) {
	if t := toolchains[k]; t != nil {
		return load(t)
	}
	c, err := load(toolchains[NVRTC])
	if err == nil {
		return c, nil
	}
	c, hipErr := load(toolchains[HIPRTC])
	if hipErr != nil {
		return nil, errors.Join(err, hipErr)
	}
	return c, nil
}

// Kind gives the compiler's family.
func (c *Compiler) Kind() Kind { return c.kind }

// Name gives the compiler's name and version.
func (c *Compiler) Name() string { return c.name }

// Path gives the library or program.
func (c *Compiler) Path() string { return c.path }

// Targets lists what the compiler makes native code for.
func (c *Compiler) Targets() []Target { return slices.Clone(c.targets) }

// Compile compiles with the compiler that the target needs, and uses no cache. A target in the program's options,
// in either vendor's spelling, wins over a GPU target in t, which may then be empty.
// The error for a mistake in the program is a [*CompileError].
func Compile(p Program, t Target, output Output) (*Result, error) {
	r, err := newRequest(p, t, output)
	if err != nil {
		return nil, err
	}
	c, err := Load(r.target.Kind())
	if err != nil {
		return nil, err
	}
	return c.compile(context.Background(), r)
}

// Compile is the package's [Compile] with this compiler.
func (c *Compiler) Compile(p Program, t Target, output Output) (*Result, error) {
	r, err := c.request(p, t, output)
	if err != nil {
		return nil, err
	}
	return c.compile(context.Background(), r)
}

func (c *Compiler) request(p Program, t Target, output Output) (*request, error) {
	r, err := newRequest(p, t, output)
	if err == nil && r.target.Kind() != c.kind {
		return nil, fmt.Errorf("%w: %s needs %v, not %s", ErrTarget, r.target, r.target.Kind(), c.name)
	}
	return r, err
}

func (c *Compiler) compile(ctx context.Context, r *request) (*Result, error) {
	stats.Compiles.Add(1)
	result, err := c.run(ctx, r)
	if refused, ok := errors.AsType[*CompileError](err); ok {
		refused.Program, refused.Target, refused.Compiler = r.name, r.target, c.name
	}
	if err != nil {
		return nil, err
	}
	result.Compiler = c.name
	return result, nil
}

// identity tells one build of a compiler from another, wherever it is installed.
func (c *Compiler) identity() string {
	var size int64
	if info, err := os.Stat(c.path); err == nil {
		size = info.Size()
	}
	return digest(c.name, fmt.Sprint(size))
}

// stamp fingerprints the compiler's file at path, and the environment variables that steer the search for it. While the
// stamp is unchanged, a search is taken to find the same compiler. Making one loads nothing.
func stamp(k Kind, path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	parts := []string{path, fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
	for _, variable := range append([]string{"LD_LIBRARY_PATH"}, toolchains[k].variables...) {
		parts = append(parts, os.Getenv(variable))
	}
	return digest(parts...)
}
