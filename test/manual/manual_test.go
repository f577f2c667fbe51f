package manual

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/recipes"
)

const root = "../.."

var (
	fence     = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	namedFile = regexp.MustCompile(`\A(?://|#) ([\w.-]+\.(?:cu|cube))\n`)
	needsGPU  = regexp.MustCompile(`(^|[\s!])(nv|cuda|hip)[a-z0-9]+\b|(?i:vendor)=(nvidia|amd)|device-id=[1-9]`)
	window    = regexp.MustCompile(`\b(autovideosink|glimagesink)\b`)
	link      = regexp.MustCompile(`\]\(([^)#:\s]+)(#[^)]*)?\)`)
)

func pages(t *testing.T) map[string]string {
	names, _ := filepath.Glob(root + "/docs/*.md")
	texts := map[string]string{}
	for _, name := range append(names, root+"/README.md", root+"/CONTRIBUTING.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

// An example is a pipeline, which need not be a whole command, and the go build that comes before it in its block.
type example struct{ build, pipeline string }

// pipelines gives a page's examples that need no GPU, and the files that it spells out.
func pipelines(page string) (examples []example, files map[string]string) {
	files = map[string]string{}
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		language, text := block[1], block[2]
		if name := namedFile.FindStringSubmatch(text); name != nil {
			files[name[1]] = text
		}
		if !slices.Contains([]string{"", "sh", "bash", "console"}, language) {
			continue
		}
		// A command goes on after a backslash, and inside quotes.
		var build, command string
		for line := range strings.Lines(text) {
			if command == "" && strings.HasPrefix(line, "#") {
				continue
			}
			if command += line; strings.HasSuffix(line, "\\\n") || strings.Contains(command, " ! ") && strings.Count(command, "'")%2 == 1 {
				continue
			}
			if strings.HasPrefix(command, "./dev exec go build ") {
				build = strings.TrimPrefix(command, "./dev exec ")
			} else if strings.Contains(command, " ! ") && !needsGPU.MatchString(command) {
				examples = append(examples, example{build, command})
			}
			command = ""
		}
	}
	return examples, files
}

func TestFindsPipelines(t *testing.T) {
	examples, files := pipelines("a ! b\n```sh\n./dev exec go build .\ngst-launch-1.0 a ! \\\n  b source='x\ny' ! c\ngst-launch-1.0 a ! nvh264dec ! b\n```\n" +
		"```go\nParseLaunch(\"a ! b\")\n```\n```cuda\n// k.cu\ncode\n```\n")
	if want := []example{{"go build .\n", "gst-launch-1.0 a ! \\\n  b source='x\ny' ! c\n"}}; !slices.Equal(examples, want) || files["k.cu"] != "// k.cu\ncode\n" {
		t.Errorf("found %q and %q", examples, files)
	}
}

func run(t *testing.T, dir, command string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-ec", command)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), "GST_GPU_VENDOR=cpu", "G_DEBUG=fatal-criticals"), time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s\n%v\n%s", command, err, out)
	}
}

// workFolder holds what the pipelines read.
func workFolder(t *testing.T, media string, files map[string]string) string {
	dir := t.TempDir()
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	run(t, dir, fmt.Sprintf("cp %q/* . && ln -s %q/*/ .", media, checkout))
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPipelines(t *testing.T) {
	devtest.Prefix(t, "GSTGPU_GST_PREFIX")
	media := t.TempDir()
	const video, still = "videotestsrc num-buffers=5 ! video/x-raw,format=I420,width=640,height=360 ! ", "videotestsrc num-buffers=1 ! "
	for name, pipeline := range map[string]string{
		"in.mp4": video + "vp8enc deadline=1 ! qtmux", "in.webm": video + "vp8enc deadline=1 ! webmmux",
		"in.png": still + "pngenc", "in.jpg": still + "jpegenc", "logo.png": still + "video/x-raw,format=RGBA,width=96,height=54 ! pngenc",
	} {
		run(t, media, "gst-launch-1.0 "+pipeline+" ! filesink location="+name)
	}
	count := 0
	for name, page := range pages(t) {
		if strings.HasPrefix(filepath.Base(name), "recipe-") {
			continue // TestRecipes runs them
		}
		examples, files := pipelines(page)
		count += len(examples)
		for i, e := range examples {
			t.Run(fmt.Sprint(filepath.Base(name), "/", i+1), func(t *testing.T) {
				// What comes before it, such as ./dev exec, only finds the plugin, which is in reach already.
				at := strings.Index(e.pipeline, "gst-launch-1.0 ")
				if at < 0 {
					t.Fatalf("make this a whole gst-launch-1.0 command, so that it can be run:\n%s", e.pipeline)
				}
				run(t, workFolder(t, media, files), e.build+window.ReplaceAllString(e.pipeline[at:], "fakesink"))
			})
		}
	}
	if count == 0 {
		t.Error("the manual has no pipelines")
	}
}

func TestRecipes(t *testing.T) {
	devtest.Prefix(t, "GSTGPU_GST_PREFIX")
	all := map[string]recipes.Recipe{"wall": recipes.Wall, "ladder": recipes.Ladder, "ladder-hdr": recipes.LadderFromHDR, "conference": recipes.Conference}
	for name, recipe := range all {
		t.Run(name, func(t *testing.T) {
			for _, v := range devtest.Vendors(t) {
				dir := t.TempDir()
				recipe.Prepare(t, dir)
				run(t, dir, fmt.Sprintf("GST_GPU_VENDOR=%v sh -e recipe.sh", v))
				recipe.Check(t, dir)
			}
		})
	}
}

func TestLinks(t *testing.T) {
	for name, page := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), target[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(name), err)
			}
		}
	}
}
