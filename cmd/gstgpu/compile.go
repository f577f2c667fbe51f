package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/rtc"
)

const toolkitUsage = "take the compiler from the CUDA or ROCm toolkit in `DIR`"

func compilerFor(t rtc.Target, toolkit string) (*rtc.Compiler, error) {
	if toolkit == "" {
		return rtc.Load(t.Kind())
	}
	return rtc.LoadFrom(t.Kind(), toolkit)
}

type compileFlags struct {
	program               rtc.Program
	effect                effectFlags
	defines               []string
	target, out, toolkit  string
	ptx, bitcode, verbose bool
}

func compile(flags *flag.FlagSet) action {
	var c compileFlags
	flags.StringVar(&c.target, "target", "", "compile for `TARGET`, such as sm_90, gfx942 or host")
	flags.StringVar(&c.target, "gpu-architecture", "", "NVIDIA's name for -target")
	flags.StringVar(&c.target, "offload-arch", "", "AMD's name for -target")
	flags.StringVar(&c.out, "o", "", "write to `OUT`, or to standard output for -")
	repeated(flags, &c.program.IncludeDirs, "I", "search `DIR` for included files")
	repeated(flags, &c.defines, "D", "define a macro, as `K=V` or K")
	repeated(flags, &c.program.NameExpressions, "name", "instantiate `EXPR`, such as 'scale<float>', and print its symbol")
	flags.BoolVar(&c.ptx, "ptx", false, "write PTX")
	flags.BoolVar(&c.bitcode, "bitcode", false, "write relocatable bitcode")
	flags.BoolVar(&c.program.FastMath, "fast-math", false, "trade accuracy for speed")
	flags.StringVar(&c.toolkit, "toolkit", "", toolkitUsage)
	flags.BoolVar(&c.verbose, "v", false, "say which compiler ran and what it made")
	c.effect.define(flags)
	return c.run
}

func (c *compileFlags) run(files []string, stdout, stderr io.Writer) error {
	output := rtc.Native
	switch {
	case len(files) != 1 || c.target == "" || c.out == "":
		return usageError("it needs --target, -o and one source file")
	case c.ptx && c.bitcode:
		return usageError("choose one of --ptx and --bitcode")
	case c.ptx:
		output = rtc.PTX
	case c.bitcode:
		output = rtc.Bitcode
	}
	target, err := rtc.ParseTarget(c.target)
	if err != nil {
		return err
	}
	p, err := c.read(files[0])
	if err != nil {
		return err
	}
	compiler, err := compilerFor(target, c.toolkit)
	if err != nil {
		return err
	}
	if c.verbose {
		fmt.Fprintf(stderr, "compiler: %s, from %s\ntarget: %s\n", compiler.Name(), compiler.Path(), target)
	}
	start := time.Now()
	result, err := compiler.Compile(p, target, output)
	// A file for gpukernel does not compile by itself, as it uses types that the element supplies.
	if _, refused := errors.AsType[*rtc.CompileError](err); refused && isEffect(p.Source) {
		if p, err = c.effect.program(p); err == nil {
			result, err = compiler.Compile(p, target, output)
		}
	}
	if err != nil {
		return err
	}
	fmt.Fprint(stderr, result.Log)
	if c.verbose {
		fmt.Fprintf(stderr, "output: %s, %d bytes, in %v\n", c.out, len(result.Code), time.Since(start).Round(time.Millisecond))
	}
	names := stdout
	if c.out == "-" {
		names = stderr
		_, err = stdout.Write(result.Code)
	} else {
		err = os.WriteFile(c.out, result.Code, 0o666)
	}
	for _, expression := range p.NameExpressions {
		fmt.Fprintf(names, "%s\t%s\n", expression, result.LoweredNames[expression])
	}
	return err
}

func readSource(path string) (string, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the source: %w", err)
	}
	return kerneltext.Clean(path, string(source))
}

func (c *compileFlags) read(path string) (p rtc.Program, err error) {
	p = c.program
	if p.Source, err = readSource(path); err != nil {
		return p, err
	}
	in, _ := os.Stat(path)
	if out, err := os.Stat(c.out); err == nil && os.SameFile(in, out) {
		return p, usageError("the output would overwrite the source")
	}
	p.Name, p.Defines = path, map[string]string{}
	p.IncludeDirs = append([]string{filepath.Dir(path)}, p.IncludeDirs...)
	for _, define := range c.defines {
		name, value, ok := strings.Cut(define, "=")
		if !ok {
			value = "1"
		}
		p.Defines[name] = value
	}
	return p, nil
}
