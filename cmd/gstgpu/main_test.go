package main

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/onnxtest"
)

// gstgpu runs the command, and wants a status and that what it prints holds each of parts.
func gstgpu(t *testing.T, status int, args []string, parts ...string) {
	t.Helper()
	var said strings.Builder
	if got := run(args, &said, &said); got != status {
		t.Errorf("gstgpu %q: status %d, want %d:\n%s", args, got, status, &said)
	}
	for _, part := range parts {
		if !strings.Contains(said.String(), part) {
			t.Errorf("gstgpu %q did not say %q:\n%s", args, part, &said)
		}
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	devtest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	devtest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	devtest.Check(t, err)
	return data
}

func toolkits(t *testing.T) map[string]string {
	return map[string]string{
		"sm_90":  devtest.Prefix(t, "GSTGPU_CUDA_PREFIX"),
		"gfx942": devtest.Prefix(t, "GSTGPU_ROCM_PREFIX"),
	}
}

func TestCompileAwkwardFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my kernels é")
	write(t, filepath.Join(dir, "beside.h"), "\ufeff#define BESIDE 2 // größe\r\n")
	write(t, filepath.Join(dir, "other folder", "apart.h"), "#define APART 3\n")
	source := write(t, filepath.Join(dir, "ein kern.cu"), "\ufeff"+strings.ReplaceAll(`// 色 and Latin-1: `+"\xe9"+`
#include <stdlib.h>
#include <math.h>
#include <float.h>
#include <stdio.h>
#include <stddef.h>
#include "beside.h"
#include <apart.h>
#define SUM (BESIDE + \
	APART + JOINED + SPLIT + BARE)
static_assert(SUM == 15, "a macro is wrong");
extern "C" __global__ void awkward(float *p) { if (p != NULL) printf("%f", fminf(*p, FLT_MAX) * M_PI); }
`, "\n", "\r\n"))
	machines := map[string]elf.Machine{"sm_90": elf.EM_CUDA, "gfx942": elf.EM_AMDGPU}
	for target, toolkit := range toolkits(t) {
		out := filepath.Join(dir, target+" out")
		gstgpu(t, 0, []string{"compile", "--target", target, source, "-I", filepath.Join(dir, "other folder"),
			"-DJOINED=4", "-D", "SPLIT=(2 + 3)", "-DBARE", "--toolkit", toolkit, "-v", "-o", out}, toolkit, target)
		file, err := elf.NewFile(bytes.NewReader(read(t, out)))
		if err != nil || file.Machine != machines[target] || !bytes.Contains(read(t, out), []byte("awkward")) {
			t.Errorf("%s gave %v, %v", target, file, err)
		}
	}
}

func TestCompileOutputs(t *testing.T) {
	dir, toolkit := t.TempDir(), toolkits(t)
	source := write(t, filepath.Join(dir, "k.cu"), `template <class T> __global__ void wave(T *p) { *p = sinf(*p); }`)
	out := filepath.Join(dir, "out")
	common := []string{"compile", source, "--name", "wave<float>", "--toolkit"}
	gstgpu(t, 0, append(common, toolkit["sm_90"], "--gpu-architecture=compute_80", "--ptx", "--fast-math", "-o", "-"),
		".target sm_80", "sin.approx.f32", "wave<float>\t_Z4waveIfEvPT_")
	gstgpu(t, 0, append(common, toolkit["gfx942"], "--offload-arch=gfx1100", "--bitcode", "-o", out), "_Z4waveIfEvPT_")
	if !bytes.Contains(read(t, out), []byte("BC\xc0\xde")) {
		t.Error("the output is not LLVM bitcode")
	}
}

func TestMistakesAreExplained(t *testing.T) {
	dir, toolkit := t.TempDir(), toolkits(t)
	good := write(t, filepath.Join(dir, "good.cu"), `extern "C" __global__ void k() {}`)
	bad := write(t, filepath.Join(dir, "bad.cu"), "\n\n__global__ void k() { oops }")
	wide := write(t, filepath.Join(dir, "wide.cu"), "\xff\xfei\x00n\x00t\x00")
	out := filepath.Join(dir, "out")
	cuda, rocm := "--toolkit="+toolkit["sm_90"], "--toolkit="+toolkit["gfx942"]
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--target=sm_90", cuda, bad}, 1, "bad.cu(3)"},
		{[]string{"--target=gfx942", rocm, bad}, 1, "bad.cu:3"},
		{[]string{"--target=sm_90", cuda, filepath.Join(dir, "absent.cu")}, 1, "absent.cu: no such file"},
		{[]string{"--target=sm_90", cuda, wide}, 1, "UTF-8"},
		{[]string{"--target=bogus", good}, 1, "sm_90, gfx942"},
		{[]string{"--target=gfx11-generic", rocm, good}, 1, "unsupported target"},
		{[]string{"--target=gfx999", rocm, good}, 1, "gfx942"},
		{[]string{"--target=sm_999", cuda, good}, 1, "sm_90"},
		{[]string{"--target=gfx942", rocm, "--ptx", good}, 1, "PTX needs an NVIDIA target"},
		{[]string{"--target=sm_90", "--toolkit", dir, good}, 1, "no NVRTC library"},
		{[]string{"--target=sm_90", cuda, "-D", "a b=1", good}, 1, "identifier"},
		{[]string{"--target=sm_90", cuda, good, "-o", good}, 2, "overwrite"},
		{[]string{good}, 2, "needs --target"},
		{[]string{"--frobnicate"}, 2, "frobnicate"},
	} {
		gstgpu(t, c.status, append([]string{"compile", "-o", out}, c.args...), c.want)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a failure left an output")
	}
	gstgpu(t, 2, nil, "precompile")
	gstgpu(t, 2, []string{"frobnicate"}, "unknown command")
	gstgpu(t, 0, []string{"precompile", "-h"}, "-tone-mapping")
	gstgpu(t, 2, []string{"precompile", "NV12"}, "IN:OUT")
	gstgpu(t, 2, []string{"precompile", "--method=cubic", "NV12:RGBA"}, "bicubic")
	gstgpu(t, 2, []string{"precompile", "--size=1x2:3x4x", "NV12:RGBA"}, "3840x2160:1920x1080")
	gstgpu(t, 1, []string{"precompile", "NV13:RGBA"}, "NV13")
	gstgpu(t, 1, []string{"precompile", "--from", dir}, "GST_GPU_RECORD_DIR")
	gstgpu(t, 1, []string{"precompile", "-o", filepath.Join(good, "below"), "NV12:RGBA"}, "cannot write")
}

func TestDevicesAndDoctor(t *testing.T) {
	var rows, verdicts []string
	for _, v := range devtest.Vendors(t) {
		info := devtest.Open(t, v).Info()
		rows, verdicts = append(rows, info.Name, string(info.Target)), append(verdicts, "ok      "+v.String()+" 0")
	}
	gstgpu(t, 0, []string{"devices"}, rows...)
	if os.Getenv(onnxtest.Variable) != "" {
		verdicts = append(verdicts, "ok      onnx        ONNX Runtime 1.", "CPU")
	}
	gstgpu(t, 0, []string{"doctor"}, verdicts...)
}

func TestDoctorNamesTheCure(t *testing.T) {
	if !devtest.IsChild(t) {
		devtest.Child(t, "GST_GPU_CC=absent-cc", "GST_GPU_CACHE_SIZE=0", "GST_GPU_VENDOR=nvidia", "GST_GPU_CUDA_LIBNAME=absent.so", onnxtest.Variable+"=absent.so", "PATH=")
		return
	}
	gstgpu(t, 1, []string{"doctor"}, "install gcc or clang", "FAILED  nvidia", "install the NVIDIA driver", "install GStreamer", "install ONNX Runtime")
}

func TestDoctorNoticesACacheTooSmallForAKernel(t *testing.T) {
	devtest.NeedsToolchain(t)
	// This compiler pads what it makes to more than the cache's limit.
	cc := write(t, filepath.Join(t.TempDir(), "cc"), "#!/bin/sh\ncc \"$@\" -O1 && head -c 1100000 /dev/zero >> output.bin\n")
	devtest.Check(t, os.Chmod(cc, 0o700))
	t.Setenv("GST_GPU_CC", cc)
	t.Setenv("GST_GPU_CACHE_DIR", t.TempDir())
	t.Setenv("GST_GPU_CACHE_SIZE", "1")
	gstgpu(t, 0, []string{"doctor"}, "note    cache", "raise GST_GPU_CACHE_SIZE")
}

func TestDoctorSaysWhyThePluginIsNotListed(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GST_REGISTRY", filepath.Join(t.TempDir(), "registry.bin"))
	t.Setenv("GST_PLUGIN_SYSTEM_PATH_1_0", "")
	expect := func(path, want string) {
		t.Helper()
		t.Setenv("GST_PLUGIN_PATH", path)
		var said strings.Builder
		if (&checkup{w: &said}).plugin(); !strings.Contains(said.String(), want) {
			t.Errorf("with the path %q, doctor did not say %q:\n%s", path, want, &said)
		}
	}
	expect("", "add the folder of libgstgpu.so to GST_PLUGIN_PATH")
	expect(dir, "no folder there holds libgstgpu.so")
	broken := write(t, filepath.Join(dir, "below", "libgstgpu.so"), strings.Repeat("not a library ", 10))
	expect(dir, broken+" does not load")
	expect(dir, "invalid ELF header")
}

func TestCompileAFileForGPUKernel(t *testing.T) {
	dir, cuda := t.TempDir(), "--toolkit="+toolkits(t)["sm_90"]
	out := filepath.Join(dir, "out")
	gstgpu(t, 0, []string{"compile", "--target=sm_90", cuda, "-o", out, "../../kernels/sepia.cu"})
	if file, err := elf.NewFile(bytes.NewReader(read(t, out))); err != nil || file.Machine != elf.EM_CUDA {
		t.Errorf("sepia.cu gave %v, %v", file, err)
	}
	raw := write(t, filepath.Join(dir, "raw.cu"), "\ufeff// param level = 3\r\n"+
		"DEVICE void planes(Frame in, Frame out, int x, int y, Params p) { out.data[0][x] = p.level + p.other; }\r\n")
	host := []string{"compile", "--target=host", "-o", out, raw}
	gstgpu(t, 1, host, "raw.cu:2", "other")
	gstgpu(t, 0, append(host, "--param=other", "--formats=GRAY8:GRAY8"))
	gstgpu(t, 1, append(host, "--formats=NV13:NV13"), "NV13")
}

func TestVersionIsTheProjects(t *testing.T) {
	devtest.NeedsToolchain(t)
	version := regexp.MustCompile(`version: '([\d.]+)'`).FindSubmatch(read(t, "../../meson.build"))[1]
	gstgpu(t, 0, []string{"--version"}, "gstgpu "+string(version)+"\n")
}
