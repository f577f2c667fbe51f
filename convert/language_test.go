package convert_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/amdtest"
	"github.com/gstgpu/gstgpu/test/devtest"
)

// expression is source in the floats a and b, and in one, an int that the compiler cannot see is 1.
type expression struct {
	source string
	want   func(a, b float64) float64
	// rounded allows a few ulp on the CPU. On a GPU it allows a 16-bit code, or as much in proportion above 1.
	rounded bool
}

func exactly(source string, value float64) expression {
	return expression{source: source, want: func(_, _ float64) float64 { return value }}
}

func ofOne(f func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

// passingOverNaN gives f as C has it.
func passingOverNaN(f func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		}
		return f(a, b)
	}
}

func sinOverAngle(a float64) float64 {
	if a = math.Abs(a); a > 1e-30 && a < 1e30 {
		return math.Sin(a) / a
	}
	return 1
}

// cudaMeanings holds expressions with the values that CUDA's manual gives them.
var cudaMeanings = []expression{
	{source: "abs(a)", want: ofOne(math.Abs)},
	exactly("abs(-0.25 * one)", 0.25),
	exactly("abs(-7 * one) / 2", 3),
	exactly("abs(-7 * one) % 4", 3),
	exactly("abs(-one * (1ll << 40)) >> 40", 1),
	exactly("abs(abs(-0.5f * one) - 2)", 1.5),
	exactly("(abs(seed++), seed)", 1),
	{source: "fminf(a, b)", want: passingOverNaN(math.Min)},
	{source: "fmaxf(a, b)", want: passingOverNaN(math.Max)},
	{source: "min(a, b)", want: passingOverNaN(math.Min)},
	{source: "max(a, b)", want: passingOverNaN(math.Max)},
	exactly("min(-one, 5u)", 5),
	exactly("min((unsigned char)(255 * one), 251) / 2", 125),
	exactly("min(3 * one, a_)", 2),
	exactly("min(max(one, 4), 3)", 3),
	exactly("max(0, 0.5f * one) + min(2.5f * one, 2) + max(one, 0.25) + min((long long)one << 40, 4)", 7.5),
	{source: "__saturatef(a)", want: func(a, _ float64) float64 { return min(passingOverNaN(math.Max)(a, 0), 1) }},
	exactly("halved(one)", 0.5),
	exactly("(char)(200 * one)", -56),
	exactly("sizeof(sqrt(a)) + sizeof(floor(a)) + sizeof(log(a)) + sizeof(pow(a, b)) + sizeof(sqrt(2.0))", 24),
	{source: "pow(a, b)", want: math.Pow, rounded: true},
	exactly("make_float4(next(&seed), next(&seed), next(&seed), 0).x", 1),
	exactly("make_float3(next(&seed), next(&seed), next(&seed)).z", 3),
	exactly("make_float2(next(&seed), next(&seed)).x", 1),
	{source: "floorf(a)", want: ofOne(math.Floor)},
	{source: "roundf(a)", want: ofOne(math.Round)},
	{source: "fabs(a)", want: ofOne(math.Abs)},
	{source: "floor(a)", want: ofOne(math.Floor)},
	{source: "round(a)", want: ofOne(math.Round)},
	{source: "sqrt(a)", want: ofOne(math.Sqrt)},
	{source: "powf(a, b)", want: math.Pow, rounded: true},
	exactly("powf(10 * one, 2 * one)", 100),
	{source: "expf(a)", want: ofOne(math.Exp), rounded: true},
	{source: "exp2f(a)", want: ofOne(math.Exp2), rounded: true},
	{source: "logf(a)", want: ofOne(math.Log), rounded: true},
	{source: "log2f(a)", want: ofOne(math.Log2), rounded: true},
	exactly("log2f(8 * one) + exp2f(-one)", 3.5),
	{source: "sinf(a)", want: ofOne(math.Sin), rounded: true},
	{source: "cosf(a)", want: ofOne(math.Cos), rounded: true},
	{source: "fabsf(a) > 1e-30f && fabsf(a) < 1e30f ? sinf(a) / a : 1", want: ofOne(sinOverAngle), rounded: true},
	{source: "hypotf(a, b)", want: math.Hypot, rounded: true},
}

// afterHeaders holds what a kernel that includes math.h and stdlib.h can also count on.
var afterHeaders = []expression{
	{source: "abs(a)", want: ofOne(math.Abs)},
	{source: "pow(a, b)", want: math.Pow, rounded: true},
	{source: "fminf(a, b)", want: passingOverNaN(math.Min)},
	exactly("sizeof(sqrt(a)) + sizeof(floor(a)) + sizeof(fabs(a)) + sizeof(round(a)) + sizeof(pow(a, b))", 20),
	exactly("sizeof(sqrt(2.0)) + sizeof(pow(2.0, 0.5))", 16),
	exactly("__expf(one - 1) + (uint8_t)(257 * one) + (bool)0.5f + true + (uint64_t)1 + (int)M_PI + isnan(NAN) + isinf(INFINITY)", 10),
}

// evaluator gives a kernel that works out every expression, for one pair of floats in each cell of its grid.
func evaluator(prelude string, expressions []expression) rtc.Program {
	var body strings.Builder
	for i, e := range expressions {
		fmt.Fprintf(&body, "  seed = 0, out[%d] = %s;\n", i, e.source)
	}
	return convert.InLanguage(prelude + fmt.Sprintf(`
typedef struct { const float *in; float *out; int one; } Args;
DEVICE float halved(int n) { auto x = 0.5f * n; return x; }
DEVICE float next(int *seed) { return ++*seed; }
DEVICE void work(Args args, int cell) {
  float a = args.in[2 * cell], b = args.in[2 * cell + 1], *out = args.out + %d * cell;
  int one = args.one, a_ = 2, seed;
%s}
#if GSTGPU_GPU
extern "C" __global__ void evaluate(Args args) { work(args, blockIdx.x); }
#else
#ifdef __cplusplus
extern "C"
#endif
void evaluate(const void *args, const unsigned *block, const unsigned *grid, void *shared) { work(*(const Args *)args, block[0]); }
#endif
`, len(expressions), &body))
}

// languagePairs gives every pair of awkward values, and then random ones of every size.
func languagePairs(randomRounds int) (pairs []float32) {
	awkward := []float32{float32(math.NaN())}
	for _, v := range []float64{
		0, 1e-42, 1e-20, 1e-4, 0.49999997, 0.5, 0.999, 1, 1.001, 1.5, 2, 2.5, 3, math.Pi, 31.5, 88, 100, 128, 1000.5, 10000,
		8388609, 1e12, 1e30, math.MaxFloat32, math.Inf(1),
	} {
		awkward = append(awkward, float32(v), float32(-v))
	}
	for _, a := range awkward {
		for _, b := range awkward {
			pairs = append(pairs, a, b)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range randomRounds {
		pairs = append(pairs, 2*random.Float32(), 64*random.Float32()-32,
			float32(200*random.Float64()-100), float32(random.IntN(21)-10),
			float32(math.Exp2(24*random.Float64()-4)), random.Float32(),
			math.Float32frombits(random.Uint32()&^(1<<23)), 2*random.Float32()-1)
	}
	return pairs
}

func (e expression) accepts(got, want float32, gpu bool) bool {
	size := math.Abs(float64(want))
	switch {
	case math.IsNaN(size):
		return math.IsNaN(float64(got))
	case got == want || !e.rounded || math.IsInf(size, 0):
		return got == want
	case gpu && size > 0x1p64: // CUDA allows its logarithm 2 ulp, which an exponent of over 64 makes this much.
		return math.Abs(float64(got-want)) <= 2*size/65535
	case gpu:
		return math.Abs(float64(got-want)) <= max(size, 1)/65535
	}
	const ulps = 4
	_, exponent := math.Frexp(max(size, 0x1p-126))
	return math.Abs(float64(got-want)) <= math.Ldexp(ulps, exponent-24)
}

func checkExpressions(t *testing.T, d *device.Device, prelude string, expressions []expression, pairs []float32) {
	in, _ := binary.Append(nil, binary.LittleEndian, pairs)
	out := make([]byte, len(pairs)/2*len(expressions)*4)
	s, from, to := devtest.Stream(t, d), devtest.Alloc(t, d, len(in)), devtest.Alloc(t, d, len(out))
	args, _ := binary.Append(nil, binary.LittleEndian, []device.Pointer{from, to, 1})
	kernel := devtest.Kernel(t, d, evaluator(prelude, expressions), "evaluate")
	devtest.Check(t, errors.Join(s.Upload(from, in, devtest.Flat(len(in))),
		s.Launch(kernel, device.Launch{Grid: [3]int{len(pairs) / 2}, Args: args}), s.Download(out, to, devtest.Flat(len(out)))))
	for i, e := range expressions {
		for cell := range len(pairs) / 2 {
			a, b := pairs[2*cell], pairs[2*cell+1]
			got := math.Float32frombits(binary.LittleEndian.Uint32(out[4*(cell*len(expressions)+i):]))
			if want := float32(e.want(float64(a), float64(b))); !e.accepts(got, want, d.Info().Vendor != device.CPU) {
				t.Errorf("with a = %v and b = %v, %s is %v, want %v", a, b, e.source, got, want)
				break
			}
		}
	}
}

const withHeaders = "#include <math.h>\n#include <stdlib.h>\n#include <stdint.h>\n#include <stdbool.h>\n#include <string.h>\n"

// ownNames is what kernels define for themselves where the language has no such thing.
const ownNames = `
DEVICE float clamp(float x, float lo, float hi) { return fminf(fmaxf(x, lo), hi); }
DEVICE float3 sqrt(float3 v) { return make_float3(sqrtf(v.x), sqrtf(v.y), sqrtf(v.z)); }
DEVICE float3 pow(float3 v, float e) { return make_float3(powf(v.x, e), powf(v.y, e), powf(v.z, e)); }
DEVICE float random(float2 at) { return at.x + at.y; }
DEVICE float stepped(float round) { float floor = 2, exp = 1, abs = 4; return round + floor + exp + abs; }
`

// ownOverloads and ownReplacements each define overloads, as C++ and as only C allow.
const ownOverloads = `
DEVICE float2 abs(float2 v) { return make_float2(abs(v.x), abs(v.y)); }
DEVICE float2 min(float2 v, float m) { return make_float2(min(v.x, m), min(v.y, m)); }
DEVICE float2 powf(float2 v, float e) { return make_float2(powf(v.x, e), powf(v.y, e)); }
DEVICE float overloads(int one) { return powf(min(abs(make_float2(-9 * one, 0)), 3), 2).x; }
`

const ownReplacements = `
DEVICE float floor(float x) { return x + 1; }
static const float log = 2;
float expf(float x) { return 3 * x; }
DEVICE float overloads(int one) { return expf(floor(log * one)); }
`

var ownMeanings = []expression{
	exactly("clamp(5 * one, 0, 2)", 2),
	exactly("pow(sqrt(make_float3(49 * one, 0, 0)), 2).x", 49),
	exactly("random(make_float2(one, 2))", 3),
	exactly("stepped(one)", 8),
	exactly("overloads(one)", 9),
}

// inCPP makes a kernel C++ on the host too.
const inCPP = "template <class T> struct OnlyCPP {};\n"

// staysC fails where the host has to fall back on C++.
const staysC = "\n#if !GSTGPU_GPU && defined(__cplusplus)\n#error this must need no g++\n#endif\n"

// trial is a kernel's own definitions, and what they and the language must then give.
type trial struct {
	prelude     string
	expressions []expression
	// needsCPP says that the kernel is not valid C, and onlyC that it is nothing else.
	needsCPP, onlyC bool
}

func trials() map[string]trial {
	all := map[string]trial{
		"numbers":     {prelude: tables, expressions: slices.Concat(cudaMeanings, numberMeanings)},
		"numbers-cpp": {prelude: inCPP + withHeaders + tables, expressions: slices.Concat(cudaMeanings, numberMeanings), needsCPP: true},
		"calls":       calls,
		"headers":     {prelude: withHeaders, expressions: afterHeaders},
		"vectors":     {prelude: shaderStyle, expressions: vectorMeanings, needsCPP: true},
		"own-maths":   {prelude: ownNames + ownOverloads, expressions: ownMeanings, needsCPP: true},
		"own-maths-c": {prelude: ownNames + ownReplacements, expressions: ownMeanings, onlyC: true},
	}
	maps.Copy(all, ownTrials)
	return all
}

func TestLanguageMeansWhatCUDAMeans(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for name, trial := range trials() {
			if trial.onlyC && d.Info().Vendor != device.CPU {
				continue
			}
			t.Run(name, func(t *testing.T) {
				if !trial.needsCPP {
					trial.prelude += staysC
				}
				checkExpressions(t, d, trial.prelude, trial.expressions, languagePairs(5000))
			})
		}
	})
}

// The emulator runs hipRTC's code for gfx942.
func TestLanguageMeansTheSameOnEmulatedAMD(t *testing.T) {
	amdtest.Run(t, amdtest.HIP, func(t *testing.T, _ *amdtest.StandIn) {
		d, err := device.Open(device.AMD, 0)
		devtest.Check(t, err)
		t.Cleanup(func() { devtest.Check(t, d.Close()) })
		// It is slow, and every seventh pair still has each awkward value in both places.
		var pairs []float32
		for i, all := 0, languagePairs(0); i < len(all); i += 2 * 7 {
			pairs = append(pairs, all[i:i+2]...)
		}
		for name, trial := range trials() {
			if !trial.onlyC && name != "calls" && name != "numbers-cpp" {
				t.Run(name, func(t *testing.T) { checkExpressions(t, d, trial.prelude, trial.expressions, pairs) })
			}
		}
	})
}

const nvidiaTarget, amdTarget rtc.Target = "sm_90", "gfx942"

func compileFor(t *testing.T, target rtc.Target, p rtc.Program) (*rtc.Result, error) {
	t.Helper()
	if target == rtc.Host {
		devtest.NeedsToolchain(t)
		return rtc.Compile(p, target, rtc.Native)
	}
	variable := map[rtc.Target]string{nvidiaTarget: "GSTGPU_CUDA_PREFIX", amdTarget: "GSTGPU_ROCM_PREFIX"}[target]
	compiler, err := rtc.LoadFrom(target.Kind(), devtest.Prefix(t, variable))
	devtest.Check(t, err)
	return compiler.Compile(p, target, rtc.Bitcode)
}

// mustCompile requires that the compilers take a program, with no warning about the language's own text.
func mustCompile(t *testing.T, p rtc.Program, targets ...rtc.Target) {
	t.Helper()
	for _, target := range targets {
		if result, err := compileFor(t, target, p); err != nil {
			t.Error(err)
		} else if ownText.MatchString(result.Log) {
			t.Errorf("%s warns of the language itself:\n%s", target, result.Log)
		}
	}
}

var ownText = regexp.MustCompile(`gstgpu_\w+[^.\w]|the language|(language|library)\w*\.h`)

func TestLanguageCompilesForBothVendors(t *testing.T) {
	t.Parallel()
	// No GPU is needed to see the types, which is where HIP differs from CUDA.
	const types = `
template <class A, class B> struct Same;
template <class A> struct Same<A, A> {};
__device__ void types(int i, unsigned u, unsigned char c, float f) {
  Same<decltype(min(i, u)), unsigned>(), Same<decltype(max(c, i)), int>(), Same<decltype(min(f, f)), float>();
  Same<decltype(abs(f)), float>(), Same<decltype(min(c, c)), int>();
}
`
	mustCompile(t, evaluator(types+calls.prelude, calls.expressions), nvidiaTarget, amdTarget)
	for name, trial := range trials() {
		if !trial.onlyC {
			t.Run(name, func(t *testing.T) { mustCompile(t, evaluator(trial.prelude, trial.expressions), nvidiaTarget) })
		}
	}
}

func TestNVIDIAPowersUseTheHardware(t *testing.T) {
	compiler, err := rtc.LoadFrom(rtc.NVRTC, devtest.Prefix(t, "GSTGPU_CUDA_PREFIX"))
	devtest.Check(t, err)
	result, err := compiler.Compile(convert.InLanguage(`__global__ void tone(float *p) { *p = powf(*p, 1 / 2.2f); }`), "sm_90", rtc.PTX)
	devtest.Check(t, err)
	if ptx := string(result.Code); !strings.Contains(ptx, "lg2.approx") || strings.Contains(ptx, "bra") || strings.Contains(ptx, "call") {
		t.Errorf("a constant exponent should need no branch or call:\n%s", ptx)
	}
}

// A loop that calls the C library for each pixel does not vectorise.
func TestHostMathsCallsNoLibrary(t *testing.T) {
	p := convert.InLanguage(`float all(float a, float b) {
  return fminf(a, b) + fmaxf(a, b) + powf(a, b) + expf(a) + exp2f(a) + logf(a) + log2f(a) + sinf(a) + cosf(a) + hypotf(a, b);
}`)
	result, err := rtc.Compile(p, rtc.Host, rtc.Native)
	devtest.Check(t, err)
	for _, name := range strings.Fields("fminf fmaxf powf expf exp2f logf log2f sinf cosf hypotf") {
		if strings.Contains(string(result.Code), name) || result.Log != "" {
			t.Errorf("the code calls %s, or the compiler warned: %s", name, result.Log)
		}
	}
}
