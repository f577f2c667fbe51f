// Package decoders_test plays real files, which FFmpeg makes, through decodebin and gpuconvertscale.
package decoders_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// file is what FFmpeg is asked for, and the format in which decodebin then gives it.
type file struct {
	codec, pixels, extension string
	decoded                  convert.Format
}

func (f file) name() string { return f.codec + "-" + f.pixels + "." + f.extension }

// decoder is the element that reads the file. In GStreamer 1.28, decodebin lets y4mdec start before its pad is exposed,
// and on a busy machine the pipeline then stalls, whatever follows. So that one is named.
func (f file) decoder() string {
	if f.extension == "y4m" {
		return "y4mdec"
	}
	return "decodebin"
}

// files has every format that a decoder was found to put out. Their caps list more, such as those of hardware
// and of big-endian machines, which gpuconvertscale's own tests cover.
var files = []file{
	{"prores_ks", "yuva444p10le", "mov", "A444_10LE"},
	{"prores_ks", "yuv422p10le", "mov", "I422_10LE"},
	{"png", "rgba64be", "png", "ARGB64"},
	{"png", "gray16be", "png", "GRAY16_BE"},
	{"png", "rgba", "png", "RGBA"},
	{"png", "rgb24", "png", "RGB"},
	{"png", "gray", "png", "GRAY8"},
	{"libx264", "yuv420p", "mp4", "I420"},
	{"libx264rgb", "bgr24", "mp4", "GBR"},
	{"libvpx-vp9", "yuv420p", "webm", "I420"},
	{"ffv1", "yuva420p", "mkv", "A420"},
	{"ffv1", "yuv410p", "mkv", "YUV9"},
	{"ffv1", "yuv411p", "mkv", "Y41B"},
	{"ffv1", "yuv422p", "mkv", "Y42B"},
	{"ffv1", "yuv444p", "mkv", "Y444"},
	{"ffv1", "yuv420p10le", "mkv", "I420_10LE"},
	{"ffv1", "yuv444p10le", "mkv", "Y444_10LE"},
	{"ffv1", "yuv420p12le", "mkv", "I420_12LE"},
	{"ffv1", "yuv422p12le", "mkv", "I422_12LE"},
	{"ffv1", "yuv444p12le", "mkv", "Y444_12LE"},
	{"ffv1", "yuva420p10le", "mkv", "A420_10LE"},
	{"ffv1", "yuva422p10le", "mkv", "A422_10LE"},
	{"ffv1", "gbrp10le", "mkv", "GBR_10LE"},
	{"ffv1", "gbrp12le", "mkv", "GBR_12LE"},
	{"ffv1", "gbrap10le", "mkv", "GBRA_10LE"},
	{"ffv1", "gbrap12le", "mkv", "GBRA_12LE"},
	{"ffv1", "bgr0", "mkv", "BGRx"},
	{"ffv1", "bgra", "mkv", "BGRA"},
	{"ffv1", "gray10le", "mkv", "GRAY10_LE16"},
	{"ffv1", "gray16le", "mkv", "GRAY16_LE"},
	{"ffvhuff", "gbrap", "avi", "GBRA"},
	{"wrapped_avframe", "yuva444p", "y4m", "A444"},
	{"qtrle", "argb", "mov", "ARGB"},
	{"bmp", "bgr24", "avi", "BGR"},
	{"zmbv", "rgb555le", "avi", "RGB15"},
	{"zmbv", "rgb565le", "avi", "RGB16"},
	{"zmbv", "pal8", "avi", "RGB8P"},
	{"rawvideo", "yuyv422", "mkv", "YUY2"},
	{"rawvideo", "uyvy422", "mkv", "UYVY"},
	{"v210", "yuv422p10le", "mov", "v210"},
	{"r210", "gbrp10le", "mov", "r210"},
}

// needDecoders puts FFmpeg's decoders in reach, and gives the folder that FFmpeg is installed in.
func needDecoders(t *testing.T) string {
	t.Helper()
	prefix := devtest.Prefix(t, "GSTGPU_LIBAV_PREFIX")
	if !pipetest.HasPlugin("libav") {
		pipetest.LoadPlugin(t, filepath.Join(prefix, "lib/gstreamer-1.0/libgstlibav.so"))
	}
	return prefix
}

// makeFiles writes one frame of a test pattern, whose alpha grows from left to right, to each of the files.
func makeFiles(t *testing.T) (dir string) {
	t.Helper()
	const pattern = "testsrc2=size=96x40,format=gbrap,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*X/W'"
	dir = t.TempDir()
	args := []string{"-v", "error", "-f", "lavfi", "-i", pattern}
	for _, f := range files {
		args = append(args, "-frames:v", "1", "-strict", "unofficial", "-chroma_sample_location", "left",
			"-c:v", f.codec, "-pix_fmt", f.pixels, filepath.Join(dir, f.name()))
	}
	pipetest.Tool(t, []string{"LD_LIBRARY_PATH="}, filepath.Join(needDecoders(t), "bin/ffmpeg"), args...)
	return dir
}

// The reference starts from what a probe sees of the decoder's frame, which may be in the converter's pool.
func TestAFileInEveryDecodedFormat(t *testing.T) {
	dir, pairs := makeFiles(t), pixeltest.EveryFormat()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, f := range files {
			t.Run(f.name(), func(t *testing.T) {
				t.Parallel()
				// Other tests compile the same pair.
				to := pairs[slices.IndexFunc(pairs, func(p pixeltest.Pair) bool { return p.In == f.decoded })].Out
				p := pipetest.New(t, d, "filesrc location=%q ! %s ! gpuconvertscale name=it ! video/x-raw,chroma-site=mpeg2,format=%s ! %s",
					filepath.Join(dir, f.name()), f.decoder(), to, pipetest.Out)
				decoded := p.Spy("it.sink")
				p.Play()
				got, in := p.Pull(), decoded()
				if in.Format != f.decoded {
					t.Fatalf("the decoder gave %s, want %s", in.Caps, f.decoded)
				}
				if err := reference.Plan(convert.Plan{In: in.Picture, Out: got.Picture}, in.Frame).Check(got.Frame); err != nil {
					t.Errorf("%s to %s: %v", in.Caps, got.Caps, err)
				}
			})
		}
	})
}
