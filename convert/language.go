package convert

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// This file writes the language around a user's kernel. One text serves every compiler, and the preprocessor picks
// among three dialects: CUDA C++ on a GPU, and on the host C or, for a kernel that is not valid C, C++.
// A kernel gets only those parts of the library that it names, so it pays for no other in compile time.

// languageHeader is what all the kernels of a program share.
var languageHeader = sync.OnceValue(func() string {
	var t text
	t.include("language")
	t.line("#if !gstgpu_on_host")
	t.include("language_gpu")
	t.line("#else")
	t.include("language_host", "language_maths", "user_division")
	t.line("#ifdef __cplusplus")
	t.include("language_cpp")
	t.line("#else")
	t.include("language_c")
	t.line("#endif\n#endif")
	return t.String()
})

// keepsLoopsSimple turns off two of GCC's passes that carry a clamp's limits into the maths after it, as in powf(fmaxf(x, 0), y).
// They leave branches that GCC cannot vectorise. A kernel with loops of its own is faster with the passes on, so it does not get
// this. Nor does GCC before 12, where the pragma would also reset the options of the command line.
const keepsLoopsSimple = `#if __GNUC__ >= 12 && !defined(__clang__) && !GSTGPU_GPU
#pragma GCC optimize("no-tree-pre", "no-thread-jumps")
#endif
`

// kernelUnit is the translation unit of a kernel's file on the host. What it shares with our code has C's linkage.
func kernelUnit(file, source string) string {
	options := keepsLoopsSimple
	if scanKernel(source).tokens.hasAny("for", "while") {
		options = ""
	}
	return options + fmt.Sprintf(`#ifdef __cplusplus
extern "C" {
#endif
#include "gstgpu_shared.h"
#ifdef __cplusplus
}
#endif
#include "gstgpu_language.h"
#include %q
`, file)
}

// library is the part of the library that one kernel gets.
type library struct {
	*kernelNames
	vectors   []vectorType
	functions []libraryFunction
	// number is the kernel's place in its program, and fused says that there are others.
	number int
	fused  bool
}

func libraryFor(source string, number, kernels int) library {
	l := library{kernelNames: readNames(source), number: number, fused: kernels > 1}
	for _, v := range vectorTypes {
		// at gives a float4, whether or not the kernel names the type.
		if v.name() == "float4" || l.claims[v.name()] != unmentioned || l.claims[v.maker()] != unmentioned {
			l.vectors = append(l.vectors, v)
		}
	}
	for _, f := range libraryFunctions {
		if c := l.claims[f.name]; c == used || c == overloaded {
			l.functions = append(l.functions, f)
		}
	}
	return l
}

func (l library) has(o origin) bool {
	return slices.ContainsFunc(l.functions, func(f libraryFunction) bool { return f.origin == o })
}

// leaves reports whether the kernel leaves all these names to the library, by defining none of them itself.
func (l library) leaves(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return l.claims[name] > used })
}

// open writes the library. Its text goes before the kernel's source, and before the functions that the kernel reads its input
// with.
func (l library) open(t *text) {
	t.line(`#line 1 "the language"`)
	t.line("#if gstgpu_on_host")
	l.hostFunctions(t)
	t.line("#endif")
	t.line("#ifdef __cplusplus")
	l.openCPP(t)
	t.line("#else")
	l.openC(t)
	t.line("#endif")
}

// close ends what open began. Its text goes after the call into the kernel.
func (l library) close(t *text) {
	t.line("#if !defined(__cplusplus) && !defined(__clang__)")
	l.setApart(t)
	t.line("#endif")
	t.line("#if gstgpu_on_host && defined(__cplusplus)\n}\n#endif")
	t.line("#ifdef __HIPCC_RTC__")
	if l.hasUnmarked {
		t.line("#pragma clang force_cuda_host_device end")
	}
	if l.needsPlainVectors {
		for _, v := range l.vectors {
			t.linef("#undef %s\n#undef %s", v.name(), v.maker())
		}
	}
	t.line("#endif")
}

// alias redirects the kernel's calls of name to the function other. Uses of name in an included header are left alone.
func (t *text) alias(name, other string) {
	t.linef("#define %s(...) gstgpu_if_in_kernel(%s, %[1]s)(__VA_ARGS__)", name, other)
}

// hostFunctions gives the host what GPU compilers have built in.
func (l library) hostFunctions(t *text) {
	if l.has(intrinsic) {
		t.include("library_cuda")
	}
	for _, f := range l.functions {
		switch {
		case !l.leaves(f.name):
		case f.origin == intrinsic:
			t.alias(f.name, "gstgpu_fn_"+f.name)
		case f.origin == cLibrary:
			t.alias(f.name, "__builtin_"+f.name)
		}
	}
}

func (l library) declarations(t *text, pick func(declaration) string) {
	for _, d := range libraryDeclarations {
		if l.claims[d.name] == used && pick(d) != "" {
			t.line(pick(d))
		}
	}
}

// openC gives what needs no overloading: types, and functions of numbers.
func (l library) openC(t *text) {
	l.declarations(t, func(d declaration) string { return d.c })
	for _, v := range l.vectors {
		if v.isFloat() || !l.leaves(v.name()) {
			continue
		}
		if t.linef("gstgpu_host_vector(%s)", v.arguments()); l.leaves(v.maker()) {
			t.linef("gstgpu_maker(%s)\n#define %s(...) gstgpu_make_in_order(%[2]s, __VA_ARGS__)", v.arguments(), v.maker())
		}
	}
	if l.has(shader) {
		t.include("library_shader")
	}
	for _, f := range l.functions {
		switch {
		case f.origin == shader && l.leaves(f.name):
			t.alias(f.name, f.onMembers())
		case f.origin == builtInTwice && l.leaves(f.name, f.onMembers()) && !l.includesMath:
			t.linef("#undef %s\n#define %[1]s(...) gstgpu_if_in_kernel(gstgpu_by_argument, gstgpu_as_it_is)(%[1]s, __VA_ARGS__)", f.name)
		}
	}
	// In C, an inline function that is not static has no body to call where the compiler does not inline it.
	if l.leaves("inline") && !l.hasExternInline && len(l.external) > 0 {
		t.line("#define inline inline __attribute__((__gnu_inline__))")
	}
	l.setApart(t)
}

// setApart renames the external symbols of a fused kernel in C, since another kernel that it is linked with may use the same
// names for its functions and tables. The pragmas are written before the definitions and, for GCC, again after them, because GCC
// renames a function only when the pragma follows it.
func (l library) setApart(t *text) {
	if !l.fused {
		return
	}
	t.line(`#pragma GCC diagnostic ignored "-Wpragmas"`)
	for _, name := range l.external {
		t.linef("#pragma redefine_extname %s gstgpu_user_%d_%[1]s", name, l.number)
	}
}

func (l library) openCPP(t *text) {
	t.line("#if gstgpu_on_host")
	for _, v := range l.vectors {
		if !v.isFloat() {
			t.linef("gstgpu_host_vector(%s)\ngstgpu_maker(%[1]s)", v.arguments())
		}
	}
	// The namespace keeps the kernel's names apart from those of the kernels that it is linked with. Only the function that calls
	// the kernel is visible outside.
	t.line("namespace {\n#undef GSTGPU_SHARED\n" + `#define GSTGPU_SHARED extern "C" __attribute__((visibility("hidden")))`)
	l.declarations(t, func(d declaration) string { return d.hostCPP })
	t.line("#else")
	l.declarations(t, func(d declaration) string { return d.gpu })
	t.line("#endif")

	t.line(l.ifInNamespace())
	for _, f := range l.functions {
		if f.vectors != noVectors && (f.origin == builtIn || f.origin == builtInTwice) {
			t.linef("#ifdef %s\nusing ::gstgpu_%[1]s;\n#else\nusing ::%[1]s;\n#endif", f.name)
		}
	}
	t.line("#endif")
	if l.has(shader) {
		t.include("library_shader")
	}
	t.include("library_vectors")
	t.line(`#line 1 "the language"`)
	l.vectorTypes(t)
	l.vectorMakers(t)
	for _, f := range l.functions {
		l.overloads(t, f)
	}
	if l.hasUnmarked {
		t.line("#ifdef __HIPCC_RTC__\n#pragma clang force_cuda_host_device begin\n#endif")
	}
}

// ifInNamespace gives an #if that is true where the kernel lies in a namespace, to guard using-declarations. Without those, a
// function in the namespace would hide the compiler's functions of the same name rather than overload them.
func (l library) ifInNamespace() string { return "#if gstgpu_on_host || " + boolean(l.fused) }

// vectorTypes gives each vector type its operators. HIP has most of them already, and its own take precedence. A kernel that does
// something that HIP's vectors forbid gets plain structs like CUDA's instead.
func (l library) vectorTypes(t *text) {
	if l.needsPlainVectors {
		t.line("#ifdef __HIPCC_RTC__")
		for _, v := range l.vectors {
			t.linef("#define %s gstgpu_plain_%[1]s\n#define %s gstgpu_plain_%[2]s", v.name(), v.maker())
			t.linef("gstgpu_plain_vector(%s)\ngstgpu_maker(%[1]s)", v.arguments())
		}
		t.line("#else")
	}
	t.line(l.ifInNamespace())
	for _, v := range l.vectors {
		if l.claims[v.maker()] != taken {
			t.linef("using ::%s;", v.maker())
		}
	}
	t.line("#endif")
	if l.needsPlainVectors {
		t.line("#endif")
	}
	for _, v := range l.vectors {
		t.linef("gstgpu_vector(%s)", v.arguments())
	}
	for _, v := range l.vectors {
		if t.linef("gstgpu_operators(%s)", v.arguments()); !v.isFloat() {
			t.linef("gstgpu_integer_operators(%s)", v.arguments())
		}
	}
}

func (l library) vectorMakers(t *text) {
	for _, v := range l.vectors {
		if c := l.claims[v.maker()]; c == unmentioned || c == taken {
			continue
		}
		t.linef("gstgpu_conversion(%s)", v.arguments())
		for _, part := range l.vectors {
			if part.family == v.family && part.length < v.length {
				t.linef("gstgpu_%d_from_%d(%s, %s, %s)", v.length, part.length, v.name(), v.element, part.name())
			}
		}
		if l.leaves(v.maker(), v.name()) {
			t.linef("#if gstgpu_on_host\ngstgpu_ordered_maker(%s)\n#define %s(...) (gstgpu_in_order<%[1]s>{__VA_ARGS__}.v)\n#endif", v.name(), v.maker())
		}
	}
}

func (l library) overloads(t *text, f libraryFunction) {
	switch {
	case l.leaves(f.name) && (f.name == "min" || f.name == "max"):
		t.linef("#ifdef __CUDACC_RTC__\ngstgpu_mixed_2(%s, gstgpu_arithmetic)\n#endif", f.name)
	case l.leaves(f.name) && f.origin == builtInTwice:
		t.linef("#ifdef __CUDACC_RTC__\ngstgpu_mixed_%d(%s, gstgpu_real)\n#endif", f.arguments, f.name)
	case f.origin != shader:
	case l.leaves(f.name):
		t.linef("gstgpu_on_any_numbers(%s)", f.name)
	default:
		t.linef("gstgpu_beside_own(%s, %d)", f.name, f.arguments)
	}
	for _, v := range l.vectors {
		switch {
		case f.vectors == geometric && v.isFloat() && (f.origin != vectorsOnly || v.length == 3):
			t.linef("gstgpu_geometry_%s(%s)", f.name, v.arguments())
		case f.name == "abs" && strings.HasPrefix(v.family, "u"): // CUDA has no abs of an unsigned
		case f.vectors == eachFloat && v.isFloat(), f.vectors == eachNumber:
			t.linef("gstgpu_memberwise(%s, %s, %d, %s)", v.arguments(), f.name, f.arguments, f.onMembers())
		}
	}
}

// replaceInC comes just before the kernel's source. C cannot overload, so there a function of the kernel's own takes
// the place of the language's.
func (t *text) replaceInC(functions []string) {
	t.line("#ifndef __cplusplus")
	for _, name := range functions {
		// glibc's math.h declares __expf and the like.
		isDeclared := slices.ContainsFunc(libraryFunctions, func(f libraryFunction) bool {
			return f.name == name && (f.origin == builtIn || f.origin == builtInTwice || strings.HasPrefix(name, "__"))
		})
		if isDeclared || strings.HasPrefix(name, "make_float") {
			t.linef("#undef %s\n#define %[1]s gstgpu_own_%[1]s", name)
		}
	}
	t.line("#endif")
}
