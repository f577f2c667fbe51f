package convert

import (
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/internal/kerneltext"
)

// This file finds which names a kernel uses, and which it defines for itself. The language gives a kernel only names
// that it uses and does not define. So where the tokens leave a doubt, a name counts as the kernel's own: a kernel that
// needs nothing from the library then always compiles as it would without one.

// claim is what a kernel does with a name. Where several apply, the one with the highest value counts.
type claim int

const (
	unmentioned claim = iota
	// used is a name that the kernel expects to be there.
	used
	// overloaded is a name that the kernel may define as a function. In C++ the library's function can be an overload beside it.
	overloaded
	// taken is a name that may be the kernel's macro, type or variable.
	taken
)

// kernelNames is what a kernel's tokens say of its names.
type kernelNames struct {
	claims map[string]claim
	// external are the functions and tables that it defines with neither DEVICE nor static.
	external []string
	// needsPlainVectors says that the kernel does something that HIP's vectors forbid: it defines an operator such as += on a
	// vector, or has a vector variable outside any function without __constant__.
	needsPlainVectors bool
	// hasUnmarked says that it defines a function as a shader does, with neither DEVICE nor __device__.
	hasUnmarked     bool
	hasExternInline bool
	includesMath    bool
}

func (n *kernelNames) raise(name string, c claim) { n.claims[name] = max(n.claims[name], c) }

func readNames(source string) *kernelNames {
	n := &kernelNames{claims: map[string]claim{}}
	var code, macros tokens
	var bodies []tokens
	includesFile := false
	for text := range strings.Lines(kerneltext.Code(strings.ReplaceAll(source, "\\\n", ""))) {
		switch line := tokens(token.FindAllString(strings.TrimSuffix(text, "\n"), -1)); {
		case line.at(0) != "#":
			code = append(code, line...)
		case line.at(1) == "include":
			includesFile = includesFile || line.at(2) != "<" && !slices.Contains(standardHeaders, strings.Trim(line.at(2), `"`))
			n.includesMath = n.includesMath || strings.Contains(text, "math.h")
		case line.at(1) == "define" && len(line) > 2:
			body := line[3:]
			if strings.Contains(text, line[2]+"(") && body.at(0) == "(" {
				body = body[min(len(body), len(body.inside(0))+2):]
			}
			macros, bodies = append(macros, line[2]), append(bodies, body)
			n.raise(line[2], taken)
		default: // as in #ifndef M_PI
			for _, name := range line {
				n.raise(name, taken)
			}
		}
	}
	n.readDeclarations(code, macros, true)
	for _, body := range bodies {
		n.readDeclarations(body, macros, false)
	}
	n.readPasting(slices.Concat(append(bodies, code)...), macros)
	if includesFile {
		for name := range n.claims {
			n.raise(name, overloaded)
		}
	}
	return n
}

var (
	standardHeaders = strings.Fields("float.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h")
	// expressionWords may stand before a call, where any other word is the type in a declaration.
	expressionWords = strings.Fields("return else do case sizeof and or not xor")
	// These tokens can stand just before and just after the name in the declaration of a variable, a type or an enumerator. A
	// type can also stand before it, which followsType checks.
	beforeVariable = strings.Fields("* & , { } > )")
	afterVariable  = strings.Fields("; , = [ { } : __attribute__")
)

// followsType reports whether the word before token i makes it a name that is being declared.
func (t tokens) followsType(i int) bool {
	return identifier.MatchString(t.at(i-1)) && !slices.Contains(expressionWords, t[i-1])
}

// readDeclarations reads a kernel's code, or else a macro's body, which might be used outside any function.
func (n *kernelNames) readDeclarations(t tokens, macros tokens, isCode bool) {
	// Conditionals can leave brackets unmatched, and then nothing is known to be local.
	matched := t.count("{") == t.count("}") && t.count("(") == t.count(")")
	// Tokens before the index local are inside brackets, so what they declare is not global. Tokens before the index
	// macroArguments are arguments of a macro.
	local, macroArguments := 0, 0
	statement, next, inValue := 0, 0, false
	for i, name := range t {
		if i == next { // A function's body has ended.
			statement = i
		}
		before, after, global := t.at(i-1), t.at(i+1), i >= local || !matched
		switch {
		case name == "operator" && strings.HasSuffix(after, "=") && after != "=" && slices.Contains(changing, after):
			n.needsPlainVectors = n.needsPlainVectors || !isCode || slices.ContainsFunc(t.inside(i+2), isVectorType)
		case identifier.MatchString(name) && before != "." && !t.has(i-2, "-", ">"):
			n.raise(name, used)
			isDefinition := after == "(" && t.closes(i+1, "{")
			isVariable := global && !inValue && (t.followsType(i) || slices.Contains(beforeVariable, before)) && slices.Contains(afterVariable, after)
			switch {
			case isVariable, before == "*" && t.at(i-2) == "(" && after == ")":
				n.raise(name, taken)
			case isDefinition, after == "(" && (t.followsType(i) || isCode && global && !inValue), i < macroArguments && (after == "," || after == ")"):
				n.raise(name, overloaded)
			}
			if isCode && i >= local && (isDefinition || isVariable && (after == "=" || after == "[")) {
				n.readDefinition(t[statement:i], name, isDefinition, macros)
			}
		case !global:
		case name == "(":
			if local = i + len(t.inside(i)) + 2; !inValue && macros.hasAny(before) {
				macroArguments = local
			}
		case name == "{" && (inValue || !t[statement:i].hasAny("namespace", "enum", `"C"`) || t[statement:i].hasAny("(")):
			if local = i + len(t.inside(i)) + 2; before == ")" {
				next, inValue = local, false
			}
		case name == "=" && before != "operator":
			inValue = true
		case name == ",", name == "}":
			inValue = false
		case name == ";":
			statement, inValue = i+1, false
		}
	}
}

// readDefinition notes how a function or a table is marked by the words before its name.
func (n *kernelNames) readDefinition(words tokens, name string, isFunction bool, macros tokens) {
	if len(words) == 0 || words.hasAny("typedef", "enum", "using") {
		return
	}
	if !words.hasAny("DEVICE", "static", "extern") {
		n.external = append(n.external, name)
	}
	n.hasExternInline = n.hasExternInline || words.hasAny("extern") && words.hasAny("inline", "__forceinline__")
	switch {
	case words.hasAny("DEVICE", "__device__", "__constant__", "__global__") || words.hasAny(macros...):
	case isFunction:
		n.hasUnmarked = n.hasUnmarked || !words.hasAny("constexpr")
	default:
		n.needsPlainVectors = n.needsPlainVectors || slices.ContainsFunc(words, isVectorType)
	}
}

func (t tokens) count(wanted string) (n int) {
	for _, s := range t {
		if s == wanted {
			n++
		}
	}
	return n
}

// closes reports whether the bracket that opens at i is followed, once it has closed, by the token next.
func (t tokens) closes(i int, next string) bool { return t.at(i+len(t.inside(i))+2) == next }

// readPasting claims each name of the library that ## could put together.
func (n *kernelNames) readPasting(all, macros tokens) {
	if !all.hasAny("##") {
		return
	}
	pieces := map[string]bool{}
	for i, t := range all {
		if all.at(i-1) == "##" || all.at(i+1) == "##" {
			pieces[t] = true
		}
		if all.at(i+1) == "(" && n.claims[t] == taken && macros.hasAny(t) {
			for _, argument := range all.inside(i + 1) {
				pieces[argument] = true
			}
		}
	}
	var joins func(name string) bool
	joins = func(name string) bool {
		for i := 1; i < len(name); i++ {
			if pieces[name[:i]] && (pieces[name[i:]] || joins(name[i:])) {
				return true
			}
		}
		return false
	}
	for _, name := range libraryNames() {
		if joins(name) {
			n.raise(name, overloaded)
		}
	}
}
