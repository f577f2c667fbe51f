package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gstgpu/gstgpu/internal/kerneltext"
)

// access is which pixels a user's kernel reads, which decides its schedule. A positive value is how far from its own pixel it is
// expected to read. Such a distance, like anywhere, is a guess, and a wrong guess only costs time. ownPixel is used only when it
// has been proved.
type access int

const (
	// The first three are kernels that define measure, component and planes.
	measureAccess   access = -4
	componentAccess access = -3
	planesAccess    access = -2
	ownPixel        access = -1
	anywhere        access = 0
	// usualReach is the guess where the distance depends on a variable. maxReach is the largest distance for which it pays to
	// decode a tile and its margin in advance.
	usualReach access = 8
	maxReach   access = 32
)

// gathers reports whether the kernel needs its input to lie in memory.
func (a access) gathers() bool { return a != ownPixel }

// ownsMemory reports whether the kernel works directly on frames in memory, so that no stage can come before or after it.
func (a access) ownsMemory() bool { return a <= planesAccess }

// readsCodes reports whether the kernel reads its input's samples as they are stored.
func (a access) readsCodes() bool { return a == componentAccess || a == measureAccess }

// entry gives the name and declaration of the function that a kernel with this access must define.
func (a access) entry() (name, declaration string) {
	switch a {
	case measureAccess:
		return "measure", "DEVICE void measure(Image in, int x, int y, Params p, Totals *t)"
	case componentAccess:
		return "component", "DEVICE float component(Image in, int c, int x, int y, Params p)"
	case planesAccess:
		return "planes", "DEVICE void planes(Frame in, Frame out, int x, int y, Params p)"
	default:
		return "pixel", "DEVICE float4 pixel(Image in, int x, int y, Params p)"
	}
}

// userKernel is a user's source, and what can be told from its tokens.
type userKernel struct {
	source string
	tokens tokens
	// macros are the names that the source defines, which must not leak into the code after it.
	macros []string
	// functions are the names of the functions that it defines.
	functions []string
	// mayDefine has every name that might be a function defined by the source. opaque says that the list may be incomplete,
	// because the source pastes names together, continues a line with a backslash or includes a file of its own.
	mayDefine tokens
	opaque    bool
	seen      access
}

// scanned caches the scans by source, so that a kernel whose parameters change with each frame is not scanned each time.
var scanned = struct {
	sync.Mutex
	kernels map[string]*userKernel
}{kernels: map[string]*userKernel{}}

var (
	token = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[A-Za-z_]\w*|\.?\d[\w.]*` +
		`|\+\+|--|<<=|>>=|[-+*/%&|^<>=!]=|&&|##|\n|\S`)
	reachHint = regexp.MustCompile(`^//\s*reach\s*=\s*(\d+)`)
)

func scanKernel(source string) *userKernel {
	const kept = 32
	scanned.Lock()
	defer scanned.Unlock()
	if k := scanned.kernels[source]; k != nil {
		return k
	}
	k := readKernel(source)
	if len(scanned.kernels) == kept {
		clear(scanned.kernels)
	}
	scanned.kernels[source] = k
	return k
}

func readKernel(source string) *userKernel {
	k := &userKernel{source: strings.TrimPrefix(source, "\ufeff")}
	hint := access(-1)
	for _, t := range token.FindAllString(k.source, -1) {
		if m := reachHint.FindStringSubmatch(t); m != nil {
			n, _ := strconv.Atoi(m[1]) // a number too large gives the largest
			hint = min(access(n), maxReach)
		}
	}
	var code, line tokens
	var defines []tokens // each from the macro's name on
	for _, t := range append(token.FindAllString(kerneltext.Code(k.source), -1), "\n") {
		switch {
		case t != "\n":
			line, k.tokens = append(line, t), append(k.tokens, t)
		case line.at(0) != "#":
			code, line = append(code, line...), nil
		case line.at(1) == "define" && len(line) > 2:
			defines, k.macros, line = append(defines, line[2:]), append(k.macros, line[2]), nil
		default:
			line = nil
		}
	}
	k.functions = code.definitions()
	k.mayDefine = slices.Concat(append(defines, k.functions)...)
	for i, t := range k.tokens {
		// A definition under a conditional may have no braces of its own, and so be missing from functions.
		if k.tokens.at(i+1) == "(" && k.tokens.inside(i+1).hasAny("Image", "Frame") {
			k.mayDefine = append(k.mayDefine, t)
		}
		k.opaque = k.opaque || t == "##" || t == `\` || t == "#" && k.tokens.at(i+1) == "include" && k.tokens.at(i+2) != "<"
	}
	f := findPixel(code)
	switch {
	case f.readsOnlyOwnPixel(k.tokens, defines):
		k.seen = ownPixel
	case hint >= 0:
		k.seen = hint
	default:
		k.seen = f.guessReach(code)
	}
	return k
}

// checkEntry reports a missing entry function in plain words. The user would otherwise get a linker's message.
func (k *userKernel) checkEntry(a access) error {
	name, declaration := a.entry()
	if k.opaque || k.mayDefine.hasAny(name) {
		return nil
	}
	return fmt.Errorf("has no function %s, in lower case: define %s", name, declaration)
}

// definesComponent reports whether component is the kernel's entry, rather than a helper of pixel.
func (k *userKernel) definesComponent() bool {
	return slices.Contains(k.functions, "component") && !k.mayDefine.hasAny("pixel")
}

type tokens []string

// at gives a token, or nothing beyond the ends.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i]
}

func (t tokens) hasAny(wanted ...string) bool {
	return slices.ContainsFunc(t, func(s string) bool { return slices.Contains(wanted, s) })
}

// has reports whether these tokens stand at i.
func (t tokens) has(i int, wanted ...string) bool {
	return i >= 0 && i+len(wanted) <= len(t) && slices.Equal(t[i:i+len(wanted)], wanted)
}

// inside gives what the bracket at i encloses.
func (t tokens) inside(i int) tokens {
	for end, depth := i, 0; end < len(t); end++ {
		switch t[end] {
		case "(", "{":
			depth++
		case ")", "}":
			if depth--; depth == 0 {
				return t[i+1 : end]
			}
		}
	}
	return nil
}

// definitions lists the functions that are defined outside any braces.
func (t tokens) definitions() (names []string) {
	for i := 0; i < len(t); i++ {
		switch t[i] {
		case "(":
			name := t.at(i - 1)
			if i += len(t.inside(i)) + 1; t.at(i+1) == "{" {
				names = append(names, name)
			}
		case "{":
			i += len(t.inside(i)) + 1
		}
	}
	return names
}

// pixelFunction is the definition of pixel, with the names of its first three parameters. Its body is nil if it is
// not written in the usual way, or more than once.
type pixelFunction struct {
	in, x, y string
	body     tokens
}

func findPixel(code tokens) pixelFunction {
	unknown := pixelFunction{in: "in", x: "x", y: "y"}
	f, found := unknown, 0
	for i := range code {
		if !code.has(i, "pixel", "(") {
			continue
		}
		list := code.inside(i + 1)
		p, brace := slices.DeleteFunc(slices.Clone(list), func(t string) bool { return t == "const" }), i+len(list)+3
		if found++; p.at(0) == "Image" && p.has(2, ",", "int") && p.has(5, ",", "int") && p.at(8) == "," && code.at(brace) == "{" {
			f = pixelFunction{p[1], p[4], p[7], code.inside(brace)}
		}
	}
	if found != 1 {
		return unknown
	}
	return f
}

var changing = []string{"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"}

// readsOnlyOwnPixel tries to prove that pixel uses its image only for its width and height or as at(in, x, y), and that x and y
// never change. If so, at is compiled to ignore its coordinates, and a wrong answer would give wrong pixels. So anything that
// might hide a change or another read makes the answer false.
func (f pixelFunction) readsOnlyOwnPixel(all tokens, defines []tokens) bool {
	if f.body == nil || all.hasAny("##", `\`, "asm", "__asm", "__asm__") || mayHaveReferences(all) || mayDisguise(all) {
		return false
	}
	for _, d := range defines {
		var parameters tokens
		if d.at(1) == "(" && identifier.MatchString(d.at(2)) {
			parameters = d.inside(1)
		}
		mentions := func(name string) bool {
			ownParameter := parameters.hasAny(name) && len(d) > len(parameters)+3
			return d[0] == name || d.hasAny(name) && !ownParameter
		}
		if d.hasAny(changing...) || d.hasAny("&", "{", "}", "at", "pixel", f.in) || mentions(f.x) || mentions(f.y) {
			return false
		}
	}
	b := f.body
	for i, t := range b {
		before, after := b.at(i-1), b.at(i+1)
		var safe bool
		switch {
		case before == ".":
			safe = true // a member, such as c.x
		case t == f.in:
			safe = b.has(i-2, "at", "(", f.in, ",", f.x, ",", f.y, ")") ||
				after == "." && (b.at(i+2) == "width" || b.at(i+2) == "height") && !slices.Contains(changing, b.at(i+3))
		case t == f.x || t == f.y:
			safe = !slices.Contains(changing, after) && after != "(" && after != "{" && !b.takesPlace(i-1) && !b.followsType(i)
		case t == "[":
			// Anything but an index starts a lambda or a structured binding, which can declare another x.
			safe = before == "]" || b.followsType(i) && before != "auto" && before != "const"
		case t == "struct" || t == "class" || t == "union" || t == "enum" || t == "using":
			safe = false // These can declare another x too.
		case t == "(":
			safe = !b.takesPlace(i-1) && (!identifier.MatchString(before) || !b.takesPlace(i-2))
		default:
			safe = t != ")" || !slices.Contains(changing, after)
		}
		if !safe {
			return false
		}
	}
	return true
}

// takesPlace reports whether token i may change what follows it, or take its address.
func (t tokens) takesPlace(i int) bool {
	before := t.at(i - 1)
	isOperand := before != "" && (before[0] >= '0' && before[0] <= '9' || identifier.MatchString(before) && before != "return")
	return t.at(i) == "++" || t.at(i) == "--" || t.at(i) == "&" && !isOperand
}

// mayHaveReferences looks for C++'s references to integers, through which a function can change its argument.
func mayHaveReferences(t tokens) bool {
	aliases := t.hasAny("template", "typedef", "using", "auto", "decltype", "typeof", "__typeof", "__typeof__")
	for i := range t {
		if (t[i] == "&" || t[i] == "&&") && (aliases || slices.Contains([]string{"int", "signed", "int32_t", "const", "volatile", "("}, t.at(i-1))) {
			return true
		}
	}
	return false
}

// mayDisguise looks for C++'s operators that let an object pass for an integer, or for the function at.
func mayDisguise(t tokens) bool {
	for i := range t {
		if t[i] == "operator" && (t.at(i+1) == "(" || identifier.MatchString(t.at(i+1))) {
			return true
		}
	}
	return false
}

// guessReach estimates how far from its own pixel the kernel reads. It takes the largest number in the reads that are relative to
// x and in the conditions of loops, and at least usualReach if those have an unknown variable.
func (f pixelFunction) guessReach(code tokens) access {
	known := tokens{f.in, f.x, f.y, "int"}
	var reads, limits tokens
	for i, t := range code {
		if code.at(i+1) != "(" {
			continue
		}
		switch list := code.inside(i + 1); {
		case t == "for" && list.at(0) == "int":
			known, limits = append(known, list.at(1)), append(limits, list...)
		case t == "for" || t == "while":
			limits = append(limits, list...)
		case (t == "at" || t == "sample") && list.at(2) == f.x && slices.Contains([]string{"+", "-", ","}, list.at(3)) &&
			!list.has(2, f.x, ",", f.y) || t == "at" && list.has(2, f.x, ",", f.y) && len(list) > 5:
			reads = append(reads, list[2:]...)
		}
	}
	if reads == nil {
		return anywhere
	}
	reach := access(1)
	for _, t := range slices.Concat(reads, limits) {
		if n, err := strconv.ParseFloat(strings.TrimRight(t, "fu"), 64); err == nil && n <= float64(maxReach) {
			reach = max(reach, access(n+0.99))
		} else if identifier.MatchString(t) && !known.hasAny(t) {
			reach = max(reach, usualReach)
		}
	}
	return reach
}
