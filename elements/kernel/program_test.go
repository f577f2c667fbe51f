package kernel

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
)

func TestShippedKernelsCompileForBothVendors(t *testing.T) {
	paths, _ := filepath.Glob("../../kernels/*.cu")
	if len(paths) == 0 {
		t.Fatal("found no kernels")
	}
	t.Setenv("CUDA_PATH", devtest.Prefix(t, "GSTGPU_CUDA_PREFIX"))
	t.Setenv("ROCM_PATH", devtest.Prefix(t, "GSTGPU_ROCM_PREFIX"))
	for _, path := range paths {
		p := load(path)
		blank, _ := convert.NewPictureTable(image.NewGray(image.Rect(0, 0, 1, 1)))
		members, _ := p.members(&picture{table: blank})
		in, out := convert.Picture{Format: "NV12", Width: 64, Height: 64}, convert.Picture{Format: "RGBA", Width: 64, Height: 64}
		program, err := convert.Program(p.Effect(in, out, p.Params, members, kernelfile.Moment{}))
		if err != nil || p.err != nil {
			t.Fatal(err, p.err)
		}
		for _, target := range []rtc.Target{"sm_90", "gfx942"} {
			if _, err := rtc.Compile(program, target, rtc.Native); err != nil {
				t.Errorf("%s for %s: %v", path, target, err)
			}
		}
	}
}

func FuzzParameters(f *testing.F) {
	source, err := os.ReadFile("../../kernels/grade.cu")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(source), "p,gain=2,lift=1/4")
	f.Add("// param a = 1e999\n", "a=(double)nan")
	f.Add("", "p,a={1,2},b=[0,1],c=(double)inf")
	f.Fuzz(func(t *testing.T, source, params string) {
		p := parse("fuzz", source, t.TempDir())
		values, err := p.assign(p.Params, params, false)
		if err != nil {
			return
		}
		for i, v := range values {
			if !(math.Abs(v.Value) <= math.MaxFloat32) || index(values, v.Name) != i {
				t.Errorf("took %v", values)
			}
		}
	})
}
