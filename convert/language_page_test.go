package convert_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
)

// This file holds docs/kernel-language.md to the compilers.

// listed is a piece of code in the first column of a table, and what the second column says.
type listed struct{ code, second string }

var (
	quoted = regexp.MustCompile("`([^`]+)`")
	word   = regexp.MustCompile(`[A-Za-z_]\w*`)
)

// readPage gives the page, and the code in the tables under each heading.
func readPage(t *testing.T) (page string, sections map[string][]listed) {
	devtest.NeedsToolchain(t)
	text, err := os.ReadFile("../docs/kernel-language.md")
	devtest.Check(t, err)
	sections, heading := map[string][]listed{}, ""
	for line := range strings.Lines(string(text)) {
		if title, ok := strings.CutPrefix(line, "## "); ok {
			heading = strings.TrimSpace(title)
		} else if cells := strings.Split(line, " | "); strings.HasPrefix(line, "| `") {
			for _, m := range quoted.FindAllStringSubmatch(cells[0], -1) {
				sections[heading] = append(sections[heading], listed{strings.ReplaceAll(m[1], `\|`, "|"), strings.Trim(cells[1], "` |\n")})
			}
		}
	}
	return string(text), sections
}

func TestLanguagePageListsTheWholeLibrary(t *testing.T) {
	_, sections := readPage(t)
	onPage := map[string]bool{}
	for _, l := range slices.Concat(sections["Types"], sections["Constants"], sections["Keywords"], sections["Functions"]) {
		for _, name := range word.FindAllString(l.code, -1) {
			onPage[name] = true
		}
	}
	for _, name := range convert.LibraryNames() {
		if !onPage[strings.TrimPrefix(name, "make_")] {
			t.Errorf("the page lacks %s", name)
		}
	}
}

// typesMeant gives the types that the page's column "On" stands for.
func typesMeant(t *testing.T, on string, sections map[string][]listed) (types []string) {
	pattern, known := map[string]string{
		"vectors": `[234]$`, "integer vectors": `(int|short|char)[234]$`, "numbers and vectors": `^(float|double|int|uint)$|[234]$`,
		"signed numbers and vectors": `^(float|double|int|short|char)[234]?$`, "floats and their vectors": `^float[234]?$`,
		"float3": `^float3$`, "floats": `^float$`, "integers": `^int$`,
	}[on]
	if !known {
		t.Fatalf("this test does not know what %q stands for", on)
	}
	types = []string{"float", "double", "int"}
	for _, l := range sections["Types"] {
		types = append(types, l.code)
	}
	meant := regexp.MustCompile(pattern)
	return slices.DeleteFunc(types, func(name string) bool { return !meant.MatchString(name) })
}

// usingVariables gives a function with the variables that the page's examples have, where a, b and t are of one type.
func usingVariables(name, of, body string) string {
	return fmt.Sprintf("DEVICE void %s(%s a, %[2]s b, %[2]s t, int i, int j, float2 f2, float3 f3, float4 f4, int2 i2) {\n%s}\n", name, of, body)
}

// everythingListed gives a kernel that uses all that the page lists for numbers, and what it lists for vectors.
func everythingListed(t *testing.T, sections map[string][]listed) (numbers, vectors string) {
	for i, l := range sections["Keywords"] {
		numbers += fmt.Sprintf(map[string]string{"a function": "%s int f%d(void) { return 1; }\n", "a table": "%s int t%d[] = {1};\n"}[l.second], l.code, i)
	}
	bodies := map[string]string{}
	for _, l := range sections["Types"] {
		bodies["float"] += fmt.Sprintf("  (void)sizeof(%s);\n", l.code)
		if n := strings.Index("__234", l.code[len(l.code)-1:]); n > 1 {
			bodies["float"] += fmt.Sprintf("  (void)make_%s(%s1).x;\n", l.code, strings.Repeat("1, ", n-1))
			bodies[l.code] += fmt.Sprintf("  a = make_%s(1), b = make_%[1]s(f4), f4 = make_float4(a);\n", l.code)
		}
	}
	for _, l := range sections["Constants"] {
		bodies["float"] += fmt.Sprintf("  a = %s;\n", l.code)
	}
	for _, l := range sections["Making vectors"] {
		bodies["float4"] += fmt.Sprintf("  (void)%s.x;\n", l.code)
	}
	for _, l := range slices.Concat(sections["Operators"], sections["Functions"]) {
		for _, of := range typesMeant(t, l.second, sections) {
			bodies[of] += fmt.Sprintf("  (void)(%s);\n", l.code)
			if withNumber := regexp.MustCompile(`\bb\b`).ReplaceAllString(l.code, "2"); !strings.Contains(l.code, "&b") && withNumber != l.code {
				bodies[of] += fmt.Sprintf("  (void)(%s);\n", withNumber)
			}
		}
	}
	for of, body := range bodies {
		if function := usingVariables("on_"+of, of, body); strings.ContainsAny(of, "234") {
			vectors += function
		} else {
			numbers += function
		}
	}
	return numbers, vectors
}

func TestLanguagePageCompiles(t *testing.T) {
	t.Parallel()
	page, sections := readPage(t)
	numbers, vectors := everythingListed(t, sections)
	mustCompile(t, convert.InLanguage(staysC+numbers), rtc.Host)
	mustCompile(t, convert.InLanguage(numbers+vectors), rtc.Host, nvidiaTarget, amdTarget)

	headers := ""
	for _, name := range regexp.MustCompile("`(\\w+\\.h)`").FindAllStringSubmatch(page, -1) {
		headers += "#include <" + name[1] + ">\n"
	}
	mustCompile(t, convert.InLanguage(staysC+headers+numbers), rtc.Host)
	mustCompile(t, convert.InLanguage(inCPP+headers+numbers), rtc.Host, nvidiaTarget, amdTarget)
}

func TestLanguagePageSaysWhatIsAbsent(t *testing.T) {
	t.Parallel()
	_, sections := readPage(t)
	if len(sections["Not in the language"]) == 0 {
		t.Fatal("the page has lost that section")
	}
	for _, l := range sections["Not in the language"] {
		_, err := compileFor(t, rtc.Host, convert.InLanguage(usingVariables("absent", "float", "(void)("+l.code+");")))
		if _, refused := errors.AsType[*rtc.CompileError](err); !refused {
			t.Errorf("%s gave %v", l.code, err)
		}
	}
}
