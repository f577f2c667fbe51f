//go:build stage

package install

import (
	"bytes"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/recipes"
)

const frames = 10

// scene gives a frame of a smooth, moving picture at any size, with its planes in the order given: 0 is Y, 1 is U and 2 is V.
func scene(frame, width, height int, planes ...int) (pixels []byte) {
	for _, plane := range planes {
		w, h := width>>min(plane, 1), height>>min(plane, 1)
		for y := range h {
			for x := range w {
				u, v := (float64(x)+0.5)/float64(w)+0.02*float64(frame), (float64(y)+0.5)/float64(h)
				pixels = append(pixels, byte(128.5+[]float64{90, 30, 30}[plane]*math.Sin(9*u+2*float64(plane))*math.Cos(5*v+float64(plane))))
			}
		}
	}
	return pixels
}

func meanError(got, want []byte) float64 {
	sum := 0
	for i := range want {
		sum += int(max(got[i], want[i]) - min(got[i], want[i]))
	}
	return float64(sum) / float64(len(want))
}

// The .deb is installed with apt into a minimal root of this distribution, which mmdebstrap makes and then deletes.
func TestSystemPackage(t *testing.T) {
	s := newShell(t)
	s.run("mkdir", "trial")
	s.run(filepath.Join(s.checkout, "dev"), "package", "trial")
	debs, _ := filepath.Glob(s.path("trial/gstgpu_*.deb"))
	if len(debs) != 1 {
		t.Fatalf("./dev package made %q", debs)
	}
	s.run("dpkg-deb", "--extract", debs[0], "files")
	for _, name := range []string{"usr/include/gstgpu.h", "usr/share/doc/gstgpu/copyright"} {
		s.read(filepath.Join("files", name))
	}
	plugins, _ := filepath.Glob(s.path("files/usr/lib/*/gstreamer-1.0/libgstgpu.so"))
	for _, name := range append(plugins, s.path("files/usr/bin/gstgpu")) {
		s.expectBinary(name, anyMachine)
	}

	var video []byte
	for frame := range frames {
		video = append(video, scene(frame, 1280, 720, 0, 1, 2)...)
	}
	s.write("trial/in.yuv", video)
	s.run("mkdir", "trial/ladder")
	recipes.Ladder.Prepare(t, s.path("trial/ladder"))
	s.run("cp", filepath.Join(s.checkout, "test/install/testdata/new-user.sh"), "trial")
	// The root reaches the archive as this machine does.
	s.write("apt.conf", []byte(s.run("apt-config", "dump", "Acquire::http", "Acquire::https", "Acquire::Check-Valid-Until", "Acquire::Check-Date")))
	suite := strings.TrimSpace(s.run("sh", "-c", ". /etc/os-release && echo $VERSION_CODENAME"))
	s.run("mmdebstrap", "--variant=apt", "--aptopt="+s.path("apt.conf"), "--dpkgopt=force-unsafe-io", "--customize-hook=copy-in trial /",
		`--customize-hook=chroot "$1" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root sh /trial/new-user.sh`,
		"--customize-hook=copy-out /trial/out.yuv /trial/ladder .", suite, os.DevNull)
	recipes.Ladder.Check(t, s.path("ladder"))

	const size = 640 * 360 * 3 / 2
	out := s.read("out.yuv")
	if len(out) != frames*size {
		t.Fatalf("the video has %d bytes, want %d frames of %d", len(out), frames, size)
	}
	for frame, got := range slices.Collect(slices.Chunk(out, size)) {
		// H.264 at openh264enc's default bit rate loses this much. The scene moves by more than that from frame to frame.
		const loss = 2.5
		right, next := meanError(got, scene(frame, 640, 360, 0, 2, 1)), meanError(got, scene(frame+1, 640, 360, 0, 2, 1))
		t.Logf("frame %d is off by %.2f on average, and from the next frame by %.2f", frame, right, next)
		if right > loss || next <= loss {
			t.Errorf("frame %d is wrong", frame)
		}
	}
}

func TestSystemDemo(t *testing.T) {
	s := newShell(t)
	dev := filepath.Join(s.checkout, "dev")
	// ./dev makes its own choice, and there is no private GStreamer to fall back on.
	s.env = append(s.env, "GSTGPU_GSTREAMER=", "GSTGPU_DEV_HOME="+s.path("downloads"))
	expectPixel := func(x, y int, want [3]uint32) {
		t.Helper()
		picture, err := png.Decode(bytes.NewReader(s.read("demo.png")))
		devtest.Check(t, err)
		r, g, b, _ := picture.At(x, y).RGBA()
		for i, got := range []uint32{r >> 8, g >> 8, b >> 8} {
			// The pattern's colours were rounded to 8-bit YUV.
			if max(got, want[i])-min(got, want[i]) > 2 {
				t.Errorf("channel %d at (%d,%d) is %d, want %d", i, x, y, got, want[i])
			}
		}
	}

	printed := s.run(dev, "demo")
	if !regexp.MustCompile(`device: +\S.*\nframe rate: [1-9]\d* frames a second.*\npicture: +demo.png\n$`).MatchString(printed) || strings.Contains(printed, "WARNING") {
		t.Errorf("the demo printed:\n%s", printed)
	}
	expectPixel(289, 90, [3]uint32{255, 247, 217}) // the sun, in the first tile

	const name = `a "name" ! with spaces.png`
	s.run(strings.Fields(`gst-launch-1.0 videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xfffa780a !
		video/x-raw,format=RGBA,width=99,height=99 ! pngenc ! filesink location=square.png`)...)
	s.run("mv", "square.png", name)
	s.run(dev, "demo", name)
	expectPixel(216, 125, [3]uint32{0xfa, 0x78, 0x0a})
	expectPixel(40, 125, [3]uint32{0, 0, 0})

	cmd := exec.Command(dev, "demo", filepath.Join(s.checkout, "go.sum"))
	cmd.Dir, cmd.Env = s.dir, s.env
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "the demo failed") {
		t.Errorf("a file that is no video gave %v:\n%s", err, out)
	}
	if _, err := os.Stat(s.path("downloads/gstreamer")); err == nil {
		t.Error("the demo made a private GStreamer")
	}
}
