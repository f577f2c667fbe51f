package convert

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// This file lists the names that a kernel gets by using them. docs/kernel-language.md has the same list.

// vectorType is one of CUDA's, such as uchar4.
type vectorType struct {
	family, element string
	length          int
}

func (v vectorType) name() string  { return fmt.Sprint(v.family, v.length) }
func (v vectorType) maker() string { return "make_" + v.name() }
func (v vectorType) isFloat() bool { return v.family == "float" }

// arguments gives V, E and N, the first three arguments of the macros in kernel/library_vectors.h.
func (v vectorType) arguments() string {
	return fmt.Sprintf("%s, %s, %d", v.name(), v.element, v.length)
}

var vectorTypes = func() (types []vectorType) {
	for _, family := range [][2]string{
		{"float", "float"}, {"int", "int"}, {"uint", "unsigned"}, {"short", "short"}, {"ushort", "unsigned short"},
		{"char", "signed char"}, {"uchar", "unsigned char"},
	} {
		for length := 2; length <= 4; length++ {
			types = append(types, vectorType{family[0], family[1], length})
		}
	}
	return types
}()

func isVectorType(name string) bool {
	return slices.ContainsFunc(vectorTypes, func(v vectorType) bool { return v.name() == name })
}

// origin says where the scalar form of a function comes from.
type origin int

const (
	// builtIn is in every compiler, or in kernel/language_*.h.
	builtIn origin = iota
	// builtInTwice is built in both as NAMEf, for floats, and as NAME, for floats and doubles.
	builtInTwice
	// shader is in kernel/library_shader.h.
	shader
	// intrinsic is built in on a GPU, and in kernel/library_cuda.h for the host.
	intrinsic
	// cLibrary is built in on a GPU, and the C library's on the host.
	cLibrary
	// vectorsOnly has no scalar form.
	vectorsOnly
)

// vectorForm says what a function does with vectors.
type vectorForm int

const (
	noVectors vectorForm = iota
	eachFloat
	eachNumber
	// geometric has a macro of its own in kernel/library_vectors.h.
	geometric
)

type libraryFunction struct {
	name      string
	origin    origin
	vectors   vectorForm
	arguments int
}

var libraryFunctions = func() (all []libraryFunction) {
	add := func(o origin, v vectorForm, arguments int, names string) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, libraryFunction{name, o, v, arguments})
			if o == builtInTwice {
				all = append(all, libraryFunction{name + "f", builtIn, v, arguments})
			}
		}
	}
	add(builtIn, eachNumber, 1, "abs")
	add(builtIn, eachNumber, 2, "min max")
	add(builtIn, eachFloat, 1, "rsqrtf")
	add(builtIn, eachFloat, 3, "fmaf")
	add(builtIn, noVectors, 1, "__saturatef")
	add(builtInTwice, eachFloat, 1, "fabs floor ceil round rint trunc sqrt cbrt exp exp2 log log2 log10 sin cos tan asin acos atan tanh")
	add(builtInTwice, eachFloat, 2, "hypot pow atan2 fmin fmax fmod copysign")

	add(shader, eachNumber, 1, "sign")
	add(shader, eachNumber, 3, "clamp")
	add(shader, eachFloat, 1, "saturate fract frac fracf inversesqrt radians degrees")
	add(shader, eachFloat, 2, "step mod")
	add(shader, eachFloat, 3, "mix lerp smoothstep")
	add(shader, geometric, 1, "length normalize")
	add(shader, geometric, 2, "dot distance reflect")
	add(vectorsOnly, geometric, 2, "cross")

	add(intrinsic, noVectors, 0, `__expf __exp10f __logf __log2f __log10f __powf __sinf __cosf __tanf __sincosf __fdividef
		exp10f sincosf sinpif cospif fdividef isnan isinf isfinite signbit __ldg
		__fadd_rn __fsub_rn __fmul_rn __fdiv_rn __fmaf_rn __frcp_rn __fsqrt_rn __frsqrt_rn
		__float_as_int __float_as_uint __int_as_float __uint_as_float __int2float_rn __uint2float_rn
		__float2int_rn __float2int_rz __float2int_rd __float2int_ru __float2uint_rn __float2uint_rz __float2uint_rd __float2uint_ru
		__popc __clz __ffs __brev __byte_perm __mul24 __umul24 __mulhi __umulhi __sad __usad`)
	add(cLibrary, noVectors, 0, `sinhf coshf asinhf acoshf atanhf expm1f log1pf erff erfcf ldexpf frexpf modff remainderf fdimf
		nearbyintf lrintf lroundf memcpy memset`)
	return all
}()

// onMembers is the function that is applied to each member of a vector.
func (f libraryFunction) onMembers() string {
	switch f.origin {
	case shader:
		return "gstgpu_fn_" + f.name
	case builtInTwice:
		return f.name + "f"
	default:
		return f.name
	}
}

// declaration is a type, constant or keyword, as it is declared for each compiler that lacks it.
type declaration struct{ name, c, hostCPP, gpu string }

var libraryDeclarations = func() []declaration {
	const pi = "#ifndef M_PI\nstatic %s double M_PI = 3.14159265358979323846;\n#endif"
	all := []declaration{
		{name: "bool", c: "typedef _Bool bool;"},
		{name: "false", c: "enum { false = 0 };"},
		{name: "true", c: "enum { true = 1 };"},
		{name: "size_t", c: "typedef __SIZE_TYPE__ size_t;"},
		{"M_PI", fmt.Sprintf(pi, "const"), fmt.Sprintf(pi, "constexpr"), fmt.Sprintf(pi, "constexpr")},
		// In C++ the macro is empty, since "__constant__ const" would repeat const, which is an error there. The compiler sees
		// for itself that nothing writes to a table in an unnamed namespace.
		{name: "__constant__", c: "#define __constant__ const", hostCPP: "#define __constant__"},
		{name: "__host__", c: "#define __host__", hostCPP: "#define __host__"},
		// Headers have this word inside attributes, where only an empty macro does no harm.
		{name: "__noinline__", c: "#define __noinline__", hostCPP: "#define __noinline__"},
	}
	// The types are those of stdint.h, which a kernel may include too: the host's own in C, and rtc's in C++.
	for _, t := range [][3]string{
		{"int8_t", "signed char"}, {"uint8_t", "unsigned char"}, {"int16_t", "short"}, {"uint16_t", "unsigned short"},
		{"int32_t", "int"}, {"uint32_t", "unsigned"}, {"int64_t", "long long", "__INT64_TYPE__"},
		{"uint64_t", "unsigned long long", "__UINT64_TYPE__"}, {"uchar", "unsigned char"}, {"ushort", "unsigned short"}, {"uint", "unsigned"},
	} {
		cpp := fmt.Sprintf("typedef %s %s;", t[1], t[0])
		d := declaration{t[0], cpp, cpp, cpp}
		if t[2] != "" {
			d.c = fmt.Sprintf("typedef %s %s;", t[2], t[0])
		}
		all = append(all, d)
	}
	return all
}()

var libraryNames = sync.OnceValue(func() (names []string) {
	for _, v := range vectorTypes {
		names = append(names, v.name(), v.maker())
	}
	for _, f := range libraryFunctions {
		names = append(names, f.name)
	}
	for _, d := range libraryDeclarations {
		names = append(names, d.name)
	}
	return names
})
