package convert

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// This file writes the source of a program's pixel operations. kernel/operations.h says how they are called.

// declareConstants writes the struct that colourPlan.constants fills.
func (t *text) declareConstants(k *kind) {
	t.line("typedef struct {")
	kernels := 0
	for i, o := range k.operations {
		t.linef("  float matrix_%d[3][4];", i)
		switch o.kind {
		case changeLight:
			t.linef("  Light light_%d;", i)
		case runKernel:
			t.linef("  Rect area_%d;", kernels)
			t.linef("  gstgpu_Params_%d params_%[1]d;", kernels)
			kernels++
		case toOutput, clampCodes:
		}
	}
	t.line("} Constants;")
}

const saturateColour = "    UNROLL for (int c = 0; c < 3; c++) v[c] = saturate_unit(v[c]);"

// colourStages writes all the operations but the users' kernels, each of which ends one stage and starts the next.
func (t *text) colourStages(k *kind) {
	t.line("// Stage 0 takes colour that is code / 2^bits when multiplied by unit. The last leaves the output's, unclamped.")
	t.line("// stage_before_output is the same without the last matrix, which is to_output.")
	t.line("FN void stage_before_output(int stage, const Constants *k, float unit, float *v) {")
	t.line("  if (stage == 0) {")
	stage := 0
	for i, o := range k.operations {
		if o.dropsAlpha {
			t.line("    v[ALPHA] = 1.0f;")
		}
		if o.kind == toOutput {
			t.line("  }\n}")
			t.line("FN void to_output(const Constants *k, float unit, float *v) {")
		}
		t.matrix(i, o.terms)
		switch o.kind {
		case clampCodes:
			t.line(saturateColour)
		case changeLight:
			t.linef("    change_light(%d, %d, %d, &k->light_%d, v);", o.light.decode, o.light.tone, o.light.encode, i)
		case runKernel:
			stage++
			t.line(saturateColour)
			t.linef("  } else if (stage == %d) {", stage)
			t.line(saturateColour)
			t.line("    v[ALPHA] = saturate_unit(v[ALPHA]);")
		case toOutput:
		}
	}
	t.line("}")
	t.line("FN void colour_stage(int stage, const Constants *k, float unit, float *v) {")
	t.line("  stage_before_output(stage, k, unit, v);")
	t.line("  if (stage == KERNELS) to_output(k, unit, v);")
	t.line("}")
}

// matrix writes the product with the matrix of operation i, without the terms that are always zero.
func (t *text) matrix(i int, used terms) {
	unit := ""
	if i == 0 {
		unit = " * unit"
	}
	t.linef("    const float in_%d[3] = {v[0], v[1], v[2]};", i)
	for row := range used {
		fmt.Fprintf(t, "    v[%d] = k->matrix_%d[%[1]d][3]", row, i)
		for column, isUsed := range used[row] {
			if isUsed {
				fmt.Fprintf(t, " + k->matrix_%d[%d][%d]%s * in_%[1]d[%[3]d]", i, row, column, unit)
			}
		}
		t.line(";")
	}
}

// kernelCalls writes the functions that pick a user's kernel by its number.
func (t *text) kernelCalls(count int) {
	t.line("FN Rect kernel_area(int i, const Constants *k) {")
	for i := 1; i < count; i++ {
		t.linef("  if (i == %d) return k->area_%[1]d;", i)
	}
	t.line("  return k->area_0;")
	t.line("}")
	t.line("FN void kernel_call(int i, const Constants *k, gstgpu_View view, float *const *lines, int count) {")
	for i := range count {
		t.linef("  if (i == %d) gstgpu_kernel_%[1]d(view, &k->params_%[1]d, lines, count);", i)
	}
	t.line("}")
}

// callParameters has the parameter list of the call in kernel/user_call.h, for each kind of kernel other than pixel.
var callParameters = map[access]string{
	planesAccess:    "gstgpu_Frame, gstgpu_Frame, const gstgpu_Params_%d *, int, int, int",
	componentAccess: "const gstgpu_Params_%d *, int, int, int, float *, int",
	measureAccess:   "const gstgpu_Params_%d *, int, int, float *, unsigned *, int",
}

// userKernels gives the files that hold the users' kernels, and writes what brings them into the program.
// A GPU compiler includes them, each in a namespace. The host's compiles each as a unit of its own.
func (t *text) userKernels(key programKey) (headers map[string]string, units []string) {
	kernels := key.kernels()
	var shared text
	shared.include("format", "user_shared", "picture")
	for i, k := range kernels {
		shared.linef("typedef struct __attribute__((aligned(8))) { %s} gstgpu_Params_%d;", cmp.Or(k.fields, "float gstgpu_none; "), i)
		parameters := cmp.Or(callParameters[k.access], "gstgpu_View, const gstgpu_Params_%d *, float *const *, int")
		shared.line("#if !GSTGPU_NAMESPACES")
		shared.linef("GSTGPU_SHARED void gstgpu_kernel_%d("+parameters+");", i, i)
		shared.line("#endif")
	}
	headers = map[string]string{"gstgpu_shared.h": shared.String(), "gstgpu_language.h": languageHeader()}

	t.line(`#include "gstgpu_shared.h"`)
	t.line("#if GSTGPU_NAMESPACES")
	t.line(`#include "gstgpu_language.h"`)
	for i, k := range kernels {
		name := fmt.Sprintf("gstgpu_kernel_%d.h", i)
		headers[name] = key.userKernelFile(i, k)
		include := fmt.Sprintf("#include %q\n", name)
		units = append(units, kernelUnit(name, k.source))
		// A lone kernel stays outside any namespace, where its functions overload CUDA's rather than hide them.
		if len(kernels) > 1 {
			include = fmt.Sprintf("namespace gstgpu_user_%d {\n%s}\nusing gstgpu_user_%[1]d::gstgpu_kernel_%[1]d;\n", i, include)
		}
		t.WriteString(include)
	}
	t.line("#endif")
	return headers, units
}

// userKernelFile gives the file for kernel i: the declarations that it needs, the user's source, and then the function that calls
// it.
func (key programKey) userKernelFile(i int, k kernelKey) string {
	decodes := i == 0 && key.kernelDecodesOnHost()
	// grid is the subsampling of the picture whose samples a kernel over codes is called for.
	grid := key.in.sub
	if k.access == componentAccess {
		grid = key.out.sub
	}
	defines := []define{
		{"GSTGPU_DECODES", "(!GSTGPU_GPU && " + boolean(decodes) + ")"},
		{"GSTGPU_INPUT_RGB", boolean(key.operations[0].terms == matrixTerms(modelRGB, modelRGB, false))},
		{"GSTGPU_RAW", boolean(k.access == planesAccess)}, {"GSTGPU_OWN_PIXEL", boolean(k.access == ownPixel)},
		{"GSTGPU_REACH", key.reachExpression()}, {"GSTGPU_BLOCK", number(key.block.X)}, {"GSTGPU_CALL", fmt.Sprint("gstgpu_kernel_", i)},
		{"GSTGPU_COMPONENT", boolean(k.access == componentAccess)}, {"GSTGPU_MEASURE", boolean(k.access == measureAccess)},
		{"GSTGPU_PICTURES", boolean(k.pictures)}, {"GSTGPU_WORDS", boolean(key.words)}, {"GSTGPU_ARGUMENTS", fmt.Sprint("gstgpu_Params_", i)},
		{"GSTGPU_PARAMS(arguments)", map[bool]string{false: "gstgpu_params_of(&arguments)", true: "arguments"}[k.members == ""]},
		{"GSTGPU_SUB_X", number(grid.x)}, {"GSTGPU_SUB_Y", number(grid.y)}, {"GSTGPU_BINS", number(k.tally.bins)},
		{"GSTGPU_HAS(c)", fmt.Sprintf("((c) == 3 ? %d : (c) == 0 || %d)", flag(key.out.has(alpha)), flag(key.out.has(1)))},
	}
	var t text
	t.define(defines...)
	library := libraryFor(k.source, i, len(key.kernels()))
	library.open(&t)
	if decodes {
		t.line("#if GSTGPU_DECODES\nGSTGPU_TABLE gstgpu_Format gstgpu_input_format = ", key.in.initialiser(key.reads), ";\n#endif")
	}
	t.include("user_image")
	if k.access.readsCodes() {
		t.include("user_codes")
	}
	t.line(`#line 1 "the kernel's parameters"`)
	t.line(cmp.Or(k.members, "typedef GSTGPU_ARGUMENTS Params;"))
	_, entry := k.access.entry()
	if k.access != planesAccess {
		entry = strings.Replace(entry, "DEVICE", "DEVICE __attribute__((always_inline))", 1)
	}
	t.line(entry, ";")
	scan := scanKernel(k.source)
	t.replaceInC(scan.functions)
	t.linef(`#line 1 "%s"`, strings.Map(func(r rune) rune {
		if r == '"' || r == '\\' || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, k.name))
	t.line(k.source, "\n")
	for _, name := range scan.macros {
		if identifier.MatchString(name) && name != "DEVICE" {
			t.line("#undef ", name)
		}
	}
	t.include("user_call")
	library.close(&t)
	for _, d := range defines {
		name, _, _ := strings.Cut(d.name, "(")
		t.line("#undef ", name)
	}
	return t.String()
}
