package rtc

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gstgpu/gstgpu/internal/dl"
)

// What the external tests reach inside for.

// Results gives the results that are acted on, by the end of their C names.
var Results = map[string]int{"ERROR_INVALID_OPTION": invalidOption, "ERROR_COMPILATION": compilationError}

// HideToolkits makes searches pass over the usual install folders, as on a host that has none.
func HideToolkits() { nvrtcPlaces.folders, hiprtcPlaces.folders = nil, nil }

// CheckOldNVRTC cuts a real NVRTC down to one that predates sm_90, and then to one that makes no CUBIN.
func CheckOldNVRTC(t *testing.T, toolkit string) {
	n, err := bindNVRTC(toolkit)
	if err != nil {
		t.Fatal(err)
	}
	p := Program{Source: `extern "C" __global__ void NAME() {}`, Defines: map[string]string{"NAME": "defined_name"}}
	compile := func(target Target, output Output) ([]byte, error) {
		result, err := n.compiler().Compile(p, target, output)
		if err != nil {
			return nil, err
		}
		return result.Code, nil
	}
	expectCUBIN := func(target Target) {
		t.Helper()
		code, err := compile(target, Native)
		if err != nil || !bytes.HasPrefix(code, []byte(elf.ELFMAG)) || !bytes.Contains(code, []byte(".text.defined_name")) ||
			!bytes.Contains(code, []byte("-arch "+target)) {
			t.Errorf("%s gave %.20q, %v", target, code, err)
		}
	}
	n.archs = []int32{75, 80}
	expectCUBIN("sm_90")
	n.cubin = getter{}
	expectCUBIN("sm_80")

	n.toolkit = t.TempDir()
	t.Setenv("PATH", "")
	if _, err := compile("sm_90", Native); !errors.Is(err, ErrTarget) || !strings.Contains(err.Error(), "ptxas") {
		t.Errorf("with no ptxas: %v", err)
	}
	if ptx, err := compile("sm_90", PTX); err != nil || !bytes.Contains(ptx, []byte(".target sm_80")) {
		t.Errorf("PTX for a newer GPU: %v\n%s", err, ptx)
	}
}

// CheckProgramsAreDestroyed counts a real NVRTC's programs through success and failure.
func CheckProgramsAreDestroyed(t *testing.T, toolkit string) {
	n, err := bindNVRTC(toolkit)
	if err != nil {
		t.Fatal(err)
	}
	destroy, destroyed := n.destroy, 0
	n.destroy = dl.FuncAt(purego.NewCallback(func(program uintptr) uintptr {
		destroyed++
		return destroy.Call(program)
	}))
	programs := []Program{{}, {Source: "oops"}, {Options: []string{"--oops"}}, {NameExpressions: []string{"oops"}}}
	for i, p := range programs {
		if _, err := n.compiler().Compile(p, "sm_90", PTX); (err == nil) != (i == 0) {
			t.Errorf("%+v gave %v", p, err)
		}
	}
	if destroyed != len(programs) {
		t.Errorf("%d of %d programs were destroyed", destroyed, len(programs))
	}
}

func TestWindowsNames(t *testing.T) {
	for _, c := range []struct {
		places  *places
		runtime int
		want    string
	}{
		{&nvrtcPlaces, 14000, "nvrtc64_140_0.dll nvrtc64_130_0.dll nvrtc64_120_0.dll nvrtc64_112_0.dll"},
		{&nvrtcPlaces, 13020, "nvrtc64_130_0.dll nvrtc64_120_0.dll nvrtc64_112_0.dll"},
		{&nvrtcPlaces, 12090, "nvrtc64_120_0.dll nvrtc64_112_0.dll"},
		{&nvrtcPlaces, 11080, "nvrtc64_112_0.dll"},
		{&nvrtcPlaces, 11010, "nvrtc64_111_0.dll"},
		{&nvrtcPlaces, 0, "nvrtc64_130_0.dll nvrtc64_120_0.dll nvrtc64_112_0.dll"},
		{&hiprtcPlaces, 60241134, "hiprtc0602.dll hiprtc0601.dll hiprtc0600.dll"},
		{&hiprtcPlaces, 50731921, "hiprtc0507.dll"},
		{&hiprtcPlaces, 70051831, "hiprtc0700.dll hiprtc0604.dll hiprtc0603.dll hiprtc0602.dll hiprtc0601.dll hiprtc0600.dll"},
	} {
		if got := strings.Join(c.places.dlls(c.places.decode(c.runtime)), " "); got != c.want {
			t.Errorf("runtime %d: %s, want %s", c.runtime, got, c.want)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	root := t.TempDir()
	want := slices.Clone(hiprtcPlaces.sonames)
	for _, file := range []string{"named/lib/libhiprtc.so.6", "hip/lib64/libhiprtc.so", "rocm-7.0/lib/libhiprtc.so.7", "rocm-6.4/lib/libhiprtc.so.6"} {
		path := filepath.Join(root, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		want = append(want, path)
	}
	t.Setenv("ROCM_PATH", filepath.Join(root, "named"))
	t.Setenv("HIP_PATH", filepath.Join(root, "hip"))
	p := hiprtcPlaces
	p.folders = []string{filepath.Join(root, "rocm-*")}
	if got := p.search("").Names; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for p, variables := range map[*places][]string{
		&nvrtcPlaces:  {"GST_HIP_NVRTC_LIBNAME", "GST_GPU_NVRTC_LIBNAME"},
		&hiprtcPlaces: {"GST_HIP_HIPRTC_LIBNAME", "GST_GPU_HIPRTC_LIBNAME"},
	} {
		t.Setenv(variables[1], "")
		for _, variable := range variables {
			t.Setenv(variable, "from-"+variable)
			if _, err := p.search("").Open(); err == nil || !strings.Contains(err.Error(), "tried from-"+variable) {
				t.Errorf("%s does not win: %v", variable, err)
			}
		}
	}
}

// The checksum is made right, so that the fuzzer reaches what is behind it.
func FuzzDecodeEntry(f *testing.F) {
	f.Add([]byte(`{"Key":"k","Names":{"a":"b"}}` + "\ncode\n"))
	f.Add([]byte("null\nx"))
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, body []byte) {
		decodeEntry(body)
		sum := sha256.Sum256(body)
		whole := slices.Concat([]byte(magic), sum[:], body)
		if decodeEntry(whole[:len(whole)-1]) != nil {
			t.Error("a truncated entry was accepted")
		}
		if e := decodeEntry(whole); e != nil {
			again, err := e.encode()
			if err != nil || !reflect.DeepEqual(decodeEntry(again), e) {
				t.Errorf("%+v did not survive encoding: %v", e, err)
			}
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add("a\"\n.cu", "\ufeffint x;\r\n", "N(a, b)", "1", "--offload-arch=gfx942", "sub/h.h")
	f.Add("", "\x00", "a b", "\n#include", "-arch", "../h")
	f.Fuzz(func(t *testing.T, name, source, macro, value, option, header string) {
		r, err := newRequest(Program{
			Name: name, Source: source, Defines: map[string]string{macro: value}, Options: []string{option},
			Headers: map[string]string{header: source},
		}, "sm_90", Native)
		if err != nil {
			return
		}
		first, rest, _ := strings.Cut(r.source, "\n")
		if strings.Count(first, `"`) != 2 || strings.Count(rest, "\n") != strings.Count(source, "\n") {
			t.Errorf("the name became code, or lines moved: %q", r.source)
		}
		if target, _, _ := takeTarget("sm_75", r.options); target != "sm_75" || r.target.Kind() == Any || !filepath.IsLocal(header) {
			t.Errorf("unchecked: target %q, options %q, header %q", r.target, r.options, header)
		}
	})
}
