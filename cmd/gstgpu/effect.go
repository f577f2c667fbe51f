package main

import (
	"flag"
	"maps"
	"regexp"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/picturefile"
	"github.com/gstgpu/gstgpu/rtc"
)

var effectFunction = regexp.MustCompile(`(?i)\b(?:pixel|planes|component)\s*\(\s*(?:const\s+)?(?:Image|Frame)\b`)

// effectFlags describe what gpukernel would learn from its caps and properties.
type effectFlags struct {
	formats string
	params  []string
}

func (e *effectFlags) define(flags *flag.FlagSet) {
	flags.StringVar(&e.formats, "formats", "RGBA:RGBA", "compile a file for gpukernel between the formats `IN:OUT`")
	repeated(flags, &e.params, "param", "give a file for gpukernel a parameter `NAME` that it does not declare")
}

// isEffect tells a file for gpukernel from whole GPU code that happens to have a function of such a name.
func isEffect(source string) bool {
	code := kerneltext.Code(source)
	return effectFunction.MatchString(code) && !strings.Contains(code, "__global__")
}

// program gives the whole program that gpukernel makes around a file.
func (e *effectFlags) program(file rtc.Program) (rtc.Program, error) {
	in, out, ok := strings.Cut(e.formats, ":")
	if !ok {
		return file, usageError("write --formats as IN:OUT, as in NV12:RGBA")
	}
	kernel, err := kernelfile.Parse(file.Name, file.Source)
	if err != nil {
		return file, err
	}
	for _, name := range e.params {
		kernel.Params = append(kernel.Params, convert.Param{Name: name})
	}
	// A picture file's size and content do not affect the generated code, so one pixel stands in for each.
	var members []convert.Member
	for _, f := range kernel.Files {
		members = append(members, convert.Member{Name: f.Name, Value: picturefile.Blank()})
	}
	picture := func(format string) convert.Picture {
		return convert.Picture{Format: convert.Format(format), Width: 1920, Height: 1080}
	}
	effect := kernel.Effect(picture(in), picture(out), kernel.Params, members, kernelfile.Moment{})
	p, err := convert.Program(effect)
	maps.Copy(file.Defines, p.Defines)
	p.Name, p.Defines, p.IncludeDirs = file.Name, file.Defines, file.IncludeDirs
	return p, err
}
