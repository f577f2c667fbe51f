package elements_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

const module = "github.com/gstgpu/gstgpu"

// buildOutside builds an example in a module of its own, as a user would, and gives its library.
func buildOutside(t *testing.T, name string) string {
	code := read(t, "../examples/"+name+"/main.go")
	if strings.Count(code, "\n") >= 80 {
		t.Error("the example must be under 80 lines")
	}
	if _, body, _ := strings.Cut(code, "elements\"\n\n"); !strings.Contains(read(t, "../docs/writing-an-element.md"), body) {
		t.Error("the tutorial does not show the example as it is")
	}
	dir := t.TempDir()
	checkout, err := filepath.Abs("..")
	devtest.Check(t, err)
	mod := fmt.Sprintf("module example.org/%s\n\ngo 1.26\n\nrequire %s v0.0.0\n\nreplace %[2]s => %[3]q\n", name, module, checkout)
	for file, text := range map[string]string{"main.go": code, "go.mod": mod, "go.sum": read(t, "../go.sum")} {
		devtest.Check(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
	library := filepath.Join(dir, "libgst"+name+".so")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-C", dir, "-mod=mod", "-ldflags=-s", "-buildmode=c-shared", "-o", library).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return library
}

func TestExamplesBuildOutsideTheCheckoutAndRun(t *testing.T) {
	devtest.NeedsToolchain(t)
	const (
		small = " ! video/x-raw,format=RGBA,width=8,height=1,framerate=1/1"
		black = "videotestsrc pattern=black num-buffers=2" + small
		white = "videotestsrc pattern=white num-buffers=3" + small
		b, w  = "\x00\x00\x00\xff", "\xff\xff\xff\xff"
	)
	dawn := filepath.Join(t.TempDir(), "dawn.raw")
	devtest.Check(t, os.WriteFile(dawn, []byte(strings.Repeat(b, 16)+strings.Repeat(w, 24)), 0o600))
	for name, c := range map[string]struct{ pipeline, frames, log string }{
		"motion": {
			pipeline: "filesrc location=" + dawn + " ! rawvideoparse format=rgba width=8 height=1 framerate=1/1 ! motion learning=0.6 threshold=0.3 mark=0xff0000ff" + small + " ! OUT",
			frames:   strings.Repeat(b, 16) + strings.Repeat("\x00\x00\xff\xff", 16) + strings.Repeat(w, 8),
		},
		"wipe": {
			pipeline: white + " ! wipe name=w length=2 softness=0.001" + small + " ! OUT " + black + " ! w.other",
			frames:   strings.Repeat(w, 8) + strings.Repeat(b, 4) + strings.Repeat(w, 4) + strings.Repeat(b, 8),
		},
		"histogram": {pipeline: white + " ! histogram ! OUT", frames: strings.Repeat(w, 24), log: "0, 0, 8 >, mean=(double)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := filepath.Join(t.TempDir(), "out.raw")
			args := strings.Fields("-m --gst-plugin-load=" + buildOutside(t, name) + " " + strings.Replace(c.pipeline, "OUT", "filesink location="+out, 1))
			log := pipetest.Tool(t, []string{"G_DEBUG=fatal-criticals", "LC_ALL=C"}, "gst-launch-1.0", args...)
			if got := read(t, out); got != c.frames {
				t.Errorf("got % x", got)
			}
			if c.log != "" && strings.Count(strings.ReplaceAll(log, "(uint)", ""), c.log) != 3 {
				t.Errorf("want %q for each frame in\n%s", c.log, log)
			}
		})
	}
}

func TestFiveElementsUseOnlyThePublicAPI(t *testing.T) {
	for _, name := range []string{"blur", "deinterlace", "lut", "stats", "warp"} {
		files, _ := filepath.Glob(name + "/*.go")
		if len(files) == 0 {
			t.Errorf("%s has no source", name)
		}
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
			devtest.Check(t, err)
			for _, i := range parsed.Imports {
				if !strings.HasSuffix(file, "_test.go") && (strings.Contains(i.Path.Value, "/internal") || i.Path.Value == `"C"`) {
					t.Errorf("%s imports %s", file, i.Path.Value)
				}
			}
		}
	}
}
