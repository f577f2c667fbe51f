package plugin_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

var (
	elementLine  = regexp.MustCompile(`(?m)^  (gpu\w+): `)
	propertyLine = regexp.MustCompile(`(?m)^ +([a-z][a-z0-9-]*) *: .*\n +flags: .*\n((?: {20,}\S.*\n?)*)`)
	defaultValue = regexp.MustCompile(`Default: +(?:-?\d+, )?"?([^"\s]*)`)
	enumValue    = regexp.MustCompile(`\(-?\d+\): (\S+)`)
	tableRow     = regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| ([^|]*) \\| ([^|]*) \\|")
)

// inherited are the properties of GStreamer's base classes.
var inherited = []string{
	"name", "parent", "qos", "emit-signals", "force-live", "latency", "min-upstream-latency", "start-time", "start-time-selection",
	"max-last-buffer-repeat", "repeat-after-eos", "caps", "direction", "offset", "template",
	"current-level-buffers", "current-level-bytes", "current-level-time",
}

// rows gives the values and default of each property in the sections that name the element, in their heading or in a
// first line that starts with "For".
func rows(manual, element string) map[string][2]string {
	found := map[string][2]string{}
	for section := range strings.SplitSeq(manual, "\n#") {
		heading, text, _ := strings.Cut(section, "\n")
		if list, ok := strings.CutPrefix(text, "\nFor `"); ok {
			heading, _, _ = strings.Cut("`"+list, "\n")
		}
		if !strings.Contains(heading, "`"+element+"`") && !strings.Contains(heading, "Every element") {
			continue
		}
		_, table, _ := strings.Cut(section, "| Property |")
		table, _, _ = strings.Cut(table, "\n\n")
		for _, row := range tableRow.FindAllStringSubmatch(table, -1) {
			found[row[1]] = [2]string{row[2], strings.Trim(row[3], "`")}
		}
	}
	return found
}

func sameDefault(documented, real string) bool {
	if n, err := strconv.ParseInt(documented, 0, 64); err == nil {
		documented = strconv.FormatInt(n, 10)
	}
	return documented == real || documented == "none" && (real == "null" || real == "")
}

func TestReferenceMatchesTheElements(t *testing.T) {
	t.Parallel()
	devtest.NeedsToolchain(t)
	text, err := os.ReadFile("../docs/elements.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := string(text)
	for _, f := range convert.InputFormats() {
		if !slices.Contains(strings.Fields(manual), string(f)) {
			t.Errorf("the format %s is not documented", f)
		}
	}
	inspect := func(name string) string { return pipetest.Tool(t, []string{"LC_ALL=C"}, "gst-inspect-1.0", name) }
	names := elementLine.FindAllStringSubmatch(inspect("gpu"), -1)
	if len(names) == 0 {
		t.Fatal("found no elements")
	}
	for _, name := range names {
		documented := rows(manual, name[1])
		if !strings.Contains(manual, "| `"+name[1]+"` |") {
			t.Errorf("%s is not in the list of elements", name[1])
		}
		for _, property := range propertyLine.FindAllStringSubmatch(inspect(name[1]), -1) {
			row, ok := documented[property[1]]
			delete(documented, property[1])
			if !ok {
				if !slices.Contains(inherited, property[1]) {
					t.Errorf("%s: %s is not documented", name[1], property[1])
				}
				continue
			}
			if real := defaultValue.FindStringSubmatch(property[2]); real != nil && !sameDefault(row[1], real[1]) {
				t.Errorf("%s: the default of %s is %s, not %s", name[1], property[1], real[1], row[1])
			}
			for _, value := range enumValue.FindAllStringSubmatch(property[2], -1) {
				if !strings.Contains(row[0], "`"+value[1]+"`") {
					t.Errorf("%s: %s=%s is not documented", name[1], property[1], value[1])
				}
			}
		}
		for property := range documented {
			t.Errorf("%s has no property %s", name[1], property)
		}
	}
}
