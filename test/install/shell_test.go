package install

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/recipes"
)

// A shell runs commands in a folder outside the checkout, with no plugin of ours in reach.
type shell struct {
	*testing.T
	checkout, dir string
	env           []string
}

func newShell(t *testing.T) *shell {
	devtest.Prefix(t, "GSTGPU_GST_PREFIX")
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	return &shell{t, checkout, dir, append(os.Environ(), "GST_PLUGIN_PATH=", "GST_REGISTRY="+filepath.Join(dir, "registry.bin"))}
}

func (s *shell) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s *shell) run(command ...string) string {
	s.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", command, err, out)
	}
	return string(out)
}

func (s *shell) expect(want string, command ...string) {
	s.Helper()
	if out := s.run(command...); !strings.Contains(out, want) {
		s.Errorf("%q did not print %q:\n%s", command, want, out)
	}
}

// mainJob checks that the plugin is the one under home, and that it turns orange NV12 into smaller orange RGBA.
func (s *shell) mainJob(home string, prefix ...string) {
	s.Helper()
	s.expect(filepath.Join(home, "lib/gstreamer-1.0/libgstgpu.so"), append(prefix, "gst-inspect-1.0", "gpu")...)
	s.convertOrange(append(prefix, "gst-launch-1.0")...)
}

// cook runs a recipe of the manual, after a command such as a bundle's run, and checks what it writes.
func (s *shell) cook(r recipes.Recipe, prefix ...string) {
	s.Helper()
	r.Prepare(s.T, s.dir)
	s.run(append(prefix, "sh", "-e", "recipe.sh")...)
	r.Check(s.T, s.dir)
}

// convertOrange runs the main job with a command that is, or ends in, gst-launch-1.0.
func (s *shell) convertOrange(launch ...string) {
	s.Helper()
	s.run(slices.Concat(launch, strings.Fields(`videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xfffa780a !
		video/x-raw,format=NV12,width=1920,height=1080 ! gpuupload ! gpuconvertscale !
		video/x-raw(memory:GPUMemory),format=RGBA,width=1280,height=720 ! gpudownload ! filesink location=out.rgba`))...)
	pixels, err := os.ReadFile(s.path("out.rgba"))
	if err != nil || len(pixels) != 1280*720*4 {
		s.Fatalf("the output has %d bytes: %v", len(pixels), err)
	}
	orange := [4]byte{0xfa, 0x78, 0x0a, 0xff}
	for i, got := range pixels {
		// videotestsrc rounded the colour to 8-bit YUV.
		if want := orange[i%4]; max(got, want)-min(got, want) > 2 {
			s.Fatalf("byte %d is %d, want %d", i, got, want)
		}
	}
}

// expectBinary checks that a file is for that processor, and has no run path, which would tie it to the builder's machine.
func (s *shell) expectBinary(name string, machine elf.Machine) {
	s.Helper()
	f, err := elf.Open(name)
	if err != nil {
		s.Fatal(err)
	}
	defer f.Close()
	if machine != anyMachine && f.Machine != machine {
		s.Errorf("%s is for %v, want %v", name, f.Machine, machine)
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		if paths, err := f.DynString(tag); err != nil || len(paths) > 0 {
			s.Errorf("%s has %v %q: %v", name, tag, paths, err)
		}
	}
}

const anyMachine = elf.EM_NONE

func (s *shell) write(name string, contents []byte) {
	s.Helper()
	devtest.Check(s, os.WriteFile(s.path(name), contents, 0o666))
}

func (s *shell) read(name string) []byte {
	s.Helper()
	contents, err := os.ReadFile(s.path(name))
	devtest.Check(s, err)
	return contents
}
