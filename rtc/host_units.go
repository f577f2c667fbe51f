package rtc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// cppOptions make a unit C++ that needs no library but C's, and that has the same headers as on a GPU.
// Narrowing in braces is allowed, as C and NVRTC allow it.
var cppOptions = []string{
	"-std=gnu++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-Wno-narrowing", "-nostdinc", "-isystem", "libc",
}

// withUnits compiles the source and each unit side by side, and links them.
func (b hostBuild) withUnits(ctx context.Context, source string, units []string) (*Result, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	objects := make([]*Result, 1+len(units))
	var running sync.WaitGroup
	for i := range objects {
		running.Go(func() {
			var err error
			if i == 0 {
				objects[i], err = b.asC(ctx, mainFile, source)
			} else {
				objects[i], err = b.unit(ctx, fmt.Sprintf("unit%d.c", i-1), units[i-1])
			}
			if err != nil {
				fail(err)
			}
		})
	}
	if running.Wait(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	files, names, log := map[string]string{}, []string(nil), ""
	for i, object := range objects {
		name := fmt.Sprintf("part%d.o", i)
		files[name], names, log = string(object.Code), append(names, name), log+object.Log
	}
	result, err := b.run(ctx, files, slices.Concat(names, b.options, []string{"-lm"}))
	if err == nil {
		result.Log = log + result.Log
	}
	return result, err
}

func (b hostBuild) asC(ctx context.Context, name, text string) (*Result, error) {
	return b.run(ctx, map[string]string{name: text}, append([]string{"-c", name}, b.options...))
}

func (b hostBuild) asCPP(ctx context.Context, name, text string) (*Result, error) {
	files := map[string]string{name: text}
	addLibc(files, "libc/")
	options := slices.DeleteFunc(slices.Clone(b.options), func(o string) bool { return slices.Contains(cOptions, o) })
	return b.run(ctx, files, slices.Concat([]string{"-c", "-x", "c++", name}, cppOptions, options))
}

// unit compiles a unit as C or, if it is not valid C, as C++. If both fail, it reports the C++ compiler's errors, as the C
// compiler's would also list every correct use of C++.
func (b hostBuild) unit(ctx context.Context, name, text string) (*Result, error) {
	result, err := b.asC(ctx, name, text)
	notC, refused := errors.AsType[*CompileError](err)
	if !refused {
		return result, err
	}
	result, err = b.asCPP(ctx, name, text)
	if _, refused := errors.AsType[*CompileError](err); refused {
		if absent := b.checkCPP(ctx); absent != nil {
			notC.Log = fmt.Sprintf("The source is not valid C. If it uses vector operators, overloads or other C++: %v. As C:\n%s", absent, notC.Log)
			return nil, notC
		}
	}
	return result, err
}

func (b hostBuild) checkCPP(ctx context.Context) error {
	_, err := b.asCPP(ctx, "empty.c", "")
	if _, refused := errors.AsType[*CompileError](err); refused {
		return missing{fmt.Errorf("%s cannot compile C++: install g++ of the same version, or clang and set %s=clang", b.cc, hostVariable)}
	}
	return err
}

// CheckCPP says why the compiler cannot compile C++, if it cannot. That is so for gcc without g++, and the error then
// wraps [ErrNoCompiler].
func (c *Compiler) CheckCPP() error {
	if c.kind != HostC {
		return nil
	}
	return hostBuild{cc: c.path}.checkCPP(context.Background())
}
