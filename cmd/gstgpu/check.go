package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/gstgpu/gstgpu/rtc"
)

type checkFlags struct{ effect effectFlags }

func check(flags *flag.FlagSet) action {
	var c checkFlags
	c.effect.define(flags)
	return c.run
}

// usualTargets are the targets that a kernel is checked for, if the compiler knows them. One for each compiler is enough,
// as a compiler accepts the same language for all its targets.
var usualTargets = []rtc.Target{"sm_90", "gfx942"}

func targetToCheck(c *rtc.Compiler) rtc.Target {
	targets := c.Targets()
	if i := slices.IndexFunc(targets, func(t rtc.Target) bool { return slices.Contains(usualTargets, t) }); i >= 0 {
		return targets[i]
	}
	if len(targets) == 0 {
		return ""
	}
	return targets[len(targets)-1]
}

// verdict is what one compiler made of a kernel.
type verdict struct {
	compiler *rtc.Compiler // nil if there is none
	target   rtc.Target
	result   *rtc.Result
	err      error
}

func (c *checkFlags) run(files []string, stdout, _ io.Writer) error {
	if len(files) == 0 {
		return usageError("it needs a kernel's file")
	}
	report := &checkup{w: stdout}
	for _, file := range files {
		if len(files) > 1 {
			fmt.Fprintf(stdout, "%s:\n", file)
		}
		err := c.checkFile(report, file)
		if _, misused := errors.AsType[usageError](err); misused {
			return err
		} else if err != nil {
			report.fail("source", err)
		}
	}
	if report.failed > 0 {
		return fmt.Errorf("%d of the checks failed", report.failed)
	}
	return nil
}

func (c *checkFlags) checkFile(report *checkup, file string) error {
	source, err := readSource(file)
	if err != nil {
		return err
	}
	// gpukernel compiles only the kernel's text, with no include folders, so the check has none either.
	p, err := c.effect.program(rtc.Program{Name: file, Source: source, Defines: map[string]string{}})
	if err != nil {
		return err
	}
	verdicts := make([]verdict, len(compilerKinds))
	var running sync.WaitGroup
	for i, kind := range compilerKinds {
		running.Go(func() {
			v := &verdicts[i]
			if v.compiler, v.err = rtc.Load(kind); v.err == nil {
				v.target = targetToCheck(v.compiler)
				v.result, v.err = v.compiler.Compile(p, v.target, rtc.Native)
			}
		})
	}
	running.Wait()
	for i, v := range verdicts {
		subject := compilerKinds[i].String()
		switch refused, isRefused := errors.AsType[*rtc.CompileError](v.err); {
		case errors.Is(v.err, rtc.ErrNoCompiler):
			report.say("absent", subject, "%v", v.err)
		case isRefused:
			report.fail(subject, fmt.Errorf("%s, for %s\n%s", v.compiler.Name(), v.target, strings.TrimSpace(refused.Log)))
		case v.err != nil:
			report.fail(subject, v.err)
		default:
			report.say("ok", subject, "%s", strings.TrimSpace(fmt.Sprintf("%s, for %s\n%s", v.compiler.Name(), v.target, v.result.Log)))
		}
	}
	if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.compiler != nil }) {
		return errors.New("there is no compiler to check it with")
	}
	return nil
}
