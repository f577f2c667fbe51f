package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/recipes"
)

const module = "github.com/gstgpu/gstgpu"

func TestMesonInstall(t *testing.T) {
	s := newShell(t)
	prefix := s.path("prefix")
	tools := filepath.Join(devtest.Prefix(t, "GSTGPU_MESON_PREFIX"), "bin")
	meson := filepath.Join(tools, "meson")
	s.env = append(s.env, "NINJA="+filepath.Join(tools, "ninja"))
	// meson warns of any feature that is newer than the version that meson.build asks for.
	s.run(meson, "setup", "--fatal-meson-warnings", "build", s.checkout, "--prefix", prefix, "--libdir", "lib")
	s.expect("main job", meson, "test", "-C", "build", "--print-errorlogs")
	s.run(meson, "install", "-C", "build")
	s.run("rm", "-r", "build")

	for _, name := range []string{"lib/gstreamer-1.0/libgstgpu.so", "bin/gstgpu"} {
		s.expectBinary(filepath.Join(prefix, name), anyMachine)
	}
	s.read("prefix/include/gstgpu.h")
	s.env = append(s.env, "GST_PLUGIN_PATH="+filepath.Join(prefix, "lib/gstreamer-1.0"))
	s.mainJob(prefix)
	s.expect("cpu", filepath.Join(prefix, "bin/gstgpu"), "devices")
	s.run("gst-launch-1.0", "videotestsrc", "num-buffers=1", "!", "gpukernel", "location=prefix/share/gstgpu/kernels/sepia.cu", "!", "fakesink")
	s.cook(recipes.Wall)
}

func TestBundleAsATarball(t *testing.T) {
	s := newShell(t)
	s.run(filepath.Join(s.checkout, "dev"), "bundle", "gstgpu", "--peers")
	s.run("tar", "-cf", "gstgpu.tar", "--remove-files", "gstgpu")
	s.run("mkdir", "some where")
	s.run("tar", "-xf", "gstgpu.tar", "-C", "some where")

	home := s.path("some where", "gstgpu")
	run := filepath.Join(home, "run")
	s.env = []string{"PATH=/usr/bin:/bin", "HOME=" + s.dir}
	s.mainJob(home, run)
	s.expect("cpu", run, "gstgpu", "devices")
	s.expect(filepath.Join(home, "lib/gstreamer-1.0/libgstnvcodec.so"), run, "gst-inspect-1.0", "nvcodec")
	s.cook(recipes.Conference, run)

	// Only the C library may come from the host.
	plugins, _ := filepath.Glob(filepath.Join(home, "lib/gstreamer-1.0/*.so"))
	for line := range strings.Lines(s.run(append([]string{run, "ldd"}, plugins...)...)) {
		name, found, ok := strings.Cut(strings.TrimSpace(line), " => ")
		name, _, _ = strings.Cut(name, ".so")
		if ok && !strings.HasPrefix(found, home) && !slices.Contains([]string{"libc", "libm", "libdl", "librt", "libpthread", "libresolv"}, name) {
			t.Errorf("%s is not in the bundle: %s", name, found)
		}
	}
}

func TestPackedBundleRunsItsTests(t *testing.T) {
	s := newShell(t)
	s.run(filepath.Join(s.checkout, "dev"), "bundle", "gstgpu", "--tests=./plugin")
	s.env = []string{"PATH=/usr/bin:/bin", "HOME=" + s.dir}
	s.expect(" 1 passed, 0 failed", "gstgpu/run", "test", "-o", "logs", "plugin/...", "--", "-test.run=TestLibraryRunsTheMainJob")
	cmd := exec.Command(s.path("gstgpu/run"), "test", "-o", s.path("logs"), "--", "-no-such-flag")
	cmd.Env = s.env
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "FAIL plugin") {
		t.Errorf("a failing test binary gave %v:\n%s", err, out)
	}
}

// The module's address leads to a local repository, its dependencies come from the module cache, and nothing else is reachable.
func TestNewModuleGetsUsFromGit(t *testing.T) {
	s := newShell(t)
	origin := s.path("origin")
	s.run("git", "init", "--quiet", "--bare", origin)
	git := []string{"git", "-C", s.checkout, "--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	s.run(append(git, "add", "--all")...)
	s.run(append(git, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Snapshot")...)
	s.run(append(git, "tag", "--no-sign", "v0.1.0")...)

	// A module cache of its own keeps this made-up version out of the user's. go-gst stays where it is, and so is not compiled again.
	goMod := "module example.com/app\n\ngo 1.26\n" + s.run("go", "-C", s.checkout, "list", "-m", "-f", "replace {{.Path}} => {{printf `%q` .Dir}}",
		"github.com/go-gst/go-gst", "github.com/go-gst/go-glib")
	s.env = append(s.env,
		"GOPROXY=file://"+strings.TrimSpace(s.run("go", "env", "GOMODCACHE"))+"/cache/download",
		"GOMODCACHE="+s.path("modules"), "GOFLAGS="+os.Getenv("GOFLAGS")+" -modcacherw", "GONOPROXY="+module, "GONOSUMDB=*",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", fmt.Sprintf("GIT_CONFIG_KEY_0=url.file://%s.insteadOf", origin), "GIT_CONFIG_VALUE_0=https://"+module)
	s.run("mkdir", "app")
	s.dir = s.path("app")
	s.write("go.mod", []byte(goMod))
	for _, name := range []string{"main.go", "room.go", "tile.go"} {
		s.run("cp", filepath.Join(s.checkout, "examples/conference", name), ".")
	}
	s.run("go", "get", module+"/plugin@v0.1.0", ".")
	s.run("go", "build", "-o", "app")
	s.expect(module+"\tv0.1.0", "go", "version", "-m", "app")
	s.expect("recorded meeting.mkv", "./app")
	recipes.CheckMeeting(t, s.path("meeting.mkv"))
}

func TestPythonProgram(t *testing.T) {
	s := newShell(t)
	s.expect("1280x720, first pixel (255, 255, 255, 255)", filepath.Join(s.checkout, "dev"), "exec", "python3", filepath.Join(s.checkout, "examples/convert/convert.py"))
}

// Made-up pkg-config files stand for the system's headers.
func TestDevChoosesAGStreamer(t *testing.T) {
	for _, c := range []struct{ system, asked, want string }{
		{"1.20.3", "", "chose system"},
		{"1.18.4", "", "chose 1.28"},
		{"1.22.0", "1.24", "chose 1.24"},
		{"1.18.4", "system", "GStreamer 1.20 or newer"},
		{"1.22.0", "1.18", "GStreamer 1.20 or newer"},
	} {
		s := newShell(t)
		for _, library := range []string{"", "app-", "video-", "gl-"} {
			s.write("gstreamer-"+library+"1.0.pc", []byte("prefix=/usr\nName: made up\nDescription: none\nVersion: "+c.system+"\n"))
		}
		cmd := exec.Command(filepath.Join(s.checkout, "dev"), "exec", "sh", "-c", "echo chose $GSTGPU_GSTREAMER")
		cmd.Env = append(s.env, "PKG_CONFIG_PATH="+s.dir, "GSTGPU_GSTREAMER="+c.asked)
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), c.want) || (err == nil) != strings.HasPrefix(c.want, "chose") {
			t.Errorf("with %s on the system and %q asked for, got %v and %q, want %q", c.system, c.asked, err, out, c.want)
		}
	}
}
