package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/onnx"
	"github.com/gstgpu/gstgpu/rtc"
)

func devices(*flag.FlagSet) action {
	return func(_ []string, stdout, _ io.Writer) error {
		infos, err := device.List(device.Auto)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "VENDOR\tDEVICE-ID\tNAME\tTARGET\tPROCESSORS\tBACK END")
		for _, d := range infos {
			fmt.Fprintf(table, "%v\t%d\t%s\t%s\t%d\t%s\n", d.Vendor, d.ID, d.Name, d.Target, d.Processors, d.Backend)
		}
		return table.Flush()
	}
}

// checkup prints a line for each finding. Something absent is no failure until a device that is present needs it.
type checkup struct {
	w       io.Writer
	failed  int
	working []rtc.Target // of the devices that converted a picture
}

func (c *checkup) say(verdict, subject, format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n"+strings.Repeat(" ", 20))
	fmt.Fprintf(c.w, "%-8s%-12s%s\n", verdict, subject, text)
}

func (c *checkup) fail(subject string, err error) {
	c.failed++
	c.say("FAILED", subject, "%v", err)
}

func doctor(*flag.FlagSet) action {
	return func(_ []string, stdout, _ io.Writer) error {
		c := &checkup{w: stdout}
		c.plugin()
		c.compilers()
		c.devices()
		c.onnxRuntime()
		c.cache()
		if c.failed > 0 {
			return fmt.Errorf("%d of the checks failed", c.failed)
		}
		return nil
	}
}

var compilerKinds = []rtc.Kind{rtc.NVRTC, rtc.HIPRTC, rtc.HostC}

func (c *checkup) compilers() {
	for _, kind := range compilerKinds {
		compiler, err := rtc.Load(kind)
		if err != nil {
			c.say("absent", kind.String(), "%v", err)
			continue
		}
		c.say("ok", kind.String(), "%s, from %s", compiler.Name(), compiler.Path())
		if err := compiler.CheckCPP(); err != nil {
			c.say("absent", "C++", "only your own kernels with vector operators or other C++ need it, on the CPU device: %v", err)
		} else if kind == rtc.HostC {
			c.say("ok", "C++", "%s also compiles kernels with vector operators", compiler.Name())
		}
	}
}

func (c *checkup) devices() {
	wanted, err := device.Auto.Resolve()
	if err != nil {
		c.fail("vendor", err)
	}
	for _, vendor := range []device.Vendor{device.NVIDIA, device.AMD, device.CPU} {
		infos, err := device.List(vendor)
		if err != nil && (vendor == wanted || vendor == device.CPU) {
			c.fail(vendor.String(), err)
		} else if err != nil {
			c.say("absent", vendor.String(), "%v", err)
		}
		for _, info := range infos {
			subject, start := fmt.Sprintf("%v %d", vendor, info.ID), time.Now()
			switch err := tryConversion(info); {
			case err == nil:
				c.working = append(c.working, info.Target)
				c.say("ok", subject, "%s (%s) converted and scaled NV12 to RGBA; starting took %v",
					info.Name, info.Target, time.Since(start).Round(time.Millisecond))
			case len(c.working) > 0 && vendor == device.CPU && vendor != wanted && errors.Is(err, rtc.ErrNoCompiler):
				c.say("absent", subject, "not needed beside a GPU: %v", err)
			default:
				c.fail(subject, fmt.Errorf("%s: %w", info.Name, err))
			}
		}
	}
}

// onnxRuntime says what would run gpuinfer's ONNX files. Whether a provider has its own libraries shows only with a model.
func (c *checkup) onnxRuntime() {
	library, err := onnx.Open()
	if err != nil {
		c.say("absent", "onnx", "only gpuinfer needs it, for ONNX files: %v", err)
		return
	}
	providers := strings.ReplaceAll(strings.Join(library.Providers, ", "), "ExecutionProvider", "")
	c.say("ok", "onnx", "ONNX Runtime %s, from %s, has the providers %s", library.Version, library.Path, providers)
	infos, _ := device.List(device.Auto) // a failure has been reported with the devices
	for _, info := range infos {
		if info.Vendor != device.CPU && len(library.For(info)) == 0 {
			c.say("note", "onnx", "none of them is for %v %d, so ONNX files run on the CPU: install a build for that GPU", info.Vendor, info.ID)
		}
	}
}

const trialSide = 64

var trialPlan = convert.Plan{
	In:  convert.Picture{Format: "NV12", Width: trialSide, Height: trialSide},
	Out: convert.Picture{Format: "RGBA", Width: trialSide / 2, Height: trialSide / 2, Colour: convert.Colour{FullRange: true}},
}

// tryConversion halves a red BT.709 picture and looks at every pixel.
func tryConversion(info device.Info) (err error) {
	const lumaSize, inSize, outSize = trialSide * trialSide, trialSide * trialSide * 3 / 2, trialSide / 2 * trialSide / 2 * 4
	undo := func(free func() error) { err = errors.Join(err, free()) }
	d, err := device.Open(info.Vendor, info.ID)
	if err != nil {
		return err
	}
	defer undo(d.Close)
	s, err := d.NewStream()
	if err != nil {
		return err
	}
	defer undo(s.Close)
	memory, err := d.Alloc(inSize + outSize)
	if err != nil {
		return err
	}
	defer undo(memory.Free)
	runner := convert.NewRunner(d)
	defer undo(runner.Close)
	if err := runner.Prepare(trialPlan); err != nil {
		return err
	}

	red, got := append(bytes.Repeat([]byte{63}, lumaSize), bytes.Repeat([]byte{102, 240}, lumaSize/4)...), make([]byte, outSize)
	in, out := memory.Pointer(), memory.Pointer()+inSize
	if err := s.Upload(in, red, device.Rows{Bytes: inSize, Count: 1}); err != nil {
		return err
	}
	planes := convert.Planes{{Data: in, Pitch: trialSide}, {Data: in + lumaSize, Pitch: trialSide}}
	if err := runner.Run(s, convert.Planes{{Data: out, Pitch: trialSide / 2 * 4}}, planes); err != nil {
		return err
	}
	if err := s.Download(got, out, device.Rows{Bytes: outSize, Count: 1}); err != nil {
		return err
	}
	for i := 0; i < outSize; i += 4 {
		if p := got[i : i+4]; p[0] < 254 || p[1] > 1 || p[2] > 1 || p[3] != 255 {
			return fmt.Errorf("red came out as RGBA %v: please report this, with the driver's version", p)
		}
	}
	return nil
}
