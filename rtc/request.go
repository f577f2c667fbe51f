package rtc

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gstgpu/gstgpu/internal/hostcpu"
)

// libc holds what GPU code commonly includes and run-time compilers do not bring.
//
//go:embed libc/*.h
var libc embed.FS

// request is a checked program, with everything spelled out that its compiler is given.
type request struct {
	name        string
	source      string
	headers     map[string]string
	units       []string
	options     []string // without the target
	expressions []string
	target      Target
	output      Output
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

func newRequest(p Program, t Target, output Output) (*request, error) {
	t, own, err := takeTarget(t, p.Options)
	if err != nil {
		return nil, err
	}
	r := &request{
		name: cmp.Or(p.Name, "kernel"), headers: map[string]string{}, expressions: p.NameExpressions,
		target: t, output: output,
	}
	kind := t.Kind()
	switch {
	case output < Native || output > Bitcode, output == PTX && kind != NVRTC, output == Bitcode && kind == HostC:
		return nil, fmt.Errorf("no such output for %s: PTX needs an NVIDIA target, and bitcode a GPU target", t)
	case kind == HostC && len(p.NameExpressions) > 0:
		return nil, fmt.Errorf("%s has name expressions, which need a GPU target: host code is C", r.name)
	}
	// The compilers get a plain file name, since some make a file of it. This puts the real one in their messages.
	r.source = "#line 1 " + cQuote(r.name) + "\n" + plainText(p.Source)
	if err := r.addHeaders(p.Headers); err != nil {
		return nil, err
	}

	if kind == HostC {
		r.units = p.Units
	}
	if kind == NVRTC && len(p.IncludeDirs) > 0 {
		r.readMarkedIncludes(p.IncludeDirs)
	}

	r.options = toolchains[kind].options(p.FastMath, output)
	for _, name := range slices.Sorted(maps.Keys(p.Defines)) {
		if !macroName.MatchString(name) || strings.ContainsAny(p.Defines[name], "\r\n") {
			return nil, fmt.Errorf("cannot define %q: a macro needs an identifier for a name and a value of one line", name)
		}
		r.options = append(r.options, "-D"+name+"="+p.Defines[name])
	}
	for _, dir := range p.IncludeDirs {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
		r.options = append(r.options, "-I"+dir)
	}
	r.options = append(r.options, own...)

	texts := slices.Concat([]string{r.source}, r.units, r.options, r.expressions, slices.Collect(maps.Values(r.headers)))
	if slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, "\x00") }) {
		return nil, fmt.Errorf("%s holds a zero byte, as UTF-16 does: save it, and what it includes, as UTF-8 text", r.name)
	}
	return r, nil
}

func (r *request) addHeaders(own map[string]string) error {
	if r.target != Host {
		addLibc(r.headers, "")
	}
	for name, text := range own {
		if !filepath.IsLocal(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("header name %q is not a relative path that stays in its folder", name)
		}
		r.headers[name] = plainText(text)
	}
	return nil
}

// addLibc puts the standard headers among files, with a prefix on their names.
func addLibc(files map[string]string, prefix string) {
	headers, _ := libc.ReadDir("libc")
	for _, header := range headers {
		text, _ := libc.ReadFile("libc/" + header.Name())
		files[prefix+header.Name()] = string(text)
	}
}

// plainText drops a byte-order mark and carriage returns, and keeps line numbers.
func plainText(s string) string {
	return strings.ReplaceAll(strings.TrimPrefix(s, byteOrderMark), "\r\n", "\n")
}

func cQuote(s string) string {
	return `"` + strings.Map(func(c rune) rune {
		switch {
		case c == '\\':
			return '/'
		case c == '"' || unicode.IsControl(c):
			return '_'
		}
		return c
	}, s) + `"`
}

// readsFiles reports whether the result may depend on files, which the key does not cover.
func (r *request) readsFiles() bool {
	return slices.ContainsFunc(r.options, includeOption.MatchString)
}

var includeOption = regexp.MustCompile(`^(-I|-isystem|-iquote|--?include|--pre-include)`)

// key identifies everything about the request but the compiler.
func (r *request) key() string {
	parts := []string{string(r.target), strconv.Itoa(int(r.output)), r.source, strconv.Itoa(len(r.options))}
	parts = append(append(parts, r.options...), strconv.Itoa(len(r.expressions)))
	parts = append(parts, r.expressions...)
	for _, name := range slices.Sorted(maps.Keys(r.headers)) {
		parts = append(parts, name, r.headers[name])
	}
	if r.target == Host {
		parts = append(append(parts, hostcpu.Get().Identity), r.units...)
	}
	return digest(parts...)
}

const digestLength = 32

// digest hashes strings that hold no zero byte.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, part)
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil))[:digestLength]
}
