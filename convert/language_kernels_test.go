package convert_test

import (
	"bytes"
	"debug/elf"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// This file runs whole kernels that are written in the language.

// fade is the example in docs/kernel-language.md.
const fade = `// param strength = 0.5
__constant__ float3 LUMA = {0.2126f, 0.7152f, 0.0722f};

__device__ float3 faded(float3 rgb, float amount) { return mix(rgb, make_float3(dot(rgb, LUMA)), amount); }

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  float2 place = (make_float2(x, y) + 0.5f) / make_float2(in.width, in.height);
  float edge = smoothstep(0.3f, 0.7f, length(place - 0.5f));
  return make_float4(faded(make_float3(c), edge) * (1 - p.strength * edge), c.w);
}
`

func fadeEffect(p convert.Picture) convert.Effect {
	return convert.Effect{In: p, Out: p, Name: "fade.cu", Source: fade, Params: []convert.Param{{Name: "strength", Value: 0.5}}}
}

func TestShaderStyleKernel(t *testing.T) {
	t.Parallel()
	everywhere(t, "fade", func(r *rig) {
		in := frame("RGBA", 67, 19).Noise(1)
		out, err := r.on.Make(fadeEffect(in.Picture), in.Picture, aligned, in)
		if err != nil {
			r.Fatal(err)
		}
		r.check(reference.Effect(in, in.Picture, func(in *reference.Image, x, y int) [4]float64 {
			c := in.At(x, y)
			s := unit((math.Hypot((float64(x)+0.5)/67-0.5, (float64(y)+0.5)/19-0.5) - 0.3) / 0.4)
			edge, luma := s*s*(3-2*s), 0.2126*c[0]+0.7152*c[1]+0.0722*c[2]
			for i := range 3 {
				c[i] = (c[i] + (luma-c[i])*edge) * (1 - 0.5*edge)
			}
			return c
		}).Check(out))
	})
}

func TestShaderStyleKernelIsFastAndNeedsNoCPPLibrary(t *testing.T) {
	t.Parallel()
	if page, _ := readPage(t); !strings.Contains(page, fade) {
		t.Error("the page has another example")
	}
	if got := convert.Access(fade); got != ownPixel {
		t.Errorf("its access is %d", got)
	}
	result := mustVectorise(t, fadeEffect(picture("RGBA", 64, 8)))
	file, err := elf.NewFile(bytes.NewReader(result.Code))
	devtest.Check(t, err)
	libraries, err := file.ImportedLibraries()
	if err != nil || slices.ContainsFunc(libraries, func(name string) bool { return strings.Contains(name, "++") }) {
		t.Errorf("it needs %v: %v", libraries, err)
	}
}

// mustVectorise compiles an effect's kernel for the host, without the program around it.
func mustVectorise(t *testing.T, e convert.Effect) *rtc.Result {
	t.Helper()
	p, err := convert.Program(e)
	devtest.Check(t, err)
	p.Source, p.Options = "", []string{"-fopt-info-vec-optimized"}
	result, err := compileFor(t, rtc.Host, p)
	devtest.Check(t, err)
	if runtime.GOARCH == "amd64" && !strings.Contains(result.Log, "loop vectorized") {
		t.Errorf("the loop over this kernel is not vectorised: %s\n%s", result.Log, e.Source)
	}
	return result
}

func TestMathsAfterAClampVectorises(t *testing.T) {
	t.Parallel()
	p := picture("RGBA", 64, 8)
	for _, body := range []string{
		"float4 c = at(in, x, y); c.x = pow(fmaxf(c.x, 0), 1 / fmaxf(p.gamma, 0.01f)); return c;",
		"return pow(clamp(at(in, x, y), 0, 1), p.gamma);",
	} {
		mustVectorise(t, convert.Effect{In: p, Out: p, Source: pixelFunction(body), Params: []convert.Param{{Name: "gamma"}}})
	}
}

// namesakes each add their own amount to red, through a table and functions of the same names. Two are C, and two C++.
var namesakes = []string{
	`__constant__ float table[] = {0, 1};
	__device__ float mix(float a) { return a + table[1] / 255; }
	#define clamp(x) (x)
	` + pixelFunction("float4 c = at(in, x, y); c.x = clamp(mix(c.x)); return c;"),
	`#include <stdint.h>
	__constant__ uint8_t table[] = {0, 2};
	__device__ float mix(float a) { return a + table[1] / 255.0f; }
	` + pixelFunction("float4 c = at(in, x, y); c.x = clamp(mix(c.x), 0, 1); return c;"),
	`#include <stdint.h>
	__constant__ uint8_t table[] = {0, 4};
	struct Step { __device__ float size() const { return table[1] / 255.0f; } };
	DEVICE void operator+=(float4 &a, float b) { a.x += b; }
	DEVICE float2 sqrt(float2 v) { return make_float2(sqrt(v.x), 0); }
	` + pixelFunction("float4 c = at(in, x, y); c += Step().size() * sqrt(make_float2(1)).x; return c;"),
	`__constant__ float table[] = {0, 8};
	struct Step { __device__ float size() const { return table[1] / 255.0f; } };
	float lift(float a) { return a + Step().size(); }
	` + pixelFunction("float4 c = at(in, x, y); return min(mix(c, c + make_float4(lift(0), 0, 0, 0), 1), 1);"),
}

func fusedNamesakes(t *testing.T, p convert.Picture) (w convert.Work) {
	w = convert.Effect{In: p, Out: p, Source: namesakes[0]}
	for _, source := range namesakes[1:] {
		var err error
		w, err = convert.Fuse(w, convert.Effect{In: p, Out: p, Source: source}, 0)
		devtest.Check(t, err)
	}
	return w
}

func TestFusedKernelsKeepTheirOwnNames(t *testing.T) {
	t.Parallel()
	onDevices(t, "namesakes", func(r *rig) {
		in := frame("RGBA", 40, 2).Fill([4]int{100, 50, 25, 255})
		out, err := r.on.Make(fusedNamesakes(r.T, in.Picture), in.Picture, aligned, in)
		if err != nil {
			r.Fatal(err)
		}
		r.wantCodes(out, [4]int{115, 50, 25, 255})
	})
	t.Run("compiles", func(t *testing.T) {
		p, err := convert.Program(fusedNamesakes(t, picture("RGBA", 40, 2)))
		devtest.Check(t, err)
		mustCompile(t, p, nvidiaTarget, amdTarget)
	})
}

// The code around each kind of kernel must be valid in each dialect, also with HIP's vectors replaced.
func TestEveryKindOfKernelMayUseVectors(t *testing.T) {
	t.Parallel()
	p := picture("GRAY8", 8, 8)
	for _, e := range []convert.Effect{
		{Source: "float component(Image in, int c, int x, int y, Params p) { return dot(at(p.other, x, y) + 1, ones) + code(in, c, x, y); }", Out: p},
		{
			Source: "void measure(Image in, int x, int y, Params p, Totals *t) { count(t->h, dot(at(p.other, x, y) * 9, ones)); }",
			Totals: []convert.Total{{Name: "h", Kind: convert.Histogram, Bins: 40}},
		},
	} {
		e.In, e.Source, e.Members = p, "const float4 ones = {1, 1, 1, 1};\n"+e.Source, []convert.Member{{Name: "other", Value: p}}
		program, err := convert.Program(e)
		devtest.Check(t, err)
		mustCompile(t, program, rtc.Host, nvidiaTarget, amdTarget)
	}
}

func FuzzLanguage(f *testing.F) {
	f.Add("#define\n#define A(\n#define B(x) x##\n#include\noperator+=(")
	f.Add(ownTrials["own-functions"].prelude + "}){(")
	f.Fuzz(func(t *testing.T, source string) {
		if p := convert.InLanguage(source); !strings.Contains(p.Headers["kernel.h"], source) {
			t.Error("the source was changed")
		}
	})
}
