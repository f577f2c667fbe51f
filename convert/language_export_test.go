package convert

import "github.com/gstgpu/gstgpu/rtc"

// InLanguage gives a program of nothing but source in the language of users' kernels, which has its own entry point.
func InLanguage(source string) rtc.Program {
	var shared, kernel text
	shared.include("user_shared")
	library := libraryFor(source, 0, 1)
	library.open(&kernel)
	kernel.replaceInC(readKernel(source).functions)
	kernel.line(`#line 1 "kernel.cu"`, "\n", source)
	library.close(&kernel)
	return rtc.Program{
		Source:  "#include \"gstgpu_shared.h\"\n#if GSTGPU_NAMESPACES\n#include \"gstgpu_language.h\"\n#include \"kernel.h\"\n#endif\n",
		Headers: map[string]string{"gstgpu_shared.h": shared.String(), "gstgpu_language.h": languageHeader(), "kernel.h": kernel.String()},
		Units:   []string{kernelUnit("kernel.h", source)},
	}
}

// LibraryNames are the types, functions, constants and keywords that the language has beside those of C.
var LibraryNames = libraryNames
