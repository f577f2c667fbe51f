package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
)

// rawKernel gives a file as a Windows editor saves it, with the statement on line 3. A raw kernel is quick to compile.
func rawKernel(t *testing.T, name, statement string) string {
	return write(t, filepath.Join(t.TempDir(), name), "\ufeff// param level = 3\r\n"+
		"DEVICE void planes(Frame in, Frame out, int x, int y, Params p) {\r\n"+statement+"\r\n}\r\n")
}

const withOperators = "((uchar4 *)out.data[0])[x] = ((uchar4 *)in.data[0])[x] / 2 + p.level;"

func TestCheckReportsEachCompiler(t *testing.T) {
	if toolkit := toolkits(t); !devtest.IsChild(t) {
		devtest.Child(t, "CUDA_PATH="+toolkit["sm_90"], "ROCM_PATH="+toolkit["gfx942"])
		return
	}
	good := rawKernel(t, "good.cu", withOperators)
	gstgpu(t, 0, []string{"check", good}, "ok      NVRTC", "ok      hipRTC", "ok      C compiler")
	gstgpu(t, 1, []string{"check", rawKernel(t, "a mistake.cu", "out.data[0][x] = undeclared;")},
		"FAILED  NVRTC", "a mistake.cu(3)", "FAILED  hipRTC", "FAILED  C compiler", "a mistake.cu:3", "3 of the checks failed")
	gstgpu(t, 1, []string{"check", "--param=more", rawKernel(t, "threads.cu", "out.data[0][x] = threadIdx.x + p.more;"), "absent.cu"},
		"threads.cu:\nok      NVRTC", "ok      hipRTC", "FAILED  C compiler", "absent.cu: no such file", "2 of the checks failed")
	gstgpu(t, 1, []string{"check", write(t, filepath.Join(t.TempDir(), "empty.cu"), "")}, "has no function pixel")
	gstgpu(t, 2, []string{"check"}, "needs a kernel's file")
	gstgpu(t, 2, []string{"check", "--formats=NV12", good}, "IN:OUT")
}

func TestCheckWithoutSomeCompilers(t *testing.T) {
	devtest.NeedsToolchain(t)
	if !devtest.IsChild(t) {
		devtest.Child(t, "GST_GPU_NVRTC_LIBNAME=absent.so", "GST_GPU_HIPRTC_LIBNAME=absent.so")
		return
	}
	// This is gcc as it is without g++, when its C++ half is missing.
	cc := write(t, filepath.Join(t.TempDir(), "cc"), "#!/bin/sh\ncase \" $* \" in *\" c++ \"*) echo 'cannot execute cc1plus' >&2; exit 1;; esac\nexec cc \"$@\"\n")
	devtest.Check(t, os.Chmod(cc, 0o700))
	t.Setenv("GST_GPU_CC", cc)
	plain := rawKernel(t, "plain.cu", "uint8_t new = clamp(x, 0, 255); out.data[0][x] = mix(new, p.level, __expf(-1));")
	gstgpu(t, 0, []string{"check", plain}, "absent  NVRTC", "absent  hipRTC", "ok      C compiler")
	gstgpu(t, 1, []string{"check", rawKernel(t, "vectors.cu", withOperators)}, "vector operators", "install g++", "vectors.cu:3")

	var said strings.Builder
	c := &checkup{w: &said}
	if c.compilers(); c.failed > 0 || !strings.Contains(said.String(), "absent  C++") || !strings.Contains(said.String(), "install g++") {
		t.Errorf("doctor said:\n%s", &said)
	}
	t.Setenv("GST_GPU_CC", "absent-cc")
	gstgpu(t, 1, []string{"check", plain}, "install gcc or clang", "no compiler to check it with")
}
