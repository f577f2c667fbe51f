package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/recording"
	"github.com/gstgpu/gstgpu/rtc"
)

type precompileFlags struct {
	variants
	targets, recordings []string
	out, toolkit        string
	ptx                 bool
}

func precompile(flags *flag.FlagSet) action {
	var c precompileFlags
	repeated(flags, &c.targets, "target", "compile for these `TARGETS`, such as sm_80,sm_90,gfx942 (default: this host's devices)")
	repeated(flags, &c.recordings, "from", "also compile what a run with "+recording.Variable+"=`DIR` recorded")
	flags.StringVar(&c.out, "o", "", "fill `DIR`, readable by every user, rather than this user's cache")
	flags.BoolVar(&c.ptx, "ptx", false, "also store PTX, for a driver that refuses the CUBIN")
	flags.StringVar(&c.toolkit, "toolkit", "", toolkitUsage)
	c.define(flags)
	return c.run
}

func (c *precompileFlags) run(conversions []string, stdout, _ io.Writer) error {
	if len(conversions)+len(c.recordings) == 0 {
		return usageError("it needs conversions, such as NV12:RGBA, or --from")
	}
	var recorded []rtc.Program
	for _, dir := range c.recordings {
		programs, err := recording.Read(dir)
		if err != nil {
			return err
		}
		recorded = append(recorded, programs...)
	}
	targets, err := c.parseTargets()
	if err != nil {
		return err
	}
	cache := &rtc.Cache{Dir: c.out, Public: true}
	if c.out == "" {
		if cache, err = rtc.DefaultCache(); err != nil {
			return err
		}
	}
	if err := cache.Check(); err != nil {
		return fmt.Errorf("cannot write to the kernel cache: %w", err)
	}
	for _, target := range targets {
		programs, err := c.programs(conversions, target)
		if err != nil {
			return err
		}
		programs = append(programs, recorded...)
		compiler, err := compilerFor(target, c.toolkit)
		if err != nil {
			return err
		}
		if err := inParallel(programs, func(p rtc.Program) error { return c.store(cache, compiler, p, target) }); err != nil {
			return err
		}
		fmt.Fprintf(stdout, "%s: %d programs from %s are in %s\n", target, len(programs), compiler.Name(), cache.Dir)
	}
	return nil
}

func (c *precompileFlags) store(cache *rtc.Cache, compiler *rtc.Compiler, p rtc.Program, t rtc.Target) error {
	err := cache.Store(compiler, p, t, rtc.Native)
	if c.ptx && t.Kind() == rtc.NVRTC && (err == nil || errors.Is(err, rtc.ErrTarget)) {
		return cache.Store(compiler, p, t, rtc.PTX)
	}
	return err
}

func (c *precompileFlags) parseTargets() ([]rtc.Target, error) {
	var targets []rtc.Target
	if len(c.targets) == 0 {
		infos, err := device.List(device.Auto)
		for _, info := range infos {
			// The CPU counts only where it is the one device, since a GPU host need not have a C compiler.
			if (info.Vendor != device.CPU || len(targets) == 0) && !slices.Contains(targets, info.Target) {
				targets = append(targets, info.Target)
			}
		}
		return targets, err
	}
	for name := range strings.SplitSeq(strings.Join(c.targets, ","), ",") {
		target, err := rtc.ParseTarget(name)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// inParallel gives the first error, and starts no more work after one.
func inParallel(programs []rtc.Program, do func(rtc.Program) error) error {
	var group sync.WaitGroup
	var failure atomic.Pointer[error]
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, p := range programs {
		if slots <- struct{}{}; failure.Load() != nil {
			break
		}
		group.Go(func() {
			if err := do(p); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
			<-slots
		})
	}
	group.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
