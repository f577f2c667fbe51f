package convert

import (
	"embed"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

//go:embed kernel/*.h
var kernelFiles embed.FS

// Program gives the source that can do the work at any size, in any frames. It is the same for every device.
// A [Scene] needs one such program for each kind of layer, and this is the first layer's. [Programs] gives them all.
func Program(w Work) (rtc.Program, error) {
	j, err := newJob(w)
	if err != nil {
		return rtc.Program{}, err
	}
	return j.kinds[0].key(variant{schedule: general}).wholeProgram(), nil
}

// Programs gives all that a [Runner] may compile for the work on a vendor's devices. The first is [Program].
// Some are only faster ways to do this work at its present sizes, and a runner does without those that it cannot load.
func Programs(w Work, v device.Vendor) (programs []rtc.Program, err error) {
	j, err := newJob(w)
	if err != nil {
		return nil, err
	}
	for _, variant := range slices.Backward(j.variants(v == device.CPU)) {
		for _, k := range j.kinds {
			programs = append(programs, k.key(variant).wholeProgram())
		}
	}
	return programs, nil
}

// Extras gives [Programs] without the first.
//
// Deprecated: use [Programs].
func Extras(w Work, v device.Vendor) ([]rtc.Program, error) {
	programs, err := Programs(w, v)
	if len(programs) < 2 {
		return nil, err
	}
	return programs[1:], nil
}

// text is source under construction.
type text struct{ strings.Builder }

func (t *text) line(parts ...string) {
	for _, part := range parts {
		t.WriteString(part)
	}
	t.WriteByte('\n')
}

func (t *text) linef(format string, args ...any) { t.line(fmt.Sprintf(format, args...)) }

func (t *text) include(names ...string) {
	for _, name := range names {
		body, _ := kernelFiles.ReadFile("kernel/" + name + ".h") // a wrong name fails to compile in every test
		t.line(`#line 1 "`, name, `.h"`)
		t.Write(body)
	}
}

type define struct{ name, value string }

func number[T ~int](n T) string { return strconv.Itoa(int(n)) }

func boolean(b bool) string { return number(int(flag(b))) }

func (t *text) define(defines ...define) {
	for _, d := range defines {
		t.line("#define ", d.name, " ", d.value)
	}
}

// program puts the source together: the stages, each a small piece that any schedule can call, and then one schedule.
func (key programKey) program() rtc.Program {
	var t text
	p, kernels := rtc.Program{Name: "convert"}, len(key.kernels())
	if kernels > 0 {
		p.Name = "effect"
		p.Headers, p.Units = t.userKernels(key)
		t.line("#if GSTGPU_NAMESPACES\nnamespace gstgpu {\n#endif")
	}
	t.define(sharedConstants...)
	t.define(key.constants()...)
	t.include("platform", "rect", "format", "layout", "light")

	t.line(`#line 1 "formats and constants"`)
	t.line("TABLE Format IN = ", key.in.initialiser(key.reads), ";")
	t.line("TABLE Format OUT = ", key.out.initialiser(key.out.has), ";")
	t.declareConstants(key.kind)
	t.include("types")
	t.assertLayouts(key.kind)
	t.include("fields", "filter")

	t.line(`#line 1 "pixel operations"`)
	t.colourStages(key.kind)
	if kernels > 0 && !key.isRaw() {
		t.kernelCalls(kernels)
		t.include("operations")
	}
	if key.isRaw() {
		t.line("FN void operate(const Layer *l, const Constants *k, int first, int last, float unit, int x, int y, float *v) {}")
	}
	if key.gather() >= 0 {
		t.include("gather")
	}
	t.include("blend")
	if key.arrangement == mixed {
		t.include("trim", "mix")
	}

	t.schedule(key)
	if kernels > 0 {
		t.line("#if GSTGPU_NAMESPACES\n}\n#endif")
	}
	p.Source = t.String()
	return p
}

// schedule writes the kernel. Every program compiles for every device, though a schedule for another kind of device compiles to
// nothing. So one recording for gstgpu precompile serves all devices.
func (t *text) schedule(key programKey) {
	switch {
	case key.gatherAccess() == measureAccess:
		t.line(key.kernels()[0].tally.source())
		t.include("measure")
	case key.gatherAccess() == componentAccess:
		t.line("#if GPU")
		t.include("cells", "block")
		t.line("#else")
		t.include("cpu_vectors", "cpu_rows")
		t.line("#endif")
		t.include("component")
	case key.isRaw():
		t.include("raw")
	case key.schedule == picking:
		t.line("#if !GPU")
		t.include("cpu_vectors", "cpu_picking")
		t.line("#endif")
	case key.schedule == matrixOnly:
		direction := "cpu_to_rgb"
		if key.in.model == modelRGB {
			direction = "cpu_to_yuv"
		}
		t.line("#if !GPU")
		t.include("cpu_vectors", "cpu_shorts", "cpu_matrix", direction)
		t.line("#endif")
	case key.schedule == columns:
		t.line("#if !GPU")
		t.define(define{"MOST_TAPS", number(mostColumnTaps)})
		t.include("cpu_vectors", "cpu_shorts", "cpu_weights", "cpu_column_sums", "cpu_columns")
		t.line("#endif")
	case key.schedule == hostDirect && key.ratio != sameSize:
		t.line("#if !GPU")
		t.include("cpu_vectors", "cpu_shorts", "cpu_halving")
		t.line("#endif")
	case key.schedule == hostDirect:
		t.line("#if !GPU")
		t.directBlocks(key)
		t.include("cpu_vectors", "cpu_blocks")
		t.line("#endif")
	case key.schedule == direct:
		t.line("#if GPU")
		t.directBlocks(key)
		t.include("gpu_blocks")
		t.line("#endif")
	case key.schedule == quads:
		t.line("#if GPU")
		groups, _ := key.quadRoom()
		t.define(define{"QUAD_GROUPS", number(groups)})
		t.windowConstants(key.windows)
		t.include("cells", "block", "gpu_runs", "gpu_windows", "gpu_quads", "gpu_tiles")
		t.line("#endif")
	case key.schedule == strips:
		t.line("#if GPU")
		t.define(define{"STRIP_ENTRY", number(key.windows.stripEntry())}, define{"STRIP_GROUPS", number(key.stripGroups())})
		t.windowConstants(key.windows)
		t.include("cells", "block", "gpu_windows", "gpu_strips")
		t.line("#endif")
	default:
		t.line("#if GPU")
		if key.gather() >= 0 {
			t.directBlocks(key)
			t.include("gpu_gather")
		} else {
			t.include("cells", "block", "gpu_runs", "gpu_wide", "gpu_tiles")
		}
		t.line("#else")
		t.include("cpu_vectors", "cpu_weights", "cpu_down", "cpu_resample", "cpu_rows", "cpu_operations", "cpu_tiles")
		t.line("#endif")
	}
}

func (t *text) directBlocks(key programKey) {
	t.include("cells", "block")
	beyond, taps := key.patchReach()
	t.line(`#line 1 "fixed windows"`)
	t.define(
		define{"RATIO_IN", number(key.ratio.in)}, define{"RATIO_OUT", number(key.ratio.out)}, define{"CUT", boolean(key.ratio.cuts())},
		define{"REACH_X", number(beyond.X)}, define{"REACH_Y", number(beyond.Y)}, define{"FIXED_TAPS", number(taps)})
	t.line("TABLE Axis FIXED_AXES[2][2] = {")
	for _, pass := range key.fixedAxes() {
		t.line("{")
		for _, a := range pass {
			t.linef("{/* first */ %d, /* step */ %d, /* span */ %d, /* lead */ %xf, /* scale */ %xf, /* lo */ %d, /* hi */ %d, /* taps */ %d, /* tent */ %d, /* repeat */ %d},",
				a.first, a.step, a.span, a.lead, a.scale, a.lo, a.hi, a.taps, a.tent, a.repeat)
		}
		t.line("},")
	}
	t.line("};")
	t.include("direct")
}

// sharedConstants are the numbers that Go and every program must agree on.
var sharedConstants = []define{
	{"BILINEAR", number(Bilinear)}, {"BICUBIC", number(Bicubic)}, {"LANCZOS", number(Lanczos)}, {"SINC", number(Sinc)}, {"GAUSSIAN", number(gaussian)},
	{"CURVE_POWER", number(curvePower)}, {"CURVE_PQ", number(curvePQ)}, {"CURVE_HLG", number(curveHLG)},
	{"TONE_BT2390", number(ToneBT2390)}, {"TONE_HABLE", number(ToneHable)},
	{"OP_SOURCE", number(Source)}, {"OP_ADD", number(Add)},
	{"THREADS", number(threads)}, {"BLOCKS_ACROSS", number(blocksAcross)},
	{"STAGE_COLUMNS", number(stageColumns)}, {"STAGE_PITCH", number(stagePitch)}, {"STAGE_LINES", number(stageLines)},
	{"WEIGHT_FLOATS", number(weightFloats)},
	{"MIX_ROWS", number(hostMixRows)}, {"LINE_BEFORE", number(lineBefore)}, {"LINE_AFTER", number(lineAfter)},
}

// constants gives the macros that describe the program's stages. Most mirror a field or method of the key or its kind, and are
// explained there.
func (key programKey) constants() []define {
	tile, family := key.gatherTile(), key.method
	shape, isCubic := cubicOf(key.method, key.antialias)
	if isCubic {
		family = Bicubic
	}
	run, stack := key.run, 1
	if key.schedule == quads {
		run, stack = func(pass int) int { return key.windows.quadRun(key.kind, pass) }, blocksDown
	}
	return []define{
		{"SEPARATE", boolean(key.separate)}, {"SPLIT", boolean(key.split)}, {"REPEAT", boolean(key.repeat)},
		{"METHOD", number(family)}, {"ANTIALIAS", boolean(key.antialias)},
		{"CUBIC_B", fmt.Sprintf("%xf", shape.b)}, {"CUBIC_C", fmt.Sprintf("%xf", shape.c)},
		{"KERNELS", number(len(key.kernels()))}, {"GATHER", "(" + number(key.gather()) + ")"}, {"REACH", key.reachExpression()},
		{"KERNEL_DECODES", boolean(key.kernelDecodesOnHost())},
		{"OUT_SUB_X", number(key.out.sub.x)}, {"OUT_SUB_Y", number(key.out.sub.y)},
		{"KEEPS_ALPHA", boolean(key.keepsAlpha)}, {"DITHER", boolean(key.dither)},
		{"MIX", boolean(key.arrangement == mixed)}, {"BATCH", boolean(key.arrangement == batched)}, {"TENSOR", boolean(key.tensor)},
		{"WORDS", boolean(key.words)}, {"QUADS", boolean(key.schedule == quads)}, {"BLOCKS_DOWN", number(stack)}, {"BLOCK_W", number(key.block.X)}, {"BLOCK_H", number(key.block.Y)},
		{"RUN(pass)", fmt.Sprintf("((pass) ? %d : %d)", run(1), run(0))},
		{"TILE_BLOCKS_X", number(tile.blocks.X)}, {"TILE_BLOCKS_Y", number(tile.blocks.Y)},
		{"HALO_X", number(tile.halo.X)}, {"HALO_Y", number(tile.halo.Y)},
	}
}

// reachExpression spells how far around its pixel the input of a kernel that gathers is decoded beforehand.
func (key programKey) reachExpression() string {
	return fmt.Sprintf("(GSTGPU_GPU ? %d : %d)", key.gatherTile().reach, key.hostReach())
}

// assertLayouts has the compiler check that it lays the arguments out as Go does.
func (t *text) assertLayouts(k *kind) {
	check := func(name string, size int) {
		t.linef("typedef char %s_has_the_size_that_go_passes[sizeof(%[1]s) == %d ? 1 : -1];", name, size)
	}
	check("Args", k.argsBytes())
	check("Layer", k.layerBytes())
	check("Trim", trimBytes)
	check("Axis", int(reflect.TypeFor[axisArgs]().Size()))
}
