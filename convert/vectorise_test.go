package convert_test

import (
	"regexp"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
)

// A direct kernel whose loop over the lanes stays scalar gives the right pixels, several times more slowly.
func TestHostDirectKernelsVectoriseWithGCC13(t *testing.T) {
	t.Parallel()
	compiler, err := rtc.LoadFrom(rtc.HostC, devtest.Prefix(t, "GSTGPU_GCC13_PREFIX"))
	devtest.Check(t, err)
	vectorised := regexp.MustCompile(`cpu_blocks\.h:.*loop vectorized`)
	for _, p := range []pair{{"RGBA", "P010_10LE"}, {"P010_10LE", "RGBA"}, {"YUY2", "RGBA"}, {"RGBA", "BGRA"}} {
		programs, err := convert.Programs(p.plan(1920, 1080, 1920, 1080), device.CPU)
		devtest.Check(t, err)
		direct := programs[len(programs)-1]
		direct.Options = append(direct.Options, "-fopt-info-vec-optimized")
		result, err := compiler.Compile(direct, rtc.Host, rtc.Native)
		devtest.Check(t, err)
		if !vectorised.MatchString(result.Log) {
			t.Errorf("%v is not vectorised: %s", p, result.Log)
		}
	}
}
