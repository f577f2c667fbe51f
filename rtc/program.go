// Package rtc compiles kernels at run time, with NVRTC, hipRTC or the host's C compiler, and caches the results.
// Compiling needs no GPU.
package rtc

import (
	"fmt"
	"strings"
)

// Program is source code and everything else that decides what it compiles to.
// For a GPU it is CUDA C++; for the host it is C (gnu11).
type Program struct {
	// Name is the file name in messages.
	Name string
	// Source may have a byte-order mark and CRLF line ends.
	Source string
	// Headers holds included files by the name in the #include line.
	Headers map[string]string
	// Units are further C files for the host, each compiled apart from Source and linked with it. They serve where
	// C++ would use a namespace. GPU compilers ignore them. One that is not valid C is compiled as C++17, with the
	// standard headers that a GPU has and no C++ library, which needs g++ beside gcc.
	Units []string
	// IncludeDirs are searched for other included files. A program that has any is never cached, since the
	// files may change.
	IncludeDirs []string
	// Defines are macros, by name.
	Defines map[string]string
	// Options go to the compiler as they are.
	Options []string
	// NameExpressions, such as "scale<float>", instantiate templates and fill [Result.LoweredNames].
	NameExpressions []string
	// FastMath trades accuracy for speed.
	FastMath bool
}

// Output is a kind of compiled code.
type Output int

// The kinds of compiled code.
const (
	// Native is what the device loads: a CUBIN, an AMD code object or a shared library.
	Native Output = iota
	// PTX is NVIDIA's portable assembly, which the driver compiles further.
	PTX
	// Bitcode is relocatable, for a later link: LTO IR for NVIDIA, LLVM bitcode for AMD.
	Bitcode
)

// Result is a compiled program. One that comes from a [Cache] is shared and must not be changed.
type Result struct {
	// Code is the compiled code. PTX has no terminating zero.
	Code []byte
	// LoweredNames gives the symbol for each name expression.
	LoweredNames map[string]string
	// Log holds the compiler's warnings.
	Log string
	// Compiler is the name and version of what made it.
	Compiler string
}

// CompileError reports a program that the compiler refused.
type CompileError struct {
	Program  string
	Target   Target
	Compiler string
	// Log is what the compiler said, with line numbers.
	Log string
}

func (e *CompileError) Error() string {
	return fmt.Sprintf("%s cannot compile %s for %s:\n%s", e.Compiler, e.Program, e.Target, strings.TrimSpace(e.Log))
}
